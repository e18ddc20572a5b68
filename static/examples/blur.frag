#version 450

// A texture read takes hundreds of cycles, so the
// compiler starts many at once, and each needs
// registers to land in. Click an s_waitcnt to see the
// loads that it waits for. Then sweep the define
// RADIUS over 1..4.

#ifndef RADIUS
#define RADIUS 2
#endif

layout(binding = 0) uniform sampler2D image;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int y = -RADIUS; y <= RADIUS; y++) {
        for (int x = -RADIUS; x <= RADIUS; x++) {
            float weight = exp2(-0.25 * (x * x + y * y));
            vec2 place = uv + 0.01 * vec2(x, y);
            vec4 texel = texture(image, place);
            sum += weight * texel;
            total += weight;
        }
    }
    color = sum / total;
}
