//! The hazards of gfx10.1 and gfx10.3.

use wavescope_isa::Opcode::*;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Class, Counter, Family, Features, Flags, Inst, Machine, Operand, Reg, Waits, address_dwords};

use super::{Drained, is_permlane, wait_states, writes_exec};
use crate::finish::Noted;
use crate::finish::clauses::extra_address_words;
use crate::finish::flow::{Edits, State};
use crate::finish::footprint::scalars;

bitflags::bitflags! {
    /// The first half of a hazard has happened.
    #[derive(Clone, Copy, PartialEq)]
    struct Seen: u16 {
        // These three are about the previous instruction only.
        const SCALAR_EXEC_WRITE = 1 << 0;
        const LONG_NSA = 1 << 1;
        const WRITELANE = 1 << 2;

        const CMPX = 1 << 3;
        const EXEC_READ = 1 << 4;
        const LDS = 1 << 5;
        const VMEM = 1 << 6;
        const LDS_THEN_BRANCH = 1 << 7;
        const VMEM_THEN_BRANCH = 1 << 8;
    }
}

/// Whether an instruction can be the second half of a hazard that gfx10.3 has. Few are.
pub fn may_need_care_on_rdna2(inst: &Inst) -> bool {
    let is_long_nsa = inst.srcs.len() > Inst::FIRST_IMAGE_ADDRESS + 1 && address_dwords(inst.opcode, &inst.mods) > 5;
    is_long_nsa || inst.opcode == s_denorm_mode
}

/// The counters whose operations may still read scalar registers.
const READERS: [Counter; 3] = [Counter::Load, Counter::Store, Counter::Lds];

#[derive(Clone)]
pub struct Recent {
    machine: Machine,
    seen: Seen,
    /// The wait states that `s_denorm_mode` needs after an atomic.
    denorm_wait: u8,
    read_by_memory: [u128; READERS.len()],
    read_by_scalar_load: u128,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.seen, self.denorm_wait, self.read_by_memory, self.read_by_scalar_load);
        self.seen |= other.seen;
        self.denorm_wait = self.denorm_wait.max(other.denorm_wait);
        self.read_by_memory = std::array::from_fn(|index| self.read_by_memory[index] | other.read_by_memory[index]);
        self.read_by_scalar_load |= other.read_by_scalar_load;
        before != (self.seen, self.denorm_wait, self.read_by_memory, self.read_by_scalar_load)
    }

    fn step(&mut self, rest: &[Noted], edits: &mut Edits) {
        let inst = &rest[0].inst;
        self.denorm_mode_after_atomic(inst, edits);
        self.neighbours_of_nsa(inst, edits);
        if self.machine.target.has(Features::RDNA1_HAZARDS) {
            let waits = Waits::of(inst, self.machine.target).unwrap_or(Waits::NONE);
            self.scalar_write_after_memory_read(inst, waits, edits);
            self.vector_write_after_scalar_load(inst, waits, edits);
            self.vector_write_of_exec(inst, edits);
            self.branch_between_lds_and_memory(inst, waits, edits);
        }
    }
}

impl Recent {
    pub fn new(machine: Machine) -> Self {
        Self { machine, seen: Seen::empty(), denorm_wait: 0, read_by_memory: [0; 3], read_by_scalar_load: 0 }
    }

    /// Only float atomics cause it, but mode changes are too rare to tell them apart.
    fn denorm_mode_after_atomic(&mut self, inst: &Inst, edits: &mut Edits) {
        let (opcode, family) = (inst.opcode, inst.opcode.family());
        if opcode == s_denorm_mode && self.denorm_wait > 0 {
            edits.insert_before(Inst::control(s_nop, u32::from(std::mem::take(&mut self.denorm_wait)) - 1));
        }
        self.denorm_wait = match family {
            Family::Valu => 0,
            _ if family.is_vector_memory() && opcode.is_atomic() => 3,
            _ => self.denorm_wait.saturating_sub(wait_states(inst)),
        };
    }

    fn neighbours_of_nsa(&mut self, inst: &Inst, edits: &mut Edits) {
        let (family, is_rdna1) = (inst.opcode.family(), self.machine.target.has(Features::RDNA1_HAZARDS));
        let matters = is_rdna1 || self.seen.contains(Seen::SCALAR_EXEC_WRITE);
        let extra_words = if matters { extra_address_words(inst, self.machine) } else { 0 };
        if self.seen.contains(Seen::SCALAR_EXEC_WRITE) && extra_words > 1
            || self.seen.contains(Seen::WRITELANE) && extra_words > 0
            || self.seen.contains(Seen::LONG_NSA) && family == Family::Buffer && inst.mods.offset & 6 != 0
        {
            edits.insert_before(Inst::control(s_nop, 0));
        }
        self.seen.set(Seen::SCALAR_EXEC_WRITE, family == Family::Salu && writes_exec(inst));
        self.seen.set(Seen::LONG_NSA, is_rdna1 && extra_words > 1);
        self.seen.set(Seen::WRITELANE, is_rdna1 && inst.opcode == v_writelane_b32);
    }

