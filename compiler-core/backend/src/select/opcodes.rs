//! The instructions that do an IR operation by themselves.

use wavescope_ir::{Alu, Atomic, Type};
use wavescope_isa::Opcode::{self, *};

/// For a result of type `ty` from a first argument of type `from`. Shifts take their count first.
pub fn vector(alu: Alu, ty: Type, from: Type) -> Option<Opcode> {
    let float = |half, single, double| match from {
        Type::B16 => Some(half),
        Type::B32 => Some(single),
        _ => double,
    };
    let word = |opcode| (from == Type::B32).then_some(opcode);
    let integer = |narrow, wide| Some(if from == Type::B64 { wide } else { narrow });
    match alu {
        Alu::FAdd => float(v_add_f16, v_add_f32, Some(v_add_f64)),
        Alu::FMul => float(v_mul_f16, v_mul_f32, Some(v_mul_f64)),
        Alu::FMulZero => word(v_mul_legacy_f32),
        Alu::FMulAdd => float(v_fma_f16, v_fma_f32, Some(v_fma_f64)),
        Alu::FMin => float(v_min_f16, v_min_f32, Some(v_min_f64)),
        Alu::FMax => float(v_max_f16, v_max_f32, Some(v_max_f64)),
        Alu::FRcp => float(v_rcp_f16, v_rcp_f32, Some(v_rcp_f64)),
        Alu::FRsq => float(v_rsq_f16, v_rsq_f32, Some(v_rsq_f64)),
        Alu::FSqrt => float(v_sqrt_f16, v_sqrt_f32, Some(v_sqrt_f64)),
        Alu::FExp2 => float(v_exp_f16, v_exp_f32, None),
        Alu::FLog2 => float(v_log_f16, v_log_f32, None),
        Alu::FSin => float(v_sin_f16, v_sin_f32, None),
        Alu::FCos => float(v_cos_f16, v_cos_f32, None),
        Alu::FFloor => float(v_floor_f16, v_floor_f32, Some(v_floor_f64)),
        Alu::FCeil => float(v_ceil_f16, v_ceil_f32, Some(v_ceil_f64)),
        Alu::FTrunc => float(v_trunc_f16, v_trunc_f32, Some(v_trunc_f64)),
        Alu::FRoundEven => float(v_rndne_f16, v_rndne_f32, Some(v_rndne_f64)),
        Alu::FFract => float(v_fract_f16, v_fract_f32, Some(v_fract_f64)),
        Alu::FLdexp => float(v_ldexp_f16, v_ldexp_f32, Some(v_ldexp_f64)),
        Alu::FrexpMantissa => float(v_frexp_mant_f16, v_frexp_mant_f32, Some(v_frexp_mant_f64)),
        Alu::FrexpExponent => float(v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, Some(v_frexp_exp_i32_f64)),
        Alu::IAdd => word(v_add_u32),
        Alu::ISub => word(v_sub_u32),
        Alu::IMul => word(v_mul_lo_u32),
        Alu::UMul24 => word(v_mul_u32_u24),
        Alu::IMul24 => word(v_mul_i32_i24),
        Alu::UMulHigh => word(v_mul_hi_u32),
        Alu::IMulHigh => word(v_mul_hi_i32),
        Alu::IMin => word(v_min_i32),
        Alu::IMax => word(v_max_i32),
        Alu::UMin => word(v_min_u32),
        Alu::UMax => word(v_max_u32),
        Alu::And => word(v_and_b32),
        Alu::Or => word(v_or_b32),
        Alu::Xor => word(v_xor_b32),
        Alu::Not => word(v_not_b32),
        Alu::Shl => integer(v_lshlrev_b32, v_lshlrev_b64),
        Alu::UShr => integer(v_lshrrev_b32, v_lshrrev_b64),
        Alu::IShr => integer(v_ashrrev_i32, v_ashrrev_i64),
        Alu::UBitField => word(v_bfe_u32),
        Alu::IBitField => word(v_bfe_i32),
        Alu::BitSelect => word(v_bfi_b32),
        Alu::BitCount => word(v_bcnt_u32_b32),
        Alu::BitReverse => word(v_bfrev_b32),
        Alu::FindLowestOne => word(v_ffbl_b32),
        Alu::LeadingZeros => word(v_ffbh_u32),
        Alu::LeadingSigns => word(v_ffbh_i32),
        Alu::CubeFace => Some(v_cubeid_f32),
        Alu::CubeS => Some(v_cubesc_f32),
        Alu::CubeT => Some(v_cubetc_f32),
        Alu::CubeMajorAxis => Some(v_cubema_f32),
        _ => match (alu, ty, from) {
            (Alu::FToF, Type::B16, Type::B32) => Some(v_cvt_f16_f32),
            (Alu::FToF, Type::B32, Type::B16) => Some(v_cvt_f32_f16),
            (Alu::FToF, Type::B32, Type::B64) => Some(v_cvt_f32_f64),
            (Alu::FToF, Type::B64, Type::B32) => Some(v_cvt_f64_f32),
            (Alu::FToI, Type::B32, Type::B32) => Some(v_cvt_i32_f32),
            (Alu::FToI, Type::B32, Type::B64) => Some(v_cvt_i32_f64),
            (Alu::FToU, Type::B32, Type::B32) => Some(v_cvt_u32_f32),
            (Alu::FToU, Type::B32, Type::B64) => Some(v_cvt_u32_f64),
            (Alu::IToF, Type::B32, Type::B32) => Some(v_cvt_f32_i32),
            (Alu::IToF, Type::B64, Type::B32) => Some(v_cvt_f64_i32),
            (Alu::UToF, Type::B32, Type::B32) => Some(v_cvt_f32_u32),
            (Alu::UToF, Type::B64, Type::B32) => Some(v_cvt_f64_u32),
            _ => None,
        },
    }
}

