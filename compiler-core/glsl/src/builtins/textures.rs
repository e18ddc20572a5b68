//! The texture and image functions. Their names spell out their options, and their parameters follow from those
//! options and the image's type, so they are derived here instead of being listed.

use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::action::atomic_operands;
use crate::keywords::take_prefix;
use crate::types::{Image, ImageKind, Numeric, Scalar, Shape, Type};

/// For spelling suggestions.
#[rustfmt::skip]
pub const COMMON_NAMES: &[&str] = &[
    "texture", "textureLod", "textureGrad", "textureProj", "textureOffset", "textureLodOffset", "textureGather",
    "textureGatherOffset", "textureSize", "textureQueryLod", "textureQueryLevels", "texelFetch", "texelFetchOffset",
    "imageLoad", "imageStore", "imageSize", "imageAtomicAdd", "subpassLoad",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
    Atomic(Op),
    Size,
    Levels,
    Samples,
    QueryLod,
    FragmentMask,
    Fragment,
}

/// What the name of a function says.
#[derive(Clone, Copy)]
pub struct TextureFunction {
    pub access: Access,
    pub sparse: bool,
    pub projective: bool,
    /// `shadow2D` and its kin repeat their result in a `vec4`.
    pub legacy_shadow: bool,
    on_storage: bool,
    on_subpass: bool,
    lod: bool,
    gradients: bool,
    offset: bool,
    offsets: bool,
    clamp: bool,
}

/// What an argument after the image is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Coordinate,
    Reference,
    Bias,
    Lod,
    GradientX,
    GradientY,
    Offset,
    /// An array of four of the given type.
    Offsets,
    Sample,
    MinLod,
    Component,
    /// The `out` parameter of a sparse function.
    Texel,
    Data,
    /// A constant scope or memory semantics of an atomic.
    Ordering,
}

pub struct TextureCall {
    pub function: TextureFunction,
    pub image: Image,
    pub roles: SmallVec<[Role; 12]>,
}

/// The parameters after the image.
pub struct Parameters {
    pub list: SmallVec<[(Role, Type); 12]>,
    /// How many of the last may be left out.
    pub optional: usize,
    pub result: Type,
}

impl TextureFunction {
    pub fn named(name: &str) -> Option<Self> {
        let mut rest =
            name.strip_suffix("ARB").or(name.strip_suffix("AMD")).or(name.strip_suffix("EXT")).unwrap_or(name);
        let mut take = |prefix| take_prefix(&mut rest, prefix);
        let sparse = take("sparse");
        let legacy_shadow = take("shadow");
        let stems: &[_] = if sparse { &SPARSE_STEMS } else { &STEMS };
        let (stem, access) =
            if legacy_shadow { ("", Access::Sample) } else { *stems.iter().find(|(stem, _)| take(stem))? };
        let legacy = access == Access::Sample && Shape::SPELLED.iter().any(|(_, shape)| take(shape));
        if legacy {
            take("Array");
        }
        let filters = matches!(access, Access::Sample | Access::Gather);
        let function = TextureFunction {
            access,
            sparse,
            // WebGL's `shadow2DEXT` gives a `float`.
            legacy_shadow: legacy_shadow && !name.ends_with("EXT"),
            on_storage: stem.starts_with("image") || stem.starts_with("Image") || stem == "subpassLoad",
            on_subpass: stem == "subpassLoad",
            projective: access == Access::Sample && !sparse && take("Proj"),
            lod: (filters || matches!(access, Access::Read | Access::Write)) && take("Lod"),
            gradients: access == Access::Sample && take("Grad"),
            offsets: access == Access::Gather && take("Offsets"),
            offset: (filters || access == Access::Fetch) && take("Offset"),
            clamp: access == Access::Sample && take("Clamp"),
        };
        let contradicts = function.lod && (function.gradients || function.clamp) || legacy_shadow && !legacy;
        (rest.is_empty() && !contradicts).then_some(function)
    }

    /// Whether it needs the derivatives of its coordinates.
    pub fn has_implicit_lod(&self) -> bool {
        matches!(self.access, Access::Sample | Access::QueryLod) && !self.lod && !self.gradients
    }

