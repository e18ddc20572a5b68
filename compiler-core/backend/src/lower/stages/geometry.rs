//! A geometry shader's inputs and its count of vertices; and, without NGG, its messages, its ring and the copy shader.

use wavescope_ir::{Alu, Barrier, Builder, Launch, Op, Origin, Type, Value, Variable};
use wavescope_isa::Features;
use wavescope_isa::launch::global_table;
use wavescope_source::Topology;

use super::group::{Half, Place, scaled, scaled_onto, when};
use crate::lower::built_ins::lane_index;
use crate::lower::registers::{System, field};
use crate::lower::resources::with_stride;
use crate::lower::{Lowering, launch, vgpr};
use crate::pipeline::{Part, RingPlan, Slot, Slots};

const MSG_CUT: u16 = 0x12;
const MSG_EMIT: u16 = 0x22;
const MSG_DONE: u16 = 0x03;
/// Off-chip, a dword of the ES-GS ring is interleaved over this many lanes, and one of the GS-VS ring over so many.
const INPUT_RING_LANES: u32 = 64;
const OUTPUT_RING_LANES: u32 = 16;

/// What an invocation has emitted to one stream.
#[derive(Clone, Copy)]
pub struct Counters {
    pub vertices: Variable,
    pub in_strip: Variable,
}

