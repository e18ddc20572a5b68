//! Functions that the IR has no operation for, as formulas within Vulkan's precision. Where there is a choice they
//! follow the real driver's, so that the instruction counts agree.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, TAU};

use arrayvec::ArrayVec;
use wavescope_ir::{Alu, Op};

use crate::term::{Operand, Scalar, Term, Vector};

/// A list of columns.
pub type Matrix<'a> = ArrayVec<Vector<'a>, 4>;

impl<'a> Term<'a> {
    pub fn abs(self) -> Self {
        self.unary(Alu::FAbs)
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.binary(if self.scalar.is_float() { Alu::FMin } else { Alu::UMin }, other)
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.binary(if self.scalar.is_float() { Alu::FMax } else { Alu::UMax }, other)
    }

    pub fn signed_min(self, other: impl Operand<'a>) -> Self {
        self.signed_binary(Alu::IMin, other)
    }

    pub fn signed_max(self, other: impl Operand<'a>) -> Self {
        self.signed_binary(Alu::IMax, other)
    }

    /// In exact code it is always fused, which keeps it invariant.
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        if self.code.is_exact() { self.ternary(Alu::FMulAdd, factor, addend) } else { self * factor + addend }
    }

    pub fn sqrt(self) -> Self {
        self.unary(Alu::FSqrt)
    }

    pub fn exp(self) -> Self {
        (self * LOG2_E).unary(Alu::FExp2)
    }

    pub fn ln(self) -> Self {
        self.unary(Alu::FLog2) * LN_2
    }

    pub fn pow(self, exponent: Self) -> Self {
        let multiply = if self.scalar == Scalar::F32 { Alu::FMulZero } else { Alu::FMul };
        self.unary(Alu::FLog2).binary(multiply, exponent).unary(Alu::FExp2)
    }

    /// `power` is a signed integer of any width.
    pub fn ldexp(self, power: Self) -> Self {
        let power = if power.scalar == Scalar::I64 { power.signed_max(i32::MIN).signed_min(i32::MAX) } else { power };
        self.binary(Alu::FLdexp, power.resize_signed(Scalar::I32))
    }

    pub fn sin(self) -> Self {
        (self * TAU.recip()).unary(Alu::FSin)
    }

    pub fn cos(self) -> Self {
        (self * TAU.recip()).unary(Alu::FCos)
    }

    pub fn tanh(self) -> Self {
        // Past this the result rounds to one, and the exponential would soon overflow.
        let limit = if self.scalar == Scalar::F16 { 4.2 } else { 10.0 };
        let formula = |x: Self| {
            let growth = (x * 2.0).exp();
            (growth - 1.0) / (growth + 1.0)
        };
        if !self.code.is_exact() {
            return formula(self.max(-limit).min(limit));
        }
        // Clamping would replace a NaN, and leave an infinity's result just short of one.
        self.like(limit).lt(self.abs()).select(self.like(1.0).copy_sign(self), formula(self))
    }

    pub fn is_nan(self) -> Self {
        self.code.exactly(|| !self.eq(self))
    }

    pub fn is_infinite(self) -> Self {
        self.code.exactly(|| self.abs().eq(f64::INFINITY))
    }

    pub fn less_or_greater(self, other: Self) -> Self {
        self.binary(Alu::FLessOrGreater, other).retyped(Scalar::Bool)
    }

    pub fn derivative(self, vertical: bool, fine: bool) -> Self {
        let of = self.to_32_bits();
        self.code.emit(Op::Derivative { vertical, fine }, Scalar::F32, &[of.value]).to_float(self.scalar)
    }

    pub fn sign(self) -> Self {
        if self.scalar != Scalar::F32 {
            return self.like(0.0).lt(self).select(self.like(1.0), self.lt(0.0).select(self.like(-1.0), self));
        }
        // Adding zero clears the sign of -0, after which the bits order as the values do.
        self.code.exactly(|| self + 0.0).to_bits().signed_max(-1).signed_min(1).signed_to_float(Scalar::F32)
    }

    /// This magnitude with the sign of `other`.
    pub fn copy_sign(self, other: Self) -> Self {
        match self.scalar {
            Scalar::F32 => self.code.u32(0x7fff_ffff).ternary(Alu::BitSelect, self, other).retyped(Scalar::F32),
            // A comparison takes -0 to be positive.
            _ if self.code.is_exact() => other.to_bits().signed_lt(0).select(-self.abs(), self.abs()),
            _ => other.lt(0.0).select(-self.abs(), self.abs()),
        }
    }

    /// The coefficients start with the constant one.
    fn polynomial(self, coefficients: &[f64]) -> Self {
        let terms = coefficients.iter().rev().map(|&coefficient| self.like(coefficient));
        terms.reduce(|sum, coefficient| sum * self + coefficient).unwrap_or(self)
    }

    /// `acos(|x|)`, given the two fitted coefficients of its cubic.
    fn acos_of_magnitude(self, [square, cube]: [f64; 2]) -> Self {
        (-self.abs() + 1.0).sqrt() * self.abs().polynomial(&[FRAC_PI_2, FRAC_PI_4 - 1.0, square, cube])
    }

    pub fn asin(self) -> Self {
        let x = self.to_32_bits();
        let far = (-x.acos_of_magnitude([0.086_566_724, -0.031_029_55]) + FRAC_PI_2).copy_sign(x);
        // That form cancels near zero, where a rational one takes over.
        let square = x * x;
        let numerator = square * square.polynomial(&[0.166_665_866_97, -0.042_743_422_091, -0.008_656_363_003]);
        let near = x * (numerator / square.polynomial(&[1.0, -0.706_629_633_9])) + x;
        x.abs().lt(0.5).select(near, far).to_float(self.scalar)
    }

    pub fn acos(self) -> Self {
        let x = self.to_32_bits();
        let asin = (-x.acos_of_magnitude([0.081_324_63, -0.023_633_18]) + FRAC_PI_2).copy_sign(x);
        (-asin + FRAC_PI_2).to_float(self.scalar)
    }

    /// The angle of a slope between 0 and 1, measured from the other axis where `steep`.
    fn quadrant_angle(self, steep: Self) -> Self {
        const ODD_POWERS: [f64; 6] =
            [0.999_979_313, -0.332_675_642, 0.193_892_498, -0.117_350_319, 0.053_681_378, -0.012_132_321];
        let angle = self * (self * self).polynomial(&ODD_POWERS);
        steep.select(-angle + FRAC_PI_2, angle)
    }

    pub fn atan(self) -> Self {
        let steep = self.like(1.0).lt(self.abs());
        steep.select(self.abs().unary(Alu::FRcp), self.abs()).quadrant_angle(steep).copy_sign(self)
    }

    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.abs().to_32_bits(), x.abs().to_32_bits());
        // The reciprocal of a huge number would be flushed to zero.
        let scale = rise.max(run).lt(1e18).select(rise.like(1.0), 0.25);
        let slope = (rise.min(run) * scale).binary(Alu::FMulZero, (rise.max(run) * scale).unary(Alu::FRcp));
        let angle = rise.eq(run).select(rise.like(1.0), slope).quadrant_angle(run.lt(rise));
        x.lt(0.0).select(-angle + PI, angle).to_float(self.scalar).copy_sign(self)
    }

    pub fn mix(self, other: Self, weight: Self) -> Self {
        if self.code.is_exact() || weight.constant().is_some() {
            self * (-weight + 1.0) + other * weight
        } else {
            (other - self) * weight + self
        }
    }

    pub fn smoothstep(self, low: Self, high: Self) -> Self {
        let t = ((self - low) / (high - low)).unary(Alu::FSaturate);
        t * (t * (t * -2.0 + 3.0))
    }

    /// Rounds to what a half holds, flushing denormals.
    pub fn quantise_to_half(self) -> Self {
        const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;
        let rounded = self.code.exactly(|| self.to_float(Scalar::F16).to_float(self.scalar));
        self.zero_if_below(SMALLEST_NORMAL_HALF, rounded)
    }

    /// A double as a single whose lowest bit stands for all that are lost, so that it can be rounded again.
    pub fn rounded_to_odd_single(self) -> Self {
        let nearest = self.to_float(Scalar::F32);
        let back = nearest.to_float(self.scalar);
        let truncated = nearest.to_bits() - self.abs().lt(back.abs()).to_bits();
        (truncated | self.less_or_greater(back).to_bits()).reinterpret(Scalar::F32)
    }

    /// A zero of this sign if the magnitude is below the limit.
    pub fn zero_if_below(self, limit: f64, otherwise: Self) -> Self {
        self.code.exactly(|| self.abs().lt(limit).select(self.like(0.0).copy_sign(self), otherwise))
    }

    /// What is left after the whole part, with this sign. In exact code, nothing is left of an infinity.
    pub fn signed_fraction(self) -> Self {
        let fraction = self.abs().unary(Alu::FFract);
        if self.code.is_exact() { self.is_infinite().select(self.like(0.0), fraction) } else { fraction }
            .copy_sign(self)
    }

    /// The remainder that has the divisor's sign.
    pub fn signed_modulo(self, divisor: Self) -> Self {
        let remainder = self.signed_binary(Alu::IRem, divisor);
        (!remainder.eq(0) & (self ^ divisor).signed_lt(0)).select(remainder + divisor, remainder)
    }

    /// The index of the lowest one, or -1.
    pub fn lowest_bit(self) -> Self {
        self.unary(Alu::FindLowestOne).retyped(Scalar::I32)
    }

    /// The index of the bit that `LeadingZeros` or `LeadingSigns` stops at, or -1.
    pub fn highest_bit(self, search: Alu) -> Self {
        let above = self.unary(search).retyped(Scalar::I32);
        above.signed_lt(0).select(above, above.like(self.scalar.bits().max(32) - 1) - above)
    }

    /// `offset` and `count` have 32 bits.
    pub fn bit_field(self, offset: Self, count: Self, signed: bool) -> Self {
        if self.scalar == Scalar::I64 {
            let (top, unused) = (self << (-offset - count), -count);
            return count
                .eq(0)
                .select(self.like(0), if signed { top.shift_right_signed(unused) } else { top >> unused });
        }
        let whole = self.retyped(Scalar::I32);
        let field = whole.ternary(if signed { Alu::IBitField } else { Alu::UBitField }, offset, count);
        count.lt(32).select(field, whole).resize(self.scalar)
    }

    pub fn insert_bits(self, field: Self, offset: Self, count: Self) -> Self {
        let mask = ((self.like(1) << count) - 1) << offset;
        let merged = match self.scalar {
            Scalar::I64 => (field << offset) & mask | self & !mask,
            _ => mask.ternary(Alu::BitSelect, field << offset, self),
        };
        count.lt(self.scalar.bits()).select(merged, field)
    }

    /// The upper half of the product at twice the width.
    pub fn multiply_high(self, other: Self, signed: bool) -> Self {
        match self.scalar {
            Scalar::I32 => self.binary(if signed { Alu::IMulHigh } else { Alu::UMulHigh }, other),
            Scalar::I64 if signed => {
                let borrowed = |a: Self, b: Self| a.signed_lt(0).select(b, 0);
                self.multiply_high(other, false) - borrowed(self, other) - borrowed(other, self)
            }
            Scalar::I64 => {
                let [[a0, a1], [b0, b1]] = [self, other].map(|x| x.halves().map(|half| half.resize(Scalar::I64)));
                let middle = a1 * b0 + ((a0 * b0) >> 32);
                a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & u32::MAX)) >> 32)
            }
            narrow => {
                let [a, b] = [self, other].map(|x| x.extend(Scalar::I32, signed));
                ((a * b) >> narrow.bits()).resize(narrow)
            }
        }
    }

    pub fn extend(self, to: Scalar, signed: bool) -> Self {
        if signed { self.resize_signed(to) } else { self.resize(to) }
    }

    pub fn saturating_add(self, other: Self, signed: bool) -> Self {
        let sum = self + other;
        if !signed {
            return sum.lt(self).select(self.like(-1), sum);
        }
        let largest = self.like(-1) >> 1;
        ((sum ^ self) & (sum ^ other)).signed_lt(0).select(self.signed_lt(0).select(!largest, largest), sum)
    }
}

