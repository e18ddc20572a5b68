//! Decides what becomes of each region, innermost first, in one walk. [`Rebuild`](crate::Rebuild) carries it out.

use std::cell::OnceCell;

use super::unroll::{self, LoopFacts};
use crate::rebuild::Shape;
use crate::{Access, AccessFlags, Alu, Body, Divergence, Effect, Hint, Op, Shader, Space, Value};

/// The driver flattens an `if` whose arms have at most this many arithmetic instructions between them.
const MAX_FLATTENED_COST: u32 = 8;
/// Dissolving a block nests its `if`s in one another. It is kept if that would nest deeper than this.
const MAX_DISSOLVED_HEIGHT: usize = 100;

/// The shape for each region's first marker; empty if nothing changes.
pub(super) fn plan(shader: &Shader, keeps_loops: bool) -> Vec<Shape> {
    let body = &shader.body;
    if !body.values().any(|value| matches!(body[value].op, Op::End { .. })) {
        return Vec::new();
    }
    let mut planner = Planner { keeps_loops, ..Planner::new(shader) };
    body.values().for_each(|value| planner.visit(value));
    if planner.changes { planner.shapes } else { Vec::new() }
}

/// What a region holds, once the regions inside it have their new shapes.
#[derive(Default)]
struct Contents {
    /// It does something that must not be done by lanes that skip it.
    must_branch: bool,
    /// That holds even if the source asks for selects.
    must_always_branch: bool,
    arithmetic: u32,
    /// How deep regions nest in it.
    height: usize,
    for_unrolling: LoopFacts,
}

struct Open {
    begin: Value,
    contents: Contents,
    /// For an `if`: a break to the nearest block passes through it.
    is_split: bool,
    /// For a block: the `if`s that its breaks pass through, and whether something else is in their way.
    splits: Vec<Value>,
    must_stay: bool,
    /// The latest region directly inside it, if only a little arithmetic came before that.
    early_child: Option<Value>,
}

struct Planner<'a> {
    shader: &'a Shader,
    body: &'a Body,
    shapes: Vec<Shape>,
    changes: bool,
    open: Vec<Open>,
    /// How many more instructions unrolling may add.
    room: usize,
    keeps_loops: bool,
    divergence: OnceCell<Divergence>,
}

impl<'a> Planner<'a> {
    fn new(shader: &'a Shader) -> Self {
        let body = &shader.body;
        let mut shapes = vec![Shape::Same; body.len()];
        for value in body.values() {
            match body[value].op {
                Op::Block { .. } | Op::Loop { .. } if !body.repeats(value) => shapes[value.index()] = Shape::Inline,
                Op::Break { target } => shapes[target.index()] = Shape::Same,
                _ => {}
            }
        }
        let changes = shapes.contains(&Shape::Inline);
        Planner {
            shader,
            body,
            shapes,
            changes,
            open: Vec::new(),
            room: unroll::MAX_BODY_LEN.saturating_sub(body.len()),
            keeps_loops: false,
            divergence: OnceCell::new(),
        }
    }

    fn visit(&mut self, value: Value) {
        match self.body[value].op {
            Op::Block { .. } | Op::Loop { .. } if self.shapes[value.index()] == Shape::Inline => {}
            Op::End { begin, .. } if self.shapes[begin.index()] == Shape::Inline => {}
            Op::If { .. } | Op::Block { .. } | Op::Loop { .. } => self.begin(value),
            Op::End { .. } => self.close(value),
            Op::Break { target } => self.note_break(target),
            Op::Else { .. } | Op::Phi { .. } => {}
            op => self.note_instruction(value, op),
        }
    }

    fn note_instruction(&mut self, value: Value, op: Op) {
        let Some(&Open { contents: Contents { must_branch, must_always_branch, .. }, .. }) = self.open.last() else {
            return;
        };
        // Asking may cost a divergence analysis.
        let is_guarded = !must_always_branch && !self.can_speculate(value);
        let must_always_branch = must_always_branch || (is_guarded && !self.is_fetch(value));
        let contents = &mut self.open.last_mut().expect("a region is open").contents;
        (contents.must_branch, contents.must_always_branch) = (must_branch || is_guarded, must_always_branch);
        contents.arithmetic += u32::from(matches!(op, Op::Alu(alu) if !is_modifier(alu)));
        contents.for_unrolling.count(self.shader, value);
    }

