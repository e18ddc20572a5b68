//! Reads a vertex of the input patch directly, where the shader indexes its own copy of the patch.
//!
//! HLSL passes the whole patch as an argument, so its compilers copy every vertex into a local array.

use rustc_hash::FxHashMap;

use crate::{Alu, Body, Op, Shader, Space, Value};

/// By array and byte: what every store there stores, if they agree.
type Contents = FxHashMap<(u16, u32), Option<Value>>;

/// Returns whether any load was replaced.
pub(super) fn bypass(shader: &mut Shader) -> bool {
    let body = &mut shader.body;
    if shader.locals.is_empty() || !body.values().any(|value| matches!(body[value].op, Op::StageInput { .. })) {
        return false;
    }
    let (contents, is_mapped) = survey(body, shader.locals.len());
    for load in body.values() {
        if let Op::Load(access) = body[load].op
            && let (Space::Local(local), 4) = (access.space, access.bytes)
            && is_mapped[usize::from(local)]
            && let Some((vertex, stride)) = scaled_index(body, body.args(load)[1])
            && let addresses = (access.offset..shader.locals[usize::from(local)]).step_by(stride as usize)
            && let Some(input) = same_input(body, addresses.map(|at| *contents.get(&(local, at))?))
        {
            body.set_op(load, input);
            body.set_args(load, [vertex]);
            body.may_fold_further = true;
        }
    }
    body.may_fold_further
}

/// Also gives, for each array, whether all its stores are of whole words at known places.
fn survey(body: &Body, arrays: usize) -> (Contents, Vec<bool>) {
    let (mut contents, mut is_mapped) = (Contents::default(), vec![true; arrays]);
    for store in body.values() {
        let (Op::Store(access), &[_, offset, stored]) = (body[store].op, body.args(store)) else { continue };
        let Space::Local(local) = access.space else { continue };
        match body.constant(offset).filter(|_| access.bytes == 4) {
            Some(offset) => {
                let known =
                    contents.entry((local, (offset as u32).wrapping_add(access.offset))).or_insert(Some(stored));
                *known = known.filter(|&earlier| earlier == stored);
            }
            None => is_mapped[usize::from(local)] = false,
        }
    }
    (contents, is_mapped)
}

fn scaled_index(body: &Body, offset: Value) -> Option<(Value, u32)> {
    let product = body.matches(offset, Alu::IMul).and_then(|[index, by]| Some((index, body.constant(by)? as u32)));
    let shifted =
        || body.matches(offset, Alu::Shl).and_then(|[index, by]| Some((index, 1 << (body.constant(by)? % 32))));
    product.or_else(shifted).filter(|&(_, stride)| stride != 0)
}

/// The input that the elements hold, if the n-th is that of vertex n.
fn same_input(body: &Body, elements: impl Iterator<Item = Option<Value>>) -> Option<Op> {
    let mut inputs = (0..).zip(elements).map(|(vertex, element)| {
        let (op, args) = (body[element?].op, body.args(element?));
        (matches!(op, Op::StageInput { .. }) && body.constant(args[0]) == Some(vertex)).then_some(op)
    });
    let first = inputs.next()??;
    inputs.all(|input| input == Some(first)).then_some(first)
}