/// What an older generation has in place of `opcode`, with the same sources.
pub fn older(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        v_add_u32 => Some(v_add_co_u32),
        v_sub_u32 => Some(v_sub_co_u32),
        v_fma_f16 => Some(v_fma_legacy_f16),
        _ => None,
    }
}

/// The 24-bit products are only ever made of arguments that fit, so a full product serves.
pub fn scalar(alu: Alu, ty: Type, from: Type) -> Option<Opcode> {
    let integer = |narrow, wide| Some(if from == Type::B64 { wide } else { narrow });
    match (alu, ty, from) {
        (Alu::And, ..) => integer(s_and_b32, s_and_b64),
        (Alu::Or, ..) => integer(s_or_b32, s_or_b64),
        (Alu::Xor, ..) => integer(s_xor_b32, s_xor_b64),
        (Alu::Not, ..) => integer(s_not_b32, s_not_b64),
        (Alu::Shl, ..) => integer(s_lshl_b32, s_lshl_b64),
        (Alu::UShr, ..) => integer(s_lshr_b32, s_lshr_b64),
        (Alu::IShr, ..) => integer(s_ashr_i32, s_ashr_i64),
        (Alu::FToF, Type::B16, Type::B32) => Some(s_cvt_f16_f32),
        (Alu::FToF, Type::B32, Type::B16) => Some(s_cvt_f32_f16),
        (_, Type::B32, Type::B32) => scalar_word(alu),
        _ => None,
    }
}

fn scalar_word(alu: Alu) -> Option<Opcode> {
    Some(match alu {
        Alu::IAdd => s_add_u32,
        Alu::ISub => s_sub_u32,
        Alu::IMul | Alu::UMul24 | Alu::IMul24 => s_mul_i32,
        Alu::UMulHigh => s_mul_hi_u32,
        Alu::IMulHigh => s_mul_hi_i32,
        Alu::IMin => s_min_i32,
        Alu::IMax => s_max_i32,
        Alu::UMin => s_min_u32,
        Alu::UMax => s_max_u32,
        Alu::BitCount => s_bcnt1_i32_b32,
        Alu::BitReverse => s_brev_b32,
        Alu::FindLowestOne => s_ff1_i32_b32,
        Alu::LeadingZeros => s_flbit_i32_b32,
        Alu::LeadingSigns => s_flbit_i32,
        Alu::FAdd => s_add_f32,
        Alu::FMul => s_mul_f32,
        Alu::FMulAdd => s_fmac_f32,
        Alu::FMin => s_min_f32,
        Alu::FMax => s_max_f32,
        Alu::FFloor => s_floor_f32,
        Alu::FCeil => s_ceil_f32,
        Alu::FTrunc => s_trunc_f32,
        Alu::FRoundEven => s_rndne_f32,
        Alu::FToI => s_cvt_i32_f32,
        Alu::FToU => s_cvt_u32_f32,
        Alu::IToF => s_cvt_f32_i32,
        Alu::UToF => s_cvt_f32_u32,
        _ => return None,
    })
}

