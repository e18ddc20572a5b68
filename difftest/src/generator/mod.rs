//! Makes well-defined GLSL programs from seeds.
//!
//! A program folds everything that it computes into its invocation's slot of one result buffer, which must come out
//! the same, bit for bit, wherever it runs with the same subgroup size.

pub mod environment;
mod expressions;
pub mod model;
mod operations;
mod print;
pub mod reduce;
mod statements;
pub mod tree;
mod types;

use environment::Spread;
use fastrand::Rng;
use operations::{Operation, float, fragment, integer, sized};
use statements::Flow;
use tree::{Block, Expr, Function, Passing, Place, Program, Shape, Statement, Storage, Variable, VariableId};
use types::Type;
use wavescope_core::Stage;

/// Kinds of program, each with its own seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Family {
    /// Compute shaders with 32-bit arithmetic
    Compute,
    /// Compute shaders with 8, 16 and 64-bit integers, halves and doubles
    Sized,
    /// Fragment shaders with discard, demote, derivatives, sampling and stores
    Fragment,
}

const WORKGROUP_SIZES: [[u32; 3]; 12] = [
    [64, 1, 1],
    [64, 1, 1],
    [32, 1, 1],
    [128, 1, 1],
    [96, 1, 1],
    [37, 1, 1],
    [70, 1, 1],
    [1, 1, 1],
    [8, 8, 1],
    [16, 3, 2],
    [5, 3, 3],
    [8, 8, 4],
];

/// Those of new variables, the common one twice.
const VALUE_SPREADS: [Spread; 3] = [Spread::Divergent, Spread::Divergent, Spread::MostlyUniform];

pub fn generate(family: Family, seed: u64) -> Program {
    let mut generator = Generator::new(family, seed);
    generator.bind_environment();
    generator.program.globals = (0..generator.rng.u32(..3)).map(|_| generator.global()).collect();
    for _ in 0..generator.rng.u32(..5).saturating_sub(2) {
        generator.function();
    }
    generator.main();
    generator.program
}

/// A variable in scope.
#[derive(Clone, Copy)]
struct Visible {
    id: VariableId,
    spread: Spread,
    access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// Memory or a built-in that comes with the program.
    Source,
    /// A loop counter, or a value that is there to take up a register.
    ReadOnly,
    Global,
    Local,
}

struct Generator {
    rng: Rng,
    program: Program,
    /// The types that variables have, the common ones more than once.
    types: Vec<Type>,
    operations: Vec<&'static Operation>,
    uses_subgroups: bool,
    scope: Vec<Visible>,
    /// The two members of the invocation's slot.
    slot_vector: VariableId,
    slot_words: VariableId,
    /// The arrays that all invocations update atomically.
    tallies: Vec<VariableId>,
    /// How many more statements the current function gets.
    budget: u32,
    /// Some invocations may have ended, so quads are no longer whole.
    has_discarded: bool,
}

