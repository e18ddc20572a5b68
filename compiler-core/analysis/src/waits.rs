//! Which memory operations each wait is for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wavescope_isa::{Counter, Inst, Listing, Target};

use crate::counters::{self, Queues};
use crate::{Flow, Rows};

/// Paths that join can put different operations in one place of a queue. This many are remembered.
const MAX_ALTERNATIVES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub row: u32,
    /// The rows of the loads, stores and exports that may be in flight before it and are done after it.
    pub waits_for: Vec<u32>,
}

/// The instructions that may be at one place of a queue. Every block has a copy of every queue, so it owns no memory.
#[derive(Clone, Copy, Default)]
struct Alternatives {
    instructions: [u32; MAX_ALTERNATIVES],
    count: usize,
}

type InFlight = Queues<Alternatives>;

impl Alternatives {
    fn of(instruction: usize) -> Self {
        Alternatives { instructions: [instruction as u32; _], count: 1 }
    }

    fn all(&self) -> &[u32] {
        &self.instructions[..self.count]
    }

    /// Returns whether it grew.
    fn add(&mut self, other: &Alternatives) -> bool {
        let before = self.count;
        for &instruction in other.all() {
            if self.count < MAX_ALTERNATIVES && !self.all().contains(&instruction) {
                self.instructions[self.count] = instruction;
                self.count += 1;
            }
        }
        self.count > before
    }
}

impl Wait {
    /// One for each instruction that waits for a counter.
    pub fn all(listing: &Listing, flow: &Flow, rows: &Rows) -> Vec<Wait> {
        let mut waits = Vec::new();
        for (block, in_flight) in flow.blocks.iter().zip(on_entry(listing, flow)) {
            let mut in_flight = in_flight.unwrap_or_default();
            for index in block.instructions.clone() {
                let Some(mut done) = step(&mut in_flight, index, &listing.lines[index].inst, listing.machine.target)
                else {
                    continue;
                };
                done.sort_unstable();
                done.dedup();
                waits.push(Wait { row: rows.of(index), waits_for: done.into_iter().map(|it| rows.of(it)).collect() });
            }
        }
        waits
    }
}

/// What may be in flight at the start of each block that can be reached.
fn on_entry(listing: &Listing, flow: &Flow) -> Vec<Option<InFlight>> {
    let mut entries = vec![None; flow.blocks.len()];
    let mut stale = BTreeSet::from_iter((0..flow.blocks.len()).take(1));
    while let Some(block) = stale.pop_first() {
        let mut in_flight: InFlight = entries[block].clone().unwrap_or_default();
        for index in flow.blocks[block].instructions.clone() {
            step(&mut in_flight, index, &listing.lines[index].inst, listing.machine.target);
        }
        for next in flow.successors(block) {
            let mut is_news = entries[next].is_none();
            entries[next].get_or_insert_default().join(&in_flight, |ours, theirs| is_news |= ours.add(theirs));
            if is_news {
                stale.insert(next);
            }
        }
    }
    entries
}

/// For a wait, returns the operations that it completes.
fn step(in_flight: &mut InFlight, index: usize, inst: &Inst, target: &Target) -> Option<Vec<usize>> {
    for counter in counters::raised(inst, target) {
        // A full counter completes its oldest operation by itself.
        in_flight.retire(counter, counter.limit(target) - 1).for_each(drop);
        in_flight.0[counter as usize].push(Alternatives::of(index));
    }
    let (waits, mut done) = (counters::awaited(inst, target)?, Vec::new());
    for counter in Counter::ALL {
        let Some(count) = waits.get(counter) else { continue };
        in_flight.retire(counter, count).for_each(|place| done.extend(place.all().iter().map(|&it| it as usize)));
    }
    Some(done)
}
