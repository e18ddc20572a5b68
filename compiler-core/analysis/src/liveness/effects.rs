//! Which halves of which registers an instruction needs, and which it replaces, as one lane sees it.

use wavescope_isa::Opcode::*;
use wavescope_isa::{Family, Flags, Generation, Inst, Listing, Machine, Reg, Select, Takes, Type, Unused};

use super::masks::Role;
use super::paths::Paths;
use super::set::{HIGH, Halves, LOW, RegisterSet, WHOLE};

pub(super) struct Effects {
    machine: Machine,
    /// Every register that the code names: all that an indexed move can reach.
    named: RegisterSet,
    /// VGPRs whose lanes hold scalars, and so matter in inactive lanes too.
    lane_holders: RegisterSet,
    /// The VGPRs that borrowed lanes write. In any other, what such a lane reads is garbage.
    whole_wave: RegisterSet,
    /// `s_set_gpr_idx_on` makes any vector instruction an indexed one.
    indexes_anywhere: bool,
}

impl Effects {
    pub fn new(listing: &Listing, paths: &Paths) -> Self {
        let (named, lane_holders, whole_wave) = Default::default();
        let mut effects =
            Effects { machine: listing.machine, named, lane_holders, whole_wave, indexes_anywhere: false };
        for inst in listing.lines.iter().map(|line| &line.inst) {
            inst.defs.iter().copied().chain(inst.source_regs()).for_each(|reg| effects.named.insert(reg, WHOLE));
            effects.indexes_anywhere |= inst.opcode == s_set_gpr_idx_on;
            if inst.opcode == v_writelane_b32 {
                effects.lane_holders.insert(inst.defs[0], WHOLE);
            }
        }
        let borrowed = paths.nodes.iter().filter(|node| node.role == Role::Borrowed);
        for line in borrowed.flat_map(|node| &listing.lines[node.instructions.clone()]) {
            line.inst.defs.iter().for_each(|&reg| effects.whole_wave.insert(reg, WHOLE));
        }
        effects
    }

    /// Turns what is live after the instruction into what is live before it.
    pub fn step_back(&self, live: &mut RegisterSet, inst: &Inst, role: Role) {
        if is_indexed(inst) || (self.indexes_anywhere && inst.opcode.family() == Family::Valu) {
            live.add(&self.named);
            return;
        }
        let passes_halves_on = matches!(inst.opcode, v_mov_b32 | v_cndmask_b32) && is_plain(inst);
        let wanted = if passes_halves_on && live.halves(inst.defs[0]) == LOW { LOW } else { WHOLE };
        for reg in inst.writes(self.machine.wave_size) {
            if reg.is_scalar() {
                live.remove(reg, WHOLE);
            } else if role != Role::Inactive {
                live.remove(reg, self.replaced(inst));
            }
        }
        for reg in inst.reads(self.machine.wave_size).filter(|reg| reg.is_scalar()) {
            live.insert(reg, WHOLE);
        }
        for (index, source) in inst.srcs.iter().enumerate() {
            let Some(reg) = source.reg().filter(|reg| !reg.is_scalar()) else { continue };
            let is_read = match role {
                Role::Active => true,
                Role::Borrowed if self.whole_wave.contains(reg) => true,
                _ => inst.opcode == v_readlane_b32 && self.lane_holders.contains(reg),
            };
            if is_read {
                live.insert(reg, needed(inst, index) & wanted);
            }
        }
        // These add to their result without naming it as a source.
        if role != Role::Inactive && (inst.opcode.is(Flags::SPARSE) || inst.opcode == v_cvt_pkaccum_u8_f32) {
            live.insert(inst.defs[0], WHOLE);
        }
    }

