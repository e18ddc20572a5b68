//! Machine code that another compiler made: ISA text and AMDGPU code objects.
//!
//! Each reader cuts its input into functions and collects what the input states about them. What it does not state
//! is taken from the code where the code shows it, with a note to the user, and is otherwise left unknown.

mod elf;
mod origin;
mod text;

pub(crate) use elf::read as read_elf;
pub(crate) use text::read as read_text;
use wavescope_analysis::{Demands, Statistics, measure};
use wavescope_ir::{DebugInfo, Origin, SourcePosition};
use wavescope_isa::launch::{HardwareStage, Layout, Usage};
use wavescope_isa::program::{Program, RegisterWord};
use wavescope_isa::register::Register;
use wavescope_isa::{Line, Listing, Machine, Target};
use wavescope_pal::code_object::Metadata;
use wavescope_source::Diagnostic;

use crate::shader::Shader;

/// The functions of one file.
pub(crate) struct Module {
    pub target: &'static Target,
    pub functions: Vec<Function>,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Function {
    name: String,
    words: Vec<u32>,
    /// Words after the code that the file marks as data.
    data: Vec<u32>,
    /// The line of each word, for text.
    lines: Vec<u32>,
    wave: Wave,
    metadata: Metadata,
}

#[derive(Clone, Copy)]
struct Wave {
    size: u32,
    reason: &'static str,
}

impl Wave {
    /// Takes the first that is known of: the target's only size, the file's word, the user's, and the code's hints.
    fn choose(target: &Target, stated: Option<u32>, asked: Option<u32>, hinted: impl FnOnce() -> Option<u32>) -> Self {
        let valid = |size: &u32| target.wave_sizes().contains(size);
        let (size, reason) = match (target.wave_sizes(), stated.filter(valid), asked.filter(valid)) {
            (&[only], ..) => (only, "the target has no other"),
            (_, Some(size), _) => (size, "the file says so"),
            (_, _, Some(size)) => (size, "asked for"),
            _ => hinted().map_or((64, "assumed, as the code does not show it"), |size| {
                (size, "the code's lane masks are that wide")
            }),
        };
        Wave { size, reason }
    }
}

impl Function {
    pub fn into_shader(self, target: &'static Target, assumptions: &mut Vec<String>) -> Result<Shader, Diagnostic> {
        let (listing, code_words) = self.disassemble(target)?;
        let Function { name, mut words, data, lines, wave, metadata } = self;
        words.extend(data);
        let (statistics, demands) = (measure(&listing, &words), Demands::of(&listing));
        let stage = metadata.stage.or(demands.stage).unwrap_or(HardwareStage::Cs);

        let mut usage = stated_usage(&metadata, &demands);
        let stated_sgprs = metadata.total_sgprs.unwrap_or(0).saturating_sub(usage.extra_sgprs(target));
        usage.sgprs = usage.sgprs.max(stated_sgprs.min(target.addressable_sgprs));
        let layout = Layout { stages: metadata.shaders.clone(), ..Layout::default() };
        let registers = metadata.registers_of(stage, target, wave.size);
        let mut program = Program { target, stage, wave_size: wave.size, words, code_words, registers, layout };
        if program.declared_registers().is_none() {
            program = with_derived_registers(program, &usage, &metadata, assumptions);
        }

        let mut debug = DebugInfo::default();
        debug.files.push(name.clone());
        let origin = |line: &Line| {
            lines.get(line.words().start).map_or(Origin::NONE, |&line| debug.add(SourcePosition::new(0, line, 1)))
        };
        let Metadata { scratch_bytes, spilled_sgprs, spilled_vgprs, .. } = metadata;
        let mut shader = Shader {
            name,
            is_compiled: false,
            wave_size_reason: wave.reason,
            origins: listing.lines.iter().map(origin).collect(),
            debug,
            program,
            listing,
            usage,
            statistics: Statistics { scratch_bytes, spilled_sgprs, spilled_vgprs, ..statistics },
            occupancy: None,
            pixel_inputs: demands.pixel_inputs,
        };
        account_for_workgroup(&mut shader, &metadata, &demands, assumptions);
        Ok(shader)
    }

