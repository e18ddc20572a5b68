//! The table of chips. A new chip of a known architecture is one row.
//!
//! ASIC names follow PAL, and wave limits follow Mesa except on CDNA 2 and 3, where they follow LLVM.

use super::{Features, Generation, Target};

#[rustfmt::skip]
pub(super) static CHIPS: &[Target] = &[
    GCN2.chip("gfx700", 0x22, &["Spectre", "Spooky", "Kaveri"], &["A10-7400P"]),
    GCN2.chip("gfx701", 0x23, &["HawaiiPro"], &["FirePro W9100"]).with(Features::FAST_FMA32),
    GCN2.chip("gfx702", 0x24, &["Hawaii"], &["Radeon R9 290X"]).with(Features::FAST_FMA32).with(Features::LDS_16_BANKS),
    GCN2.chip("gfx703", 0x25, &["Kalindi", "Kabini"], &["A4-5000"]).with(Features::LDS_16_BANKS),
    GCN2.chip("gfx704", 0x26, &["Bonaire"], &["Radeon R7 260X"]),
    GCN2.chip("gfx705", 0x3B, &["Godavari"], &[]).with(Features::LDS_16_BANKS),
    GCN3.chip("gfx801", 0x28, &["Carrizo", "Bristol"], &["FX-8800P", "A12-9700P"]).with(Features::FAST_FMA32).with(Features::XNACK),
    GCN3.chip("gfx802", 0x29, &["Iceland", "Tonga"], &["Radeon R9 380"]).with(Features::SGPR_INIT_BUG),
    GCN4.chip("gfx803", 0x2A, &["Polaris10", "Polaris11", "Polaris12", "Polaris22", "VegaM"], &["Radeon RX 480", "Radeon RX 580", "Radeon RX 460", "Radeon RX 550"]),
    GCN3.chip("gfx803", 0x2A, &["Fiji"], &["Radeon R9 Fury"]),
    GCN3.chip("gfx805", 0x3C, &["TongaPro"], &["FirePro W7100"]).with(Features::SGPR_INIT_BUG),
    GCN3.chip("gfx810", 0x2B, &["Stoney"], &[]).without(Features::UNPACKED_D16).with(Features::XNACK).with(Features::LDS_16_BANKS).with(Features::HALF_GATHER_BUG),
    GCN5.chip("gfx900", 0x2C, &["Vega10"], &["Radeon RX Vega 64", "Radeon RX Vega 56"]).with(Features::LS_VGPR_INIT_BUG),
    GCN5.chip("gfx902", 0x2D, &["Raven"], &["Ryzen 5 2400G"]).with(Features::LS_VGPR_INIT_BUG),
    GCN5.chip("gfx904", 0x2E, &["Vega12"], &[]).with(Features::FMA_MIX),
    GCN5.chip("gfx906", 0x2F, &["Vega20"], &["Radeon VII"]).with(Features::VEGA20),
    GCN5.chip("gfx909", 0x31, &["Raven2"], &["Ryzen 3 3200U"]),
    GCN5.chip("gfx90c", 0x32, &["Renoir"], &["Ryzen 7 4700G"]),
    CDNA1.chip("gfx908", 0x30, &["CDNA1", "Arcturus", "MI100"], &["Instinct MI100"]),
    CDNA2.chip("gfx90a", 0x3F, &["CDNA2", "Aldebaran", "MI200"], &["Instinct MI250X"]).with(Features::SHIFT64_HIGH_REGISTER_BUG),
    CDNA3.chip("gfx942", 0x4C, &["CDNA3", "MI300"], &["Instinct MI300X"]),
    RDNA1.chip("gfx1010", 0x33, &["Navi10", "Navi10_A0"], &["Radeon RX 5700 XT"]),
    RDNA1.chip("gfx1011", 0x34, &["Navi12"], &["Radeon Pro 5600M"]).with(Features::DOT_PRODUCTS),
    RDNA1.chip("gfx1012", 0x35, &["Navi14"], &["Radeon RX 5500 XT"]).with(Features::DOT_PRODUCTS),
    RDNA2.chip("gfx1030", 0x36, &["Navi21"], &["Radeon RX 6900 XT", "Radeon RX 6800 XT"]),
    RDNA2.chip("gfx1031", 0x37, &["Navi22"], &["Radeon RX 6700 XT"]),
    RDNA2.chip("gfx1032", 0x38, &["Navi23"], &["Radeon RX 6600"]),
    RDNA2.chip("gfx1033", 0x39, &["VanGogh"], &["Steam Deck"]),
    RDNA2.chip("gfx1034", 0x3E, &["Navi24"], &["Radeon RX 6500 XT"]),
    RDNA2.chip("gfx1035", 0x3D, &["Rembrandt"], &["Ryzen 6000", "Radeon 680M"]),
    RDNA2.chip("gfx1036", 0x45, &["Raphael", "Mendocino"], &["Ryzen 7000"]),
    RDNA3.chip("gfx1100", 0x41, &["Navi31"], &["Radeon RX 7900 XTX"]).with_large_vgpr_file().with(Features::USER_SGPR_INIT16_BUG),
    RDNA3.chip("gfx1101", 0x46, &["Navi32"], &["Radeon RX 7800 XT", "Radeon RX 7700 XT"]).with_large_vgpr_file(),
    RDNA3.chip("gfx1102", 0x47, &["Navi33"], &["Radeon RX 7600"]).with(Features::USER_SGPR_INIT16_BUG),
    RDNA3.chip("gfx1103", 0x44, &["Phoenix1", "Phoenix2", "Phoenix"], &["Ryzen 7040", "Radeon 780M"]),
    RDNA3_5.chip("gfx1150", 0x43, &["Strix Point", "Strix1"], &["Radeon 890M"]),
    RDNA3_5.chip("gfx1151", 0x4A, &["Strix Halo"], &["Radeon 8060S"]).with_large_vgpr_file(),
    RDNA3_5.chip("gfx1152", 0x55, &["Krackan", "Krackan1"], &["Radeon 860M"]),
    RDNA3_5.chip("gfx1153", 0x58, &[], &[]).without(Features::POINT_SAMPLE_SHORTCUT),
    RDNA4.chip("gfx1200", 0x48, &["Navi44"], &["Radeon RX 9060 XT"]),
    RDNA4.chip("gfx1201", 0x4E, &["Navi48"], &["Radeon RX 9070 XT"]),
];

