//! The fields of the vector ALU encodings: VOP1, VOP2, VOPC, VOP3, VOP3P, VINTRP and VINTERP.

use super::Slot::{self, Def, Src};
use super::scalar::unencoded_source;
use super::vector_forms::{Extension, extension, has_half_registers, lane_fields, sdwa_fields, sdwa_source};
use super::{Codec, Field, Place, bit, operand_at};
use crate::inst::Inst;
use crate::modifiers::Omod;
use crate::opcode::{Flags, Format, Opcode, Span, Takes, Type};
use crate::operand::Operand;
use crate::target::{Features, Generation};

const LONG_SOURCES: [Field; 3] = [Field(32, 9), Field(41, 9), Field(50, 9)];

/// VOP1, VOP2 and VOPC.
pub(super) fn short(c: &mut impl Codec, format: Format, takes: Takes) {
    let opcode = c.inst().opcode;
    let extension = if c.has(Src(0)) { extension(c, Field(0, 9), takes) } else { Extension::None };
    let halves = has_half_registers(opcode, c.generation());
    if extension != Extension::None {
        c.words(2);
        require_takes(c, takes, extension == Extension::Sdwa);
    }
    match extension {
        Extension::None => {}
        Extension::Sdwa => sdwa_fields(c, format, takes),
        _ => lane_fields(c, extension, 32, true),
    }
    match c.type_of(Def(0)) {
        Type::None => {}
        Type::Mask => compare_result(c, extension == Extension::Sdwa),
        _ => short_register(c, Def(0), 17, halves),
    }
    match extension {
        _ if !c.has(Src(0)) => return,
        Extension::None => short_source0(c, halves),
        Extension::Sdwa => sdwa_source(c, 0, Field(32, 8)),
        _ => short_register(c, Src(0), 32, halves),
    }
    if format == Format::Vop1 {
        if c.has(Def(1)) {
            c.require("only VGPRs can be swapped", |inst| inst.src(0).is_vgpr());
            c.tied(Def(1), Src(0), 1);
            c.tied(Src(1), Def(0), 1);
        }
        return;
    }
    let vcc = Place::Implied(c.machine().vcc());
    if c.has(Def(1)) {
        c.operand(Def(1), vcc);
    }
    for (index, &ty) in opcode.sources().iter().enumerate().skip(1) {
        match ty {
            Type::Mask => c.operand(Src(index), vcc),
            _ if unencoded_source(c, index) => {}
            _ if extension == Extension::Sdwa => sdwa_source(c, index, Field(9, 8)),
            _ => short_register(c, Src(index), 9, halves),
        }
    }
}

fn compare_result(c: &mut impl Codec, is_sdwa: bool) {
    let machine = c.machine();
    if writes_only_exec(c) {
        c.operand(Def(0), Place::Implied(machine.exec()));
    } else if is_sdwa
        && machine.generation >= Generation::Gfx9
        && c.flag(47, |inst| inst.defs.first() != Some(&machine.vcc()))
    {
        c.operand(Def(0), Place::Scalar(Field(40, 7), 0));
    } else {
        c.operand(Def(0), Place::Implied(machine.vcc()));
    }
}

fn writes_only_exec(c: &impl Codec) -> bool {
    c.inst().opcode.is(Flags::WRITES_EXEC) && c.generation() >= Generation::Gfx10
}

#[inline]
fn short_source0(c: &mut impl Codec, halves: bool) {
    let ty = c.type_of(Src(0));
    if ty == Type::Agpr {
        c.constant(bit(8), 1);
        c.operand(Src(0), Place::Agpr(Field(0, 8)));
    } else if halves && ty.is_16_bit() && c.flag(8, |inst| inst.src(0).is_vgpr()) {
        short_register(c, Src(0), 0, halves);
    } else {
        c.operand(Src(0), Place::Source(Field(0, 9)));
    }
}

