//! Evaluates counters over raw values, and says what went into each.

use serde::{Deserialize, Serialize};

use crate::definitions::{Counter, Definitions, Variant};
use crate::evaluate::{Value, evaluate};
use crate::formula::Token;
use crate::notation;

/// Raw values. An error is the reason why there is none, as a clause that names what is missing.
pub trait Source {
    /// One instance of a hardware counter, spelt as the definition has it.
    fn counter(&self, name: &str) -> Result<u64, String>;
    /// One of [`DEVICE_CONSTANTS`](crate::DEVICE_CONSTANTS).
    fn constant(&self, name: &str) -> Result<u64, String>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub name: String,
    pub group: String,
    pub description: String,
    pub usage: String,
    /// In ordinary notation.
    pub formula: String,
    pub inputs: Vec<Input>,
    /// Or why the counter is unavailable.
    pub value: Result<Value, String>,
}

/// A device constant, or the hardware counters of one line, that a formula uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// The sum over the instances that the formula uses, unless one is missing.
    pub total: Option<u64>,
}

impl Definitions {
    /// Every counter that the section has: see [`Counter::variant`].
    pub fn read(&self, section: Option<&str>, source: &dyn Source) -> Vec<Reading> {
        self.counters.iter().filter_map(|counter| Some(counter.read(counter.variant(section)?, source))).collect()
    }
}

impl Counter {
    fn read(&self, variant: &Variant, source: &dyn Source) -> Reading {
        let (mut is_used, mut constants) = (vec![false; variant.inputs.len()], Vec::new());
        for token in &variant.tokens {
            match token {
                Token::Inputs(indices) => is_used[indices.clone()].fill(true),
                Token::Device(name) if !constants.contains(name) => constants.push(name),
                _ => {}
            }
        }
        let (mut values, mut inputs, mut missing) = (vec![0; is_used.len()], Vec::new(), None);
        let mut note = |name, total: Result<u64, String>| {
            inputs.push(Input { name, total: total.map_err(|reason| _ = missing.get_or_insert(reason)).ok() });
        };
        for family in variant.inputs.families.iter().filter(|family| is_used[family.indices.clone()].contains(&true)) {
            let total = family.indices.clone().filter(|&index| is_used[index]).try_fold(0u64, |total, index| {
                values[index] = source.counter(&family.name(index))?;
                Ok(total.saturating_add(values[index]))
            });
            note(family.describe(&family.indices), total);
        }
        constants.into_iter().for_each(|name| note(name.into(), source.constant(name)));
        let compute = || evaluate(&variant.tokens, self.is_integer, &values, |name| source.constant(name).unwrap_or(0));
        let value = missing.map_or_else(|| Ok(compute()), Err).and_then(|value| {
            value.to_float().is_finite().then_some(value).ok_or_else(|| "the formula overflows".into())
        });
        Reading {
            name: self.name.clone(),
            group: self.group.clone(),
            description: self.description.clone(),
            usage: self.usage.into(),
            formula: notation::write(&variant.tokens, &variant.inputs),
            inputs,
            value,
        }
    }
}
