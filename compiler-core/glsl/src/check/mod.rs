//! The type checker. The parser calls it with each construct as that is read, and it adds the checked result to the
//! [`Program`]. A method that fails has logged why.

mod access;
mod allowed;
mod block;
mod built_in;
mod call;
mod construct;
mod feedback;
mod formats;
mod function;
mod implicit;
mod interface;
mod layout_qualifier;
mod modes;
mod opaque;
mod open_array;
mod operators;
mod place;
mod precise;
mod primitives;
mod reference;
mod scope;
mod texture;
mod variable;
mod varying;

use rustc_hash::{FxHashMap, FxHashSet};
use wavescope_source::Stage;

pub use self::block::Field;
use self::feedback::Feedback;
use self::scope::Scopes;
pub use self::scope::Symbol;
pub use self::variable::Declarator;
use crate::arena::{Arena, Id, List};
use crate::constant::{self, Bits};
use crate::layout::Layouts;
use crate::limits;
use crate::log::{Log, Result, Span, fail};
use crate::names::{Name, Names};
use crate::preprocess::Dialect;
use crate::qualifiers::{Qualifiers, Storage};
use crate::tree::{ConstantId, Expr, ExprId, ExprKind, FunctionId, Program, Traits, VariableId};
use crate::types::{Length, Scalar, Struct, Type};

pub struct Checker<'a> {
    pub program: Program,
    pub names: &'a mut Names,
    pub log: &'a mut Log,
    pub stage: Stage,
    pub dialect: Dialect,
    is_shadertoy: bool,
    scopes: Scopes,
    /// The function whose body is being read.
    function: Option<FunctionId>,
    /// How many branches and loops enclose the present statement, plus the `return`s before it in its function.
    pub branches: u32,
    feedback: Feedback,
    /// Arrays with an element for each vertex, while no layout has said how many there are.
    unsized_arrays: Vec<VariableId>,
    /// What `layout(...) uniform;` and `layout(...) buffer;` have set.
    uniform_defaults: Qualifiers,
    buffer_defaults: Qualifiers,
    /// The block that gathers uniforms declared outside any block.
    default_block: Option<VariableId>,
    /// The work that constant expressions have taken.
    folded_scalars: usize,
    /// The work that finding samplers in structs has taken.
    opaque_steps: usize,
    layouts: Layouts,
    block_names: FxHashSet<(Storage, Name)>,
    has_push_constants: bool,
    constant_ids: FxHashSet<u32>,
    has_read_workgroup_size: bool,
    /// Calls in the initialisers of globals, which `main` makes.
    global_calls: Vec<(FunctionId, Span)>,
    /// Arrays in blocks that were left open but cannot stay so, with one more than their highest index.
    open_members: FxHashMap<(Id<Struct>, u32), u32>,
    /// Whether `gl_FragCoord` is at whole numbers, where Vulkan's is at halves.
    has_integer_pixel_centers: bool,
    /// One length for all arrays that a constant sizes, so that they are of one type.
    specialized_lengths: FxHashMap<VariableId, Length>,
}

impl<'a> Checker<'a> {
    /// `tokens` is the length of the shader, from which the room that it needs is guessed.
    pub fn new(names: &'a mut Names, log: &'a mut Log, stage: Stage, dialect: Dialect, tokens: usize) -> Self {
        let program = Program {
            expressions: Arena::with_capacity(tokens / 2),
            operands: Arena::with_capacity(tokens / 8),
            statements: Arena::with_capacity(tokens / 8),
            blocks: Arena::with_capacity(tokens / 8),
            variables: Arena::with_capacity(tokens / 12),
            constants: Vec::with_capacity(tokens / 8),
            ..Program::default()
        };
        Checker {
            program,
            scopes: Scopes::new(names),
            is_shadertoy: crate::prelude::is_shadertoy(names),
            names,
            log,
            stage,
            dialect,
            function: None,
            branches: 0,
            feedback: Feedback::default(),
            unsized_arrays: Vec::new(),
            uniform_defaults: Qualifiers::default(),
            buffer_defaults: Qualifiers::default(),
            default_block: None,
            folded_scalars: 0,
            opaque_steps: 0,
            layouts: Layouts::default(),
            block_names: FxHashSet::default(),
            has_push_constants: false,
            constant_ids: FxHashSet::default(),
            has_read_workgroup_size: false,
            global_calls: Vec::new(),
            specialized_lengths: FxHashMap::default(),
            open_members: FxHashMap::default(),
            has_integer_pixel_centers: false,
        }
    }

