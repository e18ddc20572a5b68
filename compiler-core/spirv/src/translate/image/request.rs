//! Gathers the descriptors, coordinates and optional operands of an image instruction, and checks them against its image.

use spirv::{BuiltIn, Dim, ImageOperands};
use wavescope_ir::{AccessFlags, Dimension, ImageAction, ImageArgs, ImageOp, Slot, Type, Value};
use wavescope_source::DescriptorKind;

use crate::binary::Id;
use crate::error::{Error, Result, bail, ensure};
use crate::term::{Scalar, Term, Vector};
use crate::translate::Translator;
use crate::translate::objects::{Class, Object};
use crate::types::{ImageType, Kind};

/// An image instruction as it is put together.
pub struct Request {
    pub op: ImageOp,
    pub args: ImageArgs,
    pub ty: ImageType,
    /// The four offsets of `textureGatherOffsets`.
    pub gather_offsets: Option<Object>,
    /// Whether integer texels are signed, if an operand says.
    pub is_signed: Option<bool>,
}

impl Request {
    /// How many coordinates pick a point of one layer.
    pub fn axes(&self) -> usize {
        match self.op.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    pub fn samples(&self) -> bool {
        matches!(self.op.action, ImageAction::Sample | ImageAction::Gather(_) | ImageAction::QueryLod)
    }

    pub fn set(&mut self, slots: &[Slot], terms: &[Term]) {
        slots.iter().zip(terms).for_each(|(&slot, term)| self.args[slot] = Some(term.value));
    }
}

impl<'a> Translator<'a> {
    pub(super) fn request(&mut self, id: Id, action: ImageAction) -> Result<Request> {
        let image = self.value(id)?;
        self.request_on(id, image, action)
    }

    pub(super) fn request_on(&mut self, id: Id, image: Object, action: ImageAction) -> Result<Request> {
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

    pub(super) fn image_scalar(&mut self, id: Id, class: Class) -> Result<Term<'a>> {
        Ok(self.image_vector(id, class, 1)?[0])
    }

    /// Gives what a projection divides by.
    pub(super) fn coordinates(&mut self, request: &mut Request, id: Id, projects: bool) -> Result<Option<Term<'a>>> {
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
    pub(super) fn image_operands(&mut self, request: &mut Request, words: &[u32]) -> Result<()> {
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
                ImageOperands::MIN_LOD if action == ImageAction::Sample && !mask.contains(ImageOperands::LOD) => {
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

    pub(super) fn submit(&self, request: &Request, ty: Type) -> Value {
        self.code.builder().image(request.op, ty, &request.args)
    }
}
