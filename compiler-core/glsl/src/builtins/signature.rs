//! Signatures of built-in functions. One signature stands for a family of overloads, generic in a scalar kind and
//! in a shape, like the specification's `genFType`.

use super::action::Action;
use crate::types::{Numeric, Scalar, ScalarSet, Type};

pub struct Signature {
    /// The kinds that the generic scalar may be.
    pub scalars: ScalarSet,
    pub result: Pattern,
    pub parameters: &'static [Pattern],
    pub action: Action,
}

/// The type of a parameter or a result, in terms of the generic scalar and shape.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// `None` is the generic scalar.
    pub scalar: Option<Scalar>,
    pub size: Size,
    pub passing: Passing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Void,
    Fixed(u8),
    /// The generic shape, which is a scalar or a vector.
    Any,
    /// The generic shape, which is a vector.
    Vector,
    /// The generic shape, which is a matrix.
    Matrix,
    Square,
    Transposed,
    /// The vector that gives the columns of an outer product.
    Row,
    /// The outer product itself.
    Outer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// A scalar that is repeated to the generic shape.
    Spread,
    Constant,
    Out,
    /// A place in a buffer or in shared memory.
    Memory,
    /// A place in a stage input.
    Input,
}

impl Pattern {
    pub const fn generic(size: Size) -> Self {
        Pattern { scalar: None, size, passing: Passing::Value }
    }

    pub const fn of(scalar: Scalar, size: Size) -> Self {
        Pattern { scalar: Some(scalar), ..Pattern::generic(size) }
    }

    pub const fn passed(self, passing: Passing) -> Self {
        Pattern { passing, ..self }
    }
}

/// The choice of generic scalar and shape that makes one overload of a signature.
#[derive(Clone, Copy)]
pub struct Instance {
    pub generic: Numeric,
    row_length: u8,
}

impl Instance {
    pub fn resolve(self, pattern: Pattern) -> Type {
        let scalar = pattern.scalar.unwrap_or(self.generic.scalar);
        let Numeric { rows, columns, .. } = self.generic;
        match pattern.size {
            Size::Void => Type::Void,
            Size::Fixed(rows) => Type::vector(scalar, rows),
            Size::Any | Size::Vector | Size::Matrix | Size::Square => Type::matrix(scalar, columns, rows),
            Size::Transposed => Type::matrix(scalar, rows, columns),
            Size::Row => Type::vector(scalar, self.row_length),
            Size::Outer => Type::matrix(scalar, self.row_length, rows),
        }
    }
}

impl Signature {
    /// The narrowest overload that takes these arguments.
    pub fn instantiate(&self, arguments: &[Numeric]) -> Option<Instance> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let mut instance = Instance { generic: Numeric::vector(Scalar::Bool, 1), row_length: 0 };
        let mut widest = Scalar::Bool;
        for (pattern, &argument) in self.parameters.iter().zip(arguments) {
            let is_vector = !argument.is_scalar() && !argument.is_matrix();
            match pattern.size {
                Size::Fixed(_) => {}
                Size::Any if !argument.is_matrix() => instance.generic = argument,
                Size::Vector if is_vector => instance.generic = argument,
                Size::Matrix if argument.is_matrix() => instance.generic = argument,
                Size::Square if argument.is_matrix() && argument.rows == argument.columns => {
                    instance.generic = argument
                }
                Size::Row if is_vector => instance.row_length = argument.rows,
                _ => return None,
            }
            if pattern.scalar.is_none() {
                widest = widest.max(argument.scalar);
            }
        }
        // `abs` of a `uint` is that of a `float`, not of an `int64_t`, and no integer alone is squeezed into a half.
        let is_candidate = |scalar| {
            self.scalars.contains(scalar) && (widest == scalar || !matches!(scalar, Scalar::I64 | Scalar::F16))
        };
        Scalar::ALL[widest as usize..].iter().filter(|&&scalar| is_candidate(scalar)).find_map(|&scalar| {
            instance.generic.scalar = scalar;
            let fits = |(&pattern, &argument): (&Pattern, &Numeric)| match pattern.passing {
                Passing::Value | Passing::Spread | Passing::Constant => {
                    Type::from(argument).converts_to(instance.resolve(pattern))
                }
                Passing::Out => instance.resolve(pattern).converts_to(argument.into()),
                Passing::Memory | Passing::Input => instance.resolve(pattern) == argument.into(),
            };
            self.parameters.iter().zip(arguments).all(fits).then_some(instance)
        })
    }
}
