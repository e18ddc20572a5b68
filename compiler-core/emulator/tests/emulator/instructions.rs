//! Corners of the instruction set that compiled programs seldom reach. The values follow from AMD's manuals.

use wavescope_emulator::Fault;

use crate::support::{assert_stops, run_assembly};

#[track_caller]
fn check(target: &str, text: &str, expected: impl Fn(u32) -> u32) {
    let result = run_assembly(target, text).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(result, (0..64).map(expected).collect::<Vec<_>>(), "{text}");
}

#[test]
fn float_arithmetic_follows_the_mode_and_the_modifiers() {
    check("gfx1030", "v_mul_f32 v1, 1.0, 5", |_| 0);
    check("gfx1030", "s_denorm_mode 15; v_mul_f32 v1, 1.0, 5", |_| 5);
    check("gfx900", "v_add_f32 v1, 1.0, 0.5 mul:4", |_| 6f32.to_bits());
    check("gfx803", "v_max_f32 v1, 1.0, 0.5 mul:4", |_| 4f32.to_bits());
    check("gfx900", "v_mov_b32 v2, 0x7fc00000; v_add_f32 v1, v2, v2 clamp", |_| 0);
    check("gfx900", "v_bfrev_b32 v2, 1; v_min_f32 v1, 0, v2", |_| 1 << 31);
    check("gfx900", "v_fract_f32 v1, 0xb0000000", |_| 0x3f7f_ffff);
    check("gfx900", "v_cvt_i32_f32 v1, 0x7f000000", |_| i32::MAX as u32);
    check("gfx900", "v_cos_f32 v1, 0.5", |_| (-1f32).to_bits());
    // 1 + 2^-12 squared is 1 + 2^-11 + 2^-24, whose last term only the fused form keeps.
    check("gfx900", "v_mov_b32 v2, 0x3f800800; v_fma_f32 v1, v2, v2, -1.0", |_| 0x3a00_0400);
    check("gfx900", "v_mov_b32 v2, 0x3f800800; v_mad_f32 v1, v2, v2, -1.0", |_| 0x3a00_0000);
}

#[test]
fn what_happens_above_a_16_bit_result_depends_on_the_generation() {
    check("gfx803", "v_mov_b32 v1, -1; v_add_u16 v1, 1, v0", |lane| lane + 1);
    check("gfx900", "v_mov_b32 v1, -1; v_mad_u16 v1, v0, 1, 1", |lane| 0xffff_0000 | (lane + 1));
    check("gfx1030", "v_mov_b32 v1, -1; v_add_nc_u16 v1, 1, v0", |lane| 0xffff_0000 | (lane + 1));
}

#[test]
fn parts_of_registers_are_selected() {
    let sdwa =
        "v_mov_b32 v2, 0x80ff00; v_mov_b32_sdwa v1, sext(v2) dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_2";
    check("gfx900", sdwa, |_| 0xff80_0000);
    check("gfx900", "v_mov_b32 v2, 0x40003c00; v_pk_add_f16 v1, v2, v2 op_sel:[1,0] neg_hi:[1,0]", |_| 0x4200);
    check("gfx906", "v_mov_b32 v2, 0x40003c00; v_fma_mix_f32 v1, v2, 2.0, v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]", |_| {
        5f32.to_bits()
    });
    check("gfx1030", "v_mov_b32 v2, 0x80332211; v_perm_b32 v1, 0, v2, 0x0c0d0901", |_| 0x00ff_ff22);
}

#[test]
fn lanes_read_each_other() {
    let shifted = "v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_shr:2 row_mask:0x7 bank_mask:0xf";
    check("gfx900", shifted, |lane| if lane % 16 < 2 || lane >= 48 { 99 } else { lane - 2 });
    check("gfx1030", "v_permlanex16_b32 v1, v0, -1, 0", |lane| (lane & 48 ^ 16) + if lane & 8 == 0 { 15 } else { 0 });
    check("gfx900", "ds_swizzle_b32 v1, v0 offset:0x141f; s_waitcnt lgkmcnt(0)", |lane| lane ^ 5);
    let permute = "ds_bpermute_b32 v1, v7, v0 offset:80; s_waitcnt lgkmcnt(0)";
    check("gfx900", permute, |lane| (lane + 20) % 64);
    check("gfx1030", permute, |lane| lane & 32 | ((lane + 20) % 32));
}

