//! Arrays declared without a size. A later declaration may give it, or else the highest constant index does, once the
//! whole shader is read.

use super::{Checker, Declarator};
use crate::builtins::variables::MAX_BUILT_IN_LENGTH;
use crate::log::{Result, Span, fail};
use crate::tree::{Expr, ExprId, ExprKind, VariableId};
use crate::types::{Length, Type};

impl Checker<'_> {
    /// The length so far of a member that takes its length from its constant indices.
    pub(super) fn open_member(&mut self, array: ExprId) -> Option<&mut u32> {
        let ExprKind::Part(block, index) = self.program.expressions[array].kind else { return None };
        let Type::Struct(block) = self.type_of(block) else { return None };
        self.open_members.get_mut(&(block, index))
    }

    pub(super) fn note_constant_index(&mut self, array: ExprId, index: u32) {
        let used = match self.program.expressions[array].kind {
            ExprKind::Variable(id) => self.program.variables[id].used_length.as_mut(),
            _ => self.open_member(array),
        };
        if let Some(used) = used {
            *used = (*used).max(index + 1);
        }
    }

    /// A built-in array then gets its greatest length, and an array of resources stays open. No other may be open.
    pub(super) fn note_dynamic_index(&mut self, array: ExprId, span: Span) -> Result<()> {
        const FAULT: &str = "needs a size to take an index that is not constant";
        let is_built_in = self.program.is_in_built_in(array);
        match self.open_member(array) {
            Some(length) if is_built_in => *length = MAX_BUILT_IN_LENGTH,
            Some(_) => fail!(self.log, span, "this array {FAULT}"),
            None => {}
        }
        if let Expr { kind: ExprKind::Variable(id), ty, .. } = self.program.expressions[array]
            && self.program.types.is_open_array(ty)
            && !self.is_for_each_vertex(id)
        {
            let variable = &mut self.program.variables[id];
            if !is_built_in && !variable.qualifiers.storage.is_resource() {
                fail!(self.log, span, "`{}` {FAULT}", &self.names[variable.name]);
            }
            variable.used_length = is_built_in.then_some(MAX_BUILT_IN_LENGTH);
        }
        Ok(())
    }

    pub(super) fn give_size(&mut self, id: VariableId, declarator: Declarator) -> Result<()> {
        let variable = &mut self.program.variables[id];
        if let (Type::Array(old), Type::Array(new)) = (variable.ty, declarator.ty) {
            let (old, new) = (&self.program.types.arrays[old], &self.program.types.arrays[new]);
            if old.element == new.element && (new.length == Length::Open || new.length == old.length) {
                return Ok(());
            }
            if old.element == new.element && old.length == Length::Open && new.length.known() >= variable.used_length {
                variable.ty = declarator.ty;
                return Ok(());
            }
        }
        let known = variable.ty;
        fail!(
            self.log,
            declarator.span,
            "`{}` does not fit its earlier type `{}` and use",
            &self.names[declarator.name],
            self.type_name(known)
        )
    }

    /// Gives each array that was left open the length that its indices need. One of resources may stay open.
    pub(super) fn size_open_arrays(&mut self) {
        for (&(block, index), &length) in &self.open_members {
            let element = self.program.types.part(self.program.types.part(Type::Struct(block), index), 0);
            self.program.types.structs[block].members[index as usize].ty =
                self.program.types.array(element, Length::Fixed(length));
        }
        for index in 0..self.program.variables.len() {
            let variable = &mut self.program.variables[VariableId::new(index)];
            if let (Type::Array(id), Some(length)) = (variable.ty, variable.used_length)
                && self.program.types.arrays[id].length == Length::Open
            {
                variable.ty = self.program.types.array(self.program.types.arrays[id].element, Length::Fixed(length));
            }
        }
    }

    pub(super) fn require_sized(&mut self, ty: Type, span: Span) -> Result<()> {
        if self.program.types.summary(ty).has_open_array {
            fail!(self.log, span, "this array needs a size");
        }
        Ok(())
    }

    /// Desktop GLSL lets an array take its first size from its constant indices.
    pub(super) fn require_size_to_follow(&mut self, ty: Type, span: Span) -> Result<()> {
        let may_be_open = matches!(ty, Type::Array(_)) && !self.dialect.es;
        self.require_sized(if may_be_open { self.program.types.part(ty, 0) } else { ty }, span)
    }
}
