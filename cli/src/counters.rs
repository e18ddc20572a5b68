//! `wavescope counters`: evaluates a file of derived counters over raw values that were measured elsewhere.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use serde_json::{Map, Value, json};
use wavescope_core::input::{MAX_FILE_BYTES, decode_text};
use wavescope_core::{Diagnostic, Severity};
use wavescope_counters::{DEVICE_CONSTANTS, Definitions, Names, Reading, Sample, device_constant};

use crate::arguments::Format;
use crate::sources::Sources;
use crate::text::{self, printable};
use crate::{Outcome, diagnostics};

#[derive(Args)]
pub struct CountersArguments {
    /// Derived counters in GPUPerfAPI's format
    #[arg(value_name = "DEFINITIONS.txt")]
    definitions: PathBuf,
    /// Rows of name and value, or a row of names and a row for each sample. Without it, the formulas are printed
    #[arg(value_name = "VALUES.csv")]
    values: Option<PathBuf>,
    /// GPUPerfAPI's list of a GPU's hardware counters, against which to check; the values may then go by number
    #[arg(long, value_name = "NAMES.txt")]
    names: Option<PathBuf>,
    /// Takes the formulas of this section, such as DX12Gfx103 [default: Vulkan's, or else a counter's first]
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Gives a device constant, such as num_simds=160; the values may hold these too
    #[arg(long, value_name = "NAME=N", value_parser = parse_device)]
    device: Vec<(String, u64)>,
    /// Adds each counter's formula and inputs
    #[arg(long)]
    formulas: bool,
    /// Text is for people; JSON is one line per sample
    #[arg(long, default_value = "text")]
    format: Format,
}

/// A counter that is unavailable is null, and has its reason beside it.
#[derive(Serialize)]
pub struct JsonReadings {
    counters: Map<String, Value>,
    unavailable_counters: Map<String, Value>,
}

impl JsonReadings {
    pub fn new(readings: &[Reading]) -> Self {
        let value = |reading: &Reading| match reading.value {
            Ok(wavescope_counters::Value::Float(value)) => json!(value),
            Ok(wavescope_counters::Value::Integer(value)) => json!(value),
            Err(_) => Value::Null,
        };
        let reason = |reading: &Reading| Some((reading.name.clone(), reading.value.clone().err()?.into()));
        JsonReadings {
            counters: readings.iter().map(|reading| (reading.name.clone(), value(reading))).collect(),
            unavailable_counters: readings.iter().filter_map(reason).collect(),
        }
    }
}

/// The counters that are well formed are evaluated even if others are not.
pub fn run(arguments: &CountersArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let sources = Sources::default();
    let definitions = definitions(&arguments.definitions, &sources);
    let mut problems = definitions.errors.clone();
    let samples = samples(arguments, &definitions, &sources, &mut problems).map_err(|error| problems.push(error));
    if arguments.format == Format::Text {
        diagnostics::print(&problems, &sources);
    } else if samples.is_err() {
        text::json_line(&json!({"diagnostics": problems, "counters": {}, "unavailable_counters": {}}), out)?;
    }
    let samples = samples.unwrap_or_default();
    for (number, sample) in (1..).zip(&samples) {
        let readings = definitions.read(arguments.section.as_deref(), sample);
        let label = sample.label.clone().or_else(|| (samples.len() > 1).then(|| format!("Sample {number}")));
        match arguments.format {
            Format::Json => text::json_line(&json_line(label, &readings, &problems, arguments), out)?,
            Format::Text if arguments.values.is_none() => {
                text::table(readings.iter().map(|it| [printable(&it.name), it.formula.clone()]), out)?;
            }
            Format::Text => {
                label.iter().try_for_each(|label| writeln!(out, "{}", printable(label)))?;
                print(&readings, if arguments.formulas { 0 } else { readings.len() }, out)?;
            }
        }
    }
    Ok(Outcome::bad_input_if(problems.iter().any(|problem| problem.severity == Severity::Error)))
}

