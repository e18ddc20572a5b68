#version 450

// The vertex stage's outputs arrive through LDS, and
// the tessellation levels leave through a ring in
// memory.

layout(vertices = 4) out;

layout(location = 0) in vec2 ground[];
layout(location = 0) out vec2 corners[];

void main() {
    int own = gl_InvocationID;
    corners[gl_InvocationID] = ground[own];

    vec2 edge = ground[own] + ground[(own + 3) & 3];
    gl_TessLevelOuter[own] = 128.0 / length(edge);
    if (own < 2) {
        gl_TessLevelInner[own] = 8.0;
    }
}
