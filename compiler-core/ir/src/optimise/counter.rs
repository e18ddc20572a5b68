//! Counts a loop's trips by running the few instructions that an exit depends on.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::{Alu, Body, Hint, Op, Value};

const MAX_STEPS: usize = 24;
/// How far into `&&` and `||` a counted condition is looked for.
const MAX_LOGIC_DEPTH: u32 = 3;

/// Instructions of a loop that start from constants alone.
pub(super) struct Counter<'a> {
    body: &'a Body,
    /// In order, each with the positions here of its arguments; a phi's are its first and next values.
    steps: Vec<(Value, [usize; 3])>,
    /// The loop goes on while this step's value lies in this range.
    watched: usize,
    goes_on: RangeInclusive<u64>,
}

impl<'a> Counter<'a> {
    /// The counter behind an `if` that leaves the loop, and whether it alone decides.
    pub fn of_exit(body: &'a Body, begin: Value, exit: Value) -> Option<(Self, bool)> {
        let Op::If { otherwise } = body[exit].op else { return None };
        let leaves = |marker: Value| body[Value(marker.0 - 1)].op == Op::Break { target: begin };
        if leaves(otherwise) == leaves(body.region_end(exit)) {
            return None;
        }
        Self::of_condition(body, begin, body.args(exit)[0], leaves(otherwise), MAX_LOGIC_DEPTH)
    }

    fn of_condition(
        body: &'a Body,
        begin: Value,
        condition: Value,
        leaves_on: bool,
        depth: u32,
    ) -> Option<(Self, bool)> {
        let stays_on = u64::from(!leaves_on);
        if let Some(counter) = Self::find(body, begin, condition, stays_on..=stays_on) {
            let is_exact = !counter.steps.iter().any(|&(value, _)| upper_limit(body, begin, value).is_some());
            return Some((counter, is_exact));
        }
        let leaves_on = match (body[condition].op, leaves_on) {
            (Op::Alu(Alu::Not), _) => !leaves_on,
            (Op::Alu(Alu::Or), true) | (Op::Alu(Alu::And), false) => leaves_on,
            _ => return None,
        };
        let of_part = |&part: &Value| Self::of_condition(body, begin, part, leaves_on, depth.checked_sub(1)?);
        Some((body.args(condition).iter().find_map(of_part)?.0, false))
    }

    /// The counter that runs until a phi has passed the end of the array that it indexes.
    pub fn of_index(body: &'a Body, begin: Value, phi: Value) -> Option<Self> {
        let Hint::Index { last } = body[phi].hint else { return None };
        Self::find(body, begin, phi, 0..=last.into())
    }

    fn find(body: &'a Body, begin: Value, watched: Value, goes_on: RangeInclusive<u64>) -> Option<Self> {
        let inputs = |value: Value| -> Option<SmallVec<[Value; 3]>> {
            match body[value].op {
                _ if let Some(limit) = upper_limit(body, begin, value) => Some([limit; 2][..].into()),
                Op::Const(_) | Op::Alu(_) => Some(body.args(value).into()),
                Op::Phi { after } if after == begin => {
                    let position = value.index() - begin.index() - 1;
                    Some([begin, body.region_end(begin)].iter().map(|&edge| body.args(edge)[position]).collect())
                }
                _ => None,
            }
        };
        let mut found = SmallVec::<[Value; MAX_STEPS]>::from_slice(&[watched]);
        let mut done = 0;
        while let Some(&value) = found.get(done) {
            for input in inputs(value)? {
                if !found.contains(&input) {
                    found.push(input);
                }
            }
            done += 1;
            (found.len() <= MAX_STEPS).then_some(())?;
        }
        found.sort_unstable();
        let position = |value: Value| found.partition_point(|&other| other < value);
        let step = |&value: &Value| {
            let inputs = inputs(value)?;
            Some((value, std::array::from_fn(|at| inputs.get(at).map_or(0, |&input| position(input)))))
        };
        Some(Counter {
            body,
            steps: found.iter().map(step).collect::<Option<_>>()?,
            watched: position(watched),
            goes_on,
        })
    }

    /// How often the loop goes on, if that is at most `limit` times.
    pub fn trips(&self, limit: u32) -> Option<u32> {
        let body = self.body;
        let (mut values, mut previous) = (&mut [0; MAX_STEPS], &mut [0; MAX_STEPS]);
        (0..=limit).find(|&trip| {
            std::mem::swap(&mut values, &mut previous);
            for (at, &(value, args)) in self.steps.iter().enumerate() {
                values[at] = match body[value].op {
                    Op::Const(bits) => bits,
                    Op::Alu(alu) => {
                        alu.evaluate(body[body.args(value)[0]].ty, body[value].ty, &args.map(|arg| values[arg]))
                    }
                    _ if trip == 0 => values[args[0]],
                    _ => previous[args[1]],
                };
            }
            !self.goes_on.contains(&values[self.watched])
        })
    }
}

/// The constant in a `min(n, constant)` whose `n` is loaded or comes from outside the loop.
/// Taking it for the result bounds the trips.
fn upper_limit(body: &Body, begin: Value, value: Value) -> Option<Value> {
    let [wanted, limit] = body.matches(value, Alu::IMin).or_else(|| body.matches(value, Alu::UMin))?;
    let is_foreign = wanted < begin || matches!(body[wanted].op, Op::Load(_));
    (is_foreign && body.constant(limit).is_some()).then_some(limit)
}
