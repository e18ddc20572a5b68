//! Expressions, by precedence climbing.

use smallvec::SmallVec;

use super::Parser;
use crate::check::Symbol;
use crate::keywords::Keyword;
use crate::log::{Result, fail};
use crate::qualifiers::Flags;
use crate::token::{Kind, Operator, Token};
use crate::tree::{ExprId, UnaryOperator};
use crate::types::{ImageKind, Scalar, Type};
use crate::{limits, literal};

type Arguments = SmallVec<[ExprId; 4]>;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut value = self.assignment()?;
        while self.at(Kind::Comma) {
            let span = self.take().span;
            let next = self.assignment()?;
            value = self.check.sequence(value, next, span)?;
        }
        Ok(value)
    }

    /// An expression without the comma operator.
    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.nested(|parser| {
            let left = parser.binary(1)?;
            if matches!(parser.peek().kind, Kind::Question | Kind::Assign | Kind::Compound(_)) {
                parser.after_binary(left)
            } else {
                Ok(left)
            }
        })
    }

    fn after_binary(&mut self, left: ExprId) -> Result<ExprId> {
        let Token { kind, span, .. } = self.take();
        if kind == Kind::Question {
            let accept = self.expression()?;
            self.expect(Kind::Colon)?;
            let reject = self.assignment()?;
            return self.check.conditional(left, accept, reject, span);
        }
        let right = self.assignment()?;
        match kind {
            Kind::Compound(operator) => self.check.compound(operator, left, right, span),
            _ => self.check.assign(left, right, span),
        }
    }

    fn binary(&mut self, lowest: u8) -> Result<ExprId> {
        let mut left = self.unary()?;
        while let Kind::Binary(operator) = self.peek().kind
            && operator.precedence() >= lowest
        {
            let span = self.take().span;
            let right = self.nested(|parser| parser.binary(operator.precedence() + 1))?;
            left = self.check.binary(operator, left, right, span)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<ExprId> {
        let Token { kind, span, .. } = self.peek();
        let operator = match kind {
            Kind::Binary(Operator::Subtract) => Some(UnaryOperator::Negate),
            Kind::Not => Some(UnaryOperator::Not),
            Kind::Complement => Some(UnaryOperator::Complement),
            Kind::Binary(Operator::Add) | Kind::Increment | Kind::Decrement => None,
            _ => return self.postfix(),
        };
        self.take();
        let operand = self.nested(Self::unary)?;
        match kind {
            Kind::Increment => self.check.step(Operator::Add, operand, false, span),
            Kind::Decrement => self.check.step(Operator::Subtract, operand, false, span),
            _ => self.check.unary(operator, operand, span),
        }
    }

    fn postfix(&mut self) -> Result<ExprId> {
        let mut value = self.primary()?;
        loop {
            let span = self.peek().span;
            value = if self.eat(Kind::Dot) {
                self.after_dot(value)?
            } else if self.eat(Kind::LeftBracket) {
                let index = self.expression()?;
                self.expect(Kind::RightBracket)?;
                self.check.index(value, index, span)?
            } else if self.eat(Kind::Increment) {
                self.check.step(Operator::Add, value, true, span)?
            } else if self.eat(Kind::Decrement) {
                self.check.step(Operator::Subtract, value, true, span)?
            } else {
                return Ok(value);
            };
        }
    }

    fn after_dot(&mut self, base: ExprId) -> Result<ExprId> {
        let Token { name, span, .. } = self.expect(Kind::Word)?;
        if self.at(Kind::LeftParen) && &self.check.names[name] == "length" {
            self.take();
            self.expect(Kind::RightParen)?;
            return self.check.length(base, span);
        }
        self.check.field(base, name, span)
    }

    fn primary(&mut self) -> Result<ExprId> {
        match self.peek().kind {
            Kind::Word => self.word(),
            Kind::Number => self.number(),
            Kind::LeftParen => self.parenthesized(),
            _ => Err(self.unexpected("a value")),
        }
    }

    fn parenthesized(&mut self) -> Result<ExprId> {
        self.expect(Kind::LeftParen)?;
        let value = self.expression()?;
        self.expect(Kind::RightParen).map(|_| value)
    }

    fn number(&mut self) -> Result<ExprId> {
        let Token { name, span, .. } = self.take();
        match literal::parse(&self.check.names[name]) {
            Ok((scalar, value)) => Ok(self.check.literal(scalar, value, span)),
            Err(fault) => fail!(self.check.log, span, "`{}` {fault}", &self.check.names[name]),
        }
    }

    fn word(&mut self) -> Result<ExprId> {
        let Token { name, span, .. } = self.peek();
        match self.check.symbol(name) {
            // `texture2D` is a type in Vulkan, but one without a constructor, and a function in old OpenGL.
            Symbol::Keyword(Keyword::Type(Type::Image(image))) if image.kind == ImageKind::Texture => {}
            Symbol::Keyword(Keyword::Type(_)) | Symbol::Type(_) => {
                let ty = self.type_specifier()?;
                let arguments = self.arguments()?;
                return self.check.construct(ty, &arguments, span);
            }
            Symbol::Keyword(Keyword::Bool(value)) => {
                self.take();
                return Ok(self.check.literal(Scalar::Bool, value.into(), span));
            }
            Symbol::Keyword(Keyword::Flag(Flags::NON_UNIFORM)) => {
                self.take();
                let operand = self.parenthesized()?;
                return self.check.non_uniform(operand, span);
            }
            Symbol::Keyword(_) => return Err(self.unexpected("a value")),
            _ => {}
        }
        self.take();
        if !self.at(Kind::LeftParen) {
            return self.check.name(name, span);
        }
        if self.peek_ahead(1).kind == Kind::String && &self.check.names[name] == "debugPrintfEXT" {
            self.position += 2;
            let arguments = self.further_arguments(Arguments::new())?;
            return self.check.debug_print(&arguments, span);
        }
        let arguments = self.arguments()?;
        self.check.call(name, &arguments, span)
    }

    fn arguments(&mut self) -> Result<Arguments> {
        self.expect(Kind::LeftParen)?;
        let mut arguments = Arguments::new();
        if !self.at(Kind::RightParen) && !self.eat_lone_void() {
            arguments.push(self.assignment()?);
        }
        self.further_arguments(arguments)
    }

    fn further_arguments(&mut self, mut arguments: Arguments) -> Result<Arguments> {
        while self.eat(Kind::Comma) {
            self.require_room(arguments.len(), limits::OPERANDS)?;
            arguments.push(self.assignment()?);
        }
        if self.eat(Kind::RightParen) { Ok(arguments) } else { Err(self.unexpected("`,` or `)`")) }
    }

    /// The `void` of `f(void)`.
    pub(super) fn eat_lone_void(&mut self) -> bool {
        self.peek_ahead(1).kind == Kind::RightParen && self.eat_keyword(Keyword::Type(Type::Void))
    }

    /// What follows the `=` of a declaration: an expression, or a list in braces.
    pub(super) fn initializer(&mut self, ty: Type) -> Result<ExprId> {
        let span = self.peek().span;
        if !self.eat(Kind::LeftBrace) {
            return self.assignment();
        }
        let mut parts = Arguments::new();
        while !self.at(Kind::RightBrace) {
            self.require_room(parts.len(), limits::OPERANDS)?;
            let types = &self.check.program.types;
            let part = types.part(ty, (parts.len() as u32).min(types.part_count(ty).saturating_sub(1)));
            parts.push(self.nested(|parser| parser.initializer(part))?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightBrace)?;
        if parts.is_empty() { self.check.zero(ty, span) } else { self.check.aggregate(ty, &parts, span) }
    }
}
