//! Builds the `wavescope` command and runs it over many files, surviving a crash or a hang on any of them.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use serde::Deserialize;

use super::{target_folder, work_file};
use crate::check::NATIVE_CRATES;
use crate::process::{self, command};

/// A compile that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(30);

/// Which shaders to compile, and with which build.
#[derive(Args)]
pub struct Selection {
    /// Searched at every depth for .vert, .tesc, .tese, .geom, .frag and .comp files, their .spv binaries, and .spvasm files
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    /// Leaves out the files whose path contains this
    #[arg(long, value_name = "TEXT")]
    pub skip: Vec<String>,
    /// Also takes the .glsl files that have a #version, as shaders of this stage
    #[arg(long, value_parser = ["vert", "tesc", "tese", "geom", "frag", "comp"])]
    pub glsl_stage: Option<String>,
    /// Defines a macro, for us and for glslang
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Searches this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    #[command(flatten)]
    build: Build,
}

#[derive(Args)]
pub struct Build {
    /// The Cargo profile in which to build the command; `quick` builds sooner and runs a little slower
    #[arg(long, default_value = "release")]
    profile: String,
    /// Uses this build of the command and builds none
    #[arg(long, value_name = "FILE")]
    command: Option<PathBuf>,
}

impl Build {
    pub fn path(&self) -> Result<PathBuf> {
        match &self.command {
            Some(path) => Ok(std::path::absolute(path)?),
            None => build(&self.profile),
        }
    }
}

impl Selection {
    /// In the form that both `wavescope` and glslang take.
    pub fn preprocessor_arguments(&self) -> Result<Vec<String>> {
        let defines = self.defines.iter().map(|define| Ok(format!("-D{define}")));
        let folders = self.include_folders.iter().map(|path| Ok(format!("-I{}", std::path::absolute(path)?.display())));
        defines.chain(folders).collect()
    }
}

pub struct Compiler {
    path: PathBuf,
    preprocessor_arguments: Vec<String>,
}

#[derive(Deserialize)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub graphics: bool,
    pub wave_sizes: Vec<u32>,
}

pub enum Outcome {
    /// One for each hardware stage.
    Compiled(Vec<Compiled>),
    /// The first error.
    Refused(String),
    Crashed(String),
}

#[derive(Deserialize)]
pub struct Compiled {
    #[serde(skip)]
    pub microseconds: f64,
    #[serde(skip)]
    pub pipeline_hash: String,
    pub stages: Vec<String>,
    pub hardware_stage: String,
    pub wave_size: u32,
    pub statistics: HashMap<String, serde_json::Value>,
    pub registers: Vec<Register>,
    pub code: Vec<CodeLine>,
}

#[derive(Deserialize, PartialEq)]
pub struct Register {
    pub name: String,
    pub value: u32,
}

#[derive(Deserialize, Hash, PartialEq)]
pub struct CodeLine {
    pub words: Vec<String>,
    pub text: String,
}

#[derive(Deserialize)]
struct Report {
    compile_us: f64,
    diagnostics: Vec<Diagnostic>,
    hashes: Option<Hashes>,
    shaders: Vec<Compiled>,
}

#[derive(Deserialize)]
struct Hashes {
    pipeline: String,
}

#[derive(Deserialize)]
struct Diagnostic {
    severity: String,
    message: String,
}

/// Builds the command in a Cargo profile and returns its path.
pub fn build(profile: &str) -> Result<PathBuf> {
    // Selecting the same crates as the tests gives their dependencies the same features, so nothing builds twice.
    process::run(command("cargo").args(["build", "--bin", "wavescope", "--profile", profile]).args(NATIVE_CRATES))?;
    Ok(target_folder().join(if profile == "dev" { "debug" } else { profile }).join("wavescope"))
}

impl Compiler {
    pub fn new(selection: &Selection) -> Result<Self> {
        Ok(Compiler { path: selection.build.path()?, preprocessor_arguments: selection.preprocessor_arguments()? })
    }

    /// The command, ready to be given shaders.
    pub fn command(&self) -> Command {
        let mut command = command(&self.path);
        command.args(&self.preprocessor_arguments);
        command
    }

