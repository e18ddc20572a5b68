//! Draws with a whole pipeline: once as it is, and once with its last vertex shader made to capture every vertex.

use anyhow::{Context, Result, ensure};
use ash::vk;
use wavescope_core::Stage;
use wavescope_emulator::{FeedbackBuffer, Resources};

use super::graphics::{State, Targets};
use super::memory::Buffer;
use super::{Device, Run};
use crate::job::Output;
use crate::pipeline::PipelineDraw;
use crate::pipeline::capture::Record;
use crate::reflect::Interface;

const MOST_VERTICES: u32 = 1 << 16;

/// The modules of a pipeline, in the order in which they run.
pub type Modules = [(Stage, Vec<u32>)];

/// Each buffer that is bound for transform feedback, and the counters of all four.
struct Feedback {
    buffers: Vec<Buffer>,
    counters: Buffer,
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
        let room = FeedbackBuffer { bytes: vec![0; (MOST_VERTICES * record.stride) as usize], filled: 0 };
        // SAFETY: see the comment of the parent module.
        unsafe {
            let mut run = Run::begin(&self.device)?;
            let layout = run.bind(interface, resources)?.layout;
            let captured = self.draw_once(&mut run, &capturing, layout, job, &Targets::default(), &[room])?;
            let targets = run.targets(&job.targets, job.depth)?;
            let is_needed = job.has_feedback() || job.has_picture();
            let own = is_needed
                .then(|| self.draw_once(&mut run, modules, layout, job, &targets, &job.feedback))
                .transpose()?;
            run.barrier();
            let pictures: Vec<Buffer> = targets.contents.iter().map(|contents| run.read_back(contents)).collect();
            run.submit()?;
            let bytes = captured.counters.words()[0];
            ensure!(bytes < (MOST_VERTICES - 3) * record.stride, "it makes more vertices than the harness captures");
            let vertices = captured.buffers[0].piece(0, bytes as usize).words();
            let feedback = own.filter(|_| job.has_feedback()).map(|own| [own.buffers, vec![own.counters]].concat());
            let rest = feedback.into_iter().flatten().chain(pictures);
            let of_vertices = job.vertex_sinks.iter().map(|&sink| record.read(&vertices, sink));
            Ok(of_vertices.chain(rest.map(|buffer| buffer.words().into_iter().map(Some).collect())).collect())
        }
    }

    unsafe fn draw_once(
        &self,
        run: &mut Run,
        modules: &Modules,
        layout: vk::PipelineLayout,
        job: &PipelineDraw,
        targets: &Targets,
        feedback: &[FeedbackBuffer],
    ) -> Result<Feedback> {
        let (extension, commands) = (self.feedback.fp(), run.commands);
        let filled = (0..4).flat_map(|index| feedback.get(index).map_or(0, |buffer| buffer.filled).to_le_bytes());
        unsafe {
            let stages = modules
                .iter()
                .map(|(stage, words)| run.stage(stage_flag(*stage), words))
                .collect::<Result<Vec<_>>>()?;
            let state = State {
                assembly: job.assembly,
                draw: &job.draw,
                targets,
                rasterises: !targets.contents.is_empty(),
                clamps_depth: true,
            };
            run.graphics_pipeline(&stages, layout, &state)?;
            let (mut buffers, counters) = (Vec::new(), run.buffer(&Vec::from_iter(filled))?);
            let mut counter_handles = [vk::Buffer::null(); 4];
            for (index, buffer) in (0..).zip(feedback).filter(|(_, buffer)| !buffer.bytes.is_empty()) {
                let (made, size) = (run.buffer(&buffer.bytes)?, buffer.bytes.len() as u64);
                (extension.cmd_bind_transform_feedback_buffers_ext)(commands, index, 1, &made.handle, &0, &size);
                counter_handles[index as usize] = counters.handle;
                buffers.push(made);
            }
            let (handles, offsets) = (counter_handles.as_ptr(), [0, 4, 8, 12]);
            let commands_around =
                [extension.cmd_begin_transform_feedback_ext, extension.cmd_end_transform_feedback_ext];
            let [begin, end] = commands_around.map(|command| {
                let is_captured = !buffers.is_empty();
                move || _ = is_captured.then(|| command(commands, 0, 4, handles, offsets.as_ptr()))
            });
            run.render(&state, begin, end);
            Ok(Feedback { buffers, counters })
        }
    }
}

/// Vulkan numbers its bits in the same order.
fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(1 << stage as u32)
}
