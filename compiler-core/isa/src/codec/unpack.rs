//! Decodes an instruction. Bits that the hardware ignores are ignored; all others are kept, so that encoding the
//! result gives the same words.

use std::fmt;

use smallvec::SmallVec;

use super::header::{Encoding, Header};
use super::registers::scalar_register;
use super::{Bits, Codec, Field, MAX_WORDS, Place, Slot, image, vopd, walk};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::Modifiers;
use crate::opcode::{Format, Opcode, Type};
use crate::operand::{LITERAL_CODE, Operand, Reg, inline_value, is_inline_constant, literal_value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    UnknownOpcode,
    InvalidField,
    Truncated,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownOpcode => "the target has no such instruction",
            Self::InvalidField => "the instruction names a register or a mode that does not exist",
            Self::Truncated => "the code ends in the middle of an instruction",
        })
    }
}

impl std::error::Error for DecodeError {}

pub(super) fn window(code: &[u32]) -> [u32; MAX_WORDS] {
    code.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|index| code.get(index).copied().unwrap_or(0)))
}

impl Machine {
    /// What the opcode table would have to say for an instruction, whether or not it has the opcode.
    pub fn format_and_number(self, code: &[u32]) -> Option<(Format, u16)> {
        let words = window(code);
        Header::find(words[0], self.generation).map(|header| (header.encoding.format(), header.number(&words)))
    }

    /// The instruction at the start of `code`, and how many words it takes.
    #[inline]
    pub fn decode(self, code: &[u32]) -> Result<(Inst, usize), DecodeError> {
        let mut inst = Inst::blank();
        self.decode_into(code, &mut inst).map(|length| (inst, length))
    }

    /// The same without moving the instruction, which is quicker. Whatever `inst` held is replaced.
    pub(crate) fn decode_into(self, code: &[u32], inst: &mut Inst) -> Result<usize, DecodeError> {
        let words = window(code);
        let header = Header::find(words[0], self.generation).ok_or(DecodeError::UnknownOpcode)?;
        let (encoding, number) = (header.encoding, header.number(&words));
        let mut unpacker = Unpacker::new(self, inst, words);
        if encoding == Encoding::Vopd {
            let (first, second) = vopd::opcodes(number).ok_or(DecodeError::UnknownOpcode)?;
            unpacker.start(first);
            vopd::walk(&mut unpacker, second);
        } else {
            let format = encoding.format();
            let has_encoding = |&opcode: &Opcode| {
                format != Format::Mimg || image::uses_vsample(opcode, self) == (encoding == Encoding::Vsample)
            };
            let opcode = Opcode::from_number(self.dialect, format, number)
                .filter(has_encoding)
                .ok_or(DecodeError::UnknownOpcode)?;
            unpacker.start(opcode);
            walk(&mut unpacker, encoding, opcode.span(self.dialect).ok_or(DecodeError::UnknownOpcode)?);
        }
        match unpacker.count + usize::from(unpacker.has_literal) {
            length if length > code.len() => Err(DecodeError::Truncated),
            _ if !unpacker.valid => Err(DecodeError::InvalidField),
            length => Ok(length),
        }
    }
}

pub(super) struct Unpacker<'a> {
    machine: Machine,
    inst: &'a mut Inst,
    words: [u32; MAX_WORDS],
    count: usize,
    has_literal: bool,
    valid: bool,
}

impl<'a> Unpacker<'a> {
    #[inline]
    pub(super) fn new(machine: Machine, inst: &'a mut Inst, words: [u32; MAX_WORDS]) -> Self {
        Unpacker { machine, inst, words, count: 1, has_literal: false, valid: true }
    }

    /// The words before any literal.
    pub(super) fn word_count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn start(&mut self, opcode: Opcode) {
        let places = opcode.sources();
        // The last place of an image instruction stands for the list of addresses.
        let count = if places.last() == Some(&Type::Any) { places.len() - 1 } else { places.len() };
        self.inst.opcode = opcode;
        self.inst.defs.clear();
        self.inst.srcs = SmallVec::from_buf_and_len([Operand::Off; 4], count);
        self.inst.mods = Modifiers::default();
    }

