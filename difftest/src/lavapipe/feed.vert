#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// Passes on each corner's position and first LOCATIONS values, which lie in the buffer in that order.

layout(constant_id = 0) const uint ADDRESS_LOW = 0;
layout(constant_id = 1) const uint ADDRESS_HIGH = 0;
layout(constant_id = 2) const int LOCATIONS = 1;
layout(buffer_reference, std430) readonly buffer Values { vec4 values[]; };

layout(location = 0) out vec4 inputs[LOCATIONS];

void main() {
    Values corners = Values(uvec2(ADDRESS_LOW, ADDRESS_HIGH));
    int first = gl_VertexIndex * (LOCATIONS + 1);
    gl_Position = corners.values[first];
    for (int location = 0; location < LOCATIONS; location++) inputs[location] = corners.values[first + 1 + location];
}
