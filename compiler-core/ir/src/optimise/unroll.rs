//! Which loops are unrolled. The thresholds are the driver's.

use smallvec::SmallVec;

use crate::rebuild::Shape;
use crate::{Alu, Body, Effect, Hint, Op, Shader, Space, Value};

const MAX_TRIPS: u32 = 32;
/// For a loop without branches whose loads could then overlap.
const MAX_TRIPS_WITH_LOADS: u32 = 128;
/// Times the most trips allowed, this bounds the size of the unrolled code.
const COST_PER_TRIP: u32 = 26;
/// For a loop whose source asks to be unrolled.
const MAX_TRIPS_ON_REQUEST: u32 = 4096;
const MAX_BREAKS: u32 = 2;
/// Nothing is unrolled that would make the body longer than this.
pub(super) const MAX_BODY_LEN: usize = 200_000;
/// The most instructions that may go into an exit's condition.
const MAX_COUNTER_LEN: usize = 24;

/// What the decision needs to know of the code in a loop.
#[derive(Default)]
pub(super) struct LoopFacts {
    cost: u32,
    branches: u32,
    has_loop: bool,
    has_indexed_load: bool,
    /// The lengths of the local arrays that it indexes.
    array_lengths: SmallVec<[u32; 2]>,
    /// How many breaks leave it.
    pub breaks: u32,
}

impl LoopFacts {
    pub fn count(&mut self, shader: &Shader, value: Value) {
        let body = &shader.body;
        let (op, args) = (body[value].op, body.args(value));
        self.cost += match op {
            Op::Extract(_) | Op::Descriptor { .. } | Op::Tuple => 0,
            // The driver sees one access to a whole vector.
            Op::Load(_) | Op::Store(_) => {
                let previous = Value(value.0 - 1);
                (!matches!(body[previous].op, Op::Load(_) | Op::Store(_)) || body.args(previous)[..2] != args[..2])
                    .into()
            }
            _ => 1,
        };
        match op {
            Op::Load(access) | Op::Store(access) if body.constant(args[1]).is_none() => match access.space {
                Space::Local(local) => {
                    let length = shader.locals[usize::from(local)] / body.stride(args[1]);
                    self.add_array_lengths(&[length]);
                }
                Space::Buffer | Space::Global => self.has_indexed_load |= matches!(op, Op::Load(_)),
                _ => {}
            },
            Op::Image(_) => self.has_indexed_load |= op.effect() == Effect::Pure,
            _ => {}
        }
    }

    /// Adds the facts of a region inside this one.
    pub fn include(&mut self, inner: &LoopFacts, selects: u32, is_branch: bool) {
        self.cost += inner.cost + selects;
        self.branches += inner.branches + u32::from(is_branch);
        self.has_loop |= inner.has_loop;
        self.has_indexed_load |= inner.has_indexed_load;
        self.add_array_lengths(&inner.array_lengths);
    }

    fn add_array_lengths(&mut self, lengths: &[u32]) {
        for &length in lengths {
            if length <= MAX_TRIPS_WITH_LOADS && !self.array_lengths.contains(&length) {
                self.array_lengths.push(length);
            }
        }
    }
}

/// `exits` are the `if`s directly inside the loop that leave it. An outer loop waits until the inner ones are gone.
pub(super) fn shape(body: &Body, begin: Value, exits: &[Value], facts: &mut LoopFacts, room: &mut usize) -> Shape {
    let has_inner_loop = std::mem::replace(&mut facts.has_loop, true);
    let hint = body[begin].hint;
    if has_inner_loop || hint == Hint::Keep || facts.breaks > MAX_BREAKS {
        return Shape::Same;
    }
    let most = if facts.has_indexed_load && facts.branches == 1 { MAX_TRIPS_WITH_LOADS } else { MAX_TRIPS };
    let affordable =
        if hint == Hint::Remove { MAX_TRIPS_ON_REQUEST } else { most.min(most * COST_PER_TRIP / facts.cost.max(1)) };
    // A loop over a whole local array is worth any cost, since the array can then live in registers.
    let arrays = facts.array_lengths.iter().copied().filter(|&length| length <= most);
    let limit = arrays.fold(affordable, u32::max);
    let Some(trips) = exits.iter().filter_map(|&exit| trip_count(body, begin, exit, limit)).min() else {
        return Shape::Same;
    };
    let growth = trips as usize * (body.region_end(begin).index() - begin.index());
    if trips > affordable && !facts.array_lengths.contains(&trips) || growth > *room {
        return Shape::Same;
    }
    *room -= growth;
    if facts.breaks == 1 { Shape::Unroll } else { Shape::UnrollInBlock }
}

