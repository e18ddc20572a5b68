//! `wavescope run`: compiles a compute shader and runs its machine code on the emulator.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use wavescope_core::{Diagnostic, Report};
use wavescope_emulator::{Counts, Error, Fault, Options, Resource, Resources, dispatch};

use crate::Outcome;
use crate::arguments::{CodeOptions, Format, usage_error};
use crate::pipeline::Pipeline;

#[derive(Args)]
pub struct RunArguments {
    /// A compute shader, as GLSL, WGSL or SPIR-V; `-` is the standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    #[command(flatten)]
    options: CodeOptions,
    /// Text is for people; JSON is the compile's line
    #[arg(long, default_value = "text")]
    format: Format,
    /// How many workgroups to run; an axis that is left out has one
    #[arg(long, value_name = "X,Y,Z", default_value = "1,1,1", value_parser = parse_groups)]
    groups: [u32; 3],
    /// Binds a file's bytes as a uniform or storage buffer; naming a binding again adds an array element
    #[arg(long, value_name = "SET.BINDING=IN.bin", value_parser = parse_buffer)]
    buffer: Vec<BufferFile>,
    /// Writes a buffer to a file after the run; naming a binding again takes the next array element
    #[arg(long, value_name = "SET.BINDING=OUT.bin", value_parser = parse_buffer)]
    save: Vec<BufferFile>,
    /// The bytes of the push constants
    #[arg(long, value_name = "IN.bin")]
    push_constants: Option<PathBuf>,
    /// Stops when one workgroup has run this many instructions
    #[arg(long, value_name = "N", default_value_t = Options::default().budget, value_parser = value_parser!(u64).range(1..))]
    budget: u64,
}

#[derive(Clone)]
struct BufferFile {
    /// The set and the binding.
    slot: (u32, u32),
    path: PathBuf,
}

pub fn run(arguments: &RunArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let is_bound = |saved: &&BufferFile| arguments.buffer.iter().any(|bound| bound.slot == saved.slot);
    if let Some(BufferFile { slot: (set, binding), .. }) = arguments.save.iter().find(|saved| !is_bound(saved)) {
        usage_error(&format!("--save names {set}.{binding}, which no --buffer binds"));
    }
    let mut pipeline = Pipeline::compile(std::slice::from_ref(&arguments.file), &arguments.options, 1);
    let mut counts = None;
    if !pipeline.report.has_errors() {
        counts = emulate(arguments, &pipeline).map_err(|error| pipeline.fail(error)).ok();
    }
    pipeline.print(arguments.format, out)?;
    if let (Some(Counts { waves, instructions, .. }), Format::Text) = (counts, arguments.format) {
        writeln!(out, "Waves run: {waves}\nWave instructions run: {instructions}")?;
    }
    Ok(Outcome::bad_input_if(pipeline.report.has_errors()))
}

/// Files are saved only after a run that has finished.
fn emulate(arguments: &RunArguments, pipeline: &Pipeline) -> Result<Counts, Diagnostic> {
    let is_compute = pipeline.report.shaders.iter().all(|shader| shader.hardware_stage == "cs");
    let Some(program) = pipeline.compilation.programs().next().filter(|_| is_compute) else {
        return Err(Diagnostic::error("only a compute shader can be run"));
    };
    let mut resources = Resources::default();
    for BufferFile { slot: (set, binding), path } in &arguments.buffer {
        resources.bind(*set, *binding, Resource::Buffer(read(path)?));
    }
    resources.push_constants = arguments.push_constants.as_deref().map(read).transpose()?.unwrap_or_default();
    let options = Options { budget: arguments.budget, ..Options::default() };
    let counts = dispatch(program, &mut resources, arguments.groups, &options);
    let counts = counts.map_err(|error| diagnose(&error, &pipeline.report))?;
    for (position, BufferFile { slot, path }) in arguments.save.iter().enumerate() {
        let elements = &resources.bindings[slot];
        let earlier = arguments.save[..position].iter().filter(|saved| saved.slot == *slot).count();
        fs::write(path, elements[earlier % elements.len()].bytes().unwrap_or_default())
            .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(counts)
}

fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    fs::read(path).map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", path.display())))
}

/// Points at the source line of the instruction that was stopped.
fn diagnose(error: &Error, report: &Report) -> Diagnostic {
    let hint = if error.fault == Fault::Budget { "; --budget raises it" } else { "" };
    let mut code = report.shaders.iter().flat_map(|shader| &shader.code);
    let stopped = error.instruction.as_ref().and_then(|(offset, _)| code.find(|line| line.offset == *offset));
    Diagnostic {
        file: stopped.and_then(|stopped| stopped.file.clone()).or_else(|| report.files.first().cloned()),
        line: stopped.and_then(|stopped| stopped.line),
        ..Diagnostic::error(format!("{error}{hint}"))
    }
}

fn parse_groups(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Option<Vec<u32>> = text.split(',').map(|count| count.trim().parse().ok()).collect();
    let groups = match counts.as_deref() {
        Some(&[x]) => [x, 1, 1],
        Some(&[x, y]) => [x, y, 1],
        Some(&[x, y, z]) => [x, y, z],
        _ => return Err("expected up to three whole numbers, such as 4,1,1"),
    };
    (groups[1].max(groups[2]) <= u16::MAX.into()).then_some(groups).ok_or("Y and Z can be at most 65535")
}

fn parse_buffer(text: &str) -> Result<BufferFile, &'static str> {
    let parts = text.split_once('=').and_then(|(slot, path)| {
        let (set, binding) = slot.split_once('.')?;
        Some(BufferFile { slot: (set.parse().ok()?, binding.parse().ok()?), path: path.into() })
    });
    parts.ok_or("expected a set, a binding and a file, such as 0.1=data.bin")
}
