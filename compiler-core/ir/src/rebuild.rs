//! Copies a body through the builder, letting a pass replace instructions on the way.
//!
//! Phis become the builder's variables, so a pass may drop, repeat or add regions without minding them.

use smallvec::SmallVec;

use crate::{Body, Builder, Op, Value, Variable};

pub trait Pass {
    /// Builds the replacement of an instruction that is not a region marker, or returns `None` to have it copied.
    /// If the instruction has no result, any value will do.
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value>;
}

pub struct Rebuild<'a> {
    pub old: &'a Body,
    pub builder: Builder,
    /// The new counterpart of each old value and of each old region's first marker.
    new: Vec<Value>,
    variables: Vec<Option<Variable>>,
}

impl<'a> Rebuild<'a> {
    pub fn new(old: &'a Body) -> Self {
        let builder = Builder::new(old.len() + old.len() / 2);
        Rebuild { old, builder, new: vec![Value(u32::MAX); old.len()], variables: vec![None; old.len()] }
    }

    /// The new counterpart of an old value.
    pub fn value(&mut self, old: Value) -> Value {
        match self.old[old].op {
            // It may lie in an arm that was dropped.
            Op::Const(bits) => self.builder.constant(self.old[old].ty, bits),
            _ => self.new[old.index()],
        }
    }

    /// The new counterparts of an old instruction's arguments.
    pub fn args(&mut self, old: Value) -> SmallVec<[Value; 8]> {
        self.old.args(old).iter().map(|&arg| self.value(arg)).collect()
    }

    /// Copies the whole body.
    pub fn run(&mut self, pass: &mut dyn Pass) {
        self.range(Value(0), self.old.end(), pass);
    }

    fn range(&mut self, mut at: Value, end: Value, pass: &mut dyn Pass) {
        while at < end && self.builder.is_reachable() {
            let inst = self.old[at];
            (self.builder.origin, self.builder.exact) = (inst.origin, inst.exact);
            match inst.op {
                Op::Const(_) => {}
                Op::If { .. } | Op::Block { .. } | Op::Loop { .. } => at = self.region(at, pass),
                Op::Phi { .. } => {
                    let variable = self.variables[at.index()].expect("its region has been entered");
                    self.new[at.index()] = self.builder.get(variable);
                }
                Op::Break { target } => {
                    self.follow_edge(at);
                    self.builder.break_to(self.new[target.index()]);
                }
                op => {
                    self.new[at.index()] = pass.rewrite(self, at).unwrap_or_else(|| {
                        let args = self.args(at);
                        self.builder.emit(op, inst.ty, &args)
                    });
                }
            }
            at = at.next();
        }
    }

    /// Copies a region and reads its results. Returns the last old instruction that this covers.
    fn region(&mut self, begin: Value, pass: &mut dyn Pass) -> Value {
        let old = self.old;
        let end = old.region_end(begin);
        let is_loop = matches!(old[begin].op, Op::Loop { .. });
        let phis = || old.phis(end).chain(old.phis(begin).filter(move |_| is_loop));
        for phi in phis() {
            self.variables[phi.index()] = Some(self.builder.variable(old[phi].ty));
        }
        match old[begin].op {
            Op::If { otherwise } => self.branch(begin, otherwise, end, pass),
            _ => {
                self.follow_edge(begin);
                self.new[begin.index()] = if is_loop { self.builder.begin_loop() } else { self.builder.begin_block() };
                self.arm(begin, end, pass);
                self.builder.end();
            }
        }
        let last = old.phis(end).last().unwrap_or(end);
        self.range(end.next(), last.next(), pass);
        for variable in phis().filter_map(|phi| self.variables[phi.index()]) {
            self.builder.retire(variable);
        }
        last
    }

    fn branch(&mut self, begin: Value, otherwise: Value, end: Value, pass: &mut dyn Pass) {
        let condition = self.value(self.old.args(begin)[0]);
        match self.builder.body().constant(condition) {
            Some(0) => self.arm(otherwise, end, pass),
            Some(_) => self.arm(begin, otherwise, pass),
            None => {
                self.builder.begin_if(condition);
                self.arm(begin, otherwise, pass);
                self.builder.begin_else();
                self.arm(otherwise, end, pass);
                self.builder.end();
            }
        }
    }

    /// Copies what lies between two markers, and follows the edge at the second.
    fn arm(&mut self, first: Value, last: Value, pass: &mut dyn Pass) {
        self.range(first.next(), last, pass);
        self.builder.origin = self.old[last].origin;
        if self.builder.is_reachable() {
            self.follow_edge(last);
        }
    }

    fn follow_edge(&mut self, edge: Value) {
        let old = self.old;
        let Some(marker) = old.edge_destination(edge) else { return };
        for (phi, &arg) in old.phis(marker).zip(old.args(edge)) {
            let value = self.value(arg);
            self.builder.set(self.variables[phi.index()].expect("its region has been entered"), value);
        }
    }
}
