//! What a register field is for, and what its value means.

use super::Field;
use super::launch_words::{ACCUM_OFFSET_UNIT, PREFETCH_UNIT, SGPR_UNIT, pixel_lds_unit};
use crate::Target;

impl Field {
    /// What `value` means, as in "24 registers". Without a wave size, the answer covers each that the target has.
    pub fn meaning(&self, value: u32, target: &Target, wave_size: Option<u32>) -> String {
        let one_of = |names: &[&str]| names.get(value as usize).unwrap_or(&"reserved value").to_string();
        match self.name {
            "VGPRS" => vgprs(value, target, wave_size),
            "SGPRS" if target.sgprs_per_simd == 0 => "ignored: every wave gets all its SGPRs".into(),
            "SGPRS" => allocation((value + 1) * SGPR_UNIT, target.sgpr_granule, "register"),
            "FLOAT_MODE" => float_mode(value),
            "USER_SGPR" => count(value, "register"),
            "USER_SGPR_MSB" => format!("adds {} to USER_SGPR", value * 32),
            "SHARED_VGPR_CNT" => count(value * 8, "register"),
            "ACCUM_OFFSET" => format!("AGPRs start at register {}", (value + 1) * ACCUM_OFFSET_UNIT),
            "LDS_SIZE" => allocation(value * Target::LDS_FIELD_UNIT, target.lds_granule, "byte"),
            "EXTRA_LDS_SIZE" => count(value * pixel_lds_unit(target), "byte"),
            "WAVESIZE" => count(value * target.scratch_granule, "byte") + " per wave",
            "WAVES" => count(value, "wave"),
            "INST_PREF_SIZE" => count(value * PREFETCH_UNIT, "byte"),
            "NUM_THREAD_FULL" | "NUM_THREAD_PARTIAL" => count(value, "thread"),
            "NUM_INTERP" | "NUM_PRIM_INTERP" | "PRIM_EXPORT_COUNT" => count(value, "parameter"),
            "VS_EXPORT_COUNT" => count(value + 1, "parameter"),
            "CU_EN" => count(value.count_ones(), "bit") + " set",
            "WAVE_LIMIT" if value == 0 => "no limit".into(),
            "PRIORITY" => one_of(&["lowest", "low", "high", "highest"]),
            "TIDIG_COMP_CNT" => one_of(&["x", "x and y", "x, y and z"]),
            "WGP_MODE" => one_of(&["CU mode", "WGP mode"]),
            "Z_ORDER" => one_of(&["late Z", "early Z, then late Z", "re-Z", "early Z, then re-Z"]),
            "CONSERVATIVE_Z_EXPORT" => one_of(&["any depth", "less than the input", "greater than the input"]),
            "POS_FLOAT_LOCATION" => one_of(&["pixel centre", "centroid", "sample"]),
            "DEFAULT_VAL" => one_of(&["(0, 0, 0, 0)", "(0, 0, 0, 1)", "(1, 1, 1, 0)", "(1, 1, 1, 1)"]),
            "LS_EN" => one_of(&["off", "vertex shader", "compute shader"]),
            "ES_EN" => one_of(&["off", "tessellation evaluation shader", "vertex shader"]),
            "VS_EN" => one_of(&["vertex shader", "tessellation evaluation shader", "copy shader"]),
            "TYPE" => one_of(&["isolines", "triangles", "quads"]),
            "PARTITIONING" => one_of(&["equal", "powers of two", "fractional odd", "fractional even"]),
            "TOPOLOGY" => one_of(&["points", "lines", "clockwise triangles", "counter-clockwise triangles"]),
            "OUTPRIM_TYPE" => one_of(&["points", "line strips", "triangle strips"]),
            "ONCHIP" => {
                one_of(&["both rings in memory", "the ES-GS ring in LDS", "reserved value", "both rings in LDS"])
            }
            "CUT_MODE" => format!("at most {} vertices", 1024 >> value),
            "ITEMSIZE" | "STRIDE" => count(value, "dword"),
            "EXCP_EN" => exceptions(value, EXCEPTIONS),
            "EXCP_EN_MSB" => exceptions(value, &EXCEPTIONS[7..]),
            name if name.ends_with("VGPR_COMP_CNT") => count(value + 1, "input register"),
            name if name.ends_with("_W32_EN") => one_of(&["wave64", "wave32"]),
            name if name.ends_with("_EXPORT_FORMAT") && name.starts_with("POS") => {
                one_of(&["not exported", "1 component", "2 components", "4 compressed components", "4 components"])
            }
            name if name.ends_with("_EXPORT_FORMAT") => one_of(EXPORT_FORMATS),
            name if name.starts_with("OUTPUT") && name.ends_with("_ENABLE") => channels(value),
            _ if self.high == self.low => one_of(&["off", "on"]),
            _ => value.to_string(),
        }
    }

