//! amdllpc's two logs. "Outs" has the diagnostics and, on request, each form that a shader passes through. "Dbgs" has
//! what the command did, and how long it took.
//!
//! A file that is there already may turn out to be one that a shader includes, so its new text is held until the last
//! compile is done. Any other is written as the command goes.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use clap::Args;
use wavescope_core::explain::Part;
use wavescope_core::{Diagnostic, Phase, Report};

use crate::diagnostics;
use crate::output::{cannot_write, is_same_file};
use crate::pipeline::{Pipeline, total};
use crate::sources::Sources;
use crate::text::{self, printable, printable_line};

#[derive(Args)]
#[command(next_help_heading = "Logs")]
pub struct LogOptions {
    /// Prints errors and warnings [default: true]
    #[arg(long, default_value = "true")]
    enable_errs: bool,
    /// Prints the hashes, the SPIR-V and the program after each pass
    #[arg(short = 'v', long, alias = "v")]
    pub enable_outs: bool,
    /// Prints the time of each phase
    #[arg(long, alias = "enable-timer-profile")]
    enable_time_profiler: bool,
    /// The file for errors, warnings and what -v prints
    #[arg(long, value_name = "FILE")]
    log_file_outs: Option<String>,
    /// The file for the times, and for what the cache and the dumps do [default: the standard error]
    #[arg(long, value_name = "FILE")]
    log_file_dbgs: Option<String>,
}

impl LogOptions {
    /// Those of "outs" and "dbgs". An empty name is none.
    pub fn files(&self) -> [Option<&Path>; 2] {
        [&self.log_file_outs, &self.log_file_dbgs].map(|name| name.as_ref().filter(|it| !it.is_empty()).map(Path::new))
    }
}

pub struct Log<'a> {
    options: &'a LogOptions,
    /// Both logs may name one.
    files: Vec<(&'a Path, Sink)>,
    /// Indices into `files`.
    outs: Option<usize>,
    dbgs: Option<usize>,
    /// The standard output is text for people, so other text may go there too.
    output_is_text: bool,
}

enum Sink {
    Open(BufWriter<File>),
    Held(Vec<u8>),
}

impl<'a> Log<'a> {
    pub fn open(options: &'a LogOptions, output_is_text: bool) -> Result<Self, Diagnostic> {
        let mut files: Vec<(&Path, Sink)> = Vec::new();
        let mut index_of = |path: &'a Path| {
            if !files.iter().any(|(other, _)| is_same_file(path, other)) {
                files.push((path, Sink::new(path)?));
            }
            Ok::<_, Diagnostic>(files.len() - 1)
        };
        let [outs, dbgs] = options.files().map(|path| path.map(&mut index_of).transpose());
        Ok(Log { options, files, outs: outs?, dbgs: dbgs?, output_is_text })
    }

    /// The files that are still to be written, each with its text.
    pub fn held(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.files.iter().filter_map(|(path, sink)| match sink {
            Sink::Open(_) => None,
            Sink::Held(text) => Some((*path, &text[..])),
        })
    }

    /// `are_in_report` if the standard output has them anyway.
    pub fn diagnostics(&mut self, report: &Report, sources: &Sources, are_in_report: bool) -> io::Result<()> {
        match self.outs {
            _ if !self.options.enable_errs => {}
            Some(_) => {
                self.write(self.outs, |mut log| diagnostics::write(&report.diagnostics, sources, false, &mut log))?
            }
            None if are_in_report => {}
            None => diagnostics::print(&report.diagnostics, sources),
        }
        Ok(())
    }

    /// What the command does is written to its file, or else only with -v.
    pub fn event(&mut self, files: &[String], what: impl Display) -> io::Result<()> {
        if self.dbgs.is_none() && !self.options.enable_outs {
            return Ok(());
        }
        self.write(self.dbgs, |log| writeln!(log, "{}", printable(&format!("{}: {what}", files.join(" ")))))
    }

    pub fn profile(&mut self, files: &[String], profile: &[(Phase, Duration)]) -> io::Result<()> {
        if !self.options.enable_time_profiler {
            return Ok(());
        }
        let all = total(profile);
        let phases = profile.iter().map(|&(phase, time)| (phase.name(), time)).chain([("Total", all)]);
        let rows = phases.map(|(name, time)| {
            let share = 100.0 * time.div_duration_f64(all.max(Duration::from_nanos(1)));
            [name.into(), format!("{:10.1} us", time.as_secs_f64() * 1e6), format!("{share:5.1}%")]
        });
        self.write(self.dbgs, |mut log| {
            writeln!(log, "Time profile of {}", printable(&files.join(" ")))?;
            text::table(rows, &mut log)
        })
    }

    pub fn forms(&mut self, pipeline: &Pipeline, out: &mut impl Write) -> io::Result<()> {
        match self.outs {
            _ if !self.options.enable_outs => Ok(()),
            None if self.output_is_text => write_forms(pipeline, out),
            file => self.write(file, |mut log| write_forms(pipeline, &mut log)),
        }
    }

    /// With no file it writes to the standard error, which need not be read.
    fn write(&mut self, file: Option<usize>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match file.map(|index| &mut self.files[index].1) {
            Some(Sink::Open(file)) => write(file).and_then(|()| file.flush()),
            Some(Sink::Held(text)) => write(text),
            None => write(&mut BufWriter::new(io::stderr().lock())).or(Ok(())),
        }
    }
}

impl Sink {
    fn new(path: &Path) -> Result<Self, Diagnostic> {
        if path.is_file() {
            return Ok(Sink::Held(Vec::new()));
        }
        File::create(path).map(|file| Sink::Open(BufWriter::new(file))).map_err(|error| cannot_write(path, error))
    }
}

fn write_forms(Pipeline { compilation, report, .. }: &Pipeline, out: &mut impl Write) -> io::Result<()> {
    let mut section = |title: &str, text: &str| {
        writeln!(out, "===== {title} =====")?;
        text.lines().chain([""]).try_for_each(|line| writeln!(out, "{}", printable_line(line)))
    };
    if let Some(hashes) = &report.hashes {
        let shaders = hashes.shaders.iter().map(|(stage, hash)| format!("\n{hash} {} shader", stage.name()));
        section("Hashes", &format!("{} pipeline{}", hashes.pipeline, shaders.collect::<String>()))?;
    }
    compilation.spirv_texts().try_for_each(|text| section("SPIR-V", &text.unwrap_or_else(|error| error.message)))?;
    for (index, shader) in report.shaders.iter().enumerate() {
        let passes = compilation.explain(index, &[Part::Passes]).and_then(|explanation| explanation.passes);
        for pass in passes.into_iter().flatten() {
            section(&format!("{} after {}", shader.hardware_stage.to_uppercase(), pass.name), &pass.text)?;
        }
    }
    Ok(())
}
