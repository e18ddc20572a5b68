//! Buffer descriptors, and the addresses and bounds that follow from them.

use wavescope_isa::Generation;

use super::{ABSENT, Field, SELECTS, Selects, assemble, field, format_number};
use crate::error::{Fault, Outcome};
use crate::format::{Channels, Format, Numeric};
use crate::memory::ADDRESS_MASK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDescriptor {
    generation: Generation,
    pub base: u64,
    pub stride: u32,
    pub records: u32,
    pub selects: Selects,
    format: u32,
    /// The size of the pieces in which neighbouring records are interleaved; zero if they are not.
    pub element_bytes: u32,
    /// How many records are interleaved.
    index_stride: u32,
    /// The lane's number is added to the index.
    pub add_lane: bool,
    /// OOB_SELECT, from gfx10 on.
    bounds: u32,
}

const INDEX_AND_OFFSET: u32 = 0;
const INDEX_ONLY: u32 = 1;
const UNCHECKED: u32 = 2;
const RAW: u32 = 3;

const BASE: Field = field(0, 0, 48);
const STRIDE: Field = field(1, 16, 14);
const RECORDS: Field = field(2, 0, 32);
const INDEX_STRIDE: Field = field(3, 21, 2);
const ADD_LANE: Field = field(3, 23, 1);
const TYPE: Field = field(3, 30, 2);

struct Layout {
    swizzle: Field,
    element_size: Field,
    /// Before gfx10, the data format.
    format: Field,
    number_format: Field,
    resource_level: Field,
    bounds: Field,
}

fn layout(generation: Generation) -> Layout {
    let gcn = Layout {
        swizzle: field(1, 31, 1),
        element_size: ABSENT,
        format: field(3, 15, 4),
        number_format: field(3, 12, 3),
        resource_level: ABSENT,
        bounds: ABSENT,
    };
    let rdna = Layout { format: field(3, 12, 7), number_format: ABSENT, bounds: field(3, 28, 2), ..gcn };
    match generation {
        Generation::Gfx7 | Generation::Gfx8 => Layout { element_size: field(3, 19, 2), ..gcn },
        Generation::Gfx9 => gcn,
        Generation::Gfx10 | Generation::Gfx10_3 => Layout { resource_level: field(3, 24, 1), ..rdna },
        _ => Layout { swizzle: field(1, 30, 2), format: field(3, 12, 6), ..rdna },
    }
}

impl BufferDescriptor {
    /// A uniform or storage buffer.
    pub fn raw(generation: Generation, base: u64, bytes: u32) -> Self {
        let format = Format::new(Channels::R32, Numeric::Float).number(generation).expect("every generation has it");
        BufferDescriptor {
            generation,
            base,
            stride: 0,
            records: bytes,
            selects: Selects::of(Format::new(Channels::Rgba32, Numeric::Float)),
            format,
            element_bytes: 0,
            index_stride: 8,
            add_lane: false,
            bounds: RAW,
        }
    }

    /// A texel or vertex buffer. gfx8 alone counts its size in bytes.
    pub fn formatted(generation: Generation, base: u64, bytes: u32, format: Format) -> Outcome<Self> {
        let stride = format.bytes() as u32;
        Ok(BufferDescriptor {
            stride,
            records: bytes / stride * if generation == Generation::Gfx8 { stride } else { 1 },
            selects: Selects::of(format),
            format: format_number(format, generation)?,
            bounds: INDEX_AND_OFFSET,
            ..Self::raw(generation, base, 0)
        })
    }

    /// A vertex buffer whose loads bring their own formats.
    pub fn vertex(generation: Generation, base: u64, bytes: u32, stride: u32) -> Self {
        let plain = BufferDescriptor { stride, ..Self::raw(generation, base, bytes) };
        match stride {
            1.. if generation != Generation::Gfx8 => {
                BufferDescriptor { records: bytes.div_ceil(stride), bounds: INDEX_ONLY, ..plain }
            }
            _ => plain,
        }
    }

    pub fn scratch(generation: Generation, base: u64, wave_size: u32) -> Self {
        Self::swizzled(generation, base, u32::MAX, wave_size)
    }

    /// A buffer in which each lane has a record, and this many lanes interleave their dwords.
    pub fn swizzled(generation: Generation, base: u64, records: u32, lanes: u32) -> Self {
        // With ADD_TID_ENABLE, gfx8 and gfx9 take the data format for the stride's upper bits.
        let plain = Self::raw(generation, base, records);
        let format = if matches!(generation, Generation::Gfx8 | Generation::Gfx9) { 0 } else { plain.format };
        BufferDescriptor { element_bytes: 4, index_stride: lanes, add_lane: true, format, bounds: UNCHECKED, ..plain }
    }

