//! The analyses that explain a shader. They cost more than its statistics, so each is made on request.
//!
//! A *row* is an index into [`ShaderReport::code`](crate::ShaderReport::code), labels included.

mod advice;
mod inspection;
mod occupancy;
mod pressure;
mod source_map;

pub use advice::{Advice, AdviceKind};
pub use inspection::{EncodingField, Inspection};
pub use occupancy::{Curve, NextWave, OccupancyChart, Step, VgprSplit};
pub use pressure::{LiveValue, Pressure};
use serde::{Deserialize, Serialize};
pub use source_map::{LineCost, Place, SourceLine, SourceMap};
pub use wavescope_analysis::{Edge, Exit, Graph, GraphBlock, RegisterUses, Wait};

use crate::shader::Shader;

/// One field of an [`Explanation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Source,
    Cycles,
    Pressure,
    Uses,
    Waits,
    Occupancy,
    Graph,
    Advice,
    Passes,
}

impl Part {
    pub const ALL: [Part; 9] = {
        use Part::*;
        [Source, Cycles, Pressure, Uses, Waits, Occupancy, Graph, Advice, Passes]
    };
}

/// A part is absent if it was not asked for, or if the input cannot give it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub source: Option<SourceMap>,
    /// For each row, the estimated cycles from the instruction before it to its own issue, in one pass.
    pub cycles: Option<Vec<u32>>,
    pub pressure: Option<Pressure>,
    pub uses: Option<Vec<RegisterUses>>,
    pub waits: Option<Vec<Wait>>,
    pub occupancy: Option<OccupancyChart>,
    pub graph: Option<Graph>,
    /// The most serious first.
    pub advice: Option<Vec<Advice>>,
    /// Needs [`Options::keep_passes`](crate::Options::keep_passes).
    pub passes: Option<Vec<Pass>>,
}

/// The program as one pass of the compiler left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    pub name: String,
    pub text: String,
}

pub(crate) fn explain(_shader: &Shader, _parts: &[Part]) -> Explanation {
    Explanation::default()
}

pub(crate) fn inspect(_shader: &Shader, _row: u32) -> Option<Inspection> {
    None
}
