//! SPIR-V types, each written once.

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::{Capability, Decoration, ImageFormat, Op, StorageClass, Word};

use super::{Emitter, Words};
use crate::arena::Id;
use crate::layout::{Layouts, Rules};
use crate::qualifiers::Flags;
use crate::types::{Array, Image, ImageKind, Length, Member, Numeric, Scalar, Struct, Type};

/// What SPIR-V counts as part of a type, but GLSL as a qualifier.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Plain,
    /// In a buffer: aggregates have offsets and strides, and a `bool` is a `uint`.
    Laid(Rules),
    Format(ImageFormat),
}

impl Form {
    pub fn of_member(self, member: &Member) -> Form {
        if let Form::Laid(rules) = self { Form::Laid(rules.for_member(member)) } else { self }
    }
}

pub struct TypeIds {
    /// By scalar kind, columns and rows; 0 if not yet written.
    numeric: [[[Word; 4]; 4]; Scalar::ALL.len()],
    others: FxHashMap<(Type, Form), Word>,
    pointers: FxHashMap<(StorageClass, Word), Word>,
    /// Types that SPIR-V identifies by their operands.
    structural: FxHashMap<(Op, Words), Word>,
    /// Buffer references that are only declared, since their blocks may hold them.
    forward: Vec<(Id<Struct>, Word)>,
    pub layouts: Layouts,
}

