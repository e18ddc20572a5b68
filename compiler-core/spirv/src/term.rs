//! Scalars that know their SPIR-V type and their builder, so that expansions can be written as formulas.
//!
//! Both sides of an operator must have the same type; callers check that first. Integers of 8 and 16 bits live in
//! 32, extended with zeros, and every operation here keeps them so.

use std::cell::{RefCell, RefMut};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use arrayvec::ArrayVec;
use wavescope_ir::{Alu, Body, Builder, Op, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const FLOATS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

    pub fn integer(bits: u32) -> Option<Scalar> {
        [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64].into_iter().find(|scalar| scalar.bits() == bits)
    }

    pub fn float(bits: u32) -> Option<Scalar> {
        Scalar::FLOATS.into_iter().find(|scalar| scalar.bits() == bits)
    }

    /// Its width in memory.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::I8 => 8,
            Scalar::I16 | Scalar::F16 => 16,
            Scalar::Bool | Scalar::I32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    fn is_narrow(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16)
    }

    /// The integer that takes as much memory.
    pub fn as_integer(self) -> Scalar {
        match self {
            Scalar::F16 => Scalar::I16,
            Scalar::Bool | Scalar::F32 => Scalar::I32,
            Scalar::F64 => Scalar::I64,
            integer => integer,
        }
    }

    pub fn ir(self) -> Type {
        match self {
            Scalar::Bool => Type::Bool,
            Scalar::F16 => Type::B16,
            Scalar::I64 | Scalar::F64 => Type::B64,
            _ => Type::B32,
        }
    }

    fn mask(self) -> u64 {
        if self == Scalar::Bool { 1 } else { u64::MAX >> (64 - self.bits()) }
    }
}

/// The builder, shared by every [`Term`].
pub struct Code(RefCell<Builder>);

impl Code {
    pub fn new(capacity: usize) -> Self {
        Code(RefCell::new(Builder::new(capacity)))
    }

    pub fn builder(&self) -> RefMut<'_, Builder> {
        self.0.borrow_mut()
    }

    pub fn finish(self) -> Body {
        self.0.into_inner().finish()
    }

    pub fn term(&self, scalar: Scalar, value: Value) -> Term<'_> {
        Term { code: self, scalar, value }
    }

    pub fn constant(&self, scalar: Scalar, bits: u64) -> Term<'_> {
        self.term(scalar, self.builder().constant(scalar.ir(), bits & scalar.mask()))
    }

    pub fn u32(&self, number: u32) -> Term<'_> {
        self.constant(Scalar::I32, number.into())
    }

    pub fn bool(&self, truth: bool) -> Term<'_> {
        self.constant(Scalar::Bool, truth.into())
    }

    pub fn float(&self, scalar: Scalar, number: f64) -> Term<'_> {
        self.term(scalar, self.builder().float(scalar.ir(), number))
    }

    pub fn emit(&self, op: Op, scalar: Scalar, args: &[Value]) -> Term<'_> {
        self.term(scalar, self.builder().emit(op, scalar.ir(), args))
    }

    /// An instruction that has no result.
    pub fn effect(&self, op: Op, args: &[Value]) {
        self.builder().emit(op, Type::Void, args);
    }

    pub fn is_exact(&self) -> bool {
        self.builder().exact
    }

    /// Builds code that no rewrite may change.
    pub fn exactly<T>(&self, build: impl FnOnce() -> T) -> T {
        let before = std::mem::replace(&mut self.builder().exact, true);
        let result = build();
        self.builder().exact = before;
        result
    }
}

#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub code: &'a Code,
    pub scalar: Scalar,
    pub value: Value,
}

/// A scalar, or the components of a vector.
pub type Vector<'a> = ArrayVec<Term<'a>, 4>;

/// A term, or a number that takes the type of the term beside it.
pub trait Operand<'a> {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.code.float(other.scalar, self)
    }
}

impl<'a> Operand<'a> for i32 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.code.constant(other.scalar, i64::from(self) as u64)
    }
}

