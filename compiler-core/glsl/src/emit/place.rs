//! Places in memory: access chains, loads and stores.

use smallvec::SmallVec;
use spirv::{Capability, Decoration, MemoryAccess, Op, StorageClass, Word};

use super::types::Form;
use super::{Emitter, Words};
use crate::constant::Bits;
use crate::limits;
use crate::qualifiers::Flags;
use crate::tree::{Expr, ExprId, ExprKind, Traits};
use crate::types::{ImageKind, Numeric, Scalar, Shape, Type};

/// A pointer with indices still to apply. The indices are already evaluated.
#[derive(Clone)]
pub struct Place {
    pub root: Word,
    pub class: StorageClass,
    indices: SmallVec<[Word; 4]>,
    /// The type that the indices lead to, before any swizzle.
    pub ty: Type,
    pub form: Form,
    swizzle: SmallVec<[u8; 4]>,
    pub non_uniform: bool,
    /// What the address is a multiple of, behind a buffer reference.
    alignment: Option<u32>,
    volatile: bool,
}

impl Place {
    pub fn new(root: Word, class: StorageClass, ty: Type, form: Form) -> Self {
        let (indices, swizzle) = (SmallVec::new(), SmallVec::new());
        Place { root, class, indices, ty, form, swizzle, non_uniform: false, alignment: None, volatile: false }
    }

    /// The memory operands behind a buffer reference.
    fn access(&self) -> Word {
        (MemoryAccess::ALIGNED | if self.volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE }).bits()
    }

    /// The type of what is loaded or stored.
    fn value_type(&self) -> Type {
        match self.ty {
            Type::Numeric(vector) if !self.swizzle.is_empty() => Type::vector(vector.scalar, self.swizzle.len() as u8),
            ty => ty,
        }
    }
}

