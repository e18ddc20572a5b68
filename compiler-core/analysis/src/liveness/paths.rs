//! The paths that a single lane can take through the code, as a graph.
//!
//! The code is cut into runs, within which a lane stays active or inactive. A node is a run together with what is
//! known of the lane on entering it. So a lane that sits out one arm of an `if` passes through that arm on nodes of its
//! own, and becomes active just where its bit comes back into EXEC.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavescope_isa::Listing;

use super::masks::{Lane, Logic, Role, may_part_lanes, step_back_relevant};
use super::set::{RegisterSet, solve_backwards};
use crate::flow::Flow;

/// Beyond this many nodes for one run, or in all, further lanes keep no more than their EXEC bit. That makes more paths seem
/// possible, and so more registers live, never fewer.
const MAX_NODES_PER_RUN: usize = 96;
const MAX_NODES: usize = 100_000;

pub(super) struct Paths {
    /// In the order of the code.
    pub nodes: Vec<Node>,
    pub predecessors: Vec<Vec<usize>>,
}

pub(super) struct Node {
    pub instructions: Range<usize>,
    pub role: Role,
}

struct Run {
    instructions: Range<usize>,
    next: Option<usize>,
    target: Option<usize>,
}

impl Paths {
    pub fn of(listing: &Listing, flow: &Flow) -> Self {
        let logic: Vec<_> = listing.lines.iter().map(|line| Logic::of(line.inst.opcode)).collect();
        let runs = cut(listing, flow, &logic);
        let relevant = relevant_on_entry(listing, &runs, &logic);
        let mut search = Search { listing, logic, found: Vec::new(), known: vec![FxHashMap::default(); runs.len()] };
        if !runs.is_empty() {
            Lane::at_launch(listing.machine.wave_size).for_each(|lane| _ = search.find(0, lane));
        }
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        while let Some(&(run, lane)) = search.found.get(nodes.len()) {
            let (node, exits) = search.walk(&runs[run], lane);
            for (next, lane) in exits {
                edges.push((nodes.len(), search.find(next, lane.only(&relevant[next]))));
            }
            nodes.push(node);
        }
        Self::in_order(nodes, &edges)
    }

    fn in_order(nodes: Vec<Node>, edges: &[(usize, usize)]) -> Self {
        let mut nodes: Vec<_> = nodes.into_iter().enumerate().collect();
        nodes.sort_by_key(|(_, node)| (node.instructions.start, node.role));
        let mut places = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(place, &(found, _))| places[found] = place);
        let mut predecessors = vec![Vec::new(); nodes.len()];
        edges.iter().for_each(|&(from, to)| predecessors[places[to]].push(places[from]));
        predecessors.iter_mut().for_each(|list| list.sort_unstable());
        Paths { nodes: nodes.into_iter().map(|(_, node)| node).collect(), predecessors }
    }

    /// The nodes that pass through an instruction, the active ones last.
    pub fn through(&self, instruction: usize) -> Range<usize> {
        self.nodes.partition_point(|node| node.instructions.end <= instruction)
            ..self.nodes.partition_point(|node| node.instructions.start <= instruction)
    }
}

struct Search<'a> {
    listing: &'a Listing,
    logic: Vec<Option<Logic>>,
    /// The run and the lane of each node.
    found: Vec<(usize, Lane)>,
    /// For each run, its nodes.
    known: Vec<FxHashMap<Lane, usize>>,
}

impl Search<'_> {
    fn find(&mut self, run: usize, mut lane: Lane) -> usize {
        let is_full = self.known[run].len() >= MAX_NODES_PER_RUN || self.found.len() >= MAX_NODES;
        if is_full && !self.known[run].contains_key(&lane) {
            lane = lane.only(&RegisterSet::default());
        }
        *self.known[run].entry(lane).or_insert_with(|| {
            self.found.push((run, lane));
            self.found.len() - 1
        })
    }

    /// Gives the node, and the runs to which it may go on.
    fn walk(&self, run: &Run, mut lane: Lane) -> (Node, Vec<(usize, Lane)>) {
        let wave_size = self.listing.machine.wave_size;
        let node = Node { instructions: run.instructions.clone(), role: lane.role() };
        let mut exits = Vec::new();
        for index in run.instructions.clone() {
            let (inst, logic) = (&self.listing.lines[index].inst, self.logic[index]);
            if may_part_lanes(inst, logic) {
                exits.extend(lane.outcomes(inst, logic, wave_size).into_iter().filter_map(|it| Some((run.next?, it))));
            } else if index + 1 == run.instructions.end {
                let (jumps, lane) = (lane.takes(inst.opcode), lane.after(inst, logic, wave_size).forget_scc());
                let ways = [run.next.filter(|_| jumps != Some(true)), run.target.filter(|_| jumps != Some(false))];
                exits.extend(ways.into_iter().flatten().map(|next| (next, lane)));
            } else {
                lane = lane.after(inst, logic, wave_size);
            }
        }
        (node, exits)
    }
}

fn cut(listing: &Listing, flow: &Flow, logic: &[Option<Logic>]) -> Vec<Run> {
    let (mut runs, mut first_runs) = (Vec::new(), Vec::new());
    for block in &flow.blocks {
        first_runs.push(runs.len());
        let mut start = block.instructions.start;
        for index in block.instructions.clone() {
            let is_last = index + 1 == block.instructions.end;
            if is_last || may_part_lanes(&listing.lines[index].inst, logic[index]) {
                let next = (!is_last || block.runs_on).then_some(runs.len() + 1);
                runs.push(Run { instructions: start..index + 1, next, target: block.target.filter(|_| is_last) });
                start = index + 1;
            }
        }
    }
    runs.iter_mut().for_each(|run| run.target = run.target.map(|block| first_runs[block]));
    runs
}

fn relevant_on_entry(listing: &Listing, runs: &[Run], logic: &[Option<Logic>]) -> Vec<RegisterSet> {
    let mut predecessors = vec![Vec::new(); runs.len()];
    for (index, run) in runs.iter().enumerate() {
        run.next.into_iter().chain(run.target).for_each(|next| predecessors[next].push(index));
    }
    let step_back = |run: usize, relevant: &mut RegisterSet| {
        for index in runs[run].instructions.clone().rev() {
            step_back_relevant(relevant, &listing.lines[index].inst, logic[index]);
        }
    };
    let mut relevant = solve_backwards(&predecessors, step_back);
    relevant.iter_mut().enumerate().for_each(|(run, set)| step_back(run, set));
    relevant
}
