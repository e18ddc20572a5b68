//! What a shader shares with the rest of its pipeline: descriptors and varyings.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    /// A buffer descriptor with a format.
    TexelBuffer,
    Image,
    Sampler,
    /// An image descriptor, then a sampler descriptor.
    CombinedImageSampler,
}

impl DescriptorKind {
    pub fn bytes(self) -> u32 {
        match self {
            Self::UniformBuffer | Self::StorageBuffer | Self::TexelBuffer | Self::Sampler => 16,
            Self::Image => 32,
            Self::CombinedImageSampler => 48,
        }
    }
}

/// Where the descriptors of one binding lie in their set's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    /// Array length; the elements lie `kind.bytes()` apart.
    pub count: u32,
    pub byte_offset: u32,
}

/// What a parameter slot carries from the vertex stage to the pixel stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Varying {
    Location(u32),
    /// Four of the clip distances, which the cull distances follow: 0 is the first four, 1 the rest.
    Distances(u8),
    PrimitiveId,
    ViewportIndex,
    PointCoord,
}
