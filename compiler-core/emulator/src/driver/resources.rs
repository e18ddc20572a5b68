//! What the caller binds to a shader, in Vulkan's terms.

use std::collections::BTreeMap;

use wavescope_isa::Dim;

use crate::format::Format;

/// Everything that a shader can reach in memory. A run leaves the shader's writes in place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    /// By set and binding, one entry per array element.
    pub bindings: BTreeMap<(u32, u32), Vec<Resource>>,
    pub push_constants: Vec<u8>,
    /// Memory that shaders reach through buffer device addresses, by its address, from 2^40 up to 2^47.
    pub addressed: BTreeMap<u64, Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    /// A uniform or storage buffer.
    Buffer(Vec<u8>),
    TexelBuffer(Format, Vec<u8>),
    Image(Image),
    Sampler(Sampler),
    Combined(Image, Sampler),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// A cube array is a `Cube` with more than six layers.
    pub dim: Dim,
    pub format: Format,
    /// Of level 0; 1 along an axis that the image lacks.
    pub extent: [u32; 3],
    /// Six for each cube.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    /// Tightly packed. From the outside in: level, layer or slice, row, texel, sample.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
    pub wrap: [Wrap; 3],
    pub border: Border,
    pub compare: Compare,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub unnormalized: bool,
}

/// The variants of this and the next three enums have the values of their fields in a sampler descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat = 0,
    MirroredRepeat = 1,
    ClampToEdge = 2,
    MirrorClampToEdge = 3,
    ClampToBorder = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    TransparentBlack,
    OpaqueBlack,
    OpaqueWhite,
}

/// How a reference value must relate to a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

impl Resources {
    /// Binds one more array element.
    pub fn bind(&mut self, set: u32, binding: u32, resource: Resource) {
        self.bindings.entry((set, binding)).or_default().push(resource);
    }

    /// The contents of a binding's first element.
    pub fn bytes(&self, set: u32, binding: u32) -> Option<&[u8]> {
        self.bindings.get(&(set, binding))?.first()?.bytes()
    }
}

impl Resource {
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Buffer(bytes) | Self::TexelBuffer(_, bytes) => Some(bytes),
            Self::Image(image) | Self::Combined(image, _) => Some(&image.bytes),
            Self::Sampler(_) => None,
        }
    }

    pub(super) fn bytes_mut(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Buffer(bytes) | Self::TexelBuffer(_, bytes) => Some(bytes),
            Self::Image(image) | Self::Combined(image, _) => Some(&mut image.bytes),
            Self::Sampler(_) => None,
        }
    }
}

impl Default for Sampler {
    /// Nearest filtering, repeating, over every level.
    fn default() -> Self {
        Sampler {
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mip_filter: Filter::Nearest,
            wrap: [Wrap::Repeat; 3],
            border: Border::TransparentBlack,
            compare: Compare::Never,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 15.0,
            unnormalized: false,
        }
    }
}