impl Emitter<'_> {
    /// Whether an expression is best read through a pointer.
    pub(super) fn is_place(&self, mut id: ExprId) -> bool {
        let expressions = &self.program.expressions;
        loop {
            id = match expressions[id].kind {
                ExprKind::Variable(variable) => return self.is_in_memory(&self.program.variables[variable]),
                ExprKind::Dereference(_) => return true,
                ExprKind::Index(base, _) if expressions[base].ty.numeric().is_none_or(Numeric::is_matrix) => {
                    return true;
                }
                ExprKind::Part(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                _ => return false,
            };
        }
    }

    /// Evaluates the indices of a place. A value that is in no place is given one.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let Expr { kind, ty, traits, .. } = self.program.expressions[id];
        match kind {
            ExprKind::Variable(variable) if self.is_place(id) => self.variable_place(variable),
            ExprKind::Dereference(reference) if let Type::Struct(block) = ty => {
                let place =
                    Place::new(self.value(reference), StorageClass::PhysicalStorageBuffer, ty, self.block_form(block));
                Place {
                    volatile: self.is_volatile(reference),
                    alignment: self.program.types.structs[block].block.map(|block| block.reference_alignment()),
                    ..place
                }
            }
            ExprKind::Part(base, index) => {
                let mut place = self.place(base);
                self.step_to_part(&mut place, index);
                place
            }
            ExprKind::Index(base, index) => {
                let mut place = self.place(base);
                let selects_resource = self.is_resource_array(&place);
                let index = self.value(index);
                self.step(&mut place, index, None);
                if selects_resource && traits.contains(Traits::NON_UNIFORM) {
                    self.select_non_uniformly(&mut place);
                }
                place
            }
            ExprKind::Swizzle(base, components) => {
                let swizzle = SmallVec::from_slice(&components[..self.program.types.scalar_count(ty)]);
                Place { swizzle, ..self.place(base) }
            }
            ExprKind::NonUniform(resource) if self.program.types.is_opaque(ty) => {
                let mut place = self.place(resource);
                self.select_non_uniformly(&mut place);
                place
            }
            _ => self.spill(id),
        }
    }

    /// A `coherent` reference counts too: the GLSL450 memory model has no other way to mark one access.
    fn is_volatile(&self, reference: ExprId) -> bool {
        let variable = self.program.root_variable(reference).map(|id| &self.program.variables[id]);
        variable.is_some_and(|it| {
            it.qualifiers.has(Flags::VOLATILE | Flags::COHERENT) && !self.program.types.is_block(it.ty)
        })
    }

    fn spill(&mut self, id: ExprId) -> Place {
        let (Expr { kind, ty, .. }, value) = (self.program.expressions[id], self.value(id));
        if let ExprKind::Constant = kind {
            return Place::new(self.table(ty, value), StorageClass::Private, ty, Form::Plain);
        }
        let mut place = self.temporary(ty);
        self.store(&mut place, value);
        place
    }

    fn is_resource_array(&self, place: &Place) -> bool {
        let types = &self.program.types;
        match place.class {
            StorageClass::Uniform | StorageClass::StorageBuffer => types.holds_blocks(place.ty),
            class => class == StorageClass::UniformConstant,
        }
    }

    pub(super) fn select_non_uniformly(&mut self, place: &mut Place) {
        use Capability::*;
        place.non_uniform = true;
        self.module.require(ShaderNonUniform);
        self.module.require(match self.program.types.innermost(place.ty) {
            Type::Image(image) => match (image.kind, image.shape) {
                (_, Shape::Subpass) => InputAttachmentArrayNonUniformIndexing,
                (ImageKind::Storage, Shape::Buffer) => StorageTexelBufferArrayNonUniformIndexing,
                (ImageKind::Storage, _) => StorageImageArrayNonUniformIndexing,
                (_, Shape::Buffer) => UniformTexelBufferArrayNonUniformIndexing,
                _ => SampledImageArrayNonUniformIndexing,
            },
            _ if place.class == StorageClass::Uniform => UniformBufferArrayNonUniformIndexing,
            _ if place.class == StorageClass::StorageBuffer => StorageBufferArrayNonUniformIndexing,
            _ => SampledImageArrayNonUniformIndexing,
        });
    }

    pub(super) fn mark_non_uniform(&mut self, id: Word, non_uniform: bool) -> Word {
        if non_uniform {
            self.module.require(Capability::ShaderNonUniform);
            self.module.decorate(id, None, Decoration::NonUniform, &[]);
        }
        id
    }

    fn step_to_part(&mut self, place: &mut Place, index: u32) {
        let id = self.scalar(Scalar::I32, Bits(index.into()));
        self.step(place, id, Some(index));
    }

    fn step(&mut self, place: &mut Place, index: Word, known: Option<u32>) {
        let types = &self.program.types;
        if let Some(alignment) = place.alignment {
            place.alignment = Some(1 << (alignment | self.offset_multiple(place, known)).trailing_zeros());
        }
        if let (Type::Struct(id), Some(member)) = (place.ty, known) {
            place.form = place.form.of_member(&types.structs[id].members[member as usize]);
        }
        place.ty = types.part(place.ty, known.unwrap_or(0));
        place.indices.push(index);
    }

    /// A number that the offset of a part is a multiple of.
    fn offset_multiple(&mut self, place: &Place, known: Option<u32>) -> u32 {
        let (types, layouts) = (&self.program.types, &mut self.types.layouts);
        let Form::Laid(rules) = place.form else { return 1 };
        match place.ty {
            Type::Struct(id) => layouts.of_struct(types, id, rules).offsets[known.unwrap_or(0) as usize],
            Type::Array(id) => {
                layouts.array_element(types, types.arrays[id].element, rules).size.wrapping_mul(known.unwrap_or(1))
            }
            Type::Numeric(matrix) if matrix.is_matrix() && !rules.row_major => rules.matrix_line(matrix).size,
            ty => ty.numeric().map_or(1, |numeric| numeric.scalar.bits() / 8),
        }
    }

    /// Applies the indices. The place stays the same, so using it again costs no second access chain.
    pub(super) fn pointer(&mut self, place: &mut Place) -> Word {
        if !place.indices.is_empty() {
            let ty = self.pointer_type(place.class, place.ty, place.form);
            place.indices.insert(0, place.root);
            let chain = self.op_typed(Op::AccessChain, ty, &place.indices);
            place.root = self.mark_non_uniform(chain, place.non_uniform);
            place.indices.clear();
        }
        place.root
    }

    pub(super) fn load(&mut self, place: &mut Place) -> Word {
        let whole = self.load_whole(place);
        self.swizzled(place, whole)
    }

    /// Applies the place's swizzle to a value of its type.
    pub(super) fn swizzled(&mut self, place: &Place, whole: Word) -> Word {
        if place.swizzle.is_empty() { whole } else { self.shuffle(place.value_type(), whole, &place.swizzle) }
    }

    fn load_whole(&mut self, place: &mut Place) -> Word {
        let (pointer, ty) = (self.pointer(place), self.type_in(place.ty, place.form));
        let value = match place.alignment {
            Some(alignment) => {
                self.op_typed(Op::Load, ty, &[pointer, place.access(), self.at_least_natural(alignment, place.ty)])
            }
            None => self.op_typed(Op::Load, ty, &[pointer]),
        };
        self.mark_non_uniform(value, place.non_uniform);
        if let Form::Laid(_) = place.form { self.change_form(value, place.ty, place.form, Form::Plain) } else { value }
    }

    pub(super) fn store(&mut self, place: &mut Place, value: Word) {
        if !place.swizzle.is_empty() {
            return self.store_swizzled(place, value);
        }
        let value = if let Form::Laid(_) = place.form {
            self.change_form(value, place.ty, Form::Plain, place.form)
        } else {
            value
        };
        let pointer = self.pointer(place);
        match place.alignment {
            Some(alignment) => {
                self.command(Op::Store, &[pointer, value, place.access(), self.at_least_natural(alignment, place.ty)])
            }
            None => self.command(Op::Store, &[pointer, value]),
        }
    }

    /// Vulkan requires every scalar to be aligned to its size, whatever the block promises.
    fn at_least_natural(&self, alignment: u32, ty: Type) -> u32 {
        alignment.max(self.program.types.summary(ty).widest.into())
    }

    /// Stores a value of type `from`, which converts implicitly to the place's type.
    pub(super) fn store_converted(&mut self, place: &mut Place, value: Word, from: Type) {
        let value = self.convert(value, from, place.value_type());
        self.store(place, value);
    }

    /// Other invocations may write the other components of shared storage, so there each is stored by itself.
    fn store_swizzled(&mut self, place: &Place, value: Word) {
        let mut vector = Place { swizzle: SmallVec::new(), ..place.clone() };
        if matches!(place.class, StorageClass::Function | StorageClass::Private) {
            let count = self.program.types.part_count(place.ty);
            let mut operands = Words::from_slice(&[self.load(&mut vector), value]);
            operands.extend(0..count);
            for (&component, source) in place.swizzle.iter().zip(count..) {
                operands[2 + usize::from(component)] = source;
            }
            let merged = self.op(Op::VectorShuffle, place.ty, &operands);
            return self.store(&mut vector, merged);
        }
        for (&component, source) in place.swizzle.iter().zip(0..) {
            let mut part = vector.clone();
            self.step_to_part(&mut part, component.into());
            let value = self.op(Op::CompositeExtract, part.ty, &[value, source]);
            self.store(&mut part, value);
        }
    }

    /// Converts between a value's plain form and its form in a buffer.
    fn change_form(&mut self, value: Word, ty: Type, from: Form, to: Form) -> Word {
        let types = &self.program.types;
        match ty {
            Type::Numeric(numeric) if numeric.scalar == Scalar::Bool => {
                let stored = numeric.with_scalar(Scalar::U32).into();
                if to == Form::Plain { self.convert(value, stored, ty) } else { self.convert(value, ty, stored) }
            }
            Type::Array(_) | Type::Struct(_) if !types.summary(ty).kinds.contains(Scalar::Bool) => {
                let ty = self.type_in(ty, to);
                self.op_typed(Op::CopyLogical, ty, &[value])
            }
            Type::Array(_) | Type::Struct(_) => self.change_form_of_parts(value, ty, from, to),
            _ => value,
        }
    }

    fn change_form_of_parts(&mut self, value: Word, ty: Type, from: Form, to: Form) -> Word {
        let types = &self.program.types;
        if types.part_count(ty) as usize > limits::OPERANDS || types.summary(ty).has_specialized_array {
            self.error(
                "an array of `bool` this long, or of a specialised length, cannot be copied as a whole".to_owned(),
            );
            return value;
        }
        let mut parts = Words::new();
        for index in 0..types.part_count(ty) {
            if self.is_overfull() {
                return value;
            }
            let held = self.held_type(types.part(ty, index));
            let part_type = self.type_in(held, from);
            let part = self.op_typed(Op::CompositeExtract, part_type, &[value, index]);
            parts.push(self.change_form(part, held, from, to));
        }
        let ty = self.type_in(ty, to);
        self.op_typed(Op::CompositeConstruct, ty, &parts)
    }
}
