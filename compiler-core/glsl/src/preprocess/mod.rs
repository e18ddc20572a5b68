//! The preprocessor: from source files to one list of tokens, with directives obeyed and macros expanded.
//! A token from a macro's body takes the position of the macro's use; an argument keeps its own.

mod condition;
mod dialect;
mod extensions;
mod macros;

use rustc_hash::{FxHashMap, FxHashSet};
use wavescope_source::Position;

pub use self::dialect::{Dialect, STAGE_MACROS};
use self::macros::Macros;
use crate::lexer::{Lexer, join_lines};
use crate::log::{Log, Result, Span, fail};
use crate::names::{Name, Names};
use crate::token::{Kind, Token};
use crate::{Input, limits};

/// The tokens of a shader, of which the last is `Kind::End`.
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub names: Names,
    pub dialect: Dialect,
}

/// Stops at the first error, since what follows a failed directive or macro would only give more.
pub fn preprocess(input: &Input, log: &mut Log) -> Result<Preprocessed> {
    let mut preprocessor = Preprocessor {
        input,
        log,
        names: Names::new(),
        dialect: Dialect::default(),
        macros: Macros::default(),
        tokens: Vec::with_capacity((input.text.len() / 3).min(1 << 16)),
        included_once: FxHashSet::default(),
        renamed_files: FxHashMap::default(),
        source_bytes: 0,
    };
    let file = preprocessor.add_file(input.name, Span::default())?;
    for (name, text) in input.defines {
        preprocessor.define(&mut Lexer::new(&format!("{name} {text}"), file))?;
    }
    preprocessor.count_source(input.text.len(), Span { file, ..Span::default() })?;
    let end = preprocessor.file(input.text, file, 0)?;
    let Preprocessor { mut tokens, names, dialect, .. } = preprocessor;
    tokens.push(Token::new(Kind::End, tokens.last().map_or(end, |last| last.span)));
    Ok(Preprocessed { tokens, names, dialect })
}

struct Preprocessor<'a> {
    input: &'a Input<'a>,
    log: &'a mut Log,
    names: Names,
    dialect: Dialect,
    macros: Macros,
    tokens: Vec<Token>,
    /// Files that said `#pragma once`.
    included_once: FxHashSet<String>,
    /// The files that `#line` has named.
    renamed_files: FxHashMap<Name, u16>,
    source_bytes: usize,
}

/// A file that is being read.
struct OpenFile<'a> {
    lexer: Lexer<'a>,
    /// The file's own name, which `#line` does not change.
    file: u16,
    include_depth: u32,
    conditionals: Vec<Conditional>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// Whether the present branch is compiled.
    active: bool,
    /// Whether no later branch can be.
    settled: bool,
    has_else: bool,
}

impl OpenFile<'_> {
    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }
}

