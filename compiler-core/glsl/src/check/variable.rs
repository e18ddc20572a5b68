//! Declarations of variables, and which qualifiers suit which kind of variable.

use wavescope_source::Stage;

use super::feedback::OUTPUT_KEYS;
use super::layout_qualifier::texel_of;
use super::{Checker, Symbol};
use crate::builtins::variables::MAX_BUILT_IN_LENGTH;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Key, Qualifiers, Storage};
use crate::tree::{ExprId, ExprKind, Home, Traits, Variable, VariableId};
use crate::types::{ImageKind, Length, Numeric, Scalar, Shape, Type};

/// A name being declared, with its full type.
#[derive(Clone, Copy)]
pub struct Declarator {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

/// The qualifiers that some kind of declaration takes.
#[derive(Clone, Copy)]
pub(super) struct Allowed {
    pub flags: Flags,
    pub keys: &'static [Key],
    pub what: &'static str,
}

pub(super) const VARYING_FLAGS: Flags = Flags::INTERPOLATION.union(Flags::SAMPLING).union(Flags::INVARIANT);

impl Checker<'_> {
    /// Returns the expression that initialises a local variable.
    pub fn declare_variable(
        &mut self,
        mut declarator: Declarator,
        qualifiers: Qualifiers,
        initializer: Option<ExprId>,
    ) -> Result<Option<ExprId>> {
        let Declarator { name, span, .. } = declarator;
        if declarator.ty == Type::Void {
            fail!(self.log, span, "a variable cannot be `void`");
        }
        let mut initializer = initializer;
        if let Some(value) = &mut initializer {
            declarator.ty = self.complete_type(declarator.ty, self.type_of(*value));
            *value = self.coerce(*value, declarator.ty)?;
        } else if qualifiers.has(Flags::CONST) {
            fail!(self.log, span, "the constant `{}` needs a value", &self.names[name]);
        }
        if let Some(Symbol::Variable(earlier)) = self.symbol_in_this_scope(name)
            && (self.program.types.is_open_array(self.program.variables[earlier].ty)
                || self.is_for_each_vertex(earlier))
            && !matches!(self.program.variables[earlier].home, Home::BuiltIn(_))
            && initializer.is_none()
        {
            return self.give_size(earlier, declarator).map(|()| None);
        }
        if self.is_global_scope() {
            self.declare_global(declarator, qualifiers, initializer)?;
            return Ok(None);
        }
        if qualifiers.storage != Storage::None {
            fail!(self.log, span, "inputs, outputs, uniforms and shared variables must be declared outside functions");
        }
        let allowed = Allowed { flags: Flags::CONST | Flags::NON_UNIFORM, keys: &[], what: "a local variable" };
        self.require_allowed(&qualifiers, allowed, declarator)?;
        self.require_plain_data(declarator)?;
        self.require_size_to_follow(declarator.ty, span)?;
        let id = self.add_variable(declarator, Home::Local, qualifiers);
        self.declare(name, Symbol::Variable(id), span)?;
        self.initialize(id, initializer)
    }

    pub(super) fn add_variable(
        &mut self,
        declarator: Declarator,
        home: Home,
        mut qualifiers: Qualifiers,
    ) -> VariableId {
        let Declarator { name, ty, span } = declarator;
        // On a reference these are promises about what it points to, and leave the variable itself free.
        if let Type::Reference(_) = self.program.types.innermost(ty) {
            qualifiers.flags -= Flags::READ_ONLY | Flags::WRITE_ONLY;
        }
        let variable =
            Variable { name, ty, span, home, qualifiers, initializer: None, needs_memory: false, used_length: Some(1) };
        self.program.variables.push(variable)
    }

    /// Returns the expression that gives the variable its first value, if that takes any code.
    fn initialize(&mut self, id: VariableId, initializer: Option<ExprId>) -> Result<Option<ExprId>> {
        let variable = &mut self.program.variables[id];
        let Some(value) = initializer else {
            variable.needs_memory = true;
            return Ok(None);
        };
        let expr = &self.program.expressions[value];
        let (is_constant, is_local, span) =
            (variable.qualifiers.has(Flags::CONST), matches!(variable.home, Home::Local), variable.span);
        let is_static =
            expr.is_fixed() && (is_constant || !is_local) || !is_local && matches!(expr.kind, ExprKind::Zero);
        if is_constant || is_static {
            variable.initializer = initializer;
        }
        if is_static {
            return Ok(None);
        }
        self.node(ExprKind::Initialize(id, value), Type::Void, span, Traits::EFFECTS).map(Some)
    }

