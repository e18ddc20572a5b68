#version 450

// A tiled matrix product. The tiles live in LDS. Open
// Occupancy and change TILE, or sweep it over 8, 16,
// 32.

#ifndef TILE
#define TILE 16
#endif

layout(local_size_x = TILE, local_size_y = TILE) in;

layout(push_constant) uniform Shape {
    uint size; // a multiple of TILE
};

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main() {
    uint x = gl_LocalInvocationID.x;
    uint y = gl_LocalInvocationID.y;
    uvec2 cell = gl_GlobalInvocationID.xy;

    float sum = 0.0;
    for (uint start = 0; start < size; start += TILE) {
        a_tile[y][x] = a[cell.y * size + start + x];
        b_tile[y][x] = b[(start + y) * size + cell.x];
        barrier();

        for (int k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier();
    }
    c[cell.y * size + cell.x] = sum;
}
