//! Where the hardware puts what it tells a wave of a stage before the rasteriser.

use smallvec::{SmallVec, smallvec};
use wavescope_ir::{Alu, Builder, Type, Value};
use wavescope_isa::launch::{HardwareStage, Layout};
use wavescope_isa::{Features, Target};
use wavescope_source::{Domain, Stage};

use super::{Lowering, bit_field, sgpr, vgpr};

/// What a system SGPR holds. [`field`] names the parts of those that hold several things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    OffChipOffset,
    FactorOffset,
    /// Into the ES-GS ring.
    InputRingOffset,
    /// Into the GS-VS ring.
    OutputRingOffset,
    /// What a geometry wave's messages must carry.
    WaveId,
    FeedbackState,
    FeedbackIndex,
    FeedbackOffset(u8),
    WaveInfo,
    GroupInfo,
    /// From gfx11, in place of the scratch offset.
    WaveIndex,
    /// From gfx11, in place of the scratch offset.
    AttributeOffset,
    Unused,
}

/// Some bits of a system SGPR: which it is, the lowest bit, and the width.
pub type SystemField = (System, u32, u32);

pub mod field {
    use super::System::*;
    use super::SystemField;

    pub const FITTING_VERTICES: SystemField = (FeedbackState, 16, 7);
    pub const STREAM: SystemField = (FeedbackState, 24, 2);
    /// The lanes that run the second of a merged stage's shaders. The first's are in the byte below.
    pub const SECOND_LANES: SystemField = (WaveInfo, 8, 8);
    pub const WAVE_ID: SystemField = (WaveInfo, 16, 8);
    pub const WAVE_IN_GROUP: SystemField = (WaveInfo, 24, 4);
    pub const WAVES_IN_GROUP: SystemField = (WaveInfo, 28, 4);
    pub const ORDERED_ID: SystemField = (GroupInfo, 0, 12);
    pub const GROUP_VERTICES: SystemField = (GroupInfo, 12, 9);
    pub const GROUP_PRIMITIVES: SystemField = (GroupInfo, 22, 9);
    pub const CONTROL_WAVE_IN_GROUP: SystemField = (WaveIndex, 0, 3);
    /// In units of 512 bytes.
    pub const ATTRIBUTE_OFFSET: SystemField = (AttributeOffset, 0, 15);
}

/// A merged stage's first SGPRs, or those that follow another stage's user data.
pub fn system_sgprs(stage: HardwareStage, layout: &Layout, target: &Target) -> SmallVec<[System; 8]> {
    use System::*;
    let pipeline = &layout.pipeline;
    let is_off_chip = pipeline.patches.is_some_and(|patches| patches.is_off_chip);
    let evaluates_off_chip = is_off_chip && layout.stages.contains(&Stage::TessellationEvaluation);
    match stage {
        HardwareStage::Hs if stage.is_merged(target) => {
            smallvec![Unused, Unused, OffChipOffset, WaveInfo, FactorOffset, WaveIndex]
        }
        HardwareStage::Gs if stage.is_merged(target) => {
            let third = if pipeline.is_ngg { GroupInfo } else { OutputRingOffset };
            smallvec![Unused, Unused, third, WaveInfo, OffChipOffset, AttributeOffset]
        }
        HardwareStage::Hs if is_off_chip => smallvec![OffChipOffset, FactorOffset],
        HardwareStage::Hs => smallvec![FactorOffset],
        HardwareStage::Gs => smallvec![OutputRingOffset, WaveId],
        HardwareStage::Es if evaluates_off_chip => smallvec![OffChipOffset, Unused, InputRingOffset],
        HardwareStage::Es => smallvec![InputRingOffset],
        HardwareStage::Vs => {
            let buffers = (0..4).filter(|&buffer| pipeline.feedback[usize::from(buffer)].is_some());
            let has_feedback = buffers.clone().next().is_some();
            let state = (has_feedback || evaluates_off_chip).then_some(FeedbackState);
            (state.into_iter().chain(has_feedback.then_some(FeedbackIndex)).chain(buffers.map(FeedbackOffset)))
                .chain(evaluates_off_chip.then_some(OffChipOffset))
                .collect()
        }
        HardwareStage::Ls | HardwareStage::Ps | HardwareStage::Cs => SmallVec::new(),
    }
}

/// The VGPRs of an evaluation shader, counted from its first.
pub mod evaluation_input {
    pub const PATCH_IN_GROUP: u8 = 2;
    pub const PATCH_ID: u8 = 3;
}

/// Counted from the vertex id: its index in an LS group, and a VS stage's primitive id.
pub const VERTEX_IN_GROUP: u8 = 1;
pub const VERTEX_PRIMITIVE_ID: u8 = 2;

