//! `wavescope FILE...`: compiles pipelines, writes the files that are asked for, and prints the reports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, value_parser};
use wavescope_core::{Diagnostic, Language, Report, Request, View};

use crate::arguments::{CodeOptions, folder, one_of, usage_error};
use crate::cache::{Cache, CacheOptions, Product};
use crate::explain::ExplainOptions;
use crate::log::{Log, LogOptions};
use crate::output::{Guard, cannot_write};
use crate::pipeline::{Input, Pipeline, file_and_entry_point, microseconds};
use crate::printer::{Printer, ReportFormat};
use crate::sources::Sources;
use crate::text::printable_line;
use crate::{Outcome, diagnostics, naga};

const LANGUAGES: [(&str, Language); 4] =
    [("spirv", Language::Spirv), ("wgsl", Language::Wgsl), ("hlsl", Language::Hlsl), ("msl", Language::Msl)];

#[derive(Args)]
pub struct CompileArguments {
    /// GLSL, WGSL, SPIR-V, a .pipe file, ISA text or an AMDGPU code object; `-` is the standard input. The files form
    /// one pipeline. FILE,NAME picks an entry point
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Text is for people; JSON is one line per pipeline; HTML is one self-contained page
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// Makes every FILE a pipeline of its own; a failure does not stop the rest
    #[arg(long)]
    each: bool,
    /// Compiles N times with no cache; compile_us is the fastest
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Writes the pipeline as a code object in PAL's ABI; with `-`, to the standard output and without the report
    #[arg(short = 'o', long, alias = "o", value_name = "FILE.elf")]
    output: Option<PathBuf>,
    /// What -o writes
    #[arg(long, value_parser = ["obj"], hide = true)]
    filetype: Option<String>,
    /// Writes the shader's SPIR-V
    #[arg(long, value_name = "FILE")]
    emit_spirv: Option<PathBuf>,
    /// Prints the shader in this language instead of its report
    #[arg(long, value_name = "LANGUAGE", conflicts_with = "format", value_parser = one_of(&LANGUAGES))]
    print: Option<Language>,
    /// Writes each pipeline as a .pipe file, with its SPIR-V and its code object
    #[arg(long)]
    enable_pipeline_dump: bool,
    /// The folder for the dumps
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = folder())]
    pipeline_dump_dir: PathBuf,
    #[command(flatten)]
    options: CodeOptions,
    #[command(flatten)]
    analyses: ExplainOptions,
    #[command(flatten)]
    log: LogOptions,
    #[command(flatten)]
    cache: CacheOptions,
}

impl CompileArguments {
    /// As in amdllpc, pipeline files are compiled one by one.
    fn pipelines(&self) -> std::slice::Chunks<'_, PathBuf> {
        let is_pipe = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "pipe");
        self.files.chunks(if self.each || self.files.iter().all(is_pipe) { 1 } else { self.files.len() })
    }

    fn check(&self) {
        if self.emit_spirv.is_some() && self.files.len() > 1 {
            usage_error("--emit-spirv takes a single input file");
        } else if self.print.is_some() && self.pipelines().len() < self.files.len() {
            usage_error("--print takes a single input file, or --each");
        } else if self.output.is_some() && self.pipelines().len() > 1 {
            usage_error("-o takes a single pipeline");
        } else if let Some(log) = self.log.files().into_iter().flatten().find(|log| self.has_input(log)) {
            usage_error(&format!("the log would overwrite the input {}", log.display()));
        }
    }

    /// Without their entry points.
    fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|path| file_and_entry_point(path).0)
    }

    fn has_input(&self, path: &Path) -> bool {
        path.is_file() && Guard::new(self.inputs()).check(path).is_err()
    }

    /// A cache in memory is keyed by the files' names too, so it is of use only then.
    fn repeats_a_pipeline(&self) -> bool {
        self.pipelines().collect::<BTreeSet<_>>().len() < self.pipelines().len()
    }

    fn writes_elf_to_output(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path == "-")
    }

    /// The cache holds only reports and code objects, and knows nothing of replacements.
    fn needs_a_compile(&self) -> bool {
        let wants_more = self.emit_spirv.is_some() || self.print.is_some() || self.enable_pipeline_dump;
        wants_more || self.analyses.is_on() || self.repeat.is_some() || self.options.replace.is_on()
    }
}

