//! What the tests share: inputs, awkward values, an interpreter and a generator of programs.

mod interpret;
mod program;

use fastrand::Rng;
use wavescope_source::Stage;

pub use self::interpret::{Trace, interpret};
pub use self::program::Program;
use crate::{Access, AccessFlags, Alu, Body, Builder, Launch, Op, Shader, Space, Type, Value};

/// A value that the optimiser knows nothing of.
pub fn input(builder: &mut Builder, ty: Type, index: u8) -> Value {
    builder.push(Op::Launch(Launch::Vgpr(index)), ty, &[])
}

pub fn word(space: Space) -> Access {
    Access { space, bytes: 4, flags: AccessFlags::empty(), offset: 0 }
}

/// Makes a value of any type visible in the interpreter's trace.
pub fn observe(builder: &mut Builder, value: Value) {
    builder.emit(Op::Launch(Launch::Export { target: 0, mask: 1, done: false }), Type::Void, &[value]);
}

pub fn shader(locals: &[u32], build: impl FnOnce(&mut Builder)) -> Shader {
    let mut builder = Builder::new(0);
    build(&mut builder);
    Shader { body: builder.finish(), locals: locals.to_vec(), ..Shader::new(Stage::Compute) }
}

/// The value of each instruction of a body that has only inputs and arithmetic.
pub fn evaluate_straight(body: &Body, mut input: impl FnMut(Type) -> u64) -> Vec<u64> {
    let mut values: Vec<u64> = Vec::new();
    for value in body.values() {
        let args: Vec<u64> = body.args(value).iter().map(|arg| values[arg.index()]).collect();
        values.push(match body[value].op {
            Op::Const(bits) => bits,
            Op::Alu(alu) => alu.evaluate(body[body.args(value)[0]].ty, body[value].ty, &args),
            _ => input(body[value].ty),
        });
    }
    values
}

/// Bits that are awkward as an integer or as a float; if `is_tame`, an ordinary float.
pub fn edge_value(rng: &mut Rng, ty: Type, is_tame: bool) -> u64 {
    const ORDINARY: [f64; 9] = [0.0, 1.0, 0.5, 2.0, 3.0, 0.25, 0.75, 1.5, 7.25];
    const EXTREME: [f64; 6] = [f64::NAN, f64::INFINITY, 1e-40, 3e38, 65504.0, 4294967296.0];
    let sign = if rng.u8(..3) == 0 { -1.0 } else { 1.0 };
    let power = 1u64 << rng.u32(..ty.bits());
    let bits = match if is_tame { 0 } else { rng.u8(..10) } {
        _ if ty == Type::Bool => rng.u64(..),
        0 | 1 => ty.float_bits(sign * ORDINARY[rng.usize(..ORDINARY.len())]),
        2 => ty.float_bits(sign * EXTREME[rng.usize(..EXTREME.len())]),
        3 => rng.u64(..3),
        4 => rng.u64(..66),
        5 => power,
        6 => power - 1,
        7 => power.wrapping_neg(),
        8 => ty.sign_bit().wrapping_mul(rng.u64(1..3)).wrapping_sub(rng.u64(..2)),
        _ => rng.u64(..),
    };
    bits & ty.mask()
}

impl Alu {
    pub(crate) fn gives_float(self) -> bool {
        use Alu::*;
        let gives_other = matches!(self, FEq | FLessOrGreater | FLt | FLe | FrexpExponent | FToI | FToU);
        self.takes_floats() && !gives_other || matches!(self, IToF | UToF)
    }
}
