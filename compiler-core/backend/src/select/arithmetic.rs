//! Emits the arithmetic: what `patterns` covered, and the 64-bit operations that take an instruction for each half.

use wavescope_ir::{Alu, Type, Value};
use wavescope_isa::Modifiers;
use wavescope_isa::Opcode::*;
use wavescope_source::Diagnostic;

use super::form::{Form, Half, Source};
use super::legalise::Sources;
use super::patterns::Cover;
use super::values::CopyKey;
use super::{Selector, opcodes};
use crate::mir::{File, Operand, Order};

impl Selector<'_> {
    pub(super) fn single(&mut self, value: Value, form: &Form) {
        let (sources, result) = (self.sources_of(form), self.define(value));
        let dpp = form.quad_pattern.and_then(|pattern| self.quad_dpp(pattern).dpp);
        self.compute_into(form.opcode, result, &sources, Modifiers { dpp, ..form.modifiers() });
    }

    pub(super) fn sources_of(&mut self, form: &Form) -> Sources {
        let mut sources = Sources::new();
        for (index, &source) in form.sources.iter().enumerate() {
            let repeated = form.sources[..index].iter().position(|&earlier| earlier == source);
            sources.push(match (source, repeated) {
                (_, Some(earlier)) => sources[earlier],
                (Source::Value(source), _) => self.whole(source),
                (Source::Constant(bits), _) => Operand::Constant(bits.into()),
                (Source::Halves(halves), _) => self.packed(halves),
            });
        }
        sources
    }

    /// Two half floats in one register. A conversion is done again, straight into the high half.
    pub(super) fn packed(&mut self, halves @ [low, high]: [Half; 2]) -> Operand {
        if let Some(&temp) = self.copies.get(&CopyKey::Halves(halves)) {
            return Operand::Temp(temp);
        }
        let direct = match &self.covers[high.whole.index()] {
            Cover::Single(form) if !low.is_high => form.on_high_half(self.config),
            _ => None,
        };
        let temp = self.program.temp(File::Vector);
        if let Some(form) = direct {
            let sources = self.sources_of(&form);
            self.copy(Operand::Temp(temp), self.get(low.whole));
            self.update_vector(form.opcode, temp, sources, form.modifiers());
        } else {
            let opsel = u8::from(low.is_high) | u8::from(high.is_high) << 1;
            let sources = halves.map(|half| self.get(half.whole));
            self.compute_into(
                v_pack_b32_f16,
                Operand::Temp(temp),
                &sources,
                Modifiers { opsel, ..Modifiers::default() },
            );
        }
        self.copies.insert(CopyKey::Halves(halves), temp);
        Operand::Temp(temp)
    }

    pub(super) fn arithmetic(&mut self, value: Value, alu: Alu) -> Result<(), Diagnostic> {
        let args = self.body.args(value);
        let (ty, file) = (self.body[value].ty, self.file_of(value));
        let [a, b] = [args[0], args[args.len() - 1]].map(|arg| self.places[arg.index()]);
        let parts = match (alu, ty) {
            (_, Type::Bool) => return self.boolean(value, alu),
            (Alu::Select, _) => {
                self.select(value);
                return Ok(());
            }
            (Alu::Pack64, _) => [a[0], b[0]],
            (Alu::Low32 | Alu::BitsToHalf, _) => [a[0], Operand::Off],
            (Alu::High32, _) => [a[1], Operand::Off],
            (Alu::FNeg, Type::B64) => [a[0], self.word(Alu::Xor, file, &[a[1], Operand::Constant(1 << 31)])],
            (Alu::FAbs, Type::B64) => [a[0], self.word(Alu::And, file, &[a[1], Operand::Constant((1 << 31) - 1)])],
            (Alu::Not, Type::B64) => a.map(|half| self.word(alu, file, &[half])),
            (Alu::And | Alu::Or | Alu::Xor, Type::B64) => [0, 1].map(|half| self.word(alu, file, &[a[half], b[half]])),
            (Alu::IAdd | Alu::ISub, Type::B64) => self.with_carry(alu, file, a, b),
            _ => return Err(self.unsupported(format_args!("the operation {alu:?} on {ty:?}"))),
        };
        self.settle(value, &parts[..self.part_count(value)]);
        Ok(())
    }

    /// A 32-bit integer operation on the given unit.
    pub(super) fn word(&mut self, alu: Alu, file: File, sources: &[Operand]) -> Operand {
        let table = if file == File::Vector { opcodes::vector } else { opcodes::scalar };
        self.compute(table(alu, Type::B32, Type::B32).expect("both units have it"), sources)
    }

    pub(super) fn with_carry(&mut self, alu: Alu, file: File, a: [Operand; 2], b: [Operand; 2]) -> [Operand; 2] {
        let result = [0, 1].map(|_| self.fresh(file, 1));
        let [first, second] = match (file, alu) {
            (File::Vector, Alu::IAdd) => [v_add_co_u32, v_addc_co_u32],
            (File::Vector, _) => [v_sub_co_u32, v_subb_co_u32],
            (File::Scalar, Alu::IAdd) => [s_add_u32, s_addc_u32],
            (File::Scalar, _) => [s_sub_u32, s_subb_u32],
        };
        if file == File::Vector {
            let carry = self.compute_into(first, result[0], &[a[0], b[0]], Modifiers::default());
            self.compute_into(second, result[1], &[a[1], b[1], carry], Modifiers::default());
        } else {
            let [low, high] = [0, 1].map(|half| self.scalar_sources(first, &[a[half], b[half]]));
            self.bundle(Order::Free, |this| {
                this.emit(first, &[result[0]], &low);
                this.emit(second, &[result[1]], &high);
            });
        }
        result
    }

    /// A choice between SGPRs, or between 64-bit values.
    fn select(&mut self, value: Value) {
        let args = self.body.args(value);
        let choices = self.parts(args[1]).into_iter().zip(self.parts(args[2]));
        let parts: Sources = match self.file_of(value) {
            File::Vector => {
                choices.map(|(yes, no)| self.compute(v_cndmask_b32, &[no, yes, self.get(args[0])])).collect()
            }
            File::Scalar => choices.map(|(yes, no)| self.scalar_select(args[0], s_cselect_b32, [yes, no])).collect(),
        };
        self.settle(value, &parts);
    }
}
