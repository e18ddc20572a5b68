//! Texel filtering by the equations of the Vulkan specification. Weights are exact, where hardware has eight bits.

use std::cell::Cell;

use wavescope_isa::Generation;

use super::{cube, read_texel};
use crate::access::Port;
use crate::descriptor::ImageDescriptor;
use crate::driver::{Border, Compare, Filter, Sampler, Wrap};
use crate::error::Outcome;

/// Four components as registers hold them.
type Texel = [u32; 4];

/// A position and a level, with the texel there.
type Known = ([u32; 4], Texel);

/// The texels that one instruction has read. Neighbouring lanes want mostly the same ones.
pub struct Recent([Cell<Option<Known>>; 128]);

impl Default for Recent {
    fn default() -> Self {
        Recent([const { Cell::new(None) }; 128])
    }
}

pub struct Point {
    pub coordinates: [f32; 3],
    /// For a cube, that of its first face.
    pub layer: u32,
    pub face: Option<u8>,
}

/// One lane's request, but for its level of detail.
pub struct Lookup<'a> {
    pub image: &'a ImageDescriptor,
    pub sampler: &'a Sampler,
    pub port: &'a Port<'a>,
    pub recent: &'a Recent,
    pub point: Point,
    /// How many of the coordinates are filtered.
    pub axes: usize,
    pub normalized: bool,
    pub offsets: [i32; 3],
    pub reference: Option<f32>,
}

