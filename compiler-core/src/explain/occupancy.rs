//! How occupancy would change with each resource, and what it takes to gain a wave.

use serde::{Deserialize, Serialize};
use wavescope_isa::launch::HardwareStage;
use wavescope_isa::occupancy::Workgroup;
use wavescope_isa::{Features, Target};

use super::Study;
use crate::shader::Shader;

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

impl Study<'_> {
    /// Absent where the occupancy is.
    pub(super) fn occupancy_chart(&self) -> Option<OccupancyChart> {
        let (occupancy, statistics) = (self.shader.occupancy?, &self.shader.statistics);
        let now = Demand::of(self.shader);
        let Workgroup { target, wave_size, threads, lds_bytes, .. } = now.workgroup;
        let by_size =
            || Curve::new(threads, wave_size, Target::MAX_WORKGROUP_THREADS, |it| now.with_threads(it).waves());
        let source = statistics.presched_vgprs.unwrap_or_else(|| self.peak().1).min(now.vgprs);
        let most_vgprs = Target::ADDRESSABLE_VGPRS.max(statistics.vgprs_allocated);
        Some(OccupancyChart {
            waves: occupancy.waves_per_simd,
            max_waves: occupancy.max_waves_per_simd,
            by_vgprs: Curve::new(now.vgprs, 1, most_vgprs, |vgprs| Demand { vgprs, ..now }.waves()),
            by_lds: Curve::new(lds_bytes, target.lds_granule, Target::LDS_BYTES_PER_CU, |it| now.with_lds(it).waves()),
            by_workgroup_size: (self.shader.program.stage == HardwareStage::Cs).then(by_size),
            next_wave: next_wave(self.shader),
            vgprs: VgprSplit {
                source,
                scheduling: now.vgprs - source,
                rounding: statistics.vgprs_allocated - now.vgprs,
            },
        })
    }
}

impl Curve {
    fn new(current: u32, granule: u32, last: u32, waves: impl Fn(u32) -> u32) -> Self {
        let points: Vec<_> =
            (1..=last / granule).map(|it| Step { up_to: it * granule, waves: waves(it * granule) }).collect();
        Curve { current, steps: points.chunk_by(|a, b| a.waves == b.waves).map(|run| run[run.len() - 1]).collect() }
    }
}

/// All that decides the occupancy.
#[derive(Clone, Copy)]
struct Demand {
    workgroup: Workgroup<'static>,
    vgprs: u32,
    sgprs: u32,
}

impl Demand {
    fn of(shader: &Shader) -> Self {
        let (target, (declared_vgprs, sgprs)) = (shader.program.target, shader.declared_registers());
        // Code that was read in may declare more registers than it names.
        let used = shader.usage.total_vgprs(target).max(1);
        let is_exact = target.allocated_vgprs(used, shader.program.wave_size) == shader.statistics.vgprs_allocated;
        Demand { workgroup: shader.workgroup(), vgprs: if is_exact { used } else { declared_vgprs }, sgprs }
    }

    fn waves(self) -> u32 {
        self.workgroup.occupancy(self.vgprs, self.sgprs).waves_per_simd
    }

    fn with_lds(self, lds_bytes: u32) -> Self {
        Demand { workgroup: Workgroup { lds_bytes, ..self.workgroup }, ..self }
    }

    fn with_threads(self, threads: u32) -> Self {
        Demand { workgroup: Workgroup { threads, ..self.workgroup }, ..self }
    }
}

pub(super) fn next_wave(shader: &Shader) -> Option<NextWave> {
    let now = Demand::of(shader);
    let waves = shader.occupancy?.waves_per_simd;
    let Workgroup { target, wave_size, threads, lds_bytes, .. } = now.workgroup;
    let gains = |demand: Demand| demand.waves() > waves;
    let has_fixed_sgprs = target.has(Features::SGPR_INIT_BUG);
    let least = Demand { vgprs: 1, sgprs: if has_fixed_sgprs { now.sgprs } else { 1 }, ..now.with_lds(0) };
    if !gains(least) {
        let sizes = (wave_size..=Target::MAX_WORKGROUP_THREADS).step_by(wave_size as usize);
        let better = sizes.filter(|&size| shader.program.stage == HardwareStage::Cs && gains(now.with_threads(size)));
        let size = better.min_by_key(|size| size.abs_diff(threads))?;
        let waves = now.with_threads(size).waves();
        let text = format!("Workgroups of {size} threads, not {threads}, would give {waves} waves per SIMD.");
        let (max_vgprs, max_sgprs, max_lds_bytes) = (None, None, None);
        return Some(NextWave { waves, max_vgprs, max_sgprs, max_lds_bytes, workgroup_size: Some(size), text });
    }

    // The occupancy is the least that any resource allows, so each can be raised by itself.
    let most = |now: u32, with: &dyn Fn(u32) -> Demand| (0..=now).rev().find(|&it| gains(with(it))).unwrap_or(0);
    let vgprs = most(now.vgprs, &|vgprs| Demand { vgprs, ..least });
    let sgprs = most(now.sgprs, &|sgprs| Demand { sgprs, ..least });
    let lds = most(lds_bytes.div_ceil(target.lds_granule), &|it| least.with_lds(it * target.lds_granule));
    let (lds, extra_sgprs) = (lds * target.lds_granule, shader.usage.extra_sgprs(target));
    let waves = Demand { vgprs, sgprs, ..now.with_lds(lds) }.waves();
    let limits = [
        (vgprs < now.vgprs).then_some((vgprs, now.vgprs, "VGPRs")),
        (sgprs < now.sgprs).then_some((sgprs.saturating_sub(extra_sgprs), shader.usage.sgprs, "SGPRs")),
        (lds < lds_bytes).then_some((lds, lds_bytes, "bytes of LDS")),
    ];
    let needs: Vec<_> = limits.iter().flatten().map(|(most, now, unit)| format!("{most} {unit} (now {now})")).collect();
    let text = format!("{waves} waves per SIMD need at most {}.", needs.join(" and "));
    let [max_vgprs, max_sgprs, max_lds_bytes] = limits.map(|limit| limit.map(|(most, ..)| most));
    Some(NextWave { waves, max_vgprs, max_sgprs, max_lds_bytes, workgroup_size: None, text })
}
