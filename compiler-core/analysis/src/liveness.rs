//! Which registers are live at each instruction of machine code.
//!
//! A write to a VGPR replaces only the active lanes, so the wave's own control flow cannot tell when a value dies.
//! Liveness is therefore found along the [paths of single lanes](paths), and a register is live if any lane needs it.
//! Where the code leaves a doubt, the register counts as live.

mod effects;
mod masks;
mod paths;
mod set;

use std::borrow::Cow;

use effects::Effects;
use masks::Role;
use paths::Paths;
pub use set::RegisterSet;
use wavescope_isa::{Line, Listing, Reg};

use crate::flow::Flow;
use crate::uses;

pub struct Liveness<'a> {
    listing: Cow<'a, Listing>,
    effects: Effects,
    paths: Paths,
    /// What is live at the end of each node.
    at_end: Vec<RegisterSet>,
}

impl<'a> Liveness<'a> {
    /// Takes what [`with_whole_addresses`](crate::with_whole_addresses) gives.
    pub fn of(listing: Cow<'a, Listing>, flow: &Flow) -> Self {
        let paths = Paths::of(&listing, flow);
        let effects = Effects::new(&listing, &paths);
        let mut liveness = Liveness { listing, effects, paths, at_end: Vec::new() };
        let step_back = |node, live: &mut RegisterSet| liveness.walk_back(node, live, |_, _| {});
        liveness.at_end = set::solve_backwards(&liveness.paths.predecessors, step_back);
        liveness
    }

    /// For each instruction, what is live just before it.
    pub fn before_each(&self) -> Vec<RegisterSet> {
        let mut before = vec![RegisterSet::default(); self.listing.lines.len()];
        for (node, mut live) in self.at_end.iter().copied().enumerate() {
            self.walk_back(node, &mut live, |index, live| _ = before[index].add(live));
        }
        before
    }

    /// For each instruction, the VGPRs and the SGPRs in use while it runs. A result may take the place of a source.
    pub fn pressure(&self) -> Vec<(u16, u16)> {
        let before = self.before_each();
        let in_use = |(index, line): (usize, &Line)| {
            let mut after = before.get(index + 1).copied().filter(|_| !line.inst.defs.is_empty()).unwrap_or_default();
            line.inst.defs.iter().for_each(|&reg| after.insert(reg, set::WHOLE));
            let (before, after) = (before[index].counts(), after.counts());
            (before.0.max(after.0), before.1.max(after.1))
        };
        self.listing.lines.iter().enumerate().map(in_use).collect()
    }

    /// The registers that are live just before an instruction, each with the instruction that computed its value.
    /// That is found through copies, and where there are several, it is the last in the code. What the wave was
    /// launched with has none.
    pub fn values_before(&self, instruction: usize) -> Vec<(Reg, Option<usize>)> {
        let mut holders = [None; Reg::COUNT];
        for node in self.paths.through(instruction) {
            self.walk_back(node, &mut self.at_end[node].clone(), |index, live| {
                if index == instruction {
                    live.iter().for_each(|reg| holders[usize::from(reg.index)] = Some((reg, node)));
                }
            });
        }
        let writes = uses::by_register(&self.listing, |inst, wave_size| inst.writes(wave_size).collect());
        let maker = |(reg, node)| (reg, self.maker(&writes, reg, node, instruction));
        holders.into_iter().flatten().map(maker).collect()
    }

    fn maker(&self, writes: &[Vec<usize>], mut reg: Reg, mut node: usize, mut before: usize) -> Option<usize> {
        /// Copies can go round a loop for ever.
        const MAX_COPIES: usize = 8;
        for _ in 0..MAX_COPIES {
            (node, before) = self.last_write(&writes[usize::from(reg.index)], reg, node, before)?;
            match effects::copied(&self.listing.lines[before].inst, reg) {
                Some(source) => reg = source,
                None => break,
            }
        }
        Some(before)
    }

    /// Searches back along the lane's paths, from just before an instruction of a node.
    fn last_write(&self, writes: &[usize], reg: Reg, node: usize, before: usize) -> Option<(usize, usize)> {
        let Paths { nodes, predecessors } = &self.paths;
        let mut is_seen = vec![false; nodes.len()];
        let mut stack = vec![(node, before)];
        while let Some((node, end)) = stack.pop() {
            let last = writes[..writes.partition_point(|&write| write < end)].last();
            match last.filter(|&&write| write >= nodes[node].instructions.start) {
                Some(&write) if nodes[node].role != Role::Inactive || reg.is_scalar() => return Some((node, write)),
                _ => {}
            }
            let unseen = predecessors[node].iter().filter(|&&it| !std::mem::replace(&mut is_seen[it], true));
            stack.extend(unseen.map(|&it| (it, nodes[it].instructions.end)));
        }
        None
    }

    /// Steps from the end of a node to its start, and shows what is live before each instruction.
    fn walk_back(&self, node: usize, live: &mut RegisterSet, mut show: impl FnMut(usize, &RegisterSet)) {
        let node = &self.paths.nodes[node];
        for index in node.instructions.clone().rev() {
            self.effects.step_back(live, &self.listing.lines[index].inst, node.role);
            show(index, live);
        }
    }
}
