//! The outline of each hardware stage's program: which lanes run which shader, and what becomes of its outputs.

mod feedback;
mod geometry;
mod group;
mod ngg;
mod ngg_geometry;
mod tessellation;

use wavescope_ir::{Builder, Output, Value};
use wavescope_isa::launch::HardwareStage;
use wavescope_source::{Stage, Varying};

pub use self::geometry::Counters;
use self::group::Half;
use super::Lowering;
use super::exports::Channels;
use crate::pipeline::Part;

impl Lowering<'_> {
    pub(super) fn program(&mut self, builder: &mut Builder, parts: &[Part]) {
        let is_pass_through =
            self.launched.is_merged && self.launched.stage == HardwareStage::Gs && self.plan.rings.is_none();
        if self.launched.starts_with_lanes() {
            self.read_launch_vgprs(builder);
        }
        match (self.launched.stage, parts) {
            (_, []) => self.copy_vertices(builder),
            (_, [part]) if is_pass_through => self.pass_primitives_through(builder, part),
            (HardwareStage::Hs, [first @ .., control]) => {
                self.first_half(builder, first.first());
                self.in_half(builder, Half::Second, |this, builder| this.control_shader(builder, control));
            }
            (HardwareStage::Gs, [first @ .., geometry]) => {
                if self.plan.pipeline.is_ngg {
                    // Made here, it serves every region.
                    self.thread_index(builder);
                }
                self.first_half(builder, first.first());
                self.geometry_shader(builder, geometry);
            }
            (stage, [part, ..]) => {
                self.copy_part(builder, part);
                match stage {
                    HardwareStage::Ls | HardwareStage::Es => self.hand_over(builder),
                    HardwareStage::Vs => {
                        self.pass_primitive_id_on(builder, Self::primitive_id);
                        self.stream_out(builder, 0);
                        self.export_vertex(builder);
                    }
                    HardwareStage::Ps => self.export_pixel(builder),
                    _ => {}
                }
            }
        }
    }

    /// In a merged stage, runs the shader that feeds the other, if the pipeline has one, and waits for the group.
    fn first_half(&mut self, builder: &mut Builder, part: Option<&Part>) {
        if let Some(part) = part {
            self.in_half(builder, Half::First, |this, builder| {
                this.copy_part(builder, part);
                this.hand_over(builder);
            });
        }
        if self.launched.is_merged {
            self.wait_for_group(builder);
        }
    }

    /// Stores a vertex for the control or geometry shader.
    fn hand_over(&mut self, builder: &mut Builder) {
        match self.launched.stage {
            HardwareStage::Ls | HardwareStage::Hs => self.store_control_inputs(builder),
            _ => self.store_geometry_inputs(builder),
        }
        self.outputs.clear();
    }

    /// With no geometry shader to write it, the fragment shader's primitive id is a varying of the stage before.
    fn pass_primitive_id_on(&mut self, builder: &mut Builder, id: impl FnOnce(&Self, &mut Builder) -> Value) {
        let is_exported = self.launched.layout.parameters.iter().any(|it| it.varying == Varying::PrimitiveId);
        if is_exported && self.stage != Stage::Geometry {
            let id = id(self, builder);
            self.outputs.insert(Output::PrimitiveId, Channels::single(id));
        }
    }
}
