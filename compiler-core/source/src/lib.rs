//! Shader stages, source positions and diagnostics: the vocabulary that every part of the compiler shares.

mod format;
mod fragment;
mod interface;
pub mod limits;
mod outline;
mod pipeline;
mod primitives;
mod resources;
mod translation;

pub use format::{Channel, Format, Numeric};
pub use fragment::{DepthBound, FragmentTests};
pub use interface::{Binding, DescriptorKind, Varying};
pub use outline::{Constant, EntryPoint, Outline};
pub use pipeline::{ColourTarget, InputRate, PipelineState, Topology, VertexAttribute, VertexBinding};
pub use primitives::{Domain, Geometry, Primitive, Spacing, Tessellation};
pub use resources::{DescriptorRange, ImmutableSampler, RangeKind, ResourceMapping, RootContent, RootNode};
use serde::{Deserialize, Serialize};
pub use translation::{Code, Job, Language, Translation};

/// A stage of the Vulkan pipeline. The graphics stages are in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    pub const ALL: [Stage; 6] = [
        Stage::Vertex,
        Stage::TessellationControl,
        Stage::TessellationEvaluation,
        Stage::Geometry,
        Stage::Fragment,
        Stage::Compute,
    ];

    /// One word for options and JSON.
    pub fn key(self) -> &'static str {
        match self {
            Stage::TessellationControl => "tessellation_control",
            Stage::TessellationEvaluation => "tessellation_evaluation",
            _ => self.name(),
        }
    }

    /// As a sentence has it.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Vertex => "vertex",
            Stage::TessellationControl => "tessellation control",
            Stage::TessellationEvaluation => "tessellation evaluation",
            Stage::Geometry => "geometry",
            Stage::Fragment => "fragment",
            Stage::Compute => "compute",
        }
    }

    /// The usual ending of a GLSL file of this stage, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Stage::Vertex => "vert",
            Stage::TessellationControl => "tesc",
            Stage::TessellationEvaluation => "tese",
            Stage::Geometry => "geom",
            Stage::Fragment => "frag",
            Stage::Compute => "comp",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// A place in a source file. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// A message about the user's input. Binary input has no lines, so its messages name a word offset in their text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Error, message: message.into(), file: None, line: None, column: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Blames a file, unless it has one already.
    #[must_use]
    pub fn in_file(self, file: &str) -> Self {
        Diagnostic { file: self.file.or_else(|| Some(file.into())), ..self }
    }

    #[must_use]
    pub fn at(self, position: Position) -> Self {
        Diagnostic { file: Some(position.file), line: Some(position.line), column: Some(position.column), ..self }
    }
}
