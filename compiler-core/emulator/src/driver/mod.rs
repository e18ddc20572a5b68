//! The part of a Vulkan driver that a shader can tell is there: descriptors, tables, user data and launches.

mod resources;

use std::collections::BTreeMap;

pub use resources::*;
use wavescope_isa::launch::Varying;
use wavescope_isa::program::Program;

use crate::error::{Error, Fault, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// How many wave instructions the whole run may execute.
    pub budget: u64,
    pub abi: Abi,
}

/// Whose conventions the code follows where its layout does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    Pal,
    /// Compute code from Mesa's RADV. Its first two user SGPRs, `Padding` in the layout, get the scratch address.
    Radv,
}

impl Default for Options {
    fn default() -> Self {
        Options { budget: 1 << 32, abi: Abi::Pal }
    }
}

/// How much work a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub waves: u64,
    /// One for each time that a wave issues an instruction.
    pub instructions: u64,
}

/// The four components of an export or a parameter; `None` where the shader gave no value.
pub type Components = [Option<u32>; 4];

/// One instance of a draw without indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draw {
    /// By location, the contents of a vertex buffer that `gl_VertexIndex` indexes.
    pub attributes: BTreeMap<u32, Vec<[u32; 4]>>,
    pub vertices: u32,
    pub first_vertex: u32,
    /// Counted from `first_instance`.
    pub instance: u32,
    pub first_instance: u32,
    pub draw_index: u32,
    pub view_index: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vertex {
    /// The exports `pos0` to `pos3`: the position, then those in use of the miscellaneous vector and the distances.
    pub positions: [Components; 4],
    pub parameters: BTreeMap<Varying, Components>,
}

/// A triangle, and the rectangle of a single-sampled target within which it is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangle {
    /// The first is the provoking vertex.
    pub corners: [Corner; 3],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub front_facing: bool,
    pub layer: u32,
    pub view_index: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corner {
    /// Window x, y and z, then the clip-space w.
    pub position: [f32; 4],
    /// What is missing here reads as zero.
    pub parameters: BTreeMap<Varying, [u32; 4]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    /// The pixel's centre lies in the triangle.
    pub covered: bool,
    /// It is covered, but the shader discarded it. It then has no exports.
    pub killed: bool,
    /// By colour target. 16-bit export formats are widened to 32 bits.
    pub colours: [Components; 8],
    pub depth: Option<u32>,
    pub stencil: Option<u32>,
    pub sample_mask: Option<u32>,
}

/// Runs a compute program over a grid of workgroups.
pub fn dispatch(_: &Program, _: &mut Resources, _groups: [u32; 3], _: &Options) -> Result<Counts, Error> {
    unavailable().map_err(|error| *error)
}

/// Runs a vertex program, and gives the exports of each vertex.
pub fn shade_vertices(_: &Program, _: &mut Resources, _: &Draw, _: &Options) -> Result<Vec<Vertex>, Error> {
    unavailable().map_err(|error| *error)
}

/// Runs a pixel program, and gives the rectangle's pixels row by row.
pub fn shade_pixels(_: &Program, _: &mut Resources, _: &Triangle, _: &Options) -> Result<Vec<Pixel>, Error> {
    unavailable().map_err(|error| *error)
}

fn unavailable<T>() -> Outcome<T> {
    Fault::Unsupported.stop("the emulator cannot launch waves yet")
}
