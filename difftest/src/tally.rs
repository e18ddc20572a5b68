//! Counts the outcomes of a run, and prints them grouped by cause.

use std::collections::BTreeMap;
use std::fmt;

/// How many cases of one cause are named.
const EXAMPLES: usize = 6;

#[derive(Clone, Debug)]
pub struct Failure {
    /// The same for failures of one kind.
    pub cause: String,
    pub detail: String,
}

impl Failure {
    /// The cause is the message's first line without its numbers.
    pub fn from_message(kind: &str, message: &str) -> Self {
        let mut characters: Vec<char> = message.lines().next().unwrap_or_default().chars().take(120).collect();
        characters.iter_mut().filter(|character| character.is_ascii_digit()).for_each(|digit| *digit = '#');
        characters.dedup_by(|second, first| *first == '#' && *second == '#');
        Failure { cause: format!("{kind}: {}", String::from_iter(characters)), detail: message.into() }
    }

    pub fn wrong_result(detail: String) -> Self {
        Failure { cause: "wrong result".into(), detail }
    }
}

#[derive(Default)]
pub struct Tally {
    /// By configuration and kind of case, in the order of first appearance.
    agreed: Vec<(String, BTreeMap<&'static str, u32>)>,
    left_out: BTreeMap<String, Vec<String>>,
    failed: BTreeMap<String, Vec<String>>,
}

impl Tally {
    pub fn agree(&mut self, configuration: impl fmt::Display, kinds: &[&'static str]) {
        let name = configuration.to_string();
        let index = self.agreed.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.agreed.push((name, BTreeMap::new()));
            self.agreed.len() - 1
        });
        for kind in std::iter::once(&"").chain(kinds) {
            *self.agreed[index].1.entry(kind).or_default() += 1;
        }
    }

    pub fn leave_out(&mut self, case: impl fmt::Display, reason: &str) {
        self.left_out.entry(reason.into()).or_default().push(case.to_string());
    }

    /// Returns how many failures of this cause there now are.
    pub fn fail(&mut self, case: impl fmt::Display, failure: &Failure) -> usize {
        let cases = self.failed.entry(failure.cause.clone()).or_default();
        cases.push(format!("{case}: {}", failure.detail.lines().next().unwrap_or_default()));
        cases.len()
    }

    pub fn passed(&self) -> bool {
        self.failed.is_empty() && !self.agreed.is_empty()
    }
}

/// The alternate form names every case.
impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let most = if out.alternate() { usize::MAX } else { EXAMPLES };
        for (reason, cases) in &self.left_out {
            let rest = if cases.len() > most { ", ..." } else { "" };
            writeln!(
                out,
                "left out {}: {reason}\n    {}{rest}",
                cases.len(),
                cases[..cases.len().min(most)].join(", ")
            )?;
        }
        for (cause, cases) in &self.failed {
            writeln!(out, "FAILED {}: {cause}", cases.len())?;
            cases.iter().take(most).try_for_each(|case| writeln!(out, "    {case}"))?;
        }
        for (configuration, counts) in &self.agreed {
            let kinds: String = counts.iter().skip(1).map(|(kind, count)| format!(", {count} {kind}")).collect();
            writeln!(out, "{configuration}: {} agree{kinds}", counts[""])?;
        }
        Ok(())
    }
}
