//! `cargo xtask bench-page`, `bench-load` and `bench-memory`: build the site and have the scripts in `e2e/bench`
//! measure it in Chromium.

use std::path::{self, PathBuf};

use anyhow::Result;

use super::browser::npm_script;
use crate::process;
use crate::setup::WebTools;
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
    let site = site::given_or_built(&tools, *profile, site.as_deref())?;
    process::run(npm_script(&tools, name)?.arg(site).args(arguments))
}
