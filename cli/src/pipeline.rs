//! Reads the files of one pipeline, and compiles and times them.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wavescope_core::{Compilation, Diagnostic, File, Host, Phase, Report, Request, compile_with_host};

use crate::arguments::{CodeOptions, Format};
use crate::replace::ReplaceOptions;
use crate::sources::Sources;
use crate::{diagnostics, naga, text};

/// Files that have been read.
pub struct Input<'a> {
    pub sources: Sources<'a>,
    /// It has no files if one could not be read.
    pub request: Request,
    replace: &'a ReplaceOptions,
    unreadable: Option<Compilation>,
}

/// Files that have been compiled together.
pub struct Pipeline<'a> {
    pub sources: Sources<'a>,
    pub request: Request,
    pub compilation: Compilation,
    pub report: Report,
    /// The time of each phase, in the fastest run.
    pub profile: Vec<(Phase, Duration)>,
}

impl<'a> Input<'a> {
    pub fn read(paths: &[PathBuf], options: &'a CodeOptions) -> Self {
        let sources = Sources::new(&options.include_folders);
        let (mut request, mut unreadable) = (Request { files: Vec::new(), options: options.to_options() }, None);
        match paths.iter().map(|path| open(path, &sources)).collect() {
            Ok(files) => request.files = files,
            Err(error) => {
                let names = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
                unreadable = Some(Compilation::failed(names, &request.options, error));
            }
        }
        Input { sources, request, replace: &options.replace, unreadable }
    }

    pub fn compile(mut self, repeat: u32) -> Pipeline<'a> {
        let (compilation, profile) = match self.unreadable.take() {
            Some(failure) => (failure, Vec::new()),
            None => {
                let runs = (0..repeat).map(|_| self.compile_once());
                runs.min_by_key(|(_, profile)| total(profile)).expect("there is at least one run")
            }
        };
        let report = compilation.report(microseconds(total(&profile)));
        Pipeline { sources: self.sources, request: self.request, compilation, report, profile }
    }

    fn compile_once(&mut self) -> (Compilation, Vec<(Phase, Duration)>) {
        let (request, sources) = (&mut self.request, &self.sources);
        let mut profile = Vec::with_capacity(8);
        profile.push((Phase::FrontEnd, Duration::ZERO));
        let host = Machine { sources, replace: self.replace, clock: RefCell::new((Instant::now(), profile)) };
        for file in &mut request.files {
            file.translation = file.wgsl_job(&request.options).map(|job| naga::translate(&job));
        }
        let compilation = compile_with_host(request, &host);
        host.lap();
        (compilation, host.clock.into_inner().1)
    }
}

impl<'a> Pipeline<'a> {
    pub fn compile(paths: &[PathBuf], options: &'a CodeOptions, repeat: u32) -> Self {
        Input::read(paths, options).compile(repeat)
    }

    pub fn fail(&mut self, error: Diagnostic) {
        self.report.fail(error);
    }

    pub fn print(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Json => text::json_line(&self.report, out),
            Format::Text => {
                diagnostics::print(&self.report.diagnostics, &self.sources);
                text::report(&self.report, &self.sources, out)
            }
        }
    }
}

/// As in amdllpc, `FILE,NAME` picks an entry point of that file.
pub fn file_and_entry_point(path: &Path) -> (&Path, Option<&str>) {
    match path.to_str().and_then(|text| text.rsplit_once(',')) {
        Some((file, name)) if !path.exists() && Path::new(file).is_file() => (Path::new(file), Some(name)),
        _ => (path, None),
    }
}

fn open(path: &Path, sources: &Sources) -> Result<File, Diagnostic> {
    let (file, entry_point) = file_and_entry_point(path);
    Ok(File { entry_point: entry_point.map(String::from), ..sources.open(file)? })
}

pub fn total(profile: &[(Phase, Duration)]) -> Duration {
    profile.iter().map(|&(_, time)| time).sum()
}

pub fn microseconds(time: Duration) -> u32 {
    time.as_nanos().div_ceil(1000).try_into().unwrap_or(u32::MAX)
}

/// Gives the core the file system and a clock.
struct Machine<'a> {
    sources: &'a Sources<'a>,
    replace: &'a ReplaceOptions,
    /// When the time was last taken, and the phases so far.
    clock: RefCell<(Instant, Vec<(Phase, Duration)>)>,
}

impl Machine<'_> {
    /// Adds the time since the last call to the current phase, but for that spent reading files.
    fn lap(&self) {
        let (since, profile) = &mut *self.clock.borrow_mut();
        let start = std::mem::replace(since, Instant::now());
        if let Some((_, time)) = profile.last_mut() {
            *time += (*since - start).saturating_sub(self.sources.take_include_time());
        }
    }
}

impl Host for Machine<'_> {
    fn open(&self, wanted: &str, from: &str) -> Option<File> {
        self.sources.include(wanted, from)
    }

    fn begin(&self, phase: Phase) {
        self.lap();
        let profile = &mut self.clock.borrow_mut().1;
        if profile.last().is_none_or(|&(current, _)| current != phase) {
            profile.push((phase, Duration::ZERO));
        }
    }

    fn replaces_shaders(&self) -> bool {
        self.replace.is_on()
    }

    fn replacement(&self, shader: u64, pipeline: u64) -> Option<File> {
        self.sources.open(&self.replace.path(shader, pipeline)?).ok()
    }
}
