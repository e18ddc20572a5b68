//! Opens and closes regions, and makes the phis for the variables that they change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::variables::{Assignment, Variable};
use crate::{Hint, Op, Type, Value};

pub(super) struct Region {
    begin: Value,
    outer_scope: u32,
    pub log_len: usize,
    /// The edges that lead to its end.
    edges: Vec<Edge>,
    /// The outermost target of the breaks inside it so far, or `LATER`.
    farthest_break: Value,
}

struct Edge {
    from: Value,
    /// The variables set on the way here since the region began. Of two entries for one variable, the later holds.
    changes: Vec<(Variable, Assignment)>,
}

/// Stands for a marker that has not been made yet.
const LATER: Value = Value(u32::MAX);

impl Builder {
    /// False after a break, and after a region that is only left by breaks beyond it. Unreachable code must not be built:
    /// only [`begin_else`](Self::begin_else) and [`end`](Self::end) may follow.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// How many regions are open.
    pub fn depth(&self) -> usize {
        self.regions.len()
    }

    /// Each edge out of a region carries each variable that the region changes. This bounds how many such pairs there
    /// have been and are due, so that a front end can refuse code that would take too long.
    pub fn merge_work(&self) -> usize {
        self.merged.saturating_add(self.open_edges.saturating_mul(self.variables.log_len()))
    }

    pub fn begin_if(&mut self, condition: Value) -> Value {
        self.begin(Op::If { otherwise: LATER }, &[condition])
    }

    /// Optional: an `if` that ends without one gets an empty second arm.
    pub fn begin_else(&mut self) {
        let marker = self.push(Op::Else { end: LATER, reached: self.reachable }, Type::Void, &[]);
        let innermost = self.regions.len() - 1;
        self.add_edge(innermost, marker);
        let Region { begin, log_len, .. } = self.regions[innermost];
        self.body.set_op(begin, Op::If { otherwise: marker });
        self.variables.undo_to(log_len);
        self.scope_is_open[self.scope as usize] = false;
        self.open_scope();
        self.reachable = true;
    }

    pub fn begin_block(&mut self) -> Value {
        self.begin(Op::Block { end: LATER }, &[])
    }

    pub fn begin_loop(&mut self) -> Value {
        let begin = self.begin(Op::Loop { end: LATER }, &[]);
        self.variables.open_loop(begin);
        // Stores further down the loop come before its loads too.
        self.memory.clear();
        begin
    }

    /// Passes on the source's wish for the `if` or loop that began at `begin`.
    pub fn hint(&mut self, begin: Value, hint: Hint) {
        self.body.set_hint(begin, hint);
    }

    /// Notes that a value indexes an array of this length. If it is a loop's counter, that bounds the likely trips.
    pub fn hint_index(&mut self, index: Value, length: u32) {
        if let (Op::Phi { .. }, Ok(last)) = (self.body[index].op, u8::try_from(length.wrapping_sub(1)))
            && !matches!(self.body[index].hint, Hint::Index { last: known } if known < last)
        {
            self.body.set_hint(index, Hint::Index { last });
        }
    }

    /// Leaves the open block or loop that began at `target`.
    pub fn break_to(&mut self, target: Value) {
        debug_assert!(self.reachable);
        let marker = self.push(Op::Break { target }, Type::Void, &[]);
        let index = self.regions.iter().rposition(|region| region.begin == target).expect("the target is open");
        self.add_edge(index, marker);
        self.note_break(target);
        self.reachable = false;
    }

    pub fn break_if(&mut self, condition: Value, target: Value) {
        self.begin_if(condition);
        self.break_to(target);
        self.end();
    }

    /// Closes the innermost region.
    pub fn end(&mut self) {
        let innermost = self.regions.len() - 1;
        let begin = self.regions[innermost].begin;
        if self.body[begin].op == (Op::If { otherwise: LATER }) {
            self.begin_else();
        }
        let end = self.push(Op::End { begin, reached: self.reachable }, Type::Void, &[]);
        match self.body[begin].op {
            Op::If { otherwise } => {
                let reached = matches!(self.body[otherwise].op, Op::Else { reached: true, .. });
                self.body.set_op(otherwise, Op::Else { end, reached });
                self.add_edge(innermost, end);
            }
            Op::Block { .. } => {
                self.body.set_op(begin, Op::Block { end });
                self.add_edge(innermost, end);
            }
            _ => {
                self.body.set_op(begin, Op::Loop { end });
                self.close_loop(end);
            }
        }
        let region = self.regions.pop().expect("a region is open");
        self.variables.undo_to(region.log_len);
        self.scope_is_open[self.scope as usize] = false;
        self.scope = region.outer_scope;
        self.reachable = !region.edges.is_empty() || region.farthest_break > begin;
        self.note_break(region.farthest_break);
        self.open_edges -= region.edges.len();
        self.merged += region.edges.iter().map(|edge| edge.changes.len()).sum::<usize>();
        self.merge(&region, end);
    }

