//! Runs the stages that only shade vertices: LS, ES, and the VS stage with its transform feedback.

use wavescope_isa::launch::HardwareStage;

use super::assembly::{Batch, Group, Limits, Reuse, groups};
use super::feedback::{self, FeedbackBuffer, StreamOut};
use super::inputs::{Share, start_waves};
use super::{Pipeline, Primitive, exports};
use crate::driver::Resources;
use crate::driver::launch::Launch;
use crate::error::Outcome;
use crate::memory::Region;
use crate::wave::{Wave, Word};

pub fn run(
    pipeline: &Pipeline,
    resources: &mut Resources,
    batches: &[Batch],
    buffers: &mut [FeedbackBuffer; 4],
) -> Outcome<Vec<Primitive>> {
    pipeline.launch(HardwareStage::Vs, resources, |launch| {
        let mut stream_out = StreamOut::new(pipeline, buffers);
        let primitives = feedback::with_buffers(launch, buffers, |launch| {
            let shaded = batches.iter().map(|batch| run_batch(pipeline, launch, batch, &mut stream_out));
            shaded.collect::<Outcome<Vec<_>>>()
        })?;
        stream_out.finish(buffers);
        Ok(primitives.into_iter().flatten().collect())
    })
}

fn run_batch(
    pipeline: &Pipeline,
    launch: &mut Launch,
    batch: &Batch,
    stream_out: &mut StreamOut,
) -> Outcome<Vec<Primitive>> {
    // Captured vertices lie in their lanes as they will in the buffers.
    let reuse = match pipeline.field("VGT_PRIMITIVEID_EN", "PRIMITIVEID_EN") {
        _ if pipeline.captures(batch.stream) => Reuse::Never,
        1 => Reuse::ButProvoking,
        _ => Reuse::All,
    };
    let limits = Limits { vertices: launch.program.wave_size, primitives: u32::MAX, overshoots: false, reuse };
    let (mut memory, mut primitives) = (batch.memory.clone(), Vec::new());
    for group in groups(&batch.primitives, &limits) {
        let mut sgprs = stream_out.claim(launch, batch.stream, &group);
        if let Some(offset) = batch.off_chip_sgpr(launch) {
            sgprs.extend(sgprs.is_empty().then_some(Word::UNDEFINED));
            sgprs.push(offset.into());
        }
        let waves = pipeline.run_vertices(launch, &group, &mut memory, |_| sgprs.clone())?;
        if pipeline.rasterises(batch.stream) {
            let vertices = exports::vertices(launch, &waves, group.vertices.len())?;
            let corners = |corners: &[u32]| corners.iter().map(|&index| vertices[index as usize].clone()).collect();
            primitives.extend(group.primitives.iter().map(|(_, indices)| corners(indices)));
        }
    }
    Ok(primitives)
}

impl Pipeline<'_> {
    /// Runs a lane for each of a group's vertices.
    pub(super) fn run_vertices(
        &self,
        launch: &mut Launch,
        group: &Group,
        memory: &mut Vec<Region>,
        system_sgprs: impl Fn(Share) -> Vec<Word>,
    ) -> Outcome<Vec<Wave>> {
        let mut waves = start_waves(launch, group.vertices.len(), |share| {
            let mut wave = share.plain_wave(launch, group.vertices.len(), &system_sgprs(share))?;
            self.load_vertices(launch, &mut wave, share, 0, group).map(|()| wave)
        })?;
        launch.run_sharing(&mut waves, memory).map(|()| waves)
    }

    pub(super) fn rasterises(&self, stream: u32) -> bool {
        self.field("VGT_STRMOUT_CONFIG", "RAST_STREAM") == stream
    }
}
