//! Marks the loads from buffers and images that the shader never writes, which can then be shared, moved and, if they
//! are uniform, scalar. Like the driver, this takes different bindings to be different memory unless the source says
//! that they may alias.

use crate::{Access, AccessFlags, Body, Effect, ImageAction, ImageOp, Op, Shader, Space, Value};

pub(super) fn mark(shader: &mut Shader) {
    let body = &mut shader.body;
    if shader.has_aliases || !body.values().any(|value| as_read_only(body[value].op).is_some()) {
        return;
    }
    let mut is_written = vec![false; shader.bindings.len()];
    for value in body.values().filter(|&value| body[value].op.effect() == Effect::Writes) {
        match (body[value].op, binding(body, value)) {
            // An address may lie in any buffer.
            (Op::Store(access) | Op::Atomic(_, access), _) if access.space == Space::Global => return,
            (_, Some(binding)) => is_written[binding] = true,
            _ => {}
        }
    }
    for value in body.values() {
        if let Some(op) = as_read_only(body[value].op)
            && binding(body, value).is_some_and(|binding| !is_written[binding])
        {
            body.set_op(value, op);
        }
    }
}

fn as_read_only(op: Op) -> Option<Op> {
    let flags = AccessFlags::READ_ONLY;
    match op {
        Op::Load(access) if access.space == Space::Buffer && access.flags.is_empty() => {
            Some(Op::Load(Access { flags, ..access }))
        }
        Op::Image(image) if image.action == ImageAction::Load && image.flags.is_empty() => {
            Some(Op::Image(ImageOp { flags, ..image }))
        }
        _ => None,
    }
}

fn binding(body: &Body, access: Value) -> Option<usize> {
    let Op::Descriptor { binding, .. } = body[*body.args(access).first()?].op else { return None };
    Some(binding.into())
}
