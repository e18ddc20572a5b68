//! `wavescope decode`: register words from the command line or from a log.

use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use serde::Serialize;
use wavescope_core::devices::default_target;
use wavescope_core::input::decode_text;
use wavescope_core::registers::{self, DecodedRegister};
use wavescope_core::{Diagnostic, Severity};

use crate::arguments::{Format, Machine, usage_error};
use crate::sources::{Sources, read};
use crate::{Outcome, diagnostics, text};

#[derive(Args)]
pub struct DecodeArguments {
    /// REGISTER=VALUE or REGISTER.FIELD=VALUE; `-` reads a log from the standard input and skips its other lines
    #[arg(value_name = "NAME=VALUE", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    machine: Machine,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Decoded {
    target: &'static str,
    registers: Vec<DecodedRegister>,
    diagnostics: Vec<Diagnostic>,
}

pub fn run(arguments: &DecodeArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let Machine { target, wave } = arguments.machine;
    let target = target.unwrap_or_else(default_target);
    if wave.is_some_and(|size| !target.wave_sizes().contains(&size)) {
        usage_error(&format!("{} runs only wave64", target.name));
    }
    let is_log = arguments.words == ["-"];
    let text = if is_log { decode_text(&read(Path::new("-"))?).into_owned() } else { arguments.words.join("\n") };
    let (words, mut problems) = registers::parse(&text, target);
    if is_log {
        for problem in &mut problems {
            (problem.severity, problem.file) = (Severity::Warning, Some("-".into()));
        }
    }
    if words.is_empty() && (is_log || problems.is_empty()) {
        problems.push(Diagnostic::error("found no register; write NAME=VALUE, as in COMPUTE_PGM_RSRC1=0x00af0041"));
    }
    let failed = problems.iter().any(|problem| problem.severity == Severity::Error);
    let registers = words.iter().map(|&(register, word)| registers::decode(register, word, target, wave)).collect();
    let decoded = Decoded { target: target.name, registers, diagnostics: problems };
    match arguments.format {
        Format::Json => text::json_line(&decoded, out)?,
        Format::Text => {
            diagnostics::print(&decoded.diagnostics, &Sources::default());
            decoded.registers.iter().try_for_each(|register| text::register(register, true, out))?;
        }
    }
    Ok(Outcome::bad_input_if(failed))
}