/// How often the loop gets past this exit, found by running the instructions that its condition depends on.
fn trip_count(body: &Body, begin: Value, exit: Value, limit: u32) -> Option<u32> {
    let Op::If { otherwise } = body[exit].op else { return None };
    let leaves = |marker: Value| body[Value(marker.0 - 1)].op == Op::Break { target: begin };
    let leaves_on = match (leaves(otherwise), leaves(body.region_end(exit))) {
        (true, false) => 1,
        (false, true) => 0,
        _ => return None,
    };
    let condition = body.args(exit)[0];
    let counter = Counter::find(body, begin, condition)?;
    let (mut values, mut previous) = ([0; MAX_COUNTER_LEN], [0; MAX_COUNTER_LEN]);
    (0..=limit).find(|&trip| {
        std::mem::swap(&mut values, &mut previous);
        for (at, &(value, args)) in counter.steps.iter().enumerate() {
            values[at] = match body[value].op {
                Op::Const(bits) => bits,
                Op::Alu(alu) => {
                    alu.evaluate(body[body.args(value)[0]].ty, body[value].ty, &args.map(|arg| values[arg]))
                }
                _ if trip == 0 => values[args[0]],
                _ => previous[args[1]],
            };
        }
        values[counter.condition] == leaves_on
    })
}

/// The instructions behind an exit's condition, if they start from constants alone.
struct Counter {
    /// In order, each with the positions here of its arguments; a phi's are its first and next values.
    steps: Vec<(Value, [usize; 3])>,
    condition: usize,
}

impl Counter {
    fn find(body: &Body, begin: Value, condition: Value) -> Option<Self> {
        let inputs = |value: Value| -> Option<SmallVec<[Value; 3]>> {
            match body[value].op {
                Op::Const(_) | Op::Alu(_) => Some(body.args(value).into()),
                Op::Phi { after } if after == begin => {
                    let position = value.index() - begin.index() - 1;
                    Some([begin, body.region_end(begin)].iter().map(|&edge| body.args(edge)[position]).collect())
                }
                _ => None,
            }
        };
        let mut found = SmallVec::<[Value; MAX_COUNTER_LEN]>::from_slice(&[condition]);
        let mut done = 0;
        while let Some(&value) = found.get(done) {
            for input in inputs(value)? {
                if !found.contains(&input) {
                    found.push(input);
                }
            }
            done += 1;
            (found.len() <= MAX_COUNTER_LEN).then_some(())?;
        }
        found.sort_unstable();
        let position = |value: Value| found.partition_point(|&other| other < value);
        let step = |&value: &Value| {
            let inputs = inputs(value)?;
            Some((value, std::array::from_fn(|at| inputs.get(at).map_or(0, |&input| position(input)))))
        };
        Some(Counter { steps: found.iter().map(step).collect::<Option<_>>()?, condition: position(condition) })
    }
}

impl Body {
    /// The distance between the values that the part of an offset that is not constant can take.
    pub(super) fn stride(&self, offset: Value) -> u32 {
        let variable = self.split_offset(offset).0.unwrap_or(offset);
        let factor = self.matches(variable, Alu::IMul).and_then(|[_, factor]| self.constant(factor));
        let factor = factor.and_then(|factor| i32::try_from(factor).ok()).filter(|&factor| factor > 0);
        factor.unwrap_or_else(|| 1 << self.range(variable).trailing_zeros().min(30)) as u32
    }
}