    fn scalar_write_after_memory_read(&mut self, inst: &Inst, waits: Waits, edits: &mut Edits) {
        let family = inst.opcode.family();
        let reads = || scalars(inst.reads(self.machine.wave_size).chain([self.machine.exec()]));
        let [loads, stores, lds] = self.read_by_memory;
        self.read_by_memory = match family {
            Family::Valu => [0; 3],
            Family::Ds => [loads, stores, lds | reads()],
            Family::Flat => [loads | reads(), stores | reads(), lds | reads()],
            _ if family.is_vector_memory() && inst.defs.is_empty() => [loads, stores | reads(), lds],
            _ if family.is_vector_memory() => [loads | reads(), stores, lds],
            _ if scalars(inst.writes(self.machine.wave_size)) & (loads | stores | lds) != 0 => {
                edits.insert_before(Inst::control(s_waitcnt_depctr, depctr::VM_VSRC));
                [0; 3]
            }
            _ if Drained::by(inst).memory_sources => [0; 3],
            _ => std::array::from_fn(
                |index| if waits.get(READERS[index]) == Some(0) { 0 } else { self.read_by_memory[index] },
            ),
        };
    }

    fn vector_write_after_scalar_load(&mut self, inst: &Inst, waits: Waits, edits: &mut Edits) {
        match inst.opcode.family() {
            Family::Smem => self.read_by_scalar_load |= scalars(inst.source_regs()),
            Family::Valu if scalars(inst.defs.iter().copied()) & self.read_by_scalar_load != 0 => {
                edits.insert_before(Inst::new(s_mov_b32, &[Reg::NULL], &[Operand::Const(0)]));
                self.read_by_scalar_load = 0;
            }
            Family::Salu if !inst.defs.is_empty() => self.read_by_scalar_load = 0,
            _ if waits.get(Counter::Lds) == Some(0) => self.read_by_scalar_load = 0,
            _ => {}
        }
    }

    /// Such a write must wait for scalar reads of EXEC, and `v_permlane` must not come right after it.
    fn vector_write_of_exec(&mut self, inst: &Inst, edits: &mut Edits) {
        if inst.opcode.family() != Family::Valu {
            if inst.opcode.reads_exec() || inst.source_regs().any(|reg| reg.overlaps(Reg::exec(64))) {
                self.seen |= Seen::EXEC_READ;
            }
            return;
        }
        if let Some(source) = inst.src(0).reg().filter(|_| self.seen.contains(Seen::CMPX) && is_permlane(inst.opcode)) {
            // The hardware would discard a v_nop.
            edits.insert_before(Inst::new(v_mov_b32, &[source], &[source.into()]));
        }
        if self.seen.contains(Seen::EXEC_READ) && writes_exec(inst) {
            edits.insert_before(Inst::control(s_waitcnt_depctr, depctr::SA_SDST));
        }
        if inst.defs.iter().any(|reg| reg.is_scalar()) {
            self.seen -= Seen::EXEC_READ;
        }
        if inst.opcode != v_nop {
            self.seen.set(Seen::CMPX, inst.opcode.is(Flags::WRITES_EXEC));
        }
    }

    fn branch_between_lds_and_memory(&mut self, inst: &Inst, waits: Waits, edits: &mut Edits) {
        const ALL: Seen = Seen::LDS.union(Seen::VMEM).union(Seen::LDS_THEN_BRANCH).union(Seen::VMEM_THEN_BRANCH);
        let (access, conflict) = match inst.opcode.family() {
            Family::Ds => (Seen::LDS, Seen::VMEM_THEN_BRANCH),
            Family::Buffer | Family::Image | Family::Global | Family::Scratch => (Seen::VMEM, Seen::LDS_THEN_BRANCH),
            _ if waits.get(Counter::Store) == Some(0) => return self.seen -= ALL,
            _ if inst.opcode.class() == Class::Branch => {
                for (access, then_branch) in [(Seen::LDS, Seen::LDS_THEN_BRANCH), (Seen::VMEM, Seen::VMEM_THEN_BRANCH)]
                {
                    if self.seen.contains(access) {
                        self.seen = (self.seen - access) | then_branch;
                    }
                }
                return;
            }
            _ => return,
        };
        if self.seen.contains(conflict) {
            edits.insert_before(Inst::new(s_waitcnt_vscnt, &[], &[Reg::NULL.into()]));
        }
        self.seen = (self.seen - ALL) | access;
    }
}
