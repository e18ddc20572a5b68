//! Integer division. A division and a remainder of the same values share their instructions through the builder.

use super::{sign_of, wide, with_sign};
use crate::Alu::{self, *};
use crate::{Builder, Type, Value};

pub(super) fn expand(builder: &mut Builder, alu: Alu, dividend: Value, divisor: Value) -> Value {
    let ty = builder.ty(dividend);
    let constant = builder.body().constant(divisor).filter(|&bits| bits != 0 && ty == Type::B32);
    let (quotient, remainder) = match (matches!(alu, IDiv | IRem), constant) {
        (is_signed, Some(constant)) => {
            let by_constant = if is_signed { signed_by_constant } else { unsigned_by_constant };
            let quotient = by_constant(builder, dividend, constant as u32);
            (quotient, left_over(builder, dividend, divisor, quotient))
        }
        (true, None) => signed(builder, dividend, divisor),
        (false, None) => unsigned(builder, dividend, divisor),
    };
    if matches!(alu, UDiv | IDiv) { quotient } else { remainder }
}

impl Builder {
    /// An unsigned division by a constant other than 0, for code that is made after optimisation.
    pub fn divide_by(&mut self, dividend: Value, divisor: u32) -> Value {
        match divisor.is_power_of_two() {
            true => self.alu_with(UShr, dividend, divisor.ilog2()),
            false => unsigned_by_constant(self, dividend, divisor),
        }
    }
}

fn left_over(builder: &mut Builder, dividend: Value, divisor: Value, quotient: Value) -> Value {
    let product = builder.alu(IMul, [quotient, divisor]);
    builder.alu(ISub, [dividend, product])
}

fn signed(builder: &mut Builder, dividend: Value, divisor: Value) -> (Value, Value) {
    let signs = [dividend, divisor].map(|value| sign_of(builder, value));
    let dividend = with_sign(builder, dividend, signs[0]);
    let divisor = with_sign(builder, divisor, signs[1]);
    let (quotient, remainder) = unsigned(builder, dividend, divisor);
    let quotient_sign = builder.alu(Xor, signs);
    (with_sign(builder, quotient, quotient_sign), with_sign(builder, remainder, signs[0]))
}

/// After Rodeheffer, "Software Integer Division": a float reciprocal, scaled so that it is never too large, and one
/// Newton step give a quotient that is at most two too small.
fn unsigned(builder: &mut Builder, dividend: Value, divisor: Value) -> (Value, Value) {
    if builder.ty(dividend) == Type::B64 {
        return wide::divide(builder, dividend, divisor);
    }
    let float = builder.convert(UToF, Type::B32, divisor);
    let reciprocal = builder.alu(FRcp, [float]);
    let scale = builder.float(Type::B32, (1u64 << 32) as f64 - 512.0);
    let scaled = builder.alu(FMul, [reciprocal, scale]);
    let guess = builder.convert(FToU, Type::B32, scaled);

    let zero = builder.u32(0);
    let negated = builder.alu(ISub, [zero, divisor]);
    let error = builder.alu(IMul, [guess, negated]);
    let correction = builder.alu(UMulHigh, [guess, error]);
    let inverse = builder.alu(IAdd, [guess, correction]);

    let mut quotient = builder.alu(UMulHigh, [dividend, inverse]);
    let mut remainder = left_over(builder, dividend, divisor, quotient);
    for _ in 0..2 {
        let is_done = builder.alu(ULt, [remainder, divisor]);
        let (more, less) = (builder.alu_with(IAdd, quotient, 1), builder.alu(ISub, [remainder, divisor]));
        quotient = builder.alu(Select, [is_done, quotient, more]);
        remainder = builder.alu(Select, [is_done, remainder, less]);
    }
    (quotient, remainder)
}

/// The least `shift`, with its `factor`, for which `n * factor >> (32 + shift)` is `n / divisor` for each `n` up to
/// `2^bits`. The factor may need 33 bits. After Granlund and Montgomery, "Division by Invariant Integers using
/// Multiplication".
fn magic(divisor: u32, bits: u32) -> (u64, u32) {
    let divisor = u128::from(divisor);
    let candidate = |shift: u32| {
        let factor = (1u128 << (32 + shift)).div_ceil(divisor);
        let excess = factor * divisor - (1 << (32 + shift));
        (excess << bits < 1 << (32 + shift)).then_some((factor as u64, shift))
    };
    (0..=32).find_map(candidate).expect("the divisor's width is shift enough")
}

fn unsigned_by_constant(builder: &mut Builder, dividend: Value, divisor: u32) -> Value {
    let zeros = divisor.trailing_zeros();
    if divisor.is_power_of_two() {
        return builder.alu_with(UShr, dividend, zeros);
    }
    let (dividend, (factor, shift)) = match magic(divisor, 32) {
        (1..=0xffff_ffff, _) => (dividend, magic(divisor, 32)),
        _ => (builder.alu_with(UShr, dividend, zeros), magic(divisor >> zeros, 32 - zeros)),
    };
    let high = builder.alu_with(UMulHigh, dividend, factor as u32);
    if factor >> 32 == 0 {
        return builder.alu_with(UShr, high, shift);
    }
    // The factor's top bit adds the dividend. Halving first keeps the sum within 32 bits.
    let difference = builder.alu(ISub, [dividend, high]);
    let half = builder.alu_with(UShr, difference, 1);
    let sum = builder.alu(IAdd, [half, high]);
    builder.alu_with(UShr, sum, shift - 1)
}

fn signed_by_constant(builder: &mut Builder, dividend: Value, divisor: u32) -> Value {
    let magnitude = (divisor as i32).unsigned_abs();
    let quotient = if magnitude.is_power_of_two() {
        let sign = sign_of(builder, dividend);
        let bias = builder.alu_with(And, sign, magnitude - 1);
        let biased = builder.alu(IAdd, [dividend, bias]);
        builder.alu_with(IShr, biased, magnitude.trailing_zeros())
    } else {
        let (factor, shift) = magic(magnitude, 31);
        let mut high = builder.alu_with(IMulHigh, dividend, factor as u32);
        if factor >> 31 != 0 {
            high = builder.alu(IAdd, [high, dividend]);
        }
        let floor = builder.alu_with(IShr, high, shift);
        let is_negative = builder.alu_with(UShr, floor, 31);
        builder.alu(IAdd, [floor, is_negative])
    };
    builder.alu_with(IMul, quotient, (divisor as i32).signum() as u32)
}
