//! Turns a decoded instruction into the parts that the vector ALU runs. `None` means that it is not modelled.

use arrayvec::ArrayVec;
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{
    Class, Family, Flags, Generation, Inst, Machine, Modifiers, Omod, Operand, Reg, Select, Takes, Type, Unused,
};

use super::dpp::Permutation;
use super::input::{Input, Origin, Shape};
use super::integer::DotProduct;
use super::lanes::{Half, Kernel};
use super::{
    Denormals, Destination, Field, OutputModifiers, Part, RESULT_IN_HIGH_HALF, VectorOp, compare, integer, real,
};
use crate::wave::Lanes;

impl VectorOp {
    pub fn new(inst: &Inst, machine: Machine) -> Option<Self> {
        let (first, second) = if let Some([x, y]) = inst.halves() {
            (Part::new(&x, machine)?, Some(Part::new(&y, machine)?))
        } else if inst.opcode == v_swap_b32 {
            let half =
                |index: usize| Part::new(&Inst::new(v_mov_b32, &[inst.defs[index]], &[inst.srcs[index]]), machine);
            (half(0)?, Some(half(1)?))
        } else if let Some(opcode) = unpacked(inst.opcode) {
            (packed_half(inst, opcode, 0, machine)?, Some(packed_half(inst, opcode, 1, machine)?))
        } else {
            (interpolation(inst, machine).or_else(|| Part::new(inst, machine))?, None)
        };
        Some(VectorOp { first, second: second.map(Box::new) })
    }
}

impl Part {
    fn new(inst: &Inst, machine: Machine) -> Option<Part> {
        let (opcode, reversed) = equivalent(inst.opcode);
        let result_type = opcode.results().first().copied().unwrap_or(Type::Mask);
        let (kernel, extra_source) = kernel(inst, opcode, result_type)?;
        let mut inputs = Vec::new();
        for index in 0..inst.srcs.len() {
            let position = if reversed && index < 2 { 1 - index } else { index };
            add_source(&mut inputs, inst, index, position)?;
        }
        let extra_input =
            |origin| Input { slot: 2 * inst.srcs.len(), origin, shape: None, used_bits: u32::MAX, probed: true };
        inputs.extend(extra_source.map(extra_input));
        Some(Part {
            kernel,
            inputs,
            destination: destination(inst, machine),
            masks: masks(inst, machine),
            result_type,
            denormals: denormals(opcode, machine),
            output_modifiers: output_modifiers(&inst.mods, result_type),
            scalar: inst.opcode.family() == Family::Salu
                || inst.opcode.class() == Class::ValuPseudoScalarTranscendental,
        })
    }
}

/// The opcode whose kernel does the work, and whether it takes the first two sources the other way round.
fn equivalent(opcode: Opcode) -> (Opcode, bool) {
    let reversed = match opcode {
        v_subrev_f32 => v_sub_f32,
        v_subrev_f16 => v_sub_f16,
        v_subrev_u32 => v_sub_u32,
        v_subrev_u16 => v_sub_u16,
        v_subrev_co_u32 => v_sub_co_u32,
        v_subbrev_co_u32 => v_subb_co_u32,
        v_lshl_b32 => v_lshlrev_b32,
        v_lshr_b32 => v_lshrrev_b32,
        v_ashr_i32 => v_ashrrev_i32,
        v_lshl_b64 => v_lshlrev_b64,
        v_lshr_b64 => v_lshrrev_b64,
        v_ashr_i64 => v_ashrrev_i64,
        s_cvt_pk_rtz_f16_f32 => return (v_cvt_pkrtz_f16_f32, false),
        s_cvt_hi_f32_f16 => return (v_cvt_f32_f16, false),
        _ => {
            let scalar_float = opcode.name().strip_prefix("s_").or_else(|| opcode.name().strip_prefix("v_s_"));
            return (scalar_float.and_then(vector_opcode).unwrap_or(opcode), false);
        }
    };
    (reversed, true)
}

fn vector_opcode(operation: &str) -> Option<Opcode> {
    Opcode::ALL.iter().copied().find(|opcode| opcode.name().strip_prefix("v_") == Some(operation))
}

