//! Variables, each written at its first use.

use spirv::{Capability, Decoration, Op, StorageClass, Word};

use super::Emitter;
use super::place::Place;
use super::types::Form;
use crate::qualifiers::{Flags, Key, Storage};
use crate::tree::{ExprId, ExprKind, Home, Variable, VariableId};
use crate::types::Type;

/// A variable's pointer, or its value if it needs no memory.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub id: Word,
    pub form: Form,
    /// For a local, the function whose id this is.
    pub function: Word,
}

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
        let form = match self.program.types.innermost(variable.ty) {
            Type::Struct(block) => self.block_form(block),
            _ => variable.qualifiers.format.map_or(Form::Plain, Form::Format),
        };
        let is_static =
            |&value: &ExprId| matches!(self.program.expressions[value].kind, ExprKind::Constant | ExprKind::Zero);
        let initializer = variable.initializer.filter(is_static).map(|value| self.value(value));
        let span = matches!(variable.home, Home::Global).then_some(variable.span);
        let pointer = self.declare_at(span, |this| this.new_global_variable(class, variable.ty, form, initializer));
        self.slots[id.index()] = Slot { id: pointer, form, function: 0 };
        self.globals.push(id);
        self.module.name(pointer, &self.names[variable.name]);
        self.require_storage(class, variable.ty);
        if self.program.types.is_open_array(variable.ty) {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        self.decorate_global(pointer, variable, class);
    }
}
