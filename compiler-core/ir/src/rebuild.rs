//! Copies a body through the builder, letting a pass replace instructions on the way.
//!
//! The phis of a region that is copied become the builder's variables, so a pass may add regions without minding
//! them. An `if` whose condition turns out to be constant leaves only the arm that runs. Any other change to the
//! regions is asked for by a [`Shape`].

use smallvec::SmallVec;

use crate::{Alu, Body, Builder, Hint, Op, Origin, Value, Variable};

pub trait Pass {
    /// Builds the replacement of an instruction that is not a region marker, or returns `None` to have it copied.
    /// If the instruction has no result, any value will do.
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value>;
}

/// What becomes of a region. A loop that never repeats counts as a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Same,
    /// A block that no break aims at: its markers go.
    Inline,
    /// A block whose breaks lie only inside `Split`s: each becomes the end of an arm, and the block goes.
    Dissolve,
    /// An `if` whose arms each run on to the end of the dissolving block.
    Split,
    /// An `if` with an arm that never reaches its end: the other arm moves behind the `if`.
    Unnest,
    /// An `if` that holds only arithmetic and then this other `if`, which takes on both conditions.
    Join(Value),
    /// An `if` whose arms both run, and whose phis become selects.
    Flatten,
    /// A loop whose body is copied up to `rounds` times. If `is_exact`, it has one exit, which is taken in the last
    /// of them and no sooner. Otherwise the copies lie in a block, followed by the loop if they may not be enough.
    Unroll {
        rounds: u16,
        is_exact: bool,
    },
    /// A loop that starts with pure code and an exit that the first round does not take: they move to its end.
    Rotate,
}

pub struct Rebuild<'a> {
    pub old: &'a Body,
    pub builder: Builder,
    /// The new counterpart of each old value and of each old region's first marker.
    new: Vec<Value>,
    uses: Vec<u32>,
    /// The variable of each phi whose region is being copied.
    variables: Vec<Option<Variable>>,
    /// By each region's first marker. Empty if all stay the same.
    shapes: Vec<Shape>,
    /// Inside flattened arms: true in the lanes that would have run them.
    predicate: Option<Value>,
    /// The condition that the next `if` takes on.
    joined: Option<Value>,
}

impl Builder {
    /// Copies a whole body to where this builder stands.
    pub fn append(&mut self, old: &Body, pass: &mut dyn Pass) {
        let builder = std::mem::replace(self, Builder::new(0));
        let mut rebuild = Rebuild::with_builder(old, builder, Vec::new());
        rebuild.run(pass);
        *self = rebuild.builder;
        (self.origin, self.exact) = (Origin::NONE, false);
    }
}

impl<'a> Rebuild<'a> {
    pub fn new(old: &'a Body) -> Self {
        Self::reshaping(old, Vec::new())
    }

    pub(crate) fn reshaping(old: &'a Body, shapes: Vec<Shape>) -> Self {
        Self::with_builder(old, Builder::new(old.len() + old.len() / 2), shapes)
    }

    fn with_builder(old: &'a Body, builder: Builder, shapes: Vec<Shape>) -> Self {
        let (new, variables) = (vec![Value(u32::MAX); old.len()], vec![None; old.len()]);
        Rebuild { old, builder, new, uses: old.use_counts(), variables, shapes, predicate: None, joined: None }
    }

    /// The new counterpart of an old value.
    pub fn value(&self, old: Value) -> Value {
        self.new[old.index()]
    }

    /// The new counterparts of an old instruction's arguments.
    pub fn args(&self, old: Value) -> SmallVec<[Value; 8]> {
        let mut args = SmallVec::new();
        self.old.args(old).iter().for_each(|arg| args.push(self.new[arg.index()]));
        args
    }

    /// Copies the whole body.
    pub fn run(&mut self, pass: &mut dyn Pass) {
        self.walk(Value(0), self.old.end(), pass);
    }

    fn shape(&self, begin: Value) -> Shape {
        self.shapes.get(begin.index()).copied().unwrap_or(Shape::Same)
    }

    /// Copies from `at` up to `stop`, passing straight through the markers of regions that go. Returns whether the
    /// edge at `stop` is still to be followed.
    fn walk(&mut self, mut at: Value, stop: Value, pass: &mut dyn Pass) -> bool {
        while at < stop && self.builder.is_reachable() {
            let inst = &self.old[at];
            (self.builder.origin, self.builder.exact) = (inst.origin, inst.exact);
            match inst.op {
                Op::Const(bits) => self.new[at.index()] = self.builder.constant(inst.ty, bits),
                Op::If { otherwise } => match self.branch(at, otherwise, stop, pass) {
                    Some(last) => at = last,
                    None => return false,
                },
                Op::Block { .. } if self.shape(at) == Shape::Inline => {}
                Op::Loop { .. } if self.shape(at) == Shape::Inline => self.forward(at, at),
                Op::Block { end } | Op::Loop { end } => {
                    self.block_or_loop(at, end, pass);
                    at = end;
                }
                Op::Else { end, .. } => {
                    self.forward(at, end);
                    at = end;
                }
                Op::End { .. } => self.forward(at, at),
                Op::Phi { .. } => {}
                Op::Break { target } => {
                    self.follow_edge(at);
                    if !matches!(self.shape(target), Shape::Dissolve | Shape::Unroll { is_exact: true, .. }) {
                        self.builder.break_to(self.new[target.index()]);
                    }
                    return false;
                }
                op => {
                    let new = pass.rewrite(self, at).unwrap_or_else(|| self.copy(at));
                    self.new[at.index()] = new;
                    if let Op::Alu(_) = op {
                        self.builder.expect_uses(new, self.uses[at.index()]);
                    }
                }
            }
            at = at.next();
        }
        self.builder.is_reachable()
    }