    fn begin(&mut self, begin: Value) {
        if let Some(Open { contents, early_child, .. }) = self.open.last_mut() {
            *early_child = (!contents.must_branch && contents.arithmetic <= MAX_FLATTENED_COST).then_some(begin);
        }
        let (contents, splits) = (Contents::default(), Vec::new());
        self.open.push(Open { begin, contents, is_split: false, splits, must_stay: false, early_child: None });
    }

    /// Whether lanes that would have skipped an instruction may run it, and the driver would let them.
    fn can_speculate(&self, value: Value) -> bool {
        let (body, args) = (self.body, self.body.args(value));
        let is_constant = |arg: Value| body.constant(arg).is_some();
        let is_uniform = |arg: Value| !self.divergence.get_or_init(|| Divergence::analyse(body)).is_divergent(arg);
        match body[value].op {
            Op::Load(Access { space: Space::PushConstant, .. }) => is_constant(args[1]),
            // The descriptor, which checks the bounds, must have been loaded outside.
            Op::Load(Access { space: Space::Buffer, flags: AccessFlags::READ_ONLY, .. }) => {
                is_constant(args[1]) || is_uniform(args[1])
            }
            Op::Load(_) | Op::Image(_) | Op::Descriptor { .. } => false,
            Op::Discard | Op::Demote => true,
            op => op.effect() == Effect::Pure,
        }
    }

    /// A read of a texture, or a descriptor that is certain to exist.
    fn is_fetch(&self, value: Value) -> bool {
        match self.body[value].op {
            op @ Op::Image(_) => op.effect() == Effect::Pure,
            Op::Descriptor { .. } => self.body.args(value).iter().all(|&index| self.body.constant(index).is_some()),
            _ => false,
        }
    }

    fn note_break(&mut self, target: Value) {
        let body = self.body;
        let depth = self.open.iter().rposition(|open| open.begin == target).expect("the target is open");
        let [region, between @ ..] = &mut self.open[depth..] else { unreachable!() };
        if between.iter().all(|open| matches!(body[open.begin].op, Op::If { .. })) && !body.repeats(target) {
            for open in between.iter_mut().filter(|open| !open.is_split) {
                open.is_split = true;
                region.splits.push(open.begin);
            }
        } else {
            region.must_stay = true;
        }
        if let [only] = between
            && matches!(body[only.begin].op, Op::If { .. })
        {
            region.contents.for_unrolling.exits.push(only.begin);
        }
        // The driver joins nested conditions that have only arithmetic between them.
        let mut is_buried = false;
        for (level, open) in self.open[depth..].iter_mut().rev().enumerate() {
            if body.repeats(open.begin) {
                open.contents.for_unrolling.breaks += 1;
                open.contents.for_unrolling.has_buried_break |= is_buried;
                is_buried = true;
            }
            is_buried |= level > 0 && open.contents.must_branch;
        }
        let contents = &mut self.open.last_mut().expect("the target is open").contents;
        (contents.must_branch, contents.must_always_branch) = (true, true);
    }

    fn close(&mut self, end: Value) {
        let mut region = self.open.pop().expect("a region is open");
        let begin = region.begin;
        let shape = match self.body[begin].op {
            Op::If { otherwise } => self.shape_of_if(&region, otherwise, end),
            _ if self.body.repeats(begin) && self.keeps_loops => Shape::Same,
            _ if self.body.repeats(begin) => {
                unroll::shape(self.body, begin, &mut region.contents.for_unrolling, &mut self.room)
            }
            _ => self.shape_of_block(&mut region, end),
        };
        self.shapes[begin.index()] = shape;
        self.changes |= shape != Shape::Same;
        let Some(Open { contents: outer, .. }) = self.open.last_mut() else { return };
        let inner = region.contents;
        let selects = if shape == Shape::Flatten { self.body.phis(end).count() as u32 } else { 0 };
        let is_branch = if let Shape::Join(_) = shape { inner.must_branch } else { shape != Shape::Flatten };
        outer.must_branch |= is_branch || inner.must_branch;
        outer.must_always_branch |= is_branch;
        outer.arithmetic += inner.arithmetic + selects;
        outer.height = outer.height.max(inner.height + 1);
        outer.for_unrolling.include(&inner.for_unrolling, selects, is_branch);
    }