const GCN2: Target = Target {
    name: "",
    architecture: "GCN 2",
    generation: Generation::Gfx7,
    features: Features::GCN2,
    elf_machine: 0,
    asics: &[],
    products: &[],
    max_waves_per_simd: 10,
    simds_per_cu: 4,
    sgprs_per_simd: 512,
    addressable_sgprs: 104,
    sgpr_granule: 8,
    lds_granule: 512,
    scratch_granule: 1024,
    wave64_vgprs_per_simd: 256,
    wave64_vgpr_granule: 4,
};
const GCN3: Target = Target {
    sgprs_per_simd: 800,
    addressable_sgprs: 102,
    sgpr_granule: 16,
    ..GCN2.successor("GCN 3", Generation::Gfx8, Features::GCN3)
};
const GCN4: Target = Target { architecture: "GCN 4", max_waves_per_simd: 8, ..GCN3 };
const GCN5: Target = GCN3.successor("GCN 5", Generation::Gfx9, Features::GCN5);

const CDNA1: Target = GCN5.successor("CDNA 1", Generation::Gfx9, Features::CDNA1);
const CDNA2: Target = Target {
    max_waves_per_simd: 8,
    wave64_vgprs_per_simd: 512,
    wave64_vgpr_granule: 8,
    ..CDNA1.successor("CDNA 2", Generation::Gfx9, Features::CDNA2)
};
const CDNA3: Target = CDNA2.successor("CDNA 3", Generation::Gfx9, Features::CDNA3);

const RDNA1: Target = Target {
    max_waves_per_simd: 20,
    simds_per_cu: 2,
    sgprs_per_simd: 0,
    addressable_sgprs: 106,
    sgpr_granule: 128,
    wave64_vgprs_per_simd: 512,
    ..GCN5.successor("RDNA 1", Generation::Gfx10, Features::RDNA1)
};
const RDNA2: Target = Target {
    max_waves_per_simd: 16,
    lds_granule: 1024,
    wave64_vgpr_granule: 8,
    ..RDNA1.successor("RDNA 2", Generation::Gfx10_3, Features::RDNA2)
};
const RDNA3: Target = Target { scratch_granule: 256, ..RDNA2.successor("RDNA 3", Generation::Gfx11, Features::RDNA3) };
const RDNA3_5: Target = RDNA3.successor("RDNA 3.5", Generation::Gfx11_5, Features::RDNA3_5);
const RDNA4: Target = RDNA3.successor("RDNA 4", Generation::Gfx12, Features::RDNA4).with_large_vgpr_file();

type Names = &'static [&'static str];

impl Target {
    const fn successor(self, architecture: &'static str, generation: Generation, features: Features) -> Self {
        Target { architecture, generation, features, ..self }
    }

    const fn chip(self, name: &'static str, elf_machine: u8, asics: Names, products: Names) -> Self {
        Target { name, elf_machine, asics, products, ..self }
    }

    const fn with(self, features: Features) -> Self {
        Target { features: self.features.union(features), ..self }
    }

    const fn without(self, features: Features) -> Self {
        Target { features: self.features.difference(features), ..self }
    }

    const fn with_large_vgpr_file(self) -> Self {
        Target { wave64_vgprs_per_simd: 768, wave64_vgpr_granule: 12, ..self }
    }
}
