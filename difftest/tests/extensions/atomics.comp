#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 96) in;
layout(binding = 0) readonly buffer In { float seeds[96]; };
layout(binding = 1) buffer Floats { float contended[3], shared_results[3], own[96], old[96][4]; };
layout(binding = 2) buffer Integers { uint64_t wide[6], shared_wide_result, swapped[96][2]; int64_t signed_wide[2]; };
shared float in_lds[3];
shared uint64_t wide_in_lds;

void main() {
    uint i = gl_LocalInvocationIndex;
    // Sums of these are exact in any order.
    float x = floor(seeds[i] * 64.0) - 20.0;
    uint64_t word = uint64_t(seeds[i] * 1024.0) * 0x9e3779b97f4a7c15ul;
    if (i < 3) contended[i] = in_lds[i] = 0.0;
    if (i == 3) wide_in_lds = 0;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);

    atomicAdd(contended[0], x), atomicMin(contended[1], x), atomicMax(contended[2], x);
    atomicAdd(in_lds[0], x), atomicMin(in_lds[1], x), atomicMax(in_lds[2], x);
    old[i][0] = atomicAdd(own[i], x);
    old[i][1] = atomicMin(own[i], 3.0);
    old[i][2] = atomicExchange(own[i], x);
    atomicStore(own[i], 2.0 * x, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    old[i][3] = atomicLoad(own[i], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);

    atomicAdd(wide[0], word), atomicMin(wide[1], word), atomicMax(wide[2], word), atomicXor(wide[3], word);
    atomicOr(wide[4], word & 0x100000001ul << i % 24), atomicAnd(wide[5], word | 2);
    atomicMin(signed_wide[0], int64_t(word)), atomicMax(signed_wide[1], int64_t(word));
    atomicAdd(wide_in_lds, word);
    swapped[i][1] = atomicCompSwap(swapped[i][0], 1, word) + atomicExchange(swapped[i][0], ~word);

    barrier();
    if (i < 3) shared_results[i] = in_lds[i];
    if (i == 3) shared_wide_result = wide_in_lds;
}
