//! Finds the loops from the backward branches alone.
//!
//! Compilers lay a loop's blocks out together, so a backward branch spans all or part of one loop. Spans that share
//! their start, or that overlap without nesting, belong to the same loop.

use std::cmp::Reverse;

/// The first and last block of each loop, outer ones first, given the branches as the blocks at their two ends.
pub(super) fn find(branches: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
    let mut spans: Vec<_> = branches.filter(|(from, to)| to <= from).map(|(from, to)| (to, from)).collect();
    spans.sort_unstable_by_key(|&(first, last)| (first, Reverse(last)));
    let (mut closed, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    for (first, last) in spans {
        while let Some(ended) = open.pop_if(|outer| outer.1 < first) {
            closed.push(ended);
        }
        match open.last_mut() {
            Some(outer) if outer.0 == first || outer.1 < last => outer.1 = outer.1.max(last),
            _ => open.push((first, last)),
        }
    }
    closed.extend(open);
    closed.sort_unstable();
    closed
}

#[cfg(test)]
mod tests {
    fn check(branches: &[(usize, usize)], expected: &[(usize, usize)]) {
        assert_eq!(super::find(branches.iter().copied()), expected);
    }

    #[test]
    fn loops_nest_and_follow_each_other() {
        check(&[(0, 7), (3, 2), (4, 1), (6, 5)], &[(1, 4), (2, 3), (5, 6)]);
    }

    #[test]
    fn several_branches_back_can_close_one_loop() {
        check(&[(2, 1), (4, 1)], &[(1, 4)]);
        check(&[(3, 1), (4, 2)], &[(1, 4)]);
    }
}
