#version 450

// This runs for each vertex that the tessellator
// makes. No later stage reads `slope`, so linking
// removes its code: untick "Link stages" to see it
// come back.

layout(quads) in;

layout(binding = 0) uniform Camera { mat4 camera; };

layout(location = 0) in vec2 corners[];
layout(location = 0) out float height;
layout(location = 1) out vec2 slope;

void main() {
    vec2 t = gl_TessCoord.xy;
    vec2 near = mix(corners[0], corners[1], t.x);
    vec2 far = mix(corners[3], corners[2], t.x);
    vec2 p = mix(near, far, t.y);

    height = sin(p.x) * sin(p.y);
    slope = cos(p) * sin(p.yx);
    gl_Position = camera * vec4(p / 16.0, height, 1.0);
}
