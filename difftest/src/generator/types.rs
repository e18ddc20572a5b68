//! The types of generated expressions, and their literals.
//!
//! Some types are GLSL types with a narrower range, which is what keeps operations defined and floats exact. A value
//! is held in a `u64`: integers zero-extended, floats of every width as the bits of an `f64`.

use fastrand::Rng;

use super::pick;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Uint,
    Int,
    /// A `float` that is a multiple of 1/4 and at most 64 in magnitude.
    Float,
    /// A `float` that is a multiple of 1/64 and at most 2^14 in magnitude. It is exact however it was fused or ordered.
    Product,
    /// A `uint` below 32.
    Shift,
    /// A `uint` other than zero.
    Divisor,
    /// A `uint` below 6.
    Small,
    /// A literal `uint` below 4.
    QuadLane,
    U8,
    I8,
    U16,
    I16,
    U64,
    I64,
    /// A `float16_t` that is a multiple of 1/2 and at most 8 in magnitude.
    Half,
    /// A `double` that is a multiple of 1/4 and at most 2^20 in magnitude.
    Double,
}

/// Integers on the edges of inline constants, of narrow multipliers and of the types' ranges.
#[rustfmt::skip]
const EDGES: [u32; 22] = [
    0, 1, 2, 8, 16, 31, 32, 64, 65, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0xff_ffff, 0x100_0000, 0x3f80_0000,
    0x7fff_ffff, 0x8000_0000, 0xffff_fff0, 0xffff_ffff,
];

/// A word that is often small or on an edge.
pub fn interesting_word(rng: &mut Rng) -> u32 {
    match rng.u32(..10) {
        0..3 => rng.u32(1..12),
        3..6 => pick(rng, &EDGES),
        6 => 1 << rng.u32(..32),
        _ => rng.u32(..),
    }
}

impl Type {
    /// The scalar type's name, and the name of its vectors without the count.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::Bool => ["bool", "bvec"],
            Self::Uint | Self::Shift | Self::Divisor | Self::Small | Self::QuadLane => ["uint", "uvec"],
            Self::Int => ["int", "ivec"],
            Self::Float | Self::Product => ["float", "vec"],
            Self::U8 => ["uint8_t", "u8vec"],
            Self::I8 => ["int8_t", "i8vec"],
            Self::U16 => ["uint16_t", "u16vec"],
            Self::I16 => ["int16_t", "i16vec"],
            Self::U64 => ["uint64_t", "u64vec"],
            Self::I64 => ["int64_t", "i64vec"],
            Self::Half => ["float16_t", "f16vec"],
            Self::Double => ["double", "dvec"],
        }
    }

    /// The bits that a value of the type can have set.
    pub fn mask(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::U8 | Self::I8 => 0xff,
            Self::U16 | Self::I16 => 0xffff,
            Self::Uint | Self::Int | Self::Shift | Self::Divisor | Self::Small | Self::QuadLane => 0xffff_ffff,
            Self::U64 | Self::I64 | Self::Float | Self::Product | Self::Half | Self::Double => u64::MAX,
        }
    }

    /// The value one, which every type has.
    pub fn one(self) -> u64 {
        if matches!(self, Self::Float | Self::Product | Self::Half | Self::Double) { 1f64.to_bits() } else { 1 }
    }

    pub fn random(self, rng: &mut Rng) -> u64 {
        let multiple = |rng: &mut Rng, step: f64, most: i32| {
            let most = if rng.bool() { 8 } else { most };
            (f64::from(rng.i32(-most..=most)) * step).to_bits()
        };
        match self {
            Self::Bool => rng.bool().into(),
            Self::Shift if rng.bool() => 8 * rng.u64(..4),
            Self::Shift => rng.u64(..32),
            Self::Divisor => interesting_word(rng).max(1).into(),
            Self::Small => rng.u64(1..6),
            Self::QuadLane => rng.u64(..4),
            Self::Float | Self::Product => multiple(rng, 0.25, 256),
            Self::Half => multiple(rng, 0.5, 16),
            Self::Double => multiple(rng, 0.25, 1 << 22),
            Self::U64 | Self::I64 if rng.bool() => i64::from(interesting_word(rng) as i32) as u64,
            Self::U64 | Self::I64 => u64::from(interesting_word(rng)) << 32 | u64::from(interesting_word(rng)),
            _ => u64::from(interesting_word(rng)) & self.mask(),
        }
    }

    pub fn literal(self, value: u64) -> String {
        let float = f64::from_bits(value);
        match self {
            Self::Bool => (value != 0).to_string(),
            Self::Int if value < 1000 => value.to_string(),
            Self::Int => format!("{value:#x}"),
            Self::Float | Self::Product => format!("({float:?})"),
            Self::Half => format!("({float:?}hf)"),
            Self::Double => format!("({float:?}lf)"),
            Self::U64 | Self::I64 => format!("{}({value:#x}ul)", self.names()[0]),
            Self::U8 | Self::I8 | Self::U16 | Self::I16 => format!("{}({value}u)", self.names()[0]),
            _ if value < 1000 => format!("{value}u"),
            _ => format!("{value:#x}u"),
        }
    }
}