impl Lookup<'_> {
    pub fn filtered(&self, lod: f32) -> Outcome<Texel> {
        let filter = if lod <= 0.0 { self.sampler.mag_filter } else { self.sampler.min_filter };
        let level = self.clamp_level(lod);
        if self.sampler.mip_filter == Filter::Nearest || level.fract() == 0.0 {
            return self.within_level(nearest_level(level), filter);
        }
        let (fine, coarse) = (self.within_level(level as u32, filter)?, self.within_level(level as u32 + 1, filter)?);
        Ok(self.blend(fine, coarse, level.fract()))
    }

    /// One component of the four texels that linear filtering would read, anticlockwise from the lower left.
    pub fn gather(&self, lod: f32, component: usize) -> Outcome<Texel> {
        let level = nearest_level(self.clamp_level(lod));
        // Before gfx9, integers force nearest filtering even here, which moves the four by half a texel.
        let is_forced = self.image.format.is_integer() && self.port.target.generation < Generation::Gfx9;
        let ([x, y, _], _) = self.footprint(level, if is_forced { Filter::Nearest } else { Filter::Linear });
        let mut gathered = [0; 4];
        for (value, [right, down]) in gathered.iter_mut().zip([[0, 1], [1, 1], [1, 0], [0, 0]]) {
            *value = self.texel([x + right, y + down, 0], level, Filter::Linear)?[component];
        }
        Ok(gathered)
    }

    fn clamp_level(&self, lod: f32) -> f32 {
        lod.max(0.0).min((self.image.levels - 1) as f32)
    }

    /// The first texel that a filter reads, and the weight of the next one along each axis.
    fn footprint(&self, level: u32, filter: Filter) -> ([i32; 3], [f32; 3]) {
        const FAR: f32 = (1 << 30) as f32;
        let (extent, mut first, mut weights) = (self.image.level_extent(level), [0; 3], [0.0; 3]);
        for axis in 0..self.axes {
            let scaled = self.point.coordinates[axis] * if self.normalized { extent[axis] as f32 } else { 1.0 };
            let position = if scaled.is_nan() { 0.0 } else { scaled.clamp(-FAR, FAR) };
            let position = position - if filter == Filter::Linear { 0.5 } else { 0.0 };
            first[axis] = position.floor() as i32 + self.offsets[axis];
            weights[axis] = if filter == Filter::Linear { position - position.floor() } else { 0.0 };
        }
        (first, weights)
    }

    fn within_level(&self, level: u32, filter: Filter) -> Outcome<Texel> {
        let (first, weights) = self.footprint(level, filter);
        self.interpolate(first, &weights[..self.axes], level, filter)
    }

    /// Interpolates along the last axis between the results for the others.
    fn interpolate(&self, mut position: [i32; 3], weights: &[f32], level: u32, filter: Filter) -> Outcome<Texel> {
        let Some((&weight, others)) = weights.split_last() else { return self.texel(position, level, filter) };
        let near = self.interpolate(position, others, level, filter)?;
        if weight == 0.0 {
            return Ok(near);
        }
        position[others.len()] += 1;
        Ok(self.blend(near, self.interpolate(position, others, level, filter)?, weight))
    }

    /// Integers are not filtered.
    fn blend(&self, near: Texel, far: Texel, weight: f32) -> Texel {
        if self.image.format.is_integer() {
            return if weight < 0.5 { near } else { far };
        }
        let (near, far) = (near.map(f32::from_bits), far.map(f32::from_bits));
        std::array::from_fn(|index| (near[index] * (1.0 - weight) + far[index] * weight).to_bits())
    }

    /// A texel after wrapping and any comparison.
    fn texel(&self, position: [i32; 3], level: u32, filter: Filter) -> Outcome<Texel> {
        let extent = self.image.level_extent(level);
        if let Some(face) = self.point.face {
            return self.cube_texel([position[0], position[1]], face, level, filter);
        }
        let mut wrapped = [0, 0, self.point.layer];
        for axis in 0..self.axes {
            let Some(at) = wrap(position[axis], extent[axis] as i32, self.sampler.wrap[axis]) else {
                return Ok(self.compared(self.border()));
            };
            wrapped[axis] = at as u32;
        }
        self.read(wrapped, level)
    }

    /// Linear filtering runs on over the edges of a face. Beyond a corner it takes the mean of the three texels there.
    fn cube_texel(&self, position: [i32; 2], face: u8, level: u32, filter: Filter) -> Outcome<Texel> {
        let size = self.image.level_extent(level)[0];
        let [x, y] = position;
        let [inner_x, inner_y] = position.map(|at| at.clamp(0, size as i32 - 1));
        let read = |([x, y], face): ([u32; 2], u8)| self.read([x, y, self.point.layer + u32::from(face)], level);
        let own = ([inner_x as u32, inner_y as u32], face);
        match (x != inner_x, y != inner_y) {
            _ if filter == Filter::Nearest => read(own),
            (false, false) => read(own),
            (true, true) => {
                let [beside, above] = [[x, inner_y], [inner_x, y]].map(|at| read(cube::across_edge(at, face, size)));
                Ok(self.blend(self.blend(beside?, above?, 0.5), read(own)?, 1.0 / 3.0))
            }
            _ => read(cube::across_edge(position, face, size)),
        }
    }

    fn read(&self, position: [u32; 3], level: u32) -> Outcome<Texel> {
        let [x, y, z] = position;
        let (key, slot) = ([x, y, z, level], &self.recent.0[(x % 16 + y % 4 * 16 + (z ^ level) % 2 * 64) as usize]);
        let texel = match slot.get() {
            Some((known, texel)) if known == key => texel,
            _ => read_texel(self.image, self.image.locate(position, level, 0), self.port)?.map(|word| word.bits),
        };
        slot.set(Some((key, texel)));
        Ok(self.compared(texel))
    }

    fn border(&self) -> Texel {
        let format = self.image.format;
        let channels = match self.sampler.border {
            Border::TransparentBlack => [0; 4],
            Border::OpaqueBlack => [0, 0, 0, format.one()],
            Border::OpaqueWhite => [format.one(); 4],
        };
        self.image.selects.apply(channels.map(Into::into), format).map(|word| word.bits)
    }

    fn compared(&self, texel: Texel) -> Texel {
        let Some(reference) = self.reference else { return texel };
        let normalized = self.image.format.numeric == crate::format::Numeric::Unorm;
        let reference = if normalized { reference.clamp(0.0, 1.0) } else { reference };
        let depth = f32::from_bits(texel[0]);
        let passes = match self.sampler.compare {
            Compare::Never => false,
            Compare::Less => reference < depth,
            Compare::Equal => reference == depth,
            Compare::LessOrEqual => reference <= depth,
            Compare::Greater => reference > depth,
            Compare::NotEqual => reference != depth,
            Compare::GreaterOrEqual => reference >= depth,
            Compare::Always => true,
        };
        [f32::from(u8::from(passes)).to_bits(); 4]
    }
}

/// A tie goes to the finer level.
fn nearest_level(level: f32) -> u32 {
    (level + 0.5).ceil() as u32 - 1
}

/// `None` in the border.
fn wrap(position: i32, size: i32, mode: Wrap) -> Option<i32> {
    let mirror = |at: i32| if at < 0 { -1 - at } else { at };
    Some(match mode {
        _ if (0..size).contains(&position) => position,
        Wrap::Repeat => position.rem_euclid(size),
        Wrap::MirroredRepeat => size - 1 - mirror(position.rem_euclid(2 * size) - size),
        Wrap::ClampToEdge => position.clamp(0, size - 1),
        Wrap::MirrorClampToEdge => mirror(position).min(size - 1),
        Wrap::ClampToBorder => return None,
    })
}
