//! Lets vector instructions read bytes, halves and other lanes where they lie, and do two half-float operations at once.
//!
//! Rewrites the forms that `patterns` found. The shifts, masks and conversions that this makes unnecessary are still
//! emitted, and go as dead code.

mod mixed;
mod packed;

use wavescope_ir::{Alu, Body, Effect, Op, Subgroup, Type, Value};
use wavescope_isa::Opcode::*;
use wavescope_isa::{Family, Format, Omod, Sdwa, Select, Takes, is_inline_constant};

use self::packed::Pairing;
use super::banks::Banks;
use super::form::{Form, Half, Source};
use super::patterns::Cover;
use crate::config::Config;

/// Some bits of the register that holds a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    whole: Value,
    select: Select,
    is_signed: bool,
}

pub fn refine(body: &Body, banks: &Banks, config: &Config, uses: &[u32], covers: &mut [Cover]) {
    let (pairing, same_lanes_since) = (Pairing::default(), Value(0));
    let mut refiner = Refiner { body, banks, config, uses, covers, pairing, same_lanes_since };
    for value in body.values() {
        match (&refiner.covers[value.index()], body[value].op) {
            (Cover::Single(form), _) if form.opcode.family() == Family::Valu => refiner.refine(value),
            (_, Op::Alu(_) | Op::Const(_) | Op::Extract(_) | Op::Subgroup(Subgroup::QuadPermute(_))) => {}
            (_, op) => {
                refiner.same_lanes_since = value;
                if op.effect() == Effect::Control {
                    refiner.pairing.end_block();
                }
            }
        }
    }
}

struct Refiner<'a> {
    body: &'a Body,
    banks: &'a Banks,
    config: &'a Config,
    uses: &'a [u32],
    covers: &'a mut [Cover],
    pairing: Pairing,
    /// No lane has been switched on or off after this instruction.
    same_lanes_since: Value,
}

