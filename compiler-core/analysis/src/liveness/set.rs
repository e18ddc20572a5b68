//! A set of registers, in which the two 16-bit halves of each are members of their own.

use std::collections::BTreeSet;

use wavescope_isa::Reg;

/// A bit for the low half of a register, and one for the high.
pub(super) type Halves = u64;
pub(super) const LOW: Halves = 0b01;
pub(super) const HIGH: Halves = 0b10;
pub(super) const WHOLE: Halves = LOW | HIGH;

const PER_WORD: usize = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; Reg::COUNT / PER_WORD]);

impl RegisterSet {
    /// Whether it has any part of the register.
    pub fn contains(&self, reg: Reg) -> bool {
        self.halves(reg) != 0
    }

    /// Each register of which it has a part, in order.
    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        (0..Reg::COUNT as u16).map(|index| Reg::new(index, 1)).filter(|&reg| self.contains(reg))
    }

    /// How many VGPRs it has, and how many SGPRs without VCC and the other special ones.
    pub fn counts(&self) -> (u16, u16) {
        let count = |first: u16, end: u16| -> u16 {
            let word = |start: usize| {
                let halves = self.0[start / PER_WORD] & u64::MAX >> (2 * (start + PER_WORD).saturating_sub(end.into()));
                ((halves | halves >> 1) & 0x5555_5555_5555_5555).count_ones() as u16
            };
            (usize::from(first)..end.into()).step_by(PER_WORD).map(word).sum()
        };
        (count(Reg::FIRST_VGPR, Reg::FIRST_AGPR), count(0, Reg::VCC_LO.index))
    }

    /// Those that it has of any register of the tuple.
    pub(super) fn halves(&self, reg: Reg) -> Halves {
        places(reg).fold(0, |halves, (word, shift)| halves | self.0[word] >> shift & WHOLE)
    }

    pub(super) fn insert(&mut self, reg: Reg, halves: Halves) {
        places(reg).for_each(|(word, shift)| self.0[word] |= halves << shift);
    }

    pub(super) fn remove(&mut self, reg: Reg, halves: Halves) {
        places(reg).for_each(|(word, shift)| self.0[word] &= !(halves << shift));
    }

    /// Returns whether it grew.
    pub(super) fn add(&mut self, other: &RegisterSet) -> bool {
        let mut news = 0;
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            news |= theirs & !*ours;
            *ours |= theirs;
        }
        news != 0
    }
}

fn places(reg: Reg) -> impl Iterator<Item = (usize, usize)> {
    reg.indices().filter(|&index| index < Reg::COUNT).map(|index| (index / PER_WORD, 2 * (index % PER_WORD)))
}

/// The least sets, one for the end of each node of a graph, that `step_back` carries to the end of its predecessors.
/// It is quickest when the nodes are in the order of the code.
pub(super) fn solve_backwards(
    predecessors: &[Vec<usize>],
    step_back: impl Fn(usize, &mut RegisterSet),
) -> Vec<RegisterSet> {
    let mut at_end = vec![RegisterSet::default(); predecessors.len()];
    let mut stale = BTreeSet::new();
    // One pass over all nodes comes first. Were each loop settled on the way, every outer loop would unsettle it again.
    let mut first_pass = 0..predecessors.len();
    while let Some(node) = first_pass.next_back().or_else(|| stale.pop_last()) {
        let mut set = at_end[node];
        step_back(node, &mut set);
        for &predecessor in &predecessors[node] {
            if at_end[predecessor].add(&set) && !first_pass.contains(&predecessor) {
                stale.insert(predecessor);
            }
        }
    }
    at_end
}
