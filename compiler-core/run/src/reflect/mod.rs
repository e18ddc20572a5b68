//! What a shader declares, by name and type: its descriptors, push constants, inputs and outputs.

mod block;
mod module;
mod scalar;

pub use block::{Axis, Block, Field, Site};
pub use module::{Module, Variable};
pub use scalar::{Number, Scalar};
use spirv::{Dim, ImageFormat};
use wavescope_core::Stage;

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

/// One shader of a module.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub stage: Stage,
    /// Without it, `main` or else the stage's first is taken.
    pub entry_point: Option<&'a str>,
    /// The bits of specialisation constants by id, from which arrays may take their lengths.
    pub constants: &'a [(u32, u64)],
}

impl Interface {
    pub fn reflect(words: &[u32], choice: Choice) -> Result<Self, String> {
        Module::scan(words, choice)?.interface()
    }
}