fn json_line(
    label: Option<String>,
    readings: &[Reading],
    problems: &[Diagnostic],
    arguments: &CountersArguments,
) -> Value {
    let mut line = json!(JsonReadings::new(readings));
    (line["sample"], line["diagnostics"]) = (json!(label), json!(problems));
    if arguments.formulas || arguments.values.is_none() {
        line["formulas"] = readings.iter().map(|reading| (&*reading.name, &*reading.formula)).collect();
    }
    line
}

fn samples(
    arguments: &CountersArguments,
    definitions: &Definitions,
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Sample>, Diagnostic> {
    let (section, known) = (arguments.section.as_deref(), definitions.sections());
    if let Some(section) =
        section.filter(|name| !known.is_empty() && !known.iter().any(|it| it.eq_ignore_ascii_case(name)))
    {
        let message = format!("there is no section {section}, only {}", known.join(", "));
        return Err(in_file(&arguments.definitions, Diagnostic::error(message)));
    }
    let mut names = Names::default();
    if let Some(path) = &arguments.names {
        names = parse_file(path, sources, Names::parse)?;
        warnings.extend(names.check(definitions, section).into_iter().map(|it| in_file(&arguments.definitions, it)));
    }
    let Some(path) = &arguments.values else { return Ok(vec![Sample::default()]) };
    let mut samples = parse_file(path, sources, |text| Sample::parse_csv(text, &names))?;
    // A table in some other shape reads as values of other names, and would leave every counter unavailable.
    let is_read = |sample: &Sample| {
        let mut inputs = definitions.read(section, sample).into_iter().flat_map(|reading| reading.inputs).peekable();
        inputs.peek().is_none() || inputs.any(|input| input.total.is_some())
    };
    if !samples.iter().any(is_read) {
        let message = "no formula has an input here: give rows of `name,value`, or a row of names and rows of values";
        return Err(in_file(path, Diagnostic::error(message)));
    }
    for sample in &mut samples {
        arguments.device.iter().for_each(|(name, value)| _ = sample.set(name, *value));
    }
    Ok(samples)
}

/// A file that cannot be read has no counters, and one error.
pub fn definitions(path: &Path, sources: &Sources) -> Definitions {
    let parsed = parse_file(path, sources, |text| Ok(Definitions::parse(text)));
    let Definitions { counters, mut errors } =
        parsed.unwrap_or_else(|error| Definitions { errors: vec![error], ..Definitions::default() });
    if counters.is_empty() && errors.is_empty() {
        errors.push(Diagnostic::error("the file defines no counter"));
    }
    Definitions { counters, errors: errors.into_iter().map(|error| in_file(path, error)).collect() }
}

fn parse_file<T>(
    path: &Path,
    sources: &Sources,
    parse: impl FnOnce(&str) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let bytes = sources.open(path)?.bytes;
    let parsed = match bytes.len() {
        ..=MAX_FILE_BYTES => parse(&decode_text(&bytes)),
        _ => Err(Diagnostic::error(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
    };
    parsed.map_err(|error| in_file(path, error))
}

fn in_file(path: &Path, diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { file: Some(path.to_string_lossy().into()), ..diagnostic }
}

/// The readings from `first_explained` on are followed by their formulas and inputs.
pub fn print(readings: &[Reading], first_explained: usize, out: &mut impl Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        rows.push(match &reading.value {
            Ok(value) => [printable(&reading.name), value.to_string(), reading.usage.clone()],
            Err(reason) => [printable(&reading.name), "unavailable".into(), reason.clone()],
        });
        if index >= first_explained {
            rows.push([String::new(), "=".into(), reading.formula.clone()]);
            rows.extend(reading.inputs.iter().map(|input| {
                [String::new(), input.total.map_or("?".into(), |total| total.to_string()), input.name.clone()]
            }));
        }
    }
    text::table(rows, out)
}

fn parse_device(text: &str) -> Result<(String, u64), String> {
    let parts =
        text.split_once('=').and_then(|(name, value)| Some((device_constant(name)?.into(), value.parse().ok()?)));
    parts.ok_or_else(|| format!("expected one of {}, then = and a whole number", DEVICE_CONSTANTS.join(", ")))
}
