//! Statements. Each rule appends what it reads to the innermost open block.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::{LoopControl, SelectionControl};
use wavescope_source::Stage;

use super::Parser;
use crate::arena::List;
use crate::check::Symbol;
use crate::constant::Bits;
use crate::keywords::Keyword;
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Name;
use crate::qualifiers::Flags;
use crate::token::Kind;
use crate::tree::{ExprId, Jump, Loop, Statement, StatementId, VariableId};
use crate::types::{Scalar, Type};

/// What the attributes before a statement ask for.
#[derive(Clone, Copy)]
struct Hints {
    selection: SelectionControl,
    looping: LoopControl,
}

impl Parser<'_> {
    pub(super) fn append(&mut self, statement: Statement) {
        self.statements.push(self.check.program.statements.push(statement));
    }

    fn collect_list(&mut self, rule: impl FnOnce(&mut Self) -> Result<()>) -> Result<List<StatementId>> {
        let start = self.statements.len();
        let result = rule(self);
        let list = self.check.program.blocks.extend(self.statements.drain(start..));
        result.map(|()| list)
    }

    /// Makes one statement of all that `rule` appends.
    pub(super) fn collect(&mut self, rule: impl FnOnce(&mut Self) -> Result<()>) -> Result<StatementId> {
        let list = self.collect_list(rule)?;
        Ok(self.check.program.statements.push(Statement::Block(list)))
    }

    /// Statements in braces, in the present scope.
    pub(super) fn braced(&mut self) -> Result<()> {
        self.braced_by(Self::statement)
    }

    fn braced_by(&mut self, mut rule: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let open = self.expect(Kind::LeftBrace)?.span;
        while self.continues() && !self.at(Kind::RightBrace) {
            self.recovering(&mut rule);
        }
        if !self.eat(Kind::RightBrace) {
            self.check.log.fatal(open, "this `{` is never closed".to_owned());
        }
        Ok(())
    }

    /// A branch of `if` or the body of `do`, which is a scope of its own.
    fn substatement(&mut self) -> Result<StatementId> {
        self.scoped(Self::body)
    }

    /// A statement whose braces open no scope.
    fn body(&mut self) -> Result<StatementId> {
        self.collect(|parser| if parser.at(Kind::LeftBrace) { parser.nested(Self::braced) } else { parser.statement() })
    }

    fn statement(&mut self) -> Result<()> {
        self.nested(|parser| {
            let hints = parser.hints()?;
            let span = parser.peek().span;
            let keyword = parser.keyword();
            let branches =
                matches!(keyword, Some(Keyword::If | Keyword::For | Keyword::While | Keyword::Do | Keyword::Switch));
            parser.check.branches += u32::from(branches || keyword == Some(Keyword::Return));
            let outcome = match keyword {
                Some(Keyword::If) => parser.selection(hints),
                Some(Keyword::For) => parser.scoped(|parser| parser.for_loop(hints, span)),
                Some(Keyword::While) => parser.scoped(|parser| parser.while_loop(hints, span)),
                Some(Keyword::Do) => parser.do_loop(hints, span),
                Some(Keyword::Switch) => parser.scoped(|parser| parser.switch(hints)),
                Some(Keyword::Return) => parser.return_statement(),
                Some(Keyword::Break) => parser.jump(Jump::Break),
                Some(Keyword::Continue) => parser.jump(Jump::Continue),
                Some(Keyword::Terminate) => parser.jump(Jump::Terminate),
                // Like glslang, keep a discarded invocation as a helper, so that later derivatives stay defined.
                Some(Keyword::Discard | Keyword::Demote) => parser.jump(Jump::Demote),
                Some(Keyword::Case | Keyword::Default) => {
                    Err(parser.unexpected("a statement, since no `switch` is directly around this"))
                }
                None if parser.at(Kind::LeftBrace) => parser.scoped(Self::braced),
                _ => parser.simple_statement(),
            };
            parser.check.branches = parser.check.branches.saturating_sub(branches.into());
            outcome
        })
    }

    fn simple_statement(&mut self) -> Result<()> {
        if self.at_declaration() {
            return self.declaration();
        }
        if !self.at(Kind::Semicolon) {
            let value = self.expression()?;
            self.append(Statement::Expression(value));
        }
        self.semicolon()
    }

    fn at_declaration(&self) -> bool {
        let next = self.peek_ahead(1).kind;
        match self.symbol() {
            Some(Symbol::Keyword(Keyword::Type(_)) | Symbol::Type(_)) => self.after_brackets() != Kind::LeftParen,
            Some(Symbol::Keyword(Keyword::Flag(Flags::NON_UNIFORM))) => next != Kind::LeftParen,
            Some(Symbol::Keyword(keyword)) => !matches!(keyword, Keyword::Bool(_) | Keyword::Else),
            Some(Symbol::Undeclared | Symbol::Suspect) => next == Kind::Word,
            _ => false,
        }
    }

    /// What follows the next token and any array sizes after it.
    fn after_brackets(&self) -> Kind {
        let mut depth = 0;
        for token in &self.tokens[self.position + 1..] {
            match token.kind {
                Kind::LeftBracket => depth += 1,
                Kind::RightBracket if depth > 0 => depth -= 1,
                kind @ (Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace) => return kind,
                kind if depth == 0 => return kind,
                _ => {}
            }
        }
        Kind::End
    }

    /// The names in any `[[...]]`. Their arguments are checked and dropped.
    pub(super) fn attributes(&mut self) -> Result<SmallVec<[Name; 4]>> {
        let mut names = SmallVec::new();
        while self.at(Kind::LeftBracket) && self.peek_ahead(1).kind == Kind::LeftBracket {
            self.position += 2;
            loop {
                names.push(self.expect(Kind::Word)?.name);
                if self.eat(Kind::LeftParen) {
                    self.expression()?;
                    self.expect(Kind::RightParen)?;
                }
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::RightBracket)?;
            self.expect(Kind::RightBracket)?;
        }
        Ok(names)
    }

    fn hints(&mut self) -> Result<Hints> {
        let mut hints = Hints { selection: SelectionControl::NONE, looping: LoopControl::NONE };
        if !self.at(Kind::LeftBracket) {
            return Ok(hints);
        }
        for name in self.attributes()? {
            match &self.check.names[name] {
                "flatten" => hints.selection = SelectionControl::FLATTEN,
                "dont_flatten" | "branch" => hints.selection = SelectionControl::DONT_FLATTEN,
                "unroll" => hints.looping = LoopControl::UNROLL,
                "dont_unroll" | "loop" => hints.looping = LoopControl::DONT_UNROLL,
                _ => {}
            }
        }
        Ok(hints)
    }

    fn condition(&mut self) -> Result<ExprId> {
        let value = self.expression()?;
        self.check.coerce(value, Type::BOOL)
    }

    /// Reads the keyword and the parentheses that start a statement. An error between them still lets the body be
    /// checked, and then gives `None`.
    fn header<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.take();
        self.expect(Kind::LeftParen)?;
        let start = self.position;
        let contents = rule(self).and_then(|contents| self.expect(Kind::RightParen).map(|_| contents));
        if contents.is_err() {
            self.position = start;
            self.skip_header();
        }
        Ok(contents.ok())
    }

    #[cold]
    fn skip_header(&mut self) {
        let mut depth = 1;
        while depth > 0 && self.continues() && !self.at(Kind::LeftBrace) && !self.at(Kind::RightBrace) {
            let token = self.take();
            match token.kind {
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                Kind::Word if self.may_be_declared_here() => self.check.suspect(token.name),
                _ => {}
            }
        }
    }

    fn selection(&mut self, hints: Hints) -> Result<()> {
        let condition = self.header(Self::condition)?;
        let accept = self.substatement()?;
        let reject = if self.eat_keyword(Keyword::Else) { Some(self.substatement()?) } else { None };
        if let Some(condition) = condition {
            self.append(Statement::If { condition, accept, reject, control: hints.selection });
        }
        Ok(())
    }

    /// The condition of `for` or `while`, which may declare a variable.
    fn loop_condition(&mut self) -> Result<ExprId> {
        if !self.at_declaration() {
            return self.condition();
        }
        let qualifiers = self.qualifiers()?;
        let ty = self.type_specifier()?;
        let declarator = self.declarator(ty)?;
        self.expect(Kind::Assign)?;
        let value = self.initializer(declarator.ty)?;
        let initialization = self.check.declare_variable(declarator, qualifiers, Some(value))?;
        let variable = self.check.name(declarator.name, declarator.span)?;
        let variable = self.check.coerce(variable, Type::BOOL)?;
        initialization.map_or(Ok(variable), |first| self.check.sequence(first, variable, declarator.span))
    }

    fn loop_body(&mut self, rule: fn(&mut Self) -> Result<StatementId>) -> Result<StatementId> {
        self.loops += 1;
        let body = rule(self);
        self.loops -= 1;
        body
    }

    fn for_loop(&mut self, hints: Hints, span: Span) -> Result<()> {
        let header = self.header(|parser| {
            parser.simple_statement()?;
            let condition = if parser.at(Kind::Semicolon) { None } else { Some(parser.loop_condition()?) };
            parser.expect(Kind::Semicolon)?;
            Ok((condition, if parser.at(Kind::RightParen) { None } else { Some(parser.expression()?) }))
        })?;
        let (condition, step) = header.unwrap_or_default();
        let body = self.loop_body(Self::body)?;
        self.append(Statement::Loop(Loop { condition, tests_first: true, body, step, control: hints.looping, span }));
        Ok(())
    }

    fn while_loop(&mut self, hints: Hints, span: Span) -> Result<()> {
        let condition = self.header(Self::loop_condition)?;
        let body = self.loop_body(Self::body)?;
        self.append(Statement::Loop(Loop {
            condition,
            tests_first: true,
            body,
            step: None,
            control: hints.looping,
            span,
        }));
        Ok(())
    }

    fn do_loop(&mut self, hints: Hints, span: Span) -> Result<()> {
        self.take();
        let body = self.loop_body(Self::substatement)?;
        if self.keyword() != Some(Keyword::While) {
            return Err(self.unexpected("`while`"));
        }
        let condition = self.header(Self::condition)?;
        self.append(Statement::Loop(Loop {
            condition,
            tests_first: false,
            body,
            step: None,
            control: hints.looping,
            span,
        }));
        self.semicolon()
    }

    fn switch(&mut self, hints: Hints) -> Result<()> {
        let selector = self.header(|parser| {
            let selector = parser.expression()?;
            match parser.check.type_of(selector) {
                ty @ Type::Numeric(numeric) if ty.is_integer_scalar() => Ok((selector, numeric.scalar)),
                ty => fail!(
                    parser.check.log,
                    parser.check.span_of(selector),
                    "`switch` takes an integer, not `{}`",
                    parser.check.type_name(ty)
                ),
            }
        })?;
        let scalar = selector.map_or(Scalar::I64, |(_, scalar)| scalar);
        let mut labels = FxHashSet::default();
        self.switches += 1;
        let body = self.collect_list(|parser| parser.braced_by(|parser| parser.switch_item(scalar, &mut labels)));
        self.switches -= 1;
        if let (Some((selector, _)), body) = (selector, body?) {
            self.append(Statement::Switch { selector, body, control: hints.selection });
        }
        Ok(())
    }

    fn switch_item(&mut self, scalar: Scalar, labels: &mut FxHashSet<Option<Bits>>) -> Result<()> {
        let span = self.peek().span;
        let label = if self.eat_keyword(Keyword::Case) {
            let value = self.assignment()?;
            Some(Bits::integer(scalar, self.check.fixed_integer(value, "a case")? as u64))
        } else if self.eat_keyword(Keyword::Default) {
            None
        } else if labels.is_empty() && self.check.log.status().is_ok() {
            return Err(self.unexpected("`case` or `default`"));
        } else {
            return self.switch_statement();
        };
        self.expect(Kind::Colon)?;
        self.require_room(labels.len(), limits::MEMBERS)?;
        if !labels.insert(label) {
            self.check.log.error(span, "this `switch` already has this label".to_owned());
        }
        self.append(Statement::Case(label));
        Ok(())
    }

    /// A variable declared directly in a `switch` is in scope in later cases, which may not pass its declaration.
    fn switch_statement(&mut self) -> Result<()> {
        let (declares, first) = (self.at_declaration(), self.check.program.variables.len());
        self.statement()?;
        if declares {
            for index in first..self.check.program.variables.len() {
                self.check.program.variables[VariableId::new(index)].needs_memory = true;
            }
        }
        Ok(())
    }

    fn return_statement(&mut self) -> Result<()> {
        let span = self.take().span;
        let value = if self.at(Kind::Semicolon) { None } else { Some(self.expression()?) };
        let value = self.check.return_value(value, span)?;
        self.append(Statement::Return(value, span));
        self.semicolon()
    }

    fn jump(&mut self, jump: Jump) -> Result<()> {
        let token = self.take();
        let (allowed, place) = match jump {
            Jump::Break => (self.loops + self.switches > 0, "a loop or a `switch`"),
            Jump::Continue => (self.loops > 0, "a loop"),
            Jump::Terminate | Jump::Demote => (self.check.stage == Stage::Fragment, "a fragment shader"),
        };
        if !allowed {
            fail!(self.check.log, token.span, "`{}` must be in {place}", &self.check.names[token.name]);
        }
        self.append(Statement::Jump(jump, token.span));
        self.semicolon()
    }
}
