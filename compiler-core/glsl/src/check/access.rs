//! Names, members, swizzles, indices and lengths.

use super::{Checker, Symbol};
use crate::builtins::variables::MAX_BUILT_IN_LENGTH;
use crate::constant::Bits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::token::Operator;
use crate::tree::{Expr, ExprId, ExprKind, Home, Traits, VariableId};
use crate::types::{Length, Numeric, Scalar, Type};
use crate::{limits, suggest};

fn traits_of(qualifiers: &Qualifiers) -> Traits {
    let mut traits = Traits::empty();
    traits.set(Traits::WRITE_ONLY, qualifiers.has(Flags::WRITE_ONLY));
    traits.set(Traits::NON_UNIFORM, qualifiers.has(Flags::NON_UNIFORM));
    traits.set(Traits::GUARDED, matches!(qualifiers.storage, Storage::Buffer | Storage::Shared));
    traits
}

impl Checker<'_> {
    pub fn name(&mut self, name: Name, span: Span) -> Result<ExprId> {
        match self.symbol(name) {
            Symbol::Variable(variable) if self.has_integer_pixel_centers && &self.names[name] == "gl_FragCoord" => {
                let center = [0.5, 0.5, 0.0, 0.0].map(|offset| Bits::float(Scalar::F32, offset));
                let (position, center) =
                    (self.variable(variable, span), self.constant(Type::vector(Scalar::F32, 4), center, span));
                self.binary(Operator::Subtract, position, center, span)
            }
            Symbol::Variable(variable) => Ok(self.variable(variable, span)),
            Symbol::Member(block, index) => {
                let block = self.variable(block, span);
                self.part(block, index.into(), span)
            }
            Symbol::Function(_) => fail!(self.log, span, "the function `{}` needs arguments", &self.names[name]),
            _ => self.implicit_name(name, span),
        }
    }

    pub(super) fn variable(&mut self, id: VariableId, span: Span) -> ExprId {
        let variable = &self.program.variables[id];
        let (kind, ty, traits) = (ExprKind::Variable(id), variable.ty, traits_of(&variable.qualifiers));
        let plain = Expr { kind, ty, span, value: None, traits, depth: 0 };
        let constant = variable.initializer.filter(|_| variable.qualifiers.has(Flags::CONST));
        let Some(initializer @ Expr { value: Some(value), .. }) = constant.map(|id| self.program.expressions[id])
        else {
            return self.program.expressions.push(plain);
        };
        // As the size of an array, it is written out with all that it depends on, so even a mere alias counts.
        let depth = match variable.home {
            Home::Specialization => 0,
            _ if initializer.is_fixed() => return self.constant_at(value, ty, span),
            _ => initializer.depth + u16::from(matches!(initializer.kind, ExprKind::Variable(_))),
        };
        self.program.expressions.push(Expr { value: Some(value), traits: Traits::SPECIALIZED, depth, ..plain })
    }

    pub(super) fn part(&mut self, base: ExprId, index: u32, span: Span) -> Result<ExprId> {
        let Expr { kind, ty, .. } = self.program.expressions[base];
        let part = self.program.types.part(ty, index);
        match (kind, ty) {
            (ExprKind::Swizzle(vector, components), _) => self.part(vector, components[index as usize].into(), span),
            (_, Type::Struct(_)) if self.program.types.is_opaque(part) => self.opaque_member(base, index, span),
            (_, Type::Struct(id)) => {
                let member = &mut self.program.types.structs[id].members[index as usize];
                member.is_used = true;
                let traits = traits_of(&member.qualifiers);
                self.node(ExprKind::Part(base, index), part, span, traits)
            }
            _ => self.node(ExprKind::Part(base, index), part, span, Traits::empty()),
        }
    }

    /// `base.name`.
    pub fn field(&mut self, base: ExprId, name: Name, span: Span) -> Result<ExprId> {
        match self.type_of(base) {
            Type::Numeric(vector) if !vector.is_matrix() => self.swizzle(base, vector, name, span),
            Type::Reference(block) => {
                let block = self.node(ExprKind::Dereference(base), Type::Struct(block), span, Traits::GUARDED)?;
                self.field(block, name, span)
            }
            Type::Struct(id) if let Some(index) = self.program.types.find_member(id, name) => {
                self.part(base, index, span)
            }
            ty => {
                let members = if let Type::Struct(id) = ty { &self.program.types.structs[id].members[..] } else { &[] };
                let hint = suggest::hint(&self.names[name], members.iter().map(|member| &self.names[member.name]));
                fail!(self.log, span, "`{}` has no member `{}`{hint}", self.type_name(ty), &self.names[name])
            }
        }
    }

    fn swizzle(&mut self, mut base: ExprId, vector: Numeric, name: Name, span: Span) -> Result<ExprId> {
        let letters = self.names[name].as_bytes();
        let set = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|set| set.contains(&letters[0]));
        let mut components = [0; 4];
        for (at, letter) in letters.iter().enumerate() {
            match set.and_then(|set| set[..vector.count()].iter().position(|known| known == letter)) {
                Some(component) if at < 4 => components[at] = component as u8,
                _ => fail!(self.log, span, "`{}` has no components `{}`", self.type_name_of(base), &self.names[name]),
            }
        }
        let ty = Type::vector(vector.scalar, letters.len() as u8);
        match (vector.rows, letters.len()) {
            (1, 1) => Ok(base),
            (1, _) => self.construct(ty, &[base], span),
            (_, 1) => self.part(base, components[0].into(), span),
            _ => {
                if let ExprKind::Swizzle(vector, inner) = self.program.expressions[base].kind {
                    (base, components) = (vector, components.map(|component| inner[usize::from(component)]));
                }
                self.node(ExprKind::Swizzle(base, components), ty, span, Traits::empty())
            }
        }
    }

    /// `base[index]`.
    pub fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Result<ExprId> {
        let ty = self.type_of(base);
        if !self.type_of(index).is_integer_scalar() {
            fail!(self.log, self.span_of(index), "an index must be an integer, not `{}`", self.type_name_of(index));
        }
        let length = match ty {
            Type::Array(id) => self.program.types.arrays[id].length,
            Type::Numeric(numeric) if !numeric.is_scalar() => Length::Fixed(numeric.part_count()),
            Type::Reference(_) => return self.binary(Operator::Add, base, index, span),
            _ => fail!(self.log, span, "`{}` cannot be indexed", self.type_name(ty)),
        };
        let Some(fixed) = self.program.fixed_scalar(index).map(Bits::signed) else {
            return self.dynamic_index(base, index, span);
        };

        let bound = match length {
            Length::Fixed(length) => length,
            _ if self.program.is_in_built_in(base) && self.program.types.part(ty, 0).numeric().is_some() => {
                MAX_BUILT_IN_LENGTH
            }
            _ => limits::LARGEST_INT,
        };
        if !(0..bound.into()).contains(&fixed) {
            fail!(self.log, self.span_of(index), "the index {fixed} is outside `{}`", self.type_name(ty));
        }
        self.note_constant_index(base, fixed as u32);
        match length {
            Length::Specialized(..) => self.dynamic_index(base, index, span),
            _ => self.part(base, fixed as u32, span),
        }
    }

    fn dynamic_index(&mut self, base: ExprId, index: ExprId, span: Span) -> Result<ExprId> {
        self.note_dynamic_index(base, span)?;
        let Expr { kind, ty, .. } = self.program.expressions[base];
        if let ExprKind::Swizzle(vector, components) = kind {
            let table = self.constant(Type::vector(Scalar::I32, 4), components.map(|it| Bits(it.into())), span);
            let index = self.dynamic_index(table, index, span)?;
            return self.dynamic_index(vector, index, span);
        }
        if let Some(root) = self.program.root_variable(base) {
            self.program.variables[root].needs_memory |= ty.numeric().is_none_or(Numeric::is_matrix);
        }
        self.node(ExprKind::Index(base, index), self.program.types.part(ty, 0), span, Traits::GUARDED)
    }

    /// `base.length()`.
    pub fn length(&mut self, base: ExprId, span: Span) -> Result<ExprId> {
        let Expr { kind, ty, .. } = self.program.expressions[base];
        let length = match ty {
            Type::Numeric(numeric) if !numeric.is_scalar() => Length::Fixed(numeric.part_count()),
            Type::Array(id) => self.program.types.arrays[id].length,
            _ => fail!(self.log, span, "`{}` has no length", self.type_name(ty)),
        };
        let length = match (length, kind) {
            (Length::Fixed(length), _) => self.literal(Scalar::I32, Bits(length.into()), span),
            (Length::Specialized(length, _), _) => length,
            // No descriptor says how far the memory behind a reference goes.
            (Length::Open, ExprKind::Part(block, member))
                if self.open_member(base).is_none() && self.program.root_variable(block).is_some() =>
            {
                self.node(ExprKind::ArrayLength(block, member), Type::UINT, span, Traits::empty())?
            }
            (Length::Open, _) => fail!(self.log, span, "the length of this array is not known"),
        };
        self.convert(length, Scalar::I32)
    }
}
