//! What tessellation and geometry shaders have of their own: their layouts, and arrays with an element for each vertex.

use spirv::{ExecutionMode as Mode, Op};
use wavescope_source::Stage;

use super::modes::{DOMAINS, INPUT_PRIMITIVES, OUTPUT_PRIMITIVES, SPACINGS, WINDINGS};
use super::{Checker, Declarator, Field, Symbol};
use crate::arena::Id;
use crate::builtins::action::Action;
use crate::builtins::variables::{BuiltInVariable, MAX_BUILT_IN_LENGTH, Meaning, VARIABLES, VERTEX_MEMBERS};
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::tree::{ExprId, ExprKind, Home, VariableId};
use crate::types::{Length, Struct, Type};

/// The layout qualifiers that count something: each one's stage, mode, side and range.
pub(super) const COUNTS: [(&str, Stage, Mode, Flags, [u32; 2]); 3] = [
    ("vertices", Stage::TessellationControl, Mode::OutputVertices, Flags::OF_OUTPUTS, [1, limits::PATCH_VERTICES]),
    ("max_vertices", Stage::Geometry, Mode::OutputVertices, Flags::OF_OUTPUTS, [0, limits::EMITTED_VERTICES]),
    ("invocations", Stage::Geometry, Mode::Invocations, Flags::OF_INPUTS, [1, limits::GEOMETRY_INVOCATIONS]),
];

