//! Ties each instruction to its source line, through inlined calls and includes, and sums up each line's cost.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceMap {
    pub files: Vec<String>,
    pub places: Vec<Place>,
    /// For each row, an index into `places`.
    pub rows: Vec<Option<u32>>,
    /// Every line that is in some row's chain, by file and line.
    pub lines: Vec<LineCost>,
}

/// A source line, as reached by one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// An index into [`SourceMap::files`].
    pub file: u32,
    pub line: u32,
    /// The place of the call that this line's function was inlined at, or else of the `#include` of its file.
    pub parent: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCost {
    pub file: u32,
    pub line: u32,
    pub instructions: u32,
    /// Its share of the shader's latency: stalls count, and loops and branches are weighted.
    pub cycles: u32,
    /// The same two, with all that the line calls or includes.
    pub total_instructions: u32,
    pub total_cycles: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceMap {
    /// The row's own line, and then each line that led to it.
    pub fn chain(&self, row: usize) -> impl Iterator<Item = &Place> {
        let place = |index: Option<u32>| self.places.get(index? as usize);
        std::iter::successors(place(self.rows.get(row).copied().flatten()), move |inner| place(inner.parent))
    }
}
