//! The hazard in which a scalar register that the vector ALU has read is rewritten, and then read before the write has
//! landed. gfx11 has it for lane masks in wave64, and gfx12 for every read.

use wavescope_isa::wait::depctr;
use wavescope_isa::{Family, Generation, Machine};

use super::effects::{EXEC, Effects, SGPRS, VCC};
use super::hazard;
use crate::error::Outcome;

/// On gfx12, this many scalar instructions are as good as a wait.
const SETTLING_INSTRUCTIONS: u64 = 10;

/// Each set has a bit for each scalar register.
pub struct Rewrites {
    is_gfx12: bool,
    /// Those that the vector ALU has read in the way that starts this generation's hazard.
    watched: u128,
    by_salu: u128,
    by_valu: u128,
    scalar_instructions: u64,
    /// For each of `by_salu`, the number of that instruction.
    times: [u64; u128::BITS as usize],
}

impl Rewrites {
    /// `None` where the hazard does not exist. The machine is gfx11 or later.
    pub fn new(machine: Machine) -> Option<Self> {
        let is_gfx12 = machine.target.generation >= Generation::Gfx12;
        let fresh = Rewrites { is_gfx12, watched: 0, by_salu: 0, by_valu: 0, scalar_instructions: 0, times: [0; _] };
        (is_gfx12 || machine.wave_size == 64).then_some(fresh)
    }

    pub fn issue(&mut self, effects: &Effects) -> Outcome {
        for (counter, registers) in [(depctr::VA_SDST, !VCC), (depctr::VA_VCC, VCC)] {
            if effects.drains(counter) || !self.is_gfx12 && effects.drains(depctr::VA_VDST) {
                self.by_valu &= !registers;
            }
        }
        let is_alu = matches!(effects.family, Family::Valu | Family::Salu);
        if is_alu && effects.scalar_reads & (self.by_salu | self.by_valu) != 0 {
            self.check_reads(effects.scalar_reads)?;
        }
        if effects.drains(depctr::SA_SDST) {
            self.by_salu = 0;
        }
        match effects.family {
            Family::Valu => self.record_vector(effects),
            Family::Salu => self.record_scalar(effects),
            _ => {}
        }
        Ok(())
    }

    fn check_reads(&self, reads: u128) -> Outcome {
        let is_pending =
            |index: usize| !self.is_gfx12 || self.scalar_instructions - self.times[index] < SETTLING_INSTRUCTIONS;
        if reads & self.by_valu == 0 && !members(reads & self.by_salu).any(is_pending) {
            return Ok(());
        }
        let name = if self.is_gfx12 { "VALUReadSGPR" } else { "VALUMaskWrite" };
        hazard(name, "its source was rewritten after the vector ALU read it, and nothing has waited for that write")
    }

    fn record_vector(&mut self, effects: &Effects) {
        if self.is_gfx12 {
            self.watched |= whole_pairs(effects.scalar_reads);
        } else if effects.scalar_reads & !EXEC != 0 {
            self.watched = 0;
        }
        self.by_valu |= self.rewritten(effects);
        self.watched |= effects.mask_reads;
    }

    fn record_scalar(&mut self, effects: &Effects) {
        let rewritten = self.rewritten(effects);
        self.scalar_instructions += 1;
        self.by_salu |= rewritten;
        members(rewritten).for_each(|index| self.times[index] = self.scalar_instructions);
    }

    fn rewritten(&self, effects: &Effects) -> u128 {
        effects.scalar_writes & self.watched & (SGPRS | VCC)
    }
}

/// Both registers of each aligned pair that has one in the set.
fn whole_pairs(set: u128) -> u128 {
    const EVEN: u128 = u128::MAX / 3;
    ((set | set >> 1) & EVEN) * 0b11
}

fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}