/// A comparison of arguments of this type, then its negation.
pub fn vector_comparison(alu: Alu, ty: Type) -> Option<[Opcode; 2]> {
    Some(match (alu, ty) {
        (Alu::FEq, Type::B16) => [v_cmp_eq_f16, v_cmp_neq_f16],
        (Alu::FEq, Type::B32) => [v_cmp_eq_f32, v_cmp_neq_f32],
        (Alu::FEq, Type::B64) => [v_cmp_eq_f64, v_cmp_neq_f64],
        (Alu::FLessOrGreater, Type::B16) => [v_cmp_lg_f16, v_cmp_nlg_f16],
        (Alu::FLessOrGreater, Type::B32) => [v_cmp_lg_f32, v_cmp_nlg_f32],
        (Alu::FLessOrGreater, Type::B64) => [v_cmp_lg_f64, v_cmp_nlg_f64],
        (Alu::FLt, Type::B16) => [v_cmp_lt_f16, v_cmp_nlt_f16],
        (Alu::FLt, Type::B32) => [v_cmp_lt_f32, v_cmp_nlt_f32],
        (Alu::FLt, Type::B64) => [v_cmp_lt_f64, v_cmp_nlt_f64],
        (Alu::FLe, Type::B16) => [v_cmp_le_f16, v_cmp_nle_f16],
        (Alu::FLe, Type::B32) => [v_cmp_le_f32, v_cmp_nle_f32],
        (Alu::FLe, Type::B64) => [v_cmp_le_f64, v_cmp_nle_f64],
        (Alu::IEq, Type::B32) => [v_cmp_eq_u32, v_cmp_ne_u32],
        (Alu::IEq, Type::B64) => [v_cmp_eq_u64, v_cmp_ne_u64],
        (Alu::ILt, Type::B32) => [v_cmp_lt_i32, v_cmp_ge_i32],
        (Alu::ILt, Type::B64) => [v_cmp_lt_i64, v_cmp_ge_i64],
        (Alu::ULt, Type::B32) => [v_cmp_lt_u32, v_cmp_ge_u32],
        (Alu::ULt, Type::B64) => [v_cmp_lt_u64, v_cmp_ge_u64],
        _ => return None,
    })
}

/// The comparison that also switches off the lanes in which it fails.
pub fn masking_comparison(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        v_cmp_eq_f32 => v_cmpx_eq_f32,
        v_cmp_neq_f32 => v_cmpx_neq_f32,
        v_cmp_lt_f32 => v_cmpx_lt_f32,
        v_cmp_nlt_f32 => v_cmpx_nlt_f32,
        v_cmp_le_f32 => v_cmpx_le_f32,
        v_cmp_nle_f32 => v_cmpx_nle_f32,
        v_cmp_eq_u32 => v_cmpx_eq_u32,
        v_cmp_ne_u32 => v_cmpx_ne_u32,
        v_cmp_lt_u32 => v_cmpx_lt_u32,
        v_cmp_ge_u32 => v_cmpx_ge_u32,
        v_cmp_lt_i32 => v_cmpx_lt_i32,
        v_cmp_ge_i32 => v_cmpx_ge_i32,
        _ => return None,
    })
}

pub fn scalar_comparison(alu: Alu, ty: Type) -> Option<Opcode> {
    Some(match (alu, ty) {
        (Alu::FEq, Type::B32) => s_cmp_eq_f32,
        (Alu::FLessOrGreater, Type::B32) => s_cmp_lg_f32,
        (Alu::FLt, Type::B32) => s_cmp_lt_f32,
        (Alu::FLe, Type::B32) => s_cmp_le_f32,
        (Alu::IEq, Type::B32) => s_cmp_eq_u32,
        (Alu::IEq, Type::B64) => s_cmp_eq_u64,
        (Alu::ILt, Type::B32) => s_cmp_lt_i32,
        (Alu::ULt, Type::B32) => s_cmp_lt_u32,
        _ => return None,
    })
}

