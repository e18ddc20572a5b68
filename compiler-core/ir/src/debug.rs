//! What is known of where code came from. None of it changes the code.
//!
//! An instruction carries one [`Origin`] through every pass. To say more of an instruction than its line, it is given
//! an origin of its own, so what is said disappears with the instruction.

use std::fmt::Display;

use wavescope_source::Position;

use crate::{Body, Op, Origin, Shader, Value};

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub files: Vec<String>,
    /// What an [`Origin`] indexes.
    pub positions: Vec<SourcePosition>,
    /// Each included file, with its `#include`.
    pub includes: Vec<(String, Position)>,
    pub passes: Passes,
    /// The names of variables in UTF-8, each ended by a zero.
    names: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// An index into `DebugInfo::files`.
    pub file: u32,
    /// Zero if the position is there only for its subject.
    pub line: u32,
    pub column: u32,
    /// The call that was inlined to get here, which comes earlier among the positions.
    pub caller: Origin,
    pub subject: Subject,
}

/// What an instruction is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Nothing,
    /// It gives the value of a variable: see [`DebugInfo::variable`].
    Variable(u32),
    Remark(Remark),
}

/// What the author would want to know, and the machine words do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// The descriptor's index may differ between lanes, and the source does not say so.
    UnmarkedDivergentIndex,
    /// The access is repeated for each distinct descriptor.
    DescriptorLoop,
    IntegerDivision,
    /// An access to a local array in scratch.
    Scratch,
    ScalarSpill,
    VectorSpill,
}

/// The program as each pass left it, if that is wanted.
#[derive(Clone, Debug, Default)]
pub struct Passes(pub Option<Vec<(String, String)>>);

impl Passes {
    #[inline]
    pub fn record(&mut self, pass: impl Display, program: impl Display) {
        if let Some(passes) = &mut self.0 {
            passes.push((pass.to_string(), program.to_string()));
        }
    }
}

impl SourcePosition {
    pub const fn new(file: u32, line: u32, column: u32) -> Self {
        SourcePosition { file, line, column, caller: Origin::NONE, subject: Subject::Nothing }
    }
}

impl DebugInfo {
    /// The position, if it has a line.
    #[inline]
    pub fn position(&self, origin: Origin) -> Option<&SourcePosition> {
        self.positions.get(origin.0 as usize).filter(|position| position.line != 0)
    }

    #[inline]
    pub fn subject(&self, origin: Origin) -> Subject {
        self.positions.get(origin.0 as usize).map_or(Subject::Nothing, |position| position.subject)
    }

    /// The name of the variable whose value is made here.
    pub fn variable(&self, origin: Origin) -> Option<&str> {
        let Subject::Variable(start) = self.subject(origin) else { return None };
        self.names[start as usize..].split(|&byte| byte == 0).next()?.utf8_chunks().next().map(|chunk| chunk.valid())
    }

    #[inline]
    pub fn add_name(&mut self, name: impl Iterator<Item = u8>) -> Subject {
        let start = self.names.len() as u32;
        self.names.extend(name.chain([0]));
        Subject::Variable(start)
    }

    #[inline]
    pub fn add(&mut self, position: SourcePosition) -> Origin {
        if self.positions.last() != Some(&position) {
            self.positions.push(position);
        }
        Origin(self.positions.len() as u32 - 1)
    }

    /// An origin at the same place as another, with this subject.
    #[inline]
    pub fn with_subject(&mut self, origin: Origin, subject: Subject) -> Origin {
        let place = self.positions.get(origin.0 as usize).copied().unwrap_or(SourcePosition::new(0, 0, 0));
        self.add(SourcePosition { subject, ..place })
    }

    /// Adds another shader's, and returns what becomes of its origins.
    pub(crate) fn absorb(&mut self, mut other: DebugInfo) -> impl Fn(Origin) -> Origin + use<> {
        let [positions, files, names] = [self.positions.len(), self.files.len(), self.names.len()].map(|n| n as u32);
        let moved = move |origin: Origin| if origin == Origin::NONE { origin } else { Origin(origin.0 + positions) };
        self.positions.extend(other.positions.iter().map(|&position| SourcePosition {
            file: position.file + files,
            caller: moved(position.caller),
            subject: match position.subject {
                Subject::Variable(start) => Subject::Variable(start + names),
                subject => subject,
            },
            ..position
        }));
        self.files.append(&mut other.files);
        self.includes.append(&mut other.includes);
        self.names.append(&mut other.names);
        if let Some(passes) = &mut self.passes.0 {
            passes.extend(other.passes.0.into_iter().flatten());
        }
        moved
    }
}

impl Body {
    #[inline]
    pub(crate) fn set_origin(&mut self, value: Value, origin: Origin) {
        self.insts_mut()[value.index()].origin = origin;
    }

    /// The instruction that does the work for a value: for a part of a tuple, the one that makes the tuple.
    #[inline]
    pub fn maker(&self, value: Value) -> Value {
        if matches!(self[value].op, Op::Extract(_)) { self.args(value)[0] } else { value }
    }
}

impl Shader {
    /// Makes a remark on each instruction for which `find` has one.
    pub fn remark(&mut self, find: impl Fn(&Body, Value) -> Option<Remark>) {
        for value in self.body.values() {
            if let Some(remark) = find(&self.body, value) {
                let origin = self.debug.with_subject(self.body[value].origin, Subject::Remark(remark));
                self.body.set_origin(value, origin);
            }
        }
    }

    /// Keeps the code as this pass left it, if passes are kept.
    #[inline]
    pub fn record(&mut self, pass: &str) {
        let mut passes = std::mem::take(&mut self.debug.passes);
        passes.record(format_args!("{}: {pass}", self.stage.name()), &*self);
        self.debug.passes = passes;
    }
}
