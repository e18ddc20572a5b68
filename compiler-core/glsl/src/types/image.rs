//! The types of textures and images.

use spirv::Dim;

use super::Scalar;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// `sampler2D`: a texture with its sampler.
    Combined,
    /// `texture2D`.
    Texture,
    /// `image2D` and `subpassInput`.
    Storage,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Line,
    Plane,
    Volume,
    Cube,
    Rectangle,
    Buffer,
    Subpass,
}

impl Shape {
    pub const SPELLED: [(Shape, &str); 6] = [
        (Shape::Rectangle, "2DRect"),
        (Shape::Plane, "2D"),
        (Shape::Line, "1D"),
        (Shape::Volume, "3D"),
        (Shape::Cube, "Cube"),
        (Shape::Buffer, "Buffer"),
    ];

    /// How many coordinates select a texel of one layer.
    pub fn coordinates(self) -> u8 {
        match self {
            Shape::Line | Shape::Buffer => 1,
            Shape::Plane | Shape::Rectangle | Shape::Subpass => 2,
            Shape::Volume | Shape::Cube => 3,
        }
    }

    /// Vulkan has no rectangle textures: they are 2D textures whose sampler takes coordinates in texels.
    pub fn dim(self) -> Dim {
        match self {
            Shape::Line => Dim::Dim1D,
            Shape::Plane | Shape::Rectangle => Dim::Dim2D,
            Shape::Volume => Dim::Dim3D,
            Shape::Cube => Dim::DimCube,
            Shape::Buffer => Dim::DimBuffer,
            Shape::Subpass => Dim::DimSubpassData,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Image {
    pub kind: ImageKind,
    pub texel: Scalar,
    pub shape: Shape,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
}

impl Image {
    /// A `samplerBuffer` has none, despite its name.
    pub fn has_sampler(self) -> bool {
        self.kind == ImageKind::Combined && self.shape != Shape::Buffer
    }

    /// The type of a component in SPIR-V, where Vulkan has no images of halves.
    pub fn component(self) -> Scalar {
        if self.texel == Scalar::F16 { Scalar::F32 } else { self.texel }
    }

    pub fn has_levels(self) -> bool {
        self.kind != ImageKind::Storage && !self.multisampled && !matches!(self.shape, Shape::Rectangle | Shape::Buffer)
    }

    pub(super) fn name(self) -> String {
        let kind = match self.kind {
            _ if self.shape == Shape::Subpass => "subpassInput",
            ImageKind::Combined => "sampler",
            ImageKind::Texture => "texture",
            ImageKind::Storage => "image",
        };
        let shape = Shape::SPELLED.iter().find(|(shape, _)| *shape == self.shape).map_or("", |(_, text)| text);
        let flags = [(self.multisampled, "MS"), (self.arrayed, "Array"), (self.shadow, "Shadow")];
        let flags: String = flags.into_iter().filter_map(|(set, text)| set.then_some(text)).collect();
        format!("{}{kind}{shape}{flags}", self.texel.spelling().1)
    }
}