    fn declare_global(
        &mut self,
        declarator: Declarator,
        qualifiers: Qualifiers,
        initializer: Option<ExprId>,
    ) -> Result<()> {
        let Declarator { name, ty, span } = declarator;
        if self.is_reserved(name, span) {
            return self.redeclare_built_in(declarator, qualifiers);
        }
        if let Type::Array(id) = ty {
            self.require_sized(self.program.types.arrays[id].element, span)?;
        }
        let is_zero = |value: ExprId| matches!(self.program.expressions[value].kind, ExprKind::Zero);
        let mut home = Home::Global;
        match qualifiers.storage {
            Storage::None => home = self.check_private(declarator, &qualifiers, initializer)?,
            Storage::Uniform if !self.program.types.is_opaque(ty) => {
                return self.declare_loose_uniform(declarator, &qualifiers, initializer);
            }
            Storage::Shared if initializer.is_none_or(is_zero) => self.check_shared(declarator, &qualifiers)?,
            _ if initializer.is_some() => fail!(self.log, span, "`{}` cannot have an initial value", &self.names[name]),
            Storage::Uniform => self.check_opaque(declarator, &qualifiers)?,
            Storage::In | Storage::Out => self.check_varying(declarator, &qualifiers)?,
            Storage::Buffer => fail!(self.log, span, "a `buffer` variable must be inside a block"),
            Storage::InOut | Storage::Shared => fail!(self.log, span, "only parameters can be `inout`"),
        }
        let qualifiers = self.with_output_defaults(qualifiers, span)?;
        let id = self.add_variable(declarator, home, qualifiers);
        self.declare(name, Symbol::Variable(id), span)?;
        self.size_for_each_vertex(id)?;
        let initialization = self.initialize(id, initializer)?;
        self.program.global_initializers.extend(initialization);
        Ok(())
    }

    fn check_private(
        &mut self,
        declarator: Declarator,
        qualifiers: &Qualifiers,
        initializer: Option<ExprId>,
    ) -> Result<Home> {
        let allowed =
            Allowed { flags: Flags::CONST | Flags::NON_UNIFORM, keys: &[Key::ConstantId], what: "a global variable" };
        self.require_allowed(qualifiers, allowed, declarator)?;
        self.require_plain_data(declarator)?;
        let value = initializer.filter(|_| qualifiers.has(Flags::CONST)).map(|id| self.program.expressions[id]);
        if let Some(value) = value.filter(|value| value.value.is_none() && !matches!(value.kind, ExprKind::Zero)) {
            fail!(self.log, value.span, "a global constant needs a constant value");
        }
        let Some(constant_id) = qualifiers.get(Key::ConstantId) else { return Ok(Home::Global) };
        if !value.is_some_and(|value| value.is_fixed() && value.ty.numeric().is_some_and(Numeric::is_scalar)) {
            fail!(self.log, declarator.span, "`constant_id` is for a `const` scalar with a constant value");
        }
        self.claim_constant_id(constant_id, declarator.span).map(|()| Home::Specialization)
    }

    fn claim_constant_id(&mut self, constant_id: u32, span: Span) -> Result<()> {
        if !self.constant_ids.insert(constant_id) {
            fail!(self.log, span, "`constant_id = {constant_id}` is already used");
        }
        Ok(())
    }

    /// `layout(constant_id = N) gl_MaxImageUnits;` makes a built-in constant the default of a specialisation constant.
    pub(super) fn specialize_built_in(&mut self, name: Name, constant_id: u32, span: Span) -> Result<()> {
        let default = self.name(name, span)?;
        if self.symbol(name) != Symbol::Undeclared
            || self.type_of(default) != Type::INT
            || self.program.fixed_scalar(default).is_none()
        {
            fail!(self.log, span, "only a built-in constant can be given a `constant_id` afterwards");
        }
        self.claim_constant_id(constant_id, span)?;
        let mut qualifiers = Qualifiers::default().with_flags(Flags::CONST);
        qualifiers.set(Key::ConstantId, constant_id);
        let id = self.add_variable(Declarator { name, ty: Type::INT, span }, Home::Specialization, qualifiers);
        self.bind_built_in(name, Symbol::Variable(id));
        self.initialize(id, Some(default)).map(drop)
    }

    fn check_shared(&mut self, declarator: Declarator, qualifiers: &Qualifiers) -> Result<()> {
        if self.stage != Stage::Compute {
            fail!(self.log, declarator.span, "only compute shaders have `shared` variables");
        }
        self.require_plain_data(declarator)?;
        self.require_allowed(
            qualifiers,
            Allowed { flags: Flags::MEMORY, keys: &[], what: "a shared variable" },
            declarator,
        )
    }

