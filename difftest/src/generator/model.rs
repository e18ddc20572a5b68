//! Computes a program's output from its tree, lane by lane, for any subgroup size.
//!
//! A whole workgroup runs in step under a mask, so lanes reconverge as early as they can and barriers need no work.
//! The pixels of a fragment program are one workgroup, whose subgroups are the quads.

use wavescope_core::Stage;

use super::environment::{self, INITIAL_WORD, SLOT_WORDS, TOTAL_WORDS};
use super::operations::integer::COMMUTATIVE_ATOMICS;
use super::operations::subgroup::Lanes;
use super::operations::{Meaning, Operands, Operation};
use super::tree::{
    Argument, Call, Case, Expr, Invocation, Loop, LoopForm, Passing, Place, Program, Statement, Storage, Variable,
    VariableId,
};
use crate::job::{self, CLEAR_WORD, Output, TARGET_SIZE};

/// One value per invocation.
type Values = Vec<u64>;
type Mask = Vec<bool>;

pub fn run(program: &Program, subgroup_size: u32) -> Output {
    let mut results = environment::initial_results();
    let inputs = environment::input_words();
    let mut colours = None;
    if program.stage == Stage::Fragment {
        let mut pixels = Workgroup::new(program, (0..TARGET_SIZE.pow(2)).map(pixel).collect(), &inputs, &mut results);
        pixels.is_helper = pixels.invocations.iter().map(|at| !job::is_covered(at.local[0], at.local[1])).collect();
        pixels.run();
        colours = Some(pixels.colour_target());
    } else {
        let [width, height, _] = program.workgroup_size;
        for group in 0..program.groups.iter().product() {
            let local = |index| [index % width, index / width % height, index / width / height];
            let invocation = |index| Invocation { index, local: local(index), group, subgroup_size };
            Workgroup::new(program, (0..program.invocations()).map(invocation).collect(), &inputs, &mut results).run();
        }
    }
    std::iter::once(results).chain(colours).map(|words| words.into_iter().map(Some).collect()).collect()
}

fn pixel(lane: u32) -> Invocation {
    let (quad, quads_across) = (lane / 4, TARGET_SIZE / 2);
    let (x, y) = (quad % quads_across * 2 + lane % 2, quad / quads_across * 2 + lane / 2 % 2);
    Invocation { index: y * TARGET_SIZE + x, local: [x, y, 0], group: 0, subgroup_size: 4 }
}

struct Workgroup<'a> {
    program: &'a Program,
    invocations: Vec<Invocation>,
    inputs: &'a [u32],
    results: &'a mut [u32],
    tile: Vec<u32>,
    counters: [u32; COMMUTATIVE_ATOMICS as usize],
    /// By variable, lane and cell.
    private: Vec<Values>,
    active: Mask,
    /// The lanes whose writes to memory and to the colour target have no effect.
    is_helper: Mask,
    /// The lanes that wait for the end of the innermost loop or switch.
    broken: Mask,
    /// The lanes that wait for the next round of the innermost loop.
    continued: Mask,
    returned: Values,
}

impl<'a> Workgroup<'a> {
    fn new(program: &'a Program, invocations: Vec<Invocation>, inputs: &'a [u32], results: &'a mut [u32]) -> Self {
        let (count, group) = (invocations.len() as u32, invocations[0].group);
        let cells = |variable: &Variable| match variable.storage {
            Storage::Private | Storage::Colour => vec![1; (count * variable.shape.cells()) as usize],
            _ => Vec::new(),
        };
        let lanes = count as usize;
        Workgroup {
            program,
            invocations,
            inputs,
            results,
            tile: (group * count..(group + 1) * count).collect(),
            counters: [INITIAL_WORD; _],
            private: program.variables.iter().map(cells).collect(),
            active: vec![true; lanes],
            is_helper: vec![false; lanes],
            broken: vec![false; lanes],
            continued: vec![false; lanes],
            returned: vec![0; lanes],
        }
    }

