//! Statements and structured control flow. Code that cannot run is left out.

use spirv::{Capability, Op, SelectionControl, Word};

use super::constants::literal;
use super::{Emitter, Words};
use crate::tree::{ExprId, Jump, Loop, Statement, StatementId};
use crate::types::Scalar;

/// Where `break` or `continue` goes.
pub struct Exit {
    jump: Jump,
    label: Word,
    is_reached: bool,
}

impl Emitter<'_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        if self.body.block.is_none() {
            return;
        }
        let program = self.program;
        self.forget_line();
        match program.statements[id] {
            Statement::Expression(expr) => self.evaluate_for_effects(expr),
            Statement::Block(list) => program.blocks[list].iter().for_each(|&inner| self.statement(inner)),
            Statement::If { condition, accept, reject, control } => self.selection(condition, accept, reject, control),
            Statement::Loop(details) => self.repetition(details),
            Statement::Switch { selector, body, control } => self.switch(selector, &program.blocks[body], control),
            Statement::Case(_) => {}
            Statement::Jump(jump, span) => {
                self.span = span;
                self.jump(jump);
            }
            Statement::Return(value, span) => {
                self.span = span;
                match value.map(|value| self.value(value)) {
                    Some(value) => self.terminate(Op::ReturnValue, &[value]),
                    None => self.terminate(Op::Return, &[]),
                }
            }
        }
    }

    pub(super) fn open_block(&mut self, label: Word) {
        self.body.code.push(Op::Label, &[label]);
        self.body.block = Some(label);
        self.forget_line();
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[Word]) {
        self.command(op, operands);
        self.body.block = None;
    }

    /// Ends the open block with a branch, and returns that block if there was one.
    pub(super) fn branch(&mut self, target: Word) -> Option<Word> {
        let block = self.body.block.take()?;
        self.body.code.push(Op::Branch, &[target]);
        Some(block)
    }

    pub(super) fn branch_on(
        &mut self,
        condition: Word,
        accept: Word,
        reject: Word,
        merge: Word,
        control: SelectionControl,
    ) {
        self.command(Op::SelectionMerge, &[merge, control.bits()]);
        self.terminate(Op::BranchConditional, &[condition, accept, reject]);
    }

    fn open_merge(&mut self, label: Word, is_reached: bool) {
        self.open_block(label);
        if !is_reached {
            self.terminate(Op::Unreachable, &[]);
        }
    }

    /// Evaluates what a statement branches on, and gives the branch its position.
    fn test(&mut self, condition: ExprId) -> Word {
        self.span = self.program.expressions[condition].span;
        self.value(condition)
    }

    fn selection(
        &mut self,
        condition: ExprId,
        accept: StatementId,
        reject: Option<StatementId>,
        control: SelectionControl,
    ) {
        if let Some(known) = self.program.fixed_scalar(condition) {
            return if known.is_true() { Some(accept) } else { reject }
                .into_iter()
                .for_each(|taken| self.statement(taken));
        }
        let condition = self.test(condition);
        let (accept, reject) = ((accept, self.module.new_id()), reject.map(|reject| (reject, self.module.new_id())));
        let merge = self.module.new_id();
        self.branch_on(condition, accept.1, reject.map_or(merge, |(_, label)| label), merge, control);
        let mut is_reached = reject.is_none();
        for (statement, label) in std::iter::once(accept).chain(reject) {
            self.open_block(label);
            self.statement(statement);
            is_reached |= self.branch(merge).is_some();
        }
        self.open_merge(merge, is_reached);
    }

    fn push_exit(&mut self, jump: Jump) -> Word {
        let label = self.module.new_id();
        self.body.exits.push(Exit { jump, label, is_reached: false });
        label
    }

    /// Ends the innermost exit's scope, and says whether anything jumped to it.
    fn pop_exit(&mut self) -> bool {
        self.body.exits.pop().is_some_and(|exit| exit.is_reached)
    }

    fn repetition(&mut self, Loop { condition, tests_first, body, step, control, span }: Loop) {
        let condition = condition.filter(|&it| !self.program.fixed_scalar(it).is_some_and(|known| known.is_true()));
        let (header, first) = (self.module.new_id(), self.module.new_id());
        let (merge, latch) = (self.push_exit(Jump::Break), self.push_exit(Jump::Continue));
        self.branch(header);
        self.open_block(header);
        self.span = span;
        self.command(Op::LoopMerge, &[merge, latch, control.bits()]);
        self.branch(first);
        self.open_block(first);
        let mut leaves = false;
        if let Some(condition) = condition.filter(|_| tests_first) {
            let (condition, inside) = (self.test(condition), self.module.new_id());
            self.terminate(Op::BranchConditional, &[condition, inside, merge]);
            self.open_block(inside);
            leaves = true;
        }
        self.statement(body);
        let repeats = self.branch(latch).is_some() | self.pop_exit();
        self.open_block(latch);
        if let Some(step) = step.filter(|_| repeats) {
            self.evaluate_for_effects(step);
        }
        if let Some(condition) = condition.filter(|_| repeats && !tests_first) {
            let condition = self.test(condition);
            self.terminate(Op::BranchConditional, &[condition, header, merge]);
            leaves = true;
        }
        self.branch(header);
        leaves |= self.pop_exit();
        self.open_merge(merge, leaves);
    }

    fn switch(&mut self, selector: ExprId, body: &[StatementId], control: SelectionControl) {
        let scalar = self.program.expressions[selector].ty.numeric().map_or(Scalar::I32, |numeric| numeric.scalar);
        let selector = self.test(selector);
        let merge = self.push_exit(Jump::Break);
        let mut operands = Words::from_slice(&[selector, merge]);
        // The block that starts at each statement. Labels that follow each other share one.
        let mut starts = Vec::with_capacity(body.len());
        let mut shared = None;
        for &id in body {
            let Statement::Case(value) = self.program.statements[id] else {
                starts.push(None);
                shared = None;
                continue;
            };
            let is_first = shared.is_none();
            let label = *shared.get_or_insert_with(|| self.module.new_id());
            starts.push(is_first.then_some(label));
            match value {
                Some(value) => operands.extend(literal(scalar, value).into_iter().chain([label])),
                None => operands[1] = label,
            }
        }
        self.command(Op::SelectionMerge, &[merge, control.bits()]);
        self.terminate(Op::Switch, &operands);
        for (&id, start) in body.iter().zip(starts) {
            if let Some(label) = start {
                self.branch(label);
                self.open_block(label);
            }
            self.statement(id);
        }
        let is_reached = self.branch(merge).is_some() | self.pop_exit() | (operands[1] == merge);
        self.open_merge(merge, is_reached);
    }

    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::Terminate => self.terminate(Op::TerminateInvocation, &[]),
            Jump::Demote => {
                self.module.require(Capability::DemoteToHelperInvocation);
                self.command(Op::DemoteToHelperInvocation, &[]);
            }
            Jump::Break | Jump::Continue => {
                if let Some(exit) = self.body.exits.iter_mut().rfind(|exit| exit.jump == jump) {
                    exit.is_reached = true;
                    let label = exit.label;
                    self.terminate(Op::Branch, &[label]);
                }
            }
        }
    }
}