#[test]
fn both_halves_of_a_swap_read_first() {
    check("gfx900", "v_mov_b32 v1, 1; v_mov_b32 v2, v0; v_swap_b32 v1, v2; v_sub_u32 v1, v1, v2", |lane| {
        lane.wrapping_sub(1)
    });
}

#[test]
fn registers_are_indexed_by_m0() {
    check("gfx1030", "v_mov_b32 v4, v0; s_mov_b32 m0, 2; v_movrels_b32 v1, v2", |lane| lane);
    check(
        "gfx900",
        "v_mov_b32 v4, v0; s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v1, v2; s_set_gpr_idx_off",
        |lane| lane,
    );
    assert_stops(run_assembly("gfx1030", "s_mov_b32 m0, 14; v_movreld_b32 v2, v0"), Fault::Allocation, "v16");
}

#[test]
fn scalar_floats_and_accumulators_hold_values() {
    check("gfx1150", "s_mul_f32 s8, 2.0, 4.0; s_cmp_lt_f32 1.0, s8; s_cselect_b32 s8, s8, 0; v_mov_b32 v1, s8", |_| {
        8f32.to_bits()
    });
    check("gfx908", "v_accvgpr_write_b32 a3, v0; s_nop 2; v_accvgpr_read_b32 v1, a3; s_nop 1", |lane| lane);
    assert_stops(run_assembly("gfx90a", "v_accvgpr_write_b32 a0, v0"), Fault::Allocation, "a0");
}

#[test]
fn atomics_take_the_lanes_in_order() {
    let sum = "v_mov_b32 v1, 0; v_mov_b32 v2, 0; ds_write_b32 v2, v2; ds_add_rtn_u32 v1, v2, v0; s_waitcnt lgkmcnt(0)";
    check("gfx900", sum, |lane| (0..lane).sum());
    let swap = "v_add_u32 v2, 1, v0; v_mov_b32 v3, 0; ds_write_b32 v3, v3; ds_cmpst_rtn_b32 v1, v3, v0, v2; s_waitcnt lgkmcnt(0)";
    check("gfx900", swap, |lane| lane);
}

#[test]
fn lanes_have_their_own_dword_in_the_addtid_forms() {
    let text = "s_mov_b32 m0, 8; ds_write_addtid_b32 v0 offset:4; ds_read_b32 v1, v7 offset:12; s_waitcnt lgkmcnt(0)";
    check("gfx1030", text, |lane| lane);
}

#[test]
fn buffers_read_zero_beyond_their_end() {
    let text = "buffer_store_dword v0, v7, s[4:7], 0 offen; buffer_load_dword v1, v7, s[4:7], 0 offen offset:8; s_waitcnt vmcnt(0)";
    check("gfx900", text, |lane| if lane < 62 { lane + 2 } else { 0 });
}

#[test]
fn stride_and_swizzle_matter_only_with_an_index() {
    let store = "buffer_store_dword v0, v7, s[4:7], 0 offen; s_or_b32 s5, s5, 0xffff0000";
    for target in ["gfx900", "gfx1030"] {
        check(target, &format!("{store}; buffer_load_dword v1, v7, s[4:7], 0 offen; s_waitcnt vmcnt(0)"), |lane| lane);
    }
}

#[test]
fn limits_stop_a_run() {
    assert_stops(run_assembly("gfx900", "s_branch -1"), Fault::Budget, "`s_branch");
    assert_stops(run_assembly("gfx900", "ds_write_b32 v7, v0 offset:260"), Fault::Allocation, "LDS offset 512");
    assert_stops(
        run_assembly("gfx1100", "scratch_store_b32 off, v0, off offset:16"),
        Fault::Allocation,
        "scratch offset",
    );
    assert_stops(run_assembly("gfx900", "s_mov_b32 s40, 0"), Fault::Allocation, "s40");
    assert_stops(
        run_assembly("gfx900", "v_mov_b32 v2, 0; v_mov_b32 v3, 0; global_store_dword v[2:3], v0, off"),
        Fault::Memory,
        "0x0",
    );
    assert_stops(run_assembly("gfx900", "v_lerp_u8 v1, v0, v0, v0"), Fault::Unsupported, "`v_lerp_u8 v1");
}
