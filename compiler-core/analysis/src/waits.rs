//! Which memory operations each wait is for.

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

/// For each place in each queue, the instructions that may be there.
type InFlight = Queues<Vec<usize>>;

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
    let mut stale = std::collections::BTreeSet::from_iter((0..flow.blocks.len()).take(1));
    while let Some(block) = stale.pop_first() {
        let mut in_flight: InFlight = entries[block].clone().unwrap_or_default();
        for index in flow.blocks[block].instructions.clone() {
            step(&mut in_flight, index, &listing.lines[index].inst, listing.machine.target);
        }
        for next in flow.successors(block) {
            let known = entries[next].clone();
            entries[next].get_or_insert_default().join(&in_flight, |ours, theirs| add_alternatives(ours, theirs));
            if entries[next] != known {
                stale.insert(next);
            }
        }
    }
    entries
}

fn add_alternatives(ours: &mut Vec<usize>, theirs: &[usize]) {
    for &operation in theirs {
        if ours.len() < MAX_ALTERNATIVES && !ours.contains(&operation) {
            ours.push(operation);
        }
    }
}

/// For a wait, returns the operations that it completes.
fn step(in_flight: &mut InFlight, index: usize, inst: &Inst, target: &Target) -> Option<Vec<usize>> {
    for counter in counters::raised(inst, target) {
        // A full counter completes its oldest operation by itself.
        in_flight.retire(counter, counter.limit(target) - 1).for_each(drop);
        in_flight.0[counter as usize].push(vec![index]);
    }
    let (waits, mut done) = (counters::awaited(inst, target)?, Vec::new());
    for counter in Counter::ALL {
        waits.get(counter).into_iter().for_each(|count| done.extend(in_flight.retire(counter, count).flatten()));
    }
    Some(done)
}
