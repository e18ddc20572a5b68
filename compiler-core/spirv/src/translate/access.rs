//! Loads and stores, a scalar at a time.

use spirv::{MemoryAccess, Op};
use wavescope_ir::{self as ir, Access, AccessFlags, Space, Value};
use wavescope_source::DescriptorKind;

use super::Translator;
use super::image::Handle;
use super::objects::Object;
use super::pointers::{Index, Pointer, Root};
use super::slots::Side;
use super::variables::Cell;
use crate::binary::Instruction;
use crate::error::{Result, bail, ensure};
use crate::module::Marks;
use crate::term::{Scalar, Term};
use crate::types::{Kind, Layout};

impl<'a> Translator<'a> {
    pub(super) fn load_instruction(&mut self, inst: Instruction) -> Result<()> {
        let mut pointer = self.pointer(inst.word(2)?)?.with(memory_operands(inst.rest(3)).0);
        if let Root::Descriptors(resource) = &mut pointer.place.root {
            resource.non_uniform |= self.module.is(inst.word(1)?, Marks::NON_UNIFORM);
        }
        let first_new = self.code.builder().body().end();
        let value = self.load(pointer)?;
        if self.code.builder().body().end() != first_new {
            self.name_value(value, self.module.facts(inst.word(2)?).root, first_new);
        }
        self.define_value(inst, value)
    }

    pub(super) fn store_instruction(&mut self, inst: Instruction) -> Result<()> {
        let ([target, source], (flags, rest)) = (inst.take(0)?, memory_operands(inst.rest(2)));
        // A copy may have a second set of operands for its source.
        let source_flags = if rest.is_empty() { flags } else { memory_operands(rest).0 };
        let target = self.pointer(target)?.with(flags);
        let value = match inst.op {
            Op::Store => self.value(source)?,
            _ => self.pointer(source).and_then(|source| self.load(source.with(source_flags)))?,
        };
        self.store(target, value)?;
        if matches!(target.place.root, Root::Cells { .. } | Root::Memory { space: Space::Local(_), .. }) {
            self.name_value(value, self.module.facts(inst.word(0)?).root, Value(0));
        }
        Ok(())
    }

    pub(super) fn load(&mut self, pointer: Pointer) -> Result<Object> {
        self.admit(pointer.place.ty)?;
        let value = self.next_value(pointer.place.ty);
        self.load_parts(pointer)?;
        Ok(value)
    }

    pub(super) fn store(&mut self, pointer: Pointer, value: Object) -> Result<()> {
        self.admit(value.ty)?;
        self.expect_type(value.ty, pointer.place.ty)?;
        self.store_parts(pointer, &mut (value.first as usize))
    }

    /// The run-time offsets other than zero that a pointer into cells may have.
    fn other_offsets(&mut self, pointer: Pointer) -> Result<impl Iterator<Item = u32> + Clone + use<>> {
        let Root::Cells { step, reach } = pointer.place.root else { bail!("the pointer does not lead to an input") };
        let count = reach.checked_div(step).unwrap_or(0);
        if count != 0 {
            self.charge((3 * count as usize).saturating_mul(self.types[pointer.place.ty].scalars()))?;
        }
        Ok((1..=count).map(move |index| index * step))
    }

