//! Follows the memory instructions in flight, and stops any use of a register that one of them still owns.
//!
//! An instruction is complete only once a wait has proved it: a counter can be at most `n` only if every instruction
//! of an ordered stream but the last `n` is complete.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Counter, Family, Flags, Generation, Inst, Reg, Target, Waits, export_target};

use super::effects::{VCC, footprint};
use super::hazard;
use crate::code::Step;
use crate::error::{Fault, Outcome};
use crate::wave::Wave;

/// Instructions that complete in the order of their issue, except that scalar loads keep no order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Load,
    Sample,
    Store,
    Lds,
    Scalar,
    ParameterLoad,
    PositionExport,
    ParameterExport,
    PixelExport,
}

impl Stream {
    const ALL: [Stream; 9] = [
        Self::Load,
        Self::Sample,
        Self::Store,
        Self::Lds,
        Self::Scalar,
        Self::ParameterLoad,
        Self::PositionExport,
        Self::ParameterExport,
        Self::PixelExport,
    ];

    pub fn of(inst: &Inst, target: &Target) -> Option<Stream> {
        let accesses_memory = inst.opcode.is(Flags::LOAD | Flags::STORE);
        let stream = match inst.opcode.family() {
            Family::Salu if accesses_memory => Self::Scalar,
            Family::Salu | Family::Control | Family::Valu => return None,
            Family::Smem => Self::Scalar,
            Family::Ds => Self::Lds,
            Family::LdsDirect => Self::ParameterLoad,
            Family::Export => match inst.mods.export_target {
                export_target::POS0..=export_target::PRIMITIVE => Self::PositionExport,
                export_target::PARAM0.. => Self::ParameterExport,
                _ => Self::PixelExport,
            },
            _ if inst.opcode == global_inv => Self::Load,
            _ if !accesses_memory => return None,
            _ if inst.defs.is_empty() => Self::Store,
            _ if uses_sampler(inst, target) => Self::Sample,
            _ => Self::Load,
        };
        Some(stream.on(target))
    }

    /// The counter that gfx12 has for it.
    pub fn counter(self) -> Counter {
        match self {
            Self::Load => Counter::Load,
            Self::Sample => Counter::Sample,
            Self::Store => Counter::Store,
            Self::Lds => Counter::Lds,
            Self::Scalar => Counter::Scalar,
            Self::ParameterLoad | Self::PositionExport | Self::ParameterExport | Self::PixelExport => Counter::Export,
        }
    }

    /// The stream that does this one's work on a target.
    fn on(self, target: &Target) -> Stream {
        match self {
            Self::Sample if target.generation < Generation::Gfx12 => Self::Load,
            Self::Store if target.generation < Generation::Gfx10 => Self::Load,
            _ => self,
        }
    }
}

fn uses_sampler(inst: &Inst, target: &Target) -> bool {
    let loads_like_a_sample = inst.opcode == image_msaa_load && target.generation >= Generation::Gfx12;
    inst.opcode.family() == Family::Image && (inst.srcs[1].reg().is_some() || loads_like_a_sample)
}

const LOW_HALF: u8 = 0b01;
const HIGH_HALF: u8 = 0b10;

/// A register that a load will write, or that an export has yet to read.
struct Claim {
    reg: Reg,
    stream: Stream,
    /// The instruction's place in its stream, from 1.
    number: u64,
    offset: u32,
    lanes: u64,
    /// Which halves of the register it writes: none for an export.
    halves: u8,
    sampled: bool,
}

pub struct InFlight {
    target: &'static Target,
    issued: [u64; Stream::ALL.len()],
    complete: [u64; Stream::ALL.len()],
    claims: Vec<Claim>,
    footprint: u128,
    /// On gfx7, a scalar load spoils VCCZ until VCC is written with no such load in flight.
    vccz_spoiled: bool,
}

impl InFlight {
    pub fn new(target: &'static Target) -> Self {
        let none = [0; Stream::ALL.len()];
        InFlight { target, issued: none, complete: none, claims: Vec::new(), footprint: 0, vccz_spoiled: false }
    }

    pub fn issued(&self, stream: Stream) -> u64 {
        self.issued[stream.on(self.target) as usize]
    }

    pub fn is_complete(&self, stream: Stream, number: u64) -> bool {
        self.complete[stream.on(self.target) as usize] >= number
    }

    #[inline]
    pub fn issue(&mut self, step: &Step, wave: &Wave) -> Outcome {
        let effects = &step.effects;
        if let Some(waits) = &effects.waits {
            self.wait(waits);
        }
        if self.footprint & effects.footprint != 0 {
            self.check(step, wave)?;
        }
        if let Some(stream) = effects.stream {
            self.start(stream, step, wave);
        }
        if self.vccz_spoiled { self.follow_vccz(step) } else { Ok(()) }
    }

    fn wait(&mut self, waits: &Waits) {
        for stream in Stream::ALL {
            if let Some(count) = waits.get(stream.counter().on(self.target)) {
                self.bound(stream, count);
            }
        }
        self.release();
    }