impl<'a> Operand<'a> for u32 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.code.constant(other.scalar, self.into())
    }
}

impl<'a> Term<'a> {
    pub fn constant(self) -> Option<u64> {
        self.code.builder().body().constant(self.value)
    }

    /// A constant of this term's type.
    pub fn like(self, number: impl Operand<'a>) -> Self {
        number.beside(self)
    }

    /// The same IR value under another type.
    pub fn retyped(self, scalar: Scalar) -> Self {
        Term { scalar, ..self }
    }

    pub fn unary(self, alu: Alu) -> Self {
        Term { value: self.code.builder().alu(alu, [self.value]), ..self }
    }

    pub fn binary(self, alu: Alu, other: impl Operand<'a>) -> Self {
        let other = other.beside(self);
        Term { value: self.code.builder().alu(alu, [self.value, other.value]), ..self }
    }

    pub fn ternary(self, alu: Alu, second: Self, third: Self) -> Self {
        Term { value: self.code.builder().alu(alu, [self.value, second.value, third.value]), ..self }
    }

    pub fn select(self, if_true: Self, if_false: impl Operand<'a>) -> Self {
        self.ternary(Alu::Select, if_true, if_false.beside(if_true)).retyped(if_true.scalar)
    }

    pub fn eq(self, other: impl Operand<'a>) -> Self {
        match self.scalar {
            Scalar::Bool => !(self ^ other),
            _ => self.compare(Alu::FEq, Alu::IEq, other),
        }
    }

    /// Integers count as unsigned.
    pub fn lt(self, other: impl Operand<'a>) -> Self {
        self.compare(Alu::FLt, Alu::ULt, other)
    }

    pub fn le(self, other: impl Operand<'a>) -> Self {
        let other = other.beside(self);
        if self.scalar.is_float() { self.binary(Alu::FLe, other).retyped(Scalar::Bool) } else { !other.lt(self) }
    }

    pub fn signed_lt(self, other: impl Operand<'a>) -> Self {
        self.signed().binary(Alu::ILt, other.beside(self).signed()).retyped(Scalar::Bool)
    }

    fn compare(self, float: Alu, integer: Alu, other: impl Operand<'a>) -> Self {
        self.binary(if self.scalar.is_float() { float } else { integer }, other).retyped(Scalar::Bool)
    }

    /// An integer of at least 32 bits with the same signed value.
    pub fn signed(self) -> Self {
        if !self.scalar.is_narrow() {
            return self;
        }
        self.retyped(Scalar::I32).ternary(Alu::IBitField, self.code.u32(0), self.code.u32(self.scalar.bits()))
    }

    /// An operation on both integers' signed values.
    pub fn signed_binary(self, alu: Alu, other: impl Operand<'a>) -> Self {
        self.signed().binary(alu, other.beside(self).signed()).resize(self.scalar)
    }

    /// Cuts an integer short, or extends it with zeros.
    pub fn resize(self, to: Scalar) -> Self {
        match (self.scalar, to) {
            (Scalar::I64, Scalar::I64) => self,
            (Scalar::I64, _) => self.halves()[0].resize(to),
            (_, Scalar::I64) => self.join(self.code.u32(0)),
            (from, _) if to.bits() < from.bits() => self.retyped(to).wrapped(),
            _ => self.retyped(to),
        }
    }

    pub fn resize_signed(self, to: Scalar) -> Self {
        match to {
            _ if to.bits() <= self.scalar.bits() => self.resize(to),
            Scalar::I64 => self.signed().join(self.signed().binary(Alu::IShr, 31)),
            _ => self.signed().resize(to),
        }
    }

    fn wrapped(self) -> Self {
        if self.scalar.is_narrow() { self.binary(Alu::And, -1) } else { self }
    }

    /// The low and the high 32 of 64 bits.
    pub fn halves(self) -> [Self; 2] {
        [Alu::Low32, Alu::High32].map(|half| self.unary(half).retyped(Scalar::I32))
    }

