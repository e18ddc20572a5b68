//! The targets as users see them: look-up with suggestions, search, and a card of facts for each.

use serde::Serialize;
use wavescope_isa::{Features, Target};
use wavescope_source::Diagnostic;

use crate::suggest::{did_you_mean, offer};

/// amdllpc's default, gfxip 8.0.0.
pub fn default_target() -> &'static Target {
    Target::find("gfx802").expect("the table has gfx802")
}

/// Finds a target by gfxip, LLVM name or ASIC name. The error offers the nearest names.
pub fn find_target(name: &str) -> Result<&'static Target, Diagnostic> {
    Target::find(name).ok_or_else(|| Diagnostic::error(format!("unknown target `{name}`{}", suggestions(name))))
}

fn suggestions(name: &str) -> String {
    let devices = devices();
    let containing: Vec<_> = devices.iter().filter(|device| device.matches(name)).map(|device| device.id).collect();
    if !containing.is_empty() {
        offer(containing)
    } else if name.contains('.') {
        did_you_mean(name, devices.iter().map(|device| device.gfxip.as_str()))
    } else {
        did_you_mean(name, Target::all().iter().flat_map(Target::names))
    }
}

/// Every target, oldest first.
pub fn devices() -> Vec<Device> {
    Target::all().iter().map(Device::new).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Device {
    /// The name that selects this device and no other.
    pub id: &'static str,
    /// LLVM's name.
    pub name: &'static str,
    pub gfxip: String,
    pub generation: &'static str,
    pub architecture: &'static str,
    pub asics: &'static [&'static str],
    pub products: &'static [&'static str],
    pub graphics: bool,
    pub wgp: bool,
    pub xnack: bool,
    pub agprs: bool,
    pub wave_sizes: &'static [u32],
    pub max_waves_per_simd: u32,
    pub simds_per_cu: u32,
    /// One entry per wave size.
    pub vgprs_per_simd: Vec<u32>,
    /// One entry per wave size.
    pub vgpr_granule: Vec<u32>,
    /// Absent where SGPRs never limit occupancy.
    pub sgprs_per_simd: Option<u32>,
    pub sgpr_granule: Option<u32>,
    pub addressable_sgprs: u32,
    pub lds_bytes_per_cu: u32,
    pub lds_granule: u32,
    pub scratch_granule: u32,
}

impl Device {
    pub fn new(target: &'static Target) -> Self {
        let wave_sizes = target.wave_sizes();
        let shares_sgprs = target.sgprs_per_simd > 0;
        Device {
            id: target.unique_name(),
            name: target.name,
            gfxip: target.gfxip().map(|part| part.to_string()).join("."),
            generation: target.generation.name(),
            architecture: target.architecture,
            asics: target.asics,
            products: target.products,
            graphics: target.has(Features::GRAPHICS),
            wgp: target.has(Features::WGP),
            xnack: target.has(Features::XNACK),
            agprs: target.has(Features::AGPRS),
            wave_sizes,
            max_waves_per_simd: target.max_waves_per_simd,
            simds_per_cu: target.simds_per_cu,
            vgprs_per_simd: wave_sizes.iter().map(|&size| target.vgprs_per_simd(size)).collect(),
            vgpr_granule: wave_sizes.iter().map(|&size| target.vgpr_granule(size)).collect(),
            sgprs_per_simd: shares_sgprs.then_some(target.sgprs_per_simd),
            sgpr_granule: shares_sgprs.then_some(target.sgpr_granule),
            addressable_sgprs: target.addressable_sgprs,
            lds_bytes_per_cu: Target::LDS_BYTES_PER_CU,
            lds_granule: target.lds_granule,
            scratch_granule: target.scratch_granule,
        }
    }

    /// Whether one of the device's names or products contains `query`, ignoring case and spaces.
    pub fn matches(&self, query: &str) -> bool {
        let plain = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let query = plain(query);
        let names = [self.name, &self.gfxip, self.architecture];
        names.iter().chain(self.asics).chain(self.products).any(|name| plain(name).contains(&query))
    }

    /// The device card, as labels and values.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let sgprs = match self.sgprs_per_simd.zip(self.sgpr_granule) {
            Some((file, granule)) => format!("{file}, in granules of {granule}"),
            None => "enough for every wave".into(),
        };
        let lds_per_wgp =
            if self.wgp { format!(", {} KiB per WGP", self.lds_bytes_per_cu / 512) } else { String::new() };
        vec![
            ("Architecture", format!("{} (gfxip {})", self.architecture, self.gfxip)),
            ("Stages", if self.graphics { "graphics and compute" } else { "compute only" }.into()),
            ("Wave size", slashed(self.wave_sizes)),
            ("Waves per SIMD", self.max_waves_per_simd.to_string()),
            ("SIMDs per CU", self.simds_per_cu.to_string()),
            (
                "VGPRs per SIMD",
                format!("{}, in granules of {}", slashed(&self.vgprs_per_simd), slashed(&self.vgpr_granule)),
            ),
            ("SGPRs per SIMD", sgprs),
            ("SGPRs per wave", self.addressable_sgprs.to_string()),
            ("LDS", format!("{} KiB per CU{lds_per_wgp}", self.lds_bytes_per_cu / 1024)),
            ("LDS granule", format!("{} bytes", self.lds_granule)),
            ("Scratch granule", format!("{} bytes per wave", self.scratch_granule)),
        ]
    }
}

/// A figure for each wave size, as in `1024/512`.
pub fn slashed(values: &[u32]) -> String {
    values.iter().map(u32::to_string).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_finds_products() {
        let found = |query| devices().iter().filter(|device| device.matches(query)).map(|d| d.id).collect::<Vec<_>>();
        assert_eq!(found("7900"), ["gfx1100"]);
        assert_eq!(found("steam deck"), ["gfx1033"]);
        assert_eq!(found("Fury"), ["Fiji"]);
    }

    #[test]
    fn an_unknown_name_gets_the_nearest() {
        let message = |name| find_target(name).unwrap_err().message;
        assert!(message("gfx1037").contains("did you mean gfx103"));
        assert!(message("nvai21").contains("did you mean Navi21"));
        assert!(message("10.3.9").contains("did you mean 10.3."));
        assert_eq!(message("rx7900"), "unknown target `rx7900`; did you mean gfx1100?");
        assert_eq!(message("qqq"), "unknown target `qqq`");
    }
}