    /// Notes that at most `count` instructions of a stream are in flight.
    fn bound(&mut self, stream: Stream, count: u8) {
        if stream != Stream::Scalar || count == 0 {
            let index = stream as usize;
            self.complete[index] = self.complete[index].max(self.issued[index].saturating_sub(count.into()));
        }
    }

    fn release(&mut self) {
        self.claims.retain(|claim| claim.number > self.complete[claim.stream as usize]);
        self.footprint = self.claims.iter().fold(0, |set, claim| set | footprint(claim.reg));
    }

    fn start(&mut self, stream: Stream, step: &Step, wave: &Wave) {
        self.issued[stream as usize] += 1;
        self.vccz_spoiled |= stream == Stream::Scalar && self.target.generation == Generation::Gfx7;
        // A wave stalls rather than overflow a counter.
        let limit = stream.counter().limit(self.target);
        self.bound(stream, limit);
        if self.claims.len() > 2 * usize::from(limit) {
            self.release();
        }
        let is_export = step.effects.family == Family::Export;
        for &reg in if is_export { &step.effects.reads[..] } else { &step.effects.writes[..] } {
            self.footprint |= footprint(reg);
            self.claims.push(Claim {
                reg,
                stream,
                number: self.issued[stream as usize],
                offset: step.offset,
                lanes: wave.exec().bits,
                halves: if is_export { 0 } else { written_halves(&step.inst) },
                sampled: uses_sampler(&step.inst, self.target),
            });
        }
    }

    pub fn check(&self, step: &Step, wave: &Wave) -> Outcome {
        for claim in self.live_claims(step, wave) {
            let touches = |registers: &[Reg]| registers.iter().any(|reg| reg.overlaps(claim.reg));
            if claim.is_load() && touches(&step.effects.reads) {
                return claim.violated("reads");
            }
            if touches(&step.effects.writes) && !self.writes_in_order(claim, step, wave) {
                return claim.violated("overwrites");
            }
        }
        Ok(())
    }

    /// Checks a source of an instruction that has already claimed its own results.
    pub fn check_late_read(&self, reg: Reg, step: &Step, wave: &Wave) -> Outcome {
        let is_own =
            |claim: &Claim| Some(claim.stream) == step.effects.stream && claim.number == self.issued(claim.stream);
        let mut claims = self.live_claims(step, wave).filter(|claim| claim.is_load() && !is_own(claim));
        claims.find(|claim| claim.reg.overlaps(reg)).map_or(Ok(()), |claim| claim.violated("reads"))
    }

    /// Until gfx11, a claim on a VGPR covers only the lanes that were active.
    fn live_claims(&self, step: &Step, wave: &Wave) -> impl Iterator<Item = &Claim> {
        let lanes = if step.inst.opcode.reads_exec() { wave.exec().bits } else { u64::MAX };
        self.claims.iter().filter(move |claim| {
            let covers_idle_lanes = self.target.generation >= Generation::Gfx11 && claim.is_load();
            !self.is_complete(claim.stream, claim.number)
                && (claim.reg.is_scalar() || covers_idle_lanes || claim.lanes & lanes != 0)
        })
    }

    /// Whether a load may target a register that an earlier load has yet to write.
    fn writes_in_order(&self, claim: &Claim, step: &Step, wave: &Wave) -> bool {
        match (claim.stream, step.effects.stream) {
            (Stream::Lds, Some(Stream::Lds)) => true,
            (Stream::Load | Stream::Sample, Some(Stream::Load | Stream::Sample)) => {
                let same_path = claim.sampled == uses_sampler(&step.inst, self.target);
                same_path && self.target.generation < Generation::Gfx12
                    || claim.lanes & wave.exec().bits == 0
                    || claim.halves & written_halves(&step.inst) == 0
            }
            _ => false,
        }
    }

    fn follow_vccz(&mut self, step: &Step) -> Outcome {
        if matches!(step.inst.opcode, s_cbranch_vccz | s_cbranch_vccnz) {
            return hazard("VCCZ", "VCC has not been written since the last scalar load was complete");
        }
        let loads_complete = self.is_complete(Stream::Scalar, self.issued(Stream::Scalar));
        self.vccz_spoiled = !(loads_complete && step.effects.scalar_writes & VCC == VCC);
        Ok(())
    }
}

fn written_halves(inst: &Inst) -> u8 {
    let name = inst.opcode.name();
    match inst.opcode.is(Flags::D16) {
        true if name.contains("_hi") => HIGH_HALF,
        true if !name.contains("_xy") => LOW_HALF,
        _ => LOW_HALF | HIGH_HALF,
    }
}

impl Claim {
    fn is_load(&self) -> bool {
        self.halves != 0
    }

    fn violated(&self, verb: &str) -> Outcome {
        let (owner, offset) = (if self.is_load() { "load" } else { "export" }, self.offset);
        Fault::MissingWait
            .stop(format_args!("it {verb} a register of the {owner} at offset {offset:#x} without waiting"))
    }
}
