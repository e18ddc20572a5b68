//! A GLSL front end that emits SPIR-V 1.6 for Vulkan.
//!
//! The text is preprocessed into tokens, parsed and checked in one pass into a typed tree, and then whatever `main`
//! reaches is written as SPIR-V. Nothing is built at start-up.

mod arena;
mod builtins;
mod check;
mod constant;
mod emit;
mod keywords;
mod layout;
mod lexer;
mod limits;
mod literal;
mod log;
mod names;
mod parse;
mod prelude;
mod preprocess;
mod qualifiers;
mod stage;
mod suggest;
mod token;
mod tree;
mod types;

use wavescope_source::{Diagnostic, Position, Stage};

use crate::check::Checker;
use crate::log::Log;
use crate::preprocess::{Dialect, Preprocessed};

/// Finds an included file: from the wanted name and the includer's name to the resolved name and the text.
pub type Include<'a> = dyn Fn(&str, &str) -> Option<(String, String)> + 'a;

/// One shader to compile.
pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// If absent, it is told from the content.
    pub stage: Option<Stage>,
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
    /// Each included file, with its `#include`.
    pub includes: Vec<(String, Position)>,
}

pub fn compile(input: &Input) -> Output {
    let mut log = Log::default();
    let spirv = translate(input, &mut log).ok();
    Output { spirv, diagnostics: log.diagnostics, assumptions: log.assumptions, includes: log.includes }
}

fn translate(input: &Input, log: &mut Log) -> log::Result<Vec<u32>> {
    let (stage, Preprocessed { mut tokens, mut names, dialect }) = preprocess_for_stage(input, log)?;
    if prelude::add_shadertoy_main(&mut tokens, &mut names) {
        log.assume("This is a Shadertoy shader: a main function calls mainImage, and its inputs are uniforms.");
    } else if dialect.version.is_none() {
        log.assume(&format!("There is no #version, so version {} is assumed.", Dialect::ASSUMED_VERSION));
    }
    prelude::add_legacy_state(&mut tokens, &mut names);
    let checker = Checker::new(&mut names, log, stage, dialect, tokens.len());
    let (program, main) = parse::parse(&tokens, checker)?;
    emit::emit(&program, main, stage, &names, log)
}

fn preprocess_for_stage(input: &Input, log: &mut Log) -> log::Result<(Stage, Preprocessed)> {
    let preprocessed = preprocess::preprocess(input, log)?;
    if let Some(stage) = input.stage {
        return Ok((stage, preprocessed));
    }
    let stage = stage::guess(&preprocessed, log)?;
    if !preprocess::STAGE_MACROS.iter().any(|(name, _)| preprocessed.names.find(name).is_some()) {
        return Ok((stage, preprocessed));
    }
    log.diagnostics.clear();
    log.includes.clear();
    Ok((stage, preprocess::preprocess(&Input { stage: Some(stage), ..*input }, log)?))
}