/// The kernel, and any source that it takes after the instruction's own.
fn kernel(inst: &Inst, opcode: Opcode, result_type: Type) -> Option<(Kernel, Option<Origin>)> {
    if let Some(comparison) = opcode.name().strip_prefix("v_cmp") {
        let (kernel, passing) = compare::find(comparison.split_once('_')?.1)?;
        return Some((kernel, Some(Origin::constant(passing))));
    }
    if let Some(form) = dot_product(opcode, &inst.mods) {
        return Some((integer::dot_product(), Some(Origin::constant(form.encode()))));
    }
    let extra_source = match opcode {
        v_mbcnt_lo_u32_b32 => Some(Origin::lanes_below(0)),
        v_mbcnt_hi_u32_b32 => Some(Origin::lanes_below(1)),
        _ => None,
    };
    let saturates = inst.mods.clamp && !result_type.is_float();
    Some((real::find(opcode).or_else(|| integer::find(opcode, saturates))?, extra_source))
}

fn dot_product(opcode: Opcode, mods: &Modifiers) -> Option<DotProduct> {
    let by_modifier = [mods.neg & 1 != 0, mods.neg & 2 != 0];
    let (element_bits, signed, signed_sum) = match opcode {
        v_dot2_i32_i16 | v_dot2c_i32_i16 => (16, [true; 2], true),
        v_dot4_i32_i8 | v_dot4c_i32_i8 => (8, [true; 2], true),
        v_dot8_i32_i4 | v_dot8c_i32_i4 => (4, [true; 2], true),
        v_dot2_u32_u16 => (16, [false; 2], false),
        v_dot4_u32_u8 => (8, [false; 2], false),
        v_dot8_u32_u4 => (4, [false; 2], false),
        v_dot4_i32_iu8 => (8, by_modifier, true),
        v_dot8_i32_iu4 => (4, by_modifier, true),
        _ => return None,
    };
    Some(DotProduct { element_bits, signed, signed_sum, clamp: mods.clamp })
}

/// Adds the inputs for source `index` of the instruction, as source `position` of the kernel.
fn add_source(inputs: &mut Vec<Input>, inst: &Inst, index: usize, position: usize) -> Option<()> {
    let (operand, source_type) = (inst.srcs[index], *inst.opcode.sources().get(index)?);
    let dwords = if source_type == Type::Mask { 1 } else { source_type.dwords(64) };
    for dword in 0..dwords {
        let origin = match operand {
            _ if source_type == Type::Mask => Origin::Mask(operand),
            Operand::Reg(reg) if reg.is_null() => Origin::constant(0),
            Operand::Reg(reg) if reg.is_scalar() => Origin::Scalar(reg.part(dword)),
            Operand::Reg(reg) => match (index, inst.mods.dpp, inst.mods.dpp8) {
                (0, Some(dpp), _) => Origin::Permuted(reg.part(dword), Permutation::of_dpp(dpp)?.into()),
                (0, _, Some(dpp)) => Origin::Permuted(reg.part(dword), Permutation::of_dpp8(dpp).into()),
                _ => Origin::Vector(reg.part(dword)),
            },
            _ => Origin::constant((operand.constant()? >> (32 * dword)) as u32),
        };
        let shape = if dword == dwords - 1 { shape(inst, index, source_type)? } else { Shape::default() };
        inputs.push(Input {
            slot: 2 * position + usize::from(dword),
            origin,
            shape: Some(shape).filter(|shape| *shape != Shape::default()),
            used_bits: if source_type.is_16_bit() { 0xffff } else { u32::MAX },
            probed: is_probed(inst.opcode, source_type),
        });
    }
    Some(())
}

/// Whether the opcode treats a source as bits, rather than as a float or as one side of a comparison.
fn is_probed(opcode: Opcode, source_type: Type) -> bool {
    let gives_bits = opcode.results().first().is_some_and(|result| !result.is_float() && *result != Type::Mask);
    gives_bits && !source_type.is_float() || opcode == v_pack_b32_f16 || opcode.name().starts_with("v_cvt_f32_ubyte")
}

