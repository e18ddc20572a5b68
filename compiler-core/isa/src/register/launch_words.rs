//! Computes the register words that launch a program from what the program uses.

use super::Register;
use crate::launch::{HardwareStage, Usage};
use crate::program::{Program, RegisterWord};
use crate::{Generation, Target};

/// The unit of INST_PREF_SIZE, in bytes.
pub(super) const PREFETCH_UNIT: u32 = 128;
/// The unit of SGPRS.
pub(crate) const SGPR_UNIT: u32 = 8;
/// The unit of SHARED_VGPR_CNT.
const SHARED_VGPR_UNIT: u32 = 8;
/// The unit of ACCUM_OFFSET.
pub(super) const ACCUM_OFFSET_UNIT: u32 = 4;

/// The unit of EXTRA_LDS_SIZE, in bytes.
pub(super) fn pixel_lds_unit(target: &Target) -> u32 {
    if target.generation >= Generation::Gfx11 { 1024 } else { Target::LDS_FIELD_UNIT }
}

pub(crate) fn launch_words(program: &Program, usage: &Usage) -> Vec<RegisterWord> {
    let mut words = Words { program, usage, list: Vec::with_capacity(8) };
    let pipeline = &program.layout.pipeline;
    words.rsrc1();
    words.rsrc2();
    match program.stage {
        HardwareStage::Cs => words.compute(),
        HardwareStage::Ps => words.pixel(),
        HardwareStage::Ls | HardwareStage::Es | HardwareStage::Vs => {}
        HardwareStage::Hs => pipeline.patches.iter().for_each(|patches| words.patches(patches)),
        HardwareStage::Gs if let Some(rings) = &pipeline.rings => words.rings(rings),
        HardwareStage::Gs => words.pass_through(),
    }
    if program.stage == HardwareStage::Vs || program.stage == HardwareStage::Gs && pipeline.is_ngg {
        words.last_stage();
    }
    words.scratch();
    words.list
}

/// How fields count an allocation: in units, less one.
pub(super) fn blocks(count: u32, unit: u32) -> u32 {
    count.max(1).div_ceil(unit) - 1
}

pub(super) struct Words<'a> {
    pub program: &'a Program,
    pub usage: &'a Usage,
    pub list: Vec<RegisterWord>,
}

impl Words<'_> {
    /// Adds a register if the target has it. Fields that it lacks there are left out, and a value too large for its
    /// field becomes the largest that fits.
    pub(super) fn add(&mut self, name: &'static str, values: &[(&str, u32)]) {
        let target = self.program.target;
        let Some(register) = Register::find(name).filter(|register| register.offset(target).is_some()) else { return };
        let mut value = 0;
        for field in register.fields(target) {
            if let Some(&(_, wanted)) = values.iter().find(|(name, _)| *name == field.name) {
                value |= wanted.min(field.max()) << field.low;
            }
        }
        self.list.push(RegisterWord { name, value });
    }

    fn rsrc1(&mut self) {
        let (&Program { target, stage, wave_size, .. }, usage) = (self.program, self.usage);
        let sgprs = if target.sgprs_per_simd == 0 { 0 } else { blocks(usage.total_sgprs(target), SGPR_UNIT) };
        let fields = [
            ("VGPRS", blocks(usage.total_vgprs(target), target.vgpr_encoding_granule(wave_size))),
            ("SGPRS", sgprs),
            ("FLOAT_MODE", usage.float_mode.into()),
            ("DX10_CLAMP", 1),
            ("VGPR_COMP_CNT", usage.input_vgpr_components),
            ("LS_VGPR_COMP_CNT", usage.input_vgpr_components),
            ("GS_VGPR_COMP_CNT", usage.primitive_vgpr_components),
            ("WGP_MODE", usage.wgp_mode.into()),
            ("MEM_ORDERED", 1),
        ];
        self.add(stage.rsrc1(), &fields);
    }

    fn rsrc2(&mut self) {
        let usage = self.usage;
        let [x, y, z] = usage.workgroup_ids.map(u32::from);
        let feedback = self.program.layout.pipeline.feedback.map(|buffer| u32::from(buffer.is_some()));
        let fields = [
            ("OC_LDS_EN", self.uses_off_chip_ring().into()),
            ("SO_EN", feedback.contains(&1).into()),
            ("SO_BASE0_EN", feedback[0]),
            ("SO_BASE1_EN", feedback[1]),
            ("SO_BASE2_EN", feedback[2]),
            ("SO_BASE3_EN", feedback[3]),
            ("SHARED_VGPR_CNT", usage.shared_vgprs / SHARED_VGPR_UNIT),
            ("SCRATCH_EN", (usage.scratch_bytes > 0).into()),
            ("USER_SGPR", usage.user_sgprs % 32),
            ("USER_SGPR_MSB", usage.user_sgprs / 32),
            ("TGID_X_EN", x),
            ("TGID_Y_EN", y),
            ("TGID_Z_EN", z),
            ("TG_SIZE_EN", usage.workgroup_info.into()),
            ("TIDIG_COMP_CNT", usage.input_vgpr_components),
            ("ES_VGPR_COMP_CNT", usage.input_vgpr_components),
            ("LDS_SIZE", usage.lds_bytes.div_ceil(Target::LDS_FIELD_UNIT)),
            ("EXTRA_LDS_SIZE", usage.lds_bytes.div_ceil(pixel_lds_unit(self.program.target))),
        ];
        self.add(self.program.stage.rsrc2(), &fields);
    }

    fn compute(&mut self) {
        let prefetch = (self.program.code_words as u32 * 4).div_ceil(PREFETCH_UNIT);
        let accum_offset = blocks(self.usage.vgprs, ACCUM_OFFSET_UNIT);
        let shared = ("SHARED_VGPR_CNT", self.usage.shared_vgprs / SHARED_VGPR_UNIT);
        self.add("COMPUTE_PGM_RSRC3", &[("ACCUM_OFFSET", accum_offset), shared, ("INST_PREF_SIZE", prefetch)]);
        let names = ["COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z"];
        for (name, threads) in names.into_iter().zip(self.usage.workgroup_size) {
            self.add(name, &[("NUM_THREAD_FULL", threads)]);
        }
    }

    /// WAVES stays 0: how many waves get scratch is the driver's choice.
    fn scratch(&mut self) {
        let &Program { target, stage, wave_size, .. } = self.program;
        if self.usage.scratch_bytes > 0 {
            let name = if stage == HardwareStage::Cs { "COMPUTE_TMPRING_SIZE" } else { "SPI_TMPRING_SIZE" };
            self.add(name, &[("WAVESIZE", self.usage.scratch_blocks(target, wave_size))]);
        }
    }

    pub(super) fn parameters(&self) -> u32 {
        self.program.layout.parameters.len() as u32
    }

    pub(super) fn wave32(&self) -> u32 {
        (self.program.wave_size == 32).into()
    }
}
