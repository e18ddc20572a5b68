//! Reads a sampling instruction's address for one lane and works out its level of detail.

use wavescope_isa::{Dim, Flags, Opcode};

use super::address::Slot;
use super::filter::{Lookup, Point};
use super::{ImageAccess, cube};
use crate::access::Port;
use crate::bits::signed_field;
use crate::driver::{Filter, Sampler};
use crate::error::Outcome;
use crate::wave::{Wave, Word};

impl ImageAccess<'_> {
    pub(super) fn sample(&self, sampler: &Sampler, wave: &Wave, lane: usize, port: &Port) -> Outcome<[Word; 4]> {
        let Some((lookup, lod)) = self.lookup(sampler, wave, lane, port) else { return Ok([Word::UNDEFINED; 4]) };
        let texel = match self.inst.opcode.is(Flags::GATHER) {
            true => lookup.gather(lod, self.gathered_component())?,
            false => lookup.filtered(lod)?,
        };
        Ok(texel.map(Word::from))
    }

    /// The level that would be read, and the level of detail before clamping.
    pub(super) fn query_lod(&self, sampler: &Sampler, wave: &Wave, lane: usize) -> [Word; 4] {
        let Some(lod) = self.biased_lod(sampler, wave, lane) else { return [Word::UNDEFINED; 4] };
        let level = lod.max(sampler.min_lod).min(sampler.max_lod).min((self.image.levels - 1) as f32);
        let level = if sampler.mip_filter == Filter::Nearest { (level + 0.5).ceil() - 1.0 } else { level };
        [level, lod, 0.0, 0.0].map(|value| value.to_bits().into())
    }

    /// `None` if anything in the address is undefined.
    fn lookup<'a>(
        &'a self,
        sampler: &'a Sampler,
        wave: &Wave,
        lane: usize,
        port: &'a Port,
    ) -> Option<(Lookup<'a>, f32)> {
        let float = |slot: Option<Slot>| slot.map_or(Some(None), |slot| slot.float(wave, lane).map(Some));
        let offsets = self.address.texel_offset.map_or(Some(0), |slot| slot.integer(wave, lane))?;
        let lookup = Lookup {
            image: &self.image,
            sampler,
            port,
            recent: &self.recent,
            point: self.point(wave, lane)?,
            axes: self.address.dim.gradient_axes().into(),
            normalized: self.is_normalized(sampler),
            offsets: [0, 8, 16].map(|at| signed_field(offsets.into(), at, 6) as i32),
            reference: float(self.address.reference)?,
        };
        let lowest = sampler.min_lod.max(float(self.address.lod_clamp)?.unwrap_or(0.0));
        Some((lookup, self.biased_lod(sampler, wave, lane)?.max(lowest).min(sampler.max_lod)))
    }

    fn is_normalized(&self, sampler: &Sampler) -> bool {
        !sampler.unnormalized && !self.inst.mods.unorm
    }

    /// A cube's coordinates run from 1 to 2, and its third is the face plus eight times the layer.
    fn point(&self, wave: &Wave, lane: usize) -> Option<Point> {
        let mut values = [0.0; 3];
        // A query of the level of detail has no use for the layer, so compilers leave it out.
        let spatial_only = self.inst.opcode == Opcode::image_get_lod && self.address.dim != Dim::Cube;
        let count = if spatial_only { self.address.dim.gradient_axes().into() } else { 3 };
        for (value, slot) in values.iter_mut().zip(&self.address.coordinates).take(count) {
            *value = slot.float(wave, lane)?;
        }
        let layers = self.image.extent[2];
        let layer = |value: f32| (value.round_ties_even() as u32).min(layers - 1);
        Some(match (self.address.dim, values) {
            (Dim::D1Array, [s, index, _]) => Point { coordinates: [s, 0.0, 0.0], layer: layer(index), face: None },
            (Dim::D2Array, [.., index]) => Point { coordinates: values, layer: layer(index), face: None },
            (Dim::Cube, [s, t, index]) => {
                let index = index.round_ties_even() as u32;
                let cube = (index / 8).min((layers / 6).max(1) - 1);
                Point { coordinates: [s - 1.0, t - 1.0, 0.0], layer: 6 * cube, face: Some((index % 8).min(5) as u8) }
            }
            _ => Point { coordinates: values, layer: 0, face: None },
        })
    }

    fn biased_lod(&self, sampler: &Sampler, wave: &Wave, lane: usize) -> Option<f32> {
        let base = match self.address.lod {
            Some(slot) => slot.float(wave, lane)?,
            None if self.inst.opcode.is(Flags::LOD_ZERO) => 0.0,
            None if self.inst.opcode.is(Flags::GRADIENTS) => self.lod_of_gradients(sampler, wave, lane)?,
            None => {
                let known = self.quad_lod.get().filter(|&(quad, _)| quad == lane / 4).map(|(_, lod)| lod);
                let lod = known.or_else(|| self.lod_of_gradients(sampler, wave, lane))?;
                self.quad_lod.set(Some((lane / 4, lod)));
                lod
            }
        };
        Some(base + sampler.lod_bias + self.address.bias.map_or(Some(0.0), |slot| slot.float(wave, lane))?)
    }

    fn lod_of_gradients(&self, sampler: &Sampler, wave: &Wave, lane: usize) -> Option<f32> {
        let size = |axis: usize| if self.is_normalized(sampler) { self.image.extent[axis] as f32 } else { 1.0 };
        let axes = 0..usize::from(self.address.dim.gradient_axes());
        let squared_length = |gradient: [f32; 3]| axes.clone().map(|axis| (gradient[axis] * size(axis)).powi(2)).sum();
        let [along_x, along_y]: [f32; 2] = self.gradients(wave, lane)?.map(squared_length);
        Some(0.5 * libm::log2f(along_x.max(along_y)))
    }

    /// The given gradients, or the differences from the first lane of the quad to the second and third, active or not.
    fn gradients(&self, wave: &Wave, lane: usize) -> Option<[[f32; 3]; 2]> {
        let mut gradients = [[0.0; 3]; 2];
        if self.inst.opcode.is(Flags::GRADIENTS) {
            for (gradient, slots) in gradients.iter_mut().zip(&self.address.gradients) {
                for (value, slot) in gradient.iter_mut().zip(slots) {
                    *value = slot.float(wave, lane)?;
                }
            }
            return Some(gradients);
        }
        let origin = self.quad_coordinates(wave, lane & !3, lane & !3)?;
        for (gradient, neighbour) in gradients.iter_mut().zip([1, 2]) {
            let coordinates = self.quad_coordinates(wave, lane & !3 | neighbour, lane & !3)?;
            *gradient = std::array::from_fn(|axis| coordinates[axis] - origin[axis]);
        }
        Some(gradients)
    }

    /// A lane's coordinates without the layer. On a cube, they are those on the face of the lane `origin`.
    fn quad_coordinates(&self, wave: &Wave, lane: usize, origin: usize) -> Option<[f32; 3]> {
        if self.address.dim == Dim::Cube {
            let (Point { coordinates: [s, t, _], face, .. }, origin_face) =
                (self.point(wave, lane)?, self.point(wave, origin)?.face);
            let [s, t] = cube::project(cube::direction([s, t], face?), origin_face?);
            return Some([s, t, 0.0]);
        }
        let mut values = [0.0; 3];
        for (value, slot) in
            values.iter_mut().zip(&self.address.coordinates).take(self.address.dim.gradient_axes().into())
        {
            *value = slot.float(wave, lane)?;
        }
        Some(values)
    }
}
