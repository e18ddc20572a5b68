//! Fits a program into the registers: schedules it, spills what must go, and allocates.

mod room;

use wavescope_ir::DebugInfo;
use wavescope_isa::Features;
use wavescope_source::Diagnostic;

use self::room::Room;
use crate::allocate::{self, Limits};
use crate::config::Config;
use crate::liveness::{self, Liveness};
use crate::lower::Launched;
use crate::mir::{File, PerFile, Program};
use crate::print::Text;
use crate::remarks;
use crate::schedule::schedule;
use crate::spill::{self, LimitTooLow, Spills};

/// The scratch descriptor and the wave's offset, and up to three more to align them.
const SCRATCH_SGPRS: u32 = 8;
/// For breaking cycles of moves, and for far offsets into scratch.
const SPARE_SGPRS: u32 = 1;

/// The fewest VGPRs that the halves of a wave can share. Each takes half the room of an ordinary one.
pub const SHARED_VGPRS: u32 = 8;

pub struct Fitted {
    /// The allocated registers, or those filled at launch if they are more. The reserved ones come after.
    pub registers: PerFile<u32>,
    pub demand_before_scheduling: PerFile<u32>,
    pub spills: PerFile<Spills>,
    /// How many of the vector spill slots are AGPRs; the others are in scratch.
    pub agprs: u32,
}

pub fn fit(
    program: &mut Program,
    launched: &Launched,
    config: &Config,
    has_locals: bool,
    debug: &mut DebugInfo,
) -> Result<Fitted, Diagnostic> {
    let liveness = liveness::analyse(program);
    let demand_before_scheduling = liveness.peak;
    let shared_vgprs = if program.uses_shared_vgprs { SHARED_VGPRS } else { 0 };
    let reserved = PerFile([SPARE_SGPRS, program.whole_wave_vgprs + shared_vgprs]);
    let at_launch = PerFile([launched.sgprs, launched.vgprs].map(u32::from));
    let mut fitter = Fitter { program, config, liveness, room: Room::new(launched, config), reserved, at_launch };
    debug.passes.record("selection", Text { program: fitter.program, is_allocated: false });

    let budget = fitter.schedule();
    debug.passes.record("scheduling", Text { program: fitter.program, is_allocated: false });

    let (limits, spills) = fitter.spill(has_locals)?;
    if spills.0.iter().any(|spills| spills.temps > 0) {
        remarks::on_spills(fitter.program, debug);
        debug.passes.record("spilling", Text { program: fitter.program, is_allocated: false });
    }

    let registers = fitter.allocate(limits, budget)?;
    debug.passes.record("allocation", Text { program: fitter.program, is_allocated: true });
    Ok(Fitted { registers, demand_before_scheduling, spills, agprs: spills[File::Vector].slots.min(fitter.room.agprs) })
}

struct Fitter<'a> {
    program: &'a mut Program,
    config: &'a Config,
    /// Of the program as it now is.
    liveness: Liveness,
    room: Room<'a>,
    /// The registers that lie above the allocated ones.
    reserved: PerFile<u32>,
    at_launch: PerFile<u32>,
}

impl Fitter<'_> {
    fn needed(&self) -> PerFile<u32> {
        PerFile::from_fn(|file| self.liveness.peak[file] + self.reserved[file])
    }

    fn unreserved(&self, registers: PerFile<u32>) -> PerFile<u32> {
        PerFile::from_fn(|file| registers[file].saturating_sub(self.reserved[file]))
    }

    /// Returns how many registers can then be used at no cost in occupancy.
    fn schedule(&mut self) -> PerFile<u32> {
        let waves = self.room.waves_worth_keeping(self.needed());
        let allowance = self.room.allowance(waves, self.unreserved(self.room.registers_for(waves)));
        if self.config.options.optimise && schedule(self.program, &self.liveness, &allowance) {
            self.liveness = liveness::analyse(self.program);
        }
        self.unreserved(self.room.registers_for(self.room.waves_with(self.needed())))
    }

    /// Returns the registers that are left to allocate, and what has been spilled to get within them.
    fn spill(&mut self, has_locals: bool) -> Result<(PerFile<u32>, PerFile<Spills>), Diagnostic> {
        let mut limits = self.unreserved(self.room.limits);
        let overflows = File::BOTH.iter().any(|&file| self.liveness.worst_case[file] > limits[file]);
        if (has_locals || overflows) && !self.config.has_scratch_instructions() {
            limits[File::Scalar] = limits[File::Scalar].saturating_sub(SCRATCH_SGPRS);
        }
        let scalars = self.spill_file(File::Scalar, limits[File::Scalar])?;
        limits[File::Vector] = limits[File::Vector].saturating_sub(scalars.slots.div_ceil(self.config.wave_size));
        let vectors = self.spill_file(File::Vector, limits[File::Vector])?;
        Ok((limits, PerFile([scalars, vectors])))
    }

    fn spill_file(&mut self, file: File, limit: u32) -> Result<Spills, Diagnostic> {
        if self.at_launch[file] > limit {
            return Err(self.room.too_few(file));
        } else if self.liveness.worst_case[file] <= limit {
            return Ok(Spills::default());
        }
        if spill::merge_copies(self.program, file) {
            self.liveness = liveness::analyse(self.program);
        }
        let spills = spill::spill(self.program, &self.liveness, file, limit);
        let spills = spills.map_err(|LimitTooLow| self.room.too_few(file))?;
        self.liveness = liveness::analyse(self.program);
        Ok(spills)
    }

    fn allocate(&mut self, registers: PerFile<u32>, budget: PerFile<u32>) -> Result<PerFile<u32>, Diagnostic> {
        let aligned_vector_tuples = self.config.target.has(Features::ALIGNED_VGPR_TUPLES);
        let limits = Limits { registers, budget, aligned_vector_tuples };
        let used = allocate::allocate(self.program, &self.liveness, &limits).map_err(|file| self.room.too_few(file))?;
        let is_asked = self.config.options.verify_ir;
        if is_asked || cfg!(debug_assertions) {
            allocate::check(self.program).map_err(|error| {
                assert!(is_asked, "{error}");
                Diagnostic::error(format!("internal error, please report it: registers are allocated wrongly: {error}"))
            })?;
        }
        Ok(PerFile::from_fn(|file| used[file].max(self.at_launch[file])))
    }
}
