#version 450

// A double takes two registers, and most GPUs work on
// it at a small fraction of their speed. Pin the
// result, change REAL to float, and compare the
// inverse throughput.

#ifndef REAL
#define REAL double
#endif

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    REAL cx = REAL(uv.x) * 2.6 - 2.0;
    REAL cy = REAL(uv.y) * 2.6 - 1.3;

    REAL x = 0.0, y = 0.0;
    int steps = 0;
    for (; steps < 48 && x * x + y * y < 4; steps++) {
        REAL next_x = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next_x;
    }

    vec3 hue = cos(0.2 * steps + vec3(3.0, 3.6, 4.2));
    color = vec4(steps < 48 ? 0.5 + 0.5 * hue : vec3(0), 1);
}
