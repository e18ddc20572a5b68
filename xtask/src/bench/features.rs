//! `cargo xtask bench-features`: the time of each feature as its user waits for it, on inputs of three sizes.
//!
//! A feature should cost little more than the first row, which only compiles, and ten times the input should take
//! about ten times as long.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;

use super::browser::Browser;
use crate::cargo::Build;
use crate::process;

const TARGET: &str = "gfx1030";
/// Roughly the instructions of a shader, or of all the shaders of a folder.
const SIZES: [usize; 3] = [50, 5_000, 50_000];
const INSTRUCTIONS_PER_STEP: usize = 17;
const ROUNDS: usize = 3;

/// Each with the command's arguments. `DIR/*` stands for a folder's files, and `<FILE` is the standard input. Rows
/// that write a file come before those that read it.
const FEATURES: &[(&str, &str)] = &[
    ("Compile, and print one row", "sweep a.comp --waves=64"),
    ("Text", "a.comp"),
    ("JSON", "a.comp --format=json"),
    ("HTML", "a.comp --format=html"),
    ("Explain", "a.comp --explain"),
    ("Explain: pressure", "a.comp --explain=pressure"),
    ("Explain: waits", "a.comp --explain=waits"),
    ("Explain: uses", "a.comp --explain=uses"),
    ("Explain: passes", "a.comp --explain=passes"),
    ("Inspect", "a.comp --inspect=0"),
    ("SPIR-V out", "a.comp --emit-spirv=a.spv"),
    ("SPIR-V in", "a.spv"),
    ("ELF out", "a.comp -o a.elf"),
    ("ELF in", "a.elf"),
    ("Pasted ISA", "a.s"),
    ("Pipeline file", "a.pipe"),
    ("WGSL", "a.wgsl"),
    ("View as SPIR-V", "a.comp --print=spirv"),
    ("View as WGSL", "a.comp --print=wgsl"),
    ("View as HLSL", "a.comp --print=hlsl"),
    ("View as MSL", "a.comp --print=msl"),
    ("Run, with counters", "run a.comp"),
    ("Run, with the profile", "run a.comp --profile"),
    ("Diff of two files", "diff a.comp b.comp"),
    ("Sweep of 4", "sweep a.comp --vary SCALE=1..4"),
    ("Link", "link a.comp"),
    ("Decode a log", "decode - <a.log"),
    ("Many files: JSON", "--each --format=json glsl/*"),
    ("Many files: text", "--each glsl/*"),
    ("Many files: WGSL", "--each --format=json wgsl/*"),
    ("Many files: diff", "diff glsl glsl --code"),
];

#[derive(Args)]
pub struct Features {
    #[command(flatten)]
    build: Build,
    /// Uses this build of the site and builds none
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// Leaves out the JS API and the embed
    #[arg(long, conflicts_with = "site")]
    no_browser: bool,
}

pub fn run(options: &Features) -> Result<()> {
    let wavescope = options.build.path()?;
    let browser = (!options.no_browser).then(|| Browser::new(options.site.as_deref())).transpose()?;
    let folders = SIZES.iter().map(|_| tempfile::tempdir()).collect::<Result<Vec<_>, _>>()?;
    let folders: Vec<&Path> = folders.iter().map(|folder| folder.path()).collect();
    print!("{:28}", "ms, for instructions");
    for (folder, size) in folders.iter().zip(SIZES) {
        print!("{:10}", write_inputs(&wavescope, folder, size / INSTRUCTIONS_PER_STEP)?);
    }
    println!("{:>10}", "growth");
    for (title, arguments) in FEATURES {
        let times = folders.iter().map(|folder| fastest(&wavescope, folder, arguments));
        print_row(title, times.collect::<Result<Vec<_>>>()?);
    }
    if let Some(browser) = browser {
        let rows: Vec<(String, Vec<f64>)> = browser.run("bench-features", TARGET, &folders)?;
        rows.into_iter().for_each(|(title, times)| print_row(&title, times));
    }
    Ok(())
}

