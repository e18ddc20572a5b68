//! A binary pasted as hexadecimal words or bytes, bare or as an array in C.

use spirv::MAGIC_NUMBER;
use wavescope_source::{Diagnostic, Position};

use crate::binary::words_from_bytes;

/// `None` unless the text's first numbers are the magic number.
pub fn words_from_hex(file: &str, text: &str) -> Option<Result<Vec<u32>, Diagnostic>> {
    let start = text.find('{').map_or(0, |brace| brace + 1);
    let tokens = text[start..]
        .lines()
        .flat_map(|line| line.split("//").next())
        .flat_map(|line| line.split_inclusive('}'))
        .flat_map(|piece| piece.split([',', ' ', '\t']))
        .filter(|token| !token.is_empty());
    let lead: Vec<Option<u32>> = tokens.clone().take(4).map(number).collect();
    let magic = MAGIC_NUMBER.to_le_bytes();
    let bytes_each = match *lead {
        [Some(word), ..] if word == MAGIC_NUMBER || word == MAGIC_NUMBER.swap_bytes() => 4,
        _ if lead == magic.map(|byte| Some(byte.into())) => 1,
        _ => return None,
    };
    let mut bytes = Vec::new();
    for token in tokens.take_while(|&token| token != "}") {
        let Some(number) = number(token).filter(|&number| bytes_each == 4 || number <= 0xff) else {
            return Some(Err(not_a_number(file, text, token)));
        };
        bytes.extend_from_slice(&number.to_le_bytes()[..bytes_each]);
        if token.ends_with('}') {
            break;
        }
    }
    Some(words_from_bytes(&bytes))
}

fn number(token: &str) -> Option<u32> {
    let digits = token.strip_prefix("0x").or(token.strip_prefix("0X")).unwrap_or(token);
    u32::from_str_radix(digits.trim_end_matches(['u', 'U', '}']), 16).ok()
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
