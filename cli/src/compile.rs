//! `wavescope FILE...`: compiles pipelines and prints their reports.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use wavescope_core::{Compilation, Diagnostic, Language, Report, Request, View, compile_with_includes};

use crate::arguments::{CodeOptions, Format, one_of, usage_error};
use crate::printer::{Printer, ReportFormat};
use crate::sources::Sources;
use crate::{Outcome, diagnostics, naga, text};

const LANGUAGES: [(&str, Language); 4] =
    [("spirv", Language::Spirv), ("wgsl", Language::Wgsl), ("hlsl", Language::Hlsl), ("msl", Language::Msl)];

#[derive(Args)]
pub struct CompileArguments {
    /// GLSL, WGSL, SPIR-V, ISA text or an AMDGPU code object; `-` is the standard input. The files form one pipeline
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: CodeOptions,
    /// Text is for people; JSON is one line per pipeline; HTML is one self-contained page
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// Makes every FILE a pipeline of its own; a failure does not stop the rest
    #[arg(long)]
    each: bool,
    /// Compiles N times; compile_us is the fastest
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    repeat: u32,
    /// Writes the shader's SPIR-V
    #[arg(long, value_name = "FILE")]
    emit_spirv: Option<PathBuf>,
    /// Prints the shader in this language instead of its report
    #[arg(long, value_name = "LANGUAGE", conflicts_with = "format", value_parser = one_of(&LANGUAGES))]
    print: Option<Language>,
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
    if arguments.print.is_some() && arguments.files.len() > 1 && !arguments.each {
        usage_error("--print takes a single input file, or --each");
    }
    let mut outcome = Outcome::Done;
    let mut printer = Printer::new(arguments.format);
    for paths in arguments.files.chunks(if arguments.each { 1 } else { arguments.files.len() }) {
        let mut pipeline = Pipeline::compile(paths, &arguments.options, arguments.repeat);
        if let Some(path) = &arguments.emit_spirv {
            pipeline.write_spirv(path);
        }
        match arguments.print {
            Some(language) => pipeline.print_view(language, out)?,
            None => printer.print(&pipeline, out)?,
        }
        out.flush()?;
        outcome = outcome.max(Outcome::bad_input_if(pipeline.report.has_errors()));
    }
    printer.finish(out)?;
    Ok(outcome)
}

/// Files that have been read and compiled together.
pub struct Pipeline<'a> {
    pub sources: Sources<'a>,
    pub request: Request,
    pub compilation: Compilation,
    pub report: Report,
}

impl<'a> Pipeline<'a> {
    pub fn compile(paths: &[PathBuf], options: &'a CodeOptions, repeat: u32) -> Self {
        let sources = Sources::new(&options.include_folders);
        let files = paths.iter().map(|path| sources.open(path)).collect();
        let mut request = Request { files: Vec::new(), options: options.to_options() };
        let (compilation, time) = match files {
            Ok(files) => {
                request.files = files;
                let runs = (0..repeat).map(|_| timed(&mut request, &sources));
                runs.min_by_key(|&(_, time)| time).expect("there is at least one run")
            }
            Err(error) => {
                let names = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
                (Compilation::failed(names, &request.options, error), Duration::ZERO)
            }
        };
        let report = compilation.report(time.as_nanos().div_ceil(1000).try_into().unwrap_or(u32::MAX));
        Pipeline { sources, request, compilation, report }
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

    /// The text is printed whenever the front end succeeded, even if the back end then failed.
    fn print_view(&mut self, language: Language, out: &mut impl Write) -> io::Result<()> {
        let is_explained = self.report.has_errors() && self.compilation.spirv().next().is_none();
        if let Some(file) = self.request.files.first().filter(|_| !is_explained) {
            let text = self.compilation.view(file, &self.request.options, language).and_then(|view| match view {
                View::Text(text) => Ok(text),
                View::Job(job) => naga::translate(&job).into_text(),
            });
            match text {
                Ok(text) => text.lines().try_for_each(|line| writeln!(out, "{}", printable_line(line)))?,
                Err(error) => self.fail(error),
            }
        }
        diagnostics::print(&self.report.diagnostics, &self.sources)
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

/// Tabs stay, since strings in SPIR-V hold source text.
fn printable_line(line: &str) -> String {
    line.split('\t').map(text::printable).collect::<Vec<_>>().join("\t")
}

fn timed(request: &mut Request, sources: &Sources) -> (Compilation, Duration) {
    let start = Instant::now();
    for file in &mut request.files {
        file.translation = file.wgsl_job(&request.options).map(|job| naga::translate(&job));
    }
    let compilation = compile_with_includes(request, &|wanted, includer| sources.include(wanted, includer));
    (compilation, start.elapsed().saturating_sub(sources.take_include_time()))
}
