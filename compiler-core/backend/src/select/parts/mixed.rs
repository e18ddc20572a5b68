//! Folds conversions between half and single floats into the mixed-precision multiply-add.

use wavescope_ir::{Alu, Type, Value};
use wavescope_isa::Omod;
use wavescope_isa::Opcode::*;

use super::Refiner;
use crate::config::Config;
use crate::select::form::{Form, Half, Source};

const ONE: Source = Source::Constant(1_f32.to_bits());

impl Form {
    /// The same arithmetic on singles as `v_fma_mix_f32`. Adding -0 changes no value.
    pub fn as_mixed(&self, config: &Config) -> Option<Form> {
        let is_usable = config.abilities.mix_keeps_denormals && config.has(v_fma_mix_f32);
        if !is_usable || self.omod != Omod::None || self.sdwa.is_some() || self.quad_pattern.is_some() {
            return None;
        }
        let spread = |bits: u8| bits & 1 | (bits & 2) << 1;
        let (sources, neg, abs) = match (self.opcode, &self.sources[..]) {
            (v_fma_mix_f32, _) => return Some(self.clone()),
            (v_fma_f32, &[a, b, c]) => ([a, b, c], self.neg, self.abs),
            (v_mul_f32, &[a, b]) => ([a, b, Source::Constant(0)], self.neg | 0b100, self.abs),
            (v_cvt_f16_f32, &[a]) => ([a, ONE, Source::Constant(0)], self.neg | 0b100, self.abs),
            (v_add_f32, &[a, b]) => ([a, ONE, b], spread(self.neg), spread(self.abs)),
            (v_sub_f32, &[a, b]) => ([a, ONE, b], spread(self.neg) ^ 0b100, spread(self.abs)),
            _ => return None,
        };
        Some(Form { sources: sources.into(), neg, abs, clamp: self.clamp, ..Form::new(v_fma_mix_f32) })
    }
}

impl Refiner<'_> {
    pub(super) fn with_mixed_precision(&self, value: Value, form: &Form) -> Option<Form> {
        match (form.opcode, &form.sources[..]) {
            (v_cvt_f16_f32, &[Source::Value(single)]) => {
                let rounds_once = !self.body[value].exact && !self.body[single].exact;
                let can_go = self.uses[single.index()] == 1 && form.neg | form.abs == 0 && rounds_once;
                let inner = self.form(single).filter(|_| can_go)?.as_mixed(self.config)?;
                Some(Form { opcode: v_fma_mixlo_f16, clamp: inner.clamp || form.clamp, ..inner })
            }
            _ => self.reading_halves(form),
        }
    }

    fn reading_halves(&self, form: &Form) -> Option<Form> {
        let widened = |source: Source| {
            let Source::Value(single) = source else { return None };
            let [half] = self.body.matches(single, Alu::FToF)?;
            let is_plain = self.form(single).is_some_and(|form| form.neg | form.abs == 0);
            (self.body[half].ty == Type::B16 && is_plain).then(|| self.half(half))
        };
        let mut mixed =
            form.sources.iter().any(|&source| widened(source).is_some()).then(|| form.as_mixed(self.config))??;
        for (index, source) in mixed.sources.iter_mut().enumerate() {
            if let Some(Half { whole, is_high }) = widened(*source) {
                *source = Source::Value(whole);
                (mixed.opsel, mixed.opsel_hi) = (mixed.opsel | u8::from(is_high) << index, mixed.opsel_hi | 1 << index);
            }
        }
        Some(mixed)
    }
}
