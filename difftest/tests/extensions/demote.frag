#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 slopes;

void main() {
    if (int(gl_FragCoord.x) % 4 == 1) demote;
    slopes = vec4(dFdxFine(uv), dFdyFine(uv)) + 1.0 + dFdxFine(float(helperInvocationEXT())) / 2.0;
}
