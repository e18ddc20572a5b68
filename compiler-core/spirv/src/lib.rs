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
mod term;
mod text;
mod translate;
mod types;

use wavescope_ir::Shader;
use wavescope_source::{Diagnostic, Stage};

pub use crate::binary::words_from_bytes;
use crate::module::Module;
use crate::text::SourceMap;
pub use crate::text::{assemble, disassemble, is_assembly, words_from_hex};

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

/// The IR of one entry point.
pub fn translate(words: &[u32], options: &Options) -> Result<Shader, Diagnostic> {
    translate::translate(Module::scan(words, None, options)?, options)
}

/// A module that was read from assembly text.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub words: Vec<u32>,
    source: SourceMap,
}

impl Assembly {
    /// As [`translate`], but errors point into the text, and so do source positions unless it names other ones.
    pub fn translate(&self, options: &Options) -> Result<Shader, Diagnostic> {
        translate::translate(Module::scan(&self.words, Some(&self.source), options)?, options)
    }
}
