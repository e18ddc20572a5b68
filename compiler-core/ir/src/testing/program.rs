//! Random programs with mutable variables, arrays and nested control flow. Each can be run as it stands, which needs
//! nothing of the IR but its evaluator, and can be built.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::{Trace, edge_value, input, observe, shader, word};
use crate::Alu::{self, *};
use crate::{Access, Builder, Hint, Op, Shader, Space, Type, Value, Variable};

const VARIABLES: usize = 5;
const MAX_DEPTH: usize = 4;
/// The place, number of elements and element size of each array. Local 3 is a table that is only read.
const ARRAYS: [(Space, u32, u32); 6] = [
    (Space::Local(0), 4, 4),
    (Space::Local(1), 30, 12),
    (Space::Local(2), 6, 2),
    (Space::Shared, 4, 4),
    (Space::Shared, 16, 1),
    (Space::Local(3), 7, 4),
];
const TABLE: usize = ARRAYS.len() - 1;
const OPERATIONS: [Alu; 20] = [
    IAdd, IAdd, ISub, IMul, And, And, Or, Xor, Shl, UShr, IShr, UMin, UMax, IMin, IMax, Not, UBitField, IBitField,
    BitSelect, BitCount,
];

enum Expression {
    Constant(u64),
    /// The variables past `VARIABLES` count the rounds of the open loops.
    Variable(usize),
    Element(usize, Box<Expression>),
    Apply(Alu, Vec<Expression>),
}

enum Statement {
    Assign(usize, Expression),
    Store(usize, Expression, Expression),
    Observe(Expression),
    Discard,
    If(Expression, Vec<Statement>, Vec<Statement>),
    Block(Vec<Statement>),
    Loop(Vec<Statement>),
    /// Counts the enclosing blocks and loops from the outermost.
    Break(usize),
}

pub struct Program(Vec<Statement>);

impl Program {
    pub const INPUTS: usize = VARIABLES;

    pub fn generate(rng: &mut Rng) -> Self {
        let fill = |at| Statement::Store(TABLE, Expression::Constant(at), Expression::Constant(at * at + 3));
        let mut statements: Vec<Statement> = (0..ARRAYS[TABLE].1.into()).map(fill).collect();
        let mut generator = Generator { rng, targets: 0, counters: 0 };
        statements.extend((0..3).flat_map(|_| generator.statements(0)));
        statements.extend((0..VARIABLES).map(|variable| Statement::Observe(Expression::Variable(variable))));
        Program(statements)
    }

    pub fn run(&self, inputs: &[u64]) -> Trace {
        let mut variables = inputs.to_vec();
        variables.resize(VARIABLES + MAX_DEPTH, 0);
        let mut machine = Machine { variables, memory: [[0; 360]; 5], targets: 0, trace: Vec::new() };
        let _ = machine.run(&self.0);
        machine.trace
    }

    pub fn build(&self) -> Shader {
        let locals = ARRAYS.iter().filter(|array| array.0 != Space::Shared).map(|&(_, count, size)| count * size);
        shader(&locals.collect::<Vec<_>>(), |builder| {
            let variables: Vec<Variable> = (0..VARIABLES + MAX_DEPTH).map(|_| builder.variable(Type::B32)).collect();
            for (index, &variable) in variables[..VARIABLES].iter().enumerate() {
                let value = input(builder, Type::B32, index as u8);
                builder.set(variable, value);
            }
            // Reading a local that was never written is undefined, and the optimiser relies on that.
            let zero = builder.u32(0);
            for &(space, count, size) in &ARRAYS[..3] {
                for offset in (0..count * size).step_by(size.max(4) as usize) {
                    builder.emit(Op::Store(Access { offset, ..word(space) }), Type::Void, &[zero; 3]);
                }
            }
            Emitter { builder, variables, targets: Vec::new() }.emit(&self.0);
        })
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    targets: usize,
    counters: usize,
}

impl Generator<'_> {
    fn statements(&mut self, depth: usize) -> Vec<Statement> {
        let mut statements: Vec<Statement> = (0..self.rng.usize(..4)).flat_map(|_| self.statement(depth)).collect();
        if self.targets > 0 && self.rng.u8(..4) == 0 {
            statements.push(Statement::Break(self.targets - 1 - self.rng.usize(..self.targets) * self.rng.usize(..2)));
        }
        statements
    }

