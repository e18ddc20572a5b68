//! The analyses that explain a shader. They cost more than its statistics, so each is made on request.
//!
//! A *row* is an index into [`ShaderReport::code`](crate::ShaderReport::code), labels included.

mod advice;
mod inspection;
mod occupancy;
mod pressure;
mod source_map;

use std::borrow::Cow;
use std::cell::OnceCell;

pub use advice::{Advice, AdviceKind};
pub use inspection::{EncodingField, Inspection};
pub use occupancy::{Curve, NextWave, OccupancyChart, Step, VgprSplit};
pub use pressure::{LiveValue, Pressure};
use serde::{Deserialize, Serialize};
pub use source_map::{LineCost, Place, SourceLine, SourceMap};
pub use wavescope_analysis::{Edge, Exit, Graph, GraphBlock, RegisterUses, Wait};
use wavescope_analysis::{Flow, Liveness, Rows, Timing, with_whole_addresses};
use wavescope_ir::Origin;
use wavescope_isa::Listing;

use crate::origins;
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

/// A shader with the analyses that several parts share, each made when it is first needed.
pub(crate) struct Study<'a> {
    shader: &'a Shader,
    rows: Rows,
    flow: Flow,
    /// What each instruction serves.
    origins: Vec<Origin>,
    timing: OnceCell<Timing>,
    liveness: OnceCell<Liveness<'a>>,
    /// The VGPRs and SGPRs in use at each instruction.
    in_use: OnceCell<Vec<(u16, u16)>>,
}

impl<'a> Study<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let (rows, flow) = (Rows::new(&shader.listing), Flow::of(&shader.listing));
        Study {
            shader,
            rows,
            flow,
            origins: origins::served(shader),
            timing: OnceCell::new(),
            liveness: OnceCell::new(),
            in_use: OnceCell::new(),
        }
    }

    pub fn explain(&self, parts: &[Part]) -> Explanation {
        let (Study { shader, rows, flow, .. }, listing) = (self, &self.shader.listing);
        let mut explanation = Explanation::default();
        for part in parts {
            match part {
                Part::Source => explanation.source = self.source_map(),
                Part::Cycles => explanation.cycles = Some(rows.spread(self.timing().cycles.iter().copied(), |_| 0)),
                Part::Pressure => explanation.pressure = Some(self.pressure()),
                Part::Uses => explanation.uses = Some(RegisterUses::all(&self.whole_listing(), rows)),
                Part::Waits => explanation.waits = Some(Wait::all(listing, flow, rows)),
                Part::Occupancy => explanation.occupancy = self.occupancy_chart(),
                Part::Graph => explanation.graph = Some(Graph::of(listing, flow, self.timing(), rows)),
                Part::Advice => explanation.advice = Some(self.advice()),
                Part::Passes => explanation.passes = passes(shader),
            }
        }
        explanation
    }

    fn timing(&self) -> &Timing {
        self.timing.get_or_init(|| Timing::of(&self.shader.listing, &self.flow, self.shader.company()))
    }

    fn liveness(&self) -> &Liveness<'a> {
        self.liveness.get_or_init(|| Liveness::of(self.whole_listing(), &self.flow))
    }

    fn in_use(&self) -> &[(u16, u16)] {
        self.in_use.get_or_init(|| self.liveness().pressure())
    }

    fn whole_listing(&self) -> Cow<'a, Listing> {
        with_whole_addresses(&self.shader.listing, &self.shader.program.layout.image_addresses)
    }

    fn source_line(&self, origin: Origin) -> Option<SourceLine> {
        let position = self.shader.debug.position(origin)?;
        Some(SourceLine { file: self.shader.debug.files[position.file as usize].clone(), line: position.line })
    }
}

fn passes(shader: &Shader) -> Option<Vec<Pass>> {
    let kept = shader.debug.passes.0.as_ref()?.iter().cloned();
    let last = ("waits, hazards and encoding".into(), shader.listing.to_string());
    Some(kept.chain([last]).map(|(name, text)| Pass { name, text }).collect())
}
