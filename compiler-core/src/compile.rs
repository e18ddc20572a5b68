//! The way from input bytes to machine code.

use wavescope_glsl::Include;
use wavescope_source::Diagnostic;

use crate::devices::{DEFAULT_TARGET, find_target};
use crate::{Report, Request};

/// Machine words, statistics and register words, not yet printed.
pub struct Compilation {
    files: Vec<String>,
    target: String,
    diagnostics: Vec<Diagnostic>,
}

/// Compiles a request whose files include no others.
pub fn compile(request: &Request) -> Compilation {
    compile_with_includes(request, &|_, _| None)
}

pub fn compile_with_includes(request: &Request, _include: &Include) -> Compilation {
    let name = request.options.target.as_deref().unwrap_or(DEFAULT_TARGET);
    let error = find_target(name).err().unwrap_or_else(|| Diagnostic::error("the back end is not connected yet"));
    let files = request.files.iter().map(|file| file.name.clone()).collect();
    Compilation { files, target: name.into(), diagnostics: vec![error] }
}

impl Compilation {
    pub fn report(&self, compile_us: u32) -> Report {
        let (files, target, diagnostics) = (self.files.clone(), self.target.clone(), self.diagnostics.clone());
        Report { files, target, compile_us, diagnostics, ..Report::default() }
    }
}
