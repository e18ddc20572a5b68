//! Elementary functions and conversions without branches or calls, so that loops over lanes vectorise.
//!
//! The series are good to about 2^-36, which is ample for the 32-bit and 16-bit results that they become.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use crate::float::{low_dword, power_of_two};

/// Sums the first terms of a power series.
#[inline(always)]
fn series<const TERMS: usize>(x: f64, coefficients: [f64; TERMS]) -> f64 {
    let mut sum = coefficients[TERMS - 1];
    for index in (0..TERMS - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

/// The inverses of the factorials of `first`, `first + step` and so on.
const fn inverse_factorials<const TERMS: usize>(first: usize, step: usize) -> [f64; TERMS] {
    let (mut inverses, mut factorial, mut n) = ([1.0; TERMS], 1.0, 1);
    while n < first + step * TERMS {
        factorial *= n as f64;
        if (n - first).is_multiple_of(step) {
            inverses[(n - first) / step] = 1.0 / factorial;
        }
        n += 1;
    }
    inverses
}

#[inline(always)]
pub fn exp2(x: f64) -> f64 {
    let x = x.clamp(-300.0, 300.0);
    let whole = x.round_ties_even();
    series((x - whole) * LN_2, const { inverse_factorials::<11>(0, 1) }) * power_of_two(low_dword(whole) as i32)
}

/// For arguments that are not denormal as doubles.
#[inline(always)]
pub fn log2(x: f64) -> f64 {
    const ODD_INVERSES: [f64; 7] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0];
    // Splitting at the root of a half leaves a mantissa near one, where the series of artanh converges fast.
    let exponent = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let mantissa = x * power_of_two(-exponent);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let ordinary = f64::from(exponent) + 2.0 * LOG2_E * ratio * series(ratio * ratio, ODD_INVERSES);
    let special = if x == 0.0 { f64::NEG_INFINITY } else { x.sqrt() };
    if x > 0.0 && x < f64::INFINITY { ordinary } else { special }
}

/// Exactly zero at every half turn.
#[inline(always)]
pub fn sine_of_turns(turns: f64) -> f64 {
    let phase = if turns == 0.0 { turns } else { turns - turns.round_ties_even() };
    let angle = TAU * if phase.abs() > 0.25 { 0.5f64.copysign(phase) - phase } else { phase };
    angle * series(-angle * angle, const { inverse_factorials::<9>(1, 2) })
}

#[inline(always)]
pub fn cosine_of_turns(turns: f64) -> f64 {
    sine_of_turns(turns - turns.round_ties_even() + 0.25)
}

/// Truncates and saturates, and makes zero of a NaN.
#[inline(always)]
pub fn to_integer(x: f64, lowest: f64, highest: f64) -> u32 {
    low_dword(if x.is_nan() { 0.0 } else { x.clamp(lowest, highest).trunc() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples() -> impl Iterator<Item = f64> {
        let specials = [0.0, -0.0, 1.0, 0.5, -2.0, 2e9, 4.3e9, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        (0..=u32::MAX).step_by(0x1_0fed).map(f32::from_bits).chain(specials).map(f64::from)
    }

    #[track_caller]
    fn assert_close(x: f64, found: f64, expected: f64, floor: f64) {
        let same = found as f32 == expected as f32 || found.is_nan() && expected.is_nan();
        assert!(same || (found - expected).abs() <= 1e-10 * expected.abs().max(floor), "{found} for {expected} at {x}");
    }

    #[test]
    fn functions_agree_with_libm() {
        for x in samples() {
            assert_close(x, exp2(x), libm::exp2(x), 0.0);
            assert_close(x, log2(x), libm::log2(x), 0.0);
            assert_close(x, sine_of_turns(x), libm::sin(x % 1.0 * TAU), 1e-4);
            assert_close(x, cosine_of_turns(x), libm::cos(x % 1.0 * TAU), 1e-4);
        }
    }

    #[test]
    fn conversions_agree_with_casts() {
        for x in samples() {
            assert_eq!(to_integer(x, i32::MIN.into(), i32::MAX.into()), x as i32 as u32);
            assert_eq!(to_integer(x, 0.0, u32::MAX.into()), x as u32);
        }
    }
}
