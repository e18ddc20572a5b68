//! Makes statements, and keeps barriers, derivatives and subgroup operations to the places where they are defined.

use wavescope_core::Stage;

use super::environment::Spread;
use super::expressions::mixed;
use super::operations::integer::{ATOMICS, COMMUTATIVE_ATOMICS};
use super::operations::{Operation, fragment, subgroup};
use super::tree::{
    Argument, Block, Call, Case, Expr, Loop, LoopForm, Passing, Place, Shape, Statement, Variable, VariableId,
};
use super::types::Type;
use super::{Access, Generator, VALUE_SPREADS, Visible, pick, pick_index};

const MAX_DEPTH: u32 = 4;
const MAX_LOOP_DEPTH: u32 = 3;

/// What the place of a statement allows.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    depth: u32,
    loop_depth: u32,
    in_main: bool,
    /// All invocations of the workgroup or quad get here together.
    converged: bool,
    /// Which invocations get here together is defined. Cases that fall through leave that open.
    reconverges: bool,
    can_break: bool,
    can_continue: bool,
    can_return: bool,
}

impl Flow {
    pub(super) const FUNCTION: Flow = Flow {
        depth: 1,
        loop_depth: 1,
        in_main: false,
        converged: false,
        reconverges: false,
        can_break: false,
        can_continue: false,
        can_return: true,
    };

    pub(super) fn main(ends_in_barrier: bool) -> Flow {
        let (converged, reconverges, can_return) = (true, true, !ends_in_barrier);
        Flow { depth: 0, loop_depth: 0, in_main: true, converged, reconverges, can_return, ..Flow::FUNCTION }
    }

    /// Inside a branch on a value of this spread.
    fn nested(self, spread: Spread) -> Flow {
        Flow { depth: self.depth + 1, converged: self.converged && spread == Spread::Uniform, ..self }
    }
}

impl Generator {
    /// Up to `count` statements, whose declarations stay in scope.
    pub(super) fn statements(&mut self, flow: Flow, count: u32) -> Block {
        let mut block = Block::new();
        for _ in 0..count {
            self.statement(&mut block, flow);
            self.budget = self.budget.saturating_sub(1);
            if self.budget == 0 {
                break;
            }
        }
        block
    }

    /// A scope of its own, which ends by folding its variables into an outer one.
    fn block(&mut self, flow: Flow, most: u32) -> Block {
        let outer = self.scope.len();
        let count = self.rng.u32(1..=most);
        let mut block = self.statements(flow, count);
        if self.scope.len() > outer {
            let checksum = self.checksum(outer);
            self.scope.truncate(outer);
            block.push(self.accumulation(checksum));
        }
        block
    }

    fn statement(&mut self, block: &mut Block, flow: Flow) {
        if self.stage_statement(block, flow) {
            return;
        }
        let nests = flow.depth < MAX_DEPTH && self.budget > 1;
        let statement = match self.rng.u32(..100) {
            0..14 if nests => Some(self.branch(flow)),
            14..29 if nests && flow.loop_depth < MAX_LOOP_DEPTH => Some(self.repetition(block, flow)),
            29..33 if nests => Some(self.switch(flow)),
            33..49 if flow.depth > 0 || self.chance(15) => self.guarded_jump(flow),
            49..55 => return self.declaration(block),
            55..63 => self.call(block),
            63..69 => self.componentwise(),
            69..71 => self.copy(),
            71..75 => Some(self.store()),
            75..77 => Some(self.atomic()),
            _ => None,
        };
        block.push(statement.unwrap_or_else(|| self.assignment()));
    }

