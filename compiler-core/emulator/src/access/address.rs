//! How each family of memory instructions turns its operands into addresses.

use wavescope_isa::{Family, Flags, Generation, Inst, Reg, Target};

use crate::descriptor::BufferDescriptor;
use crate::error::{Fault, Outcome};
use crate::memory::{ADDRESS_MASK, LDS_BASE};
use crate::scalar;
use crate::wave::Wave;

/// What all the lanes of an instruction share.
pub struct Space {
    region: Region,
    /// A buffer's index.
    index: Option<Reg>,
    /// An offset, or a whole address if it has two dwords.
    offset: Option<Reg>,
    immediate: i64,
    generation: Generation,
}

enum Region {
    /// Before gfx9, M0 holds a limit.
    Lds {
        limit: Option<u32>,
    },
    /// The `addtid` forms, in which each lane has its own dword.
    LdsByLane,
    Buffer {
        descriptor: BufferDescriptor,
        scalar_offset: u32,
    },
    Global {
        base: u64,
    },
    Scratch {
        base: u64,
        wave_size: u64,
    },
}

#[derive(Clone, Copy)]
pub struct LaneAddress {
    pub lane: usize,
    index: u32,
    offset: u64,
}

impl Space {
    pub fn of(inst: &Inst, wave: &Wave, target: &Target) -> Outcome<Space> {
        let (mods, generation) = (&inst.mods, target.generation);
        let scalar_source = |index: usize| scalar::read(wave, inst.srcs[index]).require("the address");
        let (mut index, mut offset, mut immediate) = (None, inst.src(0).reg(), i64::from(mods.offset));
        let region = match inst.opcode.family() {
            Family::Ds if offset.is_none() => {
                immediate +=
                    i64::from(wave.scalar(Reg::M0).rearrange(|bits| bits & 0xffff).require("the address in M0")?);
                Region::LdsByLane
            }
            Family::Ds => {
                immediate = if inst.opcode.is(Flags::TWO_OFFSETS) { 0 } else { immediate };
                let limit =
                    (generation < Generation::Gfx9).then(|| wave.scalar(Reg::M0).require("the LDS limit in M0"));
                Region::Lds { limit: limit.transpose()? }
            }
            Family::Buffer => {
                let resource = offset.expect("a buffer instruction has a descriptor");
                let descriptor = BufferDescriptor::decode(&wave.descriptor(resource)?, generation)?;
                let (vector, scalar_offset) = (inst.srcs[1].reg(), scalar_source(2)? as u32);
                index = vector.filter(|_| mods.idxen);
                offset = vector.filter(|_| mods.offen).map(|reg| reg.part(mods.idxen.into()));
                if mods.addr64 {
                    offset = vector;
                    Region::Global { base: descriptor.base + u64::from(scalar_offset) }
                } else {
                    let is_indexed = mods.idxen || descriptor.add_lane;
                    Region::Buffer {
                        descriptor: if is_indexed { descriptor } else { descriptor.unindexed() },
                        scalar_offset,
                    }
                }
            }
            Family::Scratch => {
                immediate += scalar_source(1)? as i64;
                let base = wave.pair(Reg::FLAT_SCRATCH).require("the wave's scratch address")?;
                Region::Scratch { base, wave_size: wave.size.into() }
            }
            _ => Region::Global { base: scalar_source(1)? },
        };
        Ok(Space { region, index, offset, immediate, generation })
    }

    pub fn descriptor(&self) -> Option<&BufferDescriptor> {
        if let Region::Buffer { descriptor, .. } = &self.region { Some(descriptor) } else { None }
    }

    #[inline]
    pub fn lane_address(&self, wave: &Wave, lane: usize) -> Outcome<LaneAddress> {
        let read = |reg: Option<Reg>| reg.map_or(Ok(0), |reg| wave.vector(reg).get(lane).require("the address"));
        let high = read(self.offset.filter(|reg| reg.dwords == 2).map(|reg| reg.part(1)))?;
        let offset = (u64::from(high) << 32 | u64::from(read(self.offset)?)).wrapping_add_signed(self.immediate);
        let lane_index = self.descriptor().filter(|descriptor| descriptor.add_lane).map_or(0, |_| lane as u32);
        Ok(LaneAddress { lane, index: read(self.index)?.wrapping_add(lane_index), offset })
    }

    /// The address of `size` bytes that lie `distance` beyond a lane's address, or `None` if they are out of bounds.
    #[inline]
    pub fn locate(&self, address: LaneAddress, distance: u32, size: u32) -> Option<u64> {
        let wide = address.offset.wrapping_add(distance.into());
        let offset = u64::from(wide as u32);
        match self.region {
            Region::Lds { .. } => Some(LDS_BASE + offset),
            Region::LdsByLane => Some(LDS_BASE + offset + 4 * address.lane as u64),
            Region::Buffer { ref descriptor, scalar_offset } => {
                descriptor.locate(address.index, wide as u32, scalar_offset, size)
            }
            Region::Global { base } => Some(base.wrapping_add(wide) & ADDRESS_MASK),
            Region::Scratch { base, wave_size } => {
                let position = (offset / 4 * wave_size + address.lane as u64) * 4 + offset % 4;
                Some(base.wrapping_add(position) & ADDRESS_MASK)
            }
        }
    }

    /// Refuses elements that gfx7 and gfx8 would silently take from the wrong place.
    #[inline]
    pub fn check_element(&self, address: LaneAddress, distance: u32, bytes: u32) -> Outcome {
        let offset = (address.offset as u32).wrapping_add(distance);
        match self.region {
            Region::Lds { limit: Some(limit) } if offset >= limit => {
                Fault::Hazard.stop(format_args!("LDS limit: offset {offset} is not below M0, which is {limit}"))
            }
            Region::Lds { limit: Some(_) } if !offset.is_multiple_of(bytes.next_power_of_two()) => {
                Fault::Memory.stop(format_args!("LDS offset {offset} is not aligned for {bytes} bytes"))
            }
            Region::Buffer { ref descriptor, .. }
                if self.generation < Generation::Gfx9 && (1..bytes).contains(&descriptor.element_bytes) =>
            {
                Fault::Memory.stop("the access is wider than an element of its swizzled buffer")
            }
            _ => Ok(()),
        }
    }
}
