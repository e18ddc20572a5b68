//! Prints diagnostics for people.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use wavescope_core::{Diagnostic, Severity};

use crate::sources::Sources;

/// A standard error that nobody reads must not change the exit status.
pub fn print(diagnostics: &[Diagnostic], sources: &Sources) {
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let _ = write(diagnostics, sources, in_colour, &mut io::stderr().lock());
}

pub fn write(diagnostics: &[Diagnostic], sources: &Sources, in_colour: bool, out: &mut impl Write) -> io::Result<()> {
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    let mut files = HashMap::new();
    diagnostics.iter().try_for_each(|diagnostic| {
        let text = diagnostic.file.as_ref().zip(diagnostic.line).and_then(|(file, line)| {
            files.entry(file).or_insert_with(|| sources.lines(file)).get(line.checked_sub(1)? as usize)
        });
        writeln!(out, "{}", render(diagnostic, text.map(String::as_str), &renderer))
    })
}

/// `text` is that of the diagnostic's line.
fn render(diagnostic: &Diagnostic, text: Option<&str>, renderer: &Renderer) -> String {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(&diagnostic.message);
    let Some(file) = &diagnostic.file else { return renderer.render(&[Group::with_title(title)]) };
    let path = crate::text::printable(file);
    let Some(line) = diagnostic.line else { return renderer.render(&[title.element(Origin::path(path))]) };
    let column = diagnostic.column.unwrap_or(1) as usize;
    let group = match text {
        Some(text) => {
            let mark = AnnotationKind::Primary.span(word_at(text, column));
            title.element(Snippet::source(text).path(path).line_start(line as usize).annotation(mark))
        }
        None => title.element(Origin::path(path).line(line as usize).char_column(column)),
    };
    renderer.render(&[group])
}

/// The bytes of the word that starts at a column.
fn word_at(line: &str, column: usize) -> Range<usize> {
    let start = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(offset, _)| offset);
    let rest = &line[start..];
    start..start + rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
}
