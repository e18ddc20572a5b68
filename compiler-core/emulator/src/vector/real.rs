//! What each floating-point vector opcode computes.
//!
//! Transcendental results are more exact than the hardware's.

use wavescope_isa::Opcode::{self, *};

use super::division;
use super::elementary::{cosine_of_turns, exp2, log2, sine_of_turns, to_integer};
use super::lanes::{Bit, Half, Kernel, Value, kernel};
use crate::float::{Mode, Rounding, from_half, to_half};

pub fn find(opcode: Opcode) -> Option<Kernel> {
    [of_any_width, singles, halves, doubles, conversions, packs].iter().find_map(|group| group(opcode))
}

/// A float type, with the host type in which it is computed.
pub trait Real: Value {
    /// The largest value below one.
    const ALMOST_ONE: f64;
    fn widen(self) -> f64;
    fn narrow(value: f64) -> Self;
}

macro_rules! reals {
    ($($type:ty: $mantissa_bits:literal, |$this:ident| $widen:expr, |$value:ident| $narrow:expr;)*) => {$(
        impl Real for $type {
            const ALMOST_ONE: f64 = 1.0 - 1.0 / (2u64 << $mantissa_bits) as f64;

            #[inline(always)]
            fn widen(self) -> f64 {
                let $this = self;
                $widen
            }

            #[inline(always)]
            fn narrow($value: f64) -> Self {
                $narrow
            }
        }
    )*};
}
reals! {
    Half: 10, |half| half.0, |value| Half(value);
    f32: 23, |single| single.into(), |value| value as f32;
    f64: 52, |double| double, |value| value;
}

/// The operations that mean the same at every width. Computing them in double precision rounds correctly, and the
/// compiler narrows the common ones again.
fn of_any_width(opcode: Opcode) -> Option<Kernel> {
    let (operation, width) = opcode.name().strip_prefix("v_")?.rsplit_once('_')?;
    match width {
        "f16" => of_width::<Half>(operation),
        "f32" => of_width::<f32>(operation),
        "f64" => of_width::<f64>(operation),
        _ => None,
    }
}

fn of_width<T: Real>(operation: &str) -> Option<Kernel> {
    macro_rules! real {
        (|$($name:ident),*| $body:expr) => {
            kernel!(|$($name: T),*| {
                $(let $name = $name.widen();)*
                T::narrow($body)
            })
        };
    }
    Some(match operation {
        "add" => real!(|a, b| a + b),
        "sub" => real!(|a, b| a - b),
        "mul" => real!(|a, b| a * b),
        "min" => real!(|a, b| min(a, b)),
        "max" => real!(|a, b| max(a, b)),
        "min3" => real!(|a, b, c| min(min(a, b), c)),
        "max3" => real!(|a, b, c| max(max(a, b), c)),
        "med3" => real!(|a, b, c| median(a, b, c)),
        "minmax" => real!(|a, b, c| max(min(a, b), c)),
        "maxmin" => real!(|a, b, c| min(max(a, b), c)),
        "minimum" => real!(|a, b| minimum(a, b)),
        "maximum" => real!(|a, b| maximum(a, b)),
        "minimum3" => real!(|a, b, c| minimum(minimum(a, b), c)),
        "maximum3" => real!(|a, b, c| maximum(maximum(a, b), c)),
        "minimummaximum" => real!(|a, b, c| maximum(minimum(a, b), c)),
        "maximumminimum" => real!(|a, b, c| minimum(maximum(a, b), c)),
        "floor" => real!(|a| a.floor()),
        "ceil" => real!(|a| a.ceil()),
        "trunc" => real!(|a| a.trunc()),
        "rndne" => real!(|a| a.round_ties_even()),
        "fract" => real!(|a| if a - a.floor() > T::ALMOST_ONE { T::ALMOST_ONE } else { a - a.floor() }),
        "rcp" | "rcp_iflag" => real!(|a| 1.0 / a),
        "sqrt" => real!(|a| a.sqrt()),
        "rsq" => real!(|a| 1.0 / a.sqrt()),
        "exp" => real!(|a| exp2(a)),
        "log" => real!(|a| log2(a)),
        "sin" => real!(|a| sine_of_turns(a)),
        "cos" => real!(|a| cosine_of_turns(a)),
        "frexp_mant" => real!(|a| libm::frexp(a).0),
        "frexp_exp_i32" | "frexp_exp_i16" => kernel!(|a: T| libm::frexp(a.widen()).1),
        "div_fixup" | "div_fixup_legacy" => real!(|quotient, below, above| division::fix_up(quotient, below, above)),
        "cvt_i32" => kernel!(|a: T| to_integer(a.widen(), i32::MIN.into(), i32::MAX.into())),
        "cvt_u32" => kernel!(|a: T| to_integer(a.widen(), 0.0, u32::MAX.into())),
        _ => return None,
    })
}

