//! Lays out what goes into and comes out of a geometry shader, and decides how many primitives make a group.

use std::collections::BTreeMap;

use wavescope_ir::{Op, Output, Shader};
use wavescope_isa::pipeline::{Pipeline, Rings};
use wavescope_isa::{Features, Target};
use wavescope_source::{Diagnostic, Primitive, Stage};

use super::slots::{Slot, Slots, padded_bytes, slot_of};
use super::{LDS_BUDGET, MAX_GROUP_THREADS, NGG_HEADER_BYTES};
use crate::Options;

/// What the stride of a buffer descriptor can hold.
const MAX_STREAM_DWORDS: u32 = 4095;
/// With fewer invocations in a group, most lanes of its one wave would idle.
const MIN_ON_CHIP_INVOCATIONS: u32 = 32;

/// What the vertices of one stream hold.
#[derive(Default)]
pub struct Stream {
    /// It is rasterised or captured. Nothing is kept of the others.
    pub is_used: bool,
    pub slots: Slots,
    /// The outputs that are the same in every vertex, and so take no room.
    pub constants: Vec<(Slot, u32)>,
}

impl Stream {
    pub fn outputs(&self) -> impl Iterator<Item = Output> {
        self.slots.iter().chain(self.constants.iter().map(|&(slot, _)| slot)).map(|(output, _)| output)
    }
}

pub struct RingPlan {
    pub state: Rings,
    pub inputs: Slots,
    pub streams: [Stream; 4],
    /// Where the input vertices and the emitted ones start in LDS.
    pub inputs_start: u32,
    pub outputs_start: u32,
    pub threads: u32,
    pub lds_bytes: u32,
}

impl RingPlan {
    pub(super) fn new(
        shaders: &[Shader],
        options: &Options,
        pipeline: &Pipeline,
        assumptions: &mut Vec<String>,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(position) = shaders.iter().position(|shader| shader.stage == Stage::Geometry) else { return Ok(None) };
        let shader = &shaders[position];
        let source = shaders[..position].last().map(|it| it.stage).filter(|&it| it != Stage::TessellationControl);
        if source.is_none() {
            assumptions.push("The stage before the geometry shader writes just what it reads.".into());
        }
        let (inputs, streams) = (Slots::read_by(shader), streams(shader, pipeline));
        let state = Rings {
            geometry: shader.geometry,
            source,
            input_dwords: padded_bytes(inputs.dwords()) / 4,
            output_dwords: streams.each_ref().map(|stream| stream.slots.dwords()),
            is_on_chip: false,
            vertices_per_group: 0,
            primitives_per_group: 0,
            has_group_per_invocation: false,
        };
        check_limits(&state, pipeline.is_ngg, options.target)?;
        let inputs_start = if pipeline.is_ngg { NGG_HEADER_BYTES } else { 0 };
        let mut plan = RingPlan { state, inputs, streams, inputs_start, outputs_start: 0, threads: 1, lds_bytes: 0 };
        if pipeline.is_ngg {
            plan.fill_primitive_shader_group();
        } else {
            plan.fill_group(options.gs_on_chip && pipeline.patches.is_none(), options.target);
        }
        if plan.lds_bytes > Target::LDS_BYTES_PER_CU {
            let message = format!("the geometry shader needs {} bytes of LDS for one primitive", plan.lds_bytes);
            return Err(Diagnostic::error(message));
        }
        Ok(Some(plan))
    }

    fn fill_group(&mut self, may_be_on_chip: bool, target: &Target) {
        let invocations = self.state.geometry.invocations;
        let most = (64 / invocations).min(MAX_GROUP_THREADS / 2 / self.new_vertices());
        let fitting = self.set_group(most, 4 * self.state.dwords_before(4));
        self.state.is_on_chip =
            may_be_on_chip && fitting * invocations >= MIN_ON_CHIP_INVOCATIONS.min(most * invocations);
        if self.state.is_on_chip {
            return;
        }
        if target.has(Features::MERGED_STAGES) {
            self.set_group(most, 0);
        } else {
            self.state.input_dwords = self.inputs.dwords();
            (self.state.vertices_per_group, self.state.primitives_per_group, self.lds_bytes) = (0, 0, 0);
        }
    }

