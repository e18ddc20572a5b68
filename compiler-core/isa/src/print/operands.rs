//! Registers and constants as text.

use std::fmt::{self, Display};

use super::Printer;
use super::names::{FLOAT_CONSTANTS, REGISTER_PAIRS, SINGLE_REGISTERS};
use crate::opcode::{Flags, Type};
use crate::operand::{FIRST_FLOAT_CODE, Operand, Reg, ZERO_CODE, inline_code, literal_word};

impl Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (file, first) = match self.index {
            _ if self.is_sgpr() => ("s", self.index),
            _ if self.is_vgpr() => ("v", self.number()),
            _ if self.is_agpr() => ("a", self.index - Reg::FIRST_AGPR),
            index if Reg::ttmp(0, 16).overlaps(self.part(0)) => ("ttmp", index - Reg::FIRST_TTMP),
            _ => return write_special(*self, f),
        };
        match self.dwords {
            0 | 1 => write!(f, "{file}{first}"),
            dwords => write!(f, "{file}[{first}:{}]", first + u16::from(dwords) - 1),
        }
    }
}

fn write_special(reg: Reg, f: &mut fmt::Formatter) -> fmt::Result {
    if let Some((name, pair)) = REGISTER_PAIRS.iter().find(|(_, pair)| pair.overlaps(reg.part(0))) {
        let half = if reg == *pair { "" } else { ["_lo", "_hi"][usize::from(reg.index - pair.index)] };
        return write!(f, "{name}{half}");
    }
    match SINGLE_REGISTERS.iter().find(|(_, single)| single.index == reg.index) {
        Some((name, _)) => f.write_str(name),
        None => write!(f, "special{}", reg.index),
    }
}

impl Printer<'_> {
    pub(super) fn results(&mut self) -> fmt::Result {
        self.inst.defs.iter().try_for_each(|reg| self.item(reg))
    }

    /// The next operand is this source.
    pub(super) fn source(&mut self, index: usize) -> fmt::Result {
        self.next()?;
        self.bare_source(index)
    }

    /// The sources that the text shows: all but a tied one.
    pub(super) fn shown_sources(&self) -> std::ops::Range<usize> {
        0..self.inst.srcs.len().saturating_sub(self.inst.opcode.is(Flags::TIED).into())
    }

    pub(super) fn source_type(&self, index: usize) -> Type {
        self.inst.opcode.sources().get(index).copied().unwrap_or(Type::B32)
    }

    pub(super) fn bare_source(&mut self, index: usize) -> fmt::Result {
        let (opcode, ty) = (self.inst.opcode, self.source_type(index));
        let is_always_literal = opcode.is(Flags::LITERAL_LAST) && index + 1 == opcode.sources().len()
            || opcode.is(Flags::LITERAL_MIDDLE) && index == 1;
        let literal = |bits| literal_word(bits, ty).map_or(bits, u64::from);
        match self.inst.src(index) {
            Operand::Off => self.out.write_str("off"),
            Operand::Reg(reg) => write!(self.out, "{reg}"),
            Operand::Const(bits) | Operand::Literal(bits) if is_always_literal => write!(self.out, "{bits:#x}"),
            Operand::Literal(bits) => write!(self.out, "lit({:#x})", literal(bits)),
            Operand::Const(bits) => match inline_code(bits, ty, self.machine.target) {
                Some(code @ ..=192) => write!(self.out, "{}", code - ZERO_CODE),
                Some(code @ ..FIRST_FLOAT_CODE) => write!(self.out, "-{}", code - 192),
                // LLVM matches a 64-bit constant only by all of its digits.
                Some(248) if bits > u32::MAX.into() => self.out.write_str("0.15915494309189532"),
                Some(code) => self.out.write_str(FLOAT_CONSTANTS[usize::from(code - FIRST_FLOAT_CODE)]),
                // The high half of a double must not be read as a small integer.
                None if literal(bits) <= 64 => write!(self.out, "lit({:#x})", literal(bits)),
                None => write!(self.out, "{:#x}", literal(bits)),
            },
        }
    }
}
