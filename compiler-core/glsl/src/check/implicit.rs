//! What a shader uses without declaring it: built-in variables, and the Vulkan form of OpenGL's loose uniforms.

use super::allowed::Allowed;
use super::{Checker, Declarator, Symbol};
use crate::builtins::action::Action;
use crate::builtins::constants;
use crate::builtins::variables::{self, BuiltInVariable, Meaning};
use crate::constant::Bits;
use crate::log::{Result, Span, fail};
use crate::names::{Name, Names};
use crate::qualifiers::{Flags, Key, Packing, Qualifiers, Storage};
use crate::token::Operator;
use crate::tree::{Expr, ExprId, ExprKind, Home, Traits, UnaryOperator, VariableId};
use crate::types::{Image, Scalar, Shape, Type};

impl Checker<'_> {
    /// A name that has no declaration.
    pub(super) fn implicit_name(&mut self, name: Name, span: Span) -> Result<ExprId> {
        if self.declare_built_in(name, span)? {
            return self.name(name, span);
        }
        let text = &self.names[name];
        if text == "gl_WorkGroupSize" && self.stage == wavescope_source::Stage::Compute {
            return self.workgroup_size(span);
        }
        if let Some(components) = constants::named(text) {
            let ty = Type::vector(Scalar::I32, components.len() as u8);
            return Ok(self.constant(ty, components.iter().map(|&value| Bits(i64::from(value) as u64)), span));
        }
        match variables::modern_name(text) {
            Some(modern) => self.renamed(name, modern, span),
            None => Err(self.undeclared(name, "variable", span)),
        }
    }

    /// Declares the built-in variable of this name, if there is one.
    pub(super) fn declare_built_in(&mut self, name: Name, span: Span) -> Result<bool> {
        let text = &self.names[name];
        let shadertoy = if self.is_shadertoy { variables::SHADERTOY } else { &[] };
        let is_wanted = |row: &&BuiltInVariable| row.name == text && row.exists_in(self.stage);
        let Some(row) = variables::VARIABLES.iter().chain(shadertoy).find(is_wanted) else { return Ok(false) };
        let ty = match (row.meaning, row.length) {
            (Meaning::Vertices, _) => self.default_vertex_array(row.storage, span)?,
            (_, Some(length)) => self.program.types.array(row.ty, length),
            (_, None) => row.ty,
        };
        let declarator = Declarator { name, ty, span };
        let mut qualifiers = Qualifiers::stored(row.storage);
        if let Meaning::Located(location) = row.meaning {
            qualifiers.set(Key::Location, location);
        }
        let symbol = match row.meaning {
            Meaning::Uniform if self.program.types.is_opaque(ty) => {
                Symbol::Variable(self.add_variable(declarator, Home::Global, qualifiers))
            }
            Meaning::Uniform => self.loose_uniform(declarator)?,
            _ => Symbol::Variable(self.add_variable(declarator, Home::BuiltIn(row), qualifiers)),
        };
        self.bind_built_in(name, symbol);
        if let Symbol::Variable(id) = symbol {
            self.size_for_each_vertex(id)?;
        }
        Ok(true)
    }

    /// Shadertoy's page, not its source, says what an `iChannel` is. If its first use does not suit a 2D texture,
    /// this makes it a cube map, and says so.
    pub(super) fn turn_channel_into_cube(&mut self, argument: ExprId) -> bool {
        let Expr { kind: ExprKind::Variable(id), ty: Type::Image(image), .. } = self.program.expressions[argument]
        else {
            return false;
        };
        let channel = &mut self.program.variables[id];
        let uses = self
            .program
            .expressions
            .iter()
            .filter(|(_, expr)| matches!(expr.kind, ExprKind::Variable(other) if other == id));
        let is_implicit =
            channel.span == self.program.expressions[argument].span && self.names[channel.name].starts_with("iChannel");
        if !is_implicit || image.shape == Shape::Cube || uses.count() > 1 {
            return false;
        }
        channel.ty = Type::Image(Image { shape: Shape::Cube, ..image });
        self.program.expressions[argument].ty = channel.ty;
        self.log.assume(&format!("{} is a samplerCube.", &self.names[channel.name]));
        true
    }

    fn renamed(&mut self, old: Name, modern: &str, span: Span) -> Result<ExprId> {
        if &self.names[old] == "gl_InstanceID" {
            self.log
                .assume("gl_InstanceID is read as gl_InstanceIndex, which is the same when the base instance is 0.");
        }
        let name = self.intern(modern);
        let value = self.name(name, span)?;
        if !self.names[old].ends_with("MaskARB") {
            return Ok(value);
        }
        let low_half = self.construct(Type::vector(Scalar::U32, 2), &[value], span)?;
        let kind = ExprKind::BuiltIn(Action::Core(spirv::Op::Bitcast), self.list(&[low_half]));
        self.node(kind, Type::scalar(Scalar::U64), span, Traits::empty())
    }

    fn workgroup_size(&mut self, span: Span) -> Result<ExprId> {
        let dimensions = [0, 1, 2].map(|axis| {
            let dimension = self.program.workgroup_size[usize::from(axis)];
            let size = self.literal(Scalar::U32, Bits(dimension.size.unwrap_or(1).into()), span);
            if dimension.constant_id.is_some() {
                let expr = &mut self.program.expressions[size];
                *expr = Expr { kind: ExprKind::WorkgroupSize(axis), traits: Traits::SPECIALIZED, ..*expr };
            }
            size
        });
        self.has_read_workgroup_size = true;
        self.construct(Type::vector(Scalar::U32, 3), &dimensions, span)
    }

    /// A call of a name that is in no table.
    pub(super) fn implicit_call(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        match (&self.names[name], arguments) {
            ("ftransform", []) => {
                let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|text| self.intern(text));
                let (matrix, vertex) = (self.name(matrix, span)?, self.name(vertex, span)?);
                self.binary(Operator::Multiply, matrix, vertex, span)
            }
            ("atomicCounter", &[counter]) => self.coerce(counter, Type::UINT),
            ("atomicCounterIncrement", &[counter]) => self.count(counter, 1, span),
            ("atomicCounterDecrement", &[counter]) => {
                // Unlike an increment, it gives the new value.
                let (old, one) = (self.count(counter, u32::MAX, span)?, self.literal(Scalar::U32, Bits(1), span));
                self.binary(Operator::Subtract, old, one, span)
            }
            ("atomicCounterSubtract", &[counter, amount]) => {
                let amount = self.unary(Some(UnaryOperator::Negate), amount, span)?;
                self.call_named("atomicAdd", &[counter, amount], span)
            }
            (text, _)
                if let Some(operation @ ("Add" | "Min" | "Max" | "And" | "Or" | "Xor" | "Exchange" | "CompSwap")) =
                    text.strip_prefix("atomicCounter") =>
            {
                self.call_named(&format!("atomic{operation}"), arguments, span)
            }
            ("dotEXT" | "dotAccSatEXT", _) => self.integer_dot(name, arguments, span),
            _ => Err(self.undeclared(name, "function", span)),
        }
    }

    fn call_named(&mut self, function: &str, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let name = self.intern(function);
        self.call(name, arguments, span)
    }

    fn count(&mut self, counter: ExprId, amount: u32, span: Span) -> Result<ExprId> {
        let amount = self.literal(Scalar::U32, Bits(amount.into()), span);
        self.call_named("atomicAdd", &[counter, amount], span)
    }

    /// Vulkan has no atomic counters, so each becomes the only member of a buffer block.
    pub fn declare_counter(&mut self, counter: Declarator, qualifiers: Qualifiers) -> Result<()> {
        if qualifiers.storage != Storage::Uniform || !self.is_global_scope() {
            fail!(self.log, counter.span, "an `atomic_uint` must be a uniform");
        }
        self.require_allowed(
            &qualifiers,
            Allowed { flags: Flags::empty(), keys: &[Key::Binding, Key::Offset], what: "an atomic counter" },
            counter,
        )?;
        self.log.assume("Each atomic counter is a uint in a storage buffer of its own.");
        let block = self.begin_block(counter.name, Qualifiers::stored(Storage::Buffer), counter.span)?;
        let fields = [(counter, Qualifiers::default())];
        self.define_block(block, &fields)?;
        self.instantiate_block(block, Declarator { name: Names::NONE, ty: Type::Struct(block), ..counter }, &fields)
    }

    /// `debugPrintfEXT` prints only under a validation layer. A driver evaluates its arguments and nothing else.
    pub fn debug_print(&mut self, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        self.log.assume("debugPrintfEXT prints nothing, as in a driver without the validation layer.");
        let nothing = self.node(ExprKind::Zero, Type::Void, span, Traits::empty())?;
        arguments.iter().rev().try_fold(nothing, |rest, &argument| self.sequence(argument, rest, span))
    }

    /// Puts a uniform that is in no block into the default block.
    pub(super) fn loose_uniform(&mut self, declarator: Declarator) -> Result<Symbol> {
        let block = match self.default_block {
            Some(block) => block,
            None => self.create_default_block(declarator.span),
        };
        let Type::Struct(id) = self.program.variables[block].ty else { unreachable!("the default block is a struct") };
        let index = self.add_member(id, declarator, Qualifiers::default())?;
        if self.program.types.is_open_array(declarator.ty) {
            self.open_members.insert((id, index.into()), 1);
        }
        Ok(Symbol::Member(block, index))
    }

    fn create_default_block(&mut self, span: Span) -> VariableId {
        self.log.assume("Uniforms outside a block are gathered in one std140 uniform block, in their order.");
        let mut qualifiers = Qualifiers::stored(Storage::Uniform);
        qualifiers.packing = Some(Packing::Std140);
        let name = self.intern("gl_DefaultUniformBlock");
        let ty = Type::Struct(self.program.types.new_struct(name, Some(qualifiers)));
        let block = self.add_variable(Declarator { name: Names::NONE, ty, span }, Home::Global, qualifiers);
        *self.default_block.insert(block)
    }
}
