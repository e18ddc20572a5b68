//! Launches vertex programs, on the legacy stage or as NGG groups that pass their triangles through.

use std::collections::BTreeMap;

use wavescope_isa::launch::{HardwareStage, Varying};
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Generation, Reg, export_target};

use super::launch::{Launch, exported};
use super::tables::{Constants, RING_ADDRESS};
use super::{Components, Options, Resources};
use crate::descriptor::BufferDescriptor;
use crate::error::{Error, Fault, Outcome};
use crate::memory::Kind;
use crate::wave::{Wave, Word, lanes_of, low_bits};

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

/// The vertices of an NGG group: more than one wave holds, and a whole number of triangles.
const NGG_GROUP_SIZE: u32 = 96;
/// Where a group's parameters start in the attribute ring, in units of 512 bytes. Not zero, so that it matters.
const RING_OFFSET: u32 = 3;

/// Runs a vertex program, and gives the exports of each vertex.
pub fn shade_vertices(
    program: &Program,
    resources: &mut Resources,
    draw: &Draw,
    options: &Options,
) -> Result<Vec<Vertex>, Error> {
    let constants = Constants { draw: Some(draw), view_index: draw.view_index, ..Constants::default() };
    Launch::run(program, &[HardwareStage::Vs, HardwareStage::Gs], resources, &constants, options, |launch| {
        let group_size = if program.stage == HardwareStage::Gs { NGG_GROUP_SIZE } else { program.wave_size };
        let mut vertices = Vec::new();
        for first in (0..draw.vertices).step_by(group_size as usize) {
            let group =
                Group { program, first, vertices: group_size.min(draw.vertices - first), instance: draw.instance };
            group.run(launch, &mut vertices)?;
        }
        Ok(vertices)
    })
}

struct Group<'a> {
    program: &'a Program,
    first: u32,
    vertices: u32,
    instance: u32,
}

