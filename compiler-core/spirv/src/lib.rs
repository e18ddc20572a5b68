//! Reads SPIR-V and translates it to Wavescope's IR.
//!
//! One quick scan (`module`) finds the functions, blocks and decorations. `translate` then walks the entry point in
//! the order of its structured control flow, inlining calls and splitting every value into scalars. Nothing is
//! trusted: each operand is checked where it is used, so the IR is well formed whatever the input.

mod binary;
mod entry_point;
mod error;
mod invariance;
mod limits;
mod math;
mod module;
mod outline;
mod specialise;
mod term;
mod text;
mod translate;
mod types;
mod validate;

use wavescope_ir::Shader;
use wavescope_source::{Diagnostic, PipelineState, Stage};

pub use crate::binary::{without_positions, words_from_bytes};
use crate::module::Module;
pub use crate::outline::{first_stage, outline};
pub use crate::specialise::constant_value;
pub use crate::text::{TextModule, disassemble, is_text};

/// Which shader of a module to translate, and how to specialise it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The entry point's name. Without one, `main` or else the first entry point of `stage` is taken.
    pub entry_point: Option<String>,
    pub stage: Option<Stage>,
    /// The bits of constants, by `SpecId`. Of two for one id, the later holds.
    pub specialisation: Vec<(u32, u64)>,
    /// The user wrote some other language and never saw the module, so messages name none of its words.
    pub is_generated: bool,
    pub pipeline: Pipeline,
    /// GLSL's `fma` rounds its product.
    pub disable_fma: bool,
    /// In place of the size that a compute shader declares. Constants that hold that size keep their values.
    pub workgroup_size: Option<[u32; 3]>,
}

/// The part of a pipeline's state that decides what the built-ins and the inputs of a shader mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pipeline {
    device_index: u32,
    view_is_device: [bool; Stage::ALL.len()],
    multiview: Option<bool>,
    has_one_sample: bool,
    shades_each_sample: bool,
}

impl From<&PipelineState> for Pipeline {
    fn from(state: &PipelineState) -> Self {
        Pipeline {
            device_index: state.device_index,
            view_is_device: state.view_is_device,
            multiview: state.multiview,
            has_one_sample: state.samples == Some(1),
            shades_each_sample: state.per_sample_shading,
        }
    }
}

/// The IR of one entry point.
pub fn translate(words: &[u32], options: &Options) -> Result<Shader, Diagnostic> {
    translate::translate(Module::scan(words, None, options)?, options)
}
