//! The conditions that rules can have.

use super::Match;
use super::term::Term;
use crate::{Range, Type, Value};

impl Match<'_> {
    fn value(&self, variable: Term) -> Value {
        let (Term::Any(slot) | Term::Constant(slot)) = variable else { unreachable!("{variable:?} is no variable") };
        self.bound[usize::from(slot)].expect("the pattern binds it")
    }

    fn type_of(&self, variable: Term) -> Type {
        self.body[self.value(variable)].ty
    }

    fn constant(&self, variable: Term) -> u64 {
        self.body.constant(self.value(variable)).expect("it matches only constants")
    }

    fn float(&self, variable: Term) -> f64 {
        self.type_of(variable).to_float(self.constant(variable))
    }

    fn range(&self, variable: Term) -> Range {
        self.body.range(self.value(variable))
    }

    pub fn is_bool(&self, a: Term) -> bool {
        self.type_of(a) == Type::Bool
    }

    pub fn is_32_bits(&self, a: Term) -> bool {
        self.type_of(a) == Type::B32
    }

    pub fn is_not_constant(&self, a: Term) -> bool {
        self.body.constant(self.value(a)).is_none()
    }

    pub fn has_type_of_result(&self, a: Term) -> bool {
        self.type_of(a) == self.ty
    }

    /// No float is narrower, so whatever it was converted to held it exactly.
    pub fn is_half(&self, a: Term) -> bool {
        self.type_of(a) == Type::B16
    }

    pub fn is_power_of_two(&self, k: Term) -> bool {
        self.constant(k).is_power_of_two()
    }

    /// Some of the low bits of 32, but not all.
    pub fn is_low_mask(&self, k: Term) -> bool {
        self.is_32_bits(k) && (self.constant(k) + 1).is_power_of_two() && self.constant(k) < u32::MAX.into()
    }

    /// From 1 to 31.
    pub fn is_count(&self, k: Term) -> bool {
        (1..32).contains(&self.constant(k))
    }

    pub fn sum_is_count(&self, k: Term, m: Term) -> bool {
        self.constant(k) + self.constant(m) < 32
    }

    /// It keeps every bit that a 32-bit shift takes from its count.
    pub fn keeps_count(&self, k: Term) -> bool {
        self.constant(k) & 31 == 31
    }

    pub fn is_at_most(&self, a: Term, k: Term) -> bool {
        self.range(a).max <= self.constant(k)
    }

    pub fn is_below(&self, a: Term, k: Term) -> bool {
        self.range(a).max < self.constant(k)
    }

    pub fn has_no_sign(&self, a: Term) -> bool {
        self.range(a).max < self.type_of(a).sign_bit()
    }

    pub fn lies_within(&self, a: Term, mask: Term) -> bool {
        self.range(a).bits & !self.constant(mask) == 0
    }

    pub fn lies_outside(&self, a: Term, mask: Term) -> bool {
        self.range(a).bits & self.constant(mask) == 0
    }

    pub fn fits_in_bits(&self, a: Term, count: Term) -> bool {
        self.range(a).max >> (self.constant(count) % 32) == 0
    }

    pub fn are_complements(&self, k: Term, m: Term) -> bool {
        self.constant(k) ^ self.constant(m) == self.type_of(k).mask()
    }

    pub fn is_not_negative(&self, a: Term) -> bool {
        self.body.float_range(self.value(a)).not_negative
    }

    pub fn is_at_most_one(&self, a: Term) -> bool {
        self.body.float_range(self.value(a)).at_most_one
    }

    /// Folding two constants into one must not overflow or vanish where the two steps would not have.
    pub fn product_is_normal(&self, k: Term, m: Term) -> bool {
        let ty = self.type_of(k);
        let product = self.float(k) * self.float(m);
        match ty {
            Type::B16 => half::f16::from_bits(ty.float_bits(product) as u16).is_normal(),
            Type::B32 => (product as f32).is_normal(),
            _ => product.is_normal(),
        }
    }
}
