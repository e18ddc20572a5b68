//! Calls: choosing among the shader's own overloads and the built-in functions.

use smallvec::SmallVec;

use super::{Checker, Symbol};
use crate::builtins::functions;
use crate::builtins::textures::TextureFunction;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Storage};
use crate::tree::{ExprId, ExprKind, FunctionId, Traits, VariableId};
use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub fn call(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let own = match self.symbol(name) {
            Symbol::Function(latest) => self.best_overload(latest, arguments, span)?,
            Symbol::Variable(_) | Symbol::Member(..) => {
                fail!(self.log, span, "`{}` is a variable, not a function", &self.names[name])
            }
            _ => None,
        };
        if let Some(function) = own
            && self.parameter_types(function).eq(arguments.iter().map(|&argument| self.type_of(argument)))
        {
            return self.call_own(function, arguments, span);
        }
        let signatures = functions::signatures(&self.names[name]);
        let texture = if signatures.is_empty() { TextureFunction::named(&self.names[name]) } else { None };
        match (own, self.match_signature(signatures, arguments)) {
            (None, Some(found)) => self.call_built_in(name, found, arguments, span),
            (Some(_), Some(found)) if self.is_exact(found, arguments) => {
                self.call_built_in(name, found, arguments, span)
            }
            (Some(function), _) => self.call_own(function, arguments, span),
            (None, None) => match texture {
                Some(function) if let Some(found) = self.match_texture(function, arguments) => {
                    self.call_texture(name, function, found, arguments, span)
                }
                None if signatures.is_empty() && !matches!(self.symbol(name), Symbol::Function(_)) => {
                    self.implicit_call(name, arguments, span)
                }
                _ if arguments.iter().any(|&argument| self.turn_channel_into_cube(argument)) => {
                    self.call(name, arguments, span)
                }
                _ => self.no_overload(name, arguments, span),
            },
        }
    }

    pub(super) fn no_overload(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let given = self.type_list(arguments.iter().map(|&argument| self.type_of(argument)));
        let name_text = &self.names[name];
        match self.symbol(name) {
            Symbol::Function(only) if self.program.functions[only].earlier_overload.is_none() => {
                fail!(
                    self.log,
                    span,
                    "`{name_text}` takes ({}), not ({given})",
                    self.type_list(self.parameter_types(only))
                )
            }
            _ => fail!(self.log, span, "no overload of `{name_text}` takes ({given})"),
        }
    }

    fn type_list(&self, types: impl Iterator<Item = Type>) -> String {
        types.map(|ty| self.type_name(ty)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn overloads(&self, latest: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(latest), |&function| self.program.functions[function].earlier_overload)
    }

    pub(super) fn parameter_types(&self, function: FunctionId) -> impl Iterator<Item = Type> {
        self.declared_parameters(function).iter().map(|&parameter| self.program.variables[parameter].ty)
    }

    fn declared_parameters(&self, function: FunctionId) -> &[VariableId] {
        let function = &self.program.functions[function];
        &function.parameters[..function.declared_parameters]
    }

    /// The overload that is at least as near as every other in every argument.
    fn best_overload(&mut self, latest: FunctionId, arguments: &[ExprId], span: Span) -> Result<Option<FunctionId>> {
        let viable: SmallVec<[_; 2]> = self
            .overloads(latest)
            .filter_map(|function| Some((function, self.conversion_costs(function, arguments)?)))
            .collect();
        let total = |costs: &[u8]| costs.iter().map(|&cost| u32::from(cost)).sum::<u32>();
        let Some((best, best_costs)) = viable.iter().min_by_key(|(_, costs)| total(costs)) else { return Ok(None) };
        let is_beaten =
            |costs: &[u8]| costs != &best_costs[..] && costs.iter().zip(best_costs).all(|(cost, best)| best <= cost);
        if !viable.iter().all(|(function, costs)| function == best || is_beaten(costs)) {
            fail!(
                self.log,
                span,
                "several overloads of `{}` fit equally well",
                &self.names[self.program.functions[latest].name]
            );
        }
        Ok(Some(*best))
    }

    /// How far each argument is from its parameter, if all can be passed.
    fn conversion_costs(&self, function: FunctionId, arguments: &[ExprId]) -> Option<SmallVec<[u8; 16]>> {
        let parameters = self.declared_parameters(function);
        let cost = |from: Type, to: Type| {
            let rank = |ty: Type| ty.numeric().map_or(Scalar::Bool, |numeric| numeric.scalar) as u8;
            from.converts_to(to).then(|| rank(to) - rank(from))
        };
        let costs = parameters.iter().zip(arguments).map(|(&parameter, &argument)| {
            let (parameter, given) = (&self.program.variables[parameter], self.type_of(argument));
            match parameter.qualifiers.storage {
                Storage::Out => cost(parameter.ty, given),
                Storage::InOut => (parameter.ty == given).then_some(0),
                _ => cost(given, parameter.ty),
            }
        });
        (parameters.len() == arguments.len()).then(|| costs.collect())?
    }

    fn call_own(&mut self, function: FunctionId, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let mut operands: SmallVec<[ExprId; 8]> = arguments.into();
        for (at, operand) in operands.iter_mut().enumerate() {
            let parameter = &self.program.variables[self.program.functions[function].parameters[at]];
            let (ty, qualifiers) = (parameter.ty, parameter.qualifiers);
            if qualifiers.storage.is_output() {
                self.write(*operand)?;
            } else {
                *operand = self.coerce(*operand, ty)?;
            }
            if self.program.types.is_opaque(ty) {
                self.pass_opaque(*operand, qualifiers.flags)?;
            }
        }
        operands.extend(self.opaque_arguments(arguments)?);
        match self.function {
            Some(caller) => self.program.functions[caller].calls.push((function, span)),
            None => self.global_calls.push((function, span)),
        }
        let kind = ExprKind::Call(function, self.list(&operands));
        self.node(kind, self.program.functions[function].result, span, Traits::EFFECTS)
    }

    fn pass_opaque(&mut self, argument: ExprId, parameter: Flags) -> Result<()> {
        let span = self.span_of(argument);
        let Some(qualifiers) = self.qualifiers_of(argument) else {
            fail!(self.log, span, "a texture and a sampler can be combined only in the call that samples them");
        };
        if !parameter.contains(qualifiers.flags & (Flags::READ_ONLY | Flags::WRITE_ONLY)) {
            fail!(self.log, span, "the parameter must be `readonly` or `writeonly` as this image is");
        }
        Ok(())
    }
}
