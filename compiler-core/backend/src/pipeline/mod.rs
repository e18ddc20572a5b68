//! Settles what the hardware stages of a pipeline must agree on.

mod patches;
mod rings;
mod slots;
mod units;

use std::collections::BTreeSet;

use wavescope_ir::{Capture, Op, Shader};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::pipeline::{FeedbackBuffer, Pipeline};
use wavescope_isa::{Features, Target};
use wavescope_source::{Binding, Diagnostic, Domain, PipelineState, Stage, Topology, Varying};

pub use self::patches::{PatchLayout, PatchPlan, pass_through};
pub use self::rings::RingPlan;
pub use self::slots::{Slot, Slots};
pub use self::units::{Part, merge, units, uses_ngg};
use crate::{Failure, Options, blame};

/// The most lanes that a group of LS and HS waves, or of ES and GS waves, can have.
pub const MAX_GROUP_THREADS: u32 = 256;
/// Groups are made small enough for two of them to share a compute unit's LDS.
const LDS_BUDGET: u32 = 32 << 10;
/// A primitive shader's LDS starts with the feedback buffers' offsets, then a count for each of eight waves in each of
/// five sums over the group.
pub const NGG_HEADER_BYTES: u32 = NGG_SUMS_OFFSET + 4 * 5 * 8;
pub const NGG_SUMS_OFFSET: u32 = 4 * 4;

/// What all the programs of a pipeline are lowered by.
pub struct Plan {
    pub pipeline: Pipeline,
    pub patches: Option<PatchPlan>,
    pub rings: Option<RingPlan>,
    pub captures: Vec<Capture>,
    /// Those of all the stages, which share one table for each set unless there is a resource mapping.
    pub bindings: Vec<Binding>,
    /// The varyings that the fragment shader reads, if that is known.
    pub wanted: Option<BTreeSet<Varying>>,
    /// Even those that are not wanted.
    keeps_outputs: bool,
    /// How many of the last stage's distances are clip distances.
    pub clip_distances: u8,
    pub assumptions: Vec<String>,
}

fn find(shaders: &[Shader], stage: Stage) -> Option<&Shader> {
    shaders.iter().find(|shader| shader.stage == stage)
}

/// The shader whose vertices go to the rasteriser and to transform feedback.
fn last_before_rasteriser(shaders: &[Shader]) -> Option<&Shader> {
    shaders
        .iter()
        .rfind(|shader| shader.stage < Stage::Fragment)
        .filter(|last| last.stage != Stage::TessellationControl)
}

impl Plan {
    /// `shaders` are optimised and linked. `control_wave_size` is that of the tessellation control shader.
    pub fn new(shaders: &[Shader], options: &Options, is_ngg: bool, control_wave_size: u32) -> Result<Self, Failure> {
        let (state, last) = (&options.state, last_before_rasteriser(shaders));
        let mut plan = Plan {
            pipeline: Pipeline { is_ngg, raster_stream: state.raster_stream.min(3) as u8, ..Pipeline::default() },
            patches: None,
            rings: None,
            captures: last.map(|last| last.feedback.captures.clone()).unwrap_or_default(),
            bindings: lay_out_bindings(shaders).map_err(|error| Failure { stage: None, errors: vec![error] })?,
            keeps_outputs: !options.link,
            wanted: find(shaders, Stage::Fragment).map(varyings_read).or(state.rasteriser_discard.then(BTreeSet::new)),
            clip_distances: last.map_or(0, |last| last.outputs.clip_distances),
            assumptions: Vec::new(),
        };
        plan.pipeline.feedback = last.map(feedback_buffers).unwrap_or_default();
        plan.pipeline.pixel_inputs = plan.wanted.as_ref().map_or(0, |wanted| wanted.len() as u32);
        let patches = PatchPlan::new(shaders, options, control_wave_size, &mut plan.assumptions);
        plan.patches = patches.map_err(|error| Failure { stage: None, errors: vec![error] })?;
        plan.pipeline.patches = plan.patches.as_ref().map(|patches| patches.state);
        plan.rings =
            RingPlan::new(shaders, options, &plan.pipeline, &mut plan.assumptions).map_err(blame(Stage::Geometry))?;
        plan.pipeline.rings = plan.rings.as_ref().map(|rings| rings.state);
        if let Some(last) = last {
            plan.settle_primitives(last, state);
        }
        Ok(plan)
    }

