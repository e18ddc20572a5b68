//! Which loops are unrolled, and which get their test moved to the bottom. The thresholds are the driver's.

use smallvec::SmallVec;

use super::counter::Counter;
use crate::rebuild::Shape;
use crate::{Body, Effect, Hint, Op, Shader, Space, Value};

const MAX_REPEATS: u32 = 32;
const MAX_REPEATS_WITHOUT_BRANCHES: u32 = 128;
/// Times the most repeats allowed, this bounds the size of the unrolled code.
const COST_PER_REPEAT: u32 = 26;
/// For a loop whose source asks to be unrolled.
const MAX_REPEATS_ON_REQUEST: u32 = 4096;
const MAX_BREAKS: u32 = 2;
/// The most instructions before a test that moves to the bottom.
const MAX_HEAD_LEN: usize = 8;
/// Nothing is unrolled that would make the body longer than this.
pub(super) const MAX_BODY_LEN: usize = 200_000;

/// What the decision needs to know of the code in a loop.
#[derive(Default)]
pub(super) struct LoopFacts {
    cost: u32,
    branches: u32,
    has_loop: bool,
    /// A loop inside is being unrolled, so the rest is not known yet.
    is_changing: bool,
    /// The lengths of the local arrays that it indexes.
    array_lengths: SmallVec<[u32; 2]>,
    /// The `if`s directly inside it that have an arm that leaves it.
    pub exits: SmallVec<[Value; 2]>,
    /// How many breaks leave it, and whether one lies deep in other branches.
    pub breaks: u32,
    pub has_buried_break: bool,
}

impl LoopFacts {
    pub fn count(&mut self, shader: &Shader, value: Value) {
        let body = &shader.body;
        let (op, args) = (body[value].op, body.args(value));
        let (Op::Load(access) | Op::Store(access)) = op else {
            self.cost += u32::from(!matches!(op, Op::Extract(_) | Op::Descriptor { .. } | Op::Tuple));
            return;
        };
        // The driver sees one access to a whole vector.
        let previous = Value(value.0 - 1);
        let is_part = matches!(body[previous].op, Op::Load(_) | Op::Store(_)) && body.args(previous)[..2] == args[..2];
        self.cost += u32::from(!is_part);
        if let (Space::Local(local), None) = (access.space, body.constant(args[1])) {
            self.add_array_lengths(&[shader.locals[usize::from(local)] / body.stride(args[1])]);
        }
    }

    /// Adds the facts of a region inside this one.
    pub fn include(&mut self, inner: &LoopFacts, selects: u32, is_branch: bool) {
        self.cost += inner.cost + selects;
        self.branches += inner.branches + u32::from(is_branch);
        self.has_loop |= inner.has_loop;
        self.is_changing |= inner.is_changing;
        self.add_array_lengths(&inner.array_lengths);
    }

    fn add_array_lengths(&mut self, lengths: &[u32]) {
        for &length in lengths {
            if length <= MAX_REPEATS_WITHOUT_BRANCHES && !self.array_lengths.contains(&length) {
                self.array_lengths.push(length);
            }
        }
    }

    /// `is_exact` if the loop's counter alone decides when it ends.
    fn repeat_limit(&self, is_exact: bool) -> u32 {
        if is_exact && self.branches == 1 { MAX_REPEATS_WITHOUT_BRANCHES } else { MAX_REPEATS }
    }

    /// The most times that the loop may go round, at its cost, if it is to be unrolled.
    fn max_repeats(&self, hint: Hint, is_exact: bool) -> Option<u32> {
        let most = self.repeat_limit(is_exact);
        let affordable = most.min(most * COST_PER_REPEAT / self.cost.max(1));
        let repeats = if hint == Hint::Remove { MAX_REPEATS_ON_REQUEST } else { affordable };
        let is_simple = self.breaks <= MAX_BREAKS && !self.has_buried_break && !self.is_changing;
        (is_simple && hint != Hint::Keep).then_some(if self.has_loop { repeats.min(1) } else { repeats })
    }
}

