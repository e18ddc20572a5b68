//! The fields of the memory encodings other than images: DS, buffers, flat memory, parameter loads and exports.

use super::Slot::{self, Def, Src};
use super::registers::null_code;
use super::vector::attribute;
use super::{Codec, Field, Place, bit, operand_at};
use crate::inst::Inst;
use crate::modifiers::Cache;
use crate::modifiers::export_target::{DUAL_SOURCE0, MRT0, MRTZ, NULL, PARAM0, POS0, PRIMITIVE};
use crate::opcode::{Dialect, Flags, Format, Opcode};
use crate::operand::{Operand, Reg};
use crate::target::{Features, Generation};

/// Where an encoding has its cache bits.
#[derive(Clone, Copy)]
pub(super) struct CacheBits {
    pub glc: u32,
    pub slc: Option<u32>,
    pub dlc: Option<u32>,
    /// Used on gfx90a and gfx942 only.
    pub scc: Option<u32>,
}

impl CacheBits {
    pub const fn glc(glc: u32) -> Self {
        Self { glc, slc: None, dlc: None, scc: None }
    }

    pub const fn gcn(glc: u32, slc: u32, scc: u32) -> Self {
        Self { glc, slc: Some(slc), dlc: None, scc: Some(scc) }
    }

    pub const fn rdna(glc: u32, slc: u32, dlc: u32) -> Self {
        Self { glc, slc: Some(slc), dlc: Some(dlc), scc: None }
    }
}

/// Returns false for an atomic that does not ask for the old value.
pub(super) fn cache_policy(c: &mut impl Codec, bits: CacheBits) -> bool {
    if let Some(position) = bits.slc {
        c.modifier(bit(position), |m| &mut m.cache.slc);
    }
    if let Some(position) = bits.dlc {
        c.modifier(bit(position), |m| &mut m.cache.dlc);
    }
    if let Some(position) = bits.scc.filter(|_| has_agpr_data(c)) {
        c.modifier(bit(position), |m| &mut m.cache.scc);
    }
    if c.inst().opcode.is_atomic() {
        return c.flag(bits.glc, |inst| !inst.defs.is_empty());
    }
    c.modifier(bit(bits.glc), |m| &mut m.cache.glc);
    true
}

/// Returns false for an atomic that does not ask for the old value.
pub(super) fn gfx12_cache_policy(c: &mut impl Codec, scope: Field, hint: Field) -> bool {
    c.require("the temporal hint is reserved", |inst| match inst.mods.cache.temporal_hint {
        4.. if inst.opcode.is_atomic() => inst.defs.is_empty(),
        hint => hint < 7 || inst.opcode.is(Flags::STORE),
    });
    c.modifier(scope, |m| &mut m.cache.scope);
    if c.inst().opcode.is_atomic() {
        c.modifier_part(Field(hint.0 + 1, hint.1 - 1), 1, |m| &mut m.cache.temporal_hint);
        return c.flag(hint.0, |inst| !inst.defs.is_empty());
    }
    c.modifier(hint, |m| &mut m.cache.temporal_hint);
    true
}

pub(super) fn gfx12_vector_cache_policy(c: &mut impl Codec) -> bool {
    gfx12_cache_policy(c, Field(50, 2), Field(52, 3))
}

pub(super) fn has_agpr_data(c: &impl Codec) -> bool {
    c.machine().target.has(Features::UNIFIED_VGPR_FILE)
}

/// The register file of an instruction's data. Where that can be the AGPRs, the bit at `position` says so.
pub(super) fn data_file(c: &mut impl Codec, position: u32) -> fn(Field) -> Place {
    let uses_agprs = |inst: &Inst| inst.defs.iter().copied().chain(inst.source_regs()).any(|reg| reg.is_agpr());
    if has_agpr_data(c) && c.flag(position, uses_agprs) { Place::Agpr } else { Place::Vgpr }
}

/// The one register field that buffers and images have for both what they store and what they load.
pub(super) fn shared_data(c: &mut impl Codec, stored: Slot, dwords: u8, place: Place, returns: bool) {
    let opcode = c.inst().opcode;
    if !c.has(stored) {
        return c.tuple(Def(0), dwords, place);
    }
    c.tuple(stored, dwords, place);
    if returns && opcode.is_atomic() {
        c.tied(Def(0), stored, if opcode.is(Flags::COMPARE_SWAP) { dwords.div_ceil(2) } else { dwords });
    }
}

