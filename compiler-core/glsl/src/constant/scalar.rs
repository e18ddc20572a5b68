//! Constant scalars and the operators on them.

use half::f16;

use crate::token::Operator;
use crate::tree::UnaryOperator;
use crate::types::Scalar;

/// A scalar of any kind: an integer extended to 64 bits by its sign, a float as the equal `f64`, a `bool` as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits(pub u64);

impl From<bool> for Bits {
    fn from(value: bool) -> Self {
        Bits(value.into())
    }
}

impl Bits {
    /// Wraps `value` to the width of `scalar`.
    pub fn integer(scalar: Scalar, value: u64) -> Self {
        let unused = 64 - scalar.bits();
        let top = value << unused;
        Bits(if scalar.is_signed() { (top as i64 >> unused) as u64 } else { top >> unused })
    }

    /// Rounds `value` to the precision of `scalar`.
    pub fn float(scalar: Scalar, value: f64) -> Self {
        Bits(f64::to_bits(match scalar {
            Scalar::F16 => f16::from_f64(value).to_f64(),
            Scalar::F32 => f64::from(value as f32),
            _ => value,
        }))
    }

    pub fn one(scalar: Scalar) -> Self {
        Bits(1).convert(Scalar::U32, scalar)
    }

    pub fn real(self) -> f64 {
        f64::from_bits(self.0)
    }

    pub fn signed(self) -> i64 {
        self.0 as i64
    }

    pub fn is_true(self) -> bool {
        self.0 != 0
    }

    /// The value's bits as memory holds them, in the low bits.
    pub fn encode(self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::F16 | Scalar::F32 if self.real().is_nan() => {
                let (fraction, sign) = (fraction_bits(scalar), scalar.bits() - 1);
                let payload = self.0 >> (fraction_bits(Scalar::F64) - fraction) & ((1 << fraction) - 1);
                (self.0 >> 63) << sign | ((1 << sign) - (1 << fraction)) | payload
            }
            Scalar::F16 => f16::from_f64(self.real()).to_bits().into(),
            Scalar::F32 => (self.real() as f32).to_bits().into(),
            _ => self.0 & (u64::MAX >> (64 - scalar.bits())),
        }
    }

    /// The reverse of [`Self::encode`]. A NaN keeps every bit, since shaders carry integers in floats.
    pub fn decode(scalar: Scalar, bits: u64) -> Self {
        let real = match scalar {
            Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
            Scalar::F32 => f64::from(f32::from_bits(bits as u32)),
            _ => return Bits::integer(scalar, bits),
        };
        if !real.is_nan() {
            return Bits(real.to_bits());
        }
        let (fraction, sign) = (fraction_bits(scalar), scalar.bits() - 1);
        let payload = (bits & ((1 << fraction) - 1)) << (fraction_bits(Scalar::F64) - fraction);
        Bits((bits >> sign) << 63 | f64::INFINITY.to_bits() | payload)
    }

    pub fn convert(self, from: Scalar, to: Scalar) -> Self {
        match (from.is_float(), to.is_float()) {
            (true, _) if to == Scalar::Bool => Bits::from(self.real() != 0.0),
            (false, _) if to == Scalar::Bool => Bits::from(self.is_true()),
            (true, true) => Bits::float(to, self.real()),
            (true, false) if self.real() < 0.0 => Bits::integer(to, self.real() as i64 as u64),
            (true, false) => Bits::integer(to, self.real() as u64),
            (false, true) if from.is_signed() => Bits::float(to, self.signed() as f64),
            (false, true) => Bits::float(to, self.0 as f64),
            (false, false) => Bits::integer(to, self.0),
        }
    }
}

fn fraction_bits(float: Scalar) -> u32 {
    match float {
        Scalar::F16 => f16::MANTISSA_DIGITS - 1,
        Scalar::F32 => f32::MANTISSA_DIGITS - 1,
        _ => f64::MANTISSA_DIGITS - 1,
    }
}

pub fn unary(operator: UnaryOperator, scalar: Scalar, value: Bits) -> Bits {
    match operator {
        UnaryOperator::Negate if scalar.is_float() => Bits((-value.real()).to_bits()),
        UnaryOperator::Negate => Bits::integer(scalar, value.0.wrapping_neg()),
        UnaryOperator::Complement => Bits::integer(scalar, !value.0),
        UnaryOperator::Not => Bits::from(!value.is_true()),
    }
}

/// `scalar` is the kind of the left operand. Where GLSL leaves the result undefined, it is merely some value.
pub fn binary(operator: Operator, scalar: Scalar, left: Bits, right: Bits) -> Bits {
    use Operator::*;
    let order = || match scalar {
        _ if scalar.is_float() => left.real().partial_cmp(&right.real()),
        _ if scalar.is_signed() => Some(left.signed().cmp(&right.signed())),
        _ => Some(left.0.cmp(&right.0)),
    };
    let holds = |test: fn(std::cmp::Ordering) -> bool| order().is_some_and(test);
    let (a, b) = (left.0, right.0);
    let shift = b as u32 % scalar.bits();
    let integer = match operator {
        Less => return holds(|order| order.is_lt()).into(),
        Greater => return holds(|order| order.is_gt()).into(),
        LessEqual => return holds(|order| order.is_le()).into(),
        GreaterEqual => return holds(|order| order.is_ge()).into(),
        Equal => return holds(|order| order.is_eq()).into(),
        NotEqual => return (!holds(|order| order.is_eq())).into(),
        Add if scalar.is_float() => return Bits::float(scalar, left.real() + right.real()),
        Subtract if scalar.is_float() => return Bits::float(scalar, left.real() - right.real()),
        Multiply if scalar.is_float() => return Bits::float(scalar, left.real() * right.real()),
        Divide if scalar.is_float() => return Bits::float(scalar, left.real() / right.real()),
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply => a.wrapping_mul(b),
        Divide | Remainder if b == 0 => u64::MAX,
        Divide if scalar.is_signed() => left.signed().wrapping_div(right.signed()) as u64,
        Divide => a / b,
        Remainder if scalar.is_signed() => left.signed().wrapping_rem(right.signed()) as u64,
        Remainder => a % b,
        ShiftLeft => a << shift,
        ShiftRight if scalar.is_signed() => (left.signed() >> shift) as u64,
        ShiftRight => a >> shift,
        BitAnd | And => a & b,
        BitOr | Or => a | b,
        BitXor | Xor => a ^ b,
    };
    Bits::integer(scalar, integer)
}
