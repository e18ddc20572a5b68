#version 450
layout(location = 0) in Vertex { vec3 normal; layout(location = 1, component = 2) vec2 uv; } inputs[];
layout(location = 0) out vec3 normals[];
layout(vertices = 4) out;
layout(location = 1) patch out vec4 centre[2];
layout(location = 3) patch out Edges { float lengths[4]; } edges;
layout(push_constant) uniform Detail { float detail; };

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_out[gl_InvocationID].gl_ClipDistance[1] = gl_in[gl_PatchVerticesIn - 1].gl_ClipDistance[0];
    normals[gl_InvocationID] = inputs[gl_InvocationID].normal * inputs[0].uv.x;
    barrier();
    vec4 next = gl_out[(gl_InvocationID + 1) % gl_out.length()].gl_Position;
    edges.lengths[gl_InvocationID] = distance(gl_out[gl_InvocationID].gl_Position, next);
    gl_TessLevelOuter[gl_InvocationID] = detail * edges.lengths[gl_InvocationID];
    if (gl_InvocationID == 0) {
        gl_TessLevelInner = float[](detail, float(gl_PrimitiveID));
        centre[0] = centre[1] = next;
    }
}
