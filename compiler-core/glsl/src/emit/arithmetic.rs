//! Operators and conversions.

use spirv::{Op, Word};

use super::{Emitter, Words};
use crate::constant::Bits;
use crate::token::Operator;
use crate::tree::{ExprId, UnaryOperator};
use crate::types::{Numeric, Scalar, Type};

/// A value with its type.
pub type Typed = (Word, Type);

/// Picks among what SPIR-V has for floats, signed integers, unsigned integers and `bool`.
pub fn by_kind<T: Copy>(scalar: Scalar, [float, signed, unsigned, boolean]: [T; 4]) -> T {
    match scalar {
        Scalar::Bool => boolean,
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

fn instruction(operator: Operator, scalar: Scalar) -> Op {
    use Op::*;
    let choices = match operator {
        Operator::Add => [FAdd, IAdd, IAdd, Nop],
        Operator::Subtract => [FSub, ISub, ISub, Nop],
        Operator::Multiply => [FMul, IMul, IMul, Nop],
        Operator::Divide => [FDiv, SDiv, UDiv, Nop],
        Operator::Remainder => [FMod, SMod, UMod, Nop],
        Operator::ShiftRight => [Nop, ShiftRightArithmetic, ShiftRightLogical, Nop],
        Operator::Less => [FOrdLessThan, SLessThan, ULessThan, Nop],
        Operator::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan, Nop],
        Operator::LessEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, Nop],
        Operator::GreaterEqual => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, Nop],
        Operator::Equal => [FOrdEqual, IEqual, IEqual, LogicalEqual],
        Operator::NotEqual | Operator::Xor => [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
        Operator::ShiftLeft => return ShiftLeftLogical,
        Operator::BitAnd => return BitwiseAnd,
        Operator::BitXor => return BitwiseXor,
        Operator::BitOr => return BitwiseOr,
        Operator::And => return LogicalAnd,
        Operator::Or => return LogicalOr,
    };
    by_kind(scalar, choices)
}

