//! Calls of built-in functions, once the name is known to be one.

use smallvec::SmallVec;
use spirv::{ExecutionMode, Op};
use wavescope_source::Stage;

use super::Checker;
use super::layout_qualifier::INTERLOCKS;
use crate::builtins::functions::Action;
use crate::builtins::signature::{Instance, Passing, Signature};
use crate::builtins::textures::{Access, Parameters, Role, TextureCall, TextureFunction};
use crate::constant::Bits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Storage};
use crate::tree::{ExprId, ExprKind, Home, Traits};
use crate::types::{Image, Length, Numeric, Scalar, Type};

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

    fn has_derivatives(&self) -> bool {
        self.program.has_derivatives(self.stage)
    }

    fn default_interlock(&mut self) {
        if !self.program.modes.iter().any(|mode| INTERLOCKS.contains(mode)) {
            self.program.modes.push(ExecutionMode::PixelInterlockOrderedEXT);
        }
    }

    fn constant_argument(&mut self, argument: ExprId, ty: Type) -> Result<ExprId> {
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

    pub(super) fn match_texture(&self, function: TextureFunction, arguments: &[ExprId]) -> Option<(Image, Parameters)> {
        let (&image, rest) = arguments.split_first()?;
        let Type::Image(image) = self.type_of(image) else { return None };
        let first = rest.first().and_then(|&first| self.type_of(first).numeric());
        let parameters = function.parameters(image, rest.len(), first)?;
        let fits = |(&(role, ty), &argument): (&(Role, Type), &ExprId)| match (role, self.type_of(argument)) {
            (Role::Offsets, Type::Array(id)) => {
                let array = &self.program.types.arrays[id];
                array.element == ty && array.length == Length::Fixed(4)
            }
            (Role::Offsets, _) => false,
            (Role::Texel, given) => ty.converts_to(given),
            (_, given) => given.converts_to(ty),
        };
        let counts = parameters.list.len() - parameters.optional..=parameters.list.len();
        (counts.contains(&rest.len()) && parameters.list.iter().zip(rest).all(fits)).then_some((image, parameters))
    }

    pub(super) fn is_exact_texture(&self, parameters: &Parameters, arguments: &[ExprId]) -> bool {
        let mut pairs = parameters.list.iter().zip(&arguments[1..]);
        pairs.all(|(&(role, ty), &argument)| role == Role::Offsets || self.type_of(argument) == ty)
    }

    pub(super) fn call_texture(
        &mut self,
        name: Name,
        function: TextureFunction,
        (image, parameters): (Image, Parameters),
        arguments: &[ExprId],
        span: Span,
    ) -> Result<ExprId> {
        let roles: SmallVec<_> = parameters.list[..arguments.len() - 1].iter().map(|&(role, _)| role).collect();
        if !self.has_derivatives() && (function.access == Access::QueryLod || roles.contains(&Role::Bias)) {
            fail!(
                self.log,
                span,
                "`{}` needs derivatives here, which {} shaders lack",
                &self.names[name],
                self.stage.name()
            );
        }
        self.check_image_access(function.access, image, arguments[0])?;
        let mut operands: SmallVec<[ExprId; 8]> = arguments.into();
        for (operand, &(role, ty)) in operands[1..].iter_mut().zip(&parameters.list) {
            *operand = match role {
                Role::Texel => self.write(*operand).map(|()| *operand)?,
                Role::Offsets => self.constant_argument(*operand, self.type_of(*operand))?,
                Role::Offset if function.access != Access::Gather => self.constant_argument(*operand, ty)?,
                Role::Component | Role::Ordering => self.constant_argument(*operand, ty)?,
                _ => self.coerce(*operand, ty)?,
            };
            let is_far = |offset: &Bits| !(-32..32).contains(&offset.signed());
            if matches!(role, Role::Offset | Role::Offsets)
                && self.program.value(*operand).is_some_and(|offsets| offsets.iter().any(is_far))
            {
                fail!(self.log, self.span_of(*operand), "a texel offset must be from -32 to 31");
            }
            if role == Role::Component && self.program.fixed_scalar(*operand).is_some_and(|component| component.0 > 3) {
                fail!(self.log, self.span_of(*operand), "the component to gather must be 0, 1, 2 or 3");
            }
        }
        let writes = function.sparse || matches!(function.access, Access::Write | Access::Atomic(_));
        let kind = ExprKind::Texture(
            self.program.texture_calls.push(TextureCall { function, image, roles }),
            self.list(&operands),
        );
        let call = self.node(kind, parameters.result, span, if writes { Traits::EFFECTS } else { Traits::GUARDED })?;
        if function.legacy_shadow { self.construct(Type::vector(image.texel, 4), &[call], span) } else { Ok(call) }
    }

    fn check_image_access(&mut self, access: Access, image: Image, place: ExprId) -> Result<()> {
        let Some(qualifiers) = self.qualifiers_of(place) else { return Ok(()) };
        let span = self.span_of(place);
        let reads = matches!(access, Access::Read | Access::Atomic(_)) && access != Access::Atomic(Op::AtomicStore);
        let writes = matches!(access, Access::Write | Access::Atomic(_)) && access != Access::Atomic(Op::AtomicLoad);
        if reads && qualifiers.has(Flags::WRITE_ONLY) {
            fail!(self.log, span, "a `writeonly` image cannot be read");
        }
        if writes && qualifiers.has(Flags::READ_ONLY) {
            fail!(self.log, span, "a `readonly` image cannot be written");
        }
        if let Access::Atomic(op) = access {
            use spirv::ImageFormat::{R32f, R32i, R32ui, R64i, R64ui};
            if qualifiers.storage == Storage::Uniform
                && !matches!(qualifiers.format, Some(R32f | R32i | R32ui | R64i | R64ui))
            {
                fail!(self.log, span, "an atomic operation needs an image of format r32i, r32ui, r32f, r64i or r64ui");
            }
            if image.texel.is_float()
                && matches!(op, Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor | Op::AtomicCompareExchange)
            {
                fail!(self.log, span, "this atomic operation needs an image of integers");
            }
        }
        Ok(())
    }
}
