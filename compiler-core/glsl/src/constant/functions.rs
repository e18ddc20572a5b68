//! Built-in functions on constants. Real arithmetic is done in `f64` by `libm`, so every host gives the same result.

use smallvec::{SmallVec, smallvec};
use spirv::{GlslStd450Op as Glsl, Op};

use super::scalar::unary;
use super::{Bits, Operand, Scalars, binary};
use crate::builtins::action::Action;
use crate::token::Operator;
use crate::tree::UnaryOperator;
use crate::types::{Numeric, Scalar};

type Reals = SmallVec<[f64; 16]>;

pub(super) fn evaluate(action: Action, operands: &[Operand], result: Numeric) -> Option<Scalars> {
    let first = *operands.first()?;
    let scalar = first.ty.scalar;
    let each = |component: &dyn Fn(usize) -> Option<Bits>| (0..result.count()).map(component).collect();
    match action {
        Action::Componentwise(operator) => each(&|at| Some(binary(operator, scalar, first.at(at), operands[1].at(at)))),
        Action::Select => each(&|at| Some(operands[usize::from(operands[2].at(at).is_true())].at(at))),
        Action::Core(Op::Any) => Some(smallvec![first.scalars.iter().any(|value| value.is_true()).into()]),
        Action::Core(Op::All) => Some(smallvec![first.scalars.iter().all(|value| value.is_true()).into()]),
        Action::Core(Op::IsNan) => each(&|at| Some(first.at(at).real().is_nan().into())),
        Action::Core(Op::IsInf) => each(&|at| Some(first.at(at).real().is_infinite().into())),
        Action::Core(Op::LogicalNot) => each(&|at| Some(unary(UnaryOperator::Not, scalar, first.at(at)))),
        Action::Core(Op::Bitcast) => {
            let all = join(first.scalars.iter().map(|value| value.encode(scalar)), scalar.bits());
            let alone = first.ty.rows == result.rows;
            let bits =
                |at: usize| if alone { first.at(at).encode(scalar) } else { all >> (at as u32 * result.scalar.bits()) };
            each(&|at| Some(Bits::decode(result.scalar, bits(at))))
        }
        Action::Glsl(function) if let Some(packed) = packing(function, first, result) => Some(packed),
        _ if scalar.is_float() => {
            let real = |operand: &Operand| {
                operand.scalars.iter().map(|value| value.convert(operand.ty.scalar, Scalar::F64).real()).collect()
            };
            let reals: SmallVec<[Reals; 3]> = operands.iter().map(real).collect();
            let values = on_reals(action, &reals, first.ty)?;
            Some(values.into_iter().map(|value| Bits::float(result.scalar, value)).collect())
        }
        _ => each(&|at| {
            let operand = |index: usize| operands.get(index).map_or(Bits(0), |operand| operand.at(at));
            Some(Bits::integer(result.scalar, on_integers(action, scalar, std::array::from_fn(operand))?))
        }),
    }
}

/// Packs fields of `width` bits, the first lowest.
fn join(fields: impl DoubleEndedIterator<Item = u64>, width: u32) -> u64 {
    fields.rev().fold(0, |all, field| all.unbounded_shl(width) | field)
}

fn packing(function: Glsl, operand: Operand, result: Numeric) -> Option<Scalars> {
    let (field, packs) = match function {
        Glsl::PackUnorm4x8 => (Scalar::U8, true),
        Glsl::PackSnorm4x8 => (Scalar::I8, true),
        Glsl::PackUnorm2x16 => (Scalar::U16, true),
        Glsl::PackSnorm2x16 => (Scalar::I16, true),
        Glsl::PackHalf2x16 => (Scalar::F16, true),
        Glsl::UnpackUnorm4x8 => (Scalar::U8, false),
        Glsl::UnpackSnorm4x8 => (Scalar::I8, false),
        Glsl::UnpackUnorm2x16 => (Scalar::U16, false),
        Glsl::UnpackSnorm2x16 => (Scalar::I16, false),
        Glsl::UnpackHalf2x16 => (Scalar::F16, false),
        _ => return None,
    };
    let scale = f64::from((1u32 << (field.bits() - u32::from(field.is_signed()))) - 1);
    let lowest = if field.is_signed() { -1.0 } else { 0.0 };
    let pack = |value: &Bits| match field {
        Scalar::F16 => Bits::float(field, value.real()).encode(field),
        _ => Bits(libm::rintf((value.real().clamp(lowest, 1.0) * scale) as f32) as i64 as u64).encode(field),
    };
    let unpack = |at: u8| match Bits::decode(field, operand.at(0).0 >> (u32::from(at) * field.bits())) {
        value if field == Scalar::F16 => value,
        value => Bits::float(Scalar::F32, (value.signed() as f64 / scale).max(lowest)),
    };
    Some(if packs {
        smallvec![Bits(join(operand.scalars.iter().map(pack), field.bits()))]
    } else {
        (0..result.rows).map(unpack).collect()
    })
}