    /// What the field is for. Fields that AMD names without documenting have no description.
    pub fn description(&self) -> Option<&'static str> {
        let matches = |pattern: &str| match pattern.split_once('*') {
            Some((start, end)) => self.name.starts_with(start) && self.name.ends_with(end),
            None => self.name == pattern,
        };
        DESCRIPTIONS.iter().find(|(pattern, _)| matches(pattern)).map(|&(_, description)| description)
    }
}

fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn allocation(asked: u32, granule: u32, noun: &str) -> String {
    match asked.next_multiple_of(granule) {
        allocated if allocated == asked => count(asked, noun),
        allocated => format!("{} ({allocated} allocated)", count(asked, noun)),
    }
}

fn vgprs(value: u32, target: &Target, wave_size: Option<u32>) -> String {
    let at = |size| allocation((value + 1) * target.vgpr_encoding_granule(size), target.vgpr_granule(size), "register");
    match (wave_size, target.wave_sizes()) {
        (Some(size), _) | (None, &[size]) => at(size),
        (None, _) => format!("{} in wave32, {} in wave64", at(32), at(64)),
    }
}

fn float_mode(value: u32) -> String {
    const ROUNDING: [&str; 4] = ["to nearest even", "up", "down", "toward zero"];
    const DENORMALS: [&str; 4] =
        ["flush denormals", "flush denormal results", "flush denormal inputs", "keep denormals"];
    let mode = |shift: u32| {
        format!("round {}, {}", ROUNDING[(value >> shift & 3) as usize], DENORMALS[(value >> (shift + 4) & 3) as usize])
    };
    format!("f32: {}; f16 and f64: {}", mode(0), mode(2))
}

fn channels(mask: u32) -> String {
    let letters = (0..).zip("RGBA".chars()).filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, letter)| letter);
    if mask == 0 { "not exported".into() } else { letters.collect() }
}

fn exceptions(value: u32, names: &[&str]) -> String {
    let enabled: Vec<_> = (0..).zip(names).filter(|(bit, _)| value >> bit & 1 != 0).map(|(_, &name)| name).collect();
    if enabled.is_empty() { "none".into() } else { enabled.join(", ") }
}

const EXCEPTIONS: &[&str] = &[
    "invalid operation",
    "denormal input",
    "division by zero",
    "overflow",
    "underflow",
    "inexact",
    "integer division by zero",
    "address watch",
    "memory violation",
];

const EXPORT_FORMATS: &[&str] = &[
    "not exported",
    "32-bit R",
    "32-bit RG",
    "32-bit RA",
    "16-bit float RGBA",
    "16-bit unorm RGBA",
    "16-bit snorm RGBA",
    "16-bit unsigned RGBA",
    "16-bit signed RGBA",
    "32-bit RGBA",
];

