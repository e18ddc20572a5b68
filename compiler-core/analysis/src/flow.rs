//! Cuts machine code into basic blocks, and recovers the loops and `if`s that each lies in.
//!
//! Compilers lay structured code out in order, so a forward branch that stays in its loop skips one arm of an `if`.
//! An arm so short that it has no branch shows as arithmetic between two changes of EXEC, and is a block too.

mod loops;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wavescope_isa::{Family, Flags, Inst, Line, Listing, Opcode, Reg};

use crate::Unit;

pub struct Flow {
    /// In the order of the code.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Indices into the listing.
    pub instructions: Range<usize>,
    /// The next block may follow.
    pub runs_on: bool,
    /// The block at which its branch lands.
    pub target: Option<usize>,
    pub exit: Exit,
    pub depth: Depth,
}

/// How a block ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// It goes on to one block, with or without a jump.
    Always,
    /// A condition sends the whole wave one way or the other.
    Uniform,
    /// Lanes decide for themselves: the wave runs a side if any lane needs it.
    Divergent,
    End,
}

/// How many constructs of each kind enclose a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Depth {
    pub loops: i32,
    pub uniform_arms: i32,
    pub divergent_arms: i32,
}

impl Depth {
    /// How often ACO takes a block to run: loops 8, then 4, then 2 times; a uniform arm half the time, and a divergent
    /// one three times in four.
    pub fn weight(self) -> f64 {
        let doublings = [0, 3, 5].get(self.loops as usize).copied().unwrap_or(self.loops + 3) - self.uniform_arms;
        // The bounds keep sums and ratios of weights finite.
        2f64.powi(doublings.clamp(-200, 200)) * 0.75f64.powi(self.divergent_arms.min(200))
    }
}

impl Flow {
    pub fn of(listing: &Listing) -> Self {
        let mut flow = Flow { blocks: cut(&listing.lines) };
        if flow.blocks.iter().any(|block| block.target.is_some()) {
            flow.find_depths();
        }
        flow
    }

    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> + use<> {
        let Block { runs_on, target, .. } = self.blocks[block];
        runs_on.then_some(block + 1).into_iter().chain(target)
    }

    /// The first and last block of each loop, outer ones first.
    pub fn loops(&self) -> Vec<(usize, usize)> {
        loops::find(self.blocks.iter().enumerate().filter_map(|(from, block)| Some((from, block.target?))))
    }

    fn find_depths(&mut self) {
        let mut loops = self.loops().into_iter().peekable();
        let mut loop_ends = Vec::new();
        let mut arm_ends = vec![Depth::default(); self.blocks.len()];
        let mut depth = Depth::default();
        for index in 0..self.blocks.len() {
            while loop_ends.pop_if(|last| *last < index).is_some() {}
            loop_ends.extend(loops.next_if(|&(first, _)| first == index).map(|(_, last)| last));
            depth.loops = loop_ends.len() as i32;
            depth.uniform_arms -= arm_ends[index].uniform_arms;
            depth.divergent_arms -= arm_ends[index].divergent_arms;
            let own = &mut self.blocks[index].depth;
            *own = Depth { divergent_arms: depth.divergent_arms + own.divergent_arms, ..depth };

            let stays = |&target: &usize| target > index && loop_ends.last().is_none_or(|&last| target <= last);
            let Some(target) = self.blocks[index].target.filter(stays) else { continue };
            let (open, closing) = match self.blocks[index].exit {
                // What lies beyond the end of the program is the way out for a wave whose pixels are all discarded.
                _ if self.blocks[target - 1].exit == Exit::End => continue,
                Exit::Divergent => (&mut depth.divergent_arms, &mut arm_ends[target].divergent_arms),
                Exit::Uniform => (&mut depth.uniform_arms, &mut arm_ends[target].uniform_arms),
                // The jump over the second arm, at the end of the first.
                _ if arm_ends[index + 1].uniform_arms > 0 => {
                    (&mut depth.uniform_arms, &mut arm_ends[target].uniform_arms)
                }
                _ => continue,
            };
            (*open, *closing) = (*open + 1, *closing + 1);
        }
    }
}

