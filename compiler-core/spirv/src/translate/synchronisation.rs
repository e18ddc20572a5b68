//! Barriers, atomics and clocks.

use smallvec::SmallVec;
use spirv::{MemorySemantics, Op, Scope};
use wavescope_ir::{self as ir, Access, AccessFlags, Atomic, Barrier, Space, Value};
use wavescope_source::Stage;

use super::Translator;
use super::objects::{Class, Item};
use super::pointers::Pointer;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::term::{Scalar, Term, Vector};

const ACQUIRES: MemorySemantics =
    MemorySemantics::ACQUIRE.union(MemorySemantics::ACQUIRE_RELEASE).union(MemorySemantics::SEQUENTIALLY_CONSISTENT);
const RELEASES: MemorySemantics =
    MemorySemantics::RELEASE.union(MemorySemantics::ACQUIRE_RELEASE).union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

/// What an atomic works on.
#[derive(Clone, Copy)]
enum Target<'a> {
    Memory(Pointer),
    /// Its `OpImageTexelPointer`.
    Texel(Instruction<'a>),
}

impl<'a> Translator<'a> {
    pub(super) fn barrier_instruction(&mut self, inst: Instruction) -> Result<()> {
        let is_control = inst.op == Op::ControlBarrier;
        let [scope, semantics] = inst.take(usize::from(is_control))?;
        let (_, mut barrier) = self.ordering(scope, semantics)?;
        if is_control && self.constant(inst.word(0)?)? <= Scope::Workgroup as u32 {
            barrier |= match self.shader.stage {
                // Early compilers gave GLSL's `barrier()` no semantics, though it orders shared memory.
                Stage::Compute if !barrier.is_empty() => Barrier::EXECUTION,
                // It orders a patch's outputs whatever its semantics.
                Stage::Compute | Stage::TessellationControl => Barrier::EXECUTION | Barrier::SHARED,
                _ => Barrier::empty(),
            };
        }
        // Even with nothing to wait for, it keeps accesses to memory on their own side.
        self.code.effect(ir::Op::Barrier(barrier), &[]);
        Ok(())
    }

