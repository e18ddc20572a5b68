//! AMDGPU code objects: those of PAL's ABI are written, and those of HSA, PAL and Mesa are read.

mod describe;
mod descriptor;
mod fixed_function;
mod metadata;
mod pixel_inputs;
mod read;
mod user_data;
mod write;

pub use metadata::{Metadata, known_words};
pub use read::{CodeObject, Function, read};
use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::program::Program;
use wavescope_source::{PipelineState, Stage};
pub use write::write;

/// A compiled pipeline, to be written.
pub struct Pipeline<'a> {
    pub name: &'a str,
    pub hash: u64,
    /// Each shader's stage and hash.
    pub shaders: &'a [(Stage, u64)],
    /// At least one, and all for one target.
    pub programs: Vec<Launch<'a>>,
    pub state: &'a PipelineState,
}

impl Pipeline<'_> {
    fn launch(&self, stage: HardwareStage) -> Option<&Launch<'_>> {
        self.programs.iter().find(|launch| launch.program.stage == stage)
    }

    /// The stage that feeds the rasteriser.
    fn last_vertex_stage(&self) -> Option<&Launch<'_>> {
        self.launch(HardwareStage::Vs).or(self.launch(HardwareStage::Gs))
    }
}

/// The program of one hardware stage.
pub struct Launch<'a> {
    pub program: &'a Program,
    pub usage: &'a Usage,
}

/// A note of MessagePack metadata.
const NT_AMDGPU_METADATA: u32 = 32;
/// In the header's flags.
const EF_XNACK: u32 = 0x100;

/// PAL's name for each shader, in the order of `Stage`.
const SHADER_KEYS: [&str; 6] = [".vertex", ".hull", ".domain", ".geometry", ".pixel", ".compute"];

fn stage_key(stage: HardwareStage) -> String {
    format!(".{}", stage.name())
}

fn entry_symbol(stage: HardwareStage) -> String {
    format!("_amdgpu_{}_main", stage.name())
}

/// Ends the name of a local symbol for the padding and the constant data that follow a function's code.
const DATA_SUFFIX: &str = ".data";
