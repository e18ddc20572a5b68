//! Operations on 8, 16 and 64-bit integers, halves and doubles. The float rows are exact.

use super::{Operation, table};

pub static OBSERVERS: &[Operation] = table! {
    6 Uint "uint(@0)" (U8) |x| x.uint(0);
    6 Uint "uint(int(@0))" (I8) |x| i32::from(x.bits(0) as i8);
    10 Uint "uint(@0)" (U16) |x| x.uint(0);
    10 Uint "uint(int(@0))" (I16) |x| i32::from(x.bits(0) as i16);
    12 Uint "folded(@0)" (U64) |x| x.bits(0).wrapping_add(x.bits(0) >> 32);
    12 Uint "folded(uint64_t(@0))" (I64) |x| x.bits(0).wrapping_add(x.bits(0) >> 32);
    10 Uint "uint(int(@0 * 2.0hf))" (Half) |x| (x.float(0) * 2.0) as i32;
    10 Uint "uint(int(@0 * 4.0lf))" (Double) |x| (x.float(0) * 4.0) as i32;
};

pub const HELPER: (&str, &str) = ("folded(", "uint folded(uint64_t a) { return uint(a) + uint(a >> 32); }");

/// The rows of one width: its unsigned and signed types, in the generator's names and in Rust's.
macro_rules! integers {
    ($u:ident $i:ident $unsigned:ident $signed:ident) => {
        table! {
            8 $u "$(@0)" (Uint) |x| x.uint(0);
            3 $u "$(@0)" ($i) |x| x.bits(0);
            1 $u "$(@0)" (Bool) |x| x.bits(0);
            1 $u "$(@0)" (U64) |x| x.bits(0);
            1 $u "$(@0)" (U8) |x| x.bits(0);
            4 [vector] $u "(@0 + @1)" ($u, $u) |x| x.bits(0).wrapping_add(x.bits(1));
            3 [vector] $u "(@0 - @1)" ($u, $u) |x| x.bits(0).wrapping_sub(x.bits(1));
            3 [vector] $u "(@0 * @1)" ($u, $u) |x| x.bits(0).wrapping_mul(x.bits(1));
            2 [vector] $u "(@0 ^ @1)" ($u, $u) |x| x.bits(0) ^ x.bits(1);
            1 [vector] $u "(@0 & @1)" ($u, $u) |x| x.bits(0) & x.bits(1);
            1 [vector] $u "(@0 | ~@1)" ($u, $u) |x| x.bits(0) | !x.bits(1);
            1 [vector] $u "min(@0, @1)" ($u, $u) |x| x.bits(0).min(x.bits(1));
            1 [vector] $u "max(@0, @1)" ($u, $u) |x| x.bits(0).max(x.bits(1));
            2 $u "(@0 << @1)" ($u, Small) |x| x.bits(0) << x.uint(1);
            2 $u "(@0 >> @1)" ($u, Small) |x| x.bits(0) >> x.uint(1);
            1 $u "(@0 / (@1 | $(1)))" ($u, $u) |x| x.bits(0) / (x.bits(1) | 1);
            1 $u "(@0 % max(@1, $(1)))" ($u, $u) |x| x.bits(0) % x.bits(1).max(1);
            2 $u "(@0 ? @1 : @2)" (Bool, $u, $u) |x| if x.bool(0) { x.bits(1) } else { x.bits(2) };
            6 $i "$(@0)" (Int) |x| x.int(0);
            5 $i "$(@0)" ($u) |x| x.bits(0);
            1 $i "$(@0)" (I16) |x| x.bits(0) as i16;
            1 $i "$(@0)" (I8) |x| x.bits(0) as i8;
            1 $i "$(@0)" (Float) |x| x.float(0) as i64;
            2 [vector] $i "(@0 + @1)" ($i, $i) |x| x.bits(0).wrapping_add(x.bits(1));
            2 [vector] $i "(@0 * @1)" ($i, $i) |x| x.bits(0).wrapping_mul(x.bits(1));
            1 [vector] $i "(-@0)" ($i) |x| x.bits(0).wrapping_neg();
            1 [vector] $i "abs(@0 >> 1)" ($i) |x| (x.bits(0) as $signed >> 1).abs();
            1 [vector] $i "sign(@0)" ($i) |x| (x.bits(0) as $signed).signum();
            1 [vector] $i "min(@0, @1)" ($i, $i) |x| (x.bits(0) as $signed).min(x.bits(1) as $signed);
            1 [vector] $i "max(@0, @1)" ($i, $i) |x| (x.bits(0) as $signed).max(x.bits(1) as $signed);
            2 $i "(@0 >> @1)" ($i, Small) |x| x.bits(0) as $signed >> x.uint(1);
            1 $i "((@0 >> 1) / (@1 | $(1)))" ($i, $i) |x| (x.bits(0) as $signed >> 1) / (x.bits(1) as $signed | 1);
            2 Bool "(@0 < @1)" ($u, $u) |x| (x.bits(0) as $unsigned) < x.bits(1) as $unsigned;
            2 Bool "(@0 >= @1)" ($i, $i) |x| x.bits(0) as $signed >= x.bits(1) as $signed;
            1 Bool "((@0 >> 6) != (@1 >> 6))" ($u, $u) |x| x.bits(0) >> 6 != x.bits(1) >> 6;
        }
    };
}