    /// Pushes the scalars that `read` gives for the cells, choosing among them where the offset is not known.
    #[inline]
    pub(super) fn load_cells(
        &mut self,
        pointer: Pointer,
        read: impl Fn(&mut Self, Cell, Value) -> Result<Term<'a>>,
    ) -> Result<()> {
        let (others, offset) = (self.other_offsets(pointer)?, self.code.term(Scalar::I32, pointer.run_time_offset));
        let first = pointer.place.offset as usize;
        for index in first..first + self.types[pointer.place.ty].scalars() {
            let mut value = read(self, self.cells[index], pointer.base)?;
            for other in others.clone() {
                let cell = self.cells[index + other as usize];
                if cell.scalar() == value.scalar {
                    value = offset.eq(other).select(read(self, cell, pointer.base)?, value);
                }
            }
            self.scalars.push(value.value);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn read_cell(&mut self, cell: Cell, vertex: Value) -> Result<Term<'a>> {
        match cell {
            Cell::Variable { variable, scalar, .. } => Ok(self.code.term(scalar, self.code.builder().get(variable))),
            Cell::Input(slot) => self.read_input(slot, vertex, None),
            Cell::PatchOutput(slot) => self.read_written(slot, vertex, Side::Output),
        }
    }

    /// Stores the scalars from `next` on.
    fn store_cells(&mut self, pointer: Pointer, next: &mut usize) -> Result<()> {
        let (others, offset) = (self.other_offsets(pointer)?, self.code.term(Scalar::I32, pointer.run_time_offset));
        let (is_certain, vertex) = (others.clone().next().is_none(), pointer.base);
        let first = pointer.place.offset as usize;
        for index in first..first + self.types[pointer.place.ty].scalars() {
            let new = self.code.term(self.cells[index].scalar(), self.scalars[*next]);
            *next += 1;
            if is_certain {
                self.write_cell(index, vertex, new)?;
                continue;
            }
            for other in std::iter::once(0).chain(others.clone()) {
                let index = index + other as usize;
                match self.cells[index] {
                    cell if cell.scalar() != new.scalar => {}
                    // Writing the old value back could undo another invocation's store.
                    Cell::PatchOutput(_) => {
                        self.guarded(offset.eq(other), |translator| translator.write_cell(index, vertex, new))?;
                    }
                    cell => {
                        let old = self.read_cell(cell, vertex)?;
                        self.write_cell(index, vertex, offset.eq(other).select(new, old))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Runs stores only where a condition holds.
    pub(super) fn guarded(&mut self, condition: Term, store: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.code.builder().begin_if(condition.value);
        store(self)?;
        self.code.builder().end();
        Ok(())
    }

    #[inline]
    fn write_cell(&mut self, index: usize, vertex: Value, new: Term) -> Result<()> {
        match &mut self.cells[index] {
            Cell::Variable { variable, stored, .. } => {
                let mut builder = self.code.builder();
                builder.set(*variable, new.value);
                *stored = Some(builder.origin);
                Ok(())
            }
            &mut Cell::PatchOutput(slot) => self.store_patch_output(slot, vertex, new),
            Cell::Input(_) => bail!("an input is read-only"),
        }
    }

    fn load_parts(&mut self, pointer: Pointer) -> Result<()> {
        let ty = &self.types[pointer.place.ty];
        match (ty.kind, ty.scalar, pointer.place.root) {
            (.., Root::Cells { .. }) => self.load_cells(pointer, Self::read_cell)?,
            (Kind::Vector | Kind::Matrix | Kind::Array | Kind::Struct { .. }, ..) => {
                (0..ty.length).try_for_each(|index| self.load_parts(self.step(pointer, Index::Constant(index))?))?;
            }
            (_, Some(scalar), _) => self.scalars.push(self.load_scalar(pointer, scalar)?.value),
            (_, None, Root::Descriptors(resource)) => {
                let name = self.code.u32(Handle { resource, flags: pointer.place.flags }.to_bits()).value;
                (0..ty.scalars() / 2).for_each(|_| self.scalars.extend([name, pointer.base]));
            }
            _ => bail!("images and samplers cannot be kept in memory"),
        }
        Ok(())
    }

    fn store_parts(&mut self, pointer: Pointer, next: &mut usize) -> Result<()> {
        let ty = &self.types[pointer.place.ty];
        match (ty.kind, ty.scalar) {
            _ if matches!(pointer.place.root, Root::Cells { .. }) => self.store_cells(pointer, next),
            (Kind::Vector | Kind::Matrix | Kind::Array | Kind::Struct { .. }, _) => {
                (0..ty.length).try_for_each(|index| self.store_parts(self.step(pointer, Index::Constant(index))?, next))
            }
            (_, Some(scalar)) => {
                *next += 1;
                self.store_scalar(pointer, self.code.term(scalar, self.scalars[*next - 1]))
            }
            _ => bail!("images and samplers cannot be kept in memory"),
        }
    }

    pub(super) fn load_scalar(&self, pointer: Pointer, scalar: Scalar) -> Result<Term<'a>> {
        let (mut access, address) = self.address(pointer, scalar)?;
        if matches!(access.space, Space::Buffer | Space::Global) {
            let is_uniform =
                matches!(pointer.place.root, Root::Buffer(it) if self.kind_of(it) == DescriptorKind::UniformBuffer);
            access.flags = self.load_flags(access.flags, is_uniform);
        }
        let load = |index| ir::Op::Load(Access { offset: access.offset + 4 * index, ..access });
        Ok(Term::from_dwords(scalar, |index| self.code.emit(load(index), Scalar::I32, &address)))
    }

    /// Memory that the shader never writes cannot change under it, unless it is told to expect that. Storage that is
    /// declared read-only may still be written through an alias.
    pub(super) fn load_flags(&self, mut flags: AccessFlags, is_uniform: bool) -> AccessFlags {
        let is_protected = flags.contains(AccessFlags::READ_ONLY) && (is_uniform || !self.module.has_aliases);
        let unwritten = is_protected || !self.module.writes_memory;
        flags
            .set(AccessFlags::READ_ONLY, unwritten && !flags.intersects(AccessFlags::COHERENT | AccessFlags::VOLATILE));
        flags
    }

    pub(super) fn store_scalar(&self, pointer: Pointer, value: Term) -> Result<()> {
        let (access, [base, offset]) = self.writable_address(pointer, value.scalar)?;
        for (index, dword) in (0..).zip(value.dwords()) {
            let store = ir::Op::Store(Access { offset: access.offset + 4 * index, ..access });
            self.code.effect(store, &[base, offset, dword.value]);
        }
        Ok(())
    }

    pub(super) fn writable_address(&self, pointer: Pointer, scalar: Scalar) -> Result<(Access, [Value; 2])> {
        let (access, address) = self.address(pointer, scalar)?;
        ensure!(!access.flags.contains(AccessFlags::READ_ONLY), "the memory is read-only");
        Ok((access, address))
    }

    /// How to reach the first dword of a scalar.
    fn address(&self, pointer: Pointer, scalar: Scalar) -> Result<(Access, [Value; 2])> {
        let Pointer { place, base, run_time_offset } = pointer;
        let (space, base, flags) = match place.root {
            Root::Buffer(resource) => (Space::Buffer, self.descriptor(resource, base, false), place.flags),
            Root::Memory { space: space @ Space::Local(_), .. } => (space, base, AccessFlags::empty()),
            Root::Memory { space: Space::Shared, .. } => {
                (Space::Shared, base, place.flags & (AccessFlags::VOLATILE | AccessFlags::PAIRED))
            }
            Root::Memory { space: Space::PushConstant, .. } => (Space::PushConstant, base, AccessFlags::READ_ONLY),
            Root::Memory { space, .. } => (space, base, place.flags),
            Root::Cells { .. } | Root::Vertices | Root::Descriptors(_) => {
                bail!("the pointer does not lead into memory")
            }
        };
        let whole_dwords = matches!(place.root, Root::Memory { layout: Layout::Dwords, .. });
        let bytes = if whole_dwords { 4 } else { scalar.bits().min(32) / 8 };
        ensure!(place.offset & (bytes - 1) == 0, "offset {} is not a multiple of {bytes}", place.offset);
        ensure!(place.strides & (bytes - 1) == 0, "a stride or an offset is not a multiple of {bytes}");
        Ok((Access { space, bytes: bytes as u8, flags, offset: place.offset }, [base, run_time_offset]))
    }
}

/// What an instruction's optional memory operands ask for, and the words after them.
fn memory_operands(operands: &[u32]) -> (AccessFlags, &[u32]) {
    let Some((&mask, rest)) = operands.split_first() else { return (AccessFlags::empty(), &[]) };
    let (mask, mut flags) = (MemoryAccess::from_bits_retain(mask), AccessFlags::empty());
    // A barrier may make any access that is not private available or visible, and barriers leave the caches alone.
    let synchronises =
        MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE | MemoryAccess::NON_PRIVATE_POINTER;
    flags.set(AccessFlags::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
    flags.set(AccessFlags::COHERENT, mask.intersects(synchronises | MemoryAccess::VOLATILE));
    let with_word = MemoryAccess::ALIGNED | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
    (flags, rest.get((mask & with_word).bits().count_ones() as usize..).unwrap_or_default())
}
