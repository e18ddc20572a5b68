//! The numbers in a shader's memory: their types, their bytes and their text.

use half::f16;

/// Each with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float(u32),
    Int(u32),
    Uint(u32),
    /// A buffer's device address.
    Address,
}

/// A value before it has a type. Integers keep all their 64 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub fn parse(text: &str) -> Option<Number> {
        let whole = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => text.parse().ok().or_else(|| text.parse::<bool>().ok().map(i128::from)),
        };
        whole.map(Number::Whole).or_else(|| text.parse().ok().map(Number::Real))
    }

    pub fn real(self) -> f64 {
        match self {
            Number::Whole(value) => value as f64,
            Number::Real(value) => value,
        }
    }
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Self::Float(bits) | Self::Int(bits) | Self::Uint(bits) => bits / 8,
            Self::Address => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// As it travels between stages, and to a colour target.
    #[must_use]
    pub fn widened(self) -> Self {
        match self {
            Self::Float(bits) => Self::Float(bits.max(32)),
            Self::Int(bits) => Self::Int(bits.max(32)),
            Self::Uint(bits) => Self::Uint(bits.max(32)),
            Self::Address => self,
        }
    }

    /// As WGSL and Rust spell it.
    pub fn name(self) -> String {
        match self {
            Self::Float(bits) => format!("f{bits}"),
            Self::Int(bits) => format!("i{bits}"),
            Self::Uint(bits) => format!("u{bits}"),
            Self::Address => "address".into(),
        }
    }

    pub(crate) fn can_hold(self, number: Number) -> bool {
        let values = 1i128 << (8 * self.bytes());
        match (self, number) {
            (Self::Float(_), _) => true,
            (Self::Int(_), Number::Whole(value)) => (-values / 2..values / 2).contains(&value),
            (_, Number::Whole(value)) => (0..values).contains(&value),
            (_, Number::Real(value)) => value.fract() == 0.0 && self.can_hold(Number::Whole(value as i128)),
        }
    }

    /// Writes to the start of `bytes`. An integer is rounded down, and wraps.
    pub fn write(self, number: Number, bytes: &mut [u8]) {
        let bits = match (self, number) {
            (Self::Float(16), _) => f16::from_f64(number.real()).to_bits().into(),
            (Self::Float(32), _) => (number.real() as f32).to_bits().into(),
            (Self::Float(_), _) => number.real().to_bits(),
            (_, Number::Whole(value)) => value as u64,
            (_, Number::Real(value)) => value.floor() as i128 as u64,
        };
        let length = self.bytes() as usize;
        bytes[..length].copy_from_slice(&bits.to_le_bytes()[..length]);
    }

    /// The shortest text that reads back as the value at the start of `bytes`.
    pub fn print(self, bytes: &[u8]) -> String {
        let bits = bytes[..self.bytes() as usize].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Float(16) => format!("{:?}", f16::from_bits(bits as u16)),
            Self::Float(32) => format!("{:?}", f32::from_bits(bits as u32)),
            Self::Float(_) => format!("{:?}", f64::from_bits(bits)),
            Self::Int(width) => ((bits << (64 - width)).cast_signed() >> (64 - width)).to_string(),
            Self::Uint(_) => bits.to_string(),
            Self::Address => format!("{bits:#x}"),
        }
    }
}
