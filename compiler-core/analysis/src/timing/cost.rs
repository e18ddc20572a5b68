//! What one instruction costs in ACO's model: how long it holds each unit, and when its result is ready.

use wavescope_isa::{Class, Counter, Family, Features, Flags, Generation, Inst, Machine, Opcode, Operand};

/// The parts of a SIMD that work side by side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resource {
    Scalar,
    Branch,
    Valu,
    /// Transcendentals, and what else runs below the full rate.
    ValuComplex,
    Lds,
    Export,
    Vmem,
}

pub(super) const RESOURCES: usize = Resource::Vmem as usize + 1;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// From issue to the result of arithmetic. GCN also starts nothing else for this long.
    pub latency: u32,
    pub resource: Option<Resource>,
    pub busy: u32,
    /// For how long it holds [`Resource::ValuComplex`] as well.
    pub complex: u32,
}

/// The cycles for which an instruction holds its unit, both halves of a wave64 on RDNA included.
pub fn issue_cycles(inst: &Inst, machine: Machine) -> u32 {
    let cost = Cost::of(inst, machine);
    cost.busy.max(cost.complex) * passes(inst, machine)
}

impl Cost {
    #[inline]
    pub fn of(inst: &Inst, machine: Machine) -> Self {
        let class = inst.opcode.class();
        let (latency, busy, complex) = if machine.target.generation >= Generation::Gfx10 {
            rdna(inst.opcode, machine)
        } else {
            let cycles = gcn(class, machine);
            (cycles, cycles, 0)
        };
        let resource = match class {
            Class::Barrier | Class::Waitcnt | Class::Other => None,
            Class::Sendmsg if machine.target.generation < Generation::Gfx10 => None,
            Class::Salu | Class::Sfpu | Class::Smem => Some(Resource::Scalar),
            Class::Branch | Class::Sendmsg => Some(Resource::Branch),
            Class::Ds if !inst.mods.gds => Some(Resource::Lds),
            Class::Ds | Class::Export => Some(Resource::Export),
            Class::Vmem => Some(Resource::Vmem),
            _ => Some(Resource::Valu),
        };
        Cost { latency, resource, busy: if resource.is_some() { busy } else { 0 }, complex }
    }
}

fn gcn(class: Class, machine: Machine) -> u32 {
    match class {
        Class::ValuFma if !machine.target.has(Features::FAST_FMA32) => 16,
        Class::Valu64 => 8,
        Class::ValuQuarterRate32 | Class::ValuTranscendental32 | Class::ValuDoubleConvert | Class::Export => 16,
        Class::ValuDoubleAdd => 32,
        Class::ValuDouble | Class::ValuDoubleTranscendental => 64,
        _ => 4,
    }
}

/// The latency, the time on its own unit and the time on the complex one.
fn rdna(opcode: Opcode, machine: Machine) -> (u32, u32, u32) {
    match opcode.class() {
        Class::Valu32 | Class::ValuFma => (5, 1, 0),
        Class::Valu64 => (6, 2, 2),
        Class::ValuQuarterRate32 => (8, 4, 4),
        Class::ValuTranscendental32 => (10, 1, 4),
        Class::ValuDouble | Class::ValuDoubleAdd | Class::ValuDoubleConvert => (22, 16, 16),
        Class::ValuDoubleTranscendental => (24, 16, 16),
        Class::ValuPseudoScalarTranscendental => (7, 1, 1),
        Class::Matrix => {
            let name = opcode.name();
            let is_gfx12 = machine.target.generation >= Generation::Gfx12;
            let is_fast = if is_gfx12 { !name.ends_with("f16") } else { name.ends_with("iu4") };
            let cycles = 32 >> (u32::from(is_gfx12) + u32::from(is_fast));
            (4 + cycles, cycles, 0)
        }
        Class::Salu => (2, 1, 0),
        Class::Sfpu => (4, 1, 0),
        Class::Branch | Class::Sendmsg => (0, 3, 0),
        Class::Smem | Class::Ds | Class::Export | Class::Vmem | Class::Barrier | Class::Waitcnt | Class::Other => {
            (0, 1, 0)
        }
    }
}

