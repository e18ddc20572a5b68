//! Ties each instruction to its source line, through inlined calls and includes, and sums up each line's cost.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use wavescope_ir::{DebugInfo, Origin};

use super::Study;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceMap {
    pub files: Vec<String>,
    pub places: Vec<Place>,
    /// For each row, an index into `places`.
    pub rows: Vec<Option<u32>>,
    /// Every line that is in some row's chain, by file and line.
    pub lines: Vec<LineCost>,
}

/// A source line, as reached by one chain of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// An index into [`SourceMap::files`].
    pub file: u32,
    pub line: u32,
    /// The place of the call that this line's function was inlined at, or else of the `#include` of its file.
    pub parent: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCost {
    pub file: u32,
    pub line: u32,
    pub instructions: u32,
    /// Its share of the shader's latency: stalls count, and loops and branches are weighted.
    pub cycles: u32,
    /// The same two, with all that the line calls or includes.
    pub total_instructions: u32,
    pub total_cycles: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceMap {
    /// The row's own line, and then each line that led to it.
    pub fn chain(&self, row: usize) -> impl Iterator<Item = &Place> {
        let place = |index: Option<u32>| self.places.get(index? as usize);
        std::iter::successors(place(self.rows.get(row).copied().flatten()), move |inner| place(inner.parent))
    }
}

impl Study<'_> {
    /// Absent if the input has no lines.
    pub(super) fn source_map(&self) -> Option<SourceMap> {
        let mut places = Places::new(&self.shader.debug);
        let of_instructions: Vec<_> = self.origins.iter().map(|&origin| places.of(origin)).collect();
        let mut costs = vec![Cost::default(); places.map.places.len()];
        for block in &self.flow.blocks {
            for index in block.instructions.clone() {
                let cycles = f64::from(self.timing().cycles[index]) * block.depth.weight();
                costs[of_instructions[index]? as usize].add(Cost { instructions: 1, cycles });
            }
        }
        let lines = line_costs(&places.map.places, &costs);
        Some(SourceMap { rows: self.rows.spread(of_instructions, |_| None), lines, ..places.map })
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    instructions: u32,
    cycles: f64,
}

impl Cost {
    fn add(&mut self, other: Cost) {
        *self = Cost { instructions: self.instructions + other.instructions, cycles: self.cycles + other.cycles };
    }
}

fn line_costs(places: &[Place], costs: &[Cost]) -> Vec<LineCost> {
    // The cost of the line itself, the cost with what it leads to, and the last place that added to that.
    let mut lines: BTreeMap<(u32, u32), (Cost, Cost, Option<usize>)> = BTreeMap::new();
    for (index, (place, &cost)) in places.iter().zip(costs).enumerate() {
        lines.entry((place.file, place.line)).or_default().0.add(cost);
        for outer in std::iter::successors(Some(place), |inner| places.get(inner.parent? as usize)) {
            let (_, total, last) = lines.entry((outer.file, outer.line)).or_default();
            // A chain passes a line twice if a function and its call share the line.
            if last.replace(index) != Some(index) {
                total.add(cost);
            }
        }
    }
    let line_cost = |((file, line), (own, total, _)): (_, (Cost, Cost, _))| LineCost {
        file,
        line,
        instructions: own.instructions,
        cycles: own.cycles.round() as u32,
        total_instructions: total.instructions,
        total_cycles: total.cycles.round() as u32,
    };
    lines.into_iter().map(line_cost).collect()
}

/// Gives each distinct file and place one index.
struct Places<'a> {
    debug: &'a DebugInfo,
    map: SourceMap,
    files: HashMap<&'a str, u32>,
    known: HashMap<Place, u32>,
    by_origin: Vec<Option<u32>>,
}

impl<'a> Places<'a> {
    fn new(debug: &'a DebugInfo) -> Self {
        let (map, files, known) = Default::default();
        Places { debug, map, files, known, by_origin: vec![None; debug.positions.len()] }
    }

    fn of(&mut self, origin: Origin) -> Option<u32> {
        let debug = self.debug;
        let (mut unplaced, mut outer) = (Vec::new(), origin);
        while let Some(position) = debug.position(outer).filter(|_| self.by_origin[outer.0 as usize].is_none()) {
            unplaced.push((outer, position));
            outer = position.caller;
        }
        let mut parent = self.by_origin.get(outer.0 as usize).copied().flatten();
        for (origin, position) in unplaced.into_iter().rev() {
            let file = &debug.files[position.file as usize];
            let outer = parent.or_else(|| self.include_of(file));
            parent = Some(self.place(file, position.line, outer));
            self.by_origin[origin.0 as usize] = parent;
        }
        parent
    }

    /// The place of the first `#include` of a file.
    fn include_of(&mut self, mut file: &'a str) -> Option<u32> {
        let (mut earlier, mut chain) = (&self.debug.includes[..], Vec::new());
        while let Some(index) = earlier.iter().position(|(included, _)| included == file) {
            let directive = &earlier[index].1;
            chain.push(directive);
            (file, earlier) = (&directive.file, &earlier[..index]);
        }
        chain
            .into_iter()
            .rev()
            .fold(None, |parent, directive| Some(self.place(&directive.file, directive.line, parent)))
    }

    fn place(&mut self, file: &'a str, line: u32, parent: Option<u32>) -> u32 {
        let SourceMap { files, places, .. } = &mut self.map;
        let file = *self.files.entry(file).or_insert_with(|| push(files, file.into()));
        let place = Place { file, line, parent };
        *self.known.entry(place).or_insert_with(|| push(places, place))
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
