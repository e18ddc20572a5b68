//! VOPD: two simple vector instructions of a wave32 in one, from gfx11 on.

use super::Slot::{Def, Src};
use super::{Codec, Field, Place, operand_at};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::opcode::{Flags, Opcode, Type};
use crate::operand::Reg;
use crate::target::Generation;

/// The opcodes that can pair, by their number. Those from 16 on can only come second.
const OPCODES: [(u16, Opcode); 17] = [
    (0, Opcode::v_fmac_f32),
    (1, Opcode::v_fmaak_f32),
    (2, Opcode::v_fmamk_f32),
    (3, Opcode::v_mul_f32),
    (4, Opcode::v_add_f32),
    (5, Opcode::v_sub_f32),
    (6, Opcode::v_subrev_f32),
    (7, Opcode::v_mul_legacy_f32),
    (8, Opcode::v_mov_b32),
    (9, Opcode::v_cndmask_b32),
    (10, Opcode::v_max_f32),
    (11, Opcode::v_min_f32),
    (12, Opcode::v_dot2c_f32_f16),
    (13, Opcode::v_dot2_f32_bf16),
    (16, Opcode::v_add_u32),
    (17, Opcode::v_lshlrev_b32),
    (18, Opcode::v_and_b32),
];

impl Opcode {
    /// Whether it can be the second half of a VOPD pair.
    pub fn can_pair(self) -> bool {
        half_number(self).is_some()
    }

    /// Its name as half of a pair, after `v_dual_`.
    pub(crate) fn dual_name(self, machine: Machine) -> &'static str {
        if self == Self::v_dot2_f32_bf16 { "dot2acc_f32_bf16" } else { &self.name_in(machine.dialect)["v_".len()..] }
    }

    pub(crate) fn from_dual_name(mnemonic: &str, machine: Machine) -> Option<Opcode> {
        let name = mnemonic.strip_prefix("v_dual_")?;
        OPCODES.iter().map(|row| row.1).find(|opcode| opcode.dual_name(machine) == name)
    }

    /// Whether it can be either half.
    pub fn can_lead_pair(self) -> bool {
        half_number(self).is_some_and(|number| number < 16)
    }
}

impl Machine {
    pub fn has_pairs(self) -> bool {
        self.generation >= Generation::Gfx11 && self.wave_size == 32
    }
}

fn half_number(opcode: Opcode) -> Option<u16> {
    OPCODES.iter().find(|row| row.1 == opcode).map(|row| row.0)
}

pub(super) fn number(first: Opcode, second: Opcode, machine: Machine) -> Option<u16> {
    (machine.has_pairs() && first.can_lead_pair()).then_some(half_number(first)? << 5 | half_number(second)?)
}

pub(super) fn opcodes(number: u16) -> Option<(Opcode, Opcode)> {
    let opcode = |number| OPCODES.iter().find(|row| row.0 == number).map(|row| row.1);
    Some((opcode(number >> 5)?, opcode(number & 31)?))
}

pub(super) fn walk(c: &mut impl Codec, second: Opcode) {
    let (first, generation) = (c.inst().opcode, c.generation());
    c.words(2);
    c.implies(|m| m.dual = Some(second), |m| m.dual = None);
    c.require("the halves of a pair read the same VGPR bank", |inst| !has_bank_conflict(inst, second, generation));
    c.require("VCC cannot be both a source and the mask of a pair", |inst| {
        let selects = first == Opcode::v_cndmask_b32 || second == Opcode::v_cndmask_b32;
        !selects || [0, first.sources().len()].iter().all(|&index| inst.src(index) != Reg::VCC_LO.into())
    });
    c.tuple(Def(0), 1, Place::Vgpr(Field(56, 8)));
    // The lowest bit of the second result is the opposite of the first's.
    let number = |inst: &Inst, index| operand_at(inst, Def(index)).reg().map_or(0, Reg::number);
    let upper = c.choose(Field(49, 7), |inst| u32::from(number(inst, 1) >> 1));
    c.constant(Field(49, 7), upper);
    c.tuple(Def(1), 1, Place::Implied(Reg::vgpr((upper as u16) << 1 | !number(c.inst(), 0) & 1, 1)));
    sources(c, first, 0, 0);
    sources(c, second, 1, first.sources().len());
}

fn sources(c: &mut impl Codec, opcode: Opcode, half: usize, first_slot: usize) {
    let word = 32 * half as u32;
    for (index, &ty) in opcode.sources().iter().enumerate() {
        let slot = Src(first_slot + index);
        let place = match index {
            0 => Place::Source(Field(word, 9)),
            1 if opcode.is(Flags::LITERAL_MIDDLE) => Place::Literal,
            2 if opcode.is(Flags::LITERAL_LAST) => Place::Literal,
            2 if ty == Type::Mask => Place::Implied(Reg::vcc(32)),
            2 if !opcode.is(Flags::LITERAL_MIDDLE) => return c.tied(slot, Def(half), 1),
            _ => Place::Vgpr(Field(word + 9, 8)),
        };
        c.typed_operand(slot, ty, 1, place);
    }
}

/// Sources 0 and 1 each come from one of four banks, and source 2 from one of two. On gfx12, both halves can
/// read the same register, and two moves can read any.
fn has_bank_conflict(inst: &Inst, second: Opcode, generation: Generation) -> bool {
    let is_gfx12 = generation >= Generation::Gfx12;
    if is_gfx12 && inst.opcode == Opcode::v_mov_b32 && second == Opcode::v_mov_b32 {
        return false;
    }
    let count = inst.opcode.sources().len();
    let vgpr = |index| inst.src(index).reg().filter(|reg| reg.is_vgpr());
    [4, 4, 2].into_iter().take(count).enumerate().any(|(index, banks)| match (vgpr(index), vgpr(count + index)) {
        (Some(x), Some(y)) => x.index % banks == y.index % banks && !(is_gfx12 && x == y),
        _ => false,
    })
}
