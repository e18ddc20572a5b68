//! Declarations of functions, their `return` statements, and the rules on the call graph.

use smallvec::SmallVec;

use super::allowed::Allowed;
use super::{Checker, Declarator, Field, Symbol};
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Names;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::tree::{ExprId, Function, FunctionId, Home, StatementId, VariableId};
use crate::types::Type;

impl Checker<'_> {
    /// Declares a function, or finds its earlier declaration. `header` holds the result type.
    pub fn declare_function(
        &mut self,
        header: Declarator,
        qualifiers: Qualifiers,
        parameters: &[Field],
    ) -> Result<FunctionId> {
        let Declarator { name, ty: result, span } = header;
        self.require_allowed(
            &qualifiers,
            Allowed { flags: Flags::CONST | Flags::NON_UNIFORM, keys: &[], what: "a function" },
            header,
        )?;
        if qualifiers.storage != Storage::None {
            fail!(self.log, span, "a function takes no storage qualifier");
        }
        self.require_plain_data(header)?;
        self.require_sized(result, span)?;
        if &self.names[name] == "main" && (result != Type::Void || !parameters.is_empty()) {
            fail!(self.log, span, "`main` takes no parameters and returns `void`");
        }
        let mut variables = parameters
            .iter()
            .map(|&(field, qualifiers)| self.parameter(field, qualifiers))
            .collect::<Result<SmallVec<[_; 4]>>>()?;
        let opaque = self.opaque_parameters(&variables)?;
        variables.extend(opaque);
        if variables.len() > limits::PARAMETERS {
            fail!(self.log, span, "a function takes at most {} parameters", limits::PARAMETERS);
        }
        let earlier_overload = if let Symbol::Function(latest) = self.symbol(name) { Some(latest) } else { None };
        if let Some(latest) = earlier_overload {
            let same = self
                .overloads(latest)
                .find(|&other| self.parameter_types(other).eq(parameters.iter().map(|(field, _)| field.ty)));
            if let Some(id) = same {
                self.program.functions[id].precise |= qualifiers.has(Flags::PRECISE);
                return self.redeclare_function(id, header, variables);
            }
            if self.overloads(latest).count() == limits::OVERLOADS {
                fail!(self.log, span, "a function has at most {} overloads", limits::OVERLOADS);
            }
        }
        let id = self.program.functions.push(Function {
            name,
            span,
            result,
            precise: qualifiers.has(Flags::PRECISE),
            parameters: variables,
            declared_parameters: parameters.len(),
            body: None,
            calls: Vec::new(),
            returns: SmallVec::new(),
            earlier_overload,
        });
        match earlier_overload {
            Some(_) => self.bind(name, Symbol::Function(id)),
            None => self.declare_function_name(name, id, span)?,
        }
        Ok(id)
    }

    fn redeclare_function(
        &mut self,
        id: FunctionId,
        header: Declarator,
        parameters: SmallVec<[VariableId; 4]>,
    ) -> Result<FunctionId> {
        let function = &mut self.program.functions[id];
        let direction = |&parameter: &VariableId| self.program.variables[parameter].qualifiers.storage;
        if function.result != header.ty
            || !function.parameters.iter().map(direction).eq(parameters.iter().map(direction))
        {
            let name = &self.names[header.name];
            fail!(
                self.log,
                header.span,
                "`{name}` was declared with another result type or other parameter qualifiers"
            );
        }
        // The body uses the parameters of its own header, even if it holds another prototype.
        if function.body.is_none() && self.function != Some(id) {
            (function.parameters, function.span) = (parameters, header.span);
        }
        Ok(id)
    }

    fn parameter(&mut self, field: Declarator, mut qualifiers: Qualifiers) -> Result<VariableId> {
        let memory = if self.program.types.is_opaque(field.ty) { Flags::MEMORY } else { Flags::empty() };
        self.require_allowed(
            &qualifiers,
            Allowed { flags: Flags::CONST | Flags::NON_UNIFORM | memory, keys: &[], what: "a parameter" },
            field,
        )?;
        self.require_sized(field.ty, field.span)?;
        match qualifiers.storage {
            _ if field.ty == Type::Void => fail!(self.log, field.span, "a parameter cannot be `void`"),
            Storage::None | Storage::In => qualifiers.storage = Storage::In,
            Storage::Out | Storage::InOut if !qualifiers.has(Flags::CONST) => self.require_plain_data(field)?,
            _ => fail!(self.log, field.span, "a parameter is `in`, `const in`, `out` or `inout`"),
        }
        Ok(self.add_variable(field, Home::Parameter, qualifiers))
    }

    /// Declares the parameters, in the scope that the parser has opened for the body.
    pub fn begin_body(&mut self, id: FunctionId, span: Span) -> Result<()> {
        let function = &self.program.functions[id];
        if function.body.is_some() {
            fail!(self.log, span, "`{}` already has a body", &self.names[function.name]);
        }
        for parameter in function.parameters.clone() {
            let variable = &self.program.variables[parameter];
            if variable.name != Names::NONE {
                self.declare(variable.name, Symbol::Variable(parameter), variable.span)?;
            }
        }
        self.function = Some(id);
        Ok(())
    }

    pub fn end_body(&mut self, id: FunctionId, body: StatementId) {
        self.function = None;
        let function = &mut self.program.functions[id];
        function.body = Some(body);
        if function.result != Type::Void && function.returns.is_empty() && self.log.status().is_ok() {
            self.log.error(function.span, format!("`{}` never returns a value", &self.names[function.name]));
        }
    }

    pub fn return_value(&mut self, value: Option<ExprId>, span: Span) -> Result<Option<ExprId>> {
        let Some(function) = self.function else { return Ok(None) };
        match (value, self.program.functions[function].result) {
            (None, Type::Void) => Ok(None),
            (None, result) => fail!(self.log, span, "this function must return a `{}`", self.type_name(result)),
            (Some(_), Type::Void) => fail!(self.log, span, "a `void` function cannot return a value"),
            (Some(value), result) => {
                let value = self.coerce(value, result)?;
                self.program.functions[function].returns.push(value);
                Ok(Some(value))
            }
        }
    }

    pub(super) fn entry_point(&mut self, end: Span) -> Result<FunctionId> {
        match self.names.find("main").map(|name| self.symbol(name)) {
            Some(Symbol::Function(main)) if self.program.functions[main].body.is_some() => Ok(main),
            _ => fail!(self.log, end, "the shader has no `void main()`"),
        }
    }

    /// Every function that `main` reaches needs a body, and none may reach itself.
    pub(super) fn check_calls(&mut self, main: FunctionId) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Never,
            Open,
            Done,
        }
        self.program.functions[main].calls.append(&mut self.global_calls);
        let functions = &self.program.functions;
        let mut visits: SmallVec<[Visit; 32]> = SmallVec::from_elem(Visit::Never, functions.len());
        let mut path: SmallVec<[_; 8]> = SmallVec::new();
        path.push((main, functions[main].calls.iter()));
        while let Some((caller, calls)) = path.last_mut() {
            visits[caller.index()] = Visit::Open;
            let Some(&(callee, span)) = calls.next() else {
                visits[caller.index()] = Visit::Done;
                path.pop();
                continue;
            };
            let function = &functions[callee];
            match visits[callee.index()] {
                _ if function.body.is_none() => fail!(self.log, span, "`{}` has no body", &self.names[function.name]),
                Visit::Open => fail!(
                    self.log,
                    span,
                    "this call of `{}` is recursive, which GLSL forbids",
                    &self.names[function.name]
                ),
                Visit::Never => path.push((callee, function.calls.iter())),
                Visit::Done => {}
            }
        }
        Ok(())
    }
}
