//! Runs AMD machine code wave by wave, more strictly than hardware does.
//!
//! The emulator sees only a [`Program`](wavescope_isa::program::Program): machine words, register words and the
//! user-data layout. [`dispatch`], [`shade_primitives`] and [`shade_pixels`] play the driver: they build descriptors and
//! tables in emulated memory and launch waves as the registers say. A run stops with an [`Error`] wherever hardware
//! would be allowed to give a wrong result. An [`Observer`] in the [`Options`] sees every instruction.

mod access;
mod bits;
mod check;
mod clock;
mod code;
mod control;
mod cross_lane;
mod descriptor;
mod driver;
mod error;
mod export;
mod float;
mod format;
mod image;
mod memory;
mod message;
mod observe;
mod run;
mod scalar;
mod trace;
mod vector;
mod wave;

pub use access::traffic::Traffic;
pub use driver::*;
pub use error::{Error, Fault};
pub use format::{Channels, Format, Numeric};
pub use observe::{Moment, Observer};
pub use trace::{Snapshot, Trace};
