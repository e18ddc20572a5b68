//! The bits that tell the encodings apart, and where each has its opcode number.

use super::{Field, MAX_WORDS, bit};
use crate::opcode::Format::{self, *};
use crate::target::Generation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Plain(Format),
    Vopd,
    /// gfx12's second image encoding, which has a sampler.
    Vsample,
}

const ENCODINGS: usize = Exp as usize + 3;

impl Encoding {
    #[inline]
    pub fn format(self) -> Format {
        match self {
            Self::Plain(format) => format,
            Self::Vopd => Vop2,
            Self::Vsample => Mimg,
        }
    }

    const fn index(self) -> usize {
        match self {
            Self::Plain(format) => format as usize,
            Self::Vopd => ENCODINGS - 2,
            Self::Vsample => ENCODINGS - 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub encoding: Encoding,
    /// What the first word has under `mask`.
    value: u32,
    mask: u32,
    number: Field,
    /// One more bit of the number, where the field ran out of room.
    top_bit: Field,
}

const NO_FIELD: Field = Field(0, 0);

/// An encoding that starts with the `length` bits of `prefix`.
const fn header(format: Format, prefix: u32, length: u32, number: Field) -> Header {
    let (value, mask) = (prefix << (32 - length), u32::MAX << (32 - length));
    Header { encoding: Encoding::Plain(format), value, mask, number, top_bit: NO_FIELD }
}

impl Header {
    const fn with(self, field: Field, value: u32) -> Self {
        Self { value: self.value | value << field.0, mask: self.mask | field.mask() << field.0, ..self }
    }

    const fn top_bit(self, position: u32) -> Self {
        Self { top_bit: bit(position), ..self }
    }

    const fn named(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    #[inline]
    pub fn of(encoding: Encoding, generation: Generation) -> &'static Header {
        let headers = Headers::of(generation);
        &headers.list[usize::from(headers.by_encoding[encoding.index()])]
    }

    #[inline]
    pub fn find(word: u32, generation: Generation) -> Option<&'static Header> {
        let headers = Headers::of(generation);
        let first = usize::from(headers.by_prefix[(word >> (32 - PREFIX_BITS)) as usize]);
        headers.list[first..headers.count].iter().find(|header| word & header.mask == header.value)
    }

    #[inline]
    pub fn start(&self, number: u16) -> [u32; MAX_WORDS] {
        let mut words = [self.value, 0, 0, 0, 0];
        self.number.write(&mut words, number.into());
        self.top_bit.write(&mut words, u32::from(number) >> self.number.1);
        words
    }

    /// Its own fields, with their names.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Field)> {
        let prefix =
            (0..32).filter(|position| self.mask >> position & 1 == 1).map(|position| ("ENCODING", bit(position)));
        prefix.chain([("OP", self.number), ("OP", self.top_bit)])
    }

    /// The bits of the first word that it takes.
    #[cfg(test)]
    pub fn fixed_bits(&self) -> u32 {
        self.mask | self.number.mask() << self.number.0
    }

    #[inline]
    pub fn number(&self, words: &[u32; MAX_WORDS]) -> u16 {
        (self.number.read(words) | self.top_bit.read(words) << self.number.1) as u16
    }
}

// In each list, an encoding comes before those whose prefix is a part of its own.

const COMMON: [Header; 8] = [
    header(Sop1, 0b1_0111_1101, 9, Field(8, 8)),
    header(Sopc, 0b1_0111_1110, 9, Field(16, 7)),
    header(Sopp, 0b1_0111_1111, 9, Field(16, 7)),
    header(Sopk, 0b1011, 4, Field(23, 5)),
    header(Sop2, 0b10, 2, Field(23, 7)),
    header(Vop1, 0b011_1111, 7, Field(9, 8)),
    header(Vopc, 0b011_1110, 7, Field(17, 8)),
    header(Vop2, 0, 1, Field(25, 6)),
];

const fn flat(format: Format, segment_at: u32, segment: u32) -> Header {
    header(format, 0b11_0111, 6, Field(18, 7)).with(Field(segment_at, 2), segment)
}

static GFX7: Headers = Headers::new(&[
    header(Smem, 0b1_1000, 5, Field(22, 5)),
    header(Vop3, 0b11_0100, 6, Field(17, 9)),
    header(Vintrp, 0b11_0010, 6, Field(16, 2)),
    header(Ds, 0b11_0110, 6, Field(18, 8)),
    header(Mubuf, 0b11_1000, 6, Field(18, 7)),
    header(Mtbuf, 0b11_1010, 6, Field(16, 3)),
    header(Mimg, 0b11_1100, 6, Field(18, 7)),
    header(Exp, 0b11_1110, 6, NO_FIELD),
    flat(Flat, 14, 0),
]);

