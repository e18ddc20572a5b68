//! The modifiers that follow an instruction's operands: flags, and `name:value`.

use super::immediates::{buffer_format, offset, packed};
use super::terms::{choice, list, number};
use super::{Result, fault};
use crate::codec::Bits;
use crate::modifiers::{Dim, Dpp, Modifiers, Sdwa};
use crate::print::names::{ATOMIC_HINTS, DIMS, DPP_CONTROLS, LOAD_HINTS, OMODS, SCOPES, SELECTS, STORE_HINTS, UNUSED};
use crate::target::Generation;

fn dpp(mods: &mut Modifiers) -> &mut Dpp {
    mods.dpp.get_or_insert(Dpp { bound_ctrl: false, ..Dpp::new(0) })
}

fn sdwa(mods: &mut Modifiers) -> &mut Sdwa {
    mods.sdwa.get_or_insert_default()
}

/// Returns false if the term is not a modifier, and so is an operand.
pub fn apply<'a>(term: &'a str, mods: &mut Modifiers, generation: Generation) -> Result<'a, bool> {
    match term.split_once(':').filter(|(name, _)| !name.contains(['[', '(', '|'])) {
        Some((name, value)) => valued(term, name, value, mods, generation).map(|()| true),
        None => Ok(flag(term, mods)),
    }
}

fn flag(name: &str, mods: &mut Modifiers) -> bool {
    let field = match name {
        "clamp" => &mut mods.clamp,
        "high" => &mut mods.high,
        "gds" => &mut mods.gds,
        "offen" => &mut mods.offen,
        "idxen" => &mut mods.idxen,
        "addr64" => &mut mods.addr64,
        "lds" => &mut mods.lds,
        "tfe" => &mut mods.tfe,
        "glc" | "sc0" => &mut mods.cache.glc,
        "slc" | "nt" => &mut mods.cache.slc,
        "dlc" => &mut mods.cache.dlc,
        "scc" | "sc1" => &mut mods.cache.scc,
        "unorm" => &mut mods.unorm,
        "a16" => &mut mods.a16,
        "d16" => &mut mods.d16,
        "lwe" => &mut mods.lwe,
        "r128" => &mut mods.r128,
        "done" => &mut mods.done,
        "vm" => &mut mods.valid_mask,
        "compr" => &mut mods.compressed,
        "row_en" => &mut mods.row,
        "da" => return mods.dim.put(Dim::D1Array as u32),
        _ => return dpp_control(name, 0).map(|control| dpp(mods).control = control).is_some(),
    };
    *field = true;
    true
}

fn dpp_control(name: &str, operand: u16) -> Option<u16> {
    let name = if name == "row_newbcast" { "row_share" } else { name };
    let (_, first, operands) = DPP_CONTROLS.iter().find(|control| control.0 == name && control.2.contains(&operand))?;
    Some(first + operand - operands.start)
}

fn items(value: &str, width: u32) -> Result<'_, u32> {
    list(value).map_or_else(|| fault(value, "expected a list in brackets"), |items| packed(items, width))
}

fn select<'a>(field: &mut impl Bits, value: &'a str, names: &[&str]) -> Result<'a, ()> {
    choice(value, names).map(|index| _ = field.put(index as u32))
}

fn valued<'a>(
    term: &'a str,
    name: &'a str,
    value: &'a str,
    mods: &mut Modifiers,
    generation: Generation,
) -> Result<'a, ()> {
    match name {
        "mul" | "div" => select(&mut mods.omod, term, &OMODS)?,
        "op_sel" => mods.opsel = items(value, 1)? as u8,
        "op_sel_hi" => mods.opsel_hi = items(value, 1)? as u8,
        "neg_lo" => mods.neg = items(value, 1)? as u8,
        "neg_hi" => mods.neg_hi = items(value, 1)? as u8,
        "index_key" => mods.opsel = number(value)?,
        "cbsz" => mods.imm |= u32::from(number::<u8>(value)?),
        "abid" => mods.imm |= u32::from(number::<u8>(value)?) << 4,
        "blgp" => mods.imm |= u32::from(number::<u8>(value)?) << 8,
        "neg" => mods.imm |= items(value, 1)? << 8,
        "dst_sel" => select(&mut sdwa(mods).dst, value, &SELECTS)?,
        "dst_unused" => select(&mut sdwa(mods).unused, value, &UNUSED)?,
        "src0_sel" => select(&mut sdwa(mods).src[0], value, &SELECTS)?,
        "src1_sel" => select(&mut sdwa(mods).src[1], value, &SELECTS)?,
        "quad_perm" => dpp(mods).control = items(value, 2)? as u16 & 0xff,
        "row_mask" => dpp(mods).row_mask = number(value)?,
        "bank_mask" => dpp(mods).bank_mask = number(value)?,
        // Older tools wrote `bound_ctrl:0` for the same thing.
        "bound_ctrl" => dpp(mods).bound_ctrl = true,
        "dpp8" => mods.dpp8.get_or_insert_default().lanes = items(value, 3)?,
        "fi" => match &mut mods.dpp8 {
            Some(dpp8) => dpp8.fetch_inactive = value != "0",
            None => dpp(mods).fetch_inactive = value != "0",
        },
        "offset" | "offset0" => mods.offset = offset(value)?,
        "offset1" => mods.offset1 = number(value)?,
        "format" => mods.format = buffer_format(value, generation)?,
        "th" => mods.cache.temporal_hint = temporal_hint(value)?,
        "scope" => mods.cache.scope = choice(value, &SCOPES)? as u8,
        "dmask" => mods.dmask = number(value)?,
        "dim" => select(&mut mods.dim, value.trim_start_matches("SQ_RSRC_IMG_"), &DIMS)?,
        "wait_exp" | "wait_vdst" | "wait_va_vdst" => mods.wait = number(value)?,
        "wait_vm_vsrc" => mods.skip_vsrc_wait = value != "0",
        _ => match number(value).ok().and_then(|operand| dpp_control(name, operand)) {
            Some(control) => dpp(mods).control = control,
            None => return fault(term, format!("there is no modifier `{term}`")),
        },
    }
    Ok(())
}

fn temporal_hint(text: &str) -> Result<'_, u8> {
    let kinds = [("TH_LOAD_", &LOAD_HINTS), ("TH_STORE_", &STORE_HINTS), ("TH_ATOMIC_", &ATOMIC_HINTS)];
    match kinds.into_iter().find_map(|(prefix, names)| Some((text.strip_prefix(prefix)?, names))) {
        Some(("BYPASS", _)) => Ok(3),
        Some((hint, names)) => choice(hint, names).map(|index| index as u8),
        None => fault(text, "there is no such temporal hint"),
    }
}