fn singles(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_fma_f32 | v_fmac_f32 | v_fmaak_f32 | v_fmamk_f32 | v_fma_mix_f32 => {
            kernel!(|a: f32, b: f32, c: f32| a.mul_add(b, c))
        }
        v_mad_f32 | v_mac_f32 | v_madak_f32 | v_madmk_f32 | v_mad_mix_f32 => {
            kernel!(|a: f32, b: f32, c: f32| flushed(a * b) + c)
        }
        v_mul_legacy_f32 => kernel!(|a: f32, b: f32| legacy_product(a, b)),
        v_mad_legacy_f32 | v_mac_legacy_f32 => kernel!(|a: f32, b: f32, c: f32| flushed(legacy_product(a, b)) + c),
        v_fma_legacy_f32 | v_fmac_legacy_f32 => {
            kernel!(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { 0.0 + c } else { a.mul_add(b, c) })
        }
        v_min_legacy_f32 => kernel!(|a: f32, b: f32| if a < b { a } else { b }),
        v_max_legacy_f32 => kernel!(|a: f32, b: f32| if a >= b { a } else { b }),
        v_ldexp_f32 => kernel!(|a: f32, exponent: i32| libm::scalbnf(a, exponent)),
        v_cubeid_f32 => kernel!(|x: f32, y: f32, z: f32| f32::from(crate::image::cube::face_of([x, y, z]))),
        v_cubesc_f32 => kernel!(|x: f32, y: f32, z: f32| on_own_face([x, y, z])[0]),
        v_cubetc_f32 => kernel!(|x: f32, y: f32, z: f32| on_own_face([x, y, z])[1]),
        v_cubema_f32 => kernel!(|x: f32, y: f32, z: f32| {
            2.0 * [x, y, z][usize::from(crate::image::cube::face_of([x, y, z]) / 2)]
        }),
        v_div_scale_f32 => kernel!(|value: f32, below: f32, above: f32| {
            let (scaled, rescale) = division::SINGLE.scale(value.into(), below.into(), above.into());
            (scaled as f32, rescale)
        }),
        v_div_fmas_f32 => kernel!(|a: f32, b: f32, c: f32, rescale: Bit| match rescale.0 {
            true => (f64::from(a).mul_add(b.into(), c.into()) * division::SINGLE.rescale(c.into())) as f32,
            false => a.mul_add(b, c),
        }),
        v_dot2_f32_f16 | v_dot2c_f32_f16 => {
            kernel!(|a: u32, b: u32, c: f32| (dot_of_halves(a, b) + f64::from(c)) as f32)
        }
        _ => return None,
    })
}

fn halves(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_fma_f16 | v_fma_legacy_f16 | v_fmac_f16 | v_fmaak_f16 | v_fmamk_f16 => {
            kernel!(|a: Half, b: Half, c: Half| Half(a.0 * b.0 + c.0))
        }
        v_mad_f16 | v_mad_legacy_f16 | v_mac_f16 | v_madak_f16 | v_madmk_f16 => kernel!(|a: Half, b: Half, c: Half| {
            let [product, _] = Half(a.0 * b.0).to_dwords(Mode(0));
            Half(f64::from(from_half(product)) + c.0)
        }),
        v_fma_mixlo_f16 | v_fma_mixhi_f16 => kernel!(|a: f32, b: f32, c: f32| Half(a.mul_add(b, c).into())),
        v_mad_mixlo_f16 | v_mad_mixhi_f16 => kernel!(|a: f32, b: f32, c: f32| Half((flushed(a * b) + c).into())),
        v_ldexp_f16 => kernel!(|a: Half, exponent: i16| Half(libm::scalbn(a.0, exponent.clamp(-64, 64).into()))),
        v_dot2_f16_f16 => kernel!(|a: u32, b: u32, c: Half| Half(dot_of_halves(a, b) + c.0)),
        _ => return None,
    })
}

fn doubles(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_fma_f64 | v_fmac_f64 => kernel!(|a: f64, b: f64, c: f64| a.mul_add(b, c)),
        v_ldexp_f64 => kernel!(|a: f64, exponent: i32| libm::scalbn(a, exponent)),
        v_div_scale_f64 => kernel!(|value: f64, below: f64, above: f64| division::DOUBLE.scale(value, below, above)),
        v_div_fmas_f64 => kernel!(|a: f64, b: f64, c: f64, rescale: Bit| {
            a.mul_add(b, c) * if rescale.0 { division::DOUBLE.rescale(c) } else { 1.0 }
        }),
        _ => return None,
    })
}

