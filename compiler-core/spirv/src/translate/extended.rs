//! The extended instruction sets: GLSL.std.450, AMD's, and those that only describe the code.

use std::f64::consts::PI;

use smallvec::SmallVec;
use spirv::{GlslStd450Op, SpvAmdGcnShaderOp, SpvAmdShaderTrinaryMinmaxOp};
use wavescope_ir::Alu;

use super::Translator;
use super::interface::Interpolant;
use super::objects::{Class, Item};
use crate::binary::Instruction;
use crate::error::{Result, bail, ensure};
use crate::math;
use crate::term::{Scalar, Term, Vector};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    Glsl,
    AmdMinMax,
    AmdGcn,
    AmdBallot,
    AmdVertexParameter,
    DebugInformation,
    /// Leaving it out changes nothing that the shader computes.
    NonSemantic,
    Unknown,
}

impl InstructionSet {
    pub fn named(name: &str) -> Self {
        match name {
            "GLSL.std.450" => Self::Glsl,
            "SPV_AMD_shader_trinary_minmax" => Self::AmdMinMax,
            "SPV_AMD_gcn_shader" => Self::AmdGcn,
            "SPV_AMD_shader_ballot" => Self::AmdBallot,
            "SPV_AMD_shader_explicit_vertex_parameter" => Self::AmdVertexParameter,
            // Later versions only add to the first.
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::DebugInformation,
            "DebugInfo" | "OpenCL.DebugInfo.100" => Self::NonSemantic,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            _ => Self::Unknown,
        }
    }

    pub fn computes(self) -> bool {
        !matches!(self, Self::DebugInformation | Self::NonSemantic)
    }
}

impl<'a> Translator<'a> {
    pub(super) fn instruction_set(&self, inst: Instruction) -> Result<InstructionSet> {
        let id = inst.word(2)?;
        let Item::InstructionSet(set) = self.item(id) else { bail!("%{id} is not an instruction set") };
        Ok(set)
    }

    pub(super) fn extended(&mut self, whole: Instruction) -> Result<()> {
        let [ty, id, _, number] = whole.take(0)?;
        let set = match self.instruction_set(whole)? {
            InstructionSet::DebugInformation => return self.debug_information(whole),
            InstructionSet::NonSemantic => return Ok(()),
            set => set,
        };
        // Without its set and number, the arguments lie where those of a core instruction do.
        let mut operands = SmallVec::<[u32; 6]>::from_slice(&[ty, id]);
        operands.extend_from_slice(whole.rest(4));
        let inst = Instruction { operands: &operands, ..whole };
        let outcome = match set {
            InstructionSet::Glsl => GlslStd450Op::from_u32(number).map(|op| self.glsl(op, inst)),
            InstructionSet::AmdMinMax => {
                SpvAmdShaderTrinaryMinmaxOp::from_u32(number).map(|op| self.of_three(op, inst))
            }
            InstructionSet::AmdGcn => SpvAmdGcnShaderOp::from_u32(number).map(|op| self.gcn(op, inst)),
            InstructionSet::AmdBallot => {
                spirv::SpvAmdShaderBallotOp::from_u32(number).map(|op| self.amd_ballot(op, inst))
            }
            InstructionSet::AmdVertexParameter => (number == 1).then(|| self.vertex_parameter(inst)),
            _ => None,
        };
        outcome.unwrap_or_else(|| bail!("instruction {number} of this extended set is not supported"))
    }

