//! The built-in constants: scopes, semantics, shading rates and limits.

/// The components of a built-in `int` or `ivec3` constant. The limits are those of a typical desktop driver.
pub fn named(name: &str) -> Option<&'static [i32]> {
    Some(match name.strip_prefix("gl_")? {
        "SemanticsRelaxed"
        | "StorageSemanticsNone"
        | "MaxVertexImageUniforms"
        | "MaxTessControlImageUniforms"
        | "MaxTessEvaluationImageUniforms"
        | "MaxGeometryImageUniforms"
        | "MaxVertexAtomicCounters"
        | "MaxTessControlAtomicCounters"
        | "MaxTessEvaluationAtomicCounters"
        | "MaxGeometryAtomicCounters"
        | "MaxImageSamples"
        | "MaxVertexAtomicCounterBuffers"
        | "MaxTessControlAtomicCounterBuffers"
        | "MaxTessEvaluationAtomicCounterBuffers"
        | "MaxGeometryAtomicCounterBuffers" => &[0],
        "ScopeDevice"
        | "ShadingRateFlag2VerticalPixelsEXT"
        | "MaxAtomicCounterBindings"
        | "MaxFragmentAtomicCounterBuffers"
        | "MaxCombinedAtomicCounterBuffers"
        | "MaxDualSourceDrawBuffersEXT" => &[1],
        "ScopeWorkgroup" | "SemanticsAcquire" | "ShadingRateFlag4VerticalPixelsEXT" => &[2],
        "ScopeSubgroup" => &[3],
        "ScopeInvocation"
        | "SemanticsRelease"
        | "ShadingRateFlag2HorizontalPixelsEXT"
        | "MaxSamples"
        | "MaxVertexStreams"
        | "MaxTransformFeedbackBuffers" => &[4],
        "ScopeQueueFamily" => &[5],
        "SemanticsAcquireRelease" | "ShadingRateFlag4HorizontalPixelsEXT" => &[8],
        "StorageSemanticsBuffer" => &[0x40],
        "StorageSemanticsShared" => &[0x100],
        "StorageSemanticsImage" => &[0x800],
        "StorageSemanticsOutput" => &[0x1000],
        "SemanticsMakeAvailable" => &[0x2000],
        "SemanticsMakeVisible" => &[0x4000],
        "SemanticsVolatile" => &[0x8000],
        "MinProgramTexelOffset" => &[-8],
        "MaxProgramTexelOffset" => &[7],
        "MaxClipPlanes" => &[6],
        "MaxDrawBuffers"
        | "MaxLights"
        | "MaxTextureCoords"
        | "MaxClipDistances"
        | "MaxCullDistances"
        | "MaxCombinedClipAndCullDistances"
        | "MaxVaryingVectors"
        | "MaxImageUnits"
        | "MaxComputeImageUniforms"
        | "MaxFragmentImageUniforms"
        | "MaxComputeAtomicCounterBuffers"
        | "MaxCombinedImageUnitsAndFragmentOutputs"
        | "MaxInputAttachments"
        | "MaxCombinedImageUniforms"
        | "MaxComputeAtomicCounters"
        | "MaxFragmentAtomicCounters"
        | "MaxCombinedAtomicCounters" => &[8],
        "MaxFragmentInputVectors" => &[15],
        "MaxVertexOutputVectors"
        | "MaxFragmentUniformVectors"
        | "MaxComputeTextureImageUnits"
        | "MaxViewports"
        | "MaxCombinedShaderOutputResources"
        | "MaxTessControlTextureImageUnits"
        | "MaxTessEvaluationTextureImageUnits"
        | "MaxGeometryTextureImageUnits" => &[16],
        "MaxTextureUnits"
        | "MaxTextureImageUnits"
        | "MaxVertexTextureImageUnits"
        | "MaxPatchVertices"
        | "MaxAtomicCounterBufferSize" => &[32],
        "MaxVaryingComponents" => &[60],
        "MaxVertexAttribs"
        | "MaxVaryingFloats"
        | "MaxVertexOutputComponents"
        | "MaxTessGenLevel"
        | "MaxGeometryInputComponents"
        | "MaxGeometryVaryingComponents"
        | "MaxTransformFeedbackInterleavedComponents" => &[64],
        "MaxCombinedTextureImageUnits" => &[80],
        "MaxVertexUniformVectors"
        | "MaxFragmentInputComponents"
        | "MaxTessControlInputComponents"
        | "MaxTessControlOutputComponents"
        | "MaxTessEvaluationInputComponents"
        | "MaxTessEvaluationOutputComponents"
        | "MaxGeometryOutputComponents" => &[128],
        "MaxTessPatchComponents" => &[120],
        "MaxGeometryOutputVertices" => &[256],
        "MaxComputeUniformComponents"
        | "MaxTessControlUniformComponents"
        | "MaxTessEvaluationUniformComponents"
        | "MaxGeometryUniformComponents"
        | "MaxGeometryTotalOutputComponents" => &[1024],
        "MaxVertexUniformComponents" | "MaxFragmentUniformComponents" | "MaxTessControlTotalOutputComponents" => {
            &[4096]
        }
        "MaxComputeWorkGroupCount" => &[65535, 65535, 65535],
        "MaxComputeWorkGroupSize" => &[1024, 1024, 64],
        _ => return None,
    })
}
