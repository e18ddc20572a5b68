//! Turns what the builder made into a finished body: constants and inputs come first, phis move behind their markers,
//! a phi that can only have one value gives way to it, and whatever has no effect goes, whole regions included.
//!
//! Liveness spreads from the effects: to arguments, to the enclosing region, from a phi to its edges, and from a
//! region to every break that aims at it. A loop with no effect is taken to end, unless it reads coherent memory:
//! it may be waiting for another wave.

use smallvec::SmallVec;

use crate::{AccessFlags, Body, Effect, Op, Value};

const NONE: Value = Value(u32::MAX);

pub(crate) fn compact(body: &Body) -> Body {
    let mut graph = Graph::new(body);
    graph.forward_trivial_phis();
    graph.find_live();
    graph.copy()
}

/// What a marker is tied to.
#[derive(Clone, Default)]
struct Ties {
    /// For a `Loop` or `End`: its phis, and the edges that lead to them.
    phis: SmallVec<[Value; 4]>,
    edges: SmallVec<[Value; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A constant or a plain input.
    Global,
    Plain,
    Control,
}

#[derive(Clone, Copy)]
struct Node {
    kind: Kind,
    is_live: bool,
    /// The marker that opens the innermost region around it, or that a phi follows.
    parent: Value,
    /// For a marker, its index in `ties`; for a phi, its position among its marker's phis.
    slot: u32,
    /// The value that stands in for it.
    forward: Value,
}

struct Graph<'a> {
    body: &'a Body,
    nodes: Vec<Node>,
    ties: Vec<Ties>,
    ends: Vec<Value>,
}

impl<'a> Graph<'a> {
    fn new(body: &'a Body) -> Self {
        let mut graph = Graph { body, nodes: Vec::with_capacity(body.len()), ties: Vec::new(), ends: Vec::new() };
        let mut open = NONE;
        let (mut edges, mut waits) = (Vec::new(), Vec::new());
        for value in body.values() {
            let op = &body[value].op;
            let effect = op.effect();
            let (kind, parent) = match effect {
                Effect::Control => (Kind::Control, open),
                Effect::Pure if body.is_global(*op, body.args(value)) => (Kind::Global, NONE),
                _ => (Kind::Plain, open),
            };
            graph.nodes.push(Node { kind, is_live: effect == Effect::Writes, parent, slot: 0, forward: value });
            if kind == Kind::Control {
                open = graph.tie(value, open);
                edges.extend(body.edge_destination(value).map(|destination| (value, destination)));
            } else if effect == Effect::Reads && op.access_flags().contains(AccessFlags::COHERENT) {
                waits.push(value);
            }
        }
        waits.into_iter().for_each(|load| graph.keep_loop_around(load));
        for (edge, destination) in edges {
            graph.ties_mut(destination).edges.push(edge);
        }
        graph
    }

    fn keep_loop_around(&mut self, value: Value) {
        let parent = |value: &Value| Some(self.nodes[value.index()].parent).filter(|&parent| parent != NONE);
        if let Some(begin) = std::iter::successors(parent(&value), parent).find(|&region| self.body.repeats(region)) {
            self.nodes[begin.index()].is_live = true;
        }
    }

    /// Takes in a marker or a phi, and returns the region that is open after it.
    fn tie(&mut self, value: Value, open: Value) -> Value {
        let op = self.body[value].op;
        if let Op::Loop { .. } | Op::End { .. } = op {
            self.nodes[value.index()].slot = self.ties.len() as u32;
            self.ties.push(Ties::default());
        }
        match op {
            Op::If { .. } | Op::Block { .. } | Op::Loop { .. } => value,
            Op::End { begin, .. } => {
                self.ends.push(value);
                self.nodes[begin.index()].parent
            }
            Op::Phi { after } => {
                let slot = self.ties(after).phis.len() as u32;
                self.ties_mut(after).phis.push(value);
                self.nodes[value.index()] = Node { parent: after, slot, ..self.nodes[value.index()] };
                open
            }
            _ => open,
        }
    }

    fn ties(&self, marker: Value) -> &Ties {
        &self.ties[self.nodes[marker.index()].slot as usize]
    }

    fn ties_mut(&mut self, marker: Value) -> &mut Ties {
        &mut self.ties[self.nodes[marker.index()].slot as usize]
    }

    fn resolve(&self, mut value: Value) -> Value {
        while self.nodes[value.index()].forward != value {
            value = self.nodes[value.index()].forward;
        }
        value
    }

    fn incoming(&self, phi: Value, marker: Value) -> impl Iterator<Item = Value> {
        let position = self.nodes[phi.index()].slot as usize;
        self.ties(marker).edges.iter().map(move |&edge| self.body.args(edge)[position])
    }