/// Sums from the last product, which is often the cheapest: a position's `w` is one.
pub fn dot<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Term<'a> {
    let products = a.iter().zip(b).rev().map(|(&a, &b)| a * b);
    products.reduce(|sum, product| product + sum).expect("a vector has components")
}

pub fn length<'a>(vector: &[Term<'a>]) -> Term<'a> {
    match vector {
        [only] => only.abs(),
        _ => dot(vector, vector).sqrt(),
    }
}

pub fn scale<'a>(vector: &[Term<'a>], factor: Term<'a>) -> Vector<'a> {
    vector.iter().map(|&component| component * factor).collect()
}

pub fn subtract<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Vector<'a> {
    a.iter().zip(b).map(|(&a, &b)| a - b).collect()
}

pub fn cross<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Vector<'a> {
    [(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
}

pub fn refract<'a>(incident: &[Term<'a>], normal: &[Term<'a>], eta: Term<'a>) -> Vector<'a> {
    let cosine = dot(normal, incident);
    let k = -(eta * (eta * (-(cosine * cosine) + 1.0))) + 1.0;
    let bent = subtract(&scale(incident, eta), &scale(normal, eta * cosine + k.sqrt()));
    bent.iter().map(|&component| k.lt(0.0).select(k.like(0.0), component)).collect()
}

