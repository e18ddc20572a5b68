//! Which capability each feature needs, and which extension each capability does.

use spirv::{BuiltIn, Capability, GroupOperation, ImageFormat, Op, Scope, StorageClass};
use wavescope_source::Stage;

use super::Emitter;
use crate::builtins::action::Action;
use crate::types::{Image, ImageKind, Scalar, Shape, Type};

pub(super) fn capability_of(action: Action) -> Option<Capability> {
    use Op::*;
    use spirv::Capability as C;
    Some(match action {
        Action::Core(IsHelperInvocationEXT) => C::DemoteToHelperInvocation,
        Action::Core(ImageSparseTexelsResident) => C::SparseResidency,
        Action::Core(ExpectKHR | AssumeTrueKHR) => C::ExpectAssumeKHR,
        Action::Emit(EmitStreamVertex | EndStreamPrimitive) => C::GeometryStreams,
        Action::Command(_) => C::FragmentShaderPixelInterlockEXT,
        Action::Derivative(op) if !matches!(op, DPdx | DPdy | Fwidth) => C::DerivativeControl,
        Action::Interpolate(_) | Action::InterpolateAtVertex => C::InterpolationFunction,
        Action::Clock(_) => C::ShaderClockKHR,
        Action::IntegerDot { .. } => C::DotProduct,
        Action::ControlBarrier(Scope::Subgroup) | Action::MemoryBarrier(Scope::Subgroup, _) => C::GroupNonUniform,
        Action::Subgroup(GroupNonUniformElect) => C::GroupNonUniform,
        Action::Subgroup(GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual) => C::GroupNonUniformVote,
        Action::Subgroup(GroupNonUniformShuffle | GroupNonUniformShuffleXor) => C::GroupNonUniformShuffle,
        Action::Subgroup(GroupNonUniformShuffleUp | GroupNonUniformShuffleDown) => C::GroupNonUniformShuffleRelative,
        Action::Subgroup(GroupNonUniformQuadBroadcast) | Action::QuadSwap(_) => C::GroupNonUniformQuad,
        Action::Subgroup(GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR) => C::QuadControlKHR,
        Action::Subgroup(GroupNonUniformRotateKHR) => C::GroupNonUniformRotateKHR,
        Action::Subgroup(GroupNonUniformPartitionEXT) => C::GroupNonUniformPartitionedEXT,
        Action::Reduce(_, operation) if operation > GroupOperation::ClusteredReduce => C::GroupNonUniformPartitionedEXT,
        Action::Subgroup(_) | Action::Ballot64 | Action::Reduce(GroupNonUniformBallotBitCount, _) => {
            C::GroupNonUniformBallot
        }
        Action::Reduce(_, GroupOperation::ClusteredReduce) => C::GroupNonUniformClustered,
        Action::Reduce(..) => C::GroupNonUniformArithmetic,
        _ => return None,
    })
}

/// The extension that a capability needs in SPIR-V 1.6.
pub(super) fn extension_of(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        AtomicFloat16AddEXT => "SPV_EXT_shader_atomic_float16_add",
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => "SPV_EXT_shader_atomic_float_add",
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            "SPV_EXT_shader_atomic_float_min_max"
        }
        ComputeDerivativeGroupLinearKHR | ComputeDerivativeGroupQuadsKHR => "SPV_KHR_compute_shader_derivatives",
        ExpectAssumeKHR => "SPV_KHR_expect_assume",
        FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric",
        FragmentMaskAMD => "SPV_AMD_shader_fragment_mask",
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => "SPV_EXT_fragment_shader_interlock",
        FragmentShadingRateKHR => "SPV_KHR_fragment_shading_rate",
        GroupNonUniformPartitionedEXT => "SPV_NV_shader_subgroup_partitioned",
        GroupNonUniformRotateKHR => "SPV_KHR_subgroup_rotate",
        ImageGatherBiasLodAMD => "SPV_AMD_texture_gather_bias_lod",
        ImageReadWriteLodAMD => "SPV_AMD_shader_image_load_store_lod",
        Int64ImageEXT => "SPV_EXT_shader_image_int64",
        QuadControlKHR => "SPV_KHR_quad_control",
        SampleMaskPostDepthCoverage => "SPV_KHR_post_depth_coverage",
        ShaderClockKHR => "SPV_KHR_shader_clock",
        StencilExportEXT => "SPV_EXT_shader_stencil_export",
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn require_atomic(&mut self, op: Op, scalar: Scalar) {
        use Capability::*;
        let by_width = |choices: [Capability; 3]| choices[scalar.bits() as usize / 32];
        match op {
            Op::AtomicFAddEXT => {
                self.module.require(by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]))
            }
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                self.module.require(by_width([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]));
            }
            _ if scalar.is_integer() && scalar.bits() == 64 => self.module.require(Int64Atomics),
            _ => {}
        }
        if op == Op::AtomicFAddEXT {
            self.module.require_extension("SPV_EXT_shader_atomic_float_add");
        }
    }

    pub(super) fn require_image(&mut self, image: Image, format: ImageFormat) {
        use ImageFormat::*;
        let storage = image.kind == ImageKind::Storage;
        let either = |stored, sampled| if storage { stored } else { sampled };
        let multisampled = storage && image.multisampled && image.shape == Shape::Plane;
        let is_basic = matches!(
            format,
            Unknown
                | Rgba32f
                | Rgba16f
                | R32f
                | Rgba8
                | Rgba8Snorm
                | Rgba32i
                | Rgba16i
                | Rgba8i
                | R32i
                | Rgba32ui
                | Rgba16ui
                | Rgba8ui
                | R32ui
                | R64i
                | R64ui
        );
        let needs = [
            (image.shape == Shape::Line, either(Capability::Image1D, Capability::Sampled1D)),
            (image.shape == Shape::Buffer, either(Capability::ImageBuffer, Capability::SampledBuffer)),
            (
                image.shape == Shape::Cube && image.arrayed,
                either(Capability::ImageCubeArray, Capability::SampledCubeArray),
            ),
            (image.shape == Shape::Subpass, Capability::InputAttachment),
            (multisampled, Capability::StorageImageMultisample),
            (multisampled && image.arrayed, Capability::ImageMSArray),
            (image.texel.bits() == 64, Capability::Int64ImageEXT),
            (!is_basic, Capability::StorageImageExtendedFormats),
        ];
        needs.into_iter().filter(|(needed, _)| *needed).for_each(|(_, capability)| self.module.require(capability));
    }

    pub(super) fn require_built_in(&mut self, built_in: BuiltIn, capability: Capability) {
        self.module.require(match (built_in, self.stage) {
            (BuiltIn::PointSize, Stage::TessellationControl | Stage::TessellationEvaluation) => {
                Capability::TessellationPointSize
            }
            (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            _ => capability,
        });
    }

    /// Declares that 8-bit and 16-bit numbers are kept in this class of storage, if `ty` has any.
    pub(super) fn require_storage(&mut self, class: StorageClass, ty: Type) {
        use Capability::*;
        let (bytes, halves) = match class {
            StorageClass::StorageBuffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            StorageClass::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (Int8, StorageInputOutput16),
            _ => return,
        };
        let kinds = self.program.types.summary(ty).kinds;
        if kinds.contains(Scalar::I8) || kinds.contains(Scalar::U8) {
            self.module.require(bytes);
        }
        if kinds.contains(Scalar::I16) || kinds.contains(Scalar::U16) || kinds.contains(Scalar::F16) {
            self.module.require(halves);
        }
    }
}
