//! The hardware's resource descriptors. The driver encodes them and instructions decode them, by one table of fields
//! per generation.

mod buffer;
mod image;
mod sampler;

pub use buffer::BufferDescriptor;
pub use image::ImageDescriptor;

use crate::error::{Fault, Outcome};
use crate::format::Format;
use crate::wave::{Word, low_bits};

/// Bits of a descriptor, which may run on into the next dword. A generation that lacks a field gives it no width.
#[derive(Clone, Copy)]
struct Field {
    dword: usize,
    low: u32,
    width: u32,
}

const fn field(dword: usize, low: u32, width: u32) -> Field {
    Field { dword, low, width }
}

const ABSENT: Field = field(0, 0, 0);

impl Field {
    fn read_wide(self, words: &[u32]) -> u64 {
        let next = words.get(self.dword + 1).copied().unwrap_or(0);
        (u64::from(next) << 32 | u64::from(words[self.dword])) >> self.low & low_bits(self.width)
    }

    fn read(self, words: &[u32]) -> u32 {
        self.read_wide(words) as u32
    }
}

fn assemble<const N: usize>(fields: &[(Field, u64)]) -> [u32; N] {
    let mut words = [0; N];
    for &(field, value) in fields {
        let placed = (value & low_bits(field.width)) << field.low;
        for (word, bits) in words[field.dword..].iter_mut().zip([placed as u32, (placed >> 32) as u32]) {
            *word |= bits;
        }
    }
    words
}

/// The DST_SEL fields: three bits per component, naming zero, one, or from 4 on a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selects(u32);

const SELECTS: Field = field(3, 0, 12);

impl Selects {
    /// The format's channels in order, then zeros, and one for alpha.
    pub fn of(format: Format) -> Self {
        let select = |component: usize| if component < format.channel_count() { 4 + component } else { component / 3 };
        Selects((0..4).fold(0, |selects, component| selects | (select(component) as u32) << (3 * component)))
    }

    pub fn apply(self, channels: [Word; 4], format: Format) -> [Word; 4] {
        std::array::from_fn(|component| match self.0 as usize >> (3 * component) & 7 {
            1 => format.one().into(),
            channel @ 4.. => channels[channel - 4],
            _ => Word::default(),
        })
    }
}

fn format_number(format: Format, generation: wavescope_isa::Generation) -> Outcome<u32> {
    format
        .number(generation)
        .ok_or_else(|| Fault::Launch.error(format_args!("{} has no {format:?}", generation.name())))
}
