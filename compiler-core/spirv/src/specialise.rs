//! Reads the value of a specialisation constant as users type it.

use wavescope_source::{Constant, Diagnostic};

use crate::text::Number;

/// The size in bytes and the bits of a value in the constant's type. The text is `true`, `false`, an integer in
/// decimal or hexadecimal, or a float.
pub fn constant_value(constant: &Constant, text: &str) -> Result<(u32, u64), Diagnostic> {
    let truth = text.parse::<bool>().ok().map(i64::from);
    let integer = truth.or_else(|| Number::Integer { bits: 64, signed: true }.parse(text).map(|bits| bits as i64));
    let Some(real) = integer.map(|integer| integer as f64).or_else(|| text.parse().ok()) else {
        return Err(Diagnostic::error(format!("`{text}` is neither a number, nor true or false")));
    };
    Ok(match (constant.scalar.as_str(), integer) {
        ("f16", _) => (2, half::f16::from_f64(real).to_bits().into()),
        ("f32", _) => (4, (real as f32).to_bits().into()),
        ("f64", _) => (8, real.to_bits()),
        (_, None) => {
            let key = constant.key();
            return Err(Diagnostic::error(format!("specialisation constant {key} cannot hold the float {real}")));
        }
        ("bool", Some(integer)) => (4, (integer != 0).into()),
        ("i8" | "u8", Some(integer)) => (1, (integer as u8).into()),
        ("i16" | "u16", Some(integer)) => (2, (integer as u16).into()),
        ("i32" | "u32", Some(integer)) => (4, (integer as u32).into()),
        (_, Some(integer)) => (8, integer as u64),
    })
}
