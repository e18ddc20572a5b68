//! Finds what in the compiled code is worth the author's attention, and the line to blame.

use serde::{Deserialize, Serialize};

use super::SourceLine;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: AdviceKind,
    pub title: String,
    /// What it costs and what to try.
    pub message: String,
    /// Absent for machine code that was read in.
    pub source: Option<SourceLine>,
    /// The instructions in question.
    pub rows: Vec<u32>,
}

/// The most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    /// The only kind that makes results wrong, not slow.
    MissingNonUniform,
    Spill,
    Scratch,
    DescriptorLoop,
    NearNextWave,
    Doubles,
    IntegerDivision,
}
