//! Turns a profile into the figures that stand beside the listing and the source.

use wavescope_run::{Cost, Profile};

use crate::overlay::{Figure, Overlay};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    #[default]
    Executions,
    Cycles,
    ActiveLanes,
    Bytes,
    BankConflicts,
}

impl Measure {
    pub const ALL: [(Measure, &str); 5] = [
        (Measure::Executions, "Executions"),
        (Measure::Cycles, "Cycles"),
        (Measure::ActiveLanes, "Active lanes"),
        (Measure::Bytes, "Bytes moved"),
        (Measure::BankConflicts, "Bank conflicts"),
    ];

    /// Nothing where it does not apply.
    fn of(self, cost: &Cost, wave_size: u32) -> Option<u64> {
        let count = match self {
            Measure::Executions => return Some(cost.executions),
            Measure::ActiveLanes => return cost.utilisation(wave_size).map(|share| share.round() as u64),
            Measure::Cycles => cost.cycles,
            Measure::Bytes => cost.bytes_read + cost.bytes_written,
            Measure::BankConflicts => cost.bank_conflicts,
        };
        (count > 0).then_some(count)
    }

    fn write(self, value: u64) -> String {
        if self == Measure::ActiveLanes { format!("{value}%") } else { short(value) }
    }
}

pub fn overlay(profile: &Profile, measure: Measure) -> Overlay {
    let instructions = profile.instructions.iter().map(|(offset, cost)| (*offset, cost));
    let lines = profile.lines.iter().map(|line| ((line.file.as_str().into(), line.line), &line.cost));
    Overlay {
        instructions: figures(instructions, measure, profile.wave_size).collect(),
        lines: figures(lines, measure, profile.wave_size).collect(),
        ..Overlay::default()
    }
}

/// The bars of idle lanes are long, like those of anything else that costs.
fn figures<'a, K>(
    costs: impl Iterator<Item = (K, &'a Cost)> + Clone,
    measure: Measure,
    wave_size: u32,
) -> impl Iterator<Item = (K, Figure)> {
    let highest = costs.clone().filter_map(|(_, cost)| measure.of(cost, wave_size)).max().unwrap_or(0).max(1);
    costs.map(move |(key, cost)| {
        let value = measure.of(cost, wave_size);
        let heat = value.map_or(0, |it| if measure == Measure::ActiveLanes { 100 - it } else { 100 * it / highest });
        let text = value.map(|value| measure.write(value)).unwrap_or_default();
        (key, Figure { text, title: title(cost, wave_size), heat: heat as u8 })
    })
}

fn title(cost: &Cost, wave_size: u32) -> String {
    let parts = Measure::ALL.iter().filter_map(|&(measure, name)| {
        let unit = if measure == Measure::ActiveLanes { "%" } else { "" };
        Some(format!("{name}: {}{unit}", measure.of(cost, wave_size)?))
    });
    parts.collect::<Vec<_>>().join("\n")
}

/// At most five characters, as in `9999`, `12.3k` and `456M`.
pub fn short(count: u64) -> String {
    let units = [(1_000_000_000, 'G'), (1_000_000, 'M'), (1000, 'k')];
    match units.into_iter().find(|&(unit, _)| count >= unit.max(10_000)) {
        Some((unit, letter)) if count < 100 * unit => format!("{}.{}{letter}", count / unit, count % unit * 10 / unit),
        Some((unit, letter)) => format!("{}{letter}", count / unit),
        None => count.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test]
    fn counts_are_shortened() {
        assert_eq!([9999, 12_345, 999_999, 1_250_000].map(super::short), ["9999", "12.3k", "999k", "1.2M"]);
    }
}
