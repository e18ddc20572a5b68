//! Exact operations on 32-bit floats. Every row keeps its result within the range and grid of its type, and none lets
//! the sign of a zero show.

use super::{Operation, table};

pub static OPERATIONS: &[Operation] = table! {
    6 Float "float(@0 & 63u)" (Uint) |x| f64::from(x.uint(0) & 63);
    6 Float "(float(int(@0 << 23u) >> 23) * 0.25)" (Uint) |x| f64::from(x.int(0) << 23 >> 23) * 0.25;
    2 Float "(float((@0 >> 8u) & 255u) / 4.0)" (Uint) |x| f64::from(x.uint(0) >> 8 & 255) / 4.0;
    1 Float "float(@0)" (Bool) |x| f64::from(x.uint(0));
    4 [vector] Float "(-@0)" (Float) |x| -x.float(0);
    3 [vector] Float "abs(@0)" (Float) |x| x.float(0).abs();
    2 [vector] Float "min(@0, @1)" (Float, Float) |x| x.float(0).min(x.float(1));
    2 [vector] Float "max(@0, @1)" (Float, Float) |x| x.float(0).max(x.float(1));
    1 [vector] Float "floor(@0)" (Float) |x| x.float(0).floor();
    1 [vector] Float "ceil(@0)" (Float) |x| x.float(0).ceil();
    1 [vector] Float "trunc(@0)" (Float) |x| x.float(0).trunc();
    1 [vector] Float "roundEven(@0)" (Float) |x| x.float(0).round_ties_even();
    1 [vector] Float "fract(@0)" (Float) |x| x.float(0).rem_euclid(1.0);
    1 [vector] Float "sign(@0)" (Float) |x| if x.float(0) == 0.0 { 0.0 } else { x.float(0).signum() };
    1 [vector] Float "step(@0, @1)" (Float, Float) |x| f64::from(x.float(1) >= x.float(0));
    2 [vector] Float "(abs(@0) - abs(@1))" (Float, Float) |x| x.float(0).abs() - x.float(1).abs();
    2 [vector] Float "clamp(@0 + @1, 0.0, 1.0)" (Float, Float) |x| (x.float(0) + x.float(1)).clamp(0.0, 1.0);
    2 [vector] Float "clamp(@0 - @1, -64.0, 64.0)" (Float, Float) |x| (x.float(0) - x.float(1)).clamp(-64.0, 64.0);
    2 [vector] Float "floor(@0 * @1 * 0.015625)" (Float, Float) |x| (x.float(0) * x.float(1) / 64.0).floor();
    3 Float "mod(floor(@0), 32.0)" (Product) |x| x.float(0).floor().rem_euclid(32.0);
    3 Float "(fract(@0) * 16.0)" (Product) |x| x.float(0).rem_euclid(1.0) * 16.0;
    2 Float "(@0 ? @1 : @2)" (Bool, Float, Float) |x| if x.bool(0) { x.float(1) } else { x.float(2) };

    3 Product "(@0 + @1)" (Float, Float) |x| x.float(0) + x.float(1);
    3 Product "(@0 * @1)" (Float, Float) |x| x.float(0) * x.float(1);
    3 Product "(@0 * @1 + @2)" (Float, Float, Float) |x| x.float(0) * x.float(1) + x.float(2);
    2 Product "(@2 - @0 * @1)" (Float, Float, Float) |x| x.float(2) - x.float(0) * x.float(1);
    2 Product "fma(@0, @1, @2)" (Float, Float, Float) |x| x.float(0) * x.float(1) + x.float(2);
    1 Product "((@0 - @1) * 2.0)" (Float, Float) |x| (x.float(0) - x.float(1)) * 2.0;
    1 Product "(@0 * @1 * 4.0)" (Float, Float) |x| x.float(0) * x.float(1) * 4.0;
    1 Product "((@0 * @1 - @2) * 0.5)" (Float, Float, Float) |x| (x.float(0) * x.float(1) - x.float(2)) * 0.5;
    1 Product "clamp(@0 * @1 * 0.25, 0.0, 1.0)" (Float, Float) |x| (x.float(0) * x.float(1) / 4.0).clamp(0.0, 1.0);
    2 Product "(-@0)" (Product) |x| -x.float(0);
    1 Product "abs(@0)" (Product) |x| x.float(0).abs();
    1 Product "max(min(@0, @1), @2)" (Product, Product, Float) |x| x.float(0).min(x.float(1)).max(x.float(2));
    1 Product "dot(vec2(@0, @1), vec2(@2, @3))" (Float, Float, Float, Float)
        |x| x.float(0) * x.float(2) + x.float(1) * x.float(3);
    1 Product "(mat2(@0, @1, 3.0, @2) * vec2(@3, -2.0)).y" (Float, Float, Float, Float)
        |x| x.float(1) * x.float(3) - 2.0 * x.float(2);
    1 Product "mix(@0, @1, float(@2 & 3u) * 0.25)" (Float, Float, Uint)
        |x| x.float(0) + (x.float(1) - x.float(0)) * f64::from(x.uint(2) & 3) / 4.0;
    1 Product "ldexp(@0, int(@1) - 2)" (Float, Small) |x| x.float(0) * f64::from(1 << x.uint(1)) / 4.0;

    2 Bool "(@0 < @1)" (Float, Float) |x| x.float(0) < x.float(1);
    1 Bool "(@0 >= @1)" (Product, Float) |x| x.float(0) >= x.float(1);
    1 Bool "(fract(@0) != 0.0)" (Float) |x| x.float(0).fract() != 0.0;
    2 Int "int(@0)" (Product) |x| x.float(0) as i32;
    1 Int "int(floor(@0))" (Product) |x| x.float(0).floor() as i32;
    1 Uint "uint(abs(@0))" (Product) |x| x.float(0).abs() as u32;
    1 Uint "floatBitsToUint(float(@0 >> 8u))" (Uint) |x| ((x.uint(0) >> 8) as f32).to_bits();
    1 Uint "packHalf2x16(vec2(@0, @1) + 128.0)" (Float, Float) |x| half(x.float(0) + 128.0) | half(x.float(1) + 128.0) << 16;
    1 Uint "floatBitsToUint(unpackHalf2x16(@0 & 0xbfffbfffu | 0x10001000u).y)" (Uint)
        |x| half::f16::from_bits((x.uint(0) >> 16) as u16 & 0xbfff | 0x1000).to_f32().to_bits();
};

fn half(value: f64) -> u32 {
    half::f16::from_f64(value).to_bits().into()
}
