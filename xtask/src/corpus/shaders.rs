//! Finds a folder's vertex, fragment and compute shaders, each as GLSL and as glslang's SPIR-V.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::compiler::Selection;
use super::{cache, work_file};
use crate::process::command;

pub struct Shader {
    /// Absent for a binary with no GLSL beside it.
    glsl: Option<PathBuf>,
    pub spirv: PathBuf,
    pub is_compute: bool,
}

#[derive(Clone, Copy)]
pub enum Form {
    Glsl,
    Spirv,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Form::Glsl => "GLSL",
            Form::Spirv => "SPIR-V",
        }
    }
}

impl Shader {
    pub fn path(&self, form: Form) -> Option<&Path> {
        match form {
            Form::Glsl => self.glsl.as_deref(),
            Form::Spirv => Some(&self.spirv),
        }
    }
}

/// The SPIR-V of `a.frag` is `a.frag.spv`, or else glslang makes it. Source that glslang rejects is left out.
pub fn find(selection: &Selection) -> Result<Vec<Shader>> {
    let (mut shaders, mut rejected) = (Vec::new(), 0);
    for entry in WalkDir::new(std::path::absolute(&selection.folder)?).sort_by_file_name() {
        let path = entry?.into_path();
        if selection.skip.iter().any(|part| path.to_string_lossy().contains(part)) {
            continue;
        }
        let is_binary = path.extension().is_some_and(|ending| ending == "spv");
        let source = if is_binary { path.with_extension("") } else { path.clone() };
        let Some(stage @ ("vert" | "frag" | "comp")) = source.extension().and_then(|ending| ending.to_str()) else {
            continue;
        };
        let is_compute = stage == "comp";
        if !is_binary {
            match binary_of(&path)? {
                Some(spirv) => shaders.push(Shader { glsl: Some(path), spirv, is_compute }),
                None => rejected += 1,
            }
        } else if !is_glsl(&source) {
            shaders.push(Shader { glsl: None, spirv: path, is_compute });
        }
    }
    ensure!(!shaders.is_empty(), "{} holds no .vert, .frag or .comp shader", selection.folder.display());
    println!("{} shaders, leaving out {rejected} that glslang rejects", shaders.len());
    Ok(shaders)
}

/// HLSL files often have the same names as GLSL ones, but no `#version` line.
fn is_glsl(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("#version"))
}

fn binary_of(source: &Path) -> Result<Option<PathBuf>> {
    let beside = source.with_added_extension("spv");
    if beside.exists() {
        return Ok(is_glsl(source).then_some(beside));
    }
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let made = work_file(&format!("{:016x}-{name}.spv", cache::key((source, fs::read(source)?))))?;
    if !made.exists() {
        let mut glslang = command("glslang");
        glslang.args(["-V", "--target-env", "vulkan1.3", "--amb", "--aml", "-o"]).arg(&made).arg(source);
        if !glslang.output().context("cannot start glslang")?.status.success() {
            // An empty file records the rejection.
            fs::write(&made, [])?;
        }
    }
    Ok((fs::metadata(&made)?.len() > 0).then_some(made))
}
