#version 450

// Registers have no addresses, so a large array that
// each lane indexes differently lives in scratch
// memory. Pin the result, then set SECTORS to 4 and
// watch the scratch go.

#ifndef SECTORS
#define SECTORS 128
#endif

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Count the visits of a wandering point to each sector.
    float visits[SECTORS];
    for (int i = 0; i < SECTORS; i++) {
        visits[i] = 0.0;
    }

    vec2 p = 2.0 * uv - 1.0;
    float most = 0.0;
    for (int i = 0; i < 40; i++) {
        p = mat2(0.87, 0.49, -0.49, 0.87) * abs(p) - 0.21;
        int sector = int(abs(p.x) * 9) & (SECTORS - 1);
        visits[sector] += 1.0;
        most = max(most, visits[sector]);
    }
    vec3 hue = cos(0.3 * most + vec3(2, 3, 4));
    color = vec4(0.5 + 0.5 * hue, 1.0);
}
