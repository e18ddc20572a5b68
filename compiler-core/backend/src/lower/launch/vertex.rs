//! The VGPRs that the stages before the rasteriser ask for, and the parameters that the last of them exports.

use std::collections::BTreeMap;

use wavescope_ir::{Body, BuiltIn, Op, Origin, Output};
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
        let mut export = |output: Output, origin| {
            let varying = output.varying().filter(|&varying| plan.is_wanted(varying));
            wishes.varyings.extend(varying.map(|varying| (varying, (Reading::Interpolated, origin))));
        };
        if let Some(rings) = &plan.rings {
            // The copy shader has no code of its own.
            let written = parts.last().into_iter().flat_map(|part| outputs(&part.body));
            let origins: BTreeMap<Output, Origin> = written.collect();
            for output in rings.streams[usize::from(plan.pipeline.raster_stream)].outputs() {
                export(output, origins.get(&output).copied().unwrap_or(Origin::NONE));
            }
        } else {
            let Part { stage, body } = &parts[0];
            outputs(body).for_each(|(output, origin)| export(output, origin));
            if plan.wanted.as_ref().is_some_and(|wanted| wanted.contains(&Varying::PrimitiveId)) {
                export(Output::PrimitiveId, Origin::NONE);
                self.note_built_in(*stage, BuiltIn::PrimitiveId, config, wishes);
            }
        }
        if !plan.captures.is_empty() {
            wishes.add(UserData::StreamOutTable);
            if plan.pipeline.is_ngg {
                wishes.add(UserData::StreamOutControl);
            }
        }
    }
}

fn outputs(body: &Body) -> impl Iterator<Item = (Output, Origin)> {
    body.values().filter_map(|value| match body[value].op {
        Op::Output { output, .. } => Some((output, body[value].origin)),
        _ => None,
    })
}
