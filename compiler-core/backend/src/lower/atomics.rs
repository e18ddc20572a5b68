//! Float atomics in buffers and shared memory that the chip has no instruction for, as compare-and-swap loops.

use wavescope_ir::{Access, AccessFlags, Alu, Atomic, Builder, Op, Pass, Rebuild, Shader, Space, Type, Value};
use wavescope_isa::Opcode;
use wavescope_source::Stage;

use crate::config::Config;
use crate::select::opcodes;

pub fn lower_atomics(shader: &mut Shader, config: &Config) {
    let mut loops = Loops { config, has_helpers: shader.stage == Stage::Fragment };
    if shader.body.values().any(|value| loops.replacement(shader.body[value].op).is_some()) {
        let mut rebuild = Rebuild::new(&shader.body);
        rebuild.run(&mut loops);
        shader.body = rebuild.builder.finish();
        shader.assumptions.push(format!(
            "{} has no instruction for a float atomic of this shader, so that is a compare-and-swap loop. \
             A Vulkan driver may not offer it.",
            config.target.name
        ));
    }
}

struct Loops<'a> {
    config: &'a Config,
    has_helpers: bool,
}

impl Loops<'_> {
    /// The arithmetic and the memory of an atomic that needs a loop.
    fn replacement(&self, op: Op) -> Option<(Alu, Access)> {
        let Op::Atomic(atomic, access) = op else { return None };
        let alu = match atomic {
            Atomic::FAdd => Alu::FAdd,
            Atomic::FMin => Alu::FMin,
            Atomic::FMax => Alu::FMax,
            _ => return None,
        };
        (!self.has_instruction(atomic, access)).then_some((alu, access))
    }

    fn has_instruction(&self, atomic: Atomic, access: Access) -> bool {
        let (row, width) = (opcodes::atomics(atomic), usize::from(access.bytes == 8));
        let has = |opcode| self.config.has(opcode);
        // The first chip to add floats in memory, which has neither of these, cannot return the old value.
        let returns_sums = has(Opcode::flat_atomic_add_f32) || has(Opcode::flat_atomic_add_f64);
        match access.space {
            Space::Shared => has(row.lds_returning[width]),
            _ if atomic == Atomic::FAdd && !returns_sums => false,
            Space::Global => has(row.global[width]) || has(row.flat[width]),
            _ => has(row.buffer[width]),
        }
    }
}

impl Pass for Loops<'_> {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let (alu, access) = self.replacement(rebuild.old[old].op)?;
        let (ty, args) = (rebuild.old[old].ty, rebuild.args(old));
        let builder = &mut rebuild.builder;
        let (expected, first_guess) = (builder.variable(ty), load(builder, access, &args[..2]));
        builder.set(expected, first_guess);
        let attempts = builder.begin_loop();
        if self.has_helpers {
            // A helper writes nothing, so its swap would never succeed.
            let is_helper = builder.emit(Op::IsHelper, Type::Bool, &[]);
            builder.break_if(is_helper, attempts);
        }
        let guess = builder.get(expected);
        let new = builder.alu(alu, [guess, args[2]]);
        let found = builder.emit(Op::Atomic(Atomic::CompareExchange, access), ty, &[args[0], args[1], new, guess]);
        builder.set(expected, found);
        let has_swapped = builder.alu(Alu::IEq, [found, guess]);
        builder.break_if(has_swapped, attempts);
        builder.end();
        let result = builder.get(expected);
        builder.retire(expected);
        Some(result)
    }
}

/// A stale or torn value costs only one more attempt.
fn load(builder: &mut Builder, access: Access, address: &[Value]) -> Value {
    let mut dword = |index: u32| {
        let access = Access { bytes: 4, flags: AccessFlags::empty(), offset: access.offset + 4 * index, ..access };
        builder.emit(Op::Load(access), Type::B32, address)
    };
    if access.bytes == 4 {
        return dword(0);
    }
    let halves = [dword(0), dword(1)];
    builder.alu(Alu::Pack64, halves)
}
