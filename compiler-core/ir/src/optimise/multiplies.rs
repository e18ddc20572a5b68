//! Marks the products whose factors fit in 24 bits, which the vector unit multiplies four times as fast.
//!
//! This is no rule, because the rules about products would then have to know both kinds.

use crate::{Alu, Body, Op, Type};

pub(super) fn narrow(body: &mut Body) {
    for value in body.values() {
        if let Some(factors) = body.matches::<2>(value, Alu::IMul)
            && body[value].ty == Type::B32
            && factors.iter().all(|&factor| body.range(factor).max < 1 << 24)
        {
            body.set_op(value, Op::Alu(Alu::UMul24));
        }
    }
}
