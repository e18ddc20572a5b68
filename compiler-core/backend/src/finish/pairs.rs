//! Joins independent vector instructions of a wave32 into VOPD pairs, which issue in one cycle.
//!
//! Each instruction takes the nearest later one that can move up to it. The encoder judges register banks and
//! scalar operands.

use wavescope_isa::{Family, Inst, Machine, Modifiers, Opcode, Reg};

use super::footprint::Footprint;
use super::{Code, Noted};

/// How far ahead a partner is sought.
const WINDOW: usize = 16;

pub fn form(code: &mut Code, machine: Machine) {
    if !machine.has_pairs() {
        return;
    }
    for block in &mut code.blocks {
        // A partner that has moved up leaves a gap; `None` marks it.
        let mut insts: Vec<Option<Noted>> = block.drain(..).map(Some).collect();
        for index in 0..insts.len() {
            let Some(mut first) = insts[index].take() else { continue };
            let later = &mut insts[index + 1..];
            if let Some((partner, pair)) = find_partner(&first.inst, later, machine) {
                later[partner] = None;
                first.inst = pair;
            }
            block.push(first);
        }
    }
}

fn can_pair(inst: &Inst) -> bool {
    inst.opcode.family() == Family::Valu
        && inst.opcode.can_pair()
        && inst.mods == Modifiers::default()
        && inst.defs.len() == 1
}

fn find_partner(first: &Inst, later: &[Option<Noted>], machine: Machine) -> Option<(usize, Inst)> {
    if !can_pair(first) {
        return None;
    }
    let (mut read, mut written) = (Footprint::default(), Footprint::default());
    let mut passed = first;
    for (index, next) in later.iter().enumerate().take(WINDOW).filter_map(|(i, next)| Some((i, &next.as_ref()?.inst))) {
        read.add(passed.reads(machine.wave_size));
        written.add(passed.writes(machine.wave_size));
        if !is_plain_arithmetic(next) || written.has_any([Reg::EXEC_LO]) {
            return None;
        }
        if can_pair(next)
            && first.defs[0].index % 2 != next.defs[0].index % 2
            && !written.has_any(next.source_regs())
            && !written.union(read).has_any([next.defs[0]])
            && let Some(pair) = legal_pair(first, next, machine)
        {
            return Some((index, pair));
        }
        passed = next;
    }
    None
}

/// Whether its operands say all that it depends on and changes.
fn is_plain_arithmetic(inst: &Inst) -> bool {
    use Opcode::*;
    let indexes_registers =
        matches!(inst.opcode, v_movreld_b32 | v_movrels_b32 | v_movrelsd_b32 | s_movreld_b32 | s_movreld_b64);
    let sets_mode = matches!(inst.opcode, s_setreg_b32 | s_setreg_imm32_b32);
    matches!(inst.opcode.family(), Family::Valu | Family::Salu) && !indexes_registers && !sets_mode
}

fn legal_pair(first: &Inst, second: &Inst, machine: Machine) -> Option<Inst> {
    let (first_commuted, second_commuted) = (commuted(first), commuted(second));
    for x in [first].into_iter().chain(&first_commuted) {
        for y in [second].into_iter().chain(&second_commuted) {
            let pair = if x.opcode.can_lead_pair() { Inst::pair(x, y) } else { Inst::pair(y, x) };
            // gfx12 can read one VGPR for both halves, but LLVM's assembler refuses that.
            let shares_vgpr = x.srcs.iter().zip(&y.srcs).any(|(a, b)| a == b && a.is_vgpr());
            if !shares_vgpr && machine.encoded_words(&pair).is_ok() {
                return Some(pair);
            }
        }
    }
    None
}

/// The same instruction with its first two sources in the other order, and so in other banks.
fn commuted(inst: &Inst) -> Option<Inst> {
    let opcode = inst.opcode.commuted().filter(|_| inst.src(0).is_vgpr())?;
    let mut commuted = Inst { opcode, ..inst.clone() };
    commuted.srcs.swap(0, 1);
    Some(commuted)
}
