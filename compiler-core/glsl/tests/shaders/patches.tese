#version 450
layout(quads, fractional_odd_spacing, cw) in;
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[gl_MaxPatchVertices];
layout(xfb_buffer = 1) out gl_PerVertex { layout(xfb_offset = 16) vec4 gl_Position; float gl_PointSize; };
layout(location = 0) in vec3 normals[];
layout(location = 1) patch in vec4 centre[2];
layout(location = 0, xfb_offset = 0) out vec3 normal;

void main() {
    vec4 low = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x);
    gl_Position = mix(low, centre[gl_PrimitiveID & 1], gl_TessCoord.y) * gl_in[2].gl_ClipDistance[1];
    gl_PointSize = gl_TessLevelOuter[2] + gl_TessLevelInner[1];
    normal = normals[gl_PatchVerticesIn - 1];
}
