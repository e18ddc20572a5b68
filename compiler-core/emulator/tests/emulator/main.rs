//! The emulator through its public interface, on assembly and on compiled shaders.

mod definedness;
mod graphics;
mod hazards;
mod instructions;
mod mutations;
mod pipelines;
mod random;
mod state;
mod support;
