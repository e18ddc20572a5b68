//! A binary pasted as hexadecimal words or bytes, bare or as an array in C.

use spirv::MAGIC_NUMBER;
use wavescope_source::{Diagnostic, Position};

use crate::binary::words_from_bytes;

/// `None` unless the text's first numbers are the magic number.
pub fn bytes_per_number(text: &str) -> Option<usize> {
    let mut numbers = tokens(text).map(number);
    match numbers.next()?? {
        word if word == MAGIC_NUMBER || word == MAGIC_NUMBER.swap_bytes() => Some(4),
        byte => [Some(byte)]
            .into_iter()
            .chain(numbers.take(3))
            .eq(MAGIC_NUMBER.to_le_bytes().map(|byte| Some(byte.into())))
            .then_some(1),
    }
}

pub fn words(file: &str, text: &str, bytes_per_number: usize) -> Result<Vec<u32>, Diagnostic> {
    let mut bytes = Vec::new();
    for token in tokens(text) {
        let number = number(token).filter(|&number| bytes_per_number == 4 || number <= 0xff);
        bytes.extend(&number.ok_or_else(|| not_a_number(file, text, token))?.to_le_bytes()[..bytes_per_number]);
    }
    words_from_bytes(&bytes)
}

/// Those between the first braces, if there are any.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let inside = text.split_once('{').map_or(text, |(_, rest)| rest.split_once('}').map_or(rest, |(inside, _)| inside));
    let code = inside.lines().filter_map(|line| line.split("//").next());
    code.flat_map(|line| line.split([',', ' ', '\t'])).filter(|token| !token.is_empty())
}

fn number(token: &str) -> Option<u32> {
    let digits = token.strip_prefix("0x").or(token.strip_prefix("0X")).unwrap_or(token);
    u32::from_str_radix(digits.trim_end_matches(['u', 'U']), 16).ok()
}

/// `token` is a part of `text`.
fn not_a_number(file: &str, text: &str, token: &str) -> Diagnostic {
    let [line, column] = super::tokens::position(text, token.as_ptr().addr() - text.as_ptr().addr());
    let shown: String = token.chars().take(24).collect();
    Diagnostic::error(format!("`{shown}` is not a hexadecimal number of the size of the first")).at(Position {
        file: file.into(),
        line,
        column,
    })
}
