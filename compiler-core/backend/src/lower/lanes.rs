//! Loops over the lanes of a wave, for what the hardware can do for only one value at a time.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, BuiltIn, Op, Pass, Rebuild, Scan, Shader, Subgroup, Type, Value, Variable};

use super::Lowering;
use super::built_ins::lane_index;
use crate::config::Config;

/// Leaves only the scans that selection knows. Runs before the optimiser, which can then use the
/// subgroup size, and expands any 64-bit arithmetic made here.
pub fn lower_subgroups(shader: &mut Shader, config: &Config) {
    let is_affected = |op| matches!(op, Op::Subgroup(Subgroup::Scan(..)) | Op::BuiltIn(BuiltIn::SubgroupSize));
    if shader.body.values().any(|value| is_affected(shader.body[value].op)) {
        let mut rebuild = Rebuild::new(&shader.body);
        rebuild.run(&mut Subgroups { config });
        shader.body = rebuild.builder.finish();
    }
}

impl Lowering<'_> {
    /// Comes after the optimiser, which may have made the source lane plain.
    pub(super) fn shuffle(&self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let (body, args, config) = (rebuild.old, rebuild.args(old), self.config);
        let (lane, builder) = (body.args(old)[1], &mut rebuild.builder);
        let own_lane_flipped =
            body.matches(lane, Alu::Xor).filter(|&[own, _]| body[own].op == Op::BuiltIn(BuiltIn::SubgroupInvocation));
        if let Some(bits @ ..32) = own_lane_flipped.and_then(|[_, bits]| body.constant(bits)) {
            Some(builder.emit(Op::Subgroup(Subgroup::ShuffleXor(bits as u8)), Type::B32, &args[..1]))
        } else if self.divergence.as_ref().is_some_and(|divergence| !divergence.is_divergent(lane)) {
            Some(read_lane(builder, args[0], args[1]))
        } else if config.abilities.permute_lanes == 0 {
            let read = &mut |builder: &mut Builder, lane| read_lane(builder, args[0], lane);
            Some(for_each_distinct(builder, args[1], (Type::B32, 0), true, read))
        } else {
            None
        }
    }
}

/// The value that an associative operation leaves others unchanged by.
pub fn identity(alu: Alu, ty: Type) -> u64 {
    let (bits, mantissa_bits) = match ty {
        Type::B16 => (16, 10),
        Type::B64 => (64, 52),
        _ => (32, 23),
    };
    let (ones, sign) = (u64::MAX >> (64 - bits), 1 << (bits - 1));
    let infinity = (ones >> 1) >> mantissa_bits << mantissa_bits;
    match alu {
        Alu::IMul => 1,
        Alu::And | Alu::UMin => ones,
        Alu::IMin => ones >> 1,
        Alu::IMax | Alu::FAdd => sign,
        Alu::FMul => infinity >> 1 & infinity,
        Alu::FMin => infinity,
        Alu::FMax => infinity | sign,
        _ => 0,
    }
}

struct Subgroups<'a> {
    config: &'a Config,
}

impl Pass for Subgroups<'_> {
    fn rewrite(&mut self, rebuild: &mut Rebuild, old: Value) -> Option<Value> {
        let (config, args) = (self.config, rebuild.args(old));
        let builder = &mut rebuild.builder;
        match rebuild.old[old].op {
            Op::BuiltIn(BuiltIn::SubgroupSize) => Some(builder.u32(config.wave_size)),
            Op::Subgroup(Subgroup::Scan(alu, scan)) => Some(self.scan(builder, alu, scan, args[0])),
            _ => None,
        }
    }
}

impl Subgroups<'_> {
    fn scan(&self, builder: &mut Builder, alu: Alu, scan: Scan, value: Value) -> Value {
        let ty = builder.ty(value);
        match (ty, alu, scan) {
            (Type::Bool, ..) => {
                let (ones, zero) = (builder.u32(u32::MAX), builder.u32(0));
                let word = builder.alu(Alu::Select, [value, ones, zero]);
                let result = self.scan(builder, alu, scan, word);
                builder.alu(Alu::IEq, [result, ones])
            }
            (Type::B32, Alu::IAdd | Alu::Xor, Scan::Exclusive) => {
                let inclusive = self.scan(builder, alu, Scan::Inclusive, value);
                builder.alu(if alu == Alu::IAdd { Alu::ISub } else { Alu::Xor }, [inclusive, value])
            }
            (Type::B64, ..) => scan_lane_by_lane(builder, alu, scan, value),
            (Type::B16, ..) | (.., Scan::Exclusive) if !self.config.abilities.dpp => {
                scan_lane_by_lane(builder, alu, scan, value)
            }
            _ => builder.emit(Op::Subgroup(Subgroup::Scan(alu, scan)), ty, &[value]),
        }
    }
}

fn scan_lane_by_lane(builder: &mut Builder, alu: Alu, scan: Scan, value: Value) -> Value {
    let (ty, own_lane) = (builder.ty(value), lane_index(builder));
    let (total, start) = (builder.variable(ty), builder.constant(ty, identity(alu, ty)));
    builder.set(total, start);
    while_lanes_remain(builder, &mut |builder, lane| {
        let counts = match scan {
            Scan::Reduce => builder.bool(true),
            Scan::Exclusive => builder.alu(Alu::ULt, [lane, own_lane]),
            Scan::Inclusive => {
                let is_above = builder.alu(Alu::ULt, [own_lane, lane]);
                builder.alu(Alu::Not, [is_above])
            }
            Scan::Clustered(size) => {
                let difference = builder.alu(Alu::Xor, [lane, own_lane]);
                builder.alu_with(Alu::ULt, difference, size.into())
            }
        };
        let (old, term) = (builder.get(total), read_lane(builder, value, lane));
        let new = builder.alu(alu, [old, term]);
        let new = builder.alu(Alu::Select, [counts, new, old]);
        builder.set(total, new);
        builder.alu(Alu::IEq, [lane, own_lane])
    });
    take(builder, total)
}

