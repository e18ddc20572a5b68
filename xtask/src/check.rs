//! The tests and lints of the whole project.

use anyhow::Result;

use crate::browsers;
use crate::cargo::{self, NATIVE_CRATES};
use crate::packages;
use crate::process;
use crate::setup::{WASM_TARGET, WebTools};
use crate::site::{self, Profile};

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
    let (chromium, firefox) = (browsers::CHROMIUM.find()?, browsers::FIREFOX.find()?);
    let tools = WebTools::set_up()?;
    let folder = site::given_or_built(&tools, profile, None)?;

    let mut npm = tools.command("npm")?;
    npm.env("CHROMIUM", chromium).env("FIREFOX", firefox);
    npm.env("WAVESCOPE_PACKAGE", packages::lay_out(&tools, &folder)?).env("WAVESCOPE_PROFILE", profile.name());
    npm.env("WAVESCOPE_SITE", folder).env("WAVESCOPE", cargo::build("dev")?);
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
