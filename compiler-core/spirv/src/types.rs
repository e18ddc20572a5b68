//! A module's types: how each splits into scalars, and where its parts lie in each kind of storage.

use std::ops::Index;

use spirv::{Dim, StorageClass};
use wavescope_ir::AccessFlags;

use crate::binary::Id;
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::term::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId(u32);

/// The ways in which a value is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Counts scalars: values, and variables that the builder keeps.
    Scalars,
    /// Bytes, each scalar taking whole dwords: local arrays.
    Dwords,
    /// Bytes, each scalar aligned to its own size: shared memory.
    Packed,
    /// Bytes, as the decorations say: buffers.
    Explicit,
}

/// One number for each [`Layout`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent([u32; 4]);

impl Index<Layout> for Extent {
    type Output = u32;

    fn index(&self, layout: Layout) -> &u32 {
        &self.0[layout as usize]
    }
}

impl Extent {
    fn of(scalar: Scalar) -> Self {
        let bytes = scalar.bits() / 8;
        Extent([1, bytes.max(4), bytes, bytes])
    }

    fn times(self, count: u32) -> Self {
        Extent(self.0.map(|size| size.saturating_mul(count)))
    }

    fn plus(self, other: Extent) -> Self {
        Extent(std::array::from_fn(|layout| self.0[layout].saturating_add(other.0[layout])))
    }

    fn with(mut self, layout: Layout, size: u32) -> Self {
        self.0[layout as usize] = size;
        self
    }

    fn aligned(self, alignment: u32) -> Self {
        self.with(Layout::Packed, self[Layout::Packed].checked_next_multiple_of(alignment).unwrap_or(u32::MAX))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    /// It is a storage image, which may be written.
    pub storage: bool,
    /// How many its format has, or 4 if that is not known.
    pub channels: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Also stands for a function type, which nothing here looks into.
    Void,
    Scalar {
        scalar: Scalar,
        signed: bool,
    },
    Vector,
    Matrix,
    Array,
    RuntimeArray,
    Struct {
        first_member: u32,
    },
    /// The pointee may be declared later.
    Pointer {
        class: StorageClass,
        pointee: Id,
    },
    /// An image or a sampler is two scalars: a constant that names its binding, and its index there.
    Image(ImageType),
    Sampler,
    /// An image, then a sampler.
    SampledImage(ImageType),
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// The id that carries its decorations.
    pub id: Id,
    pub kind: Kind,
    /// Of a vector, a matrix or an array.
    pub element: TypeId,
    /// How many elements or members it has.
    pub length: u32,
    /// The type of a scalar, of a vector's components, or of a pointer's address.
    pub scalar: Option<Scalar>,
    pub size: Extent,
    /// Its `ArrayStride`.
    pub stride: u32,
    /// In the packed layout.
    pub alignment: u32,
    /// How many nodes its tree has, which bounds the work of handling a value. The maximum if it has no values.
    pub parts: u32,
    pub has_array: bool,
    depth: u8,
}

impl Type {
    pub fn scalars(&self) -> usize {
        self.size[Layout::Scalars] as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MatrixLayout {
    pub stride: u32,
    pub row_major: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub ty: TypeId,
    pub offset: Extent,
    pub matrix: MatrixLayout,
    pub flags: AccessFlags,
}

impl Member {
    pub fn new(ty: TypeId) -> Self {
        Member { ty, offset: Extent::default(), matrix: MatrixLayout::default(), flags: AccessFlags::empty() }
    }

    pub fn set_explicit_offset(&mut self, offset: u32) {
        self.offset = self.offset.with(Layout::Explicit, offset);
    }
}

pub struct Types {
    types: Vec<Type>,
    members: Vec<Member>,
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }
}

impl Types {
    pub fn new() -> Self {
        Types { types: Vec::with_capacity(48), members: Vec::with_capacity(24) }
    }

    /// Adds a type that holds no other.
    pub fn add_simple(&mut self, id: Id, kind: Kind, stride: u32) -> Result<TypeId> {
        let (scalar, size) = match kind {
            Kind::Scalar { scalar, .. } => (Some(scalar), Some(Extent::of(scalar))),
            Kind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                (Some(Scalar::I64), Some(Extent::of(Scalar::I64)))
            }
            Kind::Image(_) | Kind::Sampler => (None, Some(Extent::of(Scalar::I32).times(2))),
            Kind::SampledImage(_) => (None, Some(Extent::of(Scalar::I32).times(4))),
            _ => (None, None),
        };
        self.add(Type {
            id,
            kind,
            element: TypeId(0),
            length: 0,
            scalar,
            size: size.unwrap_or_default(),
            stride,
            alignment: scalar.map_or(4, |scalar| scalar.bits() / 8),
            parts: size.map_or(u32::MAX, |size| size[Layout::Scalars]),
            has_array: false,
            depth: 0,
        })
    }

    /// Adds a vector, a matrix or an array.
    pub fn add_sequence(&mut self, id: Id, kind: Kind, element: TypeId, length: u32, stride: u32) -> Result<TypeId> {
        let inner = self[element];
        let is_array = matches!(kind, Kind::Array | Kind::RuntimeArray);
        let fits = match kind {
            Kind::Vector => matches!(inner.kind, Kind::Scalar { .. }),
            Kind::Matrix => inner.kind == Kind::Vector && inner.scalar.is_some_and(Scalar::is_float),
            _ => inner.kind != Kind::Void,
        };
        ensure!(fits, "%{} cannot be the element of this type", inner.id);
        ensure!(is_array || (2..=4).contains(&length), "vectors and matrices have 2 to 4 elements, not {length}");
        ensure!(length != 0 || kind == Kind::RuntimeArray, "an array has no elements");
        let size = inner.size.times(length);
        self.add(Type {
            id,
            kind,
            element,
            length,
            scalar: inner.scalar.filter(|_| kind == Kind::Vector),
            size: if is_array { size.with(Layout::Explicit, stride.saturating_mul(length)) } else { size },
            stride,
            parts: if length == 0 { u32::MAX } else { inner.parts.saturating_mul(length).saturating_add(1) },
            has_array: is_array,
            depth: inner.depth + 1,
            ..inner
        })
    }

