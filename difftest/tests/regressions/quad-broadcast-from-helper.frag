#version 450
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) flat in uvec4 flatWords;
layout(location = 0) out uvec4 colour;
layout(std430, binding = 0) buffer Results { uint totals[8]; };

void main() {
    uint me = uint(gl_FragCoord.x) + 16u * uint(gl_FragCoord.y) + 1u;
    for (uint lane = 0u; lane < 4u; lane++) {
        colour[lane] = subgroupQuadBroadcast(me, lane);
    }
}
// results: ["a5bd208997e97d4a0c644bbf289fbcdda3345ea2","a5bd208997e97d4a0c644bbf289fbcdda3345ea2"]