/// RDNA's SIMDs are 32 lanes wide, so a wave64 issues most vector instructions twice.
#[inline]
pub(super) fn passes(inst: &Inst, machine: Machine) -> u32 {
    use Class::*;
    let generation = machine.target.generation;
    let is_once = machine.wave_size == 32
        || generation < Generation::Gfx10
        || matches!(inst.opcode.class(), Salu | Sfpu | Smem | Branch | Sendmsg | Barrier | Waitcnt | Other | Matrix)
        || inst.opcode.class() == ValuPseudoScalarTranscendental
        || (generation >= Generation::Gfx11 && uses_both_alus(inst, generation));
    if is_once { 1 } else { 2 }
}

/// From gfx11 on, a second ALU can run the upper half of a wave64 beside the lower one, for simple operations.
fn uses_both_alus(inst: &Inst, generation: Generation) -> bool {
    use Opcode::*;
    match inst.opcode {
        _ if inst.mods.dpp.is_some() || inst.mods.dpp8.is_some() => false,
        v_add_f32 | v_sub_f32 | v_subrev_f32 | v_mul_f32 | v_min_f32 | v_max_f32 | v_mul_legacy_f32 => true,
        v_add_f16 | v_sub_f16 | v_subrev_f16 | v_mul_f16 | v_min_f16 | v_max_f16 => true,
        v_fma_f32 | v_fmac_f32 | v_fmaak_f32 | v_fmamk_f32 | v_fma_legacy_f32 | v_fmac_legacy_f32 => true,
        v_fma_f16 | v_fmac_f16 | v_fmaak_f16 | v_fmamk_f16 => true,
        v_mov_b32 | v_mov_b16 | v_cndmask_b32 | v_cndmask_b16 | v_writelane_b32 => true,
        v_movreld_b32 | v_movrels_b32 | v_movrelsd_b32 | v_movrelsd_2_b32 => true,
        v_add_u16 | v_sub_u16 | v_mad_u16 | v_min_u16 | v_max_u16 | v_mul_lo_u16 => true,
        v_add_i16 | v_sub_i16 | v_mad_i16 | v_min_i16 | v_max_i16 => true,
        v_and_b16 | v_or_b16 | v_xor_b16 | v_not_b16 | v_lshlrev_b16 | v_lshrrev_b16 | v_ashrrev_i16 => true,
        v_dot2_f32_f16 | v_dot2c_f32_f16 | v_dot2_f16_f16 | v_dot2_f32_bf16 | v_dot2_bf16_bf16 => true,
        v_fma_mix_f32 | v_fma_mixlo_f16 | v_fma_mixhi_f16 => {
            let adds_own_type = (inst.mods.opsel_hi & 0b100 == 0) == (inst.opcode == v_fma_mix_f32);
            let [a, b, c] = [0, 1, 2].map(|index| inst.src(index));
            let needs_three_vgprs = [a, b, c].into_iter().all(Operand::is_vgpr) && a != b && b != c && a != c;
            adds_own_type && !needs_three_vgprs
        }
        opcode if opcode.is(Flags::WAITS_FOR_EXPORTS) => generation >= Generation::Gfx11_5,
        opcode => {
            generation == Generation::Gfx11_5 && opcode.class() == Class::Valu32 && opcode.name().starts_with("v_cmp")
        }
    }
}

/// The cycles until memory answers, as one of the counters that the instruction raises sees it.
pub(super) fn memory_latency(inst: &Inst, counter: Counter) -> u32 {
    match inst.opcode.family() {
        Family::Export => 16,
        Family::LdsDirect => 13,
        Family::Smem if inst.defs.is_empty() => 200,
        Family::Smem if inst.srcs.is_empty() => 1,
        Family::Smem => {
            // Descriptors, and uniforms at fixed offsets, are taken to be in the cache.
            let is_descriptor = inst.src(0).reg().is_some_and(|base| base.dwords == 2);
            if is_descriptor || inst.src(1).reg().is_none_or(|offset| offset.is_null()) { 30 } else { 200 }
        }
        _ if counter == Counter::Lds => 20,
        _ => 320,
    }
}
