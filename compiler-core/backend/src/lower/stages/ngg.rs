//! What every primitive shader does, and the one that passes its primitives through.
//!
//! Each lane may have a primitive, a vertex, both or neither. The group's first wave asks for room for them all; the
//! primitives go out as they came; and the shader's own code runs in the lanes that have a vertex.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Launch, Origin, Type, Value};
use wavescope_isa::export_target;
use wavescope_isa::launch::global_table;

use super::feedback::Primitives;
use super::group::{Half, Place, scaled, when};
use crate::lower::exports::{Channels, export};
use crate::lower::registers::field;
use crate::lower::resources::with_stride;
use crate::lower::{Lowering, launch, vgpr};
use crate::pipeline::{NGG_HEADER_BYTES, Part};

const MSG_ALLOCATE: u16 = 9;

impl Lowering<'_> {
    pub(super) fn pass_primitives_through(&mut self, builder: &mut Builder, part: &Part) {
        let carries_id = self.plan.pipeline.vertices_carry_primitive_id;
        self.allocate_outputs(builder, |builder| {
            [field::GROUP_VERTICES, field::GROUP_PRIMITIVES].map(|count| self.system_field(builder, count))
        });
        self.in_half(builder, Half::Second, |this, builder| {
            let primitive = Channels::single(vgpr(builder, 0));
            export(builder, export_target::PRIMITIVE, primitive, true);
            if carries_id {
                let is_last = this.config.options.state.provoking_vertex_last;
                let provoking = this
                    .vertex_of_primitive(builder, if is_last { this.plan.pipeline.primitive_vertices - 1 } else { 0 });
                let id = vgpr(builder, this.config.abilities.primitive_id_vgpr());
                provoking.store(builder, NGG_HEADER_BYTES, id);
            }
        });
        if carries_id {
            self.wait_for_group(builder);
        }
        self.in_half(builder, Half::First, |this, builder| {
            if !this.launched.starts_with_lanes() {
                this.read_launch_vgprs(builder);
            }
            this.copy_part(builder, part);
            let thread = this.thread_index(builder);
            let own = this.vertex_record(builder, thread);
            this.pass_primitive_id_on(builder, |this, builder| {
                if carries_id { own.load(builder, NGG_HEADER_BYTES) } else { this.primitive_id(builder) }
            });
            for (index, capture) in this.plan.captures.iter().enumerate() {
                let value = this.output((capture.output, capture.component));
                value.into_iter().for_each(|value| own.store(builder, capture_offset(index), value));
            }
            this.export_vertex(builder);
        });
        if !self.plan.captures.is_empty() {
            self.capture_passed_primitives(builder);
        }
    }

    fn capture_passed_primitives(&self, builder: &mut Builder) {
        let (index, total) = (self.thread_index(builder), self.system_field(builder, field::GROUP_PRIMITIVES));
        let vertices = (0..self.plan.pipeline.primitive_vertices)
            .map(|vertex| self.vertex_of_primitive(builder, vertex))
            .collect();
        let primitives = Primitives { is_live: builder.alu(Alu::ULt, [index, total]), index, total, vertices };
        self.capture_primitives(builder, &[Some(primitives), None, None, None], &|builder, vertex, index| {
            let capture = self.plan.captures[index];
            self.output((capture.output, capture.component)).map(|_| vertex.load(builder, capture_offset(index)))
        });
    }

    fn vertex_record(&self, builder: &mut Builder, index: Value) -> Place {
        Place::lds(scaled(builder, index, self.plan.pass_through_vertex_bytes()))
    }

    fn vertex_of_primitive(&self, builder: &mut Builder, vertex: u32) -> Place {
        let index = self.packed_vertex(builder, 0, vertex as u8);
        self.vertex_record(builder, index)
    }

    /// The first wave asks for room for as many vertices and primitives as `counts` gives.
    pub(super) fn allocate_outputs(&self, builder: &mut Builder, counts: impl FnOnce(&mut Builder) -> [Value; 2]) {
        let wave = self.wave_index(builder);
        let is_first = builder.alu_with(Alu::IEq, wave, 0);
        when(builder, is_first, |builder| {
            let [vertices, primitives] = counts(builder);
            let primitives = builder.alu_with(Alu::Shl, primitives, 12);
            let request = builder.alu(Alu::Or, [primitives, vertices]);
            launch(builder, Launch::Message(MSG_ALLOCATE), Type::Void, &[request]);
        });
    }

    pub(in crate::lower) fn store_attributes(&self, builder: &mut Builder, parameters: &[(u8, Channels)]) {
        builder.origin = Origin::NONE;
        // One descriptor serves every pipeline, so each shader puts in its own stride.
        let shared = self.ring(builder, global_table::ATTRIBUTE_RING);
        let ring = with_stride(builder, shared, 16 * self.launched.layout.parameters.len() as u32);
        let (vertex, zero) = (self.thread_index(builder), builder.u32(0));
        let ring_offset = self.system_field(builder, field::ATTRIBUTE_OFFSET);
        let ring_offset = builder.alu_with(Alu::Shl, ring_offset, 9);
        for &(parameter, channels) in parameters {
            let values = channels.values.map(|value| value.unwrap_or(zero));
            let args: SmallVec<[Value; 8]> = [ring, vertex, ring_offset].into_iter().chain(values).collect();
            builder.origin = channels.origin.unwrap_or(Origin::NONE);
            launch(builder, Launch::StoreAttribute { parameter }, Type::Void, &args);
        }
    }
}

/// In a vertex's record, the captures follow its primitive's id.
fn capture_offset(index: usize) -> u32 {
    NGG_HEADER_BYTES + 4 * (1 + index as u32)
}
