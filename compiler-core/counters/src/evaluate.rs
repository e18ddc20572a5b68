//! Runs a checked formula, wholly in its counter's type.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::formula::{Arithmetic, Operator, Token};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Value {
    Float(f64),
    Integer(u64),
}

impl Value {
    /// A raw count in the type of a counter.
    pub(crate) fn of(count: u64, is_integer: bool) -> Value {
        if is_integer { Value::Integer(count) } else { Value::Float(count as f64) }
    }

    pub fn to_float(self) -> f64 {
        match self {
            Value::Float(value) => value,
            Value::Integer(value) => value as f64,
        }
    }

    fn is_zero(self) -> bool {
        self.to_float() == 0.0
    }

    /// Integers wrap and truncate, and a division by zero gives zero.
    fn apply(self, operation: Arithmetic, other: Value) -> Value {
        let (a, b) = (self.to_float(), other.to_float());
        match (self, other) {
            (Value::Integer(a), Value::Integer(b)) => Value::Integer(match operation {
                Arithmetic::Add => a.wrapping_add(b),
                Arithmetic::Subtract => a.wrapping_sub(b),
                Arithmetic::Multiply => a.wrapping_mul(b),
                Arithmetic::Divide => a.checked_div(b).unwrap_or(0),
            }),
            _ => Value::Float(match operation {
                Arithmetic::Add => a + b,
                Arithmetic::Subtract => a - b,
                Arithmetic::Multiply => a * b,
                Arithmetic::Divide if b == 0.0 => 0.0,
                Arithmetic::Divide => a / b,
            }),
        }
    }
}

/// For people: a float has at most four decimals, unless that would hide it.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&match *self {
            Value::Integer(value) => value.to_string(),
            Value::Float(value) if value != 0.0 && !(1e-3..1e20).contains(&value.abs()) => format!("{value:.3e}"),
            Value::Float(value) => format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').into(),
        })
    }
}

/// `inputs` and `device` have a value for all that the tokens name.
pub fn evaluate(tokens: &[Token], is_integer: bool, inputs: &[u64], device: impl Fn(&str) -> u64) -> Value {
    let convert = |count: u64| Value::of(count, is_integer);
    let mut stack = Vec::new();
    for token in tokens {
        match *token {
            Token::Inputs(ref indices) => stack.extend(inputs[indices.clone()].iter().copied().map(convert)),
            Token::Constant(value) => stack.push(value),
            Token::Device(name) => stack.push(convert(device(name))),
            Token::Operator(operator, width) => {
                let operands = stack.split_off(stack.len() - token.operands());
                stack.extend(operate(operator, width, &operands, convert));
            }
        }
    }
    stack[0]
}

fn operate(operator: Operator, width: usize, values: &[Value], convert: impl Fn(u64) -> Value) -> Vec<Value> {
    use Arithmetic::*;
    let (zero, (first, second)) = (convert(0), values.split_at(width));
    let (smaller, larger) = (|a, b| if b < a { b } else { a }, |a, b| if b > a { b } else { a });
    // From the top of the stack down, which decides how a sum of floats is rounded.
    let sum = || values.iter().rfold(zero, |sum, &value| sum.apply(Add, value));
    let single = match operator {
        Operator::Vector(operation) => return first.iter().zip(second).map(|(a, &b)| a.apply(operation, b)).collect(),
        Operator::ScalarSub => {
            return values[1..].iter().map(|&b| larger(zero, values[0].apply(Subtract, b))).collect();
        }
        Operator::ScalarMul => return values[1..].iter().map(|&b| values[0].apply(Multiply, b)).collect(),
        Operator::ScalarDiv => return first.iter().map(|a| a.apply(Divide, second[0])).collect(),
        Operator::Sum => sum(),
        Operator::Average => sum().apply(Divide, convert(width as u64)),
        Operator::Min => values.iter().copied().fold(values[0], smaller),
        Operator::Max => values.iter().copied().fold(values[0], larger),
        Operator::CompareMax => {
            let eligible = first.iter().zip(second).filter(|(_, condition)| !condition.is_zero());
            eligible.map(|(&value, _)| value).reduce(larger).unwrap_or(zero)
        }
        Operator::IfNotZero => values[usize::from(!values[2].is_zero())],
    };
    vec![single]
}