pub fn run(arguments: &CompileArguments, out: &mut impl Write) -> io::Result<Outcome> {
    arguments.check();
    let is_text = arguments.format == ReportFormat::Text && !arguments.writes_elf_to_output();
    let log = match Log::open(&arguments.log, is_text) {
        Ok(log) => log,
        Err(error) => {
            diagnostics::print(&[error], &Sources::default());
            return Ok(Outcome::BadInput);
        }
    };
    let mut session = Session {
        arguments,
        log,
        cache: Cache::new(&arguments.cache, arguments.repeats_a_pipeline()),
        printer: Printer::new(arguments.format),
        files_read: BTreeSet::new(),
        held_dumps: BTreeMap::new(),
    };
    let mut outcome = io::Result::Ok(Outcome::Done);
    for paths in arguments.pipelines() {
        let own = session.build(paths, out).and_then(|built| session.deliver(built, out));
        outcome = outcome.and_then(|worst| Ok(worst.max(own?)));
        // Even if nobody reads the output, held files need to know every input.
        if outcome.is_err() && session.held_dumps.is_empty() && session.log.held().next().is_none() {
            break;
        }
    }
    let last = session.finish(out);
    Ok(outcome?.max(last?))
}

struct Session<'a> {
    arguments: &'a CompileArguments,
    log: Log<'a>,
    cache: Cache,
    printer: Printer,
    files_read: BTreeSet<String>,
    /// Those that would replace a file, which a later pipeline may yet read.
    held_dumps: BTreeMap<PathBuf, Vec<u8>>,
}

/// A pipeline that was compiled or found in the cache.
struct Built<'a> {
    sources: Sources<'a>,
    request: Request,
    product: Product,
}

impl<'a> Session<'a> {
    fn build(&mut self, paths: &[PathBuf], out: &mut impl Write) -> io::Result<Built<'a>> {
        let arguments = self.arguments;
        let mut input = Input::read(paths, &arguments.options);
        input.request.options.keep_passes = arguments.log.enable_outs || arguments.analyses.needs_passes();
        let (start, wants_elf) = (Instant::now(), arguments.output.is_some());
        let key = self.cache.key(&input.request, &arguments.options.include_folders, wants_elf);
        let key = key.filter(|_| !arguments.needs_a_compile());
        if let Some(mut product) = key.and_then(|key| self.cache.find(key, &input.sources)) {
            self.files_read.extend(input.sources.names());
            (product.report.cached, product.report.compile_us) = (true, microseconds(start.elapsed()));
            self.log.event(&product.report.files, "found in the shader cache")?;
            return Ok(Built { sources: input.sources, request: input.request, product });
        }

