//! Phis as copies on the edges that lead to them.

use smallvec::SmallVec;
use wavescope_ir::{Op, Type, Value};
use wavescope_isa::Opcode::*;

use super::Selector;
use crate::mir::{File, Kind, Operand, Order};

impl Selector<'_> {
    /// Whether lanes reach these phis at different times. The head of a loop they reach together.
    fn gathers_lanes(&self, marker: Value) -> bool {
        matches!(self.body[marker].op, Op::End { begin, .. } if self.divergence.is_masked(begin))
    }

    fn alias(&self, phi: Value) -> Option<Value> {
        let Op::Phi { after } = self.body[phi].op else { return None };
        self.banks.alias(phi, self.gathers_lanes(after))
    }

    /// Whether lanes that take this edge need a copy of any argument that `counts`. Lane masks start out false.
    pub(super) fn edge_has_copies(&self, edge: Value, counts: impl Fn(Value) -> bool) -> bool {
        let Some(marker) = self.body.edge_destination(edge) else { return false };
        self.body.phis(marker).zip(self.body.args(edge)).any(|(phi, &arg)| {
            let is_false = self.body[arg].ty == Type::Bool && self.body.constant(arg) == Some(0);
            self.alias(phi).is_none() && counts(arg) && !(is_false && self.gathers_lanes(marker))
        })
    }

    pub(super) fn prepare_phis(&mut self, marker: Value, gathers_lanes: bool) {
        for phi in self.body.phis(marker) {
            if self.alias(phi).is_none() {
                let place = self.define(phi);
                if gathers_lanes && self.body[phi].ty == Type::Bool {
                    self.copy(place, Operand::Constant(0));
                }
            }
        }
    }

    pub(super) fn phi(&mut self, phi: Value) {
        if let Some(value) = self.alias(phi) {
            self.places[phi.index()] = self.places[value.index()];
        }
    }

    /// Assigns the phis that an edge leads to, for these lanes.
    pub(super) fn take_edge(&mut self, edge: Value, lanes: Operand) {
        let Some(marker) = self.body.edge_destination(edge) else { return };
        let mut copies = SmallVec::<[(Operand, Operand); 8]>::new();
        for (phi, &arg) in self.body.phis(marker).zip(self.body.args(edge)) {
            if self.alias(phi).is_some() {
            } else if self.body[phi].ty == Type::Bool && self.gathers_lanes(marker) {
                self.accumulate(self.get(phi), self.get(arg), lanes);
            } else {
                copies.extend(self.parts(phi).into_iter().zip(self.parts(arg)).filter(|(to, from)| to != from));
            }
        }
        if marker < edge {
            self.rescue_carried_sources(&mut copies);
        }
        // Copies that free a register go first.
        copies.sort_by_key(|&(to, from)| self.is_in(to, File::Vector) != self.is_in(from, File::Vector));
        // If liveness had to find out which carried values matter, a chain of them would take a sweep for each.
        let order = if marker < edge { Order::Store } else { Order::Free };
        for (to, from) in copies {
            self.emit_kind(Kind::Copy, &[to], &[from]).order = order;
        }
    }

    /// A loop's phi may be the next value of another, so it is set aside before anything is assigned.
    fn rescue_carried_sources(&mut self, copies: &mut [(Operand, Operand)]) {
        let first_temp = |this: &Self, operand: Operand| this.program.temps(&operand).first().copied();
        let assigned = copies.iter().filter_map(|&(to, _)| first_temp(self, to));
        let assigned: rustc_hash::FxHashSet<usize> = assigned.map(|temp| temp.index()).collect();
        for (_, from) in copies {
            if let Some(temp) = first_temp(self, *from).filter(|temp| assigned.contains(&temp.index())) {
                let aside = self.fresh(temp.file(), self.program.temps(from).len());
                self.copy(aside, std::mem::replace(from, aside));
            }
        }
    }

    fn accumulate(&mut self, mask: Operand, value: Operand, lanes: Operand) {
        let lanes = match value {
            Operand::Constant(0) => return,
            Operand::Constant(_) => lanes,
            _ => self.new_mask(s_and_b64, &[value, lanes]),
        };
        self.emit_mask(s_or_b64, mask, &[mask, lanes]);
    }
}