    /// Settles each region's phis at its end, when those of the regions inside it are settled.
    fn forward_trivial_phis(&mut self) {
        for end in std::mem::take(&mut self.ends) {
            let Op::End { begin, .. } = self.body[end].op else { continue };
            let head = matches!(self.body[begin].op, Op::Loop { .. }).then_some(begin);
            for marker in head.into_iter().chain([end]) {
                for index in 0..self.ties(marker).phis.len() {
                    let phi = self.ties(marker).phis[index];
                    let only = self.only_value(phi, marker).filter(|&value| self.body.outlives(value, begin));
                    self.nodes[phi.index()].forward = only.unwrap_or(phi);
                }
            }
        }
    }

    fn only_value(&self, phi: Value, marker: Value) -> Option<Value> {
        let mut others = self.incoming(phi, marker).map(|value| self.resolve(value)).filter(|&value| value != phi);
        let first = others.next()?;
        others.all(|value| value == first).then_some(first)
    }

    /// Most of what an instruction needs comes before it, so one sweep backwards finds it. The rest is revisited.
    fn find_live(&mut self) {
        let (mut needed, mut passed) = (Vec::new(), Vec::new());
        for cursor in self.body.values().rev() {
            let mut next = self.nodes[cursor.index()].is_live.then_some(cursor);
            while let Some(value) = next {
                let Node { kind, parent, .. } = self.nodes[value.index()];
                let mut args = self.body.args(value);
                if kind == Kind::Control {
                    self.list_needs(value, &mut needed);
                    args = &needed;
                }
                let mut keep = |graph: &mut Self, value: Value| {
                    if !std::mem::replace(&mut graph.nodes[value.index()].is_live, true) && value >= cursor {
                        passed.push(value);
                    }
                };
                for &arg in args {
                    let arg = self.resolve(arg);
                    keep(self, arg);
                }
                if parent != NONE {
                    keep(self, parent);
                }
                next = passed.pop();
            }
        }
    }

    /// What a marker or a phi keeps alive, apart from its parent.
    fn list_needs(&self, value: Value, needed: &mut Vec<Value>) {
        let body = self.body;
        needed.clear();
        match body[value].op {
            Op::Phi { after } => needed.extend(self.incoming(value, after)),
            Op::If { otherwise } => needed.extend([body.args(value)[0], otherwise, body.region_end(value)]),
            Op::Block { end } | Op::Loop { end } => needed.extend(self.ties(end).edges.iter().chain([&end])),
            _ => {}
        }
    }

    /// The live instructions in their new order.
    fn order(&self) -> Vec<Value> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut rest = Vec::with_capacity(self.nodes.len());
        for (node, value) in self.nodes.iter().zip(self.body.values()).filter(|(node, _)| node.is_live) {
            match node.kind {
                Kind::Global => order.push(value),
                Kind::Plain => rest.push(value),
                Kind::Control => match self.body[value].op {
                    Op::Phi { .. } => {}
                    Op::Loop { .. } | Op::End { .. } => {
                        rest.push(value);
                        rest.extend(self.ties(value).phis.iter().filter(|phi| self.nodes[phi.index()].is_live));
                    }
                    _ => rest.push(value),
                },
            }
        }
        order.append(&mut rest);
        order
    }

    fn copy(&self) -> Body {
        let (body, order) = (self.body, self.order());
        let mut renamed = vec![NONE; body.len()];
        for (position, value) in order.iter().enumerate() {
            renamed[value.index()] = Value(position as u32);
        }
        let rename = |value: Value| renamed[self.resolve(value).index()];
        let mut compacted = Body::with_capacity(order.len());
        let mut may_fold_further = false;
        for value in order {
            let (mut inst, args) = (body[value], body.args(value).iter().copied());
            if self.nodes[value.index()].kind != Kind::Control {
                // Only a value that has given way has no name of its own.
                may_fold_further |= args.clone().any(|arg| renamed[arg.index()] == NONE);
                compacted.push_copy(inst, args.map(rename));
                continue;
            }
            inst.op = inst.op.with_markers(rename);
            let phis = body.edge_destination(value).map_or(&[][..], |marker| &self.ties(marker).phis);
            let is_needed = |position: usize| phis.get(position).is_none_or(|phi| self.nodes[phi.index()].is_live);
            compacted.push_copy(inst, args.enumerate().filter(|&(at, _)| is_needed(at)).map(|(_, arg)| rename(arg)));
        }
        compacted.may_fold_further = may_fold_further;
        compacted
    }
}
