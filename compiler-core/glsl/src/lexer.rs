//! Splits one file into tokens, on demand. It never fails: what is no token becomes `Kind::Invalid`, which is an
//! error only if it reaches the parser.

use std::borrow::Cow;

use crate::limits;
use crate::log::Span;
use crate::names::Names;
use crate::token::{Kind, Operator, Token};

pub struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    /// Where column 1 would be if each character of the line so far took one byte.
    line_start: usize,
    first_on_line: bool,
    pub line: u32,
    pub file: u16,
    /// What `__FILE__` gives. Only `#line` changes it.
    pub source_number: u32,
}

/// Drops a byte-order mark and joins lines that end in a backslash. The line breaks that go are put back after the
/// joined line, so that later lines keep their numbers.
pub fn join_lines(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let mut joined = String::with_capacity(text.len());
    let mut breaks = 1;
    for line in text.lines().flat_map(|line| line.split('\r')) {
        if let Some(start) = line.strip_suffix('\\') {
            joined.push_str(start);
            breaks += 1;
        } else {
            joined.push_str(line);
            joined.extend(std::iter::repeat_n('\n', breaks));
            breaks = 1;
        }
    }
    Cow::Owned(joined)
}

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, file: u16) -> Self {
        Lexer { text, offset: 0, line_start: 0, first_on_line: true, line: 1, file, source_number: 0 }
    }

    #[inline]
    pub fn next(&mut self, names: &mut Names) -> Token {
        self.skip_blanks();
        while self.at_line_break() {
            self.break_line();
            self.first_on_line = true;
            self.skip_blanks();
        }
        self.token(names)
    }

    /// The next token of a directive, or `Kind::End` at the end of its line.
    pub fn next_in_line(&mut self, names: &mut Names) -> Token {
        self.skip_blanks();
        if self.at_line_break() { Token::new(Kind::End, self.span()) } else { self.token(names) }
    }

    /// Takes the rest of the line as plain text.
    pub fn rest_of_line(&mut self) -> &'a str {
        self.skip_blanks();
        let start = self.offset;
        loop {
            let end = self.offset;
            self.skip_blanks();
            if self.at_line_break() || self.offset == self.text.len() {
                return &self.text[start..end];
            }
            // A comment that is still here is never closed, so it takes all that is left.
            let rest = self.rest();
            self.offset += if rest.starts_with(b"/*") { rest.len() } else { 1 };
        }
    }

    /// Passes over lines that a conditional leaves out, up to the next directive or the end.
    pub fn skip_to_directive(&mut self) {
        loop {
            self.rest_of_line();
            if !self.at_line_break() {
                return;
            }
            self.break_line();
            self.skip_blanks();
            if self.peek(0) == b'#' {
                self.first_on_line = true;
                return;
            }
        }
    }

    /// Whether `(` follows with no space, which makes a macro take parameters.
    pub fn touches_parenthesis(&self) -> bool {
        self.peek(0) == b'('
    }

    fn span(&self) -> Span {
        let column = u16::try_from(self.offset - self.line_start + 1).unwrap_or(u16::MAX);
        Span { line: self.line, column, file: self.file }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.offset + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    fn at_line_break(&self) -> bool {
        matches!(self.peek(0), b'\n' | b'\r')
    }

    fn break_line(&mut self) {
        self.offset += if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        self.line = self.line.wrapping_add(1);
        self.line_start = self.offset;
    }

    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | 0x0b | 0x0c => self.offset += 1,
                b'/' | 0xc2 if self.skip_rare_blank() => {}
                _ => return,
            }
        }
    }

    /// Skips a comment, or the no-break space that text copied from a web page has.
    fn skip_rare_blank(&mut self) -> bool {
        match self.rest() {
            [b'/', b'/', ..] => {
                self.offset += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
            }
            [b'/', b'*', comment @ ..] => {
                let mut slashes = memchr::memchr_iter(b'/', comment);
                let Some(last) = slashes.find(|&at| at > 0 && comment[at - 1] == b'*') else { return false };
                self.advance(last + 3);
            }
            [0xc2, 0xa0, ..] => self.advance(2),
            _ => return false,
        }
        true
    }

    /// Moves over text that may hold line breaks and characters of several bytes.
    fn advance(&mut self, bytes: usize) {
        let end = self.offset + bytes;
        while let Some(at) = memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.offset..end]) {
            self.offset += at;
            self.break_line();
        }
        self.line_start += end - self.offset - self.text[self.offset..end].chars().count();
        self.offset = end;
    }

    #[inline]
    fn token(&mut self, names: &mut Names) -> Token {
        let span = self.span();
        let first_on_line = std::mem::take(&mut self.first_on_line);
        let rest = self.rest();
        let (kind, length) = match rest {
            [] => return Token::new(Kind::End, span),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                (Kind::Word, rest.iter().position(|&byte| !IS_WORD_BYTE[usize::from(byte)]).unwrap_or(rest.len()))
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            _ => {
                let Some((kind, length)) = punctuation(rest, first_on_line) else { return self.rare_token(names) };
                self.offset += length;
                return Token::new(kind, span);
            }
        };
        if length > limits::TOKEN_BYTES {
            return self.invalid(length, &format!("a word of more than {} characters", limits::TOKEN_BYTES), names);
        }
        let name = names.intern(&self.text[self.offset..self.offset + length]);
        self.offset += length;
        Token { name, ..Token::new(kind, span) }
    }

    #[cold]
    fn rare_token(&mut self, names: &mut Names) -> Token {
        let rest = &self.text[self.offset..];
        if rest.starts_with("/*") {
            return self.invalid(rest.len(), "a comment that is never closed", names);
        }
        if let Some(quoted) = rest.strip_prefix('"') {
            let mut escaped = false;
            let length = quoted.find(|c| {
                let ends = c == '\n' || c == '\r' || (c == '"' && !escaped);
                escaped = c == '\\' && !escaped;
                ends
            });
            let length = length.unwrap_or(quoted.len());
            if !quoted[length..].starts_with('"') {
                return self.invalid(length + 1, "a string that is never closed", names);
            }
            let token = Token { name: names.intern(&quoted[..length]), ..Token::new(Kind::String, self.span()) };
            self.advance(length + 2);
            return token;
        }
        let character = rest.chars().next().unwrap_or_default();
        let description = format!("the character `{}` (U+{:04X})", character.escape_debug(), u32::from(character));
        self.invalid(character.len_utf8(), &description, names)
    }

    fn invalid(&mut self, length: usize, description: &str, names: &mut Names) -> Token {
        let token = Token { name: names.intern(description), ..Token::new(Kind::Invalid, self.span()) };
        self.advance(length);
        token
    }
}

