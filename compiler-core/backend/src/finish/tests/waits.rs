//! Waits come where they are needed, and are no stricter than that.

use expect_test::expect;

use super::check;

#[test]
fn counts_are_as_loose_as_the_order_allows() {
    let text = "buffer_load_dword v0, off, s[0:3], 0
        buffer_load_dword v1, off, s[4:7], 0
        buffer_store_dword v9, off, s[4:7], 0
        ds_read_b32 v2, v9
        ds_read_b32 v3, v9
        s_load_dword s8, s[0:1], 0
        v_add_f32 v4, v0, v2
        v_add_f32 v5, s8, v1";
    check(
        "gfx900",
        text,
        expect![[r#"
        | buffer_load_dword v0, off, s[0:3], 0
        | buffer_load_dword v1, off, s[4:7], 0
        | buffer_store_dword v9, off, s[4:7], 0
        | ds_read_b32 v2, v9
        | ds_read_b32 v3, v9
        | s_load_dword s8, s[0:1], 0x0
        + s_waitcnt vmcnt(2) lgkmcnt(1)
        | v_add_f32_e32 v4, v0, v2
        + s_waitcnt vmcnt(1) lgkmcnt(0)
        | v_add_f32_e32 v5, s8, v1
    "#]],
    );
    check(
        "gfx1201",
        text,
        expect![[r#"
        | buffer_load_b32 v0, off, s[0:3], null
        | buffer_load_b32 v1, off, s[4:7], null
        | buffer_store_b32 v9, off, s[4:7], null
        | ds_load_b32 v2, v9
        | ds_load_b32 v3, v9
        | s_load_b32 s8, s[0:1], 0x0
        + s_wait_loadcnt_dscnt 0x101
        | v_add_f32_e32 v4, v0, v2
        + s_wait_loadcnt 0x0
        + s_wait_kmcnt 0x0
        | v_add_f32_e32 v5, s8, v1
    "#]],
    );
}

#[test]
fn a_load_from_the_last_iteration_is_waited_for() {
    let text = "top: v_mov_b32 v1, v0
        global_load_dword v0, v9, s[0:1]
        s_cbranch_scc0 skip
        global_load_dword v2, v9, s[0:1]
        skip: s_cbranch_scc1 top
        s_endpgm";
    check(
        "gfx900",
        text,
        expect![[r#"
        .L1:
        + s_waitcnt vmcnt(0)
        | v_mov_b32_e32 v1, v0
        | global_load_dword v0, v9, s[0:1]
        | s_cbranch_scc0 .L2
        | global_load_dword v2, v9, s[0:1]
        .L2:
        | s_cbranch_scc1 .L1
        | s_endpgm
    "#]],
    );
}

#[test]
fn only_loads_of_one_kind_may_overwrite_each_other() {
    let text = "buffer_load_dword v0, off, s[0:3], 0
        buffer_load_dword v0, off, s[4:7], 0
        image_sample v0, v1, s[0:7], s[8:11] dmask:1 dim:1D
        v_mov_b32 v0, 0";
    check(
        "gfx1030",
        text,
        expect![[r#"
        | buffer_load_dword v0, off, s[0:3], 0
        | buffer_load_dword v0, off, s[4:7], 0
        + s_waitcnt vmcnt(0)
        | image_sample v0, v1, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
        + s_waitcnt vmcnt(0)
        | v_mov_b32_e32 v0, 0
    "#]],
    );
}

#[test]
fn an_export_holds_its_sources_and_exec() {
    let text = "exp pos0 v0, v0, v0, v0
        exp pos1 v1, v1, v1, v1
        v_mov_b32 v0, v1
        s_mov_b64 exec, -1";
    check(
        "gfx1030",
        text,
        expect![[r#"
        | exp pos0 v0, v0, v0, v0
        | exp pos1 v1, v1, v1, v1
        + s_waitcnt expcnt(1)
        | v_mov_b32_e32 v0, v1
        + s_waitcnt expcnt(0)
        | s_mov_b64 exec, -1
    "#]],
    );
}

#[test]
fn a_barrier_waits_only_for_what_is_outstanding() {
    let text = "buffer_store_dword v0, off, s[0:3], 0
        s_waitcnt vmcnt(0) lgkmcnt(0)
        s_waitcnt_vscnt null, 0
        s_barrier
        s_waitcnt_vscnt null, 0
        s_endpgm";
    check(
        "gfx1030",
        text,
        expect![[r#"
        | buffer_store_dword v0, off, s[0:3], 0
        + s_waitcnt_vscnt null, 0x0
        | s_barrier
        | s_endpgm
    "#]],
    );
}

#[test]
fn interpolation_waits_for_its_own_parameters() {
    let text = "v_mov_b32 v3, v2
        lds_param_load v1, attr0.x
        lds_param_load v2, attr0.y
        v_interp_p10_f32 v4, v1, v0, v1
        v_mov_b32 v5, v2";
    check(
        "gfx1100",
        text,
        expect![[r#"
        | v_mov_b32_e32 v3, v2
        | lds_param_load v1, attr0.x wait_vdst:15
        | lds_param_load v2, attr0.y wait_vdst:0
        | v_interp_p10_f32 v4, v1, v0, v1 wait_exp:1
        + s_waitcnt expcnt(0)
        | v_mov_b32_e32 v5, v2
    "#]],
    );
}

#[test]
fn messages_finish_in_any_order() {
    let text =
        "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_REALTIME)\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n s_mov_b32 s1, s0";
    check(
        "gfx1100",
        text,
        expect![[r#"
        | s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_REALTIME)
        | s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
        + s_waitcnt lgkmcnt(0)
        | s_mov_b32 s1, s0
    "#]],
    );
}
