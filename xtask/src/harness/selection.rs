//! The arguments that choose shaders, and how to compile them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use walkdir::WalkDir;

use crate::cargo::Build;

/// Which shaders to compile, and with which build.
#[derive(Args)]
pub struct Selection {
    /// Searched at every depth for .vert, .tesc, .tese, .geom, .frag and .comp files, their .spv binaries, and .spvasm files
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Leaves out the files whose path contains this
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Also takes the .glsl files that have a #version, as shaders of this stage
    #[arg(long, value_parser = ["vert", "tesc", "tese", "geom", "frag", "comp"])]
    pub glsl_stage: Option<String>,
    /// Defines a macro, for us and for glslang
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Searches this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    #[command(flatten)]
    pub build: Build,
}

impl Selection {
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let folders = self.folders.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
        let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| !self.skip.iter().any(|part| path.to_string_lossy().contains(part)));
        Ok(paths)
    }

    /// In the form that both `wavescope` and glslang take.
    pub fn preprocessor_arguments(&self) -> Result<Vec<String>> {
        let defines = self.defines.iter().map(|define| Ok(format!("-D{define}")));
        let folders = self.include_folders.iter().map(|path| Ok(format!("-I{}", std::path::absolute(path)?.display())));
        defines.chain(folders).collect()
    }
}