    fn run(&mut self) {
        self.block(&self.program.globals);
        self.block(&self.program.main);
        if self.program.shares {
            for lane in 0..self.active.len() {
                self.results[self.slot(lane) + 3] ^= self.counters[lane % self.counters.len()];
            }
        }
    }

    fn colour_target(&self) -> Vec<u32> {
        let colour = self.program.variables.iter().position(|variable| matches!(variable.storage, Storage::Colour));
        let mut target = vec![[CLEAR_WORD; 4]; self.invocations.len()];
        for (lane, at) in self.invocations.iter().enumerate().filter(|&(lane, _)| !self.is_helper[lane]) {
            let component = |cell| self.read(colour.expect("a fragment program has a colour"), lane, cell) as u32;
            target[at.index as usize] = std::array::from_fn(component);
        }
        target.into_flattened()
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            if self.active.contains(&true) {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(id, cells) => {
                let cells: Vec<_> = cells.iter().map(|cell| self.evaluate(cell)).collect();
                self.write_whole(*id, &cells);
            }
            Statement::Assign(place, value) => {
                let (cells, values) = (self.cells(place), self.evaluate(value));
                for lane in self.lanes() {
                    self.write(place.variable, lane, cells[lane], values[lane]);
                }
            }
            Statement::Copy { target, source } => self.write_whole(*target, &self.read_whole(*source)),
            Statement::Componentwise { target, operation, operands } => {
                self.componentwise(*target, operation, operands)
            }
            Statement::If(condition, then, otherwise) => {
                let skipping = self.narrow(&self.evaluate(condition));
                self.block(then);
                let done = std::mem::replace(&mut self.active, skipping);
                self.block(otherwise);
                join(&mut self.active, &done);
            }
            Statement::Loop(repetition) => self.repetition(repetition),
            Statement::Switch(selector, cases) => self.switch(selector, cases),
            Statement::Break => leave(&mut self.active, &mut self.broken),
            Statement::Continue => leave(&mut self.active, &mut self.continued),
            Statement::Return(value) => self.finish(value.as_ref()),
            Statement::Call(call) => self.call(call),
            Statement::Atomic { operation, place, operands, result } => {
                self.atomic(operation, place, operands, *result)
            }
            Statement::Publish(value) => self.tile = self.evaluate(value).iter().map(|&word| word as u32).collect(),
            Statement::Discard => leave(&mut self.active, &mut self.is_helper),
            Statement::Demote => join(&mut self.is_helper, &self.active),
        }
    }

    fn componentwise(&mut self, target: VariableId, operation: &Operation, operands: &[(VariableId, Vec<u32>)]) {
        let component = |index: usize| {
            let values = operands.iter().map(|(id, swizzle)| self.read_whole(*id).swap_remove(swizzle[index] as usize));
            self.apply(operation, &values.collect::<Vec<_>>())
        };
        let cells: Vec<_> = (0..operands[0].1.len()).map(component).collect();
        self.write_whole(target, &cells);
    }

    fn repetition(&mut self, repetition: &Loop) {
        let none = vec![false; self.active.len()];
        let outer = [&mut self.broken, &mut self.continued].map(|mask| std::mem::replace(mask, none.clone()));
        if repetition.form != LoopForm::DoWhile {
            self.test(repetition);
        }
        while self.active.contains(&true) {
            self.block(&repetition.body);
            leave(&mut self.continued, &mut self.active);
            if repetition.form != LoopForm::While {
                self.count(repetition.counter);
            }
            self.test(repetition);
        }
        leave(&mut self.broken, &mut self.active);
        [self.broken, self.continued] = outer;
    }

    /// Sends the lanes that fail a loop's test to its end.
    fn test(&mut self, Loop { form, counter, trips, condition, .. }: &Loop) {
        let trips = self.evaluate(trips);
        let below: Values =
            trips.iter().zip(&self.private[*counter]).map(|(trips, count)| (count < trips).into()).collect();
        if *form == LoopForm::While {
            self.count(*counter);
        }
        for passing in [below, self.evaluate(condition)] {
            let failing = self.narrow(&passing);
            join(&mut self.broken, &failing);
        }
    }

