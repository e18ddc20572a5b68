//! Encodes an instruction, or says which rule of the hardware it breaks.

use std::fmt;

use arrayvec::ArrayVec;

use super::header::{Encoding, Header};
use super::registers::{is_aligned_scalar, scalar_code};
use super::{Bits, Codec, Field, MAX_WORDS, Place, Slot, image, operand_at, vopd, walk};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::Modifiers;
use crate::opcode::{Family, Flags, Format, Opcode, Span, Takes, Type};
use crate::operand::{LITERAL_CODE, Operand, Reg, inline_code, literal_word};
use crate::target::Features;

/// The rule that an instruction breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodeError(pub &'static str);

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for EncodeError {}

type Words = ArrayVec<u32, MAX_WORDS>;

impl Machine {
    /// Appends the shortest legal encoding of an instruction.
    pub fn encode(self, inst: &Inst, out: &mut Vec<u32>) -> Result<(), EncodeError> {
        out.extend(self.pack(inst)?.0);
        Ok(())
    }

    /// How many words an instruction takes, or why it cannot be encoded.
    pub fn encoded_words(self, inst: &Inst) -> Result<usize, EncodeError> {
        Ok(self.pack(inst)?.0.len())
    }

    /// Whether an instruction that has a short form needs its long one.
    pub(crate) fn needs_long_form(self, inst: &Inst) -> bool {
        inst.mods.long || self.pack(inst).is_ok_and(|(_, encoding)| encoding == Encoding::Plain(Format::Vop3))
    }

    fn pack(self, inst: &Inst) -> Result<(Words, Encoding), EncodeError> {
        if let Some(second) = inst.mods.dual {
            let number = vopd::number(inst.opcode, second, self).ok_or(EncodeError("these opcodes cannot pair"))?;
            let mut packer = Packer::new(self, inst, Encoding::Vopd, number);
            vopd::walk(&mut packer, second);
            return Ok((packer.finish()?, Encoding::Vopd));
        }
        let span = inst.opcode.span(self.dialect).ok_or(EncodeError("the target lacks this opcode"))?;
        if span.takes.contains(Takes::LONG) && inst.mods.sdwa.is_none() {
            let mods = &inst.mods;
            let signs = mods.neg | mods.abs != 0 && mods.dpp.is_none();
            if !(mods.long || mods.clamp || signs)
                && let Ok(short) = self.pack_as(inst, span, Encoding::Plain(span.format), span.number)
            {
                return Ok(short);
            }
            return self.pack_as(inst, span, Encoding::Plain(Format::Vop3), span.long_number(self.dialect));
        }
        let samples = span.format == Format::Mimg && image::uses_vsample(inst.opcode, self);
        self.pack_as(inst, span, if samples { Encoding::Vsample } else { Encoding::Plain(span.format) }, span.number)
    }

    fn pack_as(
        self,
        inst: &Inst,
        span: &Span,
        encoding: Encoding,
        number: u16,
    ) -> Result<(Words, Encoding), EncodeError> {
        let mut packer = Packer::new(self, inst, encoding, number);
        walk(&mut packer, encoding, span);
        Ok((packer.finish()?, encoding))
    }
}

struct Packer<'a> {
    machine: Machine,
    inst: &'a Inst,
    /// The modifiers that no field has taken yet.
    rest: Modifiers,
    /// A bit for each result, and from bit 2 on for each source, that has its place.
    placed: u32,
    words: [u32; MAX_WORDS],
    count: usize,
    literal: Option<u32>,
    error: Option<&'static str>,
}

impl<'a> Packer<'a> {
    fn new(machine: Machine, inst: &'a Inst, encoding: Encoding, number: u16) -> Self {
        let words = Header::of(encoding, machine.generation).start(number);
        Self { machine, inst, rest: inst.mods, placed: 0, words, count: 1, literal: None, error: None }
    }

