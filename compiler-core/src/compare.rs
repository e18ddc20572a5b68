//! Compares two results: the change in each statistic, and a diff of the code that ignores register renaming.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wavescope_analysis::{Better, Statistics};

use crate::ShaderReport;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub changes: Vec<Change>,
    /// Every row of both listings, in order.
    pub rows: Vec<RowPair>,
}

/// A statistic that is a number, and known on both sides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub key: String,
    pub label: String,
    pub before: u32,
    pub after: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Same,
    Helped,
    Hurt,
}

/// Indices into each side's `code`. With both, the rows differ at most in their registers and labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowPair {
    pub before: Option<u32>,
    pub after: Option<u32>,
}

/// The longest stretch of rows that is searched for common ones in full, which takes quadratic time at worst.
const EXACT_ROWS: usize = 1500;

pub fn compare(before: &ShaderReport, after: &ShaderReport) -> Comparison {
    let [old, new] = [before, after].map(|shader| shader.code.iter().map(|row| shape(&row.text)).collect::<Vec<_>>());
    Comparison { changes: changes(&before.statistics, &after.statistics), rows: pair_rows(&old, &new) }
}

/// The statistics alone, which costs next to nothing.
pub fn changes(before: &Statistics, after: &Statistics) -> Vec<Change> {
    let change = |(old, new): (crate::StatisticRow, crate::StatisticRow)| {
        let (before, after) = (old.number?, new.number?);
        let verdict = match old.better {
            _ if before == after => Verdict::Same,
            Better::Lower if after < before => Verdict::Helped,
            Better::Higher if after > before => Verdict::Helped,
            _ => Verdict::Hurt,
        };
        Some(Change { key: old.key.into(), label: old.label.into(), before, after, verdict })
    };
    before.rows().into_iter().zip(after.rows()).filter_map(change).collect()
}

/// Long listings are matched a window at a time. Each window starts where the first half of the last one ended.
fn pair_rows(old: &[String], new: &[String]) -> Vec<RowPair> {
    let mut pairs = Vec::with_capacity(old.len().max(new.len()));
    let (mut old_start, mut new_start) = (0, 0);
    while old_start < old.len() || new_start < new.len() {
        let (old_end, new_end) = (old.len().min(old_start + EXACT_ROWS), new.len().min(new_start + EXACT_ROWS));
        let mut window = pair_window(old, old_start..old_end, new, new_start..new_end);
        if old_end < old.len() || new_end < new.len() {
            let is_common = |pair: &RowPair| pair.before.is_some() && pair.after.is_some();
            let half = window.len() / 2;
            window.truncate(window[half..].iter().position(is_common).map_or(window.len(), |more| half + more + 1));
        }
        old_start += window.iter().filter(|pair| pair.before.is_some()).count();
        new_start += window.iter().filter(|pair| pair.after.is_some()).count();
        pairs.extend(window);
    }
    pairs
}

fn pair_window(old: &[String], old_rows: Range<usize>, new: &[String], new_rows: Range<usize>) -> Vec<RowPair> {
    let operations = similar::capture_diff(similar::Algorithm::Myers, old, old_rows, new, new_rows);
    let mut pairs = Vec::new();
    for (tag, old_rows, new_rows) in operations.iter().map(similar::DiffOp::as_tag_tuple) {
        let [before, after] = [old_rows, new_rows].map(|rows| rows.map(|row| Some(row as u32)));
        if tag == similar::DiffTag::Equal {
            pairs.extend(before.zip(after).map(|(before, after)| RowPair { before, after }));
        } else {
            pairs.extend(before.map(|before| RowPair { before, after: None }));
            pairs.extend(after.map(|after| RowPair { before: None, after }));
        }
    }
    pairs
}

/// An instruction's text without the numbers of its registers and labels. VCC counts as an SGPR, and the suffix that
/// tells a short encoding from a long one goes too, since both follow from the choice of registers.
fn shape(text: &str) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.[:]".contains(c);
    let is_number = |rest: &str| !rest.is_empty() && rest.chars().all(|c| c.is_ascii_digit() || "[:]".contains(c));
    let mut shape = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let list_start = word.len() - word.trim_start_matches('[').len();
        let name = word[list_start..].trim_end_matches(".l").trim_end_matches(".h");
        shape += match ["v", "s", "a", ".L"].into_iter().find(|file| name.strip_prefix(file).is_some_and(is_number)) {
            Some(file) => file,
            None if matches!(name, "vcc" | "vcc_lo" | "vcc_hi") => "s",
            None => word.trim_end_matches("_e32").trim_end_matches("_e64"),
        };
        shape += &piece[word.len()..];
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_and_labels_lose_their_numbers_and_constants_keep_theirs() {
        assert_eq!(shape("v_fma_f32 v1, -|v20|, s4, 0x40490fdb"), "v_fma_f32 v, -|v|, s, 0x40490fdb");
        assert_eq!(shape("v_cmp_lt_f32_e32 vcc, 0, v1"), shape("v_cmp_lt_f32_e64 s[4:5], 0, v7"));
        assert_eq!(shape("image_load v[0:3], [v4, v9], s[8:15] dmask:0xf"), "image_load v, v, v, s dmask:0xf");
        assert_eq!(shape("s_cbranch_execz .L12"), "s_cbranch_execz .L");
        assert_ne!(shape("exp param1 v0, v1, off, off"), shape("exp param2 v0, v1, off, off"));
    }

    #[test]
    fn a_long_listing_is_matched_across_windows() {
        let old: Vec<String> = (0..4 * EXACT_ROWS).map(|row| row.to_string()).collect();
        let new: Vec<String> = old.iter().filter(|row| !row.ends_with("00")).cloned().collect();
        let pairs = pair_rows(&old, &new);
        assert_eq!(pairs.len(), old.len());
        assert_eq!(pairs.iter().filter(|pair| pair.after.is_some()).count(), new.len());
    }
}
