//! Finds a folder's shaders, each as it was written and as a reference tool's binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::compiler::Selection;
use super::{cache, work_file};
use crate::process::command;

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

/// A reference tool's binary, or what it said in refusing the source.
pub type Answer = Result<PathBuf, String>;

/// The SPIR-V of `a.frag` is `a.frag.spv`, or else glslang makes it. Source that its reference rejects is left out.
pub fn find(selection: &Selection) -> Result<Vec<Shader>> {
    let (mut shaders, mut rejected) = (Vec::new(), 0);
    for path in files(selection)? {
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

pub fn files(selection: &Selection) -> Result<Vec<PathBuf>> {
    let folders = selection.folders.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !selection.skip.iter().any(|part| path.to_string_lossy().contains(part)));
    Ok(paths)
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

/// Saves GLSL under a name like that of `original`, and has glslang compile it. `None` if glslang refuses.
pub fn from_text(text: &str, original: &Path, selection: &Selection) -> Result<Option<Shader>> {
    let stage = stage_of(original, selection).context("a shader has a stage")?;
    let name = original.file_stem().unwrap_or_default().display();
    let source = work_file(&format!("{:016x}-{name}.{stage}", cache::key(text)))?;
    fs::write(&source, text)?;
    let spirv = glslang(&source, stage, selection)?.ok();
    Ok(spirv.map(|spirv| Shader { source: Some(source), spirv, is_compute: stage == "comp" }))
}

fn assemble(source: &Path) -> Result<Answer> {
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
