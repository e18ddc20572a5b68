//! Builds and serves the playground with Trunk.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process;
use crate::setup::WebTools;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Profile {
    /// Builds the page with little optimisation: quick to build, slow to load
    #[arg(long)]
    dev: bool,
}

impl Profile {
    pub fn is_dev(self) -> bool {
        self.dev
    }

    pub fn name(self) -> &'static str {
        if self.dev { "dev" } else { "web" }
    }
}

#[derive(clap::Args)]
pub struct Serve {
    /// The port on 127.0.0.1
    #[arg(long, default_value_t = 8080)]
    port: u16,
    #[command(flatten)]
    profile: Profile,
}

/// Writes the static site to a folder.
pub fn build(tools: &WebTools, profile: Profile, folder: impl AsRef<Path>) -> Result<()> {
    process::run(trunk(tools, "build", profile)?.arg("--dist").arg(folder.as_ref()))
}

/// Builds the site for the tests and the benchmarks, unless one is given, and returns its folder.
pub fn given_or_built(tools: &WebTools, profile: Profile, given: Option<&Path>) -> Result<PathBuf> {
    if let Some(folder) = given {
        return Ok(path::absolute(folder)?);
    }
    let folder = process::root().join("target/site/test");
    build(tools, profile, &folder)?;
    Ok(folder)
}

/// Serves the site and rebuilds it when a source file changes.
pub fn serve(tools: &WebTools, options: &Serve) -> Result<()> {
    let mut trunk = trunk(tools, "serve", options.profile)?;
    // A served page holds a script that reloads it, which must stay out of dist/.
    trunk.args(["--dist", "target/site/serve", "--public-url", "/", "--port"]);
    process::run(trunk.arg(options.port.to_string()))
}

fn trunk(tools: &WebTools, action: &str, profile: Profile) -> Result<Command> {
    let mut trunk = tools.command("trunk")?;
    // Trunk refuses the usual `NO_COLOR=1`: it wants `true` or `false`.
    trunk.env_remove("NO_COLOR").args([action, "--cargo-profile", profile.name()]);
    if !profile.dev {
        trunk.arg("--release");
    }
    Ok(trunk)
}
