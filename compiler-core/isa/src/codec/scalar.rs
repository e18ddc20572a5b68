//! The fields of the scalar encodings: SOP1, SOP2, SOPC, SOPK, SOPP and SMEM.

use super::Slot::{Def, Src};
use super::memory::{CacheBits, cache_policy, gfx12_cache_policy};
use super::registers::null_code;
use super::{Codec, Field, Place, bit};
use crate::opcode::Opcode::{s_cbranch_join, s_movrels_b32, s_movrels_b64, s_rfe_b64, s_set_gpr_idx_on, s_setpc_b64};
use crate::opcode::{Flags, Format, Type};
use crate::operand::{LITERAL_CODE, Operand, Reg};
use crate::target::Generation;

const SDST: Place = Place::Scalar(Field(16, 7), 0);
const SIMM16: Field = Field(0, 16);

pub(super) fn alu(c: &mut impl Codec, format: Format) {
    let opcode = c.inst().opcode;
    if c.has(Def(0)) {
        c.operand(Def(0), SDST);
    }
    let needs_register = matches!(opcode, s_setpc_b64 | s_rfe_b64 | s_cbranch_join | s_movrels_b32 | s_movrels_b64);
    let mut fields = [Field(0, 8), Field(8, 8)].into_iter();
    for index in 0..opcode.sources().len() {
        if !unencoded_source(c, index)
            && let Some(field) = fields.next()
        {
            c.operand(Src(index), if needs_register { Place::Scalar(field, 0) } else { Place::Source(field) });
        }
    }
    if format == Format::Sop1 && opcode.is(Flags::LOAD) {
        // The message of s_sendmsg_rtn.
        c.modifier(Field(0, 8), |m| &mut m.imm);
    } else if opcode == s_set_gpr_idx_on {
        c.modifier(Field(8, 4), |m| &mut m.imm);
    }
}

/// Walks a source if it has no field because it is tied or always a literal.
#[inline(always)]
pub(super) fn unencoded_source(c: &mut impl Codec, index: usize) -> bool {
    c.inst().opcode.is(Flags::TIED | Flags::LITERAL_LAST | Flags::LITERAL_MIDDLE) && tied_or_literal(c, index)
}

fn tied_or_literal(c: &mut impl Codec, index: usize) -> bool {
    let opcode = c.inst().opcode;
    let is_last = index + 1 == opcode.sources().len();
    if is_last && opcode.is(Flags::TIED) {
        c.tied(Src(index), Def(0), c.type_of(Src(index)).dwords(c.machine().wave_size));
    } else if is_last && opcode.is(Flags::LITERAL_LAST) || index == 1 && opcode.is(Flags::LITERAL_MIDDLE) {
        c.operand(Src(index), Place::Literal);
    } else {
        return false;
    }
    true
}

pub(super) fn sopk(c: &mut impl Codec) {
    c.modifier(SIMM16, |m| &mut m.imm);
    if c.has(Def(0)) {
        c.operand(Def(0), SDST);
    }
    if c.has(Src(0)) && !unencoded_source(c, 0) {
        c.operand(Src(0), SDST);
    }
}

pub(super) fn sopp(c: &mut impl Codec) {
    if !c.inst().opcode.is(Flags::NO_IMMEDIATE) {
        c.modifier(SIMM16, |m| &mut m.imm);
    }
}

