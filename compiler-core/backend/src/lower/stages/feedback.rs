//! Transform feedback. A VS stage is told where its vertices go; a primitive shader must claim the room itself.

use smallvec::SmallVec;
use wavescope_ir::{Access, AccessFlags, Alu, Atomic, Barrier, Builder, Launch, Op, Space, Type, Value};
use wavescope_isa::Opcode;
use wavescope_isa::launch::{UserData, stream_out_control};

use super::group::{Place, count_in_wave, scaled, scaled_onto, when};
use crate::lower::built_ins::lane_index;
use crate::lower::registers::{System, field};
use crate::lower::resources::load_constant;
use crate::lower::{Lowering, launch};

/// One stream's primitives in a primitive shader's group, a lane each.
pub(super) struct Primitives {
    pub is_live: Value,
    /// Among those that are live.
    pub index: Value,
    pub total: Value,
    pub vertices: SmallVec<[Place; 3]>,
}

/// A number of dwords for each of some buffers.
type Dwords = SmallVec<[(u8, Value); 4]>;

/// Where gfx12 keeps the id of the group whose turn it is. The buffer's counter follows.
fn turn_offset(buffer: u8) -> u32 {
    stream_out_control::COUNTERS + 8 * u32::from(buffer)
}

/// Gives the value of the capture with this index in the vertex at a place, unless the shader never writes it.
type Fetch<'a> = &'a dyn Fn(&mut Builder, Place, usize) -> Option<Value>;

