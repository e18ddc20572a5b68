//! How many registers a program may have, and how many waves each choice leaves.

use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::occupancy::Workgroup;
use wavescope_isa::{Features, Target};
use wavescope_source::Diagnostic;

use crate::config::Config;
use crate::lower::Launched;
use crate::mir::{File, PerFile};
use crate::schedule::Allowance;

pub struct Room<'a> {
    config: &'a Config,
    workgroup: Workgroup<'static>,
    extra_sgprs: u32,
    pub limits: PerFile<u32>,
    /// For spilled VGPRs.
    pub agprs: u32,
}

impl<'a> Room<'a> {
    pub fn new(launched: &Launched, config: &'a Config) -> Self {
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
                let granule = target.vgpr_granule(config.wave_size);
                let share = target.vgprs_per_simd(config.wave_size) / waves / granule * granule;
                share.min(asked[1].unwrap_or(u32::MAX)).saturating_sub(vgprs.next_multiple_of(4))
            }
            true => vgprs,
            false => 0,
        };
        Room { config, workgroup, extra_sgprs, limits: PerFile([sgprs, vgprs]), agprs }
    }

    pub fn waves_with(&self, registers: PerFile<u32>) -> u32 {
        let [sgprs, vgprs] = File::BOTH.map(|file| registers[file].min(self.limits[file]));
        self.workgroup.occupancy(vgprs, sgprs + self.extra_sgprs).waves_per_simd.max(1)
    }

    /// The most registers with which this many waves run.
    pub fn registers_for(&self, waves: u32) -> PerFile<u32> {
        let target = self.config.target;
        let most = PerFile([target.max_sgprs(waves, self.extra_sgprs), target.max_vgprs(waves, self.config.wave_size)]);
        PerFile::from_fn(|file| most[file].min(self.limits[file]))
    }

    /// How many of GCN's wave slots one of this target's is worth.
    fn slots_per_wave(&self) -> u32 {
        if self.config.target.has(Features::WGP) { 2 } else { 1 }
    }

    /// Like the driver, gives up waves for a dozen VGPRs more to schedule with, unless few would be left.
    pub fn waves_worth_keeping(&self, needed: PerFile<u32>) -> u32 {
        // As they are on GCN. The other targets' follow from the size of their files.
        const ALWAYS_FREE_VGPRS: u32 = 24;
        const EXTRA_VGPRS: u32 = 12;
        const FEW_WAVES: u32 = 4;
        let file = self.config.target.vgprs_per_simd(self.config.wave_size);
        let wanted = needed[File::Vector].max(ALWAYS_FREE_VGPRS)
            + EXTRA_VGPRS * file / (Target::ADDRESSABLE_VGPRS * self.slots_per_wave());
        let enough = (file / wanted).max(FEW_WAVES * self.slots_per_wave()).max(self.workgroup.min_waves());
        self.workgroup.fit(enough.min(self.waves_with(needed))).max(1)
    }

    pub fn allowance(&self, waves: u32, mut registers: PerFile<u32>) -> Allowance {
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

    pub fn too_few(&self, file: File) -> Diagnostic {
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
