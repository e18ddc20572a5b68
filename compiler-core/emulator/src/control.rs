//! Branches, barriers and the hardware registers.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Generation, Inst, Operand, Reg};

use crate::error::{Fault, Outcome};
use crate::float::Mode;
use crate::scalar;
use crate::wave::{Wave, Word, low_bits};

/// Where a wave goes after an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To the instruction's own target.
    Branch,
    Jump(u64),
    /// Arrives at the workgroup's barrier, waits at it, or both.
    Barrier {
        signal: bool,
        wait: bool,
    },
    End,
}

/// Takes the address of the next instruction.
pub type Control = fn(&Inst, &mut Wave, u64) -> Outcome<Flow>;

/// A message of `s_sendmsg`.
pub const DEALLOCATE_VGPRS: u32 = 3;

/// The registers of `s_setreg`.
const MODE: u32 = 1;
const FLAT_SCRATCH_LOW: u32 = 20;
const FLAT_SCRATCH_HIGH: u32 = 21;

/// The id of the workgroup's own barrier on gfx12.
const WORKGROUP_BARRIER: Operand = Operand::Const(0xffff_ffff);

pub fn find(inst: &Inst, generation: Generation) -> Option<Control> {
    Some(match inst.opcode {
        s_endpgm => |_, _, _| Ok(Flow::End),
        s_branch => |_, _, _| Ok(Flow::Branch),
        s_cbranch_scc0 => |_, wave, _| branch_if(wave.scc, 0),
        s_cbranch_scc1 => |_, wave, _| branch_if(wave.scc, 1),
        s_cbranch_vccz => |_, wave, _| branch_if(wave.scalar(Reg::VCCZ), 1),
        s_cbranch_vccnz => |_, wave, _| branch_if(wave.scalar(Reg::VCCZ), 0),
        s_cbranch_execz => |_, wave, _| branch_if(wave.exec().is_zero(), 1),
        s_cbranch_execnz => |_, wave, _| branch_if(wave.exec().is_zero(), 0),
        s_getpc_b64 | s_setpc_b64 | s_swappc_b64 | s_call_b64 => move_program_counter,
        s_barrier => |_, _, _| Ok(Flow::Barrier { signal: true, wait: true }),
        s_barrier_signal if inst.srcs[0] == WORKGROUP_BARRIER => {
            |_, _, _| Ok(Flow::Barrier { signal: true, wait: false })
        }
        s_barrier_wait if inst.mods.imm == 0xffff => |_, _, _| Ok(Flow::Barrier { signal: false, wait: true }),
        s_sendmsg if inst.mods.imm == DEALLOCATE_VGPRS && generation >= Generation::Gfx11 => |_, _, _| Ok(Flow::Next),
        s_round_mode => |inst, wave, _| set_mode(wave, 0x0f, inst.mods.imm),
        s_denorm_mode => |inst, wave, _| set_mode(wave, 0xf0, inst.mods.imm << 4),
        s_setreg_b32 | s_setreg_imm32_b32 => set_register,
        s_getreg_b32 => get_register,
        s_set_gpr_idx_on | s_set_gpr_idx_idx | s_set_gpr_idx_mode | s_set_gpr_idx_off => set_indexing,
        _ => return None,
    })
}

