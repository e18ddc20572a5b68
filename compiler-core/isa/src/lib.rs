//! AMD GPU targets, instructions and registers.

pub mod launch;
