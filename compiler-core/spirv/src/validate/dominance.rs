//! Checks that a function's branches stay within it, and that each value is defined on every path to its uses.
//!
//! Structured control flow is reducible, so one pass in reverse post-order finds the
//! immediate dominators (Cooper, Harvey and Kennedy).

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::layout::ends_block;
use super::{Definitions, Fault, Parsed};
use crate::binary::Id;
use crate::error::{Result, bail, ensure};

/// Its instructions are laid out well, so each block has a label and a terminator.
pub struct Function<'a> {
    module: &'a Definitions<'a>,
    places: Range<usize>,
    /// The block of each instruction. The parameters count as a part of the first.
    blocks: Vec<usize>,
    labels: FxHashMap<Id, usize>,
    successors: Vec<Vec<usize>>,
}

/// For each block that can be reached, the numbers that it and the blocks that it dominates have in the tree.
type Spans = Vec<Option<Range<usize>>>;

impl<'a> Function<'a> {
    pub fn new(module: &'a Definitions<'a>, places: Range<usize>) -> Self {
        let instructions = &module.instructions[places.clone()];
        let (mut labels, mut blocks) = (FxHashMap::default(), Vec::new());
        for parsed in instructions {
            labels.extend(parsed.result.filter(|_| parsed.inst.op == Op::Label).map(|label| (label, labels.len())));
            blocks.push(labels.len().saturating_sub(1));
        }
        let targets = |last: &Parsed| last.uses.iter().filter_map(|id| labels.get(id).copied()).collect();
        let successors = instructions.iter().filter(|parsed| ends_block(parsed.inst.op)).map(targets).collect();
        Function { module, places, blocks, labels, successors }
    }

    pub fn check(&self) -> Result<(), Fault> {
        if self.successors.is_empty() {
            return Ok(());
        }
        let spans = self.spans();
        let instructions = self.module.instructions[self.places.clone()].iter().zip(&self.blocks);
        for (parsed, &block) in instructions {
            self.check_uses(parsed, block, &spans).map_err(|error| (error, parsed.at))?;
        }
        Ok(())
    }

    fn check_uses(&self, parsed: &Parsed, block: usize, spans: &Spans) -> Result<()> {
        let (values, labels) = match parsed.inst.op {
            Op::Phi => {
                let mut pairs = parsed.uses.as_chunks().0.iter();
                return pairs.try_for_each(|&[value, from]| self.check_value(value, self.block(from)?, spans));
            }
            Op::Branch | Op::SelectionMerge | Op::LoopMerge => parsed.uses.split_at(0),
            Op::BranchConditional | Op::Switch => parsed.uses.split_at(1),
            _ => (&parsed.uses[..], &[][..]),
        };
        for &label in labels {
            ensure!(self.block(label)? != 0, "nothing may branch to a function's first block");
        }
        values.iter().try_for_each(|&value| self.check_value(value, block, spans))
    }

    fn block(&self, label: Id) -> Result<usize> {
        let Some(&block) = self.labels.get(&label) else { bail!("%{label} is not a block of this function") };
        Ok(block)
    }

    fn check_value(&self, value: Id, used_in: usize, spans: &Spans) -> Result<()> {
        let place = self.module.places[&value];
        if self.module.instructions[place].inst.op == Op::Function || place < self.module.first_function {
            return Ok(());
        }
        ensure!(self.places.contains(&place), "%{value} belongs to another function");
        let Some(user) = &spans[used_in] else { return Ok(()) };
        let dominates =
            spans[self.blocks[place - self.places.start]].as_ref().is_some_and(|it| it.contains(&user.start));
        ensure!(dominates, "%{value} is not defined on every path to this use");
        Ok(())
    }

    fn reverse_post_order(&self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.successors.len()]);
        let mut path = vec![(0, self.successors[0].iter())];
        seen[0] = true;
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => path.push((next, self.successors[next].iter())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The immediate dominator of each block but the first, both by their places in `order`.
    fn dominators(&self, order: &[usize]) -> Vec<usize> {
        let mut predecessors = vec![Vec::new(); self.successors.len()];
        for (rank, &block) in order.iter().enumerate() {
            self.successors[block].iter().for_each(|&next| predecessors[next].push(rank));
        }
        let mut parents = vec![0; order.len()];
        for (rank, &block) in order.iter().enumerate().skip(1) {
            // All climb together, the latest first, so that a block with many ways in costs one walk.
            let mut climbers: BTreeSet<usize> = predecessors[block].iter().copied().filter(|&it| it < rank).collect();
            while let Some(latest) = climbers.pop_last() {
                if climbers.is_empty() {
                    parents[rank] = latest;
                } else {
                    climbers.insert(parents[latest]);
                }
            }
        }
        parents
    }

    fn spans(&self) -> Spans {
        let order = self.reverse_post_order();
        let parents = self.dominators(&order);
        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|rank| sizes[parents[rank]] += sizes[rank]);
        let (mut spans, mut free) = (vec![None; self.successors.len()], vec![1; order.len()]);
        spans[0] = Some(0..order.len());
        for rank in 1..order.len() {
            let start = free[parents[rank]];
            (free[parents[rank]], free[rank]) = (start + sizes[rank], start + 1);
            spans[order[rank]] = Some(start..start + sizes[rank]);
        }
        spans
    }
}
