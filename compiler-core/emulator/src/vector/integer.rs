//! What each integer and bitwise vector opcode computes.

use wavescope_isa::Opcode::{self, *};

use super::lanes::{Bit, Kernel, kernel};
use crate::bits::{first_bit_high, first_bit_low, first_sign_change, signed_field, unsigned_field};
use crate::wave::low_bits;

/// With `clamp`, the form that saturates.
pub fn find(opcode: Opcode, clamp: bool) -> Option<Kernel> {
    if clamp {
        return saturating(opcode);
    }
    [moves_and_logic, bit_fields, sums, products, extremes, shorts].iter().find_map(|group| group(opcode))
}

fn moves_and_logic(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_mov_b32 | v_mov_b16 | v_accvgpr_mov_b32 | v_accvgpr_read_b32 | v_accvgpr_write_b32 => kernel!(|a: u32| a),
        v_mov_b64 => kernel!(|a: u64| a),
        v_cndmask_b32 | v_cndmask_b16 => kernel!(|a: u32, b: u32, pick: Bit| if pick.0 { b } else { a }),
        v_not_b32 | v_not_b16 => kernel!(|a: u32| !a),
        v_and_b32 | v_and_b16 => kernel!(|a: u32, b: u32| a & b),
        v_or_b32 | v_or_b16 => kernel!(|a: u32, b: u32| a | b),
        v_xor_b32 | v_xor_b16 => kernel!(|a: u32, b: u32| a ^ b),
        v_xnor_b32 => kernel!(|a: u32, b: u32| !(a ^ b)),
        v_or3_b32 => kernel!(|a: u32, b: u32, c: u32| a | b | c),
        v_xor3_b32 => kernel!(|a: u32, b: u32, c: u32| a ^ b ^ c),
        v_and_or_b32 => kernel!(|a: u32, b: u32, c: u32| a & b | c),
        v_bfi_b32 => kernel!(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        _ => return None,
    })
}

fn bit_fields(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_lshlrev_b32 => kernel!(|by: u32, a: u32| a.wrapping_shl(by)),
        v_lshrrev_b32 => kernel!(|by: u32, a: u32| a.wrapping_shr(by)),
        v_ashrrev_i32 => kernel!(|by: u32, a: i32| a.wrapping_shr(by)),
        v_lshlrev_b64 => kernel!(|by: u32, a: u64| a.wrapping_shl(by)),
        v_lshrrev_b64 => kernel!(|by: u32, a: u64| a.wrapping_shr(by)),
        v_ashrrev_i64 => kernel!(|by: u32, a: i64| a.wrapping_shr(by)),
        v_lshl_or_b32 => kernel!(|a: u32, by: u32, c: u32| a.wrapping_shl(by) | c),
        v_bfe_u32 => kernel!(|a: u32, at: u32, width: u32| unsigned_field(a.into(), at & 31, width & 31) as u32),
        v_bfe_i32 => kernel!(|a: i32, at: u32, width: u32| signed_field(a.into(), at & 31, width & 31) as i32),
        v_bfm_b32 => kernel!(|width: u32, at: u32| (low_bits(width & 31) as u32).wrapping_shl(at)),
        v_alignbit_b32 => kernel!(|high: u32, low: u32, by: u32| (join(high, low) >> (by & 31)) as u32),
        v_alignbyte_b32 => kernel!(|high: u32, low: u32, by: u32| (join(high, low) >> (8 * (by & 3))) as u32),
        v_perm_b32 => kernel!(|high: u32, low: u32, picks: u32| permute_bytes(join(high, low), picks)),
        v_bfrev_b32 => kernel!(|a: u32| a.reverse_bits()),
        v_ffbl_b32 => kernel!(|a: u32| first_bit_low(a.into())),
        v_ffbh_u32 => kernel!(|a: u32| first_bit_high(join(a, 0))),
        v_ffbh_i32 => kernel!(|a: i32| first_sign_change(a)),
        v_bcnt_u32_b32 => kernel!(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        // The third source is this half of the mask of the lanes below.
        v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => {
            kernel!(|a: u32, b: u32, below: u32| (a & below).count_ones().wrapping_add(b))
        }
        v_cvt_pk_u16_u32 => kernel!(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        v_cvt_pk_i16_i32 => {
            kernel!(|a: i32, b: i32| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16)
        }
        v_sat_pk_u8_i16 => kernel!(|a: i32| i32::from(a as i16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8),
        _ => return None,
    })
}

fn sums(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_u32 | v_add_i32 | v_add_u16 | v_add_i16 => kernel!(|a: u32, b: u32| a.wrapping_add(b)),
        v_sub_u32 | v_sub_i32 | v_sub_u16 | v_sub_i16 => kernel!(|a: u32, b: u32| a.wrapping_sub(b)),
        v_add_co_u32 => kernel!(|a: u32, b: u32| (a.wrapping_add(b), a > !b)),
        v_sub_co_u32 => kernel!(|a: u32, b: u32| (a.wrapping_sub(b), a < b)),
        v_addc_co_u32 => kernel!(|a: u32, b: u32, carry: Bit| a.carrying_add(b, carry.0)),
        v_subb_co_u32 => kernel!(|a: u32, b: u32, borrow: Bit| a.borrowing_sub(b, borrow.0)),
        v_add3_u32 => kernel!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        v_xad_u32 => kernel!(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        v_lshl_add_u32 => kernel!(|a: u32, by: u32, c: u32| a.wrapping_shl(by).wrapping_add(c)),
        v_lshl_add_u64 => kernel!(|a: u64, by: u32, c: u64| (a << (by & 7)).wrapping_add(c)),
        v_add_lshl_u32 => kernel!(|a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by)),
        v_sad_u32 => kernel!(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        v_sad_u8 => kernel!(|a: u32, b: u32, c: u32| (pairs::<8>(a, b, |a, b| (a - b).abs()) as u32).wrapping_add(c)),
        v_sad_u16 => kernel!(|a: u32, b: u32, c: u32| (pairs::<16>(a, b, |a, b| (a - b).abs()) as u32).wrapping_add(c)),
        v_msad_u8 => kernel!(|a: u32, b: u32, c: u32| {
            (pairs::<8>(a, b, |a, b| if b == 0 { 0 } else { (a - b).abs() }) as u32).wrapping_add(c)
        }),
        _ => return None,
    })
}

