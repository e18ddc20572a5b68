//! Scalar ALU and control instructions as text, with their symbolic immediates.

use std::fmt;

use super::Printer;
use super::names::{
    DELAY_CAUSES, DELAY_SKIPS, GS_OPERATIONS, HARDWARE_REGISTERS, MESSAGES, dependency_counters, name_of,
};
use crate::listing::Label;
use crate::opcode::Flags;
use crate::opcode::Opcode::*;
use crate::wait::{Counter, Waits};

impl Printer<'_> {
    pub(super) fn scalar(&mut self, label: Option<Label>) -> fmt::Result {
        let (opcode, imm) = (self.inst.opcode, self.inst.mods.imm);
        let sets_register = matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32);
        if sets_register {
            self.hardware_register()?;
        }
        self.results()?;
        self.shown_sources().try_for_each(|index| self.source(index))?;
        match opcode {
            _ if sets_register => Ok(()),
            _ if opcode.is(Flags::BRANCH) => match label {
                Some(label) => self.item(label),
                None => self.item(imm),
            },
            s_getreg_b32 => self.hardware_register(),
            s_waitcnt => self.wait_counts(),
            s_waitcnt_depctr => self.dependency_counters(),
            s_delay_alu => self.delay(),
            s_sendmsg | s_sendmsghalt | s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64 => self.message(),
            s_endpgm if imm == 0 => Ok(()),
            s_nop | s_sleep | s_setprio | s_trap | s_denorm_mode | s_set_gpr_idx_on => self.item(imm),
            _ if opcode.has_immediate() => self.hexadecimal(),
            _ => Ok(()),
        }
    }

    fn message(&mut self) -> fmt::Result {
        const OPERATION_AND_STREAM: u32 = 0x330;
        let (imm, generation) = (self.inst.mods.imm, self.machine.generation);
        let (operation, stream) = (GS_OPERATIONS[imm as usize >> 4 & 3], imm >> 8 & 3);
        match (name_of(MESSAGES, imm, generation), name_of(MESSAGES, imm & !OPERATION_AND_STREAM, generation)) {
            (Some("MSG_GS_DONE"), _) => self.item("sendmsg(MSG_GS_DONE, GS_OP_NOP)"),
            (_, Some("MSG_GS")) if imm >> 4 & 3 != 0 => {
                self.item(format_args!("sendmsg(MSG_GS, {operation}, {stream})"))
            }
            (Some("MSG_GS") | None, _) => self.item(imm),
            (Some(name), _) => self.item(format_args!("sendmsg({name})")),
        }
    }

    fn hexadecimal(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        self.item(format_args!("{imm:#x}"))
    }

    fn hardware_register(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        let (number, offset, width) = (imm & 63, imm >> 6 & 31, (imm >> 11) + 1);
        match name_of(HARDWARE_REGISTERS, number, self.machine.generation) {
            Some(name) => self.item(format_args!("hwreg({name}"))?,
            None => self.item(format_args!("hwreg({number}"))?,
        }
        if width == 32 && offset == 0 { self.out.write_str(")") } else { write!(self.out, ", {offset}, {width})") }
    }

    fn wait_counts(&mut self) -> fmt::Result {
        let waits = Waits::of(self.inst, self.machine.target).filter(|&waits| waits != Waits::NONE);
        let Some(waits) = waits else { return self.hexadecimal() };
        for (name, counter) in [("vmcnt", Counter::Load), ("expcnt", Counter::Export), ("lgkmcnt", Counter::Lds)] {
            if let Some(count) = waits.get(counter) {
                write!(self.out, " {name}({count})")?;
            }
        }
        Ok(())
    }

    /// The symbolic form has zeros in the bits that belong to no counter.
    fn dependency_counters(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm;
        let (counters, used) = dependency_counters(self.machine.generation);
        if imm & !used != 0 || imm == used {
            return self.hexadecimal();
        }
        for (name, lowest, width) in counters {
            let (count, limit) = (imm >> lowest, (1 << width) - 1);
            if count & limit != limit {
                write!(self.out, " {name}({})", count & limit)?;
            }
        }
        Ok(())
    }

    fn delay(&mut self) -> fmt::Result {
        let imm = self.inst.mods.imm as usize;
        let fields: [(&str, &[&str], usize); 3] = [
            ("instid0", &DELAY_CAUSES, imm & 15),
            ("instskip", &DELAY_SKIPS, imm >> 4 & 7),
            ("instid1", &DELAY_CAUSES, imm >> 7),
        ];
        if imm == 0 || fields.iter().any(|(_, names, value)| *value >= names.len()) {
            return self.hexadecimal();
        }
        let mut separator = " ";
        for (field, names, value) in fields.into_iter().filter(|field| field.2 != 0) {
            write!(self.out, "{}{field}({})", std::mem::replace(&mut separator, " | "), names[value])?;
        }
        Ok(())
    }
}
