//! Checks the compiler and the emulator against lavapipe and ACO. `docs/testing.md` describes the method.

pub mod aco;
mod cache;
pub mod corpus;
pub mod generator;
mod glslang;
pub mod job;
mod lavapipe;
pub mod liveness;
pub mod ours;
pub mod pictures;
pub mod pipeline;
pub mod programs;
pub mod reference;
mod reflect;
pub mod tally;