impl Checker<'_> {
    /// Whether the stage sees several vertices on this side.
    pub(super) fn sees_many_vertices(&self, storage: Storage) -> bool {
        match self.stage {
            Stage::TessellationControl => storage.is_varying(),
            Stage::TessellationEvaluation | Stage::Geometry => storage == Storage::In,
            _ => false,
        }
    }

    pub(super) fn is_for_each_vertex(&self, id: VariableId) -> bool {
        let variable = &self.program.variables[id];
        let may_be = match variable.home {
            Home::BuiltIn(row) => row.meaning == Meaning::Vertices,
            home => matches!(home, Home::Global),
        };
        may_be && self.sees_many_vertices(variable.qualifiers.storage) && !variable.qualifiers.has(Flags::PATCH)
    }

    /// Called for each new input or output.
    pub(super) fn size_for_each_vertex(&mut self, id: VariableId) -> Result<()> {
        if !self.is_for_each_vertex(id) {
            return Ok(());
        }
        let variable = &self.program.variables[id];
        let (span, text) = (variable.span, &self.names[variable.name]);
        let Type::Array(array) = variable.ty else {
            let what = if text.is_empty() { "this block".to_owned() } else { format!("`{text}`") };
            fail!(self.log, span, "{what} must be an array, with an element for each vertex");
        };
        let Some((count, source)) = self.vertex_count(variable.qualifiers.storage) else {
            self.unsized_arrays.push(id);
            return Ok(());
        };
        let array = &self.program.types.arrays[array];
        if array.length.known().is_some_and(|length| length != count) || variable.used_length > Some(count) {
            fail!(self.log, span, "`{text}` has {count} elements, as {source} says");
        }
        self.program.variables[id].ty = self.program.types.array(array.element, Length::Fixed(count));
        Ok(())
    }

    /// Sizes the arrays that were declared before the layout which says how many vertices there are.
    pub(super) fn size_earlier_arrays(&mut self) -> Result<()> {
        let Some(&first) = self.unsized_arrays.first() else { return Ok(()) };
        if self.vertex_count(self.program.variables[first].qualifiers.storage).is_none() {
            return Ok(());
        }
        std::mem::take(&mut self.unsized_arrays).into_iter().try_for_each(|id| self.size_for_each_vertex(id))
    }

    /// How many vertices the stage sees on this side, and what says so.
    fn vertex_count(&self, storage: Storage) -> Option<(u32, &'static str)> {
        match (self.stage, storage) {
            (Stage::Geometry, _) => {
                let mut primitives = INPUT_PRIMITIVES.iter().zip([1, 2, 4, 3, 6]);
                primitives
                    .find(|(mode, _)| self.program.modes.contains(mode))
                    .map(|(_, count)| (count, "the input primitive"))
            }
            (_, Storage::In) => Some((limits::PATCH_VERTICES, "`gl_MaxPatchVertices`")),
            _ => self.program.count(Mode::OutputVertices).map(|count| (count, "the layout's `vertices`")),
        }
    }

    /// The type of `gl_in` or `gl_out`, in a shader that does not declare it.
    pub(super) fn default_vertex_array(&mut self, storage: Storage, span: Span) -> Result<Type> {
        let name = self.intern("gl_PerVertex");
        let block = self.program.types.new_struct(name, Some(Qualifiers::stored(storage)));
        for row in &VARIABLES[VERTEX_MEMBERS] {
            let ty = row.length.map_or(row.ty, |length| self.program.types.array(row.ty, length));
            let member = Declarator { name: self.intern(row.name), ty, span };
            self.add_vertex_member(block, (member, Qualifiers::stored(storage)))?;
        }
        Ok(self.program.types.array(Type::Struct(block), Length::Open))
    }

    pub(super) fn add_vertex_member(&mut self, block: Id<Struct>, (member, qualifiers): Field) -> Result<()> {
        let (types, text) = (&self.program.types, &self.names[member.name]);
        let Some(row) = VARIABLES[VERTEX_MEMBERS].iter().find(|row| row.name == text) else {
            fail!(self.log, member.span, "`gl_PerVertex` has no member `{text}`");
        };
        let is_array = matches!(member.ty, Type::Array(_));
        let element = if is_array { types.part(member.ty, 0) } else { member.ty };
        if element != row.ty || is_array != row.length.is_some() || types.part_count(member.ty) > MAX_BUILT_IN_LENGTH {
            fail!(self.log, member.span, "`{text}` cannot be of type `{}`", self.type_name(member.ty));
        }
        if qualifiers.has_numbers() || qualifiers.has(Flags::PATCH) {
            fail!(self.log, member.span, "`{text}` cannot be declared with these qualifiers");
        }
        let index = self.add_member(block, member, qualifiers)?;
        if self.program.types.is_open_array(member.ty) {
            self.open_members.insert((block, index.into()), 1);
        }
        Ok(())
    }

    /// `gl_PerVertex { ... } gl_in[]`, or the same of `gl_out`.
    pub(super) fn redeclare_vertex_array(&mut self, instance: Declarator, qualifiers: Qualifiers) -> Result<()> {
        let is_wanted = |row: &&BuiltInVariable| row.meaning == Meaning::Vertices && row.storage == qualifiers.storage;
        let row = VARIABLES.iter().find(is_wanted).expect("each side has one");
        if &self.names[instance.name] != row.name || qualifiers.has_numbers() || qualifiers.has(Flags::PATCH) {
            fail!(self.log, instance.span, "this block can only be declared as `{}[]`", row.name);
        }
        if matches!(self.symbol(instance.name), Symbol::Variable(_)) {
            fail!(self.log, instance.span, "`{}` can be declared once, before it is used", row.name);
        }
        let id = self.add_variable(instance, Home::BuiltIn(row), qualifiers);
        self.bind_built_in(instance.name, Symbol::Variable(id));
        self.size_for_each_vertex(id)
    }

    /// An invocation of a tessellation control shader may write only its own vertex.
    pub(super) fn require_own_vertex(&mut self, mut place: ExprId) -> Result<()> {
        let kind = |id: ExprId| self.program.expressions[id].kind;
        while let ExprKind::Part(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) = kind(place) {
            if matches!(kind(base), ExprKind::Variable(array) if self.is_for_each_vertex(array)) {
                let is_own = matches!(kind(place), ExprKind::Index(_, index) if matches!(kind(index),
                    ExprKind::Variable(id) if &self.names[self.program.variables[id].name] == "gl_InvocationID"));
                if !is_own {
                    fail!(
                        self.log,
                        self.span_of(place),
                        "an output can only be written at the index `gl_InvocationID`"
                    );
                }
            }
            place = base;
        }
        Ok(())
    }

    /// The rules for calls that these stages add.
    pub(super) fn check_primitive_call(&mut self, action: Action, operands: &[ExprId], span: Span) -> Result<()> {
        match action {
            Action::ControlBarrier(spirv::Scope::Workgroup) if self.stage == Stage::TessellationControl => {
                let in_main = self.function.is_some_and(|id| &self.names[self.program.functions[id].name] == "main");
                if !in_main || self.branches > 0 {
                    fail!(
                        self.log,
                        span,
                        "`barrier` must be in `main`, outside all branches and loops, before any `return`"
                    );
                }
            }
            Action::Emit(Op::EmitStreamVertex | Op::EndStreamPrimitive) => {
                let stream = self.program.fixed_scalar(operands[0]);
                if stream.is_some_and(|stream| !(0..limits::STREAMS.into()).contains(&stream.signed())) {
                    fail!(self.log, span, "a stream must be from 0 to {}", limits::STREAMS - 1);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `name = value`, for the row `index` of `COUNTS`.
    pub(super) fn set_count(
        &mut self,
        qualifiers: &mut Qualifiers,
        index: usize,
        name: Name,
        value: u32,
        span: Span,
    ) -> Result<()> {
        let (text, stage, mode, side, [least, most]) = COUNTS[index];
        self.require_stage(&[stage], name, span)?;
        qualifiers.flags |= side;
        match self.program.count(mode) {
            _ if !(least..=most).contains(&value) => fail!(self.log, span, "`{text}` must be from {least} to {most}"),
            Some(old) if old != value => fail!(self.log, span, "`{text}` is already {old}"),
            Some(_) => {}
            None => self.program.counts.push((mode, value)),
        }
        Ok(())
    }

    /// Requires the layouts that have no default, and adds the defaults of the others.
    pub(super) fn settle_primitives(&mut self, span: Span) -> Result<()> {
        let lacks = |group: &[Mode]| !group.iter().any(|mode| self.program.modes.contains(mode));
        let lacks_count = self.program.count(Mode::OutputVertices).is_none();
        let example = match self.stage {
            Stage::TessellationControl if lacks_count => "layout(vertices = 3) out;",
            Stage::TessellationEvaluation if lacks(DOMAINS) => "layout(triangles) in;",
            Stage::Geometry if lacks(INPUT_PRIMITIVES) => "layout(triangles) in;",
            Stage::Geometry if lacks(OUTPUT_PRIMITIVES) => "layout(triangle_strip) out;",
            Stage::Geometry if lacks_count => "layout(max_vertices = 3) out;",
            Stage::TessellationEvaluation => {
                let defaults = [SPACINGS, WINDINGS].map(|group| lacks(group).then_some(group[0]));
                self.program.modes.extend(defaults.into_iter().flatten());
                return Ok(());
            }
            Stage::Geometry if self.program.count(Mode::Invocations).is_none() => {
                self.program.counts.push((Mode::Invocations, 1));
                return Ok(());
            }
            _ => return Ok(()),
        };
        fail!(self.log, span, "a {} shader needs a declaration such as `{example}`", self.stage.name())
    }
}
