//! The format of a typed buffer access: the widths of its channels, and what their bits mean.

use crate::Generation;
use crate::print::names::unified_formats;

/// The widths, lowest bits first.
pub mod data {
    pub const R8: u8 = 1;
    pub const R16: u8 = 2;
    pub const RG8: u8 = 3;
    pub const RG16: u8 = 5;
    pub const RG11_B10: u8 = 6;
    pub const RGB10_A2: u8 = 9;
    pub const RGBA8: u8 = 10;
    pub const RGBA16: u8 = 12;
}

pub mod number {
    pub const UNORM: u8 = 0;
    pub const SNORM: u8 = 1;
    pub const USCALED: u8 = 2;
    pub const SSCALED: u8 = 3;
    pub const UINT: u8 = 4;
    pub const SINT: u8 = 5;
    pub const FLOAT: u8 = 7;
}

/// The value of [`Modifiers::format`](crate::Modifiers::format). A pair that the generation lacks gives 0, which is no format.
pub fn encode(data: u8, number: u8, generation: Generation) -> u8 {
    if generation < Generation::Gfx10 {
        return data | number << 4;
    }
    unified_formats(generation).position(|pair| pair == (data, number)).map_or(0, |index| index as u8 + 1)
}