impl TypeIds {
    pub fn new() -> Self {
        TypeIds {
            numeric: Default::default(),
            others: FxHashMap::with_capacity_and_hasher(7, FxBuildHasher),
            pointers: FxHashMap::with_capacity_and_hasher(14, FxBuildHasher),
            structural: FxHashMap::default(),
            forward: Vec::new(),
            layouts: Layouts::default(),
        }
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn type_id(&mut self, ty: Type) -> Word {
        match ty {
            Type::Numeric(numeric) => self.numeric_type(numeric),
            _ => self.type_in(ty, Form::Plain),
        }
    }

    pub(super) fn type_in(&mut self, ty: Type, form: Form) -> Word {
        let id = self.declare_type(ty, form);
        while let Some((block, pointer)) = self.types.forward.pop() {
            let block = self.declare_type(Type::Struct(block), self.block_form(block));
            self.module.globals.push(Op::TypePointer, &[pointer, StorageClass::PhysicalStorageBuffer as Word, block]);
        }
        id
    }

    pub(super) fn block_form(&self, block: Id<Struct>) -> Form {
        self.program.types.structs[block].block.as_ref().and_then(Rules::of_block).map_or(Form::Plain, Form::Laid)
    }

    fn declare_type(&mut self, ty: Type, form: Form) -> Word {
        let key = match (ty, form) {
            (Type::Numeric(numeric), Form::Laid(_)) if numeric.scalar == Scalar::Bool => {
                return self.numeric_type(numeric.with_scalar(Scalar::U32));
            }
            (Type::Numeric(numeric), _) => return self.numeric_type(numeric),
            (Type::Reference(_), _) => (ty, Form::Plain),
            _ => (ty, form),
        };
        if let Some(&id) = self.types.others.get(&key) {
            return id;
        }
        let id = match ty {
            Type::Array(array) => self.array_type(array, form),
            Type::Struct(id) => self.struct_type(id, form),
            Type::Reference(block) => self.forward_reference(block),
            Type::Image(image) => self.image_type(image, form),
            Type::Sampler { .. } => self.structural_type(Op::TypeSampler, &[]),
            Type::Void | Type::Numeric(_) => self.new_type(Op::TypeVoid, &[]),
        };
        self.types.others.insert(key, id);
        id
    }

    fn new_type(&mut self, op: Op, operands: &[Word]) -> Word {
        let id = self.module.new_id();
        self.module.globals.push_joined(op, &[id], operands);
        id
    }

    pub(super) fn structural_type(&mut self, op: Op, operands: &[Word]) -> Word {
        let key = (op, Words::from_slice(operands));
        self.types.structural.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_type(op, operands);
            self.types.structural.insert(key, id);
            id
        })
    }

    /// The result of an instruction that gives two values.
    pub(super) fn pair_type(&mut self, first: Type, second: Type) -> Word {
        let members = [self.type_id(first), self.type_id(second)];
        self.structural_type(Op::TypeStruct, &members)
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, ty: Type, form: Form) -> Word {
        let pointee = self.type_in(ty, form);
        *self.types.pointers.entry((class, pointee)).or_insert_with(|| {
            let id = self.module.new_id();
            self.module.globals.push(Op::TypePointer, &[id, class as Word, pointee]);
            id
        })
    }

    #[inline]
    fn numeric_slot(&mut self, Numeric { scalar, rows, columns }: Numeric) -> &mut Word {
        &mut self.types.numeric[scalar as usize][usize::from(columns - 1) % 4][usize::from(rows - 1) % 4]
    }

    #[inline]
    fn numeric_type(&mut self, numeric: Numeric) -> Word {
        match *self.numeric_slot(numeric) {
            0 => self.new_numeric_type(numeric),
            id => id,
        }
    }

    fn new_numeric_type(&mut self, numeric: Numeric) -> Word {
        let scalar = numeric.scalar;
        let id = if !numeric.is_scalar() {
            let part = self.numeric_type(numeric.part());
            self.new_type(
                if numeric.is_matrix() { Op::TypeMatrix } else { Op::TypeVector },
                &[part, numeric.part_count()],
            )
        } else if scalar.is_float() {
            self.new_type(Op::TypeFloat, &[scalar.bits()])
        } else if scalar.is_integer() {
            self.new_type(Op::TypeInt, &[scalar.bits(), scalar.is_signed().into()])
        } else {
            self.new_type(Op::TypeBool, &[])
        };
        match scalar {
            Scalar::I8 | Scalar::U8 => self.module.require(Capability::Int8),
            Scalar::I16 | Scalar::U16 => self.module.require(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.module.require(Capability::Int64),
            Scalar::F16 => self.module.require(Capability::Float16),
            Scalar::F64 => self.module.require(Capability::Float64),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => {}
        }
        *self.numeric_slot(numeric) = id;
        id
    }

    fn array_type(&mut self, array: Id<Array>, form: Form) -> Word {
        let types = &self.program.types;
        let Array { element, length, .. } = types.arrays[array];
        let element_id = self.declare_type(element, form);
        let length = match length {
            Length::Fixed(length) => Some(self.uint(length)),
            Length::Specialized(length, _) => Some(self.constant_operand(length)),
            Length::Open => None,
        };
        let id = match length {
            Some(length) => self.new_type(Op::TypeArray, &[element_id, length]),
            None => self.new_type(Op::TypeRuntimeArray, &[element_id]),
        };

        if let (Form::Laid(rules), false) = (form, types.holds_blocks(element)) {
            let stride = self.types.layouts.array_element(types, element, rules).size;
            self.module.decorate(id, None, Decoration::ArrayStride, &[stride]);
        }
        id
    }

    /// A sampler in a struct is a variable of its own, and leaves an unused number in its place.
    pub(super) fn held_type(&self, member: Type) -> Type {
        if self.program.types.is_opaque(member) { Type::UINT } else { member }
    }

    fn struct_type(&mut self, struct_id: Id<Struct>, form: Form) -> Word {
        let definition = &self.program.types.structs[struct_id];
        let declare = |member: &Member| self.declare_type(self.held_type(member.ty), form.of_member(member));
        let members: Words = definition.members.iter().map(declare).collect();
        let id = self.new_type(Op::TypeStruct, &members);
        self.module.name(id, &self.names[definition.name]);
        if definition.block.is_some() {
            self.module.decorate(id, None, Decoration::Block, &[]);
        }
        for (member, index) in definition.members.iter().zip(0..) {
            self.module.names.push_text(Op::MemberName, &[id, index], &self.names[member.name], &[]);
            // `pervertexEXT` concerns the array of blocks, not their members.
            let mut qualifiers = member.qualifiers;
            qualifiers.flags -= Flags::PER_VERTEX;
            self.decorate_qualifiers(id, Some(index), &qualifiers);
            if qualifiers.storage.is_varying() {
                self.decorate_vertex_member(id, index, member);
            }
        }
        if let Form::Laid(rules) = form {
            self.decorate_offsets(id, struct_id, rules);
        }
        id
    }

    fn decorate_offsets(&mut self, id: Word, struct_id: Id<Struct>, rules: Rules) {
        let types = &self.program.types;
        let offsets = &self.types.layouts.of_struct(types, struct_id, rules).offsets;
        for ((member, &offset), index) in types.structs[struct_id].members.iter().zip(offsets).zip(0..) {
            self.module.decorate(id, Some(index), Decoration::Offset, &[offset]);
            if let Some(matrix) = types.innermost(member.ty).numeric().filter(|numeric| numeric.is_matrix()) {
                let rules = rules.for_member(member);
                let order = if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.module.decorate(id, Some(index), order, &[]);
                self.module.decorate(id, Some(index), Decoration::MatrixStride, &[rules.matrix_line(matrix).size]);
            }
        }
    }

    fn forward_reference(&mut self, block: Id<Struct>) -> Word {
        self.module.require(Capability::PhysicalStorageBufferAddresses);
        self.require_storage(StorageClass::StorageBuffer, Type::Struct(block));
        let id = self.new_type(Op::TypeForwardPointer, &[StorageClass::PhysicalStorageBuffer as Word]);
        self.types.forward.push((block, id));
        id
    }

    /// Vulkan ignores the Depth operand, so a shadow sampler has the same type as any other.
    fn image_type(&mut self, image: Image, form: Form) -> Word {
        if image.has_sampler() {
            let texture = self.declare_type(Type::Image(Image { kind: ImageKind::Texture, ..image }), form);
            return self.structural_type(Op::TypeSampledImage, &[texture]);
        }
        let format = if let Form::Format(format) = form { format } else { ImageFormat::Unknown };
        self.require_image(image, format);
        let (texel, sampled) =
            (self.type_id(Type::scalar(image.component())), if image.kind == ImageKind::Storage { 2 } else { 1 });
        let (dim, arrayed, multisampled) = (image.shape.dim() as Word, image.arrayed.into(), image.multisampled.into());
        self.structural_type(Op::TypeImage, &[texel, dim, 0, arrayed, multisampled, sampled, format as Word])
    }
}
