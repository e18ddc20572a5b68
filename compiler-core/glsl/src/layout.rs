//! Sizes, alignments and offsets in buffers, by the std140, std430 and scalar rules.

use rustc_hash::FxHashMap;

use crate::arena::Id;
use crate::qualifiers::{Flags, Key, Packing, Qualifiers};
use crate::types::{Member, Numeric, Struct, Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub row_major: bool,
}

impl Rules {
    /// The rules of a block that lives in a buffer.
    pub fn of_block(qualifiers: &Qualifiers) -> Option<Rules> {
        Some(Rules { packing: qualifiers.packing?, row_major: false })
    }

    pub fn for_member(self, member: &Member) -> Rules {
        Rules { row_major: self.row_major || member.qualifiers.has(Flags::ROW_MAJOR), ..self }
    }

    /// Arrays, matrices and structs are aligned to 16 bytes in std140.
    fn aggregate(self, alignment: u32) -> u32 {
        if self.packing == Packing::Std140 { alignment.max(16) } else { alignment }
    }

    fn vector(self, numeric: Numeric, count: u8) -> Extent {
        let bytes = numeric.scalar.bits() / 8;
        let aligned_count = match self.packing {
            Packing::Scalar | Packing::Captured => 1,
            Packing::Std140 | Packing::Std430 => count.next_power_of_two(),
        };
        Extent { size: bytes * u32::from(count), alignment: bytes * u32::from(aligned_count) }
    }

    /// One element of an array, with the padding that follows it.
    fn element(self, extent: Extent) -> Extent {
        let alignment = self.aggregate(extent.alignment);
        Extent { size: align(extent.size, alignment), alignment }
    }

    /// A struct or an array whose last number ends at `extent.size`.
    fn whole(self, extent: Extent) -> Extent {
        if self.packing == Packing::Scalar { extent } else { self.element(extent) }
    }

    /// One column of a matrix, or one row if it is row-major. Its size is the matrix stride.
    pub fn matrix_line(self, matrix: Numeric) -> Extent {
        self.element(self.vector(matrix, if self.row_major { matrix.columns } else { matrix.rows }))
    }
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u32,
    pub alignment: u32,
}

pub struct StructLayout {
    pub extent: Extent,
    /// Where the last member ends, before any padding.
    pub end: u32,
    pub offsets: Vec<u32>,
    /// The first member whose `offset` qualifier is misaligned or lies within another member.
    pub misplaced: Option<usize>,
}

/// Lays out each struct once.
#[derive(Default)]
pub struct Layouts(FxHashMap<(Id<Struct>, Rules), StructLayout>);

impl Layouts {
    pub fn extent(&mut self, types: &Types, ty: Type, rules: Rules) -> Extent {
        match ty {
            Type::Numeric(matrix) if matrix.is_matrix() => {
                let line = rules.matrix_line(matrix);
                Extent {
                    size: line.size * u32::from(if rules.row_major { matrix.rows } else { matrix.columns }),
                    ..line
                }
            }
            Type::Numeric(vector) => rules.vector(vector, vector.rows),
            Type::Reference(_) => Extent { size: 8, alignment: 8 },
            Type::Array(id) => {
                let element = self.extent(types, types.arrays[id].element, rules);
                let end = |last| rules.element(element).size.saturating_mul(last).saturating_add(element.size);
                rules.whole(Extent { size: types.part_count(ty).checked_sub(1).map_or(0, end), ..element })
            }
            Type::Struct(id) => self.of_struct(types, id, rules).extent,
            // A sampler in a struct lives elsewhere, and leaves an unused word here.
            Type::Void | Type::Image(_) | Type::Sampler { .. } => Extent { size: 4, alignment: 4 },
        }
    }

    /// Its size is the array stride.
    pub fn array_element(&mut self, types: &Types, element: Type, rules: Rules) -> Extent {
        rules.element(self.extent(types, element, rules))
    }

    pub fn of_struct(&mut self, types: &Types, id: Id<Struct>, rules: Rules) -> &StructLayout {
        if !self.0.contains_key(&(id, rules)) {
            let layout = self.place_members(types, &types.structs[id].members, rules);
            self.0.insert((id, rules), layout);
        }
        &self.0[&(id, rules)]
    }

    fn place_members(&mut self, types: &Types, members: &[Member], rules: Rules) -> StructLayout {
        let mut ranges = Vec::with_capacity(members.len());
        let (mut next, mut widest, mut misplaced) = (0, 1, None);
        for (index, member) in members.iter().enumerate() {
            let extent = self.extent(types, member.ty, rules.for_member(member));
            let forced = member.qualifiers.get(Key::Align).unwrap_or(1);
            let offset = align(member.qualifiers.get(Key::Offset).unwrap_or(align(next, extent.alignment)), forced);
            if !is_aligned(member.ty, offset, extent) {
                misplaced.get_or_insert(index);
            }
            next = offset.saturating_add(extent.size);
            widest = widest.max(extent.alignment);
            ranges.push((offset, next, index));
        }
        let offsets = ranges.iter().map(|&(offset, ..)| offset).collect();
        ranges.sort_unstable();
        let overlap = ranges.windows(2).find(|pair| pair[1].0 < pair[0].1).map(|pair| pair[0].2.max(pair[1].2));
        let size = ranges.last().map_or(0, |&(_, end, _)| end);
        StructLayout {
            extent: rules.whole(Extent { size, alignment: widest }),
            end: size,
            offsets,
            misplaced: misplaced.or(overlap),
        }
    }
}

/// Vulkan also lets a vector start at any of its components' alignment, if it crosses no 16-byte boundary.
fn is_aligned(ty: Type, offset: u32, extent: Extent) -> bool {
    let relaxed = |vector: Numeric| {
        !vector.is_matrix() && offset.is_multiple_of(vector.scalar.bits() / 8) && offset % 16 + extent.size <= 16
    };
    offset.is_multiple_of(extent.alignment) || ty.numeric().is_some_and(relaxed)
}

fn align(offset: u32, alignment: u32) -> u32 {
    offset.saturating_add(alignment - 1) & !(alignment - 1)
}
