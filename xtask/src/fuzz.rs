//! Runs `cargo fuzz` on stable Rust, from seeds made of the project's own files and of any others.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::process::{self, root};
use crate::setup;

const CARGO_FUZZ_VERSION: &str = "0.13.2";

#[derive(clap::Args)]
pub struct Fuzz {
    /// Names from fuzz/fuzz_targets. The default is all of them
    targets: Vec<String>,
    /// For each target
    #[arg(long, default_value_t = 15)]
    minutes: u32,
    /// A further folder of inputs to start from
    #[arg(long = "seeds", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

pub fn run(options: &Fuzz) -> Result<()> {
    let cargo_fuzz = setup::cargo_tool("cargo-fuzz", CARGO_FUZZ_VERSION)?;
    let folders = options.folders.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let targets = if options.targets.is_empty() { all_targets()? } else { options.targets.clone() };
    for target in &targets {
        let work = root().join("target/fuzz").join(target);
        let (corpus, faults) = (work.join("corpus"), work.join("fault-"));
        let mut seed = process::command("cargo");
        seed.args(["run", "--quiet", "--package=wavescope-fuzz", "--", "seeds", target]).arg(&corpus);
        process::run(seed.args(&folders))?;

        // The code has no `unsafe`, so a sanitiser would only slow it down.
        let mut fuzz = process::command(&cargo_fuzz);
        fuzz.args(["run", "--sanitizer=none", "--features=libfuzzer", "--codegen-units=16", target]).arg(&corpus);
        fuzz.args([
            "--",
            "-timeout=10",
            "-rss_limit_mb=1024",
            "-max_len=16384",
            "-verbosity=0",
            "-print_final_stats=1",
        ]);
        fuzz.arg(format!("-max_total_time={}", 60 * options.minutes))
            .arg(format!("-artifact_prefix={}", faults.display()));
        process::run(fuzz.env("CARGO_PROFILE_RELEASE_LTO", "off"))?;
    }
    Ok(())
}

fn all_targets() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join("fuzz/fuzz_targets"))? {
        names.extend(entry?.path().file_stem().map(|name| name.to_string_lossy().into_owned()));
    }
    names.sort();
    Ok(names)
}
