//! Computes a phi's next value straight into the phi, where its old one is no longer needed.
//!
//! The allocator does away with such copies by itself, but between two spilled temporaries each would be a load, a
//! store and one more slot. Needs what liveness analysis leaves, and spoils it.

use crate::mir::{Constraint, File, Inst, Kind, Order, Program, Temp};

/// Positions count the instructions of the whole program, from 1.
#[derive(Clone, Copy, Default)]
struct History {
    assignments: u32,
    /// The position and the index of its latest assignment.
    assigned_at: u32,
    assigned_by: u32,
    mentioned_at: u32,
    /// The phi that takes its place.
    phi: Option<Temp>,
}

/// Returns whether anything changed.
pub fn merge_copies(program: &mut Program, file: File) -> bool {
    let mut temps = vec![History::default(); program.temp_count()];
    for &id in program.blocks.iter().flat_map(|block| &block.insts) {
        let results = &program.mentions[program.insts[id as usize].writes()];
        results.iter().for_each(|result| temps[result.temp.index()].assignments += 1);
    }
    let mut position = 0;
    for block in 0..program.blocks.len() {
        // The same lanes have been active since this position.
        let mut steady_since = position;
        let mut insts = std::mem::take(&mut program.blocks[block].insts);
        insts.retain(|&id| {
            position += 1;
            let inst = &program.insts[id as usize];
            let merged = needless_copy(program, inst, &temps, steady_since).filter(|(phi, _)| phi.file() == file);
            record(program, id, position, &mut temps);
            if inst.order == Order::Fence {
                steady_since = position;
            }
            let Some((phi, value)) = merged else { return true };
            let (order, value) = (inst.order, &mut temps[value.index()]);
            value.phi = Some(phi);
            // A loop's copies are never taken for dead, or a chain of them would cost liveness a sweep for each.
            let source = &mut program.insts[value.assigned_by as usize];
            source.order = source.order.max(order);
            false
        });
        program.blocks[block].insts = insts;
    }
    for mention in &mut program.mentions {
        mention.temp = temps[mention.temp.index()].phi.unwrap_or(mention.temp);
    }
    temps.iter().any(|temp| temp.phi.is_some())
}

fn record(program: &Program, id: u32, position: u32, temps: &mut [History]) {
    let inst = &program.insts[id as usize];
    for mention in &program.mentions[inst.mentions()] {
        temps[mention.temp.index()].mentioned_at = position;
    }
    for result in &program.mentions[inst.writes()] {
        let history = &mut temps[result.temp.index()];
        (history.assigned_at, history.assigned_by) = (position, id);
    }
}

/// The phi and the value of a copy that the instruction which computes the value can do without.
fn needless_copy(program: &Program, copy: &Inst, temps: &[History], steady_since: u32) -> Option<(Temp, Temp)> {
    let (Kind::Copy, [to], [from]) = (&copy.kind, &program.mentions[copy.writes()], &program.mentions[copy.reads()])
    else {
        return None;
    };
    let (phi, value) = (temps[to.temp.index()], temps[from.temp.index()]);
    let is_local = from.is_last && value.assignments == 1 && value.assigned_at > steady_since;
    if !is_local || phi.assignments == 1 || to.temp.file() != from.temp.file() {
        return None;
    }
    let source = &program.insts[value.assigned_by as usize];
    let is_plain = matches!(source.kind, Kind::Machine(_) | Kind::Copy) && source.writes().len() == 1;
    let can_update = source.kind != Kind::Copy && source.is_simple() && source.constraint != Constraint::EarlyClobber;
    let is_phi_free = phi.mentioned_at < value.assigned_at || phi.mentioned_at == value.assigned_at && can_update;
    (is_plain && is_phi_free).then_some((to.temp, from.temp))
}
