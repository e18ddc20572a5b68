//! Pointers and access chains. A pointer is a place, known while translating, and two run-time scalars.

use spirv::{Op, StorageClass};
use wavescope_ir::{AccessFlags, Space, Value};
use wavescope_source::DescriptorKind;

use super::Translator;
use super::objects::{Class, Object};
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::module::Marks;
use crate::term::{Code, Scalar, Term};
use crate::types::{Kind, Layout, MatrixLayout, TypeId};

#[derive(Clone, Copy)]
pub struct Resource {
    /// An index into `Shader::bindings`.
    pub binding: u16,
    pub non_uniform: bool,
}

#[derive(Clone, Copy)]
pub enum Root {
    /// Offsets count cells. The run-time offset is a multiple of `step`, and at most `reach`. The base is the
    /// vertex, where the stage sees several.
    Cells { step: u32, reach: u32 },
    /// An input or output with an element for each vertex, all of which have the same cells.
    Vertices,
    /// The base is the address, if the space is global.
    Memory { space: Space, layout: Layout },
    /// A descriptor or an array of them. The base is the index so far.
    Descriptors(Resource),
    /// The inside of a buffer. The base is the descriptor's index.
    Buffer(Resource),
}

impl Root {
    pub fn cells() -> Root {
        Root::Cells { step: 0, reach: 0 }
    }

