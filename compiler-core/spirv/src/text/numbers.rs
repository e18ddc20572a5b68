//! Literal numbers. Infinities and NaNs are written as hexadecimal floats with an exponent just past the largest.

use half::f16;

#[derive(Clone, Copy)]
pub enum Number {
    Integer { bits: u32, signed: bool },
    Float { bits: u32 },
}

impl Number {
    pub const WORD: Number = Number::Integer { bits: 32, signed: false };

    pub fn words(self) -> usize {
        let (Number::Integer { bits, .. } | Number::Float { bits }) = self;
        if bits > 32 { 2 } else { 1 }
    }

    pub fn parse(self, text: &str) -> Option<u64> {
        let (negative, magnitude) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let hex = magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X"));
        match self {
            Number::Integer { bits: bits @ 1..=64, signed } => {
                let value = u64::from_str_radix(hex.unwrap_or(magnitude), if hex.is_some() { 16 } else { 10 }).ok()?;
                let fits = if negative { value <= 1 << (bits - 1) } else { value <= u64::MAX >> (64 - bits) };
                let value = if negative { value.wrapping_neg() } else { value };
                fits.then_some(if signed { sign_extended(value, bits) as u64 } else { value })
            }
            Number::Float { bits: bits @ (16 | 32 | 64) } => {
                let magnitude = match hex {
                    Some(digits) => parse_hex_float(digits, bits)?,
                    None if bits == 32 => nearest(magnitude.parse::<f32>().ok()?.into(), bits)?,
                    None => nearest(magnitude.parse().ok()?, bits)?,
                };
                Some(u64::from(negative) << (bits - 1) | magnitude)
            }
            _ => None,
        }
    }

    pub fn print(self, value: u64) -> String {
        match self {
            Number::Integer { bits: bits @ 1..=64, signed: true } => sign_extended(value, bits).to_string(),
            Number::Float { bits: bits @ (16 | 32 | 64) } => print_float(value, bits),
            _ => value.to_string(),
        }
    }
}

fn sign_extended(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The bits of a float's fraction, and the exponent that infinity is written with.
fn format(bits: u32) -> (u32, i32) {
    match bits {
        16 => (10, 16),
        32 => (23, 128),
        _ => (52, 1024),
    }
}

fn nearest(value: f64, bits: u32) -> Option<u64> {
    let (is_finite, encoded) = match bits {
        16 => (f16::from_f64(value).is_finite(), f16::from_f64(value).to_bits().into()),
        32 => ((value as f32).is_finite(), (value as f32).to_bits().into()),
        _ => (value.is_finite(), value.to_bits()),
    };
    (is_finite && value.is_sign_positive()).then_some(encoded)
}

fn parse_hex_float(text: &str, bits: u32) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()? as f64;
    let significand = libm::scalbn(significand, -4 * i32::try_from(fraction.len()).ok()?.min(1 << 20));
    let (exponent, (fraction_bits, infinite)) = (exponent.parse().ok()?, format(bits));
    if exponent == infinite && (1.0..2.0).contains(&significand) {
        let payload = libm::scalbn(significand - 1.0, fraction_bits as i32) as u64;
        return Some((2 * infinite as u64 - 1) << fraction_bits | payload);
    }
    nearest(libm::scalbn(significand, exponent), bits)
}

fn print_float(value: u64, bits: u32) -> String {
    let text = match bits {
        16 => format!("{:?}", f16::from_bits(value as u16).to_f64()),
        32 => format!("{:?}", f32::from_bits(value as u32)),
        _ => format!("{:?}", f64::from_bits(value)),
    };
    if !text.ends_with("inf") && text != "NaN" {
        return text.trim_end_matches(".0").into();
    }
    let (fraction_bits, infinite) = format(bits);
    let sign = if value >> (bits - 1) & 1 != 0 { "-" } else { "" };
    let significand = format!("1.{:016x}", value << (64 - fraction_bits));
    format!("{sign}0x{}p+{infinite}", significand.trim_end_matches('0').trim_end_matches('.'))
}
