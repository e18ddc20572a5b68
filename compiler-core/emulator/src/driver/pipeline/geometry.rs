//! Runs geometry shaders without NGG, and makes primitives for the copy shader out of their messages.

use wavescope_isa::Features;
use wavescope_isa::launch::HardwareStage;
use wavescope_source::Topology;

use super::Pipeline;
use super::assembly::{Assembled, Batch, Group, Input, Limits, Reuse, corners_of, groups};
use super::inputs::{Invocation, Share, start_waves};
use super::rings::Ring;
use crate::driver::Resources;
use crate::driver::launch::Launch;
use crate::error::{Fault, Outcome};
use crate::memory::{Kind, Region};
use crate::message::Message;
use crate::wave::{Wave, Word};

/// Geometry shaders without NGG have no other.
const WAVE_SIZE: u32 = 64;
/// The GS-VS ring interleaves the dwords of this many lanes.
const INTERLEAVED_LANES: u32 = 16;

/// Gives a batch for each stream of each group.
pub fn run(pipeline: &Pipeline, resources: &mut Resources, batches: &[Batch]) -> Outcome<Vec<Batch>> {
    let geometry = Geometry::new(pipeline);
    let limits = geometry.limits();
    let of_batch = |batch| {
        let Batch { primitives, memory, .. }: &Batch = batch;
        groups(primitives, &limits).into_iter().map(move |group| Work {
            batch,
            group,
            memory: memory.clone(),
            input_offset: 0,
        })
    };
    let mut all: Vec<Work> = batches.iter().flat_map(of_batch).collect();
    if !geometry.is_merged {
        pipeline.launch(HardwareStage::Es, resources, |launch| {
            all.iter_mut().enumerate().try_for_each(|(number, work)| geometry.run_source(launch, number, work))
        })?;
    }
    pipeline.launch(HardwareStage::Gs, resources, |launch| {
        if launch.program.wave_size != WAVE_SIZE {
            return Fault::Launch.stop("a geometry shader without NGG must run in waves of 64");
        }
        let mut emitted = Vec::new();
        for (number, work) in all.into_iter().enumerate() {
            emitted.extend(geometry.run_group(launch, number, work)?);
        }
        Ok(emitted)
    })
}

/// A group on its way through ES and GS.
struct Work<'a> {
    batch: &'a Batch,
    group: Group,
    memory: Vec<Region>,
    /// Where its first ES wave writes, before gfx9.
    input_offset: u32,
}

struct Geometry<'a> {
    pipeline: &'a Pipeline<'a>,
    is_merged: bool,
    is_on_chip: bool,
    max_vertices: u32,
    /// The dwords of an input vertex, and of all that an invocation emits.
    input_dwords: u32,
    output_dwords: u32,
}

impl<'a> Geometry<'a> {
    fn new(pipeline: &'a Pipeline) -> Self {
        Geometry {
            pipeline,
            is_merged: pipeline.has(Features::MERGED_STAGES),
            is_on_chip: pipeline.field("VGT_GS_MODE", "ONCHIP") == 3,
            max_vertices: pipeline.field("VGT_GS_MAX_VERT_OUT", "MAX_VERT_OUT"),
            input_dwords: pipeline.field("VGT_ESGS_RING_ITEMSIZE", "ITEMSIZE"),
            output_dwords: pipeline.field("VGT_GSVS_RING_ITEMSIZE", "ITEMSIZE"),
        }
    }

    /// Where both rings are in memory there are no groups, and any few waves will do.
    fn limits(&self) -> Limits {
        let field = |name| self.pipeline.field("VGT_GS_ONCHIP_CNTL", name);
        let (vertices, primitives) = match self.is_merged || self.is_on_chip {
            true => (field("ES_VERTS_PER_SUBGRP"), field("GS_PRIMS_PER_SUBGRP")),
            false => (3 * WAVE_SIZE, 2 * WAVE_SIZE / self.pipeline.invocations_per_primitive()),
        };
        Limits { vertices, primitives, overshoots: true, reuse: Reuse::All }
    }

