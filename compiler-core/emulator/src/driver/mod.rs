//! The part of a Vulkan driver that a shader can tell is there: descriptors, tables, user data and launches.

mod compute;
mod launch;
mod pipeline;
mod pixel;
mod raster;
mod resources;
mod root;
mod tables;

pub use compute::dispatch;
pub use pipeline::{
    Draw, FeedbackBuffer, FixedFunction, Levels, Primitive, Tessellation, Tessellator, Vertex, VertexBuffer,
    shade_primitives, shade_vertices,
};
pub use pixel::{Pixel, Shaded, shade_each_pixel, shade_pixels};
pub use raster::{Corner, Triangle};
pub use resources::{Border, Compare, Filter, Image, Resource, Resources, Sampler, Wrap};

use crate::observe::Observer;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// How many wave instructions the waves of one workgroup may execute between them.
    pub budget: u64,
    pub abi: Abi,
    pub observer: Option<&'a dyn Observer>,
}

/// Whose conventions the code follows where its layout does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    Pal,
    /// Compute code from Mesa's RADV. Its first two user SGPRs, `Padding` in the layout, get the scratch address.
    Radv,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { budget: 100_000_000, abi: Abi::Pal, observer: None }
    }
}

/// How much work a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub groups: u64,
    pub waves: u64,
    /// One for each time that a wave issues an instruction.
    pub instructions: u64,
}

/// The four components of an export or a parameter; `None` where the shader gave no value.
pub type Components = [Option<u32>; 4];
