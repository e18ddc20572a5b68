//! How many registers are live at each instruction, and what they hold.

use serde::{Deserialize, Serialize};

use super::SourceLine;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pressure {
    /// For each row, the registers in use while it runs.
    pub vgprs: Vec<u16>,
    pub sgprs: Vec<u16>,
    /// The first row with the most VGPRs in use.
    pub peak_row: u32,
    /// What is live there, the widest first and VGPRs before SGPRs.
    pub peak_values: Vec<LiveValue>,
}

/// The live registers of one file that one source line filled, or without source one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveValue {
    /// Such as `v[4:6], v9`.
    pub registers: String,
    pub count: u32,
    pub is_vector: bool,
    /// The variable, if it is known.
    pub name: Option<String>,
    pub source: Option<SourceLine>,
    /// The rows that wrote them: none for what the wave was launched with.
    pub written_at: Vec<u32>,
}
