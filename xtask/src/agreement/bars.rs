//! The figures that say how close we are to ACO, each with the bar that it must meet.

use std::ops::RangeInclusive;

use wavescope_isa::Target;
use wavescope_isa::occupancy::Workgroup;

use super::Results;
use crate::harness::{aco, geometric_mean};

const INSTRUCTION_RATIO: RangeInclusive<f64> = 0.90..=1.03;

pub struct Outcome {
    pub summary: String,
    pub holds: bool,
    /// The worst first.
    pub gaps: Vec<String>,
}

/// One of our figures beside ACO's.
struct Comparison<'a> {
    title: &'a str,
    ours: f64,
    theirs: f64,
}

impl Comparison<'_> {
    fn is_within(&self, share: f64, amount: f64) -> bool {
        (self.ours - self.theirs).abs() <= (share * self.theirs).max(amount)
    }

    fn ratio(&self) -> f64 {
        self.ours.max(1.0) / self.theirs.max(1.0)
    }
}

impl Outcome {
    /// At least `percent` of `total` cases must be without a gap.
    pub fn share(claim: &str, total: usize, gaps: Vec<String>, percent: usize) -> Self {
        let agreeing = total - gaps.len();
        let share = 100.0 * agreeing as f64 / total.max(1) as f64;
        let summary = format!("{claim}: {agreeing} of {total} ({share:.1}%; the bar is {percent}%)");
        Outcome { summary, holds: 100 * agreeing >= percent * total, gaps }
    }
}

pub fn measure(target: &Target, results: &[Results]) -> Vec<Outcome> {
    let column = |ours: &str, theirs: &str| -> Vec<Comparison> {
        let figures =
            results.iter().map(|result| (result.title, result.ours.statistic(ours), result.aco.statistic(theirs)));
        figures.map(|(title, ours, theirs)| Comparison { title, ours, theirs }).collect()
    };
    vec![
        waves(target, results),
        spills(results),
        vgprs(target, results),
        share("VALU count within 10% or 3", column("valu", "VALU"), 90, |row| row.is_within(0.1, 3.0)),
        instructions(column("instructions", "Instructions")),
        means(results),
    ]
}

fn share(claim: &str, mut rows: Vec<Comparison>, percent: usize, agrees: impl Fn(&Comparison) -> bool) -> Outcome {
    let total = rows.len();
    rows.retain(|row| !agrees(row));
    Outcome::share(claim, total, worst_first(rows), percent)
}

fn worst_first(mut rows: Vec<Comparison>) -> Vec<String> {
    rows.sort_by(|a, b| b.ratio().ln().abs().total_cmp(&a.ratio().ln().abs()));
    rows.iter().map(|row| format!("{:5} against {:5}  {}", row.ours, row.theirs, row.title)).collect()
}

/// By our formula, from the registers and the LDS that ACO reports.
fn waves_of_aco(target: &Target, Results { ours, aco, .. }: &Results) -> u32 {
    let figure = |name| aco.statistic(name) as u32;
    let workgroup = Workgroup {
        target,
        wave_size: aco.wave,
        threads: ours.workgroup_threads(),
        lds_bytes: figure("LDS size"),
        pixel_inputs: if ours.hardware_stage == "ps" { figure("Combined inputs") } else { 0 },
        wgp_mode: false,
    };
    workgroup.occupancy(figure("VGPRs"), figure("SGPRs")).waves_per_simd
}

fn waves(target: &Target, results: &[Results]) -> Outcome {
    let rows = results.iter().map(|result| Comparison {
        title: result.title,
        ours: result.ours.statistic("waves_per_simd"),
        theirs: waves_of_aco(target, result).into(),
    });
    share("Waves per SIMD equal", rows.collect(), 90, |row| row.ours == row.theirs)
}

fn spills(results: &[Results]) -> Outcome {
    let rows = results.iter().map(|Results { title, ours, aco }| Comparison {
        title,
        ours: ours.statistic("spilled_sgprs") + ours.statistic("spilled_vgprs"),
        theirs: aco.statistic("Spilled SGPRs") + aco.statistic("Spilled VGPRs"),
    });
    share("No spill where ACO has none", rows.collect(), 100, |row| row.ours == 0.0 || row.theirs > 0.0)
}

fn vgprs(target: &Target, results: &[Results]) -> Outcome {
    let limited: Vec<_> =
        results.iter().filter(|result| waves_of_aco(target, result) < target.max_waves_per_simd).collect();
    let gaps = limited.iter().filter_map(|Results { title, ours, aco }| {
        let row = Comparison { title, ours: ours.statistic("vgprs_allocated"), theirs: aco.statistic("VGPRs") };
        (!row.is_within(0.1, target.vgpr_granule(aco.wave).into())).then_some(row)
    });
    Outcome::share(
        "Below full occupancy, VGPRs within a granule or 10%",
        limited.len(),
        worst_first(gaps.collect()),
        80,
    )
}

fn instructions(rows: Vec<Comparison>) -> Outcome {
    let ratio = geometric_mean(rows.iter().map(Comparison::ratio));
    let (least, most) = INSTRUCTION_RATIO.into_inner();
    let summary = format!("Instructions over ACO's, geometric mean: {ratio:.3} (the bar is {least:.2} to {most:.2})");
    Outcome { summary, holds: INSTRUCTION_RATIO.contains(&ratio), gaps: worst_first(rows) }
}

/// These have no bar.
fn means(results: &[Results]) -> Outcome {
    let mean = |&key: &(&str, &str)| {
        format!("{} {:.2}", key.0, geometric_mean(results.iter().map(|result| result.aco.ratio(&result.ours, key))))
    };
    let figures: Vec<_> = aco::COMPARED[1..].iter().chain(&[("latency", "Latency")]).map(mean).collect();
    Outcome { summary: format!("Other means: {}", figures.join(", ")), holds: true, gaps: Vec::new() }
}
