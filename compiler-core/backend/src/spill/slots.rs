//! Numbers the spill slots. Until here, a store or a reload names its temporary in place of a slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::Spills;
use crate::mir::{File, Kind, Program};

/// Lets temporaries whose extents do not overlap share a slot. Takes each temporary's first and last position, or
/// none if nothing reloads it; its stores are then dropped.
pub fn assign(program: &mut Program, file: File, extents: impl ExactSizeIterator<Item = Option<(u32, u32)>>) -> Spills {
    let mut slot_of = vec![None; extents.len()];
    let mut extents: Vec<_> = extents.enumerate().filter_map(|(temp, extent)| Some((extent?, temp))).collect();
    extents.sort_unstable();
    let mut taken_until = BinaryHeap::<Reverse<(u32, u32)>>::new();
    for &((first, last), temp) in &extents {
        let vacated = taken_until.peek_mut().filter(|soonest| soonest.0.0 < first).map(PeekMut::pop);
        let slot = vacated.map_or(taken_until.len() as u32, |Reverse((_, slot))| slot);
        taken_until.push(Reverse((last, slot)));
        slot_of[temp] = Some(slot);
    }
    renumber(program, file, &slot_of);
    Spills { temps: extents.len() as u32, slots: taken_until.len() as u32 }
}

fn renumber(program: &mut Program, file: File, slot_of: &[Option<u32>]) {
    let Program { blocks, insts, mentions, .. } = program;
    for block in blocks {
        block.insts.retain(|&id| {
            let inst = &mut insts[id as usize];
            let first_mention = inst.mentions().start;
            match &mut inst.kind {
                Kind::Spill(slot) | Kind::Reload(slot) if mentions[first_mention].temp.file() == file => {
                    slot_of[*slot as usize].map(|assigned| *slot = assigned).is_some()
                }
                _ => true,
            }
        });
    }
}
