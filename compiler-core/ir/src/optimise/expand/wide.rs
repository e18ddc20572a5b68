//! Operations on 64-bit integers, made from those on their halves.

use super::sign_of;
use crate::Alu::{self, *};
use crate::{Builder, Type, Value};

pub(super) fn halves(builder: &mut Builder, value: Value) -> [Value; 2] {
    [Low32, High32].map(|half| builder.alu(half, [value]))
}

pub(super) fn expand(builder: &mut Builder, alu: Alu, args: &[Value]) -> Value {
    let [low, high] = halves(builder, args[0]);
    match alu {
        IMul => {
            let [other_low, other_high] = halves(builder, args[1]);
            let carry = builder.alu(UMulHigh, [low, other_low]);
            let products = [[low, other_low], [low, other_high], [high, other_low]].map(|pair| builder.alu(IMul, pair));
            let crossed = builder.alu(IAdd, [products[1], products[2]]);
            let high = builder.alu(IAdd, [crossed, carry]);
            builder.alu(Pack64, [products[0], high])
        }
        IMin | IMax | UMin | UMax => {
            let is_less = builder.alu(if matches!(alu, IMin | IMax) { ILt } else { ULt }, [args[0], args[1]]);
            let first = usize::from(matches!(alu, IMax | UMax));
            builder.alu(Select, [is_less, args[first], args[1 - first]])
        }
        BitCount => {
            let counts = [low, high].map(|half| builder.alu(BitCount, [half]));
            builder.alu(IAdd, counts)
        }
        BitReverse => {
            let reversed = [high, low].map(|half| builder.alu(BitReverse, [half]));
            builder.alu(Pack64, reversed)
        }
        FindLowestOne => search(builder, FindLowestOne, [low, high]),
        LeadingZeros => search(builder, LeadingZeros, [high, low]),
        LeadingSigns => {
            let sign = sign_of(builder, high);
            let differing = [high, low].map(|half| builder.alu(Xor, [half, sign]));
            search(builder, LeadingZeros, differing)
        }
        _ => unreachable!("the hardware has {alu:?}"),
    }
}

/// A search gives -1 for nothing, which loses any unsigned comparison and stays -1 when 32 is set in it.
fn search(builder: &mut Builder, alu: Alu, halves: [Value; 2]) -> Value {
    let [near, far] = halves.map(|half| builder.alu(alu, [half]));
    let far = builder.alu_with(Or, far, 32);
    builder.alu(UMin, [near, far])
}

/// Unsigned long division, a bit each round. The quotient takes the dividend's place as that is shifted out.
pub(super) fn divide(builder: &mut Builder, dividend: Value, divisor: Value) -> (Value, Value) {
    let [quotient, remainder, round] = [Type::B64, Type::B64, Type::B32].map(|ty| builder.variable(ty));
    builder.set(quotient, dividend);
    let rounds = builder.begin_loop();

    let (bits, rest) = (builder.get(quotient), builder.get(remainder));
    let (top_bit, doubled) = (builder.alu_with(UShr, bits, 63), builder.alu_with(Shl, rest, 1));
    let rest = builder.alu(Or, [doubled, top_bit]);
    let is_short = builder.alu(ULt, [rest, divisor]);
    let reduced = builder.alu(ISub, [rest, divisor]);
    let rest = builder.alu(Select, [is_short, rest, reduced]);
    builder.set(remainder, rest);
    let [zero, one] = [0, 1].map(|bit| builder.constant(Type::B64, bit));
    let (shifted, bit) = (builder.alu_with(Shl, bits, 1), builder.alu(Select, [is_short, zero, one]));
    let bits = builder.alu(Or, [shifted, bit]);
    builder.set(quotient, bits);

    let count = builder.get(round);
    let count = builder.alu_with(IAdd, count, 1);
    builder.set(round, count);
    let is_last = builder.alu_with(IEq, count, 64);
    builder.break_if(is_last, rounds);
    builder.end();

    let results = (builder.get(quotient), builder.get(remainder));
    [quotient, remainder, round].into_iter().for_each(|variable| builder.retire(variable));
    results
}
