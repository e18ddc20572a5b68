//! Atomics on images. Each is given the `OpImageTexelPointer` that it names, and reads that one's operands.

use wavescope_ir::{AccessFlags, Atomic, ImageAction, Slot, Type};

use super::request::Request;
use crate::binary::{Id, Instruction};
use crate::error::Result;
use crate::module::Marks;
use crate::term::{Scalar, Term};
use crate::translate::Translator;
use crate::translate::objects::Item;
use crate::types::TypeId;

impl<'a> Translator<'a> {
    /// The type of the texel that an `OpImageTexelPointer` leads to.
    pub(in crate::translate) fn texel_type(&self, pointer: Instruction) -> Result<TypeId> {
        Ok(self.pointee(self.result_type(pointer)?)?.1)
    }

    /// Atomics see only the original, so it takes over the copy's `NonUniform`.
    pub(in crate::translate) fn copy_texel_pointer(&mut self, copy: Id, original: Id) -> Result<()> {
        if self.module.is(copy, Marks::NON_UNIFORM) && !self.module.is(original, Marks::NON_UNIFORM) {
            self.lessons.push((original, Marks::NON_UNIFORM));
        }
        self.declare(copy, Item::Texel(original))
    }

    fn request_through(&mut self, pointer: Instruction, action: ImageAction) -> Result<Request> {
        let [_, id, variable, point, sample] = pointer.take(0)?;
        let image = self.pointer(variable).and_then(|variable| self.load(variable))?;
        let mut request = self.request_on(id, image, action)?;
        request.op.flags = (request.op.flags - AccessFlags::READ_ONLY) | AccessFlags::COHERENT | AccessFlags::VOLATILE;
        self.coordinates(&mut request, point, false)?;
        if request.op.multisampled {
            request.set(&[Slot::SampleIndex], &[self.integer(sample)?]);
        }
        Ok(request)
    }

    pub(in crate::translate) fn load_through(&mut self, pointer: Instruction, scalar: Scalar) -> Result<Term<'a>> {
        let request = self.request_through(pointer, ImageAction::Load)?;
        let tuple = self.submit(&request, Type::Tuple);
        Ok(Term::from_dwords(scalar, |index| self.component(tuple, index as u8)))
    }

    pub(in crate::translate) fn store_through(&mut self, pointer: Instruction, value: Term) -> Result<()> {
        let request = self.request_through(pointer, ImageAction::Store)?;
        self.store_texel(request, &value.dwords());
        Ok(())
    }

    pub(in crate::translate) fn atomic_through(
        &mut self,
        pointer: Instruction,
        atomic: Atomic,
        data: &[Term],
    ) -> Result<Term<'a>> {
        let mut request = self.request_through(pointer, ImageAction::Atomic(atomic))?;
        request.op.flags = AccessFlags::empty();
        request.set(&Slot::DATA, data);
        Ok(self.code.term(data[0].scalar, self.submit(&request, data[0].scalar.ir())))
    }
}
