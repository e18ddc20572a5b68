//! Brings far targets within reach of a branch's 16 bits, without needing a register.
//!
//! The code is cut into regions short enough for a branch to cross two. Between regions lie islands of branches,
//! which the code in line jumps over. A far branch hops from island to island.

use std::collections::BTreeMap;

use wavescope_isa::{Counter, Features, Flags, Inst, Machine, Opcode, Waits};

use super::{Code, Noted};

/// In words. Two of these, with the islands beside them, are within a branch's reach.
const REGION: usize = 12_000;

/// A block while blocks are being added: branches name it by its label.
struct Labelled {
    label: u32,
    insts: Vec<Noted>,
}

pub fn insert(code: &mut Code, machine: Machine) {
    let mut labels = code.blocks.len() as u32..;
    let mut fresh_label = || labels.next().unwrap_or(u32::MAX);
    let (mut regions, region_of_block) = cut(std::mem::take(&mut code.blocks), machine, &mut fresh_label);
    // Island n follows region n. Each maps a final target to the label of its hop.
    let mut islands = vec![BTreeMap::new(); regions.len()];
    for (region, blocks) in regions.iter_mut().enumerate() {
        let insts = blocks.iter_mut().flat_map(|block| &mut block.insts).map(|noted| &mut noted.inst);
        for branch in insts.filter(|inst| inst.opcode.is(Flags::BRANCH)) {
            let (target, destination) = (branch.mods.imm, region_of_block[branch.mods.imm as usize]);
            if region.abs_diff(destination) > 1 {
                for island in &mut islands[region.min(destination)..region.max(destination)] {
                    island.entry(target).or_insert_with(&mut fresh_label);
                }
                branch.mods.imm = islands[if region < destination { region } else { region - 1 }][&target];
            }
        }
    }
    let mut blocks = Vec::new();
    for (index, region) in regions.into_iter().enumerate() {
        blocks.extend(region);
        if !islands[index].is_empty() {
            let shore = fresh_label();
            blocks.push(Labelled { label: fresh_label(), insts: jump_over(shore, machine) });
            for (&target, &label) in &islands[index] {
                let onward = if region_of_block[target as usize] > index { index + 1 } else { index.wrapping_sub(1) };
                let is_beside = (index..=index + 1).contains(&region_of_block[target as usize]);
                let hop = if is_beside { target } else { islands[onward][&target] };
                blocks.push(Labelled { label, insts: vec![Inst::control(Opcode::s_branch, hop).into()] });
            }
            blocks.push(Labelled { label: shore, insts: Vec::new() });
        }
    }
    code.blocks = renumber(blocks, fresh_label());
}

/// The regions, and the region in which each of the old blocks starts.
fn cut(
    blocks: Vec<Vec<Noted>>,
    machine: Machine,
    fresh_label: &mut impl FnMut() -> u32,
) -> (Vec<Vec<Labelled>>, Vec<usize>) {
    let (mut regions, mut region, mut region_of_block) = (Vec::new(), Vec::new(), Vec::new());
    let (mut words, mut clause_left) = (0, 0u32);
    for (label, insts) in (0..).zip(blocks) {
        region_of_block.push(regions.len());
        let mut block = Labelled { label, insts: Vec::new() };
        for noted in insts {
            if words >= REGION && clause_left == 0 {
                region.push(std::mem::replace(&mut block, Labelled { label: fresh_label(), insts: Vec::new() }));
                regions.push(std::mem::take(&mut region));
                words = 0;
            }
            let inst = &noted.inst;
            words += machine.encoded_words(inst).unwrap_or(1);
            clause_left =
                if inst.opcode == Opcode::s_clause { inst.mods.imm + 1 } else { clause_left.saturating_sub(1) };
            block.insts.push(noted);
        }
        region.push(block);
    }
    regions.push(region);
    (regions, region_of_block)
}

fn jump_over(shore: u32, machine: Machine) -> Vec<Noted> {
    // The new branch may come between an LDS and a vector memory access, which gfx10.1 needs this wait for.
    let counters: &[Counter] = if machine.target.has(Features::RDNA1_HAZARDS) { &[Counter::Store] } else { &[] };
    let waits = Waits::drain(counters, machine.target).instructions(machine.target);
    waits.into_iter().chain([Inst::control(Opcode::s_branch, shore)]).map(Noted::from).collect()
}

fn renumber(blocks: Vec<Labelled>, label_count: u32) -> Vec<Vec<Noted>> {
    let mut index_of_label = vec![0; label_count as usize];
    for (index, block) in (0..).zip(&blocks) {
        index_of_label[block.label as usize] = index;
    }
    let mut blocks: Vec<_> = blocks.into_iter().map(|block| block.insts).collect();
    for Noted { inst, .. } in blocks.iter_mut().flatten().filter(|noted| noted.inst.opcode.is(Flags::BRANCH)) {
        inst.mods.imm = index_of_label[inst.mods.imm as usize];
    }
    blocks
}
