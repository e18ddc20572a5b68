//! Moves pure instructions to where the driver puts them, which decides how many registers a shader needs.
//!
//! What is invariant in the head of a loop, before its first exit, goes in front of the loop. Inputs, constant loads,
//! comparisons and arithmetic on a single value go down to their first use, and into a region if all their uses lie
//! there, but never into a loop.

use crate::{AccessFlags, Alu, Body, Effect, Launch, Op, Space, Value};

const NONE: Value = Value(u32::MAX);
/// The dwords of the widest scalar load.
const MAX_VECTOR_LOADS: usize = 16;

pub fn move_code(body: &Body) -> Body {
    let mut motion = Motion::new(body);
    motion.hoist();
    motion.sink();
    body.reordered(&motion.order())
}

/// The first and last instructions before which a value is needed.
#[derive(Clone, Copy)]
struct Span {
    first: Value,
    last: Value,
}

impl Span {
    const EMPTY: Span = Span { first: NONE, last: Value(0) };

    fn join(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

struct Motion<'a> {
    body: &'a Body,
    /// The instruction in front of which each one goes, or itself if it stays.
    anchors: Vec<Value>,
    /// The marker that opens the innermost arm around each instruction. A marker that closes an arm lies in it.
    arms: Vec<Value>,
}

impl<'a> Motion<'a> {
    fn new(body: &'a Body) -> Self {
        let mut arms: Vec<Value> = Vec::with_capacity(body.len());
        let mut open = NONE;
        for value in body.values() {
            arms.push(open);
            match body[value].op {
                Op::If { .. } | Op::Else { .. } | Op::Block { .. } | Op::Loop { .. } => open = value,
                Op::End { begin, .. } => open = arms[begin.index()],
                _ => {}
            }
        }
        Motion { body, anchors: body.values().collect(), arms }
    }

    /// A counting sort by anchor. Those that have moved keep their order, in front of the one that stays.
    fn order(&self) -> Vec<Value> {
        let mut ends = vec![0u32; self.anchors.len()];
        self.anchors.iter().for_each(|anchor| ends[anchor.index()] += 1);
        let mut order = vec![NONE; self.anchors.len()];
        let mut total = 0;
        for (end, value) in ends.iter_mut().zip(self.body.values()).filter(|(count, _)| **count != 0) {
            total += *end;
            *end = total - 1;
            order[*end as usize] = value;
        }
        for value in self.body.values().rev().filter(|value| self.anchors[value.index()] != *value) {
            let end = &mut ends[self.anchors[value.index()].index()];
            *end -= 1;
            order[*end as usize] = value;
        }
        order
    }

    fn is_loop(&self, arm: Value) -> bool {
        arm != NONE && matches!(self.body[arm].op, Op::Loop { .. })
    }

    /// Nothing checks an address of the shader's own, and a discard may be what keeps lanes from a bad one.
    fn may_fault(&self, value: Value) -> bool {
        let body = self.body;
        matches!(body[value].op, Op::Load(access) if access.space == Space::Global)
            && body[body.args(value)[0]].op != Op::Launch(Launch::Table)
    }

    fn hoist(&mut self) {
        let body = self.body;
        let (mut last_break, mut last_discard) = (Value(0), Value(0));
        for value in body.values() {
            let mut arm = self.arms[value.index()];
            match body[value].op {
                Op::Break { .. } => last_break = value,
                Op::Discard | Op::Demote => last_discard = value,
                _ => {}
            }
            let last_exit = if last_discard > last_break && self.may_fault(value) { last_discard } else { last_break };
            while self.is_loop(arm) && last_exit <= arm && body[value].op.effect() == Effect::Pure {
                let is_outside = |arg: &Value| self.anchors[arg.index()] <= arm;
                if !body.args(value).iter().all(is_outside) || matches!(body[value].op, Op::Launch(Launch::Vgpr(_))) {
                    break;
                }
                self.anchors[value.index()] = arm;
                arm = self.arms[arm.index()];
            }
        }
    }

    fn sink(&mut self) {
        let body = self.body;
        let mut spans = vec![Span::EMPTY; body.len()];
        // Lanes that a branch or a discard leaves out must still compute what their neighbours' derivatives read.
        let mut feeds_quads = vec![false; body.len()];
        let mut next_fence = body.end();
        let mut group = (NONE, NONE);
        for value in body.values().rev() {
            let op = body[value].op;
            if matches!(op, Op::Discard | Op::Demote) || op.effect() == Effect::Control {
                next_fence = value;
            }
            if self.anchors[value.index()] == value && self.can_sink(value) && spans[value.index()].first != NONE {
                if value < group.0 || group.0 == NONE {
                    let first = self.start_of_vector(value);
                    let span = spans[first.index()..=value.index()].iter().fold(Span::EMPTY, |a, &b| a.join(b));
                    group = (first, self.place(value, span));
                }
                let anchor = if feeds_quads[value.index()] { group.1.min(next_fence) } else { group.1 };
                self.anchors[value.index()] = anchor;
            }
            let anchor = self.anchors[value.index()];
            let is_for_quads = feeds_quads[value.index()] || op.needs_whole_quads();
            for arg in body.args(value) {
                spans[arg.index()] = spans[arg.index()].join(Span { first: anchor, last: anchor });
                feeds_quads[arg.index()] |= is_for_quads;
            }
        }
    }

    fn can_sink(&self, value: Value) -> bool {
        use Alu::*;
        let body = self.body;
        match body[value].op {
            Op::Alu(FEq | FLessOrGreater | FLt | FLe | IEq | ILt | ULt) => true,
            Op::Alu(_) => {
                let mut variables = body.args(value).iter().filter(|&&arg| body.constant(arg).is_none());
                let frees_no_register = |&first: &Value| body[first].ty.bits() <= body[value].ty.bits();
                variables.next().is_none_or(|first| frees_no_register(first) && variables.all(|other| other == first))
            }
            Op::Load(access) => access.space == Space::Buffer && access.flags == AccessFlags::READ_ONLY,
            Op::Interpolate { .. } | Op::VertexValue { .. } => true,
            _ => false,
        }
    }

    /// The loads of a vector or matrix move together, so that the back end can still merge them.
    fn start_of_vector(&self, last: Value) -> Value {
        let body = self.body;
        let is_load = |value: Value| matches!(body[value].op, Op::Load(_)) && self.anchors[value.index()] == value;
        let is_part = |&value: &Value| is_load(value) && self.can_sink(value) && body.args(value) == body.args(last);
        let parts = (0..=last.0).rev().map(Value).take(MAX_VECTOR_LOADS).take_while(is_part);
        parts.last().unwrap_or(last)
    }

    /// The last instruction that comes before all of a span and lies in no loop that `value` does not lie in.
    fn place(&self, value: Value, span: Span) -> Value {
        let home = self.arms[value.index()];
        let (mut at, mut best) = (span.first, span.first);
        while self.arms[at.index()] != home {
            let arm = self.arms[at.index()];
            let (begin, close) = match self.body[arm].op {
                Op::If { otherwise } => (arm, otherwise),
                Op::Else { end, .. } => (self.arms[arm.index()], end),
                _ => (arm, self.body.region_end(arm)),
            };
            at = begin;
            if close < span.last || self.is_loop(arm) {
                best = begin;
            }
        }
        best
    }
}
