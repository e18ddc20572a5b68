//! Marks as exact whatever may feed an `Invariant` output, so that two shaders that compute it alike agree to the bit.
//!
//! Marks spread backwards: from a result to its operands, from a variable to what is stored in it, and between a
//! function's returns, parameters and calls. Branch conditions always count. Marking too much is harmless.

use spirv::Op;

use crate::binary::{Id, Instruction};
use crate::module::{Marks, Module};

/// Each round can cross one more loop or call. If these do not suffice, everything is marked.
const ROUNDS: usize = 16;

pub fn mark_invariant_code(module: &mut Module) {
    let code = instructions(module);
    if !(0..ROUNDS).any(|_| !spread(module, &code)) {
        (0..module.id_bound() as Id).for_each(|id| _ = module.mark(id, Marks::EXACT));
    }
}

/// The instructions, each with its function, that the marks can spread through.
fn instructions<'a>(module: &mut Module<'a>) -> Vec<(Id, Instruction<'a>)> {
    let (mut code, mut function) = (Vec::new(), None);
    for inst in Instruction::all(module.words) {
        match (inst.op, inst.operands) {
            (Op::Function, &[_, id, ..]) => function = Some(id),
            // An invariant member marks its block, then the pointer type and the variable.
            (Op::TypePointer, &[id, _, of]) | (Op::Variable, &[of, id, ..]) if module.is(of, Marks::INVARIANT) => {
                module.mark(id, Marks::INVARIANT | Marks::EXACT);
            }
            _ => code.extend(function.map(|function| (function, inst))),
        }
    }
    code
}

/// Gives whether anything new was marked.
fn spread(module: &mut Module, code: &[(Id, Instruction)]) -> bool {
    let mut changed = false;
    for &(function, inst) in code.iter().rev() {
        let marked = |id: Id| module.is(id, Marks::EXACT);
        let sources: &[Id] = match (inst.op, inst.operands) {
            (Op::Line | Op::SelectionMerge | Op::LoopMerge, _) => &[],
            (Op::BranchConditional | Op::Switch, [condition, ..]) => std::slice::from_ref(condition),
            (Op::Store | Op::CopyMemory, &[pointer, _, ..]) if marked(module.facts(pointer).root) => {
                &inst.operands[..2]
            }
            (Op::Store | Op::CopyMemory, _) => &[],
            (Op::ReturnValue, value) if marked(function) => value,
            (Op::FunctionParameter, &[_, id]) if marked(id) || marked(function) => &[id, function],
            (Op::FunctionCall, [_, rest @ ..]) if rest.iter().any(|&id| marked(id)) => rest,
            (op, &[_, result, ..]) if marked(result) => id_operands(op, inst),
            _ => &[],
        };
        sources.iter().for_each(|&id| changed |= module.mark(id, Marks::EXACT));
    }
    changed
}

/// Leaves out the literals of the common instructions that have some.
fn id_operands<'a>(op: Op, inst: Instruction<'a>) -> &'a [Id] {
    let (first, count) = match op {
        Op::Load | Op::CompositeExtract => (2, 1),
        Op::CompositeInsert | Op::VectorShuffle => (2, 2),
        Op::Variable => (3, 1),
        Op::ExtInst => (4, usize::MAX),
        _ => (2, usize::MAX),
    };
    let rest = inst.rest(first);
    &rest[..count.min(rest.len())]
}
