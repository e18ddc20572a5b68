//! Reorders nearby instructions so that each finds its sources ready. RDNA issues a wave's instructions back to back,
//! where GCN leaves four cycles between them.
//!
//! A window of 16 instructions slides over each block. Accesses to memory keep their order, and what the next clause
//! of them needs goes first. Otherwise the oldest instruction that would not stall goes, or the one that stalls least.

use wavescope_isa::{Family, Features, Inst, Machine, Opcode, Reg};

use super::timing::timing_with_memory;
use super::{Code, Noted, clauses};

const WINDOW: u32 = 16;
/// The instructions of the window lie within this many of each other, so that a word holds a set of them.
const SPAN: usize = 64;

/// Bit `n` stands for the instruction `n` before a given one.
type Earlier = u64;

pub fn reorder(code: &mut Code, machine: Machine) {
    if !machine.target.has(Features::WGP) {
        return;
    }
    let mut window = Window::new(machine);
    let mut order = Vec::new();
    for block in code.blocks.iter_mut().filter(|block| block.len() > 2) {
        order.clear();
        window.order(block, &mut order);
        permute(block, &mut order);
    }
}

/// Puts `block[order[n]]` in place `n`, by following each cycle.
fn permute(block: &mut [Noted], order: &mut [usize]) {
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            block.swap(at, order[at]);
            at = std::mem::replace(&mut order[at], at);
        }
        order[at] = at;
    }
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Kind {
    #[default]
    Arithmetic,
    Memory,
    /// It does more than its operands say, so nothing passes it.
    Fixed,
}

fn kind(inst: &Inst) -> Kind {
    use Opcode::*;
    match inst.opcode.family() {
        _ if matches!(inst.opcode, s_memtime | s_memrealtime) => Kind::Fixed,
        _ if inst.srcs.is_empty() && inst.defs.is_empty() => Kind::Fixed,
        Family::Salu | Family::Valu if !inst.srcs.is_empty() && inst.writes(64).next().is_some() => Kind::Arithmetic,
        Family::Salu if inst.opcode == s_movk_i32 => Kind::Arithmetic,
        Family::Salu | Family::Valu | Family::Control => Kind::Fixed,
        _ => Kind::Memory,
    }
}

/// Who has touched a register, by position in the whole code.
#[derive(Clone, Copy, Default)]
struct Touches {
    writer: u32,
    /// The writer and the readers since, counted back from `latest`.
    users: Earlier,
    latest: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    kind: Kind,
    /// What must come before it, and which of that gives it a source.
    after: Earlier,
    sources: Earlier,
    /// Once it has issued: when its result is ready.
    done: u32,
}

struct Window {
    machine: Machine,
    registers: Vec<Touches>,
    slots: [Slot; SPAN],
    /// The position of the last instruction to enter. Counted back from it: those yet to issue, and some kinds.
    newest: u32,
    pending: Earlier,
    accesses: Earlier,
    fixed: Earlier,
    now: u32,
}

fn shifted(set: Earlier, distance: u32) -> Earlier {
    set.checked_shl(distance).unwrap_or(0)
}

/// The members of a set, oldest first.
fn ages(mut set: Earlier) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || set.checked_ilog2().inspect(|age| set ^= 1 << age))
}

impl Window {
    fn new(machine: Machine) -> Self {
        let (registers, slots) = (vec![Touches::default(); 2 * 256], [Slot::default(); SPAN]);
        Window { machine, registers, slots, newest: SPAN as u32, pending: 0, accesses: 0, fixed: 0, now: 0 }
    }

    fn slot(&self, age: u32) -> &Slot {
        &self.slots[(self.newest - age) as usize % SPAN]
    }

    fn order(&mut self, block: &[Noted], order: &mut Vec<usize>) {
        let (mut entered, mut waiting) = (0, 0);
        while order.len() < block.len() {
            while entered < block.len() && waiting < WINDOW && self.pending >> (SPAN / 2) == 0 {
                self.enter(&block[entered].inst);
                (entered, waiting) = (entered + 1, waiting + 1);
            }
            let (age, start) = self.choose(&block[..entered]);
            let index = entered - 1 - age as usize;
            self.issue(age, start, &block[index].inst);
            order.push(index);
            waiting -= 1;
        }
    }

