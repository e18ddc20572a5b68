//! The integer expressions of `#if`, `#elif` and `#line`. A name that is no macro counts as 0.

use super::Preprocessor;
use crate::constant::{self, Bits};
use crate::lexer::Lexer;
use crate::log::{Log, Result, fail};
use crate::names::Names;
use crate::token::{Kind, Operator, Token};
use crate::types::Scalar;
use crate::{limits, literal};

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, lexer: &mut Lexer) -> Result<bool> {
        let tokens = self.expanded_line(lexer)?;
        let (value, rest) = self.evaluate(&tokens)?;
        if rest[0].kind != Kind::End {
            fail!(self.log, rest[0].span, "expected an operator, found {}", rest[0].describe(&self.names));
        }
        Ok(value != 0)
    }

    /// The value of the expression that starts `tokens`, and the tokens after it. The last token is `Kind::End`.
    pub(super) fn evaluate<'t>(&mut self, tokens: &'t [Token]) -> Result<(i64, &'t [Token])> {
        let mut evaluator = Evaluator { tokens, names: &self.names, log: self.log };
        Ok((evaluator.binary(1, 0, true)?, evaluator.tokens))
    }
}

struct Evaluator<'a, 't> {
    tokens: &'t [Token],
    names: &'a Names,
    log: &'a mut Log,
}

impl Evaluator<'_, '_> {
    fn take(&mut self) -> Token {
        let token = self.tokens[0];
        if token.kind != Kind::End {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    /// `matters` is false in an operand that `&&` or `||` passes over, where dividing by zero is no error.
    fn binary(&mut self, lowest: u8, depth: u32, matters: bool) -> Result<i64> {
        let mut left = self.unary(depth, matters)?;
        while let Kind::Binary(operator) = self.tokens[0].kind
            && operator.precedence() >= lowest
        {
            let span = self.take().span;
            let settled = (operator == Operator::And && left == 0) || (operator == Operator::Or && left != 0);
            let right = self.binary(operator.precedence() + 1, depth + 1, matters && !settled)?;
            left = match operator {
                Operator::And => i64::from(left != 0 && right != 0),
                Operator::Or => i64::from(left != 0 || right != 0),
                Operator::Xor => i64::from((left != 0) != (right != 0)),
                Operator::Divide | Operator::Remainder if right == 0 && matters => {
                    fail!(self.log, span, "this condition divides by zero")
                }
                _ => constant::binary(operator, Scalar::I64, Bits(left as u64), Bits(right as u64)).signed(),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32, matters: bool) -> Result<i64> {
        let token = self.take();
        if depth >= limits::NESTING {
            fail!(self.log, token.span, "this condition nests more than {} deep", limits::NESTING);
        }
        Ok(match token.kind {
            Kind::Word => 0,
            Kind::Number => match literal::parse(&self.names[token.name]) {
                Ok((scalar, value)) if scalar.is_integer() => value.signed(),
                _ => fail!(
                    self.log,
                    token.span,
                    "the preprocessor takes only integers, not `{}`",
                    &self.names[token.name]
                ),
            },
            Kind::Binary(Operator::Add) => self.unary(depth + 1, matters)?,
            Kind::Binary(Operator::Subtract) => self.unary(depth + 1, matters)?.wrapping_neg(),
            Kind::Complement => !self.unary(depth + 1, matters)?,
            Kind::Not => i64::from(self.unary(depth + 1, matters)? == 0),
            Kind::LeftParen => {
                let value = self.binary(1, depth + 1, matters)?;
                if self.take().kind != Kind::RightParen {
                    fail!(self.log, token.span, "this `(` has no `)`");
                }
                value
            }
            _ => fail!(self.log, token.span, "expected a value, found {}", token.describe(self.names)),
        })
    }
}
