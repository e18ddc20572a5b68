//! How occupancy would change with each resource, and what it takes to gain a wave.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OccupancyChart {
    pub waves: u32,
    pub max_waves: u32,
    pub by_vgprs: Curve,
    /// In bytes per workgroup.
    pub by_lds: Curve,
    /// In threads. Only for stages that have workgroups.
    pub by_workgroup_size: Option<Curve>,
    /// Absent when no smaller use of registers or LDS, and no other workgroup size, gives more waves.
    pub next_wave: Option<NextWave>,
    pub vgprs: VgprSplit,
}

/// Waves per SIMD against one resource, with the others as they are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Curve {
    /// Where this shader stands.
    pub current: u32,
    /// Each step starts after the one before it, the first at zero.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub up_to: u32,
    pub waves: u32,
}

/// The least change that gives more waves. All the figures that are present must be met together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextWave {
    pub waves: u32,
    pub max_vgprs: Option<u32>,
    pub max_sgprs: Option<u32>,
    pub max_lds_bytes: Option<u32>,
    pub workgroup_size: Option<u32>,
    /// The same as a sentence.
    pub text: String,
}

/// These add up to the allocated VGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VgprSplit {
    /// The most that are live at once in the source's own order. For code that was read in, in the code's order.
    pub source: u32,
    /// Added by starting loads early, and by gaps that the allocator left.
    pub scheduling: u32,
    /// Up to the chip's granule.
    pub rounding: u32,
}
