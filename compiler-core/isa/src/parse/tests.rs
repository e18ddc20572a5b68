//! Listings as each tool writes them, and the errors for bad ones.

use expect_test::{Expect, expect};

use crate::codec::samples::{Sample, machines, samples};
use crate::{Machine, Target};

#[track_caller]
fn check(target: &str, text: &str, expected: Expect) {
    let machine = Machine::new(Target::find(target).unwrap(), 64);
    expected.assert_eq(&match machine.parse(text) {
        Ok(parsed) => machine.disassemble(&parsed.words).unwrap().to_string(),
        Err(error) => error.to_string(),
    });
}

#[test]
fn reads_what_the_printer_writes() {
    let mut differences = Vec::new();
    for machine in machines() {
        let samples = samples(machine, 2);
        let text: String = samples.iter().map(|sample| format!("{}\n", machine.print(&sample.inst))).collect();
        let parsed = machine.parse(&text).unwrap_or_else(|e| {
            panic!("{} {e}: {}", machine.target.name, text.lines().nth(e.line as usize - 1).unwrap())
        });
        let mut rest = &parsed.words[..];
        for (Sample { inst, .. }, line) in samples.iter().zip(text.lines()) {
            let (read, length) = machine.decode(rest).unwrap();
            rest = &rest[length..];
            // `offset:0x0` comes back in its shorter form, and the 8-bit floats have bits that no text shows.
            if read != *inst && !["offset:0x0", "fp8", "bf8"].iter().any(|text| line.contains(text)) {
                differences.push(format!("{} {line} became {}", machine.target.name, machine.print(&read)));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn reads_the_output_of_llc() {
    let text = "\t.text\r\nmain: ; @main\r\n; %bb.0:\r\n\ts_load_dwordx4 s[0:3], s[4:5], 0x10\r\n\
        .LBB0_1: ; =>This Inner Loop Header\r\n\ts_waitcnt vmcnt(0) & lgkmcnt(0)\r\n\
        \tv_fma_f32 v0, -|v1|, 0.5, s0 clamp\r\n\tds_swizzle_b32 v0, v0 offset:swizzle(SWAP,16)\r\n\
        \ts_add_u32 s0, s0, table@rel32@lo+4\r\n\ts_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)\r\n\
        \ts_cbranch_scc1 .LBB0_1\r\n\ts_endpgm\r\n\t.size main, .Lfunc_end0-main\r\n";
    check(
        "gfx900",
        text,
        expect![[r#"
            s_load_dwordx4 s[0:3], s[4:5], 0x10
        .L1:
            s_waitcnt vmcnt(0) lgkmcnt(0)
            v_fma_f32 v0, -|v1|, 0.5, s0 clamp
            ds_swizzle_b32 v0, v0 offset:swizzle(SWAP,16)
            s_add_u32 s0, s0, lit(0x0)
            s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
            s_cbranch_scc1 .L1
            s_endpgm
    "#]],
    );
}

#[test]
fn prefers_the_words_of_aco_and_rga() {
    let aco = "BB0:\n\ts_nop 0 ; bf800000\n\t(then repeated 2 times)\n\ts_cbranch_execz BB2 ; bf880002\n\
        \t(invalid instruction) ; 060000ff 40490fdb\nBB2:\n\ts_endpgm ; bf810000\n\n/* constant data */\n[000000] 3f800000\n";
    check(
        "gfx1030",
        aco,
        expect![[r#"
            s_nop 0
            s_nop 0
            s_nop 0
            s_cbranch_execz .L1
            v_add_f32_e32 v0, 0x40490fdb, v0
        .L1:
            s_endpgm
    "#]],
    );
    let rga = "shader main\n  asic(GFX10_3)\n  s_ps_state(0)\n  s_mov_b32 m0, s2 // 000000000000: BEFC0302\n\
        _L0:\n  s_branch _L0 // 000000000004: BF82FFFF <main+0x4>\nend\n";
    check(
        "gfx1030",
        rga,
        expect![[r#"
            s_mov_b32 m0, s2
        .L1:
            s_branch .L1
    "#]],
    );
}

#[test]
fn errors_have_their_place() {
    check("gfx900", "s_nop 0\n  v_fmac_f32 v0, v1, v2", expect!["2:3: gfx900 has no `v_fmac_f32`"]);
    check("gfx900", "v_add_f32 v0, v1, v256", expect!["1:19: expected a register or a constant that fits, not `v256`"]);
    check(
        "gfx900",
        "v_add_f32 v0, s1, s2",
        expect!["1:1: illegal instruction: it reads more scalar values than the constant bus carries"],
    );
    check("gfx900", "v_add_f32 v0, v1", expect!["1:1: an operand is missing"]);
    check("gfx900", "s_branch nowhere", expect!["1:10: there is no label `nowhere`"]);
    check(
        "gfx900",
        "s_nop 0\n(then repeated 99999999 times)",
        expect!["2:16: the listing is longer than 4194304 words"],
    );
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = fastrand::Rng::with_seed(2);
    for machine in machines().filter(|machine| matches!(machine.target.name, "gfx942" | "gfx1030" | "gfx1201")) {
        let lines: Vec<String> =
            samples(machine, 1).iter().map(|sample| machine.print(&sample.inst).to_string()).collect();
        let opcodes = super::Reader::new(machine).opcodes;
        let mut refused = 0;
        for _ in 0..20_000 {
            let [line, other] = [(); 2].map(|()| &lines[rng.usize(..lines.len())]);
            let damaged = format!("{}{}", &line[..rng.usize(..=line.len())], &other[rng.usize(..=other.len())..]);
            let inst = super::instruction::parse(&damaged, &opcodes, machine).ok();
            refused += usize::from(inst.is_none_or(|(inst, _)| machine.encoded_words(&inst).is_err()));
        }
        assert!(refused > 10_000);
    }
}
