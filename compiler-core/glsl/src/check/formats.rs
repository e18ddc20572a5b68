//! The image formats of `layout(...)`, as GLSL spells them.

use spirv::ImageFormat;

use crate::types::Scalar;

#[rustfmt::skip]
pub(super) const FORMATS: &[(&str, ImageFormat)] = {
    use ImageFormat::*;
    &[
        ("rgba32f", Rgba32f), ("rgba16f", Rgba16f), ("rg32f", Rg32f), ("rg16f", Rg16f), ("r32f", R32f), ("r16f", R16f),
        ("r11f_g11f_b10f", R11fG11fB10f), ("rgb10_a2", Rgb10A2), ("rgb10_a2ui", Rgb10a2ui),
        ("rgba16", Rgba16), ("rgba8", Rgba8), ("rg16", Rg16), ("rg8", Rg8), ("r16", R16), ("r8", R8),
        ("rgba16_snorm", Rgba16Snorm), ("rgba8_snorm", Rgba8Snorm), ("rg16_snorm", Rg16Snorm), ("rg8_snorm", Rg8Snorm),
        ("r16_snorm", R16Snorm), ("r8_snorm", R8Snorm),
        ("rgba32i", Rgba32i), ("rgba16i", Rgba16i), ("rgba8i", Rgba8i), ("rg32i", Rg32i), ("rg16i", Rg16i),
        ("rg8i", Rg8i), ("r32i", R32i), ("r16i", R16i), ("r8i", R8i), ("r64i", R64i),
        ("rgba32ui", Rgba32ui), ("rgba16ui", Rgba16ui), ("rgba8ui", Rgba8ui), ("rg32ui", Rg32ui), ("rg16ui", Rg16ui),
        ("rg8ui", Rg8ui), ("r32ui", R32ui), ("r16ui", R16ui), ("r8ui", R8ui), ("r64ui", R64ui),
    ]
};

/// The kind of texel that a format holds.
pub(super) fn texel_of(format: ImageFormat) -> Scalar {
    match FORMATS.iter().find(|(_, known)| *known == format).map_or("", |(name, _)| name) {
        "r64i" => Scalar::I64,
        "r64ui" => Scalar::U64,
        name if name.ends_with("ui") => Scalar::U32,
        name if name.ends_with('i') => Scalar::I32,
        _ => Scalar::F32,
    }
}
