//! What may be done with a place: whether it can be written, read, or copied as a whole.

use super::Checker;
use crate::log::{Result, Span, fail};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::tree::{Expr, ExprId, ExprKind, Home, Traits};
use crate::types::Type;

impl Checker<'_> {
    /// The qualifiers of a place: its variable's storage, with the flags of the variable and of the members on the way.
    pub(super) fn qualifiers_of(&self, mut place: ExprId) -> Option<Qualifiers> {
        let mut flags = Flags::empty();
        loop {
            let root = match self.program.expressions[place].kind {
                ExprKind::Part(base, index) if let Type::Struct(id) = self.type_of(base) => {
                    flags |= self.program.types.structs[id].members[index as usize].qualifiers.flags;
                    place = base;
                    continue;
                }
                ExprKind::Part(base, _)
                | ExprKind::Index(base, _)
                | ExprKind::Swizzle(base, _)
                | ExprKind::NonUniform(base) => {
                    place = base;
                    continue;
                }
                ExprKind::Dereference(_) => Qualifiers::stored(Storage::Buffer),
                ExprKind::Variable(id) => self.program.variables[id].qualifiers,
                _ => return None,
            };
            return Some(root.with_flags(flags));
        }
    }

    /// Checks that `place` may be written, and notes that it is.
    pub(super) fn write(&mut self, place: ExprId) -> Result<()> {
        let Expr { kind, ty, span, .. } = self.program.expressions[place];
        let root = self.program.root_variable(place);
        let is_parameter = root.is_some_and(|id| matches!(self.program.variables[id].home, Home::Parameter));
        let repeats = |components: &[u8]| (1..components.len()).any(|at| components[..at].contains(&components[at]));
        let obstacle = match (self.qualifiers_of(place), kind) {
            (None, ExprKind::Constant) => "a constant",
            _ if root.is_none()
                && !matches!(self.program.expressions[self.program.root(place)].kind, ExprKind::Dereference(_)) =>
            {
                "a value that is not a variable"
            }
            (Some(qualifiers), _) if qualifiers.has(Flags::CONST) => "a constant",
            (Some(qualifiers), _) if qualifiers.storage == Storage::Uniform => "a uniform",
            (Some(qualifiers), _) if qualifiers.storage == Storage::In && !is_parameter => "an input",
            _ if self.program.types.summary(ty).has_opaque => "a sampler or an image",
            (Some(qualifiers), _) if qualifiers.has(Flags::READ_ONLY) => "`readonly` memory",
            (_, ExprKind::Swizzle(_, components)) if repeats(&components[..self.program.types.scalar_count(ty)]) => {
                "a swizzle that repeats a component"
            }
            _ => {
                if let Some(root) = root {
                    self.program.variables[root].needs_memory = true;
                }
                self.require_own_vertex(place)?;
                return self.require_whole(place);
            }
        };
        fail!(self.log, span, "cannot write to {obstacle}")
    }

    /// Checks that a value can be copied as a whole.
    pub(super) fn require_whole(&mut self, id: ExprId) -> Result<()> {
        let ty = self.type_of(id);
        let is_block = self.program.types.holds_blocks(ty);
        if is_block || self.program.types.summary(ty).has_open_array {
            fail!(self.log, self.span_of(id), "`{}` cannot be used as a whole", self.type_name(ty));
        }
        Ok(())
    }

    /// For an expression with a `writeonly` operand: fails if it reads that, or else says if it is such a place too.
    pub(super) fn stays_write_only(&mut self, kind: ExprKind, span: Span) -> Result<bool> {
        let is_write_only = |id: ExprId| self.program.expressions[id].traits.contains(Traits::WRITE_ONLY);
        match kind {
            ExprKind::Part(..) | ExprKind::Swizzle(..) | ExprKind::NonUniform(_) => Ok(true),
            ExprKind::Index(_, index) if !is_write_only(index) => Ok(true),
            ExprKind::Assign(_, value) if !is_write_only(value) => Ok(false),
            ExprKind::ArrayLength(..) | ExprKind::Call(..) | ExprKind::Texture(..) => Ok(false),
            ExprKind::BuiltIn(action, _) if !action.is_pure() => Ok(false),
            _ => fail!(self.log, span, "`writeonly` memory cannot be read"),
        }
    }
}
