//! SPIR-V as text: the assembly language of SPIRV-Tools in and out, and words pasted as hexadecimal.

mod assemble;
mod disassemble;
mod grammar;
mod hex;
mod numbers;
mod tokens;

use wavescope_source::{Diagnostic, Position};

pub use self::assemble::{assemble, is_assembly};
pub use self::disassemble::disassemble;
pub use self::hex::words_from_hex;
use crate::binary::Id;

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
