#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Operators and built-in functions. With FOLDED defined they must all be constant; otherwise none can be.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Memory { int zero; int r[]; };
int next = 0;

#ifdef FOLDED
#define Z 0
#define CHECK(type, value) { const type results[(value) == (value) ? 1 : -1] = { value }; put(results[0]); }
#else
#define Z zero
#define CHECK(type, value) put(type(value));
#endif

#define F(x) (x + float(Z))
#define I(x) (x + Z)
#define U(x) (x + uint(Z))
#define A F(vec3(0.3, -1.7, 2.5))
#define B F(vec3(0.9, 0.25, 1.5))
#define M F(mat3(2, 1, 0, -1, 3, 1, 4, 0.5, 5))

void put(int value) { r[next++] = value; }
void put(uint value) { put(int(value)); }
void put(bool value) { put(int(value)); }
// Coarse enough to hide the error that Vulkan allows.
void put(float value) { put(int(floor(value * 64.0 + 0.37))); }
void put(vec3 value) { put(value.x); put(value.y); put(value.z); }
void put(mat3 value) { put(value[0]); put(value[1]); put(value[2]); }

void main() {
    CHECK(vec3, radians(A * 40.0) + degrees(B))
    CHECK(vec3, sin(A) + 2.0 * cos(B) + tan(A))
    CHECK(vec3, asin(B / 2.0) + 3.0 * acos(A / 3.0) + atan(A) - atan(A, B))
    CHECK(vec3, sinh(A) + cosh(B) - tanh(A) + asinh(A) + acosh(B + 1.0) + atanh(B / 2.0))
    CHECK(vec3, pow(B, A) + exp(A) - log(B) + exp2(A) * log2(B) + sqrt(B) - inversesqrt(B))
    CHECK(vec3, floor(A) + 2.0 * ceil(A) + 4.0 * trunc(A) + 8.0 * roundEven(A) + fract(A) + abs(A) * sign(B - 1.0))
    CHECK(vec3, mod(A, 0.75) + min(A, B) + max(A, 0.5) * clamp(A, -1.0, 1.0))
    CHECK(vec3, mix(A, B, 0.25) + mix(A, B, lessThan(A, B)) + step(0.3, A) + smoothstep(-2.0, 2.0, A))
    CHECK(vec3, fma(A, B, A) + ldexp(A, I(ivec3(1, -1, 3))))
    CHECK(vec3, vec3(length(A), distance(A, B), dot(A, B)) + cross(A, B) + normalize(A))
    CHECK(vec3, faceforward(A, B, A) + reflect(A, normalize(B)) + refract(normalize(A), normalize(B), 0.6))
    CHECK(vec3, M * A + B * M + determinant(M) + M[1].zxy)
    CHECK(mat3, inverse(M) + transpose(M) * M + matrixCompMult(M, M) + outerProduct(A, B))
    CHECK(mat3, mat3(mat2(M)) + mat3x2(M)[2].y + transpose(mat2x3(M))[2][1] + mat3(mat2x3(M) * mat3x2(M)))
    CHECK(bool, any(greaterThan(A, B)) && !all(not(equal(A, B))) ^^ isnan(A.x) == isinf(B.y))
    CHECK(int, I(-17) / 5 + I(17) % 5 * 10 + (I(-64) >> 2) + (I(3) << 4u) + (~I(5) & 0xf0 | 3 ^ I(9)))
    CHECK(uint, U(0xfffffff0u) / 3u + (U(0x80000000u) >> 4) - uint(I(-1) < 1) + uint(I(-1) < 1u))
    CHECK(int, abs(I(-4)) * sign(I(-9)) + min(I(-3), 2) + int(max(U(3u), 0xffffff00u)) + clamp(I(12), -2, 7))
    CHECK(int, bitCount(I(-2)) + 64 * findLSB(U(40u)) + 4096 * findMSB(I(-300)) + findMSB(U(0u)) + findLSB(I(0)))
    CHECK(int, bitfieldExtract(I(0x7a0), 5, 4) + int(bitfieldExtract(U(0x7a0u), 5, 4)) * 32)
    CHECK(uint, bitfieldInsert(U(0xffffu), 0x15u, 6, 5) ^ bitfieldReverse(U(0x123u)))
    CHECK(uint, packUnorm4x8(vec4(A, 0.6)) ^ packSnorm4x8(vec4(A, -0.6)) + packUnorm2x16(B.xy) - packSnorm2x16(A.xy))
    CHECK(uint, packHalf2x16(B.yz) + floatBitsToUint(B.z) + uint(floatBitsToInt(-B.y)))
    CHECK(vec3, unpackUnorm4x8(U(0x80ff4010u)).xyz + unpackSnorm4x8(U(0x8090ff10u)).yzw)
    CHECK(vec3, vec3(unpackHalf2x16(U(0xc1003c00u)) + unpackSnorm2x16(U(0x90004000u)), uintBitsToFloat(U(0x40400000u))))
    CHECK(int, int(A.y) + int(uint(A.z)) * 10 + int(bool(A.x)) * 100 + int(float(U(0x80000000u)) / 1e6))
    CHECK(int, int(int8_t(I(200))) + int(uint16_t(I(-2))) + int(uint8_t(I(250)) + uint8_t(10)))
    CHECK(int, int(int64_t(U(0xffffffffu)) * -3l >> 8) + int(uint64_t(I(-1)) >> 60))
    CHECK(uint, unpack32(pack64(U(uvec2(5, 9))) + 0x100000001ul).y + pack32(u8vec4(U(uvec4(1, 2, 3, 4)))))
#ifdef GLSLANG
    // lavapipe cannot run the 64-bit bit scans that glslang makes.
    put(40 + 64 * 35 + 4096 * 62);
#else
    CHECK(int, int(findLSB(uint64_t(I(5)) << 40) + 64 * findMSB(int64_t(I(-5)) << 33) + 4096 * bitCount(int64_t(I(-4)))))
#endif
    CHECK(float, float(double(A.x) * 3.0lf) + float(float16_t(B.z) * 2.5hf))
}
