//! Draws with a whole pipeline: once with the stage before the rasteriser made to capture every vertex, and once as it
//! is. Each draw has its own submission, since lavapipe forgets a stage's push constants after a draw without the stage.

use anyhow::{Context, Result, ensure};
use ash::vk;
use wavescope_core::Stage;
use wavescope_emulator::{FeedbackBuffer, Resources};

use super::graphics::State;
use super::memory::Buffer;
use super::{Device, Run};
use crate::job::{Output, to_bytes};
use crate::pipeline::PipelineDraw;
use crate::pipeline::capture::Record;
use crate::reflect::Interface;

const MOST_VERTICES: u32 = 1 << 16;

/// The modules of a pipeline, in the order in which they run.
pub type Modules = [(Stage, Vec<u32>)];

/// The words that a draw leaves in each feedback buffer that is bound, in the four counters, and in each target.
struct Drawn {
    buffers: Vec<Vec<u32>>,
    counters: Vec<u32>,
    pictures: Vec<Vec<u32>>,
}

impl Device {
    pub fn draw(
        &self,
        modules: &Modules,
        interface: &Interface,
        resources: &Resources,
        job: &PipelineDraw,
    ) -> Result<Output> {
        let record = Record::new(&interface.exports, &job.vertex_sinks);
        ensure!(record.stride > 0, "it gives its vertices no position");
        let mut capturing: Vec<_> = modules.iter().filter(|module| module.0 != Stage::Fragment).cloned().collect();
        let last = &mut capturing.last_mut().context("there is no vertex shader")?.1;
        *last = record.decorate(last);
        let mut capture =
            PipelineDraw { feedback: Default::default(), targets: Vec::new(), depth: false, ..job.clone() };
        capture.feedback[0].bytes = vec![0; (MOST_VERTICES * record.stride) as usize];
        let Drawn { buffers, counters, .. } = self.draw_once(&capturing, interface, resources, &capture)?;
        ensure!(counters[0] < (MOST_VERTICES - 3) * record.stride, "it makes more vertices than the harness captures");
        let vertices = &buffers[0][..counters[0] as usize / 4];
        let mut output: Output = job.vertex_sinks.iter().map(|&sink| record.read(vertices, sink)).collect();
        if job.has_feedback() || job.has_picture() {
            let Drawn { buffers, counters, pictures } = self.draw_once(modules, interface, resources, job)?;
            let sinks = buffers.into_iter().chain(job.has_feedback().then_some(counters)).chain(pictures);
            output.extend(sinks.map(|words| words.into_iter().map(Some).collect()));
        }
        Ok(output)
    }

    fn draw_once(
        &self,
        modules: &Modules,
        interface: &Interface,
        resources: &Resources,
        job: &PipelineDraw,
    ) -> Result<Drawn> {
        // SAFETY: see the comment of the parent module.
        unsafe {
            let mut run = Run::begin(&self.device)?;
            let (layout, targets) = (run.bind(interface, resources)?.layout, &run.targets(&job.targets, job.depth)?);
            let stages = modules.iter().map(|(stage, words)| run.stage(stage_flag(*stage), words));
            let stages = stages.collect::<Result<Vec<_>>>()?;
            let (assembly, rasterises) = (job.assembly, job.has_picture());
            let state = State { assembly, draw: &job.draw, targets, rasterises, clamps_depth: true };
            run.graphics_pipeline(&stages, layout, &state)?;
            let counters = run.buffer(&to_bytes(&job.feedback.each_ref().map(|buffer| buffer.filled)))?;
            let buffers = self.render_with_feedback(&mut run, &state, &job.feedback, counters)?;
            run.barrier();
            let pictures: Vec<Buffer> = targets.contents.iter().map(|contents| run.read_back(contents)).collect();
            run.submit()?;
            let [buffers, pictures] =
                [buffers, pictures].map(|list| list.iter().map(|buffer| buffer.words()).collect());
            Ok(Drawn { buffers, counters: counters.words(), pictures })
        }
    }

    /// Returns the buffers that are bound.
    unsafe fn render_with_feedback(
        &self,
        run: &mut Run,
        state: &State,
        feedback: &[FeedbackBuffer; 4],
        counters: Buffer,
    ) -> Result<Vec<Buffer>> {
        let (extension, commands) = (self.feedback.fp(), run.commands);
        let (mut buffers, mut handles, offsets) = (Vec::new(), [vk::Buffer::null(); 4], [0, 4, 8, 12]);
        unsafe {
            for (index, buffer) in (0..).zip(feedback).filter(|(_, buffer)| !buffer.bytes.is_empty()) {
                let (made, size) = (run.buffer(&buffer.bytes)?, buffer.bytes.len() as u64);
                (extension.cmd_bind_transform_feedback_buffers_ext)(commands, index, 1, &made.handle, &0, &size);
                handles[index as usize] = counters.handle;
                buffers.push(made);
            }
            let record = |command: vk::PFN_vkCmdBeginTransformFeedbackEXT| {
                if !buffers.is_empty() {
                    command(commands, 0, 4, handles.as_ptr(), offsets.as_ptr());
                }
            };
            let (begin, end) = (extension.cmd_begin_transform_feedback_ext, extension.cmd_end_transform_feedback_ext);
            run.render(state, || record(begin), || record(end));
        }
        Ok(buffers)
    }
}

/// Vulkan numbers its bits in the same order.
fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(1 << stage as u32)
}
