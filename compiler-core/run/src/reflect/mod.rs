//! What a shader declares, by name and type: its descriptors, push constants, inputs and outputs.
//!
//! This reads SPIR-V without the help of the compiler, so a test that compares the compiler with another can use it.

mod block;
mod module;
mod scalar;

pub use block::{Axis, Block, Field, Site};
pub use scalar::{Number, Scalar};
use spirv::{Dim, ImageFormat};
use wavescope_core::{Options, Stage};

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub descriptors: Vec<Descriptor>,
    pub push_constants: Block,
    /// A location has 16 bytes, and narrow scalars are widened to 32 bits. Built-ins are left out.
    pub inputs: Block,
    pub outputs: Block,
}

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub name: String,
    pub set: u32,
    pub binding: u32,
    /// `None` for an array without a length.
    pub count: Option<u32>,
    pub kind: Kind,
    pub is_readable: bool,
    pub is_writable: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    UniformBuffer(Block),
    StorageBuffer(Block),
    Image(ImageType),
    Combined(ImageType),
    Sampler,
}

#[derive(Clone, Copy, Debug)]
pub struct ImageType {
    pub texel: Scalar,
    pub dim: Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: ImageFormat,
}

impl Interface {
    /// That of the module's entry point for the stage, if it has one. `options` choose among several, and give the
    /// constants that arrays take their lengths from.
    pub fn reflect(words: &[u32], stage: Stage, options: &Options) -> Option<Result<Self, String>> {
        module::Module::scan(words, stage, options).map(|module| module.interface())
    }
}
