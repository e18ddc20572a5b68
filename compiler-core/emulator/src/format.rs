//! Texel formats: their numbers in descriptors, and conversion between their bytes and register values.

use wavescope_isa::Generation;

use crate::bits::{signed_field, unsigned_field};
use crate::float::{Rounding, from_half, to_half, to_small_float};
use crate::wave::{Word, low_bits};

/// The widths of a texel's channels, lowest bits first. The values are those of GCN's data format field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    R8 = 1,
    R16,
    Rg8,
    R32,
    Rg16,
    Rg11B10,
    Rgb10A2 = 9,
    Rgba8,
    Rg32,
    Rgba16,
    Rgb32,
    Rgba32,
}

/// What a channel's bits mean. The values are those of GCN's number format field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float = 7,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub channels: Channels,
    pub numeric: Numeric,
}

impl Channels {
    fn widths(self) -> &'static [u32] {
        match self {
            Self::R8 => &[8],
            Self::R16 => &[16],
            Self::Rg8 => &[8, 8],
            Self::R32 => &[32],
            Self::Rg16 => &[16, 16],
            Self::Rg11B10 => &[11, 11, 10],
            Self::Rgb10A2 => &[10, 10, 10, 2],
            Self::Rgba8 => &[8; 4],
            Self::Rg32 => &[32, 32],
            Self::Rgba16 => &[16; 4],
            Self::Rgb32 => &[32; 3],
            Self::Rgba32 => &[32; 4],
        }
    }
}

/// Every data format in the order of RDNA's single numbering, with the number formats that it has on gfx10 and from
/// gfx11, a bit each. `None` stands for 11_11_10 and 10_10_10_2, which Vulkan has no use for.
const CATALOGUE: [(Option<Channels>, [u8; 2]); 14] = {
    use Channels::*;
    const ALL: u8 = 0b1011_1111;
    const FIXED: u8 = 0b0011_1111;
    const WIDE: u8 = 0b1011_0000;
    const FLOAT: u8 = 0b1000_0000;
    const UNSCALED: u8 = 0b0011_0011;
    [
        (Some(R8), [FIXED; 2]),
        (Some(R16), [ALL; 2]),
        (Some(Rg8), [FIXED; 2]),
        (Some(R32), [WIDE; 2]),
        (Some(Rg16), [ALL; 2]),
        (Some(Rg11B10), [ALL, FLOAT]),
        (None, [ALL, FLOAT]),
        (None, [FIXED, UNSCALED]),
        (Some(Rgb10A2), [FIXED; 2]),
        (Some(Rgba8), [FIXED; 2]),
        (Some(Rg32), [WIDE; 2]),
        (Some(Rgba16), [ALL; 2]),
        (Some(Rgb32), [WIDE; 2]),
        (Some(Rgba32), [WIDE; 2]),
    ]
};

/// Each format of a generation with its number. Before gfx10, that is the number format above four bits of data format.
fn numbered_formats(generation: Generation) -> impl Iterator<Item = (u32, Format)> {
    use Numeric::*;
    let column = usize::from(generation >= Generation::Gfx11);
    let pairs = CATALOGUE.into_iter().flat_map(move |(channels, numerics)| {
        let all = [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float].into_iter();
        all.filter(move |&numeric| numerics[column] >> numeric as u8 & 1 == 1).map(move |numeric| (channels, numeric))
    });
    (1..).zip(pairs).filter_map(move |(position, (channels, numeric))| {
        let number = if generation >= Generation::Gfx10 { position } else { channels? as u32 | (numeric as u32) << 4 };
        Some((number, Format::new(channels?, numeric)))
    })
}

impl Format {
    pub const fn new(channels: Channels, numeric: Numeric) -> Self {
        Self { channels, numeric }
    }

    /// The size of one texel.
    pub fn bytes(self) -> usize {
        self.channels.widths().iter().sum::<u32>() as usize / 8
    }

    /// The bytes of the texel that a shader would store for these register values.
    pub fn encode(self, values: [u32; 4]) -> impl Iterator<Item = u8> {
        self.pack(values.map(Word::from)).into_iter().flat_map(|word| word.bits.to_le_bytes()).take(self.bytes())
    }

    /// The inverse of [`Format::encode`]. Channels that the format lacks are `None`.
    pub fn decode(self, texel: &[u8]) -> [Option<u32>; 4] {
        let mut dwords = texel.chunks(4).map(|bytes| Word::from(crate::memory::little_endian(bytes)));
        let values = self.unpack(std::array::from_fn(|_| dwords.next().unwrap_or_default()));
        std::array::from_fn(|channel| (channel < self.channel_count()).then_some(values[channel].bits))
    }

    pub(crate) fn number(self, generation: Generation) -> Option<u32> {
        numbered_formats(generation).find(|(_, format)| *format == self).map(|(number, _)| number)
    }

    pub(crate) fn from_number(number: u32, generation: Generation) -> Option<Self> {
        numbered_formats(generation).find(|(known, _)| *known == number).map(|(_, format)| format)
    }

