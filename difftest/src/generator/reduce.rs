//! Shrinks a failing program by trying small edits, and keeping those after which it fails in the same way.
//!
//! An edit may leave a name undeclared. The caller's test rejects such a program, since it then fails differently.

use super::tree::{Argument, Block, Expr, Program, Statement, Variable};

pub fn reduce(mut program: Program, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
    loop {
        let mut progressed = false;
        for pass in [Pass::Statements, Pass::Expressions] {
            let mut position = 0;
            while let Some(candidate) = edited(&program, pass, position) {
                if still_fails(&candidate) {
                    (program, progressed) = (candidate, true);
                } else {
                    position += 1;
                }
            }
        }
        if !progressed {
            return program;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Statements,
    Expressions,
}

/// The program with one of the pass's edits made, unless there are too few.
fn edited(program: &Program, pass: Pass, position: usize) -> Option<Program> {
    let mut copy = program.clone();
    Editor { variables: &program.variables, pass, to_skip: position }.program(&mut copy).is_err().then_some(copy)
}

/// The walk ends with this "error" once the edit is made.
struct Edited;
type Walk = Result<(), Edited>;

/// Walks over all possible edits in a fixed order.
struct Editor<'a> {
    variables: &'a [Variable],
    pass: Pass,
    to_skip: usize,
}

impl Editor<'_> {
    fn offer(&mut self, pass: Pass, edit: impl FnOnce()) -> Walk {
        if pass == self.pass {
            let Some(left) = self.to_skip.checked_sub(1) else {
                edit();
                return Err(Edited);
            };
            self.to_skip = left;
        }
        Ok(())
    }

    fn program(&mut self, program: &mut Program) -> Walk {
        self.block(&mut program.main)?;
        for function in program.functions.iter_mut().rev() {
            self.block(&mut function.body)?;
            self.expr(&mut function.result)?;
        }
        self.block(&mut program.globals)?;
        if program.shares {
            self.offer(Pass::Statements, || program.shares = false)?;
        }
        Ok(())
    }

    /// From the end, so that a variable's uses go before its declaration is tried.
    fn block(&mut self, block: &mut Block) -> Walk {
        for index in (0..block.len()).rev() {
            self.offer(Pass::Statements, || drop(block.remove(index)))?;
            for inner in inner_blocks(&block[index]) {
                self.offer(Pass::Statements, || drop(block.splice(index..=index, inner)))?;
            }
            self.statement(&mut block[index])?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &mut Statement) -> Walk {
        match statement {
            Statement::Declare(_, values) | Statement::Atomic { operands: values, .. } => {
                values.iter_mut().try_for_each(|value| self.expr(value))
            }
            Statement::Assign(place, value) => self.expr(value).and_then(|()| self.expr(&mut place.index)),
            Statement::If(condition, then, otherwise) => {
                self.block(otherwise)?;
                self.block(then)?;
                self.expr(condition)
            }
            Statement::Loop(repetition) => {
                self.block(&mut repetition.body)?;
                self.expr(&mut repetition.trips)?;
                self.expr(&mut repetition.condition)
            }
            Statement::Switch(selector, cases) => {
                for index in 0..cases.len() {
                    self.offer(Pass::Statements, || drop(cases.remove(index)))?;
                    self.block(&mut cases[index].body)?;
                }
                self.expr(selector)
            }
            Statement::Call(call) => {
                self.expr(&mut call.guard)?;
                call.arguments.iter_mut().try_for_each(|argument| match argument {
                    Argument::Value(value) => self.expr(value),
                    Argument::Variable(_) => Ok(()),
                })
            }
            Statement::Return(Some(value)) | Statement::Publish(value) => self.expr(value),
            _ => Ok(()),
        }
    }

    fn expr(&mut self, expr: &mut Expr) -> Walk {
        if self.pass != Pass::Expressions || matches!(expr, Expr::Literal(..)) {
            return Ok(());
        }
        let ty = expr.ty(self.variables);
        self.offer(Pass::Expressions, || *expr = Expr::Literal(ty, ty.one()))?;
        let nearby = operands(expr).iter().flat_map(|operand| std::iter::once(operand).chain(operands(operand)));
        let replacements: Vec<Expr> = nearby.filter(|inner| inner.ty(self.variables) == ty).cloned().collect();
        for replacement in replacements {
            self.offer(Pass::Expressions, || *expr = replacement)?;
        }
        match expr {
            Expr::Apply(_, operands) => operands.iter_mut().try_for_each(|operand| self.expr(operand)),
            Expr::Read(place) => self.expr(&mut place.index),
            Expr::Literal(..) => Ok(()),
        }
    }
}

fn operands(expr: &Expr) -> &[Expr] {
    if let Expr::Apply(_, operands) = expr { operands } else { &[] }
}

/// The blocks that can stand in a statement's place without a jump changing its target.
fn inner_blocks(statement: &Statement) -> Vec<Block> {
    let bodies = match statement {
        Statement::If(_, then, otherwise) => return vec![then.clone(), otherwise.clone()],
        Statement::Loop(repetition) => vec![&repetition.body],
        Statement::Switch(_, cases) => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    };
    bodies.into_iter().filter(|body| !body.iter().any(may_jump)).cloned().collect()
}

fn may_jump(statement: &Statement) -> bool {
    match statement {
        Statement::Break | Statement::Continue => true,
        Statement::If(_, then, otherwise) => then.iter().chain(otherwise).any(may_jump),
        Statement::Switch(_, cases) => cases.iter().flat_map(|case| &case.body).any(may_jump),
        _ => false,
    }
}
