//! Runs geometry shaders without NGG, and makes primitives for the copy shader out of their messages.

use wavescope_isa::Features;
use wavescope_isa::launch::HardwareStage;
use wavescope_source::Topology;

use super::Pipeline;
use super::assembly::{Assembled, Batch, Group, Input, Limits, Reuse, corners_of, groups, keep_outputs};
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
/// The value of VGT_GS_MODE's ONCHIP with which both rings are in LDS.
const ON_CHIP: u32 = 3;
/// The hardware's ids for geometry waves wrap round here.
const WAVE_IDS: u32 = 128;

/// Gives a batch for each stream of each group.
pub fn run(pipeline: &Pipeline, resources: &mut Resources, batches: &[Batch]) -> Outcome<Vec<Batch>> {
    let geometry = Geometry::new(pipeline);
    let limits = geometry.limits();
    let mut all = Vec::new();
    for batch in batches {
        for group in groups(&batch.primitives, &limits) {
            let (number, memory) = (all.len(), batch.memory.clone());
            all.push(Work { number, batch, group, memory, input_offset: 0, output_offset: 0 });
        }
    }
    if !geometry.is_merged {
        pipeline.launch(HardwareStage::Es, resources, |launch| {
            all.iter_mut().try_for_each(|work| geometry.run_source(launch, work))
        })?;
    }
    pipeline.launch(HardwareStage::Gs, resources, |launch| {
        if launch.program.wave_size != WAVE_SIZE {
            return Fault::Launch.stop("a geometry shader without NGG must run in waves of 64");
        }
        let mut emitted = Vec::new();
        for work in all {
            emitted.extend(geometry.run_group(launch, work)?);
        }
        Ok(emitted)
    })
}

/// A group on its way through ES and GS.
struct Work<'a> {
    /// Its place among the groups of the draw.
    number: usize,
    batch: &'a Batch,
    group: Group,
    memory: Vec<Region>,
    /// Where its first ES wave writes, before gfx9.
    input_offset: u32,
    /// Where its first GS wave writes.
    output_offset: u32,
}

impl Work<'_> {
    fn wave_id(&self, wave: u32) -> u32 {
        (4 * self.number as u32 + wave + 1) % WAVE_IDS
    }

    /// Waves that have only lanes of the first shader come after the `busy` ones, and must keep silent.
    fn check_messages(&self, waves: &[Wave], busy: usize) -> Outcome {
        let (busy, idle) = waves.split_at(busy);
        (0..).zip(busy).try_for_each(|(index, wave)| check_messages(wave, self.wave_id(index)))?;
        if idle.iter().any(|wave| !wave.messages.is_empty()) {
            return Fault::Protocol.stop("a wave with no geometry lanes sends a message");
        }
        Ok(())
    }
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
            is_on_chip: pipeline.field("VGT_GS_MODE", "ONCHIP") == ON_CHIP,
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

    fn run_source(&self, launch: &mut Launch, work: &mut Work) -> Outcome {
        let wave_bytes = 4 * WAVE_SIZE * self.input_dwords;
        let (offset, inputs) = match self.is_on_chip {
            true => (0, launch.fresh_lds()),
            false => {
                Ring::EsToGs.piece(work.number, (work.group.vertices.len() as u32).div_ceil(WAVE_SIZE) * wave_bytes)
            }
        };
        work.input_offset = offset;
        work.memory.push(inputs);
        let off_chip =
            work.batch.off_chip_sgpr(launch).map_or(Vec::new(), |offset| vec![offset.into(), Word::UNDEFINED]);
        let sgprs = |share: Share| [&off_chip[..], &[(offset + share.index * wave_bytes).into()]].concat();
        self.pipeline.run_vertices(launch, &work.group, &mut work.memory, sgprs)?;
        keep_outputs(&mut work.memory);
        Ok(())
    }

    fn run_group(&self, launch: &mut Launch, mut work: Work) -> Outcome<Vec<Batch>> {
        let invocations = self.pipeline.invocations(&work.group);
        let busy_waves = invocations.len().div_ceil(WAVE_SIZE as usize);
        if !self.is_on_chip {
            let (offset, piece) = Ring::GsToVs.piece(work.number, busy_waves as u32 * self.output_bytes_per_wave());
            work.output_offset = offset;
            work.memory.push(piece);
        } else if self.is_merged {
            work.memory.push(launch.fresh_lds());
        }
        let threads = invocations.len().max(if self.is_merged { work.group.vertices.len() } else { 0 });
        let mut waves = start_waves(launch, threads, |share| self.start_wave(launch, share, &work, &invocations))?;
        launch.run_sharing(&mut waves, &mut work.memory)?;
        keep_outputs(&mut work.memory);
        work.memory.retain(|region| self.is_on_chip == (region.kind() == Kind::Lds));
        work.check_messages(&waves, busy_waves)?;
        let streams = (0..4).filter(|&stream| self.pipeline.rasterises(stream) || self.pipeline.captures(stream));
        streams.map(|stream| self.emitted(&work, &waves, invocations.len() as u32, stream)).collect()
    }

    /// What the group's first `threads` have emitted to a stream.
    fn emitted(&self, work: &Work, waves: &[Wave], threads: u32, stream: u32) -> Outcome<Batch> {
        let mut primitives = Vec::new();
        for thread in 0..threads {
            let (wave, lane) = (thread / WAVE_SIZE, thread % WAVE_SIZE);
            let place = |vertex| Input::Emitted(self.wave_offset(work, wave) / 4 + self.place(stream, lane, vertex));
            primitives.extend(self.assemble(&waves[wave as usize].messages, stream, lane, place)?);
        }
        Ok(Batch { primitives, memory: work.memory.clone(), off_chip_offset: 0, stream })
    }

    fn output_bytes_per_wave(&self) -> u32 {
        4 * WAVE_SIZE * self.output_dwords
    }

    fn wave_offset(&self, work: &Work, wave: u32) -> u32 {
        work.output_offset + wave * self.output_bytes_per_wave()
    }

    fn start_wave(&self, launch: &Launch, share: Share, work: &Work, invocations: &[Invocation]) -> Outcome<Wave> {
        let (offset, id) = (self.wave_offset(work, share.index), work.wave_id(share.index));
        if self.is_merged {
            let info = share.wave_info(work.group.vertices.len(), invocations.len()) | id << 16;
            let (off_chip, scratch) = (work.batch.off_chip_sgpr(launch), launch.scratch_offset(share.index));
            let mut wave = share.merged_wave(launch, [offset.into(), info.into(), off_chip.into(), scratch.into()])?;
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
        let mut primitives = Vec::new();
        for &[start, end] in ends.array_windows() {
            for corners in corners_of(topology, end - start, 0) {
                let corners = corners.iter().map(|corner| place(start + corner)).collect();
                primitives.push(Assembled { id: 0, corners });
            }
        }
        Ok(primitives)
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
