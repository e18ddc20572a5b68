//! Finishes short programs that are given as text. In the results, `+` marks what was added.

mod hazards;
mod waits;

use expect_test::{Expect, expect};
use wavescope_isa::{Flags, Inst, Line, Machine, Opcode, Target};

use super::{Assembled, Code, NO_NOTE, Noted, complete, finish};

fn machine(target: &str, wave_size: u32) -> Machine {
    Machine::new(Target::find(target).unwrap(), wave_size)
}

/// Each instruction's note is its index.
fn code(machine: Machine, text: &str) -> Code {
    let listing = machine.disassemble(&machine.parse(text).unwrap().words).unwrap();
    let mut blocks = vec![Vec::new()];
    for (note, line) in (0..).zip(&listing.lines) {
        blocks.extend(line.label.map(|_| Vec::new()));
        let mut inst = line.inst.clone();
        if let Some(target) = line.target {
            inst.mods.imm = listing.lines[target as usize].label.unwrap().0;
        }
        blocks.last_mut().unwrap().push(Noted { inst, note });
    }
    Code { blocks, constant_data: Vec::new() }
}

/// The finished code, with `+` before what was added.
fn show(machine: Machine, assembled: &Assembled) -> String {
    let listing = machine.disassemble(&assembled.words[..assembled.code_words]).unwrap();
    assert_eq!(listing.lines.len(), assembled.notes.len());
    let line = |(line, &note): (&Line, &u32)| {
        let label = line.label.map_or(String::new(), |label| format!("{label}:\n"));
        format!("{label}{} {}\n", if note == NO_NOTE { '+' } else { '|' }, listing.text(line))
    };
    listing.lines.iter().zip(&assembled.notes).map(line).collect()
}

#[track_caller]
fn check_on(machine: Machine, xnack: bool, text: &str, expected: Expect) {
    expected.assert_eq(&show(machine, &complete(&mut code(machine, text), machine, xnack).unwrap()));
}

#[track_caller]
fn check_reordered(machine: Machine, text: &str, expected: Expect) {
    expected.assert_eq(&show(machine, &finish(&mut code(machine, text), machine, false).unwrap()));
}

#[track_caller]
fn check(target: &str, text: &str, expected: Expect) {
    check_on(machine(target, 64), false, text, expected);
}

