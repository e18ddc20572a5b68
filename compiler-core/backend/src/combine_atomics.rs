//! Lets one lane do the atomics of a whole wave when they share an address, as the driver does.
//!
//! The lanes' operands are combined first. Each lane then works out the value that it would have found had the lanes
//! gone in order.

use wavescope_ir::{
    Alu, Atomic, Body, Builder, BuiltIn, Divergence, Op, Pass, Rebuild, Scan, Shader, Subgroup, Type, Value,
};
use wavescope_source::Stage;

pub fn combine_atomics(shader: &mut Shader) {
    let body = &shader.body;
    let is_alone = shader.stage == Stage::Compute && shader.workgroup_size == [1; 3];
    if is_alone || !body.values().any(|value| operation(body, value).is_some()) {
        return;
    }
    let divergence = Divergence::analyse(body);
    let is_shared = shared_atomics(body, &divergence);
    if is_shared.contains(&true) {
        let runs_helpers = |value: Value| body[value].op.needs_whole_quads() || body[value].op == Op::IsHelper;
        let has_helpers =
            shader.subgroups_include_helpers || shader.stage == Stage::Fragment && body.values().any(runs_helpers);
        let mut rebuild = Rebuild::new(body);
        rebuild.run(&mut Combine { divergence, is_shared, uses: body.use_counts(), has_helpers });
        shader.body = rebuild.builder.finish();
    }
}

/// What combines the operands of a 32-bit integer atomic.
fn operation(body: &Body, value: Value) -> Option<Alu> {
    let Op::Atomic(atomic, _) = body[value].op else { return None };
    let alu = match atomic {
        Atomic::Add => Alu::IAdd,
        Atomic::IMin => Alu::IMin,
        Atomic::IMax => Alu::IMax,
        Atomic::UMin => Alu::UMin,
        Atomic::UMax => Alu::UMax,
        Atomic::And => Alu::And,
        Atomic::Or => Alu::Or,
        Atomic::Xor => Alu::Xor,
        _ => return None,
    };
    (body[value].ty == Type::B32).then_some(alu)
}

/// Which atomics have a uniform address, and are not plainly run by one lane already.
fn shared_atomics(body: &Body, divergence: &Divergence) -> Vec<bool> {
    let mut alone_until = Value(0);
    let is_shared = |value: Value| {
        let args = body.args(value);
        if let Op::If { otherwise } = body[value].op
            && picks_one_lane(body, divergence, args[0], 4)
        {
            alone_until = alone_until.max(otherwise);
        }
        operation(body, value).is_some()
            && value > alone_until
            && !args[..2].iter().any(|&arg| divergence.is_divergent(arg))
    };
    body.values().map(is_shared).collect()
}

/// Looks `depth` instructions back for a lane's id that is compared with a uniform value.
fn picks_one_lane(body: &Body, divergence: &Divergence, condition: Value, depth: u32) -> bool {
    match (body[condition].op, body.args(condition)) {
        (Op::Alu(Alu::And), parts) if depth > 0 => {
            parts.iter().any(|&part| picks_one_lane(body, divergence, part, depth - 1))
        }
        (Op::Alu(Alu::IEq), &[a, b]) => {
            [(a, b), (b, a)].iter().any(|&(id, other)| !divergence.is_divergent(other) && is_id(body, id, 4))
        }
        _ => false,
    }
}

fn is_id(body: &Body, value: Value, depth: u32) -> bool {
    match body[value].op {
        Op::BuiltIn(BuiltIn::LocalInvocationId(_) | BuiltIn::SubgroupInvocation) => true,
        Op::Alu(Alu::IAdd) if depth > 0 => body.args(value).iter().any(|&term| is_id(body, term, depth - 1)),
        _ => false,
    }
}

struct Combine {
    divergence: Divergence,
    is_shared: Vec<bool>,
    uses: Vec<u32>,
    has_helpers: bool,
}

impl Pass for Combine {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let alu = operation(rebuild.old, old).filter(|_| self.is_shared[old.index()])?;
        let (op, args) = (rebuild.old[old].op, rebuild.args(old));
        let is_uniform = !self.divergence.is_divergent(rebuild.old.args(old)[2]);
        let builder = &mut rebuild.builder;
        let result = builder.variable(Type::B32);
        if self.has_helpers {
            let is_helper = builder.emit(Op::IsHelper, Type::Bool, &[]);
            let is_real = builder.alu(Alu::Not, [is_helper]);
            builder.begin_if(is_real);
        }
        let everyone = builder.bool(true);
        let lanes = builder.emit(Op::Subgroup(Subgroup::Ballot), Type::B64, &[everyone]);
        let rank = across(builder, Subgroup::CountBelow, &[lanes]);
        let (total, before) = match alu {
            _ if is_uniform && alu != Alu::Xor => repeated(builder, alu, lanes, rank, args[2]),
            _ if self.uses[old.index()] == 0 => (across(builder, Subgroup::Scan(alu, Scan::Reduce), &args[2..]), rank),
            _ => scan(builder, alu, lanes, args[2]),
        };
        let is_first = builder.alu_with(Alu::IEq, rank, 0);
        builder.begin_if(is_first);
        let found = builder.emit(op, Type::B32, &[args[0], args[1], total]);
        builder.set(result, found);
        builder.end();
        let found = builder.get(result);
        let found = across(builder, Subgroup::ReadFirst, &[found]);
        let own = builder.alu(alu, [found, before]);
        builder.set(result, own);
        if self.has_helpers {
            builder.end();
        }
        let own = builder.get(result);
        builder.retire(result);
        Some(own)
    }
}

fn across(builder: &mut Builder, operation: Subgroup, args: &[Value]) -> Value {
    builder.emit(Op::Subgroup(operation), Type::B32, args)
}

/// The operands of all `lanes` combined, and those of the lanes below each.
fn scan(builder: &mut Builder, alu: Alu, lanes: Value, operand: Value) -> (Value, Value) {
    let before = across(builder, Subgroup::Scan(alu, Scan::Exclusive), &[operand]);
    let (so_far, above) = (builder.alu(alu, [before, operand]), builder.alu(Alu::LeadingZeros, [lanes]));
    let last = builder.alu_with(Alu::Xor, above, 63);
    (across(builder, Subgroup::ReadLane, &[so_far, last]), before)
}

/// The same where all lanes have one operand. `rank` counts the lanes below each.
fn repeated(builder: &mut Builder, alu: Alu, lanes: Value, rank: Value, operand: Value) -> (Value, Value) {
    if alu == Alu::IAdd {
        let count = builder.alu(Alu::BitCount, [lanes]);
        return (builder.alu(Alu::IMul, [count, operand]), builder.alu(Alu::IMul, [rank, operand]));
    }
    let is_first = builder.alu_with(Alu::IEq, rank, 0);
    let neutral = builder.constant(Type::B32, crate::lower::identity(alu, Type::B32));
    (operand, builder.alu(Alu::Select, [is_first, neutral, operand]))
}
