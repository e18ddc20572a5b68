//! Gives each `OpVariable` its storage: builder variables, a local array, shared memory or a binding.

use spirv::{BuiltIn, Decoration, Dim, StorageClass};
use wavescope_ir::{Access, AccessFlags, Barrier, Op, Origin, Space, Type, Variable};
use wavescope_source::{Binding, DescriptorKind, Stage};

use super::Translator;
use super::objects::{Item, Object};
use super::pointers::{Index, Pointer, Resource, Root};
use super::slots::{Side, Slot};
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::module::Marks;
use crate::term::Scalar;
use crate::types::{Kind, Layout, TypeId};

/// What an array of descriptors without a length counts as, where the bindings after it are laid out.
const UNSIZED_DESCRIPTORS: u32 = 16;

/// One scalar of a variable that has no memory.
#[derive(Clone, Copy)]
pub enum Cell {
    Variable {
        variable: Variable,
        scalar: Scalar,
        /// Where it was last stored to, if it ever was.
        stored: Option<Origin>,
    },
    Input(Slot),
    /// An output of a tessellation control shader.
    PatchOutput(Slot),
}

impl Cell {
    pub fn scalar(&self) -> Scalar {
        match self {
            Cell::Variable { scalar, .. }
            | Cell::Input(Slot { scalar, .. })
            | Cell::PatchOutput(Slot { scalar, .. }) => *scalar,
        }
    }
}

pub fn access_flags(decoration: Decoration) -> AccessFlags {
    match decoration {
        Decoration::NonWritable => AccessFlags::READ_ONLY,
        Decoration::Coherent => AccessFlags::COHERENT,
        Decoration::Volatile => AccessFlags::COHERENT | AccessFlags::VOLATILE,
        _ => AccessFlags::empty(),
    }
}

