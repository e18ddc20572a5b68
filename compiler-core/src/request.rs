//! What to compile, and how.

use serde::{Deserialize, Serialize};
use wavescope_source::Stage;

/// The files of one pipeline, with their options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub files: Vec<File>,
    pub options: Options,
}

/// GLSL, SPIR-V, ISA text or an AMDGPU code object, as it was saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        File { name: name.into(), bytes: bytes.into() }
    }
}

/// Whatever is `None` takes its default, which is the driver's choice except that WGP mode is off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A gfxip, an LLVM name or an ASIC name. A code object names its own; for other input the default is gfx802.
    pub target: Option<String>,
    /// Overrides the stage that a GLSL file's name gives, and picks among the entry points of SPIR-V.
    pub stage: Option<Stage>,
    /// Picks an entry point of SPIR-V by its name.
    pub entry_point: Option<String>,
    /// Specialisation constants, as id and value: a number, `true` or `false`.
    pub specialisation: Vec<(u32, String)>,
    pub wave_size: Option<u32>,
    pub vgpr_limit: Option<u32>,
    pub sgpr_limit: Option<u32>,
    /// Use few enough registers for this many waves per SIMD.
    pub waves_per_eu: Option<u32>,
    pub denormals: Option<Denormals>,
    pub wgp_mode: Option<bool>,
    pub robust_buffer_access: bool,
    pub xnack: bool,
    /// Preprocessor macros, as name and replacement text.
    pub defines: Vec<(String, String)>,
}

/// What 32-bit float arithmetic does with denormal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Denormals {
    Flush,
    Keep,
}
