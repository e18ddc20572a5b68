//! Runs the back end on the translated shaders of a pipeline, and measures what it makes.

use wavescope_analysis::{Statistics, measure};
use wavescope_backend::{Compiled, Failure};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Listing, Machine, Target};
use wavescope_source::{Diagnostic, Stage};

use crate::shader::Shader;
use crate::{Denormals, Options};

/// A shader that a front end has translated, with the name of its file.
pub(crate) struct Translated {
    pub name: String,
    pub shader: wavescope_ir::Shader,
    pub options: Options,
}

/// The hardware stages of one pipeline.
pub(crate) fn pipeline(
    stages: Vec<Translated>,
    target: &'static Target,
    assumptions: &mut Vec<String>,
) -> Result<Vec<Shader>, Vec<Diagnostic>> {
    let (mut names, mut inputs) = (Vec::new(), Vec::new());
    for Translated { name, mut shader, options } in stages {
        shader.debug.passes.0 = options.keep_passes.then(Vec::new);
        check_options(&options, target).map_err(|error| vec![Diagnostic { file: Some(name.clone()), ..error }])?;
        names.push((shader.stage, name));
        inputs.push((shader, backend_options(&options, target)));
    }
    let name_of = |stage: Option<Stage>| {
        let found = names.iter().find(|&&(other, _)| Some(other) == stage);
        found.unwrap_or(&names[0]).1.clone()
    };
    let programs = wavescope_backend::compile(inputs).map_err(|Failure { stage, mut errors }| {
        errors.iter_mut().for_each(|error| _ = error.file.get_or_insert_with(|| name_of(stage)));
        errors
    })?;
    let measured = programs.into_iter().map(|compiled| {
        let name = name_of(compiled.layout.stages.last().copied().or(Some(Stage::Geometry)));
        shader(name, compiled, target, assumptions).map_err(|error| vec![error])
    });
    measured.collect()
}

fn shader(
    name: String,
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
    let mut shader = Shader {
        name,
        is_compiled: true,
        hardware_stage: stage.name(),
        wave_size_reason: compiled.wave_size_reason,
        program: program.with_registers(&usage),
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
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{} has no {lacks}", target.name)))
}
