//! Finds the registers in the text of an instruction.

pub use wavescope_html::syntax::{Token, split_mnemonic, tokens, unit_class};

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

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn an_operand_covers_its_dwords() {
        let covered: Vec<_> = registers("v_op v[9:10], vcc, v3.h, v3.h, 4").into_iter().map(dwords).collect();
        assert_eq!(covered, [&["v9", "v10"][..], &["vcc_lo", "vcc_hi"], &["v3"]]);
    }
}
