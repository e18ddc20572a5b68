//! Builds the `wavescope` command.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::process::{self, command, root};

/// All but the page's crate, which builds only for WebAssembly.
pub const NATIVE_CRATES: [&str; 3] = ["--workspace", "--exclude", "wavescope-web"];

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

/// Builds the command in a Cargo profile and returns its path.
pub fn build(profile: &str) -> Result<PathBuf> {
    // Selecting the same crates as the tests gives their dependencies the same features, so nothing builds twice.
    process::run(command("cargo").args(["build", "--bin", "wavescope", "--profile", profile]).args(NATIVE_CRATES))?;
    Ok(target_folder().join(if profile == "dev" { "debug" } else { profile }).join("wavescope"))
}

/// Cargo's build folder.
pub fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}
