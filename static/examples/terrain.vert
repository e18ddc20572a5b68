#version 450

// These four tabs are linked into one pipeline, but
// the GPU runs fewer programs: from gfx9 on, this
// stage is merged into the next. Pick each hardware
// stage above the listing, then try gfx803.

layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 ground;

void main() {
    ground = 16.0 * corner;
}
