//! Draws with whole pipelines: what is drawn, where the results go, and our side of the draw.
//!
//! The results are the vertices of every primitive that reaches the rasteriser, the transform feedback buffers, and,
//! if there is a fragment shader, the picture.

pub mod capture;
pub mod generator;
mod picture;
pub mod sources;
pub mod tessellator;

use serde::{Deserialize, Serialize};
use wavescope_emulator::{
    self as emulator, Components, Draw, Error, FeedbackBuffer, FixedFunction, Numeric, Options, Pixel, Resources,
    Tessellator, Vertex,
};
use wavescope_isa::launch::{HardwareStage, Varying};
use wavescope_isa::program::Program;
use wavescope_source::Topology;

pub use self::picture::{doubtful_pixels, needs_clipping};
use crate::job::{Output, Sink, pixel_words, to_words};

/// How vertices become primitives.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Assembly {
    pub topology: Topology,
    /// Of each patch of a patch list.
    pub control_points: u32,
}

impl Assembly {
    /// Enough vertices for this many primitives, and for more if they share them.
    pub fn vertices(self, primitives: u32) -> u32 {
        use Topology::*;
        match self.topology {
            PointList => primitives,
            LineStrip | TriangleStrip | TriangleFan | LineStripWithAdjacency => primitives + 3,
            LineList | TriangleStripWithAdjacency => 2 * primitives,
            TriangleList => 3 * primitives,
            LineListWithAdjacency => 4 * primitives,
            TriangleListWithAdjacency => 6 * primitives,
            PatchList => self.control_points * primitives,
        }
    }
}

#[derive(Clone, Debug)]
pub struct PipelineDraw {
    pub draw: Draw,
    pub assembly: Assembly,
    /// What is compared of each vertex. The position comes first.
    pub vertex_sinks: Vec<Sink>,
    /// Empty where the pipeline captures nothing.
    pub feedback: [FeedbackBuffer; 4],
    pub targets: Vec<(u32, Numeric)>,
    pub depth: bool,
}

impl PipelineDraw {
    pub fn has_feedback(&self) -> bool {
        self.feedback.iter().any(|buffer| !buffer.bytes.is_empty())
    }

    pub fn has_picture(&self) -> bool {
        self.depth || !self.targets.is_empty()
    }

    pub fn sinks(&self) -> impl Iterator<Item = Sink> {
        let buffers = (0..4).filter(|&index| !self.feedback[index as usize].bytes.is_empty()).map(Sink::Feedback);
        let feedback = buffers.chain(self.has_feedback().then_some(Sink::FeedbackCounters));
        let picture =
            self.targets.iter().map(|&(target, _)| Sink::Colour(target)).chain(self.depth.then_some(Sink::Depth));
        self.vertex_sinks.iter().copied().chain(feedback).chain(picture)
    }

    pub fn emulate(
        &self,
        programs: &[Program],
        resources: &mut Resources,
        tessellator: Option<Tessellator>,
        options: &Options,
    ) -> Result<Output, Error> {
        let Assembly { topology, control_points } = self.assembly;
        let mut fixed = FixedFunction { topology, control_points, tessellator, feedback: self.feedback.clone() };
        let primitives = emulator::shade_primitives(programs, resources, &self.draw, &mut fixed, options)?;
        let pixels: Vec<Pixel> = match programs.iter().find(|program| program.stage == HardwareStage::Ps) {
            Some(program) => picture::draw(program, resources, &primitives, options)?,
            None => Vec::new(),
        };
        let words = |sink| match sink {
            Sink::Feedback(index) => to_words(&fixed.feedback[index as usize].bytes).into_iter().map(Some).collect(),
            Sink::FeedbackCounters => fixed.feedback.iter().map(|buffer| Some(buffer.filled)).collect(),
            Sink::Colour(_) | Sink::Depth => pixel_words(&pixels, sink),
            _ => primitives.iter().flatten().flat_map(|vertex| vertex_words(programs, vertex, sink)).collect(),
        };
        Ok(self.sinks().map(words).collect())
    }
}

/// What the primitive assembler takes from a vertex's exports, as PA_CL_VS_OUT_CNTL tells it to.
fn vertex_words(programs: &[Program], vertex: &Vertex, sink: Sink) -> Components {
    let enables = |name: &str| programs.iter().any(|program| program.field("PA_CL_VS_OUT_CNTL", name) == Some(1));
    let mut exports = vertex.positions[1..].iter().copied();
    let [miscellaneous, distances @ ..] = ["VS_OUT_MISC_VEC_ENA", "VS_OUT_CCDIST0_VEC_ENA", "VS_OUT_CCDIST1_VEC_ENA"]
        .map(|name| enables(name).then(|| exports.next()).flatten().unwrap_or_default());
    let [point_size, _, layer, viewport] = miscellaneous;
    let (layer, viewport) = match programs[0].target.generation >= wavescope_isa::Generation::Gfx9 {
        true => (layer.map(|bits| bits & 0xffff), layer.map(|bits| bits >> 16)),
        false => (layer, viewport),
    };
    let alone = |word: Option<u32>, name| [word.filter(|_| enables(name)), None, None, None];
    match sink {
        Sink::Position => vertex.positions[0],
        Sink::PointSize => alone(point_size, "USE_VTX_POINT_SIZE"),
        Sink::Layer => alone(layer, "USE_VTX_RENDER_TARGET_INDX"),
        Sink::Viewport => alone(viewport, "USE_VTX_VIEWPORT_INDX"),
        Sink::Distances(half) => std::array::from_fn(|channel| {
            let plane = 4 * usize::from(half) + channel;
            let is_used = ["CLIP", "CULL"].iter().any(|kind| enables(&format!("{kind}_DIST_ENA_{plane}")));
            distances[usize::from(half)][channel].filter(|_| is_used)
        }),
        Sink::Location(location) => vertex.parameters.get(&Varying::Location(location)).copied().unwrap_or_default(),
        _ => unreachable!("a vertex has no {sink:?}"),
    }
}
