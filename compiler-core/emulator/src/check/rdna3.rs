//! The hazards of gfx11 and gfx12, which waits for dependency counters cure.

use wavescope_isa::wait::depctr;
use wavescope_isa::{Counter, Family, Generation, Machine};

use super::effects::{EXEC, Effects};
use super::hazard;
use super::rdna1::ExecCompared;
use super::rewrites::Rewrites;
use super::waits::Stream;
use crate::code::Step;
use crate::error::Outcome;

/// A transcendental's result is safe once this many vector instructions have followed it, or this many of its kind.
const TRANSCENDENTAL_DISTANCE: u64 = 6;
const TRANSCENDENTALS_BETWEEN: u64 = 2;
/// Partial forwarding needs the two writes at most this far apart, and the read closer than this to the second.
const FORWARDED_WRITES_APART: u64 = 3;
const FORWARDING_DISTANCE: u64 = 5;
/// No more vector instructions than this are unfinished.
const MOST_UNFINISHED: u64 = 15;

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
    rewrites: Option<Rewrites>,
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
            rewrites: Rewrites::new(machine),
        })
    }

    pub fn issue(&mut self, step: &Step) -> Outcome {
        let effects = &step.effects;
        if effects.drains(depctr::VA_VDST) {
            self.complete = self.issued;
        }
        if let Some(rewrites) = &mut self.rewrites {
            rewrites.issue(effects)?;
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
            let is_recent_transcendental = source.transcendental != 0
                && self.transcendentals - source.transcendental < TRANSCENDENTALS_BETWEEN
                && since < TRANSCENDENTAL_DISTANCE;
            if self.generation == Generation::Gfx11 && is_recent_transcendental {
                return hazard("VALUTransUse", "it reads the result of a transcendental too soon");
            }
            let follows = |earlier: &History| {
                earlier.exec_writes < source.exec_writes && source.written - earlier.written <= FORWARDED_WRITES_APART
            };
            let is_forwarded = self.generation < Generation::Gfx12 && self.wave64 && since < FORWARDING_DISTANCE;
            if is_forwarded && unfinished().any(follows) {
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
        let Some(stream @ (Stream::Load | Stream::Sample | Stream::Store | Stream::Lds)) = effects.stream else {
            return;
        };
        let counter = stream.counter();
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
        if used > self.complete && self.issued - used < MOST_UNFINISHED && u64::from(step.inst.mods.wait) > tolerated {
            return hazard("LdsDirectVALU", "the vector ALU may still be using its result register");
        }
        if self.read_by_memory.iter().any(|&(vgpr, _)| vgpr == result) {
            return hazard("LdsDirectVMEM", "a memory instruction may still be reading its result register");
        }
        Ok(())
    }
}
