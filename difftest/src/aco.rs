//! Runs ACO's code for generated programs on the emulator. Neither the code nor the results are ours, so this checks
//! the emulator.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wavescope_emulator::Abi;
use wavescope_isa::Generation;
use wavescope_isa::launch::{Binding, DescriptorKind, HardwareStage, Layout, Usage, UserData};
use wavescope_isa::program::Program;

use crate::cache::cached;
use crate::generator::{Family, generate};
use crate::glslang::Language;
use crate::job::to_bytes;
use crate::ours::{self, Configuration};
use crate::programs::Case;
use crate::reference::{Answer, References};
use crate::tally::Tally;

/// The chips that `on-radv` can stand in for.
const GPUS: [(&str, &str); 9] = [
    ("gfx704", "bonaire"),
    ("gfx803", "polaris10"),
    ("gfx900", "vega10"),
    ("gfx906", "vega20"),
    ("gfx1010", "navi10"),
    ("gfx1030", "navi21"),
    ("gfx1100", "navi31"),
    ("gfx1150", "strix1"),
    ("gfx1201", "gfx1201"),
];

/// How many programs one `aco-reference` process compiles.
const BATCH: usize = 100;
const LISTING_START: &str = "{\"file\":";

/// Flushes 32-bit denormals and keeps the others.
const FLOAT_MODE: u8 = 0xc0;

/// Five of these lie between the code and its constant data.
const S_CODE_END: u32 = 0xbf9f_0000;

/// The line that `aco-reference` prints before a listing.
#[derive(Deserialize)]
struct Statistics {
    wave: u32,
    #[serde(rename = "SGPRs")]
    sgprs: u32,
    #[serde(rename = "VGPRs")]
    vgprs: u32,
    #[serde(rename = "LDS size")]
    lds_bytes: u32,
    #[serde(rename = "Scratch size")]
    scratch_bytes_per_wave: u32,
}

struct Subject {
    seed: u64,
    source: String,
    workgroup_size: [u32; 3],
    case: Case,
}

/// Listings that fail are saved in `folder`.
pub fn run(family: Family, seeds: Range<u64>, configurations: &[Configuration], folder: &Path) -> Result<Tally> {
    ensure!(family != Family::Fragment, "the launch state of ACO's code is known only for compute shaders");
    let (mut references, mut tally) = (References::default(), Tally::default());
    std::fs::create_dir_all(folder)?;
    for first in seeds.clone().step_by(BATCH) {
        let mut batch = Vec::new();
        for seed in (first..seeds.end).take(BATCH) {
            batch.extend(subject(family, seed, &mut references)?.map_err(|reason| tally.leave_out(seed, &reason)));
        }
        for &configuration in configurations {
            let Some((_, gpu)) = GPUS.iter().find(|(target, _)| *target == configuration.target.name) else { continue };
            let mut fresh = Vec::new();
            for (index, subject) in batch.iter().enumerate() {
                let listing = cached(&("aco", gpu, configuration.wave_size, &subject.source), || {
                    if fresh.is_empty() {
                        fresh = listings(&batch, gpu, configuration.wave_size, &mut references, folder)?;
                    }
                    Ok(std::mem::take(&mut fresh[index]))
                })?;
                check(subject, &listing, configuration, &mut tally, folder)?;
            }
        }
    }
    Ok(tally)
}

fn subject(family: Family, seed: u64, references: &mut References) -> Result<Answer<Subject>> {
    let program = generate(family, seed);
    let (source, workgroup_size) = (program.to_string(), program.workgroup_size);
    if source.contains("push_constant") {
        return Ok(Err("RADV does not report where it puts push constants".into()));
    }
    Ok(Case::new(&program, references)?.map(|case| Subject { seed, source, workgroup_size, case }))
}

fn check(
    subject: &Subject,
    listing: &str,
    configuration: Configuration,
    tally: &mut Tally,
    folder: &Path,
) -> Result<()> {
    let (name, case) = (format!("aco-{}-{configuration}", subject.seed), &subject.case);
    let Some(code) = load(listing, configuration, subject.workgroup_size) else {
        tally.leave_out(name, "RADV gives no listing");
        return Ok(());
    };
    match ours::emulate(std::slice::from_ref(&code), Abi::Radv, &case.job, None)
        .and_then(|output| case.judge(code.wave_size, &output))
    {
        Ok(()) => tally.agree(Configuration { wave_size: code.wave_size, ..configuration }, &case.kinds()),
        Err(failure) => {
            tally.fail(&name, &failure);
            std::fs::write(folder.join(name).with_extension("txt"), format!("{}\n{listing}", subject.source))?;
        }
    }
    Ok(())
}

