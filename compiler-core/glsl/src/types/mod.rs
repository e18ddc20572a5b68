//! GLSL's types. A [`Type`] is a small value; arrays and structs keep their details in [`Types`].

mod image;
mod numeric;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

pub use self::image::{Image, ImageKind, Shape};
pub use self::numeric::{Numeric, Scalar, ScalarSet};
use crate::arena::{Arena, Id};
use crate::names::{Name, Names};
use crate::qualifiers::{Key, Qualifiers};
use crate::tree::ExprId;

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
    /// What a buffer reference is as a number.
    pub const ADDRESS: Type = Type::scalar(Scalar::U64);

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
    pub is_used: bool,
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
                kinds: ScalarSet::of(&[numeric.scalar]),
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

    pub fn is_block(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(id) if self.structs[id].block.is_some())
    }

    /// Whether `ty` is a block, or an array of them.
    pub fn holds_blocks(&self, ty: Type) -> bool {
        self.is_block(self.innermost(ty))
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
