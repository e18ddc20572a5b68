//! Where each field of each register lies, on each generation.
//!
//! A row gives the register's dword offsets and then its fields as `NAME high:low`. `in` limits either to the
//! columns that a pattern matches.

use super::{Field, Register};
use crate::{Features, Generation, Target};

const G7: u16 = 0;
const G8: u16 = 1;
const G8_1: u16 = 2;
const G9: u16 = 3;
const CDNA2: u16 = 4;
const G10: u16 = 5;
const G10_3: u16 = 6;
const G11: u16 = 7;
const G11_5: u16 = 8;
const G12: u16 = 9;

/// The target's column of the table, as a mask with one bit set.
pub(super) fn column(target: &Target) -> u16 {
    1 << match target.generation {
        Generation::Gfx7 => G7,
        Generation::Gfx8 if target.gfxip()[1] == 1 => G8_1,
        Generation::Gfx8 => G8,
        Generation::Gfx9 if target.has(Features::UNIFIED_VGPR_FILE) => CDNA2,
        Generation::Gfx9 => G9,
        Generation::Gfx10 => G10,
        Generation::Gfx10_3 => G10_3,
        Generation::Gfx11 => G11,
        Generation::Gfx11_5 => G11_5,
        Generation::Gfx12 => G12,
    }
}

macro_rules! columns {
    () => {
        u16::MAX
    };
    ($pattern:pat) => {{
        let (mut mask, mut column) = (0, G7);
        while column <= G12 {
            mask |= (matches!(column, $pattern) as u16) << column;
            column += 1;
        }
        mask
    }};
}

macro_rules! fields {
    ($($name:ident $high:literal $(: $low:literal)? $(in $columns:pat)?),* $(,)?) => {
        &[$(Field { name: stringify!($name), high: $high, low: [$($low,)? $high][0], columns: columns!($($columns)?) }),*]
    };
}

macro_rules! registers {
    ($($name:ident at [$($offset:literal $(in $columns:pat)?),*] = $($shared:ident +)? { $($fields:tt)* })*) => {
        &[$(Register {
            name: stringify!($name),
            offsets: &[$(($offset, columns!($($columns)?))),*],
            field_groups: &[$($shared,)? fields![$($fields)*]],
        }),*]
    };
}

const RSRC1: &[Field] = fields![
    VGPRS 5:0, SGPRS 9:6, PRIORITY 11:10, FLOAT_MODE 19:12, PRIV 20, DX10_CLAMP 21 in G7..=G11_5, WG_RR_EN 21 in G12,
    DEBUG_MODE 22 in G7..=CDNA2 | G12, IEEE_MODE 23 in G7..=G11_5, DISABLE_PERF 23 in G12,
];
const RSRC2: &[Field] = fields![SCRATCH_EN 0, USER_SGPR 5:1];
const PIXEL_INPUTS: &[Field] = fields![
    PERSP_SAMPLE_ENA 0, PERSP_CENTER_ENA 1, PERSP_CENTROID_ENA 2, PERSP_PULL_MODEL_ENA 3, LINEAR_SAMPLE_ENA 4,
    LINEAR_CENTER_ENA 5, LINEAR_CENTROID_ENA 6, LINE_STIPPLE_TEX_ENA 7, POS_X_FLOAT_ENA 8, POS_Y_FLOAT_ENA 9,
    POS_Z_FLOAT_ENA 10, POS_W_FLOAT_ENA 11, FRONT_FACE_ENA 12, ANCILLARY_ENA 13, SAMPLE_COVERAGE_ENA 14,
    POS_FIXED_PT_ENA 15,
];
const SCRATCH_RING: &[Field] =
    fields![WAVES 11:0, WAVESIZE 24:12 in G7..=G10_3, WAVESIZE 26:12 in G11..=G11_5, WAVESIZE 29:12 in G12];