    fn finish(self) -> Result<Words, EncodeError> {
        let inst = self.inst;
        let is_placed = |bit: usize| self.placed.checked_shr(bit as u32).is_some_and(|bits| bits & 1 == 1);
        let all_placed = (0..inst.defs.len()).all(is_placed)
            && inst.srcs.iter().enumerate().all(|(index, &source)| source == Operand::Off || is_placed(index + 2));
        if let Some(error) = self.error {
            Err(EncodeError(error))
        } else if !all_placed {
            Err(EncodeError("it has an operand too many"))
        } else if self.rest != Modifiers::default() {
            Err(EncodeError("a modifier is out of range, or does not exist in this encoding"))
        } else if inst.opcode.family() == Family::Valu && !self.fits_constant_bus() {
            Err(EncodeError("it reads more scalar values than the constant bus carries"))
        } else {
            Ok(self.words[..self.count].iter().copied().chain(self.literal).collect())
        }
    }

    fn fits_constant_bus(&self) -> bool {
        let opcode = self.inst.opcode;
        let mut read = ArrayVec::<Reg, 8>::new();
        if opcode.is(Flags::READS_M0) {
            read.push(Reg::M0);
        }
        for reg in self.inst.source_regs().filter(|reg| reg.is_scalar() && !reg.is_null()) {
            let is_free_lane_select = opcode == Opcode::v_writelane_b32 && reg == Reg::M0;
            if !is_free_lane_select && !read.contains(&reg) {
                read.push(reg);
            }
        }
        read.len() + usize::from(self.literal.is_some()) <= self.machine.constant_bus_limit(opcode)
    }

    #[cold]
    fn fail(&mut self, rule: &'static str) {
        self.error.get_or_insert(rule);
    }

    /// The field of a place, and what goes in it.
    #[inline]
    fn code(&mut self, operand: Operand, ty: Type, dwords: u8, place: Place) -> Result<(Field, u16), &'static str> {
        const NOTHING: (Field, u16) = (Field(0, 0), 0);
        match (operand, place) {
            (Operand::Off, _) => Err("an operand is missing"),
            (Operand::Reg(reg), _) if reg.dwords != dwords && !(reg.is_null() && dwords <= 2) => {
                Err("a register has the wrong width")
            }
            (Operand::Reg(reg), Place::Implied(only)) if reg == only => Ok(NOTHING),
            (_, Place::Implied(_)) => Err("an operand is not the register that the opcode implies"),
            (Operand::Reg(reg), _) if !reg.is_scalar() => self.vector_code(reg, ty, place),
            _ if matches!(ty, Type::Vgpr | Type::Agpr) => Err("an operand must be a vector register"),
            (Operand::Reg(reg), Place::Source(field) | Place::Inline(field)) => Ok((field, self.scalar_code(reg)?)),
            (Operand::Reg(reg), Place::Scalar(field, shift)) => Ok((field, self.scalar_code(reg)? >> shift)),
            (Operand::Reg(_), _) => Err("an operand cannot be a scalar register"),
            (Operand::Const(bits), Place::Number(field)) => Ok((field, bits.min(u16::MAX.into()) as u16)),
            (Operand::Const(bits) | Operand::Literal(bits), _) => {
                let ty = if ty == Type::Mask && dwords == 1 { Type::B32 } else { ty };
                let inline = inline_code(bits, ty, self.machine.target).filter(|_| operand == Operand::Const(bits));
                match (place, inline) {
                    (Place::Source(field) | Place::Inline(field), Some(code)) => Ok((field, code)),
                    (Place::Source(field), None) => self.set_literal(bits, ty).map(|()| (field, LITERAL_CODE)),
                    (Place::Literal, _) => self.set_literal(bits, ty).map(|()| NOTHING),
                    (Place::Inline(_), None) => Err("this encoding has no literal"),
                    _ => Err("an operand cannot be a constant"),
                }
            }
        }
    }

    #[inline]
    fn scalar_code(&self, reg: Reg) -> Result<u16, &'static str> {
        if !is_aligned_scalar(reg) {
            return Err("a tuple of scalar registers is not aligned");
        }
        let is_absent = reg.is_null() && reg.dwords > 2
            || reg.overlaps(Reg::XNACK_MASK) && !self.machine.target.has(Features::XNACK);
        scalar_code(reg, self.machine).filter(|_| !is_absent).ok_or("the target lacks this scalar register")
    }

    #[inline]
    fn vector_code(&self, reg: Reg, ty: Type, place: Place) -> Result<(Field, u16), &'static str> {
        if reg.number() + u16::from(reg.dwords) > 256 || usize::from(reg.index) >= Reg::COUNT {
            return Err("a vector register is beyond the last");
        }
        if reg.dwords > 1 && reg.index % 2 == 1 && self.machine.target.has(Features::ALIGNED_VGPR_TUPLES) {
            return Err("a tuple of vector registers is not aligned");
        }
        match place {
            _ if matches!(ty, Type::Scalar | Type::Mask) => Err("an operand cannot be a vector register"),
            Place::Source(field) | Place::Inline(field) if reg.is_vgpr() => Ok((field, reg.index)),
            Place::Vgpr(field) if reg.is_vgpr() => Ok((field, reg.number())),
            Place::Agpr(field) if reg.is_agpr() => Ok((field, reg.number())),
            _ => Err("an operand is in the wrong register file"),
        }
    }

    fn set_literal(&mut self, bits: u64, ty: Type) -> Result<(), &'static str> {
        let word = literal_word(bits, ty).ok_or("a constant does not fit in a literal")?;
        if *self.literal.get_or_insert(word) == word { Ok(()) } else { Err("it has two different literals") }
    }
}

