//! Sampling, loading, storing and querying images.

use spirv::{BuiltIn, Dim, ImageOperands, Op};
use wavescope_ir::{AccessFlags, Atomic, Dimension, ImageAction, ImageArgs, ImageOp, Slot, Type, Value};
use wavescope_source::DescriptorKind;

use super::Translator;
use super::objects::{Class, Item, Object};
use super::pointers::Resource;
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, bail, ensure};
use crate::module::Marks;
use crate::term::{Scalar, Term, Vector};
use crate::types::{ImageType, Kind, TypeId};

/// What the constant half of an image or sampler value says.
#[derive(Clone, Copy)]
pub struct Handle {
    pub resource: Resource,
    pub flags: AccessFlags,
}

impl Handle {
    /// Never zero, which is what an undefined value holds.
    pub fn to_bits(self) -> u32 {
        let Resource { binding, non_uniform } = self.resource;
        (u32::from(binding) + 1) << 16 | u32::from(non_uniform) << 8 | u32::from(self.flags.bits())
    }

    fn from_bits(bits: u64) -> Option<Handle> {
        let resource = Resource { binding: ((bits >> 16) as u16).checked_sub(1)?, non_uniform: bits & 1 << 8 != 0 };
        Some(Handle { resource, flags: AccessFlags::from_bits_truncate(bits as u8) })
    }
}

/// An image instruction as it is put together.
struct Request {
    op: ImageOp,
    args: ImageArgs,
    ty: ImageType,
    /// The four offsets of `textureGatherOffsets`.
    gather_offsets: Option<Object>,
    /// Whether integer texels are signed, if an operand says.
    is_signed: Option<bool>,
}

impl Request {
    /// How many coordinates pick a point of one layer.
    fn axes(&self) -> usize {
        match self.op.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    fn samples(&self) -> bool {
        matches!(self.op.action, ImageAction::Sample | ImageAction::Gather(_) | ImageAction::QueryLod)
    }

    fn set(&mut self, slots: &[Slot], terms: &[Term]) {
        slots.iter().zip(terms).for_each(|(&slot, term)| self.args[slot] = Some(term.value));
    }
}

impl<'a> Translator<'a> {
    pub(super) fn image(&mut self, inst: Instruction) -> Result<()> {
        use Op::*;
        let sparse = inst.op >= ImageSparseSampleImplicitLod;
        match inst.op {
            ImageTexelPointer => self.declare(inst.word(1)?, Item::Texel),
            SampledImage | Image => self.regroup_handles(inst),
            ImageWrite => self.write_image(inst),
            ImageFetch | ImageRead | ImageSparseFetch | ImageSparseRead => {
                let mut request = self.request(inst.word(2)?, ImageAction::Load)?;
                self.coordinates(&mut request, inst.word(3)?, false)?;
                self.image_operands(&mut request, inst.rest(4))?;
                self.read_texel(inst, request, sparse)
            }
            ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather => self.gather(inst, sparse),
            ImageQuerySizeLod | ImageQuerySize | ImageQueryLod | ImageQueryLevels | ImageQuerySamples => {
                self.query(inst)
            }
            ImageSparseTexelsResident => self.map(inst, Class::Integer, |[code]| code.eq(0)),
            ImageQueryFormat | ImageQueryOrder => Err(Error::unsupported(inst.op)),
            _ => self.sample(inst, sparse),
        }
    }

    /// No image here is compressed, so each sample has a fragment of its own.
    pub(super) fn fragment_fetch(&mut self, inst: Instruction) -> Result<()> {
        const IDENTITY_MASK: u32 = 0x7654_3210;
        let mut request = self.request(inst.word(2)?, ImageAction::Load)?;
        ensure!(request.op.multisampled, "only a multisampled image has fragments");
        if inst.op == Op::FragmentMaskFetchAMD {
            self.assume("Multisampled images are taken to have no FMASK: each sample is its own fragment.");
            return self.define_vector(inst, &[self.code.u32(IDENTITY_MASK)]);
        }
        self.coordinates(&mut request, inst.word(3)?, false)?;
        request.set(&[Slot::SampleIndex], &[self.integer(inst.word(4)?)?]);
        self.read_texel(inst, request, false)
    }

