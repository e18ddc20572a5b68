//! Makes expressions of a given type and spread from the variables in scope.

use super::environment::{ROW, Spread};
use super::operations::{Operation, integer, sized};
use super::tree::{Expr, Part, Place, Shape, Storage, Variable, VariableId};
use super::types::Type;
use super::{Access, Generator, Visible, pick};

/// Larger variables are sampled for a checksum, not read whole.
const CHECKSUM_CELLS: u32 = 8;
/// A checksum mixes this many words at a time, so that the nesting stays shallow.
const CHECKSUM_RUN: usize = 16;

impl Generator {
    /// An expression that varies no more than `spread`.
    pub(super) fn expression(&mut self, ty: Type, spread: Spread, depth: u32) -> Expr {
        let literal_chance = match ty {
            Type::QuadLane => 100,
            Type::Shift | Type::Divisor => 65,
            Type::Small => 30,
            Type::Bool => 1,
            _ if depth == 0 => 22,
            _ => 6,
        };
        if self.chance(literal_chance) {
            return self.literal(ty);
        }
        if (depth == 0 || self.chance(15))
            && let Some(read) = self.read(ty, spread)
        {
            return read;
        }
        // With no depth left, only conversions from `uint` go on, and there is always a `uint` to read.
        let ends = |operation: &Operation| operation.operands.iter().all(|&operand| operand == Type::Uint);
        match self.operation(|operation| operation.result == ty && (depth > 0 || ends(operation))) {
            Some(operation) => self.apply(operation, spread, depth.saturating_sub(1)),
            None => self.literal(ty),
        }
    }

    pub(super) fn apply(&mut self, operation: &'static Operation, spread: Spread, depth: u32) -> Expr {
        let mut make =
            || -> Vec<_> { operation.operands.iter().map(|&ty| self.expression(ty, spread, depth)).collect() };
        // A few operations on literals alone test folding. More would make most branches constant.
        let varies = |operands: &Vec<Expr>| operands.iter().any(|operand| !matches!(operand, Expr::Literal(..)));
        Expr::Apply(operation, Some(make()).filter(varies).unwrap_or_else(make))
    }

    pub(super) fn literal(&mut self, ty: Type) -> Expr {
        Expr::Literal(ty, ty.random(&mut self.rng))
    }

    /// A weighted choice among the operations that pass the test.
    pub(super) fn operation(&mut self, test: impl Fn(&Operation) -> bool) -> Option<&'static Operation> {
        let mut candidates = self.operations.iter().copied().filter(|operation| test(operation));
        let total: u32 = candidates.clone().map(|operation| operation.weight).sum();
        let (ticket, mut sold) = (self.rng.u32(..total.max(1)), 0);
        candidates.find(|operation| {
            sold += operation.weight;
            ticket < sold
        })
    }

    fn read(&mut self, ty: Type, spread: Spread) -> Option<Expr> {
        let preferred = if self.chance(75) {
            Access::Local
        } else {
            pick(&mut self.rng, &[Access::Source, Access::ReadOnly, Access::Global])
        };
        let fits = |visible: &Visible, variable: &Variable| variable.ty == ty && visible.spread <= spread;
        let visible = self
            .find(|visible, variable| fits(visible, variable) && visible.access == preferred)
            .or_else(|| self.find(fits))?;
        Some(Expr::Read(self.place(visible.id, spread)))
    }

    /// Any cell of a variable, at a fixed index or a computed one.
    pub(super) fn place(&mut self, variable: VariableId, spread: Spread) -> Place {
        let Variable { shape, storage, .. } = self.program.variables[variable];
        let part = pick(&mut self.rng, &shape.parts());
        let computed_chance = if matches!(shape, Shape::Vector(_)) { 8 } else { 55 };
        if part.count > 1 && !matches!(storage, Storage::Pushed(_)) && self.chance(computed_chance) {
            let index = self.find(|visible, variable| {
                variable.ty == Type::Uint && variable.shape == Shape::Scalar && visible.spread <= spread
            });
            if let Some(index) = index {
                return Place { variable, part, index: Box::new(Expr::Read(Place::scalar(index.id))) };
            }
        }
        Place::fixed(variable, part, self.rng.u32(..part.count))
    }

    /// A `uint` from outside the program that is sure to have this spread.
    pub(super) fn seed_value(&mut self, spread: Spread) -> Expr {
        let source = self.find(|visible, variable| {
            let is_divergent = visible.spread == Spread::Divergent && variable.name != ROW;
            visible.access == Access::Source
                && if spread == Spread::Divergent { is_divergent } else { visible.spread == Spread::Uniform }
        });
        let source = source.expect("every stage has uniform and divergent sources").id;
        let read = Expr::Read(self.place(source, Spread::Uniform));
        self.scrambled(read)
    }

    /// A cheap function of a `uint` that loses none of its bits.
    pub(super) fn scrambled(&mut self, value: Expr) -> Expr {
        let [factor, mask] =
            [self.rng.u32(..) | 1, self.rng.u32(..)].map(|word| Expr::Literal(Type::Uint, word.into()));
        Expr::Apply(integer::SCRAMBLE, vec![value, factor, mask])
    }

    /// A `uint` that depends on the variables in scope from `first` on, the latest first.
    pub(super) fn checksum(&mut self, first: usize) -> Expr {
        let mut places = Vec::new();
        for index in (first..self.scope.len()).rev() {
            let id = self.scope[index].id;
            let shape = self.program.variables[id].shape;
            if shape.cells() > CHECKSUM_CELLS {
                places.extend([self.place(id, Spread::Divergent), self.place(id, Spread::Divergent)]);
            } else {
                let cells = |part: Part| (0..part.count).map(move |index| Place::fixed(id, part, index));
                places.extend(shape.parts().into_iter().flat_map(cells));
            }
        }
        let words: Vec<Expr> = places.into_iter().map(|place| self.observed(Expr::Read(place))).collect();
        let runs = words.chunks(CHECKSUM_RUN).filter_map(|run| run.iter().cloned().reduce(mixed));
        runs.reduce(mixed).unwrap_or(Expr::Literal(Type::Uint, 0))
    }

    /// A value of any variable's type as a `uint`.
    pub(super) fn observed(&self, value: Expr) -> Expr {
        let ty = value.ty(&self.program.variables);
        match integer::OBSERVERS.iter().chain(sized::OBSERVERS).find(|observer| observer.operands == [ty]) {
            Some(observer) => Expr::Apply(observer, vec![value]),
            None => value,
        }
    }
}

pub(super) fn mixed(checksum: Expr, value: Expr) -> Expr {
    Expr::Apply(integer::MIX, vec![checksum, value])
}
