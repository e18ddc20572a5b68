//! Builds aggregates and takes them apart. Only a run-time choice between scalars makes any code.

use spirv::Op;
use wavescope_ir::Alu;

use super::Translator;
use super::objects::{Class, Item, Object};
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, bail, ensure};
use crate::term::Vector;
use crate::types::{Kind, TypeId};

impl Translator<'_> {
    pub(super) fn composite(&mut self, inst: Instruction) -> Result<()> {
        let ty = self.result_type(inst)?;
        let value = match inst.op {
            // Optimisers leave undefined pointers behind for the debug information, which nothing else uses.
            Op::Undef if self.types[ty].parts == u32::MAX => return Ok(()),
            Op::Undef => self.zeros(ty)?,
            Op::CopyObject if let Item::Texel(original) = self.item(inst.word(2)?) => {
                return self.copy_texel_pointer(inst.word(1)?, original);
            }
            Op::CopyObject => {
                let original = self.object(inst.word(2)?)?;
                return self.define_copy(inst, original);
            }
            Op::CompositeConstruct => self.construct(ty, inst.rest(2).iter().copied())?,
            Op::CompositeConstructReplicateEXT => {
                self.construct(ty, std::iter::repeat_n(inst.word(2)?, self.types[ty].length as usize))?
            }
            Op::CompositeExtract => {
                let whole = self.value(inst.word(2)?)?;
                let part = self.part(whole, inst.rest(3))?;
                self.admit(part.ty)?;
                part
            }
            Op::CompositeInsert => self.insert(inst, ty)?,
            Op::Select => self.select(inst, ty)?,
            Op::VectorShuffle => return self.shuffle(inst),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => return self.dynamic_component(inst),
            op => return Err(Error::unsupported(op)),
        };
        self.define_value(inst, value)
    }

    /// Defines the result as another name for a value or a pointer.
    pub(super) fn define_copy(&mut self, inst: Instruction, original: Object) -> Result<()> {
        if original.place.is_some() {
            let pointer = self.pointer_in(original)?;
            return self.define_pointer(inst, pointer);
        }
        self.admit(original.ty)?;
        self.define_value(inst, original)
    }

    pub(super) fn zeros(&mut self, ty: TypeId) -> Result<Object> {
        self.admit(ty)?;
        let value = self.next_value(ty);
        self.types.for_each_scalar(ty, &mut |scalar| self.scalars.push(self.code.constant(scalar, 0).value));
        Ok(value)
    }

    fn construct(&mut self, ty: TypeId, constituents: impl ExactSizeIterator<Item = Id>) -> Result<Object> {
        self.admit(ty)?;
        let whole = self.types[ty];
        if let Some(scalar) = whole.scalar {
            let mut vector = Vector::new();
            for id in constituents {
                let fits = vector.try_extend_from_slice(&self.vector(id, Class::Exactly(scalar))?).is_ok();
                ensure!(fits, "a vector has too many components");
            }
            ensure!(!vector.is_empty(), "a vector has no components");
            return self.push_vector(ty, &vector);
        }
        let is_composite = matches!(whole.kind, Kind::Matrix | Kind::Array | Kind::Struct { .. });
        let count = constituents.len();
        ensure!(is_composite && count == whole.length as usize, "%{} is not made of {count} parts", whole.id);
        let mut parts = smallvec::SmallVec::<[Object; 8]>::new();
        for (index, id) in (0..).zip(constituents) {
            parts.push(self.value_of(id, self.types.child(ty, index)?.0)?);
        }
        let value = self.next_value(ty);
        parts.into_iter().for_each(|part| self.scalars.extend_from_within(self.range(part)));
        Ok(value)
    }

    fn part(&self, whole: Object, path: &[u32]) -> Result<Object> {
        path.iter().try_fold(whole, |outer, &index| {
            let (ty, offset) = self.types.child(outer.ty, index)?;
            Ok(Object { ty, first: outer.first + offset as u32, place: None })
        })
    }

    fn insert(&mut self, inst: Instruction, ty: TypeId) -> Result<Object> {
        let [new, whole] = inst.args()?;
        let whole = self.value_of(whole, ty)?;
        let copy = self.next_value(ty);
        self.scalars.extend_from_within(self.range(whole));
        let part = self.part(copy, inst.rest(4))?;
        let new = self.value_of(new, part.ty)?;
        let range = self.range(new);
        self.scalars.copy_within(range, part.first as usize);
        Ok(copy)
    }

    fn select(&mut self, inst: Instruction, ty: TypeId) -> Result<Object> {
        let [condition, if_true, if_false] = inst.args()?;
        let conditions = self.vector(condition, Class::Bool)?;
        let (if_true, if_false) = (self.value_of(if_true, ty)?, self.value_of(if_false, ty)?);
        let fits = conditions.len() == 1 || conditions.len() == self.types[ty].scalars();
        ensure!(fits, "%{condition} has the wrong number of components");
        let value = self.next_value(ty);
        for ((a, b), condition) in self.range(if_true).zip(self.range(if_false)).zip(conditions.iter().cycle()) {
            let chosen = self.code.builder().alu(Alu::Select, [condition.value, self.scalars[a], self.scalars[b]]);
            self.scalars.push(chosen);
        }
        Ok(value)
    }

    fn shuffle(&mut self, inst: Instruction) -> Result<()> {
        const UNDEFINED: u32 = u32::MAX;
        let [first, second] = inst.args()?;
        let (scalar, length) = self.result_shape(inst, Class::Any)?;
        let (first, second) =
            (self.vector(first, Class::Exactly(scalar))?, self.vector(second, Class::Exactly(scalar))?);
        ensure!(inst.rest(4).len() == length, "the result needs {length} components");
        let mut result = Vector::new();
        for &index in inst.rest(4) {
            result.push(match first.iter().chain(&second).nth(index as usize) {
                Some(&component) => component,
                None if index == UNDEFINED => self.code.constant(scalar, 0),
                None => bail!("there is no component {index}"),
            });
        }
        self.define_vector(inst, &result)
    }

    fn dynamic_component(&mut self, inst: Instruction) -> Result<()> {
        let vector = self.vector(inst.word(2)?, Class::Any)?;
        let numbered = (0u32..).zip(vector.iter().copied());
        if inst.op == Op::VectorExtractDynamic {
            let index = self.integer(inst.word(3)?)?;
            let chosen = numbered.skip(1).fold(vector[0], |rest, (at, component)| index.eq(at).select(component, rest));
            return self.define_vector(inst, &[chosen]);
        }
        let (new, index) =
            (self.scalar(inst.word(3)?, Class::Exactly(vector[0].scalar))?, self.integer(inst.word(4)?)?);
        self.define_vector(inst, &numbered.map(|(at, old)| index.eq(at).select(new, old)).collect::<Vector>())
    }
}
