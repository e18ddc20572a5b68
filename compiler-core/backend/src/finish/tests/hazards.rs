//! Each hazard gets the cure that LLVM or ACO gives it.

use expect_test::expect;

use super::{check, check_on, machine};

#[test]
fn wait_states_are_counted_along_the_shortest_path() {
    let text = "v_readfirstlane_b32 s4, v0
        s_cbranch_scc0 load
        s_nop 7
        load: buffer_load_dword v1, off, s[0:3], s4
        v_mov_b32 v2, v0
        v_mov_b32_dpp v3, v2 row_mirror
        s_mov_b32 m0, s5
        v_interp_p1_f32 v4, v0, attr0.x
        global_store_dwordx4 v0, v[4:7], s[0:1]
        v_mov_b32 v7, 0";
    check(
        "gfx900",
        text,
        expect![[r#"
        | v_readfirstlane_b32 s4, v0
        | s_cbranch_scc0 .L1
        | s_nop 7
        .L1:
        + s_nop 3
        | buffer_load_dword v1, off, s[0:3], s4
        | v_mov_b32_e32 v2, v0
        + s_nop 1
        | v_mov_b32_dpp v3, v2 row_mirror row_mask:0xf bank_mask:0xf
        | s_mov_b32 m0, s5
        + s_nop 0
        | v_interp_p1_f32_e32 v4, v0, attr0.x
        | global_store_dwordx4 v0, v[4:7], s[0:1]
        + s_nop 0
        | v_mov_b32_e32 v7, 0
    "#]],
    );
}

#[test]
fn a_replayable_run_keeps_its_addresses() {
    let text = "s_load_dword s4, s[0:1], 0\n s_load_dword s0, s[2:3], 0";
    check_on(
        machine("gfx902", 64),
        true,
        text,
        expect![[r#"
        | s_load_dword s4, s[0:1], 0x0
        + s_nop 0
        | s_load_dword s0, s[2:3], 0x0
    "#]],
    );
}

#[test]
fn gfx7_rewrites_vcc_before_branching_on_it() {
    check(
        "gfx704",
        "s_load_dword s4, s[0:1], 0\n s_cbranch_vccz end\n end: s_endpgm",
        expect![[r#"
        | s_load_dword s4, s[0:1], 0x0
        + s_waitcnt lgkmcnt(0)
        + s_mov_b64 vcc, vcc
        | s_cbranch_vccz .L1
        .L1:
        | s_endpgm
    "#]],
    );
}

#[test]
fn gfx942_forwards_late() {
    let text = "v_rcp_f32 v0, v0
        v_cmp_lt_f32 vcc, 0, v0
        v_cndmask_b32 v1, 0, v0, vcc
        v_readfirstlane_b32 s0, v1";
    check(
        "gfx942",
        text,
        expect![[r#"
        | v_rcp_f32_e32 v0, v0
        + s_nop 0
        | v_cmp_lt_f32_e32 vcc, 0, v0
        + s_nop 1
        | v_cndmask_b32_e32 v1, 0, v0, vcc
        + s_nop 0
        | v_readfirstlane_b32 s0, v1
    "#]],
    );
}

#[test]
fn gfx1010_protects_what_memory_instructions_read() {
    let text = "s_load_dword s8, s[0:1], 0
        v_readfirstlane_b32 s0, v0
        ds_write_b32 v0, v1
        s_mov_b64 exec, -1
        s_cbranch_scc0 store
        store: buffer_store_dword v0, off, s[4:7], 0
        s_mov_b64 s[2:3], exec
        v_cmpx_lt_f32 0, v0
        v_permlane16_b32 v1, v0, 0, 0";
    check(
        "gfx1010",
        text,
        expect![[r#"
        | s_load_dword s8, s[0:1], null
        + s_mov_b32 null, 0
        | v_readfirstlane_b32 s0, v0
        | ds_write_b32 v0, v1
        + s_waitcnt_depctr 0xffe3
        | s_mov_b64 exec, -1
        | s_cbranch_scc0 .L1
        .L1:
        + s_waitcnt_vscnt null, 0x0
        | buffer_store_dword v0, off, s[4:7], 0
        | s_mov_b64 s[2:3], exec
        + s_waitcnt_depctr 0xfffe
        | v_cmpx_lt_f32_e32 0, v0
        + v_mov_b32_e32 v0, v0
        | v_permlane16_b32 v1, v0, 0, 0
    "#]],
    );
}

#[test]
fn gfx11_waits_for_transcendentals_and_lane_masks() {
    let text = "v_rcp_f32 v0, v0
        v_cndmask_b32 v1, v2, v0, s[0:1]
        s_mov_b64 s[0:1], 0
        s_mov_b64 exec, s[0:1]
        v_mov_b32 v3, 0
        v_add_f32 v4, v1, v3";
    check(
        "gfx1100",
        text,
        expect![[r#"
        | v_rcp_f32_e32 v0, v0
        + s_waitcnt_depctr 0xfff
        | v_cndmask_b32_e64 v1, v2, v0, s[0:1]
        | s_mov_b64 s[0:1], 0
        + s_waitcnt_depctr 0xfffe
        | s_mov_b64 exec, s[0:1]
        | v_mov_b32_e32 v3, 0
        + s_waitcnt_depctr 0xfff
        | v_add_f32_e32 v4, v1, v3
    "#]],
    );
}

#[test]
fn gfx115_lowers_its_priority_after_exports() {
    check(
        "gfx1150",
        "exp pos0 v0, v0, v0, v0 done\n v_mov_b32 v1, 0\n exp mrt0 v1, off, off, off\n s_endpgm",
        expect![[r#"
        + s_setprio 2
        | exp pos0 v0, v0, v0, v0 done
        + s_setprio 0
        + s_waitcnt_expcnt null, 0x0
        + s_nop 0
        + s_nop 0
        + s_setprio 2
        | v_mov_b32_e32 v1, 0
        | exp mrt0 v1, off, off, off
        + s_setprio 0
        + s_nop 0
        + s_nop 0
        | s_endpgm
    "#]],
    );
}

#[test]
fn gfx12_waits_for_sgprs_that_the_vector_unit_has_read() {
    let text = "v_mov_b32 v0, s1
        s_mov_b32 s0, 0
        s_mov_b32 s2, 0
        v_mov_b32 v1, s2
        v_mov_b32 v2, s0";
    check(
        "gfx1201",
        text,
        expect![[r#"
        | v_mov_b32_e32 v0, s1
        | s_mov_b32 s0, 0
        | s_mov_b32 s2, 0
        + s_delay_alu instid0(SALU_CYCLE_1)
        | v_mov_b32_e32 v1, s2
        + s_wait_alu 0xfffe
        | v_mov_b32_e32 v2, s0
    "#]],
    );
}

#[test]
fn a_parameter_load_waits_for_a_transcendental_on_the_longer_path() {
    let text = "v_mov_b32 v1, v5
        s_cbranch_scc0 join
        v_log_f32 v2, v2
        v_mov_b32 v3, 0
        v_mov_b32 v4, 0
        join: v_mov_b32 v6, 0
        ds_param_load v5, attr0.x";
    check(
        "gfx1201",
        text,
        expect![[r#"
        | v_mov_b32_e32 v1, v5
        | s_cbranch_scc0 .L1
        | v_log_f32_e32 v2, v2
        | v_mov_b32_e32 v3, 0
        | v_mov_b32_e32 v4, 0
        .L1:
        | v_mov_b32_e32 v6, 0
        | ds_param_load v5, attr0.x wait_va_vdst:0 wait_vm_vsrc:1
    "#]],
    );
}

#[test]
fn a_replayable_run_ends_before_a_store_and_on_gfx1010_too() {
    let text = "buffer_load_dword v1, off, s[8:11], 0
        buffer_store_dword v2, off, s[8:11], 0
        s_load_dword s4, s[0:1], 4
        s_load_dword s0, s[2:3], 4";
    check_on(
        machine("gfx1010", 64),
        true,
        text,
        expect![[r#"
        | buffer_load_dword v1, off, s[8:11], 0
        + s_nop 0
        | buffer_store_dword v2, off, s[8:11], 0
        | s_load_dword s4, s[0:1], 0x4
        + s_nop 0
        | s_load_dword s0, s[2:3], 0x4
    "#]],
    );
}

#[test]
fn memory_accesses_read_exec() {
    check(
        "gfx900",
        "v_cmpx_eq_u32 vcc, 0, v0\n buffer_load_dword v1, off, s[0:3], 0",
        expect![[r#"
        | v_cmpx_eq_u32_e32 vcc, 0, v0
        + s_nop 4
        | buffer_load_dword v1, off, s[0:3], 0
    "#]],
    );
    check(
        "gfx1010",
        "buffer_load_dword v1, off, s[0:3], 0\n v_cmpx_eq_u32 0, v0",
        expect![[r#"
        | buffer_load_dword v1, off, s[0:3], 0
        + s_waitcnt_depctr 0xfffe
        | v_cmpx_eq_u32_e32 0, v0
    "#]],
    );
}

#[test]
fn an_agpr_move_holds_up_the_result_before_it_on_gfx908() {
    let text = "v_mov_b32 v0, 1\n v_accvgpr_read_b32 v5, a0\n buffer_load_dword v1, v0, s[0:3], 0 offen";
    check(
        "gfx908",
        text,
        expect![[r#"
        | v_mov_b32_e32 v0, 1
        | v_accvgpr_read_b32 v5, a0
        + s_nop 0
        | buffer_load_dword v1, v0, s[0:3], 0 offen
    "#]],
    );
}

#[test]
fn gfx942_reads_wide_data_late_even_with_an_sgpr_offset() {
    let text = "buffer_store_dwordx4 v[4:7], off, s[0:3], s4
        v_mov_b32 v5, 0
        buffer_store_dwordx4 v[8:11], off, s[0:3], 0
        v_mov_b32 v9, 0";
    check(
        "gfx942",
        text,
        expect![[r#"
        | buffer_store_dwordx4 v[4:7], off, s[0:3], s4
        + s_nop 0
        | v_mov_b32_e32 v5, 0
        | buffer_store_dwordx4 v[8:11], off, s[0:3], 0
        + s_nop 1
        | v_mov_b32_e32 v9, 0
    "#]],
    );
}

#[test]
fn partial_forwarding_tells_apart_vgprs_that_are_128_apart() {
    let text = "v_mov_b32 v1, 0\n s_mov_b64 exec, -1\n v_mov_b32 v129, 0\n v_add_f32 v2, v1, v129";
    check(
        "gfx1100",
        text,
        expect![[r#"
        | v_mov_b32_e32 v1, 0
        | s_mov_b64 exec, -1
        | v_mov_b32_e32 v129, 0
        + s_waitcnt_depctr 0xfff
        | v_add_f32_e32 v2, v1, v129
    "#]],
    );
}
