//! Constructors. The checker has already given the operands of a numeric one the result's scalar kind.

use smallvec::SmallVec;
use spirv::{Op, Word};

use super::{Emitter, Words};
use crate::constant::Bits;
use crate::tree::ExprId;
use crate::types::{Numeric, Type};

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn construct(&mut self, ty: Type, operands: &[ExprId]) -> Word {
        let values = self.values(operands);
        match ty {
            Type::Numeric(result) => {
                let types = operands.iter().filter_map(|&operand| self.type_of(operand).numeric());
                let operands: SmallVec<[(Word, Numeric); 4]> = values.into_iter().zip(types).collect();
                if result.is_matrix() { self.matrix(result, &operands) } else { self.vector(result, &operands) }
            }
            Type::Image(image) if image.has_sampler() => self.op(Op::SampledImage, ty, &values),
            Type::Image(_) => values[0],
            _ => self.op(Op::CompositeConstruct, ty, &values),
        }
    }

    fn vector(&mut self, result: Numeric, operands: &[(Word, Numeric)]) -> Word {
        let count = operands.iter().map(|(_, ty)| ty.count()).sum::<usize>();
        let parts = match *operands {
            [(value, ty)] if ty == result => return value,
            [(value, ty)] if ty.is_scalar() => return self.spread((value, ty.into()), result.rows).0,
            [(value, ty)] if !ty.is_matrix() && !result.is_scalar() => {
                return self.shuffle(result.into(), value, &[0, 1, 2, 3][..result.count()]);
            }
            // SPIR-V takes vectors as they are, except for a constant.
            _ if count == result.count() && !self.specializing && operands.iter().all(|(_, ty)| !ty.is_matrix()) => {
                operands.iter().map(|&(value, _)| value).collect()
            }
            _ => self.scalars(operands, result.count()),
        };
        if result.is_scalar() { parts[0] } else { self.op(Op::CompositeConstruct, result.into(), &parts) }
    }

    fn matrix(&mut self, result: Numeric, operands: &[(Word, Numeric)]) -> Word {
        let column_type = result.part();
        match *operands {
            [(value, ty)] if ty == result => value,
            [(value, ty)] if ty.is_scalar() => {
                self.by_column(result, |this, column| this.padded_column(column_type, column, Words::new(), value))
            }
            [(value, ty)] if ty.is_matrix() => {
                self.by_column(result, |this, column| this.resized_column(column_type, column, value, ty))
            }
            _ if operands.iter().all(|&(_, ty)| ty == column_type) => {
                self.by_column(result, |_, column| operands[column as usize].0)
            }
            _ => {
                let scalars = self.scalars(operands, result.count());
                let mut columns = scalars.chunks(column_type.count());
                self.by_column(result, |this, _| {
                    this.op(Op::CompositeConstruct, column_type.into(), columns.next().unwrap_or_default())
                })
            }
        }
    }

    /// One column of a matrix that is made from another. What the source lacks comes from the identity.
    fn resized_column(&mut self, ty: Numeric, column: u32, source: Word, source_type: Numeric) -> Word {
        let mut start = Words::new();
        if column < source_type.part_count() {
            let given = (self.column((source, source_type.into()), column).0, source_type.part());
            if source_type.rows >= ty.rows {
                return self.vector(ty, &[given]);
            }
            start = self.scalars(&[given], source_type.rows.into());
        }
        let one = self.scalar(ty.scalar, Bits::one(ty.scalar));
        self.padded_column(ty, column, start, one)
    }

    /// Completes a column with zeros, and with `diagonal` on the diagonal.
    fn padded_column(&mut self, ty: Numeric, column: u32, mut scalars: Words, diagonal: Word) -> Word {
        let zero = self.scalar(ty.scalar, Bits(0));
        scalars.extend((scalars.len() as u32..ty.part_count()).map(|row| if row == column { diagonal } else { zero }));
        self.op(Op::CompositeConstruct, ty.into(), &scalars)
    }

    /// The first `count` scalars of the operands.
    fn scalars(&mut self, operands: &[(Word, Numeric)], count: usize) -> Words {
        let places = operands.iter().flat_map(|&(value, ty)| (0..ty.count() as u32).map(move |at| (value, ty, at)));
        let extract = |(value, ty, at): (Word, Numeric, u32)| {
            let (scalar, rows) = (Type::scalar(ty.scalar), u32::from(ty.rows));
            match (ty.is_scalar(), ty.is_matrix()) {
                (true, _) => value,
                (_, true) => self.op(Op::CompositeExtract, scalar, &[value, at / rows, at % rows]),
                _ => self.op(Op::CompositeExtract, scalar, &[value, at]),
            }
        };
        places.take(count).map(extract).collect()
    }
}
