//! Loops over all the lanes of a wave, written so that they vectorise.
//!
//! A kernel is a closure over plain numbers. [`Value`] says how each type is read from and written to dwords, which
//! is where denormals are flushed and halves are rounded. On x86-64 each loop also has an AVX2 version, chosen at run
//! time, since without it every fused multiply-add is a call.

use multiversion::multiversion;

use crate::float::{Mode, from_half, to_half};
use crate::wave::Lanes;

/// Four sources of two dwords each.
pub const SLOTS: usize = 8;

pub struct Inputs<'a> {
    /// Source `n` is in slot `2n`, and its upper dword in the next. A lane mask is all ones or zero in each lane.
    pub slots: [&'a Lanes; SLOTS],
    pub mode: Mode,
}

/// The result's two dwords, then the lane mask result.
pub type Outputs = [Lanes; 3];
pub const MASK_OUTPUT: usize = 2;

pub type Kernel = fn(&Inputs, &mut Outputs);

/// Makes a [`Kernel`] of a closure over one lane's values.
macro_rules! kernel {
    (|$($name:ident: $type:ty),*| $body:expr) => {
        (|inputs, outputs| {
            $crate::vector::lanes::for_each_lane(
                inputs,
                outputs,
                #[inline(always)]
                |($($name,)*): ($($type,)*)| $body,
            )
        }) as $crate::vector::lanes::Kernel
    };
}
pub(super) use kernel;

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn for_each_lane<A: Arguments, R: Store, F: Fn(A) -> R>(inputs: &Inputs, outputs: &mut Outputs, function: F) {
    let (slots, mode) = (inputs.slots, inputs.mode);
    // A fixed count lets the loop unroll with no remainder, which gains more than skipping half of a wave32 would.
    for lane in 0..64 {
        function(A::read(&slots, lane, mode)).store(outputs, lane, mode);
    }
}

/// Each lane's bit within its half of a mask.
const LANE_BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline(always)]
fn halves(mask: u64) -> [u32; 2] {
    [mask as u32, (mask >> 32) as u32]
}

/// In the lanes of `mask`, moves the values up by `shift` and copies the bits under `field`.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn merge(into: &mut Lanes, from: &Lanes, mask: u64, shift: u32, field: u32) {
    let (into, from) = (into.0.as_chunks_mut::<32>().0, from.0.as_chunks::<32>().0);
    for ((into, from), mask) in into.iter_mut().zip(from).zip(halves(mask)) {
        for lane in 0..32 {
            let taken = if mask & LANE_BITS[lane] != 0 { field } else { 0 };
            into[lane] = into[lane] & !taken | from[lane] << shift & taken;
        }
    }
}

/// Makes each lane all ones or zero.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn spread(into: &mut Lanes, mask: u64) {
    for (into, mask) in into.0.as_chunks_mut::<32>().0.iter_mut().zip(halves(mask)) {
        for lane in 0..32 {
            into[lane] = if mask & LANE_BITS[lane] != 0 { u32::MAX } else { 0 };
        }
    }
}

/// The inverse of [`spread`].
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn collect(from: &Lanes) -> u64 {
    let mut mask = 0;
    for (half, from) in from.0.as_chunks::<32>().0.iter().enumerate() {
        let mut bits = 0;
        for lane in 0..32 {
            bits |= from[lane] & LANE_BITS[lane];
        }
        mask |= u64::from(bits) << (32 * half);
    }
    mask
}

/// A type that a source or a result can have.
pub trait Value: Copy {
    const WIDE: bool = false;
    fn from_dwords(low: u32, high: u32, mode: Mode) -> Self;
    fn to_dwords(self, mode: Mode) -> [u32; 2];
}

macro_rules! integer_values {
    ($($type:ty as $unsigned:ty),*) => {$(
        impl Value for $type {
            const WIDE: bool = <$type>::BITS == 64;

            #[inline(always)]
            fn from_dwords(low: u32, high: u32, _: Mode) -> Self {
                (u64::from(high) << 32 | u64::from(low)) as Self
            }

            #[inline(always)]
            fn to_dwords(self, _: Mode) -> [u32; 2] {
                halves(u64::from(self as $unsigned))
            }
        }
    )*};
}
integer_values!(u16 as u16, i16 as u16, u32 as u32, i32 as u32, u64 as u64, i64 as u64);

