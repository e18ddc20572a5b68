//! Assembly text to words. Numbered ids keep their numbers, and named ones take those that are left.

use rspirv::grammar::OperandKind;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::MAGIC_NUMBER;
use wavescope_source::{Diagnostic, Position};

use super::SourceMap;
use super::grammar::{self, Context, Expected, Row};
use super::numbers::Number;
use super::tokens::{self, Token, tokens};
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;

pub fn is_assembly(text: &str) -> bool {
    begins_instruction(&tokens(text).take(2).collect::<Vec<_>>())
}

pub fn assemble(file: &str, text: &str) -> Result<(Vec<u32>, SourceMap), Diagnostic> {
    let tokens: Vec<Token> = tokens(text).collect();
    let mut assembler = Assembler {
        rest: &tokens,
        blamed: 0,
        words: vec![MAGIC_NUMBER, version(text), 0, 0, 0],
        numbered: tokens.iter().filter_map(|token| number_of(token.id_name()?)).collect(),
        named: FxHashMap::default(),
        last_named: 0,
        rows: FxHashMap::default(),
        context: Context::default(),
    };
    let (mut starts, mut place, mut placed) = (Vec::new(), [1, 1], 0);
    while let Some(first) = assembler.rest.first() {
        (place, placed) = (tokens::advance(place, &text[placed..first.start]), first.start);
        starts.push((assembler.words.len(), place));
        assembler.instruction().map_err(|error| {
            let [line, column] = tokens::position(text, assembler.blamed);
            Diagnostic::from(error).at(Position { file: file.into(), line, column })
        })?;
    }
    let Assembler { mut words, numbered, named, last_named, .. } = assembler;
    words[3] = numbered.into_iter().fold(last_named, Id::max) + 1;
    let mut names: Vec<(Id, String)> = named.into_iter().map(|(name, id)| (id, name.into())).collect();
    names.sort_unstable();
    Ok((words, SourceMap { file: file.into(), starts, names }))
}

/// That of the comment which disassemblers write, or else the latest.
fn version(text: &str) -> u32 {
    let stated = text.lines().find_map(|line| line.trim().strip_prefix("; Version: 1.")?.parse::<u8>().ok());
    1 << 16 | u32::from(stated.unwrap_or(6)) << 8
}

fn number_of(name: &str) -> Option<Id> {
    name.parse().ok().filter(|&id| id < limits::ID_BOUND && !name.starts_with(['0', '+']))
}

fn begins_instruction(tokens: &[Token]) -> bool {
    match tokens {
        [first, ..] if first.opcode_name().is_some() => true,
        [first, second, ..] => first.id_name().is_some() && second.text == "=",
        _ => false,
    }
}

struct Assembler<'a> {
    rest: &'a [Token<'a>],
    /// The byte offset of the token in hand.
    blamed: usize,
    words: Vec<u32>,
    numbered: FxHashSet<Id>,
    named: FxHashMap<&'a str, Id>,
    last_named: Id,
    rows: FxHashMap<&'a str, Option<Row>>,
    context: Context,
}

impl<'a> Assembler<'a> {
    fn next(&mut self) -> Result<Token<'a>> {
        let Some(&token) = self.rest.split_off_first() else { bail!("the text ends inside an instruction") };
        self.blamed = token.start;
        Ok(token)
    }

    fn instruction(&mut self) -> Result<()> {
        let (mut opcode, mut result) = (self.next()?, None);
        if opcode.id_name().is_some() {
            ensure!(self.next()?.text == "=", "expected `=` after the result's id");
            result = Some(std::mem::replace(&mut opcode, self.next()?));
        }
        let row =
            opcode.opcode_name().and_then(|name| *self.rows.entry(name).or_insert_with(|| grammar::row_named(name)));
        let Some(row) = row else { bail!("`{:.40}` is not an instruction", opcode.text) };
        let has_result = row.operands.iter().any(|operand| operand.kind == OperandKind::IdResult);
        ensure!(has_result || result.is_none(), "{} has no result", opcode.text);

        let at = self.words.len();
        self.words.push(0);
        self.operands(row, result, at + 1)?;
        self.blamed = opcode.start;
        let Ok(length) = u16::try_from(self.words.len() - at) else { bail!("the instruction is too long to encode") };
        self.words[at] = u32::from(length) << 16 | row.opcode as u32;
        self.context.note(row, Instruction { op: row.opcode, operands: &self.words[at + 1..] });
        Ok(())
    }

    fn operands(&mut self, row: Row, result: Option<Token<'a>>, first: usize) -> Result<()> {
        let mut expected = Expected::of(row);
        loop {
            let is_over = self.rest.is_empty() || begins_instruction(self.rest);
            if is_over && expected.is_satisfied() {
                return Ok(());
            }
            let (kind, token) = match (expected.take(), result) {
                (Some(OperandKind::IdResult), Some(result)) => (OperandKind::IdResult, result),
                (Some(OperandKind::IdResult), None) => bail!("Op{} needs a result: `%name = Op{0}`", row.opname),
                (Some(kind), _) if is_over => bail!("Op{} needs another operand: {kind:?}", row.opname),
                (Some(kind), _) => (kind, self.next()?),
                (None, _) => bail!("`{:.40}` is one operand too many for Op{}", self.next()?.text, row.opname),
            };
            let at = self.words.len();
            self.operand(kind, token, first)?;
            expected.follow(kind, self.words[at], self.context.set(&self.words[first..]));
        }
    }

    fn operand(&mut self, kind: OperandKind, token: Token<'a>, first: usize) -> Result<()> {
        let operands = &self.words[first..];
        if let Some(word) = token.text.strip_prefix('!').and_then(|raw| Number::WORD.parse(raw)) {
            self.words.push(word as u32);
        } else if grammar::is_id(kind) {
            let Some(name) = token.id_name() else { bail!("expected an id, found `{:.40}`", token.text) };
            let id = number_of(name).unwrap_or_else(|| self.id_named(name));
            self.words.push(id);
        } else if kind == OperandKind::LiteralString {
            let Some(text) = token.string() else { bail!("expected a string in quotes, found `{:.40}`", token.text) };
            let mut bytes = text.into_bytes();
            bytes.extend([0; 4]);
            self.words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        } else if let Some(word) = grammar::word_named(kind, token.text, self.context.set(operands)) {
            self.words.push(word);
        } else {
            let number = self.context.number(kind, operands);
            let Some(value) = number.parse(token.text) else { bail!("`{:.40}` is not a valid {kind:?}", token.text) };
            self.words.extend(&[value as u32, (value >> 32) as u32][..number.words()]);
        }
        Ok(())
    }

    fn id_named(&mut self, name: &'a str) -> Id {
        *self.named.entry(name).or_insert_with(|| {
            self.last_named += 1;
            while self.numbered.contains(&self.last_named) {
                self.last_named += 1;
            }
            self.last_named
        })
    }
}
