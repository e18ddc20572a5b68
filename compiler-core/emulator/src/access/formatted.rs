//! Buffer loads and stores that convert texels, and the layout of components in registers that images share.

use wavescope_isa::{Features, Flags, Inst, Reg};

use super::Port;
use super::address::Space;
use crate::descriptor::Selects;
use crate::error::{Fault, Outcome};
use crate::format::Format;
use crate::wave::{Wave, Word, lanes_of};

pub fn execute(inst: &Inst, space: &Space, wave: &mut Wave, port: &mut Port) -> Outcome {
    let name = inst.opcode.name();
    let typed = || Format::from_number(inst.mods.format.into(), port.target.generation);
    let conversion = match name.starts_with("tbuffer") {
        true => typed().map(|format| (format, Selects::of(format))),
        false => space.descriptor().and_then(|descriptor| Some((descriptor.format()?, descriptor.selects))),
    };
    let Some((format, selects)) = conversion else { return Fault::Memory.stop("the buffer has no valid format") };
    let count = name.rsplit('_').next().map_or(0, str::len);
    let first = inst.defs.first().copied().or_else(|| inst.srcs[3].reg()).expect("it loads or stores");
    let data = Data { first, format, d16: inst.opcode.is(Flags::D16), high: name.contains("_hi_") };
    for lane in lanes_of(wave.active_lanes()?) {
        let address = space.locate(space.lane_address(wave, lane)?, 0, format.bytes() as u32);
        if inst.opcode.is(Flags::LOAD) {
            let values = selects.apply(format.unpack(port.read_texel(address, format.bytes())?), format);
            (0..count).for_each(|index| data.write(index, values[index], wave, lane, port));
        } else {
            let value = |index| if index < count { data.read(index, wave, lane, port) } else { Word::UNDEFINED };
            port.write_texel(address, format.bytes(), format.pack(std::array::from_fn(value)), wave, lane)?;
        }
    }
    Ok(())
}

/// The registers that hold a texel's components.
pub struct Data {
    pub first: Reg,
    pub format: Format,
    pub d16: bool,
    /// The first component is in a high half.
    pub high: bool,
}

impl Data {
    /// A component's register, and its shift if it shares that with another.
    fn place(&self, index: usize, port: &Port) -> (Reg, Option<u32>) {
        let half = index as u8 + u8::from(self.high);
        match self.d16 && !port.target.has(Features::UNPACKED_D16) {
            true => (self.first.part(half / 2), Some(16 * u32::from(half % 2))),
            false => (self.first.part(index as u8), None),
        }
    }

    pub fn read(&self, index: usize, wave: &Wave, lane: usize, port: &Port) -> Word {
        let (reg, shift) = self.place(index, port);
        let word = wave.vector(reg).get(lane).rearrange(|bits| bits >> shift.unwrap_or(0));
        if self.d16 { self.format.widen_16_bits(word) } else { word }
    }

    pub fn write(&self, index: usize, value: Word, wave: &mut Wave, lane: usize, port: &Port) {
        let word = if self.d16 { self.format.to_16_bits(value) } else { value };
        match self.place(index, port) {
            (reg, Some(shift)) => port.write_half(wave, reg, lane, shift, word),
            (reg, None) => wave.vector_mut(reg).set(lane, word),
        }
    }
}