#[test]
fn clauses_hold_accesses_of_one_descriptor() {
    let text = "buffer_load_dword v0, off, s[0:3], 0
        buffer_load_dword v1, off, s[0:3], 0 offset:4
        buffer_load_dword v2, off, s[4:7], 0
        buffer_store_dword v3, off, s[4:7], 0
        buffer_store_dword v4, off, s[4:7], 0 offset:4";
    check(
        "gfx1030",
        text,
        expect![[r#"
        + s_clause 0x1
        | buffer_load_dword v0, off, s[0:3], 0
        | buffer_load_dword v1, off, s[0:3], 0 offset:4
        | buffer_load_dword v2, off, s[4:7], 0
        | buffer_store_dword v3, off, s[4:7], 0
        | buffer_store_dword v4, off, s[4:7], 0 offset:4
    "#]],
    );
    check(
        "gfx1100",
        text,
        expect![[r#"
        + s_clause 0x1
        | buffer_load_b32 v0, off, s[0:3], 0
        | buffer_load_b32 v1, off, s[0:3], 0 offset:4
        | buffer_load_b32 v2, off, s[4:7], 0
        + s_clause 0x1
        | buffer_store_b32 v3, off, s[4:7], 0
        | buffer_store_b32 v4, off, s[4:7], 0 offset:4
    "#]],
    );
}

#[test]
fn delays_name_the_producer_and_share_an_instruction() {
    let text = "v_mul_f32 v0, v1, v2
        v_add_f32 v3, v1, v2
        v_add_f32 v0, v0, v0
        v_rcp_f32 v0, v0
        v_add_f32 v0, v0, v0
        s_add_u32 s0, s0, 1
        s_addc_u32 s1, s1, 0";
    check(
        "gfx1150",
        text,
        expect![[r#"
        | v_mul_f32_e32 v0, v1, v2
        | v_add_f32_e32 v3, v1, v2
        + s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)
        | v_add_f32_e32 v0, v0, v0
        | v_rcp_f32_e32 v0, v0
        + s_delay_alu instid0(TRANS32_DEP_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
        | v_add_f32_e32 v0, v0, v0
        | s_add_u32 s0, s0, 1
        | s_addc_u32 s1, s1, 0
    "#]],
    );
}

#[test]
fn pairs_are_independent_and_in_different_banks() {
    let text = "v_mul_f32 v0, v4, v9
        v_add_f32 v1, v0, v5
        v_sub_f32 v3, v8, v13
        s_mov_b32 exec_lo, s0
        v_mov_b32 v6, v7";
    check_reordered(
        machine("gfx1100", 32),
        text,
        expect![[r#"
        | v_dual_mul_f32 v0, v4, v9 :: v_dual_subrev_f32 v3, v13, v8
        + s_delay_alu instid0(VALU_DEP_1)
        | v_add_f32_e32 v1, v0, v5
        | s_mov_b32 exec_lo, s0
        | v_mov_b32_e32 v6, v7
    "#]],
    );
}

#[test]
fn independent_chains_interleave_from_rdna_on() {
    let text = "v_rcp_f32 v0, v0
        v_add_f32 v0, v0, v0
        v_rcp_f32 v1, v1
        v_add_f32 v1, v1, v1
        s_mov_b64 exec, s[0:1]
        v_mov_b32 v2, 0";
    check_reordered(
        machine("gfx1030", 64),
        text,
        expect![[r#"
        | v_rcp_f32_e32 v0, v0
        | v_rcp_f32_e32 v1, v1
        | v_add_f32_e32 v0, v0, v0
        | v_add_f32_e32 v1, v1, v1
        | s_mov_b64 exec, s[0:1]
        | v_mov_b32_e32 v2, 0
    "#]],
    );
    check_reordered(
        machine("gfx900", 64),
        text,
        expect![[r#"
        | v_rcp_f32_e32 v0, v0
        | v_add_f32_e32 v0, v0, v0
        | v_rcp_f32_e32 v1, v1
        | v_add_f32_e32 v1, v1, v1
        | s_mov_b64 exec, s[0:1]
        | v_mov_b32_e32 v2, 0
    "#]],
    );
}

#[test]
fn data_addresses_reach_past_the_padding() {
    let machine = machine("gfx1030", 64);
    let mut code = code(machine, "s_nop 0\n s_getpc_b64 s[0:1]\n s_add_u32 s0, s0, lit(4)\n s_endpgm");
    code.constant_data = vec![11, 22];
    let Assembled { words, code_words, .. } = finish(&mut code, machine, false).unwrap();
    assert_eq!(code_words, 5);
    assert_eq!(words[5..64], [0xbf9f0000; 59]);
    assert_eq!(words[2 + words[3] as usize / 4], 22);
}

#[test]
fn padding_is_as_long_as_llvms() {
    for (target, padded) in [("gfx908", 1), ("gfx90a", 16 + 256), ("gfx1030", 16 + 48), ("gfx1100", 32 + 96)] {
        let machine = machine(target, 64);
        assert_eq!(finish(&mut code(machine, "s_endpgm"), machine, false).unwrap().words.len(), padded, "{target}");
    }
}

#[test]
fn an_illegal_instruction_is_an_error_with_its_note() {
    let machine = machine("gfx900", 64);
    let inst = Inst::control(Opcode::s_clause, 1);
    let error = finish(&mut Code { blocks: vec![vec![Noted { inst, note: 7 }]], ..Code::default() }, machine, false)
        .unwrap_err();
    assert_eq!((error.note, error.message.as_str()), (7, "cannot encode `s_clause 0x1`: the target lacks this opcode"));
}

/// The notes of the instructions that each of the input's branches leads to, through any hops.
fn destinations(machine: Machine, assembled: &Assembled) -> Vec<u32> {
    let lines = machine.disassemble(&assembled.words[..assembled.code_words]).unwrap().lines;
    let branches = (0..lines.len())
        .filter(|&index| lines[index].inst.opcode.is(Flags::BRANCH) && assembled.notes[index] != NO_NOTE);
    let follow = |index: usize| {
        let hops = std::iter::successors(lines[index].target, |&hop| lines[hop as usize].target);
        hops.map(|hop| assembled.notes[hop as usize]).find(|&note| note != NO_NOTE).unwrap()
    };
    branches.map(follow).collect()
}

fn filler(words: usize) -> Vec<Noted> {
    vec![Noted { inst: Inst::control(Opcode::s_sleep, 0), note: 0 }; words]
}

fn branch(block: u32) -> Vec<Noted> {
    vec![Noted { inst: Inst::control(Opcode::s_cbranch_scc0, block), note: 0 }]
}

fn mark(note: u32) -> Vec<Noted> {
    vec![Noted { note, ..filler(1).remove(0) }]
}

#[test]
fn far_branches_hop_to_their_targets() {
    let machine = machine("gfx900", 64);
    let blocks =
        vec![mark(1), branch(7), branch(4), filler(40_000), mark(2), filler(40_000), branch(0), mark(3), branch(4)];
    let assembled = finish(&mut Code { blocks, ..Code::default() }, machine, false).unwrap();
    assert_eq!(destinations(machine, &assembled), [3, 2, 1, 2]);
}

#[test]
fn no_branch_of_gfx1010_spans_63_words() {
    let machine = machine("gfx1010", 64);
    // Lengthening the inner branch gives the outer one the faulty distance.
    let blocks = vec![branch(3), branch(4), filler(61), filler(2), mark(1)];
    let assembled = finish(&mut Code { blocks, ..Code::default() }, machine, false).unwrap();
    assert_eq!([assembled.words[0] & 0xffff, assembled.words[2] & 0xffff], [64, 64]);
}
