//! Instructions that move whole dwords between lanes, or between a lane and a scalar register.

use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Generation, Inst, Operand};

use crate::error::{Fault, Outcome};
use crate::scalar;
use crate::wave::{Wave, Word, lanes_of, whole_quads};

pub type CrossLane = fn(&Inst, &mut Wave, Generation) -> Outcome;

pub fn find(opcode: Opcode) -> Option<CrossLane> {
    Some(match opcode {
        v_readlane_b32 | v_readfirstlane_b32 => read_lane,
        v_writelane_b32 => write_lane,
        v_permlane16_b32 | v_permlanex16_b32 | v_permlane16_var_b32 | v_permlanex16_var_b32 => permute_rows,
        v_permlane64_b32 => swap_halves,
        ds_swizzle_b32 => swizzle,
        ds_bpermute_b32 | ds_bpermute_fi_b32 => pull,
        ds_permute_b32 => push,
        lds_param_load => load_parameter,
        _ => return None,
    })
}

fn read(wave: &Wave, operand: Operand, lane: usize) -> Word {
    match operand {
        Operand::Reg(reg) if !reg.is_scalar() => wave.vector(reg).get(lane),
        _ => scalar::read(wave, operand).half(0),
    }
}

fn read_lane(inst: &Inst, wave: &mut Wave, _: Generation) -> Outcome {
    let lane = match inst.srcs.get(1) {
        Some(&select) => read(wave, select, 0).rearrange(|bits| bits % wave.size).value(),
        None => {
            // With no lane active it reads lane 0.
            let exec = wave.exec();
            let first = (exec.bits | exec.undefined).trailing_zeros() % 64;
            (exec.undefined >> first & 1 == 0).then_some(first)
        }
    };
    wave.set_scalar(inst.defs[0], lane.map_or(Word::UNDEFINED, |lane| read(wave, inst.srcs[0], lane as usize)));
    Ok(())
}

fn write_lane(inst: &Inst, wave: &mut Wave, _: Generation) -> Outcome {
    let lane = read(wave, inst.srcs[1], 0).rearrange(|bits| bits % wave.size).require("the lane")?;
    let word = read(wave, inst.srcs[0], 0);
    wave.vector_mut(inst.defs[0]).set(lane as usize, word);
    Ok(())
}

/// Gives each of `lanes` the word that `value` computes for it, if any. All are computed before one is written.
fn assign(inst: &Inst, wave: &mut Wave, lanes: u64, value: impl Fn(&Wave, usize) -> Option<Word>) -> Outcome {
    let mut result = wave.vector(inst.defs[0]).clone();
    for lane in lanes_of(lanes) {
        if let Some(word) = value(wave, lane) {
            result.set(lane, word);
        }
    }
    *wave.vector_mut(inst.defs[0]) = result;
    Ok(())
}

fn permute_rows(inst: &Inst, wave: &mut Wave, _: Generation) -> Outcome {
    let exec = wave.active_lanes()?;
    let (fetch_inactive, zero_fill) = (inst.mods.opsel & 1 != 0, inst.mods.opsel & 2 != 0);
    let other_row = if matches!(inst.opcode, v_permlanex16_b32 | v_permlanex16_var_b32) { 16 } else { 0 };
    assign(inst, wave, exec, |wave, lane| {
        let select = match inst.srcs[1..] {
            [low, high] => {
                read(wave, if lane & 8 == 0 { low } else { high }, 0).rearrange(|bits| bits >> (4 * (lane & 7)))
            }
            _ => read(wave, inst.srcs[1], lane),
        };
        let Some(column) = select.rearrange(|bits| bits & 15).value() else { return Some(Word::UNDEFINED) };
        let from = (lane & !15 ^ other_row) | column as usize;
        match fetch_inactive || exec >> from & 1 == 1 {
            true => Some(read(wave, inst.srcs[0], from)),
            false => zero_fill.then(Word::default),
        }
    })
}

/// In wave32 it does nothing.
fn swap_halves(inst: &Inst, wave: &mut Wave, _: Generation) -> Outcome {
    let lanes = if wave.size == 64 { wave.active_lanes()? } else { 0 };
    assign(inst, wave, lanes, |wave, lane| Some(read(wave, inst.srcs[0], lane ^ 32)))
}

fn swizzle(inst: &Inst, wave: &mut Wave, generation: Generation) -> Outcome {
    let (exec, pattern) = (wave.active_lanes()?, inst.mods.offset as usize);
    let field = |at: usize| pattern >> at & 31;
    let has_more_modes = generation >= Generation::Gfx9;
    if has_more_modes && pattern >= 0xe000 {
        return Fault::Unsupported.stop("the emulator does not model the FFT mode of this instruction");
    }
    assign(inst, wave, exec, |wave, lane| {
        let from = match pattern {
            0xc000.. if has_more_modes => {
                let rotated = if pattern & 0x400 == 0 { lane + field(5) } else { lane + 32 - field(5) };
                lane & (32 | field(0)) | rotated & 31 & !field(0)
            }
            0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
            _ => lane & 32 | (lane & field(0) | field(5)) ^ field(10),
        };
        Some(if exec >> from & 1 == 1 { read(wave, inst.srcs[0], from) } else { Word::default() })
    })
}

/// The lane that a permute's byte address names. gfx10 and gfx11 permute each half of a wave64 by itself.
fn addressed_lane(inst: &Inst, wave: &Wave, lane: usize, generation: Generation) -> Option<usize> {
    let by_halves = (Generation::Gfx10..Generation::Gfx12).contains(&generation);
    let span = if by_halves { 32 } else { wave.size };
    let address = read(wave, inst.srcs[0], lane).rearrange(|bits| bits % (4 * span)).value()?;
    Some(lane & !(span as usize - 1) | (address.wrapping_add(inst.mods.offset as u32) / 4 % span) as usize)
}

fn pull(inst: &Inst, wave: &mut Wave, generation: Generation) -> Outcome {
    let exec = wave.active_lanes()?;
    let readable = if inst.opcode == ds_bpermute_fi_b32 { u64::MAX } else { exec };
    assign(inst, wave, exec, |wave, lane| {
        Some(match addressed_lane(inst, wave, lane, generation) {
            Some(from) if readable >> from & 1 == 1 => read(wave, inst.srcs[1], from),
            Some(_) => Word::default(),
            None => Word::UNDEFINED,
        })
    })
}

/// Where several lanes send to one, the highest wins.
fn push(inst: &Inst, wave: &mut Wave, generation: Generation) -> Outcome {
    let exec = wave.active_lanes()?;
    let mut received = [Word::default(); 64];
    for lane in lanes_of(exec) {
        let to = addressed_lane(inst, wave, lane, generation).ok_or_else(|| crate::wave::undefined("the lane"))?;
        received[to] = read(wave, inst.srcs[1], lane);
    }
    assign(inst, wave, exec, |_, lane| Some(received[lane]))
}

/// Spreads P0, P10 and P20 over the first three lanes of every quad that has an active lane.
fn load_parameter(inst: &Inst, wave: &mut Wave, _: Generation) -> Outcome {
    let plane = wave.plane(inst.mods.attribute, inst.mods.channel)?;
    let lanes = whole_quads(wave.active_lanes()?);
    assign(inst, wave, lanes, |_, lane| Some(plane.get(lane & 3).copied().unwrap_or(0).into()))
}