    fn shape_of_if(&mut self, region: &Open, otherwise: Value, end: Value) -> Shape {
        let (body, begin, contents) = (self.body, region.begin, &region.contents);
        self.changes |= body.constant(body.args(begin)[0]).is_some();
        if !body.is_reached(otherwise) || !body.is_reached(end) {
            return if unroll::is_plain_exit(body, begin) { Shape::Same } else { Shape::Unnest };
        }
        match body[begin].hint {
            Hint::None
                if let Some(inner) = region.early_child.filter(|&inner| self.can_join(inner, otherwise, end)) =>
            {
                Shape::Join(inner)
            }
            Hint::Remove if !contents.must_always_branch => Shape::Flatten,
            _ if contents.must_branch => Shape::Same,
            Hint::None if contents.arithmetic <= MAX_FLATTENED_COST => Shape::Flatten,
            _ => Shape::Same,
        }
    }

    /// Whether `inner` ends the first arm of an `if`, and it makes no difference which of the two conditions fails.
    fn can_join(&self, inner: Value, otherwise: Value, end: Value) -> bool {
        let body = self.body;
        let Op::If { otherwise: inner_otherwise } = body[inner].op else { return false };
        let inner_end = body.region_end(inner);
        let is_same_without = |(&with, &without): (&Value, &Value)| match body[with].op {
            Op::Phi { after } if after == inner_end => {
                body.args(inner_end)[with.index() - after.index() - 1] == without
            }
            _ => with == without,
        };
        matches!(self.shapes[inner.index()], Shape::Same | Shape::Flatten | Shape::Join(_))
            && (inner_otherwise.next(), otherwise.next()) == (inner_end, end)
            && body.phis(inner_end).last().unwrap_or(inner_end).next() == otherwise
            && body.args(otherwise).iter().zip(body.args(end)).all(is_same_without)
    }

    fn shape_of_block(&mut self, region: &mut Open, end: Value) -> Shape {
        let height = region.contents.height + region.splits.len();
        let is_too_deep = height > MAX_DISSOLVED_HEIGHT && !region.splits.is_empty();
        if region.must_stay || is_too_deep || region.splits.iter().any(|&split| self.would_repeat_code(split, end)) {
            // Rebuilding turns a loop that never repeats into a block.
            self.changes |= matches!(self.body[region.begin].op, Op::Loop { .. });
            return Shape::Same;
        }
        region.contents.height = height;
        region.splits.iter().for_each(|split| self.shapes[split.index()] = Shape::Split);
        Shape::Dissolve
    }

    /// Whether both arms of an `if` lead to some instruction that comes before `stop`.
    fn would_repeat_code(&self, begin: Value, stop: Value) -> bool {
        let body = self.body;
        let Op::If { otherwise } = body[begin].op else { unreachable!("only an if is split") };
        let mut at = body.region_end(begin);
        if !body.is_reached(otherwise) || !body.is_reached(at) {
            return false;
        }
        while at < stop {
            match body[at].op {
                Op::Else { end, .. } => at = end,
                Op::End { .. } | Op::Phi { .. } => at = at.next(),
                Op::Break { target } => return body.region_end(target) != stop,
                _ => return true,
            }
        }
        false
    }
}

/// These become part of a neighbouring instruction.
fn is_modifier(alu: Alu) -> bool {
    matches!(alu, Alu::FNeg | Alu::FAbs | Alu::FSaturate)
}
