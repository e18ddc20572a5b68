use std::io::Write;
use std::process::{Command, Stdio};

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
fn any_words_decode_and_print_without_a_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for machine in machines() {
        let decoded = (0..5000).filter_map(|_| machine.decode(&[(); 5].map(|()| rng.u32(..))).ok());
        assert!(decoded.filter(|(inst, _)| !machine.print(inst).to_string().is_empty()).count() > 1000);
    }
}

/// Oddities that the encoding can hold, but that LLVM's syntax cannot express or its assembler refuses.
fn is_beyond_llvm(inst: &Inst) -> bool {
    let (name, mods) = (inst.opcode.name(), &inst.mods);
    let has = |test: fn(&Operand) -> bool| inst.srcs.iter().any(test);
    let has_constant = has(|source| source.constant().is_some());
    let has_dpp = mods.dpp.is_some() || mods.dpp8.is_some();
    let is_plain = Modifiers { opsel_hi: 0, long: false, ..*mods } == Modifiers::default();
    has(|source| source.reg().is_some_and(|reg| reg.index == Reg::SCC.index + 1))
        || mods.neg | mods.abs != 0 && has(|source| matches!(source, Operand::Literal(_)))
        || has_dpp && inst.srcs.iter().take(3).any(|source| !source.is_vgpr()) && !name.contains("_co_")
        || inst.opcode.is(Flags::WMMA) && !is_plain
        || name.contains("f8") && !(is_plain && inst.srcs.iter().all(|source| source.is_vgpr()))
        || has_constant
            && ["v_align", "v_mqsad", "v_mad_u64", "v_mad_i64", "v_mfma"].iter().any(|p| name.starts_with(p))
        || name.contains("_barrier_") && !inst.srcs.is_empty() && inst.src(0) != Reg::M0.into()
        || mods.cache.scc && inst.opcode.is_atomic()
}

/// The words that `llvm-mc` makes of each line: none where it refuses the line.
fn llvm_words(machine: Machine, attributes: &str, lines: &[String]) -> Vec<Vec<u32>> {
    let mut llvm = Command::new("llvm-mc")
        .args(["-triple=amdgcn-amd-amdpal", "-show-encoding", &format!("-mcpu={}", machine.target.name)])
        .arg(format!("-mattr=+wavefrontsize{}{attributes}", machine.wave_size))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("llvm-mc is on PATH");
    let source: String = lines.iter().enumerate().map(|(index, line)| format!("line{index}:\n{line}\n")).collect();
    llvm.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let mut words: Vec<Vec<u32>> = Vec::new();
    for line in String::from_utf8(llvm.wait_with_output().unwrap().stdout).unwrap().lines() {
        if line.starts_with("line") {
            words.push(Vec::new());
        } else if let Some((_, bytes)) = line.split_once("encoding: [") {
            let bytes = bytes.trim_end_matches(']').split(',').map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap());
            let bytes: Vec<u8> = bytes.collect();
            words.last_mut().unwrap().extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        }
    }
    assert_eq!(words.len(), lines.len());
    words
}

#[test]
#[ignore = "needs llvm-mc"]
fn llvm_assembles_our_text_to_our_words() {
    let mut differences = Vec::new();
    for machine in machines() {
        let texts = samples(machine, 6)
            .into_iter()
            .filter(|sample| !is_beyond_llvm(&sample.inst))
            .map(|sample| (machine.print(&sample.inst).to_string(), sample.words));
        let names_halves = |text: &str| text.contains(".l") || text.contains(".h");
        let (halves, whole): (Vec<_>, Vec<_>) = texts.partition(|(text, _)| names_halves(text));
        let true16 = if machine.generation == Generation::Gfx12 { ",+real-true16" } else { "" };
        for (attributes, cases) in [("", whole), (true16, halves)] {
            let (lines, ours): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            let theirs = llvm_words(machine, attributes, &lines);
            for ((line, ours), theirs) in
                lines.iter().zip(ours).zip(theirs).filter(|((_, ours), theirs)| ours != theirs)
            {
                differences
                    .push(format!("{} {} {line} ; {ours:08x?} {theirs:08x?}", machine.target.name, machine.wave_size));
            }
        }
    }
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
}
