#version 450
// groups: [1, 1, 2]
layout(local_size_x = 64, local_size_y = 1, local_size_z = 1) in;
struct Slot { uvec4 vector; uint words[4]; };
layout(std430, binding = 0) buffer Results { uint totals[8]; Slot slots[]; };
layout(std430, binding = 1) readonly buffer Inputs { uint words[64]; uvec4 rows[7]; uvec4 vector; } inputs;
uint me;
float v17 = (-1.75);

void main() {
    me = (gl_WorkGroupID.x + gl_WorkGroupID.y + gl_WorkGroupID.z) * 64u + gl_LocalInvocationIndex;
    uint v18 = gl_LocalInvocationID.x;
    v17 = clamp((1.0) - (float((v18 >> 8u) & 255u) / 4.0), -64.0, 64.0);
    slots[me].vector[0] = uint(int(v17 * 4.0));
}
// results: ["a324b72eb2e77a7bdbafb6af74dea6a4d138e931","a324b72eb2e77a7bdbafb6af74dea6a4d138e931"]
