//! Fits a program into the registers: schedules it, spills what must go, and allocates.

use wavescope_ir::DebugInfo;
use wavescope_isa::Features;
use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::occupancy::Workgroup;
use wavescope_source::Diagnostic;

use crate::allocate::{self, Limits};
use crate::config::Config;
use crate::liveness;
use crate::lower::Launched;
use crate::mir::{File, PerFile, Program};
use crate::print::Text;
use crate::remarks;
use crate::schedule::{Allowance, schedule};
use crate::spill::{LimitTooLow, Spills, spill};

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
    let room = Room::new(launched, config);
    let mut liveness = liveness::analyse(program);
    debug.passes.record("selection", Text { program, is_allocated: false });
    let demand_before_scheduling = liveness.peak;
    let reserved =
        PerFile([SPARE_SGPRS, program.whole_wave_vgprs + if program.uses_shared_vgprs { SHARED_VGPRS } else { 0 }]);
    let needed = |peak: PerFile<u32>| PerFile::from_fn(|file| peak[file] + reserved[file]);
    let spendable = |waves| PerFile::from_fn(|file| room.registers_for(waves)[file].saturating_sub(reserved[file]));
    let waves = room.waves_worth_keeping(needed(liveness.peak));
    if config.options.optimise && schedule(program, &liveness, &room.allowance(waves, spendable(waves))) {
        liveness = liveness::analyse(program);
    }
    debug.passes.record("scheduling", Text { program, is_allocated: false });
    let budget = spendable(room.waves_with(needed(liveness.peak)));

    let mut limits = PerFile::from_fn(|file| room.limits[file].saturating_sub(reserved[file]));
    let overflows = File::BOTH.iter().any(|&file| liveness.worst_case[file] > limits[file]);
    if (has_locals || overflows) && !config.has_scratch_instructions() {
        limits[File::Scalar] = limits[File::Scalar].saturating_sub(SCRATCH_SGPRS);
    }
    let at_launch = PerFile([launched.sgprs, launched.vgprs].map(u32::from));
    let mut spills = PerFile::<Spills>::default();
    for file in File::BOTH {
        if file == File::Vector {
            limits[file] = limits[file].saturating_sub(spills[File::Scalar].slots.div_ceil(config.wave_size));
        }
        if at_launch[file] > limits[file] {
            return Err(room.too_few(file));
        } else if liveness.worst_case[file] > limits[file] {
            spills[file] = spill(program, &liveness, file, limits[file]).map_err(|LimitTooLow| room.too_few(file))?;
            liveness = liveness::analyse(program);
        }
    }
    if spills.0.iter().any(|spills| spills.temps > 0) {
        remarks::on_spills(program, debug);
        debug.passes.record("spilling", Text { program, is_allocated: false });
    }

    let aligned_vector_tuples = config.target.has(Features::ALIGNED_VGPR_TUPLES);
    let used = allocate::allocate(program, &liveness, &Limits { registers: limits, budget, aligned_vector_tuples });
    let used = used.map_err(|file| room.too_few(file))?;
    debug.passes.record("allocation", Text { program, is_allocated: true });
    if config.options.verify_ir || cfg!(debug_assertions) {
        allocate::check(program).map_err(|error| {
            assert!(config.options.verify_ir, "{error}");
            Diagnostic::error(format!("internal error, please report it: registers are allocated wrongly: {error}"))
        })?;
    }
    let registers = PerFile::from_fn(|file| used[file].max(at_launch[file]));
    Ok(Fitted { registers, demand_before_scheduling, spills, agprs: spills[File::Vector].slots.min(room.agprs) })
}

/// How many registers the program may have.
struct Room<'a> {
    config: &'a Config,
    workgroup: Workgroup<'static>,
    extra_sgprs: u32,
    limits: PerFile<u32>,
    agprs: u32,
}

