//! Has llvm-readelf and llvm-objdump read our code objects, many in one run, and compares what they find with our
//! reports.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wavescope_isa::Target;
use wavescope_isa::register::Register;

use super::Verdict;
use super::pipelines::Built;
use crate::harness::{CodeLine, Compiled};
use crate::process::command;

pub(super) fn check_notes(target: &str, built: &[Built]) -> Result<Vec<Verdict>> {
    let target = Target::find(target).context("the command knows a target that the tables lack")?;
    let key =
        |name: &str| Register::find(name).and_then(|it| it.offset(target)).map_or(String::new(), |it| format!("{it}:"));
    let outputs = run("llvm-readelf", &["--notes"], built)?;
    let verdict = |(it, output): (&Built, &String)| {
        let words: Vec<_> = output.split_whitespace().collect();
        let has = |key: &str, value: String| words.windows(2).any(|pair| pair[0] == key && pair[1] == value);
        let lacks = |program: &Compiled| {
            let register = program.registers.iter().find(|register| {
                let is_shared = register.name == "SPI_TMPRING_SIZE";
                !is_shared && !has(&key(&register.name), register.value.to_string())
            });
            let symbol = program.symbol();
            register.map(|it| it.name.clone()).or((!has(".entry_point:", symbol.clone())).then_some(symbol))
        };
        let fault = it.programs.iter().find_map(lacks).map(|name| format!("the metadata lacks {name}"));
        Verdict { path: it.source.into(), fault }
    };
    Ok(built.iter().zip(&outputs).map(verdict).collect())
}

/// llvm-objdump takes one wave size for a whole file, so it reads each file with both.
pub(super) fn check_listings(built: &[Built]) -> Result<Vec<Verdict>> {
    let mut verdicts: Vec<_> = built.iter().map(|it| Verdict { path: it.source.into(), fault: None }).collect();
    for wave_size in [32, 64] {
        let has_size = |program: &&Compiled| program.wave_size == wave_size;
        if !built.iter().flat_map(|it| it.programs).any(|program| has_size(&program)) {
            continue;
        }
        let outputs = run("llvm-objdump", &["-d", &format!("--mattr=+wavefrontsize{wave_size}")], built)?;
        for ((it, output), verdict) in built.iter().zip(&outputs).zip(&mut verdicts) {
            let difference =
                || it.programs.iter().filter(has_size).find_map(|program| first_difference(program, output));
            verdict.fault = verdict.fault.take().or_else(difference);
        }
    }
    Ok(verdicts)
}

/// What a tool prints for each code object. Both tools start a file's part with a line that has its name.
fn run(tool: &str, arguments: &[&str], built: &[Built]) -> Result<Vec<String>> {
    let paths: Vec<_> = built.iter().map(|it| it.elf.to_string_lossy()).collect();
    let output = command(tool).args(arguments).args(built.iter().map(|it| &it.elf)).output();
    let output = output.with_context(|| format!("cannot start {tool}"))?;
    let mut parts: HashMap<&str, String> = paths.iter().map(|path| (&**path, String::new())).collect();
    let (text, mut current) = (String::from_utf8_lossy(&output.stdout), paths.first().map_or("", |path| path));
    for line in text.lines() {
        let name = line.strip_prefix("File: ").or_else(|| Some(line.split_once(":\tfile format")?.0));
        current = name.unwrap_or(current);
        if let Some(part) = parts.get_mut(current) {
            part.extend([line, "\n"]);
        }
    }
    Ok(paths.iter().map(|path| parts[&**path].clone()).collect())
}

fn first_difference(program: &Compiled, output: &str) -> Option<String> {
    let heading = format!("<{}>:", program.symbol());
    let body = output.lines().skip_while(|line| !line.ends_with(&heading)).skip(1);
    let mut theirs = body.take_while(|line| !line.is_empty());
    for ours in program.code.iter().filter(|line| !line.words.is_empty()) {
        let line = theirs.next().unwrap_or("nothing");
        if !is_same_instruction(ours, line) {
            return Some(format!("{} is {}", ours.text, line.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
    }
    theirs.next().map(|line| format!("llvm-objdump goes on with {line}"))
}

/// A line is `TEXT // ADDRESS: WORDS`. Where we name a label, it has a number, which the words cover.
fn is_same_instruction(ours: &CodeLine, line: &str) -> bool {
    let Some((text, (_, words))) = line.split_once("//").and_then(|(text, rest)| Some((text, rest.split_once(':')?)))
    else {
        return false;
    };
    let words = words.split_whitespace().take_while(|word| !word.starts_with('<')).map(str::to_ascii_lowercase);
    let same_text = match ours.text.split_once(".L") {
        Some((start, _)) => text.trim().starts_with(start),
        None => text.split_whitespace().eq(ours.text.split_whitespace()),
    };
    same_text && words.eq(ours.words.iter().cloned())
}

/// A statistic that only the compiler knows is null for a code object.
pub(super) fn difference_when_loaded(ours: &Compiled, loaded: &Compiled) -> Option<String> {
    const COMPILERS_OWN: [&str; 5] = ["copies", "presched_sgprs", "presched_vgprs", "spilled_sgprs", "spilled_vgprs"];
    let mut statistics = ours.statistics.iter().filter(|(key, _)| !COMPILERS_OWN.contains(&key.as_str()));
    if let Some((key, value)) = statistics.find(|&(key, value)| loaded.statistics.get(key) != Some(value)) {
        return Some(format!("{key} is {}, not {value}", loaded.statistics[key]));
    }
    let parts = [
        ("stages", (&ours.stages, &ours.hardware_stage) == (&loaded.stages, &loaded.hardware_stage)),
        ("wave sizes", ours.wave_size == loaded.wave_size),
        ("registers", ours.registers == loaded.registers),
        ("listings", ours.code == loaded.code),
    ];
    parts.into_iter().find(|&(_, is_same)| !is_same).map(|(part, _)| format!("the {part} differ"))
}
