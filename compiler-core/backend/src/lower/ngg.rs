//! A vertex shader as a primitive shader that passes its primitives through.
//!
//! Each lane may have a primitive, a vertex, both or neither. The group's first wave asks for room for them all; the
//! primitives go out as they came; and the shader's own code runs in the lanes that have a vertex.

use smallvec::SmallVec;
use wavescope_ir::{Alu, Builder, Launch, Op, Origin, Type, Value};
use wavescope_isa::export_target;
use wavescope_isa::launch::{UserData, global_table};

use super::built_ins::lane_index;
use super::exports::{Channels, export};
use super::resources::load_constant;
use super::{Lowering, bit_field, launch, sgpr, vgpr};

const GROUP_INFO: u8 = 2;
const GROUP_VERTICES: (u32, u32) = (12, 9);
const GROUP_PRIMITIVES: (u32, u32) = (22, 9);
/// The wave's vertices in bits 7:0, its primitives in 15:8.
const WAVE_INFO: u8 = 3;
const WAVE_INDEX: (u32, u32) = (24, 4);
/// In units of 512 bytes, in bits 14:0.
const RING_OFFSET: u8 = 5;

impl Lowering<'_> {
    /// Leaves a region open for the lanes that have a vertex.
    pub(super) fn begin_primitive_shader(&self, builder: &mut Builder) {
        let wave_info = sgpr(builder, WAVE_INFO);
        let wave_index = builder.alu_with(Alu::And, wave_info, ((1 << WAVE_INDEX.1) - 1) << WAVE_INDEX.0);
        let is_first_wave = builder.alu_with(Alu::IEq, wave_index, 0);
        builder.begin_if(is_first_wave);
        let group_info = sgpr(builder, GROUP_INFO);
        let [vertices, primitives] =
            [GROUP_VERTICES, GROUP_PRIMITIVES].map(|field| bit_field(builder, group_info, field));
        let primitives = builder.alu_with(Alu::Shl, primitives, 12);
        let request = builder.alu(Alu::Or, [primitives, vertices]);
        launch(builder, Launch::AllocateOutputs, Type::Void, &[request]);
        builder.end();

        begin_lanes_below(builder, wave_info, 8);
        let primitive = Channels { values: [Some(vgpr(builder, 0)), None, None, None], origin: None };
        export(builder, export_target::PRIMITIVE, primitive, true);
        builder.end();

        begin_lanes_below(builder, wave_info, 0);
    }

    pub(super) fn store_attributes(&self, builder: &mut Builder, parameters: &[(u8, Channels)]) {
        builder.origin = Origin::NONE;
        let (table, zero) = (self.table(builder, UserData::GlobalTable), builder.u32(0));
        let shared = load_constant(builder, table, zero, global_table::ATTRIBUTE_RING, 16);
        // One descriptor serves every pipeline, so each shader puts in its own stride.
        let mut words = [0, 1, 2, 3].map(|word| builder.extract(shared, word));
        let without_stride = builder.alu_with(Alu::And, words[1], !(0x3fff << 16));
        words[1] = builder.alu_with(Alu::Or, without_stride, (16 * parameters.len() as u32) << 16);
        let ring = builder.emit(Op::Tuple, Type::Tuple, &words);
        let [wave_info, ring_offset] = [WAVE_INFO, RING_OFFSET].map(|register| sgpr(builder, register));
        let wave_index = bit_field(builder, wave_info, WAVE_INDEX);
        let (first_vertex, lane) =
            (builder.alu_with(Alu::IMul, wave_index, self.config.wave_size), lane_index(builder));
        let vertex = builder.alu(Alu::IAdd, [first_vertex, lane]);
        let ring_offset = builder.alu_with(Alu::And, ring_offset, 0x7fff);
        let ring_offset = builder.alu_with(Alu::Shl, ring_offset, 9);
        for &(parameter, channels) in parameters {
            let values = channels.values.map(|value| value.unwrap_or(zero));
            let args: SmallVec<[Value; 8]> = [ring, vertex, ring_offset].into_iter().chain(values).collect();
            builder.origin = channels.origin.unwrap_or(Origin::NONE);
            launch(builder, Launch::StoreAttribute { parameter }, Type::Void, &args);
        }
    }
}

/// Opens a region for as many lanes as the byte at bit `lowest` of the wave's info says.
fn begin_lanes_below(builder: &mut Builder, wave_info: Value, lowest: u32) {
    let field = builder.alu_with(Alu::Shl, wave_info, 16 - lowest);
    let lanes = launch(builder, Launch::LanesBelow, Type::Bool, &[field]);
    builder.begin_if(lanes);
}
