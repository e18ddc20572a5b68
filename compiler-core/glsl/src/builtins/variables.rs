//! The built-in variables, with those of old OpenGL and of Shadertoy.

use std::ops::Range;

use spirv::{BuiltIn, Capability};
use wavescope_source::Stage;

use crate::qualifiers::Storage::{self, In, Out};
use crate::stage::Stages;
use crate::types::Scalar::{F32, I32, U32};
use crate::types::{Image, ImageKind, Length, Shape, Type};

pub struct BuiltInVariable {
    pub name: &'static str,
    pub stages: Stages,
    pub storage: Storage,
    pub ty: Type,
    /// Present for an array of `ty`.
    pub length: Option<Length>,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A SPIR-V built-in, and the capability that it needs.
    System(BuiltIn, Capability),
    /// An ordinary input or output at this location.
    Located(u32),
    /// An ordinary uniform.
    Uniform,
    /// An array of `gl_PerVertex` blocks. The row has no type.
    Vertices,
}

const VERTEX: Stages = Stages::of(&[Stage::Vertex]);
const CONTROL: Stages = Stages::of(&[Stage::TessellationControl]);
const EVALUATION: Stages = Stages::of(&[Stage::TessellationEvaluation]);
const GEOMETRY: Stages = Stages::of(&[Stage::Geometry]);
const FRAGMENT: Stages = Stages::of(&[Stage::Fragment]);
const COMPUTE: Stages = Stages::of(&[Stage::Compute]);
const TESSELLATION: Stages = CONTROL.or(EVALUATION);
/// Those that make one vertex each.
const SINGLE: Stages = VERTEX.or(EVALUATION);
/// Those that the rasteriser can follow.
const LAST: Stages = SINGLE.or(GEOMETRY);
const GRAPHICS: Stages = LAST.or(CONTROL).or(FRAGMENT);
const ALL: Stages = Stages::ALL;
const INT: Type = Type::INT;
const UINT: Type = Type::UINT;
const FLOAT: Type = Type::FLOAT;
const VEC2: Type = Type::vector(F32, 2);
const VEC3: Type = Type::vector(F32, 3);
const VEC4: Type = Type::vector(F32, 4);
const UVEC3: Type = Type::vector(U32, 3);
const UVEC4: Type = Type::vector(U32, 4);
const MAT4: Type = Type::matrix(F32, 4, 4);
const SAMPLER_2D: Type = Type::Image(Image {
    kind: ImageKind::Combined,
    texel: F32,
    shape: Shape::Plane,
    arrayed: false,
    multisampled: false,
    shadow: false,
});

const fn row(name: &'static str, stages: Stages, storage: Storage, ty: Type, meaning: Meaning) -> BuiltInVariable {
    BuiltInVariable { name, stages, storage, ty, length: None, meaning }
}

const fn core(built_in: BuiltIn) -> Meaning {
    Meaning::System(built_in, Capability::Shader)
}

const fn uniform(name: &'static str, ty: Type) -> BuiltInVariable {
    row(name, ALL, Storage::Uniform, ty, Meaning::Uniform)
}

impl BuiltInVariable {
    const fn array(self, length: Length) -> Self {
        BuiltInVariable { length: Some(length), ..self }
    }

    pub fn exists_in(&self, stage: Stage) -> bool {
        self.stages.contains(stage)
    }
}

/// The rows of `VARIABLES` that are also the members of `gl_PerVertex`.
pub const VERTEX_MEMBERS: Range<usize> = 0..4;

