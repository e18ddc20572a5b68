//! The hardware's reciprocals and roots of doubles have about the precision of a single. Two Newton steps make up the
//! rest. At zero and infinity the steps give NaN, and the hardware's answer is already right.

use crate::Alu::{self, *};
use crate::{Builder, Type, Value};

pub(super) fn refine(builder: &mut Builder, alu: Alu, x: Value) -> Value {
    let guess = builder.alu(if alu == FRcp { FRcp } else { FRsq }, [x]);
    let refined = match alu {
        FRcp => (0..2).fold(guess, |y, _| reciprocal_step(builder, x, y)),
        FRsq => (0..2).fold(guess, |y, _| reciprocal_root_step(builder, x, y)),
        _ => root(builder, x, guess),
    };
    let (is_refined, special) = match alu {
        // The guess is NaN for a negative number, whose root must stay NaN.
        FSqrt => {
            let zero = builder.float(Type::B64, 0.0);
            let tests = [builder.alu(FEq, [refined, refined]), builder.alu(FLt, [x, zero])];
            (builder.alu(Or, tests), x)
        }
        _ => (builder.alu(FEq, [refined, refined]), guess),
    };
    builder.alu(Select, [is_refined, refined, special])
}

/// `target - a * b`, rounded once.
fn shortfall(builder: &mut Builder, target: Value, a: Value, b: Value) -> Value {
    let negated = builder.alu(FNeg, [a]);
    builder.alu(FMulAdd, [negated, b, target])
}

fn halve(builder: &mut Builder, value: Value) -> Value {
    let half = builder.float(Type::B64, 0.5);
    builder.alu(FMul, [value, half])
}

fn reciprocal_step(builder: &mut Builder, x: Value, y: Value) -> Value {
    let one = builder.float(Type::B64, 1.0);
    let error = shortfall(builder, one, x, y);
    builder.alu(FMulAdd, [y, error, y])
}

fn reciprocal_root_step(builder: &mut Builder, x: Value, y: Value) -> Value {
    let (one, root) = (builder.float(Type::B64, 1.0), builder.alu(FMul, [x, y]));
    let (error, half) = (shortfall(builder, one, root, y), halve(builder, y));
    builder.alu(FMulAdd, [half, error, y])
}

fn root(builder: &mut Builder, x: Value, guess: Value) -> Value {
    let y = reciprocal_root_step(builder, x, guess);
    let root = builder.alu(FMul, [x, y]);
    let (error, half) = (shortfall(builder, x, root, root), halve(builder, y));
    builder.alu(FMulAdd, [error, half, root])
}
