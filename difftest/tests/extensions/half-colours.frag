#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 value;
layout(location = 0) out f16vec4 colour;
layout(location = 1) out i16vec2 steps;
layout(location = 2) out float wide;
void main() {
    f16vec4 narrow = f16vec4(value);
    colour = narrow * narrow.wzyx + 0.25hf;
    colour.y = narrow.x;
    steps = i16vec2(gl_FragCoord.xy) - 9s;
    wide = value.x;
}
