//! Times the compiler as WebAssembly, in a worker of Chromium, through the scripts in `e2e/bench`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::browsers;
use crate::packages;
use crate::process;
use crate::setup::WebTools;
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
        let tools = WebTools::set_up()?;
        let package = packages::lay_out(&tools, &site::given_or_built(&tools, Profile::default(), given)?)?;
        Ok(Browser { tools, package })
    }

    pub fn time(&self, target: &str, sources: &[&Path]) -> Result<Times> {
        self.run("bench-compiler", target, sources)
    }

    /// Runs an npm script that takes the package, a target and paths, and prints JSON.
    pub fn run<T: DeserializeOwned>(&self, script: &str, target: &str, paths: &[&Path]) -> Result<T> {
        let mut npm = npm_script(&self.tools, script)?;
        Ok(serde_json::from_str(&process::output(npm.arg(&self.package).arg(target).args(paths))?)?)
    }
}

/// One of the scripts in `e2e/bench`, ready for its arguments.
pub fn npm_script(tools: &WebTools, name: &str) -> Result<Command> {
    let mut npm = tools.command("npm")?;
    npm.env("CHROMIUM", browsers::CHROMIUM.find()?).args(["run", "--silent", name, "--"]);
    Ok(npm)
}
