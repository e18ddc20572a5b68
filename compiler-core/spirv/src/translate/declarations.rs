//! The instructions before the first function: types, constants and global variables.

use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, Dim, Op, StorageClass};
use wavescope_ir::Origin;

use super::Translator;
use super::extended::InstructionSet;
use super::objects::{Class, Item};
use super::variables::access_flags;
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, bail, ensure};
use crate::term::{Scalar, Term};
use crate::types::{ImageType, Kind, Member, TypeId};

impl<'a> Translator<'a> {
    pub(super) fn declarations(&mut self) -> Result<()> {
        let mut modes = SmallVec::<[usize; 4]>::new();
        for &at in &self.module.declarations {
            let inst = self.read(at as usize)?;
            match inst.op {
                Op::ExecutionMode | Op::ExecutionModeId => modes.push(at as usize),
                _ => self.declaration(inst)?,
            }
        }
        self.code.builder().origin = Origin::NONE;
        self.execution_modes(&modes)
    }

    fn declaration(&mut self, inst: Instruction<'a>) -> Result<()> {
        use Op::*;
        match inst.op {
            String => self.declare(inst.word(0)?, Item::File(None)),
            ExtInstImport => {
                self.declare(inst.word(0)?, Item::InstructionSet(InstructionSet::named(&inst.string(1)?.0)))
            }
            Line | NoLine | Variable | Undef => self.execute(inst),
            ExtInst | ExtInstWithForwardRefsKHR => {
                ensure!(!self.instruction_set(inst)?.computes(), "this instruction must be inside a function");
                self.extended(inst)
            }
            ConstantTrue | ConstantFalse | Constant => self.define_vector(inst, &[self.literal(inst)?]),
            SpecConstantTrue | SpecConstantFalse | SpecConstant => self.specialisation_constant(inst),
            ConstantNull => self.composite(Instruction { op: Undef, ..inst }),
            ConstantComposite | SpecConstantComposite => self.constant_composite(CompositeConstruct, inst),
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.constant_composite(CompositeConstructReplicateEXT, inst)
            }
            SpecConstantOp => self.constant_operation(inst),
            TypePointer if matches!(self.item(inst.word(0)?), Item::Type(_)) => {
                self.types.complete_pointer(self.ty(inst.word(0)?)?, inst.word(2)?)
            }
            _ => {
                let ty = self.new_type(inst)?;
                self.declare(inst.word(0)?, Item::Type(ty))
            }
        }
    }

    fn new_type(&mut self, inst: Instruction) -> Result<TypeId> {
        let id = inst.word(0).map_err(|_| Error::unsupported(inst.op))?;
        let stride = self.module.decoration(id, Decoration::ArrayStride).unwrap_or(0);
        let (kind, length) = match inst.op {
            Op::TypeStruct => return self.struct_type(id, inst.rest(1)),
            Op::TypeVector => (Kind::Vector, inst.word(2)?),
            Op::TypeMatrix => (Kind::Matrix, inst.word(2)?),
            Op::TypeArray => (Kind::Array, self.constant(inst.word(2)?)?),
            Op::TypeRuntimeArray => (Kind::RuntimeArray, 0),
            _ => return self.types.add_simple(id, self.simple_kind(inst)?, stride),
        };
        self.types.add_sequence(id, kind, self.ty(inst.word(1)?)?, length, stride)
    }

    fn simple_kind(&self, inst: Instruction) -> Result<Kind> {
        let number = |scalar: Option<Scalar>, signed| match scalar {
            Some(scalar) => Ok(Kind::Scalar { scalar, signed }),
            None => bail!("numbers of this width or encoding are not supported"),
        };
        Ok(match inst.op {
            Op::TypeVoid | Op::TypeFunction => Kind::Void,
            Op::TypeBool => number(Some(Scalar::Bool), false)?,
            Op::TypeInt => number(Scalar::integer(inst.word(1)?), inst.word(2)? != 0)?,
            Op::TypeFloat => number(Scalar::float(inst.word(1)?).filter(|_| inst.rest(2).is_empty()), false)?,
            Op::TypeSampler => Kind::Sampler,
            Op::TypeImage => Kind::Image(image_type(inst)?),
            Op::TypeSampledImage => match self.types[self.ty(inst.word(1)?)?].kind {
                Kind::Image(image) => Kind::SampledImage(image),
                _ => bail!("a sampled image needs an image type"),
            },
            Op::TypePointer | Op::TypeForwardPointer => {
                let Some(class) = StorageClass::from_u32(inst.word(1)?) else { bail!("unknown storage class") };
                Kind::Pointer { class, pointee: if inst.op == Op::TypePointer { inst.word(2)? } else { 0 } }
            }
            op => return Err(Error::unsupported(op)),
        })
    }

    fn struct_type(&mut self, id: Id, member_types: &[Id]) -> Result<TypeId> {
        let members = member_types.iter().map(|&ty| self.ty(ty).map(Member::new));
        let mut members = members.collect::<Result<SmallVec<[Member; 8]>>>()?;
        for annotation in self.module.annotations(id) {
            let Some(member) = annotation.member.and_then(|index| members.get_mut(index as usize)) else { continue };
            match annotation.decoration {
                Decoration::Offset => member.set_explicit_offset(annotation.value),
                Decoration::MatrixStride => member.matrix.stride = annotation.value,
                Decoration::RowMajor => member.matrix.row_major = true,
                decoration => member.flags |= access_flags(decoration),
            }
        }
        self.types.add_struct(id, &members)
    }

    fn literal(&self, inst: Instruction) -> Result<Term<'a>> {
        let (scalar, _) = self.result_shape(inst, Class::Any)?;
        Ok(match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => self.code.bool(true),
            Op::ConstantFalse | Op::SpecConstantFalse => self.code.bool(false),
            _ => {
                let high = if scalar.bits() == 64 { inst.word(3)? } else { 0 };
                self.code.constant(scalar, u64::from(high) << 32 | u64::from(inst.word(2)?))
            }
        })
    }

    fn specialisation_constant(&mut self, inst: Instruction<'a>) -> Result<()> {
        let origin = self.code.builder().origin;
        if origin != Origin::NONE {
            self.modes.constant_origins.push((inst.word(1)?, origin));
        }
        self.define_vector(inst, &[self.specialised(inst)?])
    }

    fn specialised(&self, inst: Instruction) -> Result<Term<'a>> {
        let default = self.literal(inst)?;
        let spec_id = self.module.decoration(inst.word(1)?, Decoration::SpecId);
        Ok(match self.options.specialisation.iter().rfind(|(id, _)| Some(*id) == spec_id) {
            Some(&(_, bits)) if default.scalar == Scalar::Bool => self.code.bool(bits != 0),
            Some(&(_, bits)) => self.code.constant(default.scalar, bits),
            None => default,
        })
    }

    fn constant_composite(&mut self, op: Op, inst: Instruction<'a>) -> Result<()> {
        let id = inst.word(1)?;
        if self.module.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
            self.modes.size_constant = Some(id);
            self.modes.size_given_at = Some((self.at, self.code.builder().origin));
        }
        self.composite(Instruction { op, ..inst })
    }

    /// Runs as ordinary code, which the builder folds.
    fn constant_operation(&mut self, inst: Instruction) -> Result<()> {
        let [ty, id, opcode] = inst.take(0)?;
        let operands: SmallVec<[u32; 8]> = [ty, id].iter().chain(inst.rest(3)).copied().collect();
        match Op::from_u32(opcode) {
            Some(op @ (Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert | Op::Select)) => {
                self.composite(Instruction { op, operands: &operands })
            }
            Some(op) if (Op::ConvertFToU..=Op::Not).contains(&op) => {
                self.arithmetic(Instruction { op, operands: &operands })
            }
            _ => bail!("opcode {opcode} cannot make a specialisation constant"),
        }
    }
}

fn image_type(inst: Instruction) -> Result<ImageType> {
    let [dim, _depth, arrayed, multisampled, sampled, format] = inst.args()?;
    let Some(dim) = Dim::from_u32(dim).filter(|&dim| dim != Dim::DimTileImageDataEXT) else {
        bail!("image dimension {dim} is not supported")
    };
    let storage = sampled != 1 && dim != Dim::DimSubpassData;
    Ok(ImageType { dim, arrayed: arrayed != 0, multisampled: multisampled != 0, storage, channels: channels(format) })
}

fn channels(format: u32) -> u8 {
    use spirv::ImageFormat::{self, *};
    match ImageFormat::from_u32(format) {
        Some(R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i | R32ui | R16ui | R8ui) => 1,
        Some(Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i | Rg32ui | Rg16ui | Rg8ui) => 2,
        Some(R11fG11fB10f) => 3,
        _ => 4,
    }
}
