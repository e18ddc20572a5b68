//! The encoder and the decoder, against each other and against known words.

mod llvm;

use expect_test::{Expect, expect};

use super::samples::{Sample, machines, samples};
use crate::*;

#[test]
fn decoding_loses_nothing() {
    for machine in machines() {
        for Sample { inst, words } in samples(machine, 3) {
            let mut again = Vec::new();
            assert_eq!(machine.encode(&inst, &mut again), Ok(()));
            assert_eq!(again, words, "{} {}", machine.target.name, machine.print(&inst));
        }
    }
}

#[test]
fn named_fields_cover_every_bit_that_is_set() {
    for machine in machines() {
        for Sample { inst, words } in samples(machine, 1) {
            let fields = machine.anatomy(&words).unwrap().fields;
            let mut again = vec![0; words.len()];
            for field in fields.iter().filter(|field| !field.name.is_empty()) {
                again[field.low_bit as usize / 32] |= field.value << (field.low_bit % 32);
            }
            assert_eq!(again, words, "{} {}", machine.target.name, machine.print(&inst));
        }
    }
}

#[test]
fn any_words_decode_and_print_without_a_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for machine in machines() {
        let decoded = (0..5000).filter_map(|_| machine.decode(&[(); 5].map(|()| rng.u32(..))).ok());
        assert!(decoded.filter(|(inst, _)| !machine.print(inst).to_string().is_empty()).count() > 1000);
    }
}

#[test]
fn no_two_opcodes_share_a_number() {
    for machine in machines() {
        for &opcode in Opcode::ALL {
            let owner =
                opcode.span(machine.dialect).map(|span| Opcode::from_number(machine.dialect, span.format, span.number));
            assert!(owner.is_none_or(|owner| owner == Some(opcode)), "{opcode:?} on {}", machine.target.name);
        }
    }
}

#[test]
fn commuting_twice_changes_nothing() {
    for (opcode, twin) in Opcode::ALL.iter().filter_map(|&opcode| Some((opcode, opcode.commuted()?))) {
        assert_eq!(twin.commuted(), Some(opcode));
        assert_eq!((opcode.sources()[0], opcode.sources()[1]), (twin.sources()[1], twin.sources()[0]), "{opcode:?}");
    }
}

#[track_caller]
fn check(inst: Inst, expected: Expect) {
    let line = |name| {
        let (machine, mut words) = (Machine::new(Target::find(name).unwrap(), 64), Vec::new());
        match machine.encode(&inst, &mut words) {
            Ok(()) => format!("{name}: {} {words:08x?}\n", machine.print(&machine.decode(&words).unwrap().0)),
            Err(error) => format!("{name}: {error}\n"),
        }
    };
    expected.assert_eq(&["gfx900", "gfx1030", "gfx1201"].map(line).concat());
}

fn v(number: u16) -> Operand {
    Reg::vgpr(number, 1).into()
}

#[test]
fn picks_the_shortest_legal_form() {
    let add = |srcs: [Operand; 2]| Inst::new(Opcode::v_add_u32, &[Reg::vgpr(0, 1)], &srcs);
    check(
        add([(-16i32 as u32).into(), v(1)]),
        expect![[r#"
        gfx900: v_add_u32_e32 v0, -16, v1 [680002d0]
        gfx1030: v_add_nc_u32_e32 v0, -16, v1 [4a0002d0]
        gfx1201: v_add_nc_u32_e32 v0, -16, v1 [4a0002d0]
    "#]],
    );
    check(
        add([v(1), 65.into()]),
        expect![[r#"
        gfx900: this encoding has no literal
        gfx1030: v_add_nc_u32_e64 v0, v1, 0x41 [d5250000, 0001ff01, 00000041]
        gfx1201: v_add_nc_u32_e64 v0, v1, 0x41 [d5250000, 0001ff01, 00000041]
    "#]],
    );
    check(
        add([Reg::sgpr(0, 1).into(), Reg::sgpr(1, 1).into()]),
        expect![[r#"
        gfx900: it reads more scalar values than the constant bus carries
        gfx1030: v_add_nc_u32_e64 v0, s0, s1 [d5250000, 00000200]
        gfx1201: v_add_nc_u32_e64 v0, s0, s1 [d5250000, 00000200]
    "#]],
    );
}

#[test]
fn scatters_image_addresses_only_if_it_must() {
    let sample = |second| {
        let srcs = [Reg::sgpr(0, 8).into(), Reg::sgpr(8, 4).into(), Operand::Off, v(4), v(second)];
        Inst::new(Opcode::image_sample, &[Reg::vgpr(0, 1)], &srcs).with(Modifiers {
            dmask: 1,
            dim: Dim::D2,
            ..Modifiers::default()
        })
    };
    check(
        sample(5),
        expect![[r#"
        gfx900: image_sample v0, v4, s[0:7], s[8:11] dmask:0x1 [f0800100, 00400004]
        gfx1030: image_sample v0, v[4:5], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D [f0800108, 00400004]
        gfx1201: image_sample v0, [v4, v5], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D [e446c001, 04000000, 00000504]
    "#]],
    );
    check(
        sample(9),
        expect![[r#"
        gfx900: image addresses must be consecutive VGPRs
        gfx1030: image_sample v0, [v4, v9], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D [f080010a, 00400004, 00000009]
        gfx1201: image_sample v0, [v4, v9], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D [e446c001, 04000000, 00000904]
    "#]],
    );
}

#[test]
fn refuses_what_does_not_fit() {
    let load =
        |first| Inst::new(Opcode::s_load_dwordx4, &[Reg::sgpr(first, 4)], &[Reg::sgpr(0, 2).into(), Operand::Off]);
    check(
        load(2),
        expect![[r#"
        gfx900: a tuple of scalar registers is not aligned
        gfx1030: a tuple of scalar registers is not aligned
        gfx1201: a tuple of scalar registers is not aligned
    "#]],
    );
    check(
        load(4).with(Modifiers { offset: 1 << 20, ..Modifiers::default() }),
        expect![[r#"
        gfx900: a modifier is out of range, or does not exist in this encoding
        gfx1030: a modifier is out of range, or does not exist in this encoding
        gfx1201: s_load_b128 s[4:7], s[0:1], 0x100000 [f4004100, f8100000]
    "#]],
    );
}

/// LLVM cannot write either of these, but ACO emits them.
#[test]
fn reads_what_only_aco_writes() {
    let decode = |target, words: [u32; 2]| Machine::new(Target::find(target).unwrap(), 64).decode(&words).unwrap().0;
    let select = decode("gfx900", [0x000c_0cf9, 0x060b_060b]);
    assert_eq!((select.opcode, select.mods.sdwa.map(|sdwa| sdwa.sext)), (Opcode::v_cndmask_b32, Some(1)));
    assert_eq!(decode("gfx1030", [0xf408_1a01, 0xfa00_0010]).defs[0], Reg::sgpr(104, 4));
}
