//! Calls of the texture and image functions, whose parameters `builtins::textures` derives.

use smallvec::SmallVec;
use spirv::Op;

use super::Checker;
use crate::builtins::textures::{Access, Parameters, Role, TextureCall, TextureFunction};
use crate::constant::Bits;
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::{Flags, Storage};
use crate::tree::{ExprId, ExprKind, Traits};
use crate::types::{Image, Length, Type};

impl Checker<'_> {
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
            self.check_range(role, *operand)?;
        }
        let writes = function.sparse || matches!(function.access, Access::Write | Access::Atomic(_));
        let kind = ExprKind::Texture(
            self.program.texture_calls.push(TextureCall { function, image, roles }),
            self.list(&operands),
        );
        let call = self.node(kind, parameters.result, span, if writes { Traits::EFFECTS } else { Traits::GUARDED })?;
        if function.legacy_shadow { self.construct(Type::vector(image.texel, 4), &[call], span) } else { Ok(call) }
    }

    fn check_range(&mut self, role: Role, operand: ExprId) -> Result<()> {
        let (least, most) = limits::TEXEL_OFFSETS.into_inner();
        let is_far = |offset: &Bits| !limits::TEXEL_OFFSETS.contains(&offset.signed());
        match role {
            Role::Offset | Role::Offsets if self.program.value(operand).is_some_and(|all| all.iter().any(is_far)) => {
                fail!(self.log, self.span_of(operand), "a texel offset must be from {least} to {most}")
            }
            Role::Component if self.program.fixed_scalar(operand).is_some_and(|component| component.0 > 3) => {
                fail!(self.log, self.span_of(operand), "the component to gather must be 0, 1, 2 or 3")
            }
            _ => Ok(()),
        }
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