    fn glsl(&mut self, op: GlslStd450Op, inst: Instruction) -> Result<()> {
        use Class::{Float, Integer, ShortFloat};
        use GlslStd450Op::*;
        if matches!(op, NMin | NMax | NClamp) {
            self.code.builder().exact = true;
        }
        match op {
            Round | RoundEven => self.map(inst, Float, |[x]| x.unary(Alu::FRoundEven)),
            Trunc => self.map(inst, Float, |[x]| x.unary(Alu::FTrunc)),
            Floor => self.map(inst, Float, |[x]| x.unary(Alu::FFloor)),
            Ceil => self.map(inst, Float, |[x]| x.unary(Alu::FCeil)),
            Fract => self.map(inst, Float, |[x]| x.unary(Alu::FFract)),
            FAbs => self.map(inst, Float, |[x]| x.abs()),
            FSign => self.map(inst, Float, |[x]| x.sign()),
            FMin | NMin => self.map(inst, Float, |[x, y]| x.min(y)),
            FMax | NMax => self.map(inst, Float, |[x, y]| x.max(y)),
            FClamp | NClamp => self.map(inst, Float, |[x, low, high]| x.max(low).min(high)),
            FMix => self.map(inst, Float, |[x, y, weight]| x.mix(y, weight)),
            Step => self.map(inst, Float, |[edge, x]| x.lt(edge).select(x.like(0.0), 1.0)),
            SmoothStep => self.map(inst, Float, |[low, high, x]| x.smoothstep(low, high)),
            Fma if self.options.disable_fma => self.map(inst, Float, |[a, b, c]| a.code.exactly(|| a * b + c)),
            Fma => self.map(inst, Float, |[a, b, c]| a.ternary(Alu::FMulAdd, b, c)),
            Sqrt => self.map(inst, Float, |[x]| x.sqrt()),
            InverseSqrt => self.map(inst, Float, |[x]| x.unary(Alu::FRsq)),
            Ldexp => self.map_with_count(inst, Float, |[x, power]| x.ldexp(power)),
            Modf | ModfStruct | Frexp | FrexpStruct => self.split_float(op, inst),

            Radians => self.map(inst, Float, |[x]| x * (PI / 180.0)),
            Degrees => self.map(inst, Float, |[x]| x * (180.0 / PI)),
            Sin => self.map(inst, ShortFloat, |[x]| x.sin()),
            Cos => self.map(inst, ShortFloat, |[x]| x.cos()),
            Tan => self.map(inst, ShortFloat, |[x]| x.sin() / x.cos()),
            Asin => self.map(inst, ShortFloat, |[x]| x.asin()),
            Acos => self.map(inst, ShortFloat, |[x]| x.acos()),
            Atan => self.map(inst, ShortFloat, |[x]| x.atan()),
            Atan2 => self.map(inst, ShortFloat, |[y, x]| y.atan2(x)),
            Sinh => self.map(inst, ShortFloat, |[x]| (x.exp() - (-x).exp()) * 0.5),
            Cosh => self.map(inst, ShortFloat, |[x]| (x.exp() + (-x).exp()) * 0.5),
            Tanh => self.map(inst, ShortFloat, |[x]| x.tanh()),
            Asinh => self.map(inst, ShortFloat, |[x]| (x.abs() + (x * x + 1.0).sqrt()).ln().copy_sign(x)),
            Acosh => self.map(inst, ShortFloat, |[x]| (x + (x * x - 1.0).sqrt()).ln()),
            Atanh => self.map(inst, ShortFloat, |[x]| ((x + 1.0) / (-x + 1.0)).ln() * 0.5),
            Pow => self.map(inst, ShortFloat, |[x, y]| x.pow(y)),
            Exp => self.map(inst, ShortFloat, |[x]| x.exp()),
            Log => self.map(inst, ShortFloat, |[x]| x.ln()),
            Exp2 => self.map(inst, ShortFloat, |[x]| x.unary(Alu::FExp2)),
            Log2 => self.map(inst, ShortFloat, |[x]| x.unary(Alu::FLog2)),

            SAbs => self.map(inst, Integer, |[x]| x.signed_max(-x)),
            SSign => self.map(inst, Integer, |[x]| x.signed_max(-1).signed_min(1)),
            UMin => self.map(inst, Integer, |[x, y]| x.min(y)),
            UMax => self.map(inst, Integer, |[x, y]| x.max(y)),
            UClamp => self.map(inst, Integer, |[x, low, high]| x.max(low).min(high)),
            SMin => self.map(inst, Integer, |[x, y]| x.signed_min(y)),
            SMax => self.map(inst, Integer, |[x, y]| x.signed_max(y)),
            SClamp => self.map(inst, Integer, |[x, low, high]| x.signed_max(low).signed_min(high)),
            FindILsb => self.convert(inst, [Integer; 2], |x, to| x.lowest_bit().resize_signed(to)),
            FindUMsb => self.convert(inst, [Integer; 2], |x, to| x.highest_bit(Alu::LeadingZeros).resize_signed(to)),
            FindSMsb => {
                self.convert(inst, [Integer; 2], |x, to| x.signed().highest_bit(Alu::LeadingSigns).resize_signed(to))
            }

            PackDouble2x32 | UnpackDouble2x32 => self.bitcast(inst),
            PackSnorm4x8 | PackUnorm4x8 => self.pack(inst, Scalar::I8, op == PackSnorm4x8),
            PackSnorm2x16 | PackUnorm2x16 => self.pack(inst, Scalar::I16, op == PackSnorm2x16),
            PackHalf2x16 => self.pack(inst, Scalar::F16, true),
            UnpackSnorm4x8 | UnpackUnorm4x8 => self.unpack(inst, Scalar::I8, op == UnpackSnorm4x8),
            UnpackSnorm2x16 | UnpackUnorm2x16 => self.unpack(inst, Scalar::I16, op == UnpackSnorm2x16),
            UnpackHalf2x16 => self.unpack(inst, Scalar::F16, true),

            Length | Distance | Cross | Normalize | FaceForward | Reflect | Refract => {
                let result = self.geometry(op, inst)?;
                self.define_vector(inst, &result)
            }
            Determinant | MatrixInverse => {
                let matrix = self.matrix(inst.word(2)?)?;
                ensure!(matrix.len() == matrix[0].len(), "the matrix is not square");
                match op {
                    Determinant => self.define_vector(inst, &[math::determinant(&matrix)]),
                    _ => self.define_vectors(inst, &math::inverse(&matrix)),
                }
            }
            InterpolateAtCentroid => self.interpolate(inst, Interpolant::Centroid),
            InterpolateAtSample | InterpolateAtOffset => {
                let at = self.interpolant(inst.word(3)?, op == InterpolateAtSample)?;
                self.interpolate(inst, at)
            }
            IMix => bail!("IMix was withdrawn from GLSL.std.450"),
        }
    }