    fn declare_loose_uniform(
        &mut self,
        declarator: Declarator,
        qualifiers: &Qualifiers,
        initializer: Option<ExprId>,
    ) -> Result<()> {
        let allowed = Allowed { flags: Flags::empty(), keys: &[Key::Location], what: "a uniform outside a block" };
        self.require_allowed(qualifiers, allowed, declarator)?;
        if initializer.is_some() {
            self.log.assume("The initial values of uniforms are left to the application.");
        }
        let symbol = self.loose_uniform(declarator)?;
        self.declare(declarator.name, symbol, declarator.span)
    }

    fn check_opaque(&mut self, declarator: Declarator, qualifiers: &Qualifiers) -> Result<()> {
        let Declarator { ty, span, .. } = declarator;
        let mut allowed = Allowed {
            flags: Flags::NON_PRIVATE,
            keys: &[Key::Set, Key::Binding, Key::Location],
            what: "a sampler or a texture",
        };
        match self.program.types.innermost(ty) {
            Type::Image(image) if image.shape == Shape::Subpass => {
                if self.stage != Stage::Fragment || qualifiers.get(Key::InputAttachment).is_none() {
                    fail!(self.log, span, "a subpass input needs a fragment shader and an `input_attachment_index`");
                }
                allowed = Allowed {
                    keys: &[Key::Set, Key::Binding, Key::InputAttachment],
                    what: "a subpass input",
                    ..allowed
                };
            }
            Type::Image(image) if image.kind == ImageKind::Storage => {
                if qualifiers.format.is_some_and(|format| texel_of(format) != image.component()) {
                    fail!(self.log, span, "this format does not suit `{}`", self.type_name(ty));
                }
                allowed = Allowed { flags: Flags::MEMORY, what: "an image", ..allowed };
            }
            _ => {}
        }
        self.require_allowed(qualifiers, allowed, declarator)
    }

    pub(super) fn allowed_on_varying(&mut self, storage: Storage, span: Span) -> Result<Allowed> {
        let passed_on = VARYING_FLAGS - Flags::PER_VERTEX;
        let (flags, what) = match (self.stage, storage) {
            (Stage::Compute, _) => fail!(self.log, span, "compute shaders have no inputs or outputs"),
            (Stage::Vertex, Storage::In) => (Flags::empty(), "a vertex input"),
            (Stage::Vertex, _) => (passed_on, "a vertex output"),
            (Stage::TessellationControl, Storage::In) => (passed_on, "a tessellation control input"),
            (Stage::TessellationControl, _) => (passed_on | Flags::PATCH, "a tessellation control output"),
            (Stage::TessellationEvaluation, Storage::In) => {
                (passed_on | Flags::PATCH, "a tessellation evaluation input")
            }
            (Stage::TessellationEvaluation, _) => (passed_on, "a tessellation evaluation output"),
            (Stage::Geometry, Storage::In) => (passed_on, "a geometry input"),
            (Stage::Geometry, _) => (passed_on, "a geometry output"),
            (Stage::Fragment, Storage::In) => (VARYING_FLAGS | Flags::NON_UNIFORM, "a fragment input"),
            (Stage::Fragment, _) => (Flags::INVARIANT, "a fragment output"),
        };
        let keys: &[Key] = match (self.stage, self.feedback_keys(storage)) {
            (Stage::Fragment, _) if storage == Storage::Out => &[Key::Component, Key::Location, Key::Index],
            (_, feedback) => &OUTPUT_KEYS[..2 + feedback.len()],
        };
        Ok(Allowed { flags, keys, what })
    }

