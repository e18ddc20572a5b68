//! Which temporary each register of a file holds.

use std::ops::{BitAnd, BitOr, Not};

use crate::mir::Temp;

/// VCC's place among the SGPRs. Only lane masks go there.
pub const VCC: usize = 106;

#[derive(Clone, Copy, Default)]
pub struct RegisterSet([u64; 4]);

impl RegisterSet {
    pub fn run(start: usize, count: usize) -> Self {
        let below = |end: usize, word: usize| match end.saturating_sub(64 * word) {
            bits @ 0..64 => (1 << bits) - 1,
            _ => u64::MAX,
        };
        RegisterSet(std::array::from_fn(|word| below(start + count, word) & !below(start, word)))
    }

    pub fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    pub fn contains_run(&self, start: usize, count: usize) -> bool {
        (start..start + count).all(|register| self.contains(register))
    }

    pub fn insert(&mut self, register: usize) {
        self.0[register / 64] |= 1 << (register % 64);
    }

    pub fn remove(&mut self, register: usize) {
        self.0[register / 64] &= !(1 << (register % 64));
    }

    pub fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// The lowest aligned run that ends by `end`.
    pub fn first_run(&self, count: usize, alignment: usize, end: usize) -> Option<usize> {
        if count == 1 {
            return self.first().filter(|&first| first < end);
        }
        let lowest = self.first()?.next_multiple_of(alignment);
        (lowest..=end.checked_sub(count)?).step_by(alignment).find(|&start| self.contains_run(start, count))
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        RegisterSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for RegisterSet {
    type Output = Self;

    fn not(self) -> Self {
        RegisterSet(self.0.map(|word| !word))
    }
}

pub struct Registers {
    pub owners: [Option<Temp>; 256],
    /// The free ones among those that may be used at all.
    pub free: RegisterSet,
    usable: RegisterSet,
    /// How many registers the program has used so far, VCC aside.
    pub used: usize,
    /// There are this many, VCC aside.
    pub limit: usize,
    /// Up to here a tuple takes free registers rather than move others aside, since that costs no occupancy.
    pub budget: usize,
    /// Kept clear, where that is free of cost, for the rest of a tuple that has begun to form.
    pub promised: RegisterSet,
    /// What the current instruction has settled.
    pub pinned: RegisterSet,
}

impl Registers {
    pub fn new(limit: usize, budget: usize, extra: RegisterSet) -> Self {
        let usable = RegisterSet::run(0, limit) | extra;
        let none = RegisterSet::default();
        Registers { owners: [None; 256], free: usable, usable, used: 0, limit, budget, promised: none, pinned: none }
    }

    pub fn clear(&mut self) {
        self.owners[..self.used].fill(None);
        self.owners[VCC..VCC + 2].fill(None);
        self.free = self.usable;
    }

    pub fn put(&mut self, register: usize, temp: Temp) {
        debug_assert!(self.owners[register].is_none(), "register {register} is taken");
        self.owners[register] = Some(temp);
        self.free.remove(register);
        self.promised.remove(register);
        if register < self.limit {
            self.used = self.used.max(register + 1);
        }
    }

    pub fn release(&mut self, register: usize) {
        self.owners[register] = None;
        self.free.insert(register);
    }
}
