//! Operators, assignments and implicit conversions.

use super::Checker;
use crate::constant::Bits;
use crate::log::{Result, Span, fail};
use crate::token::Operator;
use crate::tree::{ExprId, ExprKind, Traits, UnaryOperator};
use crate::types::{Numeric, Scalar, Type};

/// The type of `left operator right`, and the scalar kinds that the operands are converted to.
fn signature(operator: Operator, left: Numeric, right: Numeric) -> Option<(Numeric, Scalar, Scalar)> {
    use Operator::*;
    let scalars = left.is_scalar() && right.is_scalar();
    if matches!(operator, ShiftLeft | ShiftRight) {
        let fits =
            left.scalar.is_integer() && right.scalar.is_integer() && (right.is_scalar() || left.same_shape(right));
        return fits.then_some((left, left.scalar, right.scalar));
    }
    let scalar = left.scalar.common(right.scalar)?;
    let boolean = Numeric::vector(Scalar::Bool, 1);
    let result = match operator {
        And | Or | Xor => (scalars && scalar == Scalar::Bool).then_some(boolean)?,
        Equal | NotEqual => left.same_shape(right).then_some(boolean)?,
        _ if scalar == Scalar::Bool => return None,
        Less | Greater | LessEqual | GreaterEqual => scalars.then_some(boolean)?,
        Remainder | BitAnd | BitOr | BitXor if scalar.is_float() => return None,
        _ if right.is_scalar() => left.with_scalar(scalar),
        _ if left.is_scalar() => right.with_scalar(scalar),
        Multiply if left.is_matrix() => {
            (left.columns == right.rows).then_some(Numeric { scalar, rows: left.rows, columns: right.columns })?
        }
        Multiply if right.is_matrix() => (left.rows == right.rows).then_some(Numeric::vector(scalar, right.columns))?,
        _ => left.same_shape(right).then_some(left.with_scalar(scalar))?,
    };
    Some((result, scalar, scalar))
}

