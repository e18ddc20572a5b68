//! Hazards that an instruction and its neighbours in the code show, whichever path a wave takes.

use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Family, Features, Flags, Generation, Inst, Reg, Target};

use super::{hazard, is_cdna3};
use crate::code::{Code, Step};
use crate::control::DEALLOCATE_VGPRS;
use crate::error::Outcome;

pub fn placement(code: &Code, index: usize) -> Outcome {
    let (step, target) = (&code.steps[index], code.machine.target);
    let neighbour = |distance| code.steps.get(index.checked_add_signed(distance)?).map(|step| &step.inst);
    match target.generation {
        Generation::Gfx9 => gfx9(step, target, code.allocation.vgprs),
        Generation::Gfx10 => gfx10(step, &code.steps[index + 1..]),
        Generation::Gfx11 | Generation::Gfx11_5 | Generation::Gfx12 => {
            gfx11(step, neighbour(-1).map(|inst| inst.opcode), neighbour(1), target.generation)
        }
        _ => Ok(()),
    }
}

fn gfx9(step: &Step, target: &Target, vgprs: u32) -> Outcome {
    let inst = &step.inst;
    let is_cdna3 = is_cdna3(target);
    if step.effects.family == Family::Scratch && inst.mods.offset < 0 && inst.srcs[1].reg().is_some() && !is_cdna3 {
        return hazard("scratch offset", "a negative offset from a scalar base faults");
    }
    let shifts = matches!(inst.opcode, v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64);
    let is_last = |reg: Reg| reg.is_vgpr() && reg.number() % 8 == 7 && u32::from(reg.number()) + 1 == vgprs;
    if shifts && target.has(Features::UNIFIED_VGPR_FILE) && !is_cdna3 && inst.srcs[0].reg().is_some_and(is_last) {
        return hazard("Shift64HighReg", "the shift amount is in the last register of the allocation");
    }
    Ok(())
}

fn gfx10(step: &Step, following: &[Step]) -> Outcome {
    let (inst, family) = (&step.inst, step.effects.family);
    let has_scattered_address = |step: &Step| step.effects.family == Family::Image && step.words > 2;
    if inst.opcode.is(Flags::BRANCH) && inst.mods.imm == 0x3f {
        hazard("Offset3f", "a branch over exactly 63 words goes astray")
    } else if inst.opcode == s_inst_prefetch {
        hazard("prefetch", "this instruction can hang the chip")
    } else if family == Family::Flat && inst.mods.offset != 0 {
        hazard("flat offset", "the chip ignores the offset")
    } else if family == Family::Scratch && inst.mods.offset % 4 < 0 && inst.srcs[0].reg().is_some() {
        hazard("scratch offset", "a negative offset from a vector base must be a multiple of four")
    } else if family == Family::Image && step.words > 3 {
        hazard("NSA limit", "the address has more than five separate registers")
    } else if inst.opcode == s_clause
        && following.iter().take(inst.mods.imm as usize % 64 + 1).any(has_scattered_address)
    {
        hazard("NSA clause", "the clause holds an image instruction with separate address registers")
    } else {
        Ok(())
    }
}

fn gfx11(step: &Step, previous: Option<Opcode>, next: Option<&Inst>, generation: Generation) -> Outcome {
    let inst = &step.inst;
    let overlaps_source = || inst.source_regs().any(|reg| reg.overlaps(inst.defs[0]));
    let continues_run = next.is_some_and(|next| next.opcode == exp || next.opcode == s_setprio && next.mods.imm == 0);
    match inst.opcode {
        s_sendmsg if inst.mods.imm == DEALLOCATE_VGPRS && previous != Some(s_nop) => {
            hazard("dealloc", "the message that frees VGPRs must follow an s_nop")
        }
        v_mad_u64_u32 | v_mad_i64_i32 if generation == Generation::Gfx11 && overlaps_source() => {
            hazard("MAD forwarding", "its result overlaps a source")
        }
        exp if generation == Generation::Gfx11_5 && !continues_run => {
            hazard("export priority", "a run of exports must end with s_setprio 0")
        }
        _ => Ok(()),
    }
}
