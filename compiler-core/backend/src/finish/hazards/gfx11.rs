//! The hazards of gfx11 and gfx12 that concern VGPRs. Those of SGPRs are in [`scalar_reads`](super::scalar_reads).

use wavescope_isa::Opcode::*;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Family, Features, Flags, Inst, Machine, Modifiers};

use super::scalar_reads::ScalarWrites;
use super::{Drained, is_permlane, writes_exec};
use crate::finish::Noted;
use crate::finish::flow::{self, Edits, State};
use crate::finish::footprint::vectors;

/// The value of a parameter load's `wait` that does not wait, and so the furthest back that it can look.
const DEPTH: usize = 15;
/// How far back forwarding can go wrong.
const FORWARDING_DEPTH: usize = 8;

/// The vector ALU instructions that may still be running, youngest first. Masks have a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
struct InFlight {
    touched: [u128; DEPTH],
    written: [u128; FORWARDING_DEPTH],
    may_be_transcendental: u16,
    is_transcendental: u16,
    /// The scalar ALU wrote EXEC between this instruction and the next younger one.
    then_exec_write: u16,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Facts {
    in_flight: InFlight,
    scalars: ScalarWrites,
    /// By memory instructions since the last vector ALU instruction.
    touched_by_memory: u128,
    /// By the last vector ALU instruction, if that was a WMMA.
    written_by_wmma: u128,
    follows_cmpx: bool,
}

#[derive(Clone)]
pub struct Recent {
    machine: Machine,
    facts: Facts,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let (ours, theirs) = (&self.facts, &other.facts);
        let joined = Facts {
            in_flight: ours.in_flight.join(&theirs.in_flight),
            scalars: ours.scalars.join(&theirs.scalars),
            touched_by_memory: ours.touched_by_memory | theirs.touched_by_memory,
            written_by_wmma: ours.written_by_wmma | theirs.written_by_wmma,
            follows_cmpx: ours.follows_cmpx | theirs.follows_cmpx,
        };
        flow::replace_if_different(&mut self.facts, joined)
    }

    fn step(&mut self, rest: &[Noted], edits: &mut Edits) {
        let (inst, family) = (&rest[0].inst, rest[0].inst.opcode.family());
        let (read, written) = (vectors(inst.source_regs()), vectors(inst.defs.iter().copied()));
        let mut counters = self.facts.scalars.counters_before(inst, self.machine);
        match family {
            Family::Valu => counters &= self.before_vector(inst, read, edits),
            Family::LdsDirect => counters &= self.before_parameter_load(inst, written, edits),
            _ => {}
        }
        if counters != depctr::NONE {
            edits.insert_before(Inst::control(s_waitcnt_depctr, counters));
            self.drain(Drained::by_depctr(counters));
        }
        self.drain(Drained::by(inst));
        self.facts.scalars.record(inst, self.machine);
        let facts = &mut self.facts;
        match family {
            Family::Valu => {
                facts.in_flight.push(read, written, inst.opcode.is_transcendental());
                facts.touched_by_memory = 0;
                facts.written_by_wmma = if inst.opcode.is(Flags::WMMA) { written } else { 0 };
                facts.follows_cmpx = inst.opcode.is(Flags::WRITES_EXEC);
            }
            Family::Salu => facts.in_flight.then_exec_write |= u16::from(writes_exec(inst)),
            Family::Export => facts.touched_by_memory = 0,
            Family::Control | Family::Smem | Family::LdsDirect => {}
            _ => facts.touched_by_memory |= read | written,
        }
    }
}

impl Recent {
    pub fn new(machine: Machine) -> Self {
        Self { machine, facts: Facts::default() }
    }

    fn drain(&mut self, drained: Drained) {
        if drained.vector_results {
            self.facts.in_flight = InFlight::default();
        }
        if drained.memory_sources {
            self.facts.touched_by_memory = 0;
        }
        self.facts.scalars.drain(drained);
    }

