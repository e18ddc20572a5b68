//! LLVM's names for registers and for the values of fields. The printer and the parser share them.

use crate::operand::Reg;
use crate::target::Generation::{self, *};

/// Pairs of special registers; `_lo` and `_hi` name the halves.
pub const REGISTER_PAIRS: [(&str, Reg); 6] = [
    ("vcc", Reg::vcc(64)),
    ("exec", Reg::exec(64)),
    ("flat_scratch", Reg::FLAT_SCRATCH),
    ("xnack_mask", Reg::XNACK_MASK),
    ("tba", Reg::TBA),
    ("tma", Reg::TMA),
];

/// Special registers that have one name at any width.
pub const SINGLE_REGISTERS: [(&str, Reg); 11] = [
    ("m0", Reg::M0),
    ("null", Reg::NULL),
    ("src_shared_base", Reg::SHARED_BASE),
    ("src_shared_limit", Reg::SHARED_BASE.part(1)),
    ("src_private_base", Reg::SHARED_BASE.part(2)),
    ("src_private_limit", Reg::SHARED_BASE.part(3)),
    ("src_pops_exiting_wave_id", Reg::SHARED_BASE.part(4)),
    ("src_vccz", Reg::VCCZ),
    ("src_execz", Reg::EXECZ),
    ("src_scc", Reg::SCC),
    ("src_lds_direct", Reg::SCC.part(1)),
];

pub const FLOAT_CONSTANTS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
pub const SELECTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
pub const UNUSED: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
pub const OMODS: [&str; 4] = ["", "mul:2", "mul:4", "div:2"];
pub const INTERPOLATION_PARAMETERS: [&str; 4] = ["p10", "p20", "p0", "invalid_param_3"];
pub const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
pub const DIMS: [&str; 8] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
pub const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];

/// Temporal hints after `TH_LOAD_`, `TH_STORE_` and `TH_ATOMIC_`. With system scope, hint 3 is `BYPASS`.
pub const LOAD_HINTS: [&str; 8] = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"];
pub const STORE_HINTS: [&str; 8] = ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
pub const ATOMIC_HINTS: [&str; 8] =
    ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "CASCADE_RT_RETURN", "CASCADE_NT", "CASCADE_NT_RETURN"];

/// Runs of export targets: the name, the first number, and how many are told apart by an index.
pub const EXPORT_TARGETS: [(&str, u8, u8); 7] = [
    ("mrtz", 8, 1),
    ("mrt", 0, 8),
    ("null", 9, 1),
    ("pos", 12, 5),
    ("prim", 20, 1),
    ("dual_src_blend", 21, 2),
    ("param", 32, 32),
];

/// DPP controls: the name, the first code, and the operands that it can have from that code on.
pub const DPP_CONTROLS: [(&str, u16, std::ops::Range<u16>); 13] = [
    ("row_shl", 0x101, 1..16),
    ("row_shr", 0x111, 1..16),
    ("row_ror", 0x121, 1..16),
    ("wave_shl", 0x130, 1..2),
    ("wave_rol", 0x134, 1..2),
    ("wave_shr", 0x138, 1..2),
    ("wave_ror", 0x13c, 1..2),
    ("row_mirror", 0x140, 0..1),
    ("row_half_mirror", 0x141, 0..1),
    ("row_bcast", 0x142, 15..16),
    ("row_bcast", 0x143, 31..32),
    ("row_share", 0x150, 0..16),
    ("row_xmask", 0x160, 0..16),
];

pub const DELAY_CAUSES: [&str; 12] = [
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
pub const DELAY_SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// The fields of `s_waitcnt_depctr`: name, lowest bit and width. The first exists from gfx10.3 on.
const DEPENDENCY_COUNTERS: [(&str, u32, u32); 7] = [
    ("depctr_hold_cnt", 7, 1),
    ("depctr_sa_sdst", 0, 1),
    ("depctr_va_vdst", 12, 4),
    ("depctr_va_sdst", 9, 3),
    ("depctr_va_ssrc", 8, 1),
    ("depctr_va_vcc", 1, 1),
    ("depctr_vm_vsrc", 2, 3),
];

/// The fields that a generation has, and all their bits.
pub fn dependency_counters(generation: Generation) -> (&'static [(&'static str, u32, u32)], u32) {
    let counters = &DEPENDENCY_COUNTERS[usize::from(generation < Gfx10_3)..];
    (counters, counters.iter().fold(0, |bits, (_, lowest, width)| bits | ((1 << width) - 1) << lowest))
}

/// A name for a number, on a range of generations.
pub struct Symbol {
    pub name: &'static str,
    pub number: u32,
    pub generations: std::ops::RangeInclusive<Generation>,
}

