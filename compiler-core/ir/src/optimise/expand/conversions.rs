//! Conversions that involve a half float or a 64-bit integer.

use super::wide::halves;
use super::{sign_of, with_sign};
use crate::Alu::{self, *};
use crate::Type::{self, *};
use crate::{Builder, Value};

const TWO_TO_32: f64 = (1u64 << 32) as f64;

pub(super) fn expand(builder: &mut Builder, alu: Alu, to: Type, value: Value) -> Value {
    match (alu, builder.ty(value), to) {
        (FToF | FToI | FToU, B16, B32 | B64) if (alu, to) != (FToF, B32) => {
            let single = builder.convert(FToF, B32, value);
            expand(builder, alu, to, single)
        }
        (_, _, B16) => {
            let single = expand(builder, alu, B32, value);
            builder.convert(FToF, B16, single)
        }
        (FToU, _, B64) => float_to_unsigned(builder, value),
        (FToI, from, B64) => {
            let (magnitude, zero) = (builder.alu(FAbs, [value]), builder.float(from, 0.0));
            let (magnitude, is_negative) = (float_to_unsigned(builder, magnitude), builder.alu(FLt, [value, zero]));
            let zero = builder.constant(B64, 0);
            let negated = builder.alu(ISub, [zero, magnitude]);
            builder.alu(Select, [is_negative, negated, magnitude])
        }
        (IToF | UToF, B64, B64) => {
            let [low, high] = halves(builder, value);
            let (low, high) = (builder.convert(UToF, B64, low), builder.convert(alu, B64, high));
            let scale = builder.float(B64, TWO_TO_32);
            builder.alu(FMulAdd, [high, scale, low])
        }
        (UToF, B64, _) => unsigned_to_single(builder, value),
        (IToF, B64, _) => {
            let sign = sign_of(builder, value);
            let magnitude = with_sign(builder, value, sign);
            let (single, high) = (unsigned_to_single(builder, magnitude), builder.alu(High32, [value]));
            let sign_bit = builder.alu_with(And, high, 1 << 31);
            builder.alu(Or, [single, sign_bit])
        }
        _ => builder.convert(alu, to, value),
    }
}

/// Each step is exact for a float in range.
fn float_to_unsigned(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.ty(value);
    let [down, up] = [1.0 / TWO_TO_32, -TWO_TO_32].map(|scale| builder.float(ty, scale));
    let scaled = builder.alu(FMul, [value, down]);
    let high = builder.alu(FTrunc, [scaled]);
    let low = builder.alu(FMulAdd, [high, up, value]);
    let words = [low, high].map(|part| builder.convert(FToU, B32, part));
    builder.alu(Pack64, words)
}

/// Converts the top 32 significant bits, the lowest of which also stands for all that are cut off.
fn unsigned_to_single(builder: &mut Builder, value: Value) -> Value {
    let high = builder.alu(High32, [value]);
    let zeros = builder.alu(LeadingZeros, [high]);
    let shift = builder.alu_with(UMin, zeros, 32);
    let shifted = builder.alu(Shl, [value, shift]);
    let [lost, kept] = halves(builder, shifted);
    let sticky = builder.alu_with(UMin, lost, 1);
    let significant = builder.alu(Or, [kept, sticky]);
    let (single, width) = (builder.convert(UToF, B32, significant), builder.u32(32));
    let exponent = builder.alu(ISub, [width, shift]);
    builder.alu(FLdexp, [single, exponent])
}
