#version 450

// One triangle that covers the screen. Compare gfx900
// with gfx1100: the source is tiny, so what differs is
// each generation's plumbing.

layout(location = 0) out vec2 uv;

void main() {
    int corner = gl_VertexIndex;
    uv = 2.0 * vec2(corner & 1, corner >> 1);
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}
