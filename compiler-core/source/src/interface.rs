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

    /// The kind that serves as either, if one descriptor can.
    fn shared_with(self, other: Self) -> Option<Self> {
        use DescriptorKind::*;
        match (self, other) {
            _ if self == other => Some(self),
            (UniformBuffer | StorageBuffer, UniformBuffer | StorageBuffer) => Some(StorageBuffer),
            (Image | Sampler | CombinedImageSampler, Image | Sampler | CombinedImageSampler) => {
                Some(CombinedImageSampler)
            }
            _ => None,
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

impl Binding {
    /// Whether one entry of a table can serve as both.
    pub fn shares_with(&self, other: &Binding) -> bool {
        (self.set, self.binding) == (other.set, other.binding) && self.kind.shared_with(other.kind).is_some()
    }

    /// Adds it to a list and gives its index. Variables, and stages, may see one binding as arrays of different lengths,
    /// or each see a half of a combined one.
    pub fn add_to(self, bindings: &mut Vec<Binding>) -> usize {
        let index = bindings.iter().position(|known| known.shares_with(&self)).unwrap_or(bindings.len());
        match bindings.get_mut(index) {
            Some(known) => {
                known.kind = known.kind.shared_with(self.kind).unwrap_or(known.kind);
                known.count = known.count.max(self.count);
            }
            None => bindings.push(self),
        }
        index
    }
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
