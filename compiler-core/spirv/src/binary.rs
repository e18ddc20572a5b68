//! The binary form: a header of five words, then instructions that each begin with their length and opcode.

use spirv::{MAGIC_NUMBER, Op};
use wavescope_source::Diagnostic;

use crate::error::{Result, bail, ensure};
use crate::limits;

pub const HEADER_WORDS: usize = 5;

/// The number by which a module names a type, a value, a block or a function.
pub type Id = u32;

/// The words of a binary of either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Diagnostic> {
    let (words, []) = bytes.as_chunks() else {
        let length = bytes.len();
        return Err(Diagnostic::error(format!("the SPIR-V binary is cut short: {length} bytes are not whole words")));
    };
    let swapped = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
    Ok(words.iter().map(|&word| if swapped { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }).collect())
}

/// The words of a module's instructions, but for those that give its source files and lines.
pub fn without_positions(words: &[u32]) -> impl Iterator<Item = u32> {
    let is_position = |op| matches!(op, Op::Line | Op::NoLine | Op::String | Op::Source | Op::SourceContinued);
    let kept = Instruction::all(words).filter(move |inst| !is_position(inst.op));
    kept.flat_map(|inst| [inst.op as u32].into_iter().chain(inst.operands.iter().copied()))
}

/// Checks the header, and gives the bound below which every id lies.
pub fn id_bound(words: &[u32]) -> Result<u32> {
    let &[magic, version, _, bound, _, ..] = words else { bail!("the SPIR-V binary ends inside its header") };
    ensure!(magic == MAGIC_NUMBER, "this is not SPIR-V: word 0 is {magic:#010x}, not the magic number");
    let [_, major, minor, _] = version.to_be_bytes();
    ensure!(major == 1 && minor <= 6, "SPIR-V {major}.{minor} is not supported, only 1.0 to 1.6 (at word 1)");
    ensure!(bound <= limits::ID_BOUND, "the id bound {bound} is past the limit of {} (at word 3)", limits::ID_BOUND);
    Ok(bound)
}

/// A number of one or two words, the lowest first.
pub fn literal(words: &[u32]) -> u64 {
    words.iter().rfold(0, |high, &word| high << 32 | u64::from(word))
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    /// Every word after the first, so the result's type and id are among them.
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn read(words: &'a [u32], at: usize) -> Result<Self> {
        let Some(&first) = words.get(at) else { bail!("the module is cut short") };
        let (length, opcode) = (first as usize >> 16, first & 0xffff);
        ensure!(length != 0, "an instruction has a length of zero");
        let Some(operands) = words.get(at + 1..at + length) else { bail!("the module is cut short") };
        let Some(op) = Op::from_u32(opcode) else { bail!("unknown opcode {opcode}") };
        Ok(Instruction { op, operands })
    }

    /// The instructions of a module, as far as they can be read.
    pub fn all(words: &'a [u32]) -> impl Iterator<Item = Self> {
        let mut at = HEADER_WORDS;
        std::iter::from_fn(move || Instruction::read(words, at).ok().inspect(|inst| at += inst.word_count()))
    }

    pub fn word_count(self) -> usize {
        self.operands.len() + 1
    }

    /// `N` operands, from this one on.
    #[inline]
    pub fn take<const N: usize>(self, first: usize) -> Result<[u32; N]> {
        let Some(&words) = self.rest(first).first_chunk() else { bail!("an operand is missing") };
        Ok(words)
    }

    #[inline]
    pub fn word(self, index: usize) -> Result<u32> {
        self.take(index).map(|[word]| word)
    }

    /// The first operands after the result's type and id.
    #[inline]
    pub fn args<const N: usize>(self) -> Result<[u32; N]> {
        self.take(2)
    }

    #[inline]
    pub fn rest(self, first: usize) -> &'a [u32] {
        self.operands.get(first..).unwrap_or_default()
    }

    /// The string that begins at this operand, and the operands after it.
    pub fn string(self, first: usize) -> Result<(String, &'a [u32])> {
        let words = self.rest(first);
        let Some(last) = words.iter().position(|word| word.to_le_bytes().contains(&0)) else {
            bail!("a string has no end")
        };
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        let text = String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
        Ok((text, &words[last + 1..]))
    }
}
