//! Records what a wave tells the geometry engine, which the driver reads once the wave has ended.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Generation, Inst, Reg};

use crate::error::{Fault, Outcome};
use crate::memory::{GS_REGISTERS, Memory};
use crate::wave::{Wave, Word, lanes_of};

/// The low bits of the immediate of `s_sendmsg`.
const GEOMETRY: u32 = 2;
const GEOMETRY_DONE: u32 = 3;
const ALLOCATE: u32 = 9;

/// Each lane may emit 1,024 vertices and cut after each. A wave that sends more than that is in a loop.
const MOST_MESSAGES: usize = 64 * 2 * 1024 + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// Without NGG: the lanes have written a vertex, end their strip, or both.
    Geometry {
        stream: u32,
        lanes: u64,
        emits: bool,
        cuts: bool,
    },
    GeometryDone,
    /// With NGG: M0 says how many vertices and primitives the group will export.
    Allocate,
    /// On gfx11: the wave waits for the turn of the group that M0 names, and may pass the turn on.
    Ordered {
        releases: bool,
    },
    AddToCounter,
}

impl Message {
    /// The message that an instruction sends, if it sends one. Its lanes are not known yet.
    pub fn of(inst: &Inst, generation: Generation) -> Option<Self> {
        let (imm, has_legacy_stages) = (inst.mods.imm, generation < Generation::Gfx11);
        match inst.opcode {
            s_sendmsg if imm == ALLOCATE => Some(Self::Allocate),
            s_sendmsg if imm == GEOMETRY_DONE && has_legacy_stages => Some(Self::GeometryDone),
            s_sendmsg if imm & 15 == GEOMETRY && has_legacy_stages => {
                Some(Self::Geometry { stream: imm >> 8 & 3, lanes: 0, emits: imm & 0x20 != 0, cuts: imm & 0x10 != 0 })
            }
            // The two low bits of the second offset release the turn and end the wave's part in the order.
            ds_ordered_count if !has_legacy_stages => Some(Self::Ordered { releases: inst.mods.offset >> 8 & 3 == 3 }),
            ds_add_gs_reg_rtn | ds_sub_gs_reg_rtn => Some(Self::AddToCounter),
            _ => None,
        }
    }

    pub fn send(mut self, inst: &Inst, wave: &mut Wave, memory: &mut Memory) -> Outcome {
        let mut m0 = wave.scalar(Reg::M0);
        match &mut self {
            Self::Geometry { .. } | Self::GeometryDone | Self::Ordered { .. } if wave.active_lanes()? == 0 => {
                return Fault::Protocol.stop("with no active lane, this can hang the hardware");
            }
            Self::Geometry { lanes, .. } => *lanes = wave.active_lanes()?,
            Self::Allocate if wave.messages.iter().any(|sent| sent.0 == Self::Allocate) || !wave.exports.is_empty() => {
                return Fault::Protocol.stop("space for exports is requested twice, or after an export");
            }
            Self::AddToCounter if wave.active_lanes()? == 0 => return Ok(()),
            Self::Ordered { .. } => set_result(inst, wave, Word::UNDEFINED),
            Self::AddToCounter => {
                m0 = Word::default();
                add_to_counter(inst, wave, memory)?;
                // Room is given back outside the group's turn.
                if inst.opcode == ds_sub_gs_reg_rtn {
                    return Ok(());
                }
            }
            Self::Allocate | Self::GeometryDone => {}
        }
        if wave.messages.len() == MOST_MESSAGES {
            return Fault::Protocol.stop(format_args!("the wave sends more than {MOST_MESSAGES} messages"));
        }
        wave.messages.push((self, m0.require("the message in M0")?));
        Ok(())
    }
}

/// Only the first active lane takes part.
fn add_to_counter(inst: &Inst, wave: &mut Wave, memory: &mut Memory) -> Outcome {
    let (lane, address) = (wave.exec().bits.trailing_zeros() as usize, GS_REGISTERS + inst.mods.offset as u64);
    let data = inst.source_regs().find(|reg| reg.is_vgpr()).expect("the instruction has data");
    let (old, amount) = (memory.read(address, 4)?, wave.vector(data).get(lane).require("the atomic")?);
    let amount = if inst.opcode == ds_sub_gs_reg_rtn { amount.wrapping_neg() } else { amount };
    memory.write(address, 4, old.bits.wrapping_add(amount).into(), false)?;
    set_result(inst, wave, old);
    Ok(())
}

fn set_result(inst: &Inst, wave: &mut Wave, word: Word) {
    if let Some(lane) = lanes_of(wave.exec().bits).next() {
        wave.vector_mut(inst.defs[0].part(0)).set(lane, word);
    }
}