impl Checker<'_> {
    /// Converts a numeric value to another scalar kind, whether or not GLSL would do so by itself.
    pub(super) fn convert(&mut self, id: ExprId, scalar: Scalar) -> Result<ExprId> {
        match self.type_of(id) {
            Type::Numeric(from) if from.scalar != scalar => {
                self.node(ExprKind::Convert(id), from.with_scalar(scalar).into(), self.span_of(id), Traits::empty())
            }
            _ => Ok(id),
        }
    }

    /// Converts a value implicitly to the type that its place expects.
    pub fn coerce(&mut self, id: ExprId, to: Type) -> Result<ExprId> {
        if !self.type_of(id).converts_to(to) {
            fail!(self.log, self.span_of(id), "expected `{}`, found `{}`", self.type_name(to), self.type_name_of(id));
        }
        match to {
            Type::Numeric(numeric) => self.convert(id, numeric.scalar),
            _ => self.require_whole(id).map(|()| id),
        }
    }

    /// A sign, `!` or `~`. Unary `+` has no operator.
    pub fn unary(&mut self, operator: Option<UnaryOperator>, operand: ExprId, span: Span) -> Result<ExprId> {
        let ty = self.type_of(operand);
        let (fits, needed) = match operator {
            Some(UnaryOperator::Not) => (ty == Type::BOOL, "`!` takes a `bool`"),
            Some(UnaryOperator::Complement) => {
                (ty.numeric().is_some_and(|it| it.scalar.is_integer()), "`~` takes integers")
            }
            _ => (ty.numeric().is_some_and(|it| it.scalar != Scalar::Bool), "a sign takes numbers"),
        };
        if !fits {
            fail!(self.log, span, "{needed}, not `{}`", self.type_name(ty));
        }
        operator
            .map_or(Ok(operand), |operator| self.node(ExprKind::Unary(operator, operand), ty, span, Traits::empty()))
    }

    pub fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId, span: Span) -> Result<ExprId> {
        match (self.type_of(left), self.type_of(right)) {
            (Type::Numeric(a), Type::Numeric(b)) if let Some((result, a, b)) = signature(operator, a, b) => {
                let kind = ExprKind::Binary(operator, self.convert(left, a)?, self.convert(right, b)?);
                let may_trap = matches!(operator, Operator::Divide | Operator::Remainder) && a.is_integer();
                self.node(kind, result.into(), span, if may_trap { Traits::GUARDED } else { Traits::empty() })
            }
            (a @ (Type::Array(_) | Type::Struct(_)), b)
                if a == b && matches!(operator, Operator::Equal | Operator::NotEqual) =>
            {
                let summary = self.program.types.summary(a);
                if summary.has_opaque || summary.has_specialized_array {
                    fail!(self.log, span, "values of type `{}` cannot be compared", self.type_name(a));
                }
                self.require_whole(left)?;
                self.node(ExprKind::Binary(operator, left, right), Type::BOOL, span, Traits::GUARDED)
            }
            (Type::Reference(_), _) | (_, Type::Reference(_)) => self.address_arithmetic(operator, left, right, span),
            _ => self.mismatch(operator, left, right, span),
        }
    }

    pub(super) fn mismatch(&mut self, operator: Operator, left: ExprId, right: ExprId, span: Span) -> Result<ExprId> {
        let (left, right) = (self.type_name_of(left), self.type_name_of(right));
        fail!(self.log, span, "`{}` cannot combine `{left}` and `{right}`", operator.text())
    }

    pub fn conditional(&mut self, condition: ExprId, accept: ExprId, reject: ExprId, span: Span) -> Result<ExprId> {
        let condition = self.coerce(condition, Type::BOOL)?;
        let ty = match (self.type_of(accept), self.type_of(reject)) {
            (Type::Numeric(a), Type::Numeric(b))
                if a.same_shape(b)
                    && let Some(scalar) = a.scalar.common(b.scalar) =>
            {
                a.with_scalar(scalar).into()
            }
            (a, b) if a == b && !self.program.types.summary(a).has_opaque => a,
            (a, b) => {
                fail!(self.log, span, "`?:` cannot choose between `{}` and `{}`", self.type_name(a), self.type_name(b))
            }
        };
        let kind = ExprKind::Conditional(condition, self.coerce(accept, ty)?, self.coerce(reject, ty)?);
        self.node(kind, ty, span, Traits::empty())
    }

    pub fn sequence(&mut self, first: ExprId, second: ExprId, span: Span) -> Result<ExprId> {
        if self.program.types.is_opaque(self.type_of(second)) {
            fail!(self.log, span, "`,` cannot give a sampler or an image");
        }
        self.require_whole(second)?;
        self.node(ExprKind::Sequence(first, second), self.type_of(second), span, Traits::empty())
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> Result<ExprId> {
        self.write(target)?;
        let ty = self.type_of(target);
        let value = self.coerce(value, ty)?;
        self.node(ExprKind::Assign(target, value), ty, span, Traits::EFFECTS)
    }

    /// `target operator= operand`.
    pub fn compound(&mut self, operator: Operator, target: ExprId, operand: ExprId, span: Span) -> Result<ExprId> {
        self.modify(operator, target, operand, false, span)
    }

    /// `++` or `--`, as `Add` or `Subtract`.
    pub fn step(&mut self, operator: Operator, target: ExprId, is_postfix: bool, span: Span) -> Result<ExprId> {
        let scalar = self.type_of(target).numeric().map_or(Scalar::I32, |numeric| numeric.scalar);
        let one = self.literal(scalar, Bits::one(scalar), span);
        self.modify(operator, target, one, is_postfix, span)
    }

    fn modify(
        &mut self,
        operator: Operator,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> Result<ExprId> {
        self.write(target)?;
        let ty = self.type_of(target);
        let operand = match (ty, self.type_of(operand)) {
            (Type::Numeric(a), Type::Numeric(b)) if let Some((result, _, b)) = signature(operator, a, b) => {
                if result != a {
                    let result = self.type_name(result.into());
                    fail!(
                        self.log,
                        span,
                        "`{}=` gives `{result}`, which does not fit `{}`",
                        operator.text(),
                        self.type_name(ty)
                    );
                }
                self.convert(operand, b)?
            }
            (Type::Reference(_), count)
                if count.is_integer_scalar() && matches!(operator, Operator::Add | Operator::Subtract) =>
            {
                self.blocks_to_bytes(ty, operand, span)?
            }
            _ => return self.mismatch(operator, target, operand, span),
        };
        self.node(ExprKind::Modify { operator, target, operand, yields_old }, ty, span, Traits::EFFECTS)
    }

    pub fn non_uniform(&mut self, operand: ExprId, span: Span) -> Result<ExprId> {
        if self.type_of(operand) == Type::Void {
            fail!(self.log, span, "`nonuniformEXT` needs a value");
        }
        // A block is no value to copy, so the mark goes on the index that chooses it.
        if self.program.types.is_block(self.type_of(operand)) {
            self.program.expressions[operand].traits |= Traits::NON_UNIFORM;
            return Ok(operand);
        }
        self.require_whole(operand)?;
        self.node(ExprKind::NonUniform(operand), self.type_of(operand), span, Traits::NON_UNIFORM)
    }
}