/// What `aco-reference` prints for each subject.
fn listings(
    batch: &[Subject],
    gpu: &str,
    wave_size: u32,
    references: &mut References,
    folder: &Path,
) -> Result<Vec<String>> {
    let scratch = folder.join(format!("aco-{}", std::process::id()));
    std::fs::create_dir_all(&scratch)?;
    let mut command = Command::new("on-radv");
    command.args([gpu, "aco-reference", "--isa"]).env("RADV_PERFTEST", if wave_size == 32 { "cswave32" } else { "" });
    for subject in batch {
        let path = scratch.join(format!("{}.spv", subject.seed));
        let spirv = references.compile(Language::Compute, &subject.source)?.map_err(anyhow::Error::msg)?;
        std::fs::write(&path, to_bytes(&spirv))?;
        command.arg(path);
    }
    let output = command.output().context("cannot start on-radv")?;
    std::fs::remove_dir_all(scratch)?;
    let text = String::from_utf8(output.stdout)?;
    let listings: Vec<_> = text.split(LISTING_START).skip(1).map(|rest| format!("{LISTING_START}{rest}")).collect();
    ensure!(listings.len() == batch.len(), "aco-reference failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(listings)
}

/// The program with the launch state that RADV gives it.
fn load(listing: &str, Configuration { target, .. }: Configuration, workgroup_size: [u32; 3]) -> Option<Program> {
    let (first_line, listing) = listing.split_once('\n')?;
    let statistics: Statistics = serde_json::from_str(first_line).ok()?;
    let (code, data) = listing.split_once("/* constant data */").unwrap_or((listing, ""));
    let mut words = code_words(code)?;
    let code_words = words.len();
    words.extend([S_CODE_END; 5]);
    words.extend(data.lines().filter_map(|line| line.split_once(']')).flat_map(|(_, row)| hexadecimal(row)));
    let has_scratch = statistics.scratch_bytes_per_wave > 0;
    let usage = Usage {
        vgprs: statistics.vgprs,
        sgprs: statistics.sgprs.min(target.addressable_sgprs),
        uses_vcc: true,
        uses_flat_scratch: has_scratch && target.generation == Generation::Gfx9,
        scratch_bytes: statistics.scratch_bytes_per_wave / statistics.wave,
        lds_bytes: statistics.lds_bytes,
        user_sgprs: 3,
        float_mode: FLOAT_MODE,
        workgroup_size,
        workgroup_ids: [true; 3],
        workgroup_info: !has_scratch || target.generation >= Generation::Gfx11 || reads_s7_first(code),
        input_vgpr_components: 2,
        ..Usage::default()
    };
    let binding =
        |binding| Binding { set: 0, binding, kind: DescriptorKind::StorageBuffer, count: 1, byte_offset: 16 * binding };
    let user_data = vec![UserData::Padding, UserData::Padding, UserData::DescriptorSet(0)];
    let layout = Layout { user_data, bindings: (0..3).map(binding).collect(), ..Layout::default() };
    let (stage, wave_size) = (HardwareStage::Cs, statistics.wave);
    let mut program =
        Program { target, stage, wave_size, words, code_words, registers: Vec::new(), layout }.with_registers(&usage);
    // On gfx10, a shuffle crosses the halves of a wave64 through one block of shared VGPRs.
    if matches!(target.generation, Generation::Gfx10 | Generation::Gfx10_3) && wave_size == 64 {
        program.registers.iter_mut().find(|register| register.name == "COMPUTE_PGM_RSRC3")?.value |= 1;
    }
    Some(program)
}

/// Before gfx11 the scratch offset arrives in s6, or in s7 if the group information is enabled, which no statistic says.
fn reads_s7_first(code: &str) -> bool {
    let is_source = |line: &str| {
        let position = line.split_whitespace().position(|word| {
            word.trim_end_matches(',') == "s7" || word.contains("s[4:7]") || word.contains("s[6:7]")
        })?;
        Some(position > 1)
    };
    code.lines().find_map(is_source) == Some(true)
}

fn hexadecimal(text: &str) -> impl Iterator<Item = u32> {
    text.split_whitespace().filter_map(|word| u32::from_str_radix(word, 16).ok())
}

/// The words after each instruction's semicolon, with repeats expanded.
fn code_words(code: &str) -> Option<Vec<u32>> {
    let (mut words, mut last) = (Vec::new(), Vec::new());
    for line in code.lines() {
        if let Some(rest) = line.trim().strip_prefix("(then repeated ") {
            words.extend(last.repeat(rest.split(' ').next()?.parse().ok()?));
        } else if let Some((_, encoding)) = line.rsplit_once(';') {
            last = hexadecimal(encoding).collect();
            words.extend(&last);
        }
    }
    (!words.is_empty()).then_some(words)
}
