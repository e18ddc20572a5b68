//! The result of `wavescope diff`. Serialised, it is the command's JSON.

use serde::Serialize;
use wavescope_core::compare::{Change, Verdict, changes};
use wavescope_core::{Diagnostic, ShaderReport, Statistics};

#[derive(Default, Serialize)]
pub struct Summary {
    pub shaders: Vec<Pair>,
    /// One for each statistic that some pair has.
    pub totals: Vec<Total>,
    pub regressions: Vec<Regression>,
    pub only_before: Vec<String>,
    pub only_after: Vec<String>,
    pub errors: Vec<Diagnostic>,
}

/// One shader, before and after.
#[derive(Serialize)]
pub struct Pair {
    pub name: String,
    pub same_code: bool,
    pub changes: Vec<Change>,
    /// The lines of a unified diff of the listings.
    pub code: Option<Vec<String>>,
}

#[derive(Default, Serialize)]
pub struct Total {
    pub key: &'static str,
    #[serde(skip)]
    pub label: &'static str,
    pub before: u64,
    pub after: u64,
    /// The same sums over the shaders in which this statistic changed.
    pub affected_before: u64,
    pub affected_after: u64,
    pub helped: u32,
    pub hurt: u32,
}

#[derive(Serialize)]
pub struct Regression {
    pub name: String,
    #[serde(flatten)]
    pub change: Change,
}

impl Pair {
    pub fn new(name: String, before: &ShaderReport, after: &ShaderReport, code: Option<Vec<String>>) -> Self {
        let (before, after) = (&before.statistics, &after.statistics);
        Pair { name, same_code: before.hash == after.hash, changes: changes(before, after), code }
    }
}

impl Summary {
    /// Adds the shaders up, and finds those that are hurt by more than `percent` in a guarded statistic.
    pub fn conclude(&mut self, guarded: &[String], percent: f64) {
        for row in Statistics::default().rows() {
            let blank = || Total { key: row.key, label: row.label, ..Total::default() };
            let sum = |total: Option<Total>, (_, change)| Some(total.unwrap_or_else(blank).plus(change));
            let total = self.changes_of(row.key).fold(None, sum);
            self.totals.extend(total);
        }
        for Pair { name, changes, .. } in &self.shaders {
            let is_large =
                |it: &Change| f64::from(it.after.abs_diff(it.before)) * 100.0 > percent * f64::from(it.before);
            let hurt =
                changes.iter().filter(|it| it.verdict == Verdict::Hurt && guarded.contains(&it.key) && is_large(it));
            self.regressions.extend(hurt.map(|change| Regression { name: name.clone(), change: change.clone() }));
        }
    }

    /// Each shader's name, with its change in one statistic.
    pub fn changes_of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'a str, &'a Change)> {
        self.shaders.iter().filter_map(move |pair| Some((&*pair.name, pair.changes.iter().find(|it| it.key == key)?)))
    }
}

impl Total {
    fn plus(mut self, change: &Change) -> Self {
        let (before, after) = (u64::from(change.before), u64::from(change.after));
        (self.before, self.after) = (self.before + before, self.after + after);
        if change.verdict != Verdict::Same {
            (self.affected_before, self.affected_after) = (self.affected_before + before, self.affected_after + after);
        }
        self.helped += u32::from(change.verdict == Verdict::Helped);
        self.hurt += u32::from(change.verdict == Verdict::Hurt);
        self
    }
}
