#version 450

// A luminance histogram for auto-exposure. A workgroup
// counts with atomics in LDS (the ds_ instructions),
// then adds each of its bins to memory once.

layout(local_size_x = 16, local_size_y = 16) in;

const uint BINS = 256;
const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);

layout(push_constant) uniform Range {
    float darkest_stop;
    float bins_per_stop;
};

layout(binding = 0, rgba16f) readonly uniform image2D frame;
layout(binding = 1) buffer Totals { uint totals[BINS]; };

shared uint counts[BINS];

uint bin_of(vec3 color) {
    float stop = log2(max(dot(color, LUMA), 1e-6));
    float bin = (stop - darkest_stop) * bins_per_stop;
    return uint(clamp(bin, 0.0, float(BINS - 1)));
}

void main() {
    uint own_bin = gl_LocalInvocationIndex;
    counts[own_bin] = 0;
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(frame)))) {
        vec3 color = imageLoad(frame, pixel).rgb;
        atomicAdd(counts[bin_of(color)], 1u);
    }
    barrier();

    if (counts[own_bin] != 0) {
        atomicAdd(totals[own_bin], counts[own_bin]);
    }
}
