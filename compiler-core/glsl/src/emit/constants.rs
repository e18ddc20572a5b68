//! Constants, each written once, and specialisation constants.

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::{Decoration, Op, StorageClass, Word};

use super::types::Form;
use super::{Emitter, Words};
use crate::constant::Bits;
use crate::tree::{ConstantId, ExprId};
use crate::types::{Numeric, Scalar, Type};

pub struct Constants {
    scalars: FxHashMap<(Scalar, Bits), Word>,
    composites: FxHashMap<(Word, Words), Word>,
    /// Saves walking a large constant at each use.
    aggregates: FxHashMap<(ConstantId, Type), Word>,
    /// For a constant that is indexed at run time, the variable that holds it.
    tables: FxHashMap<Word, Word>,
    specialized: FxHashMap<ExprId, Word>,
    workgroup_size: [Option<Word>; 3],
}

impl Constants {
    pub fn new() -> Self {
        Constants {
            scalars: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            composites: FxHashMap::default(),
            aggregates: FxHashMap::default(),
            tables: FxHashMap::default(),
            specialized: FxHashMap::default(),
            workgroup_size: [None; 3],
        }
    }
}

/// A number as SPIR-V spells it: one word, or two for 64 bits.
pub fn literal(scalar: Scalar, value: Bits) -> Words {
    let bits = if scalar.is_float() { value.encode(scalar) } else { value.0 };
    Words::from_slice(&[bits as Word, (bits >> 32) as Word][..scalar.bits().div_ceil(32) as usize])
}

impl Emitter<'_> {
    pub(super) fn uint(&mut self, value: u32) -> Word {
        self.scalar(Scalar::U32, Bits(value.into()))
    }

    pub(super) fn scalar(&mut self, scalar: Scalar, value: Bits) -> Word {
        self.constants.scalars.get(&(scalar, value)).copied().unwrap_or_else(|| {
            let id = self.new_scalar(scalar, value, [Op::ConstantFalse, Op::ConstantTrue, Op::Constant]);
            self.constants.scalars.insert((scalar, value), id);
            id
        })
    }

    /// `ops` are the instructions for false, for true and for a number.
    fn new_scalar(&mut self, scalar: Scalar, value: Bits, ops: [Op; 3]) -> Word {
        let ty = self.type_id(Type::scalar(scalar));
        match scalar {
            Scalar::Bool => self.new_global(ops[usize::from(value.is_true())], ty, &[]),
            _ => self.new_global(ops[2], ty, &literal(scalar, value)),
        }
    }

    pub(super) fn new_global(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.module.new_id();
        self.module.globals.push_joined(op, &[ty, id], operands);
        id
    }

    /// A scalar or a vector with `value` in every component.
    pub(super) fn repeated(&mut self, ty: Numeric, value: Bits) -> Word {
        self.constant_of(ty.into(), &[value; 4])
    }

    pub(super) fn constant(&mut self, ty: Type, value: ConstantId) -> Word {
        let scalars = &self.program.constants[value.index()..];
        if let Type::Numeric(_) = ty {
            return self.constant_of(ty, scalars);
        }
        self.constants.aggregates.get(&(value, ty)).copied().unwrap_or_else(|| {
            let id = self.constant_of(ty, scalars);
            self.constants.aggregates.insert((value, ty), id);
            id
        })
    }

    fn constant_of(&mut self, ty: Type, mut scalars: &[Bits]) -> Word {
        if let Some(numeric) = ty.numeric().filter(|numeric| numeric.is_scalar()) {
            return self.scalar(numeric.scalar, scalars[0]);
        }
        let types = &self.program.types;
        let mut parts = Words::new();
        for index in 0..types.part_count(ty) {
            let part = types.part(ty, index);
            parts.push(self.constant_of(part, scalars));
            scalars = &scalars[types.scalar_count(part)..];
        }
        let key = (self.type_id(ty), parts);
        self.constants.composites.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_global(Op::ConstantComposite, key.0, &key.1);
            self.constants.composites.insert(key, id);
            id
        })
    }

    pub(super) fn null(&mut self, ty: Type) -> Word {
        let ty = self.type_id(ty);
        self.new_global(Op::ConstantNull, ty, &[])
    }

    /// A read-only variable that holds a constant, so that it can be indexed.
    pub(super) fn table(&mut self, ty: Type, constant: Word) -> Word {
        self.constants.tables.get(&constant).copied().unwrap_or_else(|| {
            let id = self.new_global_variable(StorageClass::Private, ty, Form::Plain, Some(constant));
            self.constants.tables.insert(constant, id);
            id
        })
    }

    pub(super) fn specialization_constant(&mut self, scalar: Scalar, default: Bits, constant_id: u32) -> Word {
        let id = self.new_scalar(scalar, default, [Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant]);
        self.module.decorate(id, None, Decoration::SpecId, &[constant_id]);
        id
    }

    pub(super) fn workgroup_size(&mut self, axis: usize) -> Word {
        let dimension = self.program.workgroup_size[axis];
        let size = dimension.size.unwrap_or(1);
        let id = self.constants.workgroup_size[axis].unwrap_or_else(|| match dimension.constant_id {
            Some(constant_id) => self.declare_at(Some(dimension.span), |this| {
                this.specialization_constant(Scalar::U32, Bits(size.into()), constant_id)
            }),
            None => self.uint(size),
        });
        *self.constants.workgroup_size[axis].insert(id)
    }

    /// A constant expression where SPIR-V needs a constant. Elsewhere a specialised expression is ordinary code.
    pub(super) fn constant_operand(&mut self, expr: ExprId) -> Word {
        if let Some(&id) = self.constants.specialized.get(&expr) {
            return id;
        }
        let outer = std::mem::replace(&mut self.specializing, true);
        let id = self.value(expr);
        self.specializing = outer;
        self.constants.specialized.insert(expr, id);
        id
    }

    #[cold]
    pub(super) fn specialized_op(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        use Op::*;
        match op {
            CompositeConstruct => return self.new_global(SpecConstantComposite, ty, operands),
            SConvert | UConvert | FConvert | SNegate | Not | IAdd | ISub | IMul | UDiv | SDiv | UMod | SMod
            | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical | BitwiseOr | BitwiseXor | BitwiseAnd
            | VectorShuffle | CompositeExtract | LogicalOr | LogicalAnd | LogicalNot | LogicalEqual
            | LogicalNotEqual | Select | IEqual | INotEqual | ULessThan | SLessThan | UGreaterThan | SGreaterThan
            | ULessThanEqual | SLessThanEqual | UGreaterThanEqual | SGreaterThanEqual => {}
            _ => self.refuse_specialization(),
        }
        let id = self.module.new_id();
        self.module.globals.push_joined(SpecConstantOp, &[ty, id, op as Word], operands);
        id
    }

    pub(super) fn refuse_specialization(&mut self) {
        self.error("a size or offset can apply only integer operators to a specialisation constant".to_owned());
    }
}
