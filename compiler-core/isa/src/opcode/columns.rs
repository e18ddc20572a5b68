//! What the columns of the opcode table can hold.

use crate::target::{Features, Generation, Target};

/// Chips that have the same opcodes under the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx904,
    Gfx906,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx10,
    Gfx1011,
    Gfx103,
    Gfx11,
    Gfx115,
    Gfx12,
}

impl Dialect {
    pub const COUNT: usize = Self::Gfx12 as usize + 1;

    #[inline]
    pub fn of(target: &Target) -> Self {
        match target.generation {
            Generation::Gfx7 => Self::Gfx7,
            Generation::Gfx8 => Self::Gfx8,
            Generation::Gfx9 if target.has(Features::ARCHITECTED_SCRATCH) => Self::Gfx942,
            Generation::Gfx9 if target.has(Features::UNIFIED_VGPR_FILE) => Self::Gfx90a,
            Generation::Gfx9 if target.has(Features::AGPRS) => Self::Gfx908,
            Generation::Gfx9 if target.has(Features::DOT_PRODUCTS) => Self::Gfx906,
            Generation::Gfx9 if target.has(Features::FMA_MIX) => Self::Gfx904,
            Generation::Gfx9 => Self::Gfx9,
            Generation::Gfx10 if target.has(Features::DOT_PRODUCTS) => Self::Gfx1011,
            Generation::Gfx10 => Self::Gfx10,
            Generation::Gfx10_3 => Self::Gfx103,
            Generation::Gfx11 => Self::Gfx11,
            Generation::Gfx11_5 => Self::Gfx115,
            Generation::Gfx12 => Self::Gfx12,
        }
    }
}

/// An opcode's shortest encoding, named as in AMD's manuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vintrp,
    Vinterp,
    Ldsdir,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Global,
    Scratch,
    Exp,
}

impl Format {
    pub const fn family(self) -> Family {
        match self {
            Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc => Family::Salu,
            Self::Sopp => Family::Control,
            Self::Smem => Family::Smem,
            Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p => Family::Valu,
            Self::Vintrp | Self::Vinterp => Family::Valu,
            Self::Ldsdir => Family::LdsDirect,
            Self::Ds => Family::Ds,
            Self::Mubuf | Self::Mtbuf => Family::Buffer,
            Self::Mimg => Family::Image,
            Self::Flat => Family::Flat,
            Self::Global => Family::Global,
            Self::Scratch => Family::Scratch,
            Self::Exp => Family::Export,
        }
    }
}

/// The part of the machine that runs an opcode. Unlike its format, this is the same on every generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Salu,
    /// Branches, waits and messages: the SOPP format.
    Control,
    Smem,
    /// The vector ALU, interpolation included.
    Valu,
    /// The parameter and direct loads from LDS of gfx11 and later.
    LdsDirect,
    Ds,
    Buffer,
    Image,
    Flat,
    Global,
    Scratch,
    Export,
}

impl Family {
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Buffer | Self::Image | Self::Flat | Self::Global | Self::Scratch)
    }
}

/// The cost classes of ACO's performance model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Valu32,
    Valu64,
    ValuQuarterRate32,
    ValuFma,
    ValuTranscendental32,
    ValuDouble,
    ValuDoubleAdd,
    ValuDoubleConvert,
    ValuDoubleTranscendental,
    ValuPseudoScalarTranscendental,
    Matrix,
    Salu,
    Sfpu,
    Smem,
    Barrier,
    Branch,
    Sendmsg,
    Ds,
    Export,
    Vmem,
    Waitcnt,
    Other,
}

/// What an operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// The opcode leaves this place of its format's operand order empty: the operand is `Off`.
    None,
    I16,
    F16,
    Bf16,
    B32,
    F32,
    /// A literal is extended with zeros.
    B64,
    /// A literal is extended with its sign.
    I64,
    /// A literal is the high half.
    F64,
    PkI16,
    PkF16,
    PkBf16,
    PkF32,
    /// A 32-bit float, or a 16-bit one where its `opsel_hi` bit is set.
    Mix,
    /// One bit per lane, in scalar registers.
    Mask,
    /// 32 bits of a vector instruction that cannot be in a VGPR.
    Scalar,
    /// 32 bits that must be in a VGPR.
    Vgpr,
    /// 32 bits that must be in an AGPR.
    Agpr,
    B96,
    B128,
    B256,
    B320,
    B512,
    B1024,
    /// The width depends on the modifiers or on the other operands.
    Any,
}

impl Type {
    /// The registers that it takes: 0 for `None` and `Any`.
    #[inline]
    pub fn dwords(self, wave_size: u32) -> u8 {
        match self {
            Self::None | Self::Any => 0,
            Self::Mask => (wave_size / 32) as u8,
            Self::B64 | Self::I64 | Self::F64 | Self::PkF32 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B320 => 10,
            Self::B512 => 16,
            Self::B1024 => 32,
            _ => 1,
        }
    }