/// An eight-bit register field. Where it names half a register, its top bit says which.
#[inline(always)]
fn short_register(c: &mut impl Codec, slot: Slot, lowest: u32, halves: bool) {
    let field = Field(lowest, 8);
    match c.type_of(slot) {
        Type::Scalar => c.operand(slot, Place::Inline(field)),
        Type::Agpr => c.operand(slot, Place::Agpr(field)),
        ty if halves && ty.is_16_bit() => {
            let opsel_bit = if let Src(index) = slot { index as u32 } else { 3 };
            c.modifier_part(bit(lowest + 7), opsel_bit, |m| &mut m.opsel);
            c.operand(slot, Place::Vgpr(Field(lowest, 7)));
        }
        _ => c.operand(slot, Place::Vgpr(field)),
    }
}

fn require_takes(c: &mut impl Codec, takes: Takes, always_clamps: bool) {
    c.require("the opcode does not take one of its modifiers", |&Inst { opcode, ref mods, .. }| {
        (mods.neg | mods.abs | mods.neg_hi) & !takes.sign_mask() == 0
            && (!mods.clamp || always_clamps || takes.contains(Takes::CLAMP))
            && (mods.omod == Omod::None || takes.contains(Takes::OMOD))
            && (mods.opsel == 0 || takes.contains(Takes::OPSEL) && mods.opsel & !opsel_mask(opcode) == 0)
    });
}

/// The bits of `opsel` that mean something to an opcode that takes it.
fn opsel_mask(opcode: Opcode) -> u8 {
    let sources = opcode.sources().iter().take(3).enumerate();
    let operands = sources.chain(opcode.results().iter().take(1).map(|ty| (3, ty)));
    // A tied source goes with the result.
    let operands = operands.filter(|&(index, _)| index != 2 || !opcode.is(Flags::TIED));
    let is_packed = |ty: &Type| matches!(ty, Type::PkI16 | Type::PkF16 | Type::PkF32 | Type::Mix);
    let has_halves = |ty: &Type| ty.is_16_bit() || is_packed(ty) && opcode != Opcode::v_dot2_f16_f16;
    match operands.filter(|(_, ty)| has_halves(ty)).fold(0, |mask, (index, _)| mask | 1 << index) {
        _ if opcode.sources().first() == Some(&Type::Vgpr) => 0b11,
        0 => 0b1111,
        mask => mask,
    }
}

/// The attribute and channel of an interpolation or a parameter load.
pub(super) fn attribute(c: &mut impl Codec, attribute: u32, channel: u32) {
    c.require("there is no such attribute", |inst| inst.mods.attribute <= 32);
    c.modifier(Field(attribute, 6), |m| &mut m.attribute);
    c.modifier(Field(channel, 2), |m| &mut m.channel);
}

/// Which of P10, P20 and P0 `v_interp_mov_f32` reads.
fn interpolation_parameter(c: &mut impl Codec, lowest: u32) {
    c.require("there is no such parameter", |inst| inst.src(0).constant() < Some(3));
    c.operand(Src(0), Place::Number(Field(lowest, 2)));
}

/// VOP3.
pub(super) fn long(c: &mut impl Codec, span: &Span) {
    let opcode = c.inst().opcode;
    c.words(2);
    require_takes(c, span.takes, false);
    c.implies(|m| m.long = span.format != Format::Vop3, |m| m.long = false);
    // An interpolation has its attribute in the first source's field, so the sources move up by one.
    let skipped = u32::from(opcode.is(Flags::INTERPOLATES));
    c.modifier(Field(61 + skipped, 3 - skipped), |m| &mut m.neg);
    c.modifier(Field(59, 2), |m| &mut m.omod);
    if c.generation() > Generation::Gfx7 {
        c.modifier(bit(15), |m| &mut m.clamp);
    }
    long_result(c);
    if c.has(Def(1)) {
        c.operand(Def(1), Place::Scalar(Field(8, 7), 0));
    } else {
        c.modifier(Field(8 + skipped, 3 - skipped), |m| &mut m.abs);
        match c.generation() {
            Generation::Gfx7 => c.modifier(bit(11), |m| &mut m.clamp),
            Generation::Gfx8 => {}
            _ => c.modifier(Field(11, 4), |m| &mut m.opsel),
        }
    }
    if opcode.is(Flags::INTERPOLATES) {
        long_interpolation_sources(c, span.format);
    } else {
        long_sources(c, span.takes);
    }
}

