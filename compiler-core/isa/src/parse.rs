//! Reads ISA text as LLVM, `llvm-objdump`, RGA and ACO print it.
//!
//! A line that carries its machine words in a comment is taken from those, since tools spell some instructions in
//! their own ways. Directives, and lines that do not look like instructions, are skipped.

mod immediates;
mod instruction;
mod modifiers;
mod terms;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use crate::machine::Machine;
use crate::opcode::{Flags, Opcode};

/// The most words that a listing may expand to.
const MAX_WORDS: usize = 1 << 22;

const MNEMONIC_PREFIXES: [&str; 10] =
    ["s_", "v_", "ds_", "lds_", "buffer_", "tbuffer_", "image_", "flat_", "global_", "scratch_"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    pub words: Vec<u32>,
    /// For each word, the line that it came from, counted from 1.
    pub lines: Vec<u32>,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}

/// A message about a part of the text.
struct Fault<'a> {
    at: &'a str,
    message: String,
}

type Result<'a, T> = std::result::Result<T, Fault<'a>>;

fn fault<'a, T>(at: &'a str, message: impl Into<String>) -> Result<'a, T> {
    Err(Fault { at, message: message.into() })
}

impl Machine {
    pub fn parse(self, text: &str) -> std::result::Result<Parsed, ParseError> {
        let mut reader = Reader::new(self);
        let read = (1..).zip(text.lines()).try_for_each(|(number, line)| reader.line(line, number));
        read.and_then(|()| reader.resolve_labels()).map_err(|Fault { at, message }| {
            let before = &text[..at.as_ptr() as usize - text.as_ptr() as usize];
            let start_of_line = before.rsplit('\n').next().unwrap_or_default();
            let (line, column) = (before.matches('\n').count() + 1, start_of_line.chars().count() + 1);
            ParseError { line: line as u32, column: column as u32, message }
        })?;
        Ok(reader.parsed)
    }
}

struct Reference<'a> {
    word: usize,
    label: &'a str,
    /// The line gave its words, so the label is needed only if other lines may have moved its target.
    is_encoded: bool,
}

struct Reader<'a> {
    machine: Machine,
    opcodes: HashMap<&'static str, Opcode>,
    parsed: Parsed,
    labels: HashMap<&'a str, usize>,
    references: Vec<Reference<'a>>,
    /// The words of the last instruction.
    last: Range<usize>,
    has_assembled: bool,
}

impl<'a> Reader<'a> {
    fn new(machine: Machine) -> Self {
        // An opcode also answers to its name on other generations, unless this one means something else by that.
        let present = || Opcode::ALL.iter().copied().filter(|opcode| opcode.exists_on(machine.target));
        let aliases = present().flat_map(|opcode| opcode.names().map(move |name| (name, opcode)));
        let opcodes = aliases.chain(present().map(|opcode| (opcode.name_in(machine.dialect), opcode))).collect();
        let (labels, references) = (HashMap::new(), Vec::new());
        Self { machine, opcodes, parsed: Parsed::default(), labels, references, last: 0..0, has_assembled: false }
    }

