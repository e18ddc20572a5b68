//! Turns what the builder made into a finished body: phis move behind their markers, a phi that can only have one
//! value gives way to it, and whatever has no effect goes, whole regions included.
//!
//! Liveness spreads from the effects: to arguments, to the enclosing region, from a phi to its edges, and from a
//! region to every break that aims at it. A loop with no effect is taken to end.

use smallvec::SmallVec;

use crate::{Body, Effect, Op, Value};

const NONE: Value = Value(u32::MAX);

pub(crate) fn compact(body: &Body) -> Body {
    let mut graph = Graph::new(body);
    graph.forward_trivial_phis();
    let live = graph.liveness();
    graph.copy(&live)
}

/// What the markers of one instruction are tied to.
#[derive(Clone, Default)]
struct Ties {
    /// For a `Loop` or `End`: its phis, and the edges that lead to them.
    phis: SmallVec<[Value; 4]>,
    edges: SmallVec<[Value; 4]>,
    /// For the marker that opens a region: the breaks that aim at it.
    breaks: SmallVec<[Value; 4]>,
}

struct Graph<'a> {
    body: &'a Body,
    /// The marker that opens the innermost region around each instruction.
    parent: Vec<Value>,
    /// For a marker, its index in `ties`; for a phi, its position among its marker's phis.
    slot: Vec<u32>,
    ties: Vec<Ties>,
    /// The value that stands in for each value.
    forward: Vec<Value>,
}

impl<'a> Graph<'a> {
    fn new(body: &'a Body) -> Self {
        let mut graph = Graph {
            body,
            parent: vec![NONE; body.len()],
            slot: vec![0; body.len()],
            ties: Vec::new(),
            forward: body.values().collect(),
        };
        let mut open = NONE;
        let mut edges = Vec::new();
        for value in body.values() {
            graph.parent[value.index()] = open;
            match body[value].op {
                Op::If { .. } | Op::Block { .. } | Op::Loop { .. } => {
                    graph.add_ties(value);
                    open = value;
                }
                Op::End { begin, .. } => {
                    graph.add_ties(value);
                    open = graph.parent[begin.index()];
                }
                Op::Phi { after } => {
                    graph.slot[value.index()] = graph.ties(after).phis.len() as u32;
                    graph.ties_mut(after).phis.push(value);
                    graph.parent[value.index()] = after;
                }
                Op::Break { target } => graph.ties_mut(target).breaks.push(value),
                Op::Else { .. } => {}
                _ => continue,
            }
            edges.extend(body.edge_destination(value).map(|destination| (value, destination)));
        }
        for (edge, destination) in edges {
            graph.ties_mut(destination).edges.push(edge);
        }
        graph
    }

    fn add_ties(&mut self, marker: Value) {
        self.slot[marker.index()] = self.ties.len() as u32;
        self.ties.push(Ties::default());
    }

    fn ties(&self, marker: Value) -> &Ties {
        &self.ties[self.slot[marker.index()] as usize]
    }

    fn ties_mut(&mut self, marker: Value) -> &mut Ties {
        &mut self.ties[self.slot[marker.index()] as usize]
    }

    fn resolve(&self, mut value: Value) -> Value {
        while self.forward[value.index()] != value {
            value = self.forward[value.index()];
        }
        value
    }

    fn incoming(&self, phi: Value, marker: Value) -> impl Iterator<Item = Value> {
        let position = self.slot[phi.index()] as usize;
        self.ties(marker).edges.iter().map(move |&edge| self.resolve(self.body.args(edge)[position]))
    }

    /// Settles each region's phis at its end, when those of the regions inside it are settled.
    fn forward_trivial_phis(&mut self) {
        for end in self.body.values() {
            let Op::End { begin, .. } = self.body[end].op else { continue };
            for marker in [begin, end] {
                for index in 0..self.ties(marker).phis.len() {
                    let phi = self.ties(marker).phis[index];
                    if let Some(value) = self.only_value(phi, marker).filter(|&value| self.body.outlives(value, begin))
                    {
                        self.forward[phi.index()] = value;
                    }
                }
            }
        }
    }

    fn only_value(&self, phi: Value, marker: Value) -> Option<Value> {
        let mut others = self.incoming(phi, marker).filter(|&value| value != phi);
        let first = others.next()?;
        others.all(|value| value == first).then_some(first)
    }

    fn liveness(&self) -> Vec<bool> {
        let body = self.body;
        let mut live = vec![false; body.len()];
        let mut work: Vec<Value> = body.values().filter(|&value| body[value].op.effect() == Effect::Writes).collect();
        while let Some(value) = work.pop() {
            if value == NONE || std::mem::replace(&mut live[value.index()], true) {
                continue;
            }
            match body[value].op {
                op if body.is_global(op, body.args(value)) => {
                    work.extend_from_slice(body.args(value));
                    continue;
                }
                Op::Phi { after } => {
                    work.extend(self.incoming(value, after));
                    work.extend_from_slice(&self.ties(after).edges);
                }
                Op::If { otherwise } => {
                    work.extend([self.resolve(body.args(value)[0]), otherwise, body.region_end(value)]);
                }
                Op::Block { end } | Op::Loop { end } => {
                    work.push(end);
                    work.extend_from_slice(&self.ties(value).breaks);
                }
                // An end that is never reached relies on the breaks before it, which a live target keeps.
                Op::Else { .. } | Op::End { .. } | Op::Break { .. } => {}
                _ => work.extend(body.args(value).iter().map(|&arg| self.resolve(arg))),
            }
            work.push(self.parent[value.index()]);
        }
        live
    }

    fn copy(&self, live: &[bool]) -> Body {
        let body = self.body;
        let mut order = Vec::with_capacity(body.len());
        let is_global = |value: Value| body.is_global(body[value].op, body.args(value));
        order.extend(body.values().filter(|&value| live[value.index()] && is_global(value)));
        for value in body.values().filter(|&value| live[value.index()] && !is_global(value)) {
            match body[value].op {
                Op::Phi { .. } => {}
                Op::Loop { .. } | Op::End { .. } => {
                    order.push(value);
                    order.extend(self.ties(value).phis.iter().filter(|phi| live[phi.index()]));
                }
                _ => order.push(value),
            }
        }
        let mut renamed = vec![NONE; body.len()];
        for (position, value) in order.iter().enumerate() {
            renamed[value.index()] = Value(position as u32);
        }
        let rename = |value: Value| renamed[self.resolve(value).index()];

        let mut compacted = Body::with_capacity(order.len());
        let mut args = Vec::new();
        for value in order {
            let inst = body[value];
            let is_forwarded = |&arg: &Value| self.forward[arg.index()] != arg;
            compacted.may_fold_further |=
                inst.op.effect() != Effect::Control && body.args(value).iter().any(is_forwarded);
            args.clear();
            match body.edge_destination(value) {
                Some(marker) => {
                    let edge_args = body.args(value).iter().zip(&self.ties(marker).phis);
                    args.extend(edge_args.filter(|(_, phi)| live[phi.index()]).map(|(&arg, _)| rename(arg)));
                }
                None => args.extend(body.args(value).iter().map(|&arg| rename(arg))),
            }
            let op = inst.op.with_markers(rename);
            let copy = compacted.push(op, inst.ty, inst.exact, inst.origin, &args);
            compacted.set_hint(copy, inst.hint);
        }
        compacted
    }
}
