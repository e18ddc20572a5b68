//! Image descriptors. Tiling is invisible to a shader, so every image is stored tightly packed.

use wavescope_isa::{Dim, Generation};

use super::{ABSENT, Field, SELECTS, Selects, assemble, field, format_number};
use crate::driver::Image;
use crate::error::{Fault, Outcome};
use crate::format::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    pub base: u64,
    pub format: Format,
    pub selects: Selects,
    pub dim: Dim,
    /// The third is the depth or the number of layers.
    pub extent: [u32; 3],
    pub levels: u32,
    pub samples: u32,
}

/// In the order of the TYPE field, from 8.
const TYPES: [Dim; 8] =
    [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::D1Array, Dim::D2Array, Dim::D2Msaa, Dim::D2MsaaArray];
const TYPE: Field = field(3, 28, 4);
/// In units of 256 bytes.
const BASE: Field = field(0, 0, 40);
const DEPTH: Field = field(4, 0, 13);

struct Layout {
    /// Before gfx10, the data format.
    format: Field,
    number_format: Field,
    width: Field,
    height: Field,
    /// The logarithm of the sample count in a multisampled image.
    last_level: Field,
    /// Later generations keep this in DEPTH.
    last_layer: Field,
    resource_level: Field,
}

fn layout(generation: Generation) -> Layout {
    let gcn = Layout {
        format: field(1, 20, 6),
        number_format: field(1, 26, 4),
        width: field(2, 0, 14),
        height: field(2, 14, 14),
        last_level: field(3, 16, 4),
        last_layer: DEPTH,
        resource_level: ABSENT,
    };
    let rdna = Layout { format: field(1, 20, 8), number_format: ABSENT, width: field(1, 30, 14), ..gcn };
    match generation {
        Generation::Gfx7 | Generation::Gfx8 => Layout { last_layer: field(5, 13, 13), ..gcn },
        Generation::Gfx9 => gcn,
        Generation::Gfx10 | Generation::Gfx10_3 => Layout { resource_level: field(2, 31, 1), ..rdna },
        Generation::Gfx11 | Generation::Gfx11_5 => rdna,
        Generation::Gfx12 => Layout { format: field(1, 17, 8), last_level: field(3, 15, 5), ..rdna },
    }
}

fn is_multisampled(dim: Dim) -> bool {
    matches!(dim, Dim::D2Msaa | Dim::D2MsaaArray)
}

impl ImageDescriptor {
    /// gfx9 has no one-dimensional images, so drivers make them two-dimensional there.
    pub fn new(image: &Image, base: u64, generation: Generation) -> Outcome<Self> {
        let dim = match image.dim {
            Dim::D1 if generation == Generation::Gfx9 => Dim::D2,
            Dim::D1Array if generation == Generation::Gfx9 => Dim::D2Array,
            dim => dim,
        };
        let [width, height, depth] = image.extent;
        let &Image { format, levels, samples, .. } = image;
        let extent = [width, height, if dim == Dim::D3 { depth } else { image.layers }];
        let descriptor = ImageDescriptor { base, format, selects: Selects::of(format), dim, extent, levels, samples };
        if extent.contains(&0)
            || levels == 0
            || Self::decode(&descriptor.encode(generation)?, generation)? != descriptor
        {
            return Fault::Launch.stop("no descriptor can describe an image of this size");
        }
        if descriptor.level_offset(levels) != image.bytes.len() as u64 {
            let (needed, given) = (descriptor.level_offset(levels), image.bytes.len());
            return Fault::Launch.stop(format_args!("the image needs {needed} bytes, not {given}"));
        }
        Ok(descriptor)
    }

    pub fn encode(&self, generation: Generation) -> Outcome<[u32; 8]> {
        let (layout, format) = (layout(generation), format_number(self.format, generation)?);
        let [width, height, depth] = self.extent.map(|size| u64::from(size) - 1);
        let last_level = if is_multisampled(self.dim) { self.samples.max(1).ilog2() } else { self.levels - 1 };
        let type_number = TYPES.iter().position(|&dim| dim == self.dim).expect("every dimension has a type") + 8;
        Ok(assemble(&[
            (BASE, self.base >> 8),
            (layout.format, if generation < Generation::Gfx10 { format & 15 } else { format }.into()),
            (layout.number_format, (format >> 4).into()),
            (layout.width, width),
            (layout.height, height),
            (layout.resource_level, 1),
            (SELECTS, self.selects.0.into()),
            (layout.last_level, last_level.into()),
            (TYPE, type_number as u64),
            (DEPTH, if self.dim == Dim::Cube && generation <= Generation::Gfx8 { depth / 6 } else { depth }),
            (if self.dim == Dim::D3 { ABSENT } else { layout.last_layer }, depth),
        ]))
    }

    pub fn decode(words: &[u32; 8], generation: Generation) -> Outcome<Self> {
        let layout = layout(generation);
        let format = Format::from_number(layout.format.read(words) | layout.number_format.read(words) << 4, generation);
        let (Some(type_index), Some(format)) = (TYPE.read(words).checked_sub(8), format) else {
            return Fault::Memory.stop("the descriptor is not that of an image");
        };
        let (dim, last_level) = (TYPES[type_index as usize], layout.last_level.read(words));
        let (levels, samples) = if is_multisampled(dim) { (1, 1 << last_level.min(4)) } else { (last_level + 1, 1) };
        let depth = if dim == Dim::D3 { DEPTH } else { layout.last_layer };
        Ok(ImageDescriptor {
            base: BASE.read_wide(words) << 8,
            format,
            selects: Selects(SELECTS.read(words)),
            dim,
            extent: [layout.width, layout.height, depth].map(|field| field.read(words) + 1),
            levels,
            samples,
        })
    }

    pub fn level_extent(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.extent.map(|size| size.checked_shr(level).unwrap_or(0).max(1));
        [width, height, if self.dim == Dim::D3 { depth } else { self.extent[2] }]
    }

    fn level_offset(&self, level: u32) -> u64 {
        let texels = (0..level).map(|level| self.level_extent(level).map(u64::from).iter().product::<u64>());
        texels.sum::<u64>() * u64::from(self.samples) * self.format.bytes() as u64
    }

    /// Where a texel lies, or `None` if the image does not have it.
    pub fn locate(&self, position: [u32; 3], level: u32, sample: u32) -> Option<u64> {
        let extent = self.level_extent(level);
        if level >= self.levels || sample >= self.samples || position.iter().zip(extent).any(|(&at, size)| at >= size) {
            return None;
        }
        let ([x, y, z], [width, height, _]) = (position.map(u64::from), extent.map(u64::from));
        let index = ((z * height + y) * width + x) * u64::from(self.samples) + u64::from(sample);
        Some(self.base + self.level_offset(level) + index * self.format.bytes() as u64)
    }
}
