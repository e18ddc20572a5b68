//! Which values differ between the lanes of a wave, and which regions only some of its lanes run.
//!
//! - An `If` is masked if its condition is divergent.
//! - A `Break` is divergent if a region strictly between it and its target is masked.
//! - A `Block` or `Loop` is masked if a break aimed at it is divergent.
//! - A phi is divergent if an incoming value is, or if it follows the end of a masked region. Values leave a loop only
//!   through such phis, so this covers lanes that leave in different rounds.
//!
//! One walk records what depends on what; each fact then travels along each dependency at most once.

use crate::{Body, BuiltIn, Launch, Op, Scan, Space, Subgroup, Value};

pub struct Divergence {
    /// For the marker that opens a region, whether it is masked.
    divergent: Vec<bool>,
}

impl Divergence {
    pub fn analyse(body: &Body) -> Self {
        let mut spread = Spread::new(body.len());
        let mut open: Vec<Value> = Vec::new();
        for value in body.values() {
            match body[value].op {
                Op::If { .. } => {
                    spread.depend(value, body.args(value)[0]);
                    open.push(value);
                }
                Op::Block { .. } | Op::Loop { .. } => open.push(value),
                Op::Else { .. } => {}
                Op::End { begin, .. } => {
                    open.pop();
                    body.phis(value).for_each(|phi| spread.depend(phi, begin));
                }
                Op::Break { target } => {
                    spread.depend(target, value);
                    for &between in open.iter().rev().take_while(|&&region| region != target) {
                        spread.depend(value, between);
                    }
                }
                Op::Phi { .. } => continue,
                op if is_source(op) => spread.mark(value),
                op => followed_args(op, body.args(value)).iter().for_each(|&arg| spread.depend(value, arg)),
            }
            if let Some(marker) = body.edge_destination(value) {
                body.phis(marker).zip(body.args(value)).for_each(|(phi, &arg)| spread.depend(phi, arg));
            }
        }
        Divergence { divergent: spread.divergent }
    }

    /// For a `Break`, whether only some of the lanes in its target take it.
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent[value.index()]
    }

    /// `region` is the `If`, `Block` or `Loop` marker.
    pub fn is_masked(&self, region: Value) -> bool {
        self.divergent[region.index()]
    }
}

/// Whether the result is divergent whatever the arguments are.
fn is_source(op: Op) -> bool {
    match op {
        Op::BuiltIn(built_in) => !matches!(
            built_in,
            BuiltIn::BaseVertex
                | BuiltIn::BaseInstance
                | BuiltIn::DrawIndex
                | BuiltIn::ViewIndex
                | BuiltIn::PatchVertices
                | BuiltIn::SamplePosition(_)
                | BuiltIn::WorkgroupId(_)
                | BuiltIn::WorkgroupCount(_)
                | BuiltIn::SubgroupId
                | BuiltIn::SubgroupSize
        ),
        Op::Load(access) => matches!(access.space, Space::Scratch | Space::Local(_) | Space::Vertex),
        Op::Image(image) => image.has_implicit_derivatives() || matches!(image.action, crate::ImageAction::Atomic(_)),
        Op::Subgroup(Subgroup::Scan(_, scan)) => scan != Scan::Reduce,
        Op::Attribute { .. }
        | Op::Interpolate { .. }
        | Op::VertexValue { .. }
        | Op::StageInput { .. }
        | Op::LoadOutput { .. }
        | Op::Atomic(..)
        | Op::Derivative { .. }
        | Op::IsHelper
        | Op::Subgroup(Subgroup::CountBelow)
        | Op::Launch(
            Launch::Vgpr(_)
            | Launch::Fetch { .. }
            | Launch::LanesBelow
            | Launch::CountFeedback { .. }
            | Launch::AddInOrder,
        ) => true,
        _ => false,
    }
}

/// The arguments that make the result divergent if they are.
fn followed_args(op: Op, args: &[Value]) -> &[Value] {
    match op {
        Op::Subgroup(Subgroup::Shuffle | Subgroup::ShuffleXor(_) | Subgroup::QuadPermute(_)) => &args[..1],
        Op::Subgroup(_) | Op::Descriptor { non_uniform: false, .. } => &[],
        _ => args,
    }
}

const NO_LINK: u32 = u32::MAX;

struct Spread {
    divergent: Vec<bool>,
    /// For each value that is uniform so far, a chain through `links` of the values that depend on it.
    first_link: Vec<u32>,
    links: Vec<(Value, u32)>,
    work: Vec<Value>,
}

impl Spread {
    fn new(len: usize) -> Self {
        let links = Vec::with_capacity(len);
        Spread { divergent: vec![false; len], first_link: vec![NO_LINK; len], links, work: Vec::new() }
    }

    fn depend(&mut self, value: Value, on: Value) {
        if self.divergent[on.index()] {
            self.mark(value);
        } else if !self.divergent[value.index()] {
            let next = std::mem::replace(&mut self.first_link[on.index()], self.links.len() as u32);
            self.links.push((value, next));
        }
    }

    fn mark(&mut self, value: Value) {
        let mut next = Some(value);
        while let Some(value) = next {
            self.divergent[value.index()] = true;
            let mut link = std::mem::replace(&mut self.first_link[value.index()], NO_LINK);
            while let Some(&(dependant, following)) = self.links.get(link as usize) {
                self.work.push(dependant);
                link = following;
            }
            next = self.work.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::testing::Program;

    /// The definition, applied until nothing changes.
    fn by_definition(body: &Body) -> Vec<bool> {
        let mut known = vec![false; body.len()];
        let opens = |value: Value| matches!(body[value].op, Op::If { .. } | Op::Block { .. } | Op::Loop { .. });
        loop {
            let is = |value: Value| known[value.index()];
            let next = body.values().map(|value| match body[value].op {
                Op::Block { .. } | Op::Loop { .. } => {
                    body.values().any(|other| body[other].op == Op::Break { target: value } && is(other))
                }
                Op::Break { target } => {
                    (target.0 + 1..value.0).map(Value).any(|at| opens(at) && body.region_end(at) > value && is(at))
                }
                Op::Phi { after } => {
                    let mut edges = body.values().filter(|&edge| body.edge_destination(edge) == Some(after));
                    edges.any(|edge| is(body.args(edge)[value.index() - after.index() - 1]))
                        || matches!(body[after].op, Op::End { begin, .. } if is(begin))
                }
                Op::Else { .. } | Op::End { .. } => false,
                op => is_source(op) || body.args(value).iter().any(|&arg| is(arg)),
            });
            let next: Vec<bool> = next.collect();
            if next == known {
                return known;
            }
            known = next;
        }
    }

    #[test]
    fn the_analysis_meets_its_definition() {
        for seed in 0..300 {
            let mut body = Program::generate(&mut Rng::with_seed(seed)).build().body;
            for value in body.values() {
                if let Op::Launch(Launch::Vgpr(register @ 1..)) = body[value].op {
                    body.set_op(value, Op::Launch(Launch::Sgpr(register)));
                }
            }
            assert_eq!(Divergence::analyse(&body).divergent, by_definition(&body), "seed {seed}\n{body}");
        }
    }
}
