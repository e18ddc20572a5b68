//! AMD GPU targets, instructions and registers.

pub mod inst;
pub mod launch;
pub mod modifiers;
pub mod occupancy;
pub mod opcode;
pub mod operand;
pub mod program;
pub mod register;
pub mod target;
pub mod wait;

pub use inst::Inst;
pub use modifiers::{Cache, Dim, Dpp, Dpp8, Modifiers, Omod, Sdwa, Select, Unused, export_target};
pub use opcode::{Class, Dialect, Family, Flags, Format, Opcode, Takes, Type};
pub use operand::{Operand, Reg, is_inline_constant, literal_word};
pub use target::{Features, Generation, Target};
pub use wait::{Counter, Waits};