#[rustfmt::skip]
pub static VARIABLES: &[BuiltInVariable] = {
    use BuiltIn as B;
    use Capability as C;
    use Meaning::{Located, System};
    &[
        row("gl_Position", LAST, Out, VEC4, core(B::Position)),
        row("gl_PointSize", LAST, Out, FLOAT, core(B::PointSize)),
        row("gl_ClipDistance", LAST, Out, FLOAT, System(B::ClipDistance, C::ClipDistance)).array(Length::Open),
        row("gl_CullDistance", LAST, Out, FLOAT, System(B::CullDistance, C::CullDistance)).array(Length::Open),
        row("gl_VertexIndex", VERTEX, In, INT, core(B::VertexIndex)),
        row("gl_InstanceIndex", VERTEX, In, INT, core(B::InstanceIndex)),
        row("gl_BaseVertex", VERTEX, In, INT, System(B::BaseVertex, C::DrawParameters)),
        row("gl_BaseInstance", VERTEX, In, INT, System(B::BaseInstance, C::DrawParameters)),
        row("gl_DrawID", VERTEX, In, INT, System(B::DrawIndex, C::DrawParameters)),
        row("gl_Layer", SINGLE, Out, INT, System(B::Layer, C::ShaderLayer)),
        row("gl_ViewportIndex", SINGLE, Out, INT, System(B::ViewportIndex, C::ShaderViewportIndex)),
        row("gl_PrimitiveShadingRateEXT", VERTEX.or(GEOMETRY), Out, INT,
            System(B::PrimitiveShadingRateKHR, C::FragmentShadingRateKHR)),
        row("gl_ViewIndex", GRAPHICS, In, INT, System(B::ViewIndex, C::MultiView)),

        row("gl_in", TESSELLATION.or(GEOMETRY), In, Type::Void, Meaning::Vertices),
        row("gl_out", CONTROL, Out, Type::Void, Meaning::Vertices),
        row("gl_InvocationID", CONTROL.or(GEOMETRY), In, INT, core(B::InvocationId)),
        row("gl_PatchVerticesIn", TESSELLATION, In, INT, core(B::PatchVertices)),
        row("gl_PrimitiveID", TESSELLATION, In, INT, core(B::PrimitiveId)),
        row("gl_TessLevelOuter", CONTROL, Out, FLOAT, core(B::TessLevelOuter)).array(Length::Fixed(4)),
        row("gl_TessLevelInner", CONTROL, Out, FLOAT, core(B::TessLevelInner)).array(Length::Fixed(2)),
        row("gl_TessLevelOuter", EVALUATION, In, FLOAT, core(B::TessLevelOuter)).array(Length::Fixed(4)),
        row("gl_TessLevelInner", EVALUATION, In, FLOAT, core(B::TessLevelInner)).array(Length::Fixed(2)),
        row("gl_TessCoord", EVALUATION, In, VEC3, core(B::TessCoord)),
        row("gl_PrimitiveIDIn", GEOMETRY, In, INT, core(B::PrimitiveId)),
        row("gl_PrimitiveID", GEOMETRY, Out, INT, core(B::PrimitiveId)),
        row("gl_Layer", GEOMETRY, Out, INT, core(B::Layer)),
        row("gl_ViewportIndex", GEOMETRY, Out, INT, System(B::ViewportIndex, C::MultiViewport)),

        row("gl_FragCoord", FRAGMENT, In, VEC4, core(B::FragCoord)),
        row("gl_FrontFacing", FRAGMENT, In, Type::BOOL, core(B::FrontFacing)),
        row("gl_PointCoord", FRAGMENT, In, VEC2, core(B::PointCoord)),
        row("gl_FragDepth", FRAGMENT, Out, FLOAT, core(B::FragDepth)),
        row("gl_HelperInvocation", FRAGMENT, In, Type::BOOL, core(B::HelperInvocation)),
        row("gl_ClipDistance", FRAGMENT, In, FLOAT, System(B::ClipDistance, C::ClipDistance)).array(Length::Open),
        row("gl_CullDistance", FRAGMENT, In, FLOAT, System(B::CullDistance, C::CullDistance)).array(Length::Open),
        row("gl_PrimitiveID", FRAGMENT, In, INT, System(B::PrimitiveId, C::Geometry)),
        row("gl_Layer", FRAGMENT, In, INT, System(B::Layer, C::Geometry)),
        row("gl_ViewportIndex", FRAGMENT, In, INT, System(B::ViewportIndex, C::MultiViewport)),
        row("gl_SampleID", FRAGMENT, In, INT, System(B::SampleId, C::SampleRateShading)),
        row("gl_SamplePosition", FRAGMENT, In, VEC2, System(B::SamplePosition, C::SampleRateShading)),
        row("gl_SampleMaskIn", FRAGMENT, In, INT, core(B::SampleMask)).array(Length::Fixed(1)),
        row("gl_SampleMask", FRAGMENT, Out, INT, core(B::SampleMask)).array(Length::Fixed(1)),
        row("gl_FragStencilRefARB", FRAGMENT, Out, INT, System(B::FragStencilRefEXT, C::StencilExportEXT)),
        row("gl_ShadingRateEXT", FRAGMENT, In, INT, System(B::ShadingRateKHR, C::FragmentShadingRateKHR)),
        row("gl_BaryCoordEXT", FRAGMENT, In, VEC3, System(B::BaryCoordKHR, C::FragmentBarycentricKHR)),
        row("gl_BaryCoordNoPerspEXT", FRAGMENT, In, VEC3, System(B::BaryCoordNoPerspKHR, C::FragmentBarycentricKHR)),
        row("gl_BaryCoordNoPerspAMD", FRAGMENT, In, VEC2, core(B::BaryCoordNoPerspAMD)),
        row("gl_BaryCoordNoPerspCentroidAMD", FRAGMENT, In, VEC2, core(B::BaryCoordNoPerspCentroidAMD)),
        row("gl_BaryCoordNoPerspSampleAMD", FRAGMENT, In, VEC2, core(B::BaryCoordNoPerspSampleAMD)),
        row("gl_BaryCoordSmoothAMD", FRAGMENT, In, VEC2, core(B::BaryCoordSmoothAMD)),
        row("gl_BaryCoordSmoothCentroidAMD", FRAGMENT, In, VEC2, core(B::BaryCoordSmoothCentroidAMD)),
        row("gl_BaryCoordSmoothSampleAMD", FRAGMENT, In, VEC2, core(B::BaryCoordSmoothSampleAMD)),
        row("gl_BaryCoordPullModelAMD", FRAGMENT, In, VEC3, core(B::BaryCoordPullModelAMD)),

        row("gl_GlobalInvocationID", COMPUTE, In, UVEC3, core(B::GlobalInvocationId)),
        row("gl_LocalInvocationID", COMPUTE, In, UVEC3, core(B::LocalInvocationId)),
        row("gl_LocalInvocationIndex", COMPUTE, In, UINT, core(B::LocalInvocationIndex)),
        row("gl_WorkGroupID", COMPUTE, In, UVEC3, core(B::WorkgroupId)),
        row("gl_NumWorkGroups", COMPUTE, In, UVEC3, core(B::NumWorkgroups)),
        row("gl_NumSubgroups", COMPUTE, In, UINT, System(B::NumSubgroups, C::GroupNonUniform)),
        row("gl_SubgroupID", COMPUTE, In, UINT, System(B::SubgroupId, C::GroupNonUniform)),

        row("gl_DeviceIndex", ALL, In, INT, System(B::DeviceIndex, C::DeviceGroup)),
        row("gl_SubgroupSize", ALL, In, UINT, System(B::SubgroupSize, C::GroupNonUniform)),
        row("gl_SubgroupInvocationID", ALL, In, UINT, System(B::SubgroupLocalInvocationId, C::GroupNonUniform)),
        row("gl_SubgroupEqMask", ALL, In, UVEC4, System(B::SubgroupEqMask, C::GroupNonUniformBallot)),
        row("gl_SubgroupGeMask", ALL, In, UVEC4, System(B::SubgroupGeMask, C::GroupNonUniformBallot)),
        row("gl_SubgroupGtMask", ALL, In, UVEC4, System(B::SubgroupGtMask, C::GroupNonUniformBallot)),
        row("gl_SubgroupLeMask", ALL, In, UVEC4, System(B::SubgroupLeMask, C::GroupNonUniformBallot)),
        row("gl_SubgroupLtMask", ALL, In, UVEC4, System(B::SubgroupLtMask, C::GroupNonUniformBallot)),

        row("gl_FragColor", FRAGMENT, Out, VEC4, Located(0)),
        row("gl_FragData", FRAGMENT, Out, VEC4, Located(0)).array(Length::Open),
        row("gl_Vertex", VERTEX, In, VEC4, Located(0)),
        row("gl_Normal", VERTEX, In, VEC3, Located(2)),
        row("gl_Color", VERTEX, In, VEC4, Located(3)),
        row("gl_SecondaryColor", VERTEX, In, VEC4, Located(4)),
        row("gl_FogCoord", VERTEX, In, FLOAT, Located(5)),
        row("gl_MultiTexCoord0", VERTEX, In, VEC4, Located(8)),
        row("gl_MultiTexCoord1", VERTEX, In, VEC4, Located(9)),
        row("gl_MultiTexCoord2", VERTEX, In, VEC4, Located(10)),
        row("gl_MultiTexCoord3", VERTEX, In, VEC4, Located(11)),
        row("gl_MultiTexCoord4", VERTEX, In, VEC4, Located(12)),
        row("gl_MultiTexCoord5", VERTEX, In, VEC4, Located(13)),
        row("gl_MultiTexCoord6", VERTEX, In, VEC4, Located(14)),
        row("gl_MultiTexCoord7", VERTEX, In, VEC4, Located(15)),
        row("gl_FrontColor", VERTEX, Out, VEC4, Located(0)),
        row("gl_Color", FRAGMENT, In, VEC4, Located(0)),
        row("gl_FrontSecondaryColor", VERTEX, Out, VEC4, Located(1)),
        row("gl_SecondaryColor", FRAGMENT, In, VEC4, Located(1)),
        row("gl_FogFragCoord", VERTEX, Out, FLOAT, Located(2)),
        row("gl_FogFragCoord", FRAGMENT, In, FLOAT, Located(2)),
        row("gl_BackColor", VERTEX, Out, VEC4, Located(3)),
        row("gl_BackSecondaryColor", VERTEX, Out, VEC4, Located(4)),
        row("gl_ClipVertex", VERTEX, Out, VEC4, Located(5)),
        row("gl_TexCoord", VERTEX, Out, VEC4, Located(6)).array(Length::Open),
        row("gl_TexCoord", FRAGMENT, In, VEC4, Located(6)).array(Length::Open),
        uniform("gl_ModelViewMatrix", MAT4),
        uniform("gl_ProjectionMatrix", MAT4),
        uniform("gl_ModelViewProjectionMatrix", MAT4),
        uniform("gl_ModelViewMatrixInverse", MAT4),
        uniform("gl_ProjectionMatrixInverse", MAT4),
        uniform("gl_ModelViewProjectionMatrixInverse", MAT4),
        uniform("gl_ModelViewMatrixTranspose", MAT4),
        uniform("gl_ModelViewMatrixInverseTranspose", MAT4),
        uniform("gl_ProjectionMatrixTranspose", MAT4),
        uniform("gl_ProjectionMatrixInverseTranspose", MAT4),
        uniform("gl_ModelViewProjectionMatrixTranspose", MAT4),
        uniform("gl_ModelViewProjectionMatrixInverseTranspose", MAT4),
        uniform("gl_TextureMatrixInverse", MAT4).array(Length::Fixed(8)),
        uniform("gl_TextureMatrixTranspose", MAT4).array(Length::Fixed(8)),
        uniform("gl_TextureMatrixInverseTranspose", MAT4).array(Length::Fixed(8)),
        uniform("gl_NormalMatrix", Type::matrix(F32, 3, 3)),
        uniform("gl_TextureMatrix", MAT4).array(Length::Fixed(8)),
        uniform("gl_ClipPlane", VEC4).array(Length::Fixed(8)),
        uniform("gl_NormalScale", FLOAT),
        uniform("gl_NumSamples", INT),
    ]
};

