//! Splits the operands of an instruction, in LLVM's syntax, into pieces to colour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    VectorRegister,
    ScalarRegister,
    Number,
    Other,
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

/// An instruction's mnemonic, and the rest of its text.
pub fn split_mnemonic(text: &str) -> (&str, &str) {
    text.split_at(text.find(' ').unwrap_or(text.len()))
}

/// The register operands of an instruction, each once.
pub fn registers(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for (token, piece) in tokens(split_mnemonic(text).1) {
        if matches!(token, Token::VectorRegister | Token::ScalarRegister) && !found.contains(&piece) {
            found.push(piece);
        }
    }
    found
}

/// The names of the dwords that a register operand covers.
pub fn dwords(operand: &str) -> Vec<String> {
    let range = operand.strip_suffix(']').and_then(|rest| {
        let (file, (first, last)) =
            rest.split_once('[').and_then(|(file, range)| Some((file, range.split_once(':')?)))?;
        Some((first.parse::<u32>().ok()?..=last.parse().ok()?).map(|index| format!("{file}{index}")).collect())
    });
    range.unwrap_or_else(|| match operand {
        "vcc" | "exec" => vec![format!("{operand}_lo"), format!("{operand}_hi")],
        _ => vec![operand.trim_end_matches(".l").trim_end_matches(".h").to_owned()],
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
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn pieces(operands: &str, kind: Token) -> Vec<&str> {
        tokens(operands).filter(|(token, _)| *token == kind).map(|(_, piece)| piece).collect()
    }

    #[wasm_bindgen_test]
    fn tells_registers_from_numbers_and_modifiers() {
        let operands = "v[0:3], -|v12|, s[4:11], vcc_lo, 0x3f80, 0.5 attr0.x slc offset:16";
        assert_eq!(pieces(operands, Token::VectorRegister), ["v[0:3]", "v12"]);
        assert_eq!(pieces(operands, Token::ScalarRegister), ["s[4:11]", "vcc_lo"]);
        assert_eq!(pieces(operands, Token::Number), ["0x3f80", "0.5", "16"]);
    }

    #[wasm_bindgen_test]
    fn an_operand_covers_its_dwords() {
        let covered: Vec<_> = registers("v_op v[9:10], vcc, v3.h, v3.h, 4").into_iter().map(dwords).collect();
        assert_eq!(covered, [&["v9", "v10"][..], &["vcc_lo", "vcc_hi"], &["v3"]]);
    }

    #[wasm_bindgen_test]
    fn loses_no_text() {
        for operands in ["", "v[0:", "[v1, v2] é s", "vmcnt(0) & lgkmcnt(1)"] {
            assert_eq!(tokens(operands).map(|(_, piece)| piece).collect::<String>(), operands);
        }
    }
}
