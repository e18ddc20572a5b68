//! Buffer references: their types, and arithmetic on them, which becomes arithmetic on 64-bit addresses.

use super::{Checker, Symbol};
use crate::arena::Id;
use crate::constant::Bits;
use crate::layout::Rules;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Qualifiers, Storage};
use crate::token::Operator;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Scalar, Struct, Type};

impl Checker<'_> {
    /// Makes the name of a `buffer_reference` block a type, which its own members may then use.
    pub fn declare_reference(&mut self, name: Name, qualifiers: Qualifiers, span: Span) -> Result<Id<Struct>> {
        if qualifiers.storage != Storage::Buffer {
            fail!(self.log, span, "only a `buffer` block can be a `buffer_reference`");
        }
        if let Symbol::Type(Type::Reference(id)) = self.symbol(name)
            && self.program.types.structs[id].members.is_empty()
        {
            return Ok(id);
        }
        let id = self.program.types.new_struct(name, Some(self.with_block_defaults(qualifiers)));
        self.declare(name, Symbol::Type(Type::Reference(id)), span).map(|()| id)
    }

    /// Buffer references count in whole blocks, as pointers do in C.
    pub(super) fn address_arithmetic(
        &mut self,
        operator: Operator,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        match (operator, self.type_of(left), self.type_of(right)) {
            (Operator::Add, count, Type::Reference(_)) if count.is_integer_scalar() => {
                self.binary(operator, right, left, span)
            }
            (Operator::Add | Operator::Subtract, ty @ Type::Reference(_), count) if count.is_integer_scalar() => {
                let (address, bytes) =
                    (self.construct(Type::ADDRESS, &[left], span)?, self.blocks_to_bytes(ty, right, span)?);
                let address = self.binary(operator, address, bytes, span)?;
                self.construct(ty, &[address], span)
            }
            (Operator::Subtract | Operator::Equal | Operator::NotEqual, ty, other) if ty == other => {
                let (left, right) =
                    (self.construct(Type::ADDRESS, &[left], span)?, self.construct(Type::ADDRESS, &[right], span)?);
                let result = self.binary(operator, left, right, span)?;
                if operator != Operator::Subtract {
                    return Ok(result);
                }
                let (bytes, stride) = (self.convert(result, Scalar::I64)?, self.reference_stride(ty, span)?);
                self.binary(Operator::Divide, bytes, stride, span)
            }
            _ => self.mismatch(operator, left, right, span),
        }
    }

    pub(super) fn blocks_to_bytes(&mut self, reference: Type, count: ExprId, span: Span) -> Result<ExprId> {
        let (count, stride) = (self.convert(count, Scalar::I64)?, self.reference_stride(reference, span)?);
        self.binary(Operator::Multiply, count, stride, span)
    }

    fn reference_stride(&mut self, reference: Type, span: Span) -> Result<ExprId> {
        let types = &self.program.types;
        if let Type::Reference(id) = reference
            && let Some(block) = types.structs[id].block
            && let Some(rules) = Rules::of_block(&block)
            && !types.structs[id].members.is_empty()
            && !types.summary(Type::Struct(id)).has_open_array
        {
            let end = self.layouts.of_struct(types, id, rules).end;
            let stride = u64::from(end).next_multiple_of(block.reference_alignment().into());
            return Ok(self.literal(Scalar::I64, Bits(stride), span));
        }
        fail!(self.log, span, "`{}` has no size, so references to it cannot be moved", self.type_name(reference))
    }

    /// The constant that a reference was made from. A reference is never a constant itself, but its address may be.
    pub(super) fn constant_address(&self, mut id: ExprId) -> Option<ExprId> {
        while let Type::Reference(_) = self.type_of(id) {
            id =
                match self.program.expressions[id].kind {
                    ExprKind::Convert(source) => source,
                    ExprKind::Conditional(condition, accept, reject) => {
                        if self.program.fixed_scalar(condition)?.is_true() { accept } else { reject }
                    }
                    _ => return None,
                };
        }
        (self.type_of(id) == Type::ADDRESS && self.program.value(id).is_some()).then_some(id)
    }
}
