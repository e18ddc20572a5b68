//! Shader replacement: a file that is named after a shader's hash is compiled in that shader's place.

use std::num::ParseIntError;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use wavescope_core::hash_text;

use crate::arguments::folder;

#[derive(Args)]
#[command(next_help_heading = "Shader replacement")]
pub struct ReplaceOptions {
    /// Which shaders to replace
    #[arg(long, value_name = "MODE", default_value = "0")]
    shader_replace_mode: Mode,
    /// The folder with the replacements, each named Shader_0x<HASH>_replace.spv
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = folder())]
    shader_replace_dir: PathBuf,
    /// For mode 2, the hashes of the pipelines, in hexadecimal
    #[arg(long, value_name = "HASH,...", value_delimiter = ',', value_parser = parse_hash)]
    shader_replace_pipeline_hashes: Vec<Option<u64>>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// None
    #[value(name = "0")]
    Off,
    /// Those that have a replacement
    #[value(name = "1")]
    Everywhere,
    /// The same, but only in the listed pipelines
    #[value(name = "2")]
    InListedPipelines,
}

impl ReplaceOptions {
    pub fn is_on(&self) -> bool {
        self.shader_replace_mode != Mode::Off
    }

    /// Where the replacement would be, if this pipeline gets any.
    pub fn path(&self, shader: u64, pipeline: u64) -> Option<PathBuf> {
        let applies = self.shader_replace_mode == Mode::Everywhere
            || self.shader_replace_pipeline_hashes.contains(&Some(pipeline));
        applies.then(|| self.shader_replace_dir.join(format!("Shader_{}_replace.spv", hash_text(shader))))
    }
}

/// Absent for an empty place in the list.
fn parse_hash(text: &str) -> Result<Option<u64>, ParseIntError> {
    let text = text.trim().to_ascii_lowercase();
    (!text.is_empty()).then(|| u64::from_str_radix(text.trim_start_matches("0x"), 16)).transpose()
}
