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
    #[inline(always)]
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
    #[inline(always)]
    fn from_field(field: u8) -> Self {
        [Self::NearestEven, Self::Up, Self::Down, Self::TowardZero][usize::from(field & 3)]
    }
}

/// For exponents at which a double is normal.
#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(u64::from(exponent.wrapping_add(1023) as u32) << 52)
}

/// The low 32 bits of a whole number below 2^51. Unlike a cast, this vectorises.
#[inline(always)]
pub fn low_dword(whole: f64) -> u32 {
    const ALIGNMENT: f64 = (3u64 << 51) as f64;
    (whole + ALIGNMENT).to_bits() as u32
}

/// Like the two that follow, this has no branches, so that loops over lanes vectorise.
#[inline(always)]
pub fn from_half(bits: u32) -> f32 {
    let (exponent, shifted) = (bits >> 10 & 31, (bits & 0x7fff) << 13);
    let denormal = (bits & 0x3ff) as i32 as f32 * power_of_two(-24) as f32;
    let rebiased = shifted + if exponent == 31 { 224 << 23 } else { 112 << 23 };
    f32::from_bits(if exponent == 0 { denormal.to_bits() } else { rebiased } | (bits & 0x8000) << 16)
}

#[inline(always)]
pub fn to_half(value: f64, rounding: Rounding) -> u32 {
    u32::from(value.is_sign_negative()) << 15 | to_small_float(value, 10, rounding)
}

/// Rounds to a float with five exponent bits, and gives its bits below the sign.
#[inline(always)]
pub fn to_small_float(value: f64, mantissa_bits: u32, rounding: Rounding) -> u32 {
    let infinity = 31 << mantissa_bits;
    let magnitude = if value.abs() < 65536.0 { value.abs() } else { 65536.0 };
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    let units = magnitude * power_of_two(mantissa_bits as i32 - exponent);
    let nearest = rounding == Rounding::NearestEven;
    let outward = rounding == if value < 0.0 { Rounding::Down } else { Rounding::Up };
    let directed = if outward { units.ceil() } else { units.floor() };
    // The implicit one in `units` carries into the exponent field.
    let bits = (((exponent + 14) as u32) << mantissa_bits)
        + low_dword(if nearest { units.round_ties_even() } else { directed });
    let largest = infinity - u32::from(!nearest && !outward && value.is_finite());
    if value.is_nan() { infinity | 1 << (mantissa_bits - 1) } else { bits.min(largest) }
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
    fn widening_agrees_with_the_half_crate() {
        for half in (0..=u16::MAX).map(half::f16::from_bits) {
            let wide = from_half(half.to_bits().into());
            assert!(wide.to_bits() == half.to_f32().to_bits() || wide.is_nan() && half.is_nan());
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