    pub fn join(self, high: Self) -> Self {
        self.binary(Alu::Pack64, high).retyped(Scalar::I64)
    }

    fn convert(self, alu: Alu, to: Scalar) -> Self {
        self.code.term(to, self.code.builder().convert(alu, to.ir(), self.value))
    }

    /// The value of a float or an unsigned integer, as a float of this width.
    pub fn to_float(self, to: Scalar) -> Self {
        match self.scalar {
            from if from == to => self,
            from if from.is_float() => self.convert(Alu::FToF, to),
            _ => self.convert(Alu::UToF, to),
        }
    }

    pub fn signed_to_float(self, to: Scalar) -> Self {
        self.signed().convert(Alu::IToF, to)
    }

    pub fn to_integer(self, to: Scalar, signed: bool) -> Self {
        self.convert(if signed { Alu::FToI } else { Alu::FToU }, to).wrapped()
    }

    /// A float or an unsigned integer at 32 bits.
    pub fn to_32_bits(self) -> Self {
        if self.scalar.is_float() { self.to_float(Scalar::F32) } else { self.resize(Scalar::I32) }
    }

    /// The integer that memory would hold.
    pub fn to_bits(self) -> Self {
        match self.scalar {
            Scalar::Bool => self.select(self.code.u32(1), 0),
            Scalar::F16 => self.unary(Alu::HalfToBits).retyped(Scalar::I16),
            scalar => self.retyped(scalar.as_integer()),
        }
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn reinterpret(self, to: Scalar) -> Self {
        match to {
            Scalar::Bool => !self.eq(0),
            Scalar::F16 => self.unary(Alu::BitsToHalf).retyped(to),
            _ => self.retyped(to),
        }
    }

    /// Its bits, as one integer of 32 or two.
    pub fn dwords(self) -> ArrayVec<Self, 2> {
        match self.scalar.bits() {
            64 => self.halves().into(),
            _ => [self.to_bits().retyped(Scalar::I32)].into_iter().collect(),
        }
    }

    /// The scalar whose first and, if it needs one, second dword are these.
    pub fn from_dwords(scalar: Scalar, mut dword: impl FnMut(u32) -> Self) -> Self {
        let low = dword(0);
        if scalar.bits() == 64 { low.join(dword(1)) } else { low }.reinterpret(scalar)
    }

    pub fn shift_right_signed(self, count: Self) -> Self {
        self.signed().binary(Alu::IShr, count.resize(Scalar::I32)).resize(self.scalar)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: T) -> Term<'a> {
                fn build<'a>($a: Term<'a>, $b: Term<'a>) -> Term<'a> {
                    $body
                }
                build(self, other.beside(self))
            }
        }
    )*};
}

operators! {
    Add add |a, b| if a.scalar.is_float() { a.binary(Alu::FAdd, b) } else { a.binary(Alu::IAdd, b).wrapped() };
    Sub sub |a, b| if a.scalar.is_float() { a + -b } else { a.binary(Alu::ISub, b).wrapped() };
    Mul mul |a, b| if a.scalar.is_float() { a.binary(Alu::FMul, b) } else { a.binary(Alu::IMul, b).wrapped() };
    Div div |a, b| if a.scalar.is_float() { a * b.unary(Alu::FRcp) } else { a.binary(Alu::UDiv, b) };
    BitAnd bitand |a, b| a.binary(Alu::And, b);
    BitOr bitor |a, b| a.binary(Alu::Or, b);
    BitXor bitxor |a, b| a.binary(Alu::Xor, b);
    Shl shl |a, count| a.binary(Alu::Shl, count.resize(Scalar::I32)).wrapped();
    Shr shr |a, count| a.binary(Alu::UShr, count.resize(Scalar::I32));
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.scalar.is_float() { self.unary(Alu::FNeg) } else { self.like(0) - self }
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        if self.scalar.is_narrow() { self ^ -1 } else { self.unary(Alu::Not) }
    }
}
