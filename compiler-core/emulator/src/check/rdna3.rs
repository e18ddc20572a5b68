//! The hazards of gfx11 and gfx12, which waits for dependency counters cure.

use wavescope_isa::wait::depctr;
use wavescope_isa::{Counter, Family, Generation, Machine};

use super::effects::{EXEC, Effects, SGPRS, VCC};
use super::hazard;
use super::rdna1::ExecCompared;
use super::waits::Stream;
use crate::code::Step;
use crate::error::Outcome;

pub struct Hazards {
    generation: Generation,
    wave64: bool,
    exec_compared: ExecCompared,
    /// Vector ALU instructions are numbered from 1. This many have been issued, and this many are known to be complete.
    issued: u64,
    complete: u64,
    transcendentals: u64,
    last_transcendental: u64,
    scalar_exec_writes: u64,
    vgprs: [History; 256],
    /// The VGPRs that memory instructions may still be reading, each with the counter that covers its reader.
    read_by_memory: Vec<(u8, Counter)>,
    /// The scalar registers that the vector ALU has read in the way that starts this generation's hazard.
    watched: u128,
    rewritten_by_salu: u128,
    rewritten_by_valu: u128,
    scalar_instructions: u64,
    /// For each of `rewritten_by_salu`, the number of that instruction.
    rewrite_times: [u64; 128],
}

/// The vector ALU instructions that last touched a VGPR.
#[derive(Clone, Copy, Default)]
struct History {
    used: u64,
    written: u64,
    /// The count of EXEC writes at that write.
    exec_writes: u64,
    /// If a transcendental wrote it, the number of that among the transcendentals.
    transcendental: u64,
}

impl Hazards {
    pub fn new(machine: Machine) -> Box<Self> {
        Box::new(Hazards {
            generation: machine.target.generation,
            wave64: machine.wave_size == 64,
            exec_compared: ExecCompared::default(),
            issued: 0,
            complete: 0,
            transcendentals: 0,
            last_transcendental: 0,
            scalar_exec_writes: 0,
            vgprs: [History::default(); 256],
            read_by_memory: Vec::new(),
            watched: 0,
            rewritten_by_salu: 0,
            rewritten_by_valu: 0,
            scalar_instructions: 0,
            rewrite_times: [0; 128],
        })
    }

    pub fn issue(&mut self, step: &Step) -> Outcome {
        let effects = &step.effects;
        if effects.drains(depctr::VA_VDST) {
            self.complete = self.issued;
        }
        if self.wave64 || self.generation >= Generation::Gfx12 {
            self.scalar_rewrites(effects)?;
        }
        if !self.read_by_memory.is_empty() || effects.stream.is_some() {
            self.follow_memory_reads(effects);
        }
        match effects.family {
            Family::Valu => {
                self.exec_compared.issue(step)?;
                self.check_forwarding(effects)?;
                self.record_vector(effects);
            }
            Family::Salu => self.scalar_exec_writes += u64::from(effects.scalar_writes & EXEC != 0),
            Family::LdsDirect => self.check_parameter_load(step)?,
            _ => {}
        }
        Ok(())
    }

    fn record_vector(&mut self, effects: &Effects) {
        self.issued += 1;
        if effects.transcendental {
            self.transcendentals += 1;
            self.last_transcendental = self.issued;
        }
        for &vgpr in &effects.vector_reads {
            self.vgprs[usize::from(vgpr)].used = self.issued;
        }
        let transcendental = if effects.transcendental { self.transcendentals } else { 0 };
        let history =
            History { used: self.issued, written: self.issued, exec_writes: self.scalar_exec_writes, transcendental };
        for &vgpr in &effects.vector_writes {
            self.vgprs[usize::from(vgpr)] = history;
        }
    }

    fn check_forwarding(&self, effects: &Effects) -> Outcome {
        let sources = || effects.vector_reads.iter().map(|&vgpr| &self.vgprs[usize::from(vgpr)]);
        let unfinished = || sources().filter(|source| source.written > self.complete);
        for source in unfinished() {
            let since = self.issued - source.written;
            let recent_transcendental = source.transcendental != 0 && self.transcendentals - source.transcendental < 2;
            if self.generation == Generation::Gfx11 && recent_transcendental && since < 6 {
                return hazard("VALUTransUse", "it reads the result of a transcendental too soon");
            }
            let follows =
                |earlier: &History| earlier.exec_writes < source.exec_writes && source.written - earlier.written <= 3;
            if self.generation < Generation::Gfx12 && self.wave64 && since < 5 && unfinished().any(follows) {
                return hazard(
                    "VALUPartialForwarding",
                    "two of its sources were just written on either side of an EXEC write",
                );
            }
        }
        Ok(())
    }

