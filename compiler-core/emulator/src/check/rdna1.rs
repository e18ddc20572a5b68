//! The hazards of gfx10.1 that last until something cures them.

use wavescope_isa::Opcode::*;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Class, Counter, Family, Flags};

use super::effects::{EXEC, Effects};
use super::hazard;
use super::waits::Stream;
use crate::code::Step;
use crate::error::Outcome;

#[derive(Default)]
pub struct Hazards {
    /// The scalar registers that loads, stores and LDS instructions may still be reading.
    read_by_memory: [u128; 3],
    read_by_scalar_memory: u128,
    exec_read_outside_valu: bool,
    exec_compared: ExecCompared,
    /// Whether the last memory instruction was for LDS, and whether a branch has followed it.
    last_access: Option<(bool, bool)>,
}

/// Follows the VcmpxPermlane hazard, which later generations have too.
#[derive(Default)]
pub struct ExecCompared(bool);

impl ExecCompared {
    /// Takes the vector ALU instructions that count.
    #[inline]
    pub fn issue(&mut self, step: &Step) -> Outcome {
        let opcode = step.inst.opcode;
        if self.0 && opcode.name().starts_with("v_permlane") {
            return hazard("VcmpxPermlane", "it directly follows a comparison that writes EXEC");
        }
        self.0 = step.effects.scalar_writes & EXEC != 0 && opcode.name().starts_with("v_cmp");
        Ok(())
    }
}

const MEMORY_COUNTERS: [Counter; 3] = [Counter::Load, Counter::Store, Counter::Lds];

impl Hazards {
    pub fn issue(&mut self, step: &Step) -> Outcome {
        self.memory_to_scalar_write(&step.effects)?;
        self.scalar_memory_to_vector_write(&step.effects)?;
        self.exec_write_after_read(step)?;
        self.lds_branch_memory(step)?;
        if step.effects.family == Family::Valu && step.inst.opcode != v_nop {
            self.exec_compared.issue(step)
        } else {
            Ok(())
        }
    }

    fn memory_to_scalar_write(&mut self, effects: &Effects) -> Outcome {
        for (read, counter) in self.read_by_memory.iter_mut().zip(MEMORY_COUNTERS) {
            if effects.family == Family::Valu || effects.drains(depctr::VM_VSRC) || effects.waits_for_all(counter) {
                *read = 0;
            }
            if *read & effects.scalar_writes != 0 {
                return hazard("VMEMtoScalarWrite", "a memory instruction may still be reading the register");
            }
        }
        if let Some(index) =
            [Stream::Load, Stream::Store, Stream::Lds].iter().position(|&it| effects.stream == Some(it))
        {
            self.read_by_memory[index] |= effects.scalar_reads | EXEC;
        }
        Ok(())
    }

    fn scalar_memory_to_vector_write(&mut self, effects: &Effects) -> Outcome {
        match effects.family {
            Family::Smem => self.read_by_scalar_memory |= effects.scalar_reads,
            Family::Valu if effects.scalar_writes & self.read_by_scalar_memory != 0 => {
                return hazard("SMEMtoVectorWrite", "a scalar load may still be reading the register");
            }
            Family::Salu if effects.waits.is_none() => self.read_by_scalar_memory = 0,
            _ if effects.waits_for_all(Counter::Lds) => self.read_by_scalar_memory = 0,
            _ => {}
        }
        Ok(())
    }

    fn exec_write_after_read(&mut self, step: &Step) -> Outcome {
        let effects = &step.effects;
        match effects.family {
            Family::Valu if self.exec_read_outside_valu && effects.scalar_writes & EXEC != 0 => {
                return hazard("VcmpxExecWAR", "an instruction outside the vector ALU may still be reading EXEC");
            }
            Family::Valu => self.exec_read_outside_valu &= effects.scalar_writes == 0,
            _ if effects.drains(depctr::SA_SDST) => self.exec_read_outside_valu = false,
            // Branches and memory instructions read EXEC as they issue.
            Family::Salu => {
                self.exec_read_outside_valu |=
                    step.inst.opcode.is(Flags::READS_EXEC) || effects.scalar_reads & EXEC != 0
            }
            _ => {}
        }
        Ok(())
    }

    fn lds_branch_memory(&mut self, step: &Step) -> Outcome {
        match step.effects.family {
            family @ (Family::Ds | Family::Buffer | Family::Image | Family::Global | Family::Scratch) => {
                let is_lds = family == Family::Ds;
                if self.last_access == Some((!is_lds, true)) {
                    return hazard("LdsBranchVmemWAR", "a branch lies between an LDS and a vector memory instruction");
                }
                self.last_access = Some((is_lds, false));
            }
            _ if step.inst.opcode.class() == Class::Branch => {
                self.last_access = self.last_access.map(|(is_lds, _)| (is_lds, true))
            }
            _ if step.effects.waits_for_all(Counter::Store) => self.last_access = None,
            _ => {}
        }
        Ok(())
    }
}