/// `outer(inner(a, b), c)` of 32 bits in one vector instruction with the sources `a, b, c`.
pub fn fused(outer: Alu, inner: Alu) -> Option<Opcode> {
    Some(match (outer, inner) {
        (Alu::IAdd, Alu::IAdd) => v_add3_u32,
        (Alu::IAdd, Alu::Shl) => v_lshl_add_u32,
        (Alu::IAdd, Alu::UMul24) => v_mad_u32_u24,
        (Alu::IAdd, Alu::IMul24) => v_mad_i32_i24,
        (Alu::IAdd, Alu::Xor) => v_xad_u32,
        (Alu::Shl, Alu::IAdd) => v_add_lshl_u32,
        (Alu::Or, Alu::Or) => v_or3_b32,
        (Alu::Or, Alu::And) => v_and_or_b32,
        (Alu::Or, Alu::Shl) => v_lshl_or_b32,
        (Alu::Xor, Alu::Xor) => v_xor3_b32,
        (Alu::FMin, Alu::FMin) => v_min3_f32,
        (Alu::FMax, Alu::FMax) => v_max3_f32,
        (Alu::IMin, Alu::IMin) => v_min3_i32,
        (Alu::IMax, Alu::IMax) => v_max3_i32,
        (Alu::UMin, Alu::UMin) => v_min3_u32,
        (Alu::UMax, Alu::UMax) => v_max3_u32,
        (Alu::FMin, Alu::FMax) => v_maxmin_f32,
        (Alu::FMax, Alu::FMin) => v_minmax_f32,
        (Alu::IMin, Alu::IMax) => v_maxmin_i32,
        (Alu::IMax, Alu::IMin) => v_minmax_i32,
        (Alu::UMin, Alu::UMax) => v_maxmin_u32,
        (Alu::UMax, Alu::UMin) => v_minmax_u32,
        _ => return None,
    })
}

/// The 32-bit twin of a 64-bit operation on lane masks.
pub fn narrow_mask(opcode: Opcode) -> Opcode {
    match opcode {
        s_mov_b64 => s_mov_b32,
        s_not_b64 => s_not_b32,
        s_wqm_b64 => s_wqm_b32,
        s_and_b64 => s_and_b32,
        s_or_b64 => s_or_b32,
        s_xor_b64 => s_xor_b32,
        s_andn2_b64 => s_andn2_b32,
        s_orn2_b64 => s_orn2_b32,
        s_nand_b64 => s_nand_b32,
        s_nor_b64 => s_nor_b32,
        s_cselect_b64 => s_cselect_b32,
        s_and_saveexec_b64 => s_and_saveexec_b32,
        s_or_saveexec_b64 => s_or_saveexec_b32,
        _ => unreachable!("{opcode:?} is not used on lane masks"),
    }
}

/// One atomic operation in each kind of memory, for 32 and for 64 bits. A target may lack any of them.
pub struct Atomics {
    pub buffer: [Opcode; 2],
    pub global: [Opcode; 2],
    pub flat: [Opcode; 2],
    pub lds: [Opcode; 2],
    pub lds_returning: [Opcode; 2],
    pub image: Opcode,
}