impl Lowering<'_> {
    pub(super) fn system(&self, builder: &mut Builder, wanted: System) -> Value {
        let launched = &self.launched;
        let index = launched.system.iter().position(|&held| held == wanted).expect("the stage has what it needs");
        sgpr(builder, index as u8 + if launched.is_merged { 0 } else { launched.first_system_sgpr })
    }

    pub(super) fn system_field(&self, builder: &mut Builder, (wanted, lowest, width): SystemField) -> Value {
        let register = self.system(builder, wanted);
        bit_field(builder, register, (lowest, width))
    }

    /// An input of the vertex or evaluation shader, counted from its first.
    pub(super) fn vertex_input(&self, builder: &mut Builder, index: u8) -> Value {
        let usual = vgpr(builder, self.launched.first_vertex_vgpr + index);
        let may_lack_control_lanes = self.launched.stage == HardwareStage::Hs
            && self.plan.pipeline.patches.is_some_and(|patches| patches.input_points > patches.output_points);
        if !may_lack_control_lanes || !self.config.target.has(Features::LS_VGPR_INIT_BUG) {
            return usual;
        }
        let control_lanes = self.system_field(builder, field::SECOND_LANES);
        let (is_shifted, shifted) = (builder.alu_with(Alu::IEq, control_lanes, 0), vgpr(builder, index));
        builder.alu(Alu::Select, [is_shifted, shifted, usual])
    }

    pub(super) fn tessellation_coordinate(&self, builder: &mut Builder, axis: u8) -> Value {
        if axis < 2 {
            return self.vertex_input(builder, axis);
        } else if self.patches().state.domain != Domain::Triangles {
            return builder.u32(0);
        }
        let [u, v] = [0, 1].map(|axis| self.vertex_input(builder, axis));
        let (sum, one) = (builder.alu(Alu::FAdd, [u, v]), builder.float(Type::B32, 1.0));
        let negated = builder.alu(Alu::FNeg, [sum]);
        builder.alu(Alu::FAdd, [negated, one])
    }

    pub(super) fn primitive_id(&self, builder: &mut Builder) -> Value {
        match self.stage {
            Stage::TessellationControl => vgpr(builder, 0),
            Stage::TessellationEvaluation => self.vertex_input(builder, evaluation_input::PATCH_ID),
            Stage::Vertex if self.launched.stage == HardwareStage::Vs => {
                self.vertex_input(builder, VERTEX_PRIMITIVE_ID)
            }
            _ => vgpr(builder, self.config.abilities.primitive_id_vgpr()),
        }
    }

    pub(super) fn invocation_id(&self, builder: &mut Builder) -> Value {
        let (register, lowest) = match self.stage {
            Stage::TessellationControl => (1, 8),
            _ if self.plan.pipeline.rings.is_some_and(|rings| rings.geometry.invocations == 1) => {
                return builder.u32(0);
            }
            _ if self.config.abilities.packs_geometry_inputs => (0, 27),
            _ => (if self.launched.is_merged { 3 } else { 7 }, 0),
        };
        let register = vgpr(builder, register);
        bit_field(builder, register, (lowest, 5))
    }

    /// The index within its group of the patch that a control or evaluation lane works on.
    pub(super) fn patch_in_group(&self, builder: &mut Builder) -> Value {
        if self.stage == Stage::TessellationEvaluation {
            return self.vertex_input(builder, evaluation_input::PATCH_IN_GROUP);
        }
        let ids = vgpr(builder, 1);
        bit_field(builder, ids, (0, 8))
    }

    /// A vertex of a geometry shader's primitive: from gfx9 its index in the group, before that its offset in dwords.
    pub(super) fn input_vertex(&self, builder: &mut Builder, vertex: u8) -> Value {
        if !self.launched.is_merged {
            return vgpr(builder, vertex + u8::from(vertex >= 2));
        } else if self.config.abilities.packs_geometry_inputs {
            return self.packed_vertex(builder, vertex / 3 * 2, vertex % 3);
        }
        let pair = vgpr(builder, [0, 1, 4][usize::from(vertex / 2)]);
        bit_field(builder, pair, (16 * u32::from(vertex % 2), 16))
    }

    /// One of three indices that are packed as for a primitive's export.
    pub(super) fn packed_vertex(&self, builder: &mut Builder, register: u8, vertex: u8) -> Value {
        let (packed, bits) = (vgpr(builder, register), self.config.abilities.primitive_index_bits());
        bit_field(builder, packed, (bits * u32::from(vertex), bits - 1))
    }
}