    /// An input or an output, or a member of a block of them.
    pub(super) fn check_varying(&mut self, declarator: Declarator, qualifiers: &Qualifiers) -> Result<()> {
        let Declarator { ty, span, .. } = declarator;
        let allowed = self.allowed_on_varying(qualifiers.storage, span)?;
        if qualifiers.has(Flags::PATCH) && qualifiers.has(Flags::INTERPOLATION) {
            fail!(self.log, span, "what belongs to a `patch` is not interpolated");
        }
        self.require_allowed(qualifiers, allowed, declarator)?;
        let (summary, element) = (self.program.types.summary(ty), self.program.types.innermost(ty));
        let suits = match (self.stage, qualifiers.storage, element) {
            _ if summary.has_opaque || summary.kinds.contains(Scalar::Bool) => false,
            (Stage::Fragment, Storage::Out, _) => {
                element.numeric().is_some_and(|it| !it.is_matrix() && it.scalar.bits() < 64)
            }
            (Stage::Vertex, Storage::In, Type::Struct(_)) | (_, _, Type::Reference(_)) => false,
            _ => true,
        };
        if !suits {
            fail!(self.log, span, "{} cannot be of type `{}`", allowed.what, self.type_name(ty));
        }
        let interpolates = !qualifiers.has(Flags::FLAT | Flags::EXPLICIT_INTERPOLATION | Flags::PER_VERTEX);
        if (self.stage, qualifiers.storage) == (Stage::Fragment, Storage::In)
            && interpolates
            && summary.kinds.iter().any(|kind| !matches!(kind, Scalar::F16 | Scalar::F32))
        {
            fail!(self.log, span, "a fragment input of type `{}` must be `flat`", self.type_name(ty));
        }
        if qualifiers.get(Key::XfbOffset).is_some() {
            self.require_sized(ty, span)?;
        }
        if let Some(component) = qualifiers.get(Key::Component) {
            let fits = |it: Numeric| {
                let words = it.scalar.bits().div_ceil(32);
                !it.is_matrix() && component.is_multiple_of(words) && component + words * u32::from(it.rows) <= 4
            };
            if !element.numeric().is_some_and(fits) {
                fail!(self.log, span, "`{}` cannot start at component {component}", self.type_name(ty));
            }
        }
        Ok(())
    }

    /// A built-in variable may be declared again, to give it a size or qualifiers.
    pub(super) fn redeclare_built_in(&mut self, declarator: Declarator, qualifiers: Qualifiers) -> Result<()> {
        let Declarator { name, ty, span } = declarator;
        if !matches!(self.symbol(name), Symbol::Variable(_)) {
            self.declare_built_in(name, span)?;
        }
        let Symbol::Variable(id) = self.symbol(name) else { return self.require_free_name(name, span) };
        let keys = self.feedback_keys(qualifiers.storage);
        if self.program.variables[id].qualifiers.storage != qualifiers.storage || qualifiers.without(keys).has_numbers()
        {
            fail!(self.log, span, "`{}` cannot be declared with these qualifiers", &self.names[name]);
        }
        let qualifiers = self.with_output_defaults(qualifiers, span)?;
        let variable = &mut self.program.variables[id];
        for (key, value) in keys.iter().filter_map(|&key| Some((key, qualifiers.get(key)?))) {
            variable.qualifiers.set(key, value);
        }
        variable.qualifiers.flags |= qualifiers.flags;
        if self.program.types.part_count(ty) > MAX_BUILT_IN_LENGTH {
            fail!(self.log, span, "a built-in array has at most {MAX_BUILT_IN_LENGTH} elements");
        }
        let variable = &self.program.variables[id];
        if variable.ty == ty { Ok(()) } else { self.give_size(id, declarator) }
    }

    fn give_size(&mut self, id: VariableId, declarator: Declarator) -> Result<()> {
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

    pub(super) fn require_plain_data(&mut self, declarator: Declarator) -> Result<()> {
        if self.program.types.summary(declarator.ty).has_opaque {
            fail!(self.log, declarator.span, "samplers and images can be only plain uniforms or input parameters");
        }
        Ok(())
    }

    pub(super) fn require_allowed(
        &mut self,
        qualifiers: &Qualifiers,
        allowed: Allowed,
        declarator: Declarator,
    ) -> Result<()> {
        let mut extra = qualifiers.flags - allowed.flags - (Flags::PRECISE | Flags::PRECISION | Flags::LAYOUT);
        if extra.is_empty() && !qualifiers.has(Flags::LAYOUT) {
            return Ok(());
        }
        let element = self.program.types.innermost(declarator.ty);
        if let Type::Reference(_) = element {
            extra -= Flags::MEMORY;
        }
        let is_image = matches!(element, Type::Image(image) if image.kind == ImageKind::Storage);
        let is_extra = |&&(key, _): &&(Key, &str)| qualifiers.get(key).is_some() && !allowed.keys.contains(&key);
        let culprit = match extra.iter_names().next() {
            Some((_, flag)) if Flags::SHADER_WIDE.contains(flag) => "a layout qualifier of the whole shader".to_owned(),
            Some((flag, _)) => format!("`{}`", crate::qualifiers::spelling(flag)),
            None if let Some((_, key)) = Key::SPELLED.iter().find(is_extra) => format!("`{key}`"),
            None if qualifiers.format.is_some() && !is_image => "an image format".to_owned(),
            None if qualifiers.packing.is_some() && !allowed.keys.contains(&Key::Align) => {
                "a packing such as `std140`".to_owned()
            }
            None => return Ok(()),
        };
        fail!(self.log, declarator.span, "{culprit} does not apply to {}", allowed.what)
    }
}
