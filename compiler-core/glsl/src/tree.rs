//! The checked program. Every expression has its type, every conversion is explicit, and constants are folded.

use bitflags::bitflags;
use smallvec::SmallVec;
use spirv::{ExecutionMode, LoopControl, SelectionControl};
use wavescope_source::Stage;

use crate::arena::{Arena, Id, List};
use crate::builtins::action::Action;
use crate::builtins::textures::TextureCall;
use crate::builtins::variables::BuiltInVariable;
use crate::constant::Bits;
use crate::log::Span;
use crate::names::Name;
use crate::qualifiers::Qualifiers;
use crate::token::Operator;
use crate::types::{Type, Types};

pub type ExprId = Id<Expr>;
pub type StatementId = Id<Statement>;
pub type VariableId = Id<Variable>;
pub type FunctionId = Id<Function>;

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub expressions: Arena<Expr>,
    pub operands: Arena<ExprId>,
    pub statements: Arena<Statement>,
    pub blocks: Arena<StatementId>,
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    pub texture_calls: Arena<TextureCall>,
    /// The scalars of all constants. An aggregate is flattened, a matrix column by column.
    pub constants: Vec<Bits>,
    /// The `Initialize` expressions of globals that `main` must evaluate first.
    pub global_initializers: Vec<ExprId>,
    pub modes: Vec<ExecutionMode>,
    /// The modes that have a number.
    pub counts: Vec<(ExecutionMode, u32)>,
    pub workgroup_size: [WorkgroupDimension; 3],
}

#[derive(Clone, Copy, Default)]
pub struct WorkgroupDimension {
    pub size: Option<u32>,
    pub constant_id: Option<u32>,
    /// Of the last qualifier that gives either.
    pub span: Span,
}

/// Where a constant's scalars start in `Program::constants`.
pub type ConstantId = Id<Bits>;

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// Present for a constant expression. With `Traits::SPECIALIZED` it is only the default.
    pub value: Option<ConstantId>,
    pub traits: Traits,
    pub depth: u16,
}

