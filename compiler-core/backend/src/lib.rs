//! Turns Wavescope's IR into AMD machine code. [`compile`] and the two functions after it list the passes.

mod abilities;
mod allocate;
mod combine_atomics;
mod config;
mod emit;
mod finish;
mod fit;
mod liveness;
mod lower;
mod mir;
mod options;
mod pipeline;
mod print;
mod remarks;
mod schedule;
mod select;
mod spill;

use wavescope_ir::{DebugInfo, Origin, Shader};
use wavescope_isa::Opcode;
use wavescope_isa::launch::{HardwareStage, Layout, Usage};
use wavescope_source::{Diagnostic, Stage};

use self::config::Config;
use self::mir::File;
pub use self::options::Options;
use self::pipeline::{Part, Plan};

pub struct Compiled {
    pub stage: HardwareStage,
    pub wave_size: u32,
    pub wave_size_reason: &'static str,
    pub words: Vec<u32>,
    /// How many of the words are the code proper. Padding and constant data follow it.
    pub code_words: usize,
    pub usage: Usage,
    pub layout: Layout,
    /// For each instruction of the code proper, the source position that caused it.
    pub origins: Vec<Origin>,
    pub debug: DebugInfo,
    pub notes: Notes,
    pub assumptions: Vec<String>,
}

/// What the compiler knows of its code, and the machine words do not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub copies: u32,
    pub presched_sgprs: u32,
    pub presched_vgprs: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

/// Why a pipeline does not compile.
#[derive(Debug)]
pub struct Failure {
    /// The shader at fault, if it is only one.
    pub stage: Option<Stage>,
    pub errors: Vec<Diagnostic>,
}

fn blame(stage: Stage) -> impl Fn(Diagnostic) -> Failure {
    move |error| Failure { stage: Some(stage), errors: vec![error] }
}

/// Compiles a compute shader, or graphics shaders of different stages, to one program for each hardware stage. What
/// concerns the whole pipeline is taken from the options of its first stage.
pub fn compile(mut stages: Vec<(Shader, Options)>) -> Result<Vec<Compiled>, Failure> {
    stages.sort_by_key(|(shader, _)| shader.stage);
    let mut first_linked = 0;
    if let [(first, _), (second, options), ..] = &stages[..]
        && (first.stage, second.stage) == (Stage::Vertex, Stage::TessellationEvaluation)
    {
        stages.insert(1, (pipeline::pass_through(second), options.clone()));
        first_linked = 2;
    }
    let (mut shaders, options): (Vec<Shader>, Vec<Options>) = stages.into_iter().unzip();
    let Some(common) = options.first() else { return Ok(Vec::new()) };
    let is_ngg = pipeline::uses_ngg(&shaders, common);
    let units = pipeline::units(&shaders, common, is_ngg);

    let mut configs = Vec::with_capacity(units.len());
    for unit in &units {
        let members = unit.configured_by();
        let config = Config::new(&shaders[members.clone()], &options[members.clone()], is_ngg);
        let config = config.map_err(blame(shaders[members.end - 1].stage))?;
        for shader in &mut shaders[unit.shaders.clone()] {
            simplify(shader, &config).map_err(blame(shader.stage))?;
        }
        configs.push(config);
    }

    let linking = (common.optimise && common.link).then(|| configs[0].optimiser());
    // Stages that may share a program or a ring must agree even when they are unlinked.
    let linked = first_linked..shaders.iter().filter(|it| common.link || it.stage != Stage::Fragment).count();
    wavescope_ir::link(&mut shaders[linked], linking.as_ref()).map_err(|errors| Failure { stage: None, errors })?;

    let control = units.iter().zip(&configs).find(|(unit, _)| unit.stage == HardwareStage::Hs);
    let mut plan = Plan::new(&shaders, common, is_ngg, control.map_or(64, |(_, config)| config.wave_size))?;
    shaders[0].assumptions.append(&mut plan.assumptions);
    let mut shaders = shaders.into_iter();
    let programs = units.iter().zip(configs).map(|(unit, config)| {
        let (shader, parts) = pipeline::merge(shaders.by_ref().take(unit.shaders.len()));
        let blame = blame(parts.last().map_or(Stage::Geometry, |part| part.stage));
        generate(shader, &parts, unit.stage, &plan, config).map_err(blame)
    });
    programs.collect()
}

/// The passes that work on one shader, before linking.
fn simplify(shader: &mut Shader, config: &Config) -> Result<(), Diagnostic> {
    lower::apply_state(shader, &config.options.state)?;
    lower::lower_atomics(shader, config);
    combine_atomics::combine_atomics(shader);
    lower::lower_subgroups(shader, config);
    wavescope_ir::optimise(shader, &config.optimiser())?;
    remarks::on_accesses(shader);
    Ok(())
}

/// The passes that work on one hardware stage. `shader` has what the parts' code refers to.
fn generate(
    mut shader: Shader,
    parts: &[Part],
    stage: HardwareStage,
    plan: &Plan,
    mut config: Config,
) -> Result<Compiled, Diagnostic> {
    let launched = lower::lower(&mut shader, parts, stage, plan, &mut config)?;
    if config.has(Opcode::v_pk_add_f16) {
        wavescope_ir::pack_half_texels(&mut shader.body);
    }
    config.optimiser().check(&mut shader, "lowering")?;
    if config.options.optimise {
        shader.body = wavescope_ir::move_code(&shader.body);
        config.optimiser().check(&mut shader, "code motion")?;
    }
    let mut program = select::select(&shader, &launched, &config)?;
    let fitted = fit::fit(&mut program, &launched, &config, shader.scratch_bytes > 0, &mut shader.debug)?;
    let emitted = emit::emit(&program, &fitted, &launched, &config, shader.scratch_bytes);
    let mut code = finish::Code { blocks: emitted.blocks, constant_data: std::mem::take(&mut shader.constant_data) };
    let machine = config.machine();
    let assembled = finish::finish(&mut code, machine, config.options.xnack).map_err(|error| {
        shader.error(Origin(error.note), format!("internal error, please report it: {}", error.message))
    })?;

    shader.assumptions.extend(config.options.verify_ir.then(|| "The IR was valid after each pass.".into()));
    shader.assumptions.extend(launched.assumptions(plan, &config.options.state));
    Ok(Compiled {
        stage: launched.stage,
        wave_size: config.wave_size,
        wave_size_reason: config.wave_size_reason,
        words: assembled.words,
        code_words: assembled.code_words,
        usage: emitted.usage,
        layout: Layout { image_addresses: code.image_addresses(machine), ..launched.layout },
        origins: assembled.notes.into_iter().map(Origin).collect(),
        debug: shader.debug,
        notes: Notes {
            copies: emitted.copies,
            presched_sgprs: fitted.demand_before_scheduling[File::Scalar],
            presched_vgprs: fitted.demand_before_scheduling[File::Vector],
            spilled_sgprs: fitted.spills[File::Scalar].temps,
            spilled_vgprs: fitted.spills[File::Vector].temps,
        },
        assumptions: shader.assumptions,
    })
}
