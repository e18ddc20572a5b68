//! `wavescope sweep`: compiles one pipeline over every combination of some options, and prints a table.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use wavescope_core::devices::find_target;
use wavescope_core::sweep::{Axis, Row, Setting, Table, variants};
use wavescope_core::{Statistics, parse_define};

use crate::arguments::{CodeOptions, Format, statistic_key, usage_error};
use crate::pipeline::Input;
use crate::{Outcome, diagnostics, text};

#[derive(Args)]
#[command(after_help = "VALUES is a list such as 8,16,32, in which 1..4 stands for 1, 2, 3 and 4.")]
pub struct SweepArguments {
    /// The files of one pipeline
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Tries these values of a preprocessor macro
    #[arg(long, value_name = "NAME=VALUES", value_parser = parse_macro)]
    vary: Vec<Axis>,
    /// Tries these values of a specialisation constant, by id or name
    #[arg(long, value_name = "ID=VALUES", value_parser = |text: &str| parse_named(text, Setting::Constant))]
    vary_constant: Vec<Axis>,
    /// Tries these GPUs
    #[arg(long, value_name = "VALUES", value_parser = parse_targets)]
    targets: Option<Axis>,
    /// Tries these wave sizes
    #[arg(long, value_name = "VALUES", value_parser = |text: &str| Axis::parse(Setting::WaveSize, text))]
    waves: Option<Axis>,
    /// Sorts by what is varied (its name, target or wave) or by a statistic's name in JSON
    #[arg(long, value_name = "COLUMN")]
    sort: Option<String>,
    /// Sorts from the greatest down
    #[arg(long, requires = "sort")]
    descending: bool,
    /// The statistics to show in text; JSON has them all
    #[arg(long, value_name = "STATISTICS", value_delimiter = ',', value_parser = statistic_key())]
    #[arg(
        default_value = "instructions,valu,vgprs,sgprs,spilled_vgprs,lds_bytes,waves_per_simd,latency,inverse_throughput"
    )]
    columns: Vec<String>,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    options: CodeOptions,
}

fn parse_named(text: &str, setting: fn(String) -> Setting) -> Result<Axis, String> {
    let (name, values) = text.split_once('=').ok_or("give the name, then = and the values")?;
    Axis::parse(setting(name.into()), values)
}

fn parse_macro(text: &str) -> Result<Axis, String> {
    parse_define(text)?;
    parse_named(text, Setting::Define)
}

fn parse_targets(text: &str) -> Result<Axis, String> {
    let axis = Axis::parse(Setting::Target, text)?;
    axis.values.iter().try_for_each(|name| find_target(name).map(drop)).map_err(|error| error.message)?;
    Ok(axis)
}

/// A combination that does not compile is a row of the table. The input is at fault only if none does.
pub fn run(arguments: &SweepArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let SweepArguments { vary, vary_constant, targets, waves, sort, .. } = arguments;
    let axes: Vec<Axis> = targets.iter().chain(waves).chain(vary).chain(vary_constant).cloned().collect();
    if axes.is_empty() {
        usage_error("there is nothing to sweep: give --vary, --vary-constant, --targets or --waves");
    } else if arguments.files.iter().any(|path| path == "-") {
        usage_error("a sweep reads its files for each compile, so it cannot take the standard input");
    }
    let variants = variants(&arguments.options.to_options(), &axes).unwrap_or_else(|error| usage_error(&error));
    let sorted = |mut table: Table| {
        let outcome = sort.iter().try_for_each(|column| table.sort(column, arguments.descending));
        outcome.map_or_else(|error| usage_error(&error), |()| table)
    };
    // Sorting the empty table finds a wrong column before the work is done.
    let mut table = sorted(Table::new(&axes));
    let mut first_failure = None;
    for variant in variants {
        let mut input = Input::read(&arguments.files, &arguments.options);
        input.request.options = variant.options;
        let pipeline = input.compile(1);
        table.add(&variant.values, &pipeline.report);
        first_failure = first_failure.or(pipeline.report.has_errors().then_some(pipeline));
    }
    let table = sorted(table);
    let total_failure = first_failure.filter(|_| table.rows.iter().all(|row| row.error.is_some()));
    match (arguments.format, &total_failure) {
        (Format::Json, _) => text::json_line(&table, out)?,
        (Format::Text, Some(pipeline)) => diagnostics::print(&pipeline.report.diagnostics, &pipeline.sources),
        (Format::Text, None) => print(&table, &arguments.columns, out)?,
    }
    Ok(Outcome::bad_input_if(total_failure.is_some()))
}

fn print(table: &Table, columns: &[String], out: &mut impl Write) -> io::Result<()> {
    let cell = |statistics: Option<&Statistics>, key: &String| {
        let row = statistics.and_then(|statistics| statistics.rows().into_iter().find(|row| row.key == key));
        row.and_then(|row| row.value).unwrap_or("-".into())
    };
    let line = |Row { values, hardware_stage, statistics, error }: &Row| {
        let error = error.as_ref().map(|error| format!("error: {}", error.message)).unwrap_or_default();
        let cells = values.iter().cloned().chain([hardware_stage.clone().unwrap_or("-".into())]);
        let cells = cells.chain(columns.iter().map(|key| cell(statistics.as_ref(), key))).chain([error]);
        cells.map(|cell| text::printable(&cell)).collect::<Vec<_>>()
    };
    let headings = table
        .axes
        .iter()
        .map(|name| text::printable(name))
        .chain(["stage".into()])
        .chain(columns.to_vec())
        .chain([String::new()]);
    text::table(std::iter::once(headings.collect::<Vec<_>>()).chain(table.rows.iter().map(line)), out)
}
