//! What the waves of a group do together: find their places, share LDS, and count.

use wavescope_ir::{Access, AccessFlags, Alu, Barrier, Builder, Launch, Op, Space, Subgroup, Type, Value};
use wavescope_isa::launch::HardwareStage;

use crate::lower::built_ins::lane_index;
use crate::lower::registers::{System, field};
use crate::lower::{Lowering, launch};
use crate::pipeline::NGG_SUMS_OFFSET;

/// The lanes of a merged stage that run one of its two shaders. With NGG and no geometry shader, the second are those
/// that have a primitive.
#[derive(Clone, Copy)]
pub(super) enum Half {
    First,
    Second,
}

/// Memory that passes between stages, and an offset into it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// A buffer's descriptor, or none for LDS.
    pub ring: Option<Value>,
    pub offset: Value,
}

impl Place {
    pub fn lds(offset: Value) -> Self {
        Place { ring: None, offset }
    }

    fn access(self, builder: &mut Builder, offset: u32, flags: AccessFlags) -> (Access, Value) {
        match self.ring {
            Some(ring) => {
                (Access { space: Space::Buffer, bytes: 4, flags: flags | AccessFlags::COHERENT, offset }, ring)
            }
            None => (Access { space: Space::Shared, bytes: 4, flags, offset }, builder.u32(0)),
        }
    }

    pub fn store(self, builder: &mut Builder, offset: u32, value: Value) {
        self.store_with(builder, offset, value, AccessFlags::empty());
    }

    pub fn store_for_tessellator(self, builder: &mut Builder, offset: u32, value: Value) {
        self.store_with(builder, offset, value, AccessFlags::FIXED_FUNCTION);
    }

    fn store_with(self, builder: &mut Builder, offset: u32, value: Value, flags: AccessFlags) {
        let (access, base) = self.access(builder, offset, flags);
        builder.emit(Op::Store(access), Type::Void, &[base, self.offset, value]);
    }

    pub fn load(self, builder: &mut Builder, offset: u32) -> Value {
        self.load_with(builder, offset, AccessFlags::empty())
    }

    /// Loads what an earlier stage has left, which nothing changes any more.
    pub fn load_input(self, builder: &mut Builder, offset: u32) -> Value {
        self.load_with(builder, offset, AccessFlags::READ_ONLY)
    }

    fn load_with(self, builder: &mut Builder, offset: u32, flags: AccessFlags) -> Value {
        let (access, base) = self.access(builder, offset, flags);
        builder.emit(Op::Load(access), Type::B32, &[base, self.offset])
    }
}

/// A small index times a small constant.
pub(super) fn scaled(builder: &mut Builder, index: Value, factor: u32) -> Value {
    let is_simple = factor == 0 || factor.is_power_of_two() || builder.body().constant(index).is_some();
    builder.alu_with(if is_simple { Alu::IMul } else { Alu::UMul24 }, index, factor)
}

pub(super) fn scaled_onto(builder: &mut Builder, base: Value, index: Value, factor: u32) -> Value {
    let product = scaled(builder, index, factor);
    builder.alu(Alu::IAdd, [base, product])
}

/// Builds code that runs where `condition` holds, with no branch if that is known.
pub(super) fn when(builder: &mut Builder, condition: Value, build: impl FnOnce(&mut Builder)) {
    match builder.body().constant(condition) {
        Some(0) => {}
        Some(_) => build(builder),
        None => {
            builder.begin_if(condition);
            build(builder);
            builder.end();
        }
    }
}

/// What `build` gives where `condition` holds, and 0 elsewhere.
pub(super) fn value_when(builder: &mut Builder, condition: Value, build: impl FnOnce(&mut Builder) -> Value) -> Value {
    let variable = builder.variable(Type::B32);
    when(builder, condition, |builder| {
        let value = build(builder);
        builder.set(variable, value);
    });
    let value = builder.get(variable);
    builder.retire(variable);
    value
}

/// Of the active lanes in which `flag` holds: how many lie below this one, and how many there are.
pub(super) fn count_in_wave(builder: &mut Builder, flag: Value) -> (Value, Value) {
    let lanes = builder.emit(Op::Subgroup(Subgroup::Ballot), Type::B64, &[flag]);
    let counts = [Alu::Low32, Alu::High32].map(|half| {
        let half = builder.alu(half, [lanes]);
        builder.alu(Alu::BitCount, [half])
    });
    (builder.emit(Op::Subgroup(Subgroup::CountBelow), Type::B32, &[lanes]), builder.alu(Alu::IAdd, counts))
}

impl Lowering<'_> {
    /// In a stage that is not merged, every lane is of the half that is asked for.
    pub(super) fn in_half(&mut self, builder: &mut Builder, half: Half, build: impl FnOnce(&mut Self, &mut Builder)) {
        if !self.launched.is_merged {
            return build(self, builder);
        }
        let wave_info = self.system(builder, System::WaveInfo);
        let count = builder.alu_with(Alu::Shl, wave_info, 16 - 8 * half as u32);
        let lanes = launch(builder, Launch::LanesBelow, Type::Bool, &[count]);
        builder.begin_if(lanes);
        build(self, builder);
        builder.end();
    }

    /// Afterwards each lane sees what every other has stored in LDS.
    pub(super) fn wait_for_group(&self, builder: &mut Builder) {
        self.barrier(builder, Barrier::EXECUTION | Barrier::SHARED);
    }

    pub(super) fn wave_index(&self, builder: &mut Builder) -> Value {
        match self.launched.stage {
            _ if self.launched.has_own_group && self.config.workgroup_threads <= self.config.wave_size => {
                builder.u32(0)
            }
            HardwareStage::Hs => self.system_field(builder, field::CONTROL_WAVE_IN_GROUP),
            _ => self.system_field(builder, field::WAVE_IN_GROUP),
        }
    }

    /// The lane's index in its group.
    pub(super) fn thread_index(&self, builder: &mut Builder) -> Value {
        let (wave, lane) = (self.wave_index(builder), lane_index(builder));
        scaled_onto(builder, lane, wave, self.config.wave_size)
    }

    /// As [`count_in_wave`], over a primitive shader's whole group. Each `sum` has its own room in LDS.
    pub(super) fn count_in_group(&self, builder: &mut Builder, flag: Value, sum: u32) -> (Value, Value) {
        let (mut below, in_wave) = count_in_wave(builder, flag);
        let most_waves = self.config.workgroup_threads.div_ceil(self.config.wave_size);
        if most_waves == 1 {
            return (below, in_wave);
        }
        let (wave, lane, counts) = (self.wave_index(builder), lane_index(builder), NGG_SUMS_OFFSET + 32 * sum);
        Place::lds(scaled(builder, wave, 4)).store(builder, counts, in_wave);
        self.wait_for_group(builder);
        let waves = self.system_field(builder, field::WAVES_IN_GROUP);
        let has_wave = builder.alu(Alu::ULt, [lane, waves]);
        let by_lane =
            value_when(builder, has_wave, |builder| Place::lds(scaled(builder, lane, 4)).load(builder, counts));
        let (mut total, mut before) = (builder.u32(0), builder.u32(0));
        for other in 0..most_waves {
            let other = builder.u32(other);
            let is_own = builder.alu(Alu::IEq, [wave, other]);
            before = builder.alu(Alu::Select, [is_own, total, before]);
            let count = builder.emit(Op::Subgroup(Subgroup::ReadLane), Type::B32, &[by_lane, other]);
            total = builder.alu(Alu::IAdd, [total, count]);
        }
        below = builder.alu(Alu::IAdd, [below, before]);
        (below, total)
    }
}