    fn copy(&mut self, old: Value) -> Value {
        let inst = &self.old[old];
        // Most instructions need no list.
        match (inst.op, self.old.args(old)) {
            (Op::Alu(alu), &[a]) => return self.builder.arithmetic(alu, inst.ty, &[self.new[a.index()]]),
            (Op::Alu(alu), &[a, b]) => {
                return self.builder.arithmetic(alu, inst.ty, &[self.new[a.index()], self.new[b.index()]]);
            }
            _ => {}
        }
        let mut args = self.args(old);
        if let (Op::Discard | Op::Demote, Some(predicate)) = (inst.op, self.predicate) {
            args[0] = self.builder.alu(Alu::And, [args[0], predicate]);
        }
        self.builder.emit(inst.op, inst.ty, &args)
    }

    /// Returns the marker after which the walk goes on, unless it has been taken to `stop`.
    fn branch(&mut self, begin: Value, otherwise: Value, stop: Value, pass: &mut dyn Pass) -> Option<Value> {
        let end = self.old.region_end(begin);
        let own = self.value(self.old.args(begin)[0]);
        let condition = self.joined.take().map_or(own, |outer| self.builder.alu(Alu::And, [outer, own]));
        match (self.builder.body().constant(condition), self.shape(begin)) {
            (Some(0), _) => Some(otherwise),
            (Some(_), _) => Some(begin),
            (None, Shape::Join(inner)) => {
                self.speculate(begin, inner, condition, pass);
                self.joined = Some(condition);
                Some(Value(inner.0 - 1))
            }
            (None, Shape::Split) => {
                self.two_arms(begin, condition, [(begin, stop), (otherwise, stop)], pass);
                None
            }
            (None, Shape::Unnest) => {
                let then_leaves = matches!(self.old[otherwise].op, Op::Else { reached: false, .. });
                let (first, last, rest) =
                    if then_leaves { (begin, otherwise, otherwise) } else { (otherwise, end, begin) };
                let leaves = if then_leaves { condition } else { self.builder.alu(Alu::Not, [condition]) };
                self.open_if(begin, leaves);
                self.walk(first.next(), last, pass);
                self.builder.end();
                Some(rest)
            }
            (None, Shape::Flatten) => {
                self.flatten(begin, otherwise, condition, pass);
                Some(end)
            }
            (None, _) => {
                self.declare_phis(end);
                self.two_arms(begin, condition, [(begin, otherwise), (otherwise, end)], pass);
                self.read_phis(end);
                self.retire_phis(end);
                Some(end)
            }
        }
    }

    fn open_if(&mut self, old: Value, condition: Value) {
        let begin = self.builder.begin_if(condition);
        self.builder.hint(begin, self.old[old].hint);
    }

    /// Copies an `if` whose arms lie between these markers. Within each, the condition is a constant.
    fn two_arms(
        &mut self,
        begin: Value,
        condition: Value,
        [then, otherwise]: [(Value, Value); 2],
        pass: &mut dyn Pass,
    ) {
        let slot = self.old.args(begin)[0].index();
        let own = self.new[slot];
        self.open_if(begin, condition);
        self.new[slot] = self.builder.bool(true);
        self.arm(then.0, then.1, pass);
        self.builder.begin_else();
        self.new[slot] = if own == condition { self.builder.bool(false) } else { own };
        self.arm(otherwise.0, otherwise.1, pass);
        self.builder.end();
        self.new[slot] = own;
    }

    /// Copies what lies between two markers for all lanes, though only those in which `runs` holds would have run it.
    fn speculate(&mut self, first: Value, last: Value, runs: Value, pass: &mut dyn Pass) {
        let outer = self.predicate;
        self.predicate = Some(outer.map_or(runs, |outer| self.builder.alu(Alu::And, [outer, runs])));
        self.walk(first.next(), last, pass);
        self.predicate = outer;
    }

