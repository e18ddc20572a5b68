//! Splits the operands of an instruction, in LLVM's syntax, into pieces to colour, and names their CSS classes.

use wavescope_core::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    VectorRegister,
    ScalarRegister,
    Number,
    Other,
}

impl Token {
    pub fn class(self) -> Option<&'static str> {
        match self {
            Token::VectorRegister => Some("vgpr"),
            Token::ScalarRegister => Some("sgpr"),
            Token::Number => Some("number"),
            Token::Other => None,
        }
    }
}

/// The class of a mnemonic.
pub fn unit_class(unit: Unit) -> &'static str {
    match unit {
        Unit::Valu => "valu",
        Unit::Salu => "salu",
        Unit::Vmem => "vmem",
        Unit::Smem => "smem",
        Unit::Lds => "lds",
        Unit::Export => "export",
        Unit::Branch | Unit::Control => "branch",
        Unit::Wait => "wait",
        Unit::Label => "label",
    }
}

/// An instruction's mnemonic, and the rest of its text.
pub fn split_mnemonic(text: &str) -> (&str, &str) {
    text.split_at(text.find(' ').unwrap_or(text.len()))
}

/// The pieces of `operands`, which together are the whole text.
pub fn tokens(operands: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut rest = operands;
    std::iter::from_fn(move || {
        let (piece, after) = rest.split_at(piece_length(rest)?);
        rest = after;
        Some((classify(piece), piece))
    })
}

fn piece_length(text: &str) -> Option<usize> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let is_word = in_word(text.chars().next()?);
    let length = text.find(|c| in_word(c) != is_word).unwrap_or(text.len());
    let is_range = matches!(&text[..length], "v" | "a" | "s" | "ttmp") && text[length..].starts_with('[');
    Some(if is_range { text.find(']').map_or(text.len(), |end| end + 1) } else { length })
}

fn classify(piece: &str) -> Token {
    let is_numbered = |file: &str| {
        piece.strip_prefix(file).is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit() || c == '['))
    };
    let unhalved = piece.trim_end_matches("_lo").trim_end_matches("_hi");
    if is_numbered("v") || (is_numbered("a") && piece != "a16") {
        Token::VectorRegister
    } else if is_numbered("s") || is_numbered("ttmp") || matches!(unhalved, "vcc" | "exec" | "m0" | "scc" | "null") {
        Token::ScalarRegister
    } else if piece.starts_with(|c: char| c.is_ascii_digit()) {
        Token::Number
    } else {
        Token::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(operands: &str, kind: Token) -> Vec<&str> {
        tokens(operands).filter(|(token, _)| *token == kind).map(|(_, piece)| piece).collect()
    }

    #[test]
    fn tells_registers_from_numbers_and_modifiers() {
        let operands = "v[0:3], -|v12|, s[4:11], vcc_lo, 0x3f80, 0.5 attr0.x slc offset:16";
        assert_eq!(pieces(operands, Token::VectorRegister), ["v[0:3]", "v12"]);
        assert_eq!(pieces(operands, Token::ScalarRegister), ["s[4:11]", "vcc_lo"]);
        assert_eq!(pieces(operands, Token::Number), ["0x3f80", "0.5", "16"]);
    }

    #[test]
    fn loses_no_text() {
        for operands in ["", "v[0:", "[v1, v2] é s", "vmcnt(0) & lgkmcnt(1)"] {
            assert_eq!(tokens(operands).map(|(_, piece)| piece).collect::<String>(), operands);
        }
    }
}
