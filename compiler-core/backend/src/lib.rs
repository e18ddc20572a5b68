//! Turns Wavescope's IR into AMD machine code. [`compile`] lists the passes.

mod abilities;
mod allocate;
mod config;
mod emit;
mod finish;
mod fit;
mod liveness;
mod lower;
mod mir;
mod schedule;
mod select;
mod spill;

use wavescope_ir::{Origin, Shader, SourcePosition};
use wavescope_isa::launch::{HardwareStage, Layout, Usage};
use wavescope_isa::{Machine, Opcode};
use wavescope_source::Diagnostic;

use self::config::Config;
pub use self::config::Options;
use self::mir::File;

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
    pub positions: Vec<Option<SourcePosition>>,
    pub files: Vec<String>,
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

pub fn compile(mut shader: Shader, options: &Options) -> Result<Compiled, Diagnostic> {
    let config = Config::new(&shader, options)?;
    lower::lower_atomics(&mut shader, &config);
    lower::lower_subgroups(&mut shader, &config);
    wavescope_ir::optimise(&mut shader, &wavescope_ir::Options { has_f16: config.has(Opcode::v_add_f16) })?;
    let launched = lower::lower(&mut shader, &config)?;
    shader.body = wavescope_ir::move_code(&shader.body);
    debug_assert_eq!(wavescope_ir::validate(&shader), Ok(()));
    let mut program = select::select(&shader, &launched, &config)?;
    let fitted = fit::fit(&mut program, &launched, &config, shader.scratch_bytes > 0)?;
    let emitted = emit::emit(&program, &fitted, &launched, &config, shader.scratch_bytes);
    let mut code = finish::Code { blocks: emitted.blocks, constant_data: std::mem::take(&mut shader.constant_data) };
    let assembled =
        finish::finish(&mut code, Machine::new(config.target, config.wave_size), options.xnack).map_err(|error| {
            shader.error(Origin(error.note), format!("internal error, please report it: {}", error.message))
        })?;

    shader.assumptions.extend(launched.assumptions());
    Ok(Compiled {
        stage: launched.stage,
        wave_size: config.wave_size,
        wave_size_reason: config.wave_size_reason,
        words: assembled.words,
        code_words: assembled.code_words,
        usage: emitted.usage,
        layout: launched.layout,
        positions: assembled.notes.iter().map(|&note| shader.positions.get(note as usize).copied()).collect(),
        files: shader.files,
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
