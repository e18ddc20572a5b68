//! Finds the source position that each instruction serves.
//!
//! Set-up code, waits, no-ops and copies have none of their own. They take that of the first instruction that reads
//! their result, or else of the next instruction; what is left at the end takes the last position. A primitive
//! shader's dealings with the fixed hardware serve the export of the position.

use wavescope_ir::Origin;
use wavescope_isa::{Family, Flags, Inst, Opcode, Reg, export_target};

use crate::shader::Shader;

/// One for each instruction. They are all [`Origin::NONE`] if the input has no lines.
pub(crate) fn served(shader: &Shader) -> Vec<Origin> {
    let own = |&origin: &Origin| shader.debug.position(origin).map(|_| origin);
    let Some(mut next) = shader.origins.iter().rev().find_map(own) else {
        return vec![Origin::NONE; shader.listing.lines.len()];
    };
    let wave_size = shader.program.wave_size;
    let mut lines = shader.listing.lines.iter().zip(&shader.origins);
    let position_export = lines.find(|(line, _)| exports(&line.inst, export_target::POS0)).and_then(|(_, it)| own(it));
    let mut readers = [None; Reg::COUNT];
    let mut origins = shader.origins.clone();
    for (line, origin) in shader.listing.lines.iter().zip(&mut origins).rev() {
        let written = line.inst.writes(wave_size).flat_map(Reg::indices);
        let reader = written.fold(None, |found, register| readers[register].take().or(found));
        next = own(origin).or(reader).or(position_export.filter(|_| is_plumbing(&line.inst))).unwrap_or(next);
        *origin = next;
        line.inst.reads(wave_size).flat_map(Reg::indices).for_each(|register| readers[register] = Some(next));
    }
    origins
}

fn exports(inst: &Inst, target: u8) -> bool {
    inst.opcode.family() == Family::Export && inst.mods.export_target == target
}

fn is_plumbing(inst: &Inst) -> bool {
    inst.opcode == Opcode::s_sendmsg || inst.opcode.is(Flags::BRANCH) || exports(inst, export_target::PRIMITIVE)
}
