//! The core's arithmetic, logic, comparisons and conversions, and its vector and matrix products.

use spirv::Op;
use wavescope_ir::Alu;
use wavescope_source::Stage;

use super::Translator;
use super::objects::Class;
use crate::binary::Instruction;
use crate::error::{Error, Result, bail, ensure};
use crate::math::{self, Matrix};
use crate::term::{Scalar, Term, Vector};

/// What is done to each component.
pub type Formula<'a, const N: usize> = fn([Term<'a>; N]) -> Term<'a>;

impl<'a> Translator<'a> {
    /// The first arguments, which must all have one type.
    pub(super) fn same_vectors<const N: usize>(&mut self, inst: Instruction, class: Class) -> Result<[Vector<'a>; N]> {
        let ids = inst.args::<N>()?;
        let mut vectors = [const { Vector::new_const() }; N];
        vectors[0] = self.vector(ids[0], class)?;
        for index in 1..N {
            vectors[index] = self.vector_like(ids[index], &vectors[0])?;
        }
        Ok(vectors)
    }

    pub(super) fn map<const N: usize>(
        &mut self,
        inst: Instruction,
        class: Class,
        formula: Formula<'a, N>,
    ) -> Result<()> {
        let vectors = self.same_vectors::<N>(inst, class)?;
        let result = (0..vectors[0].len()).map(|index| formula(std::array::from_fn(|arg| vectors[arg][index])));
        self.define_vector(inst, &result.collect::<Vector>())
    }

    /// Like `map`, but the second argument is an integer of any width.
    pub(super) fn map_with_count(&mut self, inst: Instruction, class: Class, formula: Formula<'a, 2>) -> Result<()> {
        let [values, counts] = inst.args()?;
        let values = self.vector(values, class)?;
        let counts = self.vector_of(counts, Class::Integer, values.len())?;
        self.define_vector(inst, &values.iter().zip(counts).map(|(&a, b)| formula([a, b])).collect::<Vector>())
    }

