//! Comparisons and class tests, recognised by their names since there are hundreds.

use super::lanes::{Half, Kernel, Value, kernel};

const LESS: u32 = 1;
const EQUAL: u32 = 2;
const GREATER: u32 = 4;
const UNORDERED: u32 = 8;

/// The kernel for `lt_f32` or the like, and the constant that it takes as its third source: the outcomes that pass.
pub fn find(condition_and_type: &str) -> Option<(Kernel, u32)> {
    let (condition, type_name) = condition_and_type.split_once('_')?;
    if condition == "class" {
        return Some((class_test(type_name)?, 0));
    }
    let kernel = match type_name {
        "f16" => comparison::<Half>(),
        "f32" => comparison::<f32>(),
        "f64" => comparison::<f64>(),
        "i16" => comparison::<i16>(),
        "i32" => comparison::<i32>(),
        "i64" => comparison::<i64>(),
        "u16" => comparison::<u16>(),
        "u32" => comparison::<u32>(),
        "u64" => comparison::<u64>(),
        _ => return None,
    };
    Some((kernel, passing_outcomes(condition)?))
}

fn passing_outcomes(condition: &str) -> Option<u32> {
    Some(match condition {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => !UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => u32::MAX,
        _ => !passing_outcomes(condition.strip_prefix('n')?)?,
    })
}

fn comparison<T: Value + PartialOrd>() -> Kernel {
    kernel!(|a: T, b: T, passing: u32| {
        let ordered = (u32::from(a < b) * LESS) | (u32::from(a == b) * EQUAL) | (u32::from(a > b) * GREATER);
        passing & if ordered == 0 { UNORDERED } else { ordered } != 0
    })
}

fn class_test(type_name: &str) -> Option<Kernel> {
    Some(match type_name {
        "f16" => kernel!(|bits: u16, classes: u32| classes >> class_of(bits.into(), 5, 10) & 1 == 1),
        "f32" => kernel!(|bits: u32, classes: u32| classes >> class_of(bits.into(), 8, 23) & 1 == 1),
        "f64" => kernel!(|bits: u64, classes: u32| classes >> class_of(bits, 11, 52) & 1 == 1),
        _ => return None,
    })
}

/// Signalling NaN, quiet NaN, and then from negative infinity up through normal, denormal and zero to infinity.
fn class_of(bits: u64, exponent_bits: u32, mantissa_bits: u32) -> u32 {
    let (mantissa, top_exponent) = (bits & ((1 << mantissa_bits) - 1), (1 << exponent_bits) - 1);
    let exponent = bits >> mantissa_bits & top_exponent;
    let distance_from_zero = match (exponent, mantissa) {
        (0, 0) => 0,
        (0, _) => 1,
        _ if exponent < top_exponent => 2,
        (_, 0) => 3,
        _ => return (mantissa >> (mantissa_bits - 1)) as u32,
    };
    if bits >> (exponent_bits + mantissa_bits) == 1 { 5 - distance_from_zero } else { 6 + distance_from_zero }
}
