//! Counting, finding and moving bits in integers that are not 32 bits wide.

use spirv::{GlslStd450Op as Glsl, Op, Word};

use super::Emitter;
use super::built_in::{GLSL_SET, function_for, op_for};
use crate::builtins::action::Action;
use crate::constant::Bits;
use crate::tree::ExprId;
use crate::types::{Scalar, Type};

impl Emitter<'_> {
    /// Vulkan counts and finds bits only in 32-bit integers.
    pub(super) fn scan_halves(&mut self, action: Action, argument: ExprId, ty: Type) -> Word {
        let (wide, mut value) = (self.numeric_of(argument), self.value(argument));
        let narrow = wide.with_scalar(Scalar::I32);
        if action == Action::Glsl(Glsl::FindUMsb) && wide.scalar.is_signed() {
            let top = self.repeated(narrow, Bits(63));
            let sign = self.op(Op::ShiftRightArithmetic, wide.into(), &[value, top]);
            value = self.op(Op::BitwiseXor, wide.into(), &[value, sign]);
        }
        let (set, half_width) = (self.module.import(GLSL_SET), self.repeated(narrow, Bits(32)));
        let high = self.op(Op::ShiftRightLogical, wide.into(), &[value, half_width]);
        let [low, high] = [value, high].map(|half| {
            let half = self.op(Op::SConvert, ty, &[half]);
            match action {
                Action::Glsl(find) => self.op(Op::ExtInst, ty, &[set, find as Word, half]),
                _ => self.op(Op::BitCount, ty, &[half]),
            }
        });
        let Action::Glsl(find) = action else { return self.op(Op::IAdd, ty, &[low, high]) };
        // A half without a bit gives -1, which stays -1 and loses to the other half.
        let high = self.op(Op::BitwiseOr, ty, &[high, half_width]);
        let pick = if find == Glsl::FindILsb { Glsl::UMin } else { Glsl::SMax };
        self.op(Op::ExtInst, ty, &[set, pick as Word, low, high])
    }

    /// Vulkan works on the bits of 32-bit integers only, so narrower ones are extended and the result is cut back.
    pub(super) fn narrow_bits(&mut self, action: Action, arguments: &[ExprId], ty: Type) -> Word {
        let narrow = self.numeric_of(arguments[0]);
        let wide = narrow.with_scalar(if narrow.scalar.is_signed() { Scalar::I32 } else { Scalar::U32 });
        let mut operands = self.values(arguments);
        for operand in &mut operands[..if action == Action::Core(Op::BitFieldInsert) { 2 } else { 1 }] {
            *operand = self.convert(*operand, narrow.into(), wide.into());
        }
        if matches!(action, Action::Core(Op::BitCount | Op::BitReverse)) {
            // At the top, its bits are the only ones.
            let spare = self.repeated(wide, Bits((32 - narrow.scalar.bits()).into()));
            operands[0] = self.op(Op::ShiftLeftLogical, wide.into(), &[operands[0], spare]);
        }
        let result = match action {
            Action::Core(op) => self.op(op_for(op, narrow.scalar), wide.into(), &operands),
            Action::Glsl(find) => {
                let operands = [self.module.import(GLSL_SET), function_for(find, narrow.scalar) as Word, operands[0]];
                self.op(Op::ExtInst, wide.into(), &operands)
            }
            _ => unreachable!("no other action works on bits"),
        };
        self.convert(result, wide.into(), ty)
    }
}