pub fn transpose<'a>(matrix: &[Vector<'a>]) -> Matrix<'a> {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

/// The vector's dot product with each of these. As in the driver, the sums grow side by side, so that each component
/// of the vector is done with at once.
pub fn dots<'a>(vectors: &[Vector<'a>], vector: &[Term<'a>]) -> Vector<'a> {
    let last = vector.len() - 1;
    let start = vectors.iter().map(|other| other[last] * vector[last]).collect();
    (0..last).rev().fold(start, |sums: Vector, at| {
        vectors.iter().zip(sums).map(|(other, sum)| other[at].multiply_add(vector[at], sum)).collect()
    })
}

/// The signed determinant of what is left without this column and row.
fn cofactor<'a>(matrix: &[Vector<'a>], column: usize, row: usize) -> Term<'a> {
    let mut minor: Matrix = matrix.iter().cloned().collect();
    minor.remove(column);
    for rest in &mut minor {
        rest.remove(row);
    }
    if (column + row).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

pub fn determinant<'a>(matrix: &[Vector<'a>]) -> Term<'a> {
    match matrix {
        [only] => only[0],
        [a, b] => a[0] * b[1] - a[1] * b[0],
        _ => dot(&matrix[0], &(0..matrix.len()).map(|row| cofactor(matrix, 0, row)).collect::<Vector>()),
    }
}