    fn follow_memory_reads(&mut self, effects: &Effects) {
        if matches!(effects.family, Family::Valu | Family::Export) || effects.drains(depctr::VM_VSRC) {
            self.read_by_memory.clear();
        }
        self.read_by_memory.retain(|&(_, counter)| !effects.waits_for_all(counter));
        let counter = match effects.stream {
            Some(Stream::Load) => Counter::Load,
            Some(Stream::Sample) => Counter::Sample,
            Some(Stream::Store) => Counter::Store,
            Some(Stream::Lds) => Counter::Lds,
            _ => return,
        };
        for &vgpr in &effects.vector_reads {
            if !self.read_by_memory.contains(&(vgpr, counter)) {
                self.read_by_memory.push((vgpr, counter));
            }
        }
    }

    fn check_parameter_load(&self, step: &Step) -> Outcome {
        let result = step.effects.vector_writes[0];
        let used = self.vgprs[usize::from(result)].used;
        // Transcendentals finish out of order, so after one only a wait for zero says anything.
        let tolerated = if self.last_transcendental >= used { 0 } else { self.issued - used };
        if used > self.complete && self.issued - used < 15 && u64::from(step.inst.mods.wait) > tolerated {
            return hazard("LdsDirectVALU", "the vector ALU may still be using its result register");
        }
        if self.read_by_memory.iter().any(|&(vgpr, _)| vgpr == result) {
            return hazard("LdsDirectVMEM", "a memory instruction may still be reading its result register");
        }
        Ok(())
    }

    /// A scalar register that the vector ALU has read is rewritten, and then read before the write has landed. gfx11
    /// has this for lane masks in wave64, and gfx12 for every read.
    fn scalar_rewrites(&mut self, effects: &Effects) -> Outcome {
        let is_gfx12 = self.generation >= Generation::Gfx12;
        let is_vector = effects.family == Family::Valu;
        for (counter, registers) in [(depctr::VA_SDST, !VCC), (depctr::VA_VCC, VCC)] {
            if effects.drains(counter) || !is_gfx12 && effects.drains(depctr::VA_VDST) {
                self.rewritten_by_valu &= !registers;
            }
        }
        let is_alu = is_vector || effects.family == Family::Salu;
        if is_alu && effects.scalar_reads & (self.rewritten_by_salu | self.rewritten_by_valu) != 0 {
            self.check_rewritten(effects)?;
        }
        if effects.drains(depctr::SA_SDST) {
            self.rewritten_by_salu = 0;
        }
        if is_vector && is_gfx12 {
            const EVEN: u128 = u128::MAX / 3;
            self.watched |= ((effects.scalar_reads | effects.scalar_reads >> 1) & EVEN) * 3;
        } else if is_vector && effects.scalar_reads & !EXEC != 0 {
            self.watched = 0;
        }
        let rewritten = effects.scalar_writes & self.watched & (SGPRS | VCC);
        if is_vector {
            self.rewritten_by_valu |= rewritten;
            self.watched |= effects.mask_reads;
        } else if is_alu {
            self.scalar_instructions += 1;
            self.rewritten_by_salu |= rewritten;
            members(rewritten).for_each(|index| self.rewrite_times[index] = self.scalar_instructions);
        }
        Ok(())
    }

    fn check_rewritten(&self, effects: &Effects) -> Outcome {
        let is_gfx12 = self.generation >= Generation::Gfx12;
        // On gfx12, ten scalar instructions are as good as a wait.
        let pending = |index: usize| !is_gfx12 || self.scalar_instructions - self.rewrite_times[index] < 10;
        if effects.scalar_reads & self.rewritten_by_valu == 0
            && !members(effects.scalar_reads & self.rewritten_by_salu).any(pending)
        {
            return Ok(());
        }
        let name = if is_gfx12 { "VALUReadSGPR" } else { "VALUMaskWrite" };
        hazard(name, "its source was rewritten after the vector ALU read it, and nothing has waited for that write")
    }
}

fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}
