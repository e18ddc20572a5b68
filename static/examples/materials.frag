#version 450
#extension GL_EXT_nonuniform_qualifier : require

// A texture's descriptor sits in scalar registers, one
// for the whole wave. When lanes want different
// textures, the code loops over them. Remove
// nonuniformEXT: the code gets shorter, and the
// picture goes wrong.

layout(binding = 0) uniform sampler2D maps[4];

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float ring = 14.0 * length(uv - 0.5);
    uint index = uint(ring) & 3u;
    color = textureLod(maps[nonuniformEXT(index)], uv, 0);
    color.rgb *= 1.0 - 0.5 * fract(ring);
}
