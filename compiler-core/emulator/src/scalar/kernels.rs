//! What each integer scalar opcode computes.
//!
//! Sources arrive extended with zeros, and the caller keeps as much of the result as its register holds. The
//! `saveexec` forms get EXEC as their second source, and the forms with a 16-bit immediate get that.

use wavescope_isa::Opcode;

use crate::bits::{first_bit_high, first_bit_low, first_sign_change, signed_field, unsigned_field};
use crate::wave::{low_bits, whole_quads};

/// From two sources and SCC to a result and SCC.
pub type Kernel = fn(u64, u64, bool) -> (u64, bool);

/// A kernel over sources of the given types, whose SCC says that the result is not zero.
macro_rules! value {
    (|$a:ident: $a_type:ty $(, $b:ident: $b_type:ty)?| $body:expr) => {
        |a, _b, _| {
            let $a = a as $a_type;
            $(let $b = _b as $b_type;)?
            let result = $body;
            (result as u64, result != 0)
        }
    };
}

/// A kernel whose body gives both the result and SCC.
macro_rules! flagged {
    (|$a:ident, $b:ident: $type:ty| $body:expr) => {
        |a, b, _| {
            let ($a, $b) = (a as $type, b as $type);
            let (result, flag) = $body;
            (result as u64, flag)
        }
    };
}

pub fn find(opcode: Opcode) -> Option<Kernel> {
    arithmetic(opcode).or_else(|| logic(opcode)).or_else(|| bit_fields(opcode)).or_else(|| comparison(opcode))
}

fn carried(sum: u64) -> (u64, bool) {
    (sum, sum >> 32 != 0)
}

fn arithmetic(opcode: Opcode) -> Option<Kernel> {
    use Opcode::*;
    Some(match opcode {
        s_mov_b32 | s_mov_b64 | s_movk_i32 => |a, _, _| (a, false),
        s_cselect_b32 | s_cselect_b64 | s_cmov_b32 | s_cmov_b64 | s_cmovk_i32 => {
            |a, b, scc| (if scc { a } else { b }, scc)
        }
        s_add_u32 | s_addc_u32 => |a, b, carry| carried(a + b + u64::from(carry)),
        s_sub_u32 | s_subb_u32 => |a, b, borrow| carried(a.wrapping_sub(b + u64::from(borrow))),
        s_add_i32 | s_addk_i32 => flagged!(|a, b: i32| a.overflowing_add(b)),
        s_sub_i32 => flagged!(|a, b: i32| a.overflowing_sub(b)),
        s_lshl1_add_u32 => |a, b, _| carried((a << 1) + b),
        s_lshl2_add_u32 => |a, b, _| carried((a << 2) + b),
        s_lshl3_add_u32 => |a, b, _| carried((a << 3) + b),
        s_lshl4_add_u32 => |a, b, _| carried((a << 4) + b),
        s_add_nc_u64 => |a, b, _| a.overflowing_add(b),
        s_sub_nc_u64 => |a, b, _| a.overflowing_sub(b),
        s_mul_i32 | s_mulk_i32 | s_mul_u64 => |a, b, _| a.overflowing_mul(b),
        s_mul_hi_u32 => |a, b, _| ((a * b) >> 32, false),
        s_mul_hi_i32 => value!(|a: i32, b: i32| (i64::from(a) * i64::from(b)) >> 32),
        s_min_i32 => flagged!(|a, b: i32| (a.min(b), a < b)),
        s_max_i32 => flagged!(|a, b: i32| (a.max(b), a > b)),
        s_min_u32 => |a, b, _| (a.min(b), a < b),
        s_max_u32 => |a, b, _| (a.max(b), a > b),
        s_abs_i32 => value!(|a: i32| a.wrapping_abs()),
        s_absdiff_i32 => value!(|a: i32, b: i32| a.wrapping_sub(b).wrapping_abs()),
        s_sext_i32_i8 => value!(|a: i8| a),
        s_sext_i32_i16 => value!(|a: i16| a),
        _ => return None,
    })
}

fn logic(opcode: Opcode) -> Option<Kernel> {
    use Opcode::*;
    // Inverting makes the width matter to SCC, so each operation is instantiated for both.
    macro_rules! both_widths {
        (|$a:ident, $b:ident| $body:expr) => {
            if opcode.name().ends_with("64") {
                value!(|$a: u64, $b: u64| $body)
            } else {
                value!(|$a: u32, $b: u32| $body)
            }
        };
    }
    if matches!(opcode, s_wqm_b32 | s_wqm_b64) {
        return Some(value!(|a: u64| whole_quads(a)));
    }
    Some(match opcode.name().split('_').nth(1)? {
        "not" => both_widths!(|a, _b| !a),
        "and" => both_widths!(|a, b| a & b),
        "or" => both_widths!(|a, b| a | b),
        "xor" => both_widths!(|a, b| a ^ b),
        "andn1" => both_widths!(|a, b| !a & b),
        "andn2" => both_widths!(|a, b| a & !b),
        "orn1" => both_widths!(|a, b| !a | b),
        "orn2" => both_widths!(|a, b| a | !b),
        "nand" => both_widths!(|a, b| !(a & b)),
        "nor" => both_widths!(|a, b| !(a | b)),
        "xnor" => both_widths!(|a, b| !(a ^ b)),
        _ => return None,
    })
}