fn shape(inst: &Inst, index: usize, source_type: Type) -> Option<Shape> {
    let mods = &inst.mods;
    let has = |flags: u8| flags >> index & 1 == 1;
    let tied = inst.opcode.is(Flags::TIED) && index == inst.srcs.len() - 1;
    let high_half = has(mods.opsel) || tied && mods.opsel & RESULT_IN_HIGH_HALF != 0 || inst.opcode == s_cvt_hi_f32_f16;
    let mut shape = Shape::default();
    if let Some(sdwa) = mods.sdwa.filter(|_| index < 2) {
        let (offset, width) = bit_range(sdwa.src[index]);
        shape.select(offset, width);
        shape.signed = has(sdwa.sext);
    } else if source_type == Type::Mix && has(mods.opsel_hi) {
        shape.select(if high_half { 16 } else { 0 }, 16);
        shape.widen = true;
    } else if high_half && (source_type.is_16_bit() || inst.opcode == s_cvt_hi_f32_f16) {
        shape.select(16, 16);
    } else if high_half && matches!(source_type, Type::PkF16 | Type::PkI16) {
        return None;
    }
    let sign = if source_type.is_16_bit() { 1 << 15 } else { 1 << 31 };
    if source_type == Type::PkF16 {
        shape.flip = u32::from(has(mods.neg)) << 15 | u32::from(has(mods.neg_hi)) << 31;
    } else if !matches!(inst.opcode, v_dot4_i32_iu8 | v_dot8_i32_iu4) {
        // The mixed-precision opcodes keep `abs` where packed math has `neg_hi`.
        shape.clear = if has(mods.abs | mods.neg_hi) { sign } else { 0 };
        shape.flip = if has(mods.neg) { sign } else { 0 };
    }
    Some(shape)
}

fn bit_range(select: Select) -> (u32, u32) {
    match select {
        Select::Word0 => (0, 16),
        Select::Word1 => (16, 16),
        Select::Dword => (0, 32),
        byte => (8 * byte as u32, 8),
    }
}

fn destination(inst: &Inst, machine: Machine) -> Destination {
    let (Some(&reg), Some(&result_type)) = (inst.defs.first(), inst.opcode.results().first()) else {
        return Destination::Scc;
    };
    let field = |(offset, width), rest| Destination::Field(reg, Field { offset, width, rest });
    match inst.mods.sdwa {
        _ if result_type == Type::Mask => Destination::None,
        _ if reg.is_scalar() => Destination::Scalar(reg),
        Some(sdwa) if sdwa.dst != Select::Dword => field(bit_range(sdwa.dst), sdwa.unused),
        _ if !result_type.is_16_bit() => Destination::Vector(reg),
        _ if inst.mods.opsel & RESULT_IN_HIGH_HALF != 0 || matches!(inst.opcode, v_fma_mixhi_f16 | v_mad_mixhi_f16) => {
            field((16, 16), Unused::Preserve)
        }
        None if keeps_high_half(inst.opcode, machine) => field((0, 16), Unused::Preserve),
        _ => field((0, 16), Unused::Zero),
    }
}

/// gfx8 clears the half above a 16-bit result and gfx10 keeps it. On gfx9 it depends on the opcode.
fn keeps_high_half(opcode: Opcode, machine: Machine) -> bool {
    match machine.target.generation {
        Generation::Gfx7 | Generation::Gfx8 => false,
        Generation::Gfx9 => {
            opcode.takes_on(machine.target).contains(Takes::OPSEL) && !opcode.name().contains("legacy")
                || matches!(opcode, v_mac_f16 | v_madak_f16 | v_madmk_f16 | v_mad_mixlo_f16 | v_fma_mixlo_f16)
        }
        _ => true,
    }
}

fn masks(inst: &Inst, machine: Machine) -> ArrayVec<Reg, 2> {
    let explicit = inst.defs.iter().zip(inst.opcode.results()).filter(|(_, result)| **result == Type::Mask);
    let exec = inst.opcode.is(Flags::WRITES_EXEC).then_some(Reg::exec(machine.wave_size));
    explicit.map(|(reg, _)| *reg).chain(exec).collect()
}

fn denormals(opcode: Opcode, machine: Machine) -> Denormals {
    match opcode {
        v_mad_f32 | v_mac_f32 | v_madak_f32 | v_madmk_f32 | v_mad_legacy_f32 | v_mac_legacy_f32 | v_rcp_f32
        | v_rcp_iflag_f32 | v_rsq_f32 | v_sqrt_f32 | v_exp_f32 | v_log_f32 => Denormals::FlushSingles,
        v_mad_f16 | v_mad_legacy_f16 | v_mac_f16 | v_madak_f16 | v_madmk_f16 => Denormals::FlushHalves,
        v_min_f32 | v_max_f32 | v_min3_f32 | v_max3_f32 | v_med3_f32
            if machine.target.generation < Generation::Gfx9 =>
        {
            Denormals::KeepSingles
        }
        _ => Denormals::ByMode,
    }
}

