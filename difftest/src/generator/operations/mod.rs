//! Every operation that programs are made of: its GLSL beside its meaning, one row each.

pub mod float;
pub mod fragment;
pub mod integer;
pub mod sized;
pub mod subgroup;

use super::types::Type;

pub struct Operation {
    pub result: Type,
    /// GLSL that binds as tightly as a call, with `@0`, `@1` and so on for the operands, and `$` for the result's type.
    pub text: &'static str,
    pub operands: &'static [Type],
    pub meaning: Meaning,
    /// How often it is chosen, against the other rows of its type.
    pub weight: u32,
    /// The same text works on vectors.
    pub componentwise: bool,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// A function of one lane's operands. The model cuts the result to the width of its type.
    Lane(fn(Operands) -> u64),
    Subgroup(fn(&subgroup::Lanes) -> u64),
}

#[derive(Clone, Copy)]
pub struct Operands(pub [u64; 4]);

impl Operands {
    fn bits(self, index: usize) -> u64 {
        self.0[index]
    }

    fn uint(self, index: usize) -> u32 {
        self.0[index] as u32
    }

    fn int(self, index: usize) -> i32 {
        self.0[index] as i32
    }

    fn bool(self, index: usize) -> bool {
        self.0[index] != 0
    }

    fn float(self, index: usize) -> f64 {
        f64::from_bits(self.0[index])
    }
}

/// A result as the model holds it.
trait Bits {
    fn bits(self) -> u64;
}

macro_rules! integer_bits {
    ($($integer:ty)*) => {$(
        impl Bits for $integer {
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
integer_bits!(bool u8 i8 u16 i16 u32 i32 u64 i64);

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

/// Rows of `weight [vector] Result "text" (Operand, ..) |operands| meaning;`.
macro_rules! table {
    (@flag) => { false };
    (@flag vector) => { true };
    ($($weight:literal $([$vector:ident])? $result:ident $text:literal ($($operand:ident),*) |$x:ident| $meaning:expr;)*) => {
        &[$($crate::generator::operations::Operation {
            result: $crate::generator::types::Type::$result,
            text: $text,
            operands: &[$($crate::generator::types::Type::$operand),*],
            meaning: $crate::generator::operations::Meaning::Lane(|$x| {
                $crate::generator::operations::Bits::bits($meaning)
            }),
            weight: $weight,
            componentwise: table!(@flag $($vector)?),
        }),*]
    };
}
use table;
