//! Brings one file's register demand under a limit, so that the allocator cannot fail.
//!
//! A first walk evicts by Belady's rule, whatever is needed farthest ahead, and only notes its victims. Those then
//! live in memory: they are stored wherever they are assigned, and are in no register between blocks. A second walk
//! writes the stores and reloads, keeping victims in registers within a block for as long as there is room.
//! A temporary that holds a constant goes first, and is set again instead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wavescope_ir::Origin;

use crate::liveness::Liveness;
use crate::mir::{File, Kind, Operand, Order, Program, Shape, Temp};

#[derive(Clone, Copy, Default)]
pub struct Spills {
    pub temps: u32,
    pub slots: u32,
}

/// One instruction needs more registers than the limit.
pub struct LimitTooLow;

pub fn spill(program: &mut Program, liveness: &Liveness, file: File, limit: u32) -> Result<Spills, LimitTooLow> {
    let mut spiller = Spiller {
        file,
        limit: limit as usize,
        is_rewriting: false,
        temps: vec![TempState::default(); program.temp_count()],
        next_use: vec![u32::MAX; program.mentions.len()],
        resident: Vec::new(),
        position: 0,
    };
    spiller.find_constants(program);
    spiller.walk(program, liveness)?;
    spiller.is_rewriting = true;
    spiller.walk(program, liveness)?;
    Ok(spiller.assign_slots(program))
}

#[derive(Clone, Copy, Default)]
struct TempState {
    is_victim: bool,
    /// The launch registers stay put: they arrive before scratch and EXEC are set up.
    is_argument: bool,
    is_reloaded: bool,
    /// What its only assignment sets it to, if that is a constant.
    constant: Option<u64>,
    /// The temporary that holds it in a register just now.
    name: Option<Temp>,
    next_use: u32,
    /// The first and last position at which its slot is in use.
    extent: Option<(u32, u32)>,
}

struct Spiller {
    file: File,
    limit: usize,
    is_rewriting: bool,
    temps: Vec<TempState>,
    /// For each mention, the position of the temporary's next use in layout order.
    next_use: Vec<u32>,
    resident: Vec<Temp>,
    position: u32,
}

impl Spiller {
    fn find_constants(&mut self, program: &Program) {
        let mut is_assigned = vec![false; self.temps.len()];
        for inst in program.blocks.iter().flat_map(|block| &block.insts).map(|&id| &program.insts[id as usize]) {
            let constant = match inst.shapes[..] {
                [Shape::Tuple(1), Shape::Constant(bits)] if inst.kind == Kind::Copy => Some(bits),
                _ => None,
            };
            for index in program.mentions[inst.writes()].iter().map(|mention| mention.temp.index()) {
                self.temps[index].constant = constant.filter(|_| !is_assigned[index]);
                is_assigned[index] = true;
            }
        }
    }

    fn find_next_uses(&mut self, program: &Program) {
        self.temps.iter_mut().for_each(|temp| temp.next_use = u32::MAX);
        for (distance, &id) in program.blocks.iter().flat_map(|block| &block.insts).rev().enumerate() {
            let inst = &program.insts[id as usize];
            for mention in inst.mentions() {
                self.next_use[mention] = self.temps[program.mentions[mention].temp.index()].next_use;
            }
            for mention in &program.mentions[inst.reads()] {
                self.temps[mention.temp.index()].next_use = u32::MAX - 1 - distance as u32;
            }
        }
    }

    fn walk(&mut self, program: &mut Program, liveness: &Liveness) -> Result<(), LimitTooLow> {
        self.find_next_uses(program);
        for block in 0..program.blocks.len() {
            for temp in self.resident.drain(..) {
                self.temps[temp.index()].name = None;
            }
            for &temp in &liveness.live_in[block][self.file] {
                self.occupy_slot(temp);
                if !self.temps[temp.index()].is_victim {
                    self.admit(temp, temp);
                }
            }
            self.evict_down_to(self.limit, &[])?;
            let mut insts = Vec::new();
            for id in std::mem::take(&mut program.blocks[block].insts) {
                self.instruction(program, id, &mut insts)?;
            }
            program.blocks[block].insts = insts;
            for &successor in &program.blocks[block].successors[self.file] {
                liveness.live_in[successor][self.file].iter().for_each(|&temp| self.occupy_slot(temp));
            }
        }
        Ok(())
    }