impl Preprocessor<'_> {
    fn add_file(&mut self, name: &str, span: Span) -> Result<u16> {
        if self.log.files.len() == limits::FILES {
            fail!(self.log, span, "the shader names more than {} files", limits::FILES);
        }
        self.log.files.push(name.to_owned());
        Ok((self.log.files.len() - 1) as u16)
    }

    fn count_source(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.source_bytes += bytes;
        if self.source_bytes > limits::SOURCE_BYTES {
            fail!(self.log, span, "the source is larger than {} MB", limits::SOURCE_BYTES >> 20);
        }
        Ok(())
    }

    /// Appends the tokens of a file, and returns where it ends.
    fn file(&mut self, text: &str, file: u16, include_depth: u32) -> Result<Span> {
        let text = join_lines(text);
        let mut open = OpenFile { lexer: Lexer::new(&text, file), file, include_depth, conditionals: Vec::new() };
        loop {
            let token = self.pull(&mut open.lexer);
            match token.kind {
                Kind::Word => {
                    let token = self.expand(token, &mut open.lexer)?;
                    self.tokens.extend(token);
                }
                Kind::Directive => self.directive(token.span, &mut open)?,
                Kind::End => match open.conditionals.last() {
                    Some(conditional) => fail!(self.log, conditional.span, "this `#if` has no `#endif`"),
                    None => return Ok(token.span),
                },
                _ => self.tokens.push(token),
            }
        }
    }

    #[inline(never)]
    fn directive(&mut self, span: Span, open: &mut OpenFile) -> Result<()> {
        let word = open.lexer.next_in_line(&mut self.names);
        match &self.names[word.name] {
            "if" => self.open_conditional(span, open, Self::condition)?,
            "ifdef" => self.open_conditional(span, open, Self::names_a_macro)?,
            "ifndef" => self.open_conditional(span, open, |this, lexer| Ok(!this.names_a_macro(lexer)?))?,
            "elif" => self.next_branch(span, open, false)?,
            "else" => self.next_branch(span, open, true)?,
            "endif" if open.conditionals.pop().is_none() => fail!(self.log, span, "this `#endif` has no `#if`"),
            "endif" => {}
            _ if !open.is_active() || word.kind == Kind::End => {}
            "define" => self.define(&mut open.lexer)?,
            "undef" => self.undefine(&mut open.lexer)?,
            "include" => self.include(span, open)?,
            "line" => self.line(span, &mut open.lexer)?,
            "version" => self.version(span, &mut open.lexer)?,
            "extension" => self.extension(&mut open.lexer)?,
            "pragma" => self.pragma(open),
            "error" => fail!(self.log, span, "#error {}", open.lexer.rest_of_line()),
            _ => fail!(self.log, span, "`#{}` is not a directive", word.text(&self.names)),
        }
        if open.is_active() {
            open.lexer.rest_of_line();
        } else {
            open.lexer.skip_to_directive();
        }
        Ok(())
    }

    fn open_conditional(
        &mut self,
        span: Span,
        open: &mut OpenFile,
        test: fn(&mut Self, &mut Lexer) -> Result<bool>,
    ) -> Result<()> {
        let reached = open.is_active();
        let active = reached && test(self, &mut open.lexer)?;
        open.conditionals.push(Conditional { span, active, settled: active || !reached, has_else: false });
        Ok(())
    }

    fn next_branch(&mut self, span: Span, open: &mut OpenFile, is_else: bool) -> Result<()> {
        let Some(conditional) = open.conditionals.last_mut() else { fail!(self.log, span, "this branch has no `#if`") };
        if conditional.has_else {
            fail!(self.log, span, "no branch can follow `#else`");
        }
        conditional.has_else = is_else;
        conditional.active = !conditional.settled && (is_else || self.condition(&mut open.lexer)?);
        conditional.settled |= conditional.active;
        Ok(())
    }

    fn names_a_macro(&mut self, lexer: &mut Lexer) -> Result<bool> {
        let name = self.expect(lexer, Kind::Word, "a macro's name")?.name;
        Ok(self.is_defined(name, lexer))
    }

    fn include(&mut self, span: Span, open: &mut OpenFile) -> Result<()> {
        let operand = open.lexer.rest_of_line();
        let between = |first, last| operand.strip_prefix(first)?.strip_suffix(last);
        let Some(wanted) = between('"', '"').or_else(|| between('<', '>')) else {
            fail!(self.log, span, "expected a file name in quotes after `#include`");
        };
        if open.include_depth == limits::INCLUDE_DEPTH {
            fail!(self.log, span, "includes nest more than {} deep", limits::INCLUDE_DEPTH);
        }
        // Folders may be parted as on Windows.
        let path = wanted.replace('\\', "/");
        // As with glslang, what is not beside its includer may be beside the shader.
        let includers = [&self.log.files[usize::from(open.file)], self.input.name];
        let Some((name, text)) = includers.into_iter().find_map(|includer| (self.input.include)(&path, includer))
        else {
            fail!(self.log, span, "cannot find the included file `{wanted}`");
        };
        let is_skipped = self.included_once.contains(&name);
        self.count_source(text.len() / if is_skipped { limits::SKIPPED_FILE_DISCOUNT } else { 1 }, span)?;
        if !is_skipped {
            let file = self.add_file(&name, span)?;
            let includer = self.log.files[usize::from(span.file)].clone();
            self.log.includes.push((name, Position { file: includer, line: span.line, column: 1 }));
            self.file(&text, file, open.include_depth + 1)?;
        }
        Ok(())
    }

    fn line(&mut self, span: Span, lexer: &mut Lexer) -> Result<()> {
        let tokens = self.expanded_line(lexer)?;
        let (line, rest) = self.evaluate(&tokens)?;
        let Ok(line @ ..=limits::LARGEST_INT) = u32::try_from(line) else {
            fail!(self.log, span, "{line} is not a line number")
        };
        if rest[0].kind == Kind::Number {
            lexer.source_number = self.evaluate(rest)?.0 as u32;
        }
        if rest[0].kind == Kind::String {
            let name = rest[0].name;
            lexer.file = match self.renamed_files.get(&name) {
                Some(&file) => file,
                None => self.add_file(&String::from(&self.names[name]), span)?,
            };
            self.renamed_files.insert(name, lexer.file);
        }
        // The number is that of the next line, which the coming line break reaches.
        lexer.line = if self.dialect.line_names_next_line() { line.wrapping_sub(1) } else { line };
        Ok(())
    }

    fn pragma(&mut self, open: &mut OpenFile) {
        let text: String = open.lexer.rest_of_line().split_whitespace().collect();
        match text.as_str() {
            "once" => _ = self.included_once.insert(self.log.files[usize::from(open.file)].clone()),
            "STDGLinvariant(all)" => self.dialect.all_invariant = true,
            _ => {}
        }
    }

    fn expect(&mut self, lexer: &mut Lexer, kind: Kind, expected: &str) -> Result<Token> {
        let token = lexer.next_in_line(&mut self.names);
        if token.kind != kind {
            fail!(self.log, token.span, "expected {expected}, found {}", token.describe(&self.names));
        }
        Ok(token)
    }

    fn number(&mut self, value: u32, span: Span) -> Token {
        let name = self.names.intern(&value.to_string());
        Token { name, ..Token::new(Kind::Number, span) }
    }
}
