//! Lets a caller watch a run, one wave instruction at a time. A run without an observer pays nothing for this.

use std::cell::RefCell;
use std::ops::ControlFlow;

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::{Inst, Reg};

use crate::access::traffic::{self, Traffic};
use crate::code::{Code, Step};
use crate::memory::Memory;
use crate::wave::{Wave, Word};

/// Sees each instruction just before a wave issues it. A closure in a `RefCell` is one.
pub trait Observer {
    /// A break ends the run with [`Fault::Stopped`](crate::Fault::Stopped).
    fn observe(&self, moment: &mut Moment) -> ControlFlow<()>;
}

impl<F: FnMut(&mut Moment) -> ControlFlow<()>> Observer for RefCell<F> {
    fn observe(&self, moment: &mut Moment) -> ControlFlow<()> {
        self.borrow_mut()(moment)
    }
}

/// A wave that is about to issue an instruction.
pub struct Moment<'a> {
    /// Counts the waves of the run in the order of their launch.
    pub wave_number: u64,
    /// Counts the workgroups likewise. A pixel wave is a group of its own.
    pub group_number: u64,
    /// The instruction's place among those of the program.
    pub index: usize,
    pub(crate) code: &'a Code,
    pub(crate) wave: &'a mut Wave,
    pub(crate) memory: &'a Memory,
}

impl Moment<'_> {
    fn step(&self) -> &Step {
        &self.code.steps[self.index]
    }

    /// Tells the programs of a pipeline apart.
    pub fn stage(&self) -> HardwareStage {
        self.code.stage
    }

    pub fn instruction(&self) -> &Inst {
        &self.step().inst
    }

    /// The instruction's offset in bytes.
    pub fn offset(&self) -> u32 {
        self.step().offset
    }

    /// The lanes that are known to be in EXEC.
    pub fn exec(&self) -> u64 {
        let exec = self.wave.exec();
        exec.bits & !exec.undefined
    }

    /// Every SGPR, VGPR and AGPR that the wave has, a dword each.
    pub fn registers(&self) -> impl Iterator<Item = Reg> + use<> {
        let (allocation, target) = (&self.code.allocation, self.code.machine.target);
        let file = |count: u32, name: fn(u16, u8) -> Reg| (0..count as u16).map(move |number| name(number, 1));
        file(allocation.sgprs.min(target.addressable_sgprs), Reg::sgpr)
            .chain(file(allocation.vgprs, Reg::vgpr))
            .chain(file(allocation.agprs, Reg::agpr))
    }

    /// The first dword of a register that the wave has, unless some of it is undefined. Scalars ignore the lane.
    pub fn read(&self, reg: Reg, lane: usize) -> Option<u32> {
        if reg.is_scalar() { self.wave.scalar(reg) } else { self.wave.vector(reg).get(lane) }.value()
    }

    /// Overwrites what [`read`](Self::read) gives. `None` is undefined, and stops the run if a result depends on it.
    pub fn write(&mut self, reg: Reg, lane: usize, value: Option<u32>) {
        match reg {
            Reg::SCC => self.wave.scc = Word::from(value).rearrange(|bits| bits & 1),
            _ if reg.is_scalar() => self.wave.set_scalar(reg, value.into()),
            _ => self.wave.vector_mut(reg).set(lane, value.into()),
        }
    }

    /// What the instruction is about to move.
    pub fn traffic(&self) -> Traffic {
        traffic::of(self.step(), self.wave, self.code.machine.target)
    }
}