    /// Now and then, adds a statement that involves other invocations. Returns whether it did.
    fn stage_statement(&mut self, block: &mut Block, flow: Flow) -> bool {
        let is_fragment = self.program.stage == Stage::Fragment;
        if self.uses_subgroups && flow.reconverges && self.chance(22) {
            self.cross_lane(block, subgroup::OPERATIONS);
        } else if is_fragment && flow.converged && !self.has_discarded && self.chance(30) {
            self.cross_lane(block, fragment::QUAD_OPERATIONS);
        } else if is_fragment && flow.in_main && self.chance(7) {
            block.push(self.guarded_end(flow));
        } else if self.program.shares && flow.converged && self.chance(18) {
            block.push(Statement::Publish(self.expression(Type::Uint, Spread::Divergent, 1)));
        } else if self.program.shares && self.chance(6) {
            block.push(self.atomic());
        } else {
            return false;
        }
        true
    }

    /// A discard or a demotion, under two conditions so that most invocations go on.
    fn guarded_end(&mut self, flow: Flow) -> Statement {
        // A derivative earlier in a loop would run again after the discard.
        let discards = flow.loop_depth == 0 && self.chance(40);
        self.has_discarded |= discards;
        let [first, second] = [(); 2].map(|()| self.expression(Type::Bool, Spread::Divergent, 1));
        let end = vec![if discards { Statement::Discard } else { Statement::Demote }];
        Statement::If(first, vec![Statement::If(second, end, vec![])], vec![])
    }

    /// The operation is a whole initialiser, so no `&&` or `?:` decides which lanes take part.
    fn cross_lane(&mut self, block: &mut Block, table: &'static [Operation]) {
        let operation = &table[pick_index(&mut self.rng, table)];
        let spread = pick(&mut self.rng, &VALUE_SPREADS);
        let value = self.apply(operation, spread, 1);
        self.declare_scalar(block, value, Spread::MostlyUniform, Access::Local);
    }

    pub(super) fn declaration(&mut self, block: &mut Block) {
        let id = self.random_variable();
        let Variable { ty, shape, .. } = self.program.variables[id];
        let spread = pick(&mut self.rng, &VALUE_SPREADS);
        let values = (0..shape.cells()).map(|cell| match cell {
            0 => self.expression(ty, spread, 1),
            1..4 => self.expression(ty, spread, 0),
            _ => self.literal(ty),
        });
        block.push(Statement::Declare(id, values.collect()));
        self.scope.push(Visible { id, spread, access: Access::Local });
    }

    fn writable(&mut self, test: impl Fn(&Visible, &Variable) -> bool) -> Option<Visible> {
        self.find(|visible, variable| {
            matches!(visible.access, Access::Local | Access::Global) && test(visible, variable)
        })
    }

    fn assignment(&mut self) -> Statement {
        let target = self.writable(|_, _| true).expect("every function has a variable");
        let ty = self.program.variables[target.id].ty;
        let place = self.place(target.id, target.spread);
        let depth = self.rng.u32(1..3);
        let value = self.expression(ty, target.spread, depth);
        // Most updates keep the old value alive, and with it the statements before them.
        let update = self.operation(|operation| operation.result == ty && operation.operands == [ty, ty]);
        match update {
            Some(operation) if self.chance(65) => {
                Statement::Assign(place.clone(), Expr::Apply(operation, vec![Expr::Read(place), value]))
            }
            _ => Statement::Assign(place, value),
        }
    }

    /// Folds a `uint` into a variable, or failing that into the results.
    fn accumulation(&mut self, value: Expr) -> Statement {
        let target =
            self.writable(|visible, variable| variable.ty == Type::Uint && visible.spread == Spread::Divergent);
        let place = self.place(target.map_or(self.slot_words, |target| target.id), Spread::Divergent);
        Statement::Assign(place.clone(), mixed(Expr::Read(place), value))
    }

    fn store(&mut self) -> Statement {
        let place = self.place(self.slot_words, Spread::Divergent);
        let value = self.expression(Type::Uint, Spread::Divergent, 1);
        let value = if self.chance(40) { mixed(Expr::Read(place.clone()), value) } else { value };
        Statement::Assign(place, value)
    }

