//! Declarations of variables, each checked by the rules of its storage.

use wavescope_source::Stage;

use super::allowed::Allowed;
use super::formats::texel_of;
use super::{Checker, Symbol};
use crate::builtins::variables::MAX_BUILT_IN_LENGTH;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Key, Qualifiers, Storage};
use crate::tree::{ExprId, ExprKind, Home, Traits, Variable, VariableId};
use crate::types::{ImageKind, Numeric, Shape, Type};

/// A name being declared, with its full type.
#[derive(Clone, Copy)]
pub struct Declarator {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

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
        let (is_constant, span) = (variable.qualifiers.has(Flags::CONST), variable.span);
        let is_static = match variable.home {
            Home::Specialization => true,
            Home::Local => expr.is_fixed() && is_constant,
            _ => expr.is_fixed() || matches!(expr.kind, ExprKind::Zero),
        };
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
        if !value.is_some_and(|value| value.value.is_some() && value.ty.numeric().is_some_and(Numeric::is_scalar)) {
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

    pub(super) fn require_plain_data(&mut self, declarator: Declarator) -> Result<()> {
        if self.program.types.summary(declarator.ty).has_opaque {
            fail!(self.log, declarator.span, "samplers and images can be only plain uniforms or input parameters");
        }
        Ok(())
    }
}
