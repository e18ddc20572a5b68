//! The floating-point mode, and rounding to formats narrower than the host has.

/// The low byte of the MODE register, which starts as the FLOAT_MODE field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u8);

/// In the order of the mode's two-bit fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Mode {
    pub fn single_rounding(self) -> Rounding {
        Rounding::from_field(self.0)
    }

    /// Halves and doubles share their settings.
    pub fn other_rounding(self) -> Rounding {
        Rounding::from_field(self.0 >> 2)
    }

    #[inline(always)]
    pub fn keeps_denormal_inputs(self, single: bool) -> bool {
        self.0 & if single { 0x10 } else { 0x40 } != 0
    }

    #[inline(always)]
    pub fn keeps_denormal_results(self, single: bool) -> bool {
        self.0 & if single { 0x20 } else { 0x80 } != 0
    }

    pub fn with_single_denormals(self, keep: bool) -> Mode {
        Mode(if keep { self.0 | 0x30 } else { self.0 & !0x30 })
    }

    pub fn with_other_denormals(self, keep: bool) -> Mode {
        Mode(if keep { self.0 | 0xc0 } else { self.0 & !0xc0 })
    }
}

impl Rounding {
    fn from_field(field: u8) -> Self {
        [Self::NearestEven, Self::Up, Self::Down, Self::TowardZero][usize::from(field & 3)]
    }
}

pub fn from_half(bits: u32) -> f32 {
    half::f16::from_bits(bits as u16).to_f32()
}

pub fn to_half(value: f64, rounding: Rounding) -> u32 {
    let negative = value.is_sign_negative();
    let magnitude_rounding = match (rounding, negative) {
        (Rounding::Up, true) => Rounding::Down,
        (Rounding::Down, true) => Rounding::Up,
        _ => rounding,
    };
    u32::from(negative) << 15 | to_small_float(value.abs(), 10, magnitude_rounding)
}

/// Rounds a magnitude to a float with five exponent bits and no sign.
pub fn to_small_float(magnitude: f64, mantissa_bits: u32, rounding: Rounding) -> u32 {
    let infinity = 31 << mantissa_bits;
    if !magnitude.is_finite() {
        return infinity | u32::from(magnitude.is_nan()) << (mantissa_bits - 1);
    }
    let exponent = ((magnitude.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
    let units = libm::scalbn(magnitude, mantissa_bits as i32 - exponent);
    let (units, largest) = match rounding {
        Rounding::NearestEven => (units.round_ties_even(), infinity),
        Rounding::Up => (units.ceil(), infinity),
        Rounding::Down | Rounding::TowardZero => (units.floor(), infinity - 1),
    };
    // The implicit one in `units` carries into the exponent field.
    (((exponent + 14) as u32) << mantissa_bits).saturating_add(units as u32).min(largest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_rounding_agrees_with_the_half_crate() {
        for bits in (0..=u32::MAX).step_by(0x1000).flat_map(|bits| [bits, bits + 1]) {
            let value = f32::from_bits(bits);
            if !value.is_nan() {
                assert_eq!(to_half(value.into(), Rounding::NearestEven), half::f16::from_f32(value).to_bits().into());
            }
        }
    }

    #[test]
    fn directed_rounding_follows_the_sign() {
        let modes = [Rounding::Up, Rounding::Down, Rounding::TowardZero];
        assert_eq!(modes.map(|mode| to_half(1.0001, mode)), [0x3c01, 0x3c00, 0x3c00]);
        assert_eq!(modes.map(|mode| to_half(-1.0001, mode)), [0xbc00, 0xbc01, 0xbc00]);
        assert_eq!(modes.map(|mode| to_half(1e9, mode)), [0x7c00, 0x7bff, 0x7bff]);
    }
}
