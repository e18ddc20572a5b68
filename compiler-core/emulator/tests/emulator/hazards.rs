//! Each wait and hazard, with and without its cure, which stands between braces.

use wavescope_emulator::Fault;

use crate::support::{assert_stops, run_assembly};

#[track_caller]
fn check(fault: Fault, target: &str, name: &str, text: &str) {
    let (before, rest) = text.split_once('{').unwrap();
    let (cure, after) = rest.split_once('}').unwrap();
    let run = |middle| {
        run_assembly(target, &format!("v_mov_b32 v1, 0; v_mov_b32 v2, 0; s_nop 4; {before}; {middle}; {after}"))
    };
    run(cure).unwrap_or_else(|error| panic!("{name} on {target}: {error}"));
    assert_stops(run(""), fault, name);
}

#[test]
fn results_need_their_waits() {
    let load = |register| format!("buffer_load_dword v{register}, off, s[4:7], s3");
    let (first, second) = (load(2), load(3));
    for (target, verb, text) in [
        ("gfx900", "reads", format!("{first}; {second} {{s_waitcnt vmcnt(1)}} v_mov_b32 v1, v2")),
        ("gfx900", "reads", format!("{first}; {second}; s_waitcnt vmcnt(1) {{s_waitcnt vmcnt(0)}} v_mov_b32 v1, v3")),
        ("gfx900", "overwrites", format!("{first}; {first} {{s_waitcnt vmcnt(0)}} v_mov_b32 v2, 0")),
        // From gfx10 on, a store no longer pushes a load through its counter.
        ("gfx1030", "reads", format!("{first}; buffer_store_dword v1, off, s[4:7], s3; s_waitcnt vmcnt(1) {{s_waitcnt vmcnt(0)}} v_mov_b32 v1, v2")),
        ("gfx900", "reads", "s_load_dword s8, s[0:1], 0; s_load_dword s9, s[0:1], 0; s_waitcnt lgkmcnt(1) {s_waitcnt lgkmcnt(0)} s_mov_b32 s10, s8".into()),
        ("gfx900", "overwrites", "exp null v2, off, off, off {s_waitcnt expcnt(0)} v_mov_b32 v2, 1".into()),
        ("gfx1100", "overwrites", "s_mov_b32 exec_hi, 0; buffer_load_b32 v2, off, s[4:7], s3; s_not_b64 exec, exec {s_waitcnt vmcnt(0)} v_mov_b32 v2, 1".into()),
        ("gfx1201", "overwrites", "buffer_load_b32 v2, off, s[4:7], s3 {s_wait_loadcnt 0} buffer_load_b32 v2, off, s[4:7], s3".into()),
        ("gfx1201", "reads", "s_load_b32 s8, s[0:1], 0; s_wait_dscnt 0 {s_wait_kmcnt 0} s_mov_b32 s9, s8".into()),
    ] {
        check(Fault::MissingWait, target, verb, &text);
    }
}

#[test]
fn gcn_hazards_need_their_wait_states() {
    for (target, name, text) in [
        ("gfx900", "SGPR to VMEM", "v_readfirstlane_b32 s3, v2; s_nop 3 {s_nop 0}"),
        ("gfx704", "lane select", "v_readfirstlane_b32 s8, v2; s_nop 2 {s_nop 0} v_readlane_b32 s9, v0, s8"),
        ("gfx803", "div_fmas", "v_cmp_eq_u32 vcc, 0, v0; s_nop 2 {s_nop 0} v_div_fmas_f32 v1, v2, v2, v2"),
        (
            "gfx900",
            "setreg",
            "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s3; s_nop 0 {s_nop 0} s_getreg_b32 s8, hwreg(HW_REG_MODE, 0, 4)",
        ),
        ("gfx900", "wide store", "buffer_store_dwordx3 v[0:2], off, s[4:7], 0 {s_nop 0} v_mov_b32 v2, 1"),
        ("gfx900", "M0", "s_mov_b32 m0, 0 {s_nop 0} s_movrels_b32 s8, s3"),
        ("gfx803", "DPP", "v_mov_b32 v2, v0; s_nop 0 {s_nop 0} v_mov_b32_dpp v1, v2 row_mirror"),
        ("gfx900", "DPP", "v_cmpx_eq_u32 vcc, v0, v0; s_nop 3 {s_nop 0} v_mov_b32_dpp v1, v2 row_mirror"),
        (
            "gfx704",
            "VCCZ",
            "s_mov_b64 vcc, 0; s_load_dword s8, s[0:1], 0; s_waitcnt lgkmcnt(0) {s_mov_b64 vcc, vcc} s_cbranch_vccz 0",
        ),
        ("gfx803", "LDS limit", "s_mov_b32 m0, 16 {s_mov_b32 m0, -1} ds_write_b32 v7, v0"),
        ("gfx908", "AGPR write", "v_mov_b32 v2, 1; s_nop 0 {s_nop 0} v_accvgpr_write_b32 a0, v2"),
        ("gfx942", "transcendental forwarding", "v_rcp_f32 v2, v2 {s_nop 0} v_mov_b32 v1, v2"),
        ("gfx942", "SGPR forwarding", "v_cmp_eq_u32 vcc, 0, v0; s_nop 0 {s_nop 0} v_cndmask_b32 v1, v0, v2, vcc"),
        ("gfx942", "lane read", "v_mov_b32 v2, 1 {s_nop 0} v_readlane_b32 s8, v2, 0"),
    ] {
        check(Fault::Hazard, target, name, text);
    }
}

