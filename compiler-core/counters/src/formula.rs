//! Reads a formula's tokens, and checks that every operator finds its operands and that one value remains.

use std::ops::Range;

use wavescope_source::Diagnostic;

use crate::evaluate::Value;
use crate::inputs::Inputs;
use crate::text::{Piece, quoted, range};

const MOST_TOKENS: usize = 1024;
/// Of all that a formula's tokens put on the stack.
const MOST_VALUES: usize = 1 << 14;

/// The tokens that stand for a property of the GPU.
pub const DEVICE_CONSTANTS: [&str; 8] = [
    "num_shader_engines",
    "num_shader_arrays",
    "num_simds",
    "num_cus",
    "num_prim_pipes",
    "su_clocks_prim",
    "max_waves",
    "ts_freq",
];

/// Ignores case, and takes the spelling of GPUPerfAPI's build instructions as well as that of its evaluator.
pub fn device_constant(name: &str) -> Option<&'static str> {
    let name = if name.eq_ignore_ascii_case("su_clock_prim") { "su_clocks_prim" } else { name };
    DEVICE_CONSTANTS.into_iter().find(|constant| constant.eq_ignore_ascii_case(name))
}

#[derive(Clone, Debug)]
pub enum Token {
    Inputs(Range<usize>),
    Constant(Value),
    Device(&'static str),
    /// With the width that its name ends in.
    Operator(Operator, usize),
}

impl Token {
    /// How many values it takes from the stack.
    pub fn operands(&self) -> usize {
        match *self {
            Token::Operator(operator, width) => operator.operands(width).iter().sum(),
            _ => 0,
        }
    }

    /// How many values it puts on the stack.
    pub fn results(&self) -> usize {
        match *self {
            Token::Inputs(ref indices) => indices.len(),
            Token::Constant(_) | Token::Device(_) => 1,
            Token::Operator(operator, width) => operator.results(width),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// On two vectors, element by element. The plain operators have a width of one.
    Vector(Arithmetic),
    ScalarSub,
    ScalarMul,
    ScalarDiv,
    Sum,
    Min,
    Max,
    Average,
    CompareMax,
    IfNotZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    fn parse(name: &str) -> Option<(Operator, usize)> {
        use {Arithmetic::*, Operator::*};
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let operator = match (name, stem) {
            ("+", _) => return Some((Vector(Add), 1)),
            ("-", _) => return Some((Vector(Subtract), 1)),
            ("*", _) => return Some((Vector(Multiply), 1)),
            ("/", _) => return Some((Vector(Divide), 1)),
            ("ifnotzero", _) => return Some((IfNotZero, 1)),
            (_, "vecsum") => Vector(Add),
            (_, "vecsub") => Vector(Subtract),
            (_, "vecdiv") => Vector(Divide),
            (_, "scalarsub") => ScalarSub,
            (_, "scalarmul") => ScalarMul,
            (_, "scalardiv") => ScalarDiv,
            (_, "sum") => Sum,
            (_, "min") => Min,
            (_, "max") => Max,
            (_, "avg") => Average,
            // GPUPerfAPI's build instructions have the second spelling, and its evaluator the first.
            (_, "comparemax" | "vcomparemax") => CompareMax,
            _ => return None,
        };
        let width = if stem == name { 2 } else { name[stem.len()..].parse::<u16>().ok()? };
        (width > 0).then_some((operator, width.into()))
    }

    /// How many values each operand has, from the bottom of the stack up.
    pub fn operands(self, width: usize) -> Vec<usize> {
        match self {
            Self::Vector(_) | Self::CompareMax => vec![width; 2],
            Self::ScalarSub | Self::ScalarMul => vec![1, width],
            Self::ScalarDiv => vec![width, 1],
            Self::Sum | Self::Min | Self::Max | Self::Average => vec![width],
            Self::IfNotZero => vec![1; 3],
        }
    }

    pub fn results(self, width: usize) -> usize {
        if matches!(self, Self::Vector(_) | Self::ScalarSub | Self::ScalarMul | Self::ScalarDiv) { width } else { 1 }
    }
}

pub fn parse(formula: Piece, inputs: &Inputs, is_integer: bool) -> Result<Vec<Token>, Diagnostic> {
    let (mut tokens, mut depth, mut values, mut last) = (Vec::new(), 0, 0, formula);
    for word in formula.text.split([',', ' ', '\t']).filter(|word| !word.is_empty()).map(|word| formula.part(word)) {
        for token in read_word(word, inputs, is_integer)? {
            let (taken, given) = (token.operands(), token.results());
            if taken > depth {
                return Err(word.is_wrong(&format!("takes {taken} values, but the stack holds {depth}")));
            }
            (depth, values) = (depth - taken + given, values + given);
            tokens.push(token);
        }
        if tokens.len() > MOST_TOKENS || values > MOST_VALUES {
            let limit = format!("takes the formula past the limit of {MOST_TOKENS} tokens or {MOST_VALUES} values");
            return Err(word.is_wrong(&limit));
        }
        last = word;
    }
    match depth {
        1 => Ok(tokens),
        0 => Err(formula.error("the formula is empty")),
        _ => Err(last.is_wrong(&format!("ends the formula with {depth} values on the stack, where one must remain"))),
    }
}

fn read_word(word: Piece, inputs: &Inputs, is_integer: bool) -> Result<Vec<Token>, Diagnostic> {
    let name = word.text.to_ascii_lowercase();
    let token = if name.starts_with('(') {
        Token::Constant(constant(word, is_integer)?)
    } else if name.starts_with(|first: char| first.is_ascii_digit()) {
        Token::Inputs(indices(word, inputs.len())?)
    } else if let Some(constant) = device_constant(&name) {
        Token::Device(constant)
    } else if let Some((operator, width)) = Operator::parse(&name) {
        Token::Operator(operator, width)
    } else {
        let found: Vec<Token> = inputs.find(word)?.into_iter().map(Token::Inputs).collect();
        let unknown = "is not an operator, a device constant or a hardware counter that is listed above";
        return if found.is_empty() { Err(word.is_wrong(unknown)) } else { Ok(found) };
    };
    Ok(vec![token])
}

fn constant(word: Piece, is_integer: bool) -> Result<Value, Diagnostic> {
    let digits = word.text[1..].strip_suffix(')').ok_or_else(|| word.is_wrong("lacks its closing parenthesis"))?;
    if is_integer {
        let value = digits.parse().map(Value::Integer);
        return value.map_err(|_| word.is_wrong("is not a whole number that a gpa_uint64 counter can hold"));
    }
    let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
    value.map(Value::Float).ok_or_else(|| word.is_wrong("is not a number"))
}

fn indices(word: Piece, count: usize) -> Result<Range<usize>, Diagnostic> {
    range(word.text).filter(|range| range.end <= count).ok_or_else(|| {
        let listed = match count {
            0 => "no hardware counter is listed".into(),
            _ => format!("the listed hardware counters are 0..{}", count - 1),
        };
        word.error(format!("{} names no input: {listed}, and constants go in parentheses", quoted(word.text)))
    })
}
