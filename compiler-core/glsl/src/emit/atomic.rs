//! Atomic operations and barriers.
//!
//! The module keeps the GLSL450 memory model. The scopes and semantics of `GL_KHR_memory_scope_semantics` map onto
//! it: a queue family counts as the device, and availability and visibility come with release and acquire.

use spirv::{MemorySemantics as Semantics, Op, Scope, Word};

use super::built_in::op_for;
use super::{Emitter, Words};
use crate::builtins::action::atomic_operands;
use crate::tree::ExprId;
use crate::types::{Scalar, Type};

const ORDERS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
const STORAGE: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);

impl Emitter<'_> {
    pub(super) fn memory_atomic(&mut self, op: Op, arguments: &[ExprId], ty: Type) -> Word {
        let mut place = self.place(arguments[0]);
        let pointer = self.pointer(&mut place);
        self.atomic(op, pointer, self.numeric_of(arguments[0]).scalar, &arguments[1..], ty)
    }

    /// `arguments` are the data, and then perhaps a scope and pairs of storage and memory semantics.
    pub(super) fn atomic(&mut self, op: Op, pointer: Word, scalar: Scalar, arguments: &[ExprId], ty: Type) -> Word {
        let (data, orderings) = arguments.split_at(atomic_operands(op));
        let data = self.values(data);
        let mut literals = match orderings {
            [scope, pairs @ ..] => {
                let mut literals = Words::from_slice(&[self.scope(*scope)]);
                literals.extend(pairs.chunks(2).map(|pair| self.semantics(pair, op)));
                literals
            }
            [] => Words::from_slice(&[Scope::Device as Word, 0, 0][..1 + data.len().max(1)]),
        };
        literals.iter_mut().for_each(|literal| *literal = self.uint(*literal));
        // GLSL gives the value to compare with first, SPIR-V last.
        let operands: Words = [pointer].into_iter().chain(literals).chain(data.into_iter().rev()).collect();
        let op = op_for(op, scalar);
        self.require_atomic(op, scalar);
        self.op_or_command(op, ty, &operands)
    }

    /// `literals` are the scopes and the semantics.
    pub(super) fn barrier(&mut self, op: Op, literals: &[Word]) -> Word {
        let operands: Words = literals.iter().map(|&literal| self.uint(literal)).collect();
        self.op_or_command(op, Type::Void, &operands)
    }

    pub(super) fn scoped_barrier(&mut self, op: Op, arguments: &[ExprId]) -> Word {
        let (scopes, pair) = arguments.split_at(arguments.len() - 2);
        let mut literals: Words = scopes.iter().map(|&scope| self.scope(scope)).collect();
        let semantics = self.semantics(pair, op);
        if op == Op::MemoryBarrier && semantics == 0 {
            self.error("a memory barrier needs an order and a kind of storage".to_owned());
        }
        literals.push(semantics);
        self.barrier(op, &literals)
    }

    fn fixed_word(&mut self, id: ExprId) -> Word {
        let value = self.program.fixed_scalar(id);
        if value.is_none() {
            self.error("scopes and semantics cannot be specialisation constants".to_owned());
        }
        value.map_or(0, |value| value.0 as Word)
    }

    fn scope(&mut self, id: ExprId) -> Word {
        match Scope::from_u32(self.fixed_word(id)) {
            Some(Scope::QueueFamily) => Scope::Device as Word,
            Some(scope @ (Scope::Device | Scope::Workgroup | Scope::Subgroup | Scope::Invocation)) => scope as Word,
            _ => {
                self.error("expected a scope such as `gl_ScopeDevice`".to_owned());
                0
            }
        }
    }

    /// Joins storage and memory semantics. Either without the other orders nothing.
    fn semantics(&mut self, pair: &[ExprId], op: Op) -> Word {
        let storage = Semantics::from_bits_truncate(self.fixed_word(pair[0])) & STORAGE;
        let order = Semantics::from_bits_truncate(self.fixed_word(pair[1])) & ORDERS;
        let allowed = match op {
            Op::AtomicLoad => Semantics::ACQUIRE,
            Op::AtomicStore => Semantics::RELEASE,
            _ => ORDERS,
        };
        if order.bits().count_ones() > 1 || !allowed.contains(order) {
            self.error("this operation cannot have these acquire and release semantics".to_owned());
        }
        if storage.is_empty() || order.is_empty() { 0 } else { (storage | order).bits() }
    }
}
