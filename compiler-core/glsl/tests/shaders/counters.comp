#version 430
// OpenGL 4: no sets, loose uniforms and an atomic counter.
layout(local_size_x = 64) in;
layout(binding = 0) uniform atomic_uint used;
uniform float threshold;
buffer Values { float values[]; };
shared float tile[gl_WorkGroupSize.x];

void main() {
    tile[gl_LocalInvocationIndex] = values[gl_GlobalInvocationID.x];
    barrier();
    if (tile[63u - gl_LocalInvocationIndex] > threshold) values[atomicCounterIncrement(used)] = 1.0;
}