    pub(crate) fn channel_count(self) -> usize {
        self.channels.widths().len()
    }

    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    /// The value one, as a register holds it.
    pub(crate) fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1f32.to_bits() }
    }

    /// Each channel's dword, offset within it and width.
    fn fields(self) -> impl Iterator<Item = (usize, u32, u32)> {
        self.channels.widths().iter().scan(0, |next, &width| {
            let at = std::mem::replace(next, *next + width);
            Some((at as usize / 32, at % 32, width))
        })
    }

    /// From a texel's dwords to register values. Channels that the format lacks are zero.
    pub(crate) fn unpack(self, dwords: [Word; 4]) -> [Word; 4] {
        let mut values = [Word::default(); 4];
        for (value, (dword, at, width)) in values.iter_mut().zip(self.fields()) {
            let field = dwords[dword].rearrange(|bits| unsigned_field(bits.into(), at, width) as u32);
            *value = field.value().map(|bits| self.numeric.expand(bits, width)).into();
        }
        values
    }

    pub(crate) fn pack(self, values: [Word; 4]) -> [Word; 4] {
        let mut dwords = [Word::default(); 4];
        for (value, (dword, at, width)) in values.iter().zip(self.fields()) {
            let field = Word::from(value.value().map(|bits| self.numeric.compress(bits, width) << at));
            dwords[dword] = dwords[dword].insert(field, (low_bits(width) << at) as u32);
        }
        dwords
    }

    /// A register value as the half that a 16-bit access gives.
    pub(crate) fn to_16_bits(self, value: Word) -> Word {
        let narrow = |bits| to_half(f32::from_bits(bits).into(), Rounding::NearestEven);
        if self.is_integer() { value } else { value.value().map(narrow).into() }
    }

    /// The inverse of [`Format::to_16_bits`].
    pub(crate) fn widen_16_bits(self, half: Word) -> Word {
        let numeric = if self.is_integer() { self.numeric } else { Numeric::Float };
        half.rearrange(|bits| bits & 0xffff).value().map(|bits| numeric.expand(bits, 16)).into()
    }
}

impl Numeric {
    pub(crate) fn expand(self, bits: u32, width: u32) -> u32 {
        let signed = signed_field(bits.into(), 0, width);
        let value = match self {
            Self::Uint => return bits,
            Self::Sint => return signed as u32,
            Self::Float if width == 32 => return bits,
            Self::Float if width == 16 => from_half(bits),
            Self::Float => from_half(bits << (15 - width)),
            Self::Unorm => bits as f32 / low_bits(width) as f32,
            Self::Snorm => (signed as f32 / low_bits(width - 1) as f32).max(-1.0),
            Self::Uscaled => bits as f32,
            Self::Sscaled => signed as f32,
        };
        value.to_bits()
    }

    /// From a register's value to a channel of this width, whose bits are the lowest of the result.
    pub fn compress(self, bits: u32, width: u32) -> u32 {
        let value = f64::from(f32::from_bits(bits));
        let (unsigned_max, signed_max) = (low_bits(width) as f64, low_bits(width - 1) as f64);
        let integer = match self {
            Self::Float if width == 32 => return bits,
            Self::Float if width == 16 => return to_half(value, Rounding::NearestEven),
            Self::Float if value <= 0.0 => return 0,
            Self::Float => return to_small_float(value, width - 5, Rounding::TowardZero),
            Self::Unorm => value.clamp(0.0, 1.0) * unsigned_max,
            Self::Snorm => value.clamp(-1.0, 1.0) * signed_max,
            Self::Uscaled => value.clamp(0.0, unsigned_max),
            Self::Sscaled => value.clamp(-signed_max - 1.0, signed_max),
            Self::Uint => f64::from(bits).min(unsigned_max),
            Self::Sint => f64::from(bits as i32).clamp(-signed_max - 1.0, signed_max),
        };
        integer.round_ties_even() as i64 as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_have_the_numbers_that_llvm_gives() {
        for (channels, numeric, numbers) in [
            (Channels::R8, Numeric::Unorm, [1, 1, 1]),
            (Channels::R32, Numeric::Float, [116, 22, 22]),
            (Channels::Rg11B10, Numeric::Float, [118, 36, 30]),
            (Channels::Rgb10A2, Numeric::Uint, [73, 54, 40]),
            (Channels::Rgba8, Numeric::Snorm, [26, 57, 43]),
            (Channels::Rgba32, Numeric::Float, [126, 77, 63]),
        ] {
            let generations = [Generation::Gfx9, Generation::Gfx10_3, Generation::Gfx11];
            assert_eq!(
                generations.map(|generation| Format::new(channels, numeric).number(generation)),
                numbers.map(Some)
            );
        }
    }

    #[test]
    fn narrow_channels_survive_a_round_trip() {
        for (numeric, width) in [(Numeric::Unorm, 10), (Numeric::Sint, 8), (Numeric::Uscaled, 8), (Numeric::Float, 11)]
        {
            for bits in 0..1 << width.min(10) {
                assert_eq!(numeric.compress(numeric.expand(bits, width), width) & low_bits(width) as u32, bits);
            }
        }
    }
}