    /// Each member comes with its explicit offset, and gets the others here.
    pub fn add_struct(&mut self, id: Id, members: &[Member]) -> Result<TypeId> {
        let mut whole = Type {
            id,
            kind: Kind::Struct { first_member: self.members.len() as u32 },
            element: TypeId(0),
            length: members.len() as u32,
            scalar: None,
            size: Extent::default(),
            stride: 0,
            alignment: 1,
            parts: 1,
            has_array: false,
            depth: 0,
        };
        for member in members {
            let inner = self[member.ty];
            let offset = whole.size.aligned(inner.alignment).with(Layout::Explicit, member.offset[Layout::Explicit]);
            self.members.push(Member { offset, ..*member });
            let end = offset.plus(inner.size.with(Layout::Explicit, self.explicit_size(member)));
            whole.size = end.with(Layout::Explicit, end[Layout::Explicit].max(whole.size[Layout::Explicit]));
            whole.alignment = whole.alignment.max(inner.alignment);
            whole.parts = whole.parts.saturating_add(inner.parts);
            whole.has_array |= inner.has_array;
            whole.depth = whole.depth.max(inner.depth + 1);
        }
        self.add(Type { size: whole.size.aligned(whole.alignment), ..whole })
    }

    fn explicit_size(&self, member: &Member) -> u32 {
        let ty = &self[member.ty];
        match ty.kind {
            Kind::Matrix if member.matrix.row_major => member.matrix.stride.saturating_mul(self[ty.element].length),
            Kind::Matrix => member.matrix.stride.saturating_mul(ty.length),
            _ => ty.size[Layout::Explicit],
        }
    }

    fn add(&mut self, ty: Type) -> Result<TypeId> {
        ensure!(ty.depth <= limits::TYPE_DEPTH, "types nest more than {} deep", limits::TYPE_DEPTH);
        self.types.push(ty);
        Ok(TypeId(self.types.len() as u32 - 1))
    }

    /// Completes a pointer that was declared ahead of its pointee.
    pub fn complete_pointer(&mut self, pointer: TypeId, pointee: Id) -> Result<()> {
        match &mut self.types[pointer.0 as usize].kind {
            Kind::Pointer { pointee: missing @ 0, .. } => *missing = pointee,
            _ => bail!("a type is defined twice"),
        }
        Ok(())
    }

    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        self.types.iter().any(|ty| ty.scalar == Some(scalar))
    }

    pub fn members(&self, ty: TypeId) -> &[Member] {
        match self[ty].kind {
            Kind::Struct { first_member } => &self.members[first_member as usize..][..self[ty].length as usize],
            _ => &[],
        }
    }

    /// The type of an element or member, and how many scalars come before it.
    pub fn child(&self, ty: TypeId, index: u32) -> Result<(TypeId, usize)> {
        let whole = &self[ty];
        ensure!(index < whole.length, "%{} has no element {index}", whole.id);
        Ok(match self.members(ty).get(index as usize) {
            Some(member) => (member.ty, member.offset[Layout::Scalars] as usize),
            None => (whole.element, index as usize * self[whole.element].scalars()),
        })
    }

    /// Visits the type's scalars in order.
    pub fn for_each_scalar(&self, ty: TypeId, visit: &mut dyn FnMut(Scalar)) {
        let whole = &self[ty];
        match (whole.scalar, whole.kind) {
            (Some(scalar), _) => (0..whole.scalars()).for_each(|_| visit(scalar)),
            (_, Kind::Struct { .. }) => self.members(ty).iter().for_each(|it| self.for_each_scalar(it.ty, visit)),
            (_, Kind::Matrix | Kind::Array) => {
                (0..whole.length).for_each(|_| self.for_each_scalar(whole.element, visit))
            }
            _ => (0..whole.scalars()).for_each(|_| visit(Scalar::I32)),
        }
    }

    /// Whether values of the two types are made alike, whatever their decorations and signedness.
    #[inline]
    pub fn alike(&self, a: TypeId, b: TypeId) -> bool {
        a == b || self.made_alike(a, b)
    }

    fn made_alike(&self, a: TypeId, b: TypeId) -> bool {
        let (first, second) = (&self[a], &self[b]);
        if first.length != second.length || first.scalar != second.scalar || first.parts > limits::VALUE_PARTS {
            return false;
        }
        match (first.kind, second.kind) {
            (Kind::Struct { .. }, Kind::Struct { .. }) => {
                self.members(a).iter().zip(self.members(b)).all(|(a, b)| self.alike(a.ty, b.ty))
            }
            (Kind::Matrix, Kind::Matrix) | (Kind::Array, Kind::Array) => self.alike(first.element, second.element),
            (a, b) => first.scalar.is_some() || a == b,
        }
    }

    /// Whether an integer, or a vector's integers, are signed.
    pub fn is_signed(&self, ty: TypeId) -> bool {
        let scalar = if self[ty].kind == Kind::Vector { self[ty].element } else { ty };
        matches!(self[scalar].kind, Kind::Scalar { signed: true, .. })
    }
}