pub fn inverse<'a>(matrix: &[Vector<'a>]) -> Matrix<'a> {
    let (size, factor) = (matrix.len(), determinant(matrix).unary(Alu::FRcp));
    (0..size).map(|column| (0..size).map(|row| cofactor(matrix, row, column) * factor).collect()).collect()
}

/// The same bits as components of another type, lowest first. The widths must add up.
pub fn bitcast<'a>(vector: &[Term<'a>], to: Scalar) -> Vector<'a> {
    let (from_bits, to_bits) = (vector[0].scalar.bits(), to.bits());
    let bits = vector.iter().map(|component| component.to_bits()).collect::<Vector>();
    if to_bits >= from_bits {
        let parts = bits.chunks((to_bits / from_bits) as usize);
        return parts.map(|parts| concatenate(parts).reinterpret(to)).collect();
    }
    let dwords = bits.iter().flat_map(|whole| whole.dwords());
    let pieces = dwords.flat_map(|dword| (0..from_bits.min(32) / to_bits).map(move |index| dword >> (index * to_bits)));
    pieces.map(|piece| piece.resize(to.as_integer()).reinterpret(to)).collect()
}

/// One, two or four integers side by side.
fn concatenate<'a>(parts: &[Term<'a>]) -> Term<'a> {
    if let [only] = parts {
        return *only;
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    let (low, high) = (concatenate(low), concatenate(high));
    match Scalar::integer(2 * low.scalar.bits()) {
        Some(wide @ (Scalar::I16 | Scalar::I32)) => low.resize(wide) | high.resize(wide) << low.scalar.bits(),
        _ => low.join(high),
    }
}