    fn run_source(&self, launch: &mut Launch, number: usize, work: &mut Work) -> Outcome {
        let wave_bytes = 4 * WAVE_SIZE * self.input_dwords;
        let (offset, inputs) = match self.is_on_chip {
            true => (0, launch.fresh_lds()),
            false => Ring::EsToGs.piece(number, (work.group.vertices.len() as u32).div_ceil(WAVE_SIZE) * wave_bytes),
        };
        work.input_offset = offset;
        work.memory.push(inputs);
        let has_off_chip = launch.field(launch.program.stage.rsrc2(), "OC_LDS_EN") == 1;
        let off_chip = if has_off_chip { &[work.batch.off_chip_offset.into(), Word::UNDEFINED][..] } else { &[] };
        let sgprs = |share: Share| [off_chip, &[(offset + share.index * wave_bytes).into()]].concat();
        self.pipeline.run_vertices(launch, &work.group, &mut work.memory, sgprs)?;
        work.memory.drain(..work.memory.len() - 1);
        Ok(())
    }

    fn run_group(&self, launch: &mut Launch, number: usize, mut work: Work) -> Outcome<Vec<Batch>> {
        let invocations = self.pipeline.invocations(&work.group);
        let wave_bytes = 4 * WAVE_SIZE * self.output_dwords;
        let mut offset = 0;
        if !self.is_on_chip {
            let piece = Ring::GsToVs.piece(number, (invocations.len() as u32).div_ceil(WAVE_SIZE) * wave_bytes);
            offset = piece.0;
            work.memory.push(piece.1);
        } else if self.is_merged {
            work.memory.push(launch.fresh_lds());
        }
        let threads = invocations.len().max(if self.is_merged { work.group.vertices.len() } else { 0 });
        let (wave_offset, wave_id) = (|wave| offset + wave * wave_bytes, |wave| (4 * number as u32 + wave + 1) % 128);
        let mut waves = start_waves(launch, threads, |share| {
            self.start_wave(launch, share, &work, &invocations, [wave_offset(share.index), wave_id(share.index)])
        })?;
        launch.run_sharing(&mut waves, &mut work.memory)?;
        work.memory.drain(..work.memory.len() - 1);
        work.memory.retain(|region| self.is_on_chip == (region.kind() == Kind::Lds));
        let (busy, idle) = waves.split_at(invocations.len().div_ceil(WAVE_SIZE as usize));
        (0..).zip(busy).try_for_each(|(index, wave)| check_messages(wave, wave_id(index)))?;
        if idle.iter().any(|wave| !wave.messages.is_empty()) {
            return Fault::Protocol.stop("a wave with no geometry lanes sends a message");
        }
        let batch = |stream| {
            let mut primitives = Vec::new();
            for thread in 0..invocations.len() as u32 {
                let (wave, lane) = (thread / WAVE_SIZE, thread % WAVE_SIZE);
                let place = |vertex| Input::Emitted(wave_offset(wave) / 4 + self.place(stream, lane, vertex));
                primitives.extend(self.assemble(&waves[wave as usize].messages, stream, lane, place)?);
            }
            Ok(Batch { primitives, memory: work.memory.clone(), off_chip_offset: 0, stream })
        };
        (0..4).filter(|&stream| self.pipeline.rasterises(stream) || self.pipeline.captures(stream)).map(batch).collect()
    }

