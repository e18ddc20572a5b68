//! Reads SPIR-V and translates it to Wavescope's IR.
//!
//! One quick scan (`module`) finds the functions, blocks and decorations. `translate` then walks the entry point in
//! the order of its structured control flow, inlining calls and splitting every value into scalars. Nothing is
//! trusted: each operand is checked where it is used, so the IR is well formed whatever the input.

mod binary;
mod entry_point;
mod error;
mod invariance;
mod limits;
mod math;
mod module;
mod outline;
mod term;
mod text;
mod translate;
mod types;

use std::str::FromStr;

use wavescope_ir::Shader;
use wavescope_source::{Diagnostic, Stage};

pub use crate::binary::words_from_bytes;
use crate::module::Module;
pub use crate::outline::outline;
use crate::text::Number;

pub use crate::text::{TextModule, disassemble, is_text};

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

impl FromStr for SpecValue {
    type Err = Diagnostic;

    /// Reads `true`, `false`, an integer in decimal or hexadecimal, or a float.
    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let truth = text.parse::<bool>().ok().map(i64::from);
        let integer = truth.or_else(|| Number::Integer { bits: 64, signed: true }.parse(text).map(|bits| bits as i64));
        let value = integer.map(SpecValue::Integer).or_else(|| text.parse().ok().map(SpecValue::Float));
        value.ok_or_else(|| Diagnostic::error(format!("`{text}` is neither a number, nor true or false")))
    }
}

/// The IR of one entry point.
pub fn translate(words: &[u32], options: &Options) -> Result<Shader, Diagnostic> {
    translate::translate(Module::scan(words, None, options)?, options)
}