fn bit_fields(opcode: Opcode) -> Option<Kernel> {
    use Opcode::*;
    Some(match opcode {
        s_lshl_b32 => value!(|a: u32, b: u32| a.wrapping_shl(b)),
        s_lshl_b64 => value!(|a: u64, b: u32| a.wrapping_shl(b)),
        s_lshr_b32 => value!(|a: u32, b: u32| a.wrapping_shr(b)),
        s_lshr_b64 => value!(|a: u64, b: u32| a.wrapping_shr(b)),
        s_ashr_i32 => value!(|a: i32, b: u32| a.wrapping_shr(b)),
        s_ashr_i64 => value!(|a: i64, b: u32| a.wrapping_shr(b)),
        s_bfm_b32 => value!(|a: u32, b: u32| low_bits(a & 31) << (b & 31)),
        s_bfm_b64 => value!(|a: u32, b: u32| low_bits(a & 63) << (b & 63)),
        s_bfe_u32 => value!(|a: u64, b: u32| unsigned_field(a, b & 31, b >> 16 & 127)),
        s_bfe_u64 => value!(|a: u64, b: u32| unsigned_field(a, b & 63, b >> 16 & 127)),
        s_bfe_i32 => value!(|a: i32, b: u32| signed_field(a.into(), b & 31, b >> 16 & 127)),
        s_bfe_i64 => value!(|a: i64, b: u32| signed_field(a, b & 63, b >> 16 & 127)),
        s_brev_b32 => value!(|a: u32| a.reverse_bits()),
        s_brev_b64 => value!(|a: u64| a.reverse_bits()),
        s_bcnt0_i32_b32 => value!(|a: u32| a.count_zeros()),
        s_bcnt0_i32_b64 => value!(|a: u64| a.count_zeros()),
        s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => value!(|a: u64| a.count_ones()),
        s_ff0_i32_b32 => value!(|a: u32| first_bit_low((!a).into())),
        s_ff0_i32_b64 => value!(|a: u64| first_bit_low(!a)),
        s_ff1_i32_b32 | s_ff1_i32_b64 => value!(|a: u64| first_bit_low(a)),
        s_flbit_i32_b32 => value!(|a: u64| first_bit_high(a << 32)),
        s_flbit_i32_b64 => value!(|a: u64| first_bit_high(a)),
        s_flbit_i32 => value!(|a: i32| first_sign_change(a)),
        s_flbit_i32_i64 => value!(|a: i64| first_bit_high((a ^ a >> 63) as u64)),
        s_bitset0_b32 => |bit, old, _| (old & !(1 << (bit & 31)), false),
        s_bitset0_b64 => |bit, old, _| (old & !(1 << (bit & 63)), false),
        s_bitset1_b32 => |bit, old, _| (old | 1 << (bit & 31), false),
        s_bitset1_b64 => |bit, old, _| (old | 1 << (bit & 63), false),
        s_pack_ll_b32_b16 => |a, b, _| (a & 0xffff | b << 16, false),
        s_pack_lh_b32_b16 => |a, b, _| (a & 0xffff | b & !0xffff, false),
        s_pack_hl_b32_b16 => |a, b, _| (a >> 16 | b << 16, false),
        s_pack_hh_b32_b16 => |a, b, _| (a >> 16 | b & !0xffff, false),
        s_quadmask_b32 | s_quadmask_b64 => {
            value!(|a: u64| (0..16).fold(0, |mask, quad| mask | u64::from(a >> (4 * quad) & 15 != 0) << quad))
        }
        s_bitreplicate_b64_b32 => {
            value!(|a: u64| (0..32).fold(0, |mask, bit| mask | ((a >> bit & 1) * 3) << (2 * bit)))
        }
        _ => return None,
    })
}

fn comparison(opcode: Opcode) -> Option<Kernel> {
    use Opcode::*;
    Some(match opcode {
        s_cmp_eq_i32 | s_cmp_eq_u32 | s_cmp_eq_u64 | s_cmpk_eq_i32 | s_cmpk_eq_u32 => |a, b, _| (0, a == b),
        s_cmp_lg_i32 | s_cmp_lg_u32 | s_cmp_lg_u64 | s_cmpk_lg_i32 | s_cmpk_lg_u32 => |a, b, _| (0, a != b),
        s_cmp_gt_u32 | s_cmpk_gt_u32 => |a, b, _| (0, a > b),
        s_cmp_ge_u32 | s_cmpk_ge_u32 => |a, b, _| (0, a >= b),
        s_cmp_lt_u32 | s_cmpk_lt_u32 => |a, b, _| (0, a < b),
        s_cmp_le_u32 | s_cmpk_le_u32 => |a, b, _| (0, a <= b),
        s_cmp_gt_i32 | s_cmpk_gt_i32 => flagged!(|a, b: i32| (0, a > b)),
        s_cmp_ge_i32 | s_cmpk_ge_i32 => flagged!(|a, b: i32| (0, a >= b)),
        s_cmp_lt_i32 | s_cmpk_lt_i32 => flagged!(|a, b: i32| (0, a < b)),
        s_cmp_le_i32 | s_cmpk_le_i32 => flagged!(|a, b: i32| (0, a <= b)),
        s_bitcmp0_b32 => |a, bit, _| (0, a >> (bit & 31) & 1 == 0),
        s_bitcmp1_b32 => |a, bit, _| (0, a >> (bit & 31) & 1 == 1),
        s_bitcmp0_b64 => |a, bit, _| (0, a >> (bit & 63) & 1 == 0),
        s_bitcmp1_b64 => |a, bit, _| (0, a >> (bit & 63) & 1 == 1),
        _ => return None,
    })
}
