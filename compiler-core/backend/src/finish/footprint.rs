//! Rough sets of registers as bit masks, for the passes that ask many times whether two instructions touch.

use wavescope_isa::Reg;

/// The scalar registers among these, a bit each. Those beyond EXEC, such as SCC, are left out.
pub fn scalars(regs: impl IntoIterator<Item = Reg>) -> u128 {
    regs.into_iter().filter(|reg| reg.index < 128).fold(0, |set, reg| set | folded(reg))
}

/// The VGPRs among these. Two that are 128 apart share a bit, which can only cause a needless precaution.
pub fn vectors(regs: impl IntoIterator<Item = Reg>) -> u128 {
    regs.into_iter().filter(|reg| !reg.is_scalar()).fold(0, |set, reg| set | folded(reg))
}

fn folded(reg: Reg) -> u128 {
    u128::from((1u64 << reg.indices().len()) - 1).rotate_left(reg.index.into())
}

/// Any registers, with the same sharing of bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Footprint {
    scalars: u128,
    vectors: u128,
}

impl Footprint {
    pub fn add(&mut self, regs: impl IntoIterator<Item = Reg>) {
        for reg in regs {
            *(if reg.is_scalar() { &mut self.scalars } else { &mut self.vectors }) |= folded(reg);
        }
    }

    pub fn has_any(&self, regs: impl IntoIterator<Item = Reg>) -> bool {
        regs.into_iter().any(|reg| (if reg.is_scalar() { self.scalars } else { self.vectors }) & folded(reg) != 0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.scalars & other.scalars != 0 || self.vectors & other.vectors != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self { scalars: self.scalars | other.scalars, vectors: self.vectors | other.vectors }
    }
}
