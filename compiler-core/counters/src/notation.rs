//! Writes a checked formula in ordinary notation. Vectors stay whole, so the text grows only as the formula does.

use std::ops::Range;

use crate::evaluate::Value;
use crate::formula::{Arithmetic, Operator, Token};
use crate::inputs::{Family, Inputs};

/// Neighbouring values on the stack that have one description.
#[derive(Clone)]
enum Run<'a> {
    Inputs(&'a Family, Range<usize>),
    Computed(Term, usize),
}

#[derive(Clone)]
struct Term {
    text: String,
    binding: Binding,
}

/// How tightly a term holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Sum,
    Product,
    Atom,
}

pub fn write(tokens: &[Token], inputs: &Inputs) -> String {
    let mut stack = Vec::new();
    for token in tokens {
        match *token {
            Token::Inputs(ref indices) => {
                stack.extend(inputs.split(indices.clone()).map(|(family, part)| Run::Inputs(family, part)));
            }
            Token::Constant(Value::Float(value)) => stack.push(Run::Computed(Term::atom(value.to_string()), 1)),
            Token::Constant(value) => stack.push(Run::Computed(Term::atom(value.to_string()), 1)),
            Token::Device(name) => stack.push(Run::Computed(Term::atom(name.into()), 1)),
            Token::Operator(operator, width) => {
                let counts = operator.operands(width).into_iter().rev();
                let mut operands: Vec<_> = counts.map(|count| take(&mut stack, count)).collect();
                operands.reverse();
                stack.push(Run::Computed(combine(operator, operands).shortened(), operator.results(width)));
            }
        }
    }
    list(&take(&mut stack, 1))
}

/// Pops the terms that describe the top `count` values.
fn take(stack: &mut Vec<Run>, mut count: usize) -> Vec<Term> {
    let mut terms = Vec::new();
    while let Some(mut run) = stack.pop_if(|_| count > 0) {
        if run.len() > count {
            let kept = run.len() - count;
            stack.push(run.slice(0..kept));
            run = run.slice(kept..run.len());
        }
        count -= run.len();
        terms.push(match run {
            Run::Inputs(family, indices) => Term::atom(family.describe(&indices)),
            Run::Computed(term, _) => term,
        });
    }
    terms.reverse();
    terms
}

impl Run<'_> {
    fn len(&self) -> usize {
        match self {
            Run::Inputs(_, indices) => indices.len(),
            Run::Computed(_, count) => *count,
        }
    }

    fn slice(&self, part: Range<usize>) -> Self {
        /// Both parts repeat the term, so cutting again and again would double the text each time.
        const LONGEST_REPEATED: usize = 200;
        match self {
            Run::Inputs(family, indices) => Run::Inputs(family, indices.start + part.start..indices.start + part.end),
            Run::Computed(term, _) => {
                let whole = if term.text.len() <= LONGEST_REPEATED { &term.text } else { "…" };
                let last = if part.len() > 1 { format!("..{}", part.end - 1) } else { String::new() };
                Run::Computed(Term::atom(format!("({whole})[{}{last}]", part.start)), part.len())
            }
        }
    }
}

impl Term {
    fn atom(text: String) -> Self {
        Term { text, binding: Binding::Atom }
    }

    /// Each operator copies its operands' text, so a term without bound would take quadratic time.
    fn shortened(self) -> Self {
        const LONGEST: usize = 1 << 13;
        if self.text.len() > LONGEST { Term::atom("…".into()) } else { self }
    }

    /// The text, in parentheses unless it binds more tightly than this.
    fn above(&self, binding: Binding) -> String {
        if self.binding > binding { self.text.clone() } else { format!("({})", self.text) }
    }
}

fn list(terms: &[Term]) -> String {
    terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(", ")
}

fn combine(operator: Operator, operands: Vec<Vec<Term>>) -> Term {
    let call = |name: &str, arguments: &str| Term::atom(format!("{name}({arguments})"));
    let operand = |index: usize| match &operands[index][..] {
        [term] => term.clone(),
        terms => Term::atom(format!("[{}]", list(terms))),
    };
    let infix = |operation| {
        let (sign, binding, looser) = match operation {
            Arithmetic::Add => ('+', Binding::Sum, Binding::Choice),
            Arithmetic::Subtract => ('-', Binding::Sum, Binding::Choice),
            Arithmetic::Multiply => ('*', Binding::Product, Binding::Sum),
            Arithmetic::Divide => ('/', Binding::Product, Binding::Sum),
        };
        Term { text: format!("{} {sign} {}", operand(0).above(looser), operand(1).above(binding)), binding }
    };
    match operator {
        Operator::Vector(operation) => infix(operation),
        Operator::ScalarSub => call("max", &format!("0, {}", infix(Arithmetic::Subtract).text)),
        Operator::ScalarMul => infix(Arithmetic::Multiply),
        Operator::ScalarDiv => infix(Arithmetic::Divide),
        Operator::Sum => call("sum", &list(&operands[0])),
        Operator::Min => call("min", &list(&operands[0])),
        Operator::Max => call("max", &list(&operands[0])),
        Operator::Average => call("average", &list(&operands[0])),
        Operator::CompareMax => {
            let [values, conditions] = [0, 1].map(|index| operand(index).above(Binding::Choice));
            call("max", &format!("{values} where {conditions} != 0"))
        }
        Operator::IfNotZero => {
            let [otherwise, then, condition] = [0, 1, 2].map(|index| operand(index).above(Binding::Choice));
            Term { text: format!("{condition} != 0 ? {then} : {otherwise}"), binding: Binding::Choice }
        }
    }
}
