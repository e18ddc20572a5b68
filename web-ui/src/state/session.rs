//! The part of the state that is worth keeping. All the rest follows from it by compiling.

use std::rc::Rc;

use wavescope_core::{Language, Target};

use super::{RunChoices, Swept, Work};
use crate::decoding::Decoding;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub tool: Tool,
    pub work: Work,
    pub comparison: Option<Comparison>,
    pub view: View,
    pub selected_lines: Option<Lines>,
    pub language: Option<Language>,
    pub swept: Vec<Swept>,
    pub decoding: Decoding,
    pub run: RunChoices,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Playground,
    Decoder,
}

/// What the result is compared with.
#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// The work as it was when it was pinned.
    Pinned(Rc<Work>),
    /// The same work on another target or with another wave size.
    Beside { target: &'static Target, wave_size: Option<u32> },
}

/// A way to look at the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Code,
    Occupancy,
    Graph,
    Passes,
    Compare,
    Sweep,
    Run,
}

impl View {
    pub const ALL: [View; 7] =
        [View::Code, View::Occupancy, View::Graph, View::Passes, View::Compare, View::Sweep, View::Run];

    /// Its label.
    pub fn name(self) -> &'static str {
        match self {
            View::Code => "Code",
            View::Occupancy => "Occupancy",
            View::Graph => "Graph",
            View::Passes => "IR",
            View::Compare => "Compare",
            View::Sweep => "Sweep",
            View::Run => "Run",
        }
    }
}

/// Consecutive lines of one file, counted from 1. Both ends are included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lines {
    pub file: Rc<str>,
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn one(file: &str, line: u32) -> Self {
        Lines { file: file.into(), first: line, last: line }
    }

    pub fn contains(&self, file: &str, line: u32) -> bool {
        (self.first..=self.last).contains(&line) && *self.file == *file
    }
}
