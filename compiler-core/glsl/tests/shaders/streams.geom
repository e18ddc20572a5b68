#version 450
layout(location = 0) in vec3 normal[];
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 6) out;
layout(location = 0) out vec3 colour;
layout(stream = 1, xfb_buffer = 2, xfb_stride = 48) out;
layout(location = 1, xfb_offset = 0) out Record { float area; dvec2 sum; layout(xfb_offset = 32) int id; } record;

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_PointSize = gl_in[i].gl_PointSize;
        gl_Layer = gl_ViewportIndex = gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        colour = normal[i];
        EmitVertex();
        EndPrimitive();
    }
    record.area = normal[2].z;
    record.sum = dvec2(normal[0].xy);
    record.id = normal.length();
    EmitStreamVertex(1);
    EndStreamPrimitive(1);
}
