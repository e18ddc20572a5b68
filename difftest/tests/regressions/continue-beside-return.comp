#version 450
// groups: [1, 1, 2]
layout(local_size_x = 128, local_size_y = 1, local_size_z = 1) in;
struct Slot { uvec4 vector; uint words[4]; };
layout(std430, binding = 0) buffer Results { uint totals[8]; Slot slots[]; };
layout(std430, binding = 1) readonly buffer Inputs { uint words[64]; uvec4 rows[7]; uvec4 vector; } inputs;
uint me;
uint[20] v12 = uint[20](0x10000u, 0xffffffu, 0x8444aa4au, 0x40000u, 9u, 256u, 128u, 5u, 0xffffffffu, 0x80000u, 0x10000u, 2u, 0x10a510fbu, 0xd8e3a588u, 0x7fffu, 9u, 4u, 0x7531e53au, 64u, 32u);

uint f1(int v16) {
    uint v17 = 0u;
    do {
        if ((v12[1] < 0xaddfa60bu)) {
            continue;
        }
        return 1u;
    } while (++v17 < 1u);
    return 1u;
}

void main() {
    me = (gl_WorkGroupID.x + gl_WorkGroupID.y + gl_WorkGroupID.z) * 128u + gl_LocalInvocationIndex;
    uint v22 = 1u;
    v22 = f1(1);
}
// results: ["37ba8172aa7c03d8e86d116b0a620fb319c981c1","37ba8172aa7c03d8e86d116b0a620fb319c981c1"]
