//! Reads raw counter values from CSV: either `name,value` rows, or a row of names and then a row for each sample.

use std::collections::HashMap;
use std::sync::Arc;

use wavescope_source::Diagnostic;

use crate::formula::device_constant;
use crate::names::Names;
use crate::reading::Source;
use crate::rows::{self, Row};
use crate::text::quoted;

/// One measurement. It holds device constants as it does counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// The first cell of its row, if that is no number.
    pub label: Option<String>,
    /// The place in `cells` of each name. All samples of a table share it.
    columns: Arc<HashMap<String, usize>>,
    cells: Vec<Option<u64>>,
    /// Values that were given one by one, which come before the cells.
    named: HashMap<String, u64>,
}

impl Sample {
    /// A number in place of a name is looked up in `names`.
    pub fn parse_csv(text: &str, names: &Names) -> Result<Vec<Sample>, Diagnostic> {
        let rows = rows::parse(text)?;
        let (first, rest) = rows.split_first().ok_or_else(|| Diagnostic::error("the file holds no values"))?;
        let is_pair = first.cells.len() == 2;
        if is_pair && ["value", "count", "result"].contains(&first.cells[1].to_ascii_lowercase().as_str()) {
            Ok(vec![pairs(rest, names)?])
        } else if is_pair && first.cells[1].starts_with(|letter: char| !letter.is_alphabetic()) {
            Ok(vec![pairs(&rows, names)?])
        } else if rest.is_empty() {
            Err(first.error("no row of values follows this row of names".into()))
        } else {
            table(first, rest, names)
        }
    }

    /// Gives the value that an earlier call gave the name.
    pub fn set(&mut self, name: &str, value: u64) -> Option<u64> {
        self.named.insert(key(name), value)
    }
}

impl Source for Sample {
    fn counter(&self, name: &str) -> Result<u64, String> {
        let key = key(name);
        let value = self.named.get(&key).copied().or_else(|| self.cells[*self.columns.get(&key)?]);
        value.ok_or_else(|| format!("no value is given for {name}"))
    }

    fn constant(&self, name: &str) -> Result<u64, String> {
        self.counter(name)
    }
}

/// The one spelling under which a name is stored.
fn key(name: &str) -> String {
    device_constant(name).unwrap_or(name).to_ascii_uppercase()
}

fn pairs(rows: &[Row], names: &Names) -> Result<Sample, Diagnostic> {
    let mut sample = Sample::default();
    for row in rows {
        let name = names.resolve(&row.cells[0]);
        if count(row, name, &row.cells[1])?.and_then(|value| sample.set(name, value)).is_some() {
            return Err(row.error(format!("{} has a value already", quoted(name))));
        }
    }
    Ok(sample)
}

fn table(header: &Row, rows: &[Row], names: &Names) -> Result<Vec<Sample>, Diagnostic> {
    let mut columns = HashMap::new();
    for (column, name) in header.cells.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if columns.insert(key(names.resolve(name)), column).is_some() {
            return Err(header.error(format!("{} names two columns", quoted(name))));
        }
    }
    let columns = Arc::new(columns);
    let sample = |row: &Row| {
        let label = Some(&row.cells[0]).filter(|first| is_label(first)).map(String::from);
        let cells = header.cells.iter().zip(&row.cells).enumerate().map(|(column, (name, cell))| {
            if column == 0 && label.is_some() { Ok(None) } else { count(row, name, cell) }
        });
        Ok(Sample { cells: cells.collect::<Result<_, _>>()?, label, columns: columns.clone(), named: HashMap::new() })
    };
    // Among rows that start with a value, `#12,34` is such a row, commented out.
    let starts_with_values = rows.iter().any(|row| row.cells[0].parse::<f64>().is_ok_and(f64::is_finite));
    rows.iter().filter(|row| !(starts_with_values && row.cells[0].starts_with('#'))).map(sample).collect()
}

/// What starts as a number does is a value, so that a mistyped one is reported.
fn is_label(cell: &str) -> bool {
    cell.starts_with(|first: char| !first.is_numeric() && !"+-.".contains(first))
}

/// An empty cell is a value that was not measured. Spreadsheets write whole numbers as `12.0` and `1.2E+9` too.
fn count(row: &Row, name: &str, cell: &str) -> Result<Option<u64>, Diagnostic> {
    let is_whole = |value: &f64| value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(value);
    let value = cell.parse().ok().or_else(|| cell.parse().ok().filter(is_whole).map(|value| value as u64));
    if value.is_none() && !cell.is_empty() {
        let (cell, name) = (quoted(cell), quoted(name));
        return Err(row.error(format!("the value {cell} of {name} is not a whole number from 0 to 2^64 - 1")));
    }
    Ok(value)
}
