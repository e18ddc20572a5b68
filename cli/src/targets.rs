//! `wavescope targets`: a table of every GPU, or a card for each that a search finds.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;
use wavescope_core::devices::{Device, devices, find_target, slashed};

use crate::arguments::{Format, usage_error};
use crate::{Outcome, text};

#[derive(Args)]
pub struct TargetsArguments {
    /// Shows a card for each GPU whose names or products contain this, such as "7900" or "Steam Deck"
    search: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct List {
    targets: Vec<Device>,
}

pub fn run(arguments: &TargetsArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let targets = arguments.search.as_deref().map_or_else(devices, search);
    match arguments.format {
        Format::Json => text::json_line(&List { targets }, out)?,
        Format::Text if arguments.search.is_some() => targets.iter().try_for_each(|device| card(device, out))?,
        Format::Text => table(&targets, out)?,
    }
    Ok(Outcome::Done)
}

fn search(query: &str) -> Vec<Device> {
    let found: Vec<_> = devices().into_iter().filter(|device| device.matches(query)).collect();
    if found.is_empty() {
        return vec![Device::new(find_target(query).unwrap_or_else(|error| usage_error(&error.message)))];
    }
    found
}

fn card(device: &Device, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", device.name)?;
    let names = [("ASICs", device.asics.join(", ")), ("Products", device.products.join(", "))];
    let rows = names.into_iter().filter(|(_, names)| !names.is_empty()).chain(device.rows());
    text::table(rows.map(|(label, value)| [label.into(), value]), out)?;
    writeln!(out)
}

fn table(devices: &[Device], out: &mut impl Write) -> io::Result<()> {
    let heading = ["Target", "gfxip", "Architecture", "Wave", "Waves", "VGPRs", "SGPRs", "LDS", "ASICs and products"];
    let rows = devices.iter().map(|device| {
        let sgprs = device.sgprs_per_simd.zip(device.sgpr_granule);
        [
            device.name.into(),
            device.gfxip.clone(),
            device.architecture.into(),
            slashed(device.wave_sizes),
            device.max_waves_per_simd.to_string(),
            format!("{} by {}", slashed(&device.vgprs_per_simd), slashed(&device.vgpr_granule)),
            sgprs.map_or("-".into(), |(file, granule)| format!("{file} by {granule}")),
            format!("{} by {}", device.lds_bytes_per_cu, device.lds_granule),
            [device.asics, device.products].concat().join(", "),
        ]
    });
    text::table(std::iter::once(heading.map(String::from)).chain(rows), out)?;
    writeln!(out, "\nWaves and registers are per SIMD, and LDS is in bytes per CU; `by` gives the allocation granule.")
}