fn absent_vgpr(c: &mut impl Codec, field: Field) {
    let filler = c.choose(field, |inst| inst.mods.filler.into());
    c.constant(field, filler);
    c.implies(|m| m.filler = filler as u8, |m| m.filler = 0);
}

pub(super) fn ds(c: &mut impl Codec) {
    let (opcode, generation) = (c.inst().opcode, c.generation());
    c.words(2);
    if opcode.is(Flags::TWO_OFFSETS) {
        c.modifier(Field(0, 8), |m| &mut m.offset);
        c.modifier(Field(8, 8), |m| &mut m.offset1);
    } else {
        c.modifier(Field(0, 16), |m| &mut m.offset);
    }
    let moves_between_lanes = matches!(opcode, Opcode::ds_permute_b32 | Opcode::ds_bpermute_b32);
    match generation {
        _ if !opcode.is(Flags::GDS_ONLY) && (has_agpr_data(c) || moves_between_lanes) => {}
        Generation::Gfx8 | Generation::Gfx9 => c.modifier(bit(16), |m| &mut m.gds),
        Generation::Gfx12 => {}
        _ => c.modifier(bit(17), |m| &mut m.gds),
    }
    c.require("the opcode works only on GDS", |inst| inst.mods.gds || !opcode.is(Flags::GDS_ONLY));
    let data = data_file(c, 25);
    let [_, first, second] = c.machine().ds_source_order(opcode);
    for (slot, place) in [
        (Def(0), data(Field(56, 8))),
        (Src(0), Place::Vgpr(Field(32, 8))),
        (Src(first), data(Field(40, 8))),
        (Src(second), data(Field(48, 8))),
    ] {
        if c.has(slot) {
            c.operand(slot, place);
        }
    }
}

/// Where the fields of a buffer instruction lie.
struct BufferFields {
    offset: Field,
    offen: u32,
    idxen: u32,
    tfe: u32,
    format: Field,
    address: Field,
    data: Field,
    descriptor: Place,
}

const GFX7_BUFFER: BufferFields = BufferFields {
    offset: Field(0, 12),
    offen: 12,
    idxen: 13,
    tfe: 55,
    format: Field(19, 7),
    address: Field(32, 8),
    data: Field(40, 8),
    descriptor: Place::Scalar(Field(48, 5), 2),
};
const GFX11_BUFFER: BufferFields = BufferFields { offen: 54, idxen: 55, tfe: 53, ..GFX7_BUFFER };
const GFX12_BUFFER: BufferFields = BufferFields {
    offset: Field(72, 23),
    offen: 62,
    idxen: 63,
    tfe: 22,
    format: Field(55, 7),
    address: Field(64, 8),
    data: Field(32, 8),
    descriptor: Place::Scalar(Field(41, 7), 0),
};

/// MUBUF and MTBUF.
pub(super) fn buffer(c: &mut impl Codec, format: Format) {
    let (generation, typed) = (c.generation(), format == Format::Mtbuf);
    c.words(if generation == Generation::Gfx12 { 3 } else { 2 });
    let (fields, returns) = match generation {
        Generation::Gfx7 => (&GFX7_BUFFER, cache_policy(c, CacheBits::gcn(14, 54, 0))),
        Generation::Gfx8 | Generation::Gfx9 if typed => (&GFX7_BUFFER, cache_policy(c, CacheBits::gcn(14, 54, 53))),
        Generation::Gfx8 | Generation::Gfx9 => (&GFX7_BUFFER, cache_policy(c, CacheBits::gcn(14, 17, 15))),
        Generation::Gfx10 | Generation::Gfx10_3 => (&GFX7_BUFFER, cache_policy(c, CacheBits::rdna(14, 54, 15))),
        Generation::Gfx11 | Generation::Gfx11_5 => (&GFX11_BUFFER, cache_policy(c, CacheBits::rdna(14, 12, 13))),
        Generation::Gfx12 => (&GFX12_BUFFER, gfx12_vector_cache_policy(c)),
    };
    let (opcode, has_scopes) = (c.inst().opcode, c.machine().dialect == Dialect::Gfx942);
    if !c.has(Src(0)) {
        return c.require("the opcode has no such cache policy", |inst| {
            inst.mods.cache == Cache::default() || has_scopes && !inst.mods.cache.slc
        });
    }
    c.require("before gfx11, a buffer atomic has no DLC", |inst| {
        !(inst.mods.cache.dlc && opcode.is_atomic() && generation < Generation::Gfx11)
    });
    if typed {
        c.modifier(fields.format, |m| &mut m.format);
    } else if generation == Generation::Gfx12 {
        c.constant(fields.format, 1);
    } else if generation < Generation::Gfx11 && opcode.is(Flags::LOADS_TO_LDS) {
        c.modifier(bit(16), |m| &mut m.lds);
    }
    buffer_address(c, fields);
    if opcode == Opcode::buffer_store_lds_dword {
        return c.constant(bit(16), 1);
    }
    if c.inst().mods.lds {
        return;
    }
    if !has_agpr_data(c) && !typed && !c.has(Src(3)) {
        c.modifier(bit(fields.tfe), |m| &mut m.tfe);
    }
    let dwords = c.machine().buffer_data_dwords(opcode);
    let place = data_file(c, 55)(fields.data);
    shared_data(c, Src(3), dwords + u8::from(c.inst().mods.tfe), place, returns);
}

