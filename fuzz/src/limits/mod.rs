//! An input past each limit that `docs/limits.md` states, with the words that must be in its refusal.

mod requests;
mod shaders;
mod text;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

pub use requests::REQUESTS;
pub use shaders::SHADERS;

pub struct Excess {
    /// Its ending says what it is.
    pub file: &'static str,
    pub refusal: &'static str,
    pub make: fn() -> Vec<u8>,
    /// For the command. `@` stands for the file, which is also its standard input.
    arguments: &'static str,
}

const fn excess(file: &'static str, refusal: &'static str, make: fn() -> Vec<u8>) -> Excess {
    Excess { file, refusal, make, arguments: "@" }
}

impl Excess {
    const fn given_to(self, arguments: &'static str) -> Self {
        Excess { arguments, ..self }
    }

    /// How long the `wavescope` command takes to refuse it by name. It runs in `folder`, where the input is written.
    pub fn time_refusal(&self, mut command: Command, folder: &Path) -> Result<Duration> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join(self.file), (self.make)())?;
        fs::write(folder.join(requests::SOUND_DEFINITIONS.0), requests::SOUND_DEFINITIONS.1)?;
        command.current_dir(folder).stdin(File::open(folder.join(self.file))?);
        command.args(self.arguments.replace('@', self.file).split(' '));
        let start = Instant::now();
        let output = command.output()?;
        let (time, said) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
        let is_refused = matches!(output.status.code(), Some(1 | 2)) && said.contains(self.refusal);
        ensure!(is_refused, "{} gives {}, and not `{}` but: {said:.300}", self.file, output.status, self.refusal);
        Ok(time)
    }
}
