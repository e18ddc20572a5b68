//! What the compiler's worker can be asked about an input, and what it answers. Shaders are named by their index.

use serde::{Deserialize, Serialize};
use wavescope_core::compare::Comparison;
use wavescope_core::explain::{Explanation, Inspection, Part};
use wavescope_core::{CodeLine, Diagnostic, Language, Outline, Report, ShaderReport, View};

use super::Input;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Query {
    /// All that the first view shows, and the shader in another language.
    Report(Option<Language>),
    /// The report without code and registers.
    Statistics,
    Explanation(usize, Vec<Part>),
    /// Of this row.
    Inspection(usize, u32),
    /// From the input to this shader of another.
    Difference(Box<Input>, usize),
    CodeObject,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Report(Box<Compiled>),
    Statistics(Report),
    Explanation(Box<Explanation>),
    Inspection(Inspection),
    Difference(Difference),
    CodeObject(Vec<u8>),
    /// Why there is no answer.
    Refusal(String),
}

/// Each is news, even if it says what the last one did. So telling two apart costs nothing.
impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Answer {
    /// What to say when this is not the answer that was asked for.
    pub fn refusal(&self) -> &str {
        if let Answer::Refusal(cause) = self {
            cause
        } else {
            "This needs more than machine code tells. Open the shader’s source."
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compiled {
    pub report: Report,
    /// For each shader, the analyses that are drawn on the listing and the editor.
    pub explanations: Vec<Explanation>,
    pub outline: Option<Outline>,
    pub view: Option<Result<View, Diagnostic>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Difference {
    pub comparison: Comparison,
    pub before: Side,
    pub after: Side,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Side {
    /// The file, the target and the wave size.
    pub title: String,
    pub code: Vec<CodeLine>,
}

/// The one of `others` that does the job of `shader`. Generations differ in which stages they merge.
pub fn counterpart<'a>(shader: &ShaderReport, others: &'a [ShaderReport]) -> Option<&'a ShaderReport> {
    let likeness = |other: &&ShaderReport| {
        let shares_stage = shader.stages.last().is_some_and(|stage| other.stages.contains(stage));
        (shares_stage, other.hardware_stage == shader.hardware_stage, other.name == shader.name)
    };
    others.iter().rev().max_by_key(likeness)
}
