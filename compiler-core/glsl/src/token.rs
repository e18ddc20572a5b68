//! The tokens that the lexer, the preprocessor and the parser share.

use crate::log::Span;
use crate::names::{Name, Names};

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// A macro's name that was met inside its own expansion, and so never expands.
    pub frozen: bool,
    /// The spelling, for the kinds that have no fixed one.
    pub name: Name,
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Number,
    /// Text between double quotes.
    String,
    /// An operator of two operands. `+` and `-` also serve as signs.
    Binary(Operator),
    /// An operator followed by `=`.
    Compound(Operator),
    Assign,
    Increment,
    Decrement,
    Not,
    Complement,
    Question,
    Colon,
    Semicolon,
    Comma,
    Dot,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    /// A `#` that starts a line.
    Directive,
    Hash,
    Paste,
    /// Text that is no token. Its name describes it.
    Invalid,
    /// In a macro's body: the parameter of this index.
    Parameter(u8),
    /// Marks where the expansion of the named macro ends.
    EndOfMacro,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}

impl Operator {
    /// Higher binds tighter; the lowest is 1.
    pub fn precedence(self) -> u8 {
        use Operator::*;
        match self {
            Multiply | Divide | Remainder => 11,
            Add | Subtract => 10,
            ShiftLeft | ShiftRight => 9,
            Less | Greater | LessEqual | GreaterEqual => 8,
            Equal | NotEqual => 7,
            BitAnd => 6,
            BitXor => 5,
            BitOr => 4,
            And => 3,
            Xor => 2,
            Or => 1,
        }
    }

    pub fn text(self) -> &'static str {
        ["*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "^^", "||"]
            [self as usize]
    }
}

impl Token {
    pub fn new(kind: Kind, span: Span) -> Self {
        Token { kind, frozen: false, name: Names::NONE, span }
    }

    /// The token as it was written.
    pub fn text(&self, names: &Names) -> String {
        let text = match self.kind {
            Kind::String => return format!("\"{}\"", &names[self.name]),
            Kind::Compound(operator) => return format!("{}=", operator.text()),
            Kind::Binary(operator) => operator.text(),
            Kind::Assign => "=",
            Kind::Increment => "++",
            Kind::Decrement => "--",
            Kind::Not => "!",
            Kind::Complement => "~",
            Kind::Question => "?",
            Kind::Colon => ":",
            Kind::Semicolon => ";",
            Kind::Comma => ",",
            Kind::Dot => ".",
            Kind::LeftParen => "(",
            Kind::RightParen => ")",
            Kind::LeftBracket => "[",
            Kind::RightBracket => "]",
            Kind::LeftBrace => "{",
            Kind::RightBrace => "}",
            Kind::Directive | Kind::Hash => "#",
            Kind::Paste => "##",
            Kind::Word | Kind::Number | Kind::Invalid | Kind::Parameter(_) | Kind::EndOfMacro | Kind::End => {
                &names[self.name]
            }
        };
        text.to_owned()
    }

    /// The token as the object of "found ..." in a message.
    pub fn describe(&self, names: &Names) -> String {
        match self.kind {
            Kind::End => "nothing more".to_owned(),
            Kind::Invalid => self.text(names),
            _ => format!("`{}`", self.text(names)),
        }
    }
}