pub(super) fn smem(c: &mut impl Codec) {
    let generation = c.generation();
    c.require("scalar memory cannot move M0 or EXEC", |inst| {
        let mut data = inst.defs.iter().copied().chain(inst.src(2).reg());
        !data.any(|reg| reg.overlaps(Reg::M0) || reg.overlaps(Reg::exec(64)))
    });
    if generation == Generation::Gfx7 {
        return smrd(c);
    }
    c.words(2);
    let returns = match generation {
        _ if !c.inst().opcode.is(Flags::LOAD | Flags::STORE) => true,
        Generation::Gfx12 => gfx12_cache_policy(c, Field(21, 2), Field(23, 2)),
        Generation::Gfx11 | Generation::Gfx11_5 => cache_policy(c, CacheBits { dlc: Some(13), ..CacheBits::glc(14) }),
        Generation::Gfx10 | Generation::Gfx10_3 => cache_policy(c, CacheBits { dlc: Some(14), ..CacheBits::glc(16) }),
        _ => cache_policy(c, CacheBits::glc(16)),
    };
    let data = Field(6, 7);
    if c.inst().opcode.is(Flags::IMMEDIATE_DATA) {
        c.modifier(if generation == Generation::Gfx12 { Field(6, 5) } else { data }, |m| &mut m.imm);
    } else if c.has(Src(2)) {
        c.operand(Src(2), Place::Scalar(data, 0));
        if returns && c.has(Def(0)) {
            c.tied(Def(0), Src(2), c.type_of(Def(0)).dwords(64));
        }
    } else if c.has(Def(0)) {
        c.operand(Def(0), Place::Scalar(data, 0));
    }
    if c.has(Src(0)) {
        c.operand(Src(0), Place::Scalar(Field(0, 6), 1));
    }
    if c.has(Src(1)) {
        smem_offsets(c);
    }
}

fn smem_offsets(c: &mut impl Codec) {
    const SOFFSET: Field = Field(57, 7);
    let generation = c.generation();
    if generation >= Generation::Gfx10 {
        let null = null_code(c.machine());
        if c.choose(SOFFSET, |inst| if inst.src(1) == Operand::Off { null } else { 0 }) == null {
            c.constant(SOFFSET, null);
        } else {
            c.operand(Src(1), Place::Scalar(SOFFSET, 0));
        }
        return smem_immediate(c);
    }
    let has_both = generation == Generation::Gfx9
        && c.flag(14, |inst| inst.src(1) != Operand::Off && (inst.mods.offset != 0 || inst.mods.long));
    if has_both {
        c.implies(|m| m.long = true, |m| m.long = false);
        c.operand(Src(1), Place::Scalar(SOFFSET, 0));
    }
    if c.flag(17, |inst| has_both || inst.src(1) == Operand::Off) {
        smem_immediate(c);
    } else if !has_both {
        c.operand(Src(1), Place::Scalar(Field(32, 7), 0));
    }
}

/// An offset into a buffer cannot be negative.
fn smem_immediate(c: &mut impl Codec) {
    let width = if c.generation() == Generation::Gfx12 { 24 } else { 21 };
    if c.generation() == Generation::Gfx8 || c.type_of(Src(0)) == Type::B128 {
        c.modifier(Field(32, width - 1), |m| &mut m.offset);
    } else {
        c.signed_offset(Field(32, width));
    }
}

/// gfx7's scalar loads, whose constant offsets count dwords.
fn smrd(c: &mut impl Codec) {
    const OFFSET: Field = Field(0, 8);
    if c.has(Def(0)) {
        c.operand(Def(0), Place::Scalar(Field(15, 7), 0));
    }
    if !c.has(Src(0)) {
        return;
    }
    c.operand(Src(0), Place::Scalar(Field(9, 6), 1));
    let literal = u32::from(LITERAL_CODE);
    let is_short = c.choose(bit(8), |inst| (inst.src(1) == Operand::Off && inst.mods.offset < 1024).into()) == 1;
    if is_short {
        c.constant(bit(8), 1);
        c.modifier_part(OFFSET, 2, |m| &mut m.offset);
    } else if c.choose(OFFSET, |inst| if inst.src(1) == Operand::Off { literal } else { 0 }) == literal {
        c.words(2);
        c.constant(OFFSET, literal);
        c.modifier_part(Field(32, 29), 2, |m| &mut m.offset);
    } else {
        c.operand(Src(1), Place::Scalar(OFFSET, 0));
    }
}
