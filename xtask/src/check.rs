//! The tests and lints of the whole project. The page's crate builds only for WebAssembly, the others natively.

use anyhow::Result;

use crate::corpus::compiler;
use crate::packages;
use crate::process::{self, root};
use crate::setup::{self, WASM_TARGET, WebTools};
use crate::site::{self, Profile};

pub const NATIVE_CRATES: [&str; 3] = ["--workspace", "--exclude", "wavescope-web"];
const WASM_CRATES: [&str; 4] = ["--package", "wavescope-web", "--target", WASM_TARGET];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Unit and snapshot tests of the compiler and the command
    Native,
    /// The page's Rust code as WebAssembly, under Node.js
    Wasm,
    /// The built site in Chromium, and its main path in Firefox
    Browser,
    /// Checks against the reference tools, which must be on PATH
    References,
}

#[derive(clap::Args)]
pub struct Test {
    #[arg(value_enum, default_values = ["native", "wasm", "browser"])]
    suites: Vec<Suite>,
    #[command(flatten)]
    profile: Profile,
}

pub fn test(options: &Test) -> Result<()> {
    options.suites.iter().try_for_each(|suite| match suite {
        Suite::Native => test_natively(&[]),
        Suite::Wasm => test_as_wasm(options.profile),
        Suite::Browser => test_in_browser(options.profile),
        Suite::References => test_natively(&["--", "--ignored"]),
    })
}

fn test_natively(arguments: &[&str]) -> Result<()> {
    process::run(process::command("cargo").args(["test", "--no-fail-fast"]).args(NATIVE_CRATES).args(arguments))
}

fn test_as_wasm(profile: Profile) -> Result<()> {
    let mut cargo = WebTools::set_up()?.command("cargo")?;
    process::run(cargo.args(["test", "--lib", "--profile", profile.name()]).args(WASM_CRATES))
}

fn test_in_browser(profile: Profile) -> Result<()> {
    let (chromium, firefox) = (setup::CHROMIUM.find()?, setup::FIREFOX.find()?);
    let tools = WebTools::set_up()?;
    let folder = root().join("target/site/test");
    site::build(&tools, profile, &folder)?;

    let mut npm = tools.command("npm")?;
    npm.env("CHROMIUM", chromium).env("FIREFOX", firefox);
    npm.env("WAVESCOPE_PACKAGE", packages::lay_out(&tools, &folder)?).env("WAVESCOPE_PROFILE", profile.name());
    npm.env("WAVESCOPE_SITE", folder).env("WAVESCOPE", compiler::build("dev")?);
    process::run(npm.arg("test"))
}

pub fn lint() -> Result<()> {
    const DENY_WARNINGS: [&str; 4] = ["--all-targets", "--", "--deny", "warnings"];
    let tools = WebTools::set_up()?;
    process::run(process::command("cargo").args(["fmt", "--all", "--check"]))?;
    process::run(
        process::command("cargo")
            .args(["clippy", "--features=wavescope-fuzz/targets"])
            .args(NATIVE_CRATES)
            .args(DENY_WARNINGS),
    )?;
    // The profile of the tests, whose macros and build scripts are then already built.
    process::run(tools.command("cargo")?.args(["clippy", "--profile", "web"]).args(WASM_CRATES).args(DENY_WARNINGS))?;
    process::run(tools.command("npm")?.args(["run", "lint"]))?;
    process::run(tools.command("npm")?.args(["run", "typecheck"]))
}
