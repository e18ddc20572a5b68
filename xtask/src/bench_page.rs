//! `cargo xtask bench-page`: builds the site and has `e2e/bench/page.ts` time it in Chromium.

use std::path::{self, PathBuf};

use anyhow::Result;

use crate::process::{self, root};
use crate::setup::{self, WebTools};
use crate::site::{self, Profile};

#[derive(clap::Args)]
pub struct BenchPage {
    /// Searched at every depth for GLSL shaders
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Uses this build of the site and builds none
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(options: &BenchPage) -> Result<()> {
    let tools = WebTools::set_up()?;
    let built = root().join("target/site/test");
    if options.site.is_none() {
        site::build(&tools, options.profile, &built)?;
    }
    let mut npm = tools.command("npm")?;
    npm.env("CHROMIUM", setup::CHROMIUM.find()?).args(["run", "--silent", "bench-page", "--"]);
    process::run(
        npm.arg(path::absolute(options.site.as_ref().unwrap_or(&built))?).arg(path::absolute(&options.folder)?),
    )
}
