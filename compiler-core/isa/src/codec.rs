//! Machine words to instructions and back.
//!
//! Each encoding is described once, as a function that walks its fields through a [`Codec`]. The packer's walk
//! writes the fields of an instruction, and the unpacker's reads them into one.

mod fields;
mod header;
mod image;
mod memory;
mod pack;
mod registers;
#[cfg(test)]
pub(crate) mod samples;
mod scalar;
#[cfg(test)]
mod tests;
mod unpack;
mod vector;
mod vector_forms;
mod vopd;

pub use fields::{Anatomy, NamedField};
pub use image::{address_dwords, data_dwords};
pub use pack::EncodeError;
pub use unpack::DecodeError;
pub(crate) use vector_forms::has_half_registers;

use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::{Dim, Modifiers, Omod, Select, Unused};
use crate::opcode::{Format, Span, Type};
use crate::operand::{Operand, Reg};
use crate::target::Generation;
use header::Encoding;

/// No instruction is longer: an image instruction with 13 separate addresses.
const MAX_WORDS: usize = 5;

/// Bits of an instruction: the lowest, counted from the start of the first word, and how many.
#[derive(Clone, Copy)]
struct Field(u32, u32);

const fn bit(position: u32) -> Field {
    Field(position, 1)
}

impl Field {
    const fn mask(self) -> u32 {
        ((1u64 << self.1) - 1) as u32
    }

    #[inline]
    fn read(self, words: &[u32; MAX_WORDS]) -> u32 {
        words[self.0 as usize / 32] >> (self.0 % 32) & self.mask()
    }

    #[inline]
    fn write(self, words: &mut [u32; MAX_WORDS], value: u32) {
        words[self.0 as usize / 32] |= (value & self.mask()) << (self.0 % 32);
    }
}

#[derive(Clone, Copy)]
enum Slot {
    Def(usize),
    Src(usize),
}

/// Where and how an operand is encoded.
#[derive(Clone, Copy)]
enum Place {
    /// A register, an inline constant or a literal. It takes nine bits to reach the VGPRs.
    Source(Field),
    /// The same without the literal.
    Inline(Field),
    /// A scalar register without this many low bits.
    Scalar(Field, u32),
    Vgpr(Field),
    Agpr(Field),
    /// A small constant, as it is.
    Number(Field),
    /// The word after the instruction.
    Literal,
    /// Not encoded, since it can only be this.
    Implied(Reg),
}

/// One direction of the translation. Closures that take the instruction are called only when packing.
trait Codec {
    fn machine(&self) -> Machine;

    /// The instruction being packed, or as much of it as has been unpacked.
    fn inst(&self) -> &Inst;

    /// How many words come before any literal. Call it ahead of the operands.
    fn words(&mut self, count: usize);

    /// What a field is going to hold. It is not written.
    fn choose(&self, field: Field, value: impl FnOnce(&Inst) -> u32) -> u32;

    /// Writes a field that tells the unpacker nothing more.
    fn constant(&mut self, field: Field, value: u32);

    /// The bits of a modifier from `shift` up.
    fn modifier_part<T: Bits>(&mut self, field: Field, shift: u32, of: impl FnOnce(&mut Modifiers) -> &mut T);

    fn signed_offset(&mut self, field: Field);

    fn typed_operand(&mut self, slot: Slot, ty: Type, dwords: u8, place: Place);

    /// Consecutive dwords of an image's address, which come in order.
    fn address(&mut self, first: u8, dwords: u8, field: Field);

    /// Modifiers that the encoding as a whole stands for: `set` them when unpacking, `clear` them when packing.
    fn implies(&mut self, set: impl FnOnce(&mut Modifiers), clear: impl FnOnce(&mut Modifiers));

