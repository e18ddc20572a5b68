//! The state of a pipeline, as far as it changes the code of its shaders.

use serde::{Deserialize, Serialize};

use crate::{Format, ResourceMapping, Stage};

/// The default means that nothing is given: each shader then assumes what it needs, and says so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineState {
    /// A binding that is not listed steps per vertex.
    pub vertex_bindings: Vec<VertexBinding>,
    /// If there are none, each input has a buffer of its own with 32-bit components.
    pub vertex_attributes: Vec<VertexAttribute>,
    pub topology: Option<Topology>,
    pub patch_control_points: Option<u32>,
    /// Whether to run the last stage before the rasteriser as a primitive shader, on targets that have a choice.
    pub ngg: Option<bool>,
    /// Without multiview, the view index is 0.
    pub multiview: Option<bool>,
    /// The last vertex of a primitive gives its flat varyings, and not the first.
    pub provoking_vertex_last: bool,
    /// No fragment is shaded, so no varying is needed.
    pub rasteriser_discard: bool,
    /// The geometry shader's stream that is rasterised.
    pub raster_stream: u32,
    pub samples: Option<u32>,
    /// The fragment shader runs once per sample, whatever it reads.
    pub per_sample_shading: bool,
    /// If there are none, each output has 32-bit components. Otherwise an output with no target is dropped.
    pub colour_targets: Vec<ColourTarget>,
    pub alpha_to_coverage: bool,
    pub dual_source_blend: bool,
    /// The GPU's index in its device group.
    pub device_index: u32,
    pub resources: ResourceMapping,
    /// The upper half of the address of the shadow descriptor tables, which hold the FMASK descriptors of
    /// multisampled images at the offsets of the images' own.
    pub shadow_table_high: Option<u32>,
    /// The tessellator winds its triangles the other way, as for a domain whose origin is at the lower left.
    pub switch_winding: bool,
    /// Nothing is captured, whatever the shaders declare.
    pub disable_feedback: bool,
    /// The depth test follows the fragment shader.
    pub force_late_z: bool,
    /// By stage: the shader reads the device's index as the view's.
    pub view_is_device: [bool; Stage::ALL.len()],
}

impl PipelineState {
    pub fn vertex_attribute(&self, location: u32) -> Option<&VertexAttribute> {
        self.vertex_attributes.iter().find(|attribute| attribute.location == location)
    }

    pub fn vertex_binding(&self, binding: u32) -> Option<&VertexBinding> {
        self.vertex_bindings.iter().find(|it| it.binding == binding)
    }

    pub fn colour_target(&self, location: u32) -> Option<&ColourTarget> {
        self.colour_targets.iter().find(|target| target.location == location)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VertexBinding {
    pub binding: u32,
    /// In bytes.
    pub stride: u32,
    pub rate: InputRate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputRate {
    #[default]
    Vertex,
    /// One element per `divisor` instances. With 0, all instances read the first one's.
    Instance { divisor: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VertexAttribute {
    pub location: u32,
    pub binding: u32,
    pub format: Format,
    /// In bytes, from the start of the binding's element.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColourTarget {
    pub location: u32,
    pub format: Format,
    /// Red is the lowest bit, and alpha the fourth.
    pub write_mask: u8,
    pub blend: bool,
    /// Blending reads the shader's alpha, even if the format has none.
    pub blend_reads_alpha: bool,
}

impl ColourTarget {
    /// A target of which every channel is written, without blending.
    pub fn new(location: u32, format: Format) -> Self {
        ColourTarget { location, format, write_mask: 0xf, blend: false, blend_reads_alpha: false }
    }
}

/// In the order of `VkPrimitiveTopology`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
    TriangleFan,
    LineListWithAdjacency,
    LineStripWithAdjacency,
    TriangleListWithAdjacency,
    TriangleStripWithAdjacency,
    PatchList,
}

impl Topology {
    /// The vertices of a primitive without the adjacent ones. A patch has as many as its control points.
    pub fn vertices(self) -> Option<u32> {
        use Topology::*;
        match self {
            PointList => Some(1),
            LineList | LineStrip | LineListWithAdjacency | LineStripWithAdjacency => Some(2),
            PatchList => None,
            _ => Some(3),
        }
    }
}
