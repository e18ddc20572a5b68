//! The compiler's options as they are stored. Each type mirrors the one of its name in `wavescope-core`.
//!
//! A new option needs a line here, a row in `docs/link-format.md` and a member in `package/src/input.ts`.

use serde::{Deserialize, Serialize};

use crate::mirror::{Mirror, mirror_enum, mirror_struct};

mirror_struct! {
    /// The target is stored with the link, and the stage, the entry point and the constants with each file.
    /// Whether to keep the passes follows from the open view. The last two come only from `.pipe` files.
    Options {
        wave_size: Option<u32>,
        vgpr_limit: Option<u32>,
        sgpr_limit: Option<u32>,
        waves_per_eu: Option<u32>,
        max_waves_per_eu: Option<u32>,
        denormals: Option<Denormals>,
        wgp_mode: Option<bool>,
        robust_buffer_access: bool,
        xnack: bool,
        defines: Vec<Define>,
        state: PipelineState,
        disable_gs_on_chip: bool,
        tess_off_chip: bool,
        disable_optimisation: bool,
        disable_unrolling: bool,
        lower_dynamic_indices: bool,
        unlinked: bool,
        ignore_colour_formats: bool,
        auto_layout: bool,
        validate: bool,
        verify_ir: bool,
    } except target, stage, entry_point, specialisation, keep_passes, disable_fma, workgroup_size
}

mirror_struct! {
    /// What is left out comes only from `.pipe` files.
    PipelineState {
        vertex_bindings: Vec<VertexBinding>,
        vertex_attributes: Vec<VertexAttribute>,
        topology: Option<Topology>,
        patch_control_points: Option<u32>,
        ngg: Option<bool>,
        multiview: Option<bool>,
        provoking_vertex_last: bool,
        rasteriser_discard: bool,
        raster_stream: u32,
        samples: Option<u32>,
        per_sample_shading: bool,
        colour_targets: Vec<ColourTarget>,
        alpha_to_coverage: bool,
        dual_source_blend: bool,
        device_index: u32,
        resources: ResourceMapping,
        shadow_table_high: Option<u32>,
    } except switch_winding, disable_feedback, force_late_z, view_is_device
}

mirror_struct! { VertexBinding { binding: u32, stride: u32, rate: InputRate, } }
mirror_struct! { VertexAttribute { location: u32, binding: u32, format: Format, offset: u32, } }
mirror_struct! {
    ColourTarget { location: u32, format: Format, write_mask: WriteMask, blend: bool, blend_reads_alpha: bool, }
}
mirror_struct! { ResourceMapping { nodes: Vec<RootNode>, immutable_samplers: Vec<ImmutableSampler>, } }
mirror_struct! { RootNode { stages: Vec<Stage>, offset: u32, size: u32, content: RootContent, } }
mirror_struct! { DescriptorRange { kind: RangeKind, set: u32, binding: u32, offset: u32, size: u32, stride: u32, } }
mirror_struct! { ImmutableSampler { set: u32, binding: u32, words: Vec<u32>, } }

mirror_enum! { Stage { Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Compute } }
mirror_enum! { Denormals { Flush, Keep } }
mirror_enum! {
    Topology {
        PointList, LineList, LineStrip, TriangleList, TriangleStrip, TriangleFan, LineListWithAdjacency,
        LineStripWithAdjacency, TriangleListWithAdjacency, TriangleStripWithAdjacency, PatchList,
    }
}
mirror_enum! {
    RootContent {
        PushConstants, Table(ranges: Vec<DescriptorRange>), Descriptors(range: DescriptorRange), VertexBufferTable,
        StreamOutTable,
    }
}
mirror_enum! {
    RangeKind { Buffer, CompactBuffer, InlineBuffer, TexelBuffer, Image, Sampler, CombinedImageSampler, Fmask, Mutable }
}

/// `NAME` or `NAME=VALUE`, as for `-D`. The page stores its lines as they were typed, even those that are neither.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Define(pub String);

impl Mirror<(String, String)> for Define {
    fn store((name, value): &(String, String)) -> Self {
        Define(format!("{name}={value}"))
    }

    fn load(&self) -> Result<(String, String), String> {
        wavescope_core::parse_define(&self.0).map_err(|cause| format!("`{}` is no define: {cause}", self.0))
    }
}

/// The name of a `VkFormat`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Format(pub String);

impl Mirror<wavescope_core::Format> for Format {
    fn store(format: &wavescope_core::Format) -> Self {
        Format(format.to_string())
    }

    fn load(&self) -> Result<wavescope_core::Format, String> {
        self.0.parse()
    }
}

/// Every channel is written unless it is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WriteMask(pub u8);

impl Default for WriteMask {
    fn default() -> Self {
        WriteMask(0xf)
    }
}

impl Mirror<u8> for WriteMask {
    fn store(&mask: &u8) -> Self {
        WriteMask(mask)
    }

    fn load(&self) -> Result<u8, String> {
        Ok(self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputRate {
    #[default]
    Vertex,
    /// With its divisor.
    Instance(u32),
}

impl Mirror<wavescope_core::InputRate> for InputRate {
    fn store(&rate: &wavescope_core::InputRate) -> Self {
        match rate {
            wavescope_core::InputRate::Vertex => InputRate::Vertex,
            wavescope_core::InputRate::Instance { divisor } => InputRate::Instance(divisor),
        }
    }

    fn load(&self) -> Result<wavescope_core::InputRate, String> {
        Ok(match *self {
            InputRate::Vertex => wavescope_core::InputRate::Vertex,
            InputRate::Instance(divisor) => wavescope_core::InputRate::Instance { divisor },
        })
    }
}
