//! amdllpc's two logs. "Outs" has the diagnostics and, on request, each form that a shader passes through. "Dbgs" has
//! what the command did, and how long it took.
//!
//! A log's file may turn out to be one that a shader includes, so its text is held until the last compile is done.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use clap::Args;
use wavescope_core::explain::Part;
use wavescope_core::{Phase, Report};

use crate::diagnostics;
use crate::output::is_same_file;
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

pub struct Log<'a> {
    options: &'a LogOptions,
    /// Each file with its text. Both logs may name one.
    files: Vec<(PathBuf, Vec<u8>)>,
    /// Indices into `files`.
    outs: Option<usize>,
    dbgs: Option<usize>,
    /// The standard output is text for people, so other text may go there too.
    output_is_text: bool,
}

impl<'a> Log<'a> {
    pub fn new(options: &'a LogOptions, output_is_text: bool) -> Self {
        let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
        let [outs, dbgs] = [&options.log_file_outs, &options.log_file_dbgs].map(|name| {
            let path = Path::new(name.as_ref().filter(|name| !name.is_empty())?);
            if !files.iter().any(|(other, _)| are_one_place(path, other)) {
                files.push((path.into(), Vec::new()));
            }
            Some(files.len() - 1)
        });
        Log { options, files, outs, dbgs, output_is_text }
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn into_files(self) -> Vec<(PathBuf, Vec<u8>)> {
        self.files
    }

    /// `are_in_report` if the standard output has them anyway.
    pub fn diagnostics(&mut self, report: &Report, sources: &Sources, are_in_report: bool) -> io::Result<()> {
        match self.outs {
            _ if !self.options.enable_errs => {}
            Some(file) => diagnostics::write(&report.diagnostics, sources, false, &mut self.files[file].1)?,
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
        self.debug(|log| writeln!(log, "{}", printable(&format!("{}: {what}", files.join(" ")))))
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
        self.debug(|mut log| {
            writeln!(log, "Time profile of {}", printable(&files.join(" ")))?;
            text::table(rows, &mut log)
        })
    }

    pub fn forms(&mut self, pipeline: &Pipeline, out: &mut impl Write) -> io::Result<()> {
        match self.outs {
            _ if !self.options.enable_outs => Ok(()),
            Some(file) => write_forms(pipeline, &mut self.files[file].1),
            None if self.output_is_text => write_forms(pipeline, out),
            None => write_forms(pipeline, &mut BufWriter::new(io::stderr().lock())),
        }
    }

    fn debug(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self.dbgs {
            Some(file) => write(&mut self.files[file].1),
            None => write(&mut io::stderr().lock()),
        }
    }
}

/// Neither needs to exist yet.
fn are_one_place(one: &Path, other: &Path) -> bool {
    path::absolute(one).ok() == path::absolute(other).ok() || is_same_file(one, other)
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