/// Conversions to integers saturate and make zero of a NaN, as Rust's casts do.
fn conversions(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_cvt_f32_i32 => kernel!(|a: i32| a as f32),
        v_cvt_f32_u32 => kernel!(|a: u32| a as f32),
        v_cvt_f64_i32 => kernel!(|a: i32| f64::from(a)),
        v_cvt_f64_u32 => kernel!(|a: u32| f64::from(a)),
        v_cvt_f16_i16 => kernel!(|a: i16| Half(a.into())),
        v_cvt_f16_u16 => kernel!(|a: u16| Half(a.into())),
        v_cvt_i16_f16 => kernel!(|a: Half| a.0 as i16),
        v_cvt_u16_f16 => kernel!(|a: Half| a.0 as u16),
        v_cvt_f32_f64 => kernel!(|a: f64| a as f32),
        v_cvt_f64_f32 => kernel!(|a: f32| f64::from(a)),
        v_cvt_f16_f32 => kernel!(|a: f32| Half(a.into())),
        v_cvt_f32_f16 => kernel!(|a: Half| a.0 as f32),
        v_cvt_flr_i32_f32 => kernel!(|a: f32| a.floor() as i32),
        v_cvt_rpi_i32_f32 => kernel!(|a: f32| (f64::from(a) + 0.5).floor() as i32),
        v_cvt_off_f32_i4 => kernel!(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        v_cvt_f32_ubyte0 => kernel!(|a: u32| f32::from(a as u8)),
        v_cvt_f32_ubyte1 => kernel!(|a: u32| f32::from((a >> 8) as u8)),
        v_cvt_f32_ubyte2 => kernel!(|a: u32| f32::from((a >> 16) as u8)),
        v_cvt_f32_ubyte3 => kernel!(|a: u32| f32::from((a >> 24) as u8)),
        v_cvt_norm_i16_f16 => kernel!(|a: Half| snorm16(a.0)),
        v_cvt_norm_u16_f16 => kernel!(|a: Half| unorm16(a.0)),
        _ => return None,
    })
}

fn packs(opcode: Opcode) -> Option<Kernel> {
    Some(match opcode {
        v_cvt_pkrtz_f16_f32 => kernel!(|a: f32, b: f32| {
            to_half(a.into(), Rounding::TowardZero) | to_half(b.into(), Rounding::TowardZero) << 16
        }),
        v_cvt_pknorm_i16_f32 => kernel!(|a: f32, b: f32| snorm16(a.into()) | snorm16(b.into()) << 16),
        v_cvt_pknorm_u16_f32 => kernel!(|a: f32, b: f32| unorm16(a.into()) | unorm16(b.into()) << 16),
        v_cvt_pknorm_i16_f16 => kernel!(|a: Half, b: Half| snorm16(a.0) | snorm16(b.0) << 16),
        v_cvt_pknorm_u16_f16 => kernel!(|a: Half, b: Half| unorm16(a.0) | unorm16(b.0) << 16),
        v_cvt_pk_i16_f32 => kernel!(|a: f32, b: f32| i32::from(a as i16) & 0xffff | i32::from(b as i16) << 16),
        v_cvt_pk_u16_f32 => kernel!(|a: f32, b: f32| u32::from(a as u16) | u32::from(b as u16) << 16),
        v_cvt_pk_u8_f32 => kernel!(|a: f32, byte: u32, old: u32| {
            old & !(0xff << (8 * (byte & 3))) | u32::from(a.round_ties_even() as u8) << (8 * (byte & 3))
        }),
        _ => return None,
    })
}

/// Scales a result by the second source and, where the third is not zero, clamps it to [0, 1]. NaN clamps to zero.
pub fn output_modifiers<T: Real>() -> Kernel {
    kernel!(|value: T, factor: f32, clamp: Bit| {
        // Scaling also makes -0 positive.
        let scaled = if factor == 1.0 { value.widen() } else { value.widen() * f64::from(factor) + 0.0 };
        T::narrow(if clamp.0 { min(max(scaled, 0.0), 1.0) } else { scaled })
    })
}

/// Ignores a NaN, and puts -0 below +0.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if a > b || b.is_nan() || (a == b && a.is_sign_positive()) { a } else { b }
}

fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { min(a, b) }
}

fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { max(a, b) }
}

#[inline(always)]
fn median(a: f64, b: f64, c: f64) -> f64 {
    if a.is_nan() || b.is_nan() || c.is_nan() { min(min(a, b), c) } else { max(min(a, b), min(max(a, b), c)) }
}

#[inline(always)]
fn flushed(value: f32) -> f32 {
    f32::from_dwords(value.to_bits(), 0, Mode(0))
}

/// Zero times anything is zero, as in Direct3D 9.
#[inline(always)]
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn on_own_face(direction: [f32; 3]) -> [f32; 3] {
    crate::image::cube::to_face(direction, crate::image::cube::face_of(direction))
}

fn dot_of_halves(a: u32, b: u32) -> f64 {
    [0, 16].iter().map(|shift| f64::from(from_half(a >> shift)) * f64::from(from_half(b >> shift))).sum()
}

fn unorm16(value: f64) -> u32 {
    (value.clamp(0.0, 1.0) * 65535.0).round_ties_even() as u32
}

fn snorm16(value: f64) -> u32 {
    ((value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i32 & 0xffff) as u32
}
