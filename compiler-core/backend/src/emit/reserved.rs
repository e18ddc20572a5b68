//! Places the registers that lie above the allocated ones, and counts all that the program uses.

use wavescope_isa::Reg;
use wavescope_isa::launch::Usage;

use crate::config::Config;
use crate::fit::{Fitted, SHARED_VGPRS};
use crate::lower::Launched;
use crate::mir::{File, Program};

#[derive(Clone, Copy)]
pub struct Reserved {
    pub needs_scratch_descriptor: bool,
    pub scratch_descriptor: Reg,
    /// The wave's offset into scratch.
    pub scratch_offset: Reg,
    /// For breaking cycles of moves, and for far offsets into scratch. It is counted once it is used.
    pub spare: Reg,
    pub first_whole_wave: u16,
    /// The first of the VGPRs whose lanes hold spilled SGPRs.
    pub first_lane_vgpr: u16,
}

pub fn lay_out(
    program: &Program,
    fitted: &Fitted,
    launched: &Launched,
    config: &Config,
    local_bytes: u32,
) -> (Usage, Reserved) {
    let [sgprs, vgprs] = fitted.registers.0;
    let first_lane_vgpr = vgprs + program.whole_wave_vgprs;
    let mut usage = Usage {
        scratch_bytes: local_bytes + 4 * (fitted.spills[File::Vector].slots - fitted.agprs),
        agprs: fitted.agprs,
        sgprs,
        vgprs: first_lane_vgpr + fitted.spills[File::Scalar].slots.div_ceil(config.wave_size),
        ..launched.usage.clone()
    };
    if program.uses_shared_vgprs {
        usage.vgprs = config.target.allocated_vgprs(usage.vgprs, config.wave_size);
        usage.shared_vgprs = SHARED_VGPRS;
    }
    let needs_scratch_descriptor = usage.scratch_bytes > 0 && !config.has_scratch_instructions();
    let descriptor = (sgprs as u16).max(u16::from(launched.scratch_offset_sgpr()) + 1).next_multiple_of(4);
    let (scratch_descriptor, scratch_offset) = (Reg::sgpr(descriptor, 4), Reg::sgpr(descriptor + 4, 1));
    let spare = Reg::sgpr(if needs_scratch_descriptor { scratch_offset.index + 1 } else { sgprs as u16 }, 1);
    if needs_scratch_descriptor {
        // With the offset, it holds the address of the driver's table at first.
        usage.sgprs = u32::from(spare.index) + 1;
    }
    let (first_whole_wave, first_lane_vgpr) = (vgprs as u16, first_lane_vgpr as u16);
    let reserved = Reserved {
        needs_scratch_descriptor,
        scratch_descriptor,
        scratch_offset,
        spare,
        first_whole_wave,
        first_lane_vgpr,
    };
    (usage, reserved)
}