fn output_modifiers(mods: &Modifiers, result_type: Type) -> Option<Box<OutputModifiers>> {
    let factor: f32 = match mods.omod {
        Omod::None if !mods.clamp => return None,
        Omod::None => 1.0,
        Omod::Mul2 => 2.0,
        Omod::Mul4 => 4.0,
        Omod::Div2 => 0.5,
    };
    let kernel = match result_type {
        Type::F16 => real::output_modifiers::<Half>(),
        Type::F32 => real::output_modifiers::<f32>(),
        Type::F64 => real::output_modifiers::<f64>(),
        _ => return None,
    };
    Some(Box::new(OutputModifiers {
        kernel,
        factor: Lanes([factor.to_bits(); 64]),
        clamp: Lanes([mods.clamp.into(); 64]),
    }))
}

/// The opcode that packed math applies to each half.
fn unpacked(opcode: Opcode) -> Option<Opcode> {
    vector_opcode(opcode.name().strip_prefix("v_pk_")?)
}

fn packed_half(inst: &Inst, opcode: Opcode, half: u8, machine: Machine) -> Option<Part> {
    let mods = &inst.mods;
    let (picks, neg) = match half {
        0 => (mods.opsel & 7, mods.neg),
        _ if inst.opcode == v_pk_fmac_f16 => (7, mods.neg_hi),
        _ => (mods.opsel_hi & 7, mods.neg_hi),
    };
    let mut single =
        Inst { opcode, mods: Modifiers { neg, neg_hi: 0, opsel: 0, opsel_hi: 0, ..*mods }, ..inst.clone() };
    if inst.opcode.results() == [Type::PkF32] {
        let dword = |operand: Operand, dword: u8| match operand {
            Operand::Reg(reg) => reg.part(dword).into(),
            _ => Operand::Const(operand.constant().unwrap_or(0) >> (32 * dword) & 0xffff_ffff),
        };
        single.defs[0] = inst.defs[0].part(half);
        single.srcs = match inst.opcode {
            v_pk_mov_b32 => [dword(inst.srcs[usize::from(half)], mods.opsel >> half & 1)].into_iter().collect(),
            _ => (0..).zip(&inst.srcs).map(|(index, &source)| dword(source, picks >> index & 1)).collect(),
        };
        return Part::new(&single, machine);
    }
    single.mods.opsel = picks;
    let field = Field { offset: 16 * u32::from(half), width: 16, rest: Unused::Preserve };
    Some(Part { destination: Destination::Field(inst.defs[0], field), ..Part::new(&single, machine)? })
}

/// Interpolation is a fused multiply-add whose coefficients come from LDS or, from gfx11, from the lanes of a quad.
fn interpolation(inst: &Inst, machine: Machine) -> Option<Part> {
    const P0: usize = 0;
    const P10: usize = 1;
    const P20: usize = 2;
    let Modifiers { attribute, channel, .. } = inst.mods;
    let from_lds = |index| Some(Origin::Coefficient { attribute, channel, index });
    let from_quad = |source: usize, index| {
        Some(Origin::Permuted(inst.srcs[source].reg()?, Permutation::quad_broadcast(index).into()))
    };
    let (unset, sources) = (Operand::Const(0), &inst.srcs);
    let (opcode, sources, replacements): (_, &[Operand], _) = match inst.opcode {
        v_interp_p1_f32 => (v_fma_f32, &[sources[0], unset, unset], [None, from_lds(P10), from_lds(P0)]),
        v_interp_p2_f32 => (v_fma_f32, &[sources[0], unset, sources[1]], [None, from_lds(P20), None]),
        v_interp_mov_f32 => {
            (v_mov_b32, &[unset], [from_lds(*[P10, P20, P0].get(sources[0].constant()? as usize)?), None, None])
        }
        v_interp_p10_f32_inreg => (v_fma_f32, sources, [from_quad(0, P10), None, from_quad(2, P0)]),
        v_interp_p2_f32_inreg => (v_fma_f32, sources, [from_quad(0, P20), None, None]),
        _ => return None,
    };
    let mut part = Part::new(&Inst::new(opcode, &inst.defs, sources).with(inst.mods), machine)?;
    for (input, replacement) in part.inputs.iter_mut().zip(replacements) {
        if let Some(origin) = replacement {
            input.origin = origin;
        }
    }
    Some(part)
}
