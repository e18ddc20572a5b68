//! Sampler descriptors.

use wavescope_isa::Generation;

use super::{Field, assemble, field};
use crate::driver::{Border, Compare, Filter, Sampler, Wrap};
use crate::error::{Fault, Outcome};

const WRAP: [Field; 3] = [field(0, 0, 3), field(0, 3, 3), field(0, 6, 3)];
const COMPARE: Field = field(0, 12, 3);
const UNNORMALIZED: Field = field(0, 15, 1);
const LOD_BIAS: Field = field(2, 0, 14);
const MAG_FILTER: Field = field(2, 20, 2);
const MIN_FILTER: Field = field(2, 22, 2);
/// Counts from 1, since 0 turns mipmapping off.
const MIP_FILTER: Field = field(2, 26, 2);
const BORDER: Field = field(3, 30, 2);
/// Levels of detail have eight fractional bits.
const LOD_UNIT: f32 = 256.0;

fn lod_limits(generation: Generation) -> [Field; 2] {
    let width = if generation >= Generation::Gfx12 { 13 } else { 12 };
    [field(1, 0, width), field(1, width, width)]
}

impl Sampler {
    pub(crate) fn encode(&self, generation: Generation) -> [u32; 4] {
        let [min_lod, max_lod] = lod_limits(generation);
        let fixed = |lod: f32, lowest: f32| (lod.clamp(lowest, 15.0) * LOD_UNIT) as i64 as u64;
        assemble(&[
            (WRAP[0], self.wrap[0] as u64),
            (WRAP[1], self.wrap[1] as u64),
            (WRAP[2], self.wrap[2] as u64),
            (COMPARE, self.compare as u64),
            (UNNORMALIZED, self.unnormalized.into()),
            (min_lod, fixed(self.min_lod, 0.0)),
            (max_lod, fixed(self.max_lod, 0.0)),
            (LOD_BIAS, fixed(self.lod_bias, -16.0)),
            (MAG_FILTER, self.mag_filter as u64),
            (MIN_FILTER, self.min_filter as u64),
            (MIP_FILTER, self.mip_filter as u64 + 1),
            (BORDER, self.border as u64),
        ])
    }

    pub(crate) fn decode(words: &[u32; 4], generation: Generation) -> Outcome<Self> {
        Self::from_fields(words, generation)
            .ok_or_else(|| Fault::Memory.error("the descriptor is not that of a sampler"))
    }

    fn from_fields(words: &[u32; 4], generation: Generation) -> Option<Self> {
        use Compare::*;
        use Wrap::*;
        let read = |field: Field| field.read(words) as usize;
        let filter = |index: usize| [Filter::Nearest, Filter::Linear].get(index).copied();
        let wraps = [Repeat, MirroredRepeat, ClampToEdge, MirrorClampToEdge, ClampToBorder];
        let [u, v, w] = WRAP.map(|field| wraps.into_iter().find(|&wrap| wrap as usize == read(field)));
        let [min_lod, max_lod] = lod_limits(generation).map(|field| read(field) as f32 / LOD_UNIT);
        Some(Sampler {
            mag_filter: filter(read(MAG_FILTER))?,
            min_filter: filter(read(MIN_FILTER))?,
            mip_filter: filter(read(MIP_FILTER).checked_sub(1)?)?,
            wrap: [u?, v?, w?],
            border: *[Border::TransparentBlack, Border::OpaqueBlack, Border::OpaqueWhite].get(read(BORDER))?,
            compare: [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always][read(COMPARE)],
            lod_bias: crate::bits::signed_field(read(LOD_BIAS) as i64, 0, LOD_BIAS.width) as f32 / LOD_UNIT,
            min_lod,
            max_lod,
            unnormalized: read(UNNORMALIZED) == 1,
        })
    }
}
