//! The result of a compile as plain data. Serialised, it is the command's JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavescope_analysis::{Statistics, Unit};
use wavescope_isa::occupancy::Occupancy;
use wavescope_source::{Diagnostic, Severity, Stage};

use crate::explain::{Explanation, Inspection};
use crate::registers::DecodedRegister;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub files: Vec<String>,
    /// The target's LLVM name.
    pub target: String,
    /// The time from input bytes to statistics, registers and machine words, as the caller measured it.
    pub compile_us: u32,
    /// The caller took the report from its cache, and the time is that of finding it.
    pub cached: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// What the input left open and how it was settled.
    pub assumptions: Vec<String>,
    /// The keys of a pipeline file that have no effect, each as `Section.key`.
    pub ignored_keys: Vec<String>,
    /// Absent for machine code, and when the input could not be read.
    pub hashes: Option<Hashes>,
    /// Empty when there is an error.
    pub shaders: Vec<ShaderReport>,
}

impl Report {
    /// For an error that the caller meets after the compile.
    pub fn fail(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.shaders.clear();
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// What dumps and replacements know the input by. A hash is `0x` and 16 hexadecimal digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hashes {
    pub pipeline: String,
    pub shaders: BTreeMap<Stage, String>,
}

/// The program of one hardware stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShaderReport {
    /// The file, or for a code object the symbol.
    pub name: String,
    /// Empty for a geometry shader's copy shader, and for machine code that does not say where it came from.
    pub stages: Vec<Stage>,
    /// `ls`, `hs`, `es`, `gs`, `vs`, `ps` or `cs`.
    pub hardware_stage: String,
    pub wave_size: u32,
    pub wave_size_reason: String,
    pub statistics: Statistics,
    /// Absent when the input does not give the workgroup's size and LDS.
    pub occupancy: Option<Occupancy>,
    /// The quantities that LLVM keeps for a program, from which its register words follow.
    pub program_info: Vec<Quantity>,
    pub registers: Vec<DecodedRegister>,
    /// The `text` of these lines, joined, assembles to their `words`.
    pub code: Vec<CodeLine>,
    /// The words that follow the code, in hexadecimal: padding and constant data.
    pub data: Vec<String>,
    /// These two are empty unless the caller fills them in, since they take longer than the compile.
    pub explanation: Option<Box<Explanation>>,
    pub inspections: Vec<Inspection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quantity {
    pub name: String,
    pub value: u32,
    pub meaning: String,
}

/// An instruction, or the label of a branch target. A label has no words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeLine {
    /// In bytes from the start of the code.
    pub offset: u32,
    /// Eight hexadecimal digits each.
    pub words: Vec<String>,
    /// In LLVM's assembler syntax.
    pub text: String,
    /// The source line that caused the instruction, if one did.
    pub line: Option<u32>,
    /// That line's file, if it is not the shader's own.
    pub file: Option<String>,
    pub unit: Unit,
    /// For a branch, the index in `code` of the label at which it lands.
    pub target: Option<u32>,
}