    fn fill_primitive_shader_group(&mut self) {
        let (invocations, vertices) = (self.state.geometry.invocations, self.state.geometry.max_vertices.max(1));
        let bytes = vertices * self.emitted_vertex_bytes();
        self.state.has_group_per_invocation =
            invocations * vertices > MAX_GROUP_THREADS || invocations * bytes > LDS_BUDGET;
        let most = (MAX_GROUP_THREADS / (invocations * vertices)).min(MAX_GROUP_THREADS / 2 / self.new_vertices());
        self.set_group(if self.state.has_group_per_invocation { 1 } else { most }, bytes);
        self.threads = self.threads.max(self.state.invocations_per_group() * vertices);
    }

    /// How many vertices a primitive is likely to add to its group: neighbours share the adjacent ones.
    fn new_vertices(&self) -> u32 {
        match self.state.geometry.input {
            adjacent @ (Primitive::LinesAdjacency | Primitive::TrianglesAdjacency) => adjacent.vertices() / 2,
            primitive => primitive.vertices(),
        }
    }

    /// Makes the group as many primitives, up to `most`, as fit in LDS. Returns how many that is.
    fn set_group(&mut self, most: u32, bytes_per_invocation: u32) -> u32 {
        let (new_vertices, state) = (self.new_vertices(), &mut self.state);
        let (vertex_bytes, corners) = (4 * state.input_dwords, state.geometry.input.vertices());
        let per_primitive = new_vertices * vertex_bytes + state.geometry.invocations * bytes_per_invocation;
        let fitting = most.min(LDS_BUDGET / per_primitive.max(1));
        state.primitives_per_group = fitting.max(1);
        // The hardware has a least number of vertices that it may put in a group.
        let unshared = (state.primitives_per_group * corners).min(32);
        state.vertices_per_group = (state.primitives_per_group * new_vertices).max(unshared);
        self.outputs_start = self.inputs_start + state.vertices_per_group * vertex_bytes;
        self.lds_bytes = self.outputs_start + state.invocations_per_group() * bytes_per_invocation;
        self.threads = state.vertices_per_group.max(state.invocations_per_group());
        fitting
    }

    /// With NGG an emitted vertex has, for each stream that is used: its outputs, its place in its strip, and the number
    /// of vertices that one invocation emitted. Last comes the index of the vertex that its lane is to export.
    pub fn emitted_vertex_bytes(&self) -> u32 {
        padded_bytes(self.emitted_stream_offset(4) / 4 + 1)
    }

    pub fn emitted_stream_offset(&self, stream: usize) -> u32 {
        self.streams[..stream]
            .iter()
            .filter(|stream| stream.is_used)
            .map(|stream| 4 * (stream.slots.dwords() + 2))
            .sum()
    }
}

fn streams(shader: &Shader, pipeline: &Pipeline) -> [Stream; 4] {
    let body = &shader.body;
    // Each output's value, if that is always the same constant.
    let mut outputs: [BTreeMap<Slot, Option<u64>>; 4] = Default::default();
    let mut stream = 0;
    for value in body.values().rev() {
        match body[value].op {
            Op::EmitVertex { stream: next } => stream = usize::from(next),
            op @ Op::Output { .. } if let Some(slot) = slot_of(op) => {
                let constant = body.constant(body.args(value)[0]);
                let known = outputs[stream].entry(slot).or_insert(constant);
                *known = known.filter(|_| *known == constant);
            }
            _ => {}
        }
    }
    std::array::from_fn(|stream| {
        let is_captured = pipeline.feedback.iter().flatten().any(|buffer| usize::from(buffer.stream) == stream);
        let is_used = is_captured || usize::from(pipeline.raster_stream) == stream;
        let outputs = outputs[stream].iter().filter(|_| is_used);
        Stream {
            is_used,
            slots: outputs.clone().filter(|(_, constant)| constant.is_none()).map(|(&slot, _)| slot).collect(),
            constants: outputs.filter_map(|(&slot, &constant)| Some((slot, constant? as u32))).collect(),
        }
    })
}

fn check_limits(rings: &Rings, is_ngg: bool, target: &Target) -> Result<(), Diagnostic> {
    let vertices = rings.geometry.max_vertices;
    let dwords = rings.output_dwords.iter().sum::<u32>().saturating_mul(vertices);
    let problem = if is_ngg && vertices > MAX_GROUP_THREADS {
        format!("emits up to {vertices} vertices; {} takes {MAX_GROUP_THREADS}", target.name)
    } else if dwords > MAX_STREAM_DWORDS {
        format!("emits up to {dwords} components; the hardware takes {MAX_STREAM_DWORDS}")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("the geometry shader {problem}")))
}
