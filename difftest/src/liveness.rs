//! Checks the liveness analysis: a run must give the same results when every register that it calls dead is made
//! undefined, in all lanes, before each instruction.

use std::cell::Cell;
use std::ops::ControlFlow;

use wavescope_analysis::{Flow, Liveness, RegisterSet, with_whole_addresses};
use wavescope_emulator::{Moment, Observer};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::program::Program;
use wavescope_isa::{Listing, Machine};

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Applies to all of this thread's later runs on the emulator.
pub fn spoil_dead_registers(is_on: bool) {
    IS_ON.set(is_on);
}

/// For each program, what is live before each instruction.
pub(crate) struct Spoiler(Vec<(HardwareStage, Listing, Vec<RegisterSet>)>);

pub(crate) fn spoiler(programs: &[Program]) -> Option<Spoiler> {
    let analyse = |program: &Program| {
        let listing = Machine::new(program.target, program.wave_size).disassemble(program.code()).ok()?;
        let whole = with_whole_addresses(&listing, &program.layout.image_addresses);
        let live = Liveness::of(whole, &Flow::of(&listing)).before_each();
        Some((program.stage, listing, live))
    };
    IS_ON.get().then(|| Spoiler(programs.iter().filter_map(analyse).collect()))
}

impl Observer for Spoiler {
    fn observe(&self, moment: &mut Moment) -> ControlFlow<()> {
        let (_, listing, live) = self.0.iter().find(|(stage, ..)| *stage == moment.stage()).expect("it decodes");
        // What was dead before the previous instruction, and not written by it, is undefined already.
        let previous = moment.index.checked_sub(1).filter(|_| listing.lines[moment.index].label.is_none());
        let live_now = &live[moment.index];
        for reg in moment.registers().filter(|&reg| !live_now.contains(reg)) {
            let is_written = |index: usize| listing.lines[index].inst.defs.iter().any(|result| result.overlaps(reg));
            if previous.is_none_or(|previous| live[previous].contains(reg) || is_written(previous)) {
                let lanes = if reg.is_scalar() { 1 } else { listing.machine.wave_size as usize };
                (0..lanes).for_each(|lane| moment.write(reg, lane, None));
            }
        }
        ControlFlow::Continue(())
    }
}
