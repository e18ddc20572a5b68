//! Scalars, vectors and matrices, and the implicit conversions between them.

/// Ordered so that every implicit conversion goes to a later kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    /// The width in memory, where a `bool` takes 32 bits.
    pub fn bits(self) -> u32 {
        [32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::F16
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn converts_to(self, to: Scalar) -> bool {
        self == to || (self != Scalar::Bool && self < to && self.bits() <= to.bits())
    }

    /// Ranks an implicit conversion when overloads compete: 0 for none, 1 for a promotion, and more the wider it goes.
    pub fn distance_to(self, to: Scalar) -> u8 {
        use Scalar::*;
        match (self, to) {
            _ if self == to => 0,
            (I8 | U8 | I16 | U16, I32) | (F16 | F32, F64) => 1,
            _ => 1 + to as u8 - self as u8,
        }
    }

    /// The kind in which an operator combines the two.
    pub fn common(self, other: Scalar) -> Option<Scalar> {
        let first = self.max(other) as usize;
        Scalar::ALL[first..].iter().copied().find(|&to| self.converts_to(to) && other.converts_to(to))
    }

    /// The type's name, and what stands before `vec` and `mat`.
    pub(super) fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Scalar::Bool => ("bool", "b"),
            Scalar::I8 => ("int8_t", "i8"),
            Scalar::U8 => ("uint8_t", "u8"),
            Scalar::I16 => ("int16_t", "i16"),
            Scalar::U16 => ("uint16_t", "u16"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::I64 => ("int64_t", "i64"),
            Scalar::U64 => ("uint64_t", "u64"),
            Scalar::F16 => ("float16_t", "f16"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScalarSet(u16);

impl ScalarSet {
    pub const fn of(scalars: &[Scalar]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < scalars.len() {
            bits |= 1 << scalars[at] as u16;
            at += 1;
        }
        ScalarSet(bits)
    }

    pub const fn union(self, other: Self) -> Self {
        ScalarSet(self.0 | other.0)
    }

    pub fn contains(self, scalar: Scalar) -> bool {
        self.0 & (1 << scalar as u16) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.contains(scalar))
    }
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

impl Numeric {
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Numeric { scalar, rows, columns: 1 }
    }

    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn count(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Numeric { scalar, ..self }
    }

    pub fn same_shape(self, other: Numeric) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
    }

    /// What indexing gives: a matrix's column or a vector's component.
    pub fn part(self) -> Self {
        Numeric::vector(self.scalar, if self.is_matrix() { self.rows } else { 1 })
    }

    pub fn part_count(self) -> u32 {
        if self.is_matrix() { self.columns.into() } else { self.rows.into() }
    }
}
