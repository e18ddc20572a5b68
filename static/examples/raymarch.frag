#version 450

// Pixels leave this loop at different steps. The wave
// tracks them in the exec mask, and runs until its
// slowest pixel is done. Open Graph to see the loop.

layout(push_constant) uniform Frame {
    vec2 resolution;
    float time;
};

layout(location = 0) out vec4 color;

const int MAX_STEPS = 96;

float smooth_union(float a, float b, float radius) {
    float blend = max(radius - abs(a - b), 0.0) / radius;
    return min(a, b) - 0.25 * radius * blend * blend;
}

float scene(vec3 p) {
    vec3 centre = vec3(0.0, 0.6 * sin(time), 0.0);
    float ball = length(p - centre) - 0.5;
    float ring = length(vec2(length(p.xz) - 0.9, p.y));
    return smooth_union(ball, ring - 0.15, 0.4);
}

void main() {
    vec2 screen = resolution - 2.0 * gl_FragCoord.xy;
    vec3 ray = normalize(vec3(screen / resolution.y, 1.8));
    vec3 eye = vec3(0.0, 0.4, -3.0);

    float travelled = 0.0;
    int steps = 0;
    for (; steps < MAX_STEPS; steps++) {
        float gap = scene(eye + travelled * ray);
        if (gap < 0.001 || travelled > 8.0) {
            break;
        }
        travelled += gap;
    }

    float glow = sqrt(float(steps) / float(MAX_STEPS));
    color = vec4(glow * vec3(1.0, 0.55, 0.2), 1.0);
}