    /// The halves of its vector results that an active lane is sure to overwrite.
    fn replaced(&self, inst: &Inst) -> Halves {
        let (opcode, mods, target) = (inst.opcode, &inst.mods, self.machine.target);
        let may_skip_lane = mods.dpp.is_some_and(|dpp| !dpp.bound_ctrl || dpp.row_mask & dpp.bank_mask != 0xf)
            || (opcode.name().starts_with("v_permlane") && mods.opsel == 0);
        if may_skip_lane || mods.tfe || mods.lwe {
            return 0;
        } else if let Some(sdwa) = mods.sdwa {
            return if sdwa.unused == Unused::Preserve { covered(sdwa.dst) } else { WHOLE };
        }
        let is_half = match opcode.family() {
            _ if target.generation < Generation::Gfx9 => false,
            // On gfx9, the opcodes that it took over from gfx8 still clear the high half.
            Family::Valu => {
                let keeps = opcode.takes_on(target).contains(Takes::OPSEL) || opcode.sources().contains(&Type::Mix);
                opcode.results()[0].is_16_bit() && (keeps || target.generation >= Generation::Gfx10)
            }
            _ => opcode.is(Flags::D16) && !opcode.name().contains("_xy"),
        };
        match opcode {
            _ if !is_half => WHOLE,
            v_mad_mixhi_f16 | v_fma_mixhi_f16 => HIGH,
            _ if mods.opsel & 0b1000 != 0 || opcode.name().contains("d16_hi") => HIGH,
            _ => LOW,
        }
    }
}

/// The halves of a vector source that it looks at.
fn needed(inst: &Inst, source: usize) -> Halves {
    let (opcode, mods) = (inst.opcode, &inst.mods);
    let half = |bits: u8| if bits >> source & 1 == 0 { LOW } else { HIGH };
    let is_last = source + 1 == opcode.sources().len();
    match (opcode.sources().get(source), mods.sdwa) {
        _ if mods.dual.is_some() => WHOLE,
        (_, Some(sdwa)) => match sdwa.src.get(source) {
            Some(Select::Byte0 | Select::Byte1 | Select::Word0) => LOW,
            Some(Select::Byte2 | Select::Byte3 | Select::Word1) => HIGH,
            _ => WHOLE,
        },
        _ if opcode.is(Flags::INTERPOLATES) || (is_last && opcode.is(Flags::TIED) && mods.opsel != 0) => WHOLE,
        (Some(Type::Mix), _) if mods.opsel_hi >> source & 1 == 1 => half(mods.opsel),
        (Some(Type::PkF16 | Type::PkI16), _) if opcode.name().starts_with("v_pk_") && !opcode.is(Flags::TIED) => {
            half(mods.opsel) | half(mods.opsel_hi)
        }
        (Some(ty), _) if ty.is_16_bit() => half(mods.opsel),
        _ if is_last && opcode.is(Flags::STORE) => {
            let is_narrow = ["_byte", "_short", "_b8", "_b16"].iter().any(|end| opcode.name().ends_with(end));
            if is_narrow { LOW } else { WHOLE }
        }
        _ => WHOLE,
    }
}

/// The halves that a part of a register covers in full.
fn covered(select: Select) -> Halves {
    match select {
        Select::Word0 => LOW,
        Select::Word1 => HIGH,
        Select::Dword => WHOLE,
        _ => 0,
    }
}

/// Whether it reaches registers that it does not name: through M0, or in code that it calls.
fn is_indexed(inst: &Inst) -> bool {
    (inst.opcode.is(Flags::READS_M0) && inst.opcode.name().contains("rel"))
        || matches!(inst.opcode, s_setpc_b64 | s_swappc_b64 | s_call_b64)
}

fn is_plain(inst: &Inst) -> bool {
    inst.mods.is_plain() && inst.mods.dual.is_none() && inst.mods.dpp.is_none() && inst.mods.dpp8.is_none()
}

/// The register that a plain move copies into `written`.
pub(super) fn copied(inst: &Inst, written: Reg) -> Option<Reg> {
    if let Some(halves) = inst.halves() {
        return halves.iter().find_map(|half| copied(half, written));
    }
    let result = inst.defs.iter().position(|result| result.overlaps(written))?;
    let is_move = matches!(inst.opcode, v_mov_b32 | v_swap_b32 | s_mov_b32 | s_mov_b64) && is_plain(inst);
    Some(inst.src(result).reg().filter(|_| is_move)?.part((written.index - inst.defs[result].index) as u8))
}
