//! The layout of a buffer, as a flat list of its scalars, vectors and matrices with the arrays that each lies in.

use super::Scalar;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its path, with `[]` for each array: `lights[].colour`.
    pub name: String,
    pub scalar: Scalar,
    pub offset: u32,
    /// From the outermost in.
    pub arrays: Vec<Axis>,
    pub columns: Axis,
    pub rows: Axis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// Zero for an array without a length.
    pub length: u32,
    /// In bytes.
    pub stride: u32,
}

/// One scalar of a field.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub offset: usize,
    /// Counts the field's scalars in the order of the source: by element, then column, then row.
    pub index: usize,
    /// Counts through all the arrays that the field lies in.
    pub element: usize,
    pub column: usize,
    pub row: usize,
}

impl Axis {
    pub const SINGLE: Axis = Axis { length: 1, stride: 0 };
}

impl Block {
    /// Gives a length to the arrays that have none.
    #[must_use]
    pub fn with_length(&self, length: u32) -> Block {
        let mut block = self.clone();
        let axes = block.fields.iter_mut().flat_map(|field| &mut field.arrays);
        axes.filter(|axis| axis.length == 0).for_each(|axis| axis.length = length);
        block
    }

    /// Makes the arrays that have no length as long as fits in a buffer of this size.
    #[must_use]
    pub fn fitted(&self, bytes: usize) -> Block {
        let lengths = self.unsized_arrays().map(|(start, stride)| (bytes as u64).saturating_sub(start) / stride.max(1));
        self.with_length(lengths.max().unwrap_or(0) as u32)
    }

    /// An array of `count` such blocks, with 16-byte alignment.
    #[must_use]
    pub fn repeated(&self, count: u32) -> Block {
        let (mut block, stride) = (self.clone(), self.bytes().next_multiple_of(16) as u32);
        block.fields.iter_mut().for_each(|field| field.arrays.insert(0, Axis { length: count, stride }));
        block
    }

    /// For each field in an array without a length, its first offset and its stride.
    fn unsized_arrays(&self) -> impl Iterator<Item = (u64, u64)> {
        self.fields.iter().filter_map(|field| {
            Some((field.offset.into(), field.arrays.iter().find(|axis| axis.length == 0)?.stride.into()))
        })
    }

    pub(crate) fn has_unsized_array(&self) -> bool {
        self.unsized_arrays().next().is_some()
    }

    /// Up to the end of the last scalar, or of the last array with its padding.
    pub fn bytes(&self) -> u64 {
        let end = |field: &Field| {
            let Some(outer) = field.arrays.first() else { return field.end() };
            let siblings = self.fields.iter().filter(|other| other.array_name() == field.array_name());
            let start = siblings.map(|sibling| u64::from(sibling.offset)).min().unwrap_or(0);
            field.end().max(start + u64::from(outer.length) * u64::from(outer.stride))
        };
        let last = self.fields.iter().max_by_key(|field| field.end());
        last.map_or(0, end)
    }

    pub fn scalars(&self) -> u64 {
        self.fields.iter().map(Field::scalars).fold(0, u64::saturating_add)
    }
}

impl Field {
    fn axes(&self) -> impl DoubleEndedIterator<Item = &Axis> {
        self.arrays.iter().chain([&self.columns, &self.rows])
    }

    pub fn scalars(&self) -> u64 {
        self.axes().map(|axis| u64::from(axis.length)).fold(1, u64::saturating_mul)
    }

    fn end(&self) -> u64 {
        let reach = self.axes().map(|axis| u64::from(axis.length.saturating_sub(1)) * u64::from(axis.stride));
        reach.fold(u64::from(self.offset) + u64::from(self.scalar.bytes()), u64::saturating_add)
    }

    /// The name of the outermost array that it lies in.
    pub(crate) fn array_name(&self) -> Option<&str> {
        self.name.split_once("[]").map(|(name, _)| name)
    }

    /// The part of it in one element of its outermost array.
    #[must_use]
    pub fn element(&self, index: u32) -> Field {
        let Some((outer, inner)) = self.arrays.split_first() else { return self.clone() };
        let offset = self.offset.saturating_add(index.saturating_mul(outer.stride));
        Field { offset, arrays: inner.into(), ..self.clone() }
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let (columns, rows) = (self.columns.length as usize, self.rows.length as usize);
        (0..self.scalars() as usize).map(move |index| {
            let (_, offset) = self.axes().rfold((index, self.offset as usize), |(rest, offset), axis| {
                let length = axis.length as usize;
                (rest / length, offset.saturating_add((rest % length).saturating_mul(axis.stride as usize)))
            });
            Site { offset, index, element: index / rows / columns, column: index / rows % columns, row: index % rows }
        })
    }

    /// Such as `f32×3`, `f32×4×4` or `u32 [256]`.
    pub fn type_name(&self) -> String {
        let shape = [self.columns, self.rows].into_iter().filter(|axis| axis.length > 1);
        let arrays = self.arrays.iter().map(|axis| match axis.length {
            0 => " []".into(),
            length => format!(" [{length}]"),
        });
        [self.scalar.name()].into_iter().chain(shape.map(|axis| format!("×{}", axis.length))).chain(arrays).collect()
    }
}
