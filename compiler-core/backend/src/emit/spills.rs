//! Spill slots: lanes of a VGPR for scalars; AGPRs, and then scratch, for vectors.

use wavescope_isa::Opcode::*;
use wavescope_isa::launch::{HardwareStage, global_table};
use wavescope_isa::{Inst, Modifiers, Operand, Reg};

use super::Emitter;
use crate::lower::Launched;

impl Emitter<'_> {
    /// Loads the scratch descriptor from the driver's table, whose pointer is the first user SGPR.
    pub(super) fn set_up_scratch(&mut self, launched: &Launched) {
        let (table, descriptor) = (self.reserved.scratch_offset.with_dwords(2), self.reserved.scratch_descriptor);
        let is_compute = launched.stage == HardwareStage::Cs;
        let offset = if is_compute { global_table::COMPUTE_SCRATCH } else { global_table::GRAPHICS_SCRATCH };
        self.plain(s_getpc_b64, &[table], &[]);
        self.copy(table.part(0), Reg::sgpr(launched.first_user_sgpr.into(), 1).into());
        let load = Inst::new(s_load_dwordx4, &[descriptor], &[table.into(), Operand::Off]);
        self.push(load.with(Modifiers { offset: offset as i32, ..Modifiers::default() }));
        self.copy(self.reserved.scratch_offset, Reg::sgpr(launched.scratch_offset_sgpr().into(), 1).into());
    }

    pub(super) fn spill(&mut self, slot: u32, register: Reg) {
        if register.is_scalar() {
            let (holder, lane) = self.lane(slot);
            self.plain(v_writelane_b32, &[holder], &[register.into(), lane, holder.into()]);
        } else if slot < self.usage.agprs {
            self.plain(v_accvgpr_write_b32, &[Reg::agpr(slot as u16, 1)], &[register.into()]);
        } else {
            self.scratch_access(slot, register, true);
        }
    }

    pub(super) fn reload(&mut self, slot: u32, register: Reg) {
        if register.is_scalar() {
            let (holder, lane) = self.lane(slot);
            self.plain(v_readlane_b32, &[register], &[holder.into(), lane]);
        } else if slot < self.usage.agprs {
            self.plain(v_accvgpr_read_b32, &[register], &[Reg::agpr(slot as u16, 1).into()]);
        } else {
            self.scratch_access(slot, register, false);
        }
    }

    fn lane(&self, slot: u32) -> (Reg, Operand) {
        let wave_size = self.config.wave_size;
        (Reg::vgpr(self.reserved.first_lane_vgpr + (slot / wave_size) as u16, 1), (slot % wave_size).into())
    }

    /// An SGPR that leads this many bytes into each lane's scratch. Neighbouring slots share it.
    fn far_offset(&mut self, base: u32) -> Reg {
        if self.spare_leads_to == Some(base) {
            return self.reserved.spare;
        }
        let spare = self.use_spare();
        if self.config.has_scratch_instructions() {
            self.copy(spare, base.into());
        } else {
            // The wave's offset is added after swizzling, so it counts the bytes of all lanes.
            self.plain(
                s_add_u32,
                &[spare],
                &[self.reserved.scratch_offset.into(), (base * self.config.wave_size).into()],
            );
        }
        self.spare_leads_to = Some(base);
        spare
    }

    fn scratch_access(&mut self, slot: u32, register: Reg, is_store: bool) {
        const MAX_OFFSET: u32 = 0xfff;
        let offset = self.local_bytes + 4 * (slot - self.usage.agprs);
        let far = (offset > MAX_OFFSET).then(|| self.far_offset(offset & !MAX_OFFSET));
        let mut inst = if self.config.has_scratch_instructions() {
            let opcode = if is_store { scratch_store_dword } else { scratch_load_dword };
            Inst::new(opcode, &[], &[Operand::Off, far.map_or(Operand::Off, Operand::from)])
        } else {
            let wave_offset = far.unwrap_or(self.reserved.scratch_offset);
            let opcode = if is_store { buffer_store_dword } else { buffer_load_dword };
            Inst::new(opcode, &[], &[self.reserved.scratch_descriptor.into(), Operand::Off, wave_offset.into()])
        };
        if is_store {
            inst.srcs.push(register.into())
        } else {
            inst.defs.push(register)
        }
        inst.mods.offset = (offset & MAX_OFFSET) as i32;
        self.push(inst);
    }
}
