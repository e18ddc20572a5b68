//! What to compile, and how.

use serde::{Deserialize, Serialize};
use wavescope_source::{Code, Job, Language, PipelineState, Stage, Translation};

use crate::input;

/// The files of one pipeline, with their options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub files: Vec<File>,
    pub options: Options,
}

/// GLSL, WGSL, SPIR-V, a pipeline file, ISA text or an AMDGPU code object, as it was saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// For WGSL, naga's answer to [`File::wgsl_job`]. The core does not link naga, so its caller fills this in.
    pub translation: Option<Translation>,
    /// For this file, in place of [`Options::stage`].
    pub stage: Option<Stage>,
    /// For this file, in place of [`Options::entry_point`].
    pub entry_point: Option<String>,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        File { name: name.into(), bytes: bytes.into(), translation: None, stage: None, entry_point: None }
    }

    /// What naga must do before this file can be compiled, if it is WGSL.
    pub fn wgsl_job(&self, options: &Options) -> Option<Job> {
        let text = input::wgsl_text(&self.name, &self.bytes)?;
        let job = options.job(&self.name, Code::Text(text.into_owned()), Language::Spirv);
        Some(Job { stage: self.stage.or(job.stage), entry_point: self.entry_point.clone().or(job.entry_point), ..job })
    }
}

/// Whatever is `None` takes its default, which is the driver's choice except that WGP mode is off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A gfxip, an LLVM name or an ASIC name. A code object names its own; for other input the default is gfx802.
    pub target: Option<String>,
    /// Overrides the stage that a GLSL file's name gives, and picks among the entry points of SPIR-V and WGSL, and
    /// among the shaders of a pipeline file.
    pub stage: Option<Stage>,
    /// Picks an entry point of SPIR-V or WGSL by its name.
    pub entry_point: Option<String>,
    /// Specialisation constants, as id or name, and value: a number, `true` or `false`.
    pub specialisation: Vec<(String, String)>,
    pub wave_size: Option<u32>,
    pub vgpr_limit: Option<u32>,
    pub sgpr_limit: Option<u32>,
    /// Use few enough registers for this many waves per SIMD.
    pub waves_per_eu: Option<u32>,
    /// Declare so many registers that no more waves than this run per SIMD.
    pub max_waves_per_eu: Option<u32>,
    pub denormals: Option<Denormals>,
    pub wgp_mode: Option<bool>,
    pub robust_buffer_access: bool,
    pub xnack: bool,
    /// Preprocessor macros, as name and replacement text.
    pub defines: Vec<(String, String)>,
    /// Keep the program as each pass leaves it, for [`Part::Passes`](crate::explain::Part::Passes). This is slow.
    pub keep_passes: bool,
    /// A `.pipe` file brings its own state, which replaces this.
    pub state: PipelineState,
    /// Keeps the geometry shader's rings in memory, where the target has the choice.
    pub disable_gs_on_chip: bool,
    /// Passes the tessellation control shader's outputs through memory, where the target has the choice.
    pub tess_off_chip: bool,
    pub disable_optimisation: bool,
    pub disable_unrolling: bool,
    /// `fma` rounds its product.
    pub disable_fma: bool,
    /// In place of the size that a compute shader declares.
    pub workgroup_size: Option<[u32; 3]>,
    /// A local array with a run-time index becomes selects, where it would go to memory.
    pub lower_dynamic_indices: bool,
    /// Keeps every output, and does not fit the fragment shader to the stage before it.
    pub unlinked: bool,
    /// Forgets the state's colour targets.
    pub ignore_colour_formats: bool,
    /// Forgets the state's resource mapping.
    pub auto_layout: bool,
    /// Checks all of the SPIR-V, and not just what is translated.
    pub validate: bool,
    /// Checks the IR after each pass.
    pub verify_ir: bool,
}

impl Options {
    pub(crate) fn job(&self, file: &str, input: Code, output: Language) -> Job {
        let (entry_point, constants) = (self.entry_point.clone(), self.specialisation.clone());
        Job { file: file.into(), input, output, entry_point, stage: self.stage, constants }
    }
}

/// Reads `NAME` or `NAME=VALUE` as an entry of [`Options::defines`]. The value is 1 unless given.
pub fn parse_define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    starts_well
        .then(|| (name.trim_end().into(), value.into()))
        .ok_or("a macro's name starts with a letter or an underscore")
}

/// What 32-bit float arithmetic does with denormal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Denormals {
    Flush,
    Keep,
}
