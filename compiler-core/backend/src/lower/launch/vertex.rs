//! The VGPRs that the stages before the rasteriser ask for, and the parameters that the last of them exports.

use wavescope_ir::{BuiltIn, Op, Output};
use wavescope_isa::Opcode;
use wavescope_isa::launch::{HardwareStage, Reading, UserData};
use wavescope_source::{Stage, Varying};

use super::{Launched, Wishes};
use crate::config::Config;
use crate::lower::registers::{VERTEX_IN_GROUP, evaluation_input};
use crate::pipeline::{Part, Plan};

impl Launched {
    pub(super) fn feeds_rasteriser(&self) -> bool {
        self.stage == HardwareStage::Vs || self.stage == HardwareStage::Gs && self.layout.pipeline.is_ngg
    }

    pub(in crate::lower) fn instance_id_distance(&self, config: &Config) -> u8 {
        match self.stage {
            HardwareStage::Ls | HardwareStage::Hs => config.abilities.ls_instance_id_distance,
            _ => config.abilities.instance_id_distance,
        }
    }

    pub(super) fn load_vertex_input(&mut self, index: u8) {
        self.usage.input_vgpr_components = self.usage.input_vgpr_components.max(index.into());
    }

    pub(super) fn load_primitive_input(&mut self, index: u8) {
        self.usage.primitive_vgpr_components = self.usage.primitive_vgpr_components.max(index.into());
    }

    /// What the plumbing between stages needs, beyond what the shader's code shows.
    pub(super) fn note_plumbing(&mut self, stage: Stage, plan: &Plan, config: &Config) {
        match (stage, self.stage, &plan.rings) {
            (Stage::Vertex, HardwareStage::Ls | HardwareStage::Hs, _) if config.abilities.tells_vertex_in_group => {
                self.load_vertex_input(VERTEX_IN_GROUP);
            }
            (Stage::TessellationEvaluation, ..) => self.load_vertex_input(evaluation_input::PATCH_IN_GROUP),
            (Stage::Geometry, _, Some(rings)) => {
                let vertices = rings.state.geometry.input.vertices();
                self.load_primitive_input(match (vertices, config.abilities.packs_geometry_inputs) {
                    (4.., true) => 2,
                    (4.., false) => 3,
                    (3, false) => 1,
                    _ => 0,
                });
            }
            _ => {}
        }
    }

    /// For the stage that feeds the rasteriser.
    pub(super) fn note_exports(&mut self, parts: &[Part], plan: &Plan, config: &Config, wishes: &mut Wishes) {
        let mut export = |output: Output| {
            let varying = output.varying().filter(|&varying| plan.is_wanted(varying));
            wishes.inputs.extend(varying.map(|varying| (varying, Reading::Interpolated)));
        };
        if let Some(rings) = &plan.rings {
            rings.streams[usize::from(plan.pipeline.raster_stream)].outputs().for_each(export);
        } else {
            let Part { stage, body } = &parts[0];
            for value in body.values() {
                if let Op::Output { output, .. } = body[value].op {
                    export(output);
                }
            }
            if plan.wanted.as_ref().is_some_and(|wanted| wanted.contains(&Varying::PrimitiveId)) {
                export(Output::PrimitiveId);
                self.note_built_in(*stage, BuiltIn::PrimitiveId, config, wishes);
            }
        }
        if !plan.captures.is_empty() {
            wishes.add(UserData::StreamOutTable);
            if config.has(Opcode::global_atomic_ordered_add_b64) {
                wishes.add(UserData::StreamOutCounters);
            }
        }
    }
}
