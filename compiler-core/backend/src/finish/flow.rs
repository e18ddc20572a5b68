//! Carries a state forward along every path of the code until it settles, and then makes the edits that it asked for.
//!
//! A block is visited again whenever the state at its entry grows, and only its last visit counts.

use wavescope_isa::{Flags, Inst, Modifiers, Opcode};

use super::{Code, Noted};

/// What is known at a point of the code.
pub trait State: Clone {
    /// Adds what may be true on another path. Returns whether that changed anything.
    fn join(&mut self, other: &Self) -> bool;

    /// Moves past the first instruction of `rest`, which runs to the end of its block.
    fn step(&mut self, rest: &[Noted], edits: &mut Edits);
}

enum Edit {
    InsertBefore(Inst),
    Remove,
    SetModifiers(Modifiers),
}

/// The changes to one block, in order.
#[derive(Default)]
pub struct Edits {
    /// The index of the instruction to which new edits apply.
    pub at: usize,
    list: Vec<(usize, Edit)>,
}

impl Edits {
    pub fn insert_before(&mut self, inst: Inst) {
        self.list.push((self.at, Edit::InsertBefore(inst)));
    }

    pub fn remove(&mut self) {
        self.list.push((self.at, Edit::Remove));
    }

    pub fn set_modifiers(&mut self, mods: Modifiers) {
        self.list.push((self.at, Edit::SetModifiers(mods)));
    }

    /// The instruction that the last edit inserted, and how many of the block's own lie between it and `at`.
    pub fn last_inserted(&mut self) -> Option<(usize, &mut Inst)> {
        match self.list.last_mut() {
            Some((index, Edit::InsertBefore(inst))) => Some((self.at - *index, inst)),
            _ => None,
        }
    }

    pub fn apply(&mut self, block: &mut Vec<Noted>) {
        if self.list.is_empty() {
            return;
        }
        let mut old = std::mem::replace(block, Vec::with_capacity(block.len() + self.list.len())).into_iter();
        let mut done = 0;
        for (index, edit) in self.list.drain(..) {
            block.extend(old.by_ref().take(index - done));
            done = index;
            match edit {
                Edit::InsertBefore(inst) => block.push(inst.into()),
                Edit::SetModifiers(mods) => old.as_mut_slice()[0].inst.mods = mods,
                Edit::Remove => done += old.next().map_or(0, |_| 1),
            }
        }
        block.extend(old);
    }
}

/// Whether the next instruction can only be reached by a branch.
pub fn ends_path(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::s_branch | Opcode::s_endpgm)
}

struct Block<S> {
    entry: Option<S>,
    is_stale: bool,
    edits: Edits,
}

impl<S: State> Block<S> {
    fn reach(&mut self, state: &S) {
        match &mut self.entry {
            Some(entry) => self.is_stale |= entry.join(state),
            None => (self.entry, self.is_stale) = (Some(state.clone()), true),
        }
    }
}

pub fn run<S: State>(code: &mut Code, start: S) {
    let fresh = |_| Block { entry: None, is_stale: false, edits: Edits::default() };
    let mut blocks: Vec<Block<S>> = code.blocks.iter().map(fresh).collect();
    if let Some(first) = blocks.first_mut() {
        first.reach(&start);
    }
    while let Some(first) = blocks.iter().position(|block| block.is_stale) {
        for (index, insts) in code.blocks.iter().enumerate().skip(first) {
            if std::mem::take(&mut blocks[index].is_stale) {
                visit(&mut blocks, index, insts);
            }
        }
    }
    for (block, insts) in blocks.iter_mut().zip(&mut code.blocks) {
        block.edits.apply(insts);
    }
}

fn visit<S: State>(blocks: &mut [Block<S>], index: usize, insts: &[Noted]) {
    let Some(mut state) = blocks[index].entry.clone() else { return };
    blocks[index].edits.list.clear();
    for (at, Noted { inst, .. }) in insts.iter().enumerate() {
        blocks[index].edits.at = at;
        state.step(&insts[at..], &mut blocks[index].edits);
        if inst.opcode.is(Flags::BRANCH)
            && let Some(target) = blocks.get_mut(inst.mods.imm as usize)
        {
            target.reach(&state);
        }
    }
    if !insts.last().is_some_and(|last| ends_path(&last.inst))
        && let Some(next) = blocks.get_mut(index + 1)
    {
        next.reach(&state);
    }
}

/// Makes `join` of a state that is cheap to compare.
pub fn replace_if_different<S: PartialEq>(state: &mut S, joined: S) -> bool {
    let differs = *state != joined;
    *state = joined;
    differs
}