fn long_result(c: &mut impl Codec) {
    let field = Field(0, 8);
    match c.type_of(Def(0)) {
        Type::None => {}
        Type::Mask if writes_only_exec(c) => {
            c.constant(field, c.machine().exec().index.into());
            c.operand(Def(0), Place::Implied(c.machine().exec()));
        }
        Type::Mask | Type::Scalar => c.operand(Def(0), Place::Scalar(field, 0)),
        Type::Agpr => c.operand(Def(0), Place::Agpr(field)),
        _ => c.operand(Def(0), Place::Vgpr(field)),
    }
}

fn long_sources(c: &mut impl Codec, takes: Takes) {
    let (opcode, generation) = (c.inst().opcode, c.generation());
    let may_extend = generation >= Generation::Gfx11 && c.has(Src(0));
    let extension = if may_extend { extension(c, LONG_SOURCES[0], takes - Takes::SDWA) } else { Extension::None };
    if extension != Extension::None {
        c.words(3);
        lane_fields(c, extension, 64, false);
        c.operand(Src(0), Place::Vgpr(Field(64, 8)));
        c.require("with DPP, source 1 must be a VGPR", |inst| {
            inst.src(1).is_vgpr() || inst.src(1) == Operand::Off || generation >= Generation::Gfx11_5
        });
    }
    if opcode.results() == [Type::Scalar] && opcode.sources().len() == 1 {
        c.require("a scalar result needs a scalar source", |inst| !inst.src(0).is_vgpr());
    }
    let selects_lane = opcode.is(Flags::IGNORES_EXEC);
    let has_literal = generation >= Generation::Gfx10 && extension == Extension::None;
    for (index, &ty) in opcode.sources().iter().enumerate().skip((extension != Extension::None).into()) {
        match (LONG_SOURCES.get(index), ty) {
            _ if unencoded_source(c, index) => {}
            (None, _) => c.operand(Src(index), Place::Implied(c.machine().vcc())),
            (Some(&field), Type::Mask) => c.operand(Src(index), Place::Scalar(field, 0)),
            (Some(&field), Type::Agpr) => vector_source(c, index, field, true, 1),
            (Some(&field), Type::Scalar) if index == 1 && selects_lane => c.operand(Src(index), Place::Inline(field)),
            (Some(&field), _) if has_literal => c.operand(Src(index), Place::Source(field)),
            (Some(&field), _) => c.operand(Src(index), Place::Inline(field)),
        }
    }
}

/// A vector register in a nine-bit field.
fn vector_source(c: &mut impl Codec, index: usize, Field(lowest, _): Field, is_agpr: bool, dwords: u8) {
    let field = Field(lowest, 8);
    c.constant(bit(lowest + 8), 1);
    c.tuple(Src(index), dwords, if is_agpr { Place::Agpr(field) } else { Place::Vgpr(field) });
}

fn long_interpolation_sources(c: &mut impl Codec, format: Format) {
    attribute(c, 32, 38);
    if format == Format::Vop3 {
        c.modifier(bit(40), |m| &mut m.high);
    }
    if c.inst().opcode == Opcode::v_interp_mov_f32 {
        return interpolation_parameter(c, 41);
    }
    vector_source(c, 0, LONG_SOURCES[1], false, 1);
    if c.has(Src(1)) && !unencoded_source(c, 1) {
        vector_source(c, 1, LONG_SOURCES[2], false, 1);
    }
}

