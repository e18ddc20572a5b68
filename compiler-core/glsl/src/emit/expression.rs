//! Expressions, evaluated from left to right.

use spirv::{Op, SelectionControl, Word};

use super::variable::Slot;
use super::{Emitter, Words};
use crate::token::Operator;
use crate::tree::{Expr, ExprId, ExprKind, Traits, VariableId};
use crate::types::Type;

/// An operand of `&&`, `||` or `?:` that is no deeper than this, and harmless, is evaluated without a branch.
const CHEAP_DEPTH: u16 = 3;

impl Emitter<'_> {
    /// The id of an expression's value, or 0 if it has none.
    pub(super) fn value(&mut self, id: ExprId) -> Word {
        let expr = &self.program.expressions[id];
        if let (ExprKind::Constant, Some(value)) = (expr.kind, expr.value) {
            return self.constant(expr.ty, value);
        }
        if self.is_overfull() {
            return 0;
        }
        let outer = (self.span, self.precise);
        (self.span, self.precise) = (expr.span, expr.traits.contains(Traits::PRECISE));
        let value = if self.is_place(id) { self.read(id) } else { self.compute(expr) };
        (self.span, self.precise) = outer;
        value
    }

    pub(super) fn values(&mut self, ids: &[ExprId]) -> Words {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Evaluates an expression whose value is not wanted. A block or an open array has none to load.
    pub(super) fn evaluate_for_effects(&mut self, id: ExprId) {
        let (types, ty) = (&self.program.types, self.type_of(id));
        if types.holds_blocks(ty) || types.is_open_array(ty) {
            self.place(id);
        } else {
            self.value(id);
        }
    }

    pub(super) fn type_of(&self, id: ExprId) -> Type {
        self.program.expressions[id].ty
    }

    #[inline(never)]
    fn read(&mut self, id: ExprId) -> Word {
        if self.specializing {
            self.refuse_specialization();
            return 0;
        }
        let mut place = self.place(id);
        self.load(&mut place)
    }

    fn compute(&mut self, expr: &Expr) -> Word {
        let (program, ty) = (self.program, expr.ty);
        match expr.kind {
            ExprKind::Zero if ty == Type::Void => 0,
            ExprKind::Zero => self.null(ty),
            ExprKind::Variable(variable) => self.variable_value(variable),
            ExprKind::WorkgroupSize(axis) => self.workgroup_size(axis.into()),
            ExprKind::Part(base, index) => {
                let base = self.value(base);
                self.op(Op::CompositeExtract, ty, &[base, index])
            }
            ExprKind::Index(vector, index) => {
                let operands = [self.value(vector), self.value(index)];
                self.op(Op::VectorExtractDynamic, ty, &operands)
            }
            ExprKind::Swizzle(vector, components) => {
                let vector = self.value(vector);
                self.shuffle(ty, vector, &components[..program.types.scalar_count(ty)])
            }
            ExprKind::ArrayLength(block, member) => self.array_length(block, member),
            ExprKind::Convert(source) => {
                let value = self.value(source);
                self.convert(value, self.type_of(source), ty)
            }
            ExprKind::Construct(list) => self.construct(ty, &program.operands[list]),
            ExprKind::NonUniform(source) => {
                let value = self.value(source);
                let copy = self.op(Op::CopyObject, ty, &[value]);
                self.mark_non_uniform(copy, true)
            }
            ExprKind::Unary(operator, operand) => {
                let operand = self.value(operand);
                self.unary(operator, ty, operand)
            }
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) if !self.is_cheap(right) => {
                self.short_circuit(operator, left, right)
            }
            ExprKind::Binary(operator, left, right) => self.binary(operator, left, right, ty),
            ExprKind::Conditional(condition, accept, reject) => self.conditional(condition, accept, reject, ty),
            ExprKind::Sequence(first, second) => {
                self.evaluate_for_effects(first);
                self.value(second)
            }
            ExprKind::Initialize(variable, value) => self.initialize(variable, value),
            ExprKind::Assign(target, value) => self.assign(target, value),
            ExprKind::Modify { operator, target, operand, yields_old } => {
                self.modify(operator, target, operand, yields_old)
            }
            ExprKind::Call(function, list) => self.call(function, &program.operands[list]),
            ExprKind::BuiltIn(action, list) => self.built_in(action, &program.operands[list], ty),
            ExprKind::Texture(call, list) => self.texture(&program.texture_calls[call], &program.operands[list], ty),
            ExprKind::Constant | ExprKind::Dereference(_) => unreachable!("constants and places are not computed"),
        }
    }

    pub(super) fn shuffle(&mut self, ty: Type, vector: Word, components: &[u8]) -> Word {
        let mut operands = Words::from_slice(&[vector, vector]);
        operands.extend(components.iter().map(|&component| Word::from(component)));
        self.op(Op::VectorShuffle, ty, &operands)
    }

    #[inline(never)]
    fn array_length(&mut self, block: ExprId, member: u32) -> Word {
        let mut block = self.place(block);
        let pointer = self.pointer(&mut block);
        self.op(Op::ArrayLength, Type::UINT, &[pointer, member])
    }

    #[inline(never)]
    fn initialize(&mut self, id: VariableId, value: ExprId) -> Word {
        let (variable, first_new) = (&self.program.variables[id], self.module.bound());
        let is_computed = !matches!(self.program.expressions[value].kind, ExprKind::Constant);
        let value = self.value(value);
        if self.is_in_memory(variable) {
            let mut place = self.variable_place(id);
            self.store(&mut place, value);
        } else {
            self.slots[id.index()] = Slot { id: value, ..Slot::default() };
            if is_computed && value >= first_new {
                self.module.name(value, &self.names[variable.name]);
            }
        }
        0
    }

    #[inline(never)]
    fn assign(&mut self, target: ExprId, value: ExprId) -> Word {
        let (mut place, value) = (self.place(target), self.value(value));
        self.store(&mut place, value);
        value
    }

    /// As in glslang, the target is read after the operand is evaluated.
    #[inline(never)]
    fn modify(&mut self, operator: Operator, target: ExprId, operand: ExprId, yields_old: bool) -> Word {
        let (mut place, ty) = (self.place(target), self.type_of(target));
        let arithmetic_type = if let Type::Reference(_) = ty { Type::ADDRESS } else { ty };
        let operand = self.operand(operator, operand, arithmetic_type);
        let old = self.load(&mut place);
        let left = (self.convert(old, ty, arithmetic_type), arithmetic_type);
        let new = self.combine(operator, left, operand, arithmetic_type);
        let new = self.convert(new, arithmetic_type, ty);
        self.store(&mut place, new);
        if yields_old { old } else { new }
    }

    fn is_cheap(&self, id: ExprId) -> bool {
        let expr = &self.program.expressions[id];
        self.specializing || (expr.depth <= CHEAP_DEPTH && !expr.traits.intersects(Traits::EFFECTS | Traits::GUARDED))
    }

    #[inline(never)]
    fn short_circuit(&mut self, operator: Operator, left: ExprId, right: ExprId) -> Word {
        let left = self.value(left);
        let (start, second, merge) = (self.body.block.unwrap_or(0), self.module.new_id(), self.module.new_id());
        let (accept, reject) = if operator == Operator::And { (second, merge) } else { (merge, second) };
        self.branch_on(left, accept, reject, merge, SelectionControl::NONE);
        let right = self.arm(second, right, merge);
        self.join(merge, Type::BOOL, [left, start], right)
    }

    #[inline(never)]
    fn conditional(&mut self, condition: ExprId, accept: ExprId, reject: ExprId, ty: Type) -> Word {
        if let Some(known) = self.program.fixed_scalar(condition) {
            return self.value(if known.is_true() { accept } else { reject });
        }
        let condition = self.value(condition);
        if self.is_cheap(accept) && self.is_cheap(reject) && matches!(ty, Type::Numeric(_)) {
            let operands = [condition, self.value(accept), self.value(reject)];
            return self.op(Op::Select, ty, &operands);
        }
        if self.specializing {
            self.refuse_specialization();
        }
        let [first, second, merge] = [(); 3].map(|()| self.module.new_id());
        self.branch_on(condition, first, second, merge, SelectionControl::NONE);
        let (accept, reject) = (self.arm(first, accept, merge), self.arm(second, reject, merge));
        self.join(merge, ty, accept, reject)
    }

    /// Evaluates `value` in a block of its own, and returns it with the block that it comes from.
    fn arm(&mut self, label: Word, value: ExprId, merge: Word) -> [Word; 2] {
        self.open_block(label);
        [self.value(value), self.branch(merge).unwrap_or(0)]
    }

    fn join(&mut self, merge: Word, ty: Type, first: [Word; 2], second: [Word; 2]) -> Word {
        self.open_block(merge);
        if ty == Type::Void { 0 } else { self.op(Op::Phi, ty, [first, second].as_flattened()) }
    }
}
