//! Turns structured control flow into the IR's regions.
//!
//! A run of blocks goes on *until* some label, which it reaches by running off the end of the region in hand. A
//! branch to the end of any other open construct is a break. Phis are variables, set on each edge.

use smallvec::SmallVec;
use spirv::Op;
use wavescope_ir::Hint;
use wavescope_source::Stage;

use super::Translator;
use super::objects::{Carrier, Class, Item};
use super::regions::{NOWHERE, hint};
use crate::binary::{self, Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::module::Marks;
use crate::term::Term;

/// A switch with more cases than this is a row of tests, not a nest.
const NESTED_CASES: usize = 16;

/// What an `OpSelectionMerge` says.
#[derive(Clone, Copy)]
struct Merge {
    label: Id,
    hint: Hint,
}

struct Case<'a> {
    label: Id,
    /// Whether the selector is one of its literals.
    matches: Term<'a>,
}

impl<'a> Translator<'a> {
    /// Translates from this block on.
    pub(super) fn run(&mut self, first: Id, until: Id) -> Result<()> {
        self.run_from(Some(first), until)
    }

    fn run_from(&mut self, mut next: Option<Id>, until: Id) -> Result<()> {
        while let Some(label) = next {
            self.enter(label)?;
            next = match self.module.facts(label).end_at {
                0 => self.block(label, until)?,
                merge_at => self.looping(label, merge_at as usize, until)?,
            };
        }
        Ok(())
    }

    /// A block may be translated once for each arm that leads to it, but never on a path that began with itself.
    fn enter(&mut self, label: Id) -> Result<()> {
        let is_on_path = matches!(self.item(label), Item::Block { scope } if self.regions.is_open(scope));
        ensure!(!is_on_path, "blocks form a cycle that has no OpLoopMerge");
        self.at = self.block_start(label)?;
        self.declare(label, Item::Block { scope: self.regions.scope() })
    }

    /// This and the functions below it give the block that comes next in the same region, if any does.
    fn block(&mut self, label: Id, until: Id) -> Result<Option<Id>> {
        let mut at = self.block_start(label)?;
        let mut merge = None;
        loop {
            let inst = self.read(at)?;
            at += inst.word_count();
            match inst.op {
                Op::Phi => self.phi(inst, label)?,
                Op::LoopMerge => self.regions.note_loop_position(self.code.builder().origin),
                Op::SelectionMerge => {
                    merge = Some(inst.take(0).map(|[label, control]| Merge { label, hint: hint(control) })?)
                }
                Op::FunctionCall => {
                    self.call(inst)?;
                    if !self.regions.has_lanes() {
                        return Ok(None);
                    }
                }
                Op::Branch => return self.branch(label, inst.word(0)?, until),
                Op::BranchConditional => return self.conditional(inst, label, merge, until),
                Op::Switch => return self.switch(inst, label, merge, until),
                Op::Return => return Ok(self.arrive(self.frame.function, until)),
                Op::ReturnValue => {
                    self.return_value(inst.word(0)?)?;
                    return Ok(self.arrive(self.frame.function, until));
                }
                // No lane gets further, so it does not matter where the code goes on.
                Op::Kill | Op::TerminateInvocation | Op::Unreachable => {
                    if inst.op != Op::Unreachable {
                        self.stop_lanes(wavescope_ir::Op::Discard, self.code.bool(true))?;
                    }
                    self.regions.lose_lanes();
                    return Ok(None);
                }
                Op::Label | Op::FunctionEnd => bail!("block %{label} does not end in a branch"),
                _ => self.execute(inst)?,
            }
        }
    }

    fn block_start(&self, label: Id) -> Result<usize> {
        const LABEL: u32 = 2 << 16 | Op::Label as u32;
        let at = self.module.facts(label).at as usize;
        let is_own = label != NOWHERE && self.frame.code.contains(&(at as u32));
        ensure!(is_own && self.module.words[at] == LABEL, "%{label} is not a block of this function");
        Ok(at + 2)
    }

    pub(super) fn stop_lanes(&mut self, op: wavescope_ir::Op, condition: Term) -> Result<()> {
        self.require_stage(Stage::Fragment)?;
        self.code.effect(op, &[condition.value]);
        Ok(())
    }

    fn branch(&mut self, from: Id, to: Id, until: Id) -> Result<Option<Id>> {
        self.set_phis(from, to)?;
        Ok(self.arrive(to, until))
    }

    fn branch_and_run(&mut self, from: Id, to: Id, until: Id) -> Result<()> {
        let next = self.branch(from, to, until)?;
        self.run_from(next, until)
    }

    fn arrive(&mut self, label: Id, until: Id) -> Option<Id> {
        if label == until || !self.regions.has_lanes() {
            return None;
        }
        if !self.is_exit(label) {
            return Some(label);
        }
        self.break_to(label);
        None
    }

