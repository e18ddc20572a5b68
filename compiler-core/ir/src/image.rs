//! Image operations and their many optional arguments.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::{AccessFlags, Atomic, Value};

/// The result is a tuple of 32-bit values, except that a store has none and an atomic gives the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageAction {
    /// Four components, or with a `Compare` just the first. Without `Lod` or gradients it takes derivatives.
    Sample,
    /// This component of four texels. Level 0 unless there is a `Lod` or a `Bias`.
    Gather(u8),
    /// Four components at integer coordinates.
    Load,
    Store,
    Atomic(Atomic),
    /// The level that would be read, and the unclamped level of detail.
    QueryLod,
    /// As many components as the dimension has, then the layers. Takes an optional `Lod`.
    QuerySize,
    QueryLevels,
    QuerySamples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    One,
    Two,
    Three,
    /// Sampled by direction `X`, `Y`, `Z` (and `Layer`); loaded and stored by `X`, `Y` and `Z` = 6 × layer + face.
    Cube,
    /// A texel buffer.
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    pub action: ImageAction,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub is_storage: bool,
    /// Set only for a gather.
    pub has_integer_texels: bool,
    /// Component 4 of the result is a residency code, which is 0 if every texel was resident.
    pub sparse: bool,
    /// If any bit is set, the result holds just those channels, as half floats, two to a component.
    pub half_channels: u8,
    pub flags: AccessFlags,
    /// One bit per [`Slot`] that has an argument; `Builder::image` fills it in.
    pub slots: u32,
}

impl ImageOp {
    pub fn has(self, slot: Slot) -> bool {
        self.slots >> slot as u32 & 1 != 0
    }

    pub(crate) fn has_implicit_derivatives(self) -> bool {
        match self.action {
            ImageAction::Sample => !self.has(Slot::Lod) && !self.has(Slot::DxX),
            ImageAction::Gather(_) => self.has(Slot::Bias),
            ImageAction::QueryLod => true,
            _ => false,
        }
    }
}

/// The arguments that an image operation may have, 32 bits each (64 for the data of a 64-bit atomic), in the order
/// in which the hardware takes its addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Image,
    Sampler,
    /// The texel to store, or an atomic's value and then its comparand.
    Data0,
    Data1,
    Data2,
    Data3,
    OffsetX,
    OffsetY,
    OffsetZ,
    Bias,
    Compare,
    DxX,
    DxY,
    DxZ,
    DyX,
    DyY,
    DyZ,
    X,
    Y,
    Z,
    /// Not yet rounded, where it is a float.
    Layer,
    SampleIndex,
    Lod,
    MinLod,
}

impl Slot {
    pub const DATA: [Slot; 4] = [Slot::Data0, Slot::Data1, Slot::Data2, Slot::Data3];
    pub const OFFSET: [Slot; 3] = [Slot::OffsetX, Slot::OffsetY, Slot::OffsetZ];
    pub const DX: [Slot; 3] = [Slot::DxX, Slot::DxY, Slot::DxZ];
    pub const DY: [Slot; 3] = [Slot::DyX, Slot::DyY, Slot::DyZ];
    pub const COORDINATES: [Slot; 3] = [Slot::X, Slot::Y, Slot::Z];
}

/// An image instruction's arguments by slot. The instruction itself lists only those that are present.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImageArgs([Option<Value>; Slot::MinLod as usize + 1]);

impl ImageArgs {
    pub fn unpack(op: ImageOp, args: &[Value]) -> Self {
        let mut args = args.iter().copied();
        Self(std::array::from_fn(|slot| if op.slots >> slot & 1 != 0 { args.next() } else { None }))
    }

    /// The arguments present from `first` to `last`.
    pub fn range(&self, first: Slot, last: Slot) -> SmallVec<[Value; 16]> {
        self.0[first as usize..=last as usize].iter().flatten().copied().collect()
    }

    pub(crate) fn slots(&self) -> u32 {
        self.0.iter().enumerate().map(|(slot, value)| u32::from(value.is_some()) << slot).sum()
    }
}

impl Index<Slot> for ImageArgs {
    type Output = Option<Value>;

    fn index(&self, slot: Slot) -> &Option<Value> {
        &self.0[slot as usize]
    }
}

impl IndexMut<Slot> for ImageArgs {
    fn index_mut(&mut self, slot: Slot) -> &mut Option<Value> {
        &mut self.0[slot as usize]
    }
}
