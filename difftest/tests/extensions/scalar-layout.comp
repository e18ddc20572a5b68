#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
struct Record { u8vec3 bytes; f16vec3 halves; vec3 floats; dvec3 doubles; i16vec3 shorts; int64_t wide; };
layout(scalar, binding = 0) readonly buffer In { Record given[8]; };
layout(scalar, binding = 1) writeonly buffer Out { Record made[8]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    Record sum = given[i];
    [[unroll]] for (int k = 0; k < 3; k++) sum.bytes = sum.bytes.yzx * uint8_t(7) + given[k].bytes;
    [[dont_unroll]] for (int k = 0; k < 3; k++) sum.shorts = sum.shorts.zxy * -90s + given[k].shorts;
    [[flatten]] if (i % 2 == 0) sum.halves = sum.halves.zyx * 2.0hf;
    [[dont_flatten]] if (i % 3 == 0) sum.floats += given[7 - i].floats;
    sum.doubles *= sum.floats;
    sum.wide = (sum.wide + i) * 0x123456789l;
    made[i] = sum;
}
