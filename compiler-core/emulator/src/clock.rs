//! The clocks. Each counts the instructions that the run has executed.

use wavescope_isa::Inst;
use wavescope_isa::Opcode::*;

use crate::control::hardware_register;
use crate::wave::Wave;

const GET_REALTIME: u32 = 131;
const SHADER_CYCLES: u32 = 29;
const SHADER_CYCLES_HIGH: u32 = 30;

pub fn is_read_by(inst: &Inst) -> bool {
    match inst.opcode {
        s_memtime | s_memrealtime => true,
        s_sendmsg_rtn_b64 => inst.mods.imm == GET_REALTIME,
        s_getreg_b32 => matches!(hardware_register(inst), (SHADER_CYCLES | SHADER_CYCLES_HIGH, ..)),
        _ => false,
    }
}

pub fn read(inst: &Inst, wave: &mut Wave, time: u64) {
    if inst.opcode != s_getreg_b32 {
        return wave.set_pair(inst.defs[0], time.into());
    }
    let (register, offset, mask) = hardware_register(inst);
    let half = if register == SHADER_CYCLES_HIGH { time >> 32 } else { time } as u32;
    wave.set_scalar(inst.defs[0], ((half & mask) >> offset).into());
}