    /// A rule of the hardware. Only the packer enforces it, so that foreign code can always be read.
    fn require(&mut self, rule: &'static str, holds: impl FnOnce(&Inst) -> bool);

    #[inline]
    fn generation(&self) -> Generation {
        self.machine().generation
    }

    /// A bit that follows from the operands and says how to read them.
    #[inline]
    fn flag(&mut self, position: u32, value: impl FnOnce(&Inst) -> bool) -> bool {
        let value = self.choose(bit(position), |inst| value(inst).into());
        self.constant(bit(position), value);
        value == 1
    }

    #[inline]
    fn modifier<T: Bits>(&mut self, field: Field, of: impl FnOnce(&mut Modifiers) -> &mut T) {
        self.modifier_part(field, 0, of);
    }

    /// An operand of the width that its type gives.
    #[inline(always)]
    fn operand(&mut self, slot: Slot, place: Place) {
        let ty = self.type_of(slot);
        self.typed_operand(slot, ty, ty.dwords(self.machine().wave_size), place);
    }

    #[inline]
    fn tuple(&mut self, slot: Slot, dwords: u8, place: Place) {
        self.typed_operand(slot, Type::B32, dwords, place);
    }

    #[inline]
    fn type_of(&self, slot: Slot) -> Type {
        let opcode = self.inst().opcode;
        let (types, index) = match slot {
            Slot::Def(index) => (opcode.results(), index),
            Slot::Src(index) => (opcode.sources(), index),
        };
        types.get(index).copied().unwrap_or(Type::None)
    }

    #[inline]
    fn has(&self, slot: Slot) -> bool {
        self.type_of(slot) != Type::None
    }

    /// An operand that starts at the same register as another, which has been walked already.
    #[inline]
    fn tied(&mut self, slot: Slot, to: Slot, dwords: u8) {
        let reg = operand_at(self.inst(), to).reg().unwrap_or(Reg::NULL);
        self.tuple(slot, dwords, Place::Implied(reg.with_dwords(dwords)));
    }
}

#[inline]
fn operand_at(inst: &Inst, slot: Slot) -> Operand {
    match slot {
        Slot::Def(index) => inst.defs.get(index).map_or(Operand::Off, |&reg| reg.into()),
        Slot::Src(index) => inst.src(index),
    }
}

/// Walks the fields that follow the header.
#[inline]
fn walk(c: &mut impl Codec, encoding: Encoding, span: &Span) {
    let format = match encoding {
        Encoding::Plain(format) => format,
        Encoding::Vsample => return image::gfx12(c, true),
        Encoding::Vopd => unreachable!("a pair has no single opcode"),
    };
    match format {
        Format::Sop1 | Format::Sop2 | Format::Sopc => scalar::alu(c, format),
        Format::Sopk => scalar::sopk(c),
        Format::Sopp => scalar::sopp(c),
        Format::Smem => scalar::smem(c),
        Format::Vop1 | Format::Vop2 | Format::Vopc => vector::short(c, format, span.takes),
        Format::Vop3 => vector::long(c, span),
        Format::Vop3p => vector::packed(c, span.takes),
        Format::Vintrp => vector::vintrp(c),
        Format::Vinterp => vector::vinterp(c, span.takes),
        Format::Ldsdir => memory::parameter_load(c),
        Format::Ds => memory::ds(c),
        Format::Mubuf | Format::Mtbuf => memory::buffer(c, format),
        Format::Mimg => image::mimg(c),
        Format::Flat | Format::Global | Format::Scratch => memory::flat(c, format),
        Format::Exp => memory::export(c),
    }
}

/// A modifier that lives in a field.
pub(crate) trait Bits: Copy {
    /// Removes the bits under `mask` and returns them.
    fn take(&mut self, mask: u32) -> u32;
    /// Adds bits; false if they mean nothing.
    fn put(&mut self, bits: u32) -> bool;
}

macro_rules! integer_bits {
    ($($ty:ty),*) => {$(
        impl Bits for $ty {
            #[inline]
            fn take(&mut self, mask: u32) -> u32 {
                let bits = *self as u32 & mask;
                *self ^= bits as $ty;
                bits
            }

            #[inline]
            fn put(&mut self, bits: u32) -> bool {
                *self |= bits as $ty;
                true
            }
        }
    )*};
}

macro_rules! listed_bits {
    ($($ty:ty: $values:expr;)*) => {$(
        impl Bits for $ty {
            #[inline]
            fn take(&mut self, _: u32) -> u32 {
                std::mem::take(self) as u32
            }

            #[inline]
            fn put(&mut self, bits: u32) -> bool {
                $values.get(bits as usize).map(|&value| *self = value).is_some()
            }
        }
    )*};
}

integer_bits!(u8, u16, u32, i32);
listed_bits! {
    bool: [false, true];
    Omod: [Omod::None, Omod::Mul2, Omod::Mul4, Omod::Div2];
    Unused: [Unused::Zero, Unused::SignExtend, Unused::Preserve];
    Select: [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3, Select::Word0, Select::Word1, Select::Dword];
    Dim: [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::D1Array, Dim::D2Array, Dim::D2Msaa, Dim::D2MsaaArray];
}
