//! Runs glslang and spirv-as, and keeps what they make.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::shaders::{read_text, stage_of};
use super::{Selection, cache, work_file};
use crate::process::command;

/// A reference tool's binary, or what it said in refusing the source.
pub type Answer = Result<PathBuf, String>;

pub fn glslang(source: &Path, stage: &str, selection: &Selection) -> Result<Answer> {
    let mut glslang = command("glslang");
    glslang.args(["-V", "--target-env", "vulkan1.3", "--amb", "--aml", "-S", stage]);
    ask(glslang, &preprocessor_options(source, selection)?, source)
}

fn preprocessor_options(source: &Path, selection: &Selection) -> Result<Vec<String>> {
    let (mut options, text) = (selection.preprocessor_arguments()?, read_text(source));
    // Engines resolve their own includes, so their shaders do not ask for the extension that glslang wants.
    if text.contains("#include") && !text.contains("_include") {
        options.push("-P#extension GL_GOOGLE_include_directive : require".into());
    }
    Ok(options)
}

/// A GLSL file's text, after glslang's preprocessor if it needs other files or macros. `switch` is one more macro.
pub fn self_contained(source: &Path, selection: &Selection, switch: Option<&str>) -> Result<String> {
    let text = read_text(source);
    if !text.contains("#include") && !text.contains("#if") {
        return Ok(text);
    }
    let mut options = preprocessor_options(source, selection)?;
    if let Some(name) = switch {
        options.retain(|option| !option.starts_with(&format!("-D{name}=")));
        options.push(format!("-D{name}=1"));
    }
    let made = work_file(&format!("{:016x}.txt", cache::key((source, &text, &options))))?;
    if !made.exists() {
        let stage = stage_of(source, selection).context("a shader has a stage")?;
        let output = command("glslang").args(["-E", "-DVULKAN=100", "-S", stage]).args(options).arg(source).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut lines: Vec<_> = text
            .split_inclusive('\n')
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with("#line"))
            .collect();
        lines.sort_by_key(|line| !line.starts_with("#version"));
        fs::write(&made, lines.concat())?;
    }
    Ok(read_text(&made))
}

pub(super) fn assemble(source: &Path) -> Result<Answer> {
    let mut assembler = command("spirv-as");
    assembler.args(["--target-env", "vulkan1.3"]);
    ask(assembler, &[], source)
}

/// Runs a tool that makes a binary, unless an earlier run has left its answer.
fn ask(mut tool: Command, options: &[String], source: &Path) -> Result<Answer> {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let key = cache::key((source, [fs::read(source)?, options.concat().into_bytes()].concat()));
    let made = work_file(&format!("{key:016x}-{name}.spv"))?;
    let log = made.with_extension("log");
    if !made.exists() {
        let output = tool.args(options).arg("-o").arg(&made).arg(source).output();
        let output = output.with_context(|| format!("cannot start {}", tool.get_program().display()))?;
        if !output.status.success() {
            // An empty binary records the refusal.
            fs::write(&log, [output.stdout, output.stderr].concat())?;
            fs::write(&made, [])?;
        }
    }
    Ok(if fs::metadata(&made)?.len() > 0 { Ok(made) } else { Err(read_text(&log)) })
}
