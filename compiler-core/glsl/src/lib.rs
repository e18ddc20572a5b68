//! A GLSL front end that emits SPIR-V.

use wavescope_source::{Diagnostic, Stage};

/// Finds an included file: from the wanted name and the includer's name to the resolved name and the text.
pub type Include<'a> = dyn Fn(&str, &str) -> Option<(String, String)> + 'a;

/// One shader to compile.
pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub stage: Stage,
    /// Macros as name and replacement text.
    pub defines: &'a [(String, String)],
    pub include: &'a Include<'a>,
}

pub struct Output {
    /// Absent when a diagnostic is an error.
    pub spirv: Option<Vec<u32>>,
    pub diagnostics: Vec<Diagnostic>,
    /// What the source left open and how it was settled, as sentences for the user.
    pub assumptions: Vec<String>,
}

pub fn compile(input: &Input) -> Output {
    let message = format!("{}: GLSL is not supported yet", input.name);
    Output { spirv: None, diagnostics: vec![Diagnostic::error(message)], assumptions: Vec::new() }
}
