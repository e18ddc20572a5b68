//! Functions and calls. A function is written after the first call of it, so emission never recurses through calls.

use smallvec::SmallVec;
use spirv::{Decoration, FunctionControl, Op, StorageClass, Word};

use super::place::Place;
use super::types::Form;
use super::variable::Slot;
use super::{Emitter, Words};
use crate::limits;
use crate::qualifiers::Storage;
use crate::tree::{ExprId, ExprKind, Function, FunctionId, Traits, VariableId};
use crate::types::Type;

/// An image's format is part of its SPIR-V type, so a function is written once for each set of formats that it gets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    function: FunctionId,
    /// One for each parameter.
    forms: SmallVec<[Form; 4]>,
}

impl Emitter<'_> {
    /// Writes `main` and all that it calls, and returns its id.
    pub(super) fn functions(&mut self, main: FunctionId) -> Word {
        let main_id = self.module.new_id();
        self.function(&Instance { function: main, forms: SmallVec::new() }, main_id, &self.program.global_initializers);
        while let Some((instance, id)) = self.unwritten.pop()
            && !self.is_overfull()
        {
            if self.instances.len() > self.program.functions.len() + limits::FUNCTION_COPIES {
                self.error(format!(
                    "the formats of images need more than {} copies of functions",
                    limits::FUNCTION_COPIES
                ));
                break;
            }
            self.function(&instance, id, &[]);
        }
        main_id
    }

    fn function(&mut self, instance: &Instance, id: Word, prologue: &[ExprId]) {
        let function = &self.program.functions[instance.function];
        self.body.id = id;
        self.span = function.span;
        self.module.name(id, &self.names[function.name]);
        let parameters = self.header(function, &instance.forms);
        let entry = self.module.new_id();
        self.module.functions.push(Op::Label, &[entry]);
        self.body.block = Some(entry);
        self.forget_line();
        for ((&variable, id), &form) in function.parameters.iter().zip(parameters).zip(&instance.forms) {
            self.receive(variable, id, form);
        }
        for &initialization in prologue {
            self.value(initialization);
        }
        function.body.into_iter().for_each(|body| self.statement(body));
        self.fall_off_end(function.result);
        let functions = &mut self.module.functions;
        functions.0.reserve(self.body.variables.0.len() + self.body.code.0.len() + 1);
        functions.0.append(&mut self.body.variables.0);
        functions.0.append(&mut self.body.code.0);
        functions.push(Op::FunctionEnd, &[]);
    }

    /// Returns the ids of the parameters.
    fn header(&mut self, function: &Function, forms: &[Form]) -> Words {
        let mut types = Words::from_slice(&[self.type_id(function.result)]);
        for (&parameter, &form) in function.parameters.iter().zip(forms) {
            let parameter = &self.program.variables[parameter];
            types.push(if self.is_passed_by_pointer(parameter) {
                self.pointer_type(self.storage_class(parameter), parameter.ty, form)
            } else {
                self.type_id(parameter.ty)
            });
        }
        let function_type = self.structural_type(Op::TypeFunction, &types);
        self.module
            .functions
            .push(Op::Function, &[types[0], self.body.id, FunctionControl::NONE.bits(), function_type]);
        let declare = |&ty: &Word| {
            let id = self.module.new_id();
            self.module.functions.push(Op::FunctionParameter, &[ty, id]);
            id
        };
        types[1..].iter().map(declare).collect()
    }

    fn receive(&mut self, variable: VariableId, id: Word, form: Form) {
        let parameter = &self.program.variables[variable];
        let by_pointer = self.is_passed_by_pointer(parameter);
        self.module.name(id, &self.names[parameter.name]);
        self.mark_aliased(id, parameter.ty, if by_pointer { Decoration::AliasedPointer } else { Decoration::Aliased });
        if parameter.needs_memory && !by_pointer {
            let mut copy = self.variable_place(variable);
            self.store(&mut copy, id);
        } else {
            self.slots[variable.index()] = Slot { id, form, function: self.body.id };
        }
    }

    fn fall_off_end(&mut self, result: Type) {
        match (self.body.block, result) {
            (None, _) => {}
            (Some(_), Type::Void) => self.terminate(Op::Return, &[]),
            (Some(_), _) => {
                let undefined = self.op(Op::Undef, result, &[]);
                self.terminate(Op::ReturnValue, &[undefined]);
            }
        }
    }

    /// Arguments are evaluated from left to right. Outputs go through temporaries, copied back in that order too.
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[ExprId]) -> Word {
        let function = &self.program.functions[id];
        let mut instance = Instance { function: id, forms: SmallVec::from_elem(Form::Plain, arguments.len()) };
        let mut operands = Words::from_slice(&[0]);
        let mut copies: Vec<(Place, Place)> = Vec::new();
        for (at, (&parameter, &argument)) in function.parameters.iter().zip(arguments).enumerate() {
            let parameter = &self.program.variables[parameter];
            if !self.is_passed_by_pointer(parameter) {
                operands.push(self.value(argument));
                continue;
            }
            let mut place = self.place(argument);
            if place.class == StorageClass::UniformConstant || self.can_write_in_place(function, arguments, at, &place)
            {
                instance.forms[at] = place.form;
                operands.push(self.pointer(&mut place));
                continue;
            }
            let mut temporary = self.temporary(parameter.ty);
            if parameter.qualifiers.storage == Storage::InOut {
                let value = self.load(&mut place);
                self.store(&mut temporary, value);
            }
            operands.push(temporary.root);
            copies.push((temporary, place));
        }
        operands[0] = *self.instances.entry(instance).or_insert_with_key(|instance| {
            let id = self.module.new_id();
            self.unwritten.push((instance.clone(), id));
            id
        });
        self.forget_line();
        let result = self.op(Op::FunctionCall, function.result, &operands);
        for (mut temporary, mut place) in copies {
            let value = self.load(&mut temporary);
            self.store_converted(&mut place, value, temporary.ty);
        }
        result
    }

    /// Whether the callee may be given the variable itself: a whole local that nothing else in the call can change.
    fn can_write_in_place(&self, function: &Function, arguments: &[ExprId], at: usize, place: &Place) -> bool {
        let program = self.program;
        let parameter = |at: usize| &program.variables[function.parameters[at]];
        let ExprKind::Variable(variable) = program.expressions[arguments[at]].kind else { return false };
        let interferes = |other: usize| {
            program.expressions[arguments[other]].traits.contains(Traits::EFFECTS)
                || parameter(other).qualifiers.storage.is_output()
                    && program.root_variable(arguments[other]) == Some(variable)
        };
        place.class == StorageClass::Function
            && place.ty == parameter(at).ty
            && (0..arguments.len()).all(|other| other == at || !interferes(other))
    }
}
