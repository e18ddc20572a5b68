//! What the core needs from its caller, since it does no I/O and reads no clock itself.

use wavescope_glsl::Include;

use crate::File;

pub trait Host {
    /// The file that another one names, in an `#include` or in a pipeline file's `fileName`.
    fn open(&self, wanted: &str, from: &str) -> Option<File>;

    /// A phase begins, and the one before it has ended.
    fn begin(&self, _phase: Phase) {}

    /// Whether to ask for replacements, which takes the hashes.
    fn replaces_shaders(&self) -> bool {
        false
    }

    /// The file to compile in place of the shader with this hash, in the pipeline with that one.
    fn replacement(&self, _shader: u64, _pipeline: u64) -> Option<File> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    FrontEnd,
    Validation,
    Translation,
    BackEnd,
    Measurement,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Phase::FrontEnd => "Input to SPIR-V",
            Phase::Validation => "SPIR-V validation",
            Phase::Translation => "SPIR-V to IR",
            Phase::BackEnd => "Optimisation, linking and code generation",
            Phase::Measurement => "Statistics and registers",
        }
    }
}

/// A host that has nothing but text files.
pub(crate) struct Includes<'a>(pub &'a Include<'a>);

impl Host for Includes<'_> {
    fn open(&self, wanted: &str, from: &str) -> Option<File> {
        self.0(wanted, from).map(|(name, text)| File::new(name, text))
    }
}
