#version 460
layout(binding = 0) uniform usampler2D counts;
layout(binding = 1) uniform isampler2DArray layers;
layout(location = 0) out uvec4 plain;
layout(location = 1) out ivec4 moved;

void main() {
    vec2 uv = gl_FragCoord.xy / 16.0;
    plain = textureGather(counts, uv, 1);
    moved = textureGatherOffset(layers, vec3(uv, 1), ivec2(1, -1));
}