    /// Checks what needs the whole shader, and returns it with its `main`. `end` is where the source ends.
    pub fn finish(mut self, end: Span) -> Result<(Program, FunctionId)> {
        self.log.status()?;
        let main = self.entry_point(end)?;
        self.check_calls(main)?;
        self.check_derivative_groups(end)?;
        self.settle_primitives(self.program.functions[main].span)?;
        self.size_open_arrays();
        self.assign_locations()?;
        self.settle_feedback()?;
        precise::propagate(&mut self.program);
        Ok((self.program, main))
    }

    pub fn type_of(&self, id: ExprId) -> Type {
        self.program.expressions[id].ty
    }

    pub fn span_of(&self, id: ExprId) -> Span {
        self.program.expressions[id].span
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.program.types.name(ty, self.names)
    }

    fn type_name_of(&self, id: ExprId) -> String {
        self.type_name(self.type_of(id))
    }

    fn list(&mut self, operands: &[ExprId]) -> List<ExprId> {
        self.program.operands.extend(operands.iter().copied())
    }

    /// Adds an expression, folded to a constant if it is one.
    fn node(&mut self, kind: ExprKind, ty: Type, span: Span, mut traits: Traits) -> Result<ExprId> {
        let (mut depth, mut all_constant, mut inherited) = (0, true, Traits::empty());
        self.program.for_each_operand(kind, |operand| {
            let operand = &self.program.expressions[operand];
            depth = depth.max(operand.depth + 1);
            all_constant &= operand.value.is_some();
            inherited |= operand.traits;
        });
        if depth > limits::EXPRESSION_DEPTH {
            fail!(self.log, span, "this expression is more than {} operators deep", limits::EXPRESSION_DEPTH);
        }
        if inherited.contains(Traits::WRITE_ONLY) {
            inherited.set(Traits::WRITE_ONLY, self.stays_write_only(kind, span)?);
        }
        traits |= inherited;
        let value = if all_constant { self.fold(kind, ty, span)? } else { None };
        let expr = Expr { kind, ty, span, value, traits, depth };
        Ok(match value {
            Some(value) if expr.is_fixed() => self.constant_at(value, ty, span),
            _ => self.program.expressions.push(expr),
        })
    }

    fn fold(&mut self, kind: ExprKind, ty: Type, span: Span) -> Result<Option<ConstantId>> {
        self.folded_scalars += match kind {
            ExprKind::Part(..) | ExprKind::Index(..) | ExprKind::Conditional(..) | ExprKind::Zero => 0,
            ExprKind::Binary(_, left, _) => self.program.types.scalar_count(self.type_of(left)),
            _ => self.program.types.scalar_count(ty),
        };
        if self.folded_scalars > limits::CONSTANT_SCALARS {
            return Err(self
                .log
                .fatal(span, format!("the shader's constants hold more than {} numbers", limits::CONSTANT_SCALARS)));
        }
        Ok(constant::evaluate(&mut self.program, kind, ty))
    }

    fn constant_at(&mut self, value: ConstantId, ty: Type, span: Span) -> ExprId {
        let (kind, traits) = (ExprKind::Constant, Traits::empty());
        self.program.expressions.push(Expr { kind, ty, span, value: Some(value), traits, depth: 0 })
    }

    fn constant(&mut self, ty: Type, scalars: impl IntoIterator<Item = Bits>, span: Span) -> ExprId {
        let value = ConstantId::new(self.program.constants.len());
        self.program.constants.extend(scalars);
        self.constant_at(value, ty, span)
    }

    pub fn literal(&mut self, scalar: Scalar, value: Bits, span: Span) -> ExprId {
        self.constant(Type::scalar(scalar), [value], span)
    }

    /// The value of an integer that must be known now, before any specialisation.
    pub fn fixed_integer(&mut self, id: ExprId, what: &str) -> Result<i64> {
        match self.program.fixed_scalar(id) {
            Some(value) if self.type_of(id).is_integer_scalar() => Ok(value.signed()),
            _ => fail!(self.log, self.span_of(id), "{what} must be a constant integer"),
        }
    }
}
