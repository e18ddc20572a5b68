//! A geometry shader as a primitive shader.
//!
//! Each invocation fills its own run of `max_vertices` records in LDS. Then each lane of the group takes charge of one
//! record: it exports the primitive that this vertex completes, if any. The vertices that were emitted are packed
//! together and exported by the first lanes.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Value};
use wavescope_isa::{Features, export_target};

use super::feedback::Primitives;
use super::group::{Place, scaled, scaled_onto, value_when, when};
use crate::lower::Lowering;
use crate::lower::exports::{Channels, export};
use crate::lower::registers::field;

const NULL_PRIMITIVE: u32 = 1 << 31;
/// Sums 0 to 3 are of each stream's primitives.
const SUM_OF_VERTICES: u32 = 4;

/// What a lane knows of its record in one stream.
#[derive(Clone, Copy)]
struct Emitted {
    exists: Value,
    completes_primitive: Value,
    /// That primitive is a triangle whose vertices must be swapped to keep the strip's winding.
    is_reversed: Value,
}

impl Lowering<'_> {
    fn record(&self, builder: &mut Builder, index: Value) -> Place {
        Place::lds(scaled(builder, index, self.rings().emitted_vertex_bytes()))
    }

    fn first_record_of(&self, builder: &mut Builder, invocation: Value) -> Place {
        let rings = self.rings();
        Place::lds(scaled(builder, invocation, rings.state.geometry.max_vertices * rings.emitted_vertex_bytes()))
    }

    /// Where a stream's outputs start in the first record, and where its two counts lie.
    fn stream_offsets(&self, stream: usize) -> [u32; 3] {
        let rings = self.rings();
        let outputs = rings.outputs_start + rings.emitted_stream_offset(stream);
        let in_strip = outputs + 4 * rings.streams[stream].slots.dwords();
        [outputs, in_strip, in_strip + 4]
    }

    pub(super) fn store_emitted(&self, builder: &mut Builder, stream: usize, vertex: Value, in_strip: Value) {
        let (rings, thread) = (self.rings(), self.thread_index(builder));
        let first = self.first_record_of(builder, thread);
        let place = Place::lds(scaled_onto(builder, first.offset, vertex, rings.emitted_vertex_bytes()));
        let [outputs, strip_offset, _] = self.stream_offsets(stream);
        self.store_outputs(builder, &rings.streams[stream].slots, place, outputs);
        place.store(builder, strip_offset, in_strip);
    }

    /// Returns the streams to which every invocation emits all that it may. Those need no count.
    pub(super) fn store_vertex_counts(&self, builder: &mut Builder) -> [bool; 4] {
        let (rings, thread) = (self.rings(), self.thread_index(builder));
        let first = self.first_record_of(builder, thread);
        std::array::from_fn(|stream| {
            let count = builder.get(self.counters[stream].vertices);
            let is_full = builder.body().constant(count) >= Some(rings.state.geometry.max_vertices.into());
            if rings.streams[stream].is_used && !is_full {
                first.store(builder, self.stream_offsets(stream)[2], count);
            }
            is_full
        })
    }

    pub(super) fn export_emitted(&mut self, builder: &mut Builder, is_full: [bool; 4]) {
        self.wait_for_group(builder);
        let streams: [Option<Emitted>; 4] = std::array::from_fn(|stream| {
            self.rings().streams[stream].is_used.then(|| self.examine_record(builder, stream, is_full[stream]))
        });
        if !self.plan.captures.is_empty() {
            self.capture_emitted(builder, &streams);
        }
        let stream = usize::from(self.plan.pipeline.raster_stream);
        let emitted = streams[stream].expect("the rasterised stream is used");
        // With a geometry shader, the group is told how many records it has.
        let (thread, records) = (self.thread_index(builder), self.system_field(builder, field::GROUP_VERTICES));
        let needs_packing = !is_full[stream] || self.rings().state.geometry.max_vertices == 0;
        let (index, vertices, primitives) = if needs_packing {
            self.pack_vertices(builder, emitted, records)
        } else {
            self.allocate_outputs(builder, |_| [records; 2]);
            (thread, records, records)
        };
        let has_primitive = builder.alu(Alu::ULt, [thread, primitives]);
        when(builder, has_primitive, |builder| self.export_primitive(builder, emitted, index));
        let has_vertex = builder.alu(Alu::ULt, [thread, vertices]);
        when(builder, has_vertex, |builder| {
            let mut record = self.record(builder, thread);
            if needs_packing {
                let source = record.load(builder, self.source_offset());
                record = self.record(builder, source);
            }
            self.load_emitted(builder, stream, record, self.stream_offsets(stream)[0], 4);
            self.export_vertex(builder);
        });
    }

    fn source_offset(&self) -> u32 {
        self.rings().outputs_start + self.rings().emitted_stream_offset(4)
    }

    fn examine_record(&self, builder: &mut Builder, stream: usize, is_full: bool) -> Emitted {
        let most = self.rings().state.geometry.max_vertices.max(1);
        let [_, strip_offset, count_offset] = self.stream_offsets(stream);
        let (thread, records) = (self.thread_index(builder), self.system_field(builder, field::GROUP_VERTICES));
        let mut exists = builder.alu(Alu::ULt, [thread, records]);
        if !is_full {
            // Exact, since neither number is above 256.
            let fraction = scaled(builder, thread, (1u32 << 16).div_ceil(most));
            let invocation = builder.alu_with(Alu::UShr, fraction, 16);
            let count = value_when(builder, exists, |builder| {
                self.first_record_of(builder, invocation).load(builder, count_offset)
            });
            let first = scaled(builder, invocation, most);
            let vertex = builder.alu(Alu::ISub, [thread, first]);
            exists = builder.alu(Alu::ULt, [vertex, count]);
        }
        let in_strip = value_when(builder, exists, |builder| self.record(builder, thread).load(builder, strip_offset));
        let (too_few, parity) =
            (builder.u32(self.plan.pipeline.primitive_vertices - 1), builder.alu_with(Alu::And, in_strip, 1));
        let is_reversed = builder.alu_with(Alu::IEq, parity, 0);
        Emitted { exists, completes_primitive: builder.alu(Alu::ULt, [too_few, in_strip]), is_reversed }
    }

    /// Tells each exporting lane whose vertex it has. Returns the new index of this lane's vertex, and how many vertices
    /// and primitives go out.
    fn pack_vertices(&self, builder: &mut Builder, emitted: Emitted, records: Value) -> (Value, Value, Value) {
        let (index, vertices) = self.count_in_group(builder, emitted.exists, SUM_OF_VERTICES);
        let (thread, is_empty) = (self.thread_index(builder), builder.alu_with(Alu::IEq, vertices, 0));
        let primitives = builder.alu(Alu::Select, [is_empty, vertices, records]);
        // gfx10.1 hangs if a group exports nothing, so it gets a triangle that is culled.
        let least = u32::from(self.config.target.has(Features::RDNA1_HAZARDS));
        self.allocate_outputs(builder, |builder| {
            [vertices, primitives].map(|it| builder.alu_with(Alu::UMax, it, least))
        });
        let is_spare = builder.alu_with(Alu::ULt, thread, least);
        let fills_in = builder.alu(Alu::And, [is_empty, is_spare]);
        when(builder, fills_in, |builder| {
            let (zero, nan) = (builder.u32(0), builder.u32(u32::MAX));
            export(builder, export_target::PRIMITIVE, Channels::single(zero), true);
            export(builder, export_target::POS0, Channels { values: [Some(nan); 4], origin: None }, true);
        });
        when(builder, emitted.exists, |builder| {
            self.record(builder, index).store(builder, self.source_offset(), thread)
        });
        self.wait_for_group(builder);
        (index, vertices, primitives)
    }

    /// The indices of the primitive that ends with the vertex `last`. Its provoking vertex stays where it is.
    fn primitive_indices(&self, builder: &mut Builder, emitted: Emitted, last: Value) -> SmallVec<[Value; 3]> {
        let earlier = (0..self.plan.pipeline.primitive_vertices).rev();
        let mut indices: SmallVec<[Value; 3]> =
            earlier.map(|by| builder.alu_with(Alu::IAdd, last, by.wrapping_neg())).collect();
        if indices.len() == 3 {
            let other = if self.config.options.state.provoking_vertex_last { 0 } else { 2 };
            let pair = [indices[1], indices[other]];
            indices[1] = builder.alu(Alu::Select, [emitted.is_reversed, pair[1], pair[0]]);
            indices[other] = builder.alu(Alu::Select, [emitted.is_reversed, pair[0], pair[1]]);
        }
        indices
    }

    fn export_primitive(&self, builder: &mut Builder, emitted: Emitted, last: Value) {
        let mut packed = builder.u32(0);
        for (position, index) in (0..).zip(self.primitive_indices(builder, emitted, last)) {
            let field = builder.alu_with(Alu::Shl, index, position * self.config.abilities.primitive_index_bits());
            packed = builder.alu(Alu::Or, [packed, field]);
        }
        let null = builder.u32(NULL_PRIMITIVE);
        let primitive = builder.alu(Alu::Select, [emitted.completes_primitive, packed, null]);
        export(builder, export_target::PRIMITIVE, Channels::single(primitive), true);
    }

    fn capture_emitted(&self, builder: &mut Builder, streams: &[Option<Emitted>; 4]) {
        let thread = self.thread_index(builder);
        let primitives = std::array::from_fn(|stream| {
            let emitted = streams[stream].filter(|_| self.buffers_of(stream as u8).next().is_some())?;
            let (index, total) = self.count_in_group(builder, emitted.completes_primitive, stream as u32);
            let indices = self.primitive_indices(builder, emitted, thread);
            let vertices = indices.into_iter().map(|index| self.record(builder, index)).collect();
            Some(Primitives { is_live: emitted.completes_primitive, index, total, vertices })
        });
        self.capture_primitives(builder, &primitives, &|builder, vertex, index| {
            let capture = self.plan.captures[index];
            let (stream, slot) = (usize::from(capture.stream), (capture.output, capture.component));
            let (start, stream) = (self.stream_offsets(stream)[0], &self.rings().streams[stream]);
            let constant =
                stream.constants.iter().find(|&&(other, _)| other == slot).map(|&(_, bits)| builder.u32(bits));
            constant.or_else(|| Some(vertex.load(builder, start + 4 * stream.slots.index(slot)?)))
        });
    }
}
