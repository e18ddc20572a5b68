//! Variables, each written at its first use, and their decorations.

use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};
use wavescope_source::Stage;

use super::Emitter;
use super::place::Place;
use super::types::Form;
use crate::builtins::variables::{Meaning, VARIABLES, VERTEX_MEMBERS};
use crate::qualifiers::{Flags, Key, Qualifiers, Storage};
use crate::tree::{ExprId, ExprKind, Home, Variable, VariableId};
use crate::types::{Member, Scalar, Type};

/// A variable's pointer, or its value if it needs no memory.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub id: Word,
    pub form: Form,
    /// For a local, the function whose id this is.
    pub function: Word,
}

const FLAG_DECORATIONS: [(Flags, Decoration); 13] = [
    (Flags::PATCH, Decoration::Patch),
    (Flags::FLAT, Decoration::Flat),
    (Flags::NO_PERSPECTIVE, Decoration::NoPerspective),
    (Flags::CENTROID, Decoration::Centroid),
    (Flags::SAMPLE, Decoration::Sample),
    (Flags::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    (Flags::PER_VERTEX, Decoration::PerVertexKHR),
    (Flags::INVARIANT, Decoration::Invariant),
    (Flags::COHERENT.union(Flags::VOLATILE).union(Flags::NON_PRIVATE), Decoration::Coherent),
    (Flags::VOLATILE, Decoration::Volatile),
    (Flags::RESTRICT, Decoration::Restrict),
    (Flags::READ_ONLY, Decoration::NonWritable),
    (Flags::WRITE_ONLY, Decoration::NonReadable),
];

const KEY_DECORATIONS: [(Key, Decoration); 7] = [
    (Key::Location, Decoration::Location),
    (Key::Component, Decoration::Component),
    (Key::Index, Decoration::Index),
    (Key::InputAttachment, Decoration::InputAttachmentIndex),
    (Key::XfbBuffer, Decoration::XfbBuffer),
    (Key::XfbOffset, Decoration::Offset),
    (Key::XfbStride, Decoration::XfbStride),
];

pub const EXPLICIT_VERTEX_PARAMETER: &str = "SPV_AMD_shader_explicit_vertex_parameter";

impl Emitter<'_> {
    /// Whether the variable has a pointer. If not, it is a value.
    pub(super) fn is_in_memory(&self, variable: &Variable) -> bool {
        match variable.home {
            Home::Specialization => false,
            Home::Global | Home::BuiltIn(_) => !self.specializing,
            Home::Local => variable.needs_memory && !self.specializing,
            Home::Parameter => variable.needs_memory || self.is_passed_by_pointer(variable),
        }
    }

    pub(super) fn is_passed_by_pointer(&self, parameter: &Variable) -> bool {
        parameter.qualifiers.storage.is_output() || self.program.types.is_opaque(parameter.ty)
    }

    pub(super) fn storage_class(&self, variable: &Variable) -> StorageClass {
        match (variable.home, variable.qualifiers.storage) {
            _ if self.program.types.is_opaque(variable.ty) => StorageClass::UniformConstant,
            (Home::Local | Home::Parameter, _) => StorageClass::Function,
            (_, Storage::In) => StorageClass::Input,
            (_, Storage::Out) => StorageClass::Output,
            (_, Storage::Uniform) if variable.qualifiers.has(Flags::PUSH_CONSTANT) => StorageClass::PushConstant,
            (_, Storage::Uniform) => StorageClass::Uniform,
            (_, Storage::Buffer) => StorageClass::StorageBuffer,
            (_, Storage::Shared) => StorageClass::Workgroup,
            (_, Storage::None | Storage::InOut) => StorageClass::Private,
        }
    }

    /// The value of a variable that is not in memory.
    pub(super) fn variable_value(&mut self, id: VariableId) -> Word {
        let variable = &self.program.variables[id];
        match (variable.home, variable.initializer) {
            (Home::Specialization, Some(default)) if self.slots[id.index()].id == 0 => self.specialize(id, default),
            (Home::Local | Home::Global, Some(initializer)) if self.specializing => {
                return self.constant_operand(initializer);
            }
            _ => {}
        }
        self.slots[id.index()].id
    }

    fn specialize(&mut self, id: VariableId, default: ExprId) {
        let variable = &self.program.variables[id];
        if let (Type::Numeric(numeric), Some(&[default]), Some(constant_id)) =
            (variable.ty, self.program.value(default), variable.qualifiers.get(Key::ConstantId))
        {
            let constant = self.specialization_constant(numeric.scalar, default, constant_id);
            self.module.name(constant, &self.names[variable.name]);
            self.slots[id.index()].id = constant;
        }
    }

    pub(super) fn variable_place(&mut self, id: VariableId) -> Place {
        let variable = &self.program.variables[id];
        let (class, slot) = (self.storage_class(variable), self.slots[id.index()]);
        match variable.home {
            Home::Local | Home::Parameter if slot.function != self.body.id => {
                let pointer = self.temporary(variable.ty).root;
                self.module.name(pointer, &self.names[variable.name]);
                self.slots[id.index()] = Slot { id: pointer, form: Form::Plain, function: self.body.id };
            }
            Home::Global | Home::BuiltIn(_) if slot.id == 0 => self.declare_global(id, class),
            _ => {}
        }
        let slot = self.slots[id.index()];
        Place::new(slot.id, class, variable.ty, slot.form)
    }

    /// A new `Function` variable.
    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let class = StorageClass::Function;
        let (pointer_type, id) = (self.pointer_type(class, ty, Form::Plain), self.module.new_id());
        self.body.variables.push(Op::Variable, &[pointer_type, id, class as Word]);
        self.mark_aliased(id, ty, Decoration::AliasedPointer);
        Place::new(id, class, ty, Form::Plain)
    }

    /// SPIR-V wants to be told whether what holds a buffer reference may alias.
    pub(super) fn mark_aliased(&mut self, id: Word, ty: Type, decoration: Decoration) {
        if let Type::Reference(_) = self.program.types.innermost(ty) {
            self.module.decorate(id, None, decoration, &[]);
        }
    }

    pub(super) fn new_global_variable(
        &mut self,
        class: StorageClass,
        ty: Type,
        form: Form,
        initializer: Option<Word>,
    ) -> Word {
        let (pointer_type, id) = (self.pointer_type(class, ty, form), self.module.new_id());
        self.module.globals.push_joined(Op::Variable, &[pointer_type, id, class as Word], initializer.as_slice());
        self.interface.push(id);
        self.mark_aliased(id, ty, Decoration::AliasedPointer);
        id
    }

    fn declare_global(&mut self, id: VariableId, class: StorageClass) {
        let variable = &self.program.variables[id];
        let (mut qualifiers, element) = (variable.qualifiers, self.program.types.innermost(variable.ty));
        let form = match element {
            Type::Struct(block) => self.block_form(block),
            _ => qualifiers.format.map_or(Form::Plain, Form::Format),
        };
        let is_static =
            |&value: &ExprId| matches!(self.program.expressions[value].kind, ExprKind::Constant | ExprKind::Zero);
        let initializer = variable.initializer.filter(is_static).map(|value| self.value(value));
        // A reader that refuses the variable can then say where it is.
        let line = self.line_operands(variable.span).filter(|_| matches!(variable.home, Home::Global));
        line.iter().for_each(|operands| self.module.globals.push(Op::Line, operands));
        let pointer = self.new_global_variable(class, variable.ty, form, initializer);
        line.iter().for_each(|_| self.module.globals.push(Op::NoLine, &[]));
        self.slots[id.index()] = Slot { id: pointer, form, function: 0 };
        self.globals.push(id);
        self.module.name(pointer, &self.names[variable.name]);
        self.require_storage(class, variable.ty);
        if self.program.types.is_open_array(variable.ty) {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        if let Home::BuiltIn(row) = variable.home
            && let Meaning::System(built_in, capability) = row.meaning
        {
            self.decorate_built_in(pointer, built_in, capability);
            qualifiers.flags.set(Flags::PATCH, matches!(built_in, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
            let is_integer = element.numeric().is_some_and(|numeric| numeric.scalar.is_integer());
            qualifiers
                .flags
                .set(Flags::FLAT, is_integer && self.stage == Stage::Fragment && class == StorageClass::Input);
        }
        match class {
            StorageClass::Private | StorageClass::Workgroup => return,
            StorageClass::UniformConstant => _ = qualifiers.take(Key::Location),
            // The members of a block carry its flags.
            _ if self.program.types.is_block(element) => qualifiers.flags &= Flags::PER_VERTEX | Flags::PATCH,
            _ => {}
        }
        if qualifiers.get(Key::XfbStride).is_none() {
            qualifiers.take(Key::XfbBuffer);
        }
        if let Some(stream @ 1..) = qualifiers.get(Key::Stream) {
            self.module.decorate(pointer, None, Decoration::Stream, &[stream]);
            self.module.require(Capability::GeometryStreams);
        }
        self.decorate_qualifiers(pointer, None, &qualifiers);
    }

    fn require_built_in(&mut self, built_in: BuiltIn, capability: Capability) {
        self.module.require(match (built_in, self.stage) {
            (BuiltIn::PointSize, Stage::TessellationControl | Stage::TessellationEvaluation) => {
                Capability::TessellationPointSize
            }
            (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            _ => capability,
        });
    }

    /// A member of `gl_in` or `gl_out`. It needs its capability only if it is used.
    pub(super) fn decorate_vertex_member(&mut self, block: Word, index: u32, member: &Member) {
        let row = VARIABLES[VERTEX_MEMBERS].iter().find(|row| row.name == &self.names[member.name]);
        if let Some(Meaning::System(built_in, capability)) = row.map(|row| row.meaning) {
            self.module.decorate(block, Some(index), Decoration::BuiltIn, &[built_in as Word]);
            if member.is_used {
                self.require_built_in(built_in, capability);
            }
        }
    }

    fn decorate_built_in(&mut self, pointer: Word, built_in: BuiltIn, capability: Capability) {
        self.module.decorate(pointer, None, Decoration::BuiltIn, &[built_in as Word]);
        self.require_built_in(built_in, capability);
        if (BuiltIn::BaryCoordNoPerspAMD..=BuiltIn::BaryCoordPullModelAMD).contains(&built_in) {
            self.module.require_extension(EXPLICIT_VERTEX_PARAMETER);
        }
        if built_in == BuiltIn::HelperInvocation {
            // `demote` changes it.
            self.module.decorate(pointer, None, Decoration::Volatile, &[]);
        }
    }

    pub(super) fn decorate_qualifiers(&mut self, id: Word, member: Option<u32>, qualifiers: &Qualifiers) {
        for (key, decoration) in KEY_DECORATIONS {
            if let Some(value) = qualifiers.get(key) {
                self.module.decorate(id, member, decoration, &[value]);
            }
        }
        if (qualifiers.flags - Flags::LAYOUT).is_empty() {
            return;
        }
        for (_, decoration) in FLAG_DECORATIONS.into_iter().filter(|&(flags, _)| qualifiers.has(flags)) {
            self.module.decorate(id, member, decoration, &[]);
            match decoration {
                Decoration::Sample => self.module.require(Capability::SampleRateShading),
                Decoration::PerVertexKHR => self.module.require(Capability::FragmentBarycentricKHR),
                Decoration::ExplicitInterpAMD => self.module.require_extension(EXPLICIT_VERTEX_PARAMETER),
                _ => {}
            }
        }
    }

    /// Declares that 8-bit and 16-bit numbers are kept in this class of storage, if `ty` has any.
    pub(super) fn require_storage(&mut self, class: StorageClass, ty: Type) {
        use Capability::*;
        let (bytes, halves) = match class {
            StorageClass::StorageBuffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            StorageClass::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (Int8, StorageInputOutput16),
            _ => return,
        };
        let kinds = self.program.types.summary(ty).kinds;
        if kinds.contains(Scalar::I8) || kinds.contains(Scalar::U8) {
            self.module.require(bytes);
        }
        if kinds.contains(Scalar::I16) || kinds.contains(Scalar::U16) || kinds.contains(Scalar::F16) {
            self.module.require(halves);
        }
    }
}
