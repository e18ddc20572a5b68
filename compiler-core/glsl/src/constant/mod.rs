//! Evaluation of constant expressions. Each step rounds to its type, as it would at run time.

mod functions;
mod scalar;

use smallvec::{SmallVec, smallvec};

pub use self::scalar::{Bits, binary};
use crate::token::Operator;
use crate::tree::{ConstantId, ExprId, ExprKind, Program};
use crate::types::{Numeric, Scalar, Type};

type Scalars = SmallVec<[Bits; 16]>;

/// A constant scalar, vector or matrix.
#[derive(Clone, Copy)]
struct Operand<'a> {
    ty: Numeric,
    scalars: &'a [Bits],
}

impl Operand<'_> {
    /// A scalar gives the same value at every index.
    fn at(&self, index: usize) -> Bits {
        self.scalars[if self.ty.is_scalar() { 0 } else { index }]
    }
}

/// The value of an expression whose operands all have one, unless it is of a kind that is never constant.
pub fn evaluate(program: &mut Program, kind: ExprKind, ty: Type) -> Option<ConstantId> {
    let part = |base: ExprId, index: u32| {
        let base = &program.expressions[base];
        let start = base.value?.index();
        (index < program.types.part_count(base.ty))
            .then(|| ConstantId::new(start + program.types.scalars_before(base.ty, index)))
    };
    match kind {
        ExprKind::Part(base, index) => part(base, index),
        ExprKind::Index(base, index) => part(base, u32::try_from(program.value(index)?[0].0).ok()?),
        ExprKind::Conditional(condition, accept, reject) => {
            program.expressions[if program.value(condition)?[0].is_true() { accept } else { reject }].value
        }
        _ => {
            let scalars = compute(program, kind, ty)?;
            program.constants.extend_from_slice(&scalars);
            Some(ConstantId::new(program.constants.len() - scalars.len()))
        }
    }
}

fn compute(program: &Program, kind: ExprKind, ty: Type) -> Option<Scalars> {
    let operand = |id: ExprId| Some(Operand { ty: program.expressions[id].ty.numeric()?, scalars: program.value(id)? });
    Some(match kind {
        ExprKind::Swizzle(base, components) => {
            let base = operand(base)?;
            components[..ty.numeric()?.count()].iter().map(|&component| base.at(component.into())).collect()
        }
        ExprKind::Convert(source) => {
            let (source, to) = (operand(source)?, ty.numeric()?.scalar);
            source.scalars.iter().map(|value| value.convert(source.ty.scalar, to)).collect()
        }
        ExprKind::Unary(operator, source) => {
            let source = operand(source)?;
            source.scalars.iter().map(|&value| scalar::unary(operator, source.ty.scalar, value)).collect()
        }
        ExprKind::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
            let equal = equal(program, program.expressions[left].ty, program.value(left)?, program.value(right)?);
            smallvec![Bits::from(equal == (operator == Operator::Equal))]
        }
        ExprKind::Binary(operator, left, right) => arithmetic(operator, operand(left)?, operand(right)?, ty.numeric()?),
        ExprKind::Construct(list) => construct(program, &program.operands[list], ty)?,
        ExprKind::BuiltIn(action, list) => {
            let operands: Option<SmallVec<[Operand; 4]>> =
                program.operands[list].iter().map(|&id| operand(id)).collect();
            functions::evaluate(action, &operands?, ty.numeric()?)?
        }
        _ => return None,
    })
}

fn equal(program: &Program, ty: Type, left: &[Bits], right: &[Bits]) -> bool {
    if let Type::Numeric(numeric) = ty {
        return (0..numeric.count()).all(|at| binary(Operator::Equal, numeric.scalar, left[at], right[at]).is_true());
    }
    (0..program.types.part_count(ty)).all(|index| {
        let start = program.types.scalars_before(ty, index);
        equal(program, program.types.part(ty, index), &left[start..], &right[start..])
    })
}

fn arithmetic(operator: Operator, left: Operand, right: Operand, result: Numeric) -> Scalars {
    let is_product = operator == Operator::Multiply && !left.ty.is_scalar() && !right.ty.is_scalar();
    if !is_product || !(left.ty.is_matrix() || right.ty.is_matrix()) {
        return (0..result.count()).map(|at| binary(operator, left.ty.scalar, left.at(at), right.at(at))).collect();
    }
    // A vector on the left is one row.
    let rows = if left.ty.is_matrix() { usize::from(left.ty.rows) } else { 1 };
    let inner = usize::from(right.ty.rows);
    let entry = |at: usize| {
        let products =
            (0..inner).map(|k| left.at(k * rows + at % rows).real() * right.at(at / rows * inner + k).real());
        Bits::float(result.scalar, products.sum())
    };
    (0..result.count()).map(entry).collect()
}

fn construct(program: &Program, operands: &[ExprId], ty: Type) -> Option<Scalars> {
    let mut scalars = Scalars::new();
    for &operand in operands {
        scalars.extend_from_slice(program.value(operand)?);
    }
    let Type::Numeric(result) = ty else { return Some(scalars) };
    let first = program.expressions[operands[0]].ty.numeric()?;
    let rows = usize::from(result.rows);
    let entries =
        |entry: &dyn Fn(usize, usize) -> Bits| (0..result.count()).map(|at| entry(at / rows, at % rows)).collect();
    let diagonal = |value, column, row| if column == row { value } else { Bits(0) };
    Some(match (scalars.len(), result.is_matrix()) {
        (1, false) => smallvec![scalars[0]; rows],
        (1, true) => entries(&|column, row| diagonal(scalars[0], column, row)),
        (_, true) if first.is_matrix() => entries(&|column, row| {
            if column < first.columns.into() && row < first.rows.into() {
                scalars[column * usize::from(first.rows) + row]
            } else {
                diagonal(Bits::float(Scalar::F64, 1.0), column, row)
            }
        }),
        _ => {
            scalars.truncate(result.count());
            scalars
        }
    })
}
