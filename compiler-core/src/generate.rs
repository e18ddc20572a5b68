//! Runs the back end on the translated shaders of a pipeline, and measures what it makes.

use wavescope_analysis::{Statistics, measure};
use wavescope_backend::{Compiled, Failure};
use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Listing, Machine, Target};
use wavescope_source::{Diagnostic, Stage};

use crate::shader::Shader;
use crate::unit::Unit;
use crate::{Denormals, Host, Options, Phase};

/// The hardware stages of one pipeline. `shaders` has the IR of each unit.
pub(crate) fn pipeline(
    units: &[Unit],
    shaders: Vec<wavescope_ir::Shader>,
    target: &'static Target,
    host: &dyn Host,
    assumptions: &mut Vec<String>,
) -> Result<Vec<Shader>, Vec<Diagnostic>> {
    for unit in units {
        check_options(&unit.options, target).map_err(|error| vec![error.in_file(&unit.name)])?;
    }
    let unit_of = |stage: Option<Stage>| units.iter().find(|unit| unit.options.stage == stage).unwrap_or(&units[0]);
    host.begin(Phase::BackEnd);
    let inputs = shaders.into_iter().zip(units.iter().map(|unit| backend_options(&unit.options, target)));
    let programs = wavescope_backend::compile(inputs.collect()).map_err(|Failure { stage, errors }| {
        errors.into_iter().map(|error| error.in_file(&unit_of(stage).name)).collect::<Vec<_>>()
    })?;
    host.begin(Phase::Measurement);
    let measured = programs.into_iter().map(|compiled| {
        let unit = unit_of(compiled.layout.stages.last().copied().or(Some(Stage::Geometry)));
        shader(unit, compiled, target, assumptions).map_err(|error| vec![error])
    });
    measured.collect()
}

fn shader(
    unit: &Unit,
    compiled: Compiled,
    target: &'static Target,
    assumptions: &mut Vec<String>,
) -> Result<Shader, Diagnostic> {
    let listing = Machine::new(target, compiled.wave_size)
        .disassemble(&compiled.words[..compiled.code_words])
        .map_err(|error| Diagnostic::error(format!("internal error, please report it: bad code {error}")))?;
    let statistics = statistics(&compiled, &listing);
    let Compiled { stage, wave_size, words, code_words, usage, layout, .. } = compiled;
    let pixel_inputs = if stage == HardwareStage::Ps { layout.parameters.len() as u32 } else { 0 };
    let program = Program { target, stage, wave_size, words, code_words, registers: Vec::new(), layout };
    let least_vgprs = unit.options.max_waves_per_eu.map_or(0, |waves| vgprs_to_cap(&program, waves, assumptions));
    let mut shader = Shader {
        name: unit.name.clone(),
        is_compiled: true,
        wave_size_reason: compiled.wave_size_reason,
        program: program.with_registers(&Usage { vgprs: usage.vgprs.max(least_vgprs), ..usage.clone() }),
        listing,
        usage,
        statistics,
        occupancy: None,
        pixel_inputs,
        origins: compiled.origins,
        debug: compiled.debug,
    };
    shader.account(true);
    assumptions.extend(compiled.assumptions);
    Ok(shader)
}

/// The fewest VGPRs to declare so that at most this many waves fit in a SIMD.
fn vgprs_to_cap(&Program { target, wave_size, .. }: &Program, waves: u32, assumptions: &mut Vec<String>) -> u32 {
    if waves >= target.max_waves_per_simd {
        return 0;
    }
    let granule = target.vgpr_granule(wave_size);
    let vgprs = target.vgprs_per_simd(wave_size) / (waves + 1) / granule * granule + 1;
    if vgprs > Target::ADDRESSABLE_VGPRS {
        assumptions.push(format!("A wave cannot take so many VGPRs that only {waves} run per SIMD, so more may."));
    }
    vgprs.min(Target::ADDRESSABLE_VGPRS)
}

fn backend_options(options: &Options, target: &'static Target) -> wavescope_backend::Options {
    wavescope_backend::Options {
        target,
        wave_size: options.wave_size,
        vgpr_limit: options.vgpr_limit,
        sgpr_limit: options.sgpr_limit,
        waves_per_eu: options.waves_per_eu,
        keep_denormals: options.denormals.map(|mode| mode == Denormals::Keep),
        wgp_mode: options.wgp_mode,
        robust_buffer_access: options.robust_buffer_access,
        xnack: options.xnack,
        state: options.state.clone(),
        gs_on_chip: !options.disable_gs_on_chip,
        tess_off_chip: options.tess_off_chip,
        optimise: !options.disable_optimisation,
        unroll: !options.disable_unrolling,
        lower_dynamic_indices: options.lower_dynamic_indices,
        link: !options.unlinked,
        verify_ir: options.verify_ir,
    }
}

/// The statistics of the code, with those that only its compiler knows.
fn statistics(compiled: &Compiled, listing: &Listing) -> Statistics {
    let Compiled { notes, usage, .. } = compiled;
    Statistics {
        copies: Some(notes.copies),
        presched_sgprs: Some(notes.presched_sgprs),
        presched_vgprs: Some(notes.presched_vgprs),
        spilled_sgprs: Some(notes.spilled_sgprs),
        spilled_vgprs: Some(notes.spilled_vgprs),
        scratch_bytes: Some(usage.scratch_bytes),
        lds_bytes: Some(usage.lds_bytes),
        ..measure(listing, &compiled.words)
    }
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
    } else if options.max_waves_per_eu.is_some_and(|most| most < options.waves_per_eu.unwrap_or(1)) {
        return Err(Diagnostic::error("the most waves per SIMD are fewer than the least"));
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{} has no {lacks}", target.name)))
}
