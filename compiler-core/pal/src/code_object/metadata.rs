//! What a file states about one function. The keys are those of HSA's and PAL's metadata and LLVM's directives.

use wavescope_isa::Target;
use wavescope_isa::launch::{HardwareStage, Usage};
use wavescope_isa::program::RegisterWord;
use wavescope_isa::register::Register;
use wavescope_source::Stage;

use super::entry_symbol;

#[derive(Clone, Default)]
pub struct Metadata {
    pub stage: Option<HardwareStage>,
    /// The shaders that it runs.
    pub shaders: Vec<Stage>,
    pub wave_size: Option<u32>,
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    /// With VCC and the other extra ones.
    pub total_sgprs: Option<u32>,
    pub reserves_vcc: bool,
    pub reserves_flat_scratch: bool,
    pub reserves_xnack_mask: bool,
    pub lds_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub threads: Option<u32>,
    pub spilled_sgprs: Option<u32>,
    pub spilled_vgprs: Option<u32>,
    /// Register words by dword offset, perhaps those of a whole pipeline.
    pub words: Vec<(u32, u32)>,
    /// Values for fields of the PGM_RSRC registers, where the file names settings instead of giving words.
    pub fields: Vec<(&'static str, u32)>,
}

/// Settings that are register fields, by the name of the field.
const FIELD_KEYS: &[(&str, &[&str])] = &[
    ("FLOAT_MODE", &["float_mode"]),
    ("DX10_CLAMP", &["dx10_clamp"]),
    ("DEBUG_MODE", &["debug_mode"]),
    ("IEEE_MODE", &["ieee_mode"]),
    ("WG_RR_EN", &["round_robin_scheduling"]),
    ("FP16_OVFL", &["fp16_overflow"]),
    ("WGP_MODE", &["wgp_mode", "workgroup_processor_mode"]),
    ("MEM_ORDERED", &["mem_ordered", "memory_ordered"]),
    ("FWD_PROGRESS", &["forward_progress"]),
    ("SCRATCH_EN", &["scratch_en", "enable_private_segment", "system_sgpr_private_segment_wavefront_offset"]),
    ("USER_SGPR", &["user_sgprs", "user_sgpr_count"]),
    ("TRAP_PRESENT", &["trap_present"]),
    ("TGID_X_EN", &["tgid_x_en", "system_sgpr_workgroup_id_x"]),
    ("TGID_Y_EN", &["tgid_y_en", "system_sgpr_workgroup_id_y"]),
    ("TGID_Z_EN", &["tgid_z_en", "system_sgpr_workgroup_id_z"]),
    ("TG_SIZE_EN", &["tg_size_en", "system_sgpr_workgroup_info"]),
    ("TIDIG_COMP_CNT", &["tidig_comp_cnt", "system_vgpr_workitem_id"]),
    ("EXCP_EN", &["excp_en"]),
    ("SHARED_VGPR_CNT", &["shared_vgpr_cnt", "shared_vgpr_count"]),
    ("INST_PREF_SIZE", &["inst_pref_size"]),
    ("TG_SPLIT", &["tg_split"]),
];

/// The parts of FLOAT_MODE, two bits each from the lowest.
const FLOAT_MODE_KEYS: [&str; 4] =
    ["float_round_mode_32", "float_round_mode_16_64", "float_denorm_mode_32", "float_denorm_mode_16_64"];

impl Metadata {
    /// PAL's entry points are named as in `_amdgpu_ps_main`.
    pub fn for_symbol(name: &str) -> Self {
        let stage = HardwareStage::ALL.into_iter().find(|&stage| entry_symbol(stage) == name);
        Metadata { stage, ..Metadata::default() }
    }

    /// What holds for an HSA kernel until a directive says otherwise. Its LDS size is no part of its register words.
    pub fn for_kernel() -> Self {
        let fields = vec![
            ("LDS_SIZE", 0),
            ("IEEE_MODE", 1),
            ("TGID_X_EN", 1),
            ("WGP_MODE", 1),
            ("FWD_PROGRESS", 1),
            ("INST_PREF_SIZE", 0),
        ];
        Metadata {
            stage: Some(HardwareStage::Cs),
            reserves_vcc: true,
            reserves_flat_scratch: true,
            fields,
            ..Metadata::default()
        }
    }

    /// Takes a setting, named without its leading dot or `amdhsa_`. Keys that we have no use for are ignored.
    pub fn set(&mut self, key: &str, value: u32) {
        match key {
            "wavefront_size" => self.wave_size = Some(value),
            "wavefront_size32" => self.wave_size = Some(if value == 0 { 64 } else { 32 }),
            "vgpr_count" | "next_free_vgpr" => self.vgprs = Some(value),
            "next_free_sgpr" => self.sgprs = Some(value),
            "reserve_vcc" => self.reserves_vcc = value != 0,
            "reserve_flat_scratch" => self.reserves_flat_scratch = value != 0,
            "reserve_xnack_mask" => self.reserves_xnack_mask = value != 0,
            "accum_offset" => self.set_field("ACCUM_OFFSET", (value / 4).saturating_sub(1)),
            "lds_size" | "group_segment_fixed_size" => self.lds_bytes = Some(value),
            "scratch_memory_size" | "private_segment_fixed_size" => self.scratch_bytes = Some(value),
            "max_flat_workgroup_size" => self.threads = Some(value),
            "sgpr_spill_count" => self.spilled_sgprs = Some(value),
            "vgpr_spill_count" => self.spilled_vgprs = Some(value),
            _ => {
                if let Some(part) = FLOAT_MODE_KEYS.iter().position(|&known| known == key) {
                    let others = self.field("FLOAT_MODE").unwrap_or(0xC0) & !(3 << (2 * part));
                    self.set_field("FLOAT_MODE", others | (value & 3) << (2 * part));
                } else if let Some(&(field, _)) = FIELD_KEYS.iter().find(|(_, keys)| keys.contains(&key)) {
                    self.set_field(field, value);
                }
            }
        }
    }

