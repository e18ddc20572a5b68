//! Vulkan's formats for vertex attributes and colour targets: their names, numbers and channels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::Numeric::*;

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Ufloat,
    Sfloat,
    Srgb,
}

impl Numeric {
    fn name(self) -> &'static str {
        ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "UFLOAT", "SFLOAT", "SRGB"][self as usize]
    }

    /// A shader sees the channel as an integer, and otherwise as a float.
    pub fn is_integer(self) -> bool {
        matches!(self, Uint | Sint)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Snorm | Sscaled | Sint | Sfloat)
    }
}

/// Where a channel lies in an element, counted from the lowest bit of its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    pub first_bit: u32,
    pub bits: u32,
}

/// Formats with the same channels, which Vulkan numbers in a row.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Family {
    channels: &'static str,
    /// A packed format's name lists its channels from the highest bit down.
    is_packed: bool,
    first_number: u32,
    numerics: &'static [Numeric],
}

const fn plain(channels: &'static str, first_number: u32, numerics: &'static [Numeric]) -> Family {
    Family { channels, is_packed: false, first_number, numerics }
}

const fn packed(channels: &'static str, first_number: u32, numerics: &'static [Numeric]) -> Family {
    Family { channels, is_packed: true, first_number, numerics }
}

const BYTES: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb];
const FIXED: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const HALVES: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Sfloat];
const WIDE: &[Numeric] = &[Uint, Sint, Sfloat];

static FAMILIES: [Family; 35] = [
    packed("R4G4", 1, &[Unorm]),
    packed("R4G4B4A4", 2, &[Unorm]),
    packed("B4G4R4A4", 3, &[Unorm]),
    packed("R5G6B5", 4, &[Unorm]),
    packed("B5G6R5", 5, &[Unorm]),
    packed("R5G5B5A1", 6, &[Unorm]),
    packed("B5G5R5A1", 7, &[Unorm]),
    packed("A1R5G5B5", 8, &[Unorm]),
    plain("R8", 9, BYTES),
    plain("R8G8", 16, BYTES),
    plain("R8G8B8", 23, BYTES),
    plain("B8G8R8", 30, BYTES),
    plain("R8G8B8A8", 37, BYTES),
    plain("B8G8R8A8", 44, BYTES),
    packed("A8B8G8R8", 51, BYTES),
    packed("A2R10G10B10", 58, FIXED),
    packed("A2B10G10R10", 64, FIXED),
    plain("R16", 70, HALVES),
    plain("R16G16", 77, HALVES),
    plain("R16G16B16", 84, HALVES),
    plain("R16G16B16A16", 91, HALVES),
    plain("R32", 98, WIDE),
    plain("R32G32", 101, WIDE),
    plain("R32G32B32", 104, WIDE),
    plain("R32G32B32A32", 107, WIDE),
    plain("R64", 110, WIDE),
    plain("R64G64", 113, WIDE),
    plain("R64G64B64", 116, WIDE),
    plain("R64G64B64A64", 119, WIDE),
    packed("B10G11R11", 122, &[Ufloat]),
    packed("E5B9G9R9", 123, &[Ufloat]),
    packed("A4R4G4B4", 1_000_340_000, &[Unorm]),
    packed("A4B4G4R4", 1_000_340_001, &[Unorm]),
    packed("A1B5G5R5", 1_000_470_000, &[Unorm]),
    plain("A8", 1_000_470_001, &[Unorm]),
];

/// An uncompressed colour `VkFormat`. It is printed, parsed and serialised by its name, such as `R8G8B8A8_UNORM`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Format {
    family: u8,
    numeric: Numeric,
}

impl Format {
    /// Every format, in the order of Vulkan's numbers.
    pub fn all() -> impl Iterator<Item = Format> {
        (0..)
            .zip(&FAMILIES)
            .flat_map(|(family, row)| row.numerics.iter().map(move |&numeric| Format { family, numeric }))
    }