impl Generator {
    fn new(family: Family, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ family as u64);
        let mut types =
            vec![Type::Uint, Type::Uint, Type::Uint, Type::Uint, Type::Int, Type::Bool, Type::Bool, Type::Float];
        let mut tables = vec![integer::OPERATIONS, integer::OBSERVERS, float::OPERATIONS];
        match family {
            Family::Compute => {}
            Family::Sized => {
                types.extend(sized::OBSERVERS.iter().map(|observer| observer.operands[0]));
                tables.extend([sized::OBSERVERS, sized::BYTES, sized::SHORTS, sized::LONGS, sized::MIXED]);
            }
            Family::Fragment => tables.push(fragment::OPERATIONS),
        }
        let is_compute = family != Family::Fragment;
        let mut groups = [1; 3];
        groups[rng.u32(..3) as usize] = 2;
        let program = Program {
            stage: if is_compute { Stage::Compute } else { Stage::Fragment },
            workgroup_size: pick(&mut rng, &WORKGROUP_SIZES),
            groups,
            shares: is_compute && rng.u32(..5) == 0,
            variables: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            main: Vec::new(),
        };
        Generator {
            uses_subgroups: is_compute && rng.u32(..5) == 0,
            operations: tables.into_iter().flatten().collect(),
            rng,
            program,
            types,
            scope: Vec::new(),
            slot_vector: 0,
            slot_words: 0,
            tallies: Vec::new(),
            budget: 0,
            has_discarded: false,
        }
    }

    fn bind_environment(&mut self) {
        let mut sources = environment::sources(self.program.stage);
        if self.chance(30) {
            sources.extend(environment::push_constants());
        }
        if self.uses_subgroups {
            sources.extend(environment::subgroup_sources());
        }
        let totals = self.add(environment::totals());
        self.tallies.push(totals);
        if self.program.shares {
            let tile = environment::tile(self.program.invocations());
            sources.extend([(tile.clone(), Spread::MostlyUniform), (tile, Spread::MostlyUniform)]);
            let counters = self.add(environment::counters());
            self.tallies.push(counters);
        }
        for (variable, spread) in sources {
            let id = self.add(variable);
            self.scope.push(Visible { id, spread, access: Access::Source });
        }
        [self.slot_vector, self.slot_words] = environment::slot().map(|variable| self.add(variable));
    }

    fn global(&mut self) -> Statement {
        let id = self.random_variable();
        self.declare_with_literals(id, Access::Global)
    }

    fn declare_with_literals(&mut self, id: VariableId, access: Access) -> Statement {
        let Variable { ty, shape, .. } = self.program.variables[id];
        self.scope.push(Visible { id, spread: Spread::Divergent, access });
        Statement::Declare(id, (0..shape.cells()).map(|_| self.literal(ty)).collect())
    }

    fn function(&mut self) {
        let outer = self.scope.len();
        let mut parameters = Vec::new();
        for _ in 0..self.rng.u32(1..4) {
            let passing = pick(&mut self.rng, &[Passing::In, Passing::In, Passing::Out, Passing::InOut]);
            let id = self.random_variable();
            self.scope.push(Visible { id, spread: Spread::Divergent, access: Access::Local });
            parameters.push((passing, id));
        }
        self.budget = self.rng.u32(2..7);
        let body = self.statements(Flow::FUNCTION, u32::MAX);
        let result = self.checksum(outer);
        self.scope.truncate(outer);
        self.program.functions.push(Function { parameters, body, result });
    }

    fn main(&mut self) {
        let first_own =
            self.scope.iter().position(|visible| visible.access != Access::Source).unwrap_or(self.scope.len());
        let mut body = Block::new();
        for spread in VALUE_SPREADS {
            let value = self.seed_value(spread);
            self.declare_scalar(&mut body, value, spread, Access::Local);
        }
        for _ in 0..self.rng.u32(1..4) {
            self.declaration(&mut body);
        }
        self.add_pressure(&mut body);
        self.budget = self.rng.u32(6..32);
        body.extend(self.statements(Flow::main(self.program.shares), u32::MAX));
        let target =
            if self.program.stage == Stage::Fragment { self.add(environment::colour()) } else { self.slot_vector };
        let checksum = self.checksum(first_own);
        body.push(Statement::Assign(Place::element(target, Shape::Vector(4), 0), checksum));
        self.program.main = body;
    }

    /// Sometimes declares more values than there are registers. Each comes from the one before, and the checksum takes
    /// them in reverse, so no schedule can shorten their lives.
    fn add_pressure(&mut self, body: &mut Block) {
        let (spread, count) = match self.rng.u32(..200) {
            0..44 => (Spread::Divergent, self.rng.u32(14..40)),
            44..52 => (Spread::MostlyUniform, self.rng.u32(96..124)),
            52 => (Spread::Divergent, self.rng.u32(250..280)),
            _ => return,
        };
        let mut value = self.seed_value(spread);
        for _ in 0..count {
            let id = self.declare_scalar(body, value, spread, Access::ReadOnly);
            value = self.scrambled(Expr::Read(Place::scalar(id)));
        }
    }

    fn declare_scalar(&mut self, block: &mut Block, value: Expr, spread: Spread, access: Access) -> VariableId {
        let id = self.private(value.ty(&self.program.variables), Shape::Scalar);
        block.push(Statement::Declare(id, vec![value]));
        self.scope.push(Visible { id, spread, access });
        id
    }

    fn random_variable(&mut self) -> VariableId {
        let ty = pick(&mut self.rng, &self.types);
        match self.rng.u32(..100) {
            0..70 => self.private(ty, Shape::Scalar),
            70..84 => {
                let shape = Shape::Vector(self.rng.u32(2..5));
                self.private(ty, shape)
            }
            84..93 => {
                let shape = Shape::Array(pick(&mut self.rng, &[2, 3, 3, 4, 4, 5, 8, 9, 20, 40]));
                self.private(ty, shape)
            }
            93..95 => self.private(Type::Uint, Shape::Rows(2)),
            _ => self.private(Type::Uint, Shape::Record),
        }
    }

    fn private(&mut self, ty: Type, shape: Shape) -> VariableId {
        self.add(Variable { name: format!("v{}", self.program.variables.len()), ty, shape, storage: Storage::Private })
    }

    fn add(&mut self, variable: Variable) -> VariableId {
        self.program.variables.push(variable);
        self.program.variables.len() - 1
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// Any variable in scope that passes the test.
    fn find(&mut self, test: impl Fn(&Visible, &Variable) -> bool) -> Option<Visible> {
        let passes = |visible: &Visible| test(visible, &self.program.variables[visible.id]);
        let found: Vec<Visible> = self.scope.iter().copied().filter(passes).collect();
        (!found.is_empty()).then(|| pick(&mut self.rng, &found))
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[pick_index(rng, choices)]
}

/// It draws 32 bits whatever the width of `usize`, so that a seed gives one program everywhere.
fn pick_index<T>(rng: &mut Rng, choices: &[T]) -> usize {
    rng.u32(..choices.len() as u32) as usize
}