    fn line(&mut self, line: &'a str, number: u32) -> Result<'a, ()> {
        let comment_start = [line.find(';'), line.find("//")].into_iter().flatten().min();
        let (text, comment) = line.split_at(comment_start.unwrap_or(line.len()));
        let text = self.after_label(text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        let start = self.parsed.words.len();
        if let Some(count) = text.strip_prefix("(then repeated ").and_then(|rest| rest.split(' ').next()) {
            self.repeat(count)?;
        } else if let Some(words) = words_in_comment(comment).filter(|_| !text.is_empty() && !text.starts_with('.')) {
            self.parsed.words.extend(words);
            self.note_encoded_branch(text, start);
            self.last = start..self.parsed.words.len();
        } else if looks_like_instruction(text) {
            self.assemble(text)?;
            self.last = start..self.parsed.words.len();
        }
        self.parsed.lines.resize(self.parsed.words.len(), number);
        if self.parsed.words.len() > MAX_WORDS { too_long(line) } else { Ok(()) }
    }

    /// Notes the label that a line starts with, and returns the rest.
    fn after_label(&mut self, text: &'a str) -> &'a str {
        // llvm-objdump writes `0000000000000040 <name>:`.
        let symbol = text.strip_suffix(">:").and_then(|text| text.split_once('<')).map(|(_, name)| (name, ""));
        let plain = text.split_once(':').filter(|(name, _)| terms::is_name(name));
        let Some((name, rest)) = symbol.or(plain) else { return text };
        self.labels.entry(name).or_insert(self.parsed.words.len());
        rest.trim_start()
    }

    fn repeat(&mut self, count: &'a str) -> Result<'a, ()> {
        let Ok(times) = count.parse::<usize>() else { return fault(count, "expected a number of repeats") };
        if self.last.is_empty() {
            return fault(count, "there is no instruction to repeat");
        }
        if times > MAX_WORDS / self.last.len() {
            return too_long(count);
        }
        (0..times).for_each(|_| self.parsed.words.extend_from_within(self.last.clone()));
        Ok(())
    }

    fn note_encoded_branch(&mut self, text: &'a str, word: usize) {
        let mut parts = text.split_whitespace();
        let is_branch = parts.next().and_then(|name| self.opcodes.get(name)).is_some_and(|op| op.is(Flags::BRANCH));
        if let Some(label) = parts.next_back().filter(|_| is_branch) {
            self.references.push(Reference { word, label, is_encoded: true });
        }
    }

    fn assemble(&mut self, text: &'a str) -> Result<'a, ()> {
        let (inst, label) = instruction::parse(text, &self.opcodes, self.machine)?;
        let word = self.parsed.words.len();
        self.references.extend(label.map(|label| Reference { word, label, is_encoded: false }));
        self.has_assembled = true;
        self.machine
            .encode(&inst, &mut self.parsed.words)
            .or_else(|error| fault(text, format!("illegal instruction: {error}")))
    }

    fn resolve_labels(&mut self) -> Result<'a, ()> {
        for &Reference { word, label, is_encoded } in &self.references {
            match self.labels.get(label) {
                Some(&target) if self.has_assembled => {
                    let Ok(distance) = i16::try_from(target as i64 - word as i64 - 1) else {
                        return fault(label, "the label is out of the branch's reach");
                    };
                    self.parsed.words[word] = self.parsed.words[word] & !0xffff | u32::from(distance as u16);
                }
                _ if is_encoded => {}
                _ => return fault(label, format!("there is no label `{label}`")),
            }
        }
        Ok(())
    }
}

fn too_long<T>(at: &str) -> Result<'_, T> {
    fault(at, format!("the listing is longer than {MAX_WORDS} words"))
}

/// Whether a line, without its indentation and comment, starts as an instruction would.
pub fn looks_like_instruction(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let has_prefix =
        MNEMONIC_PREFIXES.iter().any(|prefix| first.starts_with(prefix)) || matches!(first, "exp" | "export");
    has_prefix && terms::is_name(first) && !text.contains('=')
}

/// ACO writes `; be840303`, and RGA and `llvm-objdump` write `// 000000000040: BE840303`, perhaps with a `<label>`.
fn words_in_comment(comment: &str) -> Option<Vec<u32>> {
    let words = match comment.strip_prefix("//") {
        Some(rest) => rest.split_once(':').filter(|(address, _)| u64::from_str_radix(address.trim(), 16).is_ok())?.1,
        None => comment.strip_prefix(';')?,
    };
    let words = words.split_whitespace().take_while(|word| !word.starts_with(['<', ';']));
    let words: Option<Vec<u32>> =
        words.map(|word| u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 8)).collect();
    words.filter(|words| !words.is_empty())
}
