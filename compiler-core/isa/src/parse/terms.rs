//! The pieces of an instruction's text: how it splits, and what registers and constants say.

use half::{bf16, f16};

use super::{Result, fault};
use crate::opcode::Type;
use crate::operand::{Operand, Reg, literal_value, width_mask};
use crate::print::names::{REGISTER_PAIRS, SINGLE_REGISTERS};

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte))
}

/// Splits at the spaces and commas that are outside brackets, and drops a lone `|` or `&`.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0u32;
    let terms = text.split(move |c: char| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    });
    terms.filter(|term| !matches!(*term, "" | "|" | "&"))
}

/// The argument of `name(argument)`.
pub fn call<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')
}

/// The items of `[a, b]`.
pub fn list(text: &str) -> Option<impl Iterator<Item = &str>> {
    text.strip_prefix('[')?.strip_suffix(']').map(split)
}

pub fn integer(text: &str) -> Option<i64> {
    let (digits, sign) = text.strip_prefix('-').map_or((text, 1), |digits| (digits, -1));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    Some((u64::from_str_radix(digits, radix).ok()? as i64).wrapping_mul(sign))
}

/// An integer that fits in a `T`.
pub fn number<T: TryFrom<i64>>(text: &str) -> Result<'_, T> {
    match integer(text).map(T::try_from) {
        Some(Ok(number)) => Ok(number),
        Some(Err(_)) => fault(text, "the number is out of range"),
        None => fault(text, format!("expected a number, not `{text}`")),
    }
}

/// The index of a name in a list.
pub fn choice<'a>(text: &'a str, names: &[&str]) -> Result<'a, usize> {
    let expected = || fault(text, format!("expected one of {}", names.join(", ")));
    names.iter().position(|&name| name == text).map_or_else(expected, Ok)
}

/// A special register that has no width of its own gets `dwords`.
pub fn register(text: &str, dwords: u8) -> Option<Reg> {
    if let Some((_, reg)) =
        SINGLE_REGISTERS.iter().find(|(name, _)| *name == text || name.strip_prefix("src_") == Some(text))
    {
        return Some(if *reg == Reg::M0 { *reg } else { reg.with_dwords(dwords.max(1)) });
    }
    if let Some((half, pair)) = REGISTER_PAIRS.iter().find_map(|&(name, pair)| Some((text.strip_prefix(name)?, pair))) {
        return ["_lo", "_hi"]
            .iter()
            .position(|&suffix| suffix == half)
            .map(|half| pair.part(half as u8))
            .or(half.is_empty().then_some(pair));
    }
    let files = [("s", Reg::sgpr(0, 106)), ("ttmp", Reg::ttmp(0, 16)), ("v", Reg::vgpr(0, 0)), ("a", Reg::agpr(0, 0))];
    let (numbers, file) = files.into_iter().find_map(|(prefix, file)| Some((text.strip_prefix(prefix)?, file)))?;
    let numbers = numbers.strip_prefix('[').map_or(Some(numbers), |inner| inner.strip_suffix(']'))?;
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (u8, u8) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
    // A wide tuple may run on into VCC.
    let runs_into_vcc = file.is_sgpr() && last == 107 && first <= 104;
    let is_in_file = !file.is_scalar() || last < file.dwords || runs_into_vcc;
    let dwords = last.checked_sub(first).filter(|&more| more < 32 && is_in_file)? + 1;
    Some(Reg::new(file.index + u16::from(first), dwords))
}

/// An operand with what is written around it.
pub struct Decorated {
    pub operand: Operand,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    pub is_high_half: bool,
}

pub fn operand(text: &str, ty: Type, dwords: u8) -> Result<'_, Decorated> {
    fn strip<'a>(text: &'a str, inner: Option<&'a str>) -> (&'a str, bool) {
        (inner.unwrap_or(text), inner.is_some())
    }
    let negated = text.strip_prefix('-').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    let (inner, neg) = strip(text, negated.or(call(text, "neg")));
    let (inner, abs) =
        strip(inner, inner.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')).or(call(inner, "abs")));
    let (inner, sext) = strip(inner, call(inner, "sext"));
    let (inner, is_literal) = strip(inner, call(inner, "lit"));
    let (inner, is_high_half) = strip(inner, inner.strip_suffix(".h"));
    let inner = inner.strip_suffix(".l").unwrap_or(inner);
    let ty = ty.of_constant(dwords);
    let operand = match (register(inner, dwords), constant(inner, ty, is_literal)) {
        _ if inner == "off" => Operand::Off,
        (Some(reg), _) => reg.into(),
        (_, Some(bits)) if is_literal => Operand::Literal(bits),
        (_, Some(bits)) => Operand::Const(bits),
        // The word of a relocation is zero until it is linked.
        _ if inner.contains('@') => Operand::Literal(0),
        _ => return fault(inner, format!("expected a register or a constant that fits, not `{inner}`")),
    };
    Ok(Decorated { operand, neg, abs, sext, is_high_half })
}

/// The bits that an operand of this type gets.
fn constant(text: &str, ty: Type, is_literal: bool) -> Option<u64> {
    let mask = width_mask(ty);
    match integer(text) {
        Some(small @ -16..=64) if !is_literal => Some(small as u64 & mask),
        // For a 64-bit operand, LLVM writes the literal's word and not the value.
        Some(word @ ..=0xffff_ffff) if mask == u64::MAX && word >= i32::MIN.into() => {
            Some(literal_value(word as u32, ty))
        }
        Some(value) => (value as u64 <= mask || value < 0 && !value as u64 <= mask >> 1).then_some(value as u64 & mask),
        None => {
            let value: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
            Some(match ty {
                Type::F16 | Type::PkF16 => f16::from_f64(value).to_bits().into(),
                Type::Bf16 | Type::PkBf16 if text == "0.15915494" => 0x3e22,
                Type::Bf16 | Type::PkBf16 => bf16::from_f64(value).to_bits().into(),
                _ if mask == u64::MAX => value.to_bits(),
                _ => (value as f32).to_bits().into(),
            })
        }
    }
}
