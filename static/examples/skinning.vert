#version 450

// The camera is the same for every vertex, so it
// arrives in scalar registers. The joints differ from
// vertex to vertex, so their matrices fill vector
// registers.

layout(binding = 0) uniform Camera {
    mat4 view_projection;
    vec3 eye;
};

layout(binding = 1, std430) readonly buffer Skeleton {
    mat3x4 joints[];
};

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 joint_index;
layout(location = 3) in vec4 joint_weight;

layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec3 to_eye;

void main() {
    mat3x4 skin = mat3x4(0.0);
    for (int i = 0; i < 4; i++) {
        skin += joints[joint_index[i]] * joint_weight[i];
    }

    vec3 world = vec4(position, 1.0) * skin;
    world_normal = normalize(vec4(normal, 0.0) * skin);
    to_eye = eye - world;
    gl_Position = view_projection * vec4(world, 1.0);
}
