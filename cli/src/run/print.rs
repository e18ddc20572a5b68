//! Prints what a run found, after the report of its compile.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};
use wavescope_core::{Report, ShaderReport};
use wavescope_counters::Reading;
use wavescope_run::{Cost, Entry, Outcome, Profile, Table};

use super::RunArguments;
use crate::arguments::Format;
use crate::counters::{self, JsonReadings};
use crate::pipeline::Pipeline;
use crate::text::{self, printable};

const VERTEX_ROWS: u32 = 64;
const BUFFER_ROWS: u32 = 8;

pub struct Results {
    pub outcome: Outcome,
    /// The inputs that the options left open.
    pub defaults: Vec<Entry>,
    pub readings: Vec<Reading>,
    /// How many of the readings, at the end, the user defined.
    pub own_readings: usize,
    /// They are the first table.
    pub has_vertices: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    readings: JsonReadings,
    default_inputs: Value,
    tables: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profiles: Option<&'a [Profile]>,
}

impl Results {
    pub fn print(&self, pipeline: &Pipeline, arguments: &RunArguments, out: &mut impl Write) -> io::Result<()> {
        let tables = self.outcome.tables.iter().enumerate().map(|(index, table)| {
            let default = if self.has_vertices && index == 0 { VERTEX_ROWS } else { BUFFER_ROWS };
            (table, arguments.outputs.rows.unwrap_or(default).min(table.rows))
        });
        let profiles = arguments.outputs.profile.then_some(&self.outcome.profiles[..]);
        if arguments.format == Format::Json {
            let line = Line {
                report: &pipeline.report,
                readings: JsonReadings::new(&self.readings),
                default_inputs: self.defaults.iter().map(|entry| (&*entry.name, &*entry.default)).collect(),
                tables: tables.map(|(table, rows)| json_table(table, rows)).collect(),
                profiles,
            };
            return text::json_line(&line, out);
        }
        pipeline.print(Format::Text, out)?;
        if !self.defaults.is_empty() {
            writeln!(out, "\nDefault inputs, which --set changes")?;
            text::table(self.defaults.iter().map(|it| [printable(&it.name), it.ty.clone(), it.default.clone()]), out)?;
        }
        tables.filter(|&(_, rows)| rows > 0).try_for_each(|(table, rows)| text_table(table, rows, out))?;
        for (profile, shader) in profiles.into_iter().flatten().zip(&pipeline.report.shaders) {
            text_profile(profile, shader, out)?;
        }
        self.print_counters(out)
    }

    fn print_counters(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\nCounters")?;
        counters::print(&self.readings, self.readings.len() - self.own_readings, out)?;
        let total = |count: fn(&Profile) -> u64| self.outcome.profiles.iter().map(count).sum::<u64>();
        writeln!(out, "\nWaves run: {}", total(|profile| profile.waves))?;
        writeln!(out, "Wave instructions run: {}", total(|profile| profile.total.executions))
    }
}

/// JSON has no infinities and no hexadecimal numbers, so those stay text.
fn json_table(table: &Table, rows: u32) -> Value {
    let number = |text: String| text.parse().map_or(Value::String(text), Value::Number);
    let cell = |scalars: Vec<Option<String>>| scalars.into_iter().map(|scalar| scalar.map(number)).collect::<Value>();
    let columns: Value = table.headings().into_iter().map(|(name, ty)| json!({"name": name, "type": ty})).collect();
    let shown: Value = (0..rows).map(|row| table.scalars(row, usize::MAX).map(cell).collect::<Value>()).collect();
    json!({"title": table.title, "length": table.rows, "columns": columns, "rows": shown})
}

fn text_table(table: &Table, rows: u32, out: &mut impl Write) -> io::Result<()> {
    let part = if rows < table.rows { format!(", {rows} of {} rows", table.rows) } else { String::new() };
    writeln!(out, "\n{}{part}", printable(&table.title))?;
    let heading = ["#".into()].into_iter().chain(table.headings().into_iter().map(|(name, _)| printable(&name)));
    let body = (0..rows).map(|row| [row.to_string()].into_iter().chain(table.row(row)).collect());
    text::table([heading.collect::<Vec<String>>()].into_iter().chain(body), out)
}

fn text_profile(profile: &Profile, shader: &ShaderReport, out: &mut impl Write) -> io::Result<()> {
    let row = |cost: &Cost, subject: String| {
        let lanes = cost.utilisation(profile.wave_size).map(|share| format!("{share:.1}%")).unwrap_or_default();
        let counts = [cost.executions, cost.cycles, cost.bytes_read, cost.bytes_written, cost.bank_conflicts];
        let [executions, cycles, read, written, conflicts] =
            counts.map(|count| if count == 0 { String::new() } else { count.to_string() });
        [executions, lanes, cycles, read, written, conflicts, subject]
    };
    let heading =
        |subject| ["Executions", "Active lanes", "Cycles", "Bytes read", "Bytes written", "Bank conflicts", subject];
    writeln!(out, "\nProfile of {}, {} waves", printable(&shader.name), profile.waves)?;
    let code = shader.code.iter().filter(|line| !line.words.is_empty());
    let instructions = profile.instructions.iter().zip(code).map(|((_, cost), line)| row(cost, line.text.clone()));
    text::table([heading("Instruction").map(String::from)].into_iter().chain(instructions), out)?;
    writeln!(out)?;
    let lines = profile.lines.iter().map(|line| row(&line.cost, format!("{}:{}", printable(&line.file), line.line)));
    text::table([heading("Source line").map(String::from)].into_iter().chain(lines), out)
}