/// `room` is how many more instructions unrolling may add.
pub(super) fn shape(body: &Body, begin: Value, facts: &mut LoopFacts, room: &mut usize) -> Shape {
    let shape = match unrolled(body, begin, facts) {
        Some(shape @ Shape::Unroll { rounds, .. }) => {
            let growth = usize::from(rounds) * (body.region_end(begin).index() - begin.index());
            room.checked_sub(growth).inspect(|&left| *room = left).map(|_| shape)
        }
        _ => None,
    };
    facts.has_loop = true;
    facts.is_changing |= shape.is_some();
    let rotates = |&exit: &Value| is_first_test(body, begin, exit) && is_plain_exit(body, exit);
    shape.unwrap_or(if facts.exits.first().is_some_and(rotates) { Shape::Rotate } else { Shape::Same })
}

fn unrolled(body: &Body, begin: Value, facts: &LoopFacts) -> Option<Shape> {
    let counted = |&exit: &Value| {
        let (counter, is_exact) = Counter::of_exit(body, begin, exit)?;
        let is_exact = is_exact && facts.breaks == 1;
        // The driver counts after it has moved a test from the top to the bottom.
        let uncounted = u32::from(is_first_test(body, begin, exit));
        let affordable = facts.max_repeats(body[begin].hint, is_exact)? + uncounted;
        // A loop over a whole local array is worth any cost, since the array can then live in registers.
        let fits = |&length: &u32| length <= facts.repeat_limit(is_exact) + uncounted && !facts.has_loop;
        let mut lengths = facts.array_lengths.iter().copied().filter(fits);
        let trips = counter.trips(lengths.clone().fold(affordable, u32::max))?;
        (trips <= affordable || lengths.any(|length| length == trips)).then_some((trips + 1, is_exact))
    };
    let (rounds, is_exact) =
        facts.exits.iter().filter_map(counted).min().or_else(|| Some((guess(body, begin, facts)?, false)))?;
    Some(Shape::Unroll { rounds: rounds as u16, is_exact })
}

/// Where the limit is not known, the trips that would take a counter to the end of the array that it indexes.
fn guess(body: &Body, begin: Value, facts: &LoopFacts) -> Option<u32> {
    let &[exit] = &facts.exits[..] else { return None };
    if facts.breaks > 1 || facts.has_loop || Counter::of_exit(body, begin, exit).is_some() {
        return None;
    }
    let limit = facts.max_repeats(body[begin].hint, false)?;
    body.phis(begin)
        .filter_map(|phi| Counter::of_index(body, begin, phi)?.trips(limit))
        .min()
        .filter(|&trips| trips > 0)
}

/// Whether an exit comes before the loop's work, and is known not to be taken in the first round.
fn is_first_test(body: &Body, begin: Value, exit: Value) -> bool {
    let head = (begin.0 + 1..exit.0).map(Value).filter(|&value| !matches!(body[value].op, Op::Phi { .. }));
    let is_light = |(count, value): (usize, Value)| count < MAX_HEAD_LEN && body[value].op.effect() == Effect::Pure;
    let end = body.region_end(exit);
    let is_last = end.next() == body.region_end(begin) && is_plain_exit(body, exit);
    let is_passed = |(counter, is_exact): (Counter, bool)| is_exact && counter.trips(0).is_none();
    !is_last && head.enumerate().all(is_light) && Counter::of_exit(body, begin, exit).is_some_and(is_passed)
}

/// `if c { … break }`, with nothing in its other arm.
pub(super) fn is_plain_exit(body: &Body, begin: Value) -> bool {
    let (Op::If { otherwise }, end) = (body[begin].op, body.region_end(begin)) else { return false };
    !body.is_reached(otherwise) && otherwise.next() == end && body.args(end).is_empty()
}
