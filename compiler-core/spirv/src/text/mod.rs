//! SPIR-V as text: the assembly language of SPIRV-Tools in and out, and words pasted as hexadecimal.

mod assemble;
mod debug_names;
mod disassemble;
pub(crate) mod grammar;
mod hex;
mod numbers;
mod tokens;

use wavescope_ir::Shader;
use wavescope_source::{Diagnostic, Position};

pub use self::disassemble::disassemble;
pub use self::numbers::Number;
use crate::binary::Id;
use crate::module::Module;
use crate::{Options, translate, validate};

/// A module, and where its instructions were if it was read from assembly text.
#[derive(Clone, Debug)]
pub struct TextModule {
    pub words: Vec<u32>,
    source: Option<SourceMap>,
}

/// Whether the text begins, after any comments, as only SPIR-V does.
pub fn is_text(text: &str) -> bool {
    assemble::is_assembly(text) || hex::bytes_per_number(text).is_some()
}

impl TextModule {
    /// Reads assembly or hexadecimal numbers. `file` is the name that errors and source positions get.
    pub fn read(file: &str, text: &str) -> Result<Self, Diagnostic> {
        match hex::bytes_per_number(text).filter(|_| !assemble::is_assembly(text)) {
            Some(bytes) => Ok(TextModule { words: hex::words(file, text, bytes)?, source: None }),
            None => assemble::assemble(file, text).map(|(words, source)| TextModule { words, source: Some(source) }),
        }
    }

    /// As [`translate`](crate::translate()), but errors point into assembly text, and so do source positions unless
    /// it names other ones.
    pub fn translate(&self, options: &Options) -> Result<Shader, Diagnostic> {
        translate::translate(Module::scan(&self.words, self.source.as_ref(), options)?, options)
    }

    /// Checks all of the module, which translation does not.
    pub fn validate(&self) -> Result<(), Diagnostic> {
        validate::validate(&self.words).map_err(|(error, at)| match &self.source {
            Some(source) => source.diagnostic(&error.to_string(), at),
            None => error.at(&self.words, at),
        })
    }
}

impl From<Vec<u32>> for TextModule {
    fn from(words: Vec<u32>) -> Self {
        TextModule { words, source: None }
    }
}

/// Where the instructions and ids of a module were in its assembly text.
#[derive(Clone, Debug)]
pub struct SourceMap {
    pub file: String,
    /// Each instruction's word offset, line and column.
    starts: Vec<(usize, [u32; 2])>,
    /// The ids that had names, in order.
    names: Vec<(Id, String)>,
}

impl SourceMap {
    /// The line and column of the instruction at this word offset, or else of the last before it.
    pub fn locate(&self, at: usize) -> [u32; 2] {
        let before = self.starts.partition_point(|&(start, _)| start <= at);
        before.checked_sub(1).map_or([1, 1], |index| self.starts[index].1)
    }

    /// An error in the terms of the text.
    pub fn diagnostic(&self, message: &str, at: usize) -> Diagnostic {
        let mut pieces = message.split('%');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            let found = number.parse().ok().and_then(|id| self.names.binary_search_by_key(&id, |&(id, _)| id).ok());
            text.extend(["%", found.map_or(number, |index| &self.names[index].1), rest]);
        }
        let [line, column] = self.locate(at);
        Diagnostic::error(text).at(Position { file: self.file.clone(), line, column })
    }
}
