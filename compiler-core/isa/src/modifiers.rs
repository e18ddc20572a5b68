//! Everything about an instruction but its opcode and operands. The default changes nothing, and the encoder
//! refuses any other value in a field that the instruction does not have.

use crate::opcode::Opcode;

// In this order, neighbouring fields are compared a word at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Modifiers {
    /// A bit per source. In packed math it negates the low half.
    pub neg: u8,
    /// A bit per source; applies before `neg`.
    pub abs: u8,
    /// A bit per source of packed math.
    pub neg_hi: u8,
    /// Bits 0 to 2 pick the high half of a 16-bit source, and bit 3 of the result. In packed math they pick what
    /// feeds the low half. For `v_permlane16`, bit 0 fetches inactive lanes and bit 1 is `bound_ctrl`.
    pub opsel: u8,
    /// A bit per source of packed math that picks what feeds the high half: usually all are set.
    pub opsel_hi: u8,
    pub clamp: bool,
    pub omod: Omod,
    /// Use the long encoding (VOP3, or NSA for an image) even if the short one would do. The decoder sets it
    /// wherever the words have it.
    pub long: bool,
    pub dpp: Option<Dpp>,
    pub dpp8: Option<Dpp8>,
    pub sdwa: Option<Sdwa>,
    /// The second opcode of a VOPD pair.
    pub dual: Option<Opcode>,

    /// The 16 bits of a SOPP or SOPK instruction, zero-extended. CBSZ, ABID and BLGP of a matrix product, from bits
    /// 0, 4 and 8.
    pub imm: u32,

    /// In bytes, but see [`Flags::TWO_OFFSETS`](crate::Flags::TWO_OFFSETS). The pattern of `ds_swizzle_b32`.
    pub offset: i32,
    pub offset1: u8,
    pub gds: bool,
    pub offen: bool,
    pub idxen: bool,
    /// gfx7's 64-bit buffer address.
    pub addr64: bool,
    /// Load into LDS; the instruction then has no result.
    pub lds: bool,
    /// One more result dword says whether the texel is resident.
    pub tfe: bool,
    pub cache: Cache,
    /// The format of a typed buffer access as the target encodes it: before gfx10, `dfmt | nfmt << 4`.
    pub format: u8,

    /// The components of an image access, or the channels of an export (two bits per source if `compressed`).
    pub dmask: u8,
    /// Before gfx10, only whether it has layers is encoded; that decodes as `D1Array`, and the rest as `D1`.
    pub dim: Dim,
    pub unorm: bool,
    pub a16: bool,
    pub d16: bool,
    pub lwe: bool,
    pub r128: bool,

    /// See [`export_target`].
    pub export_target: u8,
    pub done: bool,
    /// EXEC says which pixels are alive. Before gfx11.
    pub valid_mask: bool,
    /// Each source holds two 16-bit channels. Before gfx11.
    pub compressed: bool,
    pub row: bool,

    pub attribute: u8,
    pub channel: u8,
    /// Interpolate the high half of a 16-bit attribute.
    pub high: bool,
    /// The count that the instruction itself waits for: expcnt for `v_interp_*_inreg` (7 does not wait) and va_vdst
    /// for a parameter load (15 does not).
    pub wait: u8,
    /// A parameter load on gfx12 does not wait for memory instructions to read their sources.
    pub skip_vsrc_wait: bool,

    /// What the fields of absent VGPRs hold. The hardware ignores it; LLVM writes 0 and ACO 0x80.
    pub filler: u8,
}

impl Modifiers {
    /// Whether a vector ALU instruction's modifiers leave it free to take its plain short encoding.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.neg | self.abs | self.opsel == 0 && !self.clamp && self.omod == Omod::None && self.sdwa.is_none()
    }
}

pub mod export_target {
    pub const MRT0: u8 = 0;
    pub const MRTZ: u8 = 8;
    pub const NULL: u8 = 9;
    pub const POS0: u8 = 12;
    pub const PRIMITIVE: u8 = 20;
    pub const DUAL_SOURCE0: u8 = 21;
    pub const PARAM0: u8 = 32;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Omod {
    #[default]
    None,
    Mul2,
    Mul4,
    Div2,
}

/// Cache policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cache {
    /// `sc0` on gfx942. On an atomic this bit asks for the old value; it follows from the result, so it stays clear.
    pub glc: bool,
    /// `nt` on gfx942.
    pub slc: bool,
    /// gfx10 and gfx11.
    pub dlc: bool,
    /// gfx90a; `sc1` on gfx942.
    pub scc: bool,
    /// gfx12 has these two in place of the bits. Bit 0 of an atomic's hint is treated like `glc`.
    pub temporal_hint: u8,
    /// 0 is the compute unit.
    pub scope: u8,
}

impl Cache {
    pub const SHADER_ENGINE_SCOPE: u8 = 1;
    pub const DEVICE_SCOPE: u8 = 2;
    pub const SYSTEM_SCOPE: u8 = 3;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    #[default]
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2MsaaArray,
}

impl Dim {
    /// With the layer, face and sample.
    pub fn coordinates(self) -> u8 {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D1Array => 2,
            Self::D3 | Self::Cube | Self::D2Array | Self::D2Msaa => 3,
            Self::D2MsaaArray => 4,
        }
    }

    /// How many coordinates have a gradient.
    pub fn gradient_axes(self) -> u8 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub fn has_layers(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MsaaArray)
    }
}

/// Source 0 comes from another lane of the same row of 16, or of a neighbouring one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// Below 0x100, two bits per lane of a quad; otherwise one of the constants.
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// A lane without a source reads zero; otherwise it is not written.
    pub bound_ctrl: bool,
    /// From gfx10 on.
    pub fetch_inactive: bool,
}

impl Dpp {
    /// Add 1 to 15 to these three.
    pub const ROW_SHL: u16 = 0x100;
    pub const ROW_SHR: u16 = 0x110;
    pub const ROW_ROR: u16 = 0x120;
    /// The moves across the wave and the broadcasts exist before gfx10.
    pub const WAVE_SHL1: u16 = 0x130;
    pub const WAVE_ROL1: u16 = 0x134;
    pub const WAVE_SHR1: u16 = 0x138;
    pub const WAVE_ROR1: u16 = 0x13c;
    pub const ROW_MIRROR: u16 = 0x140;
    pub const ROW_HALF_MIRROR: u16 = 0x141;
    pub const ROW_BCAST15: u16 = 0x142;
    pub const ROW_BCAST31: u16 = 0x143;
    /// Add 0 to 15 to these two. From gfx10 on; gfx90a has the first as `row_newbcast`.
    pub const ROW_SHARE: u16 = 0x150;
    pub const ROW_XMASK: u16 = 0x160;

    /// Writes every lane.
    pub const fn new(control: u16) -> Self {
        Self { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: true, fetch_inactive: false }
    }

    pub const fn quad_perm(lanes: [u16; 4]) -> Self {
        Self::new(lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6)
    }
}

/// Source 0 comes from any lane of the same group of eight. From gfx10 on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dpp8 {
    /// Three bits per lane.
    pub lanes: u32,
    pub fetch_inactive: bool,
}

/// Operands that are parts of registers. gfx8 to gfx10.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub dst: Select,
    pub unused: Unused,
    pub src: [Select; 2],
    /// A bit per integer source that is extended with its sign.
    pub sext: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

/// What happens to the rest of the result's register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unused {
    #[default]
    Zero,
    SignExtend,
    Preserve,
}
