//! What rules are made of.

use super::Match;
use crate::{Alu, Type};

#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub is_exact: bool,
    pub pattern: Term,
    pub replacement: Term,
    pub guard: fn(&Match) -> bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Any(u8),
    Constant(u8),
    Integer(i64),
    Float(f64),
    Apply(Alu, &'static [Term]),
    Once(&'static Term),
}

pub(super) const VARIABLES: usize = 7;
pub(super) const A: Term = Term::Any(0);
pub(super) const B: Term = Term::Any(1);
pub(super) const C: Term = Term::Any(2);
pub(super) const D: Term = Term::Any(3);
pub(super) const K: Term = Term::Constant(4);
pub(super) const M: Term = Term::Constant(5);
pub(super) const N: Term = Term::Constant(6);

/// Every bit set: -1, or true.
pub(super) const ONES: Term = Term::Integer(-1);
pub(super) const MINUS_ZERO: Term = Term::Float(-0.0);
pub(super) const MINUS_HALF: Term = Term::Float(-0.5);
pub(super) const MINUS_ONE: Term = Term::Float(-1.0);

impl Term {
    /// A float if it is written with a point.
    pub const fn number(value: f64, text: &str) -> Term {
        match text.as_bytes() {
            [_, b'.', ..] | [_, _, b'.', ..] => Term::Float(value),
            _ => Term::Integer(value as i64),
        }
    }

    pub const fn is_number(self) -> bool {
        matches!(self, Term::Integer(_) | Term::Float(_))
    }

    pub const fn is_constant(self) -> bool {
        self.is_number() || matches!(self, Term::Constant(_))
    }

    /// The bits of a number at this width.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match self {
            Term::Integer(value) => Some(value as u64 & ty.mask()),
            Term::Float(value) if ty != Type::Bool => Some(ty.float_bits(value)),
            _ => None,
        }
    }
}
