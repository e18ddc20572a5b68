//! Calls of built-in functions on numbers.

use spirv::{Capability, GlslStd450Op as Glsl, GroupOperation, Op, PackedVectorFormat, Scope, Word};
use wavescope_source::Stage;

use super::arithmetic::by_kind;
use super::capabilities::capability_of;
use super::decorations::EXPLICIT_VERTEX_PARAMETER;
use super::{Emitter, Words};
use crate::builtins::action::{Action, AmdSet, Memory};
use crate::tree::ExprId;
use crate::types::{Numeric, Scalar, Type};

pub const GLSL_SET: &str = "GLSL.std.450";

/// The form of an instruction for operands of this kind.
pub fn op_for(op: Op, scalar: Scalar) -> Op {
    use Op::*;
    let choices = match op {
        BitFieldUExtract => [op, BitFieldSExtract, op, op],
        AtomicIAdd => [AtomicFAddEXT, op, op, op],
        AtomicUMin => [AtomicFMinEXT, AtomicSMin, op, op],
        AtomicUMax => [AtomicFMaxEXT, AtomicSMax, op, op],
        GroupNonUniformFAdd => [op, GroupNonUniformIAdd, GroupNonUniformIAdd, op],
        GroupNonUniformFMul => [op, GroupNonUniformIMul, GroupNonUniformIMul, op],
        GroupNonUniformFMin => [op, GroupNonUniformSMin, GroupNonUniformUMin, op],
        GroupNonUniformFMax => [op, GroupNonUniformSMax, GroupNonUniformUMax, op],
        GroupNonUniformBitwiseAnd => [op, op, op, GroupNonUniformLogicalAnd],
        GroupNonUniformBitwiseOr => [op, op, op, GroupNonUniformLogicalOr],
        GroupNonUniformBitwiseXor => [op, op, op, GroupNonUniformLogicalXor],
        _ => return op,
    };
    by_kind(scalar, choices)
}

