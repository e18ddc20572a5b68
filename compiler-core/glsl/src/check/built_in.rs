//! Calls of the built-in functions on numbers, once the name is known to be one.

use smallvec::SmallVec;
use spirv::Op;
use wavescope_source::Stage;

use super::Checker;

use crate::builtins::action::Action;
use crate::builtins::signature::{Instance, Passing, Signature};
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::Storage;
use crate::tree::{ExprId, ExprKind, Home, Traits};
use crate::types::{Numeric, Scalar, Type};

type Overload = (&'static Signature, Instance);

impl Checker<'_> {
    pub(super) fn match_signature(&self, signatures: &'static [Signature], arguments: &[ExprId]) -> Option<Overload> {
        let mut types = SmallVec::<[Numeric; 8]>::new();
        for &argument in arguments {
            types.push(self.type_of(argument).numeric()?);
        }
        signatures.iter().find_map(|signature| Some((signature, signature.instantiate(&types)?)))
    }

    pub(super) fn is_exact(&self, (signature, instance): Overload, arguments: &[ExprId]) -> bool {
        signature
            .parameters
            .iter()
            .zip(arguments)
            .all(|(&pattern, &argument)| instance.resolve(pattern) == self.type_of(argument))
    }

    pub(super) fn call_built_in(
        &mut self,
        name: Name,
        (signature, instance): Overload,
        arguments: &[ExprId],
        span: Span,
    ) -> Result<ExprId> {
        let action = signature.action;
        let lacks_quads = matches!(action, Action::Derivative(_)) && !self.has_derivatives();
        if lacks_quads && self.stage == Stage::Compute && self.dialect.derivatives_default_to_zero {
            let zero = self.zero(instance.resolve(signature.result), span)?;
            return self.sequence(arguments[0], zero, span);
        }
        if lacks_quads || !action.exists_in(self.stage) {
            fail!(self.log, span, "`{}` does not exist in {} shaders", &self.names[name], self.stage.name());
        }
        let mut operands: SmallVec<[ExprId; 8]> = arguments.into();
        for (operand, &pattern) in operands.iter_mut().zip(signature.parameters) {
            let ty = instance.resolve(pattern);
            match pattern.passing {
                Passing::Value => *operand = self.coerce(*operand, ty)?,
                Passing::Spread => *operand = self.construct(instance.generic.into(), &[*operand], span)?,
                Passing::Constant => *operand = self.constant_argument(*operand, ty)?,
                Passing::Out => self.write(*operand)?,
                Passing::Memory => self.atomic_place(*operand, action)?,
                Passing::Input => self.interpolant(*operand)?,
            }
        }
        if let Action::Reduce(_, spirv::GroupOperation::ClusteredReduce) = action
            && self.program.fixed_scalar(operands[1]).is_some_and(|size| !size.0.is_power_of_two())
        {
            fail!(self.log, self.span_of(operands[1]), "the size of a cluster must be a power of two");
        }
        self.check_primitive_call(action, &operands, span)?;
        if action == Action::Command(Op::BeginInvocationInterlockEXT) {
            self.default_interlock();
        }
        let kind = ExprKind::BuiltIn(action, self.list(&operands));
        self.node(
            kind,
            instance.resolve(signature.result),
            span,
            if action.is_pure() { Traits::empty() } else { Traits::EFFECTS },
        )
    }

    /// `dotEXT` and `dotAccSatEXT`, whose vectors may differ in sign. Narrow ones give a 32-bit result.
    pub(super) fn integer_dot(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let accumulates = &self.names[name] == "dotAccSatEXT";
        let vector =
            |at: usize| self.type_of(*arguments.get(at)?).numeric().filter(|it| it.scalar.is_integer() && it.rows > 1);
        let (Some(a), Some(b)) = (vector(0), vector(1)) else { return self.no_overload(name, arguments, span) };
        if a.rows != b.rows || a.scalar.bits() != b.scalar.bits() || arguments.len() != 2 + usize::from(accumulates) {
            return self.no_overload(name, arguments, span);
        }
        let signed = usize::from(a.scalar.is_signed()) + usize::from(b.scalar.is_signed());
        let scalars = if a.scalar.bits() == 64 { [Scalar::U64, Scalar::I64] } else { [Scalar::U32, Scalar::I32] };
        let ty = Type::scalar(scalars[signed.min(1)]);
        let ops = if accumulates {
            [Op::UDotAccSat, Op::SUDotAccSat, Op::SDotAccSat]
        } else {
            [Op::UDot, Op::SUDot, Op::SDot]
        };
        let mut operands: SmallVec<[ExprId; 3]> = arguments.into();
        if accumulates {
            operands[2] = self.coerce(operands[2], ty)?;
        }
        let action = Action::IntegerDot { op: ops[signed], swapped: !a.scalar.is_signed() && b.scalar.is_signed() };
        let kind = ExprKind::BuiltIn(action, self.list(&operands));
        self.node(kind, ty, span, Traits::empty())
    }

    pub(super) fn has_derivatives(&self) -> bool {
        self.program.has_derivatives(self.stage)
    }

    pub(super) fn constant_argument(&mut self, argument: ExprId, ty: Type) -> Result<ExprId> {
        if self.program.value(argument).is_none() {
            fail!(self.log, self.span_of(argument), "this argument must be a constant");
        }
        self.coerce(argument, ty)
    }

    fn atomic_place(&mut self, place: ExprId, action: Action) -> Result<()> {
        let storage = self.qualifiers_of(place).map(|qualifiers| qualifiers.storage);
        if !matches!(storage, Some(Storage::Buffer | Storage::Shared)) {
            fail!(self.log, self.span_of(place), "an atomic operation needs a place in a buffer or in shared memory");
        }
        if action == Action::Atomic(Op::AtomicLoad) { Ok(()) } else { self.write(place) }
    }

    fn interpolant(&mut self, place: ExprId) -> Result<()> {
        let variable = self.program.root_variable(place).map(|id| &self.program.variables[id]);
        if !variable.is_some_and(|it| it.qualifiers.storage == Storage::In && !matches!(it.home, Home::Parameter)) {
            fail!(self.log, self.span_of(place), "only an input of the shader can be interpolated");
        }
        Ok(())
    }
}
