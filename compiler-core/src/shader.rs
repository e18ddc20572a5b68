//! One hardware stage's machine code with its measurements, whether we compiled it or read it.

use wavescope_analysis::{Company, Statistics};
use wavescope_ir::{DebugInfo, Origin};
use wavescope_isa::Listing;
use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::occupancy::{Occupancy, Workgroup};
use wavescope_isa::program::Program;
use wavescope_isa::register::Register;

use crate::program_info::program_info;
use crate::{ShaderReport, listing, registers};

pub(crate) struct Shader {
    pub name: String,
    /// We made it, so its layout is known.
    pub is_compiled: bool,
    pub wave_size_reason: &'static str,
    pub program: Program,
    pub listing: Listing,
    pub usage: Usage,
    pub statistics: Statistics,
    pub occupancy: Option<Occupancy>,
    /// The parameters that a pixel shader reads.
    pub pixel_inputs: u32,
    /// One per instruction.
    pub origins: Vec<Origin>,
    pub debug: DebugInfo,
}

impl Shader {
    /// Fills in the statistics that follow from the usage and the register words. The occupancy is known only if the
    /// usage's LDS and workgroup size are.
    pub fn account(&mut self, knows_workgroup: bool) {
        let (vgprs, sgprs) = self.declared_registers();
        self.occupancy = knows_workgroup.then(|| self.workgroup().occupancy(vgprs, sgprs));
        self.statistics.waves_per_simd = self.occupancy.map(|occupancy| occupancy.waves_per_simd);
        self.statistics.sgprs = self.usage.sgprs;
        self.statistics.vgprs = self.usage.vgprs;
        self.statistics.vgprs_allocated = self.program.target.allocated_vgprs(vgprs, self.program.wave_size);
        let company = self.company();
        self.statistics.estimate(&self.listing, company);
    }

    /// The VGPRs and SGPRs that a wave asks for.
    pub fn declared_registers(&self) -> (u32, u32) {
        let target = self.program.target;
        let used = (self.usage.total_vgprs(target), self.usage.total_sgprs(target));
        let (vgprs, sgprs) = self.program.declared_registers().unwrap_or(used);
        // A shared VGPR serves both halves of a wave, so it takes half the room.
        (vgprs + self.usage.shared_vgprs / 2, sgprs)
    }

    pub fn workgroup(&self) -> Workgroup<'static> {
        let Usage { workgroup_size, lds_bytes, wgp_mode, .. } = self.usage;
        let Program { target, wave_size, .. } = self.program;
        let threads = workgroup_size.iter().fold(1, |product: u32, &size| product.saturating_mul(size));
        Workgroup { target, wave_size, threads, lds_bytes, pixel_inputs: self.pixel_inputs, wgp_mode }
    }

    pub fn company(&self) -> Company {
        let workgroup = self.workgroup();
        // In code that was read in, a size of one stands for an unknown size.
        let has_size = self.program.stage == HardwareStage::Cs
            && (workgroup.threads > 1 || self.program.register("COMPUTE_NUM_THREAD_X").is_some());
        Company {
            waves_per_simd: self.statistics.waves_per_simd.unwrap_or(1),
            workgroup_waves_per_simd: workgroup.min_waves(),
            workgroup_threads: has_size.then_some(workgroup.threads),
        }
    }

    pub fn report(&self) -> ShaderReport {
        let program = &self.program;
        let place = |name| Register::all().iter().position(|register| register.name == name);
        let mut words = program.registers.clone();
        words.sort_by_cached_key(|word| (!word.name.contains("PGM_RSRC"), place(word.name)));
        let registers = words.iter().filter_map(|word| {
            Some(registers::decode(Register::find(word.name)?, word.value, program.target, Some(program.wave_size)))
        });
        ShaderReport {
            name: self.name.clone(),
            stages: program.layout.stages.clone(),
            hardware_stage: program.stage.name().into(),
            wave_size: program.wave_size,
            wave_size_reason: self.wave_size_reason.into(),
            statistics: self.statistics.clone(),
            occupancy: self.occupancy,
            program_info: program_info(self),
            registers: registers.collect(),
            code: listing::lines(self),
            data: listing::hexadecimal(&program.words[program.code_words..]),
            explanation: None,
            inspections: Vec::new(),
        }
    }
}
