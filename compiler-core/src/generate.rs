//! Runs the back end on a translated shader, and measures what it makes.

use wavescope_isa::{Features, Target};
use wavescope_source::Diagnostic;

use crate::Options;
use crate::shader::Shader;

pub(crate) fn shader(
    _name: &str,
    _translated: wavescope_ir::Shader,
    target: &'static Target,
    options: &Options,
    _assumptions: &mut Vec<String>,
) -> Result<Shader, Diagnostic> {
    check_options(options, target)?;
    Err(Diagnostic::error("the back end is not connected yet"))
}

/// Refuses what the target does not have.
fn check_options(options: &Options, target: &Target) -> Result<(), Diagnostic> {
    let lacks = if let Some(size) = options.wave_size.filter(|size| !target.wave_sizes().contains(size)) {
        format!("wave{size}")
    } else if options.wgp_mode == Some(true) && !target.has(Features::WGP) {
        "WGP mode".into()
    } else if options.xnack && !target.has(Features::XNACK) {
        "XNACK".into()
    } else if let Some(waves) = options.waves_per_eu.filter(|waves| !(1..=target.max_waves_per_simd).contains(waves)) {
        format!("room for {waves} waves per SIMD: it runs 1 to {}", target.max_waves_per_simd)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{} has no {lacks}", target.name)))
}