    fn geometry(&mut self, op: GlslStd450Op, inst: Instruction) -> Result<Vector<'a>> {
        use GlslStd450Op::*;
        let first = self.vector(inst.word(2)?, Class::Float)?;
        let one = |term| Vector::from_iter([term]);
        let second = match op {
            Length => return Ok(one(math::length(&first))),
            Normalize if first.len() == 1 => return Ok(one(first[0].sign())),
            Normalize => return Ok(math::scale(&first, math::dot(&first, &first).unary(Alu::FRsq))),
            _ => self.vector_like(inst.word(3)?, &first)?,
        };
        Ok(match op {
            Distance => one(math::length(&math::subtract(&first, &second))),
            Cross => {
                ensure!(first.len() == 3, "a cross product needs three components");
                math::cross(&first, &second)
            }
            Reflect => math::subtract(&first, &math::scale(&second, math::dot(&first, &second) * 2.0)),
            Refract => {
                math::refract(&first, &second, self.scalar(inst.word(4)?, Class::Float)?.to_float(first[0].scalar))
            }
            _ => {
                let faces = math::dot(&self.vector_like(inst.word(4)?, &first)?, &second).lt(0.0);
                first.iter().map(|&component| faces.select(component, -component)).collect()
            }
        })
    }

    /// `modf` and `frexp`, whose second part goes into a struct or through a pointer.
    fn split_float(&mut self, op: GlslStd450Op, inst: Instruction) -> Result<()> {
        use GlslStd450Op::*;
        let vector = self.vector(inst.word(2)?, Class::Float)?;
        let pointer = matches!(op, Modf | Frexp).then(|| self.pointer(inst.word(3)?)).transpose()?;
        let second_type = match pointer {
            Some(pointer) => pointer.place.ty,
            None => self.types.child(self.result_type(inst)?, 1)?.0,
        };
        let exponent_type = self.types[second_type].scalar.filter(|scalar| scalar.is_integer()).unwrap_or(Scalar::I32);
        let split = |x: &Term<'a>| match op {
            Modf | ModfStruct => (x.signed_fraction(), x.unary(Alu::FTrunc)),
            _ => (
                x.unary(Alu::FrexpMantissa),
                x.unary(Alu::FrexpExponent).retyped(Scalar::I32).resize_signed(exponent_type),
            ),
        };
        let (first, second): (Vector, Vector) = vector.iter().map(split).unzip();
        let Some(pointer) = pointer else { return self.define_vectors(inst, &[first, second]) };
        let second = self.push_vector(second_type, &second)?;
        self.store(pointer, second)?;
        self.define_vector(inst, &first)
    }

    fn pack(&mut self, inst: Instruction, field: Scalar, signed: bool) -> Result<()> {
        let vector = self.vector_of(inst.word(2)?, Class::Exactly(Scalar::F32), 32 / field.bits() as usize)?;
        let narrow = |x: &Term<'a>| {
            if field.is_float() {
                return x.to_float(field);
            }
            let clamped = if signed { x.max(-1.0).min(1.0) } else { x.unary(Alu::FSaturate) };
            (clamped * largest(field, signed)).unary(Alu::FRoundEven).to_integer(field, signed)
        };
        self.define_vector(inst, &math::bitcast(&vector.iter().map(narrow).collect::<Vector>(), Scalar::I32))
    }

    fn unpack(&mut self, inst: Instruction, field: Scalar, signed: bool) -> Result<()> {
        let packed = self.scalar(inst.word(2)?, Class::Exactly(Scalar::I32))?;
        let widen = |x: &Term<'a>| match (field, signed) {
            (Scalar::F16, _) => x.to_32_bits(),
            (_, true) => (x.signed_to_float(Scalar::F32) * largest(field, signed).recip()).max(-1.0),
            (_, false) => x.to_float(Scalar::F32) * largest(field, signed).recip(),
        };
        self.define_vector(inst, &math::bitcast(&[packed], field).iter().map(widen).collect::<Vector>())
    }

    fn of_three(&mut self, op: SpvAmdShaderTrinaryMinmaxOp, inst: Instruction) -> Result<()> {
        use SpvAmdShaderTrinaryMinmaxOp::*;
        let class = if matches!(op, FMin3AMD | FMax3AMD | FMid3AMD) { Class::Float } else { Class::Integer };
        self.map(
            inst,
            class,
            match op {
                FMin3AMD | UMin3AMD => |[a, b, c]| a.min(b).min(c),
                FMax3AMD | UMax3AMD => |[a, b, c]| a.max(b).max(c),
                FMid3AMD | UMid3AMD => |[a, b, c]| a.max(b.min(c)).min(b.max(c)),
                SMin3AMD => |[a, b, c]| a.signed_min(b).signed_min(c),
                SMax3AMD => |[a, b, c]| a.signed_max(b).signed_max(c),
                SMid3AMD => |[a, b, c]| a.signed_max(b.signed_min(c)).signed_min(b.signed_max(c)),
            },
        )
    }

    fn gcn(&mut self, op: SpvAmdGcnShaderOp, inst: Instruction) -> Result<()> {
        if op == SpvAmdGcnShaderOp::TimeAMD {
            return self.read_clock(inst, false);
        }
        let direction = self.vector_of(inst.word(2)?, Class::Exactly(Scalar::F32), 3)?;
        let cube = |alu| direction[0].ternary(alu, direction[1], direction[2]);
        if op == SpvAmdGcnShaderOp::CubeFaceIndexAMD {
            return self.define_vector(inst, &[cube(Alu::CubeFace)]);
        }
        self.define_vector(
            inst,
            &[Alu::CubeS, Alu::CubeT].map(|axis| cube(axis) / cube(Alu::CubeMajorAxis).abs() + 0.5),
        )
    }

    fn vertex_parameter(&mut self, inst: Instruction) -> Result<()> {
        let vertex = self.constant(inst.word(3)?)?;
        ensure!(vertex < 3, "a primitive has no vertex {vertex}");
        self.interpolate(inst, Interpolant::Vertex(vertex as u8))
    }
}

/// The integer that stands for 1.0 in a normalised field.
fn largest(field: Scalar, signed: bool) -> f64 {
    f64::from((1u32 << (field.bits() - u32::from(signed))) - 1)
}
