//! What each id stands for. Operands are checked as they are fetched, and results as they are defined.

use std::ops::Range;

use smallvec::SmallVec;
use wavescope_ir::{Value, Variable};

use super::Translator;
use super::extended::InstructionSet;
use crate::binary::{Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::math::Matrix;
use crate::module::Marks;
use crate::term::{Scalar, Term, Vector};
use crate::types::{Kind, TypeId};

#[derive(Clone, Copy)]
pub struct Definition {
    /// The word offset of the instruction that defines it.
    pub at: u32,
    pub item: Item,
}

impl Definition {
    pub const NONE: Definition = Definition { at: 0, item: Item::None };
}

#[derive(Clone, Copy)]
pub enum Item {
    None,
    Type(TypeId),
    Object {
        object: Object,
        scope: u32,
    },
    /// A label, with the scope in which its block was last begun.
    Block {
        scope: u32,
    },
    /// A workgroup variable, of this pointer type, that has no memory until it is used.
    UnusedShared(TypeId),
    /// An `OpImageTexelPointer` or a copy, with the id of the original. The atomic that uses it reads its operands.
    Texel(Id),
    /// An `OpString` or a `DebugSource`, with its index in `DebugInfo::files` once a line has named it.
    File(Option<u32>),
    InstructionSet(InstructionSet),
}

/// A value or a pointer.
#[derive(Clone, Copy)]
pub struct Object {
    pub ty: TypeId,
    /// Where its scalars begin in `Translator::scalars`. A pointer has two: its base and its run-time offset.
    pub first: u32,
    /// For a pointer, the index of what is fixed about it in `Translator::places`.
    pub place: Option<u32>,
}

/// Builder variables that take an object's scalars from one region to another.
pub type Carrier = SmallVec<[Variable; 4]>;

/// The scalar types that an operand may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Any,
    Bool,
    Integer,
    Float,
    /// The transcendental functions take no doubles.
    ShortFloat,
    Exactly(Scalar),
}

impl Class {
    pub fn check(self, scalar: Scalar, id: Id) -> Result<()> {
        let (fits, name) = match self {
            Class::Any => return Ok(()),
            Class::Bool => (scalar == Scalar::Bool, "booleans"),
            Class::Integer => (scalar.is_integer(), "integers"),
            Class::Float => (scalar.is_float(), "floats"),
            Class::ShortFloat => (matches!(scalar, Scalar::F16 | Scalar::F32), "floats of 16 or 32 bits"),
            Class::Exactly(wanted) if wanted == scalar => return Ok(()),
            Class::Exactly(wanted) => bail!("%{id} is made of {scalar:?} where {wanted:?} is needed"),
        };
        ensure!(fits, "%{id} is made of {scalar:?} where {name} are needed");
        Ok(())
    }
}

impl<'a> Translator<'a> {
    #[inline]
    pub(super) fn item(&self, id: Id) -> Item {
        self.definitions.get(id as usize).map_or(Item::None, |definition| definition.item)
    }

    /// An id is defined again each time that its function is inlined, but always by the same instruction.
    #[inline]
    pub(super) fn declare(&mut self, id: Id, item: Item) -> Result<()> {
        let at = self.at as u32;
        let Some(definition) = self.definitions.get_mut(id as usize) else { bail!("%{id} is past the id bound") };
        ensure!(definition.at == 0 || definition.at == at, "%{id} is defined twice");
        *definition = Definition { at, item };
        Ok(())
    }

    #[inline]
    pub(super) fn ty(&self, id: Id) -> Result<TypeId> {
        let Item::Type(ty) = self.item(id) else { bail!("%{id} is not a type") };
        Ok(ty)
    }

    #[inline]
    pub(super) fn result_type(&self, inst: Instruction) -> Result<TypeId> {
        self.ty(inst.word(0)?)
    }

    /// The scalar type and the length of a result that is a scalar or a vector.
    pub(super) fn result_shape(&self, inst: Instruction, class: Class) -> Result<(Scalar, usize)> {
        let ty = &self.types[self.result_type(inst)?];
        let Some(scalar) = ty.scalar else { bail!("the result must be a scalar or a vector") };
        class.check(scalar, ty.id)?;
        Ok((scalar, ty.scalars()))
    }

    /// Checks that the type has values, and pays for handling one.
    #[inline]
    pub(super) fn admit(&mut self, ty: TypeId) -> Result<()> {
        let (id, parts) = (self.types[ty].id, self.types[ty].parts);
        ensure!(parts != u32::MAX, "a value of type %{id} cannot be held: it is unsized, or a variable pointer");
        ensure!(parts <= limits::VALUE_PARTS, "type %{id} is past the limit of {} elements", limits::VALUE_PARTS);
        self.work += parts as usize;
        Ok(())
    }

