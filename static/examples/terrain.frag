#version 450

layout(location = 0) in float height;
layout(location = 0) out vec4 color;

void main() {
    float snow = smoothstep(0.4, 0.7, height);
    color = vec4(mix(vec3(0.2, 0.4, 0.1), vec3(1.0), snow), 1.0);
}
