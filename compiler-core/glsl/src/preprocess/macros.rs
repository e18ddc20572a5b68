//! Macro definition and expansion. An expansion is pushed on a stack of pending tokens and read again from there,
//! so only the expansion of arguments recurses.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Preprocessor;
use crate::lexer::Lexer;
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::token::{Kind, Token};

#[derive(Default)]
pub struct Macros {
    /// Indexed by name, and no longer than the last macro needs.
    definitions: Vec<Option<Macro>>,
    /// Tokens to read before the file goes on; the next is last.
    pending: Vec<Token>,
    /// Predefined macros that `#undef` has removed.
    removed: Vec<Name>,
    work: usize,
    depth: u32,
    /// Elsewhere `defined` is an ordinary name.
    in_directive: bool,
}

#[derive(Clone)]
struct Macro {
    /// How many parameters it takes, if it is used like a function.
    parameters: Option<usize>,
    body: Rc<[Token]>,
    expanding: bool,
}

impl Macro {
    fn same_as(&self, other: &Macro) -> bool {
        let spelling = |token: &Token| (token.kind, token.name);
        self.parameters == other.parameters && self.body.iter().map(spelling).eq(other.body.iter().map(spelling))
    }
}

impl Macros {
    fn get(&mut self, name: Name) -> Option<&mut Macro> {
        self.definitions.get_mut(name.index())?.as_mut()
    }
}

