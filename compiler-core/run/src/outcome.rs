//! Runs a plan under the profiler.

use std::cell::RefCell;
use std::ops::ControlFlow;

use wavescope_core::Diagnostic;
use wavescope_emulator::{Error, Fault, Moment, Resources};
use wavescope_isa::launch::HardwareStage;

use crate::profile::Profiler;
use crate::results::{self, Canvas, WaveMap};
use crate::shader::Instruction;
use crate::{Events, Launch, Picture, Plan, Profile, Table};

/// How many instructions pass between two reports of progress.
const PROGRESS_INTERVAL: u64 = 1 << 12;

/// A run that was stopped still has all that it did until then.
pub struct Outcome {
    pub stop: Option<Stop>,
    /// As the shader left them.
    pub resources: Resources,
    /// The colour targets, then the storage images, with their names.
    pub pictures: Vec<(String, Picture)>,
    /// Of a run with a fragment shader.
    pub waves: Option<WaveMap>,
    pub tables: Vec<Table>,
    /// One for each program.
    pub profiles: Vec<Profile>,
    pub events: Events,
}

/// Why a run did not finish.
#[derive(Clone, Debug)]
pub struct Stop {
    pub fault: Fault,
    /// Points at the source line of the instruction that was stopped, or of the loop that did not end.
    pub diagnostic: Diagnostic,
    /// The program and the wave that ran last.
    pub wave: Option<(usize, u64)>,
}

impl Plan {
    /// `progress` is told now and then what share of the work is done, and how many instructions have run.
    pub fn run(&self, progress: &dyn Fn(f64, u64)) -> Outcome {
        let (shader, mut resources) = (&self.shader, self.resources.clone());
        let mut profilers: Vec<Profiler> = shader.programs.iter().map(Profiler::new).collect();
        let mut canvas = shader.draws_pixels.then(|| Canvas::new(&shader.interface.outputs, self.dimensions.size));
        let (mut instructions, mut last_wave) = (0u64, None);
        let observer = RefCell::new(|moment: &mut Moment| {
            let program = shader.program_of(moment.stage()).unwrap_or(0);
            profilers[program].record(moment);
            last_wave = Some((program, moment.wave_number));
            instructions += 1;
            if instructions.is_multiple_of(PROGRESS_INTERVAL) {
                progress((moment.wave_number as f64 / self.expected_waves(program)).min(1.0), instructions);
            }
            ControlFlow::Continue(())
        });
        let ended =
            self.execute(&mut resources, &observer, &mut |pixel| canvas.iter_mut().for_each(|it| it.draw(pixel)));

        let drawn = if let Launch::Draw(draw) = &self.launch { draw.vertices } else { 0 };
        let events = Events::new(shader, &profilers, drawn.into(), canvas.as_ref().map_or(0, |it| it.pixels_out));
        let pixel_waves = shader.program_of(HardwareStage::Ps).map(|index| &profilers[index].wave_cycles);
        let (targets, waves) = canvas.zip(pixel_waves).map(|(canvas, cycles)| canvas.finish(cycles)).unzip();
        let vertices = ended.as_ref().ok().filter(|_| drawn > 0).map(|vertices| results::vertices(shader, vertices));
        Outcome {
            stop: ended.err().map(|error| self.explain(&error, last_wave)),
            pictures: targets.into_iter().flatten().chain(results::images(shader, &resources)).collect(),
            waves,
            tables: vertices.into_iter().chain(results::buffers(shader, &resources)).collect(),
            profiles: profilers.iter().zip(&shader.code).map(|(profiler, code)| profiler.profile(code)).collect(),
            events,
            resources,
        }
    }

    fn explain(&self, error: &Error, wave: Option<(usize, u64)>) -> Stop {
        let code = &self.shader.code[wave.map_or(0, |(program, _)| program)];
        let index = error.instruction.as_ref().and_then(|(offset, _)| code.iter().position(|it| it.offset == *offset));
        // Waits and mask operations have no line, so the nearest one before them stands in.
        let place = index.and_then(|index| code[..=index].iter().rev().find_map(|it| it.place.clone()));
        let (file, line) = place.unzip();
        let message = match index.filter(|_| error.fault != Fault::Budget).map(|index| &code[index]) {
            Some(Instruction { offset, text, .. }) => format!("`{text}` at offset {offset:#x}: {}", error.message),
            None => error.message.clone(),
        };
        Stop { fault: error.fault, diagnostic: Diagnostic { file, line, ..Diagnostic::error(message) }, wave }
    }
}
