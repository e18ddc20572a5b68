//! Finds a folder's shaders, each as it was written and as a reference tool's binary.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::khronos::{assemble, glslang};
use super::{Selection, cache, work_file};

pub struct Shader {
    /// GLSL or SPIR-V assembly. Absent for a binary with no GLSL beside it.
    source: Option<PathBuf>,
    pub spirv: PathBuf,
    pub is_compute: bool,
}

#[derive(Clone, Copy)]
pub enum Form {
    Source,
    Spirv,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Form::Source => "source",
            Form::Spirv => "SPIR-V",
        }
    }
}

impl Shader {
    pub fn path(&self, form: Form) -> Option<&Path> {
        match form {
            Form::Source => self.source.as_deref(),
            Form::Spirv => Some(&self.spirv),
        }
    }

    pub fn glsl(&self) -> Option<&Path> {
        self.source.as_deref().filter(|path| ending(path) != "spvasm")
    }
}

/// The SPIR-V of `a.frag` is `a.frag.spv`, or else glslang makes it. Source that its reference rejects is left out.
pub fn find(selection: &Selection) -> Result<Vec<Shader>> {
    let (mut shaders, mut rejected) = (Vec::new(), 0);
    for path in selection.files()? {
        let is_binary = ending(&path) == "spv";
        let source = if is_binary { path.with_extension("") } else { path.clone() };
        let Some(stage) = stage_of(&source, selection) else { continue };
        let (is_compute, beside) = (stage == "comp", source.with_added_extension("spv"));
        if !beside.exists() {
            let answer = if ending(&path) == "spvasm" { assemble(&path) } else { glslang(&path, stage, selection) };
            match answer? {
                Ok(spirv) => shaders.push(Shader { source: Some(path), spirv, is_compute }),
                Err(_) => rejected += 1,
            }
        } else if is_binary {
            shaders.push(Shader { source: is_glsl(&source).then_some(source), spirv: path, is_compute });
        }
    }
    ensure!(!shaders.is_empty(), "there is no shader of a stage that we compile");
    println!("{} shaders, leaving out {rejected} that glslang or spirv-as rejects", shaders.len());
    Ok(shaders)
}

pub fn ending(path: &Path) -> &str {
    path.extension().and_then(|ending| ending.to_str()).unwrap_or_default()
}

/// A file ending such as `vert`. Assembly has the stage of its first entry point, which is the one that we compile.
pub fn stage_of<'a>(source: &Path, selection: &'a Selection) -> Option<&'a str> {
    const STAGES: [(&str, &str); 6] = [
        ("vert", "Vertex"),
        ("tesc", "TessellationControl"),
        ("tese", "TessellationEvaluation"),
        ("geom", "Geometry"),
        ("frag", "Fragment"),
        ("comp", "GLCompute"),
    ];
    let found = match ending(source) {
        "glsl" => return selection.glsl_stage.as_deref().filter(|_| is_glsl(source)),
        "spvasm" => {
            let text = read_text(source);
            let model = text.lines().find_map(|line| line.trim_start().strip_prefix("OpEntryPoint"))?.trim_start();
            STAGES.into_iter().find(|(_, name)| model.starts_with(name))
        }
        ending => STAGES.into_iter().find(|&(stage, _)| stage == ending),
    };
    found.map(|(stage, _)| stage)
}

/// Empty if there is no such file.
pub fn read_text(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

/// HLSL files often have the same names as GLSL ones, but no `#version` line.
fn is_glsl(path: &Path) -> bool {
    read_text(path).contains("#version")
}

/// Saves GLSL under a name like that of `original`, and has glslang compile it. `None` if glslang refuses.
pub fn from_text(text: &str, original: &Path, selection: &Selection) -> Result<Option<Shader>> {
    let stage = stage_of(original, selection).context("a shader has a stage")?;
    let name = original.file_stem().unwrap_or_default().display();
    let source = work_file(&format!("{:016x}-{name}.{stage}", cache::key(text)))?;
    fs::write(&source, text)?;
    let spirv = glslang(&source, stage, selection)?.ok();
    Ok(spirv.map(|spirv| Shader { source: Some(source), spirv, is_compute: stage == "comp" }))
}
