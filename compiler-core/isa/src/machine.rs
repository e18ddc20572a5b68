//! A target at one wave size: all that it takes to write or read its machine code.

use crate::opcode::{Dialect, Flags, Opcode, Type};
use crate::operand::Reg;
use crate::target::{Features, Generation, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    pub target: &'static Target,
    pub wave_size: u32,
    pub(crate) dialect: Dialect,
    pub(crate) generation: Generation,
}

impl Machine {
    pub fn new(target: &'static Target, wave_size: u32) -> Self {
        Self { target, wave_size, dialect: Dialect::of(target), generation: target.generation }
    }

    pub fn vcc(self) -> Reg {
        Reg::vcc(self.wave_size)
    }

    pub fn exec(self) -> Reg {
        Reg::exec(self.wave_size)
    }

    /// How many different SGPRs and literals one vector instruction may read.
    #[inline]
    pub fn constant_bus_limit(self, opcode: Opcode) -> usize {
        if self.generation >= Generation::Gfx10 && !opcode.is_wide_shift() { 2 } else { 1 }
    }

    /// The dwords that a buffer opcode loads or stores, without the one for `tfe`.
    pub fn buffer_data_dwords(self, opcode: Opcode) -> u8 {
        match opcode.span(self.dialect) {
            // These opcodes come in runs of x, xy, xyz and xyzw.
            Some(span) if opcode.is(Flags::D16) && self.target.has(Features::UNPACKED_D16) => span.number as u8 % 4 + 1,
            _ => opcode.sources().get(3).or(opcode.results().first()).map_or(0, |ty| ty.dwords(self.wave_size)),
        }
    }

    /// The sources of a DS instruction in the order of its fields and of its text.
    pub(crate) fn ds_source_order(self, opcode: Opcode) -> [usize; 3] {
        if opcode.is(Flags::COMPARES_FIRST) && self.generation >= Generation::Gfx11 { [0, 2, 1] } else { [0, 1, 2] }
    }

    /// The width of an operand whose width in the table is that of gfx12 in wave32: see [`Flags::WMMA`].
    pub fn matrix_dwords(self, opcode: Opcode, ty: Type, is_factor: bool) -> u8 {
        debug_assert!(opcode.is(Flags::WMMA));
        let (dwords, halves) = (ty.dwords(32), (self.wave_size / 32) as u8);
        match self.generation {
            Generation::Gfx12 => dwords.div_ceil(halves),
            _ if is_factor => dwords * 2,
            _ => 8 / halves,
        }
    }
}