impl Emitter<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, ty: Type, operand: Word) -> Word {
        let op = match (operator, ty) {
            (UnaryOperator::Not, _) => Op::LogicalNot,
            (UnaryOperator::Complement, _) => Op::Not,
            (_, Type::Numeric(matrix)) if matrix.is_matrix() => {
                return self.by_column(matrix, |this, column| {
                    let (value, ty) = this.column((operand, ty), column);
                    this.op(Op::FNegate, ty, &[value])
                });
            }
            (_, Type::Numeric(numeric)) if numeric.scalar.is_float() => Op::FNegate,
            _ => Op::SNegate,
        };
        self.op(op, ty, &[operand])
    }

    pub(super) fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId, result: Type) -> Word {
        let (left, right) = (self.operand(operator, left, result), self.operand(operator, right, result));
        self.combine(operator, left, right, result)
    }

    /// Evaluates an operand. A constant scalar that would have to be repeated is made a constant vector.
    pub(super) fn operand(&mut self, operator: Operator, id: ExprId, result: Type) -> Typed {
        let ty = self.type_of(id);
        if let (
            Type::Numeric(scalar @ Numeric { rows: 1, .. }),
            Type::Numeric(Numeric { rows: rows @ 2.., columns: 1, .. }),
        ) = (ty, result)
            && !(operator == Operator::Multiply && scalar.scalar.is_float())
            && let Some(value) = self.program.fixed_scalar(id)
        {
            let vector = Numeric::vector(scalar.scalar, rows);
            return (self.repeated(vector, value), vector.into());
        }
        (self.value(id), ty)
    }

    pub(super) fn combine(&mut self, operator: Operator, left: Typed, right: Typed, result: Type) -> Word {
        let ((l, left_type), (r, right_type)) = (left, right);
        match (operator, left_type, right_type) {
            (Operator::Equal | Operator::NotEqual, ..) => self.compare(operator, left_type, l, r),
            (Operator::Multiply, Type::Numeric(a), Type::Numeric(b)) if a.scalar.is_float() => {
                let rank = |numeric: Numeric| u8::from(!numeric.is_scalar()) + u8::from(numeric.is_matrix());
                let (op, operands) = match (rank(a), rank(b)) {
                    (1, 0) => (Op::VectorTimesScalar, [l, r]),
                    (0, 1) => (Op::VectorTimesScalar, [r, l]),
                    (2, 0) => (Op::MatrixTimesScalar, [l, r]),
                    (0, 2) => (Op::MatrixTimesScalar, [r, l]),
                    (1, 2) => (Op::VectorTimesMatrix, [l, r]),
                    (2, 1) => (Op::MatrixTimesVector, [l, r]),
                    (2, 2) => (Op::MatrixTimesMatrix, [l, r]),
                    _ => (Op::FMul, [l, r]),
                };
                self.op(op, result, &operands)
            }
            _ => self.componentwise(operator, left, right, result),
        }
    }

    pub(super) fn componentwise(&mut self, operator: Operator, left: Typed, right: Typed, result: Type) -> Word {
        let (Type::Numeric(shape), Type::Numeric(first)) = (result, left.1) else {
            unreachable!("operators take numbers")
        };
        let (left, right) = (self.spread(left, shape.rows), self.spread(right, shape.rows));
        let op = instruction(operator, first.scalar);
        if !shape.is_matrix() {
            return self.op(op, result, &[left.0, right.0]);
        }
        self.by_column(shape, |this, column| {
            let operands = [this.column(left, column).0, this.column(right, column).0];
            this.op(op, shape.part().into(), &operands)
        })
    }

    /// Repeats a scalar to a vector of `rows`, and leaves anything else as it is.
    pub(super) fn spread(&mut self, (value, ty): Typed, rows: u8) -> Typed {
        match ty {
            Type::Numeric(numeric) if numeric.is_scalar() && rows > 1 => {
                let vector = Type::vector(numeric.scalar, rows);
                (self.op(Op::CompositeConstruct, vector, &[value; 4][..rows.into()]), vector)
            }
            _ => (value, ty),
        }
    }

    /// A column of a matrix. A vector stands for every column.
    pub(super) fn column(&mut self, (value, ty): Typed, column: u32) -> Typed {
        match ty {
            Type::Numeric(matrix) if matrix.is_matrix() => {
                (self.op(Op::CompositeExtract, matrix.part().into(), &[value, column]), matrix.part().into())
            }
            _ => (value, ty),
        }
    }

    pub(super) fn by_column(&mut self, matrix: Numeric, mut column: impl FnMut(&mut Self, u32) -> Word) -> Word {
        let columns: Words = (0..matrix.part_count()).map(|index| column(self, index)).collect();
        self.op(Op::CompositeConstruct, matrix.into(), &columns)
    }

    /// `==` or `!=` on any type, giving one `bool`.
    fn compare(&mut self, operator: Operator, ty: Type, left: Word, right: Word) -> Word {
        let (reduce, join) =
            if operator == Operator::Equal { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        match ty {
            Type::Numeric(vector) if !vector.is_matrix() => {
                let each = self.op(
                    instruction(operator, vector.scalar),
                    vector.with_scalar(Scalar::Bool).into(),
                    &[left, right],
                );
                if vector.is_scalar() { each } else { self.op(reduce, Type::BOOL, &[each]) }
            }
            Type::Reference(_) => {
                let [left, right] = [left, right].map(|value| self.convert(value, ty, Type::ADDRESS));
                self.compare(operator, Type::ADDRESS, left, right)
            }
            _ => {
                let mut result = 0;
                for index in 0..self.program.types.part_count(ty) {
                    if self.is_overfull() {
                        break;
                    }
                    let part = self.program.types.part(ty, index);
                    let [left, right] = [left, right].map(|value| self.op(Op::CompositeExtract, part, &[value, index]));
                    let same = self.compare(operator, part, left, right);
                    result = if index == 0 { same } else { self.op(join, Type::BOOL, &[result, same]) };
                }
                result
            }
        }
    }

    pub(super) fn convert(&mut self, value: Word, from: Type, to: Type) -> Word {
        let op = match (from, to) {
            _ if from == to => return value,
            (Type::Numeric(from), Type::Numeric(to)) => return self.convert_numeric(value, from, to),
            (Type::Numeric(address), _) if address.is_scalar() => Op::ConvertUToPtr,
            (_, Type::Numeric(address)) if address.is_scalar() => Op::ConvertPtrToU,
            _ => Op::Bitcast,
        };
        self.op(op, to, &[value])
    }

    fn convert_numeric(&mut self, value: Word, from: Numeric, to: Numeric) -> Word {
        if to.is_matrix() {
            return self.by_column(to, |this, column| {
                let (value, _) = this.column((value, from.into()), column);
                this.convert_numeric(value, from.part(), to.part())
            });
        }
        let (source, target) = (from.scalar, to.scalar);
        let op = match (source, target) {
            (Scalar::Bool, _) => {
                let operands = [value, self.repeated(to, Bits::one(target)), self.repeated(to, Bits(0))];
                return self.op(Op::Select, to.into(), &operands);
            }
            (_, Scalar::Bool) => {
                let zero = self.repeated(from, Bits(0));
                return self.op(instruction(Operator::NotEqual, source), to.into(), &[value, zero]);
            }
            _ if source.is_float() => by_kind(target, [Op::FConvert, Op::ConvertFToS, Op::ConvertFToU, Op::Nop]),
            _ if target.is_float() => by_kind(source, [Op::Nop, Op::ConvertSToF, Op::ConvertUToF, Op::Nop]),
            // A specialisation constant cannot be made by a bit cast.
            _ if source.bits() == target.bits() && self.specializing => {
                let zero = self.repeated(to, Bits(0));
                return self.op(Op::IAdd, to.into(), &[value, zero]);
            }
            _ if source.bits() == target.bits() => Op::Bitcast,
            _ if source.is_signed() => Op::SConvert,
            _ if target.is_signed() => {
                let unsigned = to.with_scalar(Scalar::ALL[target as usize + 1]);
                let resized = self.convert_numeric(value, from, unsigned);
                return self.convert_numeric(resized, unsigned, to);
            }
            _ => Op::UConvert,
        };
        self.op(op, to.into(), &[value])
    }
}
