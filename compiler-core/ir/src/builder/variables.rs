//! Mutable scalar variables, turned into SSA values as the code is built.
//!
//! Assignments inside a region are logged so that they can be undone when it ends; `regions` then merges what each
//! edge saw. A loop gets a phi for a variable only once the variable is read or written there.

use rustc_hash::FxHashMap;

use super::Builder;
use crate::{Op, Origin, Type, Value};

/// A scalar that can be assigned many times. It holds zero until it is first set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(super) u32);

#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub value: Option<Value>,
    /// How many loops were open when it was made. Reading it inside deeper ones goes through their phis.
    pub loop_depth: u32,
    scope: u32,
}

/// The phis at the head of an open loop.
pub(super) struct Carried {
    pub begin: Value,
    pub phis: Vec<(Variable, Value)>,
    pub initial: Vec<Value>,
    by_variable: FxHashMap<Variable, Value>,
}

#[derive(Default)]
pub(super) struct Variables {
    types: Vec<Type>,
    current: Vec<Assignment>,
    /// The assignments that those of the open regions replaced.
    log: Vec<(Variable, Assignment)>,
    pub loops: Vec<Carried>,
}

impl Variables {
    pub fn ty(&self, variable: Variable) -> Type {
        self.types[variable.0 as usize]
    }

    pub fn log_len(&self) -> usize {
        self.log.len()
    }

    pub fn open_loop(&mut self, begin: Value) {
        self.loops.push(Carried { begin, phis: Vec::new(), initial: Vec::new(), by_variable: FxHashMap::default() });
    }

    /// The present assignment of each variable that was set, and not retired, since the log was this long.
    pub fn changes_since(&self, log_len: usize) -> Vec<(Variable, Assignment)> {
        let current = self.log[log_len..].iter().map(|&(variable, _)| (variable, self.current[variable.0 as usize]));
        current.filter(|&(variable, _)| self.ty(variable) != Type::Void).collect()
    }

    pub fn undo_to(&mut self, log_len: usize) {
        for (variable, old) in self.log.drain(log_len..).rev() {
            self.current[variable.0 as usize] = old;
        }
    }
}

impl Builder {
    pub fn variable(&mut self, ty: Type) -> Variable {
        let variables = &mut self.variables;
        variables.types.push(ty);
        variables.current.push(Assignment { value: None, loop_depth: variables.loops.len() as u32, scope: u32::MAX });
        Variable(variables.types.len() as u32 - 1)
    }

    /// Promises that the variable is not used again, which saves merging it at the end of each enclosing region. A
    /// variable made inside a loop must be retired before that loop ends.
    pub fn retire(&mut self, variable: Variable) {
        let Variables { types, log, .. } = &mut self.variables;
        types[variable.0 as usize] = Type::Void;
        // Each later break would otherwise have to step over it.
        let floor = self.regions.last().map_or(0, |region| region.log_len);
        while log.len() > floor && log.pop_if(|(last, _)| types[last.0 as usize] == Type::Void).is_some() {}
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        debug_assert_eq!(self.variables.ty(variable), self.ty(value));
        let Variables { current, log, loops, .. } = &mut self.variables;
        let new = Assignment { value: Some(value), loop_depth: loops.len() as u32, scope: self.scope };
        let old = std::mem::replace(&mut current[variable.0 as usize], new);
        if old.scope != self.scope && self.scope != 0 {
            log.push((variable, old));
        }
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        let Assignment { value, loop_depth, .. } = self.variables.current[variable.0 as usize];
        let ty = self.variables.ty(variable);
        let mut value = value.unwrap_or_else(|| self.constant(ty, 0));
        for carried in self.variables.loops.iter_mut().skip(loop_depth as usize) {
            value = *carried.by_variable.entry(variable).or_insert_with(|| {
                let phi = self.body.push(Op::Phi { after: carried.begin }, ty, false, Origin::NONE, &[]);
                carried.phis.push((variable, phi));
                carried.initial.push(value);
                phi
            });
        }
        value
    }
}
