//! Steps one wave of a run, forwards and backwards.

use std::cell::RefCell;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use wavescope_emulator::{Moment, Snapshot, Trace};
use wavescope_isa::Reg;

use crate::Plan;
use crate::shader::Instruction;

/// How many instructions to either side of a position are recorded with it.
const REACH: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Breakpoint {
    /// A byte offset.
    Instruction(u32),
    /// A file and a line. A wave stops as it comes to the line from another.
    Line(String, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motion {
    /// To a position, or as near as the wave gets.
    To(usize),
    Instruction {
        backwards: bool,
    },
    /// To where the wave comes to another source line.
    Line {
        backwards: bool,
    },
    /// To the nearest breakpoint, or else to the wave's end or start.
    Continue {
        backwards: bool,
        breakpoints: Vec<Breakpoint>,
    },
}

pub struct Stepper {
    pub program: usize,
    pub wave: u64,
    /// How many instructions the wave has run.
    position: usize,
    trace: Trace,
}

impl Stepper {
    /// Stands before the wave's first instruction, if the run gets as far as that.
    pub fn new(plan: &Plan, program: usize, wave: u64) -> Option<Self> {
        let trace = record(plan, program, wave, 0)?;
        (!trace.path.is_empty()).then_some(Stepper { program, wave, position: 0, trace })
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// How many instructions the wave runs in all.
    pub fn length(&self) -> usize {
        self.trace.path.len()
    }

    pub fn step(&mut self, plan: &Plan, motion: &Motion) {
        let code = &plan.shader.code[self.program];
        let position = match *motion {
            Motion::To(position) => position,
            Motion::Instruction { backwards } => self.search(backwards, |_| true),
            Motion::Line { backwards } => self.search(backwards, |position| self.enters_line(code, position)),
            Motion::Continue { backwards, ref breakpoints } => {
                let hits: Vec<[bool; 2]> = code.iter().map(|instruction| instruction.hits(breakpoints)).collect();
                self.search(backwards, |position| {
                    let [itself, its_line] = hits[self.trace.path[position] as usize];
                    itself || its_line && self.enters_line(code, position)
                })
            }
        };
        self.position = position.min(self.length() - 1);
        let is_recorded = |position: usize| self.trace.snapshot(position).is_some();
        if !(is_recorded(self.position) && is_recorded(self.position.saturating_sub(1)))
            && let Some(trace) = record(plan, self.program, self.wave, self.position)
        {
            self.trace = trace;
        }
    }

    fn search(&self, backwards: bool, stops: impl Fn(usize) -> bool) -> usize {
        match backwards {
            true => (0..self.position).rfind(|&position| stops(position)).unwrap_or(0),
            false => (self.position + 1..self.length()).find(|&position| stops(position)).unwrap_or(usize::MAX),
        }
    }

    /// Instructions without a line count as part of the line before them.
    fn enters_line(&self, code: &[Instruction], position: usize) -> bool {
        let place = |&index: &u32| code[index as usize].place.as_ref();
        place(&self.trace.path[position])
            .is_some_and(|own| self.trace.path[..position].iter().rev().find_map(place) != Some(own))
    }

    /// The byte offset and the text of the instruction that runs next.
    pub fn instruction<'a>(&self, plan: &'a Plan) -> (u32, &'a str) {
        let instruction = &plan.shader.code[self.program][self.trace.path[self.position] as usize];
        (instruction.offset, &instruction.text)
    }

    /// The wave's SGPRs, VGPRs and AGPRs.
    pub fn registers(&self) -> &[Reg] {
        &self.trace.registers
    }

    /// The state before the last instruction and after it. At the start, the two are the same.
    pub fn states(&self) -> [&Snapshot; 2] {
        let recorded = |position| self.trace.snapshot(position).expect("every step records its position");
        [recorded(self.position.saturating_sub(1)), recorded(self.position)]
    }
}

impl Instruction {
    /// Whether a breakpoint is on it, and whether one is on its line.
    fn hits(&self, breakpoints: &[Breakpoint]) -> [bool; 2] {
        let line = self.place.clone().map(|(file, line)| Breakpoint::Line(file, line));
        [Some(Breakpoint::Instruction(self.offset)), line].map(|own| own.is_some_and(|own| breakpoints.contains(&own)))
    }
}

/// Runs the plan again up to the end of the wave's group. If the run stops before that, so does the trace.
fn record(plan: &Plan, program: usize, wave: u64, position: usize) -> Option<Trace> {
    let stage = plan.shader.programs.get(program)?.stage;
    let mut trace = Trace::new(wave, position.saturating_sub(REACH)..position + REACH);
    let observer = RefCell::new(|moment: &mut Moment| match moment.stage() == stage {
        true => trace.record(moment),
        false => ControlFlow::Continue(()),
    });
    _ = plan.execute(&mut plan.resources.clone(), &observer, &mut |_| {});
    Some(trace)
}
