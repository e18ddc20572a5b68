//! Image instructions. An undefined address gives an undefined texel, as in quads that are only partly active.

mod address;
pub mod cube;
mod filter;
mod sample;

use std::cell::Cell;

use address::Address;
use wavescope_isa::Opcode::*;
use wavescope_isa::{Dim, Flags, Generation, Inst, Reg};

use crate::access::atomic::Atomic;
use crate::access::formatted::Data;
use crate::access::{AtomicOperands, Port};
use crate::descriptor::ImageDescriptor;
use crate::driver::Sampler;
use crate::error::Outcome;
use crate::format::{Channels, Format, Numeric};
use crate::wave::{Wave, Word, lanes_of, undefined};

#[derive(Clone, Copy)]
pub enum ImageOp {
    Load,
    /// One component of four consecutive samples.
    LoadSamples,
    Store,
    Atomic(Atomic),
    Size,
    Sample,
    QueryLod,
}

impl ImageOp {
    pub fn new(inst: &Inst) -> Option<Self> {
        Some(match inst.opcode {
            _ if inst.mods.lwe || inst.mods.tfe && inst.mods.d16 => return None,
            image_load | image_load_mip => Self::Load,
            image_msaa_load => Self::LoadSamples,
            image_store | image_store_mip => Self::Store,
            image_get_resinfo => Self::Size,
            image_get_lod => Self::QueryLod,
            image_gather4h => return None,
            opcode if opcode.is_atomic() => Self::Atomic(Atomic::find(opcode)?),
            _ => inst.srcs[1].reg().map(|_| Self::Sample)?,
        })
    }
}

/// An image instruction with its descriptor read.
pub struct ImageAccess<'a> {
    inst: &'a Inst,
    image: ImageDescriptor,
    address: Address,
    recent: filter::Recent,
    /// The last quad whose level of detail was worked out from its coordinates, and that level.
    quad_lod: Cell<Option<(usize, f32)>>,
}

impl<'a> ImageAccess<'a> {
    pub fn new(inst: &'a Inst, wave: &Wave, generation: Generation) -> Outcome<Self> {
        let resource = inst.srcs[0].reg().expect("an image instruction has a descriptor");
        let image = ImageDescriptor::decode(&wave.descriptor(resource)?, generation)?;
        let address = Address::new(inst, image.dim, generation);
        Ok(ImageAccess { inst, image, address, recent: Default::default(), quad_lod: Cell::default() })
    }

    /// The address registers that the instruction's words do not name.
    pub fn implied_registers(&self) -> &[Reg] {
        &self.address.implied
    }

    pub fn execute(&self, op: ImageOp, wave: &mut Wave, port: &mut Port) -> Outcome {
        let sampler =
            self.inst.srcs[1].reg().map(|reg| Sampler::decode(&wave.descriptor(reg)?, port.target.generation));
        let sampler = sampler.transpose()?.unwrap_or_default();
        // Results may overwrite coordinates that the other lanes of a quad still need.
        let mut results = Vec::with_capacity(wave.size as usize);
        for lane in lanes_of(wave.active_lanes()?) {
            match op {
                ImageOp::Store => self.store(wave, lane, port)?,
                ImageOp::Atomic(atomic) => {
                    let address = self.texel_address(wave, lane, 0).ok_or_else(|| undefined("the address"))?;
                    port.atomic(atomic, &AtomicOperands::of(self.inst), address, wave, lane)?;
                }
                ImageOp::Load => results.push((lane, self.load(wave, lane, 0, port)?)),
                ImageOp::LoadSamples => results.push((lane, self.load_samples(wave, lane, port)?)),
                ImageOp::Size => results.push((lane, self.size(wave, lane))),
                ImageOp::Sample => results.push((lane, self.sample(&sampler, wave, lane, port)?)),
                ImageOp::QueryLod => results.push((lane, self.query_lod(&sampler, wave, lane))),
            }
        }
        let Some(&first) = self.inst.defs.first() else { return Ok(()) };
        let data = self.data(first, op);
        let returned = if self.inst.opcode.is(Flags::GATHER | Flags::MSAA_LOAD) { 15 } else { self.inst.mods.dmask };
        for (lane, values) in results {
            for (index, component) in lanes_of(returned.into()).enumerate() {
                data.write(index, values[component], wave, lane, port);
            }
            if self.inst.mods.tfe {
                // No image here has holes, so the residency code is always 0.
                data.write(returned.count_ones() as usize, 0.into(), wave, lane, port);
            }
        }
        Ok(())
    }