impl Group<'_> {
    fn run(&self, launch: &mut Launch, output: &mut Vec<Vertex>) -> Outcome {
        let (program, size) = (self.program, self.program.wave_size);
        let is_ngg = program.stage == HardwareStage::Gs;
        let start = |index| if is_ngg { self.ngg_wave(launch, index) } else { self.legacy_wave(launch) };
        let mut waves = (0..self.vertices.div_ceil(size)).map(start).collect::<Outcome<Vec<Wave>>>()?;
        let ring = program.target.has(Features::ATTRIBUTE_RING).then(|| attribute_ring(program));
        if let Some(ring) = ring {
            launch.runner.memory.map_undefined(ring.base, Kind::AttributeRing, ring.records as usize);
        }
        launch.run_group(&mut waves)?;
        for (index, wave) in (0..).zip(&waves) {
            if is_ngg {
                self.check_primitives(wave, index)?;
            }
            output.extend(self.read_exports(launch, wave, index)?);
        }
        let Some(ring) = ring else { return Ok(()) };
        for (index, vertex) in (0..).zip(&mut output[self.first as usize..]) {
            for (slot, parameter) in (0..).zip(&program.layout.parameters) {
                let component = |channel: u32| {
                    let address = ring.locate(index, 16 * slot + 4 * channel, RING_OFFSET << 9, 4)?;
                    launch.runner.memory.read(address, 4).ok()?.value()
                };
                vertex.parameters.insert(parameter.varying, [0, 1, 2, 3].map(component));
            }
        }
        Ok(())
    }

    /// The lanes of a wave that hold one of the group's `count` vertices or triangles.
    fn lanes(&self, count: u32, wave_index: u32) -> u64 {
        low_bits(count.saturating_sub(wave_index * self.program.wave_size).min(self.program.wave_size))
    }

    fn triangles(&self) -> u32 {
        self.vertices.div_ceil(3)
    }

    /// The last triangle repeats a vertex if the group runs out of them.
    fn packed_triangle(&self, triangle: u32) -> u32 {
        let width = if self.program.target.generation >= Generation::Gfx12 { 9 } else { 10 };
        (0..3).fold(0, |packed, corner| packed | (3 * triangle + corner).min(self.vertices - 1) << (width * corner))
    }

    fn legacy_wave(&self, launch: &Launch) -> Outcome<Wave> {
        let mut wave = launch.wave(0, 0, &[])?;
        wave.set_exec(self.lanes(self.vertices, 0).into());
        self.load_ids(launch, &mut wave, 0, 0, launch.field(self.program.stage.rsrc1(), "VGPR_COMP_CNT"))?;
        Ok(wave)
    }

    /// EXEC is left undefined: a merged stage must set it itself.
    fn ngg_wave(&self, launch: &Launch, index: u32) -> Outcome<Wave> {
        let (target, size) = (self.program.target, self.program.wave_size);
        let (vertex_lanes, triangle_lanes) = (self.lanes(self.vertices, index), self.lanes(self.triangles(), index));
        let group_info = self.vertices << 12 | self.triangles() << 22;
        let wave_info = vertex_lanes.count_ones()
            | triangle_lanes.count_ones() << 8
            | index << 24
            | self.vertices.div_ceil(size) << 28;
        let offset =
            if target.has(Features::ATTRIBUTE_RING) { Some(RING_OFFSET) } else { launch.scratch_offset(index) };
        let mut wave = launch.wave(index, 8, &[])?;
        for (number, word) in [(2, group_info.into()), (3, wave_info.into()), (5, Word::from(offset))] {
            wave.set_scalar(Reg::sgpr(number, 1), word);
        }
        launch.load_vgpr(&mut wave, 0, triangle_lanes, |lane| self.packed_triangle(index * size + lane as u32))?;
        let first_id = if target.generation >= Generation::Gfx12 { 3 } else { 5 };
        self.load_ids(
            launch,
            &mut wave,
            index,
            first_id,
            launch.field(self.program.stage.rsrc2(), "ES_VGPR_COMP_CNT"),
        )?;
        Ok(wave)
    }

    /// Loads the vertex id, and the instance id if `last_input` reaches it.
    fn load_ids(&self, launch: &Launch, wave: &mut Wave, index: u32, first_vgpr: u16, last_input: u32) -> Outcome {
        let (lanes, first) = (self.lanes(self.vertices, index), self.first + index * self.program.wave_size);
        launch.load_vgpr(wave, first_vgpr, lanes, |lane| first + lane as u32)?;
        let instance_input =
            if (Generation::Gfx10..Generation::Gfx12).contains(&self.program.target.generation) { 3 } else { 1 };
        if last_input >= instance_input.into() {
            launch.load_vgpr(wave, first_vgpr + instance_input, lanes, |_| self.instance)?;
        }
        Ok(())
    }

    /// The first wave must ask for the group's export space, and every wave must hand its triangles on unchanged.
    fn check_primitives(&self, wave: &Wave, index: u32) -> Outcome {
        let needs_request =
            index == 0 && self.program.field("VGT_SHADER_STAGES_EN", "PRIMGEN_PASSTHRU_NO_MSG") != Some(1);
        if wave.allocation_request != needs_request.then_some(self.vertices | self.triangles() << 12) {
            return Fault::Protocol.stop("the first wave of a group, and no other, must request space for its exports");
        }
        let exports: Vec<_> = wave.exports.iter().filter(|export| export.target == export_target::PRIMITIVE).collect();
        for lane in lanes_of(self.lanes(self.triangles(), index)) {
            let expected = Word::from(self.packed_triangle(index * self.program.wave_size + lane as u32));
            if !matches!(exports[..], [export] if export.done && export.lanes >> lane & 1 == 1 && export.source(0, lane) == Some(expected))
            {
                return Fault::Protocol
                    .stop(format_args!("lane {lane} does not export its triangle once and unchanged"));
            }
        }
        Ok(())
    }

    fn read_exports(&self, launch: &Launch, wave: &Wave, index: u32) -> Outcome<Vec<Vertex>> {
        if !wave.exports.iter().any(|export| export.is_position() && export.done) {
            return Fault::Protocol.stop("a vertex wave ends without a position export that is marked as the last");
        }
        let lanes = self.lanes(self.vertices, index);
        let mut vertices = vec![Vertex::default(); lanes.count_ones() as usize];
        for export in wave.exports.iter().filter(|export| export.target != export_target::PRIMITIVE) {
            let blame = |error| launch.runner.code.blame(export.offset, error);
            let slot = |first: u8| export.target.checked_sub(first).map(usize::from);
            let parameter = slot(export_target::PARAM0).and_then(|slot| self.program.layout.parameters.get(slot));
            for lane in lanes_of(export.lanes & lanes) {
                let (vertex, values) = (&mut vertices[lane], exported(export, lane, 0b1111).map_err(blame)?);
                match (parameter, slot(export_target::POS0)) {
                    (Some(parameter), _) => _ = vertex.parameters.insert(parameter.varying, values),
                    (None, Some(position @ 0..4)) => vertex.positions[position] = values,
                    _ => return Err(blame(Fault::Allocation.error("the stage has no such export target"))),
                }
            }
        }
        Ok(vertices)
    }
}

/// The ring as the pixel stage reads it.
pub(super) fn attribute_ring(program: &Program) -> BufferDescriptor {
    let stride = 16 * program.layout.parameters.len() as u32;
    BufferDescriptor::attribute_ring(
        program.target.generation,
        RING_ADDRESS,
        (RING_OFFSET << 9) + NGG_GROUP_SIZE * stride,
        stride,
    )
}
