//! The three steps around a Newton-Raphson division that keep its intermediate values in range.

/// The limits of one float type.
pub struct Range {
    /// The power of two by which operands are scaled.
    step: i32,
    /// An exponent difference from which the quotient is near overflow.
    overflow_gap: i32,
    smallest_normal: f64,
    /// Numerators below this lose bits in the remainder.
    tiny: f64,
}

pub const SINGLE: Range = Range {
    step: 64,
    overflow_gap: 96,
    smallest_normal: f32::MIN_POSITIVE as f64,
    tiny: f32::from_bits(24 << 23) as f64,
};
pub const DOUBLE: Range =
    Range { step: 128, overflow_gap: 768, smallest_normal: f64::MIN_POSITIVE, tiny: f64::from_bits(54 << 52) };

impl Range {
    /// `v_div_scale`: scales `value`, which is one of the other two, and says whether the quotient changes with it.
    pub fn scale(&self, value: f64, denominator: f64, numerator: f64) -> (f64, bool) {
        let denormal = |value: f64| value.abs() < self.smallest_normal;
        let (up, down) = (libm::scalbn(value, self.step), libm::scalbn(value, -self.step));
        let only = |operand: f64, scaled: f64| (if value == operand { scaled } else { value }, true);
        if numerator == 0.0 || denominator == 0.0 {
            return (f64::NAN, false);
        }
        if libm::frexp(numerator).1 - libm::frexp(denominator).1 >= self.overflow_gap {
            return only(denominator, up);
        }
        if denormal(denominator) {
            return (up, false);
        }
        match (denormal(1.0 / denominator), denormal(numerator / denominator)) {
            (true, true) => only(denominator, down),
            (true, false) => (down, false),
            (false, true) => only(numerator, up),
            (false, false) => (if numerator.abs() < self.tiny { up } else { value }, false),
        }
    }

    /// The factor by which `v_div_fmas` undoes that change, given the scaled quotient.
    pub fn rescale(&self, quotient: f64) -> f64 {
        libm::scalbn(1.0, if quotient.abs() >= 2.0 { self.step } else { -self.step })
    }
}

/// `v_div_fixup`: the quotient with the right sign, or the right special value.
pub fn fix_up(quotient: f64, denominator: f64, numerator: f64) -> f64 {
    let special = |value: f64| value == 0.0 || !value.is_finite();
    let exact = numerator / denominator;
    if special(numerator) || special(denominator) || quotient.is_nan() { exact } else { quotient.copysign(exact) }
}
