//! Replaces the operations that the hardware lacks with those that it has.
//!
//! What is left has no integer division; of 64-bit integers only sums, differences, logic, shifts and comparisons;
//! conversions only between singles and the other floats, and between 32-bit integers and singles or doubles; and
//! reciprocals and roots of doubles only as the hardware's rough guesses. So this pass runs once, and last.

mod conversions;
mod division;
mod doubles;
mod wide;

use super::Options;
use crate::{Alu, Body, Builder, Op, Pass, Rebuild, Remark, Subgroup, Type, Value};

pub(super) struct Expand {
    pub options: Options,
}

#[derive(Clone, Copy)]
enum Lack {
    Division,
    WideInteger,
    Conversion,
    DoublePrecision,
    HalfArithmetic,
}

impl Expand {
    pub fn is_needed(&self, body: &Body, value: Value) -> bool {
        self.lack(body, value).is_some()
    }

    fn lack(&self, body: &Body, value: Value) -> Option<Lack> {
        use Alu::*;
        use Type::*;
        let (op, to) = (body[value].op, body[value].ty);
        let Op::Alu(alu) = op else {
            let computes = matches!(op, Op::Derivative { .. } | Op::Subgroup(Subgroup::Scan(..)));
            return (computes && to == B16 && !self.options.has_f16).then_some(Lack::HalfArithmetic);
        };
        match (alu, body[body.args(value)[0]].ty, to) {
            (UDiv | URem | IDiv | IRem, ..) => Some(Lack::Division),
            (IMul | IMin | IMax | UMin | UMax, B64, _) => Some(Lack::WideInteger),
            (BitCount | BitReverse | FindLowestOne | LeadingZeros | LeadingSigns, B64, _) => Some(Lack::WideInteger),
            (FToF, B16, B64) | (FToF, B64, B16) => Some(Lack::Conversion),
            (FToI | FToU, B16, _) | (FToI | FToU, _, B64) => Some(Lack::Conversion),
            (IToF | UToF, _, B16) | (IToF | UToF, B64, _) => Some(Lack::Conversion),
            (FRcp | FRsq | FSqrt, B64, _) => Some(Lack::DoublePrecision),
            (FToF | HalfToBits, ..) => None,
            (_, B16, _) if !self.options.has_f16 => Some(Lack::HalfArithmetic),
            _ => None,
        }
    }
}

/// Division by a constant is a multiplication, and not worth a remark.
pub(super) fn remark(body: &Body, value: Value) -> Option<Remark> {
    let divides = matches!(body[value].op, Op::Alu(Alu::UDiv | Alu::URem | Alu::IDiv | Alu::IRem));
    (divides && body.constant(body.args(value)[1]).is_none()).then_some(Remark::IntegerDivision)
}

impl Pass for Expand {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let lack = self.lack(rebuild.old, old)?;
        let (op, ty) = (rebuild.old[old].op, rebuild.old[old].ty);
        let args = rebuild.args(old);
        let builder = &mut rebuild.builder;
        if args.iter().all(|&arg| builder.body().constant(arg).is_some()) && matches!(op, Op::Alu(_)) {
            return None;
        }
        let (Op::Alu(alu), false) = (op, matches!(lack, Lack::HalfArithmetic)) else {
            return Some(in_single_precision(builder, op, ty, &args));
        };
        // The sequences depend on the rounding of each step.
        builder.exact = true;
        Some(match lack {
            Lack::Division => division::expand(builder, alu, args[0], args[1]),
            Lack::WideInteger => wide::expand(builder, alu, &args),
            Lack::Conversion => conversions::expand(builder, alu, ty, args[0]),
            _ => doubles::refine(builder, alu, args[0]),
        })
    }
}

fn in_single_precision(builder: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Value {
    let widen =
        |&arg: &Value| if builder.ty(arg) == Type::B16 { builder.convert(Alu::FToF, Type::B32, arg) } else { arg };
    let args: Vec<Value> = args.iter().map(widen).collect();
    if ty != Type::B16 {
        return builder.emit(op, ty, &args);
    }
    let single = builder.emit(op, Type::B32, &args);
    builder.convert(Alu::FToF, Type::B16, single)
}

/// Every bit set if a signed integer is negative.
fn sign_of(builder: &mut Builder, value: Value) -> Value {
    builder.alu_with(Alu::IShr, value, builder.ty(value).bits() - 1)
}

/// Negates an integer where `sign` has every bit set.
fn with_sign(builder: &mut Builder, value: Value, sign: Value) -> Value {
    let flipped = builder.alu(Alu::Xor, [value, sign]);
    builder.alu(Alu::ISub, [flipped, sign])
}
