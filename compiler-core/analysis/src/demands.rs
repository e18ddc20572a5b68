//! What machine code shows of the resources and the stage that it needs.

use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::{Class, Family, Flags, Inst, Listing, Opcode, Reg, export_target};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Demands {
    /// Only the register counts and the uses of VCC and FLAT_SCRATCH are filled in.
    pub usage: Usage,
    /// The code accesses LDS or has a barrier, so its occupancy depends on its workgroup.
    pub needs_workgroup: bool,
    /// One more than the highest attribute that the code interpolates.
    pub pixel_inputs: u32,
    /// Absent if the code neither exports nor interpolates.
    pub stage: Option<HardwareStage>,
}

impl Demands {
    pub fn of(listing: &Listing) -> Self {
        let mut demands = Demands::default();
        listing.lines.iter().for_each(|line| demands.add(&line.inst));
        demands
    }

    fn add(&mut self, inst: &Inst) {
        inst.defs.iter().copied().chain(inst.source_regs()).for_each(|reg| self.add_register(reg));
        let opcode = inst.opcode;
        self.usage.uses_vcc |= opcode.is(Flags::READS_VCC);
        self.needs_workgroup |= opcode.class() == Class::Barrier;
        match opcode.family() {
            Family::Scratch => self.usage.uses_flat_scratch = true,
            Family::Ds => self.needs_workgroup |= opcode.is(Flags::LOAD | Flags::STORE),
            Family::Export => self.add_export(inst.mods.export_target),
            _ if opcode.is(Flags::INTERPOLATES) || opcode == Opcode::lds_param_load => {
                self.pixel_inputs = self.pixel_inputs.max(u32::from(inst.mods.attribute) + 1);
                self.stage = Some(HardwareStage::Ps);
            }
            _ => {}
        }
    }

    fn add_register(&mut self, reg: Reg) {
        let usage = &mut self.usage;
        let end = u32::from(reg.number()) + u32::from(reg.dwords);
        if reg.is_vgpr() {
            usage.vgprs = usage.vgprs.max(end);
        } else if reg.is_sgpr() {
            usage.sgprs = usage.sgprs.max(end);
        } else if reg.is_agpr() {
            usage.agprs = usage.agprs.max(end);
        } else {
            usage.uses_vcc |= reg.overlaps(Reg::vcc(64));
            usage.uses_flat_scratch |= reg.overlaps(Reg::FLAT_SCRATCH);
        }
    }

    fn add_export(&mut self, target: u8) {
        self.stage = Some(match target {
            export_target::PRIMITIVE => HardwareStage::Gs,
            export_target::POS0..export_target::PRIMITIVE | export_target::PARAM0.. => {
                self.stage.unwrap_or(HardwareStage::Vs)
            }
            _ => HardwareStage::Ps,
        });
    }
}