const fn symbol(name: &'static str, number: u32, first: Generation, last: Generation) -> Symbol {
    Symbol { name, number, generations: first..=last }
}

pub fn name_of(symbols: &[Symbol], number: u32, generation: Generation) -> Option<&'static str> {
    symbols.iter().find(|symbol| symbol.number == number && symbol.generations.contains(&generation)).map(|s| s.name)
}

/// By bits 5:4 of a geometry shader's message.
pub(crate) const GS_OPERATIONS: [&str; 4] = ["GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"];

/// The low bits of the immediate of `s_sendmsg`.
pub const MESSAGES: &[Symbol] = &[
    symbol("MSG_INTERRUPT", 1, Gfx7, Gfx12),
    symbol("MSG_GS", 2, Gfx7, Gfx10_3),
    symbol("MSG_GS_DONE", 3, Gfx7, Gfx10_3),
    symbol("MSG_HS_TESSFACTOR", 2, Gfx11, Gfx12),
    symbol("MSG_DEALLOC_VGPRS", 3, Gfx11, Gfx12),
    symbol("MSG_ORDERED_PS_DONE", 7, Gfx9, Gfx10_3),
    symbol("MSG_GS_ALLOC_REQ", 9, Gfx9, Gfx12),
    symbol("MSG_RTN_GET_DOORBELL", 128, Gfx11, Gfx12),
    symbol("MSG_RTN_GET_DDID", 129, Gfx11, Gfx12),
    symbol("MSG_RTN_GET_TMA", 130, Gfx11, Gfx12),
    symbol("MSG_RTN_GET_REALTIME", 131, Gfx11, Gfx12),
    symbol("MSG_RTN_SAVE_WAVE", 132, Gfx11, Gfx12),
    symbol("MSG_RTN_GET_TBA", 133, Gfx11, Gfx12),
];

pub const HARDWARE_REGISTERS: &[Symbol] = &[
    symbol("HW_REG_MODE", 1, Gfx7, Gfx12),
    symbol("HW_REG_STATUS", 2, Gfx7, Gfx12),
    symbol("HW_REG_TRAPSTS", 3, Gfx7, Gfx11_5),
    symbol("HW_REG_HW_ID", 4, Gfx7, Gfx9),
    symbol("HW_REG_GPR_ALLOC", 5, Gfx7, Gfx12),
    symbol("HW_REG_LDS_ALLOC", 6, Gfx7, Gfx12),
    symbol("HW_REG_IB_STS", 7, Gfx7, Gfx12),
    symbol("HW_REG_SH_MEM_BASES", 15, Gfx9, Gfx11_5),
    symbol("HW_REG_FLAT_SCR_LO", 20, Gfx10, Gfx11_5),
    symbol("HW_REG_FLAT_SCR_HI", 21, Gfx10, Gfx11_5),
    symbol("HW_REG_HW_ID1", 23, Gfx10, Gfx12),
    symbol("HW_REG_HW_ID2", 24, Gfx10, Gfx12),
    symbol("HW_REG_POPS_PACKER", 25, Gfx10, Gfx10_3),
    symbol("HW_REG_SHADER_CYCLES", 29, Gfx10_3, Gfx11_5),
    symbol("HW_REG_SHADER_CYCLES_LO", 29, Gfx12, Gfx12),
    symbol("HW_REG_SHADER_CYCLES_HI", 30, Gfx12, Gfx12),
];

/// The data formats of typed buffers before gfx10, after `BUF_DATA_FORMAT_`.
pub const DATA_FORMATS: [&str; 16] = [
    "INVALID",
    "8",
    "16",
    "8_8",
    "32",
    "16_16",
    "10_11_11",
    "11_11_10",
    "10_10_10_2",
    "2_10_10_10",
    "8_8_8_8",
    "32_32",
    "16_16_16_16",
    "32_32_32",
    "32_32_32_32",
    "RESERVED_15",
];
pub const NUMBER_FORMATS: [&str; 8] = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

/// From gfx10 on, formats are numbered from 1 in this order, as `(data format, number format)`.
pub fn unified_formats(generation: Generation) -> impl Iterator<Item = (u8, u8)> {
    const FIXED: u8 = 0b0011_1111;
    const ANY: u8 = 0b1011_1111;
    const WIDE: u8 = 0b1011_0000;
    let (packed_float, ten_bit) = if generation >= Gfx11 { (0b1000_0000, 0b0011_0011) } else { (ANY, FIXED) };
    let numbers =
        [FIXED, ANY, FIXED, WIDE, ANY, packed_float, packed_float, ten_bit, FIXED, FIXED, WIDE, ANY, WIDE, WIDE];
    (1..)
        .zip(numbers)
        .flat_map(|(data, set)| (0..8).filter(move |number| set >> number & 1 == 1).map(move |n| (data, n)))
}
