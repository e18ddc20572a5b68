//! What is asked of naga, and what it answers. It runs in a process or worker of its own, so both are plain data.

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Outline, Stage};

/// A language in which a shader can be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Spirv,
    Wgsl,
    Hlsl,
    Msl,
}

impl Language {
    pub const ALL: [Language; 4] = [Language::Spirv, Language::Wgsl, Language::Hlsl, Language::Msl];

    pub fn name(self) -> &'static str {
        match self {
            Language::Spirv => "SPIR-V",
            Language::Wgsl => "WGSL",
            Language::Hlsl => "HLSL",
            Language::Msl => "MSL",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Spirv(Vec<u32>),
    Text(String),
}

/// One entry point to write in another language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub file: String,
    /// Text is WGSL.
    pub input: Code,
    pub output: Language,
    pub entry_point: Option<String>,
    pub stage: Option<Stage>,
    /// Each constant's id or name, and its value.
    pub constants: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Translation {
    pub output: Result<Code, Diagnostic>,
    /// Absent if the input could not be read.
    pub outline: Option<Outline>,
    pub assumptions: Vec<String>,
}

impl Translation {
    /// For a caller that got no answer.
    pub fn failed(message: String) -> Self {
        Translation { output: Err(Diagnostic::error(message)), outline: None, assumptions: Vec::new() }
    }

    /// The answer to a job whose output is text.
    pub fn into_text(self) -> Result<String, Diagnostic> {
        match self.output? {
            Code::Text(text) => Ok(text),
            Code::Spirv(_) => Err(Diagnostic::error("the translation is SPIR-V, not text")),
        }
    }
}
