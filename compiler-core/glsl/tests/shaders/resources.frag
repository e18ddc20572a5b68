#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_KHR_shader_subgroup_clustered : require
// Textures, images, references and varyings of every kind.
layout(binding = 0) uniform sampler2D color;
layout(binding = 1) uniform texture2D textures[];
layout(binding = 2) uniform samplerShadow compare;
layout(binding = 3) uniform samplerCubeArrayShadow cubes;
layout(binding = 4) uniform usamplerBuffer table;
layout(binding = 5, r32ui) uniform uimage2D counts;
layout(binding = 6, rgba8) uniform readonly image2D bytes;
layout(binding = 7, rgba16f) uniform readonly image2D halves;
layout(binding = 8, input_attachment_index = 1) uniform subpassInputMS previous;

layout(buffer_reference, buffer_reference_align = 8, scalar) buffer Node { Node next; vec3 value; };
layout(push_constant) uniform Constants { Node head; layout(offset = 16) mat4 transform; };

layout(location = 0) in Varyings { vec4 position; flat int material; layout(location = 5) sample vec2 uv; } fragment;
layout(location = 0, index = 1) out vec4 blend;
layout(location = 0) out vec4 result;

vec4 corner(readonly image2D image) { return vec4(imageSize(image), 0, 0); }

void main() {
    vec2 uv = interpolateAtOffset(fragment.uv, vec2(0.25)).yx;
    result = texture(color, uv, 1.0) + textureProjLodOffset(color, fragment.position, 2.0, ivec2(1, -1));
    result += textureGatherOffset(color, uv, ivec2(fragment.material), 2) + textureGrad(color, uv, dFdx(uv), dFdyFine(uv));
    result.x += texture(sampler2DShadow(textures[nonuniformEXT(fragment.material)], compare), uv.x > 0.0 ? uv.xyy / uv.y : vec3(0));
    result.y += texture(cubes, fragment.position, 0.5) + texelFetch(table, textureSize(color, 0).x).x;
    result += corner(bytes) + corner(halves) + imageLoad(bytes, ivec2(uv)) + subpassLoad(previous, gl_SampleID);
    if (!sparseTexelsResidentARB(sparseTextureARB(color, uv, blend))) demote;
    if (imageAtomicAdd(counts, ivec2(gl_FragCoord.xy), 1u) > 8u) discard;
    Node node = head + 1;
    for (int i = 0; i < 4; i++, node = node.next) result.xyz += node.value;
    result = subgroupClusteredAdd(transform * result, 4u);
    gl_FragDepth = result.w;
}
