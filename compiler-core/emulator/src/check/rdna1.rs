//! The hazards of gfx10.1 that last until something cures them.

use wavescope_isa::Opcode::*;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Class, Counter, Family, Flags};

use super::effects::{EXEC, Effects};
use super::hazard;
use super::waits::Stream;
use crate::code::Step;
use crate::error::Outcome;

const MEMORY_STREAMS: [Stream; 3] = [Stream::Load, Stream::Store, Stream::Lds];

#[derive(Default)]
pub struct Hazards {
    /// The scalar registers that each of [`MEMORY_STREAMS`] may still be reading.
    read_by_memory: [u128; MEMORY_STREAMS.len()],
    read_by_scalar_memory: u128,
    exec_read_outside_valu: bool,
    exec_compared: ExecCompared,
    last_access: Option<Access>,
}

/// An LDS or vector memory instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    is_lds: bool,
    is_before_a_branch: bool,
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
        let ends_all_reads = effects.family == Family::Valu || effects.drains(depctr::VM_VSRC);
        for (read, stream) in self.read_by_memory.iter_mut().zip(MEMORY_STREAMS) {
            if ends_all_reads || effects.waits_for_all(stream.counter()) {
                *read = 0;
            }
            if *read & effects.scalar_writes != 0 {
                return hazard("VMEMtoScalarWrite", "a memory instruction may still be reading the register");
            }
            if effects.stream == Some(stream) {
                *read |= effects.scalar_reads | EXEC;
            }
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
                if self.last_access == Some(Access { is_lds: !is_lds, is_before_a_branch: true }) {
                    return hazard("LdsBranchVmemWAR", "a branch lies between an LDS and a vector memory instruction");
                }
                self.last_access = Some(Access { is_lds, is_before_a_branch: false });
            }
            _ if step.inst.opcode.class() == Class::Branch => {
                self.last_access = self.last_access.map(|access| Access { is_before_a_branch: true, ..access })
            }
            _ if step.effects.waits_for_all(Counter::Store) => self.last_access = None,
            _ => {}
        }
        Ok(())
    }
}
