//! Runs the waves of one workgroup, in turn, to their end.

use wavescope_isa::Generation;

use crate::access::{Parts, Port};
use crate::check::Checks;
use crate::code::{Action, Code, Step};
use crate::control::{self, Flow};
use crate::driver::{Counts, Options};
use crate::error::{Error, Fault, Outcome};
use crate::export;
use crate::image::{ImageAccess, ImageOp};
use crate::memory::{ADDRESS_MASK, Memory};
use crate::observe::{Moment, Observer};
use crate::vector::Workspace;
use crate::wave::Wave;

/// How many instructions a wave runs before the next has its turn, so that waves can wait for each other in memory.
const TURN_LENGTH: u64 = 1 << 14;

/// A compute unit with a program loaded.
pub struct Runner<'a> {
    pub code: &'a Code,
    pub memory: Memory,
    pub counts: Counts,
    code_address: u64,
    budget: u64,
    /// The count of instructions at which the current group's budget is used up.
    deadline: u64,
    /// By step, the count of instructions when its branch was last taken.
    last_taken: Vec<u64>,
    observer: Option<&'a dyn Observer>,
    workspace: Box<Workspace>,
}

/// A wave's progress.
struct Progress {
    wave_number: u64,
    step: usize,
    checks: Checks,
    /// How often it has arrived at the barrier.
    arrivals: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    AtBarrier,
    Ended,
}

impl<'a> Runner<'a> {
    pub fn new(code: &'a Code, memory: Memory, code_address: u64, options: &Options<'a>) -> Self {
        Runner {
            code,
            memory,
            counts: Counts::default(),
            code_address,
            budget: options.budget,
            deadline: 0,
            last_taken: vec![0; code.steps.len()],
            observer: options.observer,
            workspace: Workspace::new(),
        }
    }

    pub fn run_group(&mut self, waves: &mut [Wave]) -> Outcome {
        self.deadline = self.counts.instructions.saturating_add(self.budget);
        let start = |wave_number| {
            let checks = Checks::new(self.code, waves.len());
            Progress { wave_number, step: 0, checks, arrivals: 0, state: State::Running }
        };
        let mut group: Vec<Progress> = (self.counts.waves..).take(waves.len()).map(start).collect();
        self.counts.waves += waves.len() as u64;
        // A wave that has ended no longer holds up a barrier.
        let unfinished = |progress: &&Progress| progress.state != State::Ended;
        while let Some(completed_barriers) = group.iter().filter(unfinished).map(|progress| progress.arrivals).min() {
            for (wave, progress) in waves.iter_mut().zip(&mut group) {
                if progress.state == State::AtBarrier && progress.arrivals <= completed_barriers {
                    progress.state = State::Running;
                }
                match self.observer {
                    Some(_) => self.take_turn::<true>(wave, progress)?,
                    None => self.take_turn::<false>(wave, progress)?,
                }
            }
        }
        self.counts.groups += 1;
        Ok(())
    }

    fn take_turn<const OBSERVED: bool>(&mut self, wave: &mut Wave, progress: &mut Progress) -> Outcome {
        let (code, end_of_turn) = (self.code, self.counts.instructions + TURN_LENGTH);
        while progress.state == State::Running && self.counts.instructions < end_of_turn {
            let Some(step) = code.steps.get(progress.step) else {
                return Fault::Protocol.stop("a wave runs past the end of the code");
            };
            if self.counts.instructions == self.deadline {
                return Err(self.out_of_budget(progress.step));
            }
            if OBSERVED {
                self.show(wave, progress)?;
            }
            self.advance(step, wave, progress).map_err(|error| code.blame(step.offset, error))?;
        }
        Ok(())
    }

    #[inline]
    fn show(&self, wave: &mut Wave, progress: &Progress) -> Outcome {
        let (wave_number, group_number, index) = (progress.wave_number, self.counts.groups, progress.step);
        let mut moment = Moment { wave_number, group_number, index, code: self.code, wave, memory: &self.memory };
        match self.observer.is_some_and(|observer| observer.observe(&mut moment).is_break()) {
            true => Fault::Stopped.stop("the run was stopped"),
            false => Ok(()),
        }
    }

    /// Blames the outermost loop around a step that still went round in the second half of the budget. A loop further
    /// out than that is only waiting for it to end.
    #[cold]
    fn out_of_budget(&self, current: usize) -> Box<Error> {
        let steps = &self.code.steps;
        let is_turning = |&branch: &usize| {
            steps[branch].target.is_some_and(|start| start <= current)
                && self.last_taken[branch] > self.deadline - self.budget / 2
        };
        let branch = (current..steps.len()).rfind(is_turning);
        let subject = if branch.is_some() { "this loop does not end" } else { "the shader does not end" };
        let message = format!("{subject} within the workgroup's budget of {} instructions", self.budget);
        self.code.blame(steps[branch.unwrap_or(current)].offset, Fault::Budget.error(message))
    }

