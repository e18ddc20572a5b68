//! Starts loads early, as far as a register budget allows.
//!
//! Each load climbs its block together with the arithmetic that makes its address, until it meets the previous load
//! of its kind, with which it then forms a clause. Needs the demands that liveness analysis leaves, and spoils them.

use std::ops::Range;

use crate::mir::{File, Inst, Latency, Order, PerFile, Program};

/// Returns whether anything moved.
pub fn schedule(program: &mut Program, budget: PerFile<u32>) -> bool {
    let mut has_changed = false;
    let mut scheduler = Scheduler { budget, marks: vec![Mark::default(); program.temp_count()], ..Default::default() };
    for block in 0..program.blocks.len() {
        let mut insts = std::mem::take(&mut program.blocks[block].insts);
        for position in 0..insts.len() {
            if let Some(latency) = program.insts[insts[position] as usize].latency {
                scheduler.hoist(program, &mut insts[..=position], latency);
                has_changed |= !scheduler.passed.is_empty();
            }
        }
        program.blocks[block].insts = insts;
    }
    has_changed
}

/// How many instructions a load may climb. It bounds the time taken, and more would hide no more latency.
fn window(latency: Latency) -> usize {
    match latency {
        Latency::VectorMemory => 192,
        Latency::ScalarMemory => 96,
        Latency::Lds => 16,
    }
}

/// For each temporary, the last group that read it, wrote it, or was its last reader.
#[derive(Clone, Copy, Default)]
struct Mark {
    read: u32,
    written: u32,
    consumed: u32,
}

#[derive(Default)]
struct Scheduler {
    budget: PerFile<u32>,
    marks: Vec<Mark>,
    /// Numbers the climbing group: a load and what it depends on.
    group: u32,
    /// How many more registers the group keeps live in the instructions that it passes.
    extra: PerFile<u32>,
    /// Both in reverse order.
    address: Vec<u32>,
    passed: Vec<u32>,
}

impl Scheduler {
    /// Moves the last of `insts` up.
    fn hoist(&mut self, program: &mut Program, insts: &mut [u32], latency: Latency) {
        let load = insts[insts.len() - 1];
        let order = program.insts[load as usize].order;
        self.group += 1;
        self.extra = PerFile::default();
        self.address.clear();
        self.passed.clear();
        self.join(program, &program.insts[load as usize]);

        let mut top = insts.len() - 1;
        let mut clause = 0;
        while top > 0 && insts.len() - top <= window(latency) {
            let id = insts[top - 1];
            let other = &program.insts[id as usize];
            let is_same_kind = other.latency == Some(latency);
            if other.order == Order::Fence || (other.order, order) == (Order::Store, Order::Load) {
                break;
            } else if self.depends_on(program, other) {
                if clause > 0 || other.latency.is_some() || other.order != Order::Free {
                    break;
                }
                self.join(program, other);
                self.address.push(id);
            } else if (clause > 0 && !is_same_kind) || !self.make_room(&mut program.insts[id as usize]) {
                break;
            } else {
                clause += usize::from(is_same_kind);
                self.passed.push(id);
            }
            top -= 1;
        }

        // The address goes above the clause, and the load at its end.
        let (below, clause) = self.passed.split_at(self.passed.len() - clause);
        let demand = program.insts[*self.passed.last().unwrap_or(&load) as usize].demand;
        for &id in self.address.iter().chain([&load]) {
            program.insts[id as usize].demand = demand;
        }
        let new_order = below.iter().chain([&load]).chain(clause).chain(&self.address).rev();
        for (slot, &id) in insts[top..].iter_mut().zip(new_order) {
            *slot = id;
        }
    }

    fn join(&mut self, program: &Program, inst: &Inst) {
        for mention in &program.mentions[inst.writes()] {
            let mark = &mut self.marks[mention.temp.index()];
            mark.written = self.group;
            self.extra[mention.temp.file()] += u32::from(mark.consumed != self.group);
        }
        for mention in &program.mentions[inst.reads()] {
            let mark = &mut self.marks[mention.temp.index()];
            mark.read = self.group;
            if mention.is_last {
                mark.consumed = self.group;
            }
        }
    }

    fn depends_on(&self, program: &Program, other: &Inst) -> bool {
        let marks =
            |range: Range<usize>| program.mentions[range].iter().map(|mention| self.marks[mention.temp.index()]);
        marks(other.writes()).any(|mark| mark.read == self.group || mark.written == self.group)
            || marks(other.reads()).any(|mark| mark.written == self.group)
    }

    /// Counts the group's registers into the demand of an instruction that it passes, if they fit.
    fn make_room(&self, other: &mut Inst) -> bool {
        let demand = PerFile::from_fn(|file| other.demand[file] + self.extra[file]);
        let fits = File::BOTH.iter().all(|&file| self.extra[file] == 0 || demand[file] <= self.budget[file]);
        if fits {
            other.demand = demand;
        }
        fits
    }
}
