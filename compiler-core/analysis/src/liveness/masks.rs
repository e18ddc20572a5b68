//! Follows one lane's bit through the lane masks, to know when EXEC drops the lane and when it takes it back.

use smallvec::{SmallVec, smallvec};
use wavescope_isa::{Family, Flags, Inst, Opcode, Operand, Reg, Type};

use super::set::{RegisterSet, WHOLE};

/// What is known of one lane. For a scalar register, that is its bit there, should the register be part of a mask.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lane {
    known: u128,
    ones: u128,
    /// It is in the second dword of a wave64's masks.
    is_high: bool,
    /// Its bit is set in the last result that set SCC, so SCC is set too.
    holds_scc: bool,
    /// It was inactive when `s_or_saveexec` turned on the whole wave, and EXEC has not been restored.
    is_borrowed: bool,
    /// It was inactive at launch, and has at most been borrowed since.
    is_absent: bool,
}

/// How a lane takes part in a vector instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Inactive,
    /// It runs only to pass on other lanes' values, as in a shuffle or a scan.
    Borrowed,
    Active,
}

/// A bitwise operation on masks.
#[derive(Clone, Copy)]
pub(super) struct Logic {
    /// `None` where the lane's own bits do not decide.
    function: fn(bool, bool) -> Option<bool>,
    /// The second input is EXEC, which takes the result. The result register gets EXEC from before if this is true.
    saves_exec: Option<bool>,
}

impl Logic {
    pub fn of(opcode: Opcode) -> Option<Self> {
        let mut parts = opcode.name().split('_').skip(1).take_while(|_| opcode.family() == Family::Salu);
        let function: fn(bool, bool) -> Option<bool> = match parts.next()? {
            "mov" => |a, _| Some(a),
            "not" => |a, _| Some(!a),
            "wqm" => |a, _| a.then_some(true),
            "and" => |a, b| Some(a & b),
            "or" => |a, b| Some(a | b),
            "xor" => |a, b| Some(a ^ b),
            "nand" => |a, b| Some(!(a & b)),
            "nor" => |a, b| Some(!(a | b)),
            "xnor" => |a, b| Some(a == b),
            "andn1" => |a, b| Some(!a & b),
            "andn2" => |a, b| Some(a & !b),
            "orn1" => |a, b| Some(!a | b),
            "orn2" => |a, b| Some(a | !b),
            _ => return None,
        };
        Some(Logic { function, saves_exec: opcode.is(Flags::WRITES_EXEC).then(|| parts.next() == Some("saveexec")) })
    }

    fn inputs(self, inst: &Inst, wave_size: u32) -> [Operand; 2] {
        let exec = self.saves_exec.map(|_| Reg::exec(wave_size).into());
        [inst.src(0), exec.or(inst.srcs.get(1).copied()).unwrap_or(Operand::Const(0))]
    }

    /// The result, if it is the same for all values of the unknown inputs.
    fn evaluate(self, [a, b]: [Option<bool>; 2]) -> Option<bool> {
        let results = [(false, false), (false, true), (true, false), (true, true)]
            .map(|(or_a, or_b)| (self.function)(a.unwrap_or(or_a), b.unwrap_or(or_b)));
        results[0].filter(|_| results.iter().all(|&result| result == results[0]))
    }
}

/// Whether lanes may part here: it changes EXEC, or combines it with a condition.
pub(super) fn may_part_lanes(inst: &Inst, logic: Option<Logic>) -> bool {
    let is_exec = |reg: Reg| reg.overlaps(Reg::exec(64));
    inst.writes(64).any(is_exec) || (logic.is_some() && inst.srcs.len() == 2 && inst.source_regs().any(is_exec))
}

/// Steps back over the registers whose bits can reach EXEC. Only those are worth telling lanes apart by.
pub(super) fn step_back_relevant(relevant: &mut RegisterSet, inst: &Inst, logic: Option<Logic>) {
    let exec = Reg::exec(64);
    let matters = logic.is_some() && inst.writes(64).any(|reg| reg.overlaps(exec) || relevant.contains(reg));
    inst.defs.iter().for_each(|&reg| relevant.remove(reg, WHOLE));
    inst.source_regs().filter(|_| matters).for_each(|reg| relevant.insert(reg, WHOLE));
}

impl Lane {
    /// A lane may start out inactive: as a helper, or beyond the end of its workgroup.
    pub fn at_launch(wave_size: u32) -> impl Iterator<Item = Lane> {
        let halves = [false, true].into_iter().take(wave_size as usize / 32);
        halves.flat_map(|is_high| {
            let lane = Lane { known: 0, ones: 0, is_high, holds_scc: false, is_borrowed: false, is_absent: false };
            [false, true].map(|is_absent| Lane { is_absent, ..lane.with(lane.exec(), Some(!is_absent)) })
        })
    }

    pub fn role(self) -> Role {
        match (self.is_active(), self.is_borrowed) {
            (false, _) => Role::Inactive,
            (true, true) => Role::Borrowed,
            (true, false) => Role::Active,
        }
    }

    fn is_active(self) -> bool {
        self.bit(self.exec().into()) == Some(true)
    }