struct Argument {
    written: Vec<Token>,
    expanded: Option<Vec<Token>>,
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, lexer: &mut Lexer) -> Result<()> {
        let Token { name, span, .. } = self.macro_name(lexer)?;
        let parameters = if lexer.touches_parenthesis() { Some(self.parameters(lexer)?) } else { None };
        let mut body = self.written_line(lexer);
        body.pop();
        for token in body.iter_mut().filter(|token| token.kind == Kind::Word) {
            if let Some(index) = parameters.iter().flatten().position(|&parameter| parameter == token.name) {
                *token = Token::new(Kind::Parameter(index as u8), token.span);
            }
        }
        if [body.first(), body.last()].into_iter().flatten().any(|token| token.kind == Kind::Paste) {
            fail!(self.log, span, "`##` needs a token on each side");
        }
        let new = Macro { parameters: parameters.map(|names| names.len()), body: body.into(), expanding: false };
        if self.macros.get(name).is_some_and(|old| !old.same_as(&new)) {
            fail!(self.log, span, "the macro `{}` is already defined differently", &self.names[name]);
        }
        self.macros.definitions.resize(self.names.len(), None);
        self.macros.definitions[name.index()] = Some(new);
        Ok(())
    }

    pub(super) fn undefine(&mut self, lexer: &mut Lexer) -> Result<()> {
        let name = self.macro_name(lexer)?.name;
        if let Some(definition) = self.macros.definitions.get_mut(name.index()) {
            *definition = None;
        }
        if self.predefined(name, 0, lexer).is_some() {
            self.macros.removed.push(name);
        }
        Ok(())
    }

    fn macro_name(&mut self, lexer: &mut Lexer) -> Result<Token> {
        let token = self.expect(lexer, Kind::Word, "a macro's name")?;
        let text = &self.names[token.name];
        if matches!(text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__") {
            fail!(self.log, token.span, "`{text}` belongs to the preprocessor and cannot be changed");
        }
        Ok(token)
    }

    fn parameters(&mut self, lexer: &mut Lexer) -> Result<SmallVec<[Name; 8]>> {
        let mut parameters = SmallVec::new();
        lexer.next_in_line(&mut self.names);
        loop {
            let token = lexer.next_in_line(&mut self.names);
            match token.kind {
                Kind::RightParen if parameters.is_empty() => return Ok(parameters),
                Kind::Word if parameters.len() == limits::MACRO_PARAMETERS => {
                    fail!(self.log, token.span, "a macro takes at most {} parameters", limits::MACRO_PARAMETERS)
                }
                Kind::Word if !parameters.contains(&token.name) => parameters.push(token.name),
                _ => fail!(self.log, token.span, "expected a new parameter, found {}", token.describe(&self.names)),
            }
            let token = lexer.next_in_line(&mut self.names);
            match token.kind {
                Kind::Comma => {}
                Kind::RightParen => return Ok(parameters),
                _ => fail!(self.log, token.span, "expected `,` or `)`, found {}", token.describe(&self.names)),
            }
        }
    }

    pub(super) fn is_defined(&mut self, name: Name, lexer: &Lexer) -> bool {
        self.macros.get(name).is_some() || self.predefined(name, 0, lexer).is_some()
    }

    /// The value of a macro that needs no `#define`, when it is used on this line.
    #[inline]
    fn predefined(&self, name: Name, line: u32, lexer: &Lexer) -> Option<u32> {
        match &self.names[name] {
            text if !matches!(text.as_bytes(), [b'_' | b'G' | b'V', _, ..]) => None,
            "__LINE__" => Some(line),
            "__FILE__" => Some(lexer.source_number),
            text => self.dialect.predefined(text, self.input.stage).filter(|_| !self.macros.removed.contains(&name)),
        }
    }

    /// The next token, not yet expanded.
    #[inline]
    pub(super) fn pull(&mut self, lexer: &mut Lexer) -> Token {
        while let Some(token) = self.macros.pending.pop() {
            if token.kind != Kind::EndOfMacro {
                return token;
            }
            self.set_expanding(token.name, false);
        }
        lexer.next(&mut self.names)
    }

    fn set_expanding(&mut self, name: Name, expanding: bool) {
        if let Some(definition) = self.macros.get(name) {
            definition.expanding = expanding;
        }
    }

    /// Returns the token that `word` stands for, or nothing if it began a macro whose expansion is now pending.
    #[inline]
    pub(super) fn expand(&mut self, word: Token, lexer: &mut Lexer) -> Result<Option<Token>> {
        match self.macros.get(word.name) {
            None => Ok(Some(match self.predefined(word.name, word.span.line, lexer) {
                Some(value) => self.number(value, word.span),
                None => word,
            })),
            Some(definition) if definition.expanding || word.frozen => Ok(Some(Token { frozen: true, ..word })),
            Some(definition) => {
                let definition = definition.clone();
                self.invoke(&definition, word, lexer)
            }
        }
    }

    fn invoke(&mut self, definition: &Macro, word: Token, lexer: &mut Lexer) -> Result<Option<Token>> {
        let mut arguments = Vec::new();
        if let Some(count) = definition.parameters {
            let next = self.pull(lexer);
            if next.kind != Kind::LeftParen {
                self.macros.pending.push(next);
                return Ok(Some(word));
            }
            arguments = self.arguments(word, count, lexer)?;
        }
        let expansion = self.substitute(&definition.body, &mut arguments, word.span, lexer)?;
        self.set_expanding(word.name, true);
        self.macros.pending.push(Token { kind: Kind::EndOfMacro, ..word });
        self.macros.pending.extend(expansion.into_iter().rev());
        Ok(None)
    }

    fn arguments(&mut self, word: Token, count: usize, lexer: &mut Lexer) -> Result<Vec<Argument>> {
        let mut arguments = Vec::with_capacity(count);
        let mut written = Vec::new();
        let mut depth = 0;
        loop {
            let token = self.pull(lexer);
            self.spend(1, word.span)?;
            match token.kind {
                Kind::End | Kind::Directive => {
                    fail!(self.log, word.span, "the arguments of the macro `{}` have no `)`", &self.names[word.name])
                }
                Kind::RightParen if depth == 0 => break,
                Kind::Comma if depth == 0 => {
                    arguments.push(Argument { written: std::mem::take(&mut written), expanded: None });
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            written.push(token);
        }
        if count > 0 || !written.is_empty() || !arguments.is_empty() {
            arguments.push(Argument { written, expanded: None });
        }
        if arguments.len() != count {
            let name = &self.names[word.name];
            fail!(self.log, word.span, "the macro `{name}` is given {} arguments, but takes {count}", arguments.len());
        }
        Ok(arguments)
    }

    /// A macro's body with its arguments put in and `##` carried out.
    fn substitute(
        &mut self,
        body: &[Token],
        arguments: &mut [Argument],
        span: Span,
        lexer: &mut Lexer,
    ) -> Result<Vec<Token>> {
        let mut expansion: Vec<Token> = Vec::with_capacity(body.len());
        let is_paste = |at: usize| body.get(at).is_some_and(|token| token.kind == Kind::Paste);
        let mut has_left_operand = false;
        for (at, token) in body.iter().enumerate().filter(|(_, token)| token.kind != Kind::Paste) {
            let pasted = is_paste(at.wrapping_sub(1));
            let own = [Token { span, ..*token }];
            let mut tokens: &[Token] = match token.kind {
                Kind::Parameter(index) if pasted || is_paste(at + 1) => &arguments[usize::from(index)].written,
                Kind::Parameter(index) => match &mut arguments[usize::from(index)] {
                    Argument { expanded: Some(expanded), .. } => expanded,
                    Argument { written, expanded } => expanded.insert(self.expand_all(written, span, lexer)?),
                },
                _ => &own,
            };
            self.spend(tokens.len() + 1, span)?;
            let joins = pasted && has_left_operand;
            has_left_operand = joins || !tokens.is_empty();
            if let (true, Some(left), [right, rest @ ..]) = (joins, expansion.last_mut(), tokens) {
                *left = self.paste(*left, *right)?;
                tokens = rest;
            }
            expansion.extend_from_slice(tokens);
        }
        Ok(expansion)
    }

    fn paste(&mut self, left: Token, right: Token) -> Result<Token> {
        let text = left.text(&self.names) + &right.text(&self.names);
        self.spend(text.len(), left.span)?;
        let mut lexer = Lexer::new(&text, left.span.file);
        let token = lexer.next(&mut self.names);
        if matches!(token.kind, Kind::End | Kind::Directive) || lexer.next(&mut self.names).kind != Kind::End {
            fail!(self.log, left.span, "`##` makes `{text}`, which is not one token");
        }
        Ok(Token { span: left.span, ..token })
    }

    /// Expands `tokens` on their own, without reading on into the file.
    fn expand_all(&mut self, tokens: &[Token], span: Span, lexer: &mut Lexer) -> Result<Vec<Token>> {
        if self.macros.depth == limits::NESTING {
            fail!(self.log, span, "macro arguments nest more than {} deep", limits::NESTING);
        }
        self.macros.depth += 1;
        self.macros.pending.push(Token::new(Kind::End, span));
        self.macros.pending.extend(tokens.iter().rev());
        let mut expanded = Vec::with_capacity(tokens.len());
        loop {
            let token = self.pull(lexer);
            match token.kind {
                Kind::End => break,
                Kind::Word if self.macros.in_directive && &self.names[token.name] == "defined" => {
                    expanded.push(self.defined(token.span, lexer)?)
                }
                Kind::Word => expanded.extend(self.expand(token, lexer)?),
                _ => expanded.push(token),
            }
        }
        self.macros.depth -= 1;
        Ok(expanded)
    }

    /// Reads the operand of `defined`, and gives its answer as a number.
    fn defined(&mut self, span: Span, lexer: &mut Lexer) -> Result<Token> {
        let first = self.pull(lexer);
        let parenthesized = first.kind == Kind::LeftParen;
        let operand = if parenthesized { self.pull(lexer) } else { first };
        if operand.kind != Kind::Word || (parenthesized && self.pull(lexer).kind != Kind::RightParen) {
            fail!(self.log, span, "`defined` takes one macro name");
        }
        let value = self.is_defined(operand.name, lexer);
        Ok(self.number(value.into(), span))
    }

    /// The rest of a directive, up to and with its `Kind::End`.
    fn written_line(&mut self, lexer: &mut Lexer) -> Vec<Token> {
        let mut tokens = Vec::new();
        while tokens.last().is_none_or(|token: &Token| token.kind != Kind::End) {
            tokens.push(lexer.next_in_line(&mut self.names));
        }
        tokens
    }

    /// The rest of a directive with its macros expanded, up to and with its `Kind::End`.
    pub(super) fn expanded_line(&mut self, lexer: &mut Lexer) -> Result<Vec<Token>> {
        let written = self.written_line(lexer);
        let end = written[written.len() - 1];
        self.macros.in_directive = true;
        let mut tokens = self.expand_all(&written[..written.len() - 1], end.span, lexer)?;
        self.macros.in_directive = false;
        tokens.push(end);
        Ok(tokens)
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.macros.work += tokens;
        if self.macros.work > limits::MACRO_TOKENS {
            fail!(self.log, span, "macros expand to more than {} tokens", limits::MACRO_TOKENS);
        }
        Ok(())
    }
}
