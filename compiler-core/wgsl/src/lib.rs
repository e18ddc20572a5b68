//! WGSL to SPIR-V, and WGSL or SPIR-V to WGSL, HLSL and MSL, through naga.
//!
//! naga can panic, overflow the stack or run for very long, so [`translate`] belongs in a process or worker that its
//! caller can lose. The core does not link this crate: it makes the [`Job`] and takes the [`Translation`].

mod lines;
mod pipeline;
mod read;
mod words;
mod write;

use wavescope_source::{Code, Diagnostic, Job, Language, Translation};

pub fn translate(job: &Job) -> Translation {
    let (mut outline, mut assumptions) = (None, Vec::new());
    let output = read::module(job).and_then(|(module, info)| {
        let outline = outline.insert(pipeline::outline(&module));
        let entry_point = pipeline::choose_entry_point(&module, job, &mut assumptions)?;
        let (module, info) = pipeline::specialise(&module, &info, entry_point, outline, job)?;
        write::code(&module, &info, job, &mut assumptions).map_err(Diagnostic::error)
    });
    Translation { output: output.map_err(|error| explain(error, job)), outline, assumptions }
}

/// A view that fails says nothing against the shader, which may well compile.
fn explain(mut error: Diagnostic, job: &Job) -> Diagnostic {
    if matches!(job.input, Code::Spirv(_)) || (job.output != Language::Spirv && error.line.is_none()) {
        error.message = format!("naga cannot write this shader as {}: {}", job.output.name(), error.message);
    }
    error.file = Some(job.file.clone());
    error
}

/// An error and its causes, outermost first. naga's outermost message alone seldom says what is wrong.
fn describe(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