    fn statement(&mut self, depth: usize) -> Vec<Statement> {
        vec![match self.rng.u8(..if depth < MAX_DEPTH { 14 } else { 7 }) {
            0..=3 => Statement::Assign(self.rng.usize(..VARIABLES), self.expression(2)),
            4 => {
                let array = self.rng.usize(..TABLE);
                Statement::Store(array, self.index(array), self.expression(1))
            }
            5 => Statement::Observe(self.expression(3)),
            6 if self.rng.u8(..4) == 0 => Statement::If(self.condition(), vec![Statement::Discard], Vec::new()),
            6 => return Vec::new(),
            7..=10 => Statement::If(self.condition(), self.statements(depth + 1), self.statements(depth + 1)),
            11 => Statement::Block(self.target_body(depth)),
            _ => return self.counted_loop(depth),
        }]
    }

    fn target_body(&mut self, depth: usize) -> Vec<Statement> {
        self.targets += 1;
        let statements = self.statements(depth + 1);
        self.targets -= 1;
        statements
    }

    fn counted_loop(&mut self, depth: usize) -> Vec<Statement> {
        use Expression::{Apply, Constant, Variable};
        let counter = VARIABLES + self.counters;
        let limit = if self.rng.bool() {
            Constant(self.rng.u64(..5))
        } else {
            Apply([And, UMin][self.rng.usize(..2)], vec![self.expression(0), Constant(3)])
        };
        let mut goes_on = Apply(ULt, vec![Variable(counter), limit]);
        if self.rng.u8(..4) == 0 {
            goes_on = Apply(And, vec![goes_on, self.condition()]);
        }
        let exit = Statement::If(goes_on, Vec::new(), vec![Statement::Break(self.targets)]);
        self.counters += 1;
        let mut body = self.target_body(depth);
        self.counters -= 1;
        body.insert(self.rng.usize(..=body.len()), exit);
        body.push(Statement::Assign(counter, Apply(IAdd, vec![Variable(counter), Constant(1)])));
        vec![Statement::Assign(counter, Constant(0)), Statement::Loop(body)]
    }

    fn condition(&mut self) -> Expression {
        match self.rng.usize(..8) {
            kind @ 0..=5 => Expression::Apply([IEq, ILt, ULt][kind % 3], vec![self.expression(1), self.expression(0)]),
            6 => Expression::Apply(Not, vec![self.condition()]),
            _ => Expression::Apply([And, Or][self.rng.usize(..2)], vec![self.condition(), self.condition()]),
        }
    }

    fn index(&mut self, array: usize) -> Expression {
        Expression::Apply(URem, vec![self.expression(0), Expression::Constant(ARRAYS[array].1.into())])
    }

    fn expression(&mut self, depth: usize) -> Expression {
        match self.rng.u8(..if depth == 0 { 3 } else { 11 }) {
            0 => Expression::Constant(edge_value(self.rng, Type::B32, false)),
            1 | 2 => Expression::Variable(self.rng.usize(..VARIABLES + self.counters)),
            3 => {
                let array = self.rng.usize(..ARRAYS.len());
                Expression::Element(array, Box::new(self.index(array)))
            }
            4 => Expression::Apply(Select, vec![self.condition(), self.expression(depth - 1), self.expression(0)]),
            _ => {
                let alu = OPERATIONS[self.rng.usize(..OPERATIONS.len())];
                Expression::Apply(alu, (0..alu.arity()).map(|_| self.expression(depth - 1)).collect())
            }
        }
    }
}

impl Expression {
    fn ty(&self) -> Type {
        match self {
            Expression::Apply(alu, args) => alu.result_type(args[alu.first_operand()].ty()),
            _ => Type::B32,
        }
    }
}

struct Machine {
    variables: Vec<u64>,
    memory: [[u8; 360]; 5],
    targets: usize,
    trace: Trace,
}

