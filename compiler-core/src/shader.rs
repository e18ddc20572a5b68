//! One hardware stage's machine code with its measurements, whether we compiled it or read it.

use wavescope_analysis::{Company, Statistics};
use wavescope_ir::SourcePosition;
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
    /// Apart from the program's, since code objects also hold stages that we never compile for.
    pub hardware_stage: &'static str,
    pub wave_size_reason: &'static str,
    pub program: Program,
    pub listing: Listing,
    pub usage: Usage,
    pub statistics: Statistics,
    pub occupancy: Option<Occupancy>,
    /// One per instruction.
    pub positions: Vec<Option<SourcePosition>>,
    pub files: Vec<String>,
}

impl Shader {
    /// Fills in the statistics that follow from the usage and the register words. The occupancy is known only if the
    /// usage's LDS and workgroup size are.
    pub fn account(&mut self, pixel_inputs: u32, knows_workgroup: bool) {
        let (&Program { target, wave_size, .. }, usage) = (&self.program, &self.usage);
        let (vgprs, sgprs) =
            self.program.declared_registers().unwrap_or((usage.total_vgprs(target), usage.total_sgprs(target)));
        let threads = usage.workgroup_size.iter().fold(1, |product: u32, &size| product.saturating_mul(size));
        let workgroup = Workgroup {
            target,
            wave_size,
            threads,
            lds_bytes: usage.lds_bytes,
            pixel_inputs,
            wgp_mode: usage.wgp_mode,
        };
        self.occupancy = knows_workgroup.then(|| workgroup.occupancy(vgprs, sgprs));
        self.statistics.waves_per_simd = self.occupancy.map(|occupancy| occupancy.waves_per_simd);
        self.statistics.sgprs = usage.sgprs;
        self.statistics.vgprs = usage.vgprs;
        self.statistics.vgprs_allocated = target.allocated_vgprs(vgprs, wave_size);
        let company = Company {
            waves_per_simd: self.statistics.waves_per_simd.unwrap_or(1),
            workgroup_waves_per_simd: workgroup.min_waves(),
            // A size of one is also what stands for an unknown size in code that was read in.
            workgroup_threads: (self.program.stage == HardwareStage::Cs && (threads > 1 || self.is_compiled))
                .then_some(threads),
        };
        self.statistics.estimate(&self.listing, company);
    }

    pub fn report(&self) -> ShaderReport {
        let program = &self.program;
        let registers = program.registers.iter().filter_map(|word| {
            Some(registers::decode(Register::find(word.name)?, word.value, program.target, Some(program.wave_size)))
        });
        ShaderReport {
            name: self.name.clone(),
            stages: program.layout.stages.clone(),
            hardware_stage: self.hardware_stage.into(),
            wave_size: program.wave_size,
            wave_size_reason: self.wave_size_reason.into(),
            statistics: self.statistics.clone(),
            occupancy: self.occupancy,
            program_info: program_info(self),
            registers: registers.collect(),
            code: listing::lines(self),
            data: listing::hexadecimal(&program.words[program.code_words..]),
        }
    }
}