#[rustfmt::skip]
pub fn atomics(atomic: Atomic) -> Atomics {
    let row = |buffer, global, flat, lds, lds_returning, image| Atomics { buffer, global, flat, lds, lds_returning, image };
    match atomic {
        Atomic::Add => row([buffer_atomic_add, buffer_atomic_add_x2], [global_atomic_add, global_atomic_add_x2],
            [flat_atomic_add, flat_atomic_add_x2], [ds_add_u32, ds_add_u64], [ds_add_rtn_u32, ds_add_rtn_u64],
            image_atomic_add),
        Atomic::Sub => row([buffer_atomic_sub, buffer_atomic_sub_x2], [global_atomic_sub, global_atomic_sub_x2],
            [flat_atomic_sub, flat_atomic_sub_x2], [ds_sub_u32, ds_sub_u64], [ds_sub_rtn_u32, ds_sub_rtn_u64],
            image_atomic_sub),
        Atomic::IMin => row([buffer_atomic_smin, buffer_atomic_smin_x2], [global_atomic_smin, global_atomic_smin_x2],
            [flat_atomic_smin, flat_atomic_smin_x2], [ds_min_i32, ds_min_i64], [ds_min_rtn_i32, ds_min_rtn_i64],
            image_atomic_smin),
        Atomic::IMax => row([buffer_atomic_smax, buffer_atomic_smax_x2], [global_atomic_smax, global_atomic_smax_x2],
            [flat_atomic_smax, flat_atomic_smax_x2], [ds_max_i32, ds_max_i64], [ds_max_rtn_i32, ds_max_rtn_i64],
            image_atomic_smax),
        Atomic::UMin => row([buffer_atomic_umin, buffer_atomic_umin_x2], [global_atomic_umin, global_atomic_umin_x2],
            [flat_atomic_umin, flat_atomic_umin_x2], [ds_min_u32, ds_min_u64], [ds_min_rtn_u32, ds_min_rtn_u64],
            image_atomic_umin),
        Atomic::UMax => row([buffer_atomic_umax, buffer_atomic_umax_x2], [global_atomic_umax, global_atomic_umax_x2],
            [flat_atomic_umax, flat_atomic_umax_x2], [ds_max_u32, ds_max_u64], [ds_max_rtn_u32, ds_max_rtn_u64],
            image_atomic_umax),
        Atomic::And => row([buffer_atomic_and, buffer_atomic_and_x2], [global_atomic_and, global_atomic_and_x2],
            [flat_atomic_and, flat_atomic_and_x2], [ds_and_b32, ds_and_b64], [ds_and_rtn_b32, ds_and_rtn_b64],
            image_atomic_and),
        Atomic::Or => row([buffer_atomic_or, buffer_atomic_or_x2], [global_atomic_or, global_atomic_or_x2],
            [flat_atomic_or, flat_atomic_or_x2], [ds_or_b32, ds_or_b64], [ds_or_rtn_b32, ds_or_rtn_b64],
            image_atomic_or),
        Atomic::Xor => row([buffer_atomic_xor, buffer_atomic_xor_x2], [global_atomic_xor, global_atomic_xor_x2],
            [flat_atomic_xor, flat_atomic_xor_x2], [ds_xor_b32, ds_xor_b64], [ds_xor_rtn_b32, ds_xor_rtn_b64],
            image_atomic_xor),
        Atomic::Exchange => row([buffer_atomic_swap, buffer_atomic_swap_x2],
            [global_atomic_swap, global_atomic_swap_x2], [flat_atomic_swap, flat_atomic_swap_x2],
            [ds_wrxchg_rtn_b32, ds_wrxchg_rtn_b64], [ds_wrxchg_rtn_b32, ds_wrxchg_rtn_b64], image_atomic_swap),
        Atomic::CompareExchange => row([buffer_atomic_cmpswap, buffer_atomic_cmpswap_x2],
            [global_atomic_cmpswap, global_atomic_cmpswap_x2], [flat_atomic_cmpswap, flat_atomic_cmpswap_x2],
            [ds_cmpst_b32, ds_cmpst_b64], [ds_cmpst_rtn_b32, ds_cmpst_rtn_b64], image_atomic_cmpswap),
        Atomic::FAdd => row([buffer_atomic_add_f32, buffer_atomic_add_f64],
            [global_atomic_add_f32, global_atomic_add_f64], [flat_atomic_add_f32, flat_atomic_add_f64],
            [ds_add_f32, ds_add_f64], [ds_add_rtn_f32, ds_add_rtn_f64], image_atomic_add_flt),
        Atomic::FMin => row([buffer_atomic_fmin, buffer_atomic_fmin_x2], [global_atomic_fmin, global_atomic_fmin_x2],
            [flat_atomic_fmin, flat_atomic_fmin_x2], [ds_min_f32, ds_min_f64], [ds_min_rtn_f32, ds_min_rtn_f64],
            image_atomic_fmin),
        Atomic::FMax => row([buffer_atomic_fmax, buffer_atomic_fmax_x2], [global_atomic_fmax, global_atomic_fmax_x2],
            [flat_atomic_fmax, flat_atomic_fmax_x2], [ds_max_f32, ds_max_f64], [ds_max_rtn_f32, ds_max_rtn_f64],
            image_atomic_fmax),
    }
}
