//! A shader: its code, and what that code refers to.

use wavescope_source::{Binding, Diagnostic, Position, Stage};

use crate::{Body, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// An index into `Shader::files`.
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub stage: Stage,
    pub body: Body,
    /// Every declared binding, once, in any order. The back end fills in the offsets.
    pub bindings: Vec<Binding>,
    /// The size in bytes of each local array.
    pub locals: Vec<u32>,
    pub scratch_bytes: u32,
    pub shared_bytes: u32,
    pub constant_data: Vec<u32>,
    pub workgroup_size: [u32; 3],
    /// 32-bit arithmetic must keep denormals.
    pub keeps_denormals: bool,
    pub files: Vec<String>,
    pub positions: Vec<SourcePosition>,
    /// What was taken for granted because the source does not say.
    pub assumptions: Vec<String>,
}

impl Shader {
    pub fn new(stage: Stage) -> Self {
        Shader {
            stage,
            body: Body::default(),
            bindings: Vec::new(),
            locals: Vec::new(),
            scratch_bytes: 0,
            shared_bytes: 0,
            constant_data: Vec::new(),
            workgroup_size: [1; 3],
            keeps_denormals: false,
            files: Vec::new(),
            positions: Vec::new(),
            assumptions: Vec::new(),
        }
    }

    /// An error at the source position of `origin`, if it has one.
    pub fn error(&self, origin: Origin, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(message);
        let Some(&SourcePosition { file, line, column }) = self.positions.get(origin.0 as usize) else { return error };
        error.at(Position { file: self.files[file as usize].clone(), line, column })
    }
}
