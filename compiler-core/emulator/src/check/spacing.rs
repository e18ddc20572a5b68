//! Hazards that a number of wait states cures: those of GCN and CDNA, and gfx10's between neighbours.
//!
//! Each instruction gives one wait state, and `s_nop n` gives `n + 1`.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Family, Features, Flags, Generation, Inst, Machine, Reg, Select};

use super::effects::{EXEC, Effects};
use super::is_cdna3;
use crate::error::{Fault, Outcome};
use crate::vector::RESULT_IN_HIGH_HALF;

/// Something that a later instruction must keep its distance from. Each is recorded per register.
#[derive(Clone, Copy)]
enum Event {
    VectorWrite,
    /// By a transcendental.
    SlowWrite,
    /// Of less than the whole register.
    PartialWrite,
    AccumulatorRead,
    ScalarWrite,
    /// A store of more than 64 bits is still reading its data.
    WideStore,
    // The rest concern no register.
    SetRegister,
    WriteLane,
    LongImageAddress,
    FloatAtomic,
}

/// The events that concern a register have a slot for each, and the rest have one.
const REGISTER_SLOTS: usize = Event::SetRegister as usize * Reg::COUNT;
const SLOTS: usize = Event::FloatAtomic.slot() as usize + 1;

impl Event {
    fn slots(self, reg: Reg) -> impl Iterator<Item = u16> {
        reg.indices().map(move |index| (self as usize * Reg::COUNT + index) as u16)
    }

    const fn slot(self) -> u16 {
        (REGISTER_SLOTS + self as usize - Event::SetRegister as usize) as u16
    }
}

struct Need {
    slot: u16,
    wait_states: u8,
    name: &'static str,
}

/// One instruction's part in these hazards.
#[derive(Default)]
pub struct Spacing {
    needs: Vec<Need>,
    causes: Vec<u16>,
    cancels: Vec<u16>,
    wait_states: u64,
}

impl Spacing {
    pub fn new(inst: &Inst, effects: &Effects, words: u32, machine: Machine) -> Self {
        let wait_states = if inst.opcode == s_nop { u64::from(inst.mods.imm & 15) + 1 } else { 1 };
        let mut rules = Rules { inst, effects, machine, spacing: Spacing { wait_states, ..Spacing::default() } };
        match machine.target.generation {
            Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => {
                rules.gcn_causes();
                rules.gcn_needs();
                rules.cdna1();
                rules.cdna3();
            }
            Generation::Gfx10 | Generation::Gfx10_3 => rules.gfx10(words),
            _ => {}
        }
        rules.spacing
    }
}

struct Rules<'a> {
    inst: &'a Inst,
    effects: &'a Effects,
    machine: Machine,
    spacing: Spacing,
}