    /// The type of a constant that stands for this many registers. A lane mask's has 64 bits, but in wave32.
    #[inline]
    pub(crate) fn of_constant(self, dwords: u8) -> Self {
        if self == Self::Mask && dwords == 1 { Self::B32 } else { self }
    }

    pub fn is_16_bit(self) -> bool {
        matches!(self, Self::I16 | Self::F16 | Self::Bf16)
    }

    pub fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | Bf16 | F32 | F64 | PkF16 | PkBf16 | PkF32 | Mix)
    }
}

bitflags::bitflags! {
    /// What is true of an opcode on every generation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u64 {
        const READS_SCC = 1 << 0;
        const WRITES_SCC = 1 << 1;
        /// Set on scalar opcodes only: see [`Opcode::reads_exec`](super::Opcode::reads_exec).
        const READS_EXEC = 1 << 2;
        const WRITES_EXEC = 1 << 3;
        /// A vector opcode that runs whatever EXEC holds.
        const IGNORES_EXEC = 1 << 4;
        const READS_M0 = 1 << 5;
        const WRITES_M0 = 1 << 6;
        /// Reads VCC without an operand for it.
        const READS_VCC = 1 << 7;
        /// The last source is the result's register.
        const TIED = 1 << 8;
        /// `imm` is a branch target.
        const BRANCH = 1 << 9;
        /// The last source is always a literal.
        const LITERAL_LAST = 1 << 10;
        /// The second of three sources is always a literal.
        const LITERAL_MIDDLE = 1 << 11;
        /// Reads the attribute that `attribute` and `channel` name.
        const INTERPOLATES = 1 << 12;
        const MFMA = 1 << 13;
        /// The table has the operand widths of gfx12 in wave32.
        const WMMA = 1 << 14;
        /// A matrix product whose last source is an index, and which adds to its result.
        const SPARSE = 1 << 15;

        /// Reads memory. An atomic has both `LOAD` and `STORE`.
        const LOAD = 1 << 16;
        const STORE = 1 << 17;
        /// The data is the new value and then the one to compare with, so the result is half as wide.
        const COMPARE_SWAP = 1 << 18;
        /// The data sources are the value to compare with and then the new one, which gfx11 encodes in reverse.
        const COMPARES_FIRST = 1 << 19;
        /// Moves 16-bit components. A load into half a register keeps the other half.
        const D16 = 1 << 20;
        /// Has `offset` and `offset1`, in units of its elements.
        const TWO_OFFSETS = 1 << 21;
        const GDS_ONLY = 1 << 22;
        /// A scalar memory opcode with `imm` in place of its data register.
        const IMMEDIATE_DATA = 1 << 23;

        // An image address has these parts, in this order; the coordinates come before the LOD.
        const TEXEL_OFFSET = 1 << 24;
        const BIAS = 1 << 25;
        const COMPARE = 1 << 26;
        const GRADIENTS = 1 << 27;
        /// An explicit LOD or mip level.
        const LOD = 1 << 28;
        const LOD_CLAMP = 1 << 29;
        /// Samples level 0.
        const LOD_ZERO = 1 << 30;
        /// The gradients are 16 bits wide.
        const G16 = 1 << 31;
        const NO_COORDINATES = 1 << 32;
        const GATHER = 1 << 33;
        const MSAA_LOAD = 1 << 34;
        const RAY = 1 << 35;
        /// An image opcode without the `d16` modifier.
        const NO_D16 = 1 << 36;
        /// Takes the `lds` modifier.
        const LOADS_TO_LDS = 1 << 37;
        /// A control opcode whose `imm` is always zero.
        const NO_IMMEDIATE = 1 << 38;
        /// Has a `wait` of its own for expcnt.
        const WAITS_FOR_EXPORTS = 1 << 39;
    }
}

bitflags::bitflags! {
    /// The forms and modifiers that a vector ALU opcode has on one dialect.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Takes: u16 {
        /// `neg` and `abs` on source 0.
        const SIGN0 = 1 << 0;
        const SIGN1 = 1 << 1;
        const SIGN2 = 1 << 2;
        /// A VOP3 form beside its short one.
        const LONG = 1 << 3;
        const CLAMP = 1 << 4;
        const OMOD = 1 << 5;
        const OPSEL = 1 << 6;
        const SDWA = 1 << 7;
        const DPP = 1 << 8;
    }
}

impl Takes {
    /// The table's letter for each flag, lowest bit first.
    pub const LETTERS: &[u8] = b"abclkmhsd";

    /// The sources that take `neg` and `abs`, a bit each.
    pub fn sign_mask(self) -> u8 {
        self.bits() as u8 & 0b111
    }

    pub(super) const fn from_letters(letters: &str) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < letters.len() {
            let mut bit = 0;
            while Self::LETTERS[bit] != letters.as_bytes()[index] {
                bit += 1;
            }
            bits |= 1 << bit;
            index += 1;
        }
        Self::from_bits_retain(bits)
    }
}