/// The extent of a number with its suffix. Whether it is well formed is decided when its value is needed.
fn number_length(text: &[u8]) -> usize {
    let hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
    let mut takes_point = !hexadecimal;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => {}
            b'.' if takes_point => takes_point = false,
            b'+' | b'-' if !hexadecimal && matches!(text[at - 1], b'e' | b'E') => {}
            _ if IS_WORD_BYTE[usize::from(byte)] => takes_point = false,
            _ => return at,
        }
    }
    text.len()
}

#[inline]
fn punctuation(text: &[u8], first_on_line: bool) -> Option<(Kind, usize)> {
    use Operator::*;
    let arithmetic = |operator, length: usize| match text.get(length) {
        Some(b'=') => (Kind::Compound(operator), length + 1),
        _ => (Kind::Binary(operator), length),
    };
    Some(match (text[0], text.get(1)) {
        (b'(', _) => (Kind::LeftParen, 1),
        (b')', _) => (Kind::RightParen, 1),
        (b'[', _) => (Kind::LeftBracket, 1),
        (b']', _) => (Kind::RightBracket, 1),
        (b'{', _) => (Kind::LeftBrace, 1),
        (b'}', _) => (Kind::RightBrace, 1),
        (b';', _) => (Kind::Semicolon, 1),
        (b',', _) => (Kind::Comma, 1),
        (b'.', _) => (Kind::Dot, 1),
        (b'?', _) => (Kind::Question, 1),
        (b':', _) => (Kind::Colon, 1),
        (b'~', _) => (Kind::Complement, 1),
        (b'=', Some(b'=')) => (Kind::Binary(Equal), 2),
        (b'=', _) => (Kind::Assign, 1),
        (b'!', Some(b'=')) => (Kind::Binary(NotEqual), 2),
        (b'!', _) => (Kind::Not, 1),
        (b'+', Some(b'+')) => (Kind::Increment, 2),
        (b'+', _) => arithmetic(Add, 1),
        (b'-', Some(b'-')) => (Kind::Decrement, 2),
        (b'-', _) => arithmetic(Subtract, 1),
        (b'*', _) => arithmetic(Multiply, 1),
        (b'/', Some(b'*')) => return None,
        (b'/', _) => arithmetic(Divide, 1),
        (b'%', _) => arithmetic(Remainder, 1),
        (b'<', Some(b'<')) => arithmetic(ShiftLeft, 2),
        (b'<', Some(b'=')) => (Kind::Binary(LessEqual), 2),
        (b'<', _) => (Kind::Binary(Less), 1),
        (b'>', Some(b'>')) => arithmetic(ShiftRight, 2),
        (b'>', Some(b'=')) => (Kind::Binary(GreaterEqual), 2),
        (b'>', _) => (Kind::Binary(Greater), 1),
        (b'&', Some(b'&')) => (Kind::Binary(And), 2),
        (b'&', _) => arithmetic(BitAnd, 1),
        (b'^', Some(b'^')) => (Kind::Binary(Xor), 2),
        (b'^', _) => arithmetic(BitXor, 1),
        (b'|', Some(b'|')) => (Kind::Binary(Or), 2),
        (b'|', _) => arithmetic(BitOr, 1),
        (b'#', _) if first_on_line => (Kind::Directive, 1),
        (b'#', Some(b'#')) => (Kind::Paste, 2),
        (b'#', _) => (Kind::Hash, 1),
        _ => return None,
    })
}