fn products(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_mul_lo_u32 | v_mul_lo_i32 | v_mul_lo_u16 => kernel!(|a: u32, b: u32| a.wrapping_mul(b)),
        v_mul_hi_u32 => kernel!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        v_mul_hi_i32 => kernel!(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        v_mul_u32_u24 => kernel!(|a: u32, b: u32| product_u24(a, b) as u32),
        v_mul_i32_i24 => kernel!(|a: i32, b: i32| product_i24(a, b) as i32),
        v_mul_hi_u32_u24 => kernel!(|a: u32, b: u32| (product_u24(a, b) >> 32) as u32),
        v_mul_hi_i32_i24 => kernel!(|a: i32, b: i32| (product_i24(a, b) >> 32) as i32),
        v_mad_u32_u24 => kernel!(|a: u32, b: u32, c: u32| (product_u24(a, b) as u32).wrapping_add(c)),
        v_mad_i32_i24 => kernel!(|a: i32, b: i32, c: i32| (product_i24(a, b) as i32).wrapping_add(c)),
        v_mad_u32_u16 | v_mad_u16 | v_mad_i16 | v_mad_legacy_u16 | v_mad_legacy_i16 => {
            kernel!(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c))
        }
        v_mad_i32_i16 => kernel!(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c)),
        v_mad_u64_u32 => kernel!(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).overflowing_add(c)),
        v_mad_i64_i32 => kernel!(|a: i32, b: i32, c: i64| {
            let sum = i128::from(a) * i128::from(b) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        _ => return None,
    })
}

/// Minima, maxima and medians, which differ only in their type.
fn extremes(opcode: Opcode) -> Option<Kernel> {
    let (operation, type_name) = opcode.name().strip_prefix("v_")?.split_once('_')?;
    macro_rules! of_type {
        ($type:ty) => {
            match operation {
                "min" => kernel!(|a: $type, b: $type| a.min(b)),
                "max" => kernel!(|a: $type, b: $type| a.max(b)),
                "min3" => kernel!(|a: $type, b: $type, c: $type| a.min(b).min(c)),
                "max3" => kernel!(|a: $type, b: $type, c: $type| a.max(b).max(c)),
                "med3" => kernel!(|a: $type, b: $type, c: $type| a.min(b).max(a.max(b).min(c))),
                "minmax" => kernel!(|a: $type, b: $type, c: $type| a.min(b).max(c)),
                "maxmin" => kernel!(|a: $type, b: $type, c: $type| a.max(b).min(c)),
                _ => return None,
            }
        };
    }
    Some(match type_name {
        "u32" => of_type!(u32),
        "i32" => of_type!(i32),
        "u16" => of_type!(u16),
        "i16" => of_type!(i16),
        _ => return None,
    })
}

fn shorts(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_lshlrev_b16 => kernel!(|by: u32, a: u16| a.wrapping_shl(by)),
        v_lshrrev_b16 => kernel!(|by: u32, a: u16| a.wrapping_shr(by)),
        v_ashrrev_i16 => kernel!(|by: u32, a: i16| a.wrapping_shr(by)),
        v_cvt_i32_i16 => kernel!(|a: i16| i32::from(a)),
        v_cvt_u32_u16 => kernel!(|a: u16| u32::from(a)),
        v_pack_b32_f16 => kernel!(|a: u16, b: u16| u32::from(a) | u32::from(b) << 16),
        _ => return None,
    })
}

