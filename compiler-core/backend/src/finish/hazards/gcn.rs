//! The hazards of gfx7 to gfx9 and CDNA. Each needs some wait states, which `s_nop` makes up.

use smallvec::SmallVec;
use wavescope_isa::Opcode::*;
use wavescope_isa::{Family, Features, Flags, Inst, Machine, Opcode, Reg, Select};

use super::wait_states;
use crate::finish::Noted;
use crate::finish::flow::{Edits, State};

/// What happened to a register.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The vector ALU wrote it.
    Vector,
    /// It wrote only a part of it, or wrote it in the transcendental unit.
    Unforwarded {
        is_transcendental: bool,
    },
    Dot(Opcode),
    AgprRead,
    /// The vector ALU wrote it, and a move of an AGPR came next.
    HeldUp,
    /// The scalar ALU wrote M0.
    Scalar,
    /// `s_setreg` ran. The register is M0, and means nothing.
    SetRegister,
    /// A store of more than 64 bits has yet to read it.
    WideStore {
        wait_states: u8,
    },
}

impl Cause {
    /// The most wait states that it can call for.
    fn reach(self, reg: Reg) -> u8 {
        match self {
            Self::Vector if reg.is_scalar() => 5,
            Self::Vector if reg.is_agpr() => 3,
            Self::Dot(_) => 3,
            Self::Vector | Self::AgprRead | Self::SetRegister => 2,
            Self::Unforwarded { .. } | Self::HeldUp | Self::Scalar => 1,
            Self::WideStore { wait_states } => wait_states,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Event {
    reg: Reg,
    cause: Cause,
    /// The wait states since.
    age: u8,
}

#[derive(Clone)]
pub struct Recent {
    machine: Machine,
    /// Some instruction may need wait states after a write of a VGPR.
    tracks_vgprs: bool,
    events: SmallVec<[Event; 8]>,
}

impl State for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let count = self.events.len();
        for event in &other.events {
            if !self.events.contains(event) {
                self.events.push(*event);
            }
        }
        self.events.len() > count
    }

    fn step(&mut self, rest: &[Noted], edits: &mut Edits) {
        let inst = &rest[0].inst;
        let missing = self.events.iter().map(|event| self.wait_states_after(event, inst).saturating_sub(event.age));
        let nops = missing.max().unwrap_or(0);
        if nops > 0 {
            edits.insert_before(Inst::control(s_nop, u32::from(nops) - 1));
        }
        if !self.events.is_empty() {
            self.events.retain(|event| {
                event.age += nops + wait_states(inst);
                event.age < event.cause.reach(event.reg)
            });
        }
        self.record(inst);
    }
}

impl Recent {
    pub fn new(machine: Machine, tracks_vgprs: bool) -> Self {
        Self { machine, tracks_vgprs, events: SmallVec::new() }
    }

    fn has(&self, features: Features) -> bool {
        self.machine.target.has(features)
    }

    /// How many wait states must lie between an event and an instruction.
    fn wait_states_after(&self, event: &Event, inst: &Inst) -> u8 {
        let (opcode, family) = (inst.opcode, inst.opcode.family());
        let reads = || inst.source_regs().any(|reg| reg.overlaps(event.reg));
        let writes = || inst.defs.iter().any(|reg| reg.overlaps(event.reg));
        match event.cause {
            Cause::Vector if event.reg.is_scalar() => self.after_scalar_result(event.reg, inst),
            Cause::Vector if family != Family::Valu => 0,
            Cause::Vector => match opcode {
                _ if inst.mods.dpp.is_some() && (reads() || writes()) => 2,
                v_accvgpr_write_b32 if self.has(Features::AGPR_MOVE_HAZARDS) && reads() => 2,
                v_accvgpr_read_b32 if self.has(Features::AGPR_MOVE_HAZARDS) && reads() => 3,
                v_readlane_b32 | v_readfirstlane_b32 if self.has(Features::FORWARDING_HAZARDS) && reads() => 1,
                _ => 0,
            },
            Cause::Unforwarded { is_transcendental: true } => {
                (family == Family::Valu && !opcode.is_transcendental() && reads()).into()
            }
            Cause::Unforwarded { .. } => (family == Family::Valu && (reads() || writes())).into(),
            Cause::Dot(dot) if dot == opcode && inst.source_regs().take(2).all(|reg| !reg.overlaps(event.reg)) => 0,
            Cause::Dot(_) if reads() || writes() => 3,
            Cause::AgprRead if family != Family::Valu && reads() => 2,
            Cause::HeldUp if family != Family::Valu && reads() => 1,
            Cause::Scalar if self.has(Features::LATE_M0) => {
                (opcode.is(Flags::READS_M0) || inst.mods.gds || inst.mods.lds).into()
            }
            Cause::Scalar => (inst.mods.gds || family == Family::Control && opcode.is(Flags::READS_M0)).into(),
            Cause::SetRegister if matches!(opcode, s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32) => 2,
            Cause::WideStore { wait_states } if family == Family::Valu && writes() => wait_states,
            _ => 0,
        }
    }

