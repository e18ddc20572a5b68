//! Runs the `wavescope` command over many files, surviving a crash or a hang on any of them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Outcome, Selection, work_file};
use crate::process::{self, command};

/// A compile that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(30);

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
