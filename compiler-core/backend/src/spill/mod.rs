//! Brings one file's register demand under a limit, so that the allocator cannot fail.
//!
//! A first walk evicts by Belady's rule, whatever is needed farthest ahead, and only notes its victims. Those then
//! live in memory: they are stored wherever they are assigned, and are in no register between blocks. A second walk
//! writes the stores and reloads, keeping victims in registers within a block for as long as there is room.
//! A temporary that holds a constant goes first, and is set again instead.

mod phis;
mod slots;

pub use phis::merge_copies;
use smallvec::SmallVec;
use wavescope_ir::Origin;

use crate::liveness::Liveness;
use crate::mir::{File, Kind, Mention, Operand, Order, Program, Shape, Temp};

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
    let extents = spiller.temps.iter().map(|state| state.extent.filter(|_| state.is_reloaded));
    Ok(slots::assign(program, file, extents))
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

/// Some mentions as they were before renaming, each with its index.
type Mentions = SmallVec<[(usize, Mention); 8]>;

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
        let [reads, writes] = [inst.reads(), inst.writes()]
            .map(|range| range.filter(of_file).map(|index| (index, program.mentions[index])).collect::<Mentions>());
        let freed = reads.iter().filter(|(_, mention)| mention.is_last && !inst.may_need_separate_results()).count();
        self.bring_in(program, &reads, writes.len().saturating_sub(freed), inst.origin, out)?;
        out.push(id);
        for &(index, Mention { temp, .. }) in reads.iter().chain(&writes) {
            let name = self.temps[temp.index()].name.unwrap_or_else(|| self.admit_under_new_name(program, temp));
            program.mentions[index].temp = name;
            self.temps[temp.index()].next_use = self.next_use[index];
            self.temps[temp.index()].is_argument |= matches!(inst.kind, Kind::Argument(_));
            self.occupy_slot(temp);
        }
        if self.is_rewriting {
            self.store_victims(program, &writes, inst.origin, out);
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

    /// Gets an instruction's sources into registers, and leaves `spare` more free.
    fn bring_in(
        &mut self,
        program: &mut Program,
        reads: &Mentions,
        spare: usize,
        origin: Origin,
        out: &mut Vec<u32>,
    ) -> Result<(), LimitTooLow> {
        let mut sources: SmallVec<[Temp; 8]> = reads.iter().map(|(_, mention)| mention.temp).collect();
        sources.sort_unstable_by_key(|temp| temp.index());
        sources.dedup();
        let missing = sources.iter().filter(|temp| self.temps[temp.index()].name.is_none()).count();
        self.evict_down_to(self.limit.checked_sub(missing + spare).ok_or(LimitTooLow)?, &sources)?;
        for temp in sources {
            if self.temps[temp.index()].name.is_none() {
                let name = self.admit_under_new_name(program, temp);
                if self.is_rewriting {
                    out.push(self.restore(program, temp, name, origin));
                }
            }
        }
        Ok(())
    }

    fn store_victims(&self, program: &mut Program, writes: &Mentions, origin: Origin, out: &mut Vec<u32>) {
        for &(index, mention) in writes {
            let TempState { is_victim, constant, .. } = self.temps[mention.temp.index()];
            if is_victim && constant.is_none() && !mention.is_last {
                let source = [Operand::Temp(program.mentions[index].temp)];
                let store = program.make(Kind::Spill(mention.temp.index() as u32), &[], &source, origin);
                program.insts[store as usize].order = Order::Store;
                out.push(store);
            }
        }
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
}
