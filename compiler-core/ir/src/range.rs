//! What can be told of a value from the few instructions that lead to it. Each question looks a fixed distance back,
//! so it takes constant time and needs no table.

use crate::{Alu, Body, BuiltIn, Op, Subgroup, Type, Value};

const LOOK_BACK: u32 = 6;
const MAX_WORKGROUP_SIZE: u64 = wavescope_source::limits::WORKGROUP_INVOCATIONS as u64;
const MAX_GROUPS_Y_Z: u64 = 0xffff;
const MAX_WAVE_SIZE: u64 = 64;

/// What is known of an unsigned integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub max: u64,
    /// The bits that may be set.
    pub bits: u64,
}

impl Range {
    fn new(max: u64, bits: u64) -> Self {
        Range { max: max.min(bits), bits: bits & u64::MAX.checked_shr(max.leading_zeros()).unwrap_or(0) }
    }

    fn up_to(max: u64) -> Self {
        Range::new(max, u64::MAX)
    }

    /// The value is a multiple of two to this power.
    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros()
    }

    fn either(self, other: Range) -> Self {
        Range::new(self.max.max(other.max), self.bits | other.bits)
    }
}

/// What is known of a float, unless it is NaN. Zero may have either sign.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FloatRange {
    pub not_negative: bool,
    pub at_most_one: bool,
}

impl Body {
    pub fn range(&self, value: Value) -> Range {
        self.range_within(value, LOOK_BACK)
    }

    fn range_within(&self, value: Value, steps: u32) -> Range {
        let ty = self[value].ty;
        match self[value].op {
            Op::Const(bits) => Range { max: bits, bits },
            Op::Alu(alu) if steps > 0 && ty == Type::B32 => self.range_of_alu(alu, self.args(value), steps - 1),
            Op::Load(access) if access.bytes < 4 => Range::up_to((1 << (8 * access.bytes)) - 1),
            Op::BuiltIn(BuiltIn::WorkgroupId(1 | 2) | BuiltIn::WorkgroupCount(1 | 2)) => Range::up_to(MAX_GROUPS_Y_Z),
            Op::BuiltIn(BuiltIn::LocalInvocationId(_)) => Range::up_to(MAX_WORKGROUP_SIZE - 1),
            Op::BuiltIn(BuiltIn::SubgroupInvocation | BuiltIn::SubgroupId) => Range::up_to(MAX_WAVE_SIZE - 1),
            Op::BuiltIn(BuiltIn::SubgroupSize) | Op::Subgroup(Subgroup::CountBelow) => Range::up_to(MAX_WAVE_SIZE),
            _ => Range::up_to(ty.mask()),
        }
    }

    fn range_of_alu(&self, alu: Alu, args: &[Value], steps: u32) -> Range {
        use Alu::*;
        const ANY: u64 = u32::MAX as u64;
        let of = |position: usize| self.range_within(args[position], steps);
        let count = |position: usize| self.constant(args[position]).map(|count| count % 32);
        let multiple = |max: u64, zeros: u32| Range::new(max.min(ANY), ANY << zeros.min(32) & ANY);
        match alu {
            IAdd | IMul | UMul24 | UMulHigh | And | Or | Xor | UMin | UMax | IMin | IMax => {
                let (a, b) = (of(0), of(1));
                match alu {
                    IAdd if a.bits & b.bits == 0 => Range::new(a.max + b.max, a.bits | b.bits),
                    IAdd => multiple(a.max + b.max, (a.bits | b.bits).trailing_zeros()),
                    IMul | UMul24 => multiple(a.max * b.max, a.trailing_zeros() + b.trailing_zeros()),
                    UMulHigh => Range::up_to((a.max * b.max) >> 32),
                    And => Range::new(a.max.min(b.max), a.bits & b.bits),
                    Or | Xor => Range::new(a.max + b.max, a.bits | b.bits),
                    UMin => Range::new(a.max.min(b.max), a.bits | b.bits),
                    _ => a.either(b),
                }
            }
            Shl | UShr | IShr | UBitField => match (alu, of(0), count(1)) {
                (Shl, a, Some(count)) => Range::new(a.max << count, a.bits << count & ANY),
                (Shl, a, None) => multiple(ANY, a.trailing_zeros()),
                (IShr, a, _) if a.max > ANY >> 1 => Range::up_to(ANY),
                (UBitField, a, _) => Range::up_to(a.max.min((1 << count(2).unwrap_or(31)) - 1)),
                (_, a, Some(count)) => Range::new(a.max >> count, a.bits >> count),
                (_, a, None) => Range::up_to(a.max),
            },
            UDiv => Range::up_to(of(0).max / self.constant(args[1]).unwrap_or(1).max(1)),
            URem => Range::up_to(self.constant(args[1]).filter(|&by| by != 0).map_or(ANY, |by| by - 1)),
            Select => of(1).either(of(2)),
            BitCount => Range::up_to(self[args[0]].ty.bits().into()),
            HalfToBits => Range::up_to(0xffff),
            _ => Range::up_to(ANY),
        }
    }

