//! Pieces of a file that know their place, so that every error can name its line and token.

use wavescope_source::Diagnostic;

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub line: u32,
    /// The whole line, of which `text` is a part.
    whole: &'a str,
}

/// The lines of a file without the space around them, leaving out comments and those that are empty.
pub fn lines(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let all = (1..).zip(split_lines(text)).map(|(line, whole)| Piece { text: whole.trim(), line, whole });
    all.filter(|piece| !piece.text.is_empty() && !piece.text.starts_with('#'))
}

/// A line ends in a line feed, a carriage return or both.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

impl<'a> Piece<'a> {
    /// `text` is a slice of this piece.
    pub fn part(self, text: &'a str) -> Self {
        Piece { text: text.trim(), ..self }
    }

    pub fn without_comment(self) -> Self {
        self.split_once('#').map_or(self, |(before, _)| before)
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text.split_once(separator).map(|(before, after)| (self.part(before), self.part(after)))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let before = &self.whole[..self.text.as_ptr().addr() - self.whole.as_ptr().addr()];
        let column = Some(before.chars().count() as u32 + 1);
        Diagnostic { line: Some(self.line), column, ..Diagnostic::error(message) }
    }

    /// An error whose message starts with the piece.
    pub fn is_wrong(self, predicate: &str) -> Diagnostic {
        self.error(format!("{} {predicate}", quoted(self.text)))
    }
}

pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    text.char_indices().nth(LONGEST).map_or_else(|| format!("`{text}`"), |(end, _)| format!("`{}…`", &text[..end]))
}

/// Reads `3..7`, which includes both ends, or a single number.
pub fn range(text: &str) -> Option<std::ops::Range<usize>> {
    let number = |digits: &str| digits.parse::<u16>().ok().map(usize::from);
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Some(number(first)?..number(last)? + 1).filter(|range| !range.is_empty())
}
