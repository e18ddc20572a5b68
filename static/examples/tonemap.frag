#version 450

// Every pixel takes the same case, so this switch runs
// on the scalar unit. Switch on int(gl_FragCoord.x) &
// 3 to see it become exec-mask code.

layout(push_constant) uniform Settings {
    float exposure;
    float bloom_strength;
    int curve;
};

layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 to_srgb(vec3 c) {
    vec3 curved = 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055;
    bvec3 is_dark = lessThan(c, vec3(0.0031308));
    return mix(curved, 12.92 * c, is_dark);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 light = texelFetch(scene, pixel, 0).rgb;
    light += bloom_strength * textureLod(bloom, uv, 0).rgb;
    light *= exposure;

    switch (curve) {
    case 0:
        light = light / (1.0 + light);
        break;
    case 1:
        light = 1.0 - exp(-light);
        break;
    default:
        light = clamp(light, 0.0, 1.0);
    }
    color = vec4(to_srgb(light), 1.0);
}
