#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

// Two 16-bit floats fit a register, and from gfx9 on a
// v_pk_ instruction works on both. Pin the result and
// change VEC to vec4, or compare with gfx803.

#ifndef VEC
#define VEC f16vec4
#endif

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Four lights, one in each component.
    VEC x = VEC(uv.x) - VEC(0.3, 0.7, 0.5, 0.5);
    VEC y = VEC(uv.y) - VEC(0.35, 0.35, 0.7, 0.5);
    VEC squared = x * x + y * y;

    // Each is a stack of ever narrower glows.
    VEC light = VEC(0.0);
    for (int i = 1; i <= 12; i++) {
        VEC glow = VEC(1.0) - VEC(5 * i) * squared;
        glow = max(glow, VEC(0.0));
        light += glow * glow;
    }
    color = vec4(0.1 * vec3(light.rgb + light.a), 1.0);
}
