//! A recursive-descent parser that hands each construct to the [`Checker`] as it is read.
//!
//! An error abandons the statement or declaration that it is in, and reading goes on after that.

mod declaration;
mod expression;
mod statement;

use crate::check::{Checker, Symbol};
use crate::keywords::Keyword;
use crate::limits;
use crate::log::{Reported, Result, Span, fail};
use crate::token::{Kind, Token};
use crate::tree::{FunctionId, Program, StatementId};

/// Returns the checked program and its `main`. The last token is `Kind::End`.
pub fn parse(tokens: &[Token], check: Checker) -> Result<(Program, FunctionId)> {
    let mut parser =
        Parser { tokens, position: 0, check, depth: 0, loops: 0, switches: 0, statements: Vec::with_capacity(32) };
    while parser.continues() {
        parser.recovering(|parser| if parser.eat(Kind::Semicolon) { Ok(()) } else { parser.declaration() });
    }
    let end = parser.peek().span;
    parser.check.finish(end)
}

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    check: Checker<'a>,
    depth: u32,
    /// How many loops, and how many switches, enclose the present statement.
    loops: u32,
    switches: u32,
    /// The statements read so far of all the blocks that are open.
    statements: Vec<StatementId>,
}

impl Parser<'_> {
    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn peek_ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    fn continues(&self) -> bool {
        !self.at(Kind::End) && !self.check.log.is_full()
    }

    fn take(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        self.position += usize::from(found);
        found
    }

    /// What the next token means, if it is a word.
    fn symbol(&self) -> Option<Symbol> {
        self.at(Kind::Word).then(|| self.check.symbol(self.peek().name))
    }

    fn keyword(&self) -> Option<Keyword> {
        if let Some(Symbol::Keyword(keyword)) = self.symbol() { Some(keyword) } else { None }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Result<Token> {
        if self.at(kind) { Ok(self.take()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Reported {
        let expected = Token::new(kind, Span::default()).describe(self.check.names);
        self.unexpected(if kind == Kind::Word { "a name" } else { &expected })
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Reported {
        let token = self.peek();
        let message = format!("expected {expected}, found {}", token.describe(self.check.names));
        self.check.log.error(token.span, message)
    }

    /// A `;` that is missing at the end of a line is reported there, and the next line is read as usual.
    fn semicolon(&mut self) -> Result<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let last = self.tokens[self.position - 1];
        if last.span.line == self.peek().span.line && !self.at(Kind::RightBrace) {
            return Err(self.missing(Kind::Semicolon));
        }
        let message = format!("expected `;` after {}", last.describe(self.check.names));
        self.check.log.error(last.span, message);
        Ok(())
    }

    /// Runs a rule that can come to contain itself.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Ends the parse, since all that encloses this point would fail too.
    #[cold]
    fn too_deep<T>(&mut self) -> Result<T> {
        let span = self.peek().span;
        self.position = self.tokens.len() - 1;
        Err(self.check.log.fatal(span, format!("the code nests more than {} deep", limits::NESTING)))
    }

    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.check.enter_scope();
        let result = rule(self);
        self.check.leave_scope(mark);
        result
    }

    /// Reads one statement or declaration by `rule`, and passes over the rest of it if that fails.
    fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Result<()>) {
        let start = self.position;
        if rule(self).is_err() {
            self.skip_construct(start);
        }
    }

    #[cold]
    fn skip_construct(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.position, start);
        let is_loop_header = self.keyword() == Some(Keyword::For);
        let mut braces = 0;
        while self.continues() && !(braces == 0 && self.at(Kind::RightBrace) && self.position > start) {
            let token = self.take();
            match token.kind {
                Kind::Word if self.may_be_declared_here() => self.check.suspect(token.name),
                Kind::LeftBrace => braces += 1,
                Kind::RightBrace => braces = (braces - 1).max(0),
                _ => {}
            }
            let ends = match token.kind {
                Kind::Semicolon => !is_loop_header,
                // What follows the brace may be the rest of a struct, a block or an initialiser.
                Kind::RightBrace => !self.at(Kind::Semicolon) && self.peek_ahead(1).kind != Kind::Semicolon,
                _ => false,
            };
            if ends && braces == 0 && self.position >= failed_at && self.keyword() != Some(Keyword::Else) {
                return;
            }
        }
    }

    /// Whether the word just taken stands where a declaration has its name.
    fn may_be_declared_here(&self) -> bool {
        let before = self.position.checked_sub(2).map(|at| self.tokens[at].kind);
        matches!(before, Some(Kind::Word | Kind::Comma | Kind::RightBracket | Kind::RightBrace))
    }

    fn require_room(&mut self, length: usize, limit: usize) -> Result<()> {
        if length >= limit {
            fail!(self.check.log, self.peek().span, "this list has more than {limit} entries");
        }
        Ok(())
    }
}
