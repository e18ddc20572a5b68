//! AMD GPU targets, instructions and registers.

pub mod launch;
pub mod program;
pub mod target;

pub use target::{Features, Generation, Target};