    fn copy(&mut self) -> Option<Statement> {
        let source = self.find(|_, variable| !matches!(variable.shape, Shape::Scalar))?.id;
        let Variable { ty, shape, .. } = self.program.variables[source];
        let target =
            self.writable(|visible, variable| visible.id != source && (variable.ty, variable.shape) == (ty, shape));
        let fits_slot = (ty, shape) == (Type::Uint, Shape::Vector(4));
        let target = target.map(|target| target.id).or(fits_slot.then_some(self.slot_vector))?;
        Some(Statement::Copy { target, source })
    }

    fn componentwise(&mut self) -> Option<Statement> {
        let is_vector = |variable: &Variable| matches!(variable.shape, Shape::Vector(_));
        let target = self.writable(|_, variable| is_vector(variable))?.id;
        let Variable { ty, shape, .. } = self.program.variables[target];
        let operation = self.operation(|operation| operation.componentwise && operation.result == ty)?;
        let mut operands = Vec::new();
        for _ in operation.operands {
            let operand = self.find(|_, variable| is_vector(variable) && variable.ty == ty)?.id;
            let components = self.program.variables[operand].shape.cells();
            operands.push((operand, (0..shape.cells()).map(|_| self.rng.u32(..components)).collect()));
        }
        Some(Statement::Componentwise { target, operation, operands })
    }

    /// Either updates a tally, in any order, or uses the old value of a word that no other invocation touches.
    fn atomic(&mut self) -> Statement {
        let index = self.rng.u32(..ATOMICS.len() as u32);
        let operation = &ATOMICS[index as usize];
        let spread = pick(&mut self.rng, &[Spread::Divergent, Spread::MostlyUniform]);
        let operands = operation.operands[1..].iter().map(|&ty| self.expression(ty, spread, 1)).collect();
        if index < COMMUTATIVE_ATOMICS && self.chance(70) {
            let tally = *self.tallies.last().filter(|_| self.rng.u32(..4) > 0).unwrap_or(&self.tallies[0]);
            let place = Place::element(tally, self.program.variables[tally].shape, index);
            return Statement::Atomic { operation, place, operands, result: None };
        }
        // A helper invocation gets an undefined result.
        let result = self.word().filter(|_| self.program.stage == Stage::Compute);
        Statement::Atomic { operation, place: self.place(self.slot_words, Spread::Divergent), operands, result }
    }

    /// Any `uint` variable that may be written.
    fn word(&mut self) -> Option<VariableId> {
        let found = self.writable(|_, variable| (variable.ty, variable.shape) == (Type::Uint, Shape::Scalar));
        found.map(|visible| visible.id)
    }

    fn call(&mut self, block: &mut Block) -> Option<Statement> {
        let count = self.program.functions.len() as u32;
        let function = (count > 0).then(|| self.rng.u32(..count) as usize)?;
        let result = self.word()?;
        let mut taken = vec![result];
        let mut arguments = Vec::new();
        for (passing, parameter) in self.program.functions[function].parameters.clone() {
            let Variable { ty, shape, .. } = self.program.variables[parameter];
            if (passing, shape) == (Passing::In, Shape::Scalar) {
                arguments.push(Argument::Value(self.expression(ty, Spread::Divergent, 1)));
                continue;
            }
            let id = self.local_except(&taken, ty, shape, block);
            taken.push(id);
            arguments.push(Argument::Variable(id));
        }
        let guard = if self.chance(25) { self.expression(Type::Bool, Spread::Divergent, 1) } else { Expr::TRUE };
        Some(Statement::Call(Call { function, arguments, guard, result }))
    }

    /// A local variable that is not taken, which is declared in `block` if there is none.
    fn local_except(&mut self, taken: &[VariableId], ty: Type, shape: Shape, block: &mut Block) -> VariableId {
        let existing = self.find(|visible, variable| {
            visible.access == Access::Local
                && (variable.ty, variable.shape) == (ty, shape)
                && !taken.contains(&visible.id)
        });
        existing.map(|visible| visible.id).unwrap_or_else(|| {
            let id = self.private(ty, shape);
            block.push(self.declare_with_literals(id, Access::Local));
            id
        })
    }

