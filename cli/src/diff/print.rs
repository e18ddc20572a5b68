//! Prints the result of `wavescope diff` for people.

use std::io::{self, Write};

use wavescope_core::ShaderReport;
use wavescope_core::compare::{Change, RowPair, Verdict};

use super::summary::{Summary, Total};
use crate::text::{printable, table};

/// The unchanged rows that are shown on each side of a change.
const CONTEXT: usize = 3;

/// A unified diff, in which common rows are shown as they are now.
pub fn code(rows: &[RowPair], before: &ShaderReport, after: &ShaderReport) -> Vec<String> {
    let differs = |pair: &RowPair| pair.before.is_none() || pair.after.is_none();
    let is_shown =
        |&index: &usize| rows.iter().take(index + CONTEXT + 1).skip(index.saturating_sub(CONTEXT)).any(differs);
    let shown: Vec<usize> = (0..rows.len()).filter(is_shown).collect();
    let row = |index: usize| match rows[index] {
        RowPair { before: Some(old), after: None } => ('-', &before.code[old as usize]),
        RowPair { before, after: new } => {
            (if before.is_some() { ' ' } else { '+' }, &after.code[new.unwrap_or(0) as usize])
        }
    };
    let mut lines = Vec::new();
    for hunk in shown.chunk_by(|a, b| a + 1 == *b) {
        lines.push(format!("@@ {:04x}", row(hunk[0]).1.offset));
        lines.extend(hunk.iter().map(|&index| row(index)).map(|(sign, row)| format!("{sign} {}", row.text)));
    }
    lines
}

pub fn summary(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    for pair in &summary.shaders {
        if let Some(code) = pair.code.as_ref().filter(|code| !code.is_empty()) {
            writeln!(out, "{}\n{}\n", printable(&pair.name), code.join("\n"))?;
        }
    }
    let changed: Vec<&Total> = summary.totals.iter().filter(|total| total.helped + total.hurt > 0).collect();
    if summary.shaders.len() > 1 {
        changed.iter().try_for_each(|total| shaders(summary, total, out))?;
    }
    if !changed.is_empty() {
        let headings = ["", "in all shaders", "in those affected", "helped", "hurt"].map(String::from);
        let rows = changed.iter().map(|total| {
            let (all, affected) = (step(total.before, total.after), step(total.affected_before, total.affected_after));
            [total.label.into(), all, affected, total.helped.to_string(), total.hurt.to_string()]
        });
        table(std::iter::once(headings).chain(rows), out)?;
        writeln!(out)?;
    }
    for (side, names) in [("before", &summary.only_before), ("after", &summary.only_after)] {
        names.iter().try_for_each(|name| writeln!(out, "only {side}: {}", printable(name)))?;
    }
    for regression in &summary.regressions {
        let Change { label, before, after, .. } = &regression.change;
        writeln!(out, "regression: {}: {label} {}", printable(&regression.name), step(*before, *after))?;
    }
    let changed = summary.shaders.iter().filter(|pair| !pair.same_code).count();
    writeln!(out, "The code changed in {changed} of {} shaders.", summary.shaders.len())
}

/// The shaders in which one statistic changed, from the greatest fall to the greatest rise.
fn shaders(summary: &Summary, total: &Total, out: &mut impl Write) -> io::Result<()> {
    let mut changes: Vec<_> = summary.changes_of(total.key).filter(|(_, it)| it.verdict != Verdict::Same).collect();
    let ratio = |change: &Change| f64::from(change.after) / f64::from(change.before);
    changes.sort_by(|(_, a), (_, b)| ratio(a).total_cmp(&ratio(b)));
    writeln!(out, "{}", total.label)?;
    let rows = changes.into_iter().map(|(name, change)| {
        let verdict = if change.verdict == Verdict::Hurt { "HURT" } else { "helped" };
        [verdict.into(), printable(name), step(change.before, change.after)]
    });
    table(rows, out)?;
    writeln!(out)
}

fn step(before: impl Into<u64>, after: impl Into<u64>) -> String {
    let (before, after) = (before.into(), after.into());
    let percent = (before > 0).then(|| format!(" ({:+.2}%)", (after as f64 / before as f64 - 1.0) * 100.0));
    format!("{before} -> {after}{}", percent.unwrap_or_default())
}
