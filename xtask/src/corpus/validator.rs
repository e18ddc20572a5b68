//! Asks spirv-val about the SPIR-V that our GLSL front end makes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Verdict;
use crate::harness::{Compiler, cache, work_file};
use crate::process::command;

/// A verdict for each source that the front end accepts.
pub(super) fn check(compiler: &Compiler, sources: &[&Path]) -> Result<Vec<Verdict>> {
    let file = work_file("ours.spv")?;
    let (mut paths, mut binaries) = (Vec::new(), Vec::new());
    for &source in sources {
        fs::write(&file, [])?;
        compiler
            .command()
            .args(["--target=gfx1030", "--format=json", "--emit-spirv"])
            .arg(&file)
            .arg(source)
            .output()?;
        let binary = fs::read(&file)?;
        if !binary.is_empty() {
            paths.push(source.to_owned());
            binaries.push((cache::key(&binary), binary));
        }
    }
    let faults = cache::answers("spirv-val", &binaries, |new| new.iter().map(|binary| fault(binary, &file)).collect())?;
    Ok(paths.into_iter().zip(faults).map(|(path, fault)| Verdict { path, fault }).collect())
}

fn fault(binary: &[u8], file: &Path) -> Result<Option<String>> {
    fs::write(file, binary)?;
    let mut validator = command("spirv-val");
    validator.args(["--target-env", "vulkan1.3", "--scalar-block-layout"]).arg(file);
    let output = validator.output().context("cannot start spirv-val")?;
    let first_line = String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned();
    Ok((!output.status.success()).then_some(first_line))
}