impl Machine {
    /// Stops at a break with its target, or at a discard with none.
    fn run(&mut self, statements: &[Statement]) -> ControlFlow<Option<usize>> {
        for statement in statements {
            match statement {
                Statement::Assign(variable, value) => self.variables[*variable] = self.value(value),
                Statement::Store(array, index, value) => {
                    let bytes = self.value(value).to_le_bytes();
                    self.element(*array, index).iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
                }
                Statement::Observe(value) => {
                    let value = self.value(value);
                    self.trace.push(value);
                }
                Statement::Discard => return ControlFlow::Break(None),
                Statement::Break(target) => return ControlFlow::Break(Some(*target)),
                Statement::If(condition, then, otherwise) => {
                    let arm = if self.value(condition) != 0 { then } else { otherwise };
                    self.run(arm)?;
                }
                Statement::Block(body) | Statement::Loop(body) => {
                    self.targets += 1;
                    let rounds = if matches!(statement, Statement::Loop(_)) { usize::MAX } else { 1 };
                    let flow = (0..rounds).try_for_each(|_| self.run(body));
                    self.targets -= 1;
                    if flow != ControlFlow::Break(Some(self.targets)) {
                        flow?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn element(&mut self, array: usize, index: &Expression) -> &mut [u8] {
        let (space, _, size) = ARRAYS[array];
        let first = self.value(index) as usize * size as usize;
        let bank = if let Space::Local(local) = space { local.into() } else { 4 };
        &mut self.memory[bank][first..][..size.min(4) as usize]
    }

    fn value(&mut self, expression: &Expression) -> u64 {
        match expression {
            Expression::Constant(bits) => *bits,
            Expression::Variable(variable) => self.variables[*variable],
            Expression::Element(array, index) => {
                self.element(*array, index).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
            Expression::Apply(alu, args) => {
                let values: Vec<u64> = args.iter().map(|arg| self.value(arg)).collect();
                alu.evaluate(args[0].ty(), expression.ty(), &values)
            }
        }
    }
}

struct Emitter<'a> {
    builder: &'a mut Builder,
    variables: Vec<Variable>,
    targets: Vec<Value>,
}

impl Emitter<'_> {
    fn emit(&mut self, statements: &[Statement]) {
        for statement in statements {
            if self.builder.is_reachable() {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.value(value);
                self.builder.set(self.variables[*variable], value);
            }
            Statement::Store(array, index, value) => {
                let (value, (access, [base, offset])) = (self.value(value), self.element(*array, index));
                self.builder.emit(Op::Store(access), Type::Void, &[base, offset, value]);
            }
            Statement::Observe(value) => {
                let value = self.value(value);
                observe(self.builder, value);
            }
            Statement::Discard => {
                let always = self.builder.bool(true);
                self.builder.emit(Op::Discard, Type::Void, &[always]);
            }
            Statement::Break(target) => self.builder.break_to(self.targets[*target]),
            Statement::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                self.builder.begin_if(condition);
                self.emit(then);
                self.builder.begin_else();
                self.emit(otherwise);
                self.builder.end();
            }
            Statement::Block(body) | Statement::Loop(body) => {
                let is_loop = matches!(statement, Statement::Loop(_));
                self.targets.push(if is_loop { self.builder.begin_loop() } else { self.builder.begin_block() });
                self.hint();
                self.emit(body);
                self.targets.pop();
                self.builder.end();
            }
        }
    }

    /// Hints change no result, so any will do.
    fn hint(&mut self) {
        let begin = self.targets[self.targets.len() - 1];
        if begin.0.is_multiple_of(3) {
            self.builder.hint(begin, Hint::Keep);
        }
        let counter = self.builder.get(self.variables[VARIABLES]);
        self.builder.hint_index(counter, 2);
    }

    fn element(&mut self, array: usize, index: &Expression) -> (Access, [Value; 2]) {
        let (space, _, size) = ARRAYS[array];
        let index = self.value(index);
        (
            Access { bytes: size.min(4) as u8, ..word(space) },
            [self.builder.u32(0), self.builder.alu_with(IMul, index, size)],
        )
    }

    fn value(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Constant(bits) => self.builder.u32(*bits as u32),
            Expression::Variable(variable) => self.builder.get(self.variables[*variable]),
            Expression::Element(array, index) => {
                let (access, args) = self.element(*array, index);
                self.builder.emit(Op::Load(access), Type::B32, &args)
            }
            Expression::Apply(alu, args) => {
                let args: Vec<Value> = args.iter().map(|arg| self.value(arg)).collect();
                self.builder.emit(Op::Alu(*alu), expression.ty(), &args)
            }
        }
    }
}
