//! Constructors, initialiser lists and array types.

use smallvec::SmallVec;

use super::Checker;
use crate::constant::Bits;
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::tree::{ExprId, ExprKind, Traits};
use crate::types::{Image, ImageKind, Length, Numeric, Scalar, Type};

fn is_address(ty: Type) -> bool {
    ty == Type::ADDRESS || ty == Type::vector(Scalar::U32, 2)
}

impl Checker<'_> {
    pub fn construct(&mut self, ty: Type, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let only = if let [only] = arguments { self.type_of(*only) } else { Type::Void };
        match (ty, only) {
            (Type::Reference(_), Type::Reference(_)) if ty == only => Ok(arguments[0]),
            (Type::Reference(_), Type::Numeric(_)) if only.is_integer_scalar() && !is_address(only) => {
                let address = self.convert(arguments[0], Scalar::U64)?;
                self.construct(ty, &[address], span)
            }
            (Type::ADDRESS, Type::Reference(_)) if let Some(address) = self.constant_address(arguments[0]) => {
                Ok(address)
            }
            (Type::Reference(_), other) | (other, Type::Reference(_))
                if is_address(other) || matches!(other, Type::Reference(_)) =>
            {
                self.node(ExprKind::Convert(arguments[0]), ty, span, Traits::empty())
            }
            (Type::Numeric(numeric), _) => self.construct_numeric(numeric, arguments, span),
            (Type::Array(_) | Type::Struct(_), _) => self.aggregate(ty, arguments, span),
            (Type::Image(image), _) if image.kind == ImageKind::Combined => self.combine(image, arguments, span),
            _ => fail!(self.log, span, "`{}` cannot be constructed from these arguments", self.type_name(ty)),
        }
    }

    fn construct_numeric(&mut self, result: Numeric, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let mut operands: SmallVec<[ExprId; 4]> = SmallVec::new();
        let mut components = 0;
        for &argument in arguments {
            let at = self.span_of(argument);
            let Type::Numeric(given) = self.type_of(argument) else {
                fail!(
                    self.log,
                    at,
                    "`{}` cannot be made from `{}`",
                    self.type_name(result.into()),
                    self.type_name_of(argument)
                );
            };
            if components >= result.count() {
                fail!(self.log, at, "`{}` is complete without this argument", self.type_name(result.into()));
            }
            if result.is_matrix() && given.is_matrix() && arguments.len() > 1 {
                fail!(self.log, at, "a matrix that is made from a matrix takes no other argument");
            }
            // There are matrices only of floats, so the components are taken out before they are converted.
            let argument = if given.is_matrix() && !result.is_matrix() && given.scalar != result.scalar {
                self.construct_numeric(
                    Numeric::vector(given.scalar, (result.count() - components) as u8),
                    &[argument],
                    at,
                )?
            } else {
                argument
            };
            components += given.count();
            operands.push(self.convert(argument, result.scalar)?);
        }
        let only = if let [only] = operands[..] { self.type_of(only).numeric() } else { None };
        if only == Some(result) && self.qualifiers_of(operands[0]).is_none() {
            return Ok(operands[0]);
        }
        if components < result.count()
            && !only.is_some_and(|only| only.is_scalar() || (only.is_matrix() && result.is_matrix()))
        {
            fail!(
                self.log,
                span,
                "`{}` needs {} components, but gets {components}",
                self.type_name(result.into()),
                result.count()
            );
        }
        let list = self.list(&operands);
        self.node(ExprKind::Construct(list), result.into(), span, Traits::empty())
    }

    /// A value made of exactly its parts: an array or struct constructor, or an initialiser list of any type.
    pub fn aggregate(&mut self, mut ty: Type, parts: &[ExprId], span: Span) -> Result<ExprId> {
        if let (Type::Array(id), [first, ..]) = (ty, parts) {
            let array = &self.program.types.arrays[id];
            let length = if array.length == Length::Open { Length::Fixed(parts.len() as u32) } else { array.length };
            let element = self.complete_type(array.element, self.type_of(*first));
            ty = self.array_type(element, length, span)?;
        }
        let summary = self.program.types.summary(ty);
        if summary.has_opaque
            || summary.has_specialized_array
            || summary.has_open_array
            || ty.numeric().is_some_and(Numeric::is_scalar)
        {
            fail!(self.log, span, "`{}` cannot be made from a list", self.type_name(ty));
        }
        let count = self.program.types.part_count(ty) as usize;
        if parts.len() != count {
            fail!(self.log, span, "`{}` needs {count} values, but gets {}", self.type_name(ty), parts.len());
        }
        let coerce = |(&part, index)| self.coerce(part, self.program.types.part(ty, index));
        let parts: SmallVec<[ExprId; 8]> = parts.iter().zip(0..).map(coerce).collect::<Result<_>>()?;
        let list = self.list(&parts);
        self.node(ExprKind::Construct(list), ty, span, Traits::empty())
    }

    /// The initialiser `{}`.
    pub fn zero(&mut self, ty: Type, span: Span) -> Result<ExprId> {
        let summary = self.program.types.summary(ty);
        if summary.has_opaque
            || summary.has_open_array
            || matches!(self.program.types.innermost(ty), Type::Reference(_))
        {
            fail!(self.log, span, "`{}` has no zero value", self.type_name(ty));
        }
        self.node(ExprKind::Zero, ty, span, Traits::empty())
    }

    /// `sampler2D(texture, sampler)` and its kin.
    fn combine(&mut self, image: Image, arguments: &[ExprId], span: Span) -> Result<ExprId> {
        let texture = Type::Image(Image { kind: ImageKind::Texture, shadow: false, ..image });
        let is_sampler = |id| matches!(self.type_of(id), Type::Sampler { .. });
        if !matches!(*arguments, [a, b] if self.type_of(a) == texture && is_sampler(b)) {
            let name = self.type_name(Type::Image(image));
            fail!(self.log, span, "`{name}` is made from a `{}` and a `sampler`", self.type_name(texture));
        }
        let list = self.list(arguments);
        self.node(ExprKind::Construct(list), Type::Image(image), span, Traits::empty())
    }

    /// Takes the lengths that `declared` leaves open from the type of its initialiser.
    pub(super) fn complete_type(&mut self, declared: Type, given: Type) -> Type {
        let (Type::Array(declared), Type::Array(given)) = (declared, given) else { return declared };
        let (declared, given) = (&self.program.types.arrays[declared], &self.program.types.arrays[given]);
        let length = if declared.length == Length::Open { given.length } else { declared.length };
        let element = self.complete_type(declared.element, given.element);
        self.program.types.array(element, length)
    }

    pub fn array_length(&mut self, size: ExprId) -> Result<Length> {
        let expr = self.program.expressions[size];
        let length = match self.program.value(size) {
            Some(&[Bits(length)]) if expr.ty.is_integer_scalar() => length as i64,
            _ => fail!(self.log, expr.span, "the size of an array must be a constant integer"),
        };
        if length < i64::from(expr.is_fixed()) {
            fail!(self.log, expr.span, "the size of an array must be positive, not {length}");
        }
        let length = u32::try_from(length).unwrap_or(u32::MAX);
        Ok(match expr.kind {
            ExprKind::Constant => Length::Fixed(length),
            ExprKind::Variable(id) => *self.specialized_lengths.entry(id).or_insert(Length::Specialized(size, length)),
            _ => Length::Specialized(size, length),
        })
    }

    pub fn array_type(&mut self, element: Type, length: Length, span: Span) -> Result<Type> {
        if element == Type::Void {
            fail!(self.log, span, "there are no arrays of `void`");
        }
        let ty = self.program.types.array(element, length);
        self.require_within_limits(ty, span).map(|()| ty)
    }

    pub(super) fn require_within_limits(&mut self, ty: Type, span: Span) -> Result<()> {
        let summary = self.program.types.summary(ty);
        if summary.depth > limits::TYPE_DEPTH {
            fail!(self.log, span, "arrays and structs nest more than {} deep", limits::TYPE_DEPTH);
        }
        if summary.scalars > limits::TYPE_SCALARS {
            fail!(self.log, span, "this type holds more than {} numbers", limits::TYPE_SCALARS);
        }
        Ok(())
    }
}