    fn branch_spread(&mut self) -> Spread {
        use Spread::{Divergent, MostlyUniform, Uniform};
        pick(&mut self.rng, &[Divergent, Divergent, Divergent, MostlyUniform, Uniform, Uniform])
    }

    fn condition(&mut self, spread: Spread) -> Expr {
        let depth = pick(&mut self.rng, &[0, 1, 1, 2]);
        self.expression(Type::Bool, spread, depth)
    }

    fn branch(&mut self, flow: Flow) -> Statement {
        let spread = self.branch_spread();
        let condition = self.condition(spread);
        let then = self.block(flow.nested(spread), 3);
        let otherwise = if self.chance(45) { self.block(flow.nested(spread), 2) } else { vec![] };
        Statement::If(condition, then, otherwise)
    }

    /// Declares the counter in `block`, where it outlives the loop.
    fn repetition(&mut self, block: &mut Block, flow: Flow) -> Statement {
        let spread = self.branch_spread();
        let trips = self.expression(Type::Small, spread, 1);
        let needs_convergence = self.program.shares || self.program.stage == Stage::Fragment;
        let converged = needs_convergence && flow.converged && spread == Spread::Uniform;
        let counter_spread = if converged { Spread::Uniform } else { Spread::MostlyUniform };
        let counter = self.declare_scalar(block, Expr::Literal(Type::Uint, 0), counter_spread, Access::ReadOnly);
        let condition = if self.chance(20) { self.condition(spread) } else { Expr::TRUE };
        let inner = Flow {
            loop_depth: flow.loop_depth + 1,
            converged,
            can_break: !converged,
            can_continue: !converged,
            can_return: flow.can_return && !converged,
            ..flow.nested(spread)
        };
        let form = pick(&mut self.rng, &[LoopForm::For, LoopForm::For, LoopForm::While, LoopForm::DoWhile]);
        Statement::Loop(Loop { form, counter, trips, condition, body: self.block(inner, 5) })
    }

    fn switch(&mut self, flow: Flow) -> Statement {
        let spread = self.branch_spread();
        let selector = self.expression(Type::Small, spread, 1);
        let inner = Flow { converged: false, reconverges: false, can_break: true, ..flow.nested(spread) };
        let mut labels = [None, Some(0), Some(1), Some(2), Some(3), Some(4)];
        self.rng.shuffle(&mut labels);
        let count = self.rng.u32(2..5) as usize;
        let cases = labels[..count].iter().map(|&label| {
            let mut body = if self.chance(15) { vec![] } else { self.block(inner, 2) };
            match self.rng.u32(..10) {
                0..5 => body.push(Statement::Break),
                5 => body.extend(self.jump(inner).unwrap_or_default()),
                _ => {}
            }
            Case { label, body }
        });
        Statement::Switch(selector, cases.collect())
    }

    /// `if (..) { ..; jump; }`, or the same in the `else` branch, or a jump in both.
    fn guarded_jump(&mut self, flow: Flow) -> Option<Statement> {
        let mut leaving = self.jump(flow)?;
        let spread = self.branch_spread();
        let condition = self.condition(spread);
        if self.chance(50) {
            leaving.insert(0, self.assignment());
        }
        Some(match self.rng.u32(..20) {
            0..3 => Statement::If(condition, vec![self.assignment()], leaving),
            3 if flow.depth > 0 => Statement::If(condition, leaving, self.jump(flow)?),
            _ => Statement::If(condition, leaving, vec![]),
        })
    }

    fn jump(&mut self, flow: Flow) -> Option<Block> {
        Some(match self.rng.u32(..10) {
            0..4 if flow.can_break => vec![Statement::Break],
            0..8 if flow.can_continue => vec![Statement::Continue],
            _ if !flow.can_return => return None,
            _ if !flow.in_main => vec![Statement::Return(Some(self.expression(Type::Uint, Spread::Divergent, 1)))],
            _ if self.chance(50) && self.program.stage == Stage::Compute => vec![self.store(), Statement::Return(None)],
            _ => return None,
        })
    }
}
