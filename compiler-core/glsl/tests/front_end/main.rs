//! Tests of the GLSL front end through its public interface.

mod diagnostics;
mod dialects;
mod emission;
mod module;
mod preprocessor;
mod primitives;
mod references;
mod robustness;
mod specification;

use wavescope_glsl::{Input, Output};
use wavescope_source::Stage;

/// Shaders that between them use most of the language.
const SHADERS: [(&str, &str); 9] = [
    ("language.comp", include_str!("../shaders/language.comp")),
    ("functions.comp", include_str!("../shaders/functions.comp")),
    ("counters.comp", include_str!("../shaders/counters.comp")),
    ("resources.frag", include_str!("../shaders/resources.frag")),
    ("toy.frag", include_str!("../shaders/toy.frag")),
    ("legacy.vert", include_str!("../shaders/legacy.vert")),
    ("patches.tesc", include_str!("../shaders/patches.tesc")),
    ("patches.tese", include_str!("../shaders/patches.tese")),
    ("streams.geom", include_str!("../shaders/streams.geom")),
];

/// Compiles for the stage that `name` ends in, if any, with `files` to include.
fn compile_with(name: &str, text: &str, defines: &[(&str, &str)], files: &[(&str, &str)]) -> Output {
    let stage = Stage::ALL.into_iter().find(|stage| name.ends_with(stage.extension()));
    let owned = |&(first, second): &(&str, &str)| (first.to_owned(), second.to_owned());
    let defines: Vec<_> = defines.iter().map(owned).collect();
    let include = |wanted: &str, _: &str| files.iter().find(|(name, _)| *name == wanted).map(owned);
    wavescope_glsl::compile(&Input { name, text, stage, defines: &defines, include: &include })
}

fn compile(name: &str, text: &str) -> Output {
    compile_with(name, text, &[], &[])
}

/// The diagnostics, one to a line.
fn messages(output: &Output) -> String {
    let line = |it: &wavescope_source::Diagnostic| {
        format!("{}:{}:{}: {}\n", it.file.as_ref().unwrap(), it.line.unwrap(), it.column.unwrap(), it.message)
    };
    output.diagnostics.iter().map(line).collect()
}

#[track_caller]
fn spirv(output: Output) -> Vec<u32> {
    let messages = messages(&output);
    output.spirv.unwrap_or_else(|| panic!("{messages}"))
}
