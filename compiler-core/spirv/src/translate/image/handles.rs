//! Images and samplers as values: each is a constant that names a binding, and an index into that binding.

use spirv::Op;
use wavescope_ir::{AccessFlags, Value};

use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::module::Marks;
use crate::term::Scalar;
use crate::translate::Translator;
use crate::translate::pointers::Resource;
use crate::types::Kind;

/// What the constant half of an image or sampler value says.
#[derive(Clone, Copy)]
pub struct Handle {
    pub resource: Resource,
    pub flags: AccessFlags,
}

impl Handle {
    /// Never zero, which is what an undefined value holds.
    pub fn to_bits(self) -> u32 {
        let Resource { binding, non_uniform } = self.resource;
        (u32::from(binding) + 1) << 16 | u32::from(non_uniform) << 8 | u32::from(self.flags.bits())
    }

    fn from_bits(bits: u64) -> Option<Handle> {
        let resource = Resource { binding: ((bits >> 16) as u16).checked_sub(1)?, non_uniform: bits & 1 << 8 != 0 };
        Some(Handle { resource, flags: AccessFlags::from_bits_truncate(bits as u8) })
    }
}

impl Translator<'_> {
    /// Joins an image and a sampler, or takes the image back out.
    pub(super) fn regroup_handles(&mut self, inst: Instruction) -> Result<()> {
        let (ty, image_id) = (self.result_type(inst)?, inst.word(2)?);
        let image = self.value(image_id)?;
        let sampler = match (inst.op, self.types[ty].kind, self.types[image.ty].kind) {
            (Op::Image, Kind::Image(_), Kind::SampledImage(_)) => None,
            (Op::SampledImage, Kind::SampledImage(_), Kind::Image(_)) => {
                Some((inst.word(3)?, self.value(inst.word(3)?)?))
            }
            _ => bail!("%{image_id} or the result is the wrong kind of image"),
        };
        ensure!(sampler.is_none_or(|(_, it)| self.types[it.ty].kind == Kind::Sampler), "a sampler is needed");
        let result = self.next_value(ty);
        for (id, part) in [(image_id, image)].into_iter().chain(sampler) {
            let (handle, index) = self.handle(id, part.first)?;
            self.scalars.extend([self.code.u32(handle.to_bits()).value, index]);
        }
        self.define_value(inst, result)
    }

    /// The handle whose two scalars begin here, and its index in its binding.
    pub(super) fn handle(&self, id: Id, first: u32) -> Result<(Handle, Value)> {
        let [name, index] = [0, 1].map(|offset| self.scalars[first as usize + offset]);
        let handle = self.code.term(Scalar::I32, name).constant().and_then(Handle::from_bits);
        let Some(mut handle) = handle.filter(|it| usize::from(it.resource.binding) < self.shader.bindings.len()) else {
            bail!("%{id} must come from one known binding")
        };
        handle.resource.non_uniform |= self.module.is(id, Marks::NON_UNIFORM);
        Ok((handle, index))
    }
}
