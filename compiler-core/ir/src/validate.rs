//! Checks a finished body against the rules of the IR: structure, scoping and types.

use crate::{Alu, Body, Effect, Op, Shader, Space, Subgroup, Type, Value};

type Check = Result<(), &'static str>;

/// The error names the first rule that is broken and the instruction that breaks it.
pub fn validate(shader: &Shader) -> Result<(), String> {
    let body = &shader.body;
    let mut walk =
        Walk { body, open: Vec::new(), visible: vec![false; body.len()], defined: Vec::new(), reachable: true };
    for value in body.values() {
        let checked = walk.check_args(value).and_then(|()| walk.step(value)).and_then(|()| check_types(shader, value));
        checked.map_err(|rule| format!("{rule}: instruction {}, `{}`", value.0, body.display(value)))?;
    }
    if walk.open.is_empty() { Ok(()) } else { Err("a region is never closed".into()) }
}

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

struct OpenRegion {
    begin: Value,
    /// The marker that must come next at this depth.
    closer: Value,
    defined_len: usize,
    is_left_by_its_end: bool,
    is_broken_through: bool,
}

struct Walk<'a> {
    body: &'a Body,
    open: Vec<OpenRegion>,
    visible: Vec<bool>,
    defined: Vec<Value>,
    reachable: bool,
}

impl Walk<'_> {
    fn check_args(&self, value: Value) -> Check {
        self.body.args(value).iter().try_for_each(|&arg| {
            let is_visible = arg < self.body.end() && (self.visible[arg.index()] || self.body.constant(arg).is_some());
            require(is_visible, "an argument is out of scope")?;
            require(self.body[arg].ty != Type::Void, "an argument has no value")
        })
    }

    fn step(&mut self, value: Value) -> Check {
        let body = self.body;
        let op = body[value].op;
        require(self.reachable || matches!(op, Op::Else { .. } | Op::End { .. }), "unreachable code")?;
        match op {
            Op::If { otherwise: closer } | Op::Block { end: closer } | Op::Loop { end: closer } => {
                require(value < closer && closer < body.end(), "the region has no end")?;
                let defined_len = self.defined.len();
                let (is_left_by_its_end, is_broken_through) = (false, false);
                self.open.push(OpenRegion { begin: value, closer, defined_len, is_left_by_its_end, is_broken_through });
            }
            Op::Else { end, reached } => {
                let region = self.close_arm(value, reached)?;
                require(body[region.begin].op == Op::If { otherwise: value }, "an else has no if")?;
                require(value < end && end < body.end(), "the region has no end")?;
                self.open.push(OpenRegion { closer: end, ..region });
                self.reachable = true;
            }
            Op::End { begin, reached } => {
                let region = self.close_arm(value, reached)?;
                require(region.begin == begin, "an end names the wrong region")?;
                self.reachable = region.is_left_by_its_end || !region.is_broken_through;
                require(region.is_left_by_its_end || body.phis(value).next().is_none(), "a phi has no edge")?;
            }
            Op::Break { target } => self.leave(target)?,
            Op::Phi { after } => {
                let follows = after.next() == value || value > after && body[Value(value.0 - 1)].op == op;
                require(
                    follows && matches!(body[after].op, Op::Loop { .. } | Op::End { .. }),
                    "a phi is out of place",
                )?;
                require(body[value].ty != Type::Tuple, "a tuple goes through a phi")?;
            }
            Op::Output { .. } if !self.open.is_empty() => {
                let mut later = (value.0..body.end().0).map(|at| body[Value(at)].op);
                let next = later.find(|op| matches!(op, Op::EmitVertex { .. }) || op.effect() == Effect::Control);
                require(matches!(next, Some(Op::EmitVertex { .. })), "an output lies inside a region")?;
            }
            _ => {}
        }
        if let Some(marker) = body.edge_destination(value) {
            let types = body.args(value).iter().map(|&arg| body[arg].ty);
            require(types.eq(body.phis(marker).map(|phi| body[phi].ty)), "an edge does not match its phis")?;
        }
        self.visible[value.index()] = true;
        self.defined.push(value);
        Ok(())
    }

    fn close_arm(&mut self, marker: Value, reached: bool) -> Result<OpenRegion, &'static str> {
        let mut region = self.open.pop().filter(|region| region.closer == marker).ok_or("a marker is out of place")?;
        require(reached == self.reachable, "`reached` is wrong")?;
        region.is_left_by_its_end |= reached && !matches!(self.body[region.begin].op, Op::Loop { .. });
        for value in self.defined.drain(region.defined_len..) {
            self.visible[value.index()] = false;
        }
        Ok(region)
    }

    fn leave(&mut self, target: Value) -> Check {
        let index =
            self.open.iter().rposition(|region| region.begin == target).ok_or("a break's target is not open")?;
        require(!matches!(self.body[target].op, Op::If { .. }), "a break aims at an if")?;
        self.open[index].is_left_by_its_end = true;
        self.open[index + 1..].iter_mut().for_each(|region| region.is_broken_through = true);
        self.reachable = false;
        Ok(())
    }
}