        let mut pipeline = input.compile(arguments.repeat.unwrap_or(1));
        self.files_read.extend(pipeline.sources.names());
        self.show_insides(&mut pipeline, out)?;
        arguments.analyses.add_to(&mut pipeline);
        let Pipeline { sources, request, compilation, report, .. } = pipeline;
        let mut product = Product { report, elf: wants_elf.then(|| compilation.elf()).flatten() };
        if let Some(key) = key.filter(|_| !product.report.has_errors())
            && let Err(error) = self.cache.store(key, &sources, &product)
        {
            product.report.diagnostics.push(Diagnostic::warning(format!("cannot write to the shader cache: {error}")));
        }
        Ok(Built { sources, request, product })
    }

    /// All that needs more than the report and the code object.
    fn show_insides(&mut self, pipeline: &mut Pipeline, out: &mut impl Write) -> io::Result<()> {
        let (arguments, report) = (self.arguments, &pipeline.report);
        let ending = if report.has_errors() { "failed" } else { "compiled" };
        self.log.event(&report.files, format_args!("{ending} for {} in {} us", report.target, report.compile_us))?;
        self.log.profile(&report.files, &pipeline.profile)?;
        self.log.forms(pipeline, out)?;
        if arguments.enable_pipeline_dump {
            self.dump(pipeline)?;
        }
        if let Some(path) = &arguments.emit_spirv {
            let words = pipeline.compilation.spirv().next();
            let bytes = words.map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect());
            write_file(path, bytes, "SPIR-V", &pipeline.sources, &mut pipeline.report);
        }
        arguments.print.map_or(Ok(()), |language| print_view(pipeline, language, out))
    }

    fn dump(&mut self, pipeline: &mut Pipeline) -> io::Result<()> {
        let folder = &self.arguments.pipeline_dump_dir;
        for file in pipeline.compilation.dump() {
            let path = folder.join(&file.name);
            if path.is_file() {
                self.held_dumps.insert(path.clone(), file.bytes);
            } else if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, file.bytes)) {
                pipeline.fail(cannot_write(&path, error));
                break;
            }
            self.log.event(&pipeline.report.files, format_args!("dumped {}", path.display()))?;
        }
        Ok(())
    }

    fn deliver(&mut self, Built { sources, request, product }: Built, out: &mut impl Write) -> io::Result<Outcome> {
        let (arguments, Product { mut report, elf }) = (self.arguments, product);
        match (&arguments.output, elf) {
            (_, Some(elf)) if arguments.writes_elf_to_output() => out.write_all(&elf)?,
            (Some(path), elf) => write_file(path, elf, "pipeline to write", &sources, &mut report),
            (None, _) => {}
        }
        let has_report = arguments.print.is_none() && !arguments.writes_elf_to_output();
        self.log.diagnostics(&report, &sources, has_report && arguments.format == ReportFormat::Json)?;
        if has_report {
            self.printer.print(&report, &request, &sources, out)?;
        }
        out.flush()?;
        Ok(Outcome::bad_input_if(report.has_errors()))
    }

    /// Writes what had to wait until every input was known.
    fn finish(self, out: &mut impl Write) -> io::Result<Outcome> {
        let is_news = |(path, bytes): &(&Path, &[u8])| !fs::read(path).is_ok_and(|old| old == *bytes);
        let dumps = self.held_dumps.iter().map(|(path, bytes)| (path.as_path(), &bytes[..]));
        let files: Vec<_> = dumps.filter(is_news).chain(self.log.held()).collect();
        let mut errors = Vec::new();
        if !files.is_empty() {
            let guard = Guard::new(self.arguments.inputs().chain(self.files_read.iter().map(Path::new)));
            errors.extend(files.iter().filter_map(|(path, bytes)| guard.write(path, bytes).err()));
        }
        diagnostics::print(&errors, &Sources::default());
        self.printer.finish(out)?;
        Ok(Outcome::bad_input_if(!errors.is_empty()))
    }
}

/// With no bytes and no error to explain that, the input was machine code.
fn write_file(path: &Path, bytes: Option<Vec<u8>>, what: &str, sources: &Sources, report: &mut Report) {
    let written = match bytes {
        Some(bytes) => Guard::new(sources.names()).write(path, &bytes),
        None if report.has_errors() => Ok(()),
        None => Err(cannot_write(path, format_args!("the input is machine code, which has no {what}"))),
    };
    written.unwrap_or_else(|error| report.fail(error));
}

/// The text is printed whenever the front end succeeded, even if the back end then failed.
fn print_view(pipeline: &mut Pipeline, language: Language, out: &mut impl Write) -> io::Result<()> {
    let Pipeline { request, compilation, report, .. } = pipeline;
    let is_explained = report.has_errors() && compilation.spirv().next().is_none();
    let Some(file) = request.files.first().filter(|_| !is_explained) else { return Ok(()) };
    let text = compilation.view(file, &request.options, language).and_then(|view| match view {
        View::Text(text) => Ok(text),
        View::Job(job) => naga::translate(&job).into_text(),
    });
    let lines = text.map_err(|error| report.fail(error)).unwrap_or_default();
    lines.lines().try_for_each(|line| writeln!(out, "{}", printable_line(line)))
}
