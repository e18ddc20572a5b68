//! Sampling, loading, storing and querying images.

mod handles;
mod request;
mod texel_pointers;

use spirv::Op;
use wavescope_ir::{Dimension, ImageAction, ImageOp, Slot, Type, Value};

pub use self::handles::Handle;
use self::request::Request;
use super::Translator;
use super::objects::{Class, Item};
use crate::binary::Instruction;
use crate::error::{Error, Result, bail, ensure};
use crate::term::{Scalar, Term, Vector};
use crate::types::Kind;

impl<'a> Translator<'a> {
    pub(super) fn image(&mut self, inst: Instruction) -> Result<()> {
        use Op::*;
        let sparse = inst.op >= ImageSparseSampleImplicitLod;
        match inst.op {
            ImageTexelPointer => self.declare(inst.word(1)?, Item::Texel(inst.word(1)?)),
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
}
