//! Inserts the waits for memory results, each as late and as loose as is safe.
//!
//! Operations of one queue finish in order. So a result has arrived once its counter is down to the number of
//! younger operations in its queue, whatever else shares the counter.

mod event;

use smallvec::SmallVec;
use wavescope_isa::{Class, Counter, Features, Flags, Inst, Machine, Modifiers, Opcode, Reg, Waits};

use self::event::{Event, events};
use super::flow::{self, Edits, State};
use super::footprint::Footprint;
use super::{Code, Noted, clauses};

pub fn insert(code: &mut Code, machine: Machine) {
    let start =
        Outstanding { machine, pending: SmallVec::new(), signatures: 0, busy: 0, asked: Waits::NONE, clause_left: 0 };
    flow::run(code, start);
}

/// Registers that overlap have a bit in common. The low SGPRs and the low VGPRs start far apart.
fn signature(reg: Reg) -> u64 {
    ((1u64 << reg.dwords) - 1).rotate_left(u32::from(reg.index + reg.index / 256 * 32))
}

#[derive(Clone, Copy)]
struct Pending {
    reg: Reg,
    event: Event,
    counter: Counter,
    /// The operations that are sure to finish after it.
    younger: u8,
}

#[derive(Clone)]
struct Outstanding {
    machine: Machine,
    pending: SmallVec<[Pending; 16]>,
    /// Has the [`signature`] of every pending register, so that most instructions need no search.
    signatures: u64,
    /// A bit for each counter that may not be zero.
    busy: u8,
    /// What the input's own waits have asked for just before this point.
    asked: Waits,
    /// How many of the next instructions belong to a clause whose waits have been made.
    clause_left: usize,
}

impl State for Outstanding {
    fn join(&mut self, other: &Self) -> bool {
        let busy = self.busy | other.busy;
        let mut changed = flow::replace_if_different(&mut self.busy, busy);
        for &pending in &other.pending {
            changed |= self.add(pending);
        }
        changed
    }

    fn step(&mut self, rest: &[Noted], edits: &mut Edits) {
        let inst = &rest[0].inst;
        if let Some(asked) = self.as_wait(inst) {
            self.asked.merge(asked);
            if rest.len() == 1 {
                self.wait(Waits::NONE, edits);
            }
            return edits.remove();
        }
        let mut waits = self.needs(inst);
        let events = events(inst);
        if events.is_some() {
            self.add_needs_of_clause(rest, &mut waits);
        }
        if inst.opcode.is(Flags::WAITS_FOR_EXPORTS) {
            let count = waits.take(Counter::Export);
            count.into_iter().for_each(|count| self.retire(Counter::Export, count));
            edits.set_modifiers(Modifiers {
                wait: count.unwrap_or(Counter::Export.limit(self.machine.target)),
                ..inst.mods
            });
        }
        let repairs_vccz = inst.opcode.is(Flags::READS_VCC) && self.machine.target.has(Features::VCCZ_BUG);
        if repairs_vccz {
            self.asked.merge(Waits::drain(&[Counter::Scalar], self.machine.target));
        }
        if waits != Waits::NONE || self.asked != Waits::NONE {
            self.wait(waits, edits);
        }
        if repairs_vccz {
            edits.insert_before(Inst::new(Opcode::s_mov_b64, &[self.machine.vcc()], &[self.machine.vcc().into()]));
        }
        if let Some((event, second)) = events {
            [event].into_iter().chain(second).for_each(|event| self.start(inst, event));
        }
    }
}

impl Outstanding {
    fn as_wait(&self, inst: &Inst) -> Option<Waits> {
        if inst.opcode.class() == Class::Waitcnt { Waits::of(inst, self.machine.target) } else { None }
    }

    /// Returns whether it tells anything new.
    fn add(&mut self, new: Pending) -> bool {
        match self.pending.iter_mut().find(|old| old.reg == new.reg && old.event == new.event) {
            Some(old) if old.younger <= new.younger => return false,
            Some(old) => old.younger = new.younger,
            None => self.pending.push(new),
        }
        self.signatures |= signature(new.reg);
        true
    }

    #[inline]
    fn needs(&self, inst: &Inst) -> Waits {
        const IMPLIED: Flags = Flags::READS_VCC.union(Flags::WRITES_EXEC);
        // Nothing loads M0 or SCC, the other implied registers.
        let is_pending = |reg: Reg| signature(reg) & self.signatures != 0;
        let may_conflict = self.signatures != 0
            && (inst.opcode.is(IMPLIED)
                || inst.defs.iter().any(|&reg| is_pending(reg))
                || inst.source_regs().any(is_pending));
        if may_conflict { self.conflicts(inst) } else { Waits::NONE }
    }

    fn conflicts(&self, inst: &Inst) -> Waits {
        let mut waits = Waits::NONE;
        for read in inst.reads(self.machine.wave_size) {
            for pending in
                self.pending.iter().filter(|pending| pending.reg.overlaps(read) && !pending.event.holds_sources())
            {
                waits.require(pending.counter, pending.younger);
            }
        }
        for written in inst.writes(self.machine.wave_size) {
            for pending in self.pending.iter().filter(|pending| pending.reg.overlaps(written)) {
                if !events(inst).is_some_and(|(event, _)| event.overwrites_in_order(pending.event, self.machine)) {
                    waits.require(pending.counter, pending.younger);
                }
            }
        }
        waits
    }

    /// A wait within a clause would split it, so the first instruction waits for them all.
    fn add_needs_of_clause(&mut self, rest: &[Noted], waits: &mut Waits) {
        if let Some(left) = self.clause_left.checked_sub(1) {
            self.clause_left = left;
            return;
        }
        let mut written = Footprint::default();
        for pair in rest.windows(2) {
            let next = &pair[1].inst;
            written.add(pair[0].inst.defs.iter().copied());
            if !clauses::belong_together(&rest[0].inst, next) || written.has_any(next.source_regs()) {
                break;
            }
            waits.merge(self.needs(next));
            self.clause_left += 1;
        }
    }

    /// Emits these waits together with those that were asked for.
    fn wait(&mut self, mut waits: Waits, edits: &mut Edits) {
        waits.merge(std::mem::replace(&mut self.asked, Waits::NONE));
        for counter in Counter::ALL {
            if self.busy >> counter as u8 & 1 == 0 {
                waits.take(counter);
            } else if let Some(count) = waits.get(counter) {
                self.retire(counter, count);
            }
        }
        waits.instructions(self.machine.target).into_iter().for_each(|inst| edits.insert_before(inst));
    }

    fn retire(&mut self, counter: Counter, count: u8) {
        self.pending.retain(|pending| pending.counter != counter || pending.younger < count);
        self.signatures = self.pending.iter().fold(0, |all, pending| all | signature(pending.reg));
        if count == 0 {
            self.busy &= !(1 << counter as u8);
        }
    }

    fn start(&mut self, inst: &Inst, event: Event) {
        let machine = self.machine;
        let counter = event.counter(machine);
        let loosest = counter.limit(machine.target) - 1;
        self.busy |= 1 << counter as u8;
        for pending in self.pending.iter_mut().filter(|pending| event.follows(pending.event, machine)) {
            pending.younger = loosest.min(pending.younger + 1);
        }
        let hold = |reg| _ = self.add(Pending { reg, event, counter, younger: 0 });
        if event.holds_sources() {
            inst.source_regs().chain([machine.exec()]).for_each(hold);
        } else {
            inst.defs.iter().copied().for_each(hold);
        }
    }
}