fn check_types(shader: &Shader, value: Value) -> Check {
    use Type::*;
    let body = &shader.body;
    let ty = body[value].ty;
    let args: Vec<Type> = body.args(value).iter().map(|&arg| body[arg].ty).collect();
    let base_of = |space: Space| match space {
        Space::Buffer | Space::Vertex => Tuple,
        Space::Global => B64,
        _ => B32,
    };
    let is_right = match body[value].op {
        Op::Const(bits) => ty.bits() != 0 && bits <= ty.mask(),
        Op::Alu(alu) => alu_types_agree(alu, &args, ty),
        Op::Extract(_) | Op::BufferSize => args == [Tuple] && ty == B32,
        Op::If { .. } | Op::Discard | Op::Demote => args == [Bool],
        Op::Interpolate { .. } => args == [B32, B32],
        Op::Output { .. } => args == [B32],
        Op::StageInput { .. } | Op::LoadOutput { .. } => args == [B32] && ty == B32,
        Op::StoreOutput { .. } => args == [B32, B32],
        Op::Descriptor { binding, .. } => args == [B32] && ty == Tuple && usize::from(binding) < shader.bindings.len(),
        Op::Load(access) => args == [base_of(access.space), B32] && ty == if access.bytes > 4 { Tuple } else { B32 },
        Op::Store(access) => args == [base_of(access.space), B32, B32],
        Op::Atomic(_, access) => {
            matches!(args[..], [base, B32, data, ..] if base == base_of(access.space) && data == ty)
        }
        Op::Image(image) => args.len() == image.slots.count_ones() as usize,
        Op::Derivative { .. } | Op::Subgroup(Subgroup::Scan(..)) => args == [ty],
        Op::Subgroup(Subgroup::Ballot) => args == [Bool] && ty == B64,
        _ => true,
    };
    require(is_right, "the types are wrong")
}

pub(crate) fn alu_types_agree(alu: Alu, args: &[Type], ty: Type) -> bool {
    use Alu::*;
    use Type::*;
    let is_float = |ty: Type| matches!(ty, B16 | B32 | B64);
    let is_integer = |ty: Type| matches!(ty, B32 | B64);
    if args.len() != alu.arity() {
        return false;
    }
    let first = args[alu.first_operand()];
    let args_agree = args.iter().enumerate().all(|(position, &arg)| arg == alu.fixed_type(position).unwrap_or(first));
    let width_suits = match alu {
        Select => first != Tuple,
        And | Or | Xor | Not => first == Bool || is_integer(first),
        FMulZero | UMul24 | IMul24 | UMulHigh | IMulHigh | UBitField | IBitField | BitSelect | Pack64 | BitsToHalf
        | CubeFace | CubeS | CubeT | CubeMajorAxis => first == B32,
        Low32 | High32 => first == B64,
        HalfToBits => first == B16,
        _ if alu.takes_floats() => is_float(first),
        _ => is_integer(first),
    };
    let result_suits = match alu {
        FToF | IToF | UToF => is_float(ty),
        FToI | FToU => is_integer(ty),
        _ => ty == alu.result_type(first),
    };
    args_agree && width_suits && result_suits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Builder;
    use crate::testing::{self, input, observe};

    fn error_of(build: impl FnOnce(&mut Builder)) -> String {
        validate(&testing::shader(&[], build)).expect_err("a rule is broken")
    }

    #[test]
    fn verification_on_request_gives_an_error_that_names_the_pass() {
        let mut shader = testing::shader(&[], |builder| {
            builder.begin_block();
            let inside = input(builder, Type::B32, 0);
            builder.end();
            observe(builder, inside);
        });
        let error = crate::optimise(&mut shader, &crate::Options { verifies: true, ..Default::default() }).unwrap_err();
        assert!(error.message.contains("not valid after translation: an argument is out of scope"), "{error:?}");
    }

    #[test]
    fn a_value_may_not_leave_its_region() {
        let error = error_of(|builder| {
            builder.begin_block();
            let inside = input(builder, Type::B32, 0);
            builder.end();
            observe(builder, inside);
        });
        assert!(error.starts_with("an argument is out of scope: instruction 3"), "{error}");
    }

    #[test]
    fn widths_may_not_be_mixed() {
        let error = error_of(|builder| {
            let args = [input(builder, Type::B32, 0), input(builder, Type::B64, 1)];
            let sum = builder.alu(Alu::IAdd, args);
            observe(builder, sum);
        });
        assert_eq!(error, "the types are wrong: instruction 2, `%2: B32 = IAdd %0, %1`");
    }
}
