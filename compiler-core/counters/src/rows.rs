//! Reads CSV into rows of equal length that know their lines, without comments, empty rows and empty last columns.

use csv::{ReaderBuilder, StringRecord, Trim};
use wavescope_source::Diagnostic;

const MOST_LINES: usize = 1 << 18;
const MOST_CELLS: usize = 1 << 23;

pub struct Row {
    pub cells: StringRecord,
    line: u32,
}

impl Row {
    pub fn error(&self, message: String) -> Diagnostic {
        Diagnostic { line: Some(self.line), ..Diagnostic::error(message) }
    }
}

pub fn parse(text: &str) -> Result<Vec<Row>, Diagnostic> {
    let mut rows = records(&without_comments(text)?)?;
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    let Some(first) = rows.first() else { return Ok(rows) };
    if first.cells.iter().any(|cell| cell.contains([';', '\t'])) {
        return Err(first.error("commas must separate the cells, not semicolons or tabs".into()));
    }
    let expected = first.cells.len();
    if let Some(row) = rows.iter().find(|row| row.cells.len() != expected) {
        return Err(row.error(format!("this row has {} cells, but the first has {expected}", row.cells.len())));
    }
    let last_used = (0..expected).rfind(|&column| rows.iter().any(|row| !row.cells[column].is_empty()));
    rows.iter_mut().for_each(|row| row.cells.truncate(last_used.map_or(0, |column| column + 1)));
    Ok(rows)
}

/// Every line stays in its place and ends in a line feed. One that holds nothing becomes a space, since the reader
/// would count an empty line to the row that follows it.
fn without_comments(text: &str) -> Result<String, Diagnostic> {
    let lines = || crate::text::split_lines(text);
    if lines().count() > MOST_LINES || text.matches(',').count() > MOST_CELLS {
        return Err(Diagnostic::error(format!(
            "the file is past the limit of {MOST_LINES} lines or {MOST_CELLS} cells"
        )));
    }
    Ok(lines().flat_map(|line| [if line.is_empty() || is_comment(line) { " " } else { line }, "\n"]).collect())
}

/// A first cell such as `#` or `#12` is a column's name or a label.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| !rest.trim_start_matches(char::is_numeric).starts_with(','))
}

fn records(text: &str) -> Result<Vec<Row>, Diagnostic> {
    let reader = ReaderBuilder::new().has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes());
    let row = |cells: StringRecord| Row { line: cells.position().map_or(1, |start| start.line() as u32), cells };
    reader.into_records().map(|record| record.map(row).map_err(|error| Diagnostic::error(error.to_string()))).collect()
}