    /// Returns the dependency counters to wait for.
    fn before_vector(&mut self, inst: &Inst, read: u128, edits: &mut Edits) -> u32 {
        let (facts, has) = (&mut self.facts, |features| self.machine.target.has(features));
        let reuses_product = inst.opcode.is(Flags::WMMA) && {
            let factors = inst.source_regs().take(if inst.opcode.is(Flags::SPARSE) { 3 } else { 2 });
            vectors(factors) & facts.written_by_wmma != 0
        };
        if reuses_product || facts.follows_cmpx && is_permlane(inst.opcode) {
            edits.insert_before(Inst::new(v_nop, &[], &[]));
        }
        let is_wave64 = self.machine.wave_size == 64;
        let must_wait = has(Features::TRANS_USE_HAZARD) && facts.in_flight.has_fresh_transcendental(read)
            || has(Features::WAVE64_HAZARDS)
                && is_wave64
                && facts.in_flight.straddles_exec_write(read)
                && reads_several_vgprs(inst);
        if must_wait { depctr::VA_VDST } else { depctr::NONE }
    }

    /// The load must not overwrite a register that is still in use. Returns the dependency counters to wait for.
    fn before_parameter_load(&mut self, inst: &Inst, written: u128, edits: &mut Edits) -> u32 {
        let wait = self.facts.in_flight.wait_for_users(written);
        let waits_for_memory = written & self.facts.touched_by_memory != 0;
        let has_own_bit = s_wait_loadcnt.exists_on(self.machine.target);
        edits.set_modifiers(Modifiers { wait, skip_vsrc_wait: has_own_bit && !waits_for_memory, ..inst.mods });
        self.drain(Drained { vector_results: wait == 0, memory_sources: waits_for_memory, ..Drained::default() });
        if waits_for_memory && !has_own_bit { depctr::VM_VSRC } else { depctr::NONE }
    }
}

/// Their mask cannot tell, since two VGPRs may share a bit.
fn reads_several_vgprs(inst: &Inst) -> bool {
    let mut vgprs = inst.source_regs().filter(|reg| reg.is_vgpr()).flat_map(|reg| reg.indices());
    vgprs.next().is_some_and(|first| vgprs.any(|other| other != first))
}

impl InFlight {
    fn join(&self, other: &Self) -> Self {
        Self {
            touched: std::array::from_fn(|age| self.touched[age] | other.touched[age]),
            written: std::array::from_fn(|age| self.written[age] | other.written[age]),
            may_be_transcendental: self.may_be_transcendental | other.may_be_transcendental,
            is_transcendental: self.is_transcendental & other.is_transcendental,
            then_exec_write: self.then_exec_write | other.then_exec_write,
        }
    }

    fn push(&mut self, read: u128, written: u128, is_transcendental: bool) {
        self.touched.copy_within(..DEPTH - 1, 1);
        self.written.copy_within(..FORWARDING_DEPTH - 1, 1);
        (self.touched[0], self.written[0]) = (read | written, written);
        self.may_be_transcendental = self.may_be_transcendental << 1 | u16::from(is_transcendental);
        self.is_transcendental = self.is_transcendental << 1 | u16::from(is_transcendental);
        self.then_exec_write <<= 1;
    }

    /// Whether one of these is a transcendental result with under six instructions, and under two of its kind, since.
    fn has_fresh_transcendental(&self, read: u128) -> bool {
        (0..6).any(|age| {
            self.may_be_transcendental >> age & 1 == 1
                && self.written[age] & read != 0
                && (self.is_transcendental & ((1 << age) - 1)).count_ones() < 2
        })
    }

    /// Whether two of these were written on either side of a write of EXEC, the later under five instructions ago
    /// and the earlier under three before that.
    fn straddles_exec_write(&self, read: u128) -> bool {
        self.then_exec_write != 0
            && (0..5).filter(|&later| self.written[later] & read != 0).any(|later| {
                (later + 1..=later + 3).any(|earlier| {
                    let between = (1 << (earlier + 1)) - (1 << (later + 1));
                    self.then_exec_write & between != 0 && self.written[earlier] & read != 0
                })
            })
    }

    /// How many instructions may still run once none uses these registers. Transcendentals finish out of order. Where
    /// paths join, the last user may have any of several ages, so the oldest counts for that.
    fn wait_for_users(&self, registers: u128) -> u8 {
        let uses = |touched: &u128| touched & registers != 0;
        match self.touched.iter().rposition(uses) {
            Some(oldest) if self.may_be_transcendental & ((2 << oldest) - 1) != 0 => 0,
            _ => self.touched.iter().position(uses).unwrap_or(DEPTH) as u8,
        }
    }
}
