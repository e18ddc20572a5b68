//! Whole programs, decoded: each instruction with its place, and a label wherever a branch lands.

use std::fmt;

use crate::codec::DecodeError;
use crate::inst::Inst;
use crate::machine::Machine;
use crate::print::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub inst: Inst,
    /// In words from the start of the code.
    pub offset: u32,
    pub length: u8,
    /// Set where a branch lands.
    pub label: Option<Label>,
    /// The index of the line to which it branches. A branch that lands on no instruction has none.
    pub target: Option<u32>,
}

impl Line {
    /// Where its words lie in the code.
    pub fn words(&self) -> std::ops::Range<usize> {
        self.offset as usize..self.offset as usize + usize::from(self.length)
    }
}

/// Labels count from 1 in the order of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, ".L{}", self.0)
    }
}

/// Its `Display` is a file that `llvm-mc` assembles to the same words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub machine: Machine,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListingError {
    /// In words from the start of the code.
    pub offset: usize,
    pub error: DecodeError,
}

impl fmt::Display for ListingError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at byte {:#x}: {}", self.offset * 4, self.error)
    }
}

impl std::error::Error for ListingError {}

impl Machine {
    pub fn disassemble(self, code: &[u32]) -> Result<Listing, ListingError> {
        let mut lines = Vec::with_capacity(code.len());
        let mut offset = 0;
        while offset < code.len() {
            let line = lines.push_mut(Line {
                inst: Inst::blank(),
                offset: offset as u32,
                length: 0,
                label: None,
                target: None,
            });
            let length =
                self.decode_into(&code[offset..], &mut line.inst).map_err(|error| ListingError { offset, error })?;
            line.length = length as u8;
            offset += length;
        }
        place_labels(&mut lines);
        Ok(Listing { machine: self, lines })
    }
}

fn place_labels(lines: &mut [Line]) {
    for index in 0..lines.len() {
        if let Some(word) = lines[index].inst.branch_target(lines[index].words().end)
            && let Ok(target) = lines.binary_search_by_key(&word, |line| line.offset as usize)
        {
            lines[index].target = Some(target as u32);
            lines[target].label = Some(Label(0));
        }
    }
    for (label, number) in lines.iter_mut().filter_map(|line| line.label.as_mut()).zip(1..) {
        *label = Label(number);
    }
}

impl Listing {
    /// The instruction of a line, with a label for its target.
    pub fn text<'a>(&self, line: &'a Line) -> Text<'a> {
        let label = line.target.and_then(|target| self.lines[target as usize].label);
        self.machine.print(&line.inst).with_label(label)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for line in &self.lines {
            if let Some(label) = line.label {
                writeln!(f, "{label}:")?;
            }
            writeln!(f, "    {}", self.text(line))?;
        }
        Ok(())
    }
}
