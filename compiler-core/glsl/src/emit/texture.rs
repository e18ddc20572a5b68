//! Texture and image functions.

use smallvec::SmallVec;
use spirv::{Capability, ImageOperands as Operands, Op, StorageClass, Word};

use super::place::Place;
use super::types::Form;
use super::{Emitter, Words};
use crate::builtins::textures::{Access, Role, TextureCall};
use crate::constant::Bits;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Image, ImageKind, Numeric, Scalar, Shape, Type};

/// The image of a call, with its indices evaluated. It is loaded last, because a combined image and sampler must be
/// used in the block that makes it.
struct Resource {
    image: Place,
    sampler: Option<Place>,
}

/// The evaluated arguments after the image.
#[derive(Default)]
struct Arguments {
    values: SmallVec<[(Role, Word); 8]>,
    coordinate_width: u8,
    offset_varies: bool,
    texel: Option<Place>,
}

impl Arguments {
    fn get(&self, role: Role) -> Option<Word> {
        self.values.iter().find(|(known, _)| *known == role).map(|&(_, value)| value)
    }
}

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn texture(&mut self, call: &TextureCall, arguments: &[ExprId], ty: Type) -> Word {
        let (mut resource, rest) = (self.resource(arguments[0]), &arguments[1..]);
        if let Access::Atomic(op) = call.function.access {
            return self.image_atomic(op, call.image, &mut resource.image, rest, ty);
        }
        let mut arguments = self.texture_arguments(call, rest);
        self.forget_line();
        let samples = matches!(call.function.access, Access::Sample | Access::Gather | Access::QueryLod);
        let mut operands = Words::from_slice(&[self.load_image(&mut resource, call.image, samples)]);
        let op = match call.function.access {
            Access::Sample | Access::Gather => self.filtered(call, &mut arguments, &mut operands),
            Access::Size | Access::Levels | Access::Samples | Access::QueryLod => {
                let op = self.query(call, &arguments, &mut operands);
                return self.op(op, ty, &operands);
            }
            _ => self.unfiltered(call, resource.image.form, &mut arguments, &mut operands),
        };
        self.append_image_operands(&arguments, &mut operands);
        match arguments.texel {
            Some(texel) => self.sparse(op, call, &operands, texel),
            None if ty == Type::Void => self.op_or_command(op, ty, &operands),
            None => {
                let texel = self.op(op, without_halves(ty), &operands);
                self.convert(texel, without_halves(ty), ty)
            }
        }
    }

    fn resource(&mut self, id: ExprId) -> Resource {
        match self.program.expressions[id].kind {
            ExprKind::Construct(list) => {
                let parts = &self.program.operands[list];
                Resource { image: self.place(parts[0]), sampler: Some(self.place(parts[1])) }
            }
            ExprKind::NonUniform(inner) => {
                let mut resource = self.resource(inner);
                for place in std::iter::once(&mut resource.image).chain(&mut resource.sampler) {
                    self.select_non_uniformly(place);
                }
                resource
            }
            _ => Resource { image: self.place(id), sampler: None },
        }
    }

    fn load_image(&mut self, resource: &mut Resource, image: Image, with_sampler: bool) -> Word {
        let loaded = self.load(&mut resource.image);
        let non_uniform = resource.image.non_uniform;
        match (&mut resource.sampler, with_sampler) {
            (Some(sampler), true) => {
                let operands = [loaded, self.load(sampler)];
                let combined = self.op(Op::SampledImage, Type::Image(image), &operands);
                self.mark_non_uniform(combined, non_uniform || sampler.non_uniform)
            }
            (None, false) if image.has_sampler() => {
                let texture = self.op(Op::Image, Type::Image(Image { kind: ImageKind::Texture, ..image }), &[loaded]);
                self.mark_non_uniform(texture, non_uniform)
            }
            _ => loaded,
        }
    }

    fn texture_arguments(&mut self, call: &TextureCall, expressions: &[ExprId]) -> Arguments {
        let mut arguments = Arguments::default();
        for (&role, &expr) in call.roles.iter().zip(expressions) {
            let is_constant = self.program.expressions[expr].value.is_some();
            let value = match role {
                Role::Texel => {
                    arguments.texel = Some(self.place(expr));
                    continue;
                }
                Role::Offset | Role::Offsets | Role::Component if is_constant => self.constant_operand(expr),
                _ => {
                    let (value, ty) = (self.value(expr), self.type_of(expr));
                    self.convert(value, ty, without_halves(ty))
                }
            };
            arguments.offset_varies |= role == Role::Offset && !is_constant;
            if role == Role::Coordinate {
                arguments.coordinate_width = self.numeric_of(expr).rows;
            }
            arguments.values.push((role, value));
        }
        arguments
    }

    fn query(&mut self, call: &TextureCall, arguments: &Arguments, operands: &mut Words) -> Op {
        self.module.require(Capability::ImageQuery);
        operands.extend(arguments.values.iter().map(|&(_, value)| value));
        match call.function.access {
            Access::Levels => Op::ImageQueryLevels,
            Access::Samples => Op::ImageQuerySamples,
            Access::QueryLod => Op::ImageQueryLod,
            _ if call.image.has_levels() => Op::ImageQuerySizeLod,
            _ if call.image.shape == Shape::Rectangle && call.image.kind != ImageKind::Storage => {
                operands.push(self.uint(0));
                Op::ImageQuerySizeLod
            }
            _ => Op::ImageQuerySize,
        }
    }

    fn filtered(&mut self, call: &TextureCall, arguments: &mut Arguments, operands: &mut Words) -> Op {
        let (function, image) = (call.function, call.image);
        let (given, width, axes) =
            (arguments.get(Role::Coordinate).unwrap_or(0), arguments.coordinate_width, image.shape.coordinates());
        // The divisor comes last in GLSL, but right after the coordinates in SPIR-V.
        operands.push(if function.projective && width > axes + 1 {
            let components: SmallVec<[u8; 3]> = (0..axes).chain([width - 1]).collect();
            self.shuffle(Type::vector(Scalar::F32, axes + 1), given, &components)
        } else {
            given
        });
        if image.shadow {
            let component = if function.projective { 2 } else { width - 1 };
            let reference = arguments.get(Role::Reference);
            operands.push(
                reference.unwrap_or_else(|| self.op(Op::CompositeExtract, Type::FLOAT, &[given, component.into()])),
            );
        }
        if function.access == Access::Gather {
            if arguments.get(Role::Lod).or(arguments.get(Role::Bias)).is_some() {
                self.module.require(Capability::ImageGatherBiasLodAMD);
            }
            if image.shadow {
                return Op::ImageDrefGather;
            }
            operands.push(arguments.get(Role::Component).unwrap_or_else(|| self.scalar(Scalar::I32, Bits(0))));
            return Op::ImageGather;
        }
        let implicit = function.has_implicit_lod() && image.has_levels() && self.program.has_derivatives(self.stage);
        if function.has_implicit_lod() && !implicit {
            let level = arguments.get(Role::MinLod).unwrap_or_else(|| self.scalar(Scalar::F32, Bits(0)));
            arguments.values.retain(|(role, _)| *role != Role::MinLod);
            arguments.values.push((Role::Lod, level));
        }
        match (function.projective, image.shadow, implicit) {
            (false, false, true) => Op::ImageSampleImplicitLod,
            (false, false, false) => Op::ImageSampleExplicitLod,
            (false, true, true) => Op::ImageSampleDrefImplicitLod,
            (false, true, false) => Op::ImageSampleDrefExplicitLod,
            (true, false, true) => Op::ImageSampleProjImplicitLod,
            (true, false, false) => Op::ImageSampleProjExplicitLod,
            (true, true, true) => Op::ImageSampleProjDrefImplicitLod,
            (true, true, false) => Op::ImageSampleProjDrefExplicitLod,
        }
    }

    fn unfiltered(&mut self, call: &TextureCall, form: Form, arguments: &mut Arguments, operands: &mut Words) -> Op {
        let here = |this: &mut Self| this.repeated(Numeric::vector(Scalar::I32, 2), Bits(0));
        operands.push(arguments.get(Role::Coordinate).unwrap_or_else(|| here(self)));
        operands.extend(arguments.get(Role::Data));
        let (op, formatless) = match call.function.access {
            Access::Fetch => return Op::ImageFetch,
            Access::FragmentMask | Access::Fragment => {
                self.module.require(Capability::FragmentMaskAMD);
                let fragment = arguments.get(Role::Sample);
                operands.extend(fragment);
                arguments.values.clear();
                return if fragment.is_some() { Op::FragmentFetchAMD } else { Op::FragmentMaskFetchAMD };
            }
            Access::Write => (Op::ImageWrite, Capability::StorageImageWriteWithoutFormat),
            _ => (Op::ImageRead, Capability::StorageImageReadWithoutFormat),
        };
        if form == Form::Plain && call.image.shape != Shape::Subpass {
            self.module.require(formatless);
        }
        if arguments.get(Role::Lod).is_some() {
            self.module.require(Capability::ImageReadWriteLodAMD);
        }
        op
    }

    fn append_image_operands(&mut self, arguments: &Arguments, operands: &mut Words) {
        let in_order = [
            (Role::Bias, Operands::BIAS),
            (Role::Lod, Operands::LOD),
            (Role::GradientX, Operands::GRAD),
            (Role::GradientY, Operands::GRAD),
            (Role::Offset, if arguments.offset_varies { Operands::OFFSET } else { Operands::CONST_OFFSET }),
            (Role::Offsets, Operands::CONST_OFFSETS),
            (Role::Sample, Operands::SAMPLE),
            (Role::MinLod, Operands::MIN_LOD),
        ];
        let (start, mut mask) = (operands.len(), Operands::NONE);
        for (role, flag) in in_order {
            if let Some(value) = arguments.get(role) {
                mask |= flag;
                operands.push(value);
            }
        }
        if !mask.is_empty() {
            operands.insert(start, mask.bits());
        }
        if mask.intersects(Operands::OFFSET | Operands::CONST_OFFSETS) {
            self.module.require(Capability::ImageGatherExtended);
        }
        if mask.contains(Operands::MIN_LOD) {
            self.module.require(Capability::MinLod);
        }
    }

    /// Stores the texel, and returns the residency code.
    fn sparse(&mut self, op: Op, call: &TextureCall, operands: &[Word], mut texel: Place) -> Word {
        self.module.require(Capability::SparseResidency);
        let (op, rows) = match op {
            Op::ImageSampleImplicitLod => (Op::ImageSparseSampleImplicitLod, 4),
            Op::ImageSampleExplicitLod => (Op::ImageSparseSampleExplicitLod, 4),
            Op::ImageSampleDrefImplicitLod => (Op::ImageSparseSampleDrefImplicitLod, 1),
            Op::ImageSampleDrefExplicitLod => (Op::ImageSparseSampleDrefExplicitLod, 1),
            Op::ImageGather => (Op::ImageSparseGather, 4),
            Op::ImageDrefGather => (Op::ImageSparseDrefGather, 4),
            Op::ImageFetch => (Op::ImageSparseFetch, 4),
            _ => (Op::ImageSparseRead, 4),
        };
        let texel_type = Type::vector(call.image.component(), rows);
        let ty = self.pair_type(Type::INT, texel_type);
        let pair = self.op_typed(op, ty, operands);
        let value = self.op(Op::CompositeExtract, texel_type, &[pair, 1]);
        self.store_converted(&mut texel, value, texel_type);
        self.op(Op::CompositeExtract, Type::INT, &[pair, 0])
    }

    fn image_atomic(&mut self, op: Op, image: Image, place: &mut Place, arguments: &[ExprId], ty: Type) -> Word {
        let (position, rest) = arguments.split_at(1 + usize::from(image.multisampled));
        let mut operands = Words::from_slice(&[self.pointer(place)]);
        operands.extend(self.values(position));
        if !image.multisampled {
            operands.push(self.uint(0));
        }
        let pointer_type = self.pointer_type(StorageClass::Image, Type::scalar(image.texel), Form::Plain);
        let pointer = self.op_typed(Op::ImageTexelPointer, pointer_type, &operands);
        self.mark_non_uniform(pointer, place.non_uniform);
        self.atomic(op, pointer, image.texel, rest, ty)
    }
}

/// The texels of an `f16sampler` or an `f16image` are read and written as 32-bit floats.
fn without_halves(ty: Type) -> Type {
    match ty {
        Type::Numeric(numeric) if numeric.scalar == Scalar::F16 => numeric.with_scalar(Scalar::F32).into(),
        _ => ty,
    }
}