fn saturating(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_add_u32 => kernel!(|a: u32, b: u32| a.saturating_add(b)),
        v_sub_u32 => kernel!(|a: u32, b: u32| a.saturating_sub(b)),
        v_add_co_u32 => kernel!(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        v_sub_co_u32 => kernel!(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        v_add_i32 => kernel!(|a: i32, b: i32| a.saturating_add(b)),
        v_sub_i32 => kernel!(|a: i32, b: i32| a.saturating_sub(b)),
        v_add_u16 => kernel!(|a: u16, b: u16| a.saturating_add(b)),
        v_sub_u16 => kernel!(|a: u16, b: u16| a.saturating_sub(b)),
        v_add_i16 => kernel!(|a: i16, b: i16| a.saturating_add(b)),
        v_sub_i16 => kernel!(|a: i16, b: i16| a.saturating_sub(b)),
        v_mul_u32_u24 => kernel!(|a: u32, b: u32| product_u24(a, b).min(u32::MAX.into()) as u32),
        v_mad_u32_u24 => {
            kernel!(|a: u32, b: u32, c: u32| (product_u24(a, b) + u64::from(c)).min(u32::MAX.into()) as u32)
        }
        v_mul_i32_i24 => kernel!(|a: i32, b: i32| saturate(product_i24(a, b))),
        v_mad_i32_i24 => kernel!(|a: i32, b: i32, c: i32| saturate(product_i24(a, b) + i64::from(c))),
        v_mad_u16 | v_mad_legacy_u16 => kernel!(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c)),
        v_mad_i16 | v_mad_legacy_i16 => {
            kernel!(|a: i16, b: i16, c: i16| (i32::from(a) * i32::from(b) + i32::from(c)).clamp(-0x8000, 0x7fff))
        }
        _ => return None,
    })
}

/// The kernel of the integer dot products. Its fourth source is a constant that [`DotProduct::encode`] gives.
pub fn dot_product() -> Kernel {
    kernel!(|a: u32, b: u32, sum: u32, form: u32| DotProduct::decode(form).apply(a, b, sum))
}

#[derive(Clone, Copy)]
pub struct DotProduct {
    pub element_bits: u32,
    pub signed: [bool; 2],
    pub signed_sum: bool,
    pub clamp: bool,
}

impl DotProduct {
    pub fn encode(self) -> u32 {
        let flags = [self.signed[0], self.signed[1], self.signed_sum, self.clamp];
        flags.iter().fold(self.element_bits, |form, &flag| form << 1 | u32::from(flag))
    }

    fn decode(form: u32) -> Self {
        let flag = |bit: u32| form >> bit & 1 == 1;
        DotProduct { element_bits: form >> 4, signed: [flag(3), flag(2)], signed_sum: flag(1), clamp: flag(0) }
    }

    fn apply(self, a: u32, b: u32, sum: u32) -> u32 {
        let field = |bits: u32, at: u32, width: u32, signed: bool| match signed {
            true => signed_field(bits.into(), at, width),
            false => unsigned_field(bits.into(), at, width) as i64,
        };
        let width = self.element_bits;
        let products = (0..32)
            .step_by(width as usize)
            .map(|at| field(a, at, width, self.signed[0]) * field(b, at, width, self.signed[1]));
        let total = products.sum::<i64>() + field(sum, 0, 32, self.signed_sum);
        match (self.clamp, self.signed_sum) {
            (false, _) => total as u32,
            (true, false) => total.min(u32::MAX.into()) as u32,
            (true, true) => saturate(total) as u32,
        }
    }
}

#[inline(always)]
fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn product_u24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

#[inline(always)]
fn product_i24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn saturate(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// Sums a function of the corresponding unsigned elements of two dwords.
fn pairs<const WIDTH: u32>(a: u32, b: u32, function: impl Fn(i64, i64) -> i64) -> i64 {
    let element = |bits: u32, index: u32| unsigned_field(bits.into(), index * WIDTH, WIDTH) as i64;
    (0..32 / WIDTH).map(|index| function(element(a, index), element(b, index))).sum()
}

/// Each byte of `picks` names one of eight bytes, the sign of one of four shorts, zero or all ones.
fn permute_bytes(bytes: u64, picks: u32) -> u32 {
    let bytes = bytes.to_le_bytes();
    u32::from_le_bytes(picks.to_le_bytes().map(|pick| match usize::from(pick) {
        pick @ 0..8 => bytes[pick],
        pick @ 8..12 => (bytes[2 * (pick - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}
