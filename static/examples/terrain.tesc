#version 450

// The vertex stage's outputs arrive through LDS, and the
// tessellation levels leave through a ring in memory.

layout(vertices = 4) out;

layout(location = 0) in vec2 ground[];
layout(location = 0) out vec2 corners[];

void main() {
    int own = gl_InvocationID;
    corners[own] = ground[own];

    vec2 middle = 0.5 * (ground[own] + ground[(own + 3) & 3]);
    gl_TessLevelOuter[own] = clamp(64.0 / length(middle), 1, 32);
    if (own < 2) {
        gl_TessLevelInner[own] = 8.0;
    }
}
