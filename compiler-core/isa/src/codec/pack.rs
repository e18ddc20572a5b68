//! Encodes an instruction, or says which rule of the hardware it breaks.

use std::fmt;

use arrayvec::ArrayVec;

use super::header::{Encoding, Header};
use super::registers::{is_aligned_scalar, scalar_code};
use super::{Bits, Codec, Field, MAX_WORDS, Place, Slot, image, operand_at, vopd, walk};
use crate::inst::Inst;
use crate::machine::Machine;
use crate::modifiers::Modifiers;
use crate::opcode::{Family, Flags, Format, Opcode, Takes, Type};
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

impl Machine {
    /// Appends the shortest legal encoding of an instruction.
    pub fn encode(self, inst: &Inst, out: &mut Vec<u32>) -> Result<(), EncodeError> {
        let mut packed = Packed::default();
        self.pack(inst, &mut packed)?;
        let length = out.len() + packed.count;
        // Copying all the words and dropping the spare ones is quicker than a copy of varying length.
        out.extend_from_slice(&packed.words);
        out.truncate(length);
        Ok(())
    }

    /// How many words an instruction takes, or why it cannot be encoded.
    pub fn encoded_words(self, inst: &Inst) -> Result<usize, EncodeError> {
        let mut packed = Packed::default();
        self.pack(inst, &mut packed).map(|_| packed.count)
    }

    /// Whether an instruction that has a short form needs its long one.
    pub(crate) fn needs_long_form(self, inst: &Inst) -> bool {
        inst.mods.long || self.pack(inst, &mut Packed::default()) == Ok(Encoding::Plain(Format::Vop3))
    }

    fn pack(self, inst: &Inst, packed: &mut Packed) -> Result<Encoding, EncodeError> {
        let mods = &inst.mods;
        if let Some(second) = mods.dual {
            let number = vopd::number(inst.opcode, second, self).ok_or(EncodeError("these opcodes cannot pair"))?;
            return self.pack_as(inst, Encoding::Vopd, number, packed, |packer| vopd::walk(packer, second));
        }
        let span = inst.opcode.span(self.dialect).ok_or(EncodeError("the target lacks this opcode"))?;
        let mut pack_as =
            |encoding, number| self.pack_as(inst, encoding, number, packed, |packer| walk(packer, encoding, span));
        if span.takes.contains(Takes::LONG) && mods.sdwa.is_none() {
            let is_surely_long = mods.long || mods.clamp || mods.neg | mods.abs != 0 && mods.dpp.is_none();
            if !is_surely_long && let Ok(short) = pack_as(Encoding::Plain(span.format), span.number) {
                return Ok(short);
            }
            return pack_as(Encoding::Plain(Format::Vop3), span.long_number(self.dialect));
        }
        let samples = span.format == Format::Mimg && image::uses_vsample(inst.opcode, self);
        pack_as(if samples { Encoding::Vsample } else { Encoding::Plain(span.format) }, span.number)
    }

    fn pack_as(
        self,
        inst: &Inst,
        encoding: Encoding,
        number: u16,
        packed: &mut Packed,
        walk: impl FnOnce(&mut Packer),
    ) -> Result<Encoding, EncodeError> {
        *packed = Packed { words: Header::of(encoding, self.generation).start(number), count: 1 };
        let mut packer = Packer {
            machine: self,
            inst,
            packed,
            rest: inst.mods,
            placed: 0,
            may_read_scalars: false,
            literal: None,
            error: None,
        };
        walk(&mut packer);
        packer.finish().map(|()| encoding)
    }
}

#[derive(Default)]
struct Packed {
    words: [u32; MAX_WORDS],
    count: usize,
}

struct Packer<'a> {
    machine: Machine,
    inst: &'a Inst,
    /// The modifiers that no field has taken yet.
    rest: Modifiers,
    /// A bit for each result, and from bit 2 on for each source, that has its place.
    placed: u32,
    packed: &'a mut Packed,
    /// Some operand is not a plain VGPR.
    may_read_scalars: bool,
    literal: Option<u32>,
    error: Option<&'static str>,
}

