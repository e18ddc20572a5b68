//! The built-in test textures, and the images that are made of them or of the user's pictures.

use spirv::ImageFormat;
use wavescope_emulator::{Channels, Format, Image, Numeric};
use wavescope_isa::Dim;

use crate::Picture;
use crate::reflect::{ImageType, Scalar};

pub const TEXTURES: [&str; 7] = ["checker", "gradient", "bumps", "noise", "solid", "white", "black"];

/// Each array element, layer and face takes the next.
const TINTS: [[f32; 3]; 8] = [
    [0.95, 0.45, 0.20],
    [0.20, 0.60, 0.95],
    [0.35, 0.80, 0.35],
    [0.95, 0.80, 0.20],
    [0.70, 0.40, 0.90],
    [0.20, 0.80, 0.80],
    [0.95, 0.40, 0.60],
    [0.60, 0.60, 0.65],
];
const LAYERS: u32 = 4;
const SAMPLES: u32 = 4;
/// The width of a cube's faces and of a volume, and a volume's depth.
const CUBE_ACROSS: u32 = 64;
const VOLUME_ACROSS: u32 = 32;

pub enum Texture<'a> {
    BuiltIn(&'a str),
    Given(&'a Picture),
}

impl Texture<'_> {
    pub fn picture(&self, size: [u32; 2], number: u32) -> Picture {
        let name = match *self {
            Texture::BuiltIn(name) => name,
            Texture::Given(picture) => return picture.resized(size),
        };
        let (tint, mut rng) = (TINTS[number as usize % TINTS.len()], fastrand::Rng::with_seed(number.into()));
        let opaque = |[red, green, blue]: [f32; 3]| [red, green, blue, 1.0].map(|value| (value * 255.0 + 0.5) as u8);
        Picture::from_fn(size, |x, y| {
            let [u, v] = [(x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32];
            match name {
                "checker" if ((8.0 * u) as u32 + (8.0 * v) as u32).is_multiple_of(2) => opaque([0.92; 3]),
                "checker" | "solid" => opaque(tint),
                "gradient" => opaque([u, v, tint[2]]),
                "bumps" => opaque(bump(u, v)),
                "noise" => rng.u32(..).to_le_bytes(),
                "white" => [255; 4],
                _ => [0; 4],
            }
        })
    }

    /// `size` is that of a built-in texture in two dimensions. `number` picks its tint. `spend` may refuse the
    /// bytes of the largest level.
    pub fn image(
        &self,
        ty: ImageType,
        size: [u32; 2],
        number: u32,
        spend: impl FnOnce(u64) -> Result<(), String>,
    ) -> Result<Image, String> {
        let [width, height] = if let Texture::Given(picture) = self { picture.size } else { size };
        let layers = if ty.arrayed { LAYERS } else { 1 };
        let pick = |plain, arrayed| if ty.arrayed { arrayed } else { plain };
        let (dim, extent, layers) = match ty.dim {
            spirv::Dim::Dim1D => (pick(Dim::D1, Dim::D1Array), [width, 1, 1], layers),
            spirv::Dim::Dim3D => (Dim::D3, [VOLUME_ACROSS; 3], 1),
            spirv::Dim::DimCube => (Dim::Cube, [CUBE_ACROSS, CUBE_ACROSS, 1], 6 * layers),
            _ if ty.multisampled => (pick(Dim::D2Msaa, Dim::D2MsaaArray), [width, height, 1], layers),
            _ => (pick(Dim::D2, Dim::D2Array), [width, height, 1], layers),
        };
        let is_flat = ty.storage || ty.multisampled || dim == Dim::D3 || ty.dim == spirv::Dim::DimSubpassData;
        let levels = if is_flat { 1 } else { extent[0].max(extent[1]).ilog2() + 1 };
        let (format, samples) = (format(ty)?, if ty.multisampled { SAMPLES } else { 1 });
        spend(extent.into_iter().chain([layers, samples, format.bytes() as u32]).map(u64::from).product())?;
        let slice = |index| self.picture([extent[0], extent[1]], number + index);
        let (mut slices, mut bytes): (Vec<Picture>, _) = ((0..layers * extent[2]).map(slice).collect(), Vec::new());
        for _ in 0..levels {
            for slice in &mut slices {
                encode(slice, format, samples, &mut bytes);
                *slice = slice.halved();
            }
        }
        Ok(Image { dim, format, extent, layers, levels, samples, bytes })
    }
}

/// The normals of a grid of domes.
fn bump(u: f32, v: f32) -> [f32; 3] {
    let [x, y] = [u, v].map(|at| 2.0 * (4.0 * at).fract() - 1.0);
    let normal = if x * x + y * y < 0.7 { [x, y, (1.0 - x * x - y * y).sqrt()] } else { [0.0, 0.0, 1.0] };
    normal.map(|component| 0.5 * component + 0.5)
}

/// Integer formats take the picture's bytes as they are, and the others as fractions of 255.
pub fn encode(picture: &Picture, format: Format, samples: u32, bytes: &mut Vec<u8>) {
    if (format, samples) == (Format::new(Channels::Rgba8, Numeric::Unorm), 1) {
        return bytes.extend(&picture.bytes);
    }
    let widen = |byte: u8| if format.is_integer() { byte.into() } else { (f32::from(byte) / 255.0).to_bits() };
    for pixel in picture.pixels() {
        (0..samples).for_each(|_| bytes.extend(format.encode(pixel.map(widen))));
    }
}

/// The format that the shader declares, or else one that suits its type.
pub fn format(ty: ImageType) -> Result<Format, String> {
    use ImageFormat::*;
    let channels = match ty.format {
        Unknown if ty.depth => Channels::R32,
        Unknown if ty.storage => Channels::Rgba32,
        Unknown | Rgba8 | Rgba8Snorm | Rgba8i | Rgba8ui => Channels::Rgba8,
        Rgba32f | Rgba32i | Rgba32ui => Channels::Rgba32,
        Rgba16f | Rgba16 | Rgba16Snorm | Rgba16i | Rgba16ui => Channels::Rgba16,
        Rg32f | Rg32i | Rg32ui | R64ui | R64i => Channels::Rg32,
        Rg16f | Rg16 | Rg16Snorm | Rg16i | Rg16ui => Channels::Rg16,
        Rg8 | Rg8Snorm | Rg8i | Rg8ui => Channels::Rg8,
        R32f | R32i | R32ui => Channels::R32,
        R16f | R16 | R16Snorm | R16i | R16ui => Channels::R16,
        R8 | R8Snorm | R8i | R8ui => Channels::R8,
        R11fG11fB10f => Channels::Rg11B10,
        Rgb10A2 | Rgb10a2ui => Channels::Rgb10A2,
    };
    let numeric = match (ty.texel, ty.format) {
        (Scalar::Int(_), _) => Numeric::Sint,
        (Scalar::Uint(_), _) => Numeric::Uint,
        (Scalar::Address, _) => return Err("an image cannot hold addresses".into()),
        (_, Rgba16Snorm | Rgba8Snorm | Rg16Snorm | Rg8Snorm | R16Snorm | R8Snorm) => Numeric::Snorm,
        (_, Rgba16 | Rgba8 | Rg16 | Rg8 | R16 | R8 | Rgb10A2) => Numeric::Unorm,
        _ if channels == Channels::Rgba8 => Numeric::Unorm,
        _ => Numeric::Float,
    };
    Ok(Format::new(channels, numeric))
}