    fn enter(&mut self, inst: &Inst) {
        let (kind, wave_size, position) = (kind(inst), self.machine.wave_size, self.newest + 1);
        (self.pending, self.accesses, self.fixed) = (self.pending << 1, self.accesses << 1, self.fixed << 1);
        let mut slot = Slot { kind, after: self.fixed, ..Slot::default() };
        let mut read = |reg: Reg| {
            for touches in &mut self.registers[reg.indices()] {
                slot.sources |= shifted(1, position - touches.writer);
                (touches.users, touches.latest) = (shifted(touches.users, position - touches.latest) | 1, position);
            }
        };
        inst.reads(wave_size).for_each(&mut read);
        if inst.opcode.reads_exec() {
            read(self.machine.exec());
        }
        inst.writes(wave_size).for_each(|reg| {
            for touches in &mut self.registers[reg.indices()] {
                slot.after |= shifted(touches.users, position - touches.latest);
                *touches = Touches { writer: position, users: 1, latest: position };
            }
        });
        match slot.kind {
            Kind::Arithmetic => {}
            Kind::Memory => (slot.after, self.accesses) = (slot.after | self.accesses, self.accesses | 1),
            Kind::Fixed => (slot.after, self.fixed) = (self.pending, self.fixed | 1),
        }
        slot.after = (slot.after | slot.sources) & self.pending;
        slot.sources &= u64::MAX >> (SPAN / 2);
        (self.newest, self.pending) = (position, self.pending | 1);
        self.slots[position as usize % SPAN] = slot;
    }

    /// The age of the instruction to issue next, and when it can start. `entered` ends with the newest.
    fn choose(&self, entered: &[Noted]) -> (u32, u32) {
        let mut best = (0, u32::MAX);
        for age in ages(self.candidates(entered)).filter(|&age| self.slot(age).after << age & self.pending == 0) {
            let start = ages(self.slot(age).sources).map(|back| self.slot(age + back).done).fold(self.now, u32::max);
            if start == self.now {
                return (age, start);
            } else if start < best.1 {
                best = (age, start);
            }
        }
        best
    }

    /// What the next clause still needs, or failing that its first member.
    fn candidates(&self, entered: &[Noted]) -> Earlier {
        let accesses = self.accesses & self.pending;
        let Some(first) = accesses.checked_ilog2() else { return self.pending };
        let inst = |age: u32| &entered[entered.len() - 1 - age as usize].inst;
        let (mut needed, mut clause) = (0, 0);
        for age in ages(accesses).take_while(|&age| age == first || clauses::belong_together(inst(first), inst(age))) {
            let ancestors = self.ancestors(age, accesses);
            if age != first && (ancestors | self.slot(age).sources << age) & accesses != 0 {
                break;
            }
            (needed, clause) = (needed | ancestors, clause | 1 << age);
        }
        if needed == 0 { clause } else { needed }
    }

    /// The pending instructions that must come before an access, other than for the order of the `accesses`.
    fn ancestors(&self, age: u32, accesses: Earlier) -> Earlier {
        let mut found = self.slot(age).after << age & self.pending & !accesses;
        let mut unvisited = found;
        while unvisited != 0 {
            let next = unvisited.trailing_zeros();
            let more = self.slot(next).after << next & self.pending & !found;
            (found, unvisited) = (found | more, (unvisited | more) ^ 1 << next);
        }
        found
    }

    fn issue(&mut self, age: u32, start: u32, inst: &Inst) {
        let (latency, cycles) = timing_with_memory(inst, self.machine);
        self.slots[(self.newest - age) as usize % SPAN].done = start + latency;
        self.pending ^= 1 << age;
        self.now = start + cycles;
    }
}