fn buffer_address(c: &mut impl Codec, fields: &BufferFields) {
    c.modifier(fields.offset, |m| &mut m.offset);
    if c.generation() == Generation::Gfx7 {
        c.modifier(bit(15), |m| &mut m.addr64);
    }
    if c.has(Src(1)) && !c.inst().mods.addr64 {
        c.modifier(bit(fields.offen), |m| &mut m.offen);
        c.modifier(bit(fields.idxen), |m| &mut m.idxen);
    }
    c.operand(Src(0), fields.descriptor);
    let mods = &c.inst().mods;
    let dwords = u8::from(mods.offen) + u8::from(mods.idxen) + 2 * u8::from(mods.addr64);
    if dwords > 0 {
        c.tuple(Src(1), dwords, Place::Vgpr(fields.address));
    } else {
        absent_vgpr(c, fields.address);
    }
    if c.generation() < Generation::Gfx12 {
        return c.operand(Src(2), Place::Inline(Field(56, 8)));
    }
    // gfx12 has no constants here, but NULL does for zero.
    let (field, null) = (Field(0, 7), null_code(c.machine()));
    if c.choose(field, |inst| if inst.src(2) == Operand::Const(0) { null } else { 0 }) == null {
        c.constant(field, null);
        c.operand(Src(2), Place::Number(Field(0, 0)));
    } else {
        c.operand(Src(2), Place::Scalar(field, 0));
    }
}

/// FLAT, GLOBAL and SCRATCH.
pub(super) fn flat(c: &mut impl Codec, format: Format) {
    let generation = c.generation();
    let is_gfx12 = generation == Generation::Gfx12;
    c.words(if is_gfx12 { 3 } else { 2 });
    let returns = match generation {
        Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => cache_policy(c, CacheBits::gcn(16, 17, 25)),
        Generation::Gfx10 | Generation::Gfx10_3 => cache_policy(c, CacheBits::rdna(16, 17, 12)),
        Generation::Gfx11 | Generation::Gfx11_5 => cache_policy(c, CacheBits::rdna(14, 15, 13)),
        Generation::Gfx12 => gfx12_vector_cache_policy(c),
    };
    if !c.inst().opcode.sources().is_empty() {
        flat_offset(c, format);
    }
    flat_address(c, format);
    let has_lds_bit =
        (Generation::Gfx9..Generation::Gfx11).contains(&generation) && c.machine().dialect != Dialect::Gfx942;
    if has_lds_bit && c.inst().opcode.is(Flags::LOADS_TO_LDS) {
        c.modifier(bit(13), |m| &mut m.lds);
    }
    let data = data_file(c, 55);
    if c.has(Def(0)) && returns && !c.inst().mods.lds {
        let (opcode, ty) = (c.inst().opcode, c.type_of(Def(0)));
        let dwords = if opcode.is(Flags::WMMA) { c.machine().matrix_dwords(opcode, ty, true) } else { ty.dwords(64) };
        c.tuple(Def(0), dwords, data(Field(if is_gfx12 { 32 } else { 56 }, 8)));
    }
    if c.has(Src(2)) {
        c.operand(Src(2), data(Field(if is_gfx12 { 55 } else { 40 }, 8)));
    }
}

fn flat_offset(c: &mut impl Codec, format: Format) {
    let width = match c.generation() {
        Generation::Gfx7 | Generation::Gfx8 => return,
        // gfx10.1 has the field but ignores it.
        Generation::Gfx10 if format == Format::Flat => return,
        Generation::Gfx10 | Generation::Gfx10_3 => 12,
        Generation::Gfx9 | Generation::Gfx11 | Generation::Gfx11_5 => 13,
        Generation::Gfx12 => return c.signed_offset(Field(72, 24)),
    };
    if format == Format::Flat {
        c.modifier(Field(0, width - 1), |m| &mut m.offset);
    } else {
        c.signed_offset(Field(0, width));
    }
}

