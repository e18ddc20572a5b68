//! Joins the 8- and 16-bit accesses that fill an aligned dword, one straight after the other.

use rustc_hash::FxHashMap;
use wavescope_ir::{Access, AccessFlags, Alu, Body, Builder, Effect, Op, Space, Type, Value};

use super::bit_field;

#[derive(Default)]
pub(super) struct NarrowAccesses {
    /// For each access that is joined: the byte of the dword at which it starts.
    positions: FxHashMap<Value, u32>,
    /// The dword that is being loaded, or as much as is known of the one to store.
    dword: Option<Value>,
}

impl NarrowAccesses {
    pub fn find(body: &Body) -> Self {
        let mut found = Self::default();
        let mut run: Vec<Value> = Vec::new();
        for value in body.values() {
            let op = body[value].op;
            let (Op::Load(access) | Op::Store(access)) = op else {
                if op.effect() != Effect::Pure {
                    run.clear();
                }
                continue;
            };
            if access.bytes >= 4 || access.flags.contains(AccessFlags::VOLATILE) {
                run.clear();
                continue;
            }
            let (base, offset) = (body.args(value)[0], body.args(value)[1]);
            let continues = run.last().is_some_and(|&last| {
                let before = Access { offset: access.offset.wrapping_sub(access.bytes.into()), ..access };
                let before = if matches!(op, Op::Load(_)) { Op::Load(before) } else { Op::Store(before) };
                body[last].op == before && body.args(last)[..2] == [base, offset]
            });
            if !continues {
                run.clear();
            }
            let is_aligned = matches!(access.space, Space::Buffer | Space::Shared)
                && access.offset.is_multiple_of(4)
                && body.range(offset).trailing_zeros() >= 2;
            if continues || is_aligned {
                run.push(value);
            }
            if run.len() * usize::from(access.bytes) == 4 {
                found.positions.extend(run.drain(..).zip((0..).step_by(access.bytes.into())));
            }
        }
        found
    }

    pub fn position(&self, old: Value) -> Option<u32> {
        self.positions.get(&old).copied()
    }

    /// Builds an access's share of its dword: the first load reads it all, and the last store writes it all.
    pub fn join(&mut self, builder: &mut Builder, op: Op, position: u32, args: &[Value]) -> Value {
        let (Op::Load(access) | Op::Store(access)) = op else { unreachable!("{op:?} is no access") };
        let whole = Access { bytes: 4, offset: access.offset - position, ..access };
        let (earlier, width) = (self.dword.filter(|_| position > 0), 8 * u32::from(access.bytes));
        if matches!(op, Op::Load(_)) {
            let dword = *self.dword.insert(earlier.unwrap_or_else(|| builder.emit(Op::Load(whole), Type::B32, args)));
            return bit_field(builder, dword, (8 * position, width));
        }
        let is_last = 8 * position + width == 32;
        let part = if is_last { args[2] } else { builder.alu_with(Alu::And, args[2], (1 << width) - 1) };
        let part = builder.alu_with(Alu::Shl, part, 8 * position);
        let dword = *self.dword.insert(earlier.map_or(part, |earlier| builder.alu(Alu::Or, [earlier, part])));
        if is_last { builder.emit(Op::Store(whole), Type::Void, &[args[0], args[1], dword]) } else { dword }
    }
}
