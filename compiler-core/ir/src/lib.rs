//! Scalar SSA with structured control flow, and its optimiser.
//!
//! A shader's code is one flat list of instructions, a [`Body`], in which markers open and close regions:
//!
//! ```text
//! if c … else(values) … end(values) phi*       the phis take the values of the arm that ran
//! block … end(values) phi*                     left by running off its end, or by a break
//! loop(initial) phi* … end(next) phi*          the first phis are carried round; only a break leaves
//! break(values)                                leaves any enclosing block or loop, however far out
//! ```
//!
//! `continue`, `switch` and `return` are all breaks out of blocks. A value is used only after its definition and
//! inside the region (or arm) that defines it, so whatever leaves a region goes through a phi. Constants and plain inputs
//! are exempt: they hold everywhere, and a finished body lists them first. A loop that nothing leaves is taken to end,
//! so the end of a body is always reachable.
//!
//! Code is only ever made by the [`Builder`], which folds, simplifies and numbers values as they arrive. Passes are
//! [`Rebuild`]s through that same builder.

mod alu;
mod body;
mod builder;
mod compact;
mod debug;
mod divergence;
mod evaluate;
mod half_texels;
mod image;
mod link;
mod motion;
mod op;
mod optimise;
mod ports;
mod print;
mod range;
mod rebuild;
mod rules;
mod shader;
#[cfg(test)]
mod testing;
mod validate;

pub use alu::Alu;
pub use body::{Body, Hint, Inst, Origin, Type, Value};
pub use builder::{Builder, Variable};
pub use debug::{DebugInfo, Passes, Remark, SourcePosition, Subject};
pub use divergence::Divergence;
pub use half_texels::pack_half_texels;
pub use image::{Dimension, ImageAction, ImageArgs, ImageOp, Slot};
pub use link::link;
pub use motion::move_code;
pub use op::{
    Access, AccessFlags, Atomic, Barrier, BuiltIn, Effect, Launch, Op, Output, Packing, SamplePoint, Scan, Space,
    Subgroup,
};
pub use optimise::{Options, optimise};
pub use ports::{Number, Port, Ports};
pub use range::Range;
pub use rebuild::{Pass, Rebuild};
pub use shader::{Capture, Feedback, Shader};
pub use validate::validate;
