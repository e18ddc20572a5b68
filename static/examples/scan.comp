#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

// The lanes of a wave can read each other's registers,
// so a running sum needs no memory until it crosses
// waves. Open Compare, and put wave32 beside wave64.

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Sums {
    uint sums[];
};

shared uint carry;

void main() {
    uint n = gl_LocalInvocationIndex;
    // The odd numbers add up to the squares.
    uint sum = subgroupInclusiveAdd(2u * n + 1u);

    if (gl_NumSubgroups > 1u) {
        if (n == gl_SubgroupSize - 1u) carry = sum;
        barrier();
        if (gl_SubgroupID == 1u) sum += carry;
    }
    sums[gl_GlobalInvocationID.x] = sum;
}