    fn settle_primitives(&mut self, last: &Shader, state: &PipelineState) {
        let wants_id = self.wanted.as_ref().is_some_and(|wanted| wanted.contains(&Varying::PrimitiveId));
        self.pipeline.vertices_carry_primitive_id = wants_id && last.stage == Stage::Vertex;
        let known = match (last.stage, self.pipeline.patches) {
            (Stage::Geometry, _) => Some(last.geometry.output.vertices()),
            (_, Some(patches)) if patches.point_mode => Some(1),
            (_, Some(patches)) => Some(if patches.domain == Domain::Isolines { 2 } else { 3 }),
            (_, None) => state.topology.and_then(Topology::vertices),
        };
        if known.is_none() && self.pipeline.is_ngg && !self.captures.is_empty() {
            self.assumptions.push("Transform feedback captures triangles, since no topology is given.".into());
        }
        let needs_last_vertex = self.pipeline.vertices_carry_primitive_id && state.provoking_vertex_last;
        if known.is_none() && self.pipeline.is_ngg && needs_last_vertex {
            self.assumptions.push("The third vertex carries the primitive's id, since no topology is given.".into());
        }
        self.pipeline.primitive_vertices = known.unwrap_or(3);
        let lanes_must_talk = !self.captures.is_empty() || self.pipeline.vertices_carry_primitive_id;
        if self.pipeline.is_ngg && self.rings.is_none() && lanes_must_talk {
            let fitting = (LDS_BUDGET / self.pass_through_vertex_bytes()).clamp(32, Pipeline::MAX_PASS_THROUGH_GROUP);
            self.pipeline.pass_through_group = Some(1 << fitting.ilog2());
        }
    }

    pub fn is_wanted(&self, varying: Varying) -> bool {
        self.keeps_outputs || self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&varying))
    }

    /// How many lanes work together in a stage, and how many bytes of LDS it asks for on their behalf.
    pub fn group(&self, stage: HardwareStage, target: &Target) -> (u32, u32) {
        let merges = target.has(Features::MERGED_STAGES);
        match (stage, &self.patches, &self.rings) {
            (HardwareStage::Ls, Some(patches), _) => (patches.state.threads(), patches.lds_bytes),
            (HardwareStage::Hs, Some(patches), _) => (patches.state.threads(), patches.lds_bytes * u32::from(merges)),
            (HardwareStage::Es, _, Some(rings)) if rings.state.is_on_chip => (rings.threads, rings.lds_bytes),
            (HardwareStage::Gs, _, Some(rings)) if merges => (rings.threads, rings.lds_bytes),
            (HardwareStage::Gs, _, None) if let Some(threads) = self.pipeline.pass_through_group => {
                (threads, NGG_HEADER_BYTES + threads * self.pass_through_vertex_bytes())
            }
            _ => (1, 0),
        }
    }

    /// In a primitive shader with no geometry shader, a vertex has a dword in LDS for its primitive's id, and one for each capture.
    pub fn pass_through_vertex_bytes(&self) -> u32 {
        slots::padded_bytes(1 + self.captures.len() as u32)
    }
}

/// Each set's table holds its bindings in order, with no gaps.
fn lay_out_bindings(shaders: &[Shader]) -> Result<Vec<Binding>, Diagnostic> {
    let mut bindings = shaders[0].bindings.clone();
    for binding in shaders[1..].iter().flat_map(|shader| &shader.bindings) {
        binding.clone().add_to(&mut bindings);
    }
    bindings.sort_by_key(|binding| (binding.set, binding.binding));
    for set in bindings.chunk_by_mut(|a, b| a.set == b.set) {
        let mut end = 0_u32;
        for binding in set {
            binding.byte_offset = end;
            let next = binding.kind.bytes().checked_mul(binding.count).and_then(|size| size.checked_add(end));
            end = next.ok_or_else(|| {
                Diagnostic::error(format!("the descriptors of set {} take more than 4 GiB", binding.set))
            })?;
        }
    }
    Ok(bindings)
}

fn feedback_buffers(Shader { feedback, .. }: &Shader) -> [Option<FeedbackBuffer>; 4] {
    std::array::from_fn(|buffer| {
        let capture = feedback.captures.iter().rfind(|capture| usize::from(capture.buffer) == buffer)?;
        Some(FeedbackBuffer { stream: capture.stream, stride: feedback.strides[buffer] })
    })
}

fn varyings_read(shader: &Shader) -> BTreeSet<Varying> {
    let varying = |value| match shader.body[value].op {
        Op::Interpolate { varying, .. } | Op::VertexValue { varying, .. } => Some(varying),
        _ => None,
    };
    shader.body.values().filter_map(varying).collect()
}
