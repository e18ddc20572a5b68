//! The checks that make the emulator stricter than hardware.
//!
//! They watch the instructions that a wave really issues, so they share nothing with the compiler's passes, which
//! reason about every path. Hazards carry the names that AMD and Mesa use.

mod allocation;
mod effects;
mod placement;
mod rdna1;
mod rdna3;
mod rewrites;
mod spacing;
mod waits;

pub use allocation::Allocation;
pub use effects::Effects;
pub use placement::placement;
use wavescope_isa::wait::depctr;
use wavescope_isa::{Features, Generation, Reg, Target, export_target};

use crate::code::{Code, Step};
use crate::error::{Fault, Outcome};
use crate::memory::Kind;
use crate::message::Message;
use crate::wave::Wave;
use waits::{InFlight, Stream};

/// What one wave has issued that later instructions must respect.
pub struct Checks {
    in_flight: InFlight,
    spacing: spacing::Clock,
    pipeline: Pipeline,
    generation: Generation,
    shares_lds: bool,
    /// In CU mode, LDS takes the accesses of all waves in the order in which they read their operands.
    lds_is_ordered: bool,
    exports_parameters: bool,
    /// The numbers of the latest stores in their streams.
    last_lds_store: u64,
    last_ring_store: u64,
    last_resource_store: u64,
    positions_done: bool,
}

enum Pipeline {
    Interlocked,
    Rdna1(rdna1::Hazards),
    Rdna3(Box<rdna3::Hazards>),
}

fn hazard(name: &str, explanation: &str) -> Outcome {
    Fault::Hazard.stop(format_args!("{name} hazard: {explanation}"))
}

fn is_cdna3(target: &Target) -> bool {
    target.has(Features::AGPRS | Features::ARCHITECTED_SCRATCH)
}

impl Checks {
    pub fn new(code: &Code, waves_in_group: usize) -> Self {
        let (machine, generation) = (code.machine, code.machine.target.generation);
        Checks {
            in_flight: InFlight::new(machine.target),
            spacing: spacing::Clock::new(),
            pipeline: match generation {
                Generation::Gfx10 => Pipeline::Rdna1(rdna1::Hazards::default()),
                _ if generation >= Generation::Gfx11 => Pipeline::Rdna3(rdna3::Hazards::new(machine)),
                _ => Pipeline::Interlocked,
            },
            generation,
            shares_lds: waves_in_group > 1,
            lds_is_ordered: generation >= Generation::Gfx10 && !code.allocation.spans_wgp,
            exports_parameters: code.allocation.parameters > 0,
            last_lds_store: 0,
            last_ring_store: 0,
            last_resource_store: 0,
            positions_done: false,
        }
    }

    /// Checks an instruction that is about to run, and records it.
    #[inline]
    pub fn issue(&mut self, step: &Step, wave: &Wave) -> Outcome {
        self.in_flight.issue(step, wave)?;
        self.spacing.issue(&step.effects.spacing)?;
        if step.effects.synchronises {
            self.synchronise(step)?;
        }
        match &mut self.pipeline {
            Pipeline::Interlocked => Ok(()),
            Pipeline::Rdna1(hazards) => hazards.issue(step),
            Pipeline::Rdna3(hazards) => hazards.issue(step),
        }
    }

    /// Follows the instructions that order one wave's stores before the work of other waves.
    fn synchronise(&mut self, step: &Step) -> Outcome {
        let mods = &step.inst.mods;
        if self.lds_is_ordered && step.effects.drains(depctr::VM_VSRC) {
            self.last_lds_store = 0;
        }
        if !mods.done || !(export_target::POS0..export_target::PRIMITIVE).contains(&mods.export_target) {
            return Ok(());
        }
        self.positions_done = true;
        if self.has_ring_hazard() && !self.in_flight.is_complete(Stream::Store, self.last_ring_store) {
            return hazard("attribute ring", "a parameter store is still in flight at the last position export");
        }
        let starts_pixels_early = self.generation >= Generation::Gfx10 && !self.exports_parameters;
        if starts_pixels_early && !self.in_flight.is_complete(Stream::Store, self.last_resource_store) {
            return hazard("early rasterisation", "a store is still in flight at the last position export");
        }
        Ok(())
    }

    fn has_ring_hazard(&self) -> bool {
        matches!(self.generation, Generation::Gfx11 | Generation::Gfx11_5)
    }

    /// Records what the instruction just issued has written to.
    pub fn note_store(&mut self, written: Option<Kind>) -> Outcome {
        match written {
            Some(Kind::Lds) => self.last_lds_store = self.in_flight.issued(Stream::Lds),
            Some(Kind::Resource) => self.last_resource_store = self.in_flight.issued(Stream::Store),
            Some(Kind::AttributeRing) if self.positions_done && self.has_ring_hazard() => {
                return hazard("attribute ring", "a parameter is stored after the last position export");
            }
            Some(Kind::AttributeRing | Kind::Ring) => self.last_ring_store = self.in_flight.issued(Stream::Store),
            _ => {}
        }
        Ok(())
    }

    /// The copy shader may start as soon as a geometry wave says that it is done.
    pub fn note_message(&self, message: Message) -> Outcome {
        let is_complete = |stream, number| self.in_flight.is_complete(stream, number);
        if message == Message::GeometryDone
            && !(is_complete(Stream::Store, self.last_ring_store) && is_complete(Stream::Lds, self.last_lds_store))
        {
            return Fault::MissingWait.stop("a store of an emitted vertex is still in flight");
        }
        Ok(())
    }

    pub fn arrive_at_barrier(&self) -> Outcome {
        if self.shares_lds && !self.in_flight.is_complete(Stream::Lds, self.last_lds_store) {
            return Fault::MissingWait.stop("a store to LDS is still in flight, so other waves may not see it");
        }
        Ok(())
    }

    /// Checks a register that the instruction just issued turns out to read.
    pub fn read_implied(&self, reg: Reg, step: &Step, wave: &Wave) -> Outcome {
        self.in_flight.check_late_read(reg, step, wave)
    }

    /// Checks the registers that an indexed instruction turns out to touch.
    pub fn touch_indexed(&self, resolved: &Step, wave: &Wave) -> Outcome {
        self.in_flight.check(resolved, wave)
    }
}