    /// Joins an image and a sampler, or takes the image back out.
    fn regroup_handles(&mut self, inst: Instruction) -> Result<()> {
        let (ty, image_id) = (self.result_type(inst)?, inst.word(2)?);
        let image = self.value(image_id)?;
        let sampler = match (inst.op, self.types[ty].kind, self.types[image.ty].kind) {
            (Op::Image, Kind::Image(_), Kind::SampledImage(_)) => None,
            (Op::SampledImage, Kind::SampledImage(_), Kind::Image(_)) => {
                Some((inst.word(3)?, self.value(inst.word(3)?)?))
            }
            _ => bail!("%{image_id} or the result is the wrong kind of image"),
        };
        ensure!(sampler.is_none_or(|(_, it)| self.types[it.ty].kind == Kind::Sampler), "a sampler is needed");
        let result = self.next_value(ty);
        for (id, part) in [(image_id, image)].into_iter().chain(sampler) {
            let (handle, index) = self.handle(id, part.first)?;
            self.scalars.extend([self.code.u32(handle.to_bits()).value, index]);
        }
        self.define_value(inst, result)
    }

    /// The handle whose two scalars begin here, and its index in its binding.
    fn handle(&self, id: Id, first: u32) -> Result<(Handle, Value)> {
        let [name, index] = [0, 1].map(|offset| self.scalars[first as usize + offset]);
        let handle = self.code.term(Scalar::I32, name).constant().and_then(Handle::from_bits);
        let Some(mut handle) = handle.filter(|it| usize::from(it.resource.binding) < self.shader.bindings.len()) else {
            bail!("%{id} must come from one known binding")
        };
        handle.resource.non_uniform |= self.module.is(id, Marks::NON_UNIFORM);
        Ok((handle, index))
    }

    fn request(&mut self, id: Id, action: ImageAction) -> Result<Request> {
        let image = self.value(id)?;
        self.request_on(id, image, action)
    }

    fn request_on(&mut self, id: Id, image: Object, action: ImageAction) -> Result<Request> {
        let kind = self.types[image.ty].kind;
        let (Kind::Image(ty) | Kind::SampledImage(ty)) = kind else { bail!("%{id} is not an image") };
        let dimension = match ty.dim {
            Dim::Dim1D => Dimension::One,
            Dim::Dim3D => Dimension::Three,
            Dim::DimCube => Dimension::Cube,
            Dim::DimBuffer => Dimension::Buffer,
            _ => Dimension::Two,
        };
        let ImageType { arrayed, multisampled, .. } = ty;
        ensure!(!multisampled || dimension == Dimension::Two, "only a 2D image can be multisampled");
        ensure!(
            !arrayed || !matches!(dimension, Dimension::Three | Dimension::Buffer),
            "this image cannot have layers"
        );
        let (handle, index) = self.handle(id, image.first)?;
        let is_buffer = self.kind_of(handle.resource) == DescriptorKind::TexelBuffer;
        ensure!(is_buffer == (dimension == Dimension::Buffer), "%{id} does not match its binding");
        let flags = match action {
            ImageAction::Store | ImageAction::Atomic(_) => handle.flags - AccessFlags::READ_ONLY,
            ImageAction::Load if ty.storage => self.load_flags(handle.flags, false),
            _ => AccessFlags::READ_ONLY,
        };
        let op = ImageOp {
            action,
            dimension,
            arrayed,
            multisampled,
            is_storage: ty.storage,
            has_integer_texels: false,
            sparse: false,
            half_channels: 0,
            flags,
            slots: 0,
        };
        let mut request = Request { op, args: ImageArgs::default(), ty, gather_offsets: None, is_signed: None };
        request.args[Slot::Image] = Some(self.descriptor(handle.resource, index, false));
        if request.samples() {
            ensure!(kind == Kind::SampledImage(ty), "%{id} has no sampler");
            ensure!(!multisampled && !is_buffer && ty.dim != Dim::DimSubpassData, "this image cannot be sampled");
            let (sampler, index) = self.handle(id, image.first + 2)?;
            request.args[Slot::Sampler] = Some(self.descriptor(sampler.resource, index, true));
        }
        Ok(request)
    }

