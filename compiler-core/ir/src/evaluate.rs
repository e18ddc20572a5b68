//! What each arithmetic operation computes, as the hardware computes it. Constant folding, trip counts and the tests
//! of the rules all use this one evaluator.
//!
//! Denormals are kept and the transcendental functions are correctly rounded: both lie within what Vulkan allows.

use std::f64::consts::TAU;

use half::f16;

use crate::{Alu, Type};

impl Alu {
    /// `from` is the type of the first argument and `to` that of the result. Values are extended with zeros.
    pub fn evaluate(self, from: Type, to: Type, args: &[u64]) -> u64 {
        let args = std::array::from_fn(|position| args.get(position).copied().unwrap_or(0));
        let bits =
            if self.takes_floats() { on_floats(self, from, to, args) } else { on_integers(self, from, to, args) };
        bits & to.mask()
    }
}

impl Type {
    /// The float of this width that has these bits.
    pub fn to_float(self, bits: u64) -> f64 {
        match self {
            Type::B16 => f16::from_bits(bits as u16).to_f64(),
            Type::B32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the float of this width that is nearest to `value`.
    pub(crate) fn float_bits(self, value: f64) -> u64 {
        match self {
            Type::B16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Type::B32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The signed integer of this width that has these bits.
    pub(crate) fn to_signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }
}

/// Keeps a trace of the lost bits in the lowest one, so that a second rounding gives what a single one would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return nearest;
    }
    let overshoots = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshoots)) | 1)
}

fn on_floats(alu: Alu, from: Type, to: Type, args: [u64; 3]) -> u64 {
    use Alu::*;
    let [a, b, c] = args.map(|bits| from.to_float(bits));
    let result = match alu {
        FNeg => return args[0] ^ from.sign_bit(),
        FAbs => return args[0] & !from.sign_bit(),
        FEq => return (a == b).into(),
        FLessOrGreater => return a.partial_cmp(&b).is_some_and(|order| order.is_ne()).into(),
        FLt => return (a < b).into(),
        FLe => return (a <= b).into(),
        FToI if to == Type::B32 => return a as i32 as u64,
        FToI => return a as i64 as u64,
        FToU => return (a as u64).min(to.mask()),
        FrexpExponent => return if a.is_finite() { libm::frexp(a).1 as u64 } else { 0 },
        FrexpMantissa => libm::frexp(a).0,
        FLdexp => libm::ldexp(a, args[1] as i32),
        FAdd => a + b,
        FMulZero if a == 0.0 || b == 0.0 => 0.0,
        FMul | FMulZero => a * b,
        FMulAdd if from == Type::B32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        FMulAdd => libm::fma(a, b, c),
        FSaturate => minimum(-minimum(-a, -0.0), 1.0),
        FMin => minimum(a, b),
        FMax => -minimum(-a, -b),
        FRcp => 1.0 / a,
        FRsq => 1.0 / a.sqrt(),
        FSqrt => a.sqrt(),
        FExp2 => libm::exp2(a),
        FLog2 => libm::log2(a),
        FSin => libm::sin(a % 1.0 * TAU),
        FCos => libm::cos(a % 1.0 * TAU),
        FFloor => a.floor(),
        FCeil => a.ceil(),
        FTrunc => a.trunc(),
        FRoundEven => a.round_ties_even(),
        FFract if a.is_finite() => return to.float_bits(a - a.floor()).min(to.float_bits(1.0) - 1),
        FFract => f64::NAN,
        FToF => a,
        _ => on_cube(alu, a, b, c),
    };
    // The sign of a NaN would otherwise depend on the machine that runs the compiler.
    to.float_bits(if result.is_nan() { f64::NAN } else { result })
}

/// Ignores a NaN, and takes -0 to be less than +0.
fn minimum(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || a == b && a.is_sign_negative() { a } else { b }
}

fn on_cube(alu: Alu, x: f64, y: f64, z: f64) -> f64 {
    let flip_if = |flip: bool, value: f64| if flip { -value } else { value };
    let (first_face, major, s, t) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (4, z, flip_if(z < 0.0, x), -y)
    } else if y.abs() >= x.abs() {
        (2, y, x, flip_if(y < 0.0, z))
    } else {
        (0, x, flip_if(x < 0.0, -z), -y)
    };
    match alu {
        Alu::CubeFace => (first_face + u8::from(major < 0.0)).into(),
        Alu::CubeS => s,
        Alu::CubeT => t,
        Alu::CubeMajorAxis => 2.0 * major,
        _ => unreachable!("{alu:?} has no meaning on floats"),
    }
}