impl Translator<'_> {
    pub(super) fn variable(&mut self, inst: Instruction) -> Result<()> {
        use StorageClass::*;
        let (pointer_type, id) = (self.result_type(inst)?, inst.word(1)?);
        let (class, ty) = self.pointee(pointer_type)?;
        let initialiser = inst.rest(3).first().copied();
        ensure!((class == Function) != (self.regions.scope() == 0), "a {class:?} variable cannot be declared here");
        let may_be_initialised = matches!(class, Output | Function | Private | Workgroup);
        ensure!(initialiser.is_none() || may_be_initialised, "a {class:?} variable cannot have an initialiser");
        let pointer = match class {
            Input | Output if !self.module.is(id, Marks::INTERFACE) => return Ok(()),
            Input => self.interface_variable(id, ty, Side::Input)?,
            Output => self.interface_variable(id, ty, Side::Output)?,
            Function | Private if self.types[ty].has_array && self.module.is(id, Marks::INDEXED) => self.local(ty)?,
            Function | Private => self.cells(ty)?,
            Workgroup => return self.shared_variable(id, pointer_type, initialiser.is_some()),
            PushConstant => self.memory(Space::PushConstant, Layout::Explicit, ty).with(AccessFlags::READ_ONLY),
            UniformConstant | Uniform | StorageBuffer => self.resource(id, ty, class)?,
            _ => bail!("variables of storage class {class:?} are not supported"),
        };
        if let Some(initialiser) = initialiser {
            let value = self.value_of(initialiser, ty)?;
            match pointer.place.root {
                // Each invocation sets its own vertex, or it could undo what another has stored.
                Root::Vertices if class == Output => self.initialise_own_vertex(pointer, value)?,
                _ => self.store(pointer, value)?,
            }
        }
        self.define_pointer(inst, pointer)
    }

    fn initialise_own_vertex(&mut self, array: Pointer, value: Object) -> Result<()> {
        let invocation = self.supplied(wavescope_ir::BuiltIn::InvocationId);
        for vertex in 0..self.types[value.ty].length {
            let (ty, before) = self.types.child(value.ty, vertex)?;
            let (target, is_own) = (self.step(array, Index::Constant(vertex))?, invocation.eq(vertex));
            self.guarded(is_own, |translator| {
                translator.store(target, Object { ty, first: value.first + before as u32, ..value })
            })?;
        }
        Ok(())
    }

    pub(super) fn cells(&mut self, ty: TypeId) -> Result<Pointer> {
        self.admit(ty)?;
        let pointer = self.pointer_to(Root::cells(), ty).at(self.cells.len() as u32);
        let mut builder = self.code.builder();
        self.types.for_each_scalar(ty, &mut |scalar| {
            self.cells.push(Cell::Variable { variable: builder.variable(scalar.ir()), scalar, stored: None });
        });
        Ok(pointer)
    }

    fn memory(&self, space: Space, layout: Layout, ty: TypeId) -> Pointer {
        self.pointer_to(Root::Memory { space, layout }, ty)
    }

    fn local(&mut self, ty: TypeId) -> Result<Pointer> {
        self.admit(ty)?;
        let Ok(index) = u16::try_from(self.shader.locals.len()) else { bail!("more than {} local arrays", u16::MAX) };
        self.shader.locals.push(self.types[ty].size[Layout::Dwords]);
        Ok(self.memory(Space::Local(index), Layout::Dwords, ty))
    }

    /// The only initialiser that Vulkan allows is zero.
    fn shared_variable(&mut self, id: Id, pointer_type: TypeId, is_zeroed: bool) -> Result<()> {
        self.declare(id, Item::UnusedShared(pointer_type))?;
        if is_zeroed && self.shader.stage == Stage::Compute {
            self.allocate_shared(id, pointer_type)?;
            self.shader.shared_bytes = self.shader.shared_bytes.next_multiple_of(4);
            self.interface.zeroed_bytes = self.shader.shared_bytes;
        }
        Ok(())
    }

    /// The invocations take the dwords in turn.
    pub(super) fn zero_shared_memory(&self) -> Result<()> {
        let (bytes, invocations) = (self.interface.zeroed_bytes, self.shader.workgroup_size.iter().product::<u32>());
        if bytes == 0 {
            return Ok(());
        }
        let first = self.built_in(BuiltIn::LocalInvocationIndex, 0)? * 4;
        let variable = self.code.builder().variable(Type::B32);
        self.code.builder().set(variable, first.value);
        let repeat = self.code.builder().begin_loop();
        let offset = self.code.term(Scalar::I32, self.code.builder().get(variable));
        let (is_done, next) = (!offset.lt(bytes), offset + 4 * invocations);
        self.code.builder().break_if(is_done.value, repeat);
        let access = Access { space: Space::Shared, bytes: 4, flags: AccessFlags::empty(), offset: 0 };
        self.code.effect(Op::Store(access), &[self.zero, offset.value, self.zero]);
        self.code.builder().set(variable, next.value);
        self.code.builder().end();
        self.code.effect(Op::Barrier(Barrier::EXECUTION | Barrier::SHARED), &[]);
        Ok(())
    }

    /// Blocks all begin at zero, and so alias one another. Other variables follow in the order of first use.
    pub(super) fn allocate_shared(&mut self, id: Id, pointer_type: TypeId) -> Result<Object> {
        self.require_stage(Stage::Compute)?;
        let (_, pointee) = self.pointee(pointer_type)?;
        let ty = self.types[pointee];
        let (layout, start) = match self.module.is(ty.id, Marks::BLOCK) {
            true => (Layout::Explicit, 0),
            false => (Layout::Packed, self.shader.shared_bytes.next_multiple_of(ty.alignment.max(4))),
        };
        let end = start.saturating_add(ty.size[layout]);
        ensure!(
            end <= limits::SHARED_BYTES,
            "{end} bytes of shared memory are past the limit of {}",
            limits::SHARED_BYTES
        );
        self.shader.shared_bytes = self.shader.shared_bytes.max(end);
        let pointer = self.memory(Space::Shared, layout, pointee).at(start).with(self.sharing(id));
        let object = self.push_pointer(pointer_type, pointer);
        self.definitions[id as usize].item = Item::Object { object, scope: 0 };
        Ok(object)
    }

    /// Whether a variable or a parameter is decorated as coherent or volatile.
    pub(super) fn sharing(&self, id: Id) -> AccessFlags {
        self.module.annotations(id).map(|it| access_flags(it.decoration) - AccessFlags::READ_ONLY).collect()
    }

    fn resource(&mut self, id: Id, ty: TypeId, class: StorageClass) -> Result<Pointer> {
        let (mut element, mut count) = (self.types[ty], 1u32);
        while matches!(element.kind, Kind::Array | Kind::RuntimeArray) {
            count = count.saturating_mul(if element.length == 0 { UNSIZED_DESCRIPTORS } else { element.length });
            element = self.types[element.element];
        }
        let is_storage = self.module.is(element.id, Marks::BUFFER_BLOCK);
        let kind = match (class, element.kind) {
            (StorageClass::Uniform, Kind::Struct { .. }) if !is_storage => DescriptorKind::UniformBuffer,
            (StorageClass::Uniform | StorageClass::StorageBuffer, Kind::Struct { .. }) => DescriptorKind::StorageBuffer,
            (_, Kind::Image(image) | Kind::SampledImage(image)) if image.dim == Dim::DimBuffer => {
                DescriptorKind::TexelBuffer
            }
            (_, Kind::Image(_)) => DescriptorKind::Image,
            (_, Kind::Sampler) => DescriptorKind::Sampler,
            (_, Kind::SampledImage(_)) => DescriptorKind::CombinedImageSampler,
            _ => bail!("a {class:?} variable must be a block, an image or a sampler"),
        };
        let mut binding = Binding { set: 0, binding: 0, kind, count, byte_offset: 0 };
        let mut flags = AccessFlags::empty();
        flags.set(AccessFlags::READ_ONLY, kind == DescriptorKind::UniformBuffer);
        for annotation in self.module.annotations(id) {
            match annotation.decoration {
                Decoration::DescriptorSet => binding.set = annotation.value,
                Decoration::Binding => binding.binding = annotation.value,
                decoration => flags |= access_flags(decoration),
            }
        }
        let resource = Resource { binding: self.bind(binding)?, non_uniform: false };
        Ok(self.pointer_to(Root::Descriptors(resource), ty).with(flags))
    }

    fn bind(&mut self, new: Binding) -> Result<u16> {
        use limits::{BINDINGS, DESCRIPTOR_SETS, DESCRIPTORS_PER_BINDING};
        ensure!(new.set < DESCRIPTOR_SETS, "set {} is past the limit of {DESCRIPTOR_SETS} sets", new.set);
        ensure!(new.count <= DESCRIPTORS_PER_BINDING, "a binding has more than {DESCRIPTORS_PER_BINDING} descriptors");
        self.charge(self.shader.bindings.len())?;
        let index = new.add_to(&mut self.shader.bindings);
        ensure!(index < BINDINGS, "more than {BINDINGS} bindings");
        Ok(index as u16)
    }
}
