//! Finds the tools that the page needs, and installs those that are missing.
//!
//! Those that are not on `PATH` go to a per-user cache folder, which every clone shares.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{self, root};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST_VERSION: &str = "1.96.0";
const TRUNK_VERSION: &str = "0.21.14";
const MDBOOK_VERSION: &str = "0.5.2";

/// A search path that holds Rust with the WebAssembly target, Trunk, wasm-bindgen, mdBook and npm.
pub struct WebTools {
    path: OsString,
    cache: PathBuf,
}

impl WebTools {
    pub fn set_up() -> Result<Self> {
        let mut tools = WebTools { path: env::var_os("PATH").unwrap_or_default(), cache: cache_folder()? };
        tools.set_up_npm_packages()?;
        tools.set_up_rust()?;
        tools.set_up_program("trunk", TRUNK_VERSION)?;
        tools.set_up_program("mdbook", MDBOOK_VERSION)?;
        tools.set_up_wasm_bindgen()?;
        Ok(tools)
    }

    /// A command for one of the tools, whose children find the same tools.
    pub fn command(&self, program: &str) -> Result<Command> {
        let found = which::which_in(program, Some(&self.path), root());
        let mut command = process::command(found.with_context(|| format!("`{program}` is not on PATH"))?);
        // `CARGO` names the Cargo that started this task, which may lack the WebAssembly target.
        command.env("PATH", &self.path).env_remove("CARGO");
        Ok(command)
    }

    fn output(&self, program: &str, arguments: &[&str]) -> Result<String> {
        process::output(self.command(program)?.args(arguments))
    }

    fn put_first(&mut self, prefix: &Path) -> Result<()> {
        self.path = env::join_paths(std::iter::once(prefix.join("bin")).chain(env::split_paths(&self.path)))?;
        Ok(())
    }

    fn set_up_npm_packages(&self) -> Result<()> {
        let modified = |file| fs::metadata(root().join(file)).and_then(|metadata| metadata.modified()).ok();
        if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
            return Ok(());
        }
        let mut npm = self.command("npm").context("the page needs Node.js 20.19 or later, with npm")?;
        process::run(npm.args(["ci", "--no-audit", "--no-fund", "--ignore-scripts"]))
    }

    fn has_wasm_target(&self) -> bool {
        let folder = self.output("rustc", &["--print", "target-libdir", "--target", WASM_TARGET]);
        folder.is_ok_and(|folder| Path::new(folder.trim()).is_dir())
    }

    fn set_up_rust(&mut self) -> Result<()> {
        if self.has_wasm_target() {
            return Ok(());
        }
        let toolchain = self.cache.join("toolchain");
        if !toolchain.join("lib/rustlib").join(WASM_TARGET).is_dir() {
            let rustup =
                self.command("rustup").and_then(|mut rustup| process::run(rustup.args(["target", "add", WASM_TARGET])));
            let Err(rustup_failure) = rustup else { return Ok(()) };
            let packages = ["rust", &format!("rust-std-{WASM_TARGET}")];
            self.conda_install(&toolchain, &packages, CONDA_RUST_VERSION).with_context(|| {
                format!("Rust's {WASM_TARGET} target is missing, and rustup did not add it: {rustup_failure}")
            })?;
        }
        self.put_first(&toolchain)
    }

    /// A program that has the same name on conda-forge and on crates.io. Any patch release of the version will do.
    fn set_up_program(&mut self, name: &str, version: &str) -> Result<()> {
        let prefix = self.cache.join(format!("{name}-{version}"));
        self.put_first(&prefix)?;
        let series = version.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_present = self.output(name, &["--version"]).is_ok_and(|found| found.contains(series));
        // A ready-made one takes seconds, and building one minutes.
        if is_present || self.conda_install(&prefix, &[name], version).is_ok() {
            return Ok(());
        }
        self.cargo_install(&prefix, name, version)
    }

    /// The tool reads a private format that the library writes, so their versions must be equal.
    fn set_up_wasm_bindgen(&mut self) -> Result<()> {
        let package = self.output("cargo", &["pkgid", "wasm-bindgen"])?;
        let (_, version) = package.trim().rsplit_once('@').context("Cargo.lock gives wasm-bindgen no version")?;
        let prefix = self.cache.join(format!("wasm-bindgen-{version}"));
        self.put_first(&prefix)?;
        let found = self.output("wasm-bindgen", &["--version"]).unwrap_or_default();
        if found.split_whitespace().nth(1) == Some(version) {
            return Ok(());
        }
        self.cargo_install(&prefix, "wasm-bindgen-cli", version)
    }

    fn conda_install(&self, prefix: &Path, packages: &[&str], version: &str) -> Result<()> {
        let mut micromamba = self.command("micromamba")?;
        micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix);
        process::run(micromamba.args(packages.iter().map(|package| format!("{package}={version}"))))
    }

    fn cargo_install(&self, prefix: &Path, package: &str, version: &str) -> Result<()> {
        let mut cargo = self.command("cargo")?;
        cargo.args(["install", "--locked", package, "--version", version, "--root"]).arg(prefix);
        // These tools run for a second or two, so optimising them fully costs more than it ever saves.
        process::run(cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1").env("CARGO_PROFILE_RELEASE_LTO", "off"))
    }
}

/// A program from `PATH`, or else that version of the crate of the same name.
pub fn cargo_tool(name: &str, version: &str) -> Result<PathBuf> {
    let mut tools = WebTools { path: env::var_os("PATH").unwrap_or_default(), cache: cache_folder()? };
    let prefix = tools.cache.join(format!("{name}-{version}"));
    tools.put_first(&prefix)?;
    if tools.command(name).is_err() {
        tools.cargo_install(&prefix, name, version)?;
    }
    Ok(tools.command(name)?.get_program().into())
}

fn cache_folder() -> Result<PathBuf> {
    if let Some(folder) = env::var_os("WAVESCOPE_CACHE") {
        return Ok(std::path::absolute(folder)?);
    }
    let home = env::home_dir().context("no home folder; set WAVESCOPE_CACHE to a folder for tools")?;
    Ok(home.join(".cache").join("wavescope"))
}
