//! The hardware counters that a formula reads. A line such as `SPI*_PERF_CSN_WAVE[0..3]` lists four instances.

use std::ops::Range;

use wavescope_source::Diagnostic;

use crate::text::{Piece, range};

/// One counter has fewer than 1000 in AMD's files.
const MOST_INPUTS: usize = 4096;
const MOST_FAMILIES: usize = 1024;
const LONGEST_NAME: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub families: Vec<Family>,
}

/// A run of instances that one line lists.
#[derive(Clone, Debug)]
pub struct Family {
    /// A `*` stands for the instance's number.
    pub pattern: String,
    pub first_instance: usize,
    /// Their places among the formula's inputs.
    pub indices: Range<usize>,
    pub line: u32,
}

impl Inputs {
    pub fn len(&self) -> usize {
        self.families.last().map_or(0, |family| family.indices.end)
    }

    pub fn add(&mut self, line: Piece) -> Result<(), Diagnostic> {
        let (pattern, mut runs) = split_instances(line)?;
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '*';
        if !pattern.text.chars().all(is_allowed) || !pattern.text.starts_with(char::is_alphabetic) {
            return Err(line.is_wrong("is not the name of a hardware counter, a [section] or a key=value line"));
        }
        if pattern.text.len() > LONGEST_NAME {
            return Err(pattern.is_wrong(&format!("is longer than the limit of {LONGEST_NAME} letters")));
        }
        if pattern.text.matches('*').count() != usize::from(!runs.is_empty()) {
            return Err(line.is_wrong("must have both one `*` and a range of instances such as [0..3], or neither"));
        }
        if runs.is_empty() {
            runs.push(0..1);
        }
        runs.into_iter().try_for_each(|instances| self.add_run(pattern.text, instances, line))
    }

    fn add_run(&mut self, pattern: &str, instances: Range<usize>, line: Piece) -> Result<(), Diagnostic> {
        let indices = self.len()..self.len() + instances.len();
        if indices.end > MOST_INPUTS {
            return Err(line.is_wrong(&format!("takes the counter past the limit of {MOST_INPUTS} inputs")));
        }
        if self.families.len() == MOST_FAMILIES {
            return Err(line.is_wrong(&format!("takes the counter past the limit of {MOST_FAMILIES} lines of inputs")));
        }
        self.families.push(Family {
            pattern: pattern.into(),
            first_instance: instances.start,
            indices,
            line: line.line,
        });
        Ok(())
    }

    /// The inputs that a formula's token names: one, all the instances of a pattern, or a range of them.
    pub fn find(&self, token: Piece) -> Result<Vec<Range<usize>>, Diagnostic> {
        let (name, mut runs) = split_instances(token)?;
        let name = name.text;
        let of_pattern = self.families.iter().filter(|family| family.pattern.eq_ignore_ascii_case(name));
        Ok(match runs.pop() {
            None if name.contains('*') => of_pattern.map(|family| family.indices.clone()).collect(),
            None => self.families.iter().find_map(|family| family.named(name)).into_iter().collect(),
            Some(instances) => of_pattern.filter_map(|family| family.place(instances.clone())).take(1).collect(),
        })
    }

    /// A range of inputs, cut where it passes from one line to the next.
    pub fn split(&self, indices: Range<usize>) -> impl Iterator<Item = (&Family, Range<usize>)> {
        let first = self.families.partition_point(|family| family.indices.end <= indices.start);
        let parts = self.families[first..]
            .iter()
            .map(move |family| (family, family.indices.start.max(indices.start)..family.indices.end.min(indices.end)));
        parts.take_while(|(_, part)| !part.is_empty())
    }
}

/// `X*[0,1..3,6]` is `X*` and the runs of neighbouring instances, 0 to 3 and 6. A plain name has no runs.
fn split_instances(piece: Piece) -> Result<(Piece, Vec<Range<usize>>), Diagnostic> {
    let Some((name, rest)) = piece.split_once('[') else { return Ok((piece, Vec::new())) };
    let malformed = || piece.is_wrong("must end in a rising range of instances, such as [0..3]");
    let mut runs: Vec<Range<usize>> = Vec::new();
    for item in rest.text.strip_suffix(']').ok_or_else(malformed)?.split(',') {
        let instances = range(item.trim()).ok_or_else(malformed)?;
        match runs.last_mut() {
            Some(run) if run.end == instances.start => run.end = instances.end,
            _ => runs.push(instances),
        }
    }
    Ok((name, runs))
}

impl Family {
    fn instance(&self, index: usize) -> usize {
        self.first_instance + index - self.indices.start
    }

    /// The indices of some instances, if this line lists them all.
    fn place(&self, instances: Range<usize>) -> Option<Range<usize>> {
        let start = self.indices.start + instances.start.checked_sub(self.first_instance)?;
        Some(start..start + instances.len()).filter(|place| place.end <= self.indices.end)
    }

    fn named(&self, name: &str) -> Option<Range<usize>> {
        let Some((before, after)) = self.pattern.split_once('*') else {
            return self.pattern.eq_ignore_ascii_case(name).then(|| self.indices.clone());
        };
        let number = name.get(before.len()..name.len().checked_sub(after.len())?)?;
        self.place(range(number)?).filter(|place| self.name(place.start).eq_ignore_ascii_case(name))
    }

    pub fn name(&self, index: usize) -> String {
        self.pattern.replace('*', &self.instance(index).to_string())
    }

    /// The name of one input, or the pattern and range of several.
    pub fn describe(&self, indices: &Range<usize>) -> String {
        match indices.len() {
            1 => self.name(indices.start),
            _ => format!("{}[{}..{}]", self.pattern, self.instance(indices.start), self.instance(indices.end - 1)),
        }
    }
}