impl Rules<'_> {
    fn cause(&mut self, event: Event, registers: impl IntoIterator<Item = Reg>) {
        self.spacing.causes.extend(registers.into_iter().flat_map(|reg| event.slots(reg)));
    }

    fn need(&mut self, name: &'static str, wait_states: u8, event: Event, registers: impl IntoIterator<Item = Reg>) {
        let slots = registers.into_iter().flat_map(|reg| event.slots(reg));
        self.spacing.needs.extend(slots.map(|slot| Need { slot, wait_states, name }));
    }

    fn need_after(&mut self, name: &'static str, wait_states: u8, event: Event) {
        self.spacing.needs.push(Need { slot: event.slot(), wait_states, name });
    }

    fn gcn_causes(&mut self) {
        let (inst, effects) = (self.inst, self.effects);
        let writes = effects.writes.iter().copied();
        match effects.family {
            Family::Valu => {
                let exec = (effects.scalar_writes & EXEC != 0).then_some(self.machine.exec());
                self.cause(Event::VectorWrite, writes.chain(exec));
            }
            Family::Salu | Family::Smem => {
                let m0 =
                    writes.clone().find(|&reg| reg == Reg::M0).or(inst.opcode.is(Flags::WRITES_M0).then_some(Reg::M0));
                self.cause(Event::ScalarWrite, m0);
                self.spacing.cancels.extend(writes.flat_map(|reg| Event::VectorWrite.slots(reg)));
            }
            Family::Buffer if inst.srcs.get(2).is_some_and(|offset| offset.reg().is_some()) => {}
            Family::Buffer | Family::Flat | Family::Global | Family::Scratch if inst.opcode.is(Flags::STORE) => {
                self.cause(
                    Event::WideStore,
                    inst.srcs.last().and_then(|data| data.reg()).filter(|data| data.dwords > 2),
                );
            }
            _ => {}
        }
        if matches!(inst.opcode, s_setreg_b32 | s_setreg_imm32_b32) {
            self.spacing.causes.push(Event::SetRegister.slot());
        }
    }

    fn gcn_needs(&mut self) {
        let (inst, effects, generation) = (self.inst, self.effects, self.machine.target.generation);
        let source = |index: usize| inst.srcs.get(index).and_then(|source| source.reg());
        if effects.family.is_vector_memory() && generation >= Generation::Gfx8 {
            self.need("SGPR to VMEM", 5, Event::VectorWrite, inst.source_regs().filter(|reg| reg.is_scalar()));
        }
        if effects.family == Family::Valu {
            let results = inst.defs.iter().copied().filter(|reg| !reg.is_scalar());
            self.need("wide store", if is_cdna3(self.machine.target) { 2 } else { 1 }, Event::WideStore, results);
        }
        if inst.mods.dpp.is_some() {
            self.need("DPP", 2, Event::VectorWrite, source(0));
            self.need("DPP", 5, Event::VectorWrite, [self.machine.exec()]);
        }
        match inst.opcode {
            v_readlane_b32 | v_writelane_b32 => self.need("lane select", 4, Event::VectorWrite, source(1)),
            v_div_fmas_f32 | v_div_fmas_f64 => self.need("div_fmas", 4, Event::VectorWrite, [self.machine.vcc()]),
            s_setreg_b32 | s_setreg_imm32_b32 | s_getreg_b32 => self.need_after("setreg", 2, Event::SetRegister),
            _ => {}
        }
        let name = inst.opcode.name();
        let reads_m0_early =
            inst.opcode.is(Flags::INTERPOLATES) || name.starts_with("s_movrel") || name.contains("addtid");
        if inst.opcode == s_sendmsg || reads_m0_early && generation == Generation::Gfx9 {
            self.need("M0", 1, Event::ScalarWrite, [Reg::M0]);
        }
    }

    /// Its AGPRs are a register file of their own.
    fn cdna1(&mut self) {
        let (inst, effects, target) = (self.inst, self.effects, self.machine.target);
        let vector_sources = || inst.source_regs().filter(|reg| !reg.is_scalar());
        if target.has(Features::AGPRS) && !target.has(Features::UNIFIED_VGPR_FILE) {
            match inst.opcode {
                v_accvgpr_write_b32 => self.need("AGPR write", 2, Event::VectorWrite, vector_sources()),
                v_accvgpr_read_b32 => {
                    self.need("AGPR read", 3, Event::VectorWrite, vector_sources());
                    self.cause(Event::AccumulatorRead, inst.defs.iter().copied());
                }
                _ if effects.stream.is_some() => {
                    self.need("AGPR to memory", 2, Event::AccumulatorRead, vector_sources())
                }
                _ => {}
            }
        }
    }

    fn cdna3(&mut self) {
        let (inst, effects) = (self.inst, self.effects);
        let vector_sources = || inst.source_regs().filter(|reg| !reg.is_scalar());
        if !is_cdna3(self.machine.target) || effects.family != Family::Valu {
            return;
        }
        if effects.transcendental {
            self.cause(Event::SlowWrite, inst.defs.iter().copied());
        } else {
            self.need("transcendental forwarding", 1, Event::SlowWrite, vector_sources());
        }
        if inst.mods.sdwa.is_some_and(|sdwa| sdwa.dst != Select::Dword) || inst.mods.opsel & RESULT_IN_HIGH_HALF != 0 {
            self.cause(Event::PartialWrite, inst.defs.first().copied());
        }
        self.need("partial forwarding", 1, Event::PartialWrite, vector_sources());
        self.need("SGPR forwarding", 2, Event::VectorWrite, inst.source_regs().filter(|reg| reg.is_scalar()));
        if matches!(inst.opcode, v_readlane_b32 | v_readfirstlane_b32) {
            self.need("lane read", 1, Event::VectorWrite, vector_sources());
        }
        if matches!(inst.opcode, v_readlane_b32 | v_readfirstlane_b32 | v_writelane_b32) {
            self.need("lane access", 4, Event::VectorWrite, [self.machine.exec()]);
        }
    }

    fn gfx10(&mut self, words: u32) {
        let (inst, effects) = (self.inst, self.effects);
        let image_words = if effects.family == Family::Image { words } else { 0 };
        if inst.opcode == s_denorm_mode {
            self.need_after("FPAtomicToDenormMode", 3, Event::FloatAtomic);
        } else if effects.family == Family::Valu || effects.waits.is_some() {
            self.spacing.cancels.push(Event::FloatAtomic.slot());
        } else if inst.opcode.name().contains("atomic_f") {
            self.spacing.causes.push(Event::FloatAtomic.slot());
        }
        if self.machine.target.generation == Generation::Gfx10_3 {
            if effects.family == Family::Salu && effects.scalar_writes & EXEC != 0 {
                self.cause(Event::ScalarWrite, [Reg::EXEC_LO]);
            }
            return self.need("EXEC then NSA", 1, Event::ScalarWrite, (image_words >= 4).then_some(Reg::EXEC_LO));
        }
        if image_words >= 3 {
            self.need_after("NSA after v_writelane", 1, Event::WriteLane);
        }
        if effects.family == Family::Buffer && inst.mods.offset & 6 != 0 {
            self.need_after("NSAtoVMEM", 1, Event::LongImageAddress);
        }
        self.spacing.causes.extend((image_words >= 4).then_some(Event::LongImageAddress.slot()));
        self.spacing.causes.extend((inst.opcode == v_writelane_b32).then_some(Event::WriteLane.slot()));
    }
}

/// Counts a wave's wait states.
pub struct Clock {
    now: u64,
    /// When each event last ended.
    times: Vec<u64>,
}

impl Clock {
    /// It starts so late that an event which never happened is further back than any need.
    pub fn new() -> Self {
        Clock { now: u8::MAX.into(), times: vec![0; SLOTS] }
    }

    #[inline]
    pub fn issue(&mut self, spacing: &Spacing) -> Outcome {
        for &Need { slot, wait_states, name } in &spacing.needs {
            let passed = self.now - self.times[usize::from(slot)];
            if passed < wait_states.into() {
                return Fault::Hazard
                    .stop(format_args!("{name} hazard: it needs {wait_states} wait states but has {passed}"));
            }
        }
        self.now += spacing.wait_states;
        spacing.cancels.iter().for_each(|&slot| self.times[usize::from(slot)] = 0);
        spacing.causes.iter().for_each(|&slot| self.times[usize::from(slot)] = self.now);
        Ok(())
    }
}