    fn field(&self, name: &str) -> Option<u32> {
        self.fields.iter().find(|(field, _)| *field == name).map(|&(_, value)| value)
    }

    fn set_field(&mut self, name: &'static str, value: u32) {
        self.fields.retain(|(field, _)| *field != name);
        self.fields.push((name, value));
    }

    /// Takes the register words that we know, and the workgroup and wave sizes that they give.
    pub fn set_words(&mut self, words: &[(u32, u32)], target: &Target) {
        self.words = words.to_vec();
        let field = |register: &str, field: &str| {
            let register = Register::find(register)?;
            Some(register.field(target, field)?.read(word_at(words, register.offset(target)?)?))
        };
        let threads = ["X", "Y", "Z"].map(|axis| field(&format!("COMPUTE_NUM_THREAD_{axis}"), "NUM_THREAD_FULL"));
        let wave32 = match self.stage {
            Some(HardwareStage::Cs) => {
                self.threads = threads.into_iter().try_fold(1u32, |all, size| all.checked_mul(size?)).or(self.threads);
                word_at(words, COMPUTE_DISPATCH_INITIATOR).map(|word| word >> CS_W32_EN & 1)
            }
            Some(HardwareStage::Ps) => field("SPI_PS_IN_CONTROL", "PS_W32_EN"),
            Some(stage) => field("VGT_SHADER_STAGES_EN", &format!("{}_W32_EN", stage.name().to_uppercase())),
            None => None,
        };
        self.wave_size = self.wave_size.or(wave32.map(|flag| 64 >> flag));
    }

    /// The stated words that belong to this hardware stage.
    pub fn registers_of(&self, stage: HardwareStage, target: &Target, wave_size: u32) -> Vec<RegisterWord> {
        let stated = |register: &Register| word_at(&self.words, register.offset(target)?);
        let has = |stage: HardwareStage| Register::find(stage.rsrc1()).and_then(stated).is_some();
        let is_last = stage == HardwareStage::Vs || stage == HardwareStage::Gs && !has(HardwareStage::Vs);
        let belongs = |name: &str| match LAST_STAGE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            true => is_last,
            false => sets_up(name, stage),
        };
        let word = |register: &'static Register| match register.name {
            "SPI_TMPRING_SIZE" => self.scratch_word(register, stated(register)?, target, wave_size),
            name => stated(register).filter(|_| belongs(name)),
        };
        Register::all().iter().filter_map(|it| Some(RegisterWord { name: it.name, value: word(it)? })).collect()
    }

    /// The graphics stages share one word, which is for the one with the most scratch. This is it for our own.
    fn scratch_word(&self, register: &Register, shared: u32, target: &Target, wave_size: u32) -> Option<u32> {
        let usage = Usage { scratch_bytes: self.scratch_bytes.filter(|&bytes| bytes > 0)?, ..Usage::default() };
        register.field(target, "WAVESIZE")?.write(shared, usage.scratch_blocks(target, wave_size))
    }
}

/// The registers of whichever stage comes last before the rasteriser.
const LAST_STAGE_PREFIXES: [&str; 7] =
    ["SPI_VS_", "SPI_SHADER_GS_OUT", "SPI_SHADER_POS", "PA_", "VGT_SHADER_STAGES", "VGT_PRIMITIVEID", "VGT_STRMOUT"];
const COMPUTE_DISPATCH_INITIATOR: u32 = 0x2E00;
const CS_W32_EN: u32 = 15;

/// Whether a register's name says that it is this stage's.
fn sets_up(name: &str, stage: HardwareStage) -> bool {
    let prefixes: &[&str] = match stage {
        HardwareStage::Cs => &["COMPUTE_"],
        HardwareStage::Ps => &["SPI_PS_", "SPI_BARYC", "SPI_SHADER_COL", "SPI_SHADER_Z", "DB_", "CB_"],
        HardwareStage::Hs => &["VGT_LS_HS", "VGT_TF_"],
        HardwareStage::Gs => &["VGT_GS", "VGT_ESGS", "GE_"],
        _ => &[],
    };
    let has_suffix = name.rsplit('_').next().is_some_and(|suffix| suffix.eq_ignore_ascii_case(stage.name()));
    // This one is the first of a row that links two stages.
    name != "SPI_PS_INPUT_CNTL_0" && (has_suffix || prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

fn word_at(words: &[(u32, u32)], offset: u32) -> Option<u32> {
    words.iter().find(|word| word.0 == offset).map(|word| word.1)
}

/// Keeps the last word for each register that [`Metadata::set_words`] can use, so that the list is short.
pub fn known_words(words: impl Iterator<Item = (u32, u32)>, target: &Target) -> Vec<(u32, u32)> {
    let offsets = Register::all().iter().filter_map(|register| register.offset(target));
    let all: std::collections::BTreeMap<_, _> = words.collect();
    offsets.chain([COMPUTE_DISPATCH_INITIATOR]).filter_map(|offset| Some((offset, *all.get(&offset)?))).collect()
}
