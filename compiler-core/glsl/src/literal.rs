//! The value and type of a number as it is written.

use crate::constant::Bits;
use crate::types::Scalar;

/// Fails with what is wrong, as the end of a sentence about the number.
pub fn parse(text: &str) -> Result<(Scalar, Bits), &'static str> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E' | b'f' | b'F')) => float(text),
        [b'0', ..] => integer(text, 8),
        _ => integer(text, 10),
    }
}

const MALFORMED: &str = "is not a well-formed number";
const TOO_LARGE: &str = "is too large for its type";

fn integer(text: &str, radix: u32) -> Result<(Scalar, Bits), &'static str> {
    let length = text.bytes().position(|byte| !char::from(byte).is_digit(radix)).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(length);
    let scalar = match suffix {
        _ if digits.is_empty() => return Err(MALFORMED),
        "" => Scalar::I32,
        "u" | "U" => Scalar::U32,
        "l" | "L" => Scalar::I64,
        "ul" | "UL" | "uL" | "Ul" => Scalar::U64,
        "s" | "S" => Scalar::I16,
        "us" | "US" | "uS" | "Us" => Scalar::U16,
        _ => return Err(MALFORMED),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|_| TOO_LARGE)?;
    if value > u64::MAX >> (64 - scalar.bits()) {
        return Err(TOO_LARGE);
    }
    Ok((scalar, Bits::integer(scalar, value)))
}

fn float(text: &str) -> Result<(Scalar, Bits), &'static str> {
    let digits = text.trim_end_matches(['f', 'F', 'l', 'L', 'h', 'H']);
    let (scalar, value) = match &text[digits.len()..] {
        "" | "f" | "F" => (Scalar::F32, digits.parse::<f32>().map(f64::from)),
        "lf" | "LF" | "lF" | "Lf" => (Scalar::F64, digits.parse()),
        "hf" | "HF" | "hF" | "Hf" => (Scalar::F16, digits.parse()),
        _ => return Err(MALFORMED),
    };
    Ok((scalar, Bits::float(scalar, value.map_err(|_| MALFORMED)?)))
}
