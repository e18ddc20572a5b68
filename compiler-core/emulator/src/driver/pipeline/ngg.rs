//! Runs primitive shaders: groups that ask for room, and then export both their vertices and their primitives.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Features, Generation, export_target};

use super::assembly::{Batch, Group, Limits, Reuse, groups};
use super::feedback::{self, FeedbackBuffer};
use super::inputs::{Invocation, packed, start_waves};
use super::rings::{ATTRIBUTE_OFFSET, attribute_piece};
use super::{Pipeline, Primitive, Vertex, exports};
use crate::driver::Resources;
use crate::driver::launch::Launch;
use crate::error::{Fault, Outcome};
use crate::export::Export;
use crate::message::Message;
use crate::wave::{Wave, low_bits};

/// The size of a group where the registers leave it to the driver: more than one wave holds.
const DEFAULT_GROUP_SIZE: u32 = 96;
const NULL_PRIMITIVE_BIT: u32 = 31;
const ORDERED_IDS: u64 = 1 << 12;

/// How many vertices and primitives a group has, or may export.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Size {
    vertices: usize,
    primitives: usize,
}

pub fn run(
    pipeline: &Pipeline,
    resources: &mut Resources,
    batches: &[Batch],
    buffers: &mut [FeedbackBuffer; 4],
) -> Outcome<Vec<Primitive>> {
    pipeline.launch(HardwareStage::Gs, resources, |launch| {
        let limits = limits(pipeline, launch.program.target.generation)?;
        let is_split = pipeline.field("VGT_GS_INSTANCE_CNT", "EN_MAX_VERT_OUT_PER_GS_INSTANCE") == 1;
        feedback::with_counters(launch, buffers, |launch| {
            let mut primitives = Vec::new();
            for batch in batches {
                for group in groups(&batch.primitives, &limits) {
                    for threads in pipeline.invocations(&group).chunks(if is_split { 1 } else { usize::MAX }) {
                        primitives.extend(Work { pipeline, batch, group: &group, threads }.run(launch)?);
                    }
                }
            }
            Ok(primitives)
        })
    })
}

fn limits(pipeline: &Pipeline, generation: Generation) -> Outcome<Limits> {
    let limit = |before_gfx11, from_gfx11| {
        let field = pipeline.find("VGT_GS_ONCHIP_CNTL", before_gfx11).or(pipeline.find("GE_CNTL", from_gfx11));
        field.unwrap_or(DEFAULT_GROUP_SIZE)
    };
    let vertices = limit("ES_VERTS_PER_SUBGRP", "VERTS_PER_SUBGRP");
    let least = match generation {
        Generation::Gfx10 => 24,
        Generation::Gfx10_3 => 29,
        _ => 1,
    };
    if vertices < least {
        return Fault::Launch.stop(format_args!("a group must have room for at least {least} vertices"));
    }
    let carries_ids = pipeline.field("VGT_PRIMITIVEID_EN", "NGG_DISABLE_PROVOK_REUSE") == 1;
    Ok(Limits {
        vertices,
        primitives: limit("GS_PRIMS_PER_SUBGRP", "PRIMS_PER_SUBGRP"),
        overshoots: generation == Generation::Gfx10,
        reuse: if carries_ids { Reuse::ButProvoking } else { Reuse::All },
    })
}

/// The distance between the indices of a packed primitive. Each has its edge flag above it.
fn index_step(generation: Generation) -> u32 {
    if generation >= Generation::Gfx12 { 9 } else { 10 }
}

pub fn pack_primitive(corners: &[u32], generation: Generation) -> u32 {
    corners.iter().rev().fold(0, |packed, index| packed << index_step(generation) | index)
}

struct Work<'a> {
    pipeline: &'a Pipeline<'a>,
    batch: &'a Batch,
    group: &'a Group,
    threads: &'a [Invocation],
}