    fn applies_to(&self, image: Image) -> bool {
        let subpass = image.shape == Shape::Subpass;
        if matches!(self.access, Access::FragmentMask | Access::Fragment) {
            return image.multisampled && (subpass || image.kind != ImageKind::Storage);
        }
        let filters = image.has_sampler() && !image.multisampled;
        let flat = !matches!(image.shape, Shape::Cube | Shape::Buffer) && !image.multisampled;
        let by_access = match self.access {
            Access::Sample => filters && !(self.projective && (image.arrayed || image.shape == Shape::Cube)),
            Access::Gather => filters && matches!(image.shape, Shape::Plane | Shape::Cube | Shape::Rectangle),
            Access::QueryLod => filters && image.has_levels(),
            Access::Fetch => image.shape != Shape::Cube && !image.shadow,
            Access::Levels => image.has_levels(),
            Access::Samples => image.multisampled,
            Access::Atomic(_) => image.texel != Scalar::F16,
            _ => true,
        };
        by_access
            && self.on_storage == (image.kind == ImageKind::Storage)
            && self.on_subpass == subpass
            && (flat || !(self.offset || self.offsets))
            && !(self.lod && (image.multisampled || matches!(image.shape, Shape::Rectangle | Shape::Buffer)))
            && !(self.sparse && matches!(image.shape, Shape::Line | Shape::Buffer))
    }

    /// The overload for `image`, if there is one. The arguments' count and the type of the first settle the cases
    /// where there are two.
    pub fn parameters(&self, image: Image, arguments: usize, first: Option<Numeric>) -> Option<Parameters> {
        if !self.applies_to(image) {
            return None;
        }
        let axes = image.shape.coordinates();
        let query = |list, result| Some(Parameters { list, optional: 0, result });
        match self.access {
            Access::Size => {
                let width = if image.shape == Shape::Cube { 2 } else { axes } + u8::from(image.arrayed);
                let list = if image.has_levels() { smallvec![(Role::Lod, Type::INT)] } else { smallvec![] };
                query(list, Type::vector(Scalar::I32, width))
            }
            Access::Levels | Access::Samples => query(smallvec![], Type::INT),
            Access::QueryLod => query(smallvec![(Role::Coordinate, floats(axes))], floats(2)),
            Access::Sample | Access::Gather => Some(self.filtered(image, first?)),
            _ => Some(self.unfiltered(image, arguments)),
        }
    }

    fn filtered(&self, image: Image, first: Numeric) -> Parameters {
        let axes = image.shape.coordinates();
        let gathers = self.access == Access::Gather;
        let position = axes + u8::from(image.arrayed);
        let separate_reference = image.shadow && (gathers || position == 4 || first.scalar == Scalar::F16);
        // A 1D shadow lookup has an unused second coordinate.
        let least = if image.shadow { 2 } else { 1 };
        let width = match (self.projective, image.shadow && !separate_reference) {
            (true, compares) if compares || first.rows == 4 => 4,
            (true, _) => position.max(least) + 1,
            (false, true) => (position + 1).max(3),
            (false, false) => position.max(least),
        };
        let texel = Type::vector(image.texel, if image.shadow && !gathers { 1 } else { 4 });
        let required = [
            (true, Role::Coordinate, floats(width)),
            (separate_reference, Role::Reference, Type::FLOAT),
            (self.lod, Role::Lod, Type::FLOAT),
            (self.gradients, Role::GradientX, floats(axes)),
            (self.gradients, Role::GradientY, floats(axes)),
            (self.offset, Role::Offset, integers(axes)),
            (self.offsets, Role::Offsets, integers(2)),
            (self.clamp, Role::MinLod, Type::FLOAT),
            (self.sparse, Role::Texel, texel),
        ];
        let has_fixed_level = self.lod || self.gradients || (gathers && image.shadow);
        let biased = image.has_levels() && !has_fixed_level;
        let optional = [(gathers && !image.shadow, Role::Component, Type::INT), (biased, Role::Bias, Type::FLOAT)];
        Parameters {
            list: present(&required).chain(present(&optional)).collect(),
            optional: present(&optional).count(),
            result: if self.sparse { Type::INT } else { texel },
        }
    }