impl Refiner<'_> {
    fn form(&self, value: Value) -> Option<&Form> {
        if let Cover::Single(form) = &self.covers[value.index()] { Some(form) } else { None }
    }

    fn refine(&mut self, value: Value) {
        if self.body[value].ty == Type::B16 && self.pair_up(value) {
            return;
        }
        let Some(form) = self.form(value) else { return };
        let plain_half = |source| if let Source::Value(value) = source { Some(self.half(value)) } else { None };
        self.covers[value.index()] = match (form.opcode, &form.sources[..]) {
            (v_pack_b32_f16, &[low, high]) if form.neg | form.abs == 0 => match [low, high].map(plain_half) {
                [Some(low), Some(high)] if low.whole == high.whole && high.is_high && !low.is_high => {
                    Cover::Same(low.whole)
                }
                [Some(low), Some(high)] => Cover::Packed([low, high]),
                _ => return,
            },
            _ => match self
                .with_mixed_precision(value, form)
                .or_else(|| self.with_parts(form))
                .or_else(|| self.with_dpp(form))
            {
                Some(form) => Cover::Single(form),
                None => return,
            },
        };
    }

    fn with_parts(&self, form: &Form) -> Option<Form> {
        let parts = [0, 1, 2].map(|index| form.sources.get(index).and_then(|&source| self.part(source)));
        if parts == [None; 3] {
            return None;
        }
        self.byte_conversion(form, parts[0])
            .or_else(|| self.with_opsel(form, parts))
            .or_else(|| self.with_sdwa(form, parts))
    }

    /// A short instruction can take its first source from another lane, if all its sources are in VGPRs.
    fn with_dpp(&self, form: &Form) -> Option<Form> {
        let permuted = |&source: &Source| match source {
            Source::Value(value) if value > self.same_lanes_since => match self.body[value].op {
                Op::Subgroup(Subgroup::QuadPermute(pattern)) => Some((self.body.args(value)[0], pattern)),
                _ => None,
            },
            _ => None,
        };
        let (index, (whole, pattern)) =
            form.sources.iter().enumerate().find_map(|(at, source)| Some((at, permuted(source)?)))?;
        let (target, mut form) = (self.config.target, form.clone());
        form.sources[index] = Source::Value(whole);
        if index == 1 {
            form.opcode = form.opcode.commuted().filter(|twin| twin.exists_on(target) && form.neg | form.abs == 0)?;
            form.sources.swap(0, 1);
        }
        let is_short = matches!(form.opcode.format_on(target), Some(Format::Vop1 | Format::Vop2))
            && form.opcode.results().len() == 1
            && form.sources.len() <= 2
            && !form.clamp
            && form.omod == Omod::None;
        let is_word = |source: &Source| matches!(*source, Source::Value(value) if self.banks.is_vector(value) && self.body[value].ty == Type::B32);
        let fits = is_short && form.opcode.takes_on(target).contains(Takes::DPP) && form.sources.iter().all(is_word);
        fits.then_some(Form { quad_pattern: Some(pattern), ..form })
    }

    /// Where a half float lies.
    fn half(&self, value: Value) -> Half {
        match self.part(Source::Value(value)) {
            Some(Part { whole, select: Select::Word1, .. }) => Half { whole, is_high: true },
            _ => Half { whole: self.register_of(value), is_high: false },
        }
    }

    /// The value whose register a half shares.
    fn register_of(&self, value: Value) -> Value {
        self.body.matches(value, Alu::BitsToHalf).map_or(value, |[bits]| match self.part(Source::Value(bits)) {
            Some(Part { whole, select: Select::Word0, .. }) => whole,
            _ => bits,
        })
    }

    fn part(&self, source: Source) -> Option<Part> {
        let Source::Value(value) = source else { return None };
        let constant = |index: usize| self.body.constant(self.body.args(value)[index]);
        let Op::Alu(alu) = self.body[value].op else { return None };
        let whole = self.body.args(value)[0];
        let (lowest, width) = match alu {
            _ if let Cover::HighHalf(whole) = self.covers[value.index()] => {
                return Some(Part { whole, select: Select::Word1, is_signed: false });
            }
            Alu::BitsToHalf => {
                let part = self.part(Source::Value(whole)).filter(|part| part.select == Select::Word1);
                return part.map(|part| Part { is_signed: false, ..part });
            }
            Alu::UBitField | Alu::IBitField => (constant(1)?, constant(2)?),
            Alu::UShr | Alu::IShr => (constant(1)?, 32_u64.checked_sub(constant(1)?)?),
            Alu::And => (0, constant(1).filter(|&mask| mask == 0xff || mask == 0xffff)?.count_ones().into()),
            _ => return None,
        };
        let select = match (lowest, width) {
            (0 | 8 | 16 | 24, 8) => [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3][lowest as usize / 8],
            (0, 16) => Select::Word0,
            (16, 16) => Select::Word1,
            _ => return None,
        };
        let is_in_place = self.body[value].ty == Type::B32 && !matches!(self.covers[whole.index()], Cover::Unneeded);
        is_in_place.then_some(Part { whole, select, is_signed: matches!(alu, Alu::IBitField | Alu::IShr) })
    }

    fn byte_conversion(&self, form: &Form, part: Option<Part>) -> Option<Form> {
        let part = part.filter(|part| matches!(form.opcode, v_cvt_f32_u32 | v_cvt_f32_i32) && !part.is_signed)?;
        let opcodes = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];
        let sources = [Source::Value(part.whole)].into_iter().collect();
        Some(Form { opcode: *opcodes.get(part.select as usize)?, sources, ..form.clone() })
    }

    /// High halves for the opcodes that are always long. gfx11 has them for short ones too, but LLVM's assembler takes
    /// those only in another mode.
    fn with_opsel(&self, form: &Form, parts: [Option<Part>; 3]) -> Option<Form> {
        let (opcode, target) = (form.opcode, self.config.target);
        if !opcode.takes_on(target).contains(Takes::OPSEL) || opcode.format_on(target) != Some(Format::Vop3) {
            return None;
        }
        let mut form = form.clone();
        for (index, ty) in opcode.sources().iter().enumerate() {
            if let Some(part) = parts[index].filter(|part| part.select == Select::Word1 && ty.is_16_bit()) {
                form.sources[index] = Source::Value(part.whole);
                form.opsel |= 1 << index;
            }
        }
        Some(form)
    }

    fn with_sdwa(&self, form: &Form, parts: [Option<Part>; 3]) -> Option<Form> {
        let (opcode, abilities) = (form.opcode, self.config.abilities);

        if !opcode.takes_on(self.config.target).contains(Takes::SDWA)
            || opcode.sources().len() > 2
            || (form.omod != Omod::None && !abilities.flexible_sdwa)
        {
            return None;
        }
        let mut form = form.clone();
        let mut sdwa = Sdwa::default();
        for (index, (source, &ty)) in form.sources.iter_mut().zip(opcode.sources()).enumerate() {
            // Only integers are extended with their sign.
            if let Some(part) = parts[index].filter(|part| !(part.is_signed && ty.is_float())) {
                (*source, sdwa.src[index]) = (Source::Value(part.whole), part.select);
                sdwa.sext |= u8::from(part.is_signed) << index;
            }
            let fits = match (*source, self.bits(*source)) {
                (_, Some(bits)) => abilities.flexible_sdwa && is_inline_constant(bits.into(), ty, self.config.target),
                (Source::Value(value), _) => abilities.flexible_sdwa || self.banks.is_vector(value),
                _ => false,
            };
            fits.then_some(())?;
        }
        // It must not cost a copy where the extraction was scalar.
        let is_vector = |source: &Source| matches!(*source, Source::Value(value) if self.banks.is_vector(value));
        form.sources.iter().any(is_vector).then_some(Form { sdwa: Some(sdwa), ..form })
    }

    fn bits(&self, source: Source) -> Option<u32> {
        match source {
            Source::Value(value) => self.body.constant(value).map(|bits| bits as u32),
            Source::Constant(bits) => Some(bits),
            Source::Halves(_) => None,
        }
    }
}