/// VOP3P.
pub(super) fn packed(c: &mut impl Codec, takes: Takes) {
    let opcode = c.inst().opcode;
    c.words(2);
    if opcode.is(Flags::MFMA) {
        return mfma(c);
    }
    let is_wmma = opcode.is(Flags::WMMA);
    if !is_wmma {
        require_takes(c, takes, false);
    }
    c.modifier(Field(11, 3), |m| &mut m.opsel);
    c.modifier(bit(15), |m| &mut m.clamp);
    c.modifier(Field(61, 3), |m| &mut m.neg);
    let mixes = opcode.sources()[0] == Type::Mix;
    c.modifier(Field(8, 3), |m| if mixes { &mut m.abs } else { &mut m.neg_hi });
    let selected = if takes.contains(Takes::OPSEL) && !is_wmma { opcode.sources().len() } else { 0 };
    for (index, position) in [59, 60, 14].into_iter().enumerate() {
        if index < selected {
            c.modifier_part(bit(position), index as u32, |m| &mut m.opsel_hi);
        } else {
            c.constant(bit(position), 1);
            c.implies(|m| m.opsel_hi |= 1 << index, |m| m.opsel_hi &= !(1 << index));
        }
    }
    if is_wmma {
        return wmma_operands(c);
    }
    let takes_sgprs = c.machine().target.has(Features::UNIFIED_VGPR_FILE);
    c.require("gfx908 cannot move an SGPR to an AGPR", |inst| {
        opcode != Opcode::v_accvgpr_write_b32 || takes_sgprs || !inst.source_regs().any(|reg| reg.is_scalar())
    });
    long_result(c);
    long_sources(c, takes);
}

fn wmma_operands(c: &mut impl Codec) {
    c.require("a matrix cannot be in scalar registers", |inst| inst.source_regs().all(|reg| reg.is_vgpr()));
    let (machine, opcode) = (c.machine(), c.inst().opcode);
    let result = machine.matrix_dwords(opcode, c.type_of(Def(0)), false);
    c.tuple(Def(0), result, Place::Vgpr(Field(0, 8)));
    for (index, field) in LONG_SOURCES.into_iter().enumerate() {
        let dwords = machine.matrix_dwords(opcode, c.type_of(Src(index)), index < 2);
        if index < 2 || opcode.is(Flags::SPARSE) {
            vector_source(c, index, field, false, dwords);
        } else {
            c.tuple(Src(index), dwords, Place::Inline(field));
        }
    }
}

fn mfma(c: &mut impl Codec) {
    let is_agpr = |slot| move |inst: &Inst| operand_at(inst, slot).reg().is_some_and(|reg| reg.is_agpr());
    let is_sparse = c.inst().opcode.is(Flags::SPARSE);
    c.modifier_part(Field(8, 3), 0, |m| &mut m.imm);
    c.modifier_part(Field(11, 4), 4, |m| &mut m.imm);
    if !is_sparse {
        c.modifier_part(Field(61, 3), 8, |m| &mut m.imm);
    }
    let accumulates = !c.machine().target.has(Features::UNIFIED_VGPR_FILE) || c.flag(15, is_agpr(Def(0)));
    c.operand(Def(0), if accumulates { Place::Agpr(Field(0, 8)) } else { Place::Vgpr(Field(0, 8)) });
    for (index, field) in LONG_SOURCES.into_iter().enumerate() {
        let in_agprs =
            if index < 2 { c.flag(59 + index as u32, is_agpr(Src(index))) } else { accumulates && !is_sparse };
        if index < 2 || is_sparse || c.flag(field.0 + 8, |inst| inst.src(index).constant().is_none()) {
            vector_source(c, index, field, in_agprs, c.type_of(Src(index)).dwords(64));
        } else {
            c.operand(Src(index), Place::Inline(field));
        }
    }
}

pub(super) fn vintrp(c: &mut impl Codec) {
    attribute(c, 10, 8);
    c.operand(Def(0), Place::Vgpr(Field(18, 8)));
    if c.inst().opcode == Opcode::v_interp_mov_f32 {
        return interpolation_parameter(c, 0);
    }
    c.operand(Src(0), Place::Vgpr(Field(0, 8)));
    if c.has(Src(1)) {
        unencoded_source(c, 1);
    }
}

pub(super) fn vinterp(c: &mut impl Codec, takes: Takes) {
    c.words(2);
    require_takes(c, takes, false);
    c.modifier(Field(8, 3), |m| &mut m.wait);
    c.modifier(Field(11, 4), |m| &mut m.opsel);
    c.modifier(bit(15), |m| &mut m.clamp);
    c.modifier(Field(61, 3), |m| &mut m.neg);
    c.operand(Def(0), Place::Vgpr(Field(0, 8)));
    for (index, field) in LONG_SOURCES.into_iter().enumerate() {
        vector_source(c, index, field, false, 1);
    }
}