    /// Forgets all but EXEC and these registers.
    pub fn only(self, kept: &RegisterSet) -> Lane {
        let (mut lane, mut rest) = (self, self.known & ((1 << Reg::EXEC_LO.index) - 1));
        while rest != 0 {
            let reg = Reg::new(rest.trailing_zeros() as u16, 1);
            if !kept.contains(reg) {
                lane = lane.with(reg, None);
            }
            rest &= rest - 1;
        }
        lane
    }

    pub fn forget_scc(self) -> Lane {
        Lane { holds_scc: false, ..self }
    }

    /// Whether the lane decides a branch.
    pub fn takes(self, branch: Opcode) -> Option<bool> {
        match branch {
            Opcode::s_cbranch_execz | Opcode::s_cbranch_execnz if self.is_active() => {
                Some(branch == Opcode::s_cbranch_execnz)
            }
            Opcode::s_cbranch_scc0 | Opcode::s_cbranch_scc1 if self.holds_scc => Some(branch == Opcode::s_cbranch_scc1),
            _ => None,
        }
    }

    /// What the lane may be after an instruction at which lanes may part. EXEC is known in each.
    pub fn outcomes(self, inst: &Inst, logic: Option<Logic>, wave_size: u32) -> SmallVec<[Lane; 4]> {
        // Code that sets EXEC from a constant knows that the wave is full, or treats every lane as it treats the active ones.
        let sets_exec = logic.is_some() && inst.defs[0].overlaps(self.exec());
        if self.is_absent && !self.is_borrowed && sets_exec && inst.src(0).constant().is_some() {
            return SmallVec::new();
        }
        let mut lanes: SmallVec<[Lane; 4]> = smallvec![self];
        if let Some(logic) = logic
            && let inputs = logic.inputs(inst, wave_size)
            && logic.evaluate(inputs.map(|input| self.bit(input))).is_none()
        {
            for reg in inputs.into_iter().filter_map(Operand::reg) {
                lanes = lanes.into_iter().flat_map(|lane| lane.cases(reg)).collect();
            }
        }
        let lanes = lanes.into_iter().flat_map(|lane| lane.after(inst, logic, wave_size).cases(self.exec()));
        lanes.map(|lane| Lane { is_absent: lane.is_absent && lane.role() != Role::Active, ..lane }).collect()
    }

    pub fn after(self, inst: &Inst, logic: Option<Logic>, wave_size: u32) -> Lane {
        let mut lane = Lane { holds_scc: self.holds_scc && !inst.opcode.is(Flags::WRITES_SCC), ..self };
        // A comparison gives zero for the lanes that do not take part.
        let compares = inst.opcode.family() == Family::Valu && inst.opcode.results().first() == Some(&Type::Mask);
        for reg in inst.writes(wave_size).filter(|reg| reg.is_scalar()) {
            lane = lane.with(reg, (compares && !self.is_active()).then_some(false));
        }
        let Some(logic) = logic else { return lane };
        let result = logic.evaluate(logic.inputs(inst, wave_size).map(|input| self.bit(input)));
        lane.holds_scc |= result == Some(true) && inst.opcode.is(Flags::WRITES_SCC);
        if logic.saves_exec == Some(true) && inst.src(0).constant().is_some() {
            lane.is_borrowed |= !self.is_active();
        } else if inst.writes(wave_size).any(|reg| reg.overlaps(self.exec())) {
            lane.is_borrowed &= inst.source_regs().all(|reg| reg.overlaps(self.exec()));
        }
        match logic.saves_exec {
            Some(true) => lane.with(inst.defs[0], Some(self.is_active())).with(self.exec(), result),
            Some(false) => lane.with(inst.defs[0], result).with(self.exec(), result),
            None => lane.with(inst.defs[0], result),
        }
    }

    fn exec(self) -> Reg {
        Reg::exec(64).part(self.is_high.into())
    }

    /// The lane itself if its bit in the register is known, and otherwise the lane with each value of the bit.
    fn cases(self, reg: Reg) -> SmallVec<[Lane; 2]> {
        match self.bit(reg.into()) {
            Some(_) => smallvec![self],
            None => smallvec![self.with(reg, Some(true)), self.with(reg, Some(false))],
        }
    }

    fn bit(self, operand: Operand) -> Option<bool> {
        match (operand.reg(), operand.constant()) {
            (Some(reg), _) if reg.is_null() => Some(false),
            (Some(reg), _) => (self.known & self.own_bit(reg) != 0).then_some(self.ones & self.own_bit(reg) != 0),
            (_, Some(0)) => Some(false),
            // The low dword of ones is either a 32-bit constant, or half of a 64-bit one.
            (_, Some(bits)) if bits == u64::MAX || (bits == u32::MAX.into() && !self.is_high) => Some(true),
            _ => None,
        }
    }

    fn with(self, reg: Reg, bit: Option<bool>) -> Lane {
        let all = reg.indices().fold(0, |all, index| all | 1u128.unbounded_shl(index as u32));
        let own = |is_set: bool| if is_set { all & self.own_bit(reg) } else { 0 };
        Lane { known: self.known & !all | own(bit.is_some()), ones: self.ones & !all | own(bit == Some(true)), ..self }
    }

    fn own_bit(self, reg: Reg) -> u128 {
        1u128.unbounded_shl(u32::from(reg.index) + u32::from(self.is_high && reg.dwords == 2))
    }
}