    fn count(&mut self, counter: VariableId) {
        for lane in self.lanes() {
            self.private[counter][lane] += 1;
        }
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case]) {
        let case_of = |value: &u64| {
            let labelled = cases.iter().position(|case| case.label == Some(*value as u32));
            labelled.or_else(|| cases.iter().position(|case| case.label.is_none()))
        };
        let entries: Vec<_> = self.evaluate(selector).iter().map(case_of).collect();
        let none = vec![false; self.active.len()];
        let entering = std::mem::replace(&mut self.active, none.clone());
        let outer = std::mem::replace(&mut self.broken, none);
        let entering_at =
            |case| -> Mask { entries.iter().zip(&entering).map(|(&entry, &on)| on && entry == case).collect() };
        for (index, case) in cases.iter().enumerate() {
            join(&mut self.active, &entering_at(Some(index)));
            self.block(&case.body);
        }
        join(&mut self.active, &entering_at(None));
        join(&mut self.active, &std::mem::replace(&mut self.broken, outer));
    }

    fn call(&mut self, Call { function, arguments, guard, result }: &Call) {
        let function = &self.program.functions[*function];
        let skipping = self.narrow(&self.evaluate(guard));
        let (calling, callers_result) = (self.active.clone(), self.returned.clone());
        for (&(passing, parameter), argument) in function.parameters.iter().zip(arguments) {
            let mut cells = match argument {
                Argument::Value(value) => vec![self.evaluate(value)],
                Argument::Variable(id) => self.read_whole(*id),
            };
            if passing == Passing::Out {
                cells.iter_mut().for_each(|values| values.fill(0));
            }
            self.write_whole(parameter, &cells);
        }
        self.block(&function.body);
        self.finish(Some(&function.result));
        self.active = calling;
        for (&(passing, parameter), argument) in function.parameters.iter().zip(arguments) {
            if let (Passing::Out | Passing::InOut, Argument::Variable(id)) = (passing, argument) {
                self.write_whole(*id, &self.read_whole(parameter));
            }
        }
        let returned = std::mem::replace(&mut self.returned, callers_result);
        self.write_whole(*result, &[returned]);
        join(&mut self.active, &skipping);
    }

    /// Returns from the current function.
    fn finish(&mut self, value: Option<&Expr>) {
        if let Some(values) = value.map(|value| self.evaluate(value)) {
            self.lanes().into_iter().for_each(|lane| self.returned[lane] = values[lane]);
        }
        self.active.fill(false);
    }

    fn atomic(&mut self, operation: &Operation, place: &Place, operands: &[Expr], result: Option<VariableId>) {
        let cells = self.cells(place);
        let operands: Vec<_> = operands.iter().map(|operand| self.evaluate(operand)).collect();
        for lane in self.lanes() {
            let old = self.read(place.variable, lane, cells[lane]);
            let all = std::iter::once(old).chain(operands.iter().map(|values| values[lane]));
            self.write(place.variable, lane, cells[lane], apply_in_lane(operation, all));
            if let Some(result) = result {
                self.write(result, lane, 0, old);
            }
        }
    }

    fn evaluate(&self, expr: &Expr) -> Values {
        match expr {
            Expr::Literal(_, value) => vec![*value; self.active.len()],
            Expr::Read(place) => self
                .cells(place)
                .into_iter()
                .enumerate()
                .map(|(lane, cell)| self.read(place.variable, lane, cell))
                .collect(),
            Expr::Apply(operation, operands) => {
                self.apply(operation, &operands.iter().map(|operand| self.evaluate(operand)).collect::<Vec<_>>())
            }
        }
    }

    fn apply(&self, operation: &Operation, operands: &[Values]) -> Values {
        let (count, size) = (self.active.len(), self.invocations[0].subgroup_size as usize);
        let in_lane = |lane: usize| match operation.meaning {
            Meaning::Subgroup(meaning) => {
                let pixel = [0, 1].map(|axis| self.invocations[lane].local[axis] as i32);
                let range = lane / size * size..count.min((lane / size + 1) * size);
                let operands = [0, 1].map(|index| operands.get(index).map_or(&[][..], |values| &values[range.clone()]));
                meaning(&Lanes { size, me: lane % size, pixel, active: &self.active[range], operands })
                    & operation.result.mask()
            }
            _ => apply_in_lane(operation, operands.iter().map(|values| values[lane])),
        };
        (0..count).map(|lane| if self.active[lane] { in_lane(lane) } else { 0 }).collect()
    }

    fn cells(&self, Place { part, index, .. }: &Place) -> Vec<usize> {
        let cell = |index: u64| (part.first + part.stride * (index as u32 % part.count)) as usize;
        self.evaluate(index).into_iter().map(cell).collect()
    }

    fn read(&self, id: VariableId, lane: usize, cell: usize) -> u64 {
        let variable = &self.program.variables[id];
        u64::from(match variable.storage {
            Storage::Private | Storage::Colour => {
                return self.private[id][lane * variable.shape.cells() as usize + cell];
            }
            Storage::Builtin(value) => value(&self.invocations[lane]),
            Storage::Input(first) | Storage::Pushed(first) => self.inputs[first as usize + cell],
            Storage::Slot(first) => self.results[self.slot(lane) + first as usize + cell],
            Storage::Totals => self.results[cell],
            Storage::Counters => self.counters[cell],
            Storage::Tile => self.tile[cell],
        })
    }

    fn write(&mut self, id: VariableId, lane: usize, cell: usize, value: u64) {
        let variable = &self.program.variables[id];
        match variable.storage {
            Storage::Private | Storage::Colour => {
                self.private[id][lane * variable.shape.cells() as usize + cell] = value
            }
            _ if self.is_helper[lane] => {}
            Storage::Slot(first) => self.results[self.slot(lane) + first as usize + cell] = value as u32,
            Storage::Totals => self.results[cell] = value as u32,
            Storage::Counters => self.counters[cell] = value as u32,
            Storage::Builtin(_) | Storage::Input(_) | Storage::Pushed(_) | Storage::Tile => {
                unreachable!("{} is read-only", variable.name)
            }
        }
    }

    /// The values of each cell.
    fn read_whole(&self, id: VariableId) -> Vec<Values> {
        let cell = |cell| (0..self.active.len()).map(|lane| self.read(id, lane, cell)).collect();
        (0..self.program.variables[id].shape.cells() as usize).map(cell).collect()
    }

    fn write_whole(&mut self, id: VariableId, cells: &[Values]) {
        for lane in self.lanes() {
            cells.iter().enumerate().for_each(|(cell, values)| self.write(id, lane, cell, values[lane]));
        }
    }

    /// Where the lane's slot starts in the results.
    fn slot(&self, lane: usize) -> usize {
        let Invocation { group, index, .. } = self.invocations[lane];
        (TOTAL_WORDS + (group * self.active.len() as u32 + index) * SLOT_WORDS) as usize
    }

    fn lanes(&self) -> Vec<usize> {
        (0..self.active.len()).filter(|&lane| self.active[lane]).collect()
    }

    /// Keeps the lanes active where the condition holds, and returns those where it does not.
    fn narrow(&mut self, condition: &[u64]) -> Mask {
        let split = |(active, &holds): (&mut bool, &u64)| holds == 0 && std::mem::take(active);
        self.active.iter_mut().zip(condition).map(split).collect()
    }
}

fn apply_in_lane(operation: &Operation, operands: impl Iterator<Item = u64>) -> u64 {
    let Meaning::Lane(meaning) = operation.meaning else { unreachable!("`{}` involves other lanes", operation.text) };
    let mut all = [0; 4];
    all.iter_mut().zip(operands).for_each(|(slot, operand)| *slot = operand);
    meaning(Operands(all)) & operation.result.mask()
}

fn join(mask: &mut [bool], others: &[bool]) {
    mask.iter_mut().zip(others).for_each(|(lane, other)| *lane |= other);
}

/// Moves all lanes from one mask to another.
fn leave(from: &mut [bool], to: &mut [bool]) {
    join(to, from);
    from.fill(false);
}
