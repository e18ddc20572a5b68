#version 460
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { uint seeds[32]; };
layout(binding = 1) writeonly buffer Out { int results[32][10]; };

void main() {
    uint i = gl_LocalInvocationIndex, a = (seeds[i] + 4 * i) * 0x9e3779b9u, b = a * 0x85ebca6bu + 7;
    int nearly_full = i % 2 == 0 ? 0x7ffff000 : -0x7ffff000;
    results[i] = int[](
        int(dotPacked4x8EXT(a, b)), dotPacked4x8EXT(int(a), int(b)), dotPacked4x8EXT(int(a), b),
        dotPacked4x8EXT(a, int(b)), int(dotPacked4x8AccSatEXT(a, b, 0xffff0000u)),
        dotPacked4x8AccSatEXT(int(a), int(b), nearly_full), dotPacked4x8AccSatEXT(int(a), b, nearly_full),
        dotEXT(unpack8(int(a)), unpack8(int(b))), int(dotEXT(unpack16(a), unpack16(b))),
        dotAccSatEXT(unpack8(int(a)), unpack8(b), nearly_full));
}