    fn begin(&mut self, op: Op, args: &[Value]) -> Value {
        debug_assert!(self.reachable);
        let begin = self.push(op, Type::Void, args);
        let log_len = self.variables.log_len();
        self.regions.push(Region { begin, outer_scope: self.scope, log_len, edges: Vec::new(), farthest_break: LATER });
        self.open_scope();
        begin
    }

    fn note_break(&mut self, target: Value) {
        if let Some(innermost) = self.regions.last_mut() {
            innermost.farthest_break = innermost.farthest_break.min(target);
        }
    }

    fn open_scope(&mut self) {
        self.scope = self.scope_is_open.len() as u32;
        self.scope_is_open.push(true);
    }

    fn add_edge(&mut self, region: usize, from: Value) {
        if self.reachable {
            self.open_edges += 1;
            let region = &mut self.regions[region];
            region.edges.push(Edge { from, changes: self.variables.changes_since(region.log_len) });
        }
    }

    /// Completes the phis at the head of the innermost loop.
    fn close_loop(&mut self, end: Value) {
        let Region { begin, log_len, .. } = self.regions[self.regions.len() - 1];
        let written = if self.reachable { self.variables.changes_since(log_len) } else { Vec::new() };
        self.variables.undo_to(log_len);
        let at_head: Vec<Value> = written.iter().map(|&(variable, _)| self.get(variable)).collect();

        // A break that comes before a variable's assignment sees what the previous round assigned.
        let loop_depth = self.variables.loops.len() as u32;
        let edges = self.regions.iter_mut().map(|region| region.edges.iter_mut().rev().take_while(|e| e.from > begin));
        for edge in edges.flatten() {
            let inside = edge.changes.iter().filter(|(_, assignment)| assignment.loop_depth >= loop_depth);
            let inside: FxHashSet<Variable> = inside.map(|&(variable, _)| variable).collect();
            for (&(variable, mut assignment), &phi) in written.iter().zip(&at_head) {
                if !inside.contains(&variable) {
                    assignment.value = Some(phi);
                    edge.changes.push((variable, assignment));
                }
            }
        }

        let carried = self.variables.loops.pop().expect("a loop is open");
        self.body.set_args(begin, carried.initial);
        if self.reachable {
            let next: FxHashMap<Variable, Option<Value>> = written.iter().map(|(v, last)| (*v, last.value)).collect();
            let next = carried.phis.iter().map(|(variable, phi)| next.get(variable).copied().flatten().unwrap_or(*phi));
            self.body.set_args(end, next);
        }
    }

    /// Gives each variable that the region changed its value after the region.
    fn merge(&mut self, region: &Region, end: Value) {
        let edge_count = region.edges.len();
        let mut row_of = FxHashMap::default();
        let mut variables = Vec::new();
        let mut table: Vec<Option<Value>> = Vec::new();
        for (column, edge) in region.edges.iter().enumerate() {
            for &(variable, assignment) in &edge.changes {
                if self.variables.ty(variable) == Type::Void {
                    continue;
                }
                let row = *row_of.entry(variable).or_insert_with(|| {
                    variables.push(variable);
                    table.resize(table.len() + edge_count, None);
                    variables.len() - 1
                });
                table[row * edge_count + column] = assignment.value;
            }
        }

        let mut phi_rows = Vec::new();
        for (row, &variable) in variables.iter().enumerate() {
            let incoming = &mut table[row * edge_count..][..edge_count];
            for value in incoming.iter_mut().filter(|value| value.is_none()) {
                *value = Some(self.get(variable));
            }
            let common = incoming[0].filter(|_| incoming.iter().all(|&value| value == incoming[0]));
            let value = common.filter(|&value| self.body.outlives(value, region.begin)).unwrap_or_else(|| {
                phi_rows.push(row);
                self.push(Op::Phi { after: end }, self.variables.ty(variable), &[])
            });
            self.set(variable, value);
        }
        for (column, edge) in region.edges.iter().enumerate() {
            self.body.set_args(edge.from, phi_rows.iter().filter_map(|row| table[row * edge_count + column]));
        }
    }
}