static GFX8: Headers = Headers::new(&[
    header(Smem, 0b11_0000, 6, Field(18, 8)),
    header(Vop3p, 0b1_1010_0111, 9, Field(16, 7)),
    header(Vop3, 0b11_0100, 6, Field(16, 10)),
    header(Vintrp, 0b11_0101, 6, Field(16, 2)),
    header(Ds, 0b11_0110, 6, Field(17, 8)),
    header(Mubuf, 0b11_1000, 6, Field(18, 7)),
    header(Mtbuf, 0b11_1010, 6, Field(15, 4)),
    header(Mimg, 0b11_1100, 6, Field(18, 7)),
    header(Exp, 0b11_0001, 6, NO_FIELD),
    flat(Flat, 14, 0),
    flat(Scratch, 14, 1),
    flat(Global, 14, 2),
]);

static GFX10: Headers = Headers::new(&[
    header(Smem, 0b11_1101, 6, Field(18, 8)),
    header(Vop3p, 0b1100_1100, 8, Field(16, 7)),
    header(Vop3, 0b11_0101, 6, Field(16, 10)),
    header(Vintrp, 0b11_0010, 6, Field(16, 2)),
    header(Ds, 0b11_0110, 6, Field(18, 8)),
    header(Mubuf, 0b11_1000, 6, Field(18, 8)),
    header(Mtbuf, 0b11_1010, 6, Field(16, 3)).top_bit(53),
    header(Mimg, 0b11_1100, 6, Field(18, 7)).top_bit(0),
    header(Exp, 0b11_1110, 6, NO_FIELD),
    flat(Flat, 14, 0),
    flat(Scratch, 14, 1),
    flat(Global, 14, 2),
]);

const SINCE_GFX11: [Header; 7] = [
    header(Vop3p, 0b1100_1100, 8, Field(16, 7)),
    header(Vinterp, 0b1100_1101, 8, Field(16, 7)),
    header(Ldsdir, 0b1100_1110, 8, Field(20, 2)),
    header(Vop3, 0b11_0101, 6, Field(16, 10)),
    header(Vop2, 0b11_0010, 6, Field(17, 9)).named(Encoding::Vopd),
    header(Ds, 0b11_0110, 6, Field(18, 8)),
    header(Exp, 0b11_1110, 6, NO_FIELD),
];

static GFX11: Headers = Headers::new(&SINCE_GFX11).and(&[
    header(Smem, 0b11_1101, 6, Field(18, 8)),
    header(Mubuf, 0b11_1000, 6, Field(18, 8)),
    header(Mtbuf, 0b11_1010, 6, Field(15, 4)),
    header(Mimg, 0b11_1100, 6, Field(18, 8)),
    flat(Flat, 16, 0),
    flat(Scratch, 16, 1),
    flat(Global, 16, 2),
]);

static GFX12: Headers = Headers::new(&SINCE_GFX11).and(&[
    header(Smem, 0b11_1101, 6, Field(13, 8)),
    header(Mtbuf, 0b11_0001, 6, Field(14, 4)).with(Field(18, 4), 0b1000),
    header(Mubuf, 0b11_0001, 6, Field(14, 8)),
    header(Mimg, 0b11_0100, 6, Field(14, 8)),
    header(Mimg, 0b11_1001, 6, Field(14, 8)).named(Encoding::Vsample),
    header(Flat, 0b1110_1100, 8, Field(14, 8)),
    header(Scratch, 0b1110_1101, 8, Field(14, 8)),
    header(Global, 0b1110_1110, 8, Field(14, 8)),
]);

const PREFIX_BITS: u32 = 9;

/// The headers of a generation, with an index for each direction.
struct Headers {
    list: [Header; ENCODINGS],
    count: usize,
    by_encoding: [u8; ENCODINGS],
    /// The first header that a word with these top bits may match, or `count`.
    by_prefix: [u8; 1 << PREFIX_BITS],
}

impl Headers {
    #[inline]
    fn of(generation: Generation) -> &'static Self {
        match generation {
            Generation::Gfx7 => &GFX7,
            Generation::Gfx8 | Generation::Gfx9 => &GFX8,
            Generation::Gfx10 | Generation::Gfx10_3 => &GFX10,
            Generation::Gfx11 | Generation::Gfx11_5 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }

    const fn new(own: &[Header]) -> Self {
        let (by_encoding, by_prefix) = ([0; ENCODINGS], [0; 1 << PREFIX_BITS]);
        Self { list: [COMMON[0]; ENCODINGS], count: 0, by_encoding, by_prefix }.and(&COMMON).and(own)
    }

    const fn and(mut self, mut more: &[Header]) -> Self {
        while let [header, rest @ ..] = more {
            self.list[self.count] = *header;
            self.by_encoding[header.encoding.index()] = self.count as u8;
            let mut prefix = 0;
            while prefix < self.by_prefix.len() {
                let differs = (prefix as u32 ^ header.value >> (32 - PREFIX_BITS)) & header.mask >> (32 - PREFIX_BITS);
                if self.by_prefix[prefix] as usize == self.count && differs != 0 {
                    self.by_prefix[prefix] += 1;
                }
                prefix += 1;
            }
            self.count += 1;
            more = rest;
        }
        self
    }
}