fn on_integers(alu: Alu, from: Type, to: Type, [a, b, c]: [u64; 3]) -> u64 {
    use Alu::*;
    let (signed_a, signed_b) = (from.to_signed(a), from.to_signed(b));
    let count = b as u32 % from.bits();
    let low_24_signed = |bits: u64| i64::from((bits as i32) << 8 >> 8);
    let leading_zeros = |bits: u64| if bits == 0 { u64::MAX } else { (bits.leading_zeros() + from.bits() - 64).into() };
    match alu {
        IEq => (a == b).into(),
        ILt => (signed_a < signed_b).into(),
        ULt => (a < b).into(),
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UMul24 => (a & 0xff_ffff) * (b & 0xff_ffff),
        IMul24 => (low_24_signed(a) * low_24_signed(b)) as u64,
        UMulHigh => (a * b) >> 32,
        IMulHigh => ((signed_a * signed_b) >> 32) as u64,
        UDiv | URem | IDiv | IRem if b == 0 => 0,
        UDiv => a / b,
        URem => a % b,
        IDiv => signed_a.wrapping_div(signed_b) as u64,
        IRem => signed_a.wrapping_rem(signed_b) as u64,
        IMin => signed_a.min(signed_b) as u64,
        IMax => signed_a.max(signed_b) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        Shl => a << count,
        UShr => a >> count,
        IShr => (signed_a >> count) as u64,
        UBitField => a >> count & ((1 << (c % 32)) - 1),
        IBitField if c % 32 == 0 => 0,
        IBitField => (signed_a >> count << (64 - c % 32) >> (64 - c % 32)) as u64,
        BitSelect => a & b | !a & c,
        BitCount => a.count_ones().into(),
        BitReverse => a.reverse_bits() >> (64 - from.bits()),
        FindLowestOne if a == 0 => u64::MAX,
        FindLowestOne => a.trailing_zeros().into(),
        LeadingZeros => leading_zeros(a),
        LeadingSigns => leading_zeros((signed_a ^ signed_a >> 63) as u64),
        Select if a != 0 => b,
        Select => c,
        IToF if to == Type::B32 => (signed_a as f32).to_bits().into(),
        UToF if to == Type::B32 => (a as f32).to_bits().into(),
        IToF => to.float_bits(signed_a as f64),
        UToF => to.float_bits(a as f64),
        Pack64 => a | b << 32,
        High32 => a >> 32,
        Low32 | HalfToBits | BitsToHalf => a,
        _ => unreachable!("{alu:?} has no meaning on integers"),
    }
}

#[cfg(test)]
mod tests {
    use super::Alu::*;
    use super::Type::*;

    fn float(value: f32) -> u64 {
        value.to_bits().into()
    }

    #[test]
    fn corner_cases_follow_the_hardware() {
        let nan = float(f32::NAN);
        for (alu, args, expected) in [
            (FMin, vec![float(0.0), float(-0.0)], float(-0.0)),
            (FMax, vec![float(-0.0), float(0.0)], float(0.0)),
            (FMax, vec![nan, float(-3.0)], float(-3.0)),
            (FSaturate, vec![nan], 0),
            (FMulZero, vec![float(f32::INFINITY), 0], 0),
            (FFract, vec![float(-1e-20)], 0x3f7f_ffff),
            (FSin, vec![float(1000.25)], float(1.0)),
            (FToI, vec![float(-3e9)], 0x8000_0000),
            (FToU, vec![float(-1.0)], 0),
            (FToU, vec![nan], 0),
            (FrexpExponent, vec![float(0.25)], 0xffff_ffff),
            (Shl, vec![1, 33], 2),
            (UBitField, vec![0xffff_ffff, 4, 32], 0),
            (IBitField, vec![0x80, 4, 4], 0xffff_fff8),
            (LeadingZeros, vec![0], 0xffff_ffff),
            (LeadingSigns, vec![0xffff_ff00], 24),
            (IMul24, vec![0x01ff_ffff, 2], 0xffff_fffe),
            (IDiv, vec![0x8000_0000, 0xffff_ffff], 0x8000_0000),
            (CubeFace, vec![float(1.0), float(-2.0), float(1.0)], float(3.0)),
        ] {
            assert_eq!(alu.evaluate(B32, B32, &args), expected, "{alu:?} {args:x?}");
        }
    }

    #[test]
    fn a_double_is_rounded_to_a_half_once() {
        let just_above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        assert_eq!(FToF.evaluate(B64, B16, &[just_above_a_tie.to_bits()]), 0x3c01);
    }
}
