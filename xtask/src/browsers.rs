//! Finds the browsers in which the page is tested and measured.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::process;

pub struct Browser {
    /// The variable that may name its program.
    variable: &'static str,
    /// What it may be called on `PATH`. The first is also Debian's package.
    names: &'static [&'static str],
}

pub const CHROMIUM: Browser =
    Browser { variable: "CHROMIUM", names: &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"] };
pub const FIREFOX: Browser = Browser { variable: "FIREFOX", names: &["firefox-esr", "firefox"] };

impl Browser {
    /// The one that the variable names, or else the first on `PATH`. Root gets Debian's if there is none.
    pub fn find(&self) -> Result<PathBuf> {
        let Browser { variable, names } = *self;
        if let Some(setting) = env::var_os(variable) {
            return which::which(&setting)
                .with_context(|| format!("{variable} is {setting:?}, which is not a program"));
        }
        if let Some(found) = names.iter().find_map(|name| which::which(name).ok()) {
            return Ok(found);
        }
        let is_root = process::output(process::command("id").arg("-u")).is_ok_and(|id| id.trim() == "0");
        ensure!(
            is_root && which::which("apt-get").is_ok(),
            "the browser tests need {}: put it on PATH, or set {variable} to its full path",
            names.join(" or ")
        );
        process::run(process::command("apt-get").args(["update", "-qq"]))?;
        process::run(process::command("apt-get").args(["install", "-y", "-qq", "--no-install-recommends", names[0]]))?;
        Ok(which::which(names[0])?)
    }
}
