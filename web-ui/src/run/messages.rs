//! What the page and the emulator's worker say to each other.

use serde::{Deserialize, Serialize};
use wavescope_core::Diagnostic;
use wavescope_run::{Form, Motion, Picture, Profile, Settings};

use crate::compiler::Input;

pub const ROWS_PER_PAGE: u32 = 16;
pub const LDS_DWORDS_PER_PAGE: u32 = 64;

#[derive(Serialize, Deserialize)]
pub enum Question {
    Describe(Box<Job>),
    Run(Box<Job>),
    // These are about the last run.
    /// The user's own definitions.
    Counters(String),
    Rows {
        table: usize,
        first: u32,
    },
    Follow {
        program: usize,
        wave: WaveChoice,
        motion: Motion,
        look: Look,
    },
    Step(Motion, Look),
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// Changes whenever the input or the settings do.
    pub revision: u32,
    pub input: Input,
    pub settings: Settings,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum WaveChoice {
    Number(u64),
    OfPixel([u32; 2]),
}

/// How a wave is to be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    pub notation: Notation,
    /// In dwords.
    pub lds_start: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    #[default]
    Guess,
    Hexadecimal,
    Float,
    Integer,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Form(Result<Form, String>),
    /// Further answers follow this one.
    Progress(Progress),
    Ran(Result<Ran, String>),
    Counters(Counters),
    Rows {
        table: usize,
        page: Page,
    },
    /// Nothing if the run has no such wave.
    Wave(Option<Wave>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub percent: u8,
    pub instructions: u64,
    pub milliseconds: u32,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ran {
    pub revision: u32,
    pub milliseconds: u32,
    /// Why it did not finish, with the program and the wave that ran last.
    pub stop: Option<(Diagnostic, Option<(usize, u64)>)>,
    /// With their names. The heat map is the last, if there is one.
    pub pictures: Vec<(String, Picture)>,
    pub pixels: Option<Pixels>,
    pub tables: Vec<Table>,
    /// By program.
    pub profiles: Vec<Profile>,
}

/// What a run with a fragment shader has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pixels {
    pub program: usize,
    /// Of the cheapest and the dearest wave.
    pub cycles: [u64; 2],
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    pub length: u32,
    /// The name and the type of each column.
    pub headings: Vec<(String, String)>,
    pub first_page: Page,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub first: u32,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub counters: Vec<Counter>,
    pub errors: Vec<Diagnostic>,
    /// The name and the count of each event that happened.
    pub events: Vec<(String, String)>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    pub name: String,
    /// With its unit; or why there is none.
    pub value: Result<String, String>,
    pub description: String,
    pub formula: String,
    /// With their totals.
    pub inputs: Vec<(String, String)>,
    pub is_own: bool,
}

/// A wave before one of its instructions.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wave {
    pub program: usize,
    pub number: u64,
    /// That of the pixel by which the wave was chosen.
    pub lane: Option<u32>,
    pub position: usize,
    pub length: usize,
    pub offset: u32,
    pub instruction: String,
    /// By lane.
    pub exec: Vec<bool>,
    pub scalars: Vec<(String, Cell)>,
    pub vectors: Vec<(String, Vec<Cell>)>,
    pub lds_dwords: u32,
    /// From [`Look::lds_start`].
    pub lds: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    /// By the last instruction.
    pub is_changed: bool,
}
