//! Scalar loads.

use wavescope_isa::{Flags, Generation, Inst};

use super::{Element, Parts, Port};
use crate::descriptor::BufferDescriptor;
use crate::error::Outcome;
use crate::memory::ADDRESS_MASK;
use crate::scalar;
use crate::wave::Wave;

pub struct ScalarLoad {
    /// What goes to each register.
    pub(super) element: Element,
    from_buffer: bool,
}

impl ScalarLoad {
    pub fn new(inst: &Inst) -> Option<Self> {
        let name = inst.opcode.name();
        let from_buffer = name.starts_with("s_buffer_load");
        if !inst.opcode.is(Flags::LOAD) || !from_buffer && !name.starts_with("s_load") {
            return None;
        }
        let element = Element::named(name.rsplit('_').next()?.split('x').next()?)?;
        Some(ScalarLoad { element, from_buffer })
    }

    pub fn execute(&self, inst: &Inst, wave: &mut Wave, port: &Port) -> Outcome {
        let generation: Generation = port.target.generation;
        let offset =
            scalar::read(wave, inst.srcs[1]).require("the offset")?.wrapping_add_signed(inst.mods.offset.into());
        let (base, offset, limit) = match inst.srcs[0].reg().filter(|_| self.from_buffer) {
            Some(resource) => {
                let descriptor = BufferDescriptor::decode(&wave.descriptor(resource)?, generation)?;
                (descriptor.base, u64::from(offset as u32), Some(descriptor.scalar_bytes()))
            }
            None => (scalar::read(wave, inst.srcs[0]).require("the address")?, offset, None),
        };
        // The hardware drops the low bits of an address that is not aligned.
        let (size, alignment) = (u64::from(self.element.bytes), !u64::from(self.element.bytes - 1));
        for (reg, distance) in inst.defs[0].parts().zip((0..).step_by(4)) {
            let offset = offset.wrapping_add(distance);
            let inside = limit.is_none_or(|limit| (offset & alignment) + size <= limit);
            let address = inside.then_some(base.wrapping_add(offset) & alignment & ADDRESS_MASK);
            wave.set_scalar(reg, self.element.extend(port.read(address, self.element.bytes)?));
        }
        Ok(())
    }
}
