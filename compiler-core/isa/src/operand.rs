//! Registers and constants as instructions name them, in one numbering for all generations.

use crate::opcode::Type;
use crate::target::{Generation, Target};

/// One register, or `dwords` consecutive ones.
///
/// `index` is gfx10's source encoding: SGPRs from 0, the special registers below, VGPRs from 256. AGPRs follow
/// from 512. A lane mask in wave32 is one dword wide, so there `vcc_lo` is [`Reg::vcc(32)`](Reg::vcc).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub index: u16,
    pub dwords: u8,
}

impl Reg {
    pub const VCC_LO: Reg = Reg::new(106, 1);
    pub const VCC_HI: Reg = Reg::new(107, 1);
    pub const M0: Reg = Reg::new(124, 1);
    /// Reads as zero and discards what is written, whatever its width. From gfx10 on.
    pub const NULL: Reg = Reg::new(125, 1);
    pub const EXEC_LO: Reg = Reg::new(126, 1);
    pub const EXEC_HI: Reg = Reg::new(127, 1);
    /// Up to gfx9. This and `XNACK_MASK` have indices that no encoding uses, since gfx10 has SGPRs in their place.
    pub const FLAT_SCRATCH: Reg = Reg::new(128, 2);
    pub const XNACK_MASK: Reg = Reg::new(130, 2);
    /// The trap base and trap memory addresses of gfx7 and gfx8.
    pub const TBA: Reg = Reg::new(132, 2);
    pub const TMA: Reg = Reg::new(134, 2);
    /// From gfx9 on. The limit of LDS, the base and limit of scratch, and the POPS exiting wave id follow it.
    pub const SHARED_BASE: Reg = Reg::new(235, 1);
    pub const VCCZ: Reg = Reg::new(251, 1);
    pub const EXECZ: Reg = Reg::new(252, 1);
    /// SCC as a source. Instructions that read or write it as their condition say so in their flags instead.
    pub const SCC: Reg = Reg::new(253, 1);

    pub const FIRST_TTMP: u16 = 108;
    pub const FIRST_VGPR: u16 = 256;
    pub const FIRST_AGPR: u16 = 512;
    /// One more than the highest index.
    pub const COUNT: usize = 768;

    pub const fn new(index: u16, dwords: u8) -> Self {
        Self { index, dwords }
    }

    pub const fn sgpr(number: u16, dwords: u8) -> Self {
        Self::new(number, dwords)
    }

    pub const fn vgpr(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_VGPR + number, dwords)
    }

    pub const fn agpr(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_AGPR + number, dwords)
    }

    pub const fn ttmp(number: u16, dwords: u8) -> Self {
        Self::new(Self::FIRST_TTMP + number, dwords)
    }

    pub const fn vcc(wave_size: u32) -> Self {
        Self::VCC_LO.with_dwords((wave_size / 32) as u8)
    }

    pub const fn exec(wave_size: u32) -> Self {
        Self::EXEC_LO.with_dwords((wave_size / 32) as u8)
    }

    pub const fn with_dwords(self, dwords: u8) -> Self {
        Self::new(self.index, dwords)
    }

    /// One register of the tuple.
    pub const fn part(self, dword: u8) -> Self {
        Self::new(self.index + dword as u16, 1)
    }

    /// One of `s0` to `s105`, not a special register.
    pub const fn is_sgpr(self) -> bool {
        self.index < Self::VCC_LO.index
    }

    /// An SGPR or a special register.
    pub const fn is_scalar(self) -> bool {
        self.index < Self::FIRST_VGPR
    }

    pub const fn is_vgpr(self) -> bool {
        self.index >= Self::FIRST_VGPR && self.index < Self::FIRST_AGPR
    }

    pub const fn is_agpr(self) -> bool {
        self.index >= Self::FIRST_AGPR
    }

    pub const fn is_null(self) -> bool {
        self.index == Self::NULL.index
    }

    /// Its number within its register file.
    pub const fn number(self) -> u16 {
        self.index % 256
    }

    /// The indices of the registers that it reads or writes: none for `NULL`.
    #[inline]
    pub fn indices(self) -> std::ops::Range<usize> {
        let first = usize::from(self.index);
        first..first + if self.is_null() { 0 } else { usize::from(self.dwords) }
    }

    #[inline]
    pub fn overlaps(self, other: Reg) -> bool {
        let (ours, theirs) = (self.indices(), other.indices());
        ours.start.max(theirs.start) < ours.end.min(theirs.end)
    }
}