fn cut(lines: &[Line]) -> Vec<Block> {
    let (mut blocks, mut start, mut arm_end) = (Vec::new(), 0, None);
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1);
        let ends_arm = arm_end == Some(index);
        let arm = short_arm(&lines[index..]).inspect(|length| arm_end = Some(index + length));
        let leaves = line.inst.opcode.is(Flags::BRANCH) || is_end(&line.inst);
        if leaves || ends_arm || arm.is_some() || next.is_none_or(|next| next.label.is_some()) {
            let exit = exit(&lines[start..=index]);
            blocks.push(Block {
                instructions: start..index + 1,
                runs_on: next.is_some() && exit != Exit::End && line.inst.opcode != Opcode::s_branch,
                target: line.target.map(|target| target as usize),
                exit,
                depth: Depth { divergent_arms: ends_arm.into(), ..Depth::default() },
            });
            start = index + 1;
        }
    }
    for index in 0..blocks.len() {
        let block_at = |line| blocks.partition_point(|block| block.instructions.start < line);
        blocks[index].target = blocks[index].target.map(block_at);
    }
    blocks
}

/// If the first line narrows EXEC for an arm that has no branch, the length of that arm up to its last vector
/// instruction.
#[inline]
fn short_arm(lines: &[Line]) -> Option<usize> {
    use Opcode::*;
    let (first, rest) = (&lines[0].inst, &lines[1..]);
    let narrows = match first.opcode {
        s_and_saveexec_b32 | s_and_saveexec_b64 => true,
        s_andn2_b32 | s_andn2_b64 | s_bfe_u64 => writes_exec(first),
        opcode => opcode.is(Flags::WRITES_EXEC) && opcode.family() == Family::Valu,
    };
    let is_arithmetic = |line: &Line| {
        matches!(Unit::of(line.inst.opcode), Unit::Valu | Unit::Salu | Unit::Wait) && line.label.is_none()
    };
    let end = narrows.then(|| rest.iter().position(|line| writes_exec(&line.inst) || !is_arithmetic(line)))??;
    let last = rest[..end].iter().rposition(|line| line.inst.opcode.family() == Family::Valu)?;
    writes_exec(&rest[end].inst).then_some(last + 1)
}

fn is_exec(reg: Reg) -> bool {
    reg.index == Reg::EXEC_LO.index
}

fn writes_exec(inst: &Inst) -> bool {
    inst.writes(64).any(is_exec)
}

fn is_end(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::s_endpgm | Opcode::s_setpc_b64)
}

fn exit(block: &[Line]) -> Exit {
    use Opcode::*;
    let mut backwards = block.iter().rev().map(|line| &line.inst);
    let Some(last) = backwards.next() else { return Exit::Always };
    match last.opcode {
        _ if is_end(last) => Exit::End,
        s_cbranch_execz | s_cbranch_execnz => Exit::Divergent,
        s_cbranch_scc0 | s_cbranch_scc1 => match backwards.find(|inst| inst.opcode.is(Flags::WRITES_SCC)) {
            Some(test) if tests_for_lanes(test) => Exit::Divergent,
            _ => Exit::Uniform,
        },
        opcode if opcode != s_branch && opcode.is(Flags::BRANCH) => Exit::Uniform,
        _ => Exit::Always,
    }
}

/// Whether its SCC says if any lanes are left: it sets EXEC, or takes the active lanes out of a saved mask.
fn tests_for_lanes(inst: &Inst) -> bool {
    let strikes_out = matches!(inst.opcode, Opcode::s_andn2_b32 | Opcode::s_andn2_b64);
    writes_exec(inst) || (strikes_out && inst.src(1).reg().is_some_and(is_exec))
}