pub fn function_for(function: Glsl, scalar: Scalar) -> Glsl {
    use Glsl::*;
    let (signed, unsigned) = match function {
        FAbs => (SAbs, SAbs),
        FSign => (SSign, SSign),
        FMin => (SMin, UMin),
        FMax => (SMax, UMax),
        FClamp => (SClamp, UClamp),
        FindUMsb => (FindSMsb, FindUMsb),
        _ => return function,
    };
    by_kind(scalar, [function, signed, unsigned, function])
}

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn built_in(&mut self, action: Action, arguments: &[ExprId], ty: Type) -> Word {
        if let Some(capability) = capability_of(action) {
            self.module.require(capability);
        }
        let scalar = arguments.first().map_or(Scalar::Bool, |&first| self.numeric_of(first).scalar);
        match action {
            Action::Core(Op::BitCount) | Action::Glsl(Glsl::FindILsb | Glsl::FindUMsb) if scalar.bits() == 64 => {
                self.scan_halves(action, arguments[0], ty)
            }
            Action::Core(Op::BitCount | Op::BitReverse | Op::BitFieldUExtract | Op::BitFieldInsert)
            | Action::Glsl(Glsl::FindILsb | Glsl::FindUMsb)
                if scalar.bits() < 32 =>
            {
                self.narrow_bits(action, arguments, ty)
            }
            Action::Core(op) | Action::Command(op) | Action::Emit(op) => {
                let operands = self.values(arguments);
                self.op_or_command(op_for(op, scalar), ty, &operands)
            }
            Action::Glsl(function) => {
                self.extended(GLSL_SET, function_for(function, scalar) as Word, ty, None, arguments)
            }
            Action::Amd(set, number) => self.amd(set, number, scalar, ty, arguments),
            Action::Componentwise(operator) => {
                let [left, right] = [arguments[0], arguments[1]].map(|id| (self.value(id), self.type_of(id)));
                self.componentwise(operator, left, right, ty)
            }
            Action::Select => {
                let operands = self.values(arguments);
                self.op(Op::Select, ty, &[operands[2], operands[1], operands[0]])
            }
            Action::Split(function) => self.split(function, arguments),
            Action::Carry(op) => self.with_pair(op, arguments),
            Action::MultiplyExtended => {
                self.with_pair(if scalar.is_signed() { Op::SMulExtended } else { Op::UMulExtended }, arguments)
            }
            Action::Derivative(op) => self.derivative(op, arguments[0]),
            Action::Interpolate(function) => self.interpolate(GLSL_SET, function as Word, arguments),
            Action::InterpolateAtVertex => {
                self.module.require_extension(EXPLICIT_VERTEX_PARAMETER);
                self.interpolate(EXPLICIT_VERTEX_PARAMETER, 1, arguments)
            }
            Action::Atomic(op) => self.memory_atomic(op, arguments, ty),
            // In this stage the barrier orders the outputs by itself.
            Action::ControlBarrier(Scope::Workgroup) if self.stage == Stage::TessellationControl => {
                self.barrier(Op::ControlBarrier, &[Scope::Workgroup as Word, Scope::Invocation as Word, 0])
            }
            Action::ControlBarrier(scope) => {
                let memory = if scope == Scope::Workgroup { Memory::Shared } else { Memory::All };
                self.barrier(Op::ControlBarrier, &[scope as Word, scope as Word, memory.semantics().bits()])
            }
            Action::MemoryBarrier(scope, memory) => {
                self.barrier(Op::MemoryBarrier, &[scope as Word, memory.semantics().bits()])
            }
            Action::ScopedBarrier(op) => self.scoped_barrier(op, arguments),
            Action::Subgroup(op) => self.subgroup(op, None, arguments, None, ty),
            Action::Reduce(op, operation) => self.subgroup(op_for(op, scalar), Some(operation), arguments, None, ty),
            Action::QuadSwap(direction) => {
                self.subgroup(Op::GroupNonUniformQuadSwap, None, arguments, Some(direction), ty)
            }
            Action::Ballot64 => {
                let ballot =
                    self.subgroup(Op::GroupNonUniformBallot, None, arguments, None, Type::vector(Scalar::U32, 4));
                let low_half = self.shuffle(Type::vector(Scalar::U32, 2), ballot, &[0, 1]);
                self.op(Op::Bitcast, ty, &[low_half])
            }
            Action::Clock(scope) => {
                let scope = self.uint(scope as Word);
                self.op(Op::ReadClockKHR, ty, &[scope])
            }
            Action::IntegerDot { op, swapped } => self.integer_dot(op, swapped, arguments, ty),
        }
    }

    pub(super) fn numeric_of(&self, id: ExprId) -> Numeric {
        self.type_of(id).numeric().unwrap_or_else(|| unreachable!("built-in functions take numbers"))
    }

    pub(super) fn op_or_command(&mut self, op: Op, ty: Type, operands: &[Word]) -> Word {
        if ty != Type::Void {
            return self.op(op, ty, operands);
        }
        self.command(op, operands);
        0
    }

    fn extended(
        &mut self,
        set: &'static str,
        number: Word,
        ty: Type,
        pointer: Option<Word>,
        arguments: &[ExprId],
    ) -> Word {
        let mut operands = Words::from_slice(&[self.module.import(set), number]);
        operands.extend(pointer);
        for &argument in arguments {
            operands.push(self.value(argument));
        }
        self.op(Op::ExtInst, ty, &operands)
    }

    fn amd(&mut self, set: AmdSet, number: u8, scalar: Scalar, ty: Type, arguments: &[ExprId]) -> Word {
        let (name, variant) = match set {
            AmdSet::TrinaryMinMax => ("SPV_AMD_shader_trinary_minmax", by_kind(scalar, [0, 2, 1, 0])),
            AmdSet::Ballot => ("SPV_AMD_shader_ballot", 0),
            AmdSet::Gcn => ("SPV_AMD_gcn_shader", 0),
        };
        self.module.require_extension(name);
        self.extended(name, Word::from(number) + variant, ty, None, arguments)
    }

    /// `modf` and `frexp`.
    fn split(&mut self, function: Glsl, arguments: &[ExprId]) -> Word {
        let first = self.numeric_of(arguments[0]);
        let second = if function == Glsl::FrexpStruct { first.with_scalar(Scalar::I32) } else { first };
        let operands = [self.module.import(GLSL_SET), function as Word, self.value(arguments[0])];
        let ty = self.pair_type(first.into(), second.into());
        let pair = self.op_typed(Op::ExtInst, ty, &operands);
        self.output_half(arguments[1], pair, 1, second.into());
        self.op(Op::CompositeExtract, first.into(), &[pair, 0])
    }

    /// An operation on two integers that gives a low and a high half. The high one is the first `out` argument.
    fn with_pair(&mut self, op: Op, arguments: &[ExprId]) -> Word {
        let (half, operands) = (self.type_of(arguments[0]), self.values(&arguments[..2]));
        let ty = self.pair_type(half, half);
        let pair = self.op_typed(op, ty, &operands);
        self.output_half(arguments[2], pair, 1, half);
        match arguments.get(3) {
            Some(&low) => self.output_half(low, pair, 0, half),
            None => self.op(Op::CompositeExtract, half, &[pair, 0]),
        }
    }

    fn output_half(&mut self, argument: ExprId, pair: Word, index: Word, ty: Type) -> Word {
        let (mut place, value) = (self.place(argument), self.op(Op::CompositeExtract, ty, &[pair, index]));
        self.store_converted(&mut place, value, ty);
        value
    }

    /// SPIR-V has derivatives only of 32-bit floats.
    fn derivative(&mut self, op: Op, argument: ExprId) -> Word {
        let (ty, value) = (self.numeric_of(argument), self.value(argument));
        let wide = ty.with_scalar(Scalar::F32).into();
        let value = self.convert(value, ty.into(), wide);
        let derivative = self.op(op, wide, &[value]);
        self.convert(derivative, wide, ty.into())
    }

    fn interpolate(&mut self, set: &'static str, number: Word, arguments: &[ExprId]) -> Word {
        if self.numeric_of(arguments[0]).scalar == Scalar::F16 {
            self.module.require_extension("SPV_AMD_gpu_shader_half_float");
        }
        let mut place = self.place(arguments[0]);
        let pointer = self.pointer(&mut place);
        let whole = self.extended(set, number, place.ty, Some(pointer), &arguments[1..]);
        self.swizzled(&place, whole)
    }

    fn subgroup(
        &mut self,
        op: Op,
        operation: Option<GroupOperation>,
        arguments: &[ExprId],
        last: Option<u8>,
        ty: Type,
    ) -> Word {
        let mut operands = Words::new();
        if !matches!(
            op,
            Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR | Op::GroupNonUniformPartitionEXT
        ) {
            operands.push(self.uint(Scope::Subgroup as Word));
        }
        operands.extend(operation.map(|operation| operation as Word));
        for (at, &argument) in arguments.iter().enumerate() {
            let is_cluster_size = at == 2 || (at == 1 && operation == Some(GroupOperation::ClusteredReduce));
            operands.push(if is_cluster_size { self.constant_operand(argument) } else { self.value(argument) });
        }
        operands.extend(last.map(|last| self.uint(last.into())));
        self.op(op, ty, &operands)
    }

    fn integer_dot(&mut self, op: Op, swapped: bool, arguments: &[ExprId], ty: Type) -> Word {
        let mut operands = self.values(arguments);
        if swapped {
            operands.swap(0, 1);
        }
        let vector = self.numeric_of(arguments[0]);
        self.module.require(match (vector.rows, vector.scalar.bits()) {
            (1, _) => Capability::DotProductInput4x8BitPacked,
            (4, 8) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
        if vector.is_scalar() {
            operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as Word);
        }
        self.op(op, ty, &operands)
    }
}