    /// The listing of the code without its padding, and how many words that is.
    fn disassemble(&self, target: &'static Target) -> Result<(Listing, usize), Diagnostic> {
        const S_CODE_END: u32 = 0xBF9F_0000;
        let name = &self.name;
        let last = self.words.iter().rposition(|&word| word != S_CODE_END);
        let last = last.ok_or_else(|| Diagnostic::error(format!("`{name}` has no instructions")))?;
        match Machine::new(target, self.wave.size).disassemble(&self.words[..=last]) {
            Ok(listing) => Ok((listing, last + 1)),
            Err(error) => {
                let message = format!("`{name}` is not {} code {error}", target.name);
                Err(Diagnostic { line: self.lines.get(error.offset).copied(), ..Diagnostic::error(message) })
            }
        }
    }
}

/// Code that neither uses LDS nor has a barrier gets an occupancy even if its workgroup is unknown.
fn account_for_workgroup(shader: &mut Shader, metadata: &Metadata, demands: &Demands, notes: &mut Vec<String>) {
    let program = &shader.program;
    let lds_field = || Some(program.field(program.stage.rsrc2(), "LDS_SIZE")? * Target::LDS_FIELD_UNIT);
    let lds_bytes = metadata.lds_bytes.or_else(lds_field);
    shader.statistics.lds_bytes = lds_bytes;
    shader.usage.lds_bytes = lds_bytes.unwrap_or(0).min(Target::LDS_BYTES_PER_CU);
    shader.usage.wgp_mode = program.field(program.stage.rsrc1(), "WGP_MODE") == Some(1);
    let knows_enough = !demands.needs_workgroup || (lds_bytes.is_some() && metadata.threads.is_some());
    if knows_enough && metadata.threads.is_none() && program.stage == HardwareStage::Cs {
        notes.push("The occupancy is for workgroups of one wave, since the file gives no size.".into());
    }
    shader.account(knows_enough);
}

/// The code's own usage, raised to what the file states.
fn stated_usage(metadata: &Metadata, demands: &Demands) -> Usage {
    /// Rounds toward nearest, flushes 32-bit denormals and keeps the others.
    const DRIVER_FLOAT_MODE: u8 = 0xC0;
    let usage = &demands.usage;
    // A stated count includes any AGPRs, and the input registers that the code ignores.
    let stated_vgprs = metadata.vgprs.filter(|&count| usage.agprs == 0 && count <= Target::ADDRESSABLE_VGPRS);
    // A driver's pipeline has the exact count; what its code names past that are shared VGPRs.
    let is_exact = metadata.total_sgprs.is_some();
    Usage {
        vgprs: stated_vgprs.filter(|&count| count > usage.vgprs || is_exact).unwrap_or(usage.vgprs),
        uses_vcc: usage.uses_vcc || metadata.reserves_vcc,
        uses_flat_scratch: usage.uses_flat_scratch || metadata.reserves_flat_scratch,
        xnack: metadata.reserves_xnack_mask,
        scratch_bytes: metadata.scratch_bytes.unwrap_or(0),
        lds_bytes: metadata.lds_bytes.unwrap_or(0),
        float_mode: DRIVER_FLOAT_MODE,
        workgroup_size: [metadata.threads.unwrap_or(1).min(Target::MAX_WORKGROUP_THREADS), 1, 1],
        ..usage.clone()
    }
}

/// For a file with no register words: PGM_RSRC words from the code and from the fields that the file states.
fn with_derived_registers(program: Program, usage: &Usage, metadata: &Metadata, notes: &mut Vec<String>) -> Program {
    let sgprs = usage.sgprs.max(metadata.sgprs.unwrap_or(0).min(program.target.addressable_sgprs));
    let mut program = program.with_registers(&Usage { sgprs, ..usage.clone() });
    let rsrc1 = program.stage.rsrc1();
    if metadata.fields.is_empty() {
        program.registers.retain(|word| word.name == rsrc1);
        notes.push(format!(
            "The file has no {rsrc1}: its register counts come from the code, and its modes are a driver's defaults."
        ));
    } else {
        program.registers.retain(|word| word.name.contains("PGM_RSRC"));
        notes.push("The register words are built from the file's settings; other fields have their defaults.".into());
    }
    for RegisterWord { name, value } in &mut program.registers {
        for &(field, setting) in &metadata.fields {
            let field = Register::find(name).and_then(|register| register.field(program.target, field));
            *value = field.and_then(|field| field.write(*value, setting)).unwrap_or(*value);
        }
    }
    program
}

/// The target that a file names. It wins over the user's, which the page always sends.
fn own_target(named: &'static Target, asked: &'static Target) -> &'static Target {
    if named.name == asked.name { asked } else { named }
}
