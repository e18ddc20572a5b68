//! Moves instructions across a run of others that stay, checking dependences and registers.
//!
//! A sweep sorts each instruction that it meets into those that move and those that are kept, and rewrites that
//! stretch of the block once, at its end. So it takes time in proportion to how far it looks.

use super::nodes::{DEVICE_MEMORY, Demand, Node, Unit};
use crate::mir::{Mention, Program};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Dependence,
    Registers,
}

/// For each temporary, the last sweep in which a kept instruction read it, wrote it, or was its last reader.
#[derive(Clone, Copy, Default)]
struct Mark {
    read: u32,
    written: u32,
    consumed: u32,
}

#[derive(Default)]
pub struct Sweep {
    /// The block, in its present order.
    pub nodes: Vec<Node>,
    pub has_moved: bool,
    limit: Demand,
    marks: Vec<Mark>,
    number: u32,
    /// Both in the order in which they were met.
    kept: Vec<Node>,
    moved: Vec<Node>,
    /// Of the kept instructions: the memories that they are ordered by, and their greatest demand.
    memories: u8,
    peak: Demand,
    /// What is live where the next instruction would go.
    landing: Demand,
    /// Scalar loads are too quick to be worth parting the readers of one value.
    keeps_readers_together: bool,
}

impl Sweep {
    pub fn new(temp_count: usize, limit: Demand) -> Self {
        Sweep { limit, marks: vec![Mark::default(); temp_count], ..Sweep::default() }
    }

    pub fn kept(&self) -> usize {
        self.kept.len()
    }

    pub fn moved(&self) -> usize {
        self.moved.len()
    }

    pub fn is_ordered_by_device_memory(&self, node: &Node) -> bool {
        node.unit.is_vector_memory() && node.memories & self.memories & DEVICE_MEMORY != 0
    }

    fn begin(&mut self, load: &Node) {
        self.number += 1;
        self.kept.clear();
        self.moved.clear();
        (self.memories, self.peak) = (0, Demand::default());
        self.keeps_readers_together = matches!(load.unit, Unit::DescriptorLoad | Unit::ScalarLoad);
    }

    pub fn keep(&mut self, program: &Program, node: &Node) {
        self.hold_back_uses(program, node);
        for read in reads(program, node) {
            let mark = &mut self.marks[read.temp.index()];
            mark.read = self.number;
            if read.is_last {
                mark.consumed = self.number;
            }
        }
        if self.kept.is_empty() {
            self.landing = node.before;
        }
        self.memories |= node.memories;
        self.peak = self.peak.max(node.demand());
        self.kept.push(*node);
    }

    pub fn hold_back_uses(&mut self, program: &Program, node: &Node) {
        writes(program, node).iter().for_each(|write| self.marks[write.temp.index()].written = self.number);
    }

    pub fn reads_result(&self, program: &Program, node: &Node) -> bool {
        reads(program, node).iter().any(|read| self.marks[read.temp.index()].written == self.number)
    }

    /// Whether it can pass the kept instructions and compute the same.
    fn is_independent(&self, program: &Program, node: &Node) -> bool {
        let is_touched = |write: &Mention| {
            let mark = self.marks[write.temp.index()];
            mark.read == self.number || mark.written == self.number
        };
        !writes(program, node).iter().any(is_touched)
            && !self.reads_result(program, node)
            && node.memories & self.memories == 0
            && !matches!(node.unit, Unit::Pinned | Unit::Position)
    }

    /// Whether passing the kept instructions would change which is the last reader of a value.
    fn trades_last_read(&self, program: &Program, node: &Node) -> bool {
        reads(program, node).iter().any(|read| {
            let mark = self.marks[read.temp.index()];
            mark.consumed == self.number || mark.read == self.number && (read.is_last || self.keeps_readers_together)
        })
    }

    /// Moves an instruction whose passing changes the demand of the kept ones by `shift`.
    fn pass(&mut self, program: &Program, node: &Node, shift: Demand, before: Demand) -> Result<(), Refusal> {
        if !self.is_independent(program, node) || self.trades_last_read(program, node) {
            return Err(Refusal::Dependence);
        } else if (self.peak + shift).max(before + node.extra).exceeds(self.limit) {
            return Err(Refusal::Registers);
        }
        (self.peak, self.landing) = (self.peak + shift, self.landing + shift);
        self.moved.push(*node);
        Ok(())
    }

    pub fn begin_sinking(&mut self, program: &Program, at: usize) {
        let load = self.nodes[at];
        self.begin(&load);
        self.keep(program, &load);
        self.landing = load.after();
    }

    pub fn sink(&mut self, program: &Program, node: &Node) -> Result<(), Refusal> {
        self.pass(program, node, Demand::default() - node.change, self.landing - node.change)
    }

    /// Brings the clause that the sweep has reached down to the access at `at`, if it can come. Ends the sweep.
    pub fn join_clause(&mut self, program: &Program, at: usize) {
        let (access, end) = (self.nodes[at], at + 1 - self.kept.len() - self.moved.len());
        if self.kept.len() == 1 {
            return;
        }
        let start = self.nodes[..end].iter().rposition(|node| !node.shares_clause_with(&access)).map_or(0, |at| at + 1);
        // The clause stays above the access, so only what lies between them orders it.
        self.memories = self.kept[1..].iter().fold(0, |memories, node| memories | node.memories);
        let passed = self.kept[1..].iter().fold(Demand::default(), |sum, node| sum + node.change);
        let clause = &self.nodes[start..end];
        let own = self.nodes[end - 1].after() - self.nodes[start].before;
        let can_come =
            |node: &Node| self.is_independent(program, node) && !(node.demand() + passed).exceeds(self.limit);
        if clause.iter().all(can_come) && !(self.peak - own).exceeds(self.limit) {
            self.kept.splice(1..1, clause.iter().rev().copied());
            self.has_moved = true;
        }
    }

    /// Returns how many instructions have sunk below the one that was at `at`.
    pub fn end_sinking(&mut self, at: usize) -> usize {
        let start = at + 1 - self.kept.len() - self.moved.len();
        lay_out(&mut self.nodes[start..], self.kept.iter().rev().chain(self.moved.iter().rev()));
        self.has_moved |= !self.moved.is_empty();
        self.moved.len()
    }

    /// The first instruction that is then kept is the one above which the others go.
    pub fn begin_lifting(&mut self, program: &Program, load: &Node) {
        self.begin(load);
        self.hold_back_uses(program, load);
    }

    pub fn lift(&mut self, program: &Program, node: &Node) -> Result<(), Refusal> {
        self.pass(program, node, node.change, self.landing)
    }

    /// Returns the new place of the first kept instruction, which was at `start`.
    pub fn end_lifting(&mut self, start: usize) -> usize {
        if !self.moved.is_empty() {
            lay_out(&mut self.nodes[start..], self.moved.iter().chain(&self.kept));
            self.has_moved = true;
        }
        start + self.moved.len()
    }
}

fn lay_out<'a>(places: &mut [Node], order: impl Iterator<Item = &'a Node>) {
    let mut before = places[0].before;
    for (place, node) in places.iter_mut().zip(order) {
        *place = Node { before, ..*node };
        before = place.after();
    }
}

fn reads<'a>(program: &'a Program, node: &Node) -> &'a [Mention] {
    &program.mentions[program.insts[node.id as usize].reads()]
}

fn writes<'a>(program: &'a Program, node: &Node) -> &'a [Mention] {
    &program.mentions[program.insts[node.id as usize].writes()]
}
