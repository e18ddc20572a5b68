//! Prints diagnostics for people.

use std::collections::{BTreeSet, HashMap};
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
    let lines = quoted_lines(diagnostics, sources);
    diagnostics.iter().try_for_each(|diagnostic| {
        let text = place(diagnostic).and_then(|place| lines.get(&place));
        writeln!(out, "{}", render(diagnostic, text.map(String::as_str), &renderer))
    })
}

/// A file's name, and a line's number in it.
type Place<'a> = (&'a str, u32);

fn place(diagnostic: &Diagnostic) -> Option<Place<'_>> {
    diagnostic.file.as_deref().zip(diagnostic.line.filter(|&line| line > 0))
}

/// Goes through each file once, and keeps only the lines that have a diagnostic.
fn quoted_lines<'a>(diagnostics: &'a [Diagnostic], sources: &Sources) -> HashMap<Place<'a>, String> {
    let places = Vec::from_iter(BTreeSet::from_iter(diagnostics.iter().filter_map(place)));
    let mut quoted = HashMap::new();
    for of_file in places.chunk_by(|one, other| one.0 == other.0) {
        let text = sources.text(of_file[0].0);
        let mut lines = (1..).zip(text.lines());
        for &place in of_file {
            quoted.extend(lines.find(|&(number, _)| number == place.1).map(|(_, line)| (place, line.into())));
        }
    }
    quoted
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