    fn layout(self) -> Layout {
        match self {
            Root::Cells { .. } | Root::Vertices => Layout::Scalars,
            Root::Memory { layout, .. } => layout,
            Root::Descriptors(_) | Root::Buffer(_) => Layout::Explicit,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub root: Root,
    /// What it points to.
    pub ty: TypeId,
    pub offset: u32,
    /// The bits of every stride that has gone into the run-time offset, which is as aligned as they are.
    pub strides: u32,
    pub flags: AccessFlags,
    /// Of the struct member that it lies in.
    matrix: MatrixLayout,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub place: Place,
    pub base: Value,
    pub run_time_offset: Value,
}

impl Pointer {
    pub fn at(mut self, offset: u32) -> Self {
        self.place.offset = offset;
        self
    }

    pub fn with(mut self, flags: AccessFlags) -> Self {
        self.place.flags |= flags;
        self
    }

    fn mark_non_uniform(&mut self) {
        if let Root::Descriptors(resource) | Root::Buffer(resource) = &mut self.place.root {
            resource.non_uniform = true;
        }
    }
}

#[derive(Clone, Copy)]
pub enum Index<'a> {
    Constant(u32),
    RunTime(Term<'a>),
}

impl<'a> Index<'a> {
    fn term(self, code: &'a Code) -> Term<'a> {
        match self {
            Index::Constant(index) => code.u32(index),
            Index::RunTime(index) => index.resize(Scalar::I32),
        }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn pointee(&self, pointer: TypeId) -> Result<(StorageClass, TypeId)> {
        let ty = &self.types[pointer];
        let Kind::Pointer { class, pointee } = ty.kind else { bail!("%{} is not a pointer type", ty.id) };
        Ok((class, self.ty(pointee)?))
    }

    pub(super) fn pointer_to(&self, root: Root, ty: TypeId) -> Pointer {
        let place =
            Place { root, ty, offset: 0, strides: 0, flags: AccessFlags::empty(), matrix: MatrixLayout::default() };
        Pointer { place, base: self.zero, run_time_offset: self.zero }
    }

    #[inline]
    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let object = self.object(id)?;
        let mut pointer = self.pointer_in(object)?;
        if self.module.is(id, Marks::NON_UNIFORM) {
            pointer.mark_non_uniform();
        }
        Ok(pointer)
    }

    #[inline]
    pub(super) fn pointer_in(&self, object: Object) -> Result<Pointer> {
        let first = object.first as usize;
        if let Some(place) = object.place {
            let (base, run_time_offset) = (self.scalars[first], self.scalars[first + 1]);
            return Ok(Pointer { place: self.places[place as usize], base, run_time_offset });
        }
        let (_, ty) = self.pointee(object.ty)?;
        let root = Root::Memory { space: Space::Global, layout: Layout::Explicit };
        Ok(Pointer { base: self.scalars[first], ..self.pointer_to(root, ty) })
    }

    pub(super) fn push_pointer(&mut self, ty: TypeId, pointer: Pointer) -> Object {
        let object = Object { place: Some(self.places.len() as u32), ..self.next_value(ty) };
        self.places.push(pointer.place);
        self.scalars.extend([pointer.base, pointer.run_time_offset]);
        object
    }

    pub(super) fn define_pointer(&mut self, inst: Instruction, pointer: Pointer) -> Result<()> {
        let ty = self.result_type(inst)?;
        let (_, pointee) = self.pointee(ty)?;
        if pointee != pointer.place.ty {
            self.admit(pointee)?;
            self.expect_type(pointer.place.ty, pointee)?;
        }
        let object = self.push_pointer(ty, pointer);
        self.define(inst.word(1)?, object)
    }

    pub(super) fn address_of(&mut self, object: Object) -> Result<Object> {
        let Pointer { place, base, run_time_offset } = self.pointer_in(object)?;
        let has_address = matches!(place.root, Root::Memory { space: Space::Global, .. });
        ensure!(has_address, "a pointer is used as a value: variable pointers are not supported yet");
        let offset = self.code.term(Scalar::I32, run_time_offset) + place.offset;
        self.push_vector(object.ty, &[self.code.term(Scalar::I64, base) + offset.resize(Scalar::I64)])
    }

    pub(super) fn access_chain(&mut self, inst: Instruction) -> Result<()> {
        let base = inst.word(2)?;
        let mut pointer = self.pointer(base)?;
        let mut indices = inst.rest(3);
        if matches!(inst.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let base_type = self.object(base)?.ty;
            let element = self.scalar(inst.word(3)?, Class::Integer)?;
            pointer = self.neighbour(pointer, element, self.types[base_type].stride)?;
            indices = inst.rest(4);
        }
        for &id in indices {
            let index = self.scalar(id, Class::Integer)?;
            if matches!(pointer.place.root, Root::Descriptors(_)) && self.module.is(id, Marks::NON_UNIFORM) {
                pointer.mark_non_uniform();
            }
            let constant = index.constant().and_then(|bits| u32::try_from(bits).ok());
            pointer = self.step(pointer, constant.map_or(Index::RunTime(index), Index::Constant))?;
        }
        self.define_pointer(inst, pointer)
    }

    /// Moves a pointer by a signed number of whole elements.
    fn neighbour(&self, mut pointer: Pointer, element: Term<'a>, stride: u32) -> Result<Pointer> {
        match pointer.place.root {
            _ if element.constant() == Some(0) => {}
            Root::Memory { space: Space::Global, .. } => {
                pointer.base =
                    (self.code.term(Scalar::I64, pointer.base) + element.resize_signed(Scalar::I64) * stride).value;
            }
            root @ (Root::Memory { .. } | Root::Buffer(_)) => {
                let layout = root.layout();
                let stride =
                    if layout == Layout::Explicit { stride } else { self.types[pointer.place.ty].size[layout] };
                let offset = self.code.term(Scalar::I32, pointer.run_time_offset) + pointer.place.offset;
                pointer.place.strides |= stride | pointer.place.offset;
                pointer = pointer.at(0);
                pointer.run_time_offset = (offset + element.resize_signed(Scalar::I32) * stride).value;
            }
            _ => bail!("only a pointer into a buffer or shared memory can be moved"),
        }
        Ok(pointer)
    }

    /// The pointer to one element or member.
    pub(super) fn step(&self, mut pointer: Pointer, index: Index<'a>) -> Result<Pointer> {
        let place = &mut pointer.place;
        let whole = &self.types[place.ty];
        match (whole.kind, place.root) {
            (Kind::Struct { .. }, root) => {
                let Index::Constant(index) = index else { bail!("a struct's member must be chosen by a constant") };
                let Some(member) = self.types.members(place.ty).get(index as usize) else {
                    bail!("%{} has no member {index}", whole.id)
                };
                if let Root::Descriptors(resource) = root {
                    place.root = Root::Buffer(resource);
                }
                (place.ty, place.matrix) = (member.ty, member.matrix);
                self.advance(pointer.with(member.flags), Index::Constant(1), member.offset[root.layout()], 0)
            }
            (Kind::Array | Kind::RuntimeArray, Root::Descriptors(_)) => {
                let index = index.term(self.code);
                place.ty = whole.element;
                pointer.base = (self.code.term(Scalar::I32, pointer.base) * whole.length + index).value;
                Ok(pointer)
            }
            (Kind::Array, Root::Vertices) => {
                (place.ty, place.root) = (whole.element, Root::cells());
                pointer.base = index.term(self.code).value;
                Ok(pointer)
            }
            (Kind::Vector | Kind::Matrix | Kind::Array | Kind::RuntimeArray, _) => {
                let stride = self.stride(place);
                place.ty = whole.element;
                self.advance(pointer, index, stride, whole.length)
            }
            _ => bail!("%{} has no elements to index", whole.id),
        }
    }

    /// How far apart the elements of a vector, a matrix or an array lie.
    fn stride(&self, place: &Place) -> u32 {
        let whole = &self.types[place.ty];
        let element = &self.types[whole.element];
        match (place.root.layout(), whole.kind, place.matrix.row_major && place.matrix.stride != 0) {
            (Layout::Explicit, Kind::Array | Kind::RuntimeArray, _) => whole.stride,
            (Layout::Explicit, Kind::Matrix, false) | (Layout::Explicit, Kind::Vector, true) => place.matrix.stride,
            (Layout::Explicit, Kind::Matrix, true) => self.types[element.element].size[Layout::Explicit],
            (layout, ..) => element.size[layout],
        }
    }

    /// Adds `index` strides. A `length` of 0 is unknown.
    fn advance(&self, mut pointer: Pointer, index: Index<'a>, stride: u32, length: u32) -> Result<Pointer> {
        let place = &mut pointer.place;
        let last = length.wrapping_sub(1);
        match (index, &mut place.root) {
            (Index::Constant(index), root) => {
                // Reading past an array is undefined, but must stay inside what the shader itself lays out.
                let index = if root.layout() == Layout::Explicit { index } else { index.min(last) };
                match place.offset.saturating_add(index.saturating_mul(stride)) {
                    offset @ ..limits::OFFSET => place.offset = offset,
                    _ => return self.advance(pointer, Index::RunTime(self.code.u32(index)), stride, length),
                }
            }
            (Index::RunTime(index), Root::Memory { space: Space::Global, .. })
                if reaches_far(index, stride, length) =>
            {
                place.strides |= stride;
                let offset = index.extend(Scalar::I64, index.scalar == Scalar::I32) * stride;
                pointer.base = (self.code.term(Scalar::I64, pointer.base) + offset).value;
            }
            (Index::RunTime(index), root) => {
                self.code.builder().hint_index(index.value, length);
                if let Root::Cells { step, reach } = root {
                    (*step, *reach) = (greatest_common_divisor(*step, stride), *reach + stride * last);
                }
                place.strides |= stride;
                let (before, offset) = (pointer.run_time_offset, index.resize(Scalar::I32) * stride);
                let sum = if before == self.zero { offset } else { self.code.term(Scalar::I32, before) + offset };
                pointer.run_time_offset = sum.value;
            }
        }
        Ok(pointer)
    }

    pub(super) fn kind_of(&self, resource: Resource) -> DescriptorKind {
        self.shader.bindings[usize::from(resource.binding)].kind
    }

    pub(super) fn descriptor(&self, resource: Resource, index: Value, sampler: bool) -> Value {
        let Resource { binding, non_uniform } = resource;
        let mut builder = self.code.builder();
        let non_uniform = non_uniform && builder.body().constant(index).is_none();
        let op = wavescope_ir::Op::Descriptor { binding, sampler, non_uniform };
        builder.emit(op, wavescope_ir::Type::Tuple, &[index])
    }

    pub(super) fn array_length(&mut self, inst: Instruction) -> Result<()> {
        let [block, member] = inst.args()?;
        let block = self.pointer(block)?;
        let Pointer { place, base, .. } = self.step(block, Index::Constant(member))?;
        let array = &self.types[place.ty];
        let (Root::Buffer(resource), Kind::RuntimeArray, 1..) = (place.root, array.kind, array.stride) else {
            bail!("only a buffer's last array has a run-time length")
        };
        let bytes =
            self.code.emit(wavescope_ir::Op::BufferSize, Scalar::I32, &[self.descriptor(resource, base, false)]);
        let length = (bytes.max(place.offset) - place.offset) / array.stride;
        self.define_vector(inst, &[length.resize(self.result_shape(inst, Class::Integer)?.0)])
    }
}

/// Whether an offset from an address needs 64 bits. Only an array of unknown length can pass 4 GiB.
fn reaches_far(index: Term, stride: u32, length: u32) -> bool {
    let largest = || index.code.builder().body().range(index.value).max * u64::from(stride);
    index.scalar == Scalar::I64 || (length == 0 && largest() > i32::MAX as u64)
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