/// A source of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Absent: an unused address, sampler, offset or export channel.
    Off,
    Reg(Reg),
    /// The bits that the instruction sees, at the operand's width and zero-extended from there. The encoder makes
    /// it an inline constant if it can, and otherwise a literal.
    Const(u64),
    /// The same, but encoded as a literal even though an inline constant would do.
    Literal(u64),
}

impl Operand {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    #[inline]
    pub fn constant(self) -> Option<u64> {
        if let Self::Const(bits) | Self::Literal(bits) = self { Some(bits) } else { None }
    }

    pub fn is_vgpr(self) -> bool {
        self.reg().is_some_and(Reg::is_vgpr)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<u32> for Operand {
    fn from(bits: u32) -> Self {
        Self::Const(bits.into())
    }
}

/// Whether an operand of this type can hold these bits without a literal. A `Mask` counts as 64 bits wide.
#[inline]
pub fn is_inline_constant(bits: u64, ty: Type, target: &Target) -> bool {
    inline_code(bits, ty, target).is_some()
}

/// The literal word from which an operand of this type gets these bits, if there is one.
pub fn literal_word(bits: u64, ty: Type) -> Option<u32> {
    let word = if ty == Type::F64 { (bits >> 32) as u32 } else { bits as u32 };
    (literal_value(word, ty) == bits && bits <= width_mask(ty)).then_some(word)
}

pub(crate) fn literal_value(word: u32, ty: Type) -> u64 {
    match ty {
        Type::F64 => u64::from(word) << 32,
        Type::I64 => i64::from(word as i32) as u64,
        _ => word.into(),
    }
}

pub(crate) const ZERO_CODE: u16 = 128;
pub(crate) const FIRST_FLOAT_CODE: u16 = 240;
pub(crate) const LITERAL_CODE: u16 = 255;

/// ±0.5, ±1, ±2, ±4 and, from gfx8 on, 1/2π.
const F16_CONSTANTS: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BF16_CONSTANTS: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const F32_CONSTANTS: [u64; 9] =
    [0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983];
const F64_CONSTANTS: [u64; 9] = [
    0x3fe0 << 48,
    0xbfe0 << 48,
    0x3ff0 << 48,
    0xbff0 << 48,
    0x4000 << 48,
    0xc000 << 48,
    0x4010 << 48,
    0xc010 << 48,
    0x3fc45f306dc9c882,
];

fn float_constants(ty: Type, target: &Target) -> &'static [u64] {
    let constants = match ty {
        Type::F16 | Type::PkF16 => &F16_CONSTANTS,
        Type::Bf16 | Type::PkBf16 => &BF16_CONSTANTS,
        Type::B64 | Type::I64 | Type::F64 | Type::Mask => &F64_CONSTANTS,
        _ => &F32_CONSTANTS,
    };
    if target.generation == Generation::Gfx7 { &constants[..8] } else { constants }
}

/// All ones at the width of a constant of this type.
pub(crate) fn width_mask(ty: Type) -> u64 {
    match ty {
        Type::I16 | Type::F16 | Type::Bf16 => 0xffff,
        Type::B64 | Type::I64 | Type::F64 | Type::Mask => u64::MAX,
        _ => 0xffff_ffff,
    }
}

/// The source encoding of an inline constant: 0 to 64, -1 to -16, or one of the floats.
#[inline]
pub(crate) fn inline_code(bits: u64, ty: Type, target: &Target) -> Option<u16> {
    if bits <= 64 {
        return Some(ZERO_CODE + bits as u16);
    }
    if let Some(below_minus_one @ 0..16) = width_mask(ty).checked_sub(bits) {
        return Some(193 + below_minus_one as u16);
    }
    let index = float_constants(ty, target).iter().position(|&constant| constant == bits)?;
    Some(FIRST_FLOAT_CODE + index as u16)
}

pub(crate) fn inline_value(code: u16, ty: Type, target: &Target) -> Option<u64> {
    match code {
        ZERO_CODE..=192 => Some((code - ZERO_CODE).into()),
        193..=208 => Some(width_mask(ty) - u64::from(code - 193)),
        FIRST_FLOAT_CODE.. => float_constants(ty, target).get(usize::from(code - FIRST_FLOAT_CODE)).copied(),
        _ => None,
    }
}