    pub(super) fn expect_type(&self, found: TypeId, wanted: TypeId) -> Result<()> {
        let name = |ty| self.types[ty].id;
        ensure!(self.types.alike(found, wanted), "found type %{} where %{} is needed", name(found), name(wanted));
        Ok(())
    }

    #[inline]
    pub(super) fn range(&self, object: Object) -> Range<usize> {
        let count = if object.place.is_some() { 2 } else { self.types[object.ty].scalars() };
        object.first as usize..object.first as usize + count
    }

    /// The value whose scalars are pushed next.
    pub(super) fn next_value(&self, ty: TypeId) -> Object {
        Object { ty, first: self.scalars.len() as u32, place: None }
    }

    #[inline]
    pub(super) fn object(&mut self, id: Id) -> Result<Object> {
        match self.item(id) {
            Item::Object { object, scope } if self.regions.is_open(scope) => Ok(object),
            Item::Object { object, scope } => self.escaped(id, object, scope),
            Item::UnusedShared(ty) => self.allocate_shared(id, ty),
            Item::None => bail!("%{id} is not defined here"),
            _ => bail!("%{id} is not a value"),
        }
    }

    /// An object whose region has ended.
    fn escaped(&mut self, id: Id, stale: Object, scope: u32) -> Result<Object> {
        // The variables of a call that has ended are gone, so nothing of another call may be used even for now.
        ensure!(
            self.frame.code.contains(&self.definitions[id as usize].at) && scope > self.frame.scope,
            "%{id} is not defined here"
        );
        if !self.module.is(id, Marks::ESCAPES) {
            self.lessons.push((id, Marks::ESCAPES));
            return Ok(stale);
        }
        let Some(carrier) = self.frame.escapes.get(&id).cloned() else { bail!("%{id} is not defined here") };
        let fresh = Object { place: stale.place, ..self.unload(&carrier, stale.ty) };
        if matches!(self.types[stale.ty].kind, Kind::Image(_) | Kind::Sampler | Kind::SampledImage(_)) {
            // A binding's name must stay a constant.
            for (to, from) in self.range(fresh).zip(self.range(stale)).step_by(2) {
                self.scalars[to] = self.scalars[from];
            }
        }
        Ok(fresh)
    }

    pub(super) fn new_carrier(&mut self, ty: TypeId) -> Result<Carrier> {
        self.admit(ty)?;
        let mut carrier = Carrier::new();
        self.types.for_each_scalar(ty, &mut |scalar| carrier.push(self.code.builder().variable(scalar.ir())));
        Ok(carrier)
    }

    pub(super) fn load_carrier(&self, carrier: &[Variable], object: Object) {
        let mut builder = self.code.builder();
        carrier.iter().zip(&self.scalars[self.range(object)]).for_each(|(&to, &value)| builder.set(to, value));
    }

    pub(super) fn unload(&mut self, carrier: &[Variable], ty: TypeId) -> Object {
        let object = self.next_value(ty);
        self.work += carrier.len();
        self.scalars.extend(carrier.iter().map(|&variable| self.code.builder().get(variable)));
        object
    }

    pub(super) fn retire(&self, carrier: &[Variable]) {
        carrier.iter().for_each(|&variable| self.code.builder().retire(variable));
    }

    /// An object as plain scalars, which a pointer can be only if it has an address.
    #[inline]
    pub(super) fn value(&mut self, id: Id) -> Result<Object> {
        let object = self.object(id)?;
        if object.place.is_some() { self.address_of(object) } else { Ok(object) }
    }

    pub(super) fn value_of(&mut self, id: Id, ty: TypeId) -> Result<Object> {
        let object = self.value(id)?;
        self.admit(object.ty)?;
        self.expect_type(object.ty, ty)?;
        Ok(object)
    }