    /// The devices with these LLVM names, or every device for `all`.
    pub fn devices(&self, names: &[String]) -> Result<Vec<Device>> {
        #[derive(Deserialize)]
        struct List {
            targets: Vec<Device>,
        }
        let list: List =
            serde_json::from_str(&process::output(command(&self.path).args(["targets", "--format=json"]))?)?;
        if let Some(name) =
            names.iter().find(|&name| name != "all" && list.targets.iter().all(|device| device.id != *name))
        {
            anyhow::bail!("`{name}` is not the LLVM name of a target");
        }
        Ok(list
            .targets
            .into_iter()
            .filter(|device| names.iter().any(|name| name == "all" || *name == device.id))
            .collect())
    }

    /// One outcome per file.
    pub fn compile_each(&self, arguments: &[String], files: &[&Path]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        while outcomes.len() < files.len() {
            let last_words = self.compile_until_crash(arguments, &files[outcomes.len()..], &mut outcomes)?;
            if outcomes.len() < files.len() {
                outcomes.push(Outcome::Crashed(format!("CRASH: {last_words}")));
            }
        }
        Ok(outcomes)
    }

    /// Adds the outcomes that one process gives, and returns how it ended.
    fn compile_until_crash(
        &self,
        arguments: &[String],
        files: &[&Path],
        outcomes: &mut Vec<Outcome>,
    ) -> Result<String> {
        let log = work_file("wavescope.log")?;
        let mut command = self.command();
        command.args(["--each", "--format=json"]).args(arguments).args(files);
        command.stdout(Stdio::piped()).stderr(fs::File::create(&log)?);
        let mut child = command.spawn().with_context(|| format!("cannot start {}", self.path.display()))?;
        let output = BufReader::new(child.stdout.take().context("the output is piped")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        loop {
            match lines.recv_timeout(PATIENCE) {
                Ok(line) => outcomes.push(Outcome::new(serde_json::from_str(&line)?)),
                Err(RecvTimeoutError::Timeout) => {
                    child.kill()?;
                    child.wait()?;
                    return Ok(format!("no answer within {PATIENCE:?}"));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let status = child.wait()?;
                    let log = fs::read_to_string(&log)?;
                    let first_lines: Vec<_> = log.trim().lines().take(2).collect();
                    return Ok(format!("{} ({status})", first_lines.join(" ")));
                }
            }
        }
    }
}

impl Outcome {
    fn new(report: Report) -> Self {
        let Report { compile_us: microseconds, diagnostics, hashes, shaders } = report;
        let hash = hashes.map(|hashes| hashes.pipeline).unwrap_or_default();
        let complete = |shader| Compiled { microseconds, pipeline_hash: hash.clone(), ..shader };
        match diagnostics.into_iter().find(|diagnostic| diagnostic.severity == "error") {
            Some(error) => Outcome::Refused(error.message),
            None if shaders.is_empty() => Outcome::Crashed("neither code nor an error".into()),
            None => Outcome::Compiled(shaders.into_iter().map(complete).collect()),
        }
    }

    /// Empty for a failure.
    pub fn programs(&self) -> &[Compiled] {
        if let Outcome::Compiled(programs) = self { programs } else { &[] }
    }

    /// The first hardware stage, which of a lone shader is the one that runs it.
    pub fn compiled(&self) -> Option<&Compiled> {
        self.programs().first()
    }

    pub fn into_compiled(self) -> Option<Compiled> {
        if let Outcome::Compiled(programs) = self { programs.into_iter().next() } else { None }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Outcome::Refused(message) | Outcome::Crashed(message) = self { Some(message) } else { None }
    }
}

impl Compiled {
    /// Its name in a code object.
    pub fn symbol(&self) -> String {
        format!("_amdgpu_{}_main", self.hardware_stage)
    }

    /// 1 outside compute.
    pub fn workgroup_threads(&self) -> u32 {
        self.registers
            .iter()
            .filter(|register| register.name.starts_with("COMPUTE_NUM_THREAD"))
            .map(|axis| axis.value)
            .product()
    }

    pub fn statistic(&self, key: &str) -> f64 {
        self.statistics[key].as_f64().unwrap_or(f64::NAN)
    }
}
