#version 450

layout(location = 0) in float height;
layout(location = 0) out vec4 color;

void main() {
    float snow = smoothstep(0.4, 0.7, height);
    color = mix(vec4(0.2, 0.4, 0.1, 1.0), vec4(1.0), snow);
}