    #[inline(always)]
    fn store(&mut self, slot: Slot, operand: Option<Operand>) {
        match (slot, operand) {
            (Slot::Def(_), Some(Operand::Reg(reg))) => self.inst.defs.push(reg),
            (Slot::Src(index), Some(operand)) => match self.inst.srcs.get_mut(index) {
                Some(source) => *source = operand,
                // The sources of a pair's second half, and image addresses, come in order.
                None => self.inst.srcs.push(operand),
            },
            _ => self.valid = false,
        }
    }

    /// Any operand but a VGPR in a field that can hold other things.
    fn read(&mut self, ty: Type, dwords: u8, place: Place) -> Option<Operand> {
        let code = |field: Field| field.read(&self.words) as u16;
        match place {
            Place::Vgpr(field) => vector(Reg::vgpr(code(field), dwords)),
            Place::Agpr(field) => vector(Reg::agpr(code(field), dwords)),
            Place::Scalar(field, shift) => {
                scalar_register(code(field) << shift, dwords, self.machine).map(Operand::Reg)
            }
            Place::Number(field) => Some(Operand::Const(code(field).into())),
            Place::Implied(reg) => Some(reg.into()),
            Place::Literal => Some(Operand::Const(self.literal(ty))),
            Place::Source(field) | Place::Inline(field) => {
                let ty = ty.of_constant(dwords);
                match code(field) {
                    LITERAL_CODE if matches!(place, Place::Inline(_)) => None,
                    LITERAL_CODE => {
                        let bits = self.literal(ty);
                        let could_be_inline = is_inline_constant(bits, ty, self.machine.target);
                        Some(if could_be_inline { Operand::Literal(bits) } else { Operand::Const(bits) })
                    }
                    code => inline_value(code, ty, self.machine.target)
                        .map(Operand::Const)
                        .or_else(|| scalar_register(code, dwords, self.machine).map(Operand::Reg)),
                }
            }
        }
    }

    fn literal(&mut self, ty: Type) -> u64 {
        self.has_literal = true;
        literal_value(self.words[self.count], ty)
    }
}

#[inline]
fn vector(reg: Reg) -> Option<Operand> {
    (reg.number() + u16::from(reg.dwords) <= 256).then_some(reg.into())
}

impl Codec for Unpacker<'_> {
    #[inline]
    fn machine(&self) -> Machine {
        self.machine
    }

    #[inline]
    fn inst(&self) -> &Inst {
        self.inst
    }

    #[inline]
    fn words(&mut self, count: usize) {
        self.count = count;
    }

    #[inline]
    fn choose(&self, field: Field, _: impl FnOnce(&Inst) -> u32) -> u32 {
        field.read(&self.words)
    }

    #[inline]
    fn constant(&mut self, _: Field, _: u32) {}

    #[inline]
    fn modifier_part<T: Bits>(&mut self, field: Field, shift: u32, of: impl FnOnce(&mut Modifiers) -> &mut T) {
        self.valid &= of(&mut self.inst.mods).put(field.read(&self.words) << shift);
    }

    fn signed_offset(&mut self, field: Field) {
        let unused = 32 - field.1;
        self.inst.mods.offset = (field.read(&self.words) << unused) as i32 >> unused;
    }

    #[inline(always)]
    fn typed_operand(&mut self, slot: Slot, ty: Type, dwords: u8, place: Place) {
        let operand = match place {
            Place::Vgpr(field) => vector(Reg::vgpr(field.read(&self.words) as u16, dwords)),
            Place::Source(field) | Place::Inline(field) if field.read(&self.words) >= Reg::FIRST_VGPR.into() => {
                vector(Reg::new(field.read(&self.words) as u16, dwords))
            }
            _ => self.read(ty, dwords, place),
        };
        self.store(slot, operand);
    }

    fn address(&mut self, _: u8, dwords: u8, field: Field) {
        self.tuple(Slot::Src(self.inst.srcs.len()), dwords, Place::Vgpr(field));
    }

    #[inline]
    fn implies(&mut self, set: impl FnOnce(&mut Modifiers), _: impl FnOnce(&mut Modifiers)) {
        set(&mut self.inst.mods);
    }

    #[inline]
    fn require(&mut self, _: &'static str, _: impl FnOnce(&Inst) -> bool) {}
}