/// Whether the instruction only waits, hints or maintains caches. None of that changes a result here.
pub fn has_no_effect(inst: &Inst) -> bool {
    let name = inst.opcode.name();
    matches!(
        inst.opcode,
        s_nop | v_nop | ds_nop | s_sleep | s_setprio | s_clause | s_inst_prefetch | s_delay_alu | s_version
    ) || matches!(inst.opcode, s_icache_inv | s_gl1_inv | buffer_gl0_inv | buffer_gl1_inv)
        || ["s_wait", "s_dcache", "s_prefetch", "buffer_wb", "buffer_inv", "global_wb", "global_inv"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

#[inline]
fn branch_if(condition: Word, expected: u32) -> Outcome<Flow> {
    Ok(if condition.require("the branch")? == expected { Flow::Branch } else { Flow::Next })
}

fn move_program_counter(inst: &Inst, wave: &mut Wave, next_address: u64) -> Outcome<Flow> {
    let flow = match inst.srcs.first() {
        Some(&address) => Flow::Jump(scalar::read(wave, address).require("the branch")?),
        None if inst.opcode == s_call_b64 => Flow::Branch,
        None => Flow::Next,
    };
    if let Some(&result) = inst.defs.first() {
        wave.set_pair(result, next_address.into());
    }
    Ok(flow)
}

fn set_mode(wave: &mut Wave, mask: u32, bits: u32) -> Outcome<Flow> {
    wave.mode = Mode((u32::from(wave.mode.0) & !mask | bits & mask) as u8);
    Ok(Flow::Next)
}

/// The register that an immediate names, with the offset and mask of the field.
pub fn hardware_register(inst: &Inst) -> (u32, u32, u32) {
    let (register, offset, width) = (inst.mods.imm & 63, inst.mods.imm >> 6 & 31, (inst.mods.imm >> 11 & 31) + 1);
    (register, offset, (low_bits(width) << offset) as u32)
}

fn set_register(inst: &Inst, wave: &mut Wave, _: u64) -> Outcome<Flow> {
    let word = scalar::read(wave, inst.srcs[0]).half(0);
    match hardware_register(inst) {
        (MODE, offset, mask @ ..=0xff) => set_mode(wave, mask, word.require("the mode")? << offset),
        (register @ (FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH), 0, u32::MAX) => {
            wave.set_scalar(Reg::FLAT_SCRATCH.part((register - FLAT_SCRATCH_LOW) as u8), word);
            Ok(Flow::Next)
        }
        _ => unknown_register(),
    }
}

fn get_register(inst: &Inst, wave: &mut Wave, _: u64) -> Outcome<Flow> {
    let (MODE, offset, mask @ ..=0xff) = hardware_register(inst) else { return unknown_register() };
    wave.set_scalar(inst.defs[0], ((u32::from(wave.mode.0) & mask) >> offset).into());
    Ok(Flow::Next)
}

fn unknown_register() -> Outcome<Flow> {
    Fault::Unsupported
        .stop("of the hardware registers, the emulator models only the float mode, the scratch address and the clock")
}

/// M0 holds the index in its low byte, and the operands that it applies to in bits 15:12.
fn set_indexing(inst: &Inst, wave: &mut Wave, _: u64) -> Outcome<Flow> {
    let mut m0 = wave.scalar(Reg::M0);
    if let Some(&index) = inst.srcs.first() {
        m0 = m0.insert(scalar::read(wave, index).half(0), 0xff);
    }
    if inst.opcode != s_set_gpr_idx_idx {
        wave.indexed_operands = if inst.opcode == s_set_gpr_idx_off { 0 } else { inst.mods.imm & 15 };
    }
    if matches!(inst.opcode, s_set_gpr_idx_on | s_set_gpr_idx_mode) {
        m0 = m0.insert((inst.mods.imm << 12).into(), 0xf000);
    }
    wave.set_scalar(Reg::M0, m0);
    Ok(Flow::Next)
}

/// The plain instruction that an indexed one amounts to, with the index that M0 holds now.
pub fn resolve_index(inst: &Inst, wave: &Wave) -> Outcome<Inst> {
    const RESULT: u32 = 8;
    let (opcode, operands, index_bits) = match inst.opcode {
        v_movrels_b32 => (v_mov_b32, 1, u32::MAX),
        v_movreld_b32 => (v_mov_b32, RESULT, u32::MAX),
        v_movrelsd_b32 => (v_mov_b32, RESULT | 1, u32::MAX),
        s_movrels_b32 => (s_mov_b32, 1, u32::MAX),
        s_movrels_b64 => (s_mov_b64, 1, u32::MAX),
        s_movreld_b32 => (s_mov_b32, RESULT, u32::MAX),
        s_movreld_b64 => (s_mov_b64, RESULT, u32::MAX),
        opcode => (opcode, wave.indexed_operands, 0xff),
    };
    let index = wave.scalar(Reg::M0).rearrange(|bits| bits & index_bits).require("the index in M0")?;
    let scalars_too = opcode.family() == wavescope_isa::Family::Salu;
    let moved = |reg: Reg| {
        let file_size = if reg.is_scalar() { Reg::VCC_LO.index } else { Reg::FIRST_VGPR };
        match u64::from(reg.number()) + u64::from(index) + u64::from(reg.dwords) <= file_size.into() {
            _ if reg.is_scalar() && !scalars_too => Ok(reg),
            true => Ok(Reg::new(reg.index + index as u16, reg.dwords)),
            false => Fault::Allocation.stop(format_args!("index {index} leads out of the register file")),
        }
    };
    let mut resolved = Inst { opcode, ..inst.clone() };
    for (position, source) in resolved.srcs.iter_mut().enumerate().take(3) {
        if let Some(reg) = source.reg().filter(|_| operands >> position & 1 == 1) {
            *source = moved(reg)?.into();
        }
    }
    if let Some(result) = resolved.defs.first_mut().filter(|_| operands & RESULT != 0) {
        *result = moved(*result)?;
    }
    Ok(resolved)
}