    fn flatten(&mut self, begin: Value, otherwise: Value, condition: Value, pass: &mut dyn Pass) {
        let (old, end) = (self.old, self.old.region_end(begin));
        let negated = self.builder.alu(Alu::Not, [condition]);
        self.speculate(begin, otherwise, condition, pass);
        self.speculate(otherwise, end, negated, pass);
        (self.builder.origin, self.builder.exact) = (old[begin].origin, false);
        for (phi, (a, b)) in old.phis(end).zip(old.args(otherwise).iter().zip(old.args(end))) {
            self.new[phi.index()] =
                self.builder.alu(Alu::Select, [condition, self.new[a.index()], self.new[b.index()]]);
        }
    }

    fn block_or_loop(&mut self, begin: Value, end: Value, pass: &mut dyn Pass) {
        self.declare_phis(end);
        match self.shape(begin) {
            Shape::Unroll { rounds, is_exact } => self.unroll(begin, rounds, is_exact, pass),
            _ if self.old.repeats(begin) => self.repeating_loop(begin, begin, self.old[begin].hint, pass),
            shape => {
                self.forward(begin, begin);
                self.in_block(shape == Shape::Same, begin, |rebuild| rebuild.arm(begin, end, pass));
            }
        }
        self.read_phis(end);
        self.retire_phis(end);
    }

    fn in_block(&mut self, has_breaks: bool, begin: Value, copy: impl FnOnce(&mut Self)) {
        if has_breaks {
            self.new[begin.index()] = self.builder.begin_block();
        }
        copy(self);
        if has_breaks {
            self.builder.end();
        }
    }

    fn unroll(&mut self, begin: Value, rounds: u16, is_exact: bool, pass: &mut dyn Pass) {
        let end = self.old.region_end(begin);
        self.in_block(!is_exact, begin, |rebuild| {
            let goes_on = (0..rounds).all(|round| {
                rebuild.forward(if round == 0 { begin } else { end }, begin);
                rebuild.walk(begin.next(), end, pass)
            });
            if goes_on {
                debug_assert!(!is_exact, "the exit's condition folds to a constant in every round");
                rebuild.repeating_loop(begin, end, Hint::Keep, pass);
            }
        });
    }

    /// The loop's phis start with the arguments of the edge `entry`.
    fn repeating_loop(&mut self, begin: Value, entry: Value, hint: Hint, pass: &mut dyn Pass) {
        let (old, end) = (self.old, self.old.region_end(begin));
        self.declare_phis(begin);
        self.follow_edge(entry);
        self.new[begin.index()] = self.builder.begin_loop();
        self.builder.hint(self.new[begin.index()], hint);
        self.read_phis(begin);
        old.phis(begin).for_each(|phi| self.builder.hint(self.new[phi.index()], old[phi].hint));
        if self.shape(begin) == Shape::Rotate {
            self.rotated_body(begin, end, pass);
        } else {
            self.arm(begin, end, pass);
        }
        self.builder.end();
        self.retire_phis(begin);
    }

    /// The code before the exit is copied twice, since the rest may use its values.
    fn rotated_body(&mut self, begin: Value, end: Value, pass: &mut dyn Pass) {
        let exit = (begin.0..end.0).map(Value).find(|&value| matches!(self.old[value].op, Op::If { .. }));
        let exit = exit.expect("a loop that is rotated has an exit");
        let rest = self.old.region_end(exit).next();
        self.walk(begin.next(), exit, pass);
        if self.walk(rest, end, pass) {
            self.follow_edge(end);
            self.read_phis(begin);
            self.walk(begin.next(), rest, pass);
        }
    }

    /// Copies what lies between two markers, and follows the edge at the second.
    fn arm(&mut self, first: Value, last: Value, pass: &mut dyn Pass) {
        if self.walk(first.next(), last, pass) {
            self.follow_edge(last);
        }
        self.builder.origin = self.old[last].origin;
    }

    /// Follows the only edge that now leads to a marker's phis. An edge that was not reached before lies behind a
    /// loop that has lost its exits, so any values will do.
    fn forward(&mut self, edge: Value, marker: Value) {
        let mut args = self.args(edge).into_iter();
        for phi in self.old.phis(marker) {
            self.new[phi.index()] = args.next().unwrap_or_else(|| self.builder.constant(self.old[phi].ty, 0));
        }
    }

    fn follow_edge(&mut self, edge: Value) {
        let Some(marker) = self.old.edge_destination(edge) else { return };
        for (phi, &arg) in self.old.phis(marker).zip(self.old.args(edge)) {
            self.builder.set(self.variables[phi.index()].expect("it is declared"), self.new[arg.index()]);
        }
    }

    fn declare_phis(&mut self, marker: Value) {
        for phi in self.old.phis(marker) {
            self.variables[phi.index()] = Some(self.builder.variable(self.old[phi].ty));
        }
    }

    fn read_phis(&mut self, marker: Value) {
        for phi in self.old.phis(marker) {
            self.new[phi.index()] = self.builder.get(self.variables[phi.index()].expect("it is declared"));
        }
    }

    fn retire_phis(&mut self, marker: Value) {
        for variable in self.old.phis(marker).filter_map(|phi| self.variables[phi.index()]) {
            self.builder.retire(variable);
        }
    }
}