    fn start_wave(
        &self,
        launch: &Launch,
        share: Share,
        work: &Work,
        invocations: &[Invocation],
        [offset, id]: [u32; 2],
    ) -> Outcome<Wave> {
        if self.is_merged {
            let info = share.wave_info(work.group.vertices.len(), invocations.len()) | id << 16;
            let (off_chip, scratch) = (work.batch.off_chip_word(launch), launch.scratch_offset(share.index));
            let mut wave = share.merged_wave(launch, [offset.into(), info.into(), off_chip, scratch.into()])?;
            self.pipeline.load_merged_geometry(launch, &mut wave, share, &work.group, invocations)?;
            return Ok(wave);
        }
        let vertex = |index: &u32| match self.is_on_chip {
            true => index * self.input_dwords,
            false => work.input_offset / 4 + index / WAVE_SIZE * WAVE_SIZE * self.input_dwords + index % WAVE_SIZE,
        };
        let mut wave = share.plain_wave(launch, invocations.len(), &[offset.into(), id.into()])?;
        share.load(launch, &mut wave, 0, invocations.len(), |thread| {
            let Invocation { primitive, number, ref corners } = invocations[thread];
            let [a, b, c, d, e, f] = std::array::from_fn(|corner| corners.get(corner).map(vertex));
            [a, b, Some(primitive), c, d, e, f, Some(number)].map(Word::from).into()
        })?;
        Ok(wave)
    }

    /// How many dwords an emitted vertex lies from the start of its wave's output.
    fn place(&self, stream: u32, lane: u32, vertex: u32) -> u32 {
        let (size, start) = match stream {
            0 => (self.pipeline.field("VGT_GS_VERT_ITEMSIZE", "ITEMSIZE"), 0),
            _ => (
                self.pipeline.field(&format!("VGT_GS_VERT_ITEMSIZE_{stream}"), "ITEMSIZE"),
                self.pipeline.field(&format!("VGT_GSVS_RING_OFFSET_{stream}"), "OFFSET"),
            ),
        };
        if self.is_on_chip {
            return lane * self.output_dwords + start + vertex * size;
        }
        let (run, lane_in_run) = (lane / INTERLEAVED_LANES, lane % INTERLEAVED_LANES);
        WAVE_SIZE * start + INTERLEAVED_LANES * (run * size * self.max_vertices + vertex) + lane_in_run
    }

    /// The primitives of the strips that one lane has emitted to a stream.
    fn assemble(
        &self,
        messages: &[(Message, u32)],
        stream: u32,
        lane: u32,
        place: impl Fn(u32) -> Input,
    ) -> Outcome<Vec<Assembled>> {
        let (mut ends, mut emitted) = (vec![0], 0);
        for &(message, _) in messages {
            if let Message::Geometry { stream: to, lanes, emits, cuts } = message
                && to == stream
                && lanes >> lane & 1 == 1
            {
                emitted += u32::from(emits);
                ends.extend(cuts.then_some(emitted));
            }
        }
        if emitted > self.max_vertices {
            return Fault::Protocol.stop(format_args!("lane {lane} emits more than {} vertices", self.max_vertices));
        }
        ends.push(emitted);
        let topology =
            [Topology::PointList, Topology::LineStrip, Topology::TriangleStrip][self.pipeline.emitted_corners() - 1];
        let strips = ends
            .windows(2)
            .flat_map(|ends| corners_of(topology, ends[1] - ends[0], 0).map(|corners| (ends[0], corners)));
        Ok(strips
            .map(|(start, corners)| Assembled {
                id: 0,
                corners: corners.iter().map(|corner| place(start + corner)).collect(),
            })
            .collect())
    }
}

/// The hardware tells waves apart by M0, and waits for each one to say that it is done.
fn check_messages(wave: &Wave, id: u32) -> Outcome {
    if wave.messages.iter().any(|&(_, m0)| m0 & 0xff != id) {
        return Fault::Protocol.stop("a message does not have the wave's id in M0");
    }
    match wave.messages.iter().position(|&(message, _)| !matches!(message, Message::Geometry { .. })) {
        Some(last) if wave.messages[last..].len() == 1 && wave.messages[last].0 == Message::GeometryDone => Ok(()),
        _ => Fault::Protocol.stop("a geometry wave must end its messages by saying once that it is done"),
    }
}

impl Pipeline<'_> {
    /// The corners of the primitives that the geometry shader emits.
    pub(super) fn emitted_corners(&self) -> usize {
        self.field("VGT_GS_OUT_PRIM_TYPE", "OUTPRIM_TYPE").min(2) as usize + 1
    }
}
