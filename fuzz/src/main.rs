//! Writes the fuzzer's first inputs, times refusals, and compiles half-typed shaders.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use fastrand::Rng;
use wavescope_fuzz::{REQUESTS, SHADERS, Target, bytes_of, compile, files, own_folders, tokens};

#[derive(Parser)]
enum Task {
    /// Fills a folder with a target's seeds, from the project's own files and those in other folders
    Seeds { target: Target, into: PathBuf, folders: Vec<PathBuf> },
    /// Times the command's refusal of an input past each limit, with 1 GB of memory
    Limits {
        #[arg(default_value = "target/release/wavescope")]
        command: PathBuf,
    },
    /// Compiles shaders that are cut short or lack a token, and gives the SPIR-V of those that compile to spirv-val
    Cut {
        #[arg(long, default_value_t = 100_000)]
        count: u64,
        /// For the SPIR-V, and for the inputs that fail
        #[arg(long, default_value = "target/cut")]
        work: PathBuf,
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Seeds { target, into, folders } => {
            fs::create_dir_all(&into)?;
            let write = |seed: Vec<u8>| fs::write(into.join(format!("seed-{:08x}", crc32fast::hash(&seed))), seed);
            Ok(target.seeds(&[own_folders(), folders].concat()).into_iter().try_for_each(write)?)
        }
        Task::Limits { command } => limits(&command),
        Task::Cut { count, work, folders } => cut(count, &work, &folders),
    }
}

fn limits(command: &Path) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(2);
    let mut failures = 0;
    for excess in SHADERS.iter().chain(REQUESTS) {
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 1000000; exec \"$@\"", "sh"]).arg(std::path::absolute(command)?);
        let outcome = excess.time_refusal(capped, Path::new("target/limits"));
        match &outcome {
            Ok(time) => println!("{:24}{:6} ms", excess.file, time.as_millis()),
            Err(error) => println!("{error}"),
        }
        failures += u32::from(!outcome.is_ok_and(|time| time <= PATIENCE));
    }
    ensure!(failures == 0, "{failures} inputs were not refused within {PATIENCE:?}");
    Ok(())
}

fn cut(count: u64, work: &Path, folders: &[PathBuf]) -> Result<()> {
    let mut shaders = files(folders, Target::Glsl.endings());
    shaders.retain(|(_, bytes)| !bytes.is_empty());
    ensure!(!shaders.is_empty(), "there is no GLSL in those folders");
    _ = fs::remove_dir_all(work);
    fs::create_dir_all(work)?;
    let (mut compiled, mut failures, mut modules) = (0, 0, HashSet::new());
    for (seed, (path, bytes)) in (0..count).zip(shaders.iter().cycle()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let copy = work.join(format!("{seed}-{name}"));
        let text = damaged(&String::from_utf8_lossy(bytes), &mut Rng::with_seed(seed));
        let Ok(compilation) = std::panic::catch_unwind(|| compile(&name, text.as_bytes())) else {
            failures += 1;
            fs::write(copy, text)?;
            continue;
        };
        compiled += u64::from(compilation.programs().next().is_some());
        if let Some(module) =
            compilation.spirv().next().map(bytes_of).filter(|module| modules.insert(crc32fast::hash(module)))
        {
            fs::write(copy.with_added_extension("spv"), module)?;
            fs::write(copy, text)?;
        }
    }
    println!("{count} inputs from {} shaders: {compiled} compile, {failures} panic", shaders.len());
    let mut validator = Command::new("spirv-val");
    validator.args(["--target-env", "vulkan1.3", "--scalar-block-layout"]).arg(work);
    let is_valid = validator.status().context("cannot start spirv-val")?.success();
    println!("spirv-val {} the {} different modules", if is_valid { "passes" } else { "fails some of" }, modules.len());
    ensure!(failures == 0 && is_valid, "the inputs at fault are in {}", work.display());
    Ok(())
}

/// The text up to one of its tokens, or the text without one.
fn damaged(text: &str, random: &mut Rng) -> String {
    let mut tokens = tokens(text);
    let at = random.usize(..tokens.len());
    if random.bool() {
        tokens.truncate(at);
    } else {
        tokens[at] = &tokens[at][tokens[at].trim_end().len()..];
    }
    tokens.concat()
}
