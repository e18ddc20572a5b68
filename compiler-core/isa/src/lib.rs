//! AMD GPU targets, instructions and registers.

pub mod buffer_format;
mod codec;
pub mod immediate;
pub mod inst;
pub mod launch;
pub mod listing;
mod machine;
pub mod modifiers;
pub mod occupancy;
pub mod opcode;
pub mod operand;
mod parse;
pub mod pipeline;
mod print;
pub mod program;
pub mod register;
pub mod target;
pub mod wait;

pub use codec::{Anatomy, DecodeError, EncodeError, NamedField, address_dwords, data_dwords};
pub use inst::Inst;
pub use listing::{Label, Line, Listing, ListingError};
pub use machine::Machine;
pub use modifiers::{Cache, Dim, Dpp, Dpp8, Modifiers, Omod, Sdwa, Select, Unused, export_target};
pub use opcode::{Class, Dialect, Family, Flags, Format, Opcode, Takes, Type};
pub use operand::{Operand, Reg, is_inline_constant, literal_word};
pub use parse::{ParseError, Parsed, looks_like_instruction};
pub use print::Text;
pub use target::{Features, Generation, Target};
pub use wait::{Counter, Waits};