    /// After the vector ALU has written a scalar register.
    fn after_scalar_result(&self, written: Reg, inst: &Inst) -> u8 {
        let is_source = |index| inst.src(index).reg().is_some_and(|reg: Reg| reg.overlaps(written));
        let reads = inst.source_regs().any(|reg| reg.overlaps(written));
        let is_exec = written.overlaps(self.machine.exec());
        let forwards_late = self.has(Features::FORWARDING_HAZARDS);
        match inst.opcode {
            opcode if opcode.family().is_vector_memory() && (reads || is_exec) => 5,
            _ if is_exec && inst.mods.dpp.is_some() => 5,
            v_readlane_b32 | v_writelane_b32 if is_source(1) => 4,
            v_readlane_b32 | v_writelane_b32 | v_readfirstlane_b32 if is_exec && forwards_late => 4,
            v_accvgpr_write_b32 if is_exec && self.has(Features::AGPR_MOVE_HAZARDS) => 4,
            v_div_fmas_f32 | v_div_fmas_f64 if is_source(3) => 4,
            opcode if opcode.family() == Family::Valu && reads && forwards_late => 2,
            _ => 0,
        }
    }

    fn record(&mut self, inst: &Inst) {
        let (opcode, family) = (inst.opcode, inst.opcode.family());
        if self.has(Features::AGPR_MOVE_HAZARDS) && matches!(opcode, v_accvgpr_read_b32 | v_accvgpr_write_b32) {
            self.hold_up_last_results();
        }
        let special = if family == Family::Valu { self.special_cause(inst) } else { None };
        let mut note = |reg, cause| self.events.push(Event { reg, cause, age: 0 });
        match family {
            Family::Valu => {
                inst.writes(64)
                    .filter(|reg| self.tracks_vgprs || reg.is_scalar())
                    .for_each(|reg| note(reg, Cause::Vector));
                special.into_iter().for_each(|cause| note(inst.defs[0], cause));
            }
            Family::Salu if matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32) => note(Reg::M0, Cause::SetRegister),
            Family::Salu if inst.writes(64).any(|reg| reg == Reg::M0) => note(Reg::M0, Cause::Scalar),
            _ => self.events.extend(self.wide_store(inst)),
        }
    }

    /// Why the first result of a vector instruction is later than most, on CDNA.
    fn special_cause(&self, inst: &Inst) -> Option<Cause> {
        if !self.has(Features::AGPRS) {
            return None;
        }
        let is_transcendental = inst.opcode.is_transcendental();
        let is_partial = inst.mods.sdwa.is_some_and(|sdwa| sdwa.dst != Select::Dword)
            || inst.mods.opsel & 8 != 0
            || matches!(inst.opcode, v_fma_mixlo_f16 | v_fma_mixhi_f16);
        match inst.opcode {
            v_accvgpr_read_b32 if self.has(Features::AGPR_MOVE_HAZARDS) => Some(Cause::AgprRead),
            dot if self.has(Features::DOT_HAZARDS) && dot.name().starts_with("v_dot") => Some(Cause::Dot(dot)),
            _ if self.has(Features::FORWARDING_HAZARDS) && (is_transcendental || is_partial) => {
                Some(Cause::Unforwarded { is_transcendental: !is_partial })
            }
            _ => None,
        }
    }

    /// The VGPRs that the instruction just before a move of an AGPR wrote.
    fn hold_up_last_results(&mut self) {
        let last = self.events.iter().filter(|it| it.cause == Cause::Vector && it.reg.is_vgpr() && it.age == 1);
        let held_up: SmallVec<[Event; 2]> = last.map(|it| Event { cause: Cause::HeldUp, age: 0, ..*it }).collect();
        self.events.extend(held_up);
    }

    /// The data of a store of more than 64 bits, and the wait states until it has been read.
    fn wide_store(&self, inst: &Inst) -> Option<Event> {
        let (data, has_sgpr_offset) = match inst.opcode.family() {
            Family::Buffer => (inst.src(3), inst.src(2).reg().is_some()),
            Family::Flat | Family::Global | Family::Scratch => (inst.src(2), false),
            _ => return None,
        };
        let reg = data.reg().filter(|data| data.dwords > 2)?;
        let wait_states = u8::from(!has_sgpr_offset) + u8::from(self.has(Features::FORWARDING_HAZARDS));
        (wait_states > 0).then_some(Event { reg, cause: Cause::WideStore { wait_states }, age: 0 })
    }
}
