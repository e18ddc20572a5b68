//! What follows from the target and the options for one hardware stage.

use wavescope_ir::{Alu, Shader, Type};
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Features, Machine, Target, export_target};
use wavescope_source::{Diagnostic, Stage};

use crate::abilities::Abilities;
use crate::mir::Constraint;
use crate::options::Options;
use crate::select::opcodes;

const MAX_WORKGROUP_SIZE: u64 = Target::MAX_WORKGROUP_THREADS as u64;

pub struct Config {
    pub target: &'static Target,
    pub abilities: &'static Abilities,
    pub options: Options,
    pub wave_size: u32,
    pub wave_size_reason: &'static str,
    /// 1 in a graphics stage whose waves do not work together.
    pub workgroup_threads: u32,
    pub wgp_mode: bool,
}

impl Config {
    /// For the hardware stage that runs these shaders. Where two disagree, the later one's options hold.
    pub fn new(shaders: &[Shader], options: &[Options], is_ngg: bool) -> Result<Self, Diagnostic> {
        let (shader, first, last) = (&shaders[shaders.len() - 1], &options[0], &options[options.len() - 1]);
        let keeps_denormals = shaders.iter().any(|shader| shader.keeps_denormals);
        let options = Options {
            wave_size: last.wave_size.or(first.wave_size),
            vgpr_limit: last.vgpr_limit.or(first.vgpr_limit),
            sgpr_limit: last.sgpr_limit.or(first.sgpr_limit),
            keep_denormals: last.keep_denormals.or(first.keep_denormals).or(Some(keeps_denormals)),
            ..last.clone()
        };
        let target = options.target;
        let threads = check_fit(shader, target)?;
        let (wave_size, wave_size_reason) = match options.wave_size {
            _ if !target.has(Features::WAVE32) => (64, "this target runs only waves of 64"),
            _ if shader.stage == Stage::Geometry && !is_ngg => {
                (64, "a geometry shader without NGG runs only waves of 64")
            }
            Some(size) => (size, "chosen in the options"),
            None if shader.stage == Stage::Compute && threads <= 32 => (32, "the workgroup fits in a wave of 32"),
            None => (64, "the driver's default"),
        };
        Ok(Config {
            target,
            abilities: Abilities::of(target.generation),
            wave_size,
            wave_size_reason,
            workgroup_threads: threads,
            wgp_mode: shader.stage == Stage::Compute && options.wgp_mode.unwrap_or(false),
            options,
        })
    }

    pub fn machine(&self) -> Machine {
        Machine::new(self.target, self.wave_size)
    }

    pub fn has(&self, opcode: Opcode) -> bool {
        opcode.exists_on(self.target)
    }

    pub fn optimiser(&self) -> wavescope_ir::Options {
        wavescope_ir::Options {
            has_f16: self.has(v_add_f16),
            keeps_control_flow: !self.options.optimise,
            keeps_loops: !self.options.unroll,
            prefers_selects: self.options.lower_dynamic_indices,
            verifies: self.options.verify_ir,
        }
    }

    /// The opcode itself, or what an older target has in its place.
    pub fn nearest(&self, opcode: Opcode) -> Opcode {
        opcodes::older(opcode).filter(|_| !self.has(opcode)).unwrap_or(opcode)
    }

    pub fn mask_dwords(&self) -> usize {
        self.wave_size as usize / 32
    }

    pub fn keeps_denormals(&self) -> bool {
        self.options.keep_denormals.unwrap_or(false)
    }

    /// FLOAT_MODE: rounding to nearest even, then two bits for the denormals of 32 bits and two for the others.
    pub fn float_mode(&self) -> u8 {
        if self.keeps_denormals() { 0xf0 } else { 0xc0 }
    }

    /// `v_mad_f32` rounds its product as a separate multiplication would, but always flushes denormals.
    pub fn prefers_mad(&self) -> bool {
        self.has(v_mad_f32) && !self.keeps_denormals()
    }

    /// The instruction that adds to this kind of product, if it is as fast as the two apart.
    pub fn multiply_add(&self, product: Alu, ty: Type) -> Option<Opcode> {
        let opcode = match (product, ty) {
            (Alu::FMulZero, _) if self.prefers_mad() => v_mad_legacy_f32,
            (Alu::FMulZero, _) => v_fma_legacy_f32,
            (_, Type::B32) if self.prefers_mad() => v_mad_f32,
            (_, Type::B32) if !self.target.has(Features::FAST_FMA32) => return None,
            _ => self.nearest(opcodes::vector(Alu::FMulAdd, ty, ty)?),
        };
        self.has(opcode).then_some(opcode)
    }

    /// Otherwise scratch is a swizzled buffer.
    pub fn has_scratch_instructions(&self) -> bool {
        self.target.has(Features::ARCHITECTED_SCRATCH)
    }

    /// An offset in an SGPR is not checked against the buffer's size.
    pub fn may_offset_by_sgpr(&self) -> bool {
        self.abilities.buffer_scalar_offset && !self.options.robust_buffer_access
    }

    pub fn null_export_target(&self) -> u8 {
        if self.abilities.null_exports { export_target::NULL } else { export_target::MRT0 }
    }

    /// An access that XNACK replays must find its address unchanged.
    pub fn load_constraint(&self, opcode: Opcode) -> Constraint {
        if self.options.xnack && opcode.family() != Family::Ds { Constraint::EarlyClobber } else { Constraint::None }
    }
}

/// Whether the target can run the shader at all. Returns the invocations of its workgroup.
fn check_fit(shader: &Shader, target: &Target) -> Result<u32, Diagnostic> {
    let threads = shader.workgroup_size.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()));
    let message = if shader.stage != Stage::Compute && !target.has(Features::GRAPHICS) {
        format!("{} runs only compute shaders, and this is a {} shader", target.name, shader.stage.name())
    } else if !(1..=MAX_WORKGROUP_SIZE).contains(&threads) {
        format!("the workgroup has {threads} invocations; the hardware runs 1 to {MAX_WORKGROUP_SIZE}")
    } else if shader.shared_bytes > Target::LDS_BYTES_PER_CU {
        format!("shared memory takes {} bytes; a workgroup can have {}", shader.shared_bytes, Target::LDS_BYTES_PER_CU)
    } else {
        return Ok(threads as u32);
    };
    Err(Diagnostic::error(message))
}
