#version 450

// The hardware cannot divide integers. Compare the
// gutter beside the three remainders: a power of two
// is a mask, another constant a multiply, and a
// variable a long recipe.

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Factors {
    uint smallest_factor[];
};

uint factor_of(uint n) {
    if (n % 2u == 0u) return 2u;
    if (n % 3u == 0u) return 3u;
    for (uint odd = 5u; odd * odd <= n; odd += 2u) {
        if (n % odd == 0u) return odd;
    }
    return n;
}

void main() {
    uint n = gl_GlobalInvocationID.x;
    smallest_factor[n] = factor_of(n);
}
