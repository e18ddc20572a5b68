//! Finds how deep in loops each instruction lies, from the backward branches alone.
//!
//! Compilers lay a loop's blocks out together, so a backward branch spans all or part of one loop. Spans that share
//! their start, or that overlap without nesting, belong to the same loop.

use std::cmp::Reverse;

/// The depth of each of `count` instructions, given the branches as the indices of their two ends.
pub(crate) fn depths(count: usize, branches: impl Iterator<Item = (usize, usize)>) -> impl Iterator<Item = u32> {
    let mut changes = vec![0i32; count + 1];
    for (first, last) in loops(branches) {
        changes[first] += 1;
        changes[last + 1] -= 1;
    }
    changes.into_iter().take(count).scan(0u32, |depth, change| {
        *depth = depth.saturating_add_signed(change);
        Some(*depth)
    })
}

/// The first and last instruction of each loop.
fn loops(branches: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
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
    closed
}

#[cfg(test)]
mod tests {
    use super::depths;

    fn check(branches: &[(usize, usize)], expected: &[u32]) {
        assert_eq!(depths(expected.len(), branches.iter().copied()).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn loops_nest_and_follow_each_other() {
        check(&[(0, 7), (3, 2), (4, 1), (6, 5)], &[0, 1, 2, 2, 1, 1, 1, 0]);
    }

    #[test]
    fn several_branches_back_can_close_one_loop() {
        check(&[(2, 1), (4, 1)], &[0, 1, 1, 1, 1, 0]);
        check(&[(3, 1), (4, 2)], &[0, 1, 1, 1, 1, 0]);
    }
}