fn print_row(title: &str, times: Vec<f64>) {
    let growth = times.last_chunk().map(|[smaller, largest]| largest / smaller);
    println!("{title:28}{}", times.into_iter().chain(growth).map(|it| format!("{it:10.1}")).collect::<String>());
}

/// The milliseconds of the whole process.
fn fastest(wavescope: &Path, folder: &Path, arguments: &str) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::INFINITY, |least, _| {
        let mut command = command(wavescope, folder, arguments)?;
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).status()?;
        ensure!(status.success(), "`wavescope {arguments}` failed ({status})");
        Ok(least.min(start.elapsed().as_secs_f64() * 1000.0))
    })
}

fn command(wavescope: &Path, folder: &Path, arguments: &str) -> Result<Command> {
    let mut command = Command::new(wavescope);
    for word in arguments.split(' ') {
        if let Some(inner) = word.strip_suffix("/*") {
            for entry in fs::read_dir(folder.join(inner))? {
                command.arg(Path::new(inner).join(entry?.file_name()));
            }
        } else if let Some(name) = word.strip_prefix('<') {
            command.stdin(fs::File::open(folder.join(name))?);
        } else {
            command.arg(word);
        }
    }
    command.args(["--target", TARGET]).current_dir(folder);
    Ok(command)
}

/// Returns the instructions of `a.comp`.
fn write_inputs(wavescope: &Path, folder: &Path, steps: usize) -> Result<usize> {
    let write = |name: &str, text: String| fs::write(folder.join(name), text);
    write("a.comp", glsl(0..steps))?;
    write("b.comp", glsl((0..steps).filter(|step| step % 10 != 0)))?;
    write("a.wgsl", wgsl(0..steps))?;
    write("a.pipe", "[CsGlslFile]\nfileName = a.comp\n".into())?;
    write("a.log", (0..steps).map(|step| format!("COMPUTE_PGM_RSRC1 = {step:#x}\n")).collect())?;
    ["glsl", "wgsl"].into_iter().try_for_each(|name| fs::create_dir(folder.join(name)))?;
    for step in (0..steps).step_by(4) {
        write(&format!("glsl/{step}.comp"), glsl(step..step + 4))?;
        write(&format!("wgsl/{step}.wgsl"), wgsl(step..step + 4))?;
    }
    let report: serde_json::Value =
        serde_json::from_str(&process::output(&mut command(wavescope, folder, "a.comp --format=json")?)?)?;
    let rows = report["shaders"][0]["code"].as_array().into_iter().flatten().filter_map(|row| row["text"].as_str());
    let rows: Vec<_> = rows.collect();
    write("a.s", rows.join("\n"))?;
    Ok(rows.iter().filter(|row| !row.ends_with(':')).count())
}

/// Arithmetic, a divergent branch or a loop for each step, in what GLSL and WGSL have in common.
fn statements(steps: impl Iterator<Item = usize>) -> String {
    let statement = |step: usize| {
        let (place, arithmetic) = (step % 900, format!("x = x * y + {step}.5; y = sin(y) + x * x;"));
        match step % 3 {
            0 => format!("{arithmetic} y = sqrt(abs(y - r[{place}u + i])) / (1.0 + exp2(x));\n"),
            1 => format!("{arithmetic} if (x > y) {{ r[{place}u + i] = y; x = r[{place}u ^ i]; }}\n"),
            _ => format!("for (k = 0u; k < (i & 3u); k++) {{ {arithmetic} if (r[k + {place}u] > y) {{ break; }} }}\n"),
        }
    };
    steps.map(statement).collect()
}

fn glsl(steps: impl Iterator<Item = usize>) -> String {
    format!(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer B {{ float r[]; }};
        void main() {{ uint i = gl_LocalInvocationIndex, k; float x = r[i], y = 2.0 * x; {} r[i] = x + y; }}",
        statements(steps)
    )
}

fn wgsl(steps: impl Iterator<Item = usize>) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> r: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
        var k = 0u; var x = r[i]; var y = 2.0 * x; {} r[i] = x + y; }}",
        statements(steps)
    )
}
