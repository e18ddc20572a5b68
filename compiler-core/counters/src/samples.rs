//! Reads raw counter values from CSV: either `name,value` rows, or a row of names and then a row for each sample.

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord, Trim};
use wavescope_source::Diagnostic;

use crate::formula::device_constant;
use crate::names::Names;
use crate::reading::Source;
use crate::text::quoted;

/// One measurement. It holds device constants as it does counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// The first cell of its row, if that is no number.
    pub label: Option<String>,
    /// By name in upper case.
    values: HashMap<String, u64>,
}

impl Sample {
    /// A number in place of a name is looked up in `names`.
    pub fn parse_csv(text: &str, names: &Names) -> Result<Vec<Sample>, Diagnostic> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).trim(Trim::All).comment(Some(b'#'));
        let rows: Result<Vec<StringRecord>, _> = builder.from_reader(text.as_bytes()).into_records().collect();
        let mut rows = rows.map_err(|error| Diagnostic::error(error.to_string()))?;
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let table = Table { text, names };
        let (first, rest) = rows.split_first().ok_or_else(|| Diagnostic::error("the file holds no values"))?;
        if first.iter().any(|cell| cell.contains([';', '\t'])) {
            return Err(table.error(first, "commas must separate the cells, not semicolons or tabs".into()));
        }
        if let Some(row) = rest.iter().find(|row| row.len() != first.len()) {
            return Err(
                table.error(row, format!("this row has {} cells, but the first has {}", row.len(), first.len()))
            );
        }
        let is_pair = first.len() == 2;
        if is_pair && ["value", "count", "result"].contains(&first[1].to_ascii_lowercase().as_str()) {
            Ok(vec![table.pairs(rest)?])
        } else if is_pair && first[1].starts_with(|letter: char| !letter.is_alphabetic()) {
            Ok(vec![table.pairs(&rows)?])
        } else if rest.is_empty() {
            Err(table.error(first, "no row of values follows this row of names".into()))
        } else {
            rest.iter().map(|row| table.sample(first, row)).collect()
        }
    }

    /// Gives the value that the name had.
    pub fn set(&mut self, name: &str, value: u64) -> Option<u64> {
        self.values.insert(device_constant(name).unwrap_or(name).to_ascii_uppercase(), value)
    }
}

struct Table<'a> {
    text: &'a str,
    names: &'a Names,
}

impl Table<'_> {
    fn pairs(&self, rows: &[StringRecord]) -> Result<Sample, Diagnostic> {
        let mut sample = Sample::default();
        rows.iter().try_for_each(|row| self.add(&mut sample, &row[0], &row[1], row))?;
        Ok(sample)
    }

    fn sample(&self, header: &StringRecord, row: &StringRecord) -> Result<Sample, Diagnostic> {
        let label = Some(&row[0]).filter(|first| first.starts_with(char::is_alphabetic));
        let mut sample = Sample { label: label.map(String::from), ..Sample::default() };
        let mut cells = header.iter().zip(row).skip(label.is_some().into());
        cells.try_for_each(|(name, value)| self.add(&mut sample, name, value, row))?;
        Ok(sample)
    }

    /// An empty cell is a value that was not measured.
    fn add(&self, sample: &mut Sample, name: &str, value: &str, row: &StringRecord) -> Result<(), Diagnostic> {
        if value.is_empty() {
            return Ok(());
        }
        let name = name.parse().ok().and_then(|number| self.names.name_of(number)).unwrap_or(name);
        let problem = match count(value).map(|count| sample.set(name, count)) {
            Some(None) => return Ok(()),
            Some(Some(_)) => format!("{} has a value already", quoted(name)),
            None => format!("the value {} of {} is not a whole number from 0 to 2^64 - 1", quoted(value), quoted(name)),
        };
        Err(self.error(row, problem))
    }

    /// A row's position lies before the line ends and comments that precede it.
    fn error(&self, row: &StringRecord, message: String) -> Diagnostic {
        let start = row.position().map_or(0, |position| position.byte() as usize);
        let (before, after) = self.text.split_at_checked(start).unwrap_or_default();
        let skipped = crate::text::lines(after).next().map_or(1, |line| line.line);
        Diagnostic { line: Some(before.matches('\n').count() as u32 + skipped), ..Diagnostic::error(message) }
    }
}

/// Spreadsheets write whole numbers as `12.0` and `1.2E+9` too.
fn count(text: &str) -> Option<u64> {
    let is_whole = |value: &f64| value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(value);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|value| value as u64))
}

impl Source for Sample {
    fn counter(&self, name: &str) -> Result<u64, String> {
        self.values.get(&name.to_ascii_uppercase()).copied().ok_or_else(|| format!("no value is given for {name}"))
    }

    fn constant(&self, name: &str) -> Result<u64, String> {
        self.counter(name)
    }
}
