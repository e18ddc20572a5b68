//! Remembers what the latest loads and stores found or left in memory, so that a load can reuse it.
//!
//! Other lanes' writes need only be seen after a barrier or an atomic, or by a coherent access.

use super::Builder;
use crate::{Access, AccessFlags, Alu, Body, Op, Space, Type, Value};

/// Bounds the time that each access takes.
const CAPACITY: usize = 64;
/// How far into a sum its constant terms are looked for.
const MAX_SUM_DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
struct Address {
    space: Space,
    base: Value,
    /// The part of the offset that is not constant.
    variable: Option<Value>,
    constant: u32,
    bytes: u8,
}

pub(super) struct Known {
    address: Address,
    value: Value,
    scope: u32,
}

impl Address {
    fn new(body: &Body, access: Access, args: &[Value]) -> Self {
        let (variable, constant) = body.split_offset(args[1]);
        let constant = constant.wrapping_add(access.offset);
        Address { space: access.space, base: args[0], variable, constant, bytes: access.bytes }
    }

    fn may_overlap(self, other: Address) -> bool {
        if (self.space, self.base, self.variable) == (other.space, other.base, other.variable) {
            let starts_within = |a: Address, b: Address| a.constant.wrapping_sub(b.constant) < b.bytes.into();
            return starts_within(self, other) || starts_within(other, self);
        }
        self.space == other.space || is_device_memory(self.space) && is_device_memory(other.space)
    }
}

fn is_device_memory(space: Space) -> bool {
    matches!(space, Space::Buffer | Space::Global)
}

impl Builder {
    /// Adds an instruction that reads or writes something, unless it is a load whose result is known.
    pub(super) fn access(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let is_plain = |access: Access| !access.flags.intersects(AccessFlags::COHERENT | AccessFlags::VOLATILE);
        match op {
            Op::Load(access) if is_plain(access) => {
                let address = Address::new(&self.body, access, args);
                let is_usable = |known: &&Known| known.address == address && self.scope_is_open[known.scope as usize];
                if let Some(known) = self.memory.iter().rfind(is_usable) {
                    return known.value;
                }
                self.remember(address, self.body.end());
            }
            Op::Store(access) => {
                let address = Address::new(&self.body, access, args);
                self.memory.retain(|known| !known.address.may_overlap(address));
                if access.bytes == 4 && is_plain(access) {
                    self.remember(address, args[2]);
                }
            }
            // A texel buffer can be a view of a buffer.
            Op::Image(_) if ty == Type::Void => self.memory.retain(|known| !is_device_memory(known.address.space)),
            Op::Image(image) if matches!(image.action, crate::ImageAction::Atomic(_)) => self.memory.clear(),
            Op::Atomic(..) | Op::Barrier(_) => self.memory.clear(),
            _ => {}
        }
        self.push(op, ty, args)
    }

    /// Regroups a sum so that its constant terms can become an instruction's offset.
    pub(super) fn with_constant_outermost(&mut self, offset: Value) -> Value {
        let (variable, constant) = self.without_constant(offset, MAX_SUM_DEPTH);
        if constant == 0 { offset } else { self.alu_with(Alu::IAdd, variable, constant) }
    }

    fn without_constant(&mut self, value: Value, depth: u32) -> (Value, u32) {
        if let Some(constant) = self.body.constant(value) {
            return (self.u32(0), constant as u32);
        }
        let Some(terms) = self.body.matches::<2>(value, Alu::IAdd).filter(|_| depth > 0) else { return (value, 0) };
        match terms.map(|term| self.without_constant(term, depth - 1)) {
            [(_, 0), (_, 0)] => (value, 0),
            [(a, first), (b, second)] => (self.alu(Alu::IAdd, [a, b]), first.wrapping_add(second)),
        }
    }

    fn remember(&mut self, address: Address, value: Value) {
        if self.memory.len() == CAPACITY {
            self.memory.drain(..CAPACITY / 4);
        }
        self.memory.push(Known { address, value, scope: self.scope });
    }
}
