//! Runs the waves of one workgroup, in turn, to their end.

use wavescope_isa::Generation;

use crate::access::{Parts, Port};
use crate::check::Checks;
use crate::code::{Action, Code, Step};
use crate::control::{self, Flow};
use crate::driver::Counts;
use crate::error::{Fault, Outcome};
use crate::export;
use crate::image::{ImageAccess, ImageOp};
use crate::memory::{ADDRESS_MASK, Memory};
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
    workspace: Box<Workspace>,
}

/// A wave's progress.
struct Progress {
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
    pub fn new(code: &'a Code, memory: Memory, code_address: u64, budget: u64) -> Self {
        Runner {
            code,
            memory,
            counts: Counts::default(),
            code_address,
            budget,
            deadline: 0,
            workspace: Workspace::new(),
        }
    }

    pub fn run_group(&mut self, waves: &mut [Wave]) -> Outcome {
        self.deadline = self.counts.instructions.saturating_add(self.budget);
        self.counts.waves += waves.len() as u64;
        let start =
            || Progress { step: 0, checks: Checks::new(self.code, waves.len()), arrivals: 0, state: State::Running };
        let mut group: Vec<Progress> = std::iter::repeat_with(start).take(waves.len()).collect();
        // A wave that has ended no longer holds up a barrier.
        let unfinished = |progress: &&Progress| progress.state != State::Ended;
        while let Some(completed_barriers) = group.iter().filter(unfinished).map(|progress| progress.arrivals).min() {
            for (wave, progress) in waves.iter_mut().zip(&mut group) {
                if progress.state == State::AtBarrier && progress.arrivals <= completed_barriers {
                    progress.state = State::Running;
                }
                self.take_turn(wave, progress)?;
            }
        }
        Ok(())
    }

    fn take_turn(&mut self, wave: &mut Wave, progress: &mut Progress) -> Outcome {
        let (code, end_of_turn) = (self.code, self.counts.instructions + TURN_LENGTH);
        while progress.state == State::Running && self.counts.instructions < end_of_turn {
            let Some(step) = code.steps.get(progress.step) else {
                return Fault::Protocol.stop("a wave runs past the end of the code");
            };
            self.advance(step, wave, progress).map_err(|error| code.blame(step.offset, error))?;
        }
        Ok(())
    }

    #[inline]
    fn advance(&mut self, step: &Step, wave: &mut Wave, progress: &mut Progress) -> Outcome {
        if self.counts.instructions == self.deadline {
            return Fault::Budget
                .stop(format_args!("the workgroup has used up its budget of {} instructions", self.budget));
        }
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
            Flow::Branch => step.target.ok_or_else(lost)?,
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
