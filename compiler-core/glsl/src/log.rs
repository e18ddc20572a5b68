//! Source positions, and the log of everything that the user is told.

use wavescope_source::{Diagnostic, Position};

use crate::limits;

/// Where a token starts. Line 0 marks code that the user did not write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub line: u32,
    pub column: u16,
    pub file: u16,
}

/// Proof that an error is in the log.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Result<T> = std::result::Result<T, Reported>;

#[derive(Default)]
pub struct Log {
    /// The names that `Span::file` indexes.
    pub files: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub assumptions: Vec<String>,
    pub includes: Vec<(String, Position)>,
    errors: usize,
}

/// Logs a formatted error and returns from the function.
macro_rules! fail {
    ($log:expr, $span:expr, $($message:tt)+) => {{
        let message = format!($($message)+);
        return Err($log.error($span, message));
    }};
}
pub(crate) use fail;

impl Log {
    #[cold]
    pub fn error(&mut self, span: Span, message: String) -> Reported {
        if !self.is_full() {
            let error = Diagnostic::error(message).at(self.position(span));
            if self.diagnostics.last() != Some(&error) {
                self.diagnostics.push(error);
            }
        }
        self.errors += 1;
        Reported
    }

    #[cold]
    pub fn warning(&mut self, span: Span, message: String) {
        if self.diagnostics.len() < limits::DIAGNOSTICS {
            self.diagnostics.push(Diagnostic::warning(message).at(self.position(span)));
        }
    }

    /// Records an assumption once. There are only a few distinct ones.
    #[cold]
    pub fn assume(&mut self, assumption: &str) {
        if !self.assumptions.iter().any(|known| known == assumption) {
            self.assumptions.push(assumption.to_owned());
        }
    }

    /// Fails if any error has been logged.
    pub fn status(&self) -> Result<()> {
        if self.errors == 0 { Ok(()) } else { Err(Reported) }
    }

    /// Whether further errors would go unreported, so that work can stop.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    /// An error after which no other is worth reporting.
    #[cold]
    pub fn fatal(&mut self, span: Span, message: String) -> Reported {
        self.error(span, message);
        self.errors = limits::DIAGNOSTICS;
        Reported
    }

    fn position(&self, span: Span) -> Position {
        let file = self.files[usize::from(span.file)].clone();
        Position { file, line: span.line.max(1), column: span.column.max(1).into() }
    }
}
