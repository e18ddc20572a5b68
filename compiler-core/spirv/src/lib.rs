//! Reads SPIR-V and translates it to Wavescope's IR.

use wavescope_ir::Shader;
use wavescope_source::{Diagnostic, Stage};

/// Which shader of a module to translate, and how to specialise it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The entry point's name. Without one, the first entry point of `stage` is taken.
    pub entry_point: Option<String>,
    pub stage: Option<Stage>,
    /// Values by `SpecId`.
    pub specialisation: Vec<(u32, SpecValue)>,
}

/// The value of a specialisation constant, which is converted to the constant's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpecValue {
    Integer(i64),
    Float(f64),
}

/// The words of a binary of either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Diagnostic> {
    let (words, []) = bytes.as_chunks() else {
        return Err(Diagnostic::error(format!(
            "the SPIR-V binary is cut short: {} bytes are not whole words",
            bytes.len()
        )));
    };
    let big_endian = bytes.starts_with(&spirv::MAGIC_NUMBER.to_be_bytes());
    Ok(words.iter().map(|&word| if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) }).collect())
}

pub fn translate(_words: &[u32], _options: &Options) -> Result<Shader, Diagnostic> {
    Err(Diagnostic::error("SPIR-V translation is not connected yet"))
}
