//! AMD GPU targets, instructions and registers.

pub mod launch;
pub mod occupancy;
pub mod program;
pub mod register;
pub mod target;

pub use target::{Features, Generation, Target};