impl Work<'_> {
    fn run(&self, launch: &mut Launch) -> Outcome<Vec<Primitive>> {
        let (size, ordered_id) = (self.size()?, (launch.runner.counts.groups % ORDERED_IDS) as u32);
        let has_ring = launch.program.target.has(Features::ATTRIBUTE_RING);
        let mut waves = self.start_waves(launch, size, ordered_id)?;
        let mut memory = self.batch.memory.clone();
        memory.extend(has_ring.then(|| attribute_piece(launch.program, size.vertices)));
        launch.run_sharing(&mut waves, &mut memory)?;
        feedback::check_turn(&waves, ordered_id)?;
        let granted = self.granted(launch, &waves, size)?;
        check_lanes(launch, &waves, granted)?;
        let mut vertices = exports::vertices(launch, &waves, granted.vertices)?;
        if let Some(piece) = memory.last().filter(|_| has_ring) {
            exports::add_attributes(launch, piece, &mut vertices);
        }
        self.exported_primitives(launch, &waves, granted.primitives, &vertices)
    }

    /// Those of the group's first `threads`.
    fn exported_primitives(
        &self,
        launch: &Launch,
        waves: &[Wave],
        threads: usize,
        vertices: &[Vertex],
    ) -> Outcome<Vec<Primitive>> {
        let mut primitives = Vec::new();
        for thread in 0..threads {
            let Some(corners) = self.exported_corners(launch, waves, thread)? else { continue };
            let vertex = |&index: &u32| vertices.get(index as usize).cloned();
            let stray = || Fault::Protocol.error(format_args!("primitive {thread} has a vertex that is not exported"));
            primitives.push(corners.iter().map(vertex).collect::<Option<Primitive>>().ok_or_else(stray)?);
        }
        // This is how a group that must export something on gfx10.1 exports nothing.
        let is_nan = |word: Option<u32>| word.is_some_and(|bits| f32::from_bits(bits).is_nan());
        if launch.program.target.generation == Generation::Gfx10 && self.pipeline.has_geometry() && vertices.len() == 1
        {
            primitives.retain(|_| !vertices[0].positions[0].into_iter().any(is_nan));
        }
        Ok(primitives)
    }

    /// With a geometry shader, the hardware counts what the group can emit.
    fn size(&self) -> Outcome<Size> {
        let (field, threads) = (|register, name| self.pipeline.field(register, name) as usize, self.threads.len());
        if !self.pipeline.has_geometry() {
            return Ok(Size { vertices: self.group.vertices.len(), primitives: threads });
        }
        let vertices = threads * field("VGT_GS_MAX_VERT_OUT", "MAX_VERT_OUT");
        if vertices > field("GE_MAX_OUTPUT_PER_SUBGROUP", "MAX_VERTS_PER_SUBGROUP") {
            return Fault::Launch.stop(format_args!("a group can emit {vertices} vertices, more than it is allowed"));
        }
        Ok(Size { vertices, primitives: threads * field("GE_NGG_SUBGRP_CNTL", "PRIM_AMP_FACTOR") })
    }

    fn start_waves(&self, launch: &Launch, size: Size, ordered_id: u32) -> Outcome<Vec<Wave>> {
        let (vertices, threads) = (self.group.vertices.len(), self.threads.len());
        let counts = [(size.vertices as u32, 12, 9), (size.primitives as u32, 22, 9)];
        let id = self.pipeline.enables("NGG_WAVE_ID_EN").then_some((ordered_id, 0, 12));
        let group_info = packed(counts.into_iter().chain(id));
        start_waves(launch, vertices.max(threads).max(size.vertices).max(size.primitives), |share| {
            let last = match launch.program.target.has(Features::ATTRIBUTE_RING) {
                true => packed([(ATTRIBUTE_OFFSET, 0, 15)]),
                false => launch.scratch_offset(share.index).into(),
            };
            let off_chip = self.batch.off_chip_sgpr(launch).into();
            let sgprs = [group_info, share.wave_info(vertices, threads).into(), off_chip, last];
            let mut wave = share.merged_wave(launch, sgprs)?;
            self.pipeline.load_merged_geometry(launch, &mut wave, share, self.group, self.threads).map(|()| wave)
        })
    }

    /// What the group has asked for. Without a geometry shader, that must be all that it was given.
    fn granted(&self, launch: &Launch, waves: &[Wave], most: Size) -> Outcome<Size> {
        let request =
            |wave: &Wave| wave.messages.iter().find(|(message, _)| *message == Message::Allocate).map(|it| it.1);
        let is_needed = !self.pipeline.enables("PRIMGEN_PASSTHRU_NO_MSG");
        if waves.iter().enumerate().any(|(index, wave)| request(wave).is_some() != (index == 0 && is_needed)) {
            return Fault::Protocol.stop("the first wave of a group, and no other, must request space for its exports");
        }
        let size = |m0: u32| Size { vertices: m0 as usize & 0x7ff, primitives: m0 as usize >> 12 & 0x7ff };
        let granted = request(&waves[0]).map_or(most, size);
        let Size { vertices, primitives } = granted;
        let is_valid = match (self.pipeline.has_geometry(), vertices.min(primitives)) {
            (false, _) => granted == most,
            (true, 0) => vertices == primitives && launch.program.target.generation != Generation::Gfx10,
            (true, _) => vertices <= most.vertices.max(1) && primitives <= most.primitives.max(1),
        };
        if !is_valid {
            return Fault::Protocol
                .stop(format_args!("the group cannot have {vertices} vertices and {primitives} primitives"));
        }
        Ok(granted)
    }

    /// `None` for a null primitive.
    fn exported_corners(&self, launch: &Launch, waves: &[Wave], thread: usize) -> Outcome<Option<Vec<u32>>> {
        let (generation, size) = (launch.program.target.generation, launch.program.wave_size as usize);
        let (wave, lane) = (&waves[thread / size], thread % size);
        let mut exports = wave.exports.iter().filter(|export| export.target == export_target::PRIMITIVE);
        let word = match (exports.next(), exports.next()) {
            (Some(export), None) if export.done && export.lanes >> lane & 1 == 1 => export.source(0, lane),
            _ => None,
        };
        let is_changed = |word| {
            !self.pipeline.has_geometry() && word != pack_primitive(&self.threads[thread].corners, generation).into()
        };
        let Some(word) = word.filter(|&word| !is_changed(word)) else {
            return Fault::Protocol.stop(format_args!("lane {lane} does not export its primitive once, or changes it"));
        };
        let field = |low: u32, width: u32| {
            word.rearrange(|bits| bits >> low & low_bits(width) as u32).require("the exported primitive")
        };
        if field(NULL_PRIMITIVE_BIT, 1)? == 1 {
            return Ok(None);
        }
        let count = if self.pipeline.has_geometry() {
            self.pipeline.emitted_corners()
        } else {
            self.threads[thread].corners.len()
        };
        let step = index_step(generation);
        (0..count as u32).map(|corner| field(corner * step, step - 1)).collect::<Outcome<_>>().map(Some)
    }
}

/// No lane or wave may export beyond the room that the group has.
fn check_lanes(launch: &Launch, waves: &[Wave], granted: Size) -> Outcome {
    for (index, wave) in waves.iter().enumerate() {
        let is_stray = |export: &&Export| {
            let count = if export.target == export_target::PRIMITIVE { granted.primitives } else { granted.vertices };
            let room = low_bits(count.saturating_sub(index * wave.size as usize) as u32);
            export.lanes & !room != 0 || export.done && room == 0
        };
        if let Some(export) = wave.exports.iter().find(is_stray) {
            let error = Fault::Protocol.error("the group has requested no space for this export");
            return Err(launch.runner.code.blame(export.offset, error));
        }
    }
    Ok(())
}
