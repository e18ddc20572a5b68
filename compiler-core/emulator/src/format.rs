//! Texel formats: their numbers in descriptors, and conversion between their bytes and register values.

/// The widths of a texel's channels, lowest bits first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    R8,
    R16,
    Rg8,
    R32,
    Rg16,
    Rg11B10,
    Rgb10A2,
    Rgba8,
    Rg32,
    Rgba16,
    Rgb32,
    Rgba32,
}

/// What a channel's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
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

impl Format {
    pub const fn new(channels: Channels, numeric: Numeric) -> Self {
        Self { channels, numeric }
    }

    /// The size of one texel.
    pub fn bytes(self) -> usize {
        self.channels.widths().iter().sum::<u32>() as usize / 8
    }
}