impl<'a> Lowering<'a> {
    pub(super) fn rings(&self) -> &'a RingPlan {
        self.plan.rings.as_ref().expect("a pipeline with a geometry shader has rings")
    }

    fn inputs_are_in_lds(&self) -> bool {
        self.launched.is_merged || self.rings().state.is_on_chip
    }

    pub(super) fn store_geometry_inputs(&self, builder: &mut Builder) {
        let (rings, zero) = (self.rings(), builder.u32(0));
        let (start, vertex) = match self.launched.is_merged {
            true => (zero, self.thread_index(builder)),
            false => (self.system(builder, System::InputRingOffset), lane_index(builder)),
        };
        let place = Place::lds(scaled_onto(builder, start, vertex, 4 * rings.state.input_dwords));
        self.for_each_output(builder, |builder, slot, value| match rings.inputs.index(slot) {
            Some(dword) if self.inputs_are_in_lds() => place.store(builder, rings.inputs_start + 4 * dword, value),
            Some(dword) => {
                let ring = self.ring(builder, global_table::ES_RING_OUT);
                launch(builder, Launch::StoreSwizzled { offset: 4 * dword }, Type::Void, &[ring, zero, start, value]);
            }
            None => {}
        });
    }

    pub(in crate::lower) fn load_geometry_input(&self, builder: &mut Builder, slot: Slot, index: Value) -> Value {
        let rings = self.rings();
        let dword = rings.inputs.index(slot).expect("what a shader reads has a place");
        let mut vertex = self.ordered_input_vertex(builder, 0);
        for other in 1..rings.state.geometry.input.vertices() {
            let (is_meant, candidate) =
                (builder.alu_with(Alu::IEq, index, other), self.ordered_input_vertex(builder, other as u8));
            vertex = builder.alu(Alu::Select, [is_meant, candidate, vertex]);
        }
        let offset = scaled(builder, vertex, 4 * if self.launched.is_merged { rings.state.input_dwords } else { 1 });
        if self.inputs_are_in_lds() {
            return Place::lds(offset).load_input(builder, rings.inputs_start + 4 * dword);
        }
        let ring = Some(self.ring(builder, global_table::GS_RING_IN));
        Place { ring, offset }.load_input(builder, 4 * INPUT_RING_LANES * dword)
    }

    /// Before gfx10, every other triangle of a strip with adjacency comes rotated.
    fn ordered_input_vertex(&self, builder: &mut Builder, vertex: u8) -> Value {
        let given = self.input_vertex(builder, vertex);
        let is_strip = self.config.options.state.topology == Some(Topology::TriangleStripWithAdjacency);
        if !is_strip || self.plan.patches.is_some() || self.config.target.has(Features::NGG) {
            return given;
        }
        let id = self.primitive_id(builder);
        let odd = builder.alu_with(Alu::And, id, 1);
        let (is_even, rotated) = (builder.alu_with(Alu::IEq, odd, 0), self.input_vertex(builder, (vertex + 4) % 6));
        builder.alu(Alu::Select, [is_even, given, rotated])
    }

    pub(super) fn geometry_shader(&mut self, builder: &mut Builder, part: &Part) {
        let mut is_full = [false; 4];
        self.in_half(builder, Half::Second, |this, builder| {
            let counters =
                |_| Counters { vertices: builder.variable(Type::B32), in_strip: builder.variable(Type::B32) };
            this.counters = (0..4).map(counters).collect();
            this.copy_part(builder, part);
            if this.plan.pipeline.is_ngg {
                is_full = this.store_vertex_counts(builder);
            } else {
                let stores = if this.rings().state.is_on_chip { Barrier::SHARED } else { Barrier::MEMORY };
                builder.emit(Op::Barrier(stores), Type::Void, &[]);
                this.send(builder, MSG_DONE);
            }
            this.counters.drain(..).flat_map(|it| [it.vertices, it.in_strip]).for_each(|it| builder.retire(it));
        });
        if self.plan.pipeline.is_ngg {
            self.export_emitted(builder, is_full);
        }
    }

    /// Vertices past the declared number are dropped, since they would overwrite another invocation's.
    pub(in crate::lower) fn emit_vertex(&mut self, builder: &mut Builder, stream: usize) {
        let (rings, counters, origin) = (self.rings(), self.counters[stream], builder.origin);
        if rings.streams[stream].is_used {
            let [count, earlier] = [counters.vertices, counters.in_strip].map(|counter| builder.get(counter));
            let [next, in_strip] = [count, earlier].map(|count| builder.alu_with(Alu::IAdd, count, 1));
            let fits = builder.alu_with(Alu::ULt, count, rings.state.geometry.max_vertices);
            when(builder, fits, |builder| {
                if self.plan.pipeline.is_ngg {
                    return self.store_emitted(builder, stream, count, in_strip);
                }
                self.store_in_output_ring(builder, stream, count);
                builder.origin = origin;
                self.send(builder, MSG_EMIT | (stream as u16) << 8);
            });
            builder.set(counters.vertices, next);
            builder.set(counters.in_strip, in_strip);
        }
        self.outputs.clear();
    }

    pub(in crate::lower) fn end_primitive(&self, builder: &mut Builder, stream: usize) {
        let zero = builder.u32(0);
        builder.set(self.counters[stream].in_strip, zero);
        if !self.plan.pipeline.is_ngg && self.rings().streams[stream].is_used {
            self.send(builder, MSG_CUT | (stream as u16) << 8);
        }
    }

    fn send(&self, builder: &mut Builder, message: u16) {
        let wave = match self.launched.is_merged {
            true => self.system_field(builder, field::WAVE_ID),
            false => self.system(builder, System::WaveId),
        };
        launch(builder, Launch::Message(message), Type::Void, &[wave]);
    }

    fn store_in_output_ring(&self, builder: &mut Builder, stream: usize, vertex: Value) {
        let (rings, wave) = (self.rings(), self.system(builder, System::OutputRingOffset));
        let (state, slots) = (&rings.state, &rings.streams[stream].slots);
        if state.is_on_chip {
            let lane = lane_index(builder);
            let invocation = scaled_onto(builder, wave, lane, 4 * state.dwords_before(4));
            let place = Place::lds(scaled_onto(builder, invocation, vertex, 4 * slots.dwords()));
            return self.store_outputs(builder, slots, place, rings.outputs_start + 4 * state.dwords_before(stream));
        }
        let shared = self.ring(builder, global_table::GS_RING_OUT + 16 * stream as u32);
        let ring = with_stride(builder, shared, 4 * slots.dwords() * state.geometry.max_vertices);
        let start = builder.alu_with(Alu::IAdd, wave, 4 * self.config.wave_size * state.dwords_before(stream));
        let vertex = scaled(builder, vertex, 4);
        self.for_each_output(builder, |builder, slot, value| {
            if let Some(offset) = slots.index(slot).map(|dword| 4 * dword * state.geometry.max_vertices) {
                launch(builder, Launch::StoreSwizzled { offset }, Type::Void, &[ring, vertex, start, value]);
            }
        });
    }

    pub(super) fn store_outputs(&self, builder: &mut Builder, slots: &Slots, place: Place, start: u32) {
        self.for_each_output(builder, |builder, slot, value| {
            slots.index(slot).into_iter().for_each(|dword| place.store(builder, start + 4 * dword, value));
        });
    }

    /// Makes the outputs those of an emitted vertex, whose dwords lie `step` bytes apart.
    pub(super) fn load_emitted(&mut self, builder: &mut Builder, stream: usize, place: Place, start: u32, step: u32) {
        let stream = &self.rings().streams[stream];
        self.outputs.clear();
        for (dword, slot) in (0..).zip(stream.slots.iter()) {
            let value = place.load(builder, start + step * dword);
            self.set_output(slot, value, Origin::NONE);
        }
        for &(slot, bits) in &stream.constants {
            self.set_output(slot, builder.u32(bits), Origin::NONE);
        }
    }

    /// The copy shader. Each of its waves has the vertices of one stream.
    pub(super) fn copy_vertices(&mut self, builder: &mut Builder) {
        let (rings, dwords) = (self.rings(), vgpr(builder, 0));
        let ring = (!rings.state.is_on_chip).then(|| self.ring(builder, global_table::VS_RING_IN));
        let place = Place { ring, offset: scaled(builder, dwords, 4) };
        let (start, step) = match ring {
            Some(_) => (0, 4 * OUTPUT_RING_LANES * rings.state.geometry.max_vertices),
            None => (rings.outputs_start, 4),
        };
        let streams = (0..4).filter(|&stream| rings.streams[stream].is_used);
        for stream in streams.clone() {
            let is_own = if streams.clone().count() == 1 {
                builder.bool(true)
            } else {
                let own = self.system_field(builder, field::STREAM);
                builder.alu_with(Alu::IEq, own, stream as u32)
            };
            when(builder, is_own, |builder| {
                self.load_emitted(builder, stream, place, start, step);
                self.stream_out(builder, stream as u8);
                if stream == usize::from(self.plan.pipeline.raster_stream) {
                    self.export_vertex(builder);
                }
            });
        }
    }
}
