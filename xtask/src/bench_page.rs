//! `cargo xtask bench-page`, `bench-load` and `bench-memory`: build the site and have the scripts in `e2e/bench`
//! measure it in Chromium.

use std::path::{self, PathBuf};

use anyhow::Result;

use crate::process::{self, root};
use crate::setup::{self, WebTools};
use crate::site::{self, Profile};

#[derive(clap::Args)]
pub struct BenchPage {
    /// Searched at every depth for GLSL shaders. Without it, only the Run view is timed
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    site: Site,
}

#[derive(clap::Args)]
pub struct Site {
    /// Uses this build of the site and builds none
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(options: &BenchPage) -> Result<()> {
    run_script("bench-page", &options.site, options.folder.as_ref().map(path::absolute).transpose()?.as_slice())
}

pub fn run_load(site: &Site) -> Result<()> {
    run_script("bench-load", site, &[])
}

pub fn run_memory(site: &Site) -> Result<()> {
    run_script("bench-memory", site, &[])
}

fn run_script(name: &str, Site { site, profile }: &Site, arguments: &[PathBuf]) -> Result<()> {
    let tools = WebTools::set_up()?;
    let built = root().join("target/site/test");
    if site.is_none() {
        site::build(&tools, *profile, &built)?;
    }
    let mut npm = tools.command("npm")?;
    npm.env("CHROMIUM", setup::CHROMIUM.find()?).args(["run", "--silent", name, "--"]);
    process::run(npm.arg(path::absolute(site.as_ref().unwrap_or(&built))?).args(arguments))
}
