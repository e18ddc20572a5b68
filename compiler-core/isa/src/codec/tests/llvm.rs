//! Compares every opcode of every dialect with `llvm-mc`.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::codec::samples::{machines, samples, unassigned_words};
use crate::*;

/// Its standard output. Lines that it refuses leave no trace there.
fn llvm_mc(machine: Machine, attributes: &str, action: &str, input: &str) -> String {
    let mut llvm = Command::new("llvm-mc")
        .args(["-triple=amdgcn-amd-amdpal", action, &format!("-mcpu={}", machine.target.name)])
        .arg(format!("-mattr=+wavefrontsize{}{attributes}", machine.wave_size))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("llvm-mc is on PATH");
    llvm.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    String::from_utf8(llvm.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs llvm-mc"]
fn llvm_knows_no_opcode_that_the_table_lacks() {
    let mut missing = Vec::new();
    // LLVM cannot disassemble gfx7.
    for machine in machines().filter(|machine| machine.wave_size == 64 && machine.generation > Generation::Gfx7) {
        let group =
            |words: &[u32]| format!("{:?}\n", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        let (mut end, mut input) = (Vec::new(), String::new());
        machine.encode(&Inst::control(Opcode::s_endpgm, 0), &mut end).unwrap();
        unassigned_words(machine)
            .iter()
            .map(|words| &words[..3])
            .chain([&end[..]])
            .for_each(|words| input += &group(words));
        let output = llvm_mc(machine, "", "-disassemble", &input);
        let mnemonics: BTreeSet<&str> = output.lines().filter_map(|line| line.split_whitespace().next()).collect();
        assert!(mnemonics.contains("s_endpgm"), "LLVM stopped early");
        let is_known = |name: &&str| {
            Opcode::ALL.iter().any(|opcode| {
                opcode.exists_on(machine.target) && name.trim_end_matches("_e32") == opcode.name_in(machine.dialect)
            })
        };
        missing.extend(
            mnemonics
                .into_iter()
                .filter(|name| !is_known(name) && *name != "v_illegal")
                .map(|name| format!("{} {name}", machine.target.name)),
        );
    }
    assert_eq!(missing, [""; 0]);
}

/// Oddities that the encoding can hold, but that LLVM's syntax cannot express or its assembler refuses.
fn is_beyond_llvm(inst: &Inst, machine: Machine) -> bool {
    let (name, mods) = (inst.opcode.name(), &inst.mods);
    let is_one_of = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let only_vgprs =
        inst.srcs.iter().zip(inst.opcode.sources()).all(|(source, &ty)| source.is_vgpr() || ty == Type::Mask);
    let is_plain = Modifiers { opsel_hi: 0, long: false, ..*mods } == Modifiers::default();
    let reads_special = |first: u16| inst.source_regs().any(|reg| reg.is_scalar() && reg.index >= first);
    let mut typed = inst.srcs.iter().zip(inst.opcode.sources()).enumerate();
    let runs_into_vcc = |reg: Reg| reg.is_sgpr() && reg.overlaps(Reg::VCC_LO);
    let cases = [
        inst.defs.iter().copied().chain(inst.source_regs()).any(runs_into_vcc),
        inst.opcode == Opcode::v_cndmask_b32 && mods.sdwa.is_some_and(|sdwa| sdwa.sext != 0),
        // LLVM takes this integer for a half.
        inst.opcode == Opcode::v_ldexp_f16 && inst.src(1).constant().is_some_and(|bits| bits > 64),
        // LDS direct, and apertures or conditions as addresses.
        reads_special(Reg::SCC.index + 1),
        reads_special(Reg::SHARED_BASE.index) && is_one_of(&["s_setpc", "s_rfe", "s_movrel", "s_cbranch", "v_mfma"]),
        // Literals with modifiers, or shared by operands of two widths.
        mods.neg | mods.abs != 0 && inst.srcs.iter().any(|source| matches!(source, Operand::Literal(_))),
        !only_vgprs
            && is_one_of(&[
                "v_align",
                "v_mqsad",
                "v_qsad",
                "v_dot2c",
                "v_mad_u64",
                "v_mad_i64",
                "v_pk_fmac",
                "v_swap",
                "v_fma_mix",
            ]),
        inst.opcode.class() == Class::Valu64 && inst.src(0).constant().is_some() && inst.src(0) == inst.src(1),
        // Anything but a VGPR with DPP or as a high half.
        (mods.dpp.is_some() || mods.dpp8.is_some()) && !only_vgprs,
        machine.generation >= Generation::Gfx11
            && typed.any(|(index, (source, ty))| ty.is_16_bit() && mods.opsel >> index & 1 == 1 && !source.is_vgpr()),
        // Both halves of a pair read one VGPR, which gfx12 allows.
        inst.halves().is_some_and(|[x, y]| x.srcs.iter().zip(&y.srcs).any(|(a, b)| a == b && a.is_vgpr())),
        // Instructions with many rules of their own.
        inst.opcode.is(Flags::WMMA) && !is_plain,
        inst.opcode.is(Flags::MFMA) && inst.src(2).reg().is_none_or(|c| c != inst.defs[0] && c.overlaps(inst.defs[0])),
        (name.contains("fp8") || name.contains("bf8")) && !(is_plain && only_vgprs),
        name.contains("_barrier_") && !inst.srcs.is_empty() && inst.src(0) != Reg::M0.into(),
        is_one_of(&["s_waitcnt_"]) && !inst.srcs.is_empty() && inst.src(0) != Reg::NULL.into(),
        is_one_of(&["ds_nop", "ds_bvh", "s_set_gpr_idx_mode", "v_pk_fmac"]) && !is_plain,
        is_one_of(&["ds_gws"]) && inst.source_regs().any(|reg| reg.index % 2 == 1),
        inst.opcode.is_atomic() && (mods.cache.scc || mods.cache.scope == 3 && mods.cache.temporal_hint == 2),
        machine.dialect == Dialect::Gfx908 && inst.opcode.is_atomic() && name.contains("_f") && !inst.defs.is_empty(),
        machine.dialect == Dialect::Gfx7 && name == "v_cvt_f32_f16" && inst.src(0).constant().is_some(),
    ];
    cases.contains(&true)
}

/// The words that `llvm-mc` makes of each line, and its own spelling: nothing where it refuses the line.
fn llvm_words(machine: Machine, attributes: &str, lines: &[String]) -> Vec<(Vec<u32>, String)> {
    let source: String = lines.iter().enumerate().map(|(index, line)| format!("line{index}:\n{line}\n")).collect();
    let mut words: Vec<(Vec<u32>, String)> = Vec::new();
    for line in llvm_mc(machine, attributes, "-show-encoding", &source).lines() {
        if line.starts_with("line") {
            words.push(Default::default());
        } else if let Some((text, bytes)) = line.split_once("; encoding: [") {
            let bytes = bytes.trim_end_matches(']').split(',').map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap());
            let bytes: Vec<u8> = bytes.collect();
            *words.last_mut().unwrap() =
                (bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(), text.into());
        }
    }
    assert_eq!(words.len(), lines.len());
    words
}

/// Our text for each sample with its words, and the same from LLVM.
fn ours_and_llvms(machine: Machine) -> Vec<[(Vec<u32>, String); 2]> {
    let samples = samples(machine, 6).into_iter().filter(|sample| !is_beyond_llvm(&sample.inst, machine));
    let ours = samples.map(|sample| (sample.words, machine.print(&sample.inst).to_string()));
    let (halves, whole): (Vec<_>, Vec<_>) = ours.partition(|(_, text)| text.contains(".l") || text.contains(".h"));
    let true16 = if machine.generation == Generation::Gfx12 { ",+real-true16" } else { "" };
    let compare = |(attributes, ours): (&str, Vec<(Vec<u32>, String)>)| {
        let lines: Vec<String> = ours.iter().map(|(_, text)| text.clone()).collect();
        ours.into_iter().zip(llvm_words(machine, attributes, &lines)).map(<[_; 2]>::from)
    };
    [("", whole), (true16, halves)].into_iter().flat_map(compare).collect()
}

#[test]
#[ignore = "needs llvm-mc"]
fn llvm_assembles_our_text_to_our_words_and_we_read_its_text() {
    let mut differences = Vec::new();
    for machine in machines() {
        let name = format!("{} {}", machine.target.name, machine.wave_size);
        let mut their_text = String::new();
        let mut their_words = Vec::new();
        for [(ours, text), (theirs, spelling)] in ours_and_llvms(machine) {
            if ours != theirs {
                differences.push(format!("{name} {text} ; {ours:08x?} {theirs:08x?}"));
            } else if is_spelt_faithfully(&text, &spelling) {
                their_text += &format!("{spelling}\n");
                their_words.extend(theirs);
            }
        }
        let line = |number: u32| their_text.lines().nth(number as usize - 1).unwrap();
        match machine.parse(&their_text) {
            Ok(Parsed { words, lines }) => {
                let wrong = words.iter().zip(&their_words).position(|(read, word)| read != word);
                differences.extend(wrong.map(|index| format!("{name}: misread {}", line(lines[index]))));
            }
            Err(error) => differences.push(format!("{name}: {error}: {}", line(error.line))),
        }
    }
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
}

/// LLVM drops stray bits when it prints an immediate by name, and knows more names than compilers use.
fn is_spelt_faithfully(ours: &str, theirs: &str) -> bool {
    let is_named_only_by_llvm = ["cnt(", "sendmsg(", "swizzle(", "UC_VERSION", "HW_REG"];
    let is_ambiguous =
        ["offset:0x0", "v_nop_e64", "v_clrexcp_e64", "v_pipeflush_e64", "s_delay_alu 0x", "e-3", "CASCADE"];
    !is_ambiguous.iter().any(|text| ours.contains(text))
        && !theirs.contains("/*")
        && is_named_only_by_llvm.iter().all(|name| !theirs.contains(name) || ours.contains(name))
}