impl Codec for Packer<'_> {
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
    fn choose(&self, _: Field, value: impl FnOnce(&Inst) -> u32) -> u32 {
        value(self.inst)
    }

    #[inline]
    fn constant(&mut self, field: Field, value: u32) {
        field.write(&mut self.words, value);
    }

    #[inline]
    fn modifier_part<T: Bits>(&mut self, field: Field, shift: u32, of: impl FnOnce(&mut Modifiers) -> &mut T) {
        let bits = of(&mut self.rest).take(field.mask() << shift);
        field.write(&mut self.words, bits >> shift);
    }

    fn signed_offset(&mut self, field: Field) {
        if matches!(self.rest.offset >> (field.1 - 1), 0 | -1) {
            field.write(&mut self.words, std::mem::take(&mut self.rest.offset) as u32);
        }
    }

    fn typed_operand(&mut self, slot: Slot, ty: Type, dwords: u8, place: Place) {
        self.placed |= match slot {
            Slot::Def(index) => 1 << index,
            Slot::Src(index) => 4 << index,
        };
        match self.code(operand_at(self.inst, slot), ty, dwords, place) {
            Ok((field, code)) if u32::from(code) <= field.mask() => field.write(&mut self.words, code.into()),
            Ok(_) => self.fail("an operand is out of reach of its field"),
            Err(rule) => self.fail(rule),
        }
    }

    fn address(&mut self, first: u8, dwords: u8, field: Field) {
        self.placed |= u32::MAX << (2 + Inst::FIRST_IMAGE_ADDRESS);
        let Some(reg) = image::consecutive_addresses(self.inst, first, dwords) else {
            return self.fail("these image addresses must be consecutive VGPRs");
        };
        match self.vector_code(reg, Type::Any, Place::Vgpr(field)) {
            Ok((field, code)) => field.write(&mut self.words, code.into()),
            Err(rule) => self.fail(rule),
        }
    }

    #[inline]
    fn implies(&mut self, _: impl FnOnce(&mut Modifiers), clear: impl FnOnce(&mut Modifiers)) {
        clear(&mut self.rest);
    }

    #[inline]
    fn require(&mut self, rule: &'static str, holds: impl FnOnce(&Inst) -> bool) {
        if !holds(self.inst) {
            self.fail(rule);
        }
    }
}
