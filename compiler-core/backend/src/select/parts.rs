//! Lets vector instructions read bytes and halves where they lie, and do two half-float operations at once.
//!
//! Rewrites the forms that `patterns` found. The shifts and masks that this makes unnecessary are still emitted, and
//! go as dead code.

use rustc_hash::FxHashMap;
use wavescope_ir::{Alu, Body, Effect, Op, Type, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Format, Omod, Sdwa, Select, Takes, is_inline_constant};

use super::banks::Banks;
use super::patterns::{Cover, Form, Source};
use crate::config::Config;

/// Some bits of the register that holds a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    whole: Value,
    select: Select,
    is_signed: bool,
}

pub fn refine(body: &Body, banks: &Banks, config: &Config, covers: &mut [Cover]) {
    let mut refiner = Refiner { body, banks, config, covers, unpaired: FxHashMap::default() };
    for value in body.values() {
        match &refiner.covers[value.index()] {
            Cover::Single(form) if form.opcode.family() == Family::Valu => refiner.refine(value),
            Cover::Other if !refiner.unpaired.is_empty() && body[value].op.effect() == Effect::Control => {
                refiner.unpaired = FxHashMap::default();
            }
            _ => {}
        }
    }
}

/// What partners have in common: the packed opcode, the clamp, and the register of each source that is no constant.
type Pairing = (Opcode, bool, [Option<Value>; 3]);

struct Refiner<'a> {
    body: &'a Body,
    banks: &'a Banks,
    config: &'a Config,
    covers: &'a mut [Cover],
    /// This block's half-float operations that could take a partner, each with its form as the low half of a pair.
    /// Partners read the same registers, so the second can always move up to the first.
    unpaired: FxHashMap<Pairing, (Value, Form)>,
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
        let parts = [0, 1, 2].map(|index| form.sources.get(index).and_then(|&source| self.part(source)));
        if parts == [None; 3] {
            return;
        }
        self.covers[value.index()] = match (form.opcode, &form.sources[..], parts) {
            (v_pack_b32_f16, &[Source::Value(low), _], [None, Some(high), _])
                if high.select == Select::Word1 && high.whole == self.register_of(low) && form.neg | form.abs == 0 =>
            {
                Cover::Same(high.whole)
            }
            _ => match self
                .byte_conversion(form, parts[0])
                .or_else(|| self.with_opsel(form, parts))
                .or_else(|| self.with_sdwa(form, parts))
            {
                Some(form) => Cover::Single(form),
                None => return,
            },
        };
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

    /// High halves for the opcodes that have only the long encoding.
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
                (Source::Constant(_), _) => false,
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
        }
    }

    /// Returns whether `value` has become the high half of an earlier operation.
    fn pair_up(&mut self, value: Value) -> bool {
        let Some(half) = self.as_low_half(value) else { return false };
        let registers = [0, 1, 2].map(|index| match half.sources.get(index) {
            Some(&Source::Value(register)) => Some(register),
            _ => None,
        });
        let key = (half.opcode, half.clamp, registers);
        let Some((first, mut pair)) = self.unpaired.remove(&key) else {
            self.unpaired.insert(key, (value, half));
            return false;
        };
        (pair.opsel_hi, pair.neg_hi) = (half.opsel, half.neg);
        for (index, sources) in pair.sources.iter_mut().zip(half.sources).enumerate() {
            if let (Source::Constant(low), Source::Constant(high)) = sources
                && *low != high
            {
                *low |= high << 16;
                pair.opsel_hi |= 1 << index;
            }
        }
        self.covers[first.index()] = Cover::Single(pair);
        self.covers[value.index()] = Cover::HighHalf(first);
        true
    }

    fn as_low_half(&self, value: Value) -> Option<Form> {
        let form = self.form(value).filter(|form| form.abs == 0)?;
        let (opcode, neg) = match form.opcode {
            v_add_f16 => (v_pk_add_f16, form.neg),
            v_sub_f16 => (v_pk_add_f16, form.neg ^ 0b10),
            v_mul_f16 => (v_pk_mul_f16, form.neg),
            v_fma_f16 => (v_pk_fma_f16, form.neg),
            v_min_f16 => (v_pk_min_f16, form.neg),
            v_max_f16 => (v_pk_max_f16, form.neg),
            _ => return None,
        };
        let mut half = Form { opcode, neg, ..form.clone() };
        for (index, source) in half.sources.iter_mut().enumerate() {
            *source = match (*source, self.bits(*source), self.part(*source)) {
                (_, Some(bits), _) => Source::Constant(bits),
                (_, _, Some(high)) => {
                    half.opsel |= 1 << index;
                    Source::Value(high.whole)
                }
                (Source::Value(low), ..) => Source::Value(self.register_of(low)),
                (constant, ..) => constant,
            };
        }
        self.config.has(opcode).then_some(half)
    }
}
