//! Times the compiler as WebAssembly, in a worker of Chromium, through the scripts in `e2e/bench`.

use std::path::{self, Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::packages;
use crate::process::{self, root};
use crate::setup::{self, WebTools};
use crate::site::{self, Profile};

/// Microseconds for each shader, absent where it does not compile.
#[derive(Deserialize)]
pub struct Times {
    /// In a worker that has compiled nothing yet. Only some shaders are tried.
    pub first: Vec<Option<f64>>,
    pub warm: Vec<Option<f64>>,
}

pub struct Browser {
    tools: WebTools,
    package: PathBuf,
}

impl Browser {
    /// Builds the site, unless it is given one.
    pub fn new(given: Option<&Path>) -> Result<Self> {
        let (tools, built) = (WebTools::set_up()?, root().join("target/site/test"));
        if given.is_none() {
            site::build(&tools, Profile::default(), &built)?;
        }
        let package = packages::lay_out(&tools, &path::absolute(given.unwrap_or(&built))?)?;
        Ok(Browser { tools, package })
    }

    pub fn time(&self, target: &str, sources: &[&Path]) -> Result<Times> {
        self.run("bench-compiler", target, sources)
    }

    /// Runs an npm script that takes the package, a target and paths, and prints JSON.
    pub fn run<T: DeserializeOwned>(&self, script: &str, target: &str, paths: &[&Path]) -> Result<T> {
        let mut npm = self.tools.command("npm")?;
        npm.env("CHROMIUM", setup::CHROMIUM.find()?).args(["run", "--silent", script, "--"]);
        Ok(serde_json::from_str(&process::output(npm.arg(&self.package).arg(target).args(paths))?)?)
    }
}