impl Packer<'_> {
    #[inline]
    fn finish(&mut self) -> Result<(), EncodeError> {
        if let Some(error) = self.error {
            return Err(EncodeError(error));
        }
        if self.has_unplaced_operand() {
            return Err(EncodeError("it has an operand too many"));
        }
        if self.rest != Modifiers::default() {
            return Err(EncodeError("a modifier is out of range, or does not exist in this encoding"));
        }
        if self.may_read_scalars && self.inst.opcode.family() == Family::Valu && !self.fits_constant_bus() {
            return Err(EncodeError("it reads more scalar values than the constant bus carries"));
        }
        if let Some(literal) = self.literal {
            self.packed.words[self.packed.count] = literal;
            self.packed.count += 1;
        }
        Ok(())
    }

    #[inline]
    fn has_unplaced_operand(&self) -> bool {
        let (defs, srcs) = (self.inst.defs.len(), &self.inst.srcs[..]);
        let unplaced = (((1 << defs) - 1) | ((1 << srcs.len().min(30)) - 1) << 2) & !self.placed;
        unplaced != 0
            && (unplaced & 3 != 0
                || srcs.iter().zip(2..32).any(|(&source, bit)| unplaced >> bit & 1 == 1 && source != Operand::Off))
    }

    fn place(&mut self, operand: Operand, ty: Type, dwords: u8, place: Place) {
        self.may_read_scalars = true;
        match self.code(operand, ty, dwords, place) {
            Ok((field, code)) if u32::from(code) <= field.mask() => self.constant(field, code.into()),
            Ok(_) => self.fail("an operand is out of reach of its field"),
            Err(rule) => self.fail(rule),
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
                let ty = ty.of_constant(dwords);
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
        self.packed.count = count;
    }

    #[inline]
    fn choose(&self, _: Field, value: impl FnOnce(&Inst) -> u32) -> u32 {
        value(self.inst)
    }

    #[inline]
    fn constant(&mut self, field: Field, value: u32) {
        field.write(&mut self.packed.words, value);
    }

    #[inline]
    fn modifier_part<T: Bits>(&mut self, field: Field, shift: u32, of: impl FnOnce(&mut Modifiers) -> &mut T) {
        let bits = of(&mut self.rest).take(field.mask() << shift);
        field.write(&mut self.packed.words, bits >> shift);
    }

    fn signed_offset(&mut self, field: Field) {
        if matches!(self.rest.offset >> (field.1 - 1), 0 | -1) {
            field.write(&mut self.packed.words, std::mem::take(&mut self.rest.offset) as u32);
        }
    }

    #[inline(always)]
    fn typed_operand(&mut self, slot: Slot, ty: Type, dwords: u8, place: Place) {
        self.placed |= match slot {
            Slot::Def(index) => 1 << index,
            Slot::Src(index) => 4 << index,
        };
        // Most operands are single VGPRs, to which few rules apply.
        let takes_vgpr = dwords == 1 && !matches!(ty, Type::Scalar | Type::Mask);
        match (operand_at(self.inst, slot), place) {
            (
                Operand::Reg(reg @ Reg { dwords: 1, .. }),
                Place::Vgpr(field @ Field(_, 8))
                | Place::Source(field @ Field(_, 9))
                | Place::Inline(field @ Field(_, 9)),
            ) if takes_vgpr && reg.is_vgpr() => {
                self.constant(field, reg.index.into());
            }
            (operand, _) => self.place(operand, ty, dwords, place),
        }
    }

    fn address(&mut self, first: u8, dwords: u8, field: Field) {
        self.placed |= u32::MAX << (2 + Inst::FIRST_IMAGE_ADDRESS);
        let Some(reg) = image::consecutive_addresses(self.inst, first, dwords) else {
            return self.fail("these image addresses must be consecutive VGPRs");
        };
        match self.vector_code(reg, Type::Any, Place::Vgpr(field)) {
            Ok((field, code)) => field.write(&mut self.packed.words, code.into()),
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
