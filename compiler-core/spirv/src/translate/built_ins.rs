//! The built-in inputs, made from the few that the IR has.

use spirv::{BuiltIn, ExecutionMode};
use wavescope_ir::{self as ir, Alu, Op, SamplePoint};
use wavescope_source::{Stage, Varying};

use super::Translator;
use super::interface::{Interpolant, Sampling};
use crate::error::{Result, bail};
use crate::term::{Scalar, Term};

impl<'a> Translator<'a> {
    pub(super) fn built_in(&self, built_in: BuiltIn, component: u32) -> Result<Term<'a>> {
        self.qualified_built_in(built_in, component, Sampling::SMOOTH, None)
    }

    pub(super) fn qualified_built_in(
        &self,
        built_in: BuiltIn,
        component: u32,
        sampling: Sampling,
        at: Option<Interpolant<'a>>,
    ) -> Result<Term<'a>> {
        let (stage, narrow) = (self.shader.stage, component.min(255) as u8);
        let value = self.subgroup_built_in(built_in, narrow).or_else(|| match stage {
            _ if built_in == BuiltIn::DeviceIndex => Some(self.code.u32(self.options.pipeline.device_index)),
            Stage::Vertex => self.vertex_built_in(built_in),
            Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry => {
                self.primitive_built_in(built_in, narrow)
            }
            Stage::Fragment => {
                self.fragment_built_in(built_in, narrow).or_else(|| self.weight(built_in, narrow, sampling, at))
            }
            Stage::Compute => self.compute_built_in(built_in, narrow),
        });
        let Some(value) = value else {
            bail!("the built-in {built_in:?} is not supported as an input of a {} shader", stage.name())
        };
        Ok(value)
    }

    pub(super) fn supplied(&self, built_in: ir::BuiltIn) -> Term<'a> {
        match built_in {
            ir::BuiltIn::ViewIndex if self.options.pipeline.view_is_device[self.shader.stage as usize] => {
                self.code.u32(self.options.pipeline.device_index)
            }
            ir::BuiltIn::ViewIndex if self.options.pipeline.multiview == Some(false) => self.code.u32(0),
            ir::BuiltIn::SampleId if self.options.pipeline.has_one_sample => self.code.u32(0),
            _ => self.code.emit(Op::BuiltIn(built_in), Scalar::I32, &[]),
        }
    }

    fn vertex_built_in(&self, built_in: BuiltIn) -> Option<Term<'a>> {
        Some(self.supplied(match built_in {
            BuiltIn::VertexIndex | BuiltIn::VertexId => ir::BuiltIn::VertexIndex,
            BuiltIn::InstanceIndex => ir::BuiltIn::InstanceIndex,
            BuiltIn::InstanceId => {
                return Some(self.supplied(ir::BuiltIn::InstanceIndex) - self.supplied(ir::BuiltIn::BaseInstance));
            }
            BuiltIn::BaseVertex => ir::BuiltIn::BaseVertex,
            BuiltIn::BaseInstance => ir::BuiltIn::BaseInstance,
            BuiltIn::DrawIndex => ir::BuiltIn::DrawIndex,
            BuiltIn::ViewIndex => ir::BuiltIn::ViewIndex,
            _ => return None,
        }))
    }

    /// Those of tessellation and geometry shaders.
    fn primitive_built_in(&self, built_in: BuiltIn, component: u8) -> Option<Term<'a>> {
        let stage = self.shader.stage;
        Some(match (built_in, component) {
            (BuiltIn::ViewIndex, 0) => self.supplied(ir::BuiltIn::ViewIndex),
            (BuiltIn::PrimitiveId, 0) => self.supplied(ir::BuiltIn::PrimitiveId),
            (BuiltIn::InvocationId, 0) if stage == Stage::Geometry && self.shader.geometry.invocations == 1 => {
                self.code.u32(0)
            }
            (BuiltIn::InvocationId, 0) if stage != Stage::TessellationEvaluation => {
                self.supplied(ir::BuiltIn::InvocationId)
            }
            (BuiltIn::PatchVertices, 0) if stage != Stage::Geometry => self.supplied(ir::BuiltIn::PatchVertices),
            (BuiltIn::TessCoord, 0..3) if stage == Stage::TessellationEvaluation => {
                self.supplied(ir::BuiltIn::TessCoord(component)).retyped(Scalar::F32)
            }
            _ => return None,
        })
    }

    fn fragment_built_in(&self, built_in: BuiltIn, component: u8) -> Option<Term<'a>> {
        let flat = |varying| self.varying(varying, 0, Sampling::FLAT, None).retyped(Scalar::I32);
        Some(match (built_in, component) {
            (BuiltIn::FragCoord, 0..2) if self.modes.has_integer_centres => {
                self.supplied(ir::BuiltIn::FragCoord(component)).retyped(Scalar::F32) - 0.5
            }
            (BuiltIn::FragCoord, 0..4) => self.supplied(ir::BuiltIn::FragCoord(component)).retyped(Scalar::F32),
            (BuiltIn::BaryCoordPullModelAMD, 0..3) => {
                self.supplied(ir::BuiltIn::PullModel(component)).retyped(Scalar::F32)
            }
            (BuiltIn::PointCoord, 0..2) => self.varying(Varying::PointCoord, component, Sampling::SMOOTH, None),
            (BuiltIn::FrontFacing, 0) => self.code.emit(Op::BuiltIn(ir::BuiltIn::FrontFacing), Scalar::Bool, &[]),
            (BuiltIn::HelperInvocation, 0) => self.code.emit(Op::IsHelper, Scalar::Bool, &[]),
            (BuiltIn::SampleId, 0) => self.supplied(ir::BuiltIn::SampleId),
            (BuiltIn::SampleMask, 0) => self.supplied(ir::BuiltIn::SampleMask),
            (BuiltIn::SampleMask, _) => self.code.u32(0),
            (BuiltIn::SamplePosition, 0..2) => self.sample_position(self.supplied(ir::BuiltIn::SampleId), component),
            (BuiltIn::Layer, 0) => self.supplied(ir::BuiltIn::Layer),
            (BuiltIn::ViewIndex, 0) => self.supplied(ir::BuiltIn::ViewIndex),
            (BuiltIn::ShadingRateKHR, 0) => self.supplied(ir::BuiltIn::ShadingRate),
            (BuiltIn::PrimitiveId, 0) => flat(Varying::PrimitiveId),
            (BuiltIn::ViewportIndex, 0) => flat(Varying::ViewportIndex),
            _ => return None,
        })
    }

    /// A barycentric coordinate. Khronos gives all three; AMD leaves out that of vertex 0.
    fn weight(
        &self,
        built_in: BuiltIn,
        component: u8,
        sampling: Sampling,
        at: Option<Interpolant<'a>>,
    ) -> Option<Term<'a>> {
        use BuiltIn::*;
        let (perspective, point, vertex) = match built_in {
            BaryCoordKHR | BaryCoordNoPerspKHR => (built_in == BaryCoordKHR, sampling.at, u32::from(component)),
            _ if (BaryCoordNoPerspAMD..=BaryCoordSmoothSampleAMD).contains(&built_in) => {
                let variant = built_in as usize - BaryCoordNoPerspAMD as usize;
                let point = [SamplePoint::Centre, SamplePoint::Centroid, SamplePoint::Sample][variant % 3];
                (variant >= 3, point, u32::from(component) + 1)
            }
            _ => return None,
        };
        let mut sampling = Sampling::SMOOTH;
        (sampling.perspective, sampling.at) = (perspective, point);
        let [i, j] = self.barycentrics(sampling, at);
        [-i - j + 1.0, i, j].get(vertex as usize).copied()
    }

    pub(super) fn sample_position(&self, sample: Term, axis: u8) -> Term<'a> {
        if self.options.pipeline.has_one_sample {
            return self.code.float(Scalar::F32, 0.5);
        }
        self.code.emit(Op::BuiltIn(ir::BuiltIn::SamplePosition(axis)), Scalar::F32, &[sample.value])
    }

    fn compute_built_in(&self, built_in: BuiltIn, axis: u8) -> Option<Term<'a>> {
        let size = *self.shader.workgroup_size.get(usize::from(axis))?;
        Some(match built_in {
            BuiltIn::WorkgroupSize => self.code.u32(size),
            BuiltIn::NumWorkgroups => self.supplied(ir::BuiltIn::WorkgroupCount(axis)),
            BuiltIn::WorkgroupId => self.supplied(ir::BuiltIn::WorkgroupId(axis)),
            BuiltIn::LocalInvocationId => self.local_id(axis),
            BuiltIn::GlobalInvocationId => self.supplied(ir::BuiltIn::WorkgroupId(axis)) * size + self.local_id(axis),
            BuiltIn::LocalInvocationIndex => {
                let [width, height, _] = self.shader.workgroup_size;
                let row = self.local_id(2).binary(Alu::UMul24, height) + self.local_id(1);
                row.binary(Alu::UMul24, width) + self.local_id(0)
            }
            BuiltIn::SubgroupId => self.supplied(ir::BuiltIn::SubgroupId),
            BuiltIn::NumSubgroups => {
                let lanes = self.supplied(ir::BuiltIn::SubgroupSize);
                (lanes + (self.shader.workgroup_size.iter().product::<u32>() - 1)) >> lanes.unary(Alu::FindLowestOne)
            }
            _ => return None,
        })
    }

    fn local_id(&self, axis: u8) -> Term<'a> {
        let launched = |axis: u8| match self.shader.workgroup_size[usize::from(axis)] {
            1 => self.code.u32(0),
            _ => self.supplied(ir::BuiltIn::LocalInvocationId(axis)),
        };
        if axis == 2 || self.modes.derivative_group != Some(ExecutionMode::DerivativeGroupQuadsKHR) {
            return launched(axis);
        }
        // Lanes are launched row by row, but each four in a row must form a square.
        let (x, y) = (launched(0), launched(1));
        let in_row_pair = (y & 1) * self.shader.workgroup_size[0] + x;
        if axis == 0 { (in_row_pair >> 2) << 1 | in_row_pair & 1 } else { y & !1 | (in_row_pair >> 1) & 1 }
    }

    fn subgroup_built_in(&self, built_in: BuiltIn, component: u8) -> Option<Term<'a>> {
        let lane = || self.supplied(ir::BuiltIn::SubgroupInvocation);
        let from_lane = |bits: i64| self.code.constant(Scalar::I64, bits as u64) << lane();
        let mask = match built_in {
            BuiltIn::SubgroupSize => return Some(self.supplied(ir::BuiltIn::SubgroupSize)),
            BuiltIn::SubgroupLocalInvocationId => return Some(lane()),
            BuiltIn::SubgroupEqMask => from_lane(1),
            BuiltIn::SubgroupGeMask => from_lane(-1) & self.all_lanes(),
            BuiltIn::SubgroupGtMask => from_lane(-2) & self.all_lanes(),
            BuiltIn::SubgroupLeMask => !from_lane(-2),
            BuiltIn::SubgroupLtMask => !from_lane(-1),
            _ => return None,
        };
        Some(mask.halves().get(usize::from(component)).copied().unwrap_or_else(|| self.code.u32(0)))
    }

    /// A mask with a bit for each lane of the subgroup.
    pub(super) fn all_lanes(&self) -> Term<'a> {
        self.code.constant(Scalar::I64, u64::MAX) >> (self.code.u32(64) - self.supplied(ir::BuiltIn::SubgroupSize))
    }
}