/// Leaves only the sign of a value whose exponent is zero, unless denormals are kept.
#[inline(always)]
fn flush(bits: u32, exponent: u32, sign: u32, keep: bool) -> u32 {
    let cleared = if keep { 0 } else { !sign };
    bits & !(cleared & 0u32.wrapping_sub((bits & exponent == 0).into()))
}

#[inline(always)]
fn flush_double([low, high]: [u32; 2], keep: bool) -> [u32; 2] {
    if high & 0x7ff0_0000 != 0 || keep { [low, high] } else { [0, high & 1 << 31] }
}

impl Value for f32 {
    #[inline(always)]
    fn from_dwords(low: u32, _: u32, mode: Mode) -> Self {
        f32::from_bits(flush(low, 0x7f80_0000, 1 << 31, mode.keeps_denormal_inputs(true)))
    }

    #[inline(always)]
    fn to_dwords(self, mode: Mode) -> [u32; 2] {
        [flush(self.to_bits(), 0x7f80_0000, 1 << 31, mode.keeps_denormal_results(true)), 0]
    }
}

impl Value for f64 {
    const WIDE: bool = true;

    #[inline(always)]
    fn from_dwords(low: u32, high: u32, mode: Mode) -> Self {
        let [low, high] = flush_double([low, high], mode.keeps_denormal_inputs(false));
        f64::from_bits(u64::from_dwords(low, high, mode))
    }

    #[inline(always)]
    fn to_dwords(self, mode: Mode) -> [u32; 2] {
        flush_double(halves(self.to_bits()), mode.keeps_denormal_results(false))
    }
}

/// A 16-bit float. It is computed in double precision, so that writing it rounds only once.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Half(pub f64);

impl Value for Half {
    #[inline(always)]
    fn from_dwords(low: u32, _: u32, mode: Mode) -> Self {
        Half(from_half(flush(low, 0x7c00, 0x8000, mode.keeps_denormal_inputs(false))).into())
    }

    #[inline(always)]
    fn to_dwords(self, mode: Mode) -> [u32; 2] {
        [flush(to_half(self.0, mode.other_rounding()), 0x7c00, 0x8000, mode.keeps_denormal_results(false)), 0]
    }
}

/// A lane's bit of a lane mask source.
#[derive(Clone, Copy)]
pub struct Bit(pub bool);

impl Value for Bit {
    #[inline(always)]
    fn from_dwords(low: u32, _: u32, _: Mode) -> Self {
        Bit(low != 0)
    }

    #[inline(always)]
    fn to_dwords(self, _: Mode) -> [u32; 2] {
        [if self.0 { u32::MAX } else { 0 }, 0]
    }
}

pub trait Arguments {
    fn read(slots: &[&Lanes; SLOTS], lane: usize, mode: Mode) -> Self;
}

macro_rules! arguments {
    ($(($($type:ident $slot:literal),*))*) => {$(
        impl<$($type: Value),*> Arguments for ($($type,)*) {
            #[inline(always)]
            fn read(slots: &[&Lanes; SLOTS], lane: usize, mode: Mode) -> Self {
                ($($type::from_dwords(slots[$slot].0[lane], slots[$slot + 1].0[lane], mode),)*)
            }
        }
    )*};
}
arguments!((A 0) (A 0, B 2) (A 0, B 2, C 4) (A 0, B 2, C 4, D 6));

/// What a kernel can return: a value, a bit of the lane mask result, or both.
pub trait Store {
    fn store(self, outputs: &mut Outputs, lane: usize, mode: Mode);
}

impl<T: Value> Store for T {
    #[inline(always)]
    fn store(self, outputs: &mut Outputs, lane: usize, mode: Mode) {
        let [low, high] = self.to_dwords(mode);
        outputs[0].0[lane] = low;
        if T::WIDE {
            outputs[1].0[lane] = high;
        }
    }
}

impl Store for bool {
    #[inline(always)]
    fn store(self, outputs: &mut Outputs, lane: usize, mode: Mode) {
        outputs[MASK_OUTPUT].0[lane] = Bit(self).to_dwords(mode)[0];
    }
}

impl<T: Value> Store for (T, bool) {
    #[inline(always)]
    fn store(self, outputs: &mut Outputs, lane: usize, mode: Mode) {
        self.0.store(outputs, lane, mode);
        self.1.store(outputs, lane, mode);
    }
}
