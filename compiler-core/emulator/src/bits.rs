//! Bit operations that the scalar and vector ALUs share.

use crate::wave::low_bits;

/// `offset` must be below 64.
#[inline(always)]
pub fn unsigned_field(value: u64, offset: u32, width: u32) -> u64 {
    value >> offset & low_bits(width)
}

/// `offset` must be below 64. A field that runs off the top is filled with the sign.
#[inline(always)]
pub fn signed_field(value: i64, offset: u32, width: u32) -> i64 {
    let unused = 64 - width.min(64);
    if width == 0 { 0 } else { value >> offset << unused >> unused }
}

/// The position of the lowest set bit, or all ones.
#[inline(always)]
pub fn first_bit_low(value: u64) -> u32 {
    if value == 0 { u32::MAX } else { value.trailing_zeros() }
}

/// How far the highest set bit is from the top, or all ones.
#[inline(always)]
pub fn first_bit_high(value: u64) -> u32 {
    if value == 0 { u32::MAX } else { value.leading_zeros() }
}

/// How far the highest bit that differs from the sign is from the top, or all ones.
#[inline(always)]
pub fn first_sign_change(value: i32) -> u32 {
    first_bit_high(((value ^ value >> 31) as u64) << 32)
}