impl<'a> Room<'a> {
    fn new(launched: &Launched, config: &'a Config) -> Self {
        let (target, options) = (config.target, &config.options);
        let workgroup = Workgroup {
            target,
            wave_size: config.wave_size,
            threads: config.workgroup_threads,
            lds_bytes: launched.usage.lds_bytes,
            pixel_inputs: if launched.stage == HardwareStage::Ps { launched.layout.parameters.len() as u32 } else { 0 },
            wgp_mode: config.wgp_mode,
        };
        let extra_sgprs = Usage { uses_vcc: true, ..launched.usage.clone() }.extra_sgprs(target);
        let waves = workgroup.min_waves().max(options.waves_per_eu.unwrap_or(1));
        // A limit of 0 is amdllpc's way to set none.
        let asked = [options.sgpr_limit, options.vgpr_limit].map(|limit| limit.filter(|&limit| limit > 0));
        let sgprs = asked[0]
            .map_or(u32::MAX, |limit| limit.saturating_sub(extra_sgprs))
            .min(target.max_sgprs(waves, extra_sgprs));
        let vgprs = asked[1].unwrap_or(u32::MAX).min(target.max_vgprs(waves, config.wave_size));
        let agprs = match target.has(Features::AGPRS) {
            true if target.has(Features::UNIFIED_VGPR_FILE) => {
                let share = target.vgprs_per_simd(config.wave_size) / waves / 8 * 8;
                share.min(asked[1].unwrap_or(u32::MAX)).saturating_sub(vgprs.next_multiple_of(4))
            }
            true => vgprs,
            false => 0,
        };
        Room { config, workgroup, extra_sgprs, limits: PerFile([sgprs, vgprs]), agprs }
    }

    fn waves_with(&self, registers: PerFile<u32>) -> u32 {
        let [sgprs, vgprs] = File::BOTH.map(|file| registers[file].min(self.limits[file]));
        self.workgroup.occupancy(vgprs, sgprs + self.extra_sgprs).waves_per_simd.max(1)
    }

    /// The most registers with which this many waves run.
    fn registers_for(&self, waves: u32) -> PerFile<u32> {
        let target = self.config.target;
        let most = PerFile([target.max_sgprs(waves, self.extra_sgprs), target.max_vgprs(waves, self.config.wave_size)]);
        PerFile::from_fn(|file| most[file].min(self.limits[file]))
    }

    /// How many of GCN's wave slots one of this target's is worth.
    fn slots_per_wave(&self) -> u32 {
        if self.config.target.has(Features::WGP) { 2 } else { 1 }
    }

    /// Like the driver, gives up waves for a dozen VGPRs more to schedule with, unless few would be left.
    fn waves_worth_keeping(&self, needed: PerFile<u32>) -> u32 {
        let file = self.config.target.vgprs_per_simd(self.config.wave_size);
        let wanted = needed[File::Vector].max(24) + 12 * file / (256 * self.slots_per_wave());
        let enough = (file / wanted).max(4 * self.slots_per_wave()).max(self.workgroup.min_waves());
        self.workgroup.fit(enough.min(self.waves_with(needed))).max(1)
    }

    fn allowance(&self, waves: u32, mut registers: PerFile<u32>) -> Allowance {
        // The allocator needs a little slack, or the tuples cost moves.
        registers[File::Vector] = registers[File::Vector].saturating_sub(2);
        // Descriptors must be aligned, so a full scalar file would spill.
        registers[File::Scalar] = registers[File::Scalar].min(self.limits[File::Scalar].saturating_sub(16));
        Allowance {
            registers,
            waves: (waves / self.slots_per_wave()) as usize,
            hurries_positions: !self.config.target.has(Features::NGG),
            groups_stores: self.config.target.has(Features::TYPED_CLAUSES),
        }
    }

    fn too_few(&self, file: File) -> Diagnostic {
        let (count, name) = match file {
            // The limit that the user gave counts VCC and the like.
            File::Scalar => {
                let asked = self.config.options.sgpr_limit.filter(|&limit| limit > 0);
                (asked.unwrap_or(u32::MAX).min(self.limits[file] + self.extra_sgprs), "SGPRs")
            }
            File::Vector => (self.limits[file], "VGPRs"),
        };
        Diagnostic::error(format!("this shader cannot be made to fit in {count} {name}, even with spilling"))
    }
}
