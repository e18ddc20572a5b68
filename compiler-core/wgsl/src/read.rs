//! From WGSL or SPIR-V to a valid naga module, or to an error at its place.

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, Span, front};
use wavescope_source::{Code, Diagnostic, Job, Position};

use crate::lines::Lines;
use crate::{describe, words};

/// The time that naga takes grows with the square of the size.
const MAX_WGSL_BYTES: usize = 1 << 20;

pub fn module(job: &Job) -> Result<(Module, ModuleInfo), Diagnostic> {
    let module = match &job.input {
        Code::Text(text) => wgsl(text, job)?,
        Code::Spirv(words) => spirv(words).map_err(Diagnostic::error)?,
    };
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
        // The spans go from the whole function to the expression at fault.
        let span = error.spans().last().map(|&(span, _)| span).or_else(|| entry_point_span(error.as_inner(), job));
        error_at(describe(error.as_inner()), span, job)
    })?;
    Ok((module, info))
}

fn wgsl(text: &str, job: &Job) -> Result<Module, Diagnostic> {
    if text.len() > MAX_WGSL_BYTES {
        return Err(Diagnostic::error(format!("WGSL may have up to {} MiB", MAX_WGSL_BYTES >> 20)));
    }
    front::wgsl::parse_str(text).map_err(|error| {
        let message: Vec<&str> = std::iter::once(error.message()).chain(error.notes()).collect();
        error_at(message.join("; "), error.labels().next().map(|(span, _)| span), job)
    })
}

fn spirv(words: &[u32]) -> Result<Module, String> {
    let options =
        front::spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let words = words::split_combined_samplers(&words::kill_for_discard(&words::drop_global_lines(words)));
    front::spv::Frontend::new(words.into_iter(), &options).parse().map_err(|error| describe(&error))
}

/// naga keeps no span for an entry point, so its declaration is looked up by name.
fn entry_point_span(error: &ValidationError, job: &Job) -> Option<Span> {
    let (ValidationError::EntryPoint { name, .. }, Code::Text(text)) = (error, &job.input) else { return None };
    let declares = |&start: &usize| {
        text[..start].trim_end().ends_with("fn") && text[start + name.len()..].trim_start().starts_with('(')
    };
    let start = text.match_indices(name.as_str()).map(|(start, _)| start).find(declares)?;
    Some((start..start + name.len()).into())
}

fn error_at(message: String, span: Option<Span>, job: &Job) -> Diagnostic {
    let error = Diagnostic::error(message);
    let (Code::Text(text), Some(range)) = (&job.input, span.and_then(Span::to_range)) else { return error };
    let Some(before) = text.get(..range.start) else { return error };
    // naga's own columns count bytes.
    let (line, start) = Lines::of(text).find(range.start);
    error.at(Position { file: job.file.clone(), line, column: before[start..].chars().count() as u32 + 1 })
}