    #[inline(always)]
    fn advance(&mut self, step: &Step, wave: &mut Wave, progress: &mut Progress) -> Outcome {
        self.counts.instructions += 1;
        progress.checks.issue(step, wave)?;
        let flow = match &step.action {
            Action::Vector(_) if wave.indexed_operands != 0 => {
                self.execute_indexed(step, wave, &mut progress.checks)?
            }
            _ if step.shared_result.is_some() => self.execute_shared(step, wave, &mut progress.checks)?,
            _ => self.execute(step, wave, &mut progress.checks)?,
        };
        let lost = || Fault::Protocol.error("no instruction starts where this one leads");
        progress.step = match flow {
            Flow::Branch => {
                self.last_taken[progress.step] = self.counts.instructions;
                step.target.ok_or_else(lost)?
            }
            Flow::Jump(address) => {
                self.code.step_at(address.wrapping_sub(self.code_address) & ADDRESS_MASK).ok_or_else(lost)?
            }
            Flow::Next => progress.step + 1,
            Flow::Barrier { signal, wait } => {
                if signal {
                    progress.checks.arrive_at_barrier()?;
                    progress.arrivals += 1;
                }
                progress.state = if wait { State::AtBarrier } else { State::Running };
                progress.step + 1
            }
            Flow::End => {
                progress.state = State::Ended;
                progress.step
            }
        };
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, step: &Step, wave: &mut Wave, checks: &mut Checks) -> Outcome<Flow> {
        let (inst, generation) = (&step.inst, self.code.machine.target.generation);
        match &step.action {
            Action::Nothing => {}
            Action::Scalar(op) => op.execute(wave),
            Action::Vector(op) => op.execute(wave, &mut self.workspace)?,
            Action::CrossLane(function) => function(inst, wave, generation)?,
            Action::Control(function) => return function(inst, wave, self.address_after(step, generation)),
            Action::Clock => crate::clock::read(inst, wave, self.counts.instructions),
            Action::Indexed => return self.execute_indexed(step, wave, checks),
            Action::Export => export::execute(inst, step.offset, wave, generation)?,
            &Action::Message(message) => {
                checks.note_message(message)?;
                message.send(inst, wave, &mut self.memory)?;
            }
            Action::Unsupported => return Fault::Unsupported.stop("the emulator does not model this instruction"),
            Action::ScalarLoad(load) => load.execute(inst, wave, &self.port())?,
            Action::Access(access) => {
                let mut port = self.port();
                access.execute(inst, wave, &mut port)?;
                checks.note_store(port.written)?;
            }
            &Action::Image(op) => self.execute_image(op, step, wave, checks)?,
        }
        Ok(Flow::Next)
    }

    fn port(&mut self) -> Port<'_> {
        Port { memory: &mut self.memory, target: self.code.machine.target, spills: false, written: None }
    }

    /// gfx12 extends the 48-bit program counter with zeros, and older chips with its sign.
    fn address_after(&self, step: &Step, generation: Generation) -> u64 {
        let address = self.code_address + u64::from(step.offset + 4 * step.words);
        if generation >= Generation::Gfx12 { address } else { ((address << 16) as i64 >> 16) as u64 }
    }

    #[inline(never)]
    fn execute_image(&mut self, op: ImageOp, step: &Step, wave: &mut Wave, checks: &mut Checks) -> Outcome {
        if wave.active_lanes()? == 0 {
            return Ok(());
        }
        let access = ImageAccess::new(&step.inst, wave, self.code.machine.target.generation)?;
        for &reg in access.implied_registers() {
            self.code.allocation.check_register(reg)?;
            checks.read_implied(reg, step, wave)?;
        }
        let mut port = self.port();
        access.execute(op, wave, &mut port)?;
        checks.note_store(port.written)
    }

    /// Lanes 32 apart have one place in a shared VGPR, which the upper lane writes last.
    #[inline(never)]
    fn execute_shared(&mut self, step: &Step, wave: &mut Wave, checks: &mut Checks) -> Outcome<Flow> {
        let registers = step.shared_result.into_iter().flat_map(Parts::parts);
        let before: Vec<_> = registers.map(|reg| (reg, wave.vector(reg).clone())).collect();
        let flow = self.execute(step, wave, checks)?;
        for (reg, before) in before {
            let vector = wave.vector_mut(reg);
            for lane in 0..32 {
                let word = vector.get(if vector.get(lane + 32) == before.get(lane) { lane } else { lane + 32 });
                vector.set(lane, word);
                vector.set(lane + 32, word);
            }
        }
        Ok(flow)
    }

    #[inline(never)]
    fn execute_indexed(&mut self, step: &Step, wave: &mut Wave, checks: &mut Checks) -> Outcome<Flow> {
        let resolved = Step::new(control::resolve_index(&step.inst, wave)?, step.offset, step.words, self.code.machine);
        self.code.allocation.check(&resolved.effects)?;
        checks.touch_indexed(&resolved, wave)?;
        self.execute(&resolved, wave, checks)
    }
}
