//! How many waves of a program fit on a SIMD, by the method of Mesa's ACO, and the register budget for a wave count.
//!
//! Registers limit the waves of one SIMD. LDS and barriers limit the whole workgroups of a CU, or in WGP mode of a
//! pair of CUs, whose waves are then spread over its SIMDs.

use serde::{Deserialize, Serialize};

use crate::launch::Usage;
use crate::{Features, Generation, Target};

const BARRIERS_PER_CU: u32 = 16;
/// Each pixel input takes a four-component value for each of a triangle's vertices.
const LDS_BYTES_PER_PIXEL_INPUT: u32 = 3 * 16;
/// What every wave declares on chips with [`Features::SGPR_INIT_BUG`].
const SGPRS_WITH_INIT_BUG: u32 = 96;

/// What decides a program's occupancy, apart from its registers.
#[derive(Clone, Copy, Debug)]
pub struct Workgroup<'a> {
    pub target: &'a Target,
    pub wave_size: u32,
    /// 1 for stages that have no workgroups.
    pub threads: u32,
    pub lds_bytes: u32,
    /// The parameters that a pixel shader reads.
    pub pixel_inputs: u32,
    pub wgp_mode: bool,
}

/// Waves per SIMD, and what each resource would allow by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    pub waves_per_simd: u32,
    pub max_waves_per_simd: u32,
    pub vgpr_limit: u32,
    pub sgpr_limit: u32,
    pub lds_limit: u32,
    pub workgroup_limit: u32,
    pub limited_by: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// Every wave slot is in use.
    Hardware,
    Vgprs,
    Sgprs,
    Lds,
    WorkgroupSize,
}

impl Occupancy {
    /// The waves that each resource allows. Of equal limits, the first is said to bind.
    pub fn limits(&self) -> [(Limit, u32); 5] {
        [
            (Limit::Hardware, self.max_waves_per_simd),
            (Limit::WorkgroupSize, self.workgroup_limit),
            (Limit::Lds, self.lds_limit),
            (Limit::Vgprs, self.vgpr_limit),
            (Limit::Sgprs, self.sgpr_limit),
        ]
    }
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Limit::Hardware => "wave slots",
            Limit::Vgprs => "VGPRs",
            Limit::Sgprs => "SGPRs",
            Limit::Lds => "LDS",
            Limit::WorkgroupSize => "workgroup size",
        }
    }
}

impl Workgroup<'_> {
    /// The occupancy with these registers, as [`Usage::total_vgprs`] and [`Usage::total_sgprs`] count them.
    pub fn occupancy(&self, vgprs: u32, sgprs: u32) -> Occupancy {
        let target = self.target;
        let max = target.max_waves_per_simd;
        let vgprs = target.allocated_vgprs(vgprs, self.wave_size);
        let vgpr_limit = (target.vgprs_per_simd(self.wave_size) / vgprs).min(max);
        let sgpr_limit = match target.sgprs_per_simd {
            0 => max,
            file => (file / sgprs.max(1).next_multiple_of(target.sgpr_granule)).min(max),
        };
        let lds_limit = self.waves_of(self.groups_by_lds()).min(max);
        let workgroup_limit = Workgroup { lds_bytes: 0, pixel_inputs: 0, ..*self }.fit(max);
        let mut occupancy = Occupancy {
            waves_per_simd: self.fit(vgpr_limit.min(sgpr_limit)),
            max_waves_per_simd: max,
            vgpr_limit,
            sgpr_limit,
            lds_limit,
            workgroup_limit,
            limited_by: Limit::Hardware,
        };
        if let Some((limit, _)) = occupancy.limits().into_iter().min_by_key(|&(_, waves)| waves) {
            occupancy.limited_by = limit;
        }
        occupancy
    }

    /// How many waves run on a SIMD whose registers would hold `waves`, since workgroups launch whole.
    pub fn fit(&self, waves: u32) -> u32 {
        let by_barriers = if self.waves() > 1 { BARRIERS_PER_CU * self.compute_units() } else { u32::MAX };
        self.waves_of((waves * self.simds() / self.waves()).min(self.groups_by_lds()).min(by_barriers))
    }

    /// The fewest waves per SIMD with which one workgroup can launch. Registers must leave room for that many.
    pub fn min_waves(&self) -> u32 {
        self.waves_of(1)
    }

    fn waves(&self) -> u32 {
        self.threads.max(1).div_ceil(self.wave_size)
    }

    fn compute_units(&self) -> u32 {
        if self.wgp_mode { 2 } else { 1 }
    }

    fn simds(&self) -> u32 {
        self.target.simds_per_cu * self.compute_units()
    }

    fn waves_of(&self, groups: u32) -> u32 {
        groups.saturating_mul(self.waves()).div_ceil(self.simds())
    }

    fn groups_by_lds(&self) -> u32 {
        let allocated = |bytes: u32| bytes.next_multiple_of(self.target.lds_granule);
        let bytes = allocated(self.lds_bytes) + allocated(self.pixel_inputs * LDS_BYTES_PER_PIXEL_INPUT);
        (Target::LDS_BYTES_PER_CU * self.compute_units()).checked_div(bytes).unwrap_or(u32::MAX)
    }
}

impl Target {
    pub fn allocated_vgprs(&self, vgprs: u32, wave_size: u32) -> u32 {
        vgprs.max(1).next_multiple_of(self.vgpr_granule(wave_size))
    }

