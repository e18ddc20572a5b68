//! Bits that were never written stop a run only where they would matter.

use wavescope_emulator::Fault;

use crate::support::{assert_stops, run_assembly};

#[test]
fn undefined_bits_that_are_discarded_do_no_harm() {
    for text in [
        "v_add_f32 v3, v2, v2; v_mov_b32 v1, 0",
        "v_cmp_eq_u32 vcc, v0, v0; v_cndmask_b32 v1, v2, v0, vcc",
        "v_add_nc_u16 v2, v0, v0; v_and_b32 v1, 0xffff, v2",
        "v_add_nc_u16 v2, v0, v0; v_add_nc_u32 v2, v2, v2; v_lshlrev_b32 v1, 16, v2",
        "v_add_nc_u16 v2, v0, v0; v_mov_b32 v1, 0; buffer_store_short v2, v7, s[4:7], 0 offen",
        "v_cvt_pk_u8_f32 v2, 2.0, 0, v2; v_and_b32 v1, 0xff, v2",
        "s_andn2_b64 s[8:9], s[8:9], exec; v_cndmask_b32 v1, 0, 1, s[8:9]",
        "s_or_b32 s8, s8, 1; s_cbranch_scc0 0; v_mov_b32 v1, 0",
        "v_writelane_b32 v2, s3, 5; v_readlane_b32 s8, v2, 5; v_mov_b32 v1, s8",
        // A lane mask with undefined bits, spilled to a lane and reloaded.
        "s_and_b32 s8, s8, 2; v_writelane_b32 v2, s8, 0; v_readlane_b32 s9, v2, 0; v_and_b32 v1, s9, 1",
    ] {
        assert!(run_assembly("gfx1030", text).is_ok(), "{text}");
    }
    let spill = "v_add_nc_u16 v2.l, v0.l, v0.l; scratch_store_b32 off, v2, off; scratch_load_b32 v3, off, off; s_waitcnt vmcnt(0)";
    assert!(run_assembly("gfx1100", &format!("{spill}; v_and_b32 v1, 0xffff, v3")).is_ok());
    assert_stops(run_assembly("gfx1100", &format!("{spill}; v_mov_b32 v1, v3")), Fault::Undefined, "the stored value");
}

#[test]
fn undefined_bits_stop_at_memory_and_branches() {
    for (text, role) in [
        ("v_mul_f32 v1, 0, v2", "the stored value"),
        ("v_xor_b32 v1, v2, v3", "the stored value"),
        ("v_add_nc_u16 v1, v0, v0", "the stored value"),
        ("s_mov_b32 exec_hi, 0; v_mov_b32 v1, 0; s_mov_b32 exec_hi, -1", "the stored value"),
        ("v_cmp_eq_u32 vcc, 5, v2; v_cndmask_b32 v1, 0, 1, vcc", "the stored value"),
        ("v_writelane_b32 v2, s3, 5; v_readlane_b32 s8, v2, 6; v_mov_b32 v1, s8", "the stored value"),
        ("ds_read_b32 v1, v7; s_waitcnt lgkmcnt(0)", "the stored value"),
        ("ds_read_b32 v1, v2", "the address"),
        ("s_cmp_eq_u32 s8, 5; s_cbranch_scc1 0", "the branch"),
        ("v_cmpx_eq_u32 5, v2; s_cbranch_execz 0", "the branch"),
        ("s_mov_b32 s6, s8", "the descriptor"),
    ] {
        assert_stops(run_assembly("gfx1030", text), Fault::Undefined, role);
    }
}