    /// The semantics, and the barrier that orders the memory which they name.
    fn ordering(&mut self, scope: Id, semantics: Id) -> Result<(MemorySemantics, Barrier)> {
        let scope = Scope::from_u32(self.constant(scope)?);
        let semantics = MemorySemantics::from_bits_retain(self.constant(semantics)?);
        let mut barrier = Barrier::empty();
        if scope != Some(Scope::Invocation) {
            let shared = match self.shader.stage {
                Stage::Compute => MemorySemantics::WORKGROUP_MEMORY,
                Stage::TessellationControl => MemorySemantics::OUTPUT_MEMORY,
                _ => MemorySemantics::empty(),
            };
            barrier.set(Barrier::SHARED, semantics.intersects(shared));
            if semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY) {
                barrier |= Barrier::MEMORY;
                barrier.set(Barrier::DEVICE, !matches!(scope, Some(Scope::Workgroup | Scope::Subgroup)));
            }
        }
        Ok((semantics, barrier))
    }

    fn barrier(&self, barrier: Barrier) {
        if !barrier.is_empty() {
            self.code.effect(ir::Op::Barrier(barrier), &[]);
        }
    }

    /// The result is one integer of 64 bits, or two of 32.
    pub(super) fn read_clock(&mut self, inst: Instruction, real_time: bool) -> Result<()> {
        let time = self.code.emit(ir::Op::Clock { real_time }, Scalar::I64, &[]);
        match self.result_shape(inst, Class::Integer)? {
            (Scalar::I64, 1) => self.define_vector(inst, &[time]),
            _ => self.define_vector(inst, &time.halves()),
        }
    }

    pub(super) fn atomic(&mut self, inst: Instruction) -> Result<()> {
        let [pointer, scope, semantics] = inst.take(if inst.op == Op::AtomicStore { 0 } else { 2 })?;
        let (target, scalar) = self.atomic_target(pointer)?;
        let (semantics, barrier) = self.ordering(scope, semantics)?;
        if semantics.intersects(RELEASES) {
            self.barrier(barrier);
        }
        let mut seen_by_all = AccessFlags::COHERENT | AccessFlags::VOLATILE;
        seen_by_all.set(AccessFlags::PAIRED, scalar.bits() == 64);
        let old = match (inst.op, target) {
            (Op::AtomicLoad, Target::Memory(pointer)) => self.load_scalar(pointer.with(seen_by_all), scalar)?,
            (Op::AtomicLoad, Target::Texel(pointer)) => self.load_through(pointer, scalar)?,
            (Op::AtomicStore, _) => {
                let value = self.scalar(inst.word(3)?, Class::Exactly(scalar))?;
                return match target {
                    Target::Memory(pointer) => self.store_scalar(pointer.with(seen_by_all), value),
                    Target::Texel(pointer) => self.store_through(pointer, value),
                };
            }
            _ => self.read_modify_write(inst, target, scalar)?,
        };
        if semantics.intersects(ACQUIRES) {
            self.barrier(barrier);
        }
        self.define_vector(inst, &[old])
    }

    fn atomic_target(&mut self, id: Id) -> Result<(Target<'a>, Scalar)> {
        let (target, ty) = if let Item::Texel(original) = self.item(id) {
            let pointer = Instruction::read(self.module.words, self.definitions[original as usize].at as usize)?;
            (Target::Texel(pointer), self.texel_type(pointer)?)
        } else {
            let pointer = self.pointer(id)?;
            (Target::Memory(pointer), pointer.place.ty)
        };
        match (self.types[ty].scalar, self.types[ty].scalars()) {
            (Some(scalar @ (Scalar::I32 | Scalar::I64 | Scalar::F32 | Scalar::F64)), 1) => Ok((target, scalar)),
            (Some(Scalar::F16), _) => bail!("no AMD driver offers atomics on 16-bit floats"),
            _ => bail!("atomics need a number of 32 or 64 bits"),
        }
    }

    fn read_modify_write(&mut self, inst: Instruction, target: Target, scalar: Scalar) -> Result<Term<'a>> {
        let (atomic, class) = operation(inst.op);
        class.check(scalar, inst.word(2)?)?;
        let mut operand = |index| self.scalar(inst.word(index)?, Class::Exactly(scalar));
        let data = match inst.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => Vector::from_iter([self.code.constant(scalar, 1)]),
            _ if atomic == Atomic::CompareExchange => Vector::from_iter([operand(6)?, operand(7)?]),
            _ => Vector::from_iter([operand(5)?]),
        };
        let pointer = match target {
            Target::Texel(pointer) => return self.atomic_through(pointer, atomic, &data),
            Target::Memory(pointer) => pointer,
        };
        let (access, address) = self.writable_address(pointer, scalar)?;
        ensure!(!matches!(access.space, Space::Local(_)), "atomics need a buffer, an image or shared memory");
        let access = Access { bytes: (scalar.bits() / 8) as u8, ..access };
        let args: SmallVec<[Value; 4]> = address.into_iter().chain(data.iter().map(|term| term.value)).collect();
        Ok(self.code.emit(ir::Op::Atomic(atomic, access), scalar, &args))
    }
}

fn operation(op: Op) -> (Atomic, Class) {
    let atomic = match op {
        Op::AtomicExchange => return (Atomic::Exchange, Class::Any),
        Op::AtomicFAddEXT => return (Atomic::FAdd, Class::Float),
        Op::AtomicFMinEXT => return (Atomic::FMin, Class::Float),
        Op::AtomicFMaxEXT => return (Atomic::FMax, Class::Float),
        Op::AtomicIIncrement | Op::AtomicIAdd => Atomic::Add,
        Op::AtomicIDecrement | Op::AtomicISub => Atomic::Sub,
        Op::AtomicSMin => Atomic::IMin,
        Op::AtomicUMin => Atomic::UMin,
        Op::AtomicSMax => Atomic::IMax,
        Op::AtomicUMax => Atomic::UMax,
        Op::AtomicAnd => Atomic::And,
        Op::AtomicOr => Atomic::Or,
        Op::AtomicXor => Atomic::Xor,
        _ => Atomic::CompareExchange,
    };
    (atomic, Class::Integer)
}