pub static BYTES: &[Operation] = integers!(U8 I8 u8 i8);
pub static SHORTS: &[Operation] = integers!(U16 I16 u16 i16);
pub static LONGS: &[Operation] = integers!(U64 I64 u64 i64);

pub static MIXED: &[Operation] = table! {
    6 U64 "pack64(uvec2(@0, @1))" (Uint, Uint) |x| x.bits(0) | x.bits(1) << 32;
    2 U64 "(uint64_t(@0) * uint64_t(@1))" (Uint, Uint) |x| x.bits(0) * x.bits(1);
    2 U64 "(@0 << (@1 & 63u))" (U64, Uint) |x| x.bits(0) << (x.uint(1) & 63);
    2 U64 "(@0 >> (@1 * 2u))" (U64, Shift) |x| x.bits(0) >> (x.uint(1) * 2);
    1 U64 "doubleBitsToUint64(abs(@0) + 1.0lf)" (Double) |x| x.float(0).abs() + 1.0;
    1 U64 "uint64_t(abs(@0 * @1))" (Double, Double) |x| (x.float(0) * x.float(1)).abs() as u64;
    2 I64 "(@0 >> (@1 & 63u))" (I64, Uint) |x| x.bits(0) as i64 >> (x.uint(1) & 63);
    1 I64 "int64_t(@0 * @1)" (Double, Double) |x| (x.float(0) * x.float(1)) as i64;
    2 U16 "unpack16(@0).y" (Uint) |x| x.uint(0) >> 16;
    1 U16 "float16BitsToUint16(abs(@0) + 1.0hf)" (Half) |x| half::f16::from_f64(x.float(0).abs() + 1.0).to_bits();
    2 U8 "unpack8(@0).z" (Uint) |x| x.uint(0) >> 16;
    2 I16 "int16_t(@0 * @1)" (Half, Half) |x| (x.float(0) * x.float(1)) as i16;
    3 Uint "pack32(u16vec2(@0, @1))" (U16, U16) |x| x.uint(0) | x.uint(1) << 16;
    2 Uint "pack32(u8vec4(@0, @1, @2, @3))" (U8, U8, U8, U8) |x| u32::from_le_bytes(x.0.map(|byte| byte as u8));

    6 Half "(float16_t(@0 & 15u) * 0.5hf)" (Uint) |x| f64::from(x.uint(0) & 15) * 0.5;
    3 Half "float16_t(@0 >> 12)" (I16) |x| f64::from(x.bits(0) as i16 >> 12);
    2 Half "float16_t(@0 >> 13)" (U16) |x| f64::from(x.uint(0) >> 13);
    2 Half "float16_t(trunc(@0 * 0.125))" (Float) |x| (x.float(0) / 8.0).trunc();
    2 [vector] Half "(-@0)" (Half) |x| -x.float(0);
    2 [vector] Half "(abs(@0) - abs(@1))" (Half, Half) |x| x.float(0).abs() - x.float(1).abs();
    1 [vector] Half "min(@0, @1)" (Half, Half) |x| x.float(0).min(x.float(1));
    1 [vector] Half "max(@0, -@1)" (Half, Half) |x| x.float(0).max(-x.float(1));
    1 [vector] Half "fract(@0)" (Half) |x| x.float(0).rem_euclid(1.0);
    1 [vector] Half "roundEven(@0)" (Half) |x| x.float(0).round_ties_even();
    1 [vector] Half "clamp(@0 + @1, 0.0hf, 1.0hf)" (Half, Half) |x| (x.float(0) + x.float(1)).clamp(0.0, 1.0);
    3 [vector] Half "floor((@0 * @1 + @2) * 0.0625hf)" (Half, Half, Half)
        |x| ((x.float(0) * x.float(1) + x.float(2)) / 16.0).floor();
    1 Half "(@0 ? @1 : @2)" (Bool, Half, Half) |x| if x.bool(0) { x.float(1) } else { x.float(2) };
    4 Float "float(@0 * @1)" (Half, Half) |x| x.float(0) * x.float(1);
    2 Float "fma(float(@0), 4.0, float(@1))" (Half, Half) |x| x.float(0) * 4.0 + x.float(1);
    2 Bool "(@0 > @1)" (Half, Half) |x| x.float(0) > x.float(1);

    4 Double "(double(@0 >> 10) * 0.25lf)" (Int) |x| f64::from(x.int(0) >> 10) * 0.25;
    3 Double "double(@0 & 0xfffffu)" (Uint) |x| f64::from(x.uint(0) & 0xf_ffff);
    2 Double "double(@0)" (Float) |x| x.float(0);
    1 Double "double(@0)" (Half) |x| x.float(0);
    1 Double "floor(double(@0 >> 12) / 4294967296.0lf)" (I64) |x| (x.bits(0) as i64 >> 44) as f64;
    2 [vector] Double "(-@0)" (Double) |x| -x.float(0);
    2 [vector] Double "(abs(@0) - abs(@1))" (Double, Double) |x| x.float(0).abs() - x.float(1).abs();
    1 [vector] Double "min(@0, @1)" (Double, Double) |x| x.float(0).min(x.float(1));
    1 [vector] Double "max(@0, @1)" (Double, Double) |x| x.float(0).max(x.float(1));
    1 [vector] Double "ceil(@0)" (Double) |x| x.float(0).ceil();
    1 [vector] Double "trunc(@0)" (Double) |x| x.float(0).trunc();
    1 [vector] Double "roundEven(@0)" (Double) |x| x.float(0).round_ties_even();
    1 [vector] Double "sign(@0)" (Double) |x| if x.float(0) == 0.0 { 0.0 } else { x.float(0).signum() };
    3 [vector] Double "(fract((@0 * @1 + @2) * 0.0009765625lf) * 4096.0lf)" (Double, Double, Double)
        |x| ((x.float(0) * x.float(1) + x.float(2)) / 1024.0).rem_euclid(1.0) * 4096.0;
    1 Double "(@0 ? @1 : @2)" (Bool, Double, Double) |x| if x.bool(0) { x.float(1) } else { x.float(2) };
    2 Product "float(@0 * 0.0625lf - trunc(@0 * 0.0625lf))" (Double) |x| (x.float(0) / 16.0).fract();
    2 Bool "(@0 <= @1)" (Double, Double) |x| x.float(0) <= x.float(1);
};
