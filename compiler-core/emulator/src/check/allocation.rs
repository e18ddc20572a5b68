//! What the launch registers allocate to a wave, and the check that instructions stay within it.

use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Generation, Reg};

use super::Effects;
use crate::code::Step;
use crate::error::{Fault, Outcome};

/// An operand can name this many VGPRs, and as many AGPRs.
const NAMED_VGPRS: u32 = 256;

pub struct Allocation {
    /// Without those that VCC and the other special registers take.
    pub sgprs: u32,
    pub vgprs: u32,
    /// How many of those, at the top, the two halves of a wave64 share.
    pub shared_vgprs: u32,
    pub agprs: u32,
    pub lds_bytes: u32,
    /// Per wave.
    pub scratch_bytes: u32,
    pub spans_wgp: bool,
    /// How many parameters the stage passes on or receives.
    pub parameters: usize,
    aligned_tuples: bool,
}

impl Allocation {
    pub fn new(program: &Program, steps: &[Step]) -> Outcome<Self> {
        let (target, rsrc1, rsrc2) = (program.target, program.stage.rsrc1(), program.stage.rsrc2());
        let field = |register: &str, name: &str| program.field(register, name).unwrap_or(0);
        if program.register(rsrc1).and(program.register(rsrc2)).is_none() {
            return Fault::Launch.stop(format_args!("the program does not set {rsrc1} and {rsrc2}"));
        }
        let total = (field(rsrc1, "VGPRS") + 1) * target.vgpr_encoding_granule(program.wave_size);
        let (vgprs, agprs) = if target.has(Features::UNIFIED_VGPR_FILE) {
            let accumulators_start = (4 * (field("COMPUTE_PGM_RSRC3", "ACCUM_OFFSET") + 1)).min(total);
            (accumulators_start, total - accumulators_start)
        } else {
            (total, if target.has(Features::AGPRS) { total } else { 0 })
        };
        let can_share = program.wave_size == 64 && target.generation >= Generation::Gfx10;
        let shared_blocks = field("COMPUTE_PGM_RSRC3", "SHARED_VGPR_CNT") + field(rsrc2, "SHARED_VGPR_CNT");
        let shared_vgprs = if can_share { (8 * shared_blocks).min(NAMED_VGPRS.saturating_sub(vgprs)) } else { 0 };
        let scratch_ring = if program.stage == HardwareStage::Cs { "COMPUTE_TMPRING_SIZE" } else { "SPI_TMPRING_SIZE" };
        let extra_lds_unit = if target.generation >= Generation::Gfx11 { 1024 } else { 512 };
        Ok(Allocation {
            sgprs: usable_sgprs(program, field(rsrc1, "SGPRS"), steps)?,
            vgprs: vgprs.min(NAMED_VGPRS) + shared_vgprs,
            shared_vgprs,
            agprs: agprs.min(NAMED_VGPRS),
            lds_bytes: 512 * field(rsrc2, "LDS_SIZE") + extra_lds_unit * field(rsrc2, "EXTRA_LDS_SIZE"),
            scratch_bytes: field(rsrc2, "SCRATCH_EN") * field(scratch_ring, "WAVESIZE") * target.scratch_granule,
            spans_wgp: field(rsrc1, "WGP_MODE") == 1,
            parameters: program.layout.parameters.len(),
            aligned_tuples: target.has(Features::ALIGNED_VGPR_TUPLES),
        })
    }

    /// How many registers a wave needs room for, from `v0` to its last AGPR.
    pub fn vector_registers(&self) -> usize {
        (if self.agprs > 0 { NAMED_VGPRS + self.agprs } else { self.vgprs }) as usize
    }

    pub fn is_shared(&self, reg: Reg) -> bool {
        reg.is_vgpr() && u32::from(reg.number()) >= self.vgprs - self.shared_vgprs
    }

    pub fn check(&self, effects: &Effects) -> Outcome {
        effects.reads.iter().chain(&effects.writes).try_for_each(|&reg| self.check_register(reg))
    }

    pub fn check_register(&self, reg: Reg) -> Outcome {
        let (prefix, count) = match reg {
            _ if reg.is_sgpr() => ('s', self.sgprs),
            _ if reg.is_vgpr() => ('v', self.vgprs),
            _ if reg.is_agpr() => ('a', self.agprs),
            _ => return Ok(()),
        };
        let last = u32::from(reg.number()) + u32::from(reg.dwords) - 1;
        if last >= count {
            return Fault::Allocation.stop(format_args!("{prefix}{last} is beyond the {count} that are allocated"));
        }
        if self.aligned_tuples && !reg.is_scalar() && reg.dwords > 1 && reg.number() % 2 == 1 {
            return Fault::Allocation.stop("a tuple of vector registers starts at an odd one");
        }
        Ok(())
    }
}

/// Before gfx10, the special registers that the code uses take the top of the allocation.
fn usable_sgprs(program: &Program, field: u32, steps: &[Step]) -> Outcome<u32> {
    let (target, allocated) = (program.target, 8 * (field + 1));
    if target.generation >= Generation::Gfx10 {
        // A tuple may run on into VCC.
        return Ok(target.addressable_sgprs + 2);
    }
    if target.has(Features::SGPR_INIT_BUG) && allocated != 96 {
        return Fault::Launch.stop(format_args!("{} initialises SGPRs correctly only if there are 96", target.name));
    }
    let operands = || steps.iter().flat_map(|step| step.effects.reads.iter().chain(&step.effects.writes));
    let uses = |special: Reg| operands().any(|reg| reg.overlaps(special));
    let special = match target.generation {
        Generation::Gfx7 if uses(Reg::FLAT_SCRATCH) => 4,
        _ if uses(Reg::FLAT_SCRATCH) || target.has(Features::ARCHITECTED_SCRATCH) => 6,
        _ if uses(Reg::vcc(64)) => 2,
        _ => 0,
    };
    Ok((allocated - special).min(target.addressable_sgprs))
}
