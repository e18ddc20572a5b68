//! Calls: choosing among the shader's own overloads and the built-in functions.

use smallvec::SmallVec;

use super::{Checker, Symbol};
use crate::builtins::functions;
use crate::builtins::textures::TextureFunction;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Storage, spelling};
use crate::tree::{ExprId, ExprKind, FunctionId, Traits, VariableId};
use crate::types::{Scalar, Type};

/// How far each argument is from its parameter.
type Costs = SmallVec<[u8; 16]>;

/// The overload that is nearer than every other in some argument, and farther in none.
fn nearest(viable: &[(FunctionId, Costs)]) -> Option<FunctionId> {
    let total = |costs: &Costs| costs.iter().map(|&cost| u32::from(cost)).sum::<u32>();
    let (best, best_costs) = viable.iter().min_by_key(|(_, costs)| total(costs))?;
    let is_beaten =
        |costs: &Costs| costs != best_costs && costs.iter().zip(best_costs).all(|(cost, best)| best <= cost);
    viable.iter().all(|(function, costs)| function == best || is_beaten(costs)).then_some(*best)
}

impl Checker<'_> {
    /// An exact match among the shader's functions comes first, then one among the built-in functions. With
    /// conversions the order is the same.
    pub fn call(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let own = match self.symbol(name) {
            Symbol::Function(latest) => self.viable_overloads(latest, arguments),
            Symbol::Variable(_) | Symbol::Member(..) => {
                fail!(self.log, span, "`{}` is a variable, not a function", &self.names[name])
            }
            _ => SmallVec::new(),
        };
        if let Some(&(exact, _)) = own.iter().find(|(_, costs)| costs.iter().all(|&cost| cost == 0)) {
            return self.call_own(exact, arguments, span);
        }
        let signatures = functions::signatures(&self.names[name]);
        if let Some(found) = self.match_signature(signatures, arguments)
            && (own.is_empty() || self.is_exact(found, arguments))
        {
            return self.call_built_in(name, found, arguments, span);
        }
        let texture = if signatures.is_empty() { TextureFunction::named(&self.names[name]) } else { None };
        if let Some(function) = texture
            && let Some(found) = self.match_texture(function, arguments)
            && (own.is_empty() || self.is_exact_texture(&found.1, arguments))
        {
            return self.call_texture(name, function, found, arguments, span);
        }
        match nearest(&own) {
            Some(function) => self.call_own(function, arguments, span),
            None if !own.is_empty() => {
                fail!(self.log, span, "several overloads of `{}` fit equally well", &self.names[name])
            }
            None if signatures.is_empty() && texture.is_none() && !matches!(self.symbol(name), Symbol::Function(_)) => {
                self.implicit_call(name, arguments, span)
            }
            None if arguments.iter().any(|&argument| self.turn_channel_into_cube(argument)) => {
                self.call(name, arguments, span)
            }
            None => self.no_overload(name, arguments, span),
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

    fn viable_overloads(&self, latest: FunctionId, arguments: &[ExprId]) -> SmallVec<[(FunctionId, Costs); 2]> {
        self.overloads(latest)
            .filter_map(|function| Some((function, self.conversion_costs(function, arguments)?)))
            .collect()
    }

    /// Fails unless every argument can be passed.
    fn conversion_costs(&self, function: FunctionId, arguments: &[ExprId]) -> Option<Costs> {
        let parameters = self.declared_parameters(function);
        let cost = |from: Type, to: Type| {
            let scalar = |ty: Type| ty.numeric().map_or(Scalar::Bool, |numeric| numeric.scalar);
            from.converts_to(to).then(|| scalar(from).distance_to(scalar(to)))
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
        let kept = qualifiers.flags & (Flags::READ_ONLY | Flags::WRITE_ONLY | Flags::COHERENT | Flags::VOLATILE);
        if let Some((dropped, _)) = (kept - parameter).iter_names().next() {
            fail!(self.log, span, "the parameter must be `{}`, as this image is", spelling(dropped));
        }
        Ok(())
    }
}