    fn data(&self, first: Reg, op: ImageOp) -> Data {
        let format = match op {
            ImageOp::Size => Format::new(Channels::Rgba32, Numeric::Uint),
            ImageOp::QueryLod => Format::new(Channels::Rgba32, Numeric::Float),
            _ => self.image.format,
        };
        Data { first, format, d16: self.inst.mods.d16, high: false }
    }

    /// The one component that a gather or a load of samples reads.
    fn gathered_component(&self) -> usize {
        self.inst.mods.dmask.trailing_zeros() as usize % 4
    }

    /// `None` if the coordinates are undefined, and `Some(None)` if they are out of bounds.
    fn texel_address(&self, wave: &Wave, lane: usize, extra_samples: u32) -> Option<Option<u64>> {
        let mut values = [0; 4];
        for (value, slot) in values.iter_mut().zip(&self.address.coordinates) {
            *value = slot.integer(wave, lane)?;
        }
        let (position, sample) = match (self.address.dim, values) {
            (Dim::D1Array, [x, layer, ..]) => ([x, 0, layer], 0),
            (Dim::D2Msaa, [x, y, sample, _]) => ([x, y, 0], sample),
            (_, [x, y, z, sample]) => ([x, y, z], sample),
        };
        let level = self.address.lod.map_or(Some(0), |slot| slot.integer(wave, lane))?;
        let sample = if self.inst.opcode.is(Flags::MSAA_LOAD) { (sample & !3) + extra_samples } else { sample };
        Some(self.image.locate(position, level, sample))
    }

    fn load(&self, wave: &Wave, lane: usize, extra_samples: u32, port: &Port) -> Outcome<[Word; 4]> {
        let Some(address) = self.texel_address(wave, lane, extra_samples) else { return Ok([Word::UNDEFINED; 4]) };
        read_texel(&self.image, address, port)
    }

    fn load_samples(&self, wave: &Wave, lane: usize, port: &Port) -> Outcome<[Word; 4]> {
        let mut values = [Word::default(); 4];
        for (sample, value) in (0..).zip(&mut values) {
            *value = self.load(wave, lane, sample, port)?[self.gathered_component()];
        }
        Ok(values)
    }

    /// Components that the mask leaves out are written as zero, or from gfx12 as the first that it has.
    fn store(&self, wave: &Wave, lane: usize, port: &mut Port) -> Outcome {
        let address = self.texel_address(wave, lane, 0).ok_or_else(|| undefined("the address"))?;
        let data = self.data(self.inst.srcs[2].reg().expect("a store has data"), ImageOp::Store);
        let repeats_first = port.target.generation >= Generation::Gfx12;
        let mut values = [if repeats_first { data.read(0, wave, lane, port) } else { Word::default() }; 4];
        for (index, component) in lanes_of(self.inst.mods.dmask.into()).enumerate() {
            values[component] = data.read(index, wave, lane, port);
        }
        port.write_texel(address, self.image.format.bytes(), self.image.format.pack(values), wave, lane)
    }

    /// A cube's layers are counted in faces.
    fn size(&self, wave: &Wave, lane: usize) -> [Word; 4] {
        let level = self.address.lod.and_then(|slot| slot.integer(wave, lane));
        let Some([width, height, depth]) = level.map(|level| self.image.level_extent(level)) else {
            return [Word::UNDEFINED, Word::UNDEFINED, Word::UNDEFINED, self.image.levels.into()];
        };
        let extent = match self.address.dim {
            Dim::D1 => [width, 0, 0],
            Dim::D1Array => [width, depth, 0],
            Dim::D2 | Dim::D2Msaa => [width, height, 0],
            _ => [width, height, depth],
        };
        [extent[0], extent[1], extent[2], self.image.levels].map(Word::from)
    }
}

/// Out of bounds, the channels are zero.
fn read_texel(image: &ImageDescriptor, address: Option<u64>, port: &Port) -> Outcome<[Word; 4]> {
    let channels = image.format.unpack(port.read_texel(address, image.format.bytes())?);
    Ok(image.selects.apply(channels, image.format))
}
