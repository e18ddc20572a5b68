//! Operations on 32-bit integers and booleans, and atomics.

use super::{Operation, table};

/// Folds the second operand into a checksum.
pub static MIX: &Operation = &table! {
    1 Uint "(@0 * 31u + @1)" (Uint, Uint) |x| x.bits(0) * 31 + x.bits(1);
}[0];

/// Takes an odd factor and a mask.
pub static SCRAMBLE: &Operation = &table! {
    1 Uint "(@0 * @1 ^ @2)" (Uint, Uint, Uint) |x| (x.bits(0) * x.bits(1)) ^ x.bits(2);
}[0];

/// Show a value of each type as a `uint`.
pub static OBSERVERS: &[Operation] = table! {
    3 Uint "uint(@0)" (Bool) |x| x.uint(0);
    8 Uint "uint(@0)" (Int) |x| x.uint(0);
    3 Uint "uint(int(@0 * 4.0))" (Float) |x| (x.float(0) * 4.0) as i32;
    6 Uint "uint(int(@0 * 64.0))" (Product) |x| (x.float(0) * 64.0) as i32;
};

pub static OPERATIONS: &[Operation] = table! {
    14 [vector] Uint "(@0 + @1)" (Uint, Uint) |x| x.bits(0) + x.bits(1);
    7 [vector] Uint "(@0 - @1)" (Uint, Uint) |x| x.uint(0).wrapping_sub(x.uint(1));
    7 [vector] Uint "(@0 * @1)" (Uint, Uint) |x| x.bits(0) * x.bits(1);
    9 [vector] Uint "(@0 ^ @1)" (Uint, Uint) |x| x.uint(0) ^ x.uint(1);
    4 [vector] Uint "(@0 & @1)" (Uint, Uint) |x| x.uint(0) & x.uint(1);
    4 [vector] Uint "(@0 | @1)" (Uint, Uint) |x| x.uint(0) | x.uint(1);
    2 [vector] Uint "(~@0)" (Uint) |x| !x.uint(0);
    2 [vector] Uint "min(@0, @1)" (Uint, Uint) |x| x.uint(0).min(x.uint(1));
    2 [vector] Uint "max(@0, @1)" (Uint, Uint) |x| x.uint(0).max(x.uint(1));
    1 [vector] Uint "bitfieldReverse(@0)" (Uint) |x| x.uint(0).reverse_bits();
    1 Uint "clamp(@0, 9u, 0x12345u)" (Uint) |x| x.uint(0).clamp(9, 0x12345);
    5 Uint "(@0 << @1)" (Uint, Shift) |x| x.uint(0) << x.uint(1);
    5 Uint "(@0 >> @1)" (Uint, Shift) |x| x.uint(0) >> x.uint(1);
    2 Uint "(@0 / @1)" (Uint, Divisor) |x| x.uint(0) / x.uint(1);
    2 Uint "(@0 % @1)" (Uint, Divisor) |x| x.uint(0) % x.uint(1);
    6 Uint "(@0 ? @1 : @2)" (Bool, Uint, Uint) |x| if x.bool(0) { x.uint(1) } else { x.uint(2) };
    1 Uint "mix(@0, @1, @2)" (Uint, Uint, Bool) |x| if x.bool(2) { x.uint(1) } else { x.uint(0) };
    1 Uint "((@0 & 0xffffffu) * (@1 >> 8u))" (Uint, Uint) |x| (x.bits(0) & 0xff_ffff) * (x.bits(1) >> 8);
    1 Uint "((@0 & 0xffffu) | (@1 << 16u))" (Uint, Uint) |x| x.uint(0) & 0xffff | x.uint(1) << 16;
    1 Uint "((@0 >> @1) & 0xffu)" (Uint, Shift) |x| x.uint(0) >> x.uint(1) & 0xff;
    1 Uint "((@0 & @1) | (~@0 & @2))" (Uint, Uint, Uint) |x| x.uint(0) & x.uint(1) | !x.uint(0) & x.uint(2);
    1 Uint "((@0 << 7u) | (@0 >> 25u))" (Uint) |x| x.uint(0).rotate_left(7);
    2 Uint "bitfieldExtract(@0, int(@1 >> 1u), int((@2 + 1u) >> 1u))" (Uint, Shift, Shift)
        |x| x.bits(0) >> (x.uint(1) / 2) & low_bits(x.uint(2).div_ceil(2));
    1 Uint "bitfieldExtract(@0, 0, int(@1 | 24u) + 1)" (Uint, Shift) |x| x.bits(0) & low_bits((x.uint(1) | 24) + 1);
    2 Uint "bitfieldInsert(@0, @1, int(@2 >> 1u), int((@3 + 1u) >> 1u))" (Uint, Uint, Shift, Shift)
        |x| insert(x.bits(0), x.bits(1), x.uint(2) / 2, x.uint(3).div_ceil(2));
    1 Uint "bitfieldInsert(@0, @1, 0, int(@2 | 24u) + 1)" (Uint, Uint, Shift)
        |x| insert(x.bits(0), x.bits(1), 0, (x.uint(2) | 24) + 1);
    1 Uint "carried(@0, @1)" (Uint, Uint) |x| (x.bits(0) + x.bits(1)) ^ (x.bits(0) + x.bits(1)) >> 32;
    1 Uint "borrowed(@0, @1)" (Uint, Uint) |x| x.uint(0).wrapping_sub(x.uint(1)) ^ u32::from(x.uint(0) < x.uint(1));
    1 Uint "unsignedHigh(@0, @1)" (Uint, Uint) |x| (x.bits(0) * x.bits(1)) >> 32;

    14 Int "int(@0)" (Uint) |x| x.int(0);
    4 [vector] Int "(@0 + @1)" (Int, Int) |x| x.int(0).wrapping_add(x.int(1));
    3 [vector] Int "(@0 - @1)" (Int, Int) |x| x.int(0).wrapping_sub(x.int(1));
    3 [vector] Int "(@0 * @1)" (Int, Int) |x| x.int(0).wrapping_mul(x.int(1));
    2 [vector] Int "(-@0)" (Int) |x| x.int(0).wrapping_neg();
    2 [vector] Int "abs(@0 >> 1)" (Int) |x| (x.int(0) >> 1).abs();
    1 [vector] Int "sign(@0)" (Int) |x| x.int(0).signum();
    2 [vector] Int "min(@0, @1)" (Int, Int) |x| x.int(0).min(x.int(1));
    2 [vector] Int "max(@0, @1)" (Int, Int) |x| x.int(0).max(x.int(1));
    1 [vector] Int "clamp(@0, -7, 100000)" (Int) |x| x.int(0).clamp(-7, 100_000);
    1 [vector] Int "findMSB(@0)" (Int) |x| 31 - (x.int(0) ^ x.int(0) >> 31).leading_zeros() as i32;
    1 Int "findMSB(@0)" (Uint) |x| 31 - x.uint(0).leading_zeros() as i32;
    1 Int "findLSB(@0)" (Uint) |x| if x.uint(0) == 0 { -1 } else { x.uint(0).trailing_zeros() as i32 };
    2 Int "bitCount(@0)" (Uint) |x| x.uint(0).count_ones();
    4 Int "(@0 >> @1)" (Int, Shift) |x| x.int(0) >> x.uint(1);
    1 Int "((@0 << @1) >> @1)" (Int, Shift) |x| x.int(0) << x.uint(1) >> x.uint(1);
    1 Int "((@0 >> 8) * (@1 >> 9))" (Int, Int) |x| (x.int(0) >> 8).wrapping_mul(x.int(1) >> 9);
    2 Int "(@0 / int(max(@1 & 0x7fffffffu, 1u)))" (Int, Divisor) |x| x.int(0) / (x.int(1) & i32::MAX).max(1);
    1 Int "(@0 / (-2 - int(@1 & 0xffffu)))" (Int, Uint) |x| x.int(0) / (-2 - (x.int(1) & 0xffff));
    1 Int "((@0 & 0x7fffffff) % int(max(@1 & 0x7fffffffu, 1u)))" (Int, Divisor)
        |x| (x.int(0) & i32::MAX) % (x.int(1) & i32::MAX).max(1);
    2 Int "bitfieldExtract(@0, int(@1 >> 1u), int((@2 + 1u) >> 1u))" (Int, Shift, Shift)
        |x| extract_signed(x.bits(0), x.uint(1) / 2, x.uint(2).div_ceil(2));
    1 Int "signedHigh(@0, @1)" (Int, Int) |x| (i64::from(x.int(0)) * i64::from(x.int(1))) >> 32;
    2 Int "(@0 ? @1 : @2)" (Bool, Int, Int) |x| if x.bool(0) { x.int(1) } else { x.int(2) };
    1 Int "(-int(@0))" (Bool) |x| -x.int(0);

    4 Bool "(@0 < @1)" (Uint, Uint) |x| x.uint(0) < x.uint(1);
    2 Bool "(@0 >= @1)" (Uint, Uint) |x| x.uint(0) >= x.uint(1);
    2 Bool "(@0 > @1)" (Int, Int) |x| x.int(0) > x.int(1);
    2 Bool "(@0 <= @1)" (Int, Int) |x| x.int(0) <= x.int(1);
    1 Bool "(@0 < 0)" (Int) |x| x.int(0) < 0;
    2 Bool "(@0 == @1)" (Small, Small) |x| x.uint(0) == x.uint(1);
    2 Bool "(@0 != @1)" (Small, Small) |x| x.uint(0) != x.uint(1);
    3 Bool "(@0 > @1)" (Small, Small) |x| x.uint(0) > x.uint(1);
    5 Bool "((@0 & 1u) == 0u)" (Uint) |x| x.uint(0) & 1 == 0;
    3 Bool "((@0 & (1u << @1)) != 0u)" (Uint, Shift) |x| x.uint(0) >> x.uint(1) & 1 != 0;
    1 Bool "bool(@0 & 6u)" (Uint) |x| x.uint(0) & 6 != 0;
    3 Bool "(@0 && @1)" (Bool, Bool) |x| x.bool(0) && x.bool(1);
    3 Bool "(@0 || @1)" (Bool, Bool) |x| x.bool(0) || x.bool(1);
    2 Bool "(@0 ^^ @1)" (Bool, Bool) |x| x.bool(0) != x.bool(1);
    1 Bool "(@0 == @1)" (Bool, Bool) |x| x.bool(0) == x.bool(1);
    3 Bool "(!@0)" (Bool) |x| !x.bool(0);
    1 Bool "(@0 ? @1 : @2)" (Bool, Bool, Bool) |x| if x.bool(0) { x.bool(1) } else { x.bool(2) };
    1 Bool "any(lessThan(uvec2(@0, @1), uvec2(@2)))" (Uint, Uint, Uint) |x| x.uint(0).min(x.uint(1)) < x.uint(2);

    3 Shift "(@0 & 31u)" (Uint) |x| x.uint(0) & 31;
    1 Shift "(@0 >> 27u)" (Uint) |x| x.uint(0) >> 27;
    1 Divisor "(@0 | 1u)" (Uint) |x| x.uint(0) | 1;
    1 Divisor "max(@0, 1u)" (Uint) |x| x.uint(0).max(1);
    1 Divisor "((@0 & 255u) + 1u)" (Uint) |x| (x.uint(0) & 255) + 1;
    3 Small "(@0 & 3u)" (Uint) |x| x.uint(0) & 3;
    2 Small "(@0 % 6u)" (Uint) |x| x.uint(0) % 6;
    2 Small "((@0 & 3u) + 1u)" (Uint) |x| (x.uint(0) & 3) + 1;
};