    /// A 32-bit value as the wrapping sum of another, if any, and a constant.
    pub(crate) fn split_offset(&self, offset: Value) -> (Option<Value>, u32) {
        if let Some(constant) = self.constant(offset) {
            return (None, constant as u32);
        }
        let sum = self.matches(offset, Alu::IAdd).and_then(|[a, b]| Some((Some(a), self.constant(b)? as u32)));
        sum.unwrap_or((Some(offset), 0))
    }

    /// The distance between the values that the part of an offset that is not constant can take.
    pub(crate) fn stride(&self, offset: Value) -> u32 {
        let variable = self.split_offset(offset).0.unwrap_or(offset);
        let factor = self.matches(variable, Alu::IMul).and_then(|[_, factor]| self.constant(factor));
        let factor = factor.and_then(|factor| i32::try_from(factor).ok()).filter(|&factor| factor > 0);
        factor.unwrap_or_else(|| 1 << self.range(variable).trailing_zeros().min(30)) as u32
    }

    pub(crate) fn float_range(&self, value: Value) -> FloatRange {
        self.float_range_within(value, LOOK_BACK)
    }

    fn float_range_within(&self, value: Value, steps: u32) -> FloatRange {
        use Alu::*;
        let known = |not_negative, at_most_one| FloatRange { not_negative, at_most_one };
        let args = self.args(value);
        let of = |position: usize| self.float_range_within(args[position], steps - 1);
        match self[value].op {
            Op::Const(bits) => {
                let constant = self[value].ty.to_float(bits);
                known(constant >= 0.0, constant <= 1.0)
            }
            Op::Alu(FSaturate | FFract) => known(true, true),
            Op::Alu(FAbs | FExp2 | FSqrt | FRsq | UToF) => known(true, false),
            Op::Alu(FSin | FCos) => known(false, true),
            Op::Alu(FNeg) if steps > 0 => known(false, of(0).not_negative),
            Op::Alu(FRcp) if steps > 0 => known(of(0).not_negative, false),
            Op::Alu(FFloor | FCeil | FTrunc | FRoundEven | FToF) if steps > 0 => of(0),
            Op::Alu(alu @ (FAdd | FMul | FMulZero | FMin | FMax | Select)) if steps > 0 => {
                let (a, b) = (of(args.len() - 2), of(args.len() - 1));
                let both = known(a.not_negative && b.not_negative, a.at_most_one && b.at_most_one);
                // Exact code may be there to replace a NaN, and then gives the other argument.
                let either = match self[value].exact {
                    false => known(a.not_negative || b.not_negative, a.at_most_one || b.at_most_one),
                    true if self.constant(args[1]).is_some() => b,
                    true => both,
                };
                match alu {
                    FAdd => known(both.not_negative, false),
                    FMin => known(both.not_negative, either.at_most_one),
                    FMax => known(either.not_negative, both.at_most_one),
                    Select => both,
                    _ => known(both.not_negative || args[0] == args[1], both.not_negative && both.at_most_one),
                }
            }
            _ => FloatRange::default(),
        }
    }
}
