#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// Stores each point's position and first LOCATIONS outputs. The buffer holds all the positions, then all the values of
// location 0, and so on.

layout(constant_id = 0) const uint ADDRESS_LOW = 0;
layout(constant_id = 1) const uint ADDRESS_HIGH = 0;
layout(constant_id = 2) const int LOCATIONS = 1;
layout(constant_id = 3) const int VERTICES = 1;
layout(buffer_reference, std430) buffer Values { vec4 values[]; };

layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in vec4 outputs[][32];

#define STORE(n) if (n < LOCATIONS) captured.values[(n + 1) * VERTICES + gl_PrimitiveIDIn] = outputs[0][n];
#define STORE4(n) STORE(n) STORE(n + 1) STORE(n + 2) STORE(n + 3)

void main() {
    Values captured = Values(uvec2(ADDRESS_LOW, ADDRESS_HIGH));
    captured.values[gl_PrimitiveIDIn] = gl_in[0].gl_Position;
    STORE4(0) STORE4(4) STORE4(8) STORE4(12) STORE4(16) STORE4(20) STORE4(24) STORE4(28)
}