    /// A vector with at least this many components, at 32 bits. Integers count as signed.
    fn image_vector(&mut self, id: Id, class: Class, length: usize) -> Result<Vector<'a>> {
        let vector = self.vector(id, class)?;
        ensure!(vector.len() >= length, "%{id} has {} components where {length} are needed", vector.len());
        let widen = |x: &Term<'a>| if x.scalar.is_float() { x.to_32_bits() } else { x.resize_signed(Scalar::I32) };
        Ok(vector[..length].iter().map(widen).collect())
    }

    fn image_scalar(&mut self, id: Id, class: Class) -> Result<Term<'a>> {
        Ok(self.image_vector(id, class, 1)?[0])
    }

    /// Gives what a projection divides by.
    fn coordinates(&mut self, request: &mut Request, id: Id, projects: bool) -> Result<Option<Term<'a>>> {
        let (axes, samples) = (request.axes(), request.samples());
        let has_layer = match request.op.action {
            ImageAction::QueryLod => false,
            _ => request.op.arrayed && (samples || request.op.dimension != Dimension::Cube),
        };
        ensure!(!projects || !has_layer, "an image with layers cannot be projected");
        let class = if samples { Class::Float } else { Class::Integer };
        let mut point = self.image_vector(id, class, axes + usize::from(has_layer || projects))?;
        let last = point.pop_at(axes);
        let divisor = last.filter(|_| projects);
        for (axis, coordinate) in (0..).zip(&mut point) {
            if let Some(divisor) = divisor {
                *coordinate = *coordinate / divisor;
            } else if request.ty.dim == Dim::DimSubpassData {
                *coordinate = self.built_in(BuiltIn::FragCoord, axis)?.to_integer(Scalar::I32, true) + *coordinate;
            }
        }
        request.set(&Slot::COORDINATES, &point);
        request.args[Slot::Layer] = last.filter(|_| has_layer).map(|layer| layer.value);
        // Each view has its own layer of an input attachment.
        if request.ty.dim == Dim::DimSubpassData && self.options.pipeline.multiview == Some(true) {
            request.op.arrayed = true;
            request.set(&[Slot::Layer], &[self.built_in(BuiltIn::ViewIndex, 0)?]);
        }
        Ok(divisor)
    }

    /// Reads the optional mask and the operands that it announces.
    fn image_operands(&mut self, request: &mut Request, words: &[u32]) -> Result<()> {
        let mask = ImageOperands::from_bits_retain(words.first().copied().unwrap_or(0));
        let mut ids = words.iter().skip(1);
        let mut next = || ids.next().copied().ok_or_else(|| Error::new(format_args!("an image operand is missing")));
        let (action, samples, multisampled) = (request.op.action, request.samples(), request.op.multisampled);
        let has_levels = !multisampled && request.op.dimension != Dimension::Buffer;
        let level_choices = ImageOperands::BIAS | ImageOperands::LOD | ImageOperands::GRAD;
        ensure!((mask & level_choices).bits().count_ones() <= 1, "Bias, Lod and Grad exclude one another");
        ensure!(
            mask.contains(ImageOperands::SAMPLE) == multisampled,
            "only a multisampled image takes a Sample, and must"
        );
        for operand in mask.iter() {
            match operand {
                ImageOperands::BIAS if samples => {
                    request.set(&[Slot::Bias], &[self.image_scalar(next()?, Class::Float)?])
                }
                ImageOperands::LOD => {
                    let level = self.image_scalar(next()?, if samples { Class::Float } else { Class::Integer })?;
                    request.args[Slot::Lod] = has_levels.then_some(level.value);
                }
                ImageOperands::GRAD if action == ImageAction::Sample => {
                    for slots in [Slot::DX, Slot::DY] {
                        request.set(&slots, &self.image_vector(next()?, Class::Float, request.axes())?);
                    }
                }
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => self.offset(request, next()?)?,
                ImageOperands::CONST_OFFSETS | ImageOperands::OFFSETS if matches!(action, ImageAction::Gather(_)) => {
                    request.gather_offsets = Some(self.value(next()?)?);
                }
                ImageOperands::SAMPLE => {
                    request.set(&[Slot::SampleIndex], &[self.image_scalar(next()?, Class::Integer)?])
                }
                ImageOperands::MIN_LOD if samples && !mask.contains(ImageOperands::LOD) => {
                    request.set(&[Slot::MinLod], &[self.image_scalar(next()?, Class::Float)?]);
                }
                ImageOperands::MAKE_TEXEL_AVAILABLE
                | ImageOperands::MAKE_TEXEL_VISIBLE
                | ImageOperands::NON_PRIVATE_TEXEL => {
                    if operand != ImageOperands::NON_PRIVATE_TEXEL {
                        next()?;
                    }
                    request.op.flags = AccessFlags::COHERENT | request.op.flags & AccessFlags::VOLATILE;
                }
                ImageOperands::VOLATILE_TEXEL => request.op.flags = AccessFlags::COHERENT | AccessFlags::VOLATILE,
                ImageOperands::SIGN_EXTEND => request.is_signed = Some(true),
                ImageOperands::ZERO_EXTEND => request.is_signed = Some(false),
                ImageOperands::NONTEMPORAL => {}
                _ => bail!("image operand {:#x} does not belong here", operand.bits()),
            }
        }
        Ok(())
    }

    fn offset(&mut self, request: &mut Request, id: Id) -> Result<()> {
        ensure!(request.op.dimension != Dimension::Cube, "a cube map takes no offset");
        let offset = self.image_vector(id, Class::Integer, request.axes())?;
        if request.samples() {
            if offset.iter().any(|component| component.constant() != Some(0)) {
                request.set(&Slot::OFFSET, &offset);
            }
            return Ok(());
        }
        for (slot, offset) in Slot::COORDINATES.into_iter().zip(offset) {
            request.args[slot] = request.args[slot].map(|at| (self.code.term(Scalar::I32, at) + offset).value);
        }
        Ok(())
    }

    fn sample(&mut self, inst: Instruction, sparse: bool) -> Result<()> {
        // The eight variants count up in binary: explicit level, comparison, projection.
        let first = if sparse { Op::ImageSparseSampleImplicitLod } else { Op::ImageSampleImplicitLod };
        let variant = inst.op as u32 - first as u32;
        let (compares, projects) = (variant & 2 != 0, variant & 4 != 0);
        let mut request = self.request(inst.word(2)?, ImageAction::Sample)?;
        let divisor = self.coordinates(&mut request, inst.word(3)?, projects)?;
        if compares {
            let reference = self.image_scalar(inst.word(4)?, Class::Float)?;
            request.set(&[Slot::Compare], &[divisor.map_or(reference, |divisor| reference / divisor)]);
        }
        self.image_operands(&mut request, inst.rest(4 + usize::from(compares)))?;
        if request.args[Slot::Lod].is_none() && request.args[Slot::DxX].is_none() && !self.has_derivatives() {
            // Without neighbours there is only the base level.
            request.args[Slot::Lod] = request.args[Slot::MinLod].take().or(Some(self.zero));
            request.args[Slot::Bias] = None;
        }
        self.read_texel(inst, request, sparse)
    }

    fn gather(&mut self, inst: Instruction, sparse: bool) -> Result<()> {
        let [image, point, detail] = inst.args()?;
        let compares = matches!(inst.op, Op::ImageDrefGather | Op::ImageSparseDrefGather);
        let component = if compares { 0 } else { self.constant(detail)? };
        ensure!(component < 4, "there is no component {component} to gather");
        let mut request = self.request(image, ImageAction::Gather(component as u8))?;
        ensure!(
            matches!(request.op.dimension, Dimension::Two | Dimension::Cube),
            "only 2D and cube images are gathered"
        );
        let result = self.result_type(inst)?;
        let texel = if sparse { self.types.child(result, 1)?.0 } else { result };
        request.op.has_integer_texels = self.types[texel].scalar.is_some_and(|scalar| !scalar.is_float());
        self.coordinates(&mut request, point, false)?;
        if compares {
            request.set(&[Slot::Compare], &[self.image_scalar(detail, Class::Float)?]);
        }
        self.image_operands(&mut request, inst.rest(5))?;
        ensure!(request.args[Slot::Bias].is_none() || self.has_derivatives(), "a bias needs derivatives");
        let Some(offsets) = request.gather_offsets else { return self.read_texel(inst, request, sparse) };

        // Each offset takes a gather of its own, whose last component is the texel at that offset.
        let list = self.types[offsets.ty];
        let fits =
            list.kind == Kind::Array && list.scalars() == 8 && self.types[list.element].scalar == Some(Scalar::I32);
        ensure!(fits && request.op.dimension == Dimension::Two, "a gather's offsets are four pairs of integers");
        request.op.sparse = sparse;
        let tuples: [Value; 4] = std::array::from_fn(|index| {
            let first = offsets.first as usize + 2 * index;
            request.args[Slot::OffsetX] = Some(self.scalars[first]);
            request.args[Slot::OffsetY] = Some(self.scalars[first + 1]);
            self.submit(&request, Type::Tuple)
        });
        let code = sparse.then(|| tuples.iter().fold(self.code.u32(0), |all, &tuple| all | self.component(tuple, 4)));
        self.define_texel(inst, code, &|translator, index| translator.component(tuples[usize::from(index) % 4], 3))
    }

    fn submit(&self, request: &Request, ty: Type) -> Value {
        self.code.builder().image(request.op, ty, &request.args)
    }

    fn component(&self, tuple: Value, index: u8) -> Term<'a> {
        self.code.term(Scalar::I32, self.code.builder().extract(tuple, index))
    }

    fn read_texel(&mut self, inst: Instruction, mut request: Request, sparse: bool) -> Result<()> {
        request.op.sparse = sparse;
        let is_single = request.op.action == ImageAction::Sample && request.args[Slot::Compare].is_some();
        let tuple = self.submit(&request, Type::Tuple);
        let code = sparse.then(|| self.component(tuple, 4));
        self.define_texel(inst, code, &|translator, index| {
            translator.component(tuple, if is_single { 0 } else { index })
        })
    }

    /// With a residency code, the result is a struct of the code and the texel.
    fn define_texel(
        &mut self,
        inst: Instruction,
        code: Option<Term<'a>>,
        dword: &dyn Fn(&Self, u8) -> Term<'a>,
    ) -> Result<()> {
        let result = self.result_type(inst)?;
        let ty = &self.types[if code.is_some() { self.types.child(result, 1)?.0 } else { result }];
        let Some(scalar) = ty.scalar.filter(|scalar| !matches!(scalar, Scalar::Bool | Scalar::F64)) else {
            bail!("type %{} cannot hold a texel", ty.id)
        };
        let component = |index: u8| match scalar {
            // A 64-bit format has one channel, which the hardware sees as two.
            Scalar::I64 if index == 0 => dword(self, 0).join(dword(self, 1)),
            Scalar::I64 => self.code.constant(scalar, u64::from(index == 3)),
            _ if scalar.is_float() => dword(self, index).retyped(Scalar::F32).to_float(scalar),
            _ => dword(self, index).resize(scalar),
        };
        let texel: Vector = (0..ty.scalars() as u8).map(component).collect();
        match code {
            Some(code) => self.define_vectors(inst, &[Vector::from_iter([code]), texel]),
            None => self.define_vector(inst, &texel),
        }
    }

    fn write_image(&mut self, inst: Instruction) -> Result<()> {
        let [image, point, texel] = inst.take(0)?;
        let mut request = self.request(image, ImageAction::Store)?;
        self.coordinates(&mut request, point, false)?;
        self.image_operands(&mut request, inst.rest(3))?;
        let texel_type = self.value(texel)?.ty;
        let signed = request.is_signed.unwrap_or(self.types.is_signed(texel_type));
        let texel = self.vector(texel, Class::Any)?;
        let data: Vector = match texel[0].scalar {
            Scalar::Bool | Scalar::F64 => bail!("an image cannot hold this type"),
            Scalar::I64 => texel[0].halves().into_iter().collect(),
            _ => texel
                .iter()
                .map(|x| if signed && x.scalar.is_integer() { x.signed() } else { x.to_32_bits() })
                .collect(),
        };
        self.store_texel(request, &data);
        Ok(())
    }

    fn store_texel(&self, mut request: Request, data: &[Term]) {
        let slots = &Slot::DATA[..request.ty.channels.into()];
        request.set(slots, &[self.code.u32(0); 4]);
        request.set(slots, data);
        self.submit(&request, Type::Void);
    }

    fn query(&mut self, inst: Instruction) -> Result<()> {
        let action = match inst.op {
            Op::ImageQueryLod => ImageAction::QueryLod,
            Op::ImageQueryLevels => ImageAction::QueryLevels,
            Op::ImageQuerySamples => ImageAction::QuerySamples,
            _ => ImageAction::QuerySize,
        };
        let mut request = self.request(inst.word(2)?, action)?;
        let ImageOp { dimension, arrayed, multisampled, .. } = request.op;
        let components = match action {
            ImageAction::QueryLod => {
                ensure!(self.has_derivatives(), "a level of detail needs derivatives");
                self.coordinates(&mut request, inst.word(3)?, false)?;
                2
            }
            ImageAction::QuerySize => request.axes() - usize::from(dimension == Dimension::Cube) + usize::from(arrayed),
            _ => usize::from(dimension != Dimension::Buffer),
        };
        if inst.op == Op::ImageQuerySizeLod && !multisampled && dimension != Dimension::Buffer {
            request.set(&[Slot::Lod], &[self.integer(inst.word(3)?)?]);
        }
        let class = if action == ImageAction::QueryLod { Class::Float } else { Class::Integer };
        let (scalar, length) = self.result_shape(inst, class)?;
        ensure!(length == components, "the query gives {components} components");
        let tuple = self.submit(&request, Type::Tuple);
        let answer = (0..length as u8).map(|index| match self.component(tuple, index) {
            level if scalar.is_float() => level.retyped(Scalar::F32).to_float(scalar),
            count => count.resize(scalar),
        });
        self.define_vector(inst, &answer.collect::<Vector>())
    }

    /// The type of the texel that an `OpImageTexelPointer` leads to.
    pub(super) fn texel_type(&self, pointer: Instruction) -> Result<TypeId> {
        Ok(self.pointee(self.result_type(pointer)?)?.1)
    }

    fn request_through(&mut self, pointer: Instruction, action: ImageAction) -> Result<Request> {
        let [_, id, variable, point, sample] = pointer.take(0)?;
        let image = self.pointer(variable).and_then(|variable| self.load(variable))?;
        let mut request = self.request_on(id, image, action)?;
        request.op.flags = (request.op.flags - AccessFlags::READ_ONLY) | AccessFlags::COHERENT | AccessFlags::VOLATILE;
        self.coordinates(&mut request, point, false)?;
        if request.op.multisampled {
            request.set(&[Slot::SampleIndex], &[self.integer(sample)?]);
        }
        Ok(request)
    }

    pub(super) fn load_through(&mut self, pointer: Instruction, scalar: Scalar) -> Result<Term<'a>> {
        let request = self.request_through(pointer, ImageAction::Load)?;
        let tuple = self.submit(&request, Type::Tuple);
        Ok(Term::from_dwords(scalar, |index| self.component(tuple, index as u8)))
    }

    pub(super) fn store_through(&mut self, pointer: Instruction, value: Term) -> Result<()> {
        let request = self.request_through(pointer, ImageAction::Store)?;
        self.store_texel(request, &value.dwords());
        Ok(())
    }

    pub(super) fn atomic_through(&mut self, pointer: Instruction, atomic: Atomic, data: &[Term]) -> Result<Term<'a>> {
        let mut request = self.request_through(pointer, ImageAction::Atomic(atomic))?;
        request.op.flags = AccessFlags::empty();
        request.set(&Slot::DATA, data);
        Ok(self.code.term(data[0].scalar, self.submit(&request, data[0].scalar.ir())))
    }
}
