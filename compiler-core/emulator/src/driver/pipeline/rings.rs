//! The rings through which stages pass data, and their descriptors as PAL builds them.
//!
//! Only the piece of a ring that the hardware has given to a group is mapped while the group runs.

use wavescope_isa::launch::global_table;
use wavescope_isa::program::Program;

use crate::descriptor::BufferDescriptor;
use crate::memory::{Kind, Region};

/// Far more than the pieces of any ring reach.
const RING_BYTES: u32 = 1 << 30;
/// Where a group's parameters start in the attribute ring, as its SGPR says it. Not zero, so that it matters.
pub const ATTRIBUTE_OFFSET: u32 = 3;
pub const ATTRIBUTE_OFFSET_BYTES: u32 = 512 * ATTRIBUTE_OFFSET;

#[derive(Clone, Copy)]
pub enum Ring {
    Attributes,
    Factors,
    OffChip,
    EsToGs,
    GsToVs,
}

impl Ring {
    fn address(self) -> u64 {
        (0xb0 + self as u64) << 32
    }

    /// The offset and the memory of the piece for the group with this number. Neighbouring groups get different ones,
    /// and none starts the ring.
    pub fn piece(self, group: usize, bytes: u32) -> (u32, Region) {
        let offset = (1 + group as u32 % 5) * bytes.max(1).next_multiple_of(256);
        (offset, Region::undefined(self.address() + u64::from(offset), Kind::Ring, bytes as usize))
    }
}

/// The attribute ring as the pixel stage reads it.
pub fn attribute_ring(program: &Program) -> BufferDescriptor {
    let stride = 16 * program.layout.parameters.len() as u32;
    BufferDescriptor::attribute_ring(program.target.generation, Ring::Attributes.address(), RING_BYTES, stride)
}

/// Room in the attribute ring for a group's vertices, which it holds in runs of 32.
pub fn attribute_piece(program: &Program, vertices: usize) -> Region {
    let ring = attribute_ring(program);
    let bytes = vertices.next_multiple_of(32) * ring.stride as usize;
    Region::undefined(ring.base + u64::from(ATTRIBUTE_OFFSET_BYTES), Kind::AttributeRing, bytes)
}

/// Each with its offset in the driver's table. The driver knows no strides: shaders must put them in.
pub fn descriptors(program: &Program) -> impl Iterator<Item = (u32, BufferDescriptor)> {
    let generation = program.target.generation;
    let plain = |ring: Ring| BufferDescriptor::raw(generation, ring.address(), RING_BYTES);
    let swizzled = |ring: Ring, records, lanes| BufferDescriptor::swizzled(generation, ring.address(), records, lanes);
    let mut attributes = attribute_ring(program);
    attributes.stride = 16;
    let streams = [0, 1, 2, 3].map(|stream| (global_table::GS_RING_OUT + 16 * stream, swizzled(Ring::GsToVs, 64, 16)));
    streams.into_iter().chain([
        (global_table::ES_RING_OUT, swizzled(Ring::EsToGs, RING_BYTES, 64)),
        (global_table::GS_RING_IN, plain(Ring::EsToGs)),
        (global_table::VS_RING_IN, plain(Ring::GsToVs)),
        (global_table::TESS_FACTOR_RING, plain(Ring::Factors)),
        (global_table::OFF_CHIP_RING, plain(Ring::OffChip)),
        (global_table::ATTRIBUTE_RING, attributes),
    ])
}