impl Lowering<'_> {
    /// The index and the stride of each buffer that a stream writes.
    pub(super) fn buffers_of(&self, stream: u8) -> impl Iterator<Item = (u8, u32)> + Clone + use<> {
        let buffers = (0..).zip(self.plan.pipeline.feedback);
        buffers.filter_map(move |(index, buffer)| Some((index, buffer.filter(|it| it.stream == stream)?.stride)))
    }

    fn feedback_buffer(&self, builder: &mut Builder, buffer: u8) -> Value {
        let (table, zero) = (self.table(builder, UserData::StreamOutTable), builder.u32(0));
        load_constant(builder, table, zero, 16 * u32::from(buffer), 16)
    }

    /// Stores a buffer's share of a vertex, `skip` bytes after `start`. All is fetched first, so that the stores merge.
    fn store_vertex(
        &self,
        builder: &mut Builder,
        (buffer, start, skip): (u8, Value, u32),
        fetch: impl Fn(&mut Builder, usize) -> Option<Value>,
    ) {
        let captures = self.plan.captures.iter().enumerate().filter(|(_, capture)| capture.buffer == buffer);
        let values: Vec<_> =
            captures.filter_map(|(index, it)| Some((skip + it.offset, fetch(builder, index)?))).collect();
        let descriptor = self.feedback_buffer(builder, buffer);
        for (offset, value) in values {
            let access = Access { space: Space::Buffer, bytes: 4, flags: AccessFlags::empty(), offset };
            builder.emit(Op::Store(access), Type::Void, &[descriptor, start, value]);
        }
    }

    /// In a VS stage, captures the outputs as a vertex of this stream.
    pub(super) fn stream_out(&self, builder: &mut Builder, stream: u8) {
        if self.buffers_of(stream).next().is_none() {
            return;
        }
        let (lane, fitting) = (lane_index(builder), self.system_field(builder, field::FITTING_VERTICES));
        let fits = builder.alu(Alu::ULt, [lane, fitting]);
        when(builder, fits, |builder| {
            let first = self.system(builder, System::FeedbackIndex);
            for (buffer, stride) in self.buffers_of(stream) {
                let dwords = self.system(builder, System::FeedbackOffset(buffer));
                let (base, skipped) = (scaled(builder, dwords, 4), builder.alu_with(Alu::IMul, first, stride));
                let wave = builder.alu(Alu::IAdd, [base, skipped]);
                let start = scaled_onto(builder, wave, lane, stride);
                self.store_vertex(builder, (buffer, start, 0), |_, index| {
                    let capture = self.plan.captures[index];
                    self.output((capture.output, capture.component))
                });
            }
        });
    }

    /// In a primitive shader, captures the primitives of all streams. Their vertices are in LDS.
    pub(super) fn capture_primitives(&self, builder: &mut Builder, streams: &[Option<Primitives>; 4], fetch: Fetch) {
        let streams = (0..).zip(streams).filter_map(|(stream, primitives)| Some((stream, primitives.as_ref()?)));
        let (thread, header) = (self.thread_index(builder), Place::lds(builder.u32(0)));
        let is_first = builder.alu_with(Alu::IEq, thread, 0);
        when(builder, is_first, |builder| {
            let mut claims = Dwords::new();
            for (stream, primitives) in streams.clone() {
                claims.extend(self.dwords_of(builder, stream, primitives.total));
            }
            self.claim(builder, &mut claims);
            for (buffer, counted) in claims {
                let start = self.byte_offset(builder, buffer, counted);
                header.store(builder, 4 * u32::from(buffer), start);
            }
        });
        self.wait_for_group(builder);
        for (stream, primitives) in streams {
            when(builder, primitives.is_live, |builder| self.capture_primitive(builder, stream, primitives, fetch));
        }
    }

    /// What this many primitives take in each of a stream's buffers.
    fn dwords_of(&self, builder: &mut Builder, stream: u8, primitives: Value) -> Dwords {
        let corners = self.plan.pipeline.primitive_vertices;
        let dwords = |(buffer, stride)| (buffer, builder.alu_with(Alu::IMul, primitives, stride / 4 * corners));
        self.buffers_of(stream).map(dwords).collect()
    }

    /// The place in a buffer for a value of its counter. The driver changes the start without flushing any cache.
    fn byte_offset(&self, builder: &mut Builder, buffer: u8, counted: Value) -> Value {
        let (access, address) = self.in_control(builder, stream_out_control::STARTS + 4 * u32::from(buffer));
        let start = builder.emit(Op::Load(access), Type::B32, &address);
        let dwords = builder.alu(Alu::IAdd, [start, counted]);
        scaled(builder, dwords, 4)
    }

    fn in_control(&self, builder: &mut Builder, offset: u32) -> (Access, [Value; 2]) {
        let access = Access { space: Space::Global, bytes: 4, flags: AccessFlags::COHERENT, offset };
        (access, [self.table(builder, UserData::StreamOutControl), builder.u32(0)])
    }

    fn capture_primitive(&self, builder: &mut Builder, stream: u8, primitives: &Primitives, fetch: Fetch) {
        let (header, corners) = (Place::lds(builder.u32(0)), self.plan.pipeline.primitive_vertices);
        let (mut overflows, mut starts) = (builder.bool(false), SmallVec::<[Value; 4]>::new());
        for (buffer, stride) in self.buffers_of(stream) {
            let group = header.load(builder, 4 * u32::from(buffer));
            let start = scaled_onto(builder, group, primitives.index, stride * corners);
            let (end, descriptor) =
                (builder.alu_with(Alu::IAdd, start, stride * corners), self.feedback_buffer(builder, buffer));
            let size = builder.extract(descriptor, 2);
            let is_outside = builder.alu(Alu::ULt, [size, end]);
            overflows = builder.alu(Alu::Or, [overflows, is_outside]);
            starts.push(start);
        }
        builder.begin_if(overflows);
        self.give_back(builder, stream);
        builder.begin_else();
        for (corner, &vertex) in (0..).zip(&primitives.vertices) {
            for ((buffer, stride), &start) in self.buffers_of(stream).zip(&starts) {
                self.store_vertex(builder, (buffer, start, corner * stride), |builder, index| {
                    fetch(builder, vertex, index)
                });
            }
        }
        builder.end();
    }

    /// Waits for the groups before this one, and exchanges each number of dwords for what its counter held.
    fn claim(&self, builder: &mut Builder, claims: &mut [(u8, Value)]) {
        let id = self.system_field(builder, field::ORDERED_ID);
        if !self.config.has(Opcode::ds_ordered_count) {
            return claims
                .iter_mut()
                .for_each(|(buffer, dwords)| *dwords = self.add_in_order(builder, id, *buffer, *dwords));
        }
        launch(builder, Launch::TakeTurn { ends: false }, Type::Void, &[id]);
        builder.emit(Op::Barrier(Barrier::SHARED), Type::Void, &[]);
        for (buffer, dwords) in claims {
            *dwords =
                launch(builder, Launch::CountFeedback { buffer: *buffer, subtracts: false }, Type::B32, &[*dwords]);
        }
        builder.emit(Op::Barrier(Barrier::SHARED), Type::Void, &[]);
        launch(builder, Launch::TakeTurn { ends: true }, Type::Void, &[id]);
    }

    /// The addition takes effect only when it is this group's turn, so it is tried until it does.
    fn add_in_order(&self, builder: &mut Builder, id: Value, buffer: u8, dwords: Value) -> Value {
        let (counters, request) =
            (self.table(builder, UserData::StreamOutControl), builder.alu(Alu::Pack64, [id, dwords]));
        let (offset, start) = (builder.u32(turn_offset(buffer)), builder.variable(Type::B32));
        let retry = builder.begin_loop();
        let old = launch(builder, Launch::AddInOrder, Type::B64, &[counters, offset, request]);
        let [turn, written] = [Alu::Low32, Alu::High32].map(|half| builder.alu(half, [old]));
        builder.set(start, written);
        let is_own_turn = builder.alu(Alu::IEq, [turn, id]);
        builder.break_if(is_own_turn, retry);
        builder.end();
        let written = builder.get(start);
        builder.retire(start);
        written
    }

    /// Takes the active lanes' primitives off the counters, which later draws and queries read.
    fn give_back(&self, builder: &mut Builder, stream: u8) {
        let all = builder.bool(true);
        let (below, count) = count_in_wave(builder, all);
        let is_first = builder.alu_with(Alu::IEq, below, 0);
        when(builder, is_first, |builder| {
            for (buffer, dwords) in self.dwords_of(builder, stream, count) {
                if self.config.has(Opcode::ds_ordered_count) {
                    launch(builder, Launch::CountFeedback { buffer, subtracts: true }, Type::B32, &[dwords]);
                } else {
                    let (access, [control, zero]) = self.in_control(builder, turn_offset(buffer) + 4);
                    builder.emit(Op::Atomic(Atomic::Sub, access), Type::B32, &[control, zero, dwords]);
                }
            }
        });
    }
}
