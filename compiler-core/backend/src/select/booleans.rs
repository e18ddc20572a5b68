//! Lane masks, and SCC for the uniform conditions of branches and scalar selects.
//!
//! SCC is never kept: whatever reads it repeats the comparison just before.

use wavescope_ir::{Alu, Op, Value};
use wavescope_isa::Opcode::{self, *};
use wavescope_source::Diagnostic;

use super::Selector;
use super::instructions::EXEC;
use super::legalise::Sources;
use super::patterns::{self, Cover};
use crate::mir::{File, Operand, Order};

/// An instruction that sets SCC, with its sources ready.
pub struct Test {
    opcode: Opcode,
    sources: Sources,
    /// SCC is set if the condition is false.
    pub is_negated: bool,
}

impl Selector<'_> {
    pub(super) fn boolean(&mut self, value: Value, alu: Alu) -> Result<(), Diagnostic> {
        let args = self.body.args(value);
        let negated = |arg: Value| match self.covers[arg.index()] {
            Cover::Other => self.body.matches(arg, Alu::Not).map(|[inner]| self.get(inner)),
            _ => None,
        };
        let mask = match alu {
            _ if self.scalar_condition(value).is_some() => {
                let opcode = self.mask_opcode(s_cselect_b64);
                self.scalar_select(value, opcode, [self.all_lanes(), Operand::Constant(0)])
            }
            Alu::Not => match (self.body[args[0]].op, self.body.args(args[0])) {
                (Op::Alu(Alu::And), &[a, b]) => self.new_mask(s_nand_b64, &[self.get(a), self.get(b)]),
                (Op::Alu(Alu::Or), &[a, b]) => self.new_mask(s_nor_b64, &[self.get(a), self.get(b)]),
                _ => self.new_mask(s_not_b64, &[self.get(args[0])]),
            },
            Alu::Xor => self.new_mask(s_xor_b64, &[self.get(args[0]), self.get(args[1])]),
            Alu::And | Alu::Or => {
                let [plain, negating] = if alu == Alu::And { [s_and_b64, s_andn2_b64] } else { [s_or_b64, s_orn2_b64] };
                match (negated(args[0]), negated(args[1])) {
                    (_, Some(second)) => self.new_mask(negating, &[self.get(args[0]), second]),
                    (Some(first), _) => self.new_mask(negating, &[self.get(args[1]), first]),
                    _ => self.new_mask(plain, &[self.get(args[0]), self.get(args[1])]),
                }
            }
            Alu::Select => {
                let yes = self.new_mask(s_and_b64, &[self.get(args[1]), self.get(args[0])]);
                let no = self.new_mask(s_andn2_b64, &[self.get(args[2]), self.get(args[0])]);
                self.new_mask(s_or_b64, &[yes, no])
            }
            _ => return Err(self.unsupported(format_args!("the comparison {alu:?} of {:?}", self.body[args[0]].ty))),
        };
        self.settle(value, &[mask]);
        Ok(())
    }

    /// The scalar comparison that a condition is, or is the negation of.
    fn scalar_condition(&self, condition: Value) -> Option<(Opcode, Value, bool)> {
        let negated = self.body.matches(condition, Alu::Not);
        let comparison = negated.map_or(condition, |[inner]| inner);
        let Op::Alu(alu) = self.body[comparison].op else { return None };
        let opcode = patterns::scalar_comparison(self.body, self.banks, self.config, alu, self.body.args(comparison))?;
        Some((opcode, comparison, negated.is_some()))
    }

    /// Prepares to test a uniform condition.
    pub(super) fn test(&mut self, condition: Value) -> Test {
        let Some((opcode, comparison, is_negated)) = self.scalar_condition(condition) else {
            let opcode = self.mask_opcode(s_and_b64);
            return Test { opcode, sources: [self.get(condition), EXEC].into_iter().collect(), is_negated: false };
        };
        let args = self.body.args(comparison);
        // A bitwise and says by itself whether it is zero.
        let is_zero_test = opcode == s_cmp_eq_u32 && self.body.constant(args[1]) == Some(0);
        let bits = self.body.matches::<2>(args[0], Alu::And).filter(|_| is_zero_test);
        if let Some(bits) = bits.filter(|bits| bits.iter().all(|&arg| self.get(arg) != Operand::Off)) {
            let sources = self.scalar_sources(s_and_b32, &bits.map(|arg| self.get(arg)));
            return Test { opcode: s_and_b32, sources, is_negated: !is_negated };
        }
        let sources = [self.whole(args[0]), self.whole(args[1])];
        Test { opcode, sources: self.scalar_sources(opcode, &sources), is_negated }
    }

    pub(super) fn emit_test(&mut self, test: &Test) {
        let result = test.opcode.results().first().map(|ty| ty.dwords(self.config.wave_size));
        let result = result.map(|dwords| self.fresh(File::Scalar, dwords.into()));
        self.emit(test.opcode, result.as_slice(), &test.sources).order = Order::Fence;
    }

    /// `choices[0]` if a uniform condition holds, otherwise `choices[1]`.
    pub(super) fn scalar_select(&mut self, condition: Value, opcode: Opcode, mut choices: [Operand; 2]) -> Operand {
        let test = self.test(condition);
        if test.is_negated {
            choices.reverse();
        }
        let choices = self.scalar_sources(opcode, &choices);
        let result = self.fresh(File::Scalar, opcode.results()[0].dwords(self.config.wave_size).into());
        self.bundle(Order::Free, |this| {
            this.emit_test(&test);
            this.emit(opcode, &[result], &choices);
        });
        result
    }
}