    fn unfiltered(&self, image: Image, arguments: usize) -> Parameters {
        let axes = image.shape.coordinates();
        let texel = Type::vector(image.texel, 4);
        let position = [
            (image.shape != Shape::Subpass, Role::Coordinate, integers((axes + u8::from(image.arrayed)).min(3))),
            (self.lod || (self.access == Access::Fetch && image.has_levels()), Role::Lod, Type::INT),
            (self.access == Access::Fragment, Role::Sample, Type::UINT),
            (
                image.multisampled && !matches!(self.access, Access::Fragment | Access::FragmentMask),
                Role::Sample,
                Type::INT,
            ),
            (self.offset, Role::Offset, integers(axes)),
            (self.sparse, Role::Texel, texel),
            (self.access == Access::Write, Role::Data, texel),
        ];
        let mut list: SmallVec<_> = present(&position).collect();
        let result = match self.access {
            Access::Atomic(op) => {
                let scalar = Type::scalar(image.texel);
                let data = atomic_operands(op);
                list.extend(std::iter::repeat_n((Role::Data, scalar), data));
                if arguments > list.len() || matches!(op, Op::AtomicLoad | Op::AtomicStore) {
                    list.extend(std::iter::repeat_n((Role::Ordering, Type::INT), 1 + 2 * data.max(1)));
                }
                if op == Op::AtomicStore { Type::Void } else { scalar }
            }
            Access::Write => Type::Void,
            Access::FragmentMask => Type::UINT,
            _ if self.sparse => Type::INT,
            _ => texel,
        };
        Parameters { list, optional: 0, result }
    }
}

fn present(parameters: &[(bool, Role, Type)]) -> impl Iterator<Item = (Role, Type)> {
    parameters.iter().filter(|(present, ..)| *present).map(|&(_, role, ty)| (role, ty))
}

fn floats(count: u8) -> Type {
    Type::vector(Scalar::F32, count)
}

fn integers(count: u8) -> Type {
    Type::vector(Scalar::I32, count)
}

/// A stem comes before any other that it starts with.
const STEMS: [(&str, Access); 25] = [
    ("textureGather", Access::Gather),
    ("textureSize", Access::Size),
    ("textureSamples", Access::Samples),
    ("textureQueryLevels", Access::Levels),
    ("textureQueryLod", Access::QueryLod),
    ("textureQueryLOD", Access::QueryLod),
    ("texture", Access::Sample),
    ("texelFetch", Access::Fetch),
    ("imageLoad", Access::Read),
    ("imageStore", Access::Write),
    ("imageSize", Access::Size),
    ("imageSamples", Access::Samples),
    ("subpassLoad", Access::Read),
    ("imageAtomicAdd", Access::Atomic(Op::AtomicIAdd)),
    ("imageAtomicMin", Access::Atomic(Op::AtomicUMin)),
    ("imageAtomicMax", Access::Atomic(Op::AtomicUMax)),
    ("imageAtomicAnd", Access::Atomic(Op::AtomicAnd)),
    ("imageAtomicOr", Access::Atomic(Op::AtomicOr)),
    ("imageAtomicXor", Access::Atomic(Op::AtomicXor)),
    ("imageAtomicExchange", Access::Atomic(Op::AtomicExchange)),
    ("imageAtomicCompSwap", Access::Atomic(Op::AtomicCompareExchange)),
    ("imageAtomicLoad", Access::Atomic(Op::AtomicLoad)),
    ("imageAtomicStore", Access::Atomic(Op::AtomicStore)),
    ("fragmentMaskFetch", Access::FragmentMask),
    ("fragmentFetch", Access::Fragment),
];

/// What follows `sparse`.
const SPARSE_STEMS: [(&str, Access); 4] = [
    ("TextureGather", Access::Gather),
    ("Texture", Access::Sample),
    ("TexelFetch", Access::Fetch),
    ("ImageLoad", Access::Read),
];
