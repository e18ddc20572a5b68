//! The GPUs that we know: what each can do, which faults it has, and how large its register files are.
//!
//! Passes ask for a [`Features`] flag. Only tables whose columns are generations look at [`Generation`].

mod chips;
mod features;

pub use features::Features;

/// A version of the instruction set, oldest first. The CDNA chips are `Gfx9` with extra features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx7,
    Gfx8,
    Gfx9,
    /// gfx10.1.
    Gfx10,
    Gfx10_3,
    Gfx11,
    Gfx11_5,
    Gfx12,
}

impl Generation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx7 => "gfx7",
            Self::Gfx8 => "gfx8",
            Self::Gfx9 => "gfx9",
            Self::Gfx10 => "gfx10.1",
            Self::Gfx10_3 => "gfx10.3",
            Self::Gfx11 => "gfx11",
            Self::Gfx11_5 => "gfx11.5",
            Self::Gfx12 => "gfx12",
        }
    }
}

/// Chips that run the same code with the same resources.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    /// LLVM's processor name, such as `gfx1030`.
    pub name: &'static str,
    /// The architecture's marketing name, such as `RDNA 2`.
    pub architecture: &'static str,
    pub generation: Generation,
    pub features: Features,
    /// The MACH field of an ELF header's flags.
    pub elf_machine: u8,
    pub asics: &'static [&'static str],
    /// Some products built on these chips.
    pub products: &'static [&'static str],
    pub max_waves_per_simd: u32,
    pub simds_per_cu: u32,
    /// Zero where SGPRs never limit the number of waves.
    pub sgprs_per_simd: u32,
    /// How many of `s0` and up a wave can name, without VCC and the other extra ones.
    pub addressable_sgprs: u32,
    pub sgpr_granule: u32,
    pub lds_granule: u32,
    /// Bytes per wave in which scratch is allocated.
    pub scratch_granule: u32,
    wave64_vgprs_per_simd: u32,
    wave64_vgpr_granule: u32,
}

impl Target {
    /// How many VGPRs one wave can name.
    pub const ADDRESSABLE_VGPRS: u32 = 256;
    /// The LDS of one compute unit, which is also the most that a workgroup can have.
    pub const LDS_BYTES_PER_CU: u32 = wavescope_source::limits::SHARED_BYTES;
    /// The bytes in which the LDS_SIZE fields count.
    pub const LDS_FIELD_UNIT: u32 = 512;
    pub const MAX_WORKGROUP_THREADS: u32 = wavescope_source::limits::WORKGROUP_INVOCATIONS;

    /// Every target, oldest first.
    pub fn all() -> &'static [Target] {
        chips::CHIPS
    }

    /// Finds a target by gfxip (`10.3.0`), LLVM name (`gfx1030`) or ASIC name (`navi21`), ignoring case and spaces.
    pub fn find(name: &str) -> Option<&'static Target> {
        if name.contains('.') || name.parse::<u8>().is_ok() {
            let gfxip = parse_gfxip(name)?;
            return Self::all().iter().find(|target| target.gfxip() == gfxip);
        }
        Self::all().iter().find(|target| target.names().any(|known| letters(known).eq(letters(name))))
    }

    /// The LLVM name, then the ASIC names.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.asics.iter().copied())
    }

    /// The first name by which [`Target::find`] gives this target. Fiji shares its LLVM name with Polaris.
    pub fn unique_name(&self) -> &'static str {
        self.names().find(|name| Self::find(name) == Some(self)).unwrap_or(self.name)
    }

    /// Major, minor and stepping. The LLVM name spells them out, the last two as one hexadecimal digit each.
    pub fn gfxip(&self) -> [u32; 3] {
        let packed = u32::from_str_radix(&self.name["gfx".len()..], 16).expect("LLVM names are hexadecimal");
        [(packed >> 12) * 10 + (packed >> 8 & 15), packed >> 4 & 15, packed & 15]
    }

    /// Whether the target has all of these features.
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub fn wave_sizes(&self) -> &'static [u32] {
        if self.has(Features::WAVE32) { &[32, 64] } else { &[64] }
    }

    pub fn vgprs_per_simd(&self, wave_size: u32) -> u32 {
        self.wave64_vgprs_per_simd * 64 / wave_size
    }

    /// The unit in which a wave's VGPRs are allocated.
    pub fn vgpr_granule(&self, wave_size: u32) -> u32 {
        self.wave64_vgpr_granule * 64 / wave_size
    }

    /// The unit of the VGPRS field, which from gfx10.3 on is finer than the allocation.
    pub fn vgpr_encoding_granule(&self, wave_size: u32) -> u32 {
        if wave_size == 32 || self.has(Features::UNIFIED_VGPR_FILE) { 8 } else { 4 }
    }
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// Reads `major.minor[.stepping]`. amdllpc's default, 8.0.0, has no LLVM processor; Iceland, its chip, is gfx802.
fn parse_gfxip(text: &str) -> Option<[u32; 3]> {
    let parts: Vec<u32> =
        text.trim_start_matches("gfx").split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    match parts[..] {
        [8] | [8, 0] | [8, 0, 0] => Some([8, 0, 2]),
        [major] => Some([major, 0, 0]),
        [major, minor] => Some([major, minor, 0]),
        [major, minor, stepping] => Some([major, minor, stepping]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_targets_by_any_name() {
        for (query, name) in [
            ("gfx1030", "gfx1030"),
            ("10.3.0", "gfx1030"),
            ("10.3", "gfx1030"),
            ("NAVI21", "gfx1030"),
            ("8.0.0", "gfx802"),
            ("9.0.10", "gfx90a"),
            ("9.4.2", "gfx942"),
            ("strix_halo", "gfx1151"),
            ("Navi10_A0", "gfx1010"),
            ("hawaii", "gfx702"),
        ] {
            assert_eq!(Target::find(query).map(|target| target.name), Some(name), "{query}");
        }
        for query in ["", "gfx", "10.3.9", "10.", "1.2.3.4", "navi2"] {
            assert_eq!(Target::find(query), None, "{query}");
        }
    }

    #[test]
    fn every_asic_name_leads_to_its_own_row() {
        for target in Target::all() {
            for name in target.asics.iter().chain([&target.unique_name()]) {
                assert_eq!(Target::find(name), Some(target), "{name}");
            }
        }
    }
}