    #[inline]
    pub(super) fn vector(&mut self, id: Id, class: Class) -> Result<Vector<'a>> {
        let object = self.value(id)?;
        let Some(scalar) = self.types[object.ty].scalar else { bail!("%{id} is not a scalar or a vector") };
        class.check(scalar, id)?;
        Ok(self.terms(scalar, &self.scalars[self.range(object)]))
    }

    #[inline]
    fn terms(&self, scalar: Scalar, values: &[Value]) -> Vector<'a> {
        values.iter().map(|&value| self.code.term(scalar, value)).collect()
    }

    #[inline]
    pub(super) fn vector_of(&mut self, id: Id, class: Class, length: usize) -> Result<Vector<'a>> {
        let vector = self.vector(id, class)?;
        ensure!(vector.len() == length, "%{id} has {} components where {length} are needed", vector.len());
        Ok(vector)
    }

    #[inline]
    pub(super) fn vector_like(&mut self, id: Id, model: &[Term]) -> Result<Vector<'a>> {
        self.vector_of(id, Class::Exactly(model[0].scalar), model.len())
    }

    pub(super) fn scalar(&mut self, id: Id, class: Class) -> Result<Term<'a>> {
        Ok(self.vector_of(id, class, 1)?[0])
    }

    /// An integer of any width, as 32 bits.
    pub(super) fn integer(&mut self, id: Id) -> Result<Term<'a>> {
        Ok(self.scalar(id, Class::Integer)?.resize(Scalar::I32))
    }

    pub(super) fn constant(&mut self, id: Id) -> Result<u32> {
        let Some(bits) = self.scalar(id, Class::Integer)?.constant() else { bail!("%{id} is not a constant") };
        Ok(u32::try_from(bits).unwrap_or(u32::MAX))
    }

    pub(super) fn matrix(&mut self, id: Id) -> Result<Matrix<'a>> {
        let object = self.value(id)?;
        let (ty, column) = (&self.types[object.ty], &self.types[self.types[object.ty].element]);
        let (Kind::Matrix, Some(scalar)) = (ty.kind, column.scalar) else { bail!("%{id} is not a matrix") };
        Ok(self.scalars[self.range(object)].chunks(column.scalars()).map(|it| self.terms(scalar, it)).collect())
    }

    #[inline]
    pub(super) fn define(&mut self, id: Id, object: Object) -> Result<()> {
        self.declare(id, Item::Object { object, scope: self.regions.scope() })?;
        if self.module.is(id, Marks::ESCAPES) {
            self.carry_out(id, object);
        }
        if !self.module.name_words(id).is_empty() && object.place.is_none() {
            self.name_value(object, id, Value(0));
        }
        Ok(())
    }

    fn carry_out(&mut self, id: Id, object: Object) {
        let (mut builder, values) = (self.code.builder(), &self.scalars[self.range(object)]);
        let variable_for = |&value| {
            let ty = builder.ty(value);
            builder.variable(ty)
        };
        self.frame.escapes.entry(id).or_insert_with(|| values.iter().map(variable_for).collect());
        drop(builder);
        self.work += values.len();
        self.load_carrier(&self.frame.escapes[&id], object);
    }

    /// Defines the instruction's result as a value whose type must be like the result's.
    #[inline]
    pub(super) fn define_value(&mut self, inst: Instruction, value: Object) -> Result<()> {
        let ty = self.result_type(inst)?;
        self.expect_type(value.ty, ty)?;
        self.define(inst.word(1)?, Object { ty, ..value })
    }

    #[inline]
    pub(super) fn push_vector(&mut self, ty: TypeId, vector: &[Term]) -> Result<Object> {
        let (wanted, scalar) = (&self.types[ty], vector[0].scalar);
        let fits = wanted.scalar == Some(scalar) && wanted.scalars() == vector.len();
        ensure!(fits, "the operands give {} × {scalar:?}, which is not type %{}", vector.len(), wanted.id);
        let object = self.next_value(ty);
        self.scalars.extend(vector.iter().map(|term| term.value));
        Ok(object)
    }

    #[inline]
    fn push_result(&mut self, inst: Instruction, ty: TypeId, vector: &[Term<'a>]) -> Result<Object> {
        if !self.modes.floats.flushes_denormals {
            return self.push_vector(ty, vector);
        }
        self.push_vector(ty, &vector.iter().map(|&result| self.flushed(inst.op, result)).collect::<Vector>())
    }

    pub(super) fn define_vector(&mut self, inst: Instruction, vector: &[Term<'a>]) -> Result<()> {
        let object = self.push_result(inst, self.result_type(inst)?, vector)?;
        self.define(inst.word(1)?, object)
    }

    /// Defines a matrix from its columns, or a struct from its members.
    pub(super) fn define_vectors(&mut self, inst: Instruction, vectors: &[Vector<'a>]) -> Result<()> {
        let object = self.next_value(self.result_type(inst)?);
        ensure!(self.types[object.ty].length as usize == vectors.len(), "the result must have {} parts", vectors.len());
        for (index, vector) in (0..).zip(vectors) {
            self.push_result(inst, self.types.child(object.ty, index)?.0, vector)?;
        }
        self.define(inst.word(1)?, object)
    }
}