/// The first [`COMMUTATIVE_ATOMICS`] give the same final value in any order.
pub static ATOMICS: &[Operation] = table! {
    1 Uint "atomicAdd(@0, @1)" (Uint, Uint) |x| x.bits(0) + x.bits(1);
    1 Uint "atomicXor(@0, @1)" (Uint, Uint) |x| x.uint(0) ^ x.uint(1);
    1 Uint "atomicMin(@0, @1)" (Uint, Uint) |x| x.uint(0).min(x.uint(1));
    1 Uint "atomicMax(@0, @1)" (Uint, Uint) |x| x.uint(0).max(x.uint(1));
    1 Uint "atomicAnd(@0, @1)" (Uint, Uint) |x| x.uint(0) & x.uint(1);
    1 Uint "atomicOr(@0, @1)" (Uint, Uint) |x| x.uint(0) | x.uint(1);
    1 Uint "atomicExchange(@0, @1)" (Uint, Uint) |x| x.uint(1);
    1 Uint "atomicCompSwap(@0, @1 ? 0x5a5a5a5au : 0u, @2)" (Uint, Bool, Uint)
        |x| if x.uint(0) == x.uint(1) * 0x5a5a_5a5a { x.uint(2) } else { x.uint(0) };
};
pub const COMMUTATIVE_ATOMICS: u32 = 6;

/// Functions that the rows above call, each with its name, for the built-ins that have `out` parameters.
pub const HELPERS: [(&str, &str); 4] = [
    ("carried(", "uint carried(uint a, uint b) { uint c; uint sum = uaddCarry(a, b, c); return sum ^ c; }"),
    ("borrowed(", "uint borrowed(uint a, uint b) { uint c; uint rest = usubBorrow(a, b, c); return rest ^ c; }"),
    (
        "unsignedHigh(",
        "uint unsignedHigh(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high; }",
    ),
    ("signedHigh(", "int signedHigh(int a, int b) { int high, low; imulExtended(a, b, high, low); return high; }"),
];

fn low_bits(count: u32) -> u64 {
    (1 << count) - 1
}

fn insert(base: u64, field: u64, offset: u32, count: u32) -> u64 {
    let mask = low_bits(count) << offset;
    base & !mask | field << offset & mask
}

fn extract_signed(value: u64, offset: u32, count: u32) -> i64 {
    if count == 0 { 0 } else { (value << (64 - offset - count)) as i64 >> (64 - count) }
}