pub(super) static REGISTERS: &[Register] = registers! {
    COMPUTE_NUM_THREAD_X at [0x2E07] = {
        NUM_THREAD_FULL 15:0 in G7..=G11_5, NUM_THREAD_FULL 12:0 in G12, INTERLEAVE_BITS_X 15:13 in G12,
        NUM_THREAD_PARTIAL 31:16,
    }
    COMPUTE_NUM_THREAD_Y at [0x2E08] = {
        NUM_THREAD_FULL 15:0 in G7..=G11_5, NUM_THREAD_FULL 12:0 in G12, INTERLEAVE_BITS_Y 15:13 in G12,
        NUM_THREAD_PARTIAL 31:16,
    }
    COMPUTE_NUM_THREAD_Z at [0x2E09] = { NUM_THREAD_FULL 15:0, NUM_THREAD_PARTIAL 31:16 }
    COMPUTE_PGM_RSRC1 at [0x2E12] = RSRC1 + {
        BULKY 24, CDBG_USER 25 in G7..=CDNA2 | G12, FP16_OVFL 26 in G9.., WGP_MODE 29 in G10.., MEM_ORDERED 30 in G10..,
        FWD_PROGRESS 31 in G10..,
    }
    COMPUTE_PGM_RSRC2 at [0x2E13] = RSRC2 + {
        TRAP_PRESENT 6 in G7..=G11_5, DYNAMIC_VGPR 6 in G12, TGID_X_EN 7, TGID_Y_EN 8, TGID_Z_EN 9, TG_SIZE_EN 10,
        TIDIG_COMP_CNT 12:11, EXCP_EN_MSB 14:13, LDS_SIZE 23:15, EXCP_EN 30:24, SKIP_USGPR0 31 in G9..=CDNA2,
        WGP_TAKEOVER 31 in G12,
    }
    COMPUTE_PGM_RSRC3 at [0x2E2D in CDNA2, 0x2E28 in G10..] = {
        ACCUM_OFFSET 5:0 in CDNA2, SHARED_VGPR_CNT 3:0 in G10.., INST_PREF_SIZE 9:4 in G11..=G11_5,
        INST_PREF_SIZE 11:4 in G12, TRAP_ON_START 10 in CDNA2 | G11..=G11_5, TRAP_ON_END 11 in CDNA2 | G11..=G11_5,
        GLG_EN 13 in G12, TG_SPLIT 16 in CDNA2, IMAGE_OP 31 in G11..,
    }
    COMPUTE_TMPRING_SIZE at [0x2E18] = SCRATCH_RING + {}
    DB_SHADER_CONTROL at [0xA203 in G7..=G11_5, 0xA01B in G12] = {
        Z_EXPORT_ENABLE 0, STENCIL_TEST_VAL_EXPORT_ENABLE 1, STENCIL_OP_VAL_EXPORT_ENABLE 2, Z_ORDER 5:4,
        KILL_ENABLE 6, COVERAGE_TO_MASK_ENABLE 7, MASK_EXPORT_ENABLE 8, EXEC_ON_HIER_FAIL 9, EXEC_ON_NOOP 10,
        ALPHA_TO_MASK_DISABLE 11, DEPTH_BEFORE_SHADER 12, CONSERVATIVE_Z_EXPORT 14:13, DUAL_QUAD_DISABLE 15 in G8_1..,
        PRIMITIVE_ORDERED_PIXEL_SHADER 16 in G9.., EXEC_IF_OVERLAPPED 17 in G9..=G10_3,
        POPS_OVERLAP_NUM_SAMPLES 22:20 in G9..=G10_3, PRE_SHADER_DEPTH_COVERAGE_ENABLE 23 in G10..,
        OREO_BLEND_ENABLE 24 in G11.., OVERRIDE_INTRINSIC_RATE_ENABLE 25 in G11..,
        OVERRIDE_INTRINSIC_RATE 28:26 in G11..,
    }
    SPI_BARYC_CNTL at [0xA1B8 in G7..=G11_5, 0xA196 in G12] = {
        PERSP_CENTER_CNTL 0, PERSP_CENTROID_CNTL 4, LINEAR_CENTER_CNTL 8, LINEAR_CENTROID_CNTL 12,
        POS_FLOAT_LOCATION 17:16, POS_FLOAT_ULC 20, FRONT_FACE_ALL_BITS 24,
    }
    SPI_PS_INPUT_ADDR at [0xA1B4 in G7..=G11_5, 0xA198 in G12] = PIXEL_INPUTS + {}
    SPI_PS_INPUT_CNTL_0 at [0xA191 in G7..=G11_5, 0xA199 in G12] = {
        OFFSET 5:0, DEFAULT_VAL 9:8, FLAT_SHADE 10, ROTATE_PC_PTR 11 in G10_3.., PRIM_ATTR 12 in G11..,
        CYL_WRAP 16:13 in G7..=G10_3, PT_SPRITE_TEX 17, DUP 18, FP16_INTERP_MODE 19 in G8..,
        USE_DEFAULT_ATTR1 20 in G8.., DEFAULT_VAL_ATTR1 22:21 in G8.., PT_SPRITE_TEX_ATTR1 23 in G8..,
        ATTR0_VALID 24 in G8.., ATTR1_VALID 25 in G8..,
    }
    SPI_PS_INPUT_ENA at [0xA1B3 in G7..=G11_5, 0xA197 in G12] = PIXEL_INPUTS + {
        COVERAGE_TO_SHADER_SELECT 17:16 in G12,
    }
    SPI_PS_IN_CONTROL at [0xA1B6 in G7..=G11_5, 0xA190 in G12] = {
        NUM_INTERP 5:0 in G7..=G11_5, PARAM_GEN 6 in G7..=G10 | G11.., OFFCHIP_PARAM_EN 7 in G9..=G11_5,
        LATE_PC_DEALLOC 8 in G9..=G11_5, NUM_PRIM_INTERP 13:9 in G10_3..=G11_5, BC_OPTIMIZE_DISABLE 14,
        PS_W32_EN 15 in G10..,
    }
    SPI_SHADER_COL_FORMAT at [0xA1C5 in G7..=G11_5, 0xA195 in G12] = {
        COL0_EXPORT_FORMAT 3:0, COL1_EXPORT_FORMAT 7:4, COL2_EXPORT_FORMAT 11:8, COL3_EXPORT_FORMAT 15:12,
        COL4_EXPORT_FORMAT 19:16, COL5_EXPORT_FORMAT 23:20, COL6_EXPORT_FORMAT 27:24, COL7_EXPORT_FORMAT 31:28,
    }
    SPI_SHADER_PGM_RSRC1_ES at [0x2CCA in G7..=G8_1] = RSRC1 + {
        VGPR_COMP_CNT 25:24, CU_GROUP_ENABLE 26, CACHE_CTL 29:27, CDBG_USER 30,
    }
    SPI_SHADER_PGM_RSRC1_GS at [0x2C8A] = RSRC1 + {
        CU_GROUP_ENABLE 24, CACHE_CTL 27:25 in G7..=G8_1, MEM_ORDERED 25 in G10..=G11_5, FWD_PROGRESS 26 in G10..,
        WGP_MODE 27 in G10.., CDBG_USER 28 in G7..=G9 | G12, GS_VGPR_COMP_CNT 30:29 in G9.., FP16_OVFL 31 in G9..,
    }
    SPI_SHADER_PGM_RSRC1_HS at [0x2D0A] = RSRC1 + {
        CACHE_CTL 26:24 in G7..=G8_1, MEM_ORDERED 24 in G10..=G11_5, FWD_PROGRESS 25 in G10.., WGP_MODE 26 in G10..,
        CDBG_USER 27 in G7..=G9 | G12, LS_VGPR_COMP_CNT 29:28 in G9.., FP16_OVFL 30 in G9..,
    }
    SPI_SHADER_PGM_RSRC1_LS at [0x2D4A in G7..=G8_1] = RSRC1 + { VGPR_COMP_CNT 25:24, CACHE_CTL 28:26, CDBG_USER 29 }
    SPI_SHADER_PGM_RSRC1_PS at [0x2C0A] = RSRC1 + {
        CU_GROUP_DISABLE 24, CACHE_CTL 27:25 in G7..=G8_1, MEM_ORDERED 25 in G10..=G11_5, FWD_PROGRESS 26 in G10..,
        LOAD_PROVOKING_VTX 27 in G10_3.., CDBG_USER 28 in G7..=G9 | G12, FP16_OVFL 29 in G9..,
    }
    SPI_SHADER_PGM_RSRC1_VS at [0x2C4A in G7..=G10_3] = RSRC1 + {
        VGPR_COMP_CNT 25:24, CU_GROUP_ENABLE 26, CACHE_CTL 29:27 in G7..=G8_1, MEM_ORDERED 27 in G10..=G10_3,
        FWD_PROGRESS 28 in G10..=G10_3, CDBG_USER 30 in G7..=G9, FP16_OVFL 31 in G9..=G10_3,
    }
    SPI_SHADER_PGM_RSRC2_ES at [0x2CCB in G7..=G8_1] = RSRC2 + {
        TRAP_PRESENT 6, OC_LDS_EN 7, EXCP_EN 16:8, LDS_SIZE 28:20,
    }
    SPI_SHADER_PGM_RSRC2_GS at [0x2C8B] = RSRC2 + {
        TRAP_PRESENT 6, EXCP_EN 15:7, ES_VGPR_COMP_CNT 17:16 in G9.., OC_LDS_EN 18 in G9.., LDS_SIZE 26:19 in G9..,
        SKIP_USGPR0 27 in G9, USER_SGPR_MSB 27 in G10.., USER_SGPR_MSB 28 in G9, SHARED_VGPR_CNT 31:28 in G10..,
    }
    SPI_SHADER_PGM_RSRC2_HS at [0x2D0B] = RSRC2 + {
        TRAP_PRESENT 6, OC_LDS_EN 7 in G7..=G8_1 | G10.., EXCP_EN 15:7 in G9, TG_SIZE_EN 8 in G7..=G8_1 | G10..,
        EXCP_EN 17:9 in G7..=G8_1 | G10.., LDS_SIZE 24:16 in G9, LDS_SIZE 26:18 in G10.., SKIP_USGPR0 27 in G9,
        USER_SGPR_MSB 27 in G10.., USER_SGPR_MSB 28 in G9, SHARED_VGPR_CNT 31:28 in G10..,
    }
    SPI_SHADER_PGM_RSRC2_LS at [0x2D4B in G7..=G8_1] = RSRC2 + { TRAP_PRESENT 6, LDS_SIZE 15:7, EXCP_EN 24:16 }
    SPI_SHADER_PGM_RSRC2_PS at [0x2C0B] = RSRC2 + {
        TRAP_PRESENT 6, WAVE_CNT_EN 7, EXTRA_LDS_SIZE 15:8, EXCP_EN 24:16, LOAD_COLLISION_WAVEID 25 in G9..,
        LOAD_INTRAWAVE_COLLISION 26 in G9.., SKIP_USGPR0 27 in G9, USER_SGPR_MSB 27 in G10.., USER_SGPR_MSB 28 in G9,
        SHARED_VGPR_CNT 31:28 in G10..,
    }
    SPI_SHADER_PGM_RSRC2_VS at [0x2C4B in G7..=G10_3] = RSRC2 + {
        TRAP_PRESENT 6, OC_LDS_EN 7, SO_BASE0_EN 8, SO_BASE1_EN 9, SO_BASE2_EN 10, SO_BASE3_EN 11, SO_EN 12,
        EXCP_EN 21:13, PC_BASE_EN 22 in G9..=G10_3, DISPATCH_DRAW_EN 24 in G8..=G10_3, SKIP_USGPR0 27 in G9,
        USER_SGPR_MSB 27 in G10..=G10_3, USER_SGPR_MSB 28 in G9, SHARED_VGPR_CNT 31:28 in G10..=G10_3,
    }
    SPI_SHADER_PGM_RSRC3_ES at [0x2CC7 in G7..=G8_1] = {
        CU_EN 15:0, WAVE_LIMIT 21:16, LOCK_LOW_THRESHOLD 25:22, GROUP_FIFO_DEPTH 31:26 in G8..=G8_1,
    }
    SPI_SHADER_PGM_RSRC3_GS at [0x2C87] = {
        CU_EN 15:0 in G7..=G11_5, CU_EN 31:0 in G12, WAVE_LIMIT 21:16 in G7..=G11_5, LOCK_LOW_THRESHOLD 25:22 in G7..=G11_5,
        GROUP_FIFO_DEPTH 31:26 in G8..=G8_1 | G10..=G11_5, SIMD_DISABLE 29:26 in G9,
    }
    SPI_SHADER_PGM_RSRC3_HS at [0x2D07] = {
        WAVE_LIMIT 5:0 in G7..=G11_5, CU_EN 31:0 in G12, LOCK_LOW_THRESHOLD 9:6 in G7..=G11_5,
        GROUP_FIFO_DEPTH 15:10 in G8..=G8_1 | G10..=G11_5, SIMD_DISABLE 13:10 in G9, CU_EN 31:16 in G9..=G11_5,
    }
    SPI_SHADER_PGM_RSRC3_LS at [0x2D47 in G7..=G8_1] = {
        CU_EN 15:0, WAVE_LIMIT 21:16, LOCK_LOW_THRESHOLD 25:22, GROUP_FIFO_DEPTH 31:26 in G8..=G8_1,
    }
    SPI_SHADER_PGM_RSRC3_PS at [0x2C07 in G7..=G11_5, 0x2C06 in G12] = {
        CU_EN 15:0, WAVE_LIMIT 21:16 in G7..=G11_5, LOCK_LOW_THRESHOLD 25:22 in G7..=G10_3,
        LDS_GROUP_SIZE 23:22 in G11..=G11_5, SIMD_DISABLE 29:26 in G9,
    }
    SPI_SHADER_PGM_RSRC3_VS at [0x2C46 in G7..=G10_3] = {
        CU_EN 15:0, WAVE_LIMIT 21:16, LOCK_LOW_THRESHOLD 25:22, SIMD_DISABLE 29:26 in G9,
    }
    SPI_SHADER_PGM_RSRC4_GS at [0x2C81 in G9..=G11_5, 0x2C88 in G12] = {
        GROUP_FIFO_DEPTH 6:0 in G9, CU_EN 15:0 in G10..=G10_3, CU_EN 0 in G11..=G11_5, WAVE_LIMIT 9:0 in G12,
        RESERVED 13:1 in G11..=G11_5, SPI_SHADER_LATE_ALLOC_GS 13:7 in G9, GLG_EN_OVERRIDE 10 in G12,
        GLG_FORCE_DISABLE 11 in G12, PH_THROTTLE_EN 14 in G11.., SPI_THROTTLE_EN 15 in G11..,
        SPI_SHADER_LATE_ALLOC_GS 22:16 in G10.., INST_PREF_SIZE 28:23 in G11..=G11_5, INST_PREF_SIZE 30:23 in G12,
        TRAP_ON_START 29 in G11..=G11_5, TRAP_ON_END 30 in G11..=G11_5, IMAGE_OP 31 in G11..,
    }
    SPI_SHADER_PGM_RSRC4_HS at [0x2D01 in G9..=G11_5, 0x2D08 in G12] = {
        GROUP_FIFO_DEPTH 6:0 in G9, CU_EN 15:0 in G10..=G11_5, WAVE_LIMIT 9:0 in G12, GLG_EN_OVERRIDE 10 in G12,
        GLG_FORCE_DISABLE 11 in G12, INST_PREF_SIZE 21:16 in G11..=G11_5, INST_PREF_SIZE 23:16 in G12,
        TRAP_ON_START 29 in G11..=G11_5, TRAP_ON_END 30 in G11..=G11_5, IMAGE_OP 31 in G11..,
    }
    SPI_SHADER_PGM_RSRC4_PS at [0x2C01 in G10..=G11_5, 0x2C07 in G12] = {
        CU_EN 15:0 in G10..=G11_5, WAVE_LIMIT 9:0 in G12, LDS_GROUP_SIZE 11:10 in G12,
        INST_PREF_SIZE 21:16 in G11..=G11_5, INST_PREF_SIZE 23:16 in G12, TRAP_ON_START 29 in G11..=G11_5,
        TRAP_ON_END 30 in G11..=G11_5, IMAGE_OP 31 in G11..,
    }
    SPI_SHADER_PGM_RSRC4_VS at [0x2C41 in G10..=G10_3] = { CU_EN 15:0 }
    SPI_SHADER_POS_FORMAT at [0xA1C3 in G7..=G11_5, 0xA193 in G12] = {
        POS0_EXPORT_FORMAT 3:0, POS1_EXPORT_FORMAT 7:4, POS2_EXPORT_FORMAT 11:8, POS3_EXPORT_FORMAT 15:12,
        POS4_EXPORT_FORMAT 19:16 in G10..,
    }
    SPI_SHADER_Z_FORMAT at [0xA1C4 in G7..=G11_5, 0xA194 in G12] = { Z_EXPORT_FORMAT 3:0 }
    SPI_TMPRING_SIZE at [0xA1BA] = SCRATCH_RING + {}
    SPI_VS_OUT_CONFIG at [0xA1B1 in G7..=G11_5] = {
        VS_EXPORT_COUNT 5:1, VS_HALF_PACK 6 in G7..=G10_3, NO_PC_EXPORT 7 in G10..=G11_5,
        PRIM_EXPORT_COUNT 12:8 in G10_3..=G11_5,
    }
    VGT_SHADER_STAGES_EN at [0xA2D5 in G7..=G11_5, 0xA2A6 in G12] = {
        LS_EN 1:0 in G7..=G11_5, HS_EN 2, ES_EN 4:3 in G7..=G11_5, GS_EN 5, VS_EN 7:6 in G7..=G11_5,
        DYNAMIC_HS 8 in G7..=G8_1 | G10..=G11_5, DISPATCH_DRAW_EN 9 in G8..=G10_3, DIS_DEALLOC_ACCUM_0 10 in G8..=G10_3,
        DIS_DEALLOC_ACCUM_1 11 in G8..=G10_3, VS_WAVE_ID_EN 12 in G8..=G11_5, PRIMGEN_EN 13 in G9..=G11_5,
        ORDERED_ID_MODE 14 in G9..=G11_5, MAX_PRIMGRP_IN_WAVE 18:15 in G9..=G11_5, GS_FAST_LAUNCH 20:19 in G9..=G11_5,
        GS_FAST_LAUNCH 19 in G12, HS_W32_EN 21 in G10.., GS_W32_EN 22 in G10.., VS_W32_EN 23 in G10..=G11_5,
        NGG_WAVE_ID_EN 24 in G10.., PRIMGEN_PASSTHRU_EN 25 in G10..=G11_5, PRIMGEN_PASSTHRU_NO_MSG 26 in G10_3..,
    }
};