    fn conditional(&mut self, inst: Instruction, from: Id, merge: Option<Merge>, until: Id) -> Result<Option<Id>> {
        let [condition, if_true, if_false] = inst.take(0)?;
        let condition = self.scalar(condition, Class::Bool)?;
        let known = if if_true == if_false { Some(1) } else { condition.constant() };
        let only = match known {
            Some(truth) => Some(if truth != 0 { if_true } else { if_false }),
            None if self.discard_on_the_way(if_true, || condition)? => Some(if_false),
            None if self.discard_on_the_way(if_false, || !condition)? => Some(if_true),
            None => None,
        };
        let leaves = |label| label != until && self.is_exit(label);
        let end = match (merge, only) {
            (Some(merge), _) => merge.label,
            (None, Some(only)) => return self.branch(from, only, until),
            (None, None) if leaves(if_true) => return self.break_if(condition, from, [if_true, if_false], until),
            (None, None) if leaves(if_false) => return self.break_if(!condition, from, [if_false, if_true], until),
            (None, None) => until,
        };
        // Without a merge block the arms end where the run does, and the construct adds no exit of its own.
        self.push_exit(merge.map_or(NOWHERE, |merge| merge.label), false)?;
        if let Some(only) = only {
            self.branch_and_run(from, only, end)?;
        } else {
            self.begin_if(condition, merge.map_or(Hint::None, |merge| merge.hint));
            self.branch_and_run(from, if_true, end)?;
            self.begin_else();
            self.branch_and_run(from, if_false, end)?;
            self.end_region();
        }
        self.pop_exit();
        Ok(self.arrive(end, until))
    }

    /// If the block does nothing but discard, does that without a branch, so that the other arm needs no region.
    fn discard_on_the_way(&mut self, label: Id, condition: impl FnOnce() -> Term<'a>) -> Result<bool> {
        // A loop keeps its exit, even one that leads only to a discard.
        if !self.module.is(label, Marks::DISCARDS) || self.is_exit(label) {
            return Ok(false);
        }
        self.stop_lanes(wavescope_ir::Op::Discard, condition())?;
        Ok(true)
    }

    fn break_if(&mut self, condition: Term, from: Id, [exit, other]: [Id; 2], until: Id) -> Result<Option<Id>> {
        self.begin_break_if(condition, exit);
        self.branch(from, exit, NOWHERE)?;
        self.end_region();
        self.branch(from, other, until)
    }

    fn looping(&mut self, header: Id, merge_at: usize, until: Id) -> Result<Option<Id>> {
        let [merge, continuing, control] = self.read(merge_at)?.take(0)?;
        self.begin_loop(merge, hint(control))?;

        let from_outside = u16::from(continuing == header);
        self.push_exit(continuing, self.module.facts(continuing).arrivals > 1 + from_outside)?;
        let next = self.block(header, continuing)?;
        self.run_from(next, continuing)?;
        self.pop_exit();
        // Going round again is the work of the loop's own line, not of the last in its body.
        self.code.builder().origin = self.regions.loop_position();
        if continuing != header && self.regions.has_lanes() {
            self.push_exit(header, false)?;
            self.run(continuing, header)?;
            self.pop_exit();
        }
        self.pop_exit();
        for (_, phi) in self.phis(header)? {
            self.retire_phi(phi.word(1)?, header);
        }
        Ok(self.arrive(merge, until))
    }

    fn switch(&mut self, inst: Instruction, from: Id, merge: Option<Merge>, until: Id) -> Result<Option<Id>> {
        let Some(Merge { label: merge, hint }) = merge else { bail!("a switch needs an OpSelectionMerge") };
        let default = inst.word(1)?;
        let mut cases = self.cases(inst, default)?;
        let none_match = cases.iter().fold(self.code.bool(true), |none, case| none & !case.matches);
        cases.push(Case { label: default, matches: none_match });

        let falls_through = |case: &Case| case.label != merge && self.module.facts(case.label).arrivals > 0;
        if cases.len() <= NESTED_CASES && !cases.iter().any(falls_through) {
            let arms = cases.iter().filter(|case| case.label != merge).count();
            self.push_exit(merge, usize::from(self.module.facts(merge).arrivals) > arms)?;
            self.nest_of_cases(&cases, from, Merge { label: merge, hint })?;
        } else {
            self.push_exit(merge, true)?;
            self.row_of_cases(cases, from, merge)?;
        }
        self.pop_exit();
        Ok(self.arrive(merge, until))
    }