    /// `stride` is 16 bytes for each parameter.
    pub fn attribute_ring(generation: Generation, base: u64, bytes: u32, stride: u32) -> Self {
        let plain = Self::raw(generation, base, bytes);
        BufferDescriptor { stride, element_bytes: 16, index_stride: 32, bounds: INDEX_AND_OFFSET, ..plain }
    }

    pub fn encode(&self) -> [u32; 4] {
        let layout = layout(self.generation);
        let size_code = self.element_bytes.max(2).ilog2() - 1;
        assemble(&[
            (BASE, self.base),
            (STRIDE, self.stride.into()),
            (layout.swizzle, size_code.into()),
            (RECORDS, self.records.into()),
            (SELECTS, self.selects.0.into()),
            (layout.format, self.format.into()),
            (layout.number_format, (self.format >> 4).into()),
            (layout.element_size, size_code.into()),
            (INDEX_STRIDE, (self.index_stride / 8).ilog2().into()),
            (ADD_LANE, self.add_lane.into()),
            (layout.resource_level, 1),
            (layout.bounds, self.bounds.into()),
        ])
    }

    pub fn decode(words: &[u32; 4], generation: Generation) -> Outcome<Self> {
        if TYPE.read(words) != 0 {
            return Fault::Memory.stop("the descriptor is not that of a buffer");
        }
        let layout = layout(generation);
        let element_bytes = match layout.swizzle.read(words) {
            0 => 0,
            _ if generation <= Generation::Gfx8 => 2 << layout.element_size.read(words),
            size_code => 2 << size_code,
        };
        Ok(BufferDescriptor {
            generation,
            base: BASE.read_wide(words),
            stride: STRIDE.read(words),
            records: RECORDS.read(words),
            selects: Selects(SELECTS.read(words)),
            format: layout.format.read(words) | layout.number_format.read(words) << 4,
            element_bytes,
            index_stride: 8 << INDEX_STRIDE.read(words),
            add_lane: ADD_LANE.read(words) == 1,
            bounds: layout.bounds.read(words),
        })
    }

    pub fn format(&self) -> Option<Format> {
        Format::from_number(self.format, self.generation)
    }

    /// The buffer as an access with no index sees it. ACO relies on this: its descriptors for constant data have the
    /// sign of the program counter in their stride and swizzle fields.
    pub fn unindexed(self) -> Self {
        let stride = if self.generation < Generation::Gfx10 { 0 } else { self.stride };
        BufferDescriptor { stride, element_bytes: 0, ..self }
    }

    /// The size as scalar loads see it.
    pub fn scalar_bytes(&self) -> u64 {
        u64::from(self.records) * if self.generation == Generation::Gfx8 { 1 } else { self.stride.max(1).into() }
    }

    /// Where `size` bytes lie, or `None` if they are out of bounds.
    #[inline]
    pub fn locate(&self, index: u32, offset: u32, scalar_offset: u32, size: u32) -> Option<u64> {
        let (index, offset, scalar_offset) = (u64::from(index), u64::from(offset), u64::from(scalar_offset));
        let (stride, element, group) =
            (u64::from(self.stride), u64::from(self.element_bytes), u64::from(self.index_stride));
        let position = match element {
            0 => index * stride + offset,
            _ => {
                (index / group * stride + offset / element * element) * group
                    + index % group * element
                    + offset % element
            }
        };
        // gfx7 leaves the scalar offset out of the check.
        let checked_offset = if self.generation == Generation::Gfx7 { 0 } else { scalar_offset };
        let records = u64::from(self.records);
        let inside = match self.bounds_check() {
            INDEX_AND_OFFSET => index < records && offset < stride,
            INDEX_ONLY => index < records,
            UNCHECKED => records != 0,
            _ => position + checked_offset + u64::from(size) <= records,
        };
        inside.then_some((self.base + scalar_offset + position) & ADDRESS_MASK)
    }

    fn bounds_check(&self) -> u32 {
        match self.generation {
            Generation::Gfx7 | Generation::Gfx9 if self.stride != 0 => INDEX_ONLY,
            Generation::Gfx8 if self.stride != 0 && self.element_bytes != 0 => INDEX_ONLY,
            Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => RAW,
            _ => self.bounds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scratch_descriptor_has_the_words_that_aco_builds() {
        let words = BufferDescriptor::scratch(Generation::Gfx8, 0x12_3456_7800, 64).encode();
        let without_selects = [words[0], words[1], words[2], words[3] & !0xfff];
        assert_eq!(without_selects, [0x3456_7800, 0x8000_0012, u32::MAX, 0x00e8_0000]);
    }

    #[test]
    fn scratch_interleaves_the_dwords_of_a_wave() {
        let scratch = BufferDescriptor::scratch(Generation::Gfx10_3, 0x1000, 32);
        let scratch = BufferDescriptor::decode(&scratch.encode(), Generation::Gfx10_3).unwrap();
        assert_eq!(scratch.locate(3, 9, 0x400, 1), Some(0x1000 + 0x400 + 2 * 128 + 3 * 4 + 1));
    }
}