#[test]
fn rdna_hazards_need_their_cures() {
    // A compute wave has no parameters, so a branch over the parameter load stands in for its cure.
    for (target, name, text) in [
        (
            "gfx1010",
            "VMEMtoScalarWrite",
            "buffer_store_dword v1, off, s[4:7], s3 {s_waitcnt_depctr 0xffe3} s_mov_b32 s3, 0",
        ),
        ("gfx1010", "SMEMtoVectorWrite", "s_load_dword s8, s[0:1], 0 {s_mov_b32 null, 0} v_readfirstlane_b32 s0, v0"),
        ("gfx1010", "VcmpxExecWAR", "s_mov_b64 s[8:9], exec {s_waitcnt_depctr 0xfffe} v_cmpx_eq_u32 v0, v0"),
        ("gfx1010", "LdsBranchVmemWAR", "ds_write_b32 v7, v0; s_branch 0 {s_waitcnt_vscnt null, 0}"),
        ("gfx1010", "VcmpxPermlane", "v_cmpx_eq_u32 v0, v0; v_nop {v_mov_b32 v2, v2} v_permlane16_b32 v1, v0, 0, 0"),
        ("gfx1030", "FPAtomicToDenormMode", "buffer_atomic_fmax v2, off, s[4:7], 0; s_nop 1 {s_nop 0} s_denorm_mode 0"),
        ("gfx1100", "VcmpxPermlane", "v_cmpx_eq_u32 v0, v0 {v_nop} v_permlane64_b32 v1, v0"),
        ("gfx1100", "VALUTransUse", "v_rcp_f32 v2, v2 {s_waitcnt_depctr 0xfff} v_mov_b32 v1, v2"),
        (
            "gfx1150",
            "VALUPartialForwarding",
            "s_mov_b64 exec, -1; v_mov_b32 v3, 1 {s_waitcnt_depctr 0xfff} v_add_f32 v1, v2, v3",
        ),
        (
            "gfx1100",
            "VALUMaskWrite",
            "s_mov_b64 vcc, 0; v_cndmask_b32 v1, 0, v0, vcc; s_mov_b64 vcc, 1 {s_waitcnt_depctr 0xfffe} s_mov_b32 s8, vcc_lo",
        ),
        ("gfx1100", "LdsDirectVMEM", "s_mov_b32 m0, 0; ds_store_b32 v7, v2 {s_branch 1} lds_param_load v2, attr0.x"),
        ("gfx1100", "LdsDirectVALU", "s_mov_b32 m0, 0 {s_branch 1} lds_param_load v2, attr0.x wait_vdst:1"),
        ("gfx1100", "dealloc", "s_mov_b32 s8, 0 {s_nop 0} s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
        ("gfx1150", "export priority", "exp mrt0 off, off, off, off done {s_setprio 0}"),
        (
            "gfx1201",
            "VALUReadSGPR",
            "s_mov_b32 s8, 0; v_mov_b32 v1, s8; s_mov_b32 s9, 1 {s_wait_alu 0xfffe} v_mov_b32 v1, s9",
        ),
        (
            "gfx1201",
            "VALUReadSGPR",
            "s_mov_b32 s8, 0; v_mov_b32 v1, s8; v_readfirstlane_b32 s8, v0 {s_wait_alu 0xf1ff} v_mov_b32 v1, s8",
        ),
    ] {
        check(Fault::Hazard, target, name, text);
    }
}

#[test]
fn some_instructions_are_wrong_wherever_they_stand() {
    for (target, name, text) in [
        ("gfx1010", "Offset3f", "s_branch 63"),
        ("gfx1010", "prefetch", "s_inst_prefetch 1"),
        ("gfx900", "scratch offset", "scratch_load_dword v1, off, s3 offset:-4"),
        ("gfx90a", "Shift64HighReg", "v_lshlrev_b64 v[2:3], v15, v[2:3]"),
        ("gfx1100", "MAD forwarding", "v_mad_u64_u32 v[2:3], null, v2, v0, 0"),
    ] {
        assert_stops(run_assembly(target, text), Fault::Hazard, name);
    }
}
