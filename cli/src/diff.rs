//! `wavescope diff`: compiles two files, or the shaders of two folders, and reports what was helped and what was hurt.

mod print;
mod summary;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use summary::{Pair, Summary};
use walkdir::WalkDir;
use wavescope_core::compare::compare;
use wavescope_core::input::stage_from_name;
use wavescope_core::{Diagnostic, ShaderReport};

use crate::arguments::{CodeOptions, Format, statistic_key, usage_error};
use crate::pipeline::Pipeline;
use crate::sources::Sources;
use crate::{Outcome, diagnostics, text};

/// In a folder, the files that count beside those whose name gives a stage.
const OTHER_ENDINGS: [&str; 9] = ["spv", "spvas", "spvasm", "wgsl", "pipe", "s", "isa", "elf", "hsaco"];

#[derive(Args)]
#[command(after_help = "Exit status: 0 done, 1 a shader does not compile, 2 wrong usage, 3 a regression.")]
pub struct DiffArguments {
    /// A file, or a folder whose shaders are each compiled alone
    before: PathBuf,
    /// The same after the change
    after: PathBuf,
    /// Ends with status 3 if any shader is hurt in one of these statistics
    #[arg(long, value_name = "STATISTICS", require_equals = true, num_args = 0.., value_delimiter = ',')]
    #[arg(value_parser = statistic_key())]
    #[arg(default_missing_value = "instructions,spilled_sgprs,spilled_vgprs,scratch_bytes,waves_per_simd,latency,\
                                   inverse_throughput")]
    fail_on_regression: Vec<String>,
    /// A change of at most this many percent is no regression
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent, requires = "fail_on_regression")]
    threshold: f64,
    /// Shows how the code differs, apart from its registers, in folders too
    #[arg(long)]
    code: bool,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    options: CodeOptions,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent =
        text.trim_end_matches('%').parse().ok().filter(|percent: &f64| (0.0..f64::INFINITY).contains(percent));
    percent.ok_or("give a number from 0 up")
}

pub fn run(arguments: &DiffArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let DiffArguments { before, after, .. } = arguments;
    let mut run = Run { arguments, summary: Summary::default() };
    if before.is_dir() && after.is_dir() {
        run.add_folders();
    } else if (before.is_dir() && after.exists()) || (after.is_dir() && before.exists()) {
        usage_error("give two files or two folders");
    } else {
        run.add_files(&after.to_string_lossy(), [before.clone(), after.clone()], true);
    }
    let mut summary = run.summary;
    summary.conclude(&arguments.fail_on_regression, arguments.threshold);
    match arguments.format {
        Format::Json => text::json_line(&summary, out)?,
        Format::Text => print::summary(&summary, out)?,
    }
    let has_regressed = summary.errors.is_empty() && !summary.regressions.is_empty();
    Ok(if has_regressed { Outcome::Regression } else { Outcome::bad_input_if(!summary.errors.is_empty()) })
}

struct Run<'a> {
    arguments: &'a DiffArguments,
    summary: Summary,
}

impl Run<'_> {
    fn add_folders(&mut self) {
        let folders = [&self.arguments.before, &self.arguments.after];
        let (old, new) = (self.shaders_in(folders[0]), self.shaders_in(folders[1]));
        let name = |path: &PathBuf| path.to_string_lossy().into_owned();
        self.summary.only_before.extend(old.difference(&new).map(name));
        self.summary.only_after.extend(new.difference(&old).map(name));
        // A check that compares nothing must not pass.
        if old.is_disjoint(&new) {
            self.fail("the folders have no shader in common".into());
        }
        for path in old.intersection(&new) {
            self.add_files(&name(path), folders.map(|folder| folder.join(path)), self.arguments.code);
        }
    }

    /// Their paths within the folder.
    fn shaders_in(&mut self, folder: &Path) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::new();
        for entry in WalkDir::new(folder) {
            match entry.as_ref().map(|entry| entry.path()) {
                Ok(path) if is_shader(path) => paths.extend(path.strip_prefix(folder).map(Path::to_path_buf)),
                Ok(_) => {}
                Err(error) => self.fail(format!("cannot read the folder: {error}")),
            }
        }
        paths
    }

    fn fail(&mut self, message: String) {
        let error = Diagnostic::error(message);
        if self.arguments.format == Format::Text {
            diagnostics::print(std::slice::from_ref(&error), &Sources::default());
        }
        self.summary.errors.push(error);
    }

    fn add_files(&mut self, name: &str, paths: [PathBuf; 2], with_code: bool) {
        let [before, after] = paths.map(|path| Pipeline::compile(&[path], &self.arguments.options, 1));
        for Pipeline { report, sources, .. } in [&before, &after].into_iter().filter(|it| it.report.has_errors()) {
            if self.arguments.format == Format::Text {
                diagnostics::print(&report.diagnostics, sources);
            }
            self.summary.errors.extend_from_slice(&report.diagnostics);
        }
        if !before.report.has_errors() && !after.report.has_errors() {
            self.add_shaders(name, &before.report.shaders, &after.report.shaders, with_code);
        }
    }

    /// Lone shaders are compared whatever they are, and those of pipelines by their hardware stage.
    fn add_shaders(&mut self, name: &str, old: &[ShaderReport], new: &[ShaderReport], with_code: bool) {
        let are_lone = old.len() == 1 && new.len() == 1;
        let full_name =
            |it: &ShaderReport| if are_lone { name.into() } else { format!("{name} ({})", it.hardware_stage) };
        let mut unmatched: Vec<_> = new.iter().collect();
        for before in old {
            let partner = unmatched.iter().position(|after| are_lone || after.hardware_stage == before.hardware_stage);
            match partner.map(|partner| unmatched.remove(partner)) {
                Some(after) => {
                    let code = with_code.then(|| print::code(&compare(before, after).rows, before, after));
                    self.summary.shaders.push(Pair::new(full_name(before), before, after, code));
                }
                None => self.summary.only_before.push(full_name(before)),
            }
        }
        self.summary.only_after.extend(unmatched.into_iter().map(full_name));
    }
}

fn is_shader(path: &Path) -> bool {
    let has_other_ending = path.extension().is_some_and(|ending| OTHER_ENDINGS.iter().any(|&known| ending == known));
    (has_other_ending || stage_from_name(&path.to_string_lossy()).is_some()) && path.is_file()
}