    pub fn from_number(number: u32) -> Option<Format> {
        Self::all().find(|format| format.number() == number)
    }

    /// The value of the `VkFormat`.
    pub fn number(self) -> u32 {
        let Family { first_number, numerics, .. } = self.family();
        first_number + numerics.iter().take_while(|&&numeric| numeric != self.numeric).count() as u32
    }

    pub fn numeric(self) -> Numeric {
        self.numeric
    }

    /// The channels share one word, and need not be whole bytes.
    pub fn is_packed(self) -> bool {
        self.family().is_packed
    }

    /// The size of one element.
    pub fn bytes(self) -> u32 {
        self.named_channels().map(|(_, bits)| bits).sum::<u32>() / 8
    }

    /// Red, green, blue and alpha, where the format has them.
    pub fn channels(self) -> [Option<Channel>; 4] {
        let (mut channels, mut before, total) = ([None; 4], 0, self.bytes() * 8);
        for (letter, bits) in self.named_channels() {
            let first_bit = if self.is_packed() { total - before - bits } else { before };
            if let Some(index) = "RGBA".find(letter) {
                channels[index] = Some(Channel { first_bit, bits });
            }
            before += bits;
        }
        channels
    }

    /// The width of the widest channel.
    pub fn max_bits(self) -> u32 {
        self.named_channels().map(|(_, bits)| bits).max().unwrap_or(0)
    }

    fn family(self) -> &'static Family {
        &FAMILIES[usize::from(self.family)]
    }

    fn named_channels(self) -> impl Iterator<Item = (char, u32)> {
        let name = self.family().channels;
        let widths = name.split(char::is_alphabetic).filter_map(|digits| digits.parse().ok());
        name.chars().filter(char::is_ascii_alphabetic).zip(widths)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.family().channels, self.numeric.name())?;
        if self.is_packed() { write!(f, "_PACK{}", self.bytes() * 8) } else { Ok(()) }
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Format {
    type Err = String;

    /// `VK_FORMAT_` in front, and `_PACK32` or `_KHR` behind, may be left out.
    fn from_str(name: &str) -> Result<Self, String> {
        let mut parts = name.strip_prefix("VK_FORMAT_").unwrap_or(name).split('_');
        let (channels, numeric) = (parts.next(), parts.next());
        let ends_well = parts.all(|part| matches!(part, "PACK8" | "PACK16" | "PACK32" | "KHR" | "EXT"));
        let is_named = |it: &Format| Some(it.family().channels) == channels && Some(it.numeric.name()) == numeric;
        (Self::all().find(is_named).filter(|_| ends_well))
            .ok_or_else(|| format!("`{name}` is no format of a vertex attribute or a colour target"))
    }
}

impl From<Format> for String {
    fn from(format: Format) -> String {
        format.to_string()
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_are_vulkans() {
        let numbers: Vec<u32> = Format::all().map(Format::number).take(123).collect();
        assert_eq!(numbers, (1..=123).collect::<Vec<_>>());
        for (name, number) in [("B8G8R8A8_SRGB", 50), ("A2B10G10R10_UINT_PACK32", 68), ("R32G32B32_SFLOAT", 106)] {
            assert_eq!(Format::from_number(number).unwrap().to_string(), name);
        }
        for format in Format::all() {
            assert_eq!(format!("VK_FORMAT_{format}").parse(), Ok(format));
        }
        assert!("R32_UNORM".parse::<Format>().is_err());
    }

    #[test]
    fn packed_channels_count_from_the_highest_bit() {
        let places = |name: &str| name.parse::<Format>().unwrap().channels().map(|it| it.map(|it| it.first_bit));
        assert_eq!(places("B8G8R8A8_UNORM"), [Some(16), Some(8), Some(0), Some(24)]);
        assert_eq!(places("A2B10G10R10_UNORM_PACK32"), [Some(0), Some(10), Some(20), Some(30)]);
        assert_eq!(places("R5G6B5_UNORM_PACK16"), [Some(11), Some(5), Some(0), None]);
    }
}
