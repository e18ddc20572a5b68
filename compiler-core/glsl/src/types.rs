//! GLSL's types. A [`Type`] is a small value; arrays and structs keep their details in [`Types`].

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spirv::Dim;

use crate::arena::{Arena, Id};
use crate::names::{Name, Names};
use crate::qualifiers::{Key, Qualifiers};
use crate::tree::ExprId;

/// Ordered so that every implicit conversion goes to a later kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    /// The width in memory, where a `bool` takes 32 bits.
    pub fn bits(self) -> u32 {
        [32, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::F16
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn converts_to(self, to: Scalar) -> bool {
        self == to || (self != Scalar::Bool && self < to && self.bits() <= to.bits())
    }

    /// The kind in which an operator combines the two.
    pub fn common(self, other: Scalar) -> Option<Scalar> {
        let first = self.max(other) as usize;
        Scalar::ALL[first..].iter().copied().find(|&to| self.converts_to(to) && other.converts_to(to))
    }

    /// The type's name, and what stands before `vec` and `mat`.
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Scalar::Bool => ("bool", "b"),
            Scalar::I8 => ("int8_t", "i8"),
            Scalar::U8 => ("uint8_t", "u8"),
            Scalar::I16 => ("int16_t", "i16"),
            Scalar::U16 => ("uint16_t", "u16"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::I64 => ("int64_t", "i64"),
            Scalar::U64 => ("uint64_t", "u64"),
            Scalar::F16 => ("float16_t", "f16"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScalarSet(u16);

impl ScalarSet {
    pub const fn of(scalars: &[Scalar]) -> Self {
        match scalars {
            [] => ScalarSet(0),
            [first, rest @ ..] => ScalarSet(1 << *first as u16).union(Self::of(rest)),
        }
    }

    pub const fn union(self, other: Self) -> Self {
        ScalarSet(self.0 | other.0)
    }

    pub fn contains(self, scalar: Scalar) -> bool {
        self.0 & (1 << scalar as u16) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.contains(scalar))
    }
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

impl Numeric {
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Numeric { scalar, rows, columns: 1 }
    }

    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn count(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Numeric { scalar, ..self }
    }

    pub fn same_shape(self, other: Numeric) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
    }

    /// What indexing gives: a matrix's column or a vector's component.
    pub fn part(self) -> Self {
        Numeric::vector(self.scalar, if self.is_matrix() { self.rows } else { 1 })
    }

    pub fn part_count(self) -> u32 {
        if self.is_matrix() { self.columns.into() } else { self.rows.into() }
    }
}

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

    pub fn has_levels(self) -> bool {
        self.kind != ImageKind::Storage && !self.multisampled && !matches!(self.shape, Shape::Rectangle | Shape::Buffer)
    }

    fn name(self) -> String {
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Numeric(Numeric),
    Image(Image),
    Sampler {
        shadow: bool,
    },
    Array(Id<Array>),
    Struct(Id<Struct>),
    /// The address of a `buffer_reference` block.
    Reference(Id<Struct>),
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Type::Numeric(numeric)
    }
}

impl Type {
    pub const BOOL: Type = Type::scalar(Scalar::Bool);
    pub const INT: Type = Type::scalar(Scalar::I32);
    pub const UINT: Type = Type::scalar(Scalar::U32);
    pub const FLOAT: Type = Type::scalar(Scalar::F32);

    pub const fn scalar(scalar: Scalar) -> Type {
        Type::vector(scalar, 1)
    }

    pub const fn vector(scalar: Scalar, rows: u8) -> Type {
        Type::Numeric(Numeric::vector(scalar, rows))
    }

    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Type {
        Type::Numeric(Numeric { scalar, rows, columns })
    }

    pub fn numeric(self) -> Option<Numeric> {
        if let Type::Numeric(numeric) = self { Some(numeric) } else { None }
    }

    pub fn is_integer_scalar(self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.is_scalar() && numeric.scalar.is_integer())
    }

    pub fn converts_to(self, to: Type) -> bool {
        match (self, to) {
            (Type::Numeric(from), Type::Numeric(to)) => from.same_shape(to) && from.scalar.converts_to(to.scalar),
            _ => self == to,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// Set by specialisation constants: the expression and its default value.
    Specialized(ExprId, u32),
    /// Left open, for an initialiser, the indices used or the bound buffer to decide.
    Open,
}

impl Length {
    pub fn known(self) -> Option<u32> {
        match self {
            Length::Fixed(length) | Length::Specialized(_, length) => Some(length),
            Length::Open => None,
        }
    }
}

pub struct Array {
    pub element: Type,
    pub length: Length,
    summary: Summary,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    /// In a block these include what the member inherits from it.
    pub qualifiers: Qualifiers,
}

/// A struct, or the body of an interface block.
pub struct Struct {
    pub name: Name,
    /// The qualifiers of the block, if it is one.
    pub block: Option<Qualifiers>,
    pub members: Vec<Member>,
    summary: Summary,
}

impl Struct {
    pub fn has_located_member(&self) -> bool {
        self.members.iter().any(|member| member.qualifiers.get(Key::Location).is_some())
    }
}

/// What a type holds at any depth. It is kept with the type, so that no question needs a walk.
#[derive(Clone, Copy)]
pub struct Summary {
    pub scalars: u64,
    pub kinds: ScalarSet,
    /// The bytes of its largest scalar or reference.
    pub widest: u8,
    pub depth: u8,
    pub has_opaque: bool,
    pub has_open_array: bool,
    pub has_specialized_array: bool,
}

impl Summary {
    const EMPTY: Summary = Summary {
        scalars: 0,
        kinds: ScalarSet::of(&[]),
        widest: 1,
        depth: 0,
        has_opaque: false,
        has_open_array: false,
        has_specialized_array: false,
    };
}

#[derive(Default)]
pub struct Types {
    pub arrays: Arena<Array>,
    pub structs: Arena<Struct>,
    array_ids: FxHashMap<(Type, Length), Id<Array>>,
    /// For each member by name: its index, and how many scalars come before it.
    member_places: FxHashMap<(Id<Struct>, Name), (u32, u64)>,
}

impl Types {
    pub fn array(&mut self, element: Type, length: Length) -> Type {
        let inner = self.summary(element);
        let summary = Summary {
            scalars: inner.scalars.saturating_mul(length.known().unwrap_or(1).max(1).into()),
            depth: inner.depth.saturating_add(1),
            has_open_array: inner.has_open_array || length == Length::Open,
            has_specialized_array: inner.has_specialized_array || matches!(length, Length::Specialized(..)),
            ..inner
        };
        let id = self.array_ids.entry((element, length));
        Type::Array(*id.or_insert_with(|| self.arrays.push(Array { element, length, summary })))
    }

    pub fn new_struct(&mut self, name: Name, block: Option<Qualifiers>) -> Id<Struct> {
        self.structs.push(Struct { name, block, members: Vec::new(), summary: Summary::EMPTY })
    }

    /// Returns the member's index, or nothing if its name is taken.
    pub fn add_member(&mut self, id: Id<Struct>, member: Member) -> Option<u32> {
        let inner = self.summary(member.ty);
        let Struct { members, summary, .. } = &mut self.structs[id];
        let index = members.len() as u32;
        let Entry::Vacant(place) = self.member_places.entry((id, member.name)) else { return None };
        place.insert((index, summary.scalars));
        members.push(member);
        summary.scalars = summary.scalars.saturating_add(inner.scalars);
        summary.kinds = summary.kinds.union(inner.kinds);
        summary.depth = summary.depth.max(inner.depth.saturating_add(1));
        summary.widest = summary.widest.max(inner.widest);
        summary.has_opaque |= inner.has_opaque;
        summary.has_open_array |= inner.has_open_array;
        summary.has_specialized_array |= inner.has_specialized_array;
        Some(index)
    }

    pub fn find_member(&self, id: Id<Struct>, name: Name) -> Option<u32> {
        self.member_places.get(&(id, name)).map(|&(index, _)| index)
    }

    pub fn summary(&self, ty: Type) -> Summary {
        match ty {
            Type::Void => Summary::EMPTY,
            Type::Numeric(numeric) => Summary {
                scalars: numeric.count() as u64,
                kinds: ScalarSet(1 << numeric.scalar as u16),
                widest: (numeric.scalar.bits() / 8) as u8,
                ..Summary::EMPTY
            },
            Type::Image(_) | Type::Sampler { .. } => Summary { scalars: 1, has_opaque: true, ..Summary::EMPTY },
            Type::Reference(_) => Summary { scalars: 1, widest: 8, ..Summary::EMPTY },
            Type::Array(id) => self.arrays[id].summary,
            Type::Struct(id) => self.structs[id].summary,
        }
    }

    pub fn scalar_count(&self, ty: Type) -> usize {
        self.summary(ty).scalars as usize
    }

    /// The type without any array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self.arrays[id].element;
        }
        ty
    }

    /// Whether `ty` is a sampler or an image, or an array of them.
    pub fn is_opaque(&self, ty: Type) -> bool {
        matches!(self.innermost(ty), Type::Image(_) | Type::Sampler { .. })
    }

    pub fn is_open_array(&self, ty: Type) -> bool {
        matches!(ty, Type::Array(id) if self.arrays[id].length == Length::Open)
    }

    /// How many members, elements, columns or components a type has.
    pub fn part_count(&self, ty: Type) -> u32 {
        match ty {
            Type::Numeric(numeric) => numeric.part_count(),
            Type::Array(id) => self.arrays[id].length.known().unwrap_or(0),
            Type::Struct(id) => self.structs[id].members.len() as u32,
            _ => 0,
        }
    }

    /// The type of a member, element, column or component.
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match ty {
            Type::Numeric(numeric) => numeric.part().into(),
            Type::Array(id) => self.arrays[id].element,
            Type::Struct(id) => self.structs[id].members[index as usize].ty,
            _ => ty,
        }
    }

    /// How many scalars come before a part.
    pub fn scalars_before(&self, ty: Type, index: u32) -> usize {
        match ty {
            Type::Struct(id) => self.member_places[&(id, self.structs[id].members[index as usize].name)].1 as usize,
            _ => index as usize * self.scalar_count(self.part(ty, index)),
        }
    }

    /// The type as GLSL spells it.
    pub fn name(&self, ty: Type, names: &Names) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Numeric(Numeric { scalar, rows, columns }) => match (scalar.spelling(), columns, rows) {
                ((name, _), 1, 1) => name.to_owned(),
                ((_, prefix), 1, _) => format!("{prefix}vec{rows}"),
                ((_, prefix), ..) if rows == columns => format!("{prefix}mat{rows}"),
                ((_, prefix), ..) => format!("{prefix}mat{columns}x{rows}"),
            },
            Type::Image(image) => image.name(),
            Type::Sampler { shadow } => if shadow { "samplerShadow" } else { "sampler" }.to_owned(),
            Type::Struct(id) | Type::Reference(id) => names[self.structs[id].name].to_owned(),
            Type::Array(_) => {
                let mut name = self.name(self.innermost(ty), names);
                let mut rest = ty;
                while let Type::Array(id) = rest {
                    name += &self.arrays[id].length.known().map_or("[]".to_owned(), |length| format!("[{length}]"));
                    rest = self.arrays[id].element;
                }
                name
            }
        }
    }
}