fn flat_address(c: &mut impl Codec, format: Format) {
    /// No base up to gfx9; on gfx10.3, a scratch access with neither base nor address.
    const OLD_OFF: u32 = 0x7f;
    let machine = c.machine();
    let (base, address, address_enable) = match machine.dialect {
        Dialect::Gfx12 => (Field(0, 7), Field(64, 8), Some(49)),
        Dialect::Gfx11 | Dialect::Gfx115 => (Field(48, 7), Field(32, 8), Some(55)),
        dialect => (Field(48, 7), Field(32, 8), (dialect == Dialect::Gfx942).then_some(13)),
    };
    let is_off = |inst: &Inst, index| operand_at(inst, Src(index)) == Operand::Off;
    let off = if machine.generation >= Generation::Gfx10 { null_code(machine) } else { OLD_OFF };
    let can_omit_both = format == Format::Scratch && machine.generation == Generation::Gfx10_3;
    let base_code = c.choose(base, |inst| match (is_off(inst, 0), is_off(inst, 1)) {
        (true, true) if can_omit_both => OLD_OFF,
        (_, true) => off,
        _ => 0,
    });
    let omits_both = can_omit_both && base_code == OLD_OFF;
    let has_base = c.has(Src(1)) && base_code != off && !omits_both;
    c.require("EXEC cannot be a base address", |inst| {
        inst.src(1).reg().is_none_or(|base| !base.overlaps(Reg::exec(64)))
    });
    if has_base {
        c.operand(Src(1), Place::Scalar(base, 0));
    } else if format != Format::Flat || machine.generation >= Generation::Gfx10 {
        c.constant(base, base_code);
    }
    let dwords = match (format, address_enable) {
        _ if !c.has(Src(0)) => 0,
        (Format::Scratch, Some(position)) => c.flag(position, |inst| !is_off(inst, 0)).into(),
        (Format::Scratch, None) => (!has_base && !omits_both).into(),
        _ => 2 - u8::from(has_base),
    };
    if dwords > 0 {
        c.tuple(Src(0), dwords, Place::Vgpr(address));
    } else {
        absent_vgpr(c, address);
    }
}

pub(super) fn parameter_load(c: &mut impl Codec) {
    c.operand(Def(0), Place::Vgpr(Field(0, 8)));
    if c.inst().opcode == Opcode::lds_param_load {
        attribute(c, 10, 8);
    }
    c.modifier(Field(16, 4), |m| &mut m.wait);
    if c.generation() == Generation::Gfx12 {
        c.modifier(bit(23), |m| &mut m.skip_vsrc_wait);
    }
}

pub(super) fn export(c: &mut impl Codec) {
    c.words(2);
    c.modifier(Field(0, 4), |m| &mut m.dmask);
    c.modifier(Field(4, 6), |m| &mut m.export_target);
    c.modifier(bit(11), |m| &mut m.done);
    if c.generation() >= Generation::Gfx11 {
        c.modifier(bit(13), |m| &mut m.row);
    } else {
        c.modifier(bit(10), |m| &mut m.compressed);
        c.modifier(bit(12), |m| &mut m.valid_mask);
    }
    let (mods, generation) = (c.inst().mods, c.generation());
    c.require("the target has no such export target", |_| has_export_target(mods.export_target, generation));
    c.require("a compressed export has its channels in pairs", |_| {
        !mods.compressed || matches!(mods.dmask, 0 | 3 | 12 | 15)
    });
    for index in 0..4 {
        let field = Field(32 + 8 * index, 8);
        let channels = if mods.compressed { 3 << (2 * index) } else { 1 << index };
        if mods.dmask & channels != 0 {
            c.operand(Src(index as usize), Place::Vgpr(field));
        } else {
            absent_vgpr(c, field);
        }
    }
}

fn has_export_target(target: u8, generation: Generation) -> bool {
    const POS4: u8 = POS0 + 4;
    match target {
        MRT0..=MRTZ | POS0..POS4 => true,
        NULL | PARAM0.. => generation < Generation::Gfx11,
        POS4 | PRIMITIVE => generation >= Generation::Gfx10,
        _ => generation >= Generation::Gfx11 && (DUAL_SOURCE0..DUAL_SOURCE0 + 2).contains(&target),
    }
}
