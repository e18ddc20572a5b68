#version 450

// Edit anything: the machine code follows as you type.
// Point at a line to find its instructions, and click
// an instruction to learn what it does.

layout(binding = 0) uniform Scene {
    vec3 to_sun;
    float roughness;
};
layout(binding = 1) uniform sampler2D albedo_map;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 to_eye;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

// The GGX distribution of microfacet normals.
float ggx(float n_dot_h) {
    float a2 = roughness * roughness;
    float d = n_dot_h * n_dot_h * (a2 - 1.0) + 1.0;
    return a2 / (3.14159265 * d * d);
}

void main() {
    vec4 albedo = texture(albedo_map, uv);
    vec3 n = normalize(normal);
    vec3 h = normalize(normalize(to_eye) + to_sun);

    float diffuse = clamp(dot(n, to_sun), 0.0, 1.0);
    float shine = 0.04 * ggx(max(dot(n, h), 0.0));

    vec3 lit = (albedo.rgb + shine) * diffuse;
    color = vec4(lit + 0.2 * albedo.rgb, albedo.a);
}
