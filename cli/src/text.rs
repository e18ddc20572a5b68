//! Prints results: as aligned text for people, or as a line of JSON.

use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;
use wavescope_core::registers::DecodedRegister;
use wavescope_core::{CodeLine, Report, ShaderReport, Unit};

use crate::explain;
use crate::sources::Sources;

pub fn json_line(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

pub fn report(report: &Report, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    for shader in &report.shaders {
        self::shader(shader, &report.target, out)?;
        explain::print(shader, sources, out)?;
    }
    for (title, lines) in [("Assumptions", &report.assumptions), ("Keys that have no effect", &report.ignored_keys)] {
        if !report.shaders.is_empty() && !lines.is_empty() {
            writeln!(out, "{title}")?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
            writeln!(out)?;
        }
    }
    Ok(())
}

fn shader(shader: &ShaderReport, target: &str, out: &mut impl Write) -> io::Result<()> {
    let stages: Vec<_> = shader.stages.iter().map(|stage| format!("{} ", stage.name())).collect();
    let stages = stages.join("and ");
    let (name, hardware_stage) = (printable(&shader.name), shader.hardware_stage.to_uppercase());
    writeln!(out, "{name}: {stages}shader as {hardware_stage} on {target}")?;
    writeln!(out, "wave{}: {}\n", shader.wave_size, shader.wave_size_reason)?;
    listing(shader, out)?;
    writeln!(out, "\nStatistics")?;
    let statistics = shader.statistics.rows().into_iter();
    table(statistics.map(|row| [row.label.into(), row.value.unwrap_or("-".into())]), out)?;
    if let Some(occupancy) = &shader.occupancy {
        let (waves, most) = (occupancy.waves_per_simd, occupancy.max_waves_per_simd);
        writeln!(out, "\nOccupancy: {waves} of {most} waves per SIMD, limited by {}", occupancy.limited_by.name())?;
        table(occupancy.limits().map(|(limit, waves)| [limit.name().into(), waves.to_string()]), out)?;
    }
    if !shader.program_info.is_empty() {
        writeln!(out, "\nProgram")?;
        let quantities = shader.program_info.iter();
        table(quantities.map(|row| [row.name.clone(), row.value.to_string(), row.meaning.clone()]), out)?;
    }
    writeln!(out)?;
    shader.registers.iter().try_for_each(|decoded| register(decoded, false, out))
}

fn listing(shader: &ShaderReport, out: &mut impl Write) -> io::Result<()> {
    let mut text = explain::margin(shader, None);
    if !text.is_empty() {
        writeln!(out, "{}", text.trim_end())?;
    }
    for (row, line) in shader.code.iter().enumerate() {
        text.clear();
        if line.unit == Unit::Label {
            text += &line.text;
        } else {
            text += &explain::margin(shader, Some(row));
            add_instruction(line, &mut text);
        }
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}

fn add_instruction(line: &CodeLine, text: &mut String) {
    const TEXT_WIDTH: usize = 64;
    /// That of two words.
    const WORDS_WIDTH: usize = 17;
    text.push_str("  ");
    add_padded(&line.text, TEXT_WIDTH, text);
    _ = write!(text, " ; {:04x}: ", line.offset);
    add_padded(&line.words.join(" "), WORDS_WIDTH, text);
    _ = match (&line.file, line.line) {
        (Some(file), Some(number)) => write!(text, "  {}:{number}", printable(file)),
        (None, Some(number)) => write!(text, "  line {number}"),
        (_, None) => Ok(()),
    };
}

/// `format!` makes a call for each space, which would be most of the time that printing takes.
fn add_padded(cell: &str, width: usize, text: &mut String) {
    text.push_str(cell);
    text.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.chars().count())));
}

/// A shader's report leaves out the flags that are off and the descriptions; `decode` shows them `in_full`.
pub fn register(register: &DecodedRegister, in_full: bool, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{} = {:#010x}", register.name, register.value)?;
    let fields = register.fields.iter().filter(|field| in_full || field.meaning != "off");
    let rows = fields.map(|field| {
        let bits =
            if field.high == field.low { field.low.to_string() } else { format!("{}:{}", field.high, field.low) };
        let meaning = match &field.description {
            Some(description) if in_full => format!("{} ({description})", field.meaning),
            _ => field.meaning.clone(),
        };
        [bits, field.name.clone(), field.value.to_string(), meaning]
    });
    table(rows, out)?;
    if register.reserved_bits != 0 {
        writeln!(out, "  warning: reserved bits are set: {:#010x}", register.reserved_bits)?;
    }
    writeln!(out)
}

/// Indented rows with their columns aligned.
pub fn table(rows: impl IntoIterator<Item = impl AsRef<[String]>>, out: &mut impl Write) -> io::Result<()> {
    /// A longer cell pushes the rest of its own row aside.
    const WIDEST: usize = 100;
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| rows.iter().map(|row| row.as_ref()[column].chars().count().min(WIDEST)).max();
    let widths: Vec<usize> = (0..rows.first().map_or(0, |row| row.as_ref().len())).filter_map(width).collect();
    let mut line = String::new();
    rows.iter().try_for_each(|row| {
        line.clear();
        for (cell, &width) in row.as_ref().iter().zip(&widths) {
            line.push_str("  ");
            add_padded(cell, width, &mut line);
        }
        writeln!(out, "{}", line.trim_end())
    })
}

/// Tabs stay, since strings in SPIR-V hold source text.
pub fn printable_line(line: &str) -> String {
    line.replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}")
}

/// Names come from the user's files, and must not reach a terminal as control sequences.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