    /// The most VGPRs with which `waves` waves fit on a SIMD.
    pub fn max_vgprs(&self, waves: u32, wave_size: u32) -> u32 {
        round_down(self.vgprs_per_simd(wave_size) / waves, self.vgpr_granule(wave_size)).min(Self::ADDRESSABLE_VGPRS)
    }

    /// The most SGPRs that code may address if `waves` waves are to fit, beside [`Usage::extra_sgprs`].
    pub fn max_sgprs(&self, waves: u32, extra_sgprs: u32) -> u32 {
        let total = match self.sgprs_per_simd {
            0 => return self.addressable_sgprs,
            _ if self.has(Features::SGPR_INIT_BUG) => SGPRS_WITH_INIT_BUG,
            file => round_down(file / waves, self.sgpr_granule),
        };
        // gfx7's VCC and FLAT_SCRATCH come out of the 104 that it can address.
        let most = self.addressable_sgprs - if self.generation == Generation::Gfx7 { extra_sgprs } else { 0 };
        (total - extra_sgprs).min(most)
    }
}

fn round_down(value: u32, granule: u32) -> u32 {
    value - value % granule
}

impl Usage {
    /// The SGPRs behind VCC, XNACK_MASK and FLAT_SCRATCH. They lie in that order from the top of the wave's
    /// allocation, so using one reserves those before it. From gfx10 on they are apart from the allocation.
    pub fn extra_sgprs(&self, target: &Target) -> u32 {
        let has_xnack_mask = target.generation >= Generation::Gfx8;
        match self {
            _ if target.sgprs_per_simd == 0 => 0,
            _ if target.has(Features::ARCHITECTED_SCRATCH) => 6,
            Usage { uses_flat_scratch: true, .. } if has_xnack_mask => 6,
            Usage { uses_flat_scratch: true, .. } | Usage { xnack: true, .. } => 4,
            Usage { uses_vcc: true, .. } => 2,
            _ => 0,
        }
    }

    /// The SGPRs that a wave declares.
    pub fn total_sgprs(&self, target: &Target) -> u32 {
        let needed = self.sgprs + self.extra_sgprs(target);
        if target.has(Features::SGPR_INIT_BUG) { needed.max(SGPRS_WITH_INIT_BUG) } else { needed }
    }

    /// The vector registers that a wave declares, AGPRs included.
    pub fn total_vgprs(&self, target: &Target) -> u32 {
        if target.has(Features::UNIFIED_VGPR_FILE) && self.agprs > 0 {
            self.vgprs.next_multiple_of(4) + self.agprs
        } else {
            self.vgprs.max(self.agprs)
        }
    }

    /// A wave's scratch memory, in the target's granules.
    pub fn scratch_blocks(&self, target: &Target, wave_size: u32) -> u32 {
        self.scratch_bytes.saturating_mul(wave_size).div_ceil(target.scratch_granule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workgroup(target: &str, wave_size: u32, threads: u32, lds_bytes: u32) -> Workgroup<'static> {
        let target = Target::find(target).unwrap();
        Workgroup { target, wave_size, threads, lds_bytes, pixel_inputs: 0, wgp_mode: false }
    }

    #[test]
    fn a_hundred_vgprs_give_the_occupancy_that_llvm_reports() {
        for (target, wave_size, waves) in
            [("gfx900", 64, 2), ("gfx90a", 64, 4), ("gfx1010", 32, 9), ("gfx1030", 32, 9), ("gfx1100", 32, 12)]
        {
            let occupancy = workgroup(target, wave_size, 32, 0).occupancy(100, 70);
            assert_eq!((occupancy.waves_per_simd, occupancy.limited_by), (waves, Limit::Vgprs), "{target}");
        }
    }

    #[test]
    fn each_resource_can_bind() {
        let binding = |group: Workgroup, vgprs, sgprs| {
            let occupancy = group.occupancy(vgprs, sgprs);
            (occupancy.waves_per_simd, occupancy.limited_by)
        };
        assert_eq!(binding(workgroup("gfx900", 64, 64, 0), 24, 80), (10, Limit::Hardware));
        assert_eq!(binding(workgroup("gfx900", 64, 64, 0), 24, 81), (8, Limit::Sgprs));
        assert_eq!(binding(workgroup("gfx900", 64, 256, 32768), 24, 16), (2, Limit::Lds));
        assert_eq!(binding(workgroup("gfx1030", 64, 256, 32768), 24, 16), (4, Limit::Lds));
        assert_eq!(binding(workgroup("gfx900", 64, 128, 0), 24, 16), (8, Limit::WorkgroupSize));
    }

    #[test]
    fn register_budgets_are_the_inverse_of_occupancy() {
        for target in Target::all().iter().filter(|target| !target.has(Features::SGPR_INIT_BUG)) {
            for &wave_size in target.wave_sizes() {
                let group = workgroup(target.unique_name(), wave_size, 1, 0);
                for waves in 1..=target.max_waves_per_simd {
                    let vgprs = target.max_vgprs(waves, wave_size);
                    assert!(group.occupancy(vgprs, target.max_sgprs(waves, 2) + 2).waves_per_simd >= waves);
                    assert!(vgprs == 256 || group.occupancy(vgprs + 1, 1).waves_per_simd < waves);
                }
            }
        }
    }

    #[test]
    fn a_large_workgroup_needs_several_waves_per_simd() {
        assert_eq!(workgroup("gfx900", 64, 1024, 0).min_waves(), 4);
        assert_eq!(workgroup("gfx1030", 32, 1024, 0).min_waves(), 16);
        assert_eq!(Workgroup { wgp_mode: true, ..workgroup("gfx1030", 32, 1024, 0) }.min_waves(), 8);
    }
}
