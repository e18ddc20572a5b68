//! `wavescope FILE...`: compiles pipelines and prints their reports.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use wavescope_core::{Compilation, Diagnostic, Report, Request, compile_with_includes};

use crate::arguments::{CodeOptions, Format, usage_error};
use crate::sources::Sources;
use crate::{Outcome, diagnostics, text};

#[derive(Args)]
pub struct CompileArguments {
    /// GLSL, SPIR-V, ISA text or an AMDGPU code object; `-` is the standard input. The files form one pipeline
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: CodeOptions,
    /// Text is for people; JSON is one line per pipeline
    #[arg(long, default_value = "text")]
    format: Format,
    /// Makes every FILE a pipeline of its own; a failure does not stop the rest
    #[arg(long)]
    each: bool,
    /// Compiles N times; compile_us is the fastest
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    repeat: u32,
    /// Writes the shader's SPIR-V
    #[arg(long, value_name = "FILE")]
    emit_spirv: Option<PathBuf>,
    #[arg(short = 'o', value_name = "FILE.elf", hide = true)]
    output: Option<PathBuf>,
}

pub fn run(arguments: &CompileArguments, out: &mut impl Write) -> io::Result<Outcome> {
    if arguments.output.is_some() {
        usage_error("-o is not supported yet: this version writes no ELF files");
    }
    if arguments.emit_spirv.is_some() && arguments.files.len() > 1 {
        usage_error("--emit-spirv takes a single input file");
    }
    let mut outcome = Outcome::Done;
    for paths in arguments.files.chunks(if arguments.each { 1 } else { arguments.files.len() }) {
        let mut pipeline = Pipeline::compile(paths, &arguments.options, arguments.repeat);
        if let Some(path) = &arguments.emit_spirv {
            pipeline.write_spirv(path);
        }
        pipeline.print(arguments.format, out)?;
        out.flush()?;
        outcome = outcome.max(Outcome::bad_input_if(pipeline.report.has_errors()));
    }
    Ok(outcome)
}

/// Files that have been read and compiled together.
pub struct Pipeline<'a> {
    pub sources: Sources<'a>,
    pub compilation: Compilation,
    pub report: Report,
}

impl<'a> Pipeline<'a> {
    pub fn compile(paths: &[PathBuf], options: &'a CodeOptions, repeat: u32) -> Self {
        let sources = Sources::new(&options.include_folders);
        let files = paths.iter().map(|path| sources.open(path)).collect();
        let options = options.to_options();
        let (compilation, time) = match files {
            Ok(files) => {
                let request = Request { files, options };
                let runs = (0..repeat).map(|_| timed(&request, &sources));
                runs.min_by_key(|&(_, time)| time).expect("there is at least one run")
            }
            Err(error) => {
                let names = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
                (Compilation::failed(names, &options, error), Duration::ZERO)
            }
        };
        let report = compilation.report(time.as_nanos().div_ceil(1000).try_into().unwrap_or(u32::MAX));
        Pipeline { sources, compilation, report }
    }

    /// SPIR-V is written whenever the front end made some, even if the back end then failed.
    fn write_spirv(&mut self, path: &Path) {
        let problem = match self.compilation.spirv().next() {
            Some(words) => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                let Err(error) = fs::write(path, bytes) else { return };
                error.to_string()
            }
            None if self.report.has_errors() => return,
            None => "the input is machine code, which has no SPIR-V".into(),
        };
        self.fail(Diagnostic::error(format!("cannot write {}: {problem}", path.display())));
    }

    pub fn fail(&mut self, error: Diagnostic) {
        self.report.diagnostics.push(error);
        self.report.shaders.clear();
    }

    pub fn print(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Json => text::json_line(&self.report, out),
            Format::Text => {
                diagnostics::print(&self.report.diagnostics, &self.sources)?;
                text::report(&self.report, out)
            }
        }
    }
}

fn timed(request: &Request, sources: &Sources) -> (Compilation, Duration) {
    let start = Instant::now();
    let compilation = compile_with_includes(request, &|wanted, includer| sources.include(wanted, includer));
    (compilation, start.elapsed().saturating_sub(sources.take_include_time()))
}