bitflags! {
    /// An expression has the traits of its operands, and perhaps more.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// Depends on a specialisation constant.
        const SPECIALIZED = 1 << 0;
        /// May write to a variable or to memory.
        const EFFECTS = 1 << 1;
        /// Is costly or unsafe to evaluate where the source does not.
        const GUARDED = 1 << 2;
        const NON_UNIFORM = 1 << 3;
        /// Is a place in `writeonly` memory.
        const WRITE_ONLY = 1 << 5;
        /// Feeds a `precise` variable. Unlike the others, this passes from an expression to its operands.
        const PRECISE = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Constant,
    /// `{}`: zero of any type.
    Zero,
    Variable(VariableId),
    /// One dimension of `gl_WorkGroupSize`, where a specialisation constant sets it.
    WorkgroupSize(u8),
    /// The block that a buffer reference points to.
    Dereference(ExprId),
    /// A member, or an element, column or component with a constant index.
    Part(ExprId, u32),
    Index(ExprId, ExprId),
    /// As many components as the type has, two or more.
    Swizzle(ExprId, [u8; 4]),
    /// The length of the open array that is the given member of a block.
    ArrayLength(ExprId, u32),
    /// To another scalar kind of the same shape, or between a reference and its address.
    Convert(ExprId),
    Construct(List<ExprId>),
    NonUniform(ExprId),
    Unary(UnaryOperator, ExprId),
    /// Except in a shift, the operands have one scalar kind. One may be a scalar where the other is not.
    Binary(Operator, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Sequence(ExprId, ExprId),
    Initialize(VariableId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment, an increment or a decrement.
    Modify {
        operator: Operator,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
    },
    Call(FunctionId, List<ExprId>),
    BuiltIn(Action, List<ExprId>),
    Texture(Id<TextureCall>, List<ExprId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy)]
pub enum Statement {
    Expression(ExprId),
    Block(List<StatementId>),
    If {
        condition: ExprId,
        accept: StatementId,
        reject: Option<StatementId>,
        control: SelectionControl,
    },
    Loop(Loop),
    /// The body holds the `Case` labels among its statements, and starts with one.
    Switch {
        selector: ExprId,
        body: List<StatementId>,
        control: SelectionControl,
    },
    /// `default` has no value.
    Case(Option<Bits>),
    Jump(Jump, Span),
    Return(Option<ExprId>, Span),
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: StatementId,
    pub step: Option<ExprId>,
    pub control: LoopControl,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Terminate,
    Demote,
}

pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    pub home: Home,
    pub qualifiers: Qualifiers,
    /// For a constant, or a global that starts with a constant value.
    pub initializer: Option<ExprId>,
    /// Whether it is written after its declaration, or indexed at run time. If not, a local is just a value.
    pub needs_memory: bool,
    /// For an open array: one more than the highest constant index, or `None` once the index is not constant.
    pub used_length: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Home {
    Local,
    Parameter,
    /// Its storage qualifier says where.
    Global,
    BuiltIn(&'static BuiltInVariable),
    /// `layout(constant_id = N) const`.
    Specialization,
}

pub struct Function {
    pub name: Name,
    pub span: Span,
    pub result: Type,
    pub precise: bool,
    /// Those that it declares, then one for each sampler or image in a struct among them.
    pub parameters: SmallVec<[VariableId; 4]>,
    pub declared_parameters: usize,
    pub body: Option<StatementId>,
    pub calls: Vec<(FunctionId, Span)>,
    /// The values of its `return` statements.
    pub returns: SmallVec<[ExprId; 2]>,
    /// The function of the same name that was declared before it.
    pub earlier_overload: Option<FunctionId>,
}

impl Program {
    pub fn count(&self, mode: ExecutionMode) -> Option<u32> {
        self.counts.iter().find(|(known, _)| *known == mode).map(|&(_, count)| count)
    }

    /// Whether invocations come in quads that can take differences.
    pub fn has_derivatives(&self, stage: Stage) -> bool {
        let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        stage == Stage::Fragment || self.modes.iter().any(|mode| groups.contains(mode))
    }

    /// The scalars of a constant expression, or the default ones if it is specialised.
    pub fn value(&self, id: ExprId) -> Option<&[Bits]> {
        let expr = &self.expressions[id];
        let start = expr.value?.index();
        Some(&self.constants[start..start + self.types.scalar_count(expr.ty)])
    }

    /// The value of a scalar that no specialisation can change.
    pub fn fixed_scalar(&self, id: ExprId) -> Option<Bits> {
        let expr = &self.expressions[id];
        expr.is_fixed().then(|| self.value(id))??.first().copied()
    }

    /// The variable, dereference or computed value that a chain of members, indices and swizzles starts from.
    pub fn root(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Part(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) =
            self.expressions[id].kind
        {
            id = base;
        }
        id
    }

    pub fn root_variable(&self, id: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.expressions[self.root(id)].kind { Some(variable) } else { None }
    }

    pub fn is_in_built_in(&self, place: ExprId) -> bool {
        self.root_variable(place).is_some_and(|id| matches!(self.variables[id].home, Home::BuiltIn(_)))
    }

    #[inline]
    pub fn for_each_operand(&self, kind: ExprKind, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match kind {
            Constant | Zero | Variable(_) | WorkgroupSize(_) => {}
            Dereference(a) | Part(a, _) | Swizzle(a, _) | ArrayLength(a, _) | Convert(a) | NonUniform(a) => visit(a),
            Unary(_, a) | Initialize(_, a) => visit(a),
            Index(a, b) | Binary(_, a, b) | Sequence(a, b) | Assign(a, b) | Modify { target: a, operand: b, .. } => {
                visit(a);
                visit(b);
            }
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Construct(list) | Call(_, list) | BuiltIn(_, list) | Texture(_, list) => {
                self.operands[list].iter().copied().for_each(visit);
            }
        }
    }
}

impl Expr {
    /// Whether it is a constant that no specialisation can change.
    pub fn is_fixed(&self) -> bool {
        self.value.is_some() && !self.traits.contains(Traits::SPECIALIZED)
    }
}
