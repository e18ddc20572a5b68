//! Marks the instructions that the advice points at, while it is still known what they are for.

use wavescope_ir::{DebugInfo, Divergence, Op, Remark, Shader, Space, Subject};

use crate::mir::{File, Kind, Program};

/// Takes an optimised shader.
pub fn on_accesses(shader: &mut Shader) {
    if shader.scratch_bytes > 0 {
        shader.remark(|body, value| match body[value].op {
            Op::Load(access) | Op::Store(access) if access.space == Space::Scratch => Some(Remark::Scratch),
            _ => None,
        });
    }
    if shader.bindings.iter().all(|binding| binding.count == 1) {
        return;
    }
    let divergence = Divergence::analyse(&shader.body);
    shader.remark(|body, value| {
        let needs_loop = |&arg| matches!(body[arg].op, Op::Descriptor { .. }) && divergence.is_divergent(arg);
        match (body[value].op, body.args(value)) {
            (Op::Descriptor { non_uniform: false, .. }, &[index]) if divergence.is_divergent(index) => {
                Some(Remark::UnmarkedDivergentIndex)
            }
            (_, args) => args.iter().any(needs_loop).then_some(Remark::DescriptorLoop),
        }
    });
}

pub fn on_spills(program: &mut Program, debug: &mut DebugInfo) {
    for inst in program.insts.iter_mut().filter(|inst| matches!(inst.kind, Kind::Spill(_) | Kind::Reload(_))) {
        let remark = match program.mentions[inst.mentions().start].temp.file() {
            File::Scalar => Remark::ScalarSpill,
            File::Vector => Remark::VectorSpill,
        };
        inst.origin = debug.with_subject(inst.origin, Subject::Remark(remark));
    }
}
