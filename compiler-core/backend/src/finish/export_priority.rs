//! gfx11.5 can hang unless a wave that exports runs at raised priority and drops it after each run of exports.

use wavescope_isa::{Family, Features, Inst, Machine, Opcode, Reg};

use super::flow::Edits;
use super::{Code, Noted};

const RAISED: u32 = 2;

pub fn insert(code: &mut Code, machine: Machine) {
    let is_export = |noted: &Noted| noted.inst.opcode.family() == Family::Export;
    if !machine.target.has(Features::EXPORT_PRIORITY) || !code.blocks.iter().flatten().any(is_export) {
        return;
    }
    let mut edits = Edits::default();
    edits.insert_before(Inst::control(Opcode::s_setprio, RAISED));
    for block in &mut code.blocks {
        for index in (0..block.len()).filter(|&index| is_export(&block[index])) {
            let next = block.get(index + 1);
            if !next.is_some_and(is_export) {
                edits.at = index + 1;
                yield_priority(&mut edits, next.is_some_and(|next| next.inst.opcode == Opcode::s_endpgm));
            }
        }
        edits.apply(block);
    }
}

fn yield_priority(edits: &mut Edits, is_last: bool) {
    edits.insert_before(Inst::control(Opcode::s_setprio, 0));
    if !is_last {
        edits.insert_before(Inst::new(Opcode::s_waitcnt_expcnt, &[], &[Reg::NULL.into()]));
    }
    edits.insert_before(Inst::control(Opcode::s_nop, 0));
    edits.insert_before(Inst::control(Opcode::s_nop, 0));
    if !is_last {
        edits.insert_before(Inst::control(Opcode::s_setprio, RAISED));
    }
}