    /// One case for each target other than the default, in the order of their blocks.
    fn cases(&mut self, inst: Instruction, default: Id) -> Result<Vec<Case<'a>>> {
        let selector = self.scalar(inst.word(0)?, Class::Integer)?;
        let literal_words = selector.scalar.bits().div_ceil(32) as usize;
        let mut targets: Vec<(Id, u64)> = Vec::new();
        for pair in inst.rest(2).chunks(literal_words + 1) {
            let (literal, &[label]) = pair.split_at(literal_words.min(pair.len())) else {
                bail!("a case has no target")
            };
            targets.extend((label != default).then_some((label, binary::literal(literal))));
        }
        targets.sort_unstable_by_key(|&(label, bits)| (self.module.facts(label).at, label, bits));
        let case = |same: &[(Id, u64)]| {
            let tests = same.iter().map(|&(_, bits)| selector.eq(self.code.constant(selector.scalar, bits)));
            Case { label: same[0].0, matches: tests.reduce(|any, test| any | test).expect("a chunk is not empty") }
        };
        Ok(targets.chunk_by(|a, b| a.0 == b.0).map(case).collect())
    }

    /// `if … else if … else`. The default comes last.
    fn nest_of_cases(&mut self, cases: &[Case], from: Id, Merge { label: merge, hint }: Merge) -> Result<()> {
        let mut open = 0;
        for (index, case) in cases.iter().enumerate() {
            match if index + 1 == cases.len() { Some(1) } else { case.matches.constant() } {
                Some(0) => {}
                Some(_) => {
                    self.branch_and_run(from, case.label, merge)?;
                    break;
                }
                None => {
                    self.begin_if(case.matches, hint);
                    self.branch_and_run(from, case.label, merge)?;
                    self.begin_else();
                    open += 1;
                }
            }
        }
        (0..open).for_each(|_| self.end_region());
        Ok(())
    }

    /// One `if` after another. A lane that has run a case without breaking out runs the next one too.
    fn row_of_cases(&mut self, mut cases: Vec<Case<'a>>, from: Id, merge: Id) -> Result<()> {
        cases.iter().try_for_each(|case| self.set_phis(from, case.label))?;
        cases.retain(|case| case.label != merge);
        cases.sort_by_key(|case| self.module.facts(case.label).at);
        let mut fell = self.code.bool(false);
        self.frame.waiting_cases.extend(cases.iter().map(|case| case.label));
        for (index, case) in cases.iter().enumerate() {
            self.frame.waiting_cases.remove(&case.label);
            let until = match cases.get(index + 1) {
                Some(next) if self.module.facts(next.label).arrivals > 0 => next.label,
                Some(_) => NOWHERE,
                None => merge,
            };
            let (runs, mut falls) = (case.matches | fell, false);
            if runs.constant() != Some(0) {
                self.begin_if(runs, Hint::None);
                let next = self.arrive(case.label, until);
                self.run_from(next, until)?;
                falls = self.regions.has_lanes() && until != NOWHERE;
                self.end_region();
            }
            fell = if falls { runs } else { self.code.bool(false) };
        }
        Ok(())
    }

    /// A block's phis, with their word offsets.
    fn phis(&mut self, label: Id) -> Result<SmallVec<[(usize, Instruction<'a>); 8]>> {
        let mut phis = SmallVec::new();
        if self.module.is(label, Marks::HAS_PHI) {
            let mut at = self.block_start(label)?;
            loop {
                let inst = self.read(at)?;
                match inst.op {
                    Op::Phi => phis.push((at, inst)),
                    Op::Line | Op::NoLine | Op::ExtInst => {}
                    _ => break,
                }
                at += inst.word_count();
            }
        }
        Ok(phis)
    }

    fn set_phis(&mut self, from: Id, to: Id) -> Result<()> {
        let branch_at = self.at;
        for (at, phi) in self.phis(to)? {
            self.at = at;
            let Some(&[value, _]) = phi.rest(2).as_chunks().0.iter().find(|&&[_, parent]| parent == from) else {
                bail!("a phi has no value for block %{from}")
            };
            let value = self.value_of(value, self.result_type(phi)?)?;
            let carrier = self.phi_carrier(phi)?;
            self.load_carrier(&carrier, value);
        }
        self.at = branch_at;
        Ok(())
    }

    fn phi_carrier(&mut self, phi: Instruction) -> Result<Carrier> {
        let id = phi.word(1)?;
        // Claiming the id now refuses a second phi that has it too, before the two could share a carrier.
        self.declare(id, self.item(id))?;
        if let Some(carrier) = self.frame.phis.get(&id) {
            return Ok(carrier.clone());
        }
        let carrier = self.new_carrier(self.result_type(phi)?)?;
        self.frame.phis.insert(id, carrier.clone());
        Ok(carrier)
    }

    fn phi(&mut self, phi: Instruction, block: Id) -> Result<()> {
        let carrier = self.phi_carrier(phi)?;
        let value = self.unload(&carrier, self.result_type(phi)?);
        if self.module.facts(block).end_at == 0 {
            self.retire_phi(phi.word(1)?, block);
        }
        self.define_value(phi, value)
    }

    fn retire_phi(&mut self, id: Id, block: Id) {
        if !self.frame.waiting_cases.contains(&block)
            && let Some(carrier) = self.frame.phis.remove(&id)
        {
            self.retire(&carrier);
        }
    }
}