/// Gives each lane what `build` makes of a uniform copy of its `index`: a value of type `ty`, or a tuple with the
/// components in the mask. With `keep_all_lanes`, `build` runs in every lane each time, as derivatives need.
pub(super) fn for_each_distinct(
    builder: &mut Builder,
    index: Value,
    (ty, components): (Type, u8),
    keep_all_lanes: bool,
    build: &mut dyn FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let results: SmallVec<[Variable; 5]> = match ty {
        Type::Void => SmallVec::new(),
        Type::Tuple => (0..u8::BITS - components.leading_zeros()).map(|_| builder.variable(Type::B32)).collect(),
        _ => smallvec::smallvec![builder.variable(ty)],
    };
    let mut assign = |builder: &mut Builder, uniform: Value, only_where: Option<Value>| {
        let result = build(builder, uniform);
        for (&variable, component) in
            results.iter().zip(0..).filter(|(_, at)| ty != Type::Tuple || components >> at & 1 != 0)
        {
            let mut new = if ty == Type::Tuple { builder.extract(result, component) } else { result };
            if let Some(matches) = only_where {
                let old = builder.get(variable);
                new = builder.alu(Alu::Select, [matches, new, old]);
            }
            builder.set(variable, new);
        }
    };
    if keep_all_lanes {
        while_lanes_remain(builder, &mut |builder, lane| {
            let uniform = read_lane(builder, index, lane);
            let matches = builder.alu(Alu::IEq, [index, uniform]);
            assign(builder, uniform, Some(matches));
            matches
        });
    } else {
        let each = builder.begin_loop();
        let uniform = builder.emit(Op::Subgroup(Subgroup::ReadFirst), Type::B32, &[index]);
        let matches = builder.alu(Alu::IEq, [index, uniform]);
        builder.begin_if(matches);
        assign(builder, uniform, None);
        builder.break_to(each);
        builder.end();
        builder.end();
    }
    let values: SmallVec<[Value; 5]> = results.iter().map(|&variable| take(builder, variable)).collect();
    if ty == Type::Tuple { builder.emit(Op::Tuple, ty, &values) } else { values.first().copied().unwrap_or(index) }
}

/// A uniform loop. `round` gets the lowest active lane that is not done, and says which lanes are done now.
fn while_lanes_remain(builder: &mut Builder, round: &mut dyn FnMut(&mut Builder, Value) -> Value) {
    let ballot =
        |builder: &mut Builder, condition| builder.emit(Op::Subgroup(Subgroup::Ballot), Type::B64, &[condition]);
    let (remaining, everyone) = (builder.variable(Type::B64), builder.bool(true));
    let active = ballot(builder, everyone);
    builder.set(remaining, active);
    let each = builder.begin_loop();
    let lanes = builder.get(remaining);
    let [low, high] = [Alu::Low32, Alu::High32].map(|half| {
        let half = builder.alu(half, [lanes]);
        builder.alu(Alu::FindLowestOne, [half])
    });
    let high = builder.alu_with(Alu::Or, high, 32);
    let lowest = builder.alu(Alu::UMin, [low, high]);
    let done = round(builder, lowest);
    let done = ballot(builder, done);
    let others = builder.alu(Alu::Not, [done]);
    let lanes = builder.alu(Alu::And, [lanes, others]);
    builder.set(remaining, lanes);
    let none = builder.constant(Type::B64, 0);
    let is_finished = builder.alu(Alu::IEq, [lanes, none]);
    builder.break_if(is_finished, each);
    builder.end();
    builder.retire(remaining);
}

fn read_lane(builder: &mut Builder, value: Value, lane: Value) -> Value {
    let read = |builder: &mut Builder, part: Alu| {
        let word = builder.alu(part, [value]);
        read_lane(builder, word, lane)
    };
    match builder.ty(value) {
        Type::B16 => {
            let bits = read(builder, Alu::HalfToBits);
            builder.alu(Alu::BitsToHalf, [bits])
        }
        Type::B64 => {
            let halves = [read(builder, Alu::Low32), read(builder, Alu::High32)];
            builder.alu(Alu::Pack64, halves)
        }
        _ => builder.emit(Op::Subgroup(Subgroup::ReadLane), Type::B32, &[value, lane]),
    }
}

fn take(builder: &mut Builder, variable: Variable) -> Value {
    let value = builder.get(variable);
    builder.retire(variable);
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_identities_are_the_right_numbers() {
        for (alu, number) in
            [(Alu::FAdd, -0.0), (Alu::FMul, 1.0), (Alu::FMin, f64::INFINITY), (Alu::FMax, f64::NEG_INFINITY)]
        {
            assert_eq!(identity(alu, Type::B64), number.to_bits());
            assert_eq!(identity(alu, Type::B32), u64::from((number as f32).to_bits()));
        }
        assert_eq!(identity(Alu::FMul, Type::B16), 0x3c00);
    }
}
