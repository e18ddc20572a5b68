//! SDWA and DPP: a marker in the field of source 0 says that another word follows, which holds that source.

use super::Slot::{Def, Src};
use super::{Codec, Field, Place, bit};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::{Dpp, Dpp8, Modifiers, Sdwa};
use crate::opcode::{Flags, Format, Opcode, Takes, Type};
use crate::target::{Features, Generation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extension {
    None,
    Sdwa,
    Dpp,
    Dpp8 { fetch_inactive: bool },
}

const DPP8_MARKER: u32 = 233;
const DPP8_FETCH_INACTIVE_MARKER: u32 = 234;
const SDWA_MARKER: u32 = 249;
const DPP_MARKER: u32 = 250;

/// From gfx11 on, the short encodings name 16-bit operands as halves of the first 128 VGPRs.
#[inline]
pub(crate) fn has_half_registers(opcode: Opcode, generation: Generation) -> bool {
    generation >= Generation::Gfx11 && opcode.results().iter().chain(opcode.sources()).any(|ty| ty.is_16_bit())
}

#[inline]
pub(super) fn extension(c: &mut impl Codec, source0: Field, takes: Takes) -> Extension {
    let marker = c.choose(source0, |Inst { mods, .. }| match mods {
        Modifiers { sdwa: Some(_), .. } => SDWA_MARKER,
        Modifiers { dpp: Some(_), .. } => DPP_MARKER,
        Modifiers { dpp8: Some(dpp8), .. } => DPP8_MARKER + u32::from(dpp8.fetch_inactive),
        _ => 0,
    });
    let has_dpp8 = takes.contains(Takes::DPP) && c.generation() >= Generation::Gfx10;
    // A marker that the opcode does not take is left to fail, as a modifier without a field or an unknown source.
    let extension = match marker {
        SDWA_MARKER if takes.contains(Takes::SDWA) => Extension::Sdwa,
        DPP_MARKER if takes.contains(Takes::DPP) => Extension::Dpp,
        DPP8_MARKER | DPP8_FETCH_INACTIVE_MARKER if has_dpp8 => {
            Extension::Dpp8 { fetch_inactive: marker != DPP8_MARKER }
        }
        _ => return Extension::None,
    };
    c.constant(source0, marker);
    extension
}

/// The DPP word, which starts at bit `word`. After a short encoding it also carries `neg` and `abs`.
pub(super) fn lane_fields(c: &mut impl Codec, extension: Extension, word: u32, has_signs: bool) {
    if let Extension::Dpp8 { fetch_inactive } = extension {
        c.modifier(Field(word + 8, 24), |m| &mut m.dpp8.get_or_insert_default().lanes);
        return c.implies(
            |m| m.dpp8.get_or_insert_default().fetch_inactive = fetch_inactive,
            |m| m.dpp8 = m.dpp8.filter(|&rest| rest != Dpp8 { lanes: 0, fetch_inactive }),
        );
    }
    fn dpp(mods: &mut Modifiers) -> &mut Dpp {
        mods.dpp.get_or_insert_default()
    }
    let machine = c.machine();
    c.require("the target lacks this DPP control", |inst| {
        inst.mods.dpp.is_some_and(|dpp| has_control(dpp, inst, machine))
    });
    c.modifier(Field(word + 8, 9), |m| &mut dpp(m).control);
    if machine.generation >= Generation::Gfx10 {
        c.modifier(bit(word + 18), |m| &mut dpp(m).fetch_inactive);
    }
    c.modifier(bit(word + 19), |m| &mut dpp(m).bound_ctrl);
    c.modifier(Field(word + 24, 4), |m| &mut dpp(m).bank_mask);
    c.modifier(Field(word + 28, 4), |m| &mut dpp(m).row_mask);
    c.implies(|_| {}, |m| m.dpp = m.dpp.filter(|&rest| rest != Dpp::default()));
    for source in 0..if has_signs { 2 } else { 0 } {
        c.modifier_part(bit(word + 20 + 2 * source), source, |m| &mut m.neg);
        c.modifier_part(bit(word + 21 + 2 * source), source, |m| &mut m.abs);
    }
}

fn has_control(dpp: Dpp, inst: &Inst, machine: Machine) -> bool {
    let is_rdna = machine.generation >= Generation::Gfx10;
    let is_wide = inst.defs.iter().copied().chain(inst.source_regs()).any(|reg| reg.is_vgpr() && reg.dwords > 1);
    match (dpp.control & !15, dpp.control & 15) {
        (Dpp::ROW_SHARE, _) => is_rdna || machine.target.has(Features::UNIFIED_VGPR_FILE),
        _ if is_wide => false,
        (..Dpp::ROW_SHL, _) | (Dpp::ROW_SHL | Dpp::ROW_SHR | Dpp::ROW_ROR, 1..) | (Dpp::ROW_MIRROR, 0 | 1) => true,
        (Dpp::WAVE_SHL1, 0 | 4 | 8 | 12) | (Dpp::ROW_MIRROR, 2 | 3) => !is_rdna,
        (Dpp::ROW_XMASK, _) => is_rdna,
        _ => false,
    }
}

/// The SDWA word without its operands.
pub(super) fn sdwa_fields(c: &mut impl Codec, format: Format, takes: Takes) {
    fn sdwa(mods: &mut Modifiers) -> &mut Sdwa {
        mods.sdwa.get_or_insert_default()
    }
    let is_gfx8 = c.generation() == Generation::Gfx8;
    if format != Format::Vopc {
        c.modifier(Field(40, 3), |m| &mut sdwa(m).dst);
        c.modifier(Field(43, 2), |m| &mut sdwa(m).unused);
    }
    if format != Format::Vopc || is_gfx8 {
        c.modifier(bit(45), |m| &mut m.clamp);
    }
    if !is_gfx8 && c.type_of(Def(0)).is_float() {
        c.modifier(Field(46, 2), |m| &mut m.omod);
    }
    if c.inst().opcode.is(Flags::TIED) {
        c.require("a tied result must be a whole register", |inst| {
            inst.mods.sdwa.unwrap_or_default().dst == Sdwa::default().dst
        });
    }
    for source in 0..if format == Format::Vop1 { 1 } else { 2 } {
        let byte = 48 + 8 * source;
        c.modifier(Field(byte, 3), |m| &mut sdwa(m).src[source as usize]);
        // v_cndmask_b32 moves floats and integers alike, so it has both kinds of modifier.
        if takes.sign_mask() >> source & 1 == 0 || c.inst().opcode == Opcode::v_cndmask_b32 {
            c.modifier_part(bit(byte + 3), source, |m| &mut sdwa(m).sext);
        }
        c.modifier_part(bit(byte + 4), source, |m| &mut m.neg);
        c.modifier_part(bit(byte + 5), source, |m| &mut m.abs);
    }
    c.implies(|_| {}, |m| m.sdwa = m.sdwa.filter(|&rest| rest != Sdwa::default()));
}

/// From gfx9 on, a bit in the SDWA word says that a source is scalar.
pub(super) fn sdwa_source(c: &mut impl Codec, index: usize, field: Field) {
    let may_be_scalar = c.generation() >= Generation::Gfx9 && c.type_of(Src(index)) != Type::Vgpr;
    let is_scalar = may_be_scalar && c.flag(55 + 8 * index as u32, |inst| !inst.src(index).is_vgpr());
    c.operand(Src(index), if is_scalar { Place::Inline(field) } else { Place::Vgpr(field) });
}
