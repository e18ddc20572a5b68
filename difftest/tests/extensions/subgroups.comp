#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
// One subgroup on every device.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { uint seeds[8]; };
layout(binding = 1) writeonly buffer Out { uint results[8][47]; };

void main() {
    uint i = gl_SubgroupInvocationID, x = (seeds[i] + 4 * i) * 0x9e3779b9u;
    bool odd = (x >> 9 & 1) == 1;
    uvec4 ballot = subgroupBallot(odd);
    uint up = subgroupShuffleUp(x, 2), down = subgroupShuffleDown(x, 3), rotated = subgroupRotate(x, 2);
    results[i] = uint[](
        uint(subgroupElect()), uint(subgroupAll(odd)), uint(subgroupAny(odd)), uint(subgroupAllEqual(x >> 31)),
        subgroupBroadcast(x, 5), subgroupBroadcastFirst(x), ballot.x, uint(subgroupInverseBallot(ballot >> 1)),
        uint(subgroupBallotBitExtract(ballot, 7 - i)), subgroupBallotBitCount(ballot),
        subgroupBallotInclusiveBitCount(ballot), subgroupBallotExclusiveBitCount(ballot),
        subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot),
        gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupLeMask.x, gl_SubgroupGtMask.x & 255,
        gl_SubgroupGeMask.x & 255,
        subgroupShuffle(x, x >> 29), subgroupShuffleXor(x, 5), i < 2 ? 0 : up, i > 4 ? 0 : down, i > 5 ? 0 : rotated,
        subgroupClusteredRotate(x, 1, 4), subgroupClusteredAdd(x, 2), subgroupClusteredMax(x, 4),
        subgroupClusteredXor(x, 4), subgroupQuadBroadcast(x, 2), subgroupQuadSwapHorizontal(x),
        subgroupQuadSwapVertical(x), subgroupQuadSwapDiagonal(x), uint(subgroupQuadAll(odd)), uint(subgroupQuadAny(odd)),
        subgroupMul(x | 1), subgroupInclusiveAnd(x), subgroupExclusiveOr(x), uint(subgroupInclusiveXor(odd)),
        uint(subgroupAdd(uint8_t(x))), uint(subgroupInclusiveMin(int16_t(x))),
        uint(subgroupExclusiveAdd(uint64_t(x) << 8) >> 16), uint(subgroupAdd(float16_t(x >> 28))),
        uint(subgroupMax(double(x))), uint(ballotARB(!odd)), readInvocationARB(x, 3), readFirstInvocationARB(~x),
        uint(anyInvocationARB(x < 1u << 28)));
}
