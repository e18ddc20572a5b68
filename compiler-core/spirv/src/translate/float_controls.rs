//! The float controls of `SPV_KHR_float_controls` and `SPV_KHR_float_controls2`.
//!
//! The IR knows only exact and inexact code, so whatever withholds one freedom withholds them all.

use spirv::{ExecutionMode, Op};
use wavescope_ir::{self as ir, Alu};

use super::Translator;
use super::objects::Class;
use crate::binary::Instruction;
use crate::error::{Result, bail};
use crate::module::{Marks, allows_fast_math};
use crate::term::{Scalar, Term};

#[derive(Default)]
pub struct FloatControls {
    pub is_all_exact: bool,
    /// Results of 32 bits must not be denormal.
    pub flushes_denormals: bool,
    rounds_halves_to_even: bool,
    /// The types whose default allows every rewrite.
    fast_types: Vec<Scalar>,
}

impl<'a> Translator<'a> {
    pub(super) fn float_mode(&mut self, mode: ExecutionMode, inst: Instruction) -> Result<()> {
        match (mode, inst.word(2)?) {
            (ExecutionMode::SignedZeroInfNanPreserve, _) => self.modes.floats.is_all_exact = true,
            (ExecutionMode::DenormPreserve, bits) => self.shader.keeps_denormals |= bits == 32,
            (ExecutionMode::DenormFlushToZero, 32) => self.modes.floats.flushes_denormals = true,
            (ExecutionMode::DenormFlushToZero, bits) => {
                bail!("flushing the denormals of {bits}-bit floats is not supported")
            }
            (ExecutionMode::RoundingModeRTE, bits) => self.modes.floats.rounds_halves_to_even |= bits == 16,
            (ExecutionMode::FPFastMathDefault, ty) => {
                let (scalar, mask) = (self.types[self.ty(ty)?].scalar, self.constant(inst.word(3)?)?);
                self.charge(self.module.declarations.len())?;
                let FloatControls { is_all_exact, fast_types, .. } = &mut self.modes.floats;
                fast_types.extend(scalar.filter(|scalar| allows_fast_math(mask) && !fast_types.contains(scalar)));
                // Once any type has a default, a type without one allows nothing.
                let is_strict = |float: &Scalar| !fast_types.contains(float) && self.types.has_scalar(*float);
                *is_all_exact = Scalar::FLOATS.iter().any(is_strict);
            }
            _ => bail!("rounding towards zero ({mode:?}) is not supported"),
        }
        Ok(())
    }

    /// A double becomes a half by way of a single, which rounds twice. That will do unless a rounding is asked for.
    pub(super) fn convert_float(&mut self, inst: Instruction) -> Result<()> {
        let is_decorated = self.module.is(inst.word(1)?, Marks::ROUNDS_TO_EVEN);
        if !is_decorated && !self.modes.floats.rounds_halves_to_even {
            return self.convert(inst, [Class::Float; 2], Term::to_float);
        }
        self.convert(inst, [Class::Float; 2], |x, to| match (x.scalar, to) {
            (Scalar::F64, Scalar::F16) => x.code.exactly(|| x.rounded_to_odd_single().to_float(to)),
            _ => x.to_float(to),
        })
    }

    /// A result of this instruction under `DenormFlushToZero`. The hardware flushes what it computes, but not what
    /// was folded away, nor what only has its sign changed or is chosen.
    #[cold]
    pub(super) fn flushed(&self, op: Op, result: Term<'a>) -> Term<'a> {
        use Alu::{FAbs, FMax, FMin, FNeg};
        let must_flush = matches!(op, Op::FConvert | Op::ExtInst) || (Op::FNegate..=Op::Dot).contains(&op);
        let maker = self.code.builder().body()[result.value].op;
        let is_flushed =
            matches!(maker, ir::Op::Alu(alu) if alu.takes_floats() && !matches!(alu, FNeg | FAbs | FMin | FMax));
        if must_flush && result.scalar == Scalar::F32 && !is_flushed {
            result.zero_if_below(f32::MIN_POSITIVE.into(), result)
        } else {
            result
        }
    }
}
