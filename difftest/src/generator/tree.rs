//! A generated program as a tree, which the printer, the model and the reducer share.
//!
//! Expressions have no side effects and are defined for all operands, indices wrap, loops are bounded and variables are
//! initialised. So a program stays well defined when statements are removed or expressions replaced.

use wavescope_core::Stage;

use super::operations::Operation;
use super::types::Type;

#[derive(Clone)]
pub struct Program {
    pub stage: Stage,
    pub workgroup_size: [u32; 3],
    pub groups: [u32; 3],
    /// It has shared memory, which `main` sets up at its start and reads out at its end.
    pub shares: bool,
    pub variables: Vec<Variable>,
    /// Declarations at file scope.
    pub globals: Block,
    /// Each may call those before it.
    pub functions: Vec<Function>,
    pub main: Block,
}

pub type Block = Vec<Statement>;
/// An index into [`Program::variables`].
pub type VariableId = usize;

#[derive(Clone)]
pub struct Variable {
    /// For what the program does not declare itself, the GLSL that names it.
    pub name: String,
    pub ty: Type,
    pub shape: Shape,
    pub storage: Storage,
}

/// How a variable's scalars, its cells, are arranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Vector(u32),
    Array(u32),
    /// An array of four-component vectors.
    Rows(u32),
    /// `struct Record { uint key; uvec2 pair; uint items[3]; }`
    Record,
}

#[derive(Clone, Copy)]
pub enum Storage {
    Private,
    /// A built-in input, as a function of the invocation.
    Builtin(fn(&Invocation) -> u32),
    /// The input words from this one on.
    Input(u32),
    /// The same in push constants, which get only fixed indices.
    Pushed(u32),
    /// The invocation's own result words from this one on.
    Slot(u32),
    /// A fragment program's output, which starts as all ones.
    Colour,
    /// Words at the start of the result buffer, which all invocations update atomically.
    Totals,
    /// The same for one workgroup, in shared memory.
    Counters,
    /// One word of shared memory per invocation, written only by [`Statement::Publish`].
    Tile,
}

/// In a fragment program, `index` counts pixels row by row and `local` is the pixel's place.
pub struct Invocation {
    pub index: u32,
    pub local: [u32; 3],
    pub group: u32,
    pub subgroup_size: u32,
}

/// Returns a `uint`.
#[derive(Clone)]
pub struct Function {
    pub parameters: Vec<(Passing, VariableId)>,
    pub body: Block,
    pub result: Expr,
}

/// An `out` parameter is cleared on entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
pub enum Statement {
    /// One initial value per cell.
    Declare(VariableId, Vec<Expr>),
    Assign(Place, Expr),
    Copy {
        target: VariableId,
        source: VariableId,
    },
    /// An operation on whole vectors, each with a swizzle.
    Componentwise {
        target: VariableId,
        operation: &'static Operation,
        operands: Vec<(VariableId, Vec<u32>)>,
    },
    If(Expr, Block, Block),
    Loop(Loop),
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    Return(Option<Expr>),
    Call(Call),
    /// The operation gives the place's new value; `result` gets the old one.
    Atomic {
        operation: &'static Operation,
        place: Place,
        operands: Vec<Expr>,
        result: Option<VariableId>,
    },
    /// Writes the invocation's word of the tile, between two barriers.
    Publish(Expr),
    Discard,
    Demote,
}

/// Runs while the counter, which nothing else writes, is below `trips`, and `condition` holds.
#[derive(Clone)]
pub struct Loop {
    pub form: LoopForm,
    pub counter: VariableId,
    pub trips: Expr,
    pub condition: Expr,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopForm {
    For,
    While,
    DoWhile,
}

#[derive(Clone)]
pub struct Case {
    /// `None` is `default`.
    pub label: Option<u32>,
    pub body: Block,
}

/// Calls the function where `guard` holds.
#[derive(Clone)]
pub struct Call {
    pub function: usize,
    pub arguments: Vec<Argument>,
    pub guard: Expr,
    pub result: VariableId,
}

#[derive(Clone)]
pub enum Argument {
    Value(Expr),
    Variable(VariableId),
}

#[derive(Clone)]
pub enum Expr {
    Literal(Type, u64),
    Read(Place),
    Apply(&'static Operation, Vec<Expr>),
}

/// One cell of a variable: `part.first + part.stride * (index % part.count)`.
#[derive(Clone)]
pub struct Place {
    pub variable: VariableId,
    pub part: Part,
    pub index: Box<Expr>,
}

#[derive(Clone, Copy)]
pub struct Part {
    /// What follows the variable's name, with `#` for the index.
    pub path: &'static str,
    pub first: u32,
    pub stride: u32,
    pub count: u32,
}

impl Shape {
    pub fn cells(self) -> u32 {
        match self {
            Self::Scalar => 1,
            Self::Vector(count) | Self::Array(count) => count,
            Self::Rows(count) => 4 * count,
            Self::Record => 6,
        }
    }

    /// Ways to name cells, which between them reach each cell once.
    pub fn parts(self) -> Vec<Part> {
        let part = |path, first, stride, count| Part { path, first, stride, count };
        match self {
            Self::Scalar => vec![part("", 0, 0, 1)],
            Self::Vector(count) | Self::Array(count) => vec![part("[#]", 0, 1, count)],
            Self::Rows(count) => (0..)
                .zip(["[#].x", "[#].y", "[#].z", "[#].w"])
                .map(|(first, path)| part(path, first, 4, count))
                .collect(),
            Self::Record => vec![part(".key", 0, 0, 1), part(".pair[#]", 1, 1, 2), part(".items[#]", 3, 1, 3)],
        }
    }
}

impl Place {
    pub fn fixed(variable: VariableId, part: Part, index: u32) -> Self {
        Place { variable, part, index: Box::new(Expr::Literal(Type::Uint, index.into())) }
    }

    /// Of a vector or an array.
    pub fn element(variable: VariableId, shape: Shape, index: u32) -> Self {
        Self::fixed(variable, shape.parts()[0], index)
    }

    pub fn scalar(variable: VariableId) -> Self {
        Self::element(variable, Shape::Scalar, 0)
    }
}

impl Expr {
    pub const TRUE: Expr = Expr::Literal(Type::Bool, 1);

    pub fn ty(&self, variables: &[Variable]) -> Type {
        match self {
            Self::Literal(ty, _) => *ty,
            Self::Read(place) => variables[place.variable].ty,
            Self::Apply(operation, _) => operation.result,
        }
    }
}

impl Program {
    pub fn invocations(&self) -> u32 {
        self.workgroup_size.iter().product()
    }
}