/// The first pattern that matches counts; `*` stands for any text.
const DESCRIPTIONS: &[(&str, &str)] = &[
    ("VGPRS", "Vector registers per wave, in blocks, less one"),
    ("SGPRS", "Scalar registers per wave, VCC and the like included, in blocks of 8, less one"),
    ("NUM_PATCHES", "The most patches in a group"),
    ("HS_NUM_*_CP", "The control points of a patch"),
    ("TYPE", "The shape that the tessellator divides"),
    ("PARTITIONING", "How a tessellation level becomes a number of segments"),
    ("TOPOLOGY", "The primitives that the tessellator makes"),
    ("MAX_VERT_OUT", "The most vertices that one geometry shader invocation emits"),
    ("CNT", "How often the geometry shader runs for each primitive"),
    ("OUTPRIM_TYPE", "The primitives that the geometry shader emits"),
    ("ONCHIP", "Where the geometry shader's rings are"),
    ("ITEMSIZE", "The size of one item in the ring"),
    ("*_PER_SUBGRP", "The limit for one group of waves"),
    ("PRIORITY", "The scheduling priority at which a wave starts"),
    ("FLOAT_MODE", "The rounding and denormal modes at the start"),
    ("PRIV", "Waves start in the trap handler's privileged mode"),
    ("DX10_CLAMP", "The clamp modifier turns NaN into 0"),
    ("WG_RR_EN", "A SIMD takes turns among waves of different workgroups"),
    ("DEBUG_MODE", "Waves start in single-step mode"),
    ("IEEE_MODE", "Signalling NaNs are quieted as IEEE 754-2008 asks, and output modifiers are ignored"),
    ("DISABLE_PERF", "Performance counters ignore these waves"),
    ("BULKY", "Only one such workgroup runs on a compute unit at a time"),
    ("CDBG_USER", "A debugger's flag, passed on to the wave"),
    ("FP16_OVFL", "A 16-bit float that overflows becomes the largest finite value, not infinity"),
    ("WGP_MODE", "Whether a workgroup may spread over both compute units of a pair"),
    ("MEM_ORDERED", "Loads and samples report completion in the order of their issue"),
    ("FWD_PROGRESS", "Waves are scheduled so that each makes progress, not oldest first"),
    ("SCRATCH_EN", "Each wave gets private memory, for spills and indexed arrays"),
    ("USER_SGPR", "SGPRs that the driver fills before a wave starts"),
    ("USER_SGPR_MSB", "The sixth bit of USER_SGPR"),
    ("TRAP_PRESENT", "A trap handler is installed"),
    ("TRAP_ON_START", "Enter the trap handler before the first instruction"),
    ("TRAP_ON_END", "Enter the trap handler after the last instruction"),
    ("DYNAMIC_VGPR", "Waves allocate their VGPRs as they run"),
    ("TGID_*_EN", "The workgroup's id along this axis arrives in a scalar register"),
    ("TG_SIZE_EN", "An SGPR arrives with the workgroup's wave count and the wave's index"),
    ("TIDIG_COMP_CNT", "Which components of the local invocation id arrive in VGPRs"),
    ("*VGPR_COMP_CNT", "How many of the stage's input VGPRs are loaded, less one"),
    ("EXCP_EN*", "The exceptions that trap"),
    ("LDS_SIZE", "Shared memory per workgroup, in blocks of 512 bytes"),
    ("EXTRA_LDS_SIZE", "LDS per wave beyond what the interpolated inputs take"),
    ("SHARED_VGPR_CNT", "VGPRs that the two halves of a wave64 share, in blocks of 8"),
    ("ACCUM_OFFSET", "Where the AGPRs start in the unified register file, in blocks of 4, less one"),
    ("TG_SPLIT", "The waves of a workgroup may run on different compute units"),
    ("INST_PREF_SIZE", "Code that is fetched before a wave starts, in lines of 128 bytes"),
    ("IMAGE_OP", "The program has image instructions"),
    ("NUM_THREAD_FULL", "The workgroup's size along this axis"),
    ("NUM_THREAD_PARTIAL", "The size of a last, partial workgroup along this axis"),
    ("WAVES", "How many waves can hold scratch at once; the driver chooses"),
    ("WAVESIZE", "Scratch memory per wave"),
    ("CU_EN", "A mask of the compute units that may run this stage"),
    ("WAVE_LIMIT", "A cap on this stage's waves in flight"),
    ("SIMD_DISABLE", "A mask of the SIMDs that may not run this stage"),
    ("SPI_SHADER_LATE_ALLOC_GS", "Waves that may start before their export space is allocated"),
    ("OC_LDS_EN", "An SGPR arrives with the offset into the off-chip tessellation buffer"),
    ("SO_EN", "SGPRs arrive with the state of transform feedback"),
    ("SO_BASE*_EN", "An SGPR arrives with the offset into this transform feedback buffer"),
    ("LOAD_COLLISION_WAVEID", "An SGPR arrives with the wave ids that ordered pixel shading needs"),
    ("LOAD_PROVOKING_VTX", "An SGPR arrives that names each primitive's provoking vertex"),
    ("PERSP_PULL_MODEL_ENA", "Three VGPRs with I/W, J/W and 1/W, to interpolate anywhere"),
    ("PERSP_*_ENA", "Two VGPRs with perspective-correct barycentrics at this location"),
    ("LINEAR_*_ENA", "Two VGPRs with screen-space barycentrics at this location"),
    ("LINE_STIPPLE_TEX_ENA", "A VGPR with the line stipple coordinate"),
    ("POS_*_FLOAT_ENA", "A VGPR with this component of the fragment's position"),
    ("FRONT_FACE_ENA", "A VGPR that tells front faces from back faces"),
    ("ANCILLARY_ENA", "A VGPR with the sample index, layer and shading rate"),
    ("SAMPLE_COVERAGE_ENA", "A VGPR with the mask of covered samples"),
    ("POS_FIXED_PT_ENA", "A VGPR with the pixel's x and y as 16-bit integers"),
    ("POS_FLOAT_LOCATION", "Where in the pixel the fragment's position is taken"),
    ("NUM_INTERP", "Parameters that the pixel shader reads"),
    ("NUM_PRIM_INTERP", "Per-primitive parameters that the pixel shader reads"),
    ("BC_OPTIMIZE_DISABLE", "Centroid barycentrics are computed even where they equal the centre's"),
    ("FLAT_SHADE", "The parameter is not interpolated"),
    ("DEFAULT_VAL", "The parameter's value when no earlier stage writes it"),
    ("*_W32_EN", "The stage's wave size"),
    ("COL*_EXPORT_FORMAT", "How the shader makes this colour export; targets with no channels are skipped"),
    ("POS*_EXPORT_FORMAT", "How the shader exports this position vector"),
    ("Z_EXPORT_FORMAT", "How the shader exports depth, stencil and the sample mask"),
    ("OUTPUT*_ENABLE", "The channels that the shader exports for this colour target"),
    ("EXEC_ON_HIER_FAIL", "The shader runs even for tiles that the coarse depth test rejects"),
    ("EXEC_ON_NOOP", "The shader runs even if no attachment can change"),
    ("ALPHA_TO_MASK_DISABLE", "Alpha does not become coverage"),
    ("Z_EXPORT_ENABLE", "The shader writes depth"),
    ("MASK_EXPORT_ENABLE", "The shader writes the sample mask"),
    ("KILL_ENABLE", "The shader may discard"),
    ("Z_ORDER", "When the depth test runs, relative to the shader"),
    ("DEPTH_BEFORE_SHADER", "Early fragment tests are forced"),
    ("CONSERVATIVE_Z_EXPORT", "What the shader promises about the depth that it writes"),
    ("VS_EXPORT_COUNT", "Parameters that the stage exports, less one"),
    ("PRIM_EXPORT_COUNT", "Per-primitive parameters that the stage exports"),
    ("CLIP_DIST_ENA_*", "Primitives are clipped where this distance is negative"),
    ("CULL_DIST_ENA_*", "A primitive is dropped if this distance is negative at all its vertices"),
    ("USE_VTX_*", "The value comes from the export after the position"),
    ("VS_OUT_MISC_VEC_ENA", "An export with the point size, layer and viewport follows the position"),
    ("VS_OUT_CCDIST*", "Four of the clip and cull distances are exported"),
    ("NO_PC_EXPORT", "The stage exports no parameters"),
    ("LS_EN", "What runs as the LS stage"),
    ("HS_EN", "The HS stage runs"),
    ("ES_EN", "What runs as the ES stage"),
    ("GS_EN", "A geometry shader runs"),
    ("VS_EN", "What runs as the VS stage"),
    ("PRIMGEN_EN", "Vertices and primitives come from an NGG primitive shader"),
    ("PRIMGEN_PASSTHRU_EN", "The primitive shader passes its primitives on unchanged"),
    ("PRIMGEN_PASSTHRU_NO_MSG", "A pass-through primitive shader need not ask for export space"),
];

