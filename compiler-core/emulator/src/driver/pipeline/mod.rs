//! Plays the fixed-function units between a pipeline's programs, from the vertex buffers to the rasteriser.
//!
//! Each hardware stage runs the whole draw before the next one starts. What a group leaves in LDS or in a ring travels
//! with its primitives, and is all that the waves which take those up can reach. Sizes and modes come from the
//! programs' register words.

mod assembly;
mod exports;
mod feedback;
mod geometry;
mod inputs;
mod ngg;
mod rings;
mod tessellation;
mod vertex_stage;

use std::collections::BTreeMap;

use wavescope_isa::Features;
use wavescope_isa::launch::{HardwareStage, Varying};
use wavescope_isa::program::Program;
use wavescope_source::Topology;

use self::assembly::Batch;
pub use self::feedback::FeedbackBuffer;
pub(super) use self::feedback::{COUNTERS_ADDRESS, descriptors as feedback_descriptors};
pub(super) use self::rings::descriptors as ring_descriptors;
pub use self::tessellation::{Levels, Tessellation, Tessellator};
use super::launch::Launch;
use super::tables::Constants;
use super::{Components, Options, Resources};
use crate::error::{Error, Fault, Outcome};

/// One instance of a draw without indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draw {
    /// By location, the contents of a vertex buffer that `gl_VertexIndex` indexes.
    pub attributes: BTreeMap<u32, Vec<[u32; 4]>>,
    /// By binding, for a pipeline whose state has vertex attributes. It then has no `attributes`.
    pub buffers: BTreeMap<u32, VertexBuffer>,
    pub vertices: u32,
    pub first_vertex: u32,
    /// Counted from `first_instance`.
    pub instance: u32,
    pub first_instance: u32,
    pub draw_index: u32,
    pub view_index: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VertexBuffer {
    pub stride: u32,
    pub bytes: Vec<u8>,
}

/// What the driver, and not the compiler, sets up around the programs.
pub struct FixedFunction<'a> {
    pub topology: Topology,
    /// Of each patch of a patch list.
    pub control_points: u32,
    pub tessellator: Option<Tessellator<'a>>,
    pub feedback: [FeedbackBuffer; 4],
}

impl FixedFunction<'_> {
    pub fn new(topology: Topology) -> Self {
        FixedFunction { topology, control_points: 0, tessellator: None, feedback: Default::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vertex {
    /// The exports `pos0` to `pos3`: the position, then those in use of the miscellaneous vector and the distances.
    pub positions: [Components; 4],
    pub parameters: BTreeMap<Varying, Components>,
}

/// The corners of a point, a line or a triangle. The first is the provoking vertex.
pub type Primitive = Vec<Vertex>;

/// Runs a vertex program, and gives the exports of each vertex.
pub fn shade_vertices(
    program: &Program,
    resources: &mut Resources,
    draw: &Draw,
    options: &Options,
) -> Result<Vec<Vertex>, Error> {
    let (programs, mut points) = (std::slice::from_ref(program), FixedFunction::new(Topology::PointList));
    shade_primitives(programs, resources, draw, &mut points, options).map(|points| points.concat())
}

/// Runs a pipeline's programs up to the rasteriser, and gives the primitives that reach it, in order.
pub fn shade_primitives(
    programs: &[Program],
    resources: &mut Resources,
    draw: &Draw,
    fixed: &mut FixedFunction,
    options: &Options,
) -> Result<Vec<Primitive>, Error> {
    let feedback_bytes = fixed.feedback.each_ref().map(|buffer| buffer.bytes.len() as u32);
    let constants = Constants { draw: Some(draw), view_index: draw.view_index, feedback_bytes, ..Constants::default() };
    let pipeline = Pipeline { programs, draw, topology: fixed.topology, constants, options: *options };
    pipeline.run(resources, fixed).map_err(|error| *error)
}

struct Pipeline<'a> {
    programs: &'a [Program],
    draw: &'a Draw,
    topology: Topology,
    constants: Constants<'a>,
    options: Options<'a>,
}

impl Pipeline<'_> {
    fn run(&self, resources: &mut Resources, fixed: &mut FixedFunction) -> Outcome<Vec<Primitive>> {
        if self.tessellates() != (self.topology == Topology::PatchList) {
            return Fault::Launch.stop("a pipeline takes patches if, and only if, it tessellates");
        }
        let primitives =
            assembly::assemble(self.topology, self.draw.vertices, fixed.control_points, self.has_geometry());
        let mut batches = match self.tessellates() {
            true => tessellation::run(self, resources, &primitives, fixed)?,
            false => vec![Batch { primitives, ..Batch::default() }],
        };
        if self.is_ngg() {
            return ngg::run(self, resources, &batches, &mut fixed.feedback);
        }
        if self.has_geometry() {
            batches = geometry::run(self, resources, &batches)?;
        }
        vertex_stage::run(self, resources, &batches, &mut fixed.feedback)
    }

    /// A field of a register that any of the programs sets.
    fn find(&self, register: &str, name: &str) -> Option<u32> {
        self.programs.iter().find_map(|program| program.field(register, name))
    }

    fn field(&self, register: &str, name: &str) -> u32 {
        self.find(register, name).unwrap_or(0)
    }

    fn enables(&self, name: &str) -> bool {
        self.field("VGT_SHADER_STAGES_EN", name) != 0
    }

    fn has(&self, feature: Features) -> bool {
        self.programs.iter().any(|program| program.target.has(feature))
    }

    fn tessellates(&self) -> bool {
        self.enables("HS_EN")
    }

    fn has_geometry(&self) -> bool {
        self.enables("GS_EN")
    }

    fn is_ngg(&self) -> bool {
        self.enables("PRIMGEN_EN") || self.has(Features::ATTRIBUTE_RING)
    }

    /// Loads the program of a stage while `work` launches its waves.
    fn launch<T>(
        &self,
        stage: HardwareStage,
        resources: &mut Resources,
        work: impl FnOnce(&mut Launch) -> Outcome<T>,
    ) -> Outcome<T> {
        let name = stage.name();
        let Some(program) = self.programs.iter().find(|program| program.stage == stage) else {
            return Fault::Launch.stop(format_args!("the registers call for a {name} program, and there is none"));
        };
        Launch::run(program, &[stage], resources, &self.constants, &self.options, work).map_err(|error| {
            let message = format!("{} (in the {name} program)", error.message);
            Box::new(if self.programs.len() > 1 { Error { message, ..error } } else { error })
        })
    }
}
