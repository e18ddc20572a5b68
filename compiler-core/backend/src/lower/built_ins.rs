//! Built-in inputs, from the launch registers.

use wavescope_ir::{Access, AccessFlags, Alu, Builder, BuiltIn, Op, Space, Subgroup, Type, Value};
use wavescope_isa::launch::{HardwareStage, UserData, global_table, sample_positions};
use wavescope_isa::{Features, Reg};
use wavescope_source::Stage;

use super::launch::ps_input_bit;
use super::resources::load_constant;
use super::{Lowering, bit_field, sgpr, vgpr};

/// Where gfx12 has the workgroup's ids and the wave's index.
const TTMP_IDS_Y_Z: u8 = Reg::FIRST_TTMP as u8 + 7;
const TTMP_WAVE_INDEX: u8 = Reg::FIRST_TTMP as u8 + 8;
const TTMP_ID_X: u8 = Reg::FIRST_TTMP as u8 + 9;

impl Lowering<'_> {
    /// Reads them all before the shader's own code, so that they can be spilled like any other value.
    pub(super) fn read_launch_vgprs(&self, builder: &mut Builder) {
        for register in 0..self.launched.vgprs {
            vgpr(builder, register);
        }
    }

    pub(super) fn user_data(&self, builder: &mut Builder, entry: UserData) -> Value {
        sgpr(builder, self.launched.user_sgpr(entry).expect("the plan has all that the code asks for"))
    }

    pub(super) fn built_in(&self, builder: &mut Builder, built_in: BuiltIn, args: &[Value]) -> Value {
        let (abilities, usage) = (self.config.abilities, &self.launched.usage);
        let in_ttmp = self.config.target.has(Features::IDS_IN_TTMP);
        let system_sgpr = |axis: usize| {
            self.launched.first_system_sgpr + usage.workgroup_ids[..axis].iter().filter(|&&is_on| is_on).count() as u8
        };
        match built_in {
            BuiltIn::VertexIndex => self.based_id(builder, 0, UserData::BaseVertex),
            BuiltIn::InstanceIndex => self.based_id(builder, abilities.instance_id_distance, UserData::BaseInstance),
            BuiltIn::InvocationId => self.invocation_id(builder),
            BuiltIn::PrimitiveId => self.primitive_id(builder),
            BuiltIn::TessCoord(axis) => self.tessellation_coordinate(builder, axis),
            BuiltIn::PatchVertices if self.stage == Stage::TessellationControl => {
                builder.u32(self.patches().state.input_points)
            }
            BuiltIn::PatchVertices => builder.u32(self.patches().state.output_points),
            BuiltIn::BaseVertex => self.user_data(builder, UserData::BaseVertex),
            BuiltIn::BaseInstance => self.user_data(builder, UserData::BaseInstance),
            BuiltIn::DrawIndex => self.user_data(builder, UserData::DrawIndex),
            BuiltIn::ViewIndex => self.user_data(builder, UserData::ViewIndex),
            BuiltIn::WorkgroupCount(axis) => self.workgroup_count(builder, axis),
            BuiltIn::LocalInvocationId(axis) => self.local_id(builder, axis),
            BuiltIn::WorkgroupId(0) if in_ttmp => sgpr(builder, TTMP_ID_X),
            BuiltIn::WorkgroupId(axis) if in_ttmp => {
                let ids = sgpr(builder, TTMP_IDS_Y_Z);
                bit_field(builder, ids, (16 * u32::from(axis - 1), 16))
            }
            BuiltIn::WorkgroupId(axis) => sgpr(builder, system_sgpr(axis.into())),
            BuiltIn::SubgroupId
                if self.stage != Stage::Compute || self.config.workgroup_threads <= self.config.wave_size =>
            {
                builder.u32(0)
            }
            BuiltIn::SubgroupId => {
                let info = sgpr(builder, if in_ttmp { TTMP_WAVE_INDEX } else { system_sgpr(3) });
                bit_field(builder, info, abilities.wave_index_field)
            }
            BuiltIn::SubgroupSize => builder.u32(self.config.wave_size),
            BuiltIn::SubgroupInvocation => lane_index(builder),
            BuiltIn::SamplePosition(axis) => self.sample_position(builder, args[0], axis),
            _ => self.pixel_input(builder, built_in),
        }
    }

    fn based_id(&self, builder: &mut Builder, input: u8, base: UserData) -> Value {
        let (id, base) = (self.vertex_input(builder, input), self.user_data(builder, base));
        builder.alu(Alu::IAdd, [id, base])
    }

    fn workgroup_count(&self, builder: &mut Builder, axis: u8) -> Value {
        let halves = [UserData::WorkgroupCountsLow, UserData::WorkgroupCountsHigh];
        let halves = halves.map(|half| self.user_data(builder, half));
        let (counts, zero) = (builder.alu(Alu::Pack64, halves), builder.u32(0));
        load_constant(builder, counts, zero, 4 * u32::from(axis), 4)
    }

    fn sample_position(&self, builder: &mut Builder, sample: Value, axis: u8) -> Value {
        let pattern = match self.config.options.state.samples {
            Some(samples) => builder.u32(samples.max(1).ilog2() * sample_positions::PER_PATTERN),
            None => {
                let info = self.user_data(builder, UserData::SampleInfo);
                builder.alu_with(Alu::UShr, info, 16)
            }
        };
        let sample = builder.alu_with(Alu::And, sample, sample_positions::PER_PATTERN - 1);
        let index = builder.alu(Alu::IAdd, [pattern, sample]);
        let offset = builder.alu_with(Alu::IMul, index, sample_positions::BYTES);
        let positions = self.ring(builder, global_table::SAMPLE_POSITIONS);
        let access =
            Access { space: Space::Buffer, bytes: 4, flags: AccessFlags::READ_ONLY, offset: 4 * u32::from(axis) };
        let from_centre = builder.emit(Op::Load(access), Type::B32, &[positions, offset]);
        builder.alu_with(Alu::FAdd, from_centre, 0.5_f32.to_bits())
    }

    fn local_id(&self, builder: &mut Builder, axis: u8) -> Value {
        let size = self.launched.usage.workgroup_size;
        if size[usize::from(axis)] == 1 {
            return builder.u32(0);
        } else if !self.config.target.has(Features::PACKED_LOCAL_IDS) {
            return vgpr(builder, axis);
        }
        let ids = vgpr(builder, 0);
        if size[1..] == [1, 1] { ids } else { bit_field(builder, ids, (10 * u32::from(axis), 10)) }
    }

    fn pixel_input(&self, builder: &mut Builder, built_in: BuiltIn) -> Value {
        debug_assert_eq!(self.launched.stage, HardwareStage::Ps);
        let first = self.launched.ps_input_vgpr(ps_input_bit(built_in).expect("the other built-ins are the pixel's"));
        let input = vgpr(builder, first);
        match built_in {
            BuiltIn::Barycentric { component, .. } | BuiltIn::PullModel(component) => vgpr(builder, first + component),
            BuiltIn::FragCoord(3) => builder.alu(Alu::FRcp, [input]),
            BuiltIn::FrontFacing => {
                let zero = builder.u32(0);
                builder.alu(Alu::FLt, [zero, input])
            }
            BuiltIn::SampleId => bit_field(builder, input, (8, 4)),
            // The hardware gives the whole pixel's coverage to each of its samples.
            BuiltIn::SampleMask if self.launched.usage.pixel.runs_per_sample => {
                let (one, sample) = (builder.u32(1), self.pixel_input(builder, BuiltIn::SampleId));
                let own = builder.alu(Alu::Shl, [one, sample]);
                builder.alu(Alu::And, [input, own])
            }
            BuiltIn::Layer => bit_field(builder, input, (16, self.config.abilities.layer_bits)),
            // Vulkan has the vertical rate in bits 1:0 and the horizontal one in 3:2.
            BuiltIn::ShadingRate => {
                let (horizontal, vertical) =
                    (builder.alu_with(Alu::And, input, 0b1100), bit_field(builder, input, (4, 2)));
                builder.alu(Alu::Or, [horizontal, vertical])
            }
            _ => input,
        }
    }
}

pub(super) fn lane_index(builder: &mut Builder) -> Value {
    let all = builder.constant(Type::B64, u64::MAX);
    builder.emit(Op::Subgroup(Subgroup::CountBelow), Type::B32, &[all])
}