#[cfg(test)]
mod tests {
    use crate::Target;
    use crate::register::Register;

    fn meaning(target: &str, register: &str, field: &str, value: u32, wave_size: Option<u32>) -> String {
        let target = Target::find(target).unwrap();
        Register::find(register).unwrap().field(target, field).unwrap().meaning(value, target, wave_size)
    }

    #[test]
    fn vgprs_depend_on_target_and_wave_size() {
        let vgprs = |target, wave_size| meaning(target, "COMPUTE_PGM_RSRC1", "VGPRS", 5, wave_size);
        assert_eq!(vgprs("gfx900", None), "24 registers");
        assert_eq!(vgprs("gfx90a", None), "48 registers");
        assert_eq!(vgprs("gfx1030", Some(64)), "24 registers");
        assert_eq!(vgprs("gfx1030", None), "48 registers in wave32, 24 registers in wave64");
    }

    #[test]
    fn sizes_show_what_the_hardware_rounds_them_to() {
        assert_eq!(meaning("gfx1100", "COMPUTE_PGM_RSRC1", "VGPRS", 0, Some(32)), "8 registers (24 allocated)");
        assert_eq!(meaning("gfx1030", "COMPUTE_PGM_RSRC2", "LDS_SIZE", 1, None), "512 bytes (1024 allocated)");
        assert_eq!(meaning("gfx1100", "SPI_SHADER_PGM_RSRC2_PS", "EXTRA_LDS_SIZE", 1, None), "1024 bytes");
    }

    #[test]
    fn float_mode_is_spelt_out() {
        assert_eq!(
            meaning("gfx900", "COMPUTE_PGM_RSRC1", "FLOAT_MODE", 0xC3, None),
            "f32: round toward zero, flush denormals; f16 and f64: round to nearest even, keep denormals"
        );
    }

    #[test]
    fn the_largest_value_of_every_field_has_a_meaning() {
        for target in Target::all() {
            for field in Register::all().iter().flat_map(|register| register.fields(target)) {
                assert!(!field.meaning(field.max(), target, None).is_empty(), "{}", field.name);
            }
        }
    }
}