    /// Like `map`, but the formula is told the result's type.
    pub(super) fn convert(
        &mut self,
        inst: Instruction,
        [from, to]: [Class; 2],
        formula: fn(Term<'a>, Scalar) -> Term<'a>,
    ) -> Result<()> {
        let (vector, (to, _)) = (self.vector(inst.word(2)?, from)?, self.result_shape(inst, to)?);
        self.define_vector(inst, &vector.iter().map(|&component| formula(component, to)).collect::<Vector>())
    }

    /// Gives a struct of two vectors.
    pub(super) fn map_to_pair<const N: usize>(
        &mut self,
        inst: Instruction,
        class: Class,
        formula: fn([Term<'a>; N]) -> (Term<'a>, Term<'a>),
    ) -> Result<()> {
        let vectors = self.same_vectors::<N>(inst, class)?;
        let pairs = (0..vectors[0].len()).map(|index| formula(std::array::from_fn(|arg| vectors[arg][index])));
        let (first, second) = pairs.unzip();
        self.define_vectors(inst, &[first, second])
    }

    pub(super) fn arithmetic(&mut self, inst: Instruction) -> Result<()> {
        use Class::{Bool, Float, Integer};
        use Op::*;
        match inst.op {
            FNegate => self.map(inst, Float, |[a]| -a),
            FAdd => self.map(inst, Float, |[a, b]| a + b),
            FSub => self.map(inst, Float, |[a, b]| a - b),
            FMul => self.map(inst, Float, |[a, b]| a * b),
            FDiv => self.map(inst, Float, |[a, b]| a / b),
            FRem => self.map(inst, Float, |[a, b]| a - b * (a / b).unary(Alu::FTrunc)),
            FMod => self.map(inst, Float, |[a, b]| a - b * (a / b).unary(Alu::FFloor)),
            FmaKHR => self.map(inst, Float, |[a, b, c]| a.code.exactly(|| a.ternary(Alu::FMulAdd, b, c))),
            QuantizeToF16 => self.map(inst, Class::Exactly(Scalar::F32), |[a]| a.quantise_to_half()),

            SNegate => self.map(inst, Integer, |[a]| -a),
            IAdd => self.map(inst, Integer, |[a, b]| a + b),
            ISub => self.map(inst, Integer, |[a, b]| a - b),
            IMul => self.map(inst, Integer, |[a, b]| a * b),
            UDiv => self.map(inst, Integer, |[a, b]| a / b),
            UMod => self.map(inst, Integer, |[a, b]| a.binary(Alu::URem, b)),
            SDiv => self.map(inst, Integer, |[a, b]| a.signed_binary(Alu::IDiv, b)),
            SRem => self.map(inst, Integer, |[a, b]| a.signed_binary(Alu::IRem, b)),
            SMod => self.map(inst, Integer, |[a, b]| a.signed_modulo(b)),
            IAddCarry => self.map_to_pair(inst, Integer, |[a, b]| (a + b, (a + b).lt(a).select(a.like(1), 0))),
            ISubBorrow => self.map_to_pair(inst, Integer, |[a, b]| (a - b, a.lt(b).select(a.like(1), 0))),
            UMulExtended => self.map_to_pair(inst, Integer, |[a, b]| (a * b, a.multiply_high(b, false))),
            SMulExtended => self.map_to_pair(inst, Integer, |[a, b]| (a * b, a.multiply_high(b, true))),

            Not => self.map(inst, Integer, |[a]| !a),
            BitwiseAnd => self.map(inst, Integer, |[a, b]| a & b),
            BitwiseOr => self.map(inst, Integer, |[a, b]| a | b),
            BitwiseXor => self.map(inst, Integer, |[a, b]| a ^ b),
            ShiftLeftLogical => self.map_with_count(inst, Integer, |[a, count]| a << count),
            ShiftRightLogical => self.map_with_count(inst, Integer, |[a, count]| a >> count),
            ShiftRightArithmetic => self.map_with_count(inst, Integer, |[a, count]| a.shift_right_signed(count)),
            BitReverse => {
                self.map(inst, Integer, |[a]| a.unary(Alu::BitReverse) >> 32u32.saturating_sub(a.scalar.bits()))
            }
            BitCount => {
                self.convert(inst, [Integer; 2], |a, to| a.unary(Alu::BitCount).retyped(Scalar::I32).resize(to))
            }
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => self.bit_field(inst),

            LogicalNot => self.map(inst, Bool, |[a]| !a),
            LogicalAnd => self.map(inst, Bool, |[a, b]| a & b),
            LogicalOr => self.map(inst, Bool, |[a, b]| a | b),
            LogicalEqual => self.map(inst, Bool, |[a, b]| a.eq(b)),
            LogicalNotEqual => self.map(inst, Bool, |[a, b]| a ^ b),
            Any | All => {
                let vector = self.vector(inst.word(2)?, Bool)?;
                let combine = if inst.op == Any { Alu::Or } else { Alu::And };
                self.define_vector(inst, &[vector[1..].iter().fold(vector[0], |all, &next| all.binary(combine, next))])
            }

            ConvertFToU => self.convert(inst, [Float, Integer], |a, to| a.to_integer(to, false)),
            ConvertFToS => self.convert(inst, [Float, Integer], |a, to| a.to_integer(to, true)),
            ConvertUToF => self.convert(inst, [Integer, Float], Term::to_float),
            ConvertSToF => self.convert(inst, [Integer, Float], Term::signed_to_float),
            FConvert => self.convert_float(inst),
            UConvert | ConvertPtrToU | ConvertUToPtr => self.convert(inst, [Integer; 2], Term::resize),
            SConvert => self.convert(inst, [Integer; 2], Term::resize_signed),
            Bitcast => self.bitcast(inst),

            op if (DPdx..=FwidthCoarse).contains(&op) => self.derivative(inst),
            _ => self.comparison(inst),
        }
    }

    fn comparison(&mut self, inst: Instruction) -> Result<()> {
        use Class::{Float, Integer};
        use Op::*;
        // Comparing a float with itself is a test for NaN.
        if matches!(inst.args(), Ok([a, b]) if a == b) {
            self.code.builder().exact = true;
        }
        match inst.op {
            IEqual | PtrEqual => self.map(inst, Integer, |[a, b]| a.eq(b)),
            INotEqual | PtrNotEqual => self.map(inst, Integer, |[a, b]| !a.eq(b)),
            ULessThan => self.map(inst, Integer, |[a, b]| a.lt(b)),
            UGreaterThan => self.map(inst, Integer, |[a, b]| b.lt(a)),
            ULessThanEqual => self.map(inst, Integer, |[a, b]| a.le(b)),
            UGreaterThanEqual => self.map(inst, Integer, |[a, b]| b.le(a)),
            SLessThan => self.map(inst, Integer, |[a, b]| a.signed_lt(b)),
            SGreaterThan => self.map(inst, Integer, |[a, b]| b.signed_lt(a)),
            SLessThanEqual => self.map(inst, Integer, |[a, b]| !b.signed_lt(a)),
            SGreaterThanEqual => self.map(inst, Integer, |[a, b]| !a.signed_lt(b)),

            FOrdEqual => self.map(inst, Float, |[a, b]| a.eq(b)),
            FUnordNotEqual => self.map(inst, Float, |[a, b]| !a.eq(b)),
            FOrdNotEqual | LessOrGreater => self.map(inst, Float, |[a, b]| a.less_or_greater(b)),
            FUnordEqual => self.map(inst, Float, |[a, b]| !a.less_or_greater(b)),
            FOrdLessThan => self.map(inst, Float, |[a, b]| a.lt(b)),
            FOrdGreaterThan => self.map(inst, Float, |[a, b]| b.lt(a)),
            FOrdLessThanEqual => self.map(inst, Float, |[a, b]| a.le(b)),
            FOrdGreaterThanEqual => self.map(inst, Float, |[a, b]| b.le(a)),
            FUnordLessThan => self.map(inst, Float, |[a, b]| !b.le(a)),
            FUnordGreaterThan => self.map(inst, Float, |[a, b]| !a.le(b)),
            FUnordLessThanEqual => self.map(inst, Float, |[a, b]| !b.lt(a)),
            FUnordGreaterThanEqual => self.map(inst, Float, |[a, b]| !a.lt(b)),
            IsNan => self.map(inst, Float, |[a]| a.is_nan()),
            IsInf => self.map(inst, Float, |[a]| a.is_infinite()),
            op => Err(Error::unsupported(op)),
        }
    }

    fn bit_field(&mut self, inst: Instruction) -> Result<()> {
        let inserts = inst.op == Op::BitFieldInsert;
        let [offset, count] = inst.take(if inserts { 4 } else { 3 })?;
        let (offset, count) = (self.integer(offset)?, self.integer(count)?);
        let base = self.vector(inst.word(2)?, Class::Integer)?;
        let result: Vector = if inserts {
            let fields = self.vector_like(inst.word(3)?, &base)?;
            base.iter().zip(fields).map(|(base, field)| base.insert_bits(field, offset, count)).collect()
        } else {
            base.iter().map(|base| base.bit_field(offset, count, inst.op == Op::BitFieldSExtract)).collect()
        };
        self.define_vector(inst, &result)
    }

    pub(super) fn bitcast(&mut self, inst: Instruction) -> Result<()> {
        let (vector, (to, length)) = (self.vector(inst.word(2)?, Class::Any)?, self.result_shape(inst, Class::Any)?);
        let from = vector[0].scalar;
        ensure!(from != Scalar::Bool && to != Scalar::Bool, "booleans have no bits to cast");
        ensure!(from.bits() * vector.len() as u32 == to.bits() * length as u32, "a cast must keep the number of bits");
        self.define_vector(inst, &math::bitcast(&vector, to))
    }

    pub(super) fn has_derivatives(&self) -> bool {
        match self.shader.stage {
            Stage::Fragment => true,
            Stage::Compute => self.modes.derivative_group.is_some(),
            _ => false,
        }
    }

    fn derivative(&mut self, inst: Instruction) -> Result<()> {
        use Op::*;
        ensure!(
            self.has_derivatives(),
            "derivatives need a fragment shader, or a compute shader with derivative groups"
        );
        let fine = matches!(inst.op, DPdxFine | DPdyFine | FwidthFine);
        let formula = |value: &Term<'a>| match inst.op {
            DPdx | DPdxFine | DPdxCoarse => value.derivative(false, fine),
            DPdy | DPdyFine | DPdyCoarse => value.derivative(true, fine),
            _ => value.derivative(false, fine).abs() + value.derivative(true, fine).abs(),
        };
        let vector = self.vector(inst.word(2)?, Class::ShortFloat)?;
        self.define_vector(inst, &vector.iter().map(formula).collect::<Vector>())
    }

    pub(super) fn linear_algebra(&mut self, inst: Instruction) -> Result<()> {
        let (left, right) = (inst.word(2)?, inst.rest(3).first().copied().unwrap_or(0));
        let matrix = match inst.op {
            Op::Dot => {
                let [a, b] = self.same_vectors(inst, Class::Float)?;
                return self.define_vector(inst, &[math::dot(&a, &b)]);
            }
            Op::VectorTimesScalar => {
                let vector = self.vector(left, Class::Float)?;
                let factor = self.scalar(right, Class::Exactly(vector[0].scalar))?;
                return self.define_vector(inst, &math::scale(&vector, factor));
            }
            Op::VectorTimesMatrix => {
                let columns = self.matrix(right)?;
                let vector = self.vector_like(left, &columns[0])?;
                return self.define_vector(inst, &math::dots(&columns, &vector));
            }
            Op::MatrixTimesVector => {
                let rows = math::transpose(&self.matrix(left)?);
                let vector = self.vector_like(right, &rows[0])?;
                return self.define_vector(inst, &math::dots(&rows, &vector));
            }
            Op::Transpose => math::transpose(&self.matrix(left)?),
            Op::MatrixTimesScalar => {
                let columns = self.matrix(left)?;
                let factor = self.scalar(right, Class::Exactly(columns[0][0].scalar))?;
                columns.iter().map(|column| math::scale(column, factor)).collect()
            }
            Op::MatrixTimesMatrix => {
                let (rows, columns) = (math::transpose(&self.matrix(left)?), self.matrix(right)?);
                let shape = |vector: &Vector| (vector[0].scalar, vector.len());
                ensure!(shape(&rows[0]) == shape(&columns[0]), "the matrices cannot be multiplied");
                columns.iter().map(|column| math::dots(&rows, column)).collect()
            }
            _ => {
                let column = self.vector(left, Class::Float)?;
                let row = self.vector(right, Class::Exactly(column[0].scalar))?;
                row.iter().map(|&factor| math::scale(&column, factor)).collect::<Matrix>()
            }
        };
        self.define_vectors(inst, &matrix)
    }

    pub(super) fn integer_dot(&mut self, inst: Instruction) -> Result<()> {
        use Op::*;
        let (signed_a, signed_b) = (!matches!(inst.op, UDot | UDotAccSat), matches!(inst.op, SDot | SDotAccSat));
        let (to, _) = self.result_shape(inst, Class::Integer)?;
        let widen = |vector: Vector<'a>, signed| -> Result<Vector<'a>> {
            let components = match vector[..] {
                [packed] if packed.scalar == Scalar::I32 => math::bitcast(&vector, Scalar::I8),
                [_] => bail!("a packed vector has 32 bits"),
                _ => vector,
            };
            Ok(components.iter().map(|component| component.extend(to, signed)).collect())
        };
        let [a, b] = self.same_vectors(inst, Class::Integer)?;
        let mut sum = math::dot(&widen(a, signed_a)?, &widen(b, signed_b)?);
        if inst.op >= SDotAccSat {
            sum = sum.saturating_add(self.scalar(inst.word(4)?, Class::Exactly(to))?, signed_a);
        }
        self.define_vector(inst, &[sum])
    }
}