    fn instruction(&mut self, program: &mut Program, id: u32, out: &mut Vec<u32>) -> Result<(), LimitTooLow> {
        let inst = program.insts[id as usize].clone();
        let of_file = |index: &usize| program.mentions[*index].temp.file() == self.file;
        let [reads, writes] = [inst.reads(), inst.writes()].map(|range| {
            range.filter(of_file).map(|index| (index, program.mentions[index])).collect::<smallvec::SmallVec<[_; 8]>>()
        });
        let mut operands: Vec<Temp> = reads.iter().map(|(_, mention)| mention.temp).collect();
        operands.sort_unstable_by_key(|temp| temp.index());
        operands.dedup();
        let missing = operands.iter().filter(|temp| self.temps[temp.index()].name.is_none()).count();
        let freed = reads.iter().filter(|(_, mention)| mention.is_last && !inst.may_need_separate_results()).count();
        let room = missing + writes.len().saturating_sub(freed);
        self.evict_down_to(self.limit.checked_sub(room).ok_or(LimitTooLow)?, &operands)?;

        for &temp in &operands {
            if self.temps[temp.index()].name.is_none() {
                let name = self.admit_under_new_name(program, temp);
                if self.is_rewriting {
                    out.push(self.restore(program, temp, name, inst.origin));
                }
            }
        }
        out.push(id);
        for &(index, mention) in reads.iter().chain(&writes) {
            let temp = mention.temp;
            let name = self.temps[temp.index()].name.unwrap_or_else(|| self.admit_under_new_name(program, temp));
            program.mentions[index].temp = name;
            self.temps[temp.index()].next_use = self.next_use[index];
            self.temps[temp.index()].is_argument |= matches!(inst.kind, Kind::Argument(_));
            self.occupy_slot(temp);
        }
        for &(index, mention) in &writes {
            let TempState { is_victim, constant, .. } = self.temps[mention.temp.index()];
            if self.is_rewriting && is_victim && constant.is_none() && !mention.is_last {
                let source = [Operand::Temp(program.mentions[index].temp)];
                let store = program.make(Kind::Spill(mention.temp.index() as u32), &[], &source, inst.origin);
                program.insts[store as usize].order = Order::Store;
                out.push(store);
            }
        }
        let is_written = |temp| writes.iter().any(|(_, mention)| mention.temp == temp);
        for (_, mention) in reads.iter().filter(|(_, mention)| !is_written(mention.temp)).chain(&writes) {
            if mention.is_last {
                self.dismiss(mention.temp);
            }
        }
        self.position += 1;
        Ok(())
    }

    fn restore(&mut self, program: &mut Program, temp: Temp, name: Temp, origin: Origin) -> u32 {
        let (state, result) = (&mut self.temps[temp.index()], [Operand::Temp(name)]);
        state.is_reloaded = state.constant.is_none();
        match state.constant {
            Some(bits) => program.make(Kind::Copy, &result, &[Operand::Constant(bits)], origin),
            None => program.make(Kind::Reload(temp.index() as u32), &result, &[], origin),
        }
    }

    fn admit(&mut self, temp: Temp, name: Temp) {
        self.temps[temp.index()].name = Some(name);
        self.resident.push(temp);
    }

    fn admit_under_new_name(&mut self, program: &mut Program, temp: Temp) -> Temp {
        let is_renamed = self.is_rewriting && self.temps[temp.index()].is_victim;
        let name = if is_renamed { program.temp(self.file) } else { temp };
        self.admit(temp, name);
        name
    }

    fn dismiss(&mut self, temp: Temp) {
        self.temps[temp.index()].name = None;
        self.resident.retain(|&other| other != temp);
    }

    fn evict_down_to(&mut self, count: usize, keep: &[Temp]) -> Result<(), LimitTooLow> {
        while self.resident.len() > count {
            let may_go = |temp: &&Temp| {
                let state = &self.temps[temp.index()];
                let is_pinned = state.is_argument && self.file == File::Vector;
                !keep.contains(temp) && !is_pinned && (state.is_victim || !self.is_rewriting)
            };
            let cheapness =
                |temp: &&Temp| (self.temps[temp.index()].constant.is_some(), self.temps[temp.index()].next_use);
            let farthest = self.resident.iter().filter(may_go).max_by_key(cheapness);
            let victim = *farthest.ok_or(LimitTooLow)?;
            self.temps[victim.index()].is_victim = true;
            self.dismiss(victim);
        }
        Ok(())
    }

    fn occupy_slot(&mut self, temp: Temp) {
        if self.is_rewriting {
            self.temps[temp.index()].extent.get_or_insert((self.position, 0)).1 = self.position;
        }
    }

    /// Lets temporaries whose extents do not overlap share a slot, and drops the stores that nothing reloads.
    fn assign_slots(&self, program: &mut Program) -> Spills {
        let reloaded = self.temps.iter().enumerate().filter(|(_, state)| state.is_reloaded);
        let mut extents: Vec<_> = reloaded.filter_map(|(index, state)| Some((state.extent?, index))).collect();
        extents.sort_unstable();
        let mut slot_of = vec![None; self.temps.len()];
        let mut taken_until = BinaryHeap::new();
        for &((first, last), index) in &extents {
            let slot = match taken_until.peek() {
                Some(&Reverse((until, slot))) if until < first => taken_until.pop().map(|_| slot),
                _ => None,
            };
            let slot = slot.unwrap_or(taken_until.len() as u32);
            taken_until.push(Reverse((last, slot)));
            slot_of[index] = Some(slot);
        }

        let Program { blocks, insts, mentions, .. } = program;
        for block in blocks {
            block.insts.retain(|&id| {
                let inst = &mut insts[id as usize];
                let first_mention = inst.mentions().start;
                match &mut inst.kind {
                    Kind::Spill(slot) | Kind::Reload(slot) if mentions[first_mention].temp.file() == self.file => {
                        slot_of[*slot as usize].map(|assigned| *slot = assigned).is_some()
                    }
                    _ => true,
                }
            });
        }
        Spills { temps: extents.len() as u32, slots: taken_until.len() as u32 }
    }
}
