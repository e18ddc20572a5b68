//! Tidies control flow, now that it is known which blocks are empty.
//!
//! Jumps go straight to where they end up, a jump over a jump becomes one, a jump over a little arithmetic goes, and
//! so does a write to EXEC that nothing sees.

use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Flags, Inst, Reg};

use crate::finish::Noted;

/// Running this many instructions with no lanes costs about as much as the branch that would skip them.
const MAX_UNSKIPPED: usize = 6;

pub struct Block {
    pub insts: Vec<Noted>,
    pub branch: Option<(Opcode, usize)>,
    pub note: u32,
}

impl Block {
    fn target(&self) -> Option<usize> {
        self.branch.filter(|&(opcode, _)| opcode != s_endpgm).map(|(_, target)| target)
    }

    fn falls_through(&self) -> bool {
        !matches!(self.branch, Some((s_branch | s_endpgm, _)))
    }
}

pub fn simplify(mut blocks: Vec<Block>) -> Vec<Vec<Noted>> {
    // Dropping unreachable blocks brings more jumps next to their targets.
    for _ in 0..2 {
        sweep(&mut blocks);
        drop_unreachable(&mut blocks);
    }
    let finish = |mut block: Block| {
        let branch = block.branch.map(|(opcode, target)| Inst::control(opcode, target as u32));
        block.insts.extend(branch.map(|inst| Noted { inst, note: block.note }));
        block.insts
    };
    blocks.into_iter().map(finish).collect()
}

/// What is known of entering a block.
#[derive(Clone, Copy)]
struct Entry {
    /// The first block from here on that has an instruction or a branch, or that a loop returns to.
    next: usize,
    /// The first block that does anything but jump.
    lands: usize,
    overwrites_exec: bool,
}

fn sweep(blocks: &mut [Block]) {
    let mut is_loop_head = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        block.target().into_iter().filter(|&target| target <= index).for_each(|target| is_loop_head[target] = true);
    }
    let mut entries = vec![Entry { next: blocks.len(), lands: blocks.len(), overwrites_exec: true }; blocks.len() + 1];
    for index in (0..blocks.len()).rev() {
        if let Some(target) = blocks[index].target().filter(|&target| target > index) {
            shorten_jump(blocks, index, target, &entries, &is_loop_head);
        }
        let (block, after) = (&mut blocks[index], entries[index + 1]);
        let mut overwrites_exec = match block.branch {
            None => after.overwrites_exec,
            Some((s_branch, target)) => target > index && entries[target].overwrites_exec,
            Some((opcode, _)) => opcode == s_endpgm,
        };
        while overwrites_exec && block.insts.pop_if(|last| only_sets_exec(&last.inst)).is_some() {}
        let first_user = block.insts.iter().find(|noted| only_sets_exec(&noted.inst) || reads_exec(&noted.inst));
        overwrites_exec = first_user.map_or(overwrites_exec, |noted| !reads_exec(&noted.inst));
        entries[index] = match block.branch {
            _ if !block.insts.is_empty() || is_loop_head[index] => Entry { next: index, lands: index, overwrites_exec },
            None => after,
            Some((s_branch, target)) => Entry { next: index, lands: target, overwrites_exec },
            Some(_) => Entry { next: index, lands: index, overwrites_exec },
        };
    }
}

fn shorten_jump(blocks: &mut [Block], index: usize, target: usize, entries: &[Entry], is_loop_head: &[bool]) {
    let Some((opcode, _)) = blocks[index].branch else { return };
    let (next, lands) = (entries[index + 1].next, entries[target].lands);
    let skips_a_jump = next < target && entries[next].lands != next && !is_loop_head[next];
    blocks[index].branch = match opposite(opcode) {
        _ if entries[index + 1].lands == lands => None,
        _ if opcode == s_cbranch_execz && is_cheap(&blocks[index + 1..target]) => None,
        Some(opposite) if skips_a_jump && entries[next + 1].lands == lands => {
            blocks[next].branch.take().map(|(_, beyond)| (opposite, beyond))
        }
        _ => Some((opcode, lands)),
    };
}

fn opposite(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        s_cbranch_scc0 => Some(s_cbranch_scc1),
        s_cbranch_scc1 => Some(s_cbranch_scc0),
        s_cbranch_execz => Some(s_cbranch_execnz),
        s_cbranch_execnz => Some(s_cbranch_execz),
        _ => None,
    }
}

fn is_cheap(blocks: &[Block]) -> bool {
    let is_arithmetic = |noted: &Noted| matches!(noted.inst.opcode.family(), Family::Salu | Family::Valu);
    let mut count = 0;
    blocks.iter().all(|block| {
        count += block.insts.len();
        block.branch.is_none() && count <= MAX_UNSKIPPED && block.insts.iter().all(is_arithmetic)
    })
}

fn only_sets_exec(inst: &Inst) -> bool {
    let is_whole = matches!(inst.opcode, s_mov_b64 | s_andn2_b64 | s_bfe_u64 | s_mov_b32 | s_andn2_b32);
    // A lone half is written only within a scan, which has read EXEC before.
    is_whole && inst.defs[0].index == Reg::EXEC_LO.index
}

fn reads_exec(inst: &Inst) -> bool {
    inst.opcode.reads_exec()
        || inst.opcode.is(Flags::WRITES_EXEC)
        || inst.source_regs().any(|source| source.overlaps(Reg::exec(64)))
}

fn drop_unreachable(blocks: &mut [Block]) {
    let mut is_reached = vec![false; blocks.len() + 1];
    is_reached[0] = true;
    for (index, block) in blocks.iter_mut().enumerate() {
        if is_reached[index] {
            is_reached[index + 1] |= block.falls_through();
            block.target().into_iter().for_each(|target| is_reached[target] = true);
        } else {
            (block.insts, block.branch) = (Vec::new(), None);
        }
    }
}