fn on_integers(action: Action, scalar: Scalar, [a, b, c, d]: [Bits; 4]) -> Option<u64> {
    let less = |a, b| binary(Operator::Less, scalar, a, b).is_true();
    let min = |a, b| if less(b, a) { b } else { a };
    let max = |a, b| if less(a, b) { b } else { a };
    let mask = |count: Bits| !u64::MAX.unbounded_shl(count.0 as u32);
    let highest_bit = |value: u64| value.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match action {
        Action::Glsl(Glsl::FAbs) => a.signed().unsigned_abs(),
        Action::Glsl(Glsl::FSign) => a.signed().signum() as u64,
        Action::Glsl(Glsl::FMin) => min(a, b).0,
        Action::Glsl(Glsl::FMax) => max(a, b).0,
        Action::Glsl(Glsl::FClamp) => min(max(a, b), c).0,
        Action::Glsl(Glsl::FindILsb) => highest_bit(a.0 & a.0.wrapping_neg()),
        Action::Glsl(Glsl::FindUMsb) => highest_bit(if less(a, Bits(0)) { !a.0 } else { a.0 }),
        Action::Core(Op::BitCount) => a.encode(scalar).count_ones().into(),
        Action::Core(Op::BitReverse) => a.0.reverse_bits() >> (64 - scalar.bits()),
        Action::Core(Op::BitFieldUExtract) => {
            let field = a.0.unbounded_shr(b.0 as u32) & mask(c);
            let negative = scalar.is_signed() && field > mask(c) >> 1;
            if negative { field | !mask(c) } else { field }
        }
        Action::Core(Op::BitFieldInsert) => {
            let field = mask(d).unbounded_shl(c.0 as u32);
            a.0 & !field | b.0.unbounded_shl(c.0 as u32) & field
        }
        _ => return None,
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `ty` is the type of the first operand.
fn on_reals(action: Action, operands: &[Reals], ty: Numeric) -> Option<Reals> {
    let operand = |index: usize| &operands[index.min(operands.len() - 1)];
    let (a, b, c) = (operand(0), operand(1), operand(2));
    let each = |component: &dyn Fn(usize) -> f64| (0..a.len()).map(component).collect::<Reals>();
    let (rows, columns) = (usize::from(ty.rows), usize::from(ty.columns));
    Some(match action {
        Action::Core(Op::Dot) => smallvec![dot(a, b)],
        Action::Core(Op::FMod) => each(&|at| a[at] - b[at] * libm::floor(a[at] / b[at])),
        Action::Core(Op::Transpose) => each(&|at| a[at % columns * rows + at / columns]),
        Action::Core(Op::OuterProduct) => b.iter().flat_map(|b| a.iter().map(move |a| a * b)).collect(),
        Action::Glsl(Glsl::Length) => smallvec![libm::sqrt(dot(a, a))],
        Action::Glsl(Glsl::Distance) => {
            let difference = each(&|at| a[at] - b[at]);
            smallvec![libm::sqrt(dot(&difference, &difference))]
        }
        Action::Glsl(Glsl::Normalize) => each(&|at| a[at] / libm::sqrt(dot(a, a))),
        Action::Glsl(Glsl::Cross) => each(&|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3]),
        Action::Glsl(Glsl::FaceForward) => each(&|at| if dot(c, b) < 0.0 { a[at] } else { -a[at] }),
        Action::Glsl(Glsl::Reflect) => each(&|at| a[at] - 2.0 * dot(a, b) * b[at]),
        Action::Glsl(Glsl::Refract) => {
            let (eta, cosine) = (c[0], dot(a, b));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            each(&|at| if k < 0.0 { 0.0 } else { eta * a[at] - (eta * cosine + libm::sqrt(k)) * b[at] })
        }
        Action::Glsl(Glsl::Determinant) => smallvec![determinant(a, rows)],
        Action::Glsl(Glsl::MatrixInverse) => each(&|at| cofactor(a, rows, at % rows, at / rows) / determinant(a, rows)),
        Action::Glsl(function) => {
            (0..a.len()).map(|at| on_component(function, a[at], *b.get(at)?, *c.get(at)?)).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 1 { matrix[0] } else { (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum() }
}

fn cofactor(matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let minor: Reals =
        (0..size * size).filter(|at| at / size != column && at % size != row).map(|at| matrix[at]).collect();
    determinant(&minor, size - 1) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn on_component(function: Glsl, a: f64, b: f64, c: f64) -> Option<f64> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => libm::rint(a),
        Glsl::Trunc => libm::trunc(a),
        Glsl::Floor => libm::floor(a),
        Glsl::Ceil => libm::ceil(a),
        Glsl::Fract => a - libm::floor(a),
        Glsl::FAbs => a.abs(),
        Glsl::FSign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
        Glsl::Radians => a.to_radians(),
        Glsl::Degrees => a.to_degrees(),
        Glsl::Sin => libm::sin(a),
        Glsl::Cos => libm::cos(a),
        Glsl::Tan => libm::tan(a),
        Glsl::Asin => libm::asin(a),
        Glsl::Acos => libm::acos(a),
        Glsl::Atan => libm::atan(a),
        Glsl::Atan2 => libm::atan2(a, b),
        Glsl::Sinh => libm::sinh(a),
        Glsl::Cosh => libm::cosh(a),
        Glsl::Tanh => libm::tanh(a),
        Glsl::Asinh => libm::asinh(a),
        Glsl::Acosh => libm::acosh(a),
        Glsl::Atanh => libm::atanh(a),
        Glsl::Pow => libm::pow(a, b),
        Glsl::Exp => libm::exp(a),
        Glsl::Log => libm::log(a),
        Glsl::Exp2 => libm::exp2(a),
        Glsl::Log2 => libm::log2(a),
        Glsl::Sqrt => libm::sqrt(a),
        Glsl::InverseSqrt => 1.0 / libm::sqrt(a),
        Glsl::FMin => a.min(b),
        Glsl::FMax => a.max(b),
        Glsl::FClamp => a.max(b).min(c),
        Glsl::FMix => a * (1.0 - c) + b * c,
        Glsl::Step => f64::from(b >= a),
        Glsl::SmoothStep => {
            let t = ((c - a) / (b - a)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Glsl::Fma => libm::fma(a, b, c),
        Glsl::Ldexp => libm::ldexp(a, b as i32),
        _ => return None,
    })
}
