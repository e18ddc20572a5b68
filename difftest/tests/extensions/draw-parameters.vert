#version 460
layout(location = 0) out ivec4 parameters;

void main() {
    parameters = ivec4(gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_InstanceIndex);
    gl_Position = vec4(gl_VertexIndex, 0, 0, 1);
}
