//! On gfx11 and gfx12, an SGPR that the vector ALU has read, and that is then rewritten, cannot be read again until
//! the write is waited for. On gfx11 that holds for the last lane mask of a wave64; on gfx12 for any earlier read.

use wavescope_isa::wait::depctr;
use wavescope_isa::{Family, Features, Inst, Machine, Reg, Type};

use super::Drained;
use crate::finish::footprint::scalars;

const VCC: u128 = 0b11 << Reg::VCC_LO.index;
/// The SGPRs, VCC and the trap registers.
const AFFECTED: u128 = (1 << Reg::M0.index) - 1;
/// On gfx12, a scalar write is safe after this many more scalar instructions.
const SCALAR_DISTANCE: u8 = 11;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ScalarWrites {
    /// The registers whose next write is dangerous.
    read: u128,
    by_scalar: u128,
    by_vector: u128,
    /// The scalar instructions until `by_scalar` expires.
    scalar_countdown: u8,
}

impl ScalarWrites {
    pub fn join(&self, other: &Self) -> Self {
        Self {
            read: self.read | other.read,
            by_scalar: self.by_scalar | other.by_scalar,
            by_vector: self.by_vector | other.by_vector,
            scalar_countdown: self.scalar_countdown.max(other.scalar_countdown),
        }
    }

    /// The dependency counters that an instruction must wait for.
    pub fn counters_before(&self, inst: &Inst, machine: Machine) -> u32 {
        let family = inst.opcode.family();
        if self.by_scalar | self.by_vector == 0 || !matches!(family, Family::Valu | Family::Salu | Family::Control) {
            return depctr::NONE;
        }
        let read = scalars(inst.reads(machine.wave_size));
        // The scalar ALU waits for the vector ALU's writes by itself.
        let from_vector = if family == Family::Valu { read & self.by_vector } else { 0 };
        [
            (read & self.by_scalar, depctr::SA_SDST),
            (from_vector & VCC, depctr::VA_VCC),
            (from_vector & !VCC, depctr::VA_SDST),
        ]
        .into_iter()
        .filter(|&(registers, _)| registers != 0)
        .fold(depctr::NONE, |counters, (_, counter)| counters & counter)
    }

    pub fn drain(&mut self, drained: Drained) {
        if drained.scalar_results {
            self.by_scalar = 0;
        }
        if drained.vector_sgprs {
            self.by_vector &= VCC;
        }
        if drained.vector_vcc {
            self.by_vector &= !VCC;
        }
    }

    pub fn record(&mut self, inst: &Inst, machine: Machine) {
        let any_read = machine.target.has(Features::SGPR_READ_HAZARD);
        if !any_read && machine.wave_size == 32 {
            return;
        }
        if inst.opcode.family() == Family::Valu
            && !inst.defs.iter().copied().chain(inst.source_regs()).any(Reg::is_scalar)
        {
            return;
        }
        let written = scalars(inst.defs.iter().copied());
        match inst.opcode.family() {
            Family::Salu => {
                self.scalar_countdown = self.scalar_countdown.saturating_sub(any_read.into());
                if self.scalar_countdown == 0 {
                    self.by_scalar = 0;
                }
                if written & self.read != 0 {
                    (self.by_scalar, self.scalar_countdown) = (self.by_scalar | written, SCALAR_DISTANCE);
                }
            }
            Family::Valu => {
                let read = scalars(inst.source_regs()) & AFFECTED;
                if any_read {
                    self.read |= whole_pairs(read);
                } else if read != 0 {
                    // Any read of an SGPR ends the danger of the earlier ones.
                    self.read = 0;
                }
                if written & self.read != 0 {
                    self.by_vector |= written;
                }
                if inst.opcode.sources().last() == Some(&Type::Mask) {
                    self.read |= scalars(inst.srcs.last().and_then(|mask| mask.reg())) & AFFECTED;
                }
            }
            _ => {}
        }
    }
}

/// The hardware tracks even and odd registers together.
fn whole_pairs(registers: u128) -> u128 {
    const EVEN: u128 = u128::MAX / 3;
    ((registers | registers >> 1) & EVEN) * 3
}