pub static SHADERTOY: &[BuiltInVariable] = &[
    uniform("iResolution", VEC3),
    uniform("iTime", FLOAT),
    uniform("iTimeDelta", FLOAT),
    uniform("iFrame", Type::scalar(I32)),
    uniform("iFrameRate", FLOAT),
    uniform("iMouse", VEC4),
    uniform("iDate", VEC4),
    uniform("iSampleRate", FLOAT),
    uniform("iChannelTime", FLOAT).array(Length::Fixed(4)),
    uniform("iChannelResolution", VEC3).array(Length::Fixed(4)),
    uniform("iChannel0", SAMPLER_2D),
    uniform("iChannel1", SAMPLER_2D),
    uniform("iChannel2", SAMPLER_2D),
    uniform("iChannel3", SAMPLER_2D),
];

/// The variable that an older or vendor's name stands for.
pub fn modern_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "gl_VertexID" => "gl_VertexIndex",
        "gl_InstanceID" | "gl_InstanceIDARB" | "gl_InstanceIDEXT" => "gl_InstanceIndex",
        "gl_BaseVertexARB" => "gl_BaseVertex",
        "gl_BaseInstanceARB" => "gl_BaseInstance",
        "gl_DrawIDARB" => "gl_DrawID",
        "gl_FragDepthEXT" => "gl_FragDepth",
        "gl_BaryCoordNV" => "gl_BaryCoordEXT",
        "gl_BaryCoordNoPerspNV" => "gl_BaryCoordNoPerspEXT",
        "gl_SubGroupSizeARB" => "gl_SubgroupSize",
        "gl_SubGroupInvocationARB" => "gl_SubgroupInvocationID",
        "gl_SubGroupEqMaskARB" => "gl_SubgroupEqMask",
        "gl_SubGroupGeMaskARB" => "gl_SubgroupGeMask",
        "gl_SubGroupGtMaskARB" => "gl_SubgroupGtMask",
        "gl_SubGroupLeMaskARB" => "gl_SubgroupLeMask",
        "gl_SubGroupLtMaskARB" => "gl_SubgroupLtMask",
        "iGlobalTime" => "iTime",
        _ => return None,
    })
}

/// How many clip distances, colour targets and texture coordinates there are.
pub const MAX_BUILT_IN_LENGTH: u32 = 8;
