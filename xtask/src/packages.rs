//! Makes the npm package, and checks that everything we hand out works away from the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::browsers;
use crate::process::{self, root};
use crate::setup::WebTools;
use crate::site::{self, Profile};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SHADER: &str = "#version 450\nlayout(binding = 0) buffer B { float x; };\nvoid main() { x = sqrt(x); }\n";

/// It prints the hash, and writes the report as a module that must fit the package's own type.
const NODE_USER: &str = r#"import { readFileSync, writeFileSync } from "node:fs";
import { compile, type Report } from "wavescope";
const files = [{ name: "a.comp", text: readFileSync("a.comp", "utf8") }];
const report: Report = await compile({ files, target: "gfx1030" });
const typed = `import type { Report } from "wavescope";
type Open<T> = T extends (infer Item)[] ? Open<Item>[]
  : T extends object ? { [K in keyof T]: Open<T[K]> } & Record<string, unknown> : T;
export const report: Open<Report> = ${JSON.stringify(report)};`;
writeFileSync("report.mts", typed);
console.log(report.shaders[0]?.statistics.hash);
"#;

/// Lays out the npm package with the programs of a built site, and returns its folder.
pub fn lay_out(tools: &WebTools, site: &Path) -> Result<PathBuf> {
    let folder = root().join("target/npm/wavescope");
    process::run(tools.command("npm")?.args(["run", "--silent", "site", "--", "package"]).arg(site).arg(&folder))?;
    Ok(folder)
}

/// Builds `dist/` and from it the npm tarball, whose path it returns.
pub fn pack(tools: &WebTools, profile: Profile) -> Result<PathBuf> {
    site::build(tools, profile, "dist")?;
    let folder = lay_out(tools, &root().join("dist"))?;
    process::run(tools.command("npm")?.args(["pack", "--silent", "--pack-destination=.."]).current_dir(&folder))?;
    Ok(folder.with_file_name(format!("wavescope-{VERSION}.tgz")))
}

pub fn check(profile: Profile) -> Result<()> {
    let tools = WebTools::set_up()?;
    let tarball = pack(&tools, profile)?;
    let folder = tempfile::tempdir()?;
    let outside = Outside { folder: folder.path(), tools, profile };
    fs::write(outside.folder.join("a.comp"), SHADER)?;
    let hashes = [
        ("the npm tarball", outside.npm_hash(&tarball)?),
        ("dist/ in a sub-folder", outside.site_hash()?),
        ("cargo install --git", outside.git_hash()?),
        ("the packaged crates", outside.crates_hash()?),
    ];
    hashes.iter().for_each(|(source, hash)| println!("{}  {source}", hash.trim()));
    ensure!(hashes.iter().all(|(_, hash)| hash.trim() == hashes[0].1.trim()), "the hashes differ");
    Ok(())
}

/// A folder outside the checkout. Each method gives the hash of the shader in it.
struct Outside<'a> {
    folder: &'a Path,
    tools: WebTools,
    profile: Profile,
}

impl Outside<'_> {
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder);
        command
    }

    fn npm_hash(&self, tarball: &Path) -> Result<String> {
        fs::write(self.folder.join("package.json"), json!({"private": true}).to_string())?;
        fs::write(self.folder.join("main.mts"), NODE_USER)?;
        let mut npm = self.tools.command("npm")?;
        process::run(npm.args(["install", "--no-audit", "--no-fund"]).arg(tarball).current_dir(self.folder))?;
        let tsc = |file| {
            let mut node = self.command("node");
            node.arg(root().join("node_modules/typescript/bin/tsc")).args([file, "--strict", "--module", "nodenext"]);
            process::run(node.args(["--types", "node", "--typeRoots"]).arg(root().join("node_modules/@types")))
        };
        tsc("main.mts")?;
        let hash = process::output(self.command("node").arg("main.mjs"))?;
        tsc("report.mts")?;
        Ok(hash)
    }

    fn site_hash(&self) -> Result<String> {
        let dist = root().join("dist");
        for entry in walkdir::WalkDir::new(&dist) {
            let path = entry?.into_path();
            let copy = self.folder.join("site").join(path.strip_prefix(&dist)?);
            if path.is_dir() { fs::create_dir(copy) } else { fs::copy(path, copy).map(drop) }?;
        }
        let mut node = self.command("node");
        process::output(
            node.arg(root().join("e2e/outside.js"))
                .args(["site", "a.comp"])
                .env("CHROMIUM", browsers::CHROMIUM.find()?),
        )
    }

    fn git_hash(&self) -> Result<String> {
        self.installed_hash(&["--git", &format!("file://{}", root().display()), "wavescope"])
    }

    /// The crates depend on each other by version, so a patch stands in for the registry.
    fn crates_hash(&self) -> Result<String> {
        let mut cargo = process::command("cargo");
        cargo.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]).arg(self.folder.join("packed"));
        let names = published_crates()?;
        process::run(cargo.args(names.iter().map(|name| format!("--package={name}"))))?;
        let mut patches = String::from("[patch.crates-io]\n");
        for name in &names {
            process::run(self.command("tar").arg("-xzf").arg(format!("packed/package/{name}-{VERSION}.crate")))?;
            patches +=
                &format!("{name} = {{ path = '{}' }}\n", self.folder.join(format!("{name}-{VERSION}")).display());
        }
        fs::write(self.folder.join("patches.toml"), patches)?;
        self.installed_hash(&["--config", "patches.toml", "--path", &format!("wavescope-{VERSION}")])
    }

    fn installed_hash(&self, source: &[&str]) -> Result<String> {
        let mut cargo = self.command("cargo");
        cargo.args(["install", "--force", "--root", ".", "--target-dir", "target"]).args(source);
        if self.profile.is_dev() {
            cargo.arg("--debug").env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        }
        process::run(&mut cargo)?;
        let mut wavescope = self.command(self.folder.join("bin/wavescope"));
        let report: Value =
            serde_json::from_str(&process::output(wavescope.args(["a.comp", "--target=gfx1030", "--format=json"]))?)?;
        Ok(report["shaders"][0]["statistics"]["hash"].as_str().context("the report has no hash")?.into())
    }
}

fn published_crates() -> Result<Vec<String>> {
    let metadata = process::output(process::command("cargo").args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    Ok(packages
        .iter()
        .filter(|it| it["publish"].is_null())
        .filter_map(|it| Some(it["name"].as_str()?.into()))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_npm_package_has_the_version_of_the_crates() {
        let manifest: Value = serde_json::from_slice(&fs::read(root().join("package/package.json")).unwrap()).unwrap();
        assert_eq!(manifest["version"], VERSION);
    }
}
