//! The names of sections and of enumerated values, which the reader and the writer share.

use wavescope_source::{RangeKind, Stage, Topology};

/// The newest version of the format that we know.
pub const VERSION: u32 = 76;

pub struct StageNames {
    pub stage: Stage,
    /// Starts the names of the stage's sections.
    pub prefix: &'static str,
    /// What older files have in its place.
    pub long_prefix: &'static str,
    /// The stage's bit in a node's `visibility`.
    pub visibility: u32,
}

const fn stage(stage: Stage, prefix: &'static str, long_prefix: &'static str, bit: u32) -> StageNames {
    StageNames { stage, prefix, long_prefix, visibility: 1 << bit }
}

/// In the order of `Stage`.
pub const STAGES: [StageNames; 6] = [
    stage(Stage::Vertex, "Vs", "VertexShader", 1),
    stage(Stage::TessellationControl, "Tcs", "TessControlShader", 2),
    stage(Stage::TessellationEvaluation, "Tes", "TessEvalShader", 3),
    stage(Stage::Geometry, "Gs", "GeometryShader", 4),
    stage(Stage::Fragment, "Fs", "FragmentShader", 6),
    stage(Stage::Compute, "Cs", "ComputeShader", 7),
];

/// How the sections start that belong to what we cannot compile.
pub const UNSUPPORTED: [(&[&str], &str); 3] = [
    (&["Task", "Mesh"], "task and mesh shaders"),
    (&["RayTracing", "rgen", "sect", "ahit", "chit", "miss", "call"], "ray tracing pipelines"),
    (&["GraphicsLibrary"], "pipelines made of other pipeline files"),
];

pub const TOPOLOGIES: [(&str, Topology); 11] = [
    ("VK_PRIMITIVE_TOPOLOGY_POINT_LIST", Topology::PointList),
    ("VK_PRIMITIVE_TOPOLOGY_LINE_LIST", Topology::LineList),
    ("VK_PRIMITIVE_TOPOLOGY_LINE_STRIP", Topology::LineStrip),
    ("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST", Topology::TriangleList),
    ("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP", Topology::TriangleStrip),
    ("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN", Topology::TriangleFan),
    ("VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY", Topology::LineListWithAdjacency),
    ("VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY", Topology::LineStripWithAdjacency),
    ("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY", Topology::TriangleListWithAdjacency),
    ("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY", Topology::TriangleStripWithAdjacency),
    ("VK_PRIMITIVE_TOPOLOGY_PATCH_LIST", Topology::PatchList),
];

/// They end the keys of a workgroup's size.
pub const AXES: [char; 3] = ['X', 'Y', 'Z'];

/// Whether the last vertex provokes.
pub const PROVOKING_VERTICES: [(&str, bool); 2] =
    [("VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT", false), ("VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT", true)];

/// Whether a binding steps per instance.
pub const INPUT_RATES: [(&str, bool); 2] =
    [("VK_VERTEX_INPUT_RATE_VERTEX", false), ("VK_VERTEX_INPUT_RATE_INSTANCE", true)];

/// Whether denormals are kept.
pub const DENORMAL_MODES: [(&str, Option<bool>); 3] =
    [("Auto", None), ("FlushToZero", Some(false)), ("Preserve", Some(true))];

/// Whether there are shadow tables.
pub const SHADOW_USAGES: [(&str, bool); 3] = [("Auto", false), ("Enable", true), ("Disable", false)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeType {
    Table,
    PushConstants,
    VertexBufferTable,
    StreamOutTable,
    Range(RangeKind),
}

/// The writer takes the first name of each.
pub const NODE_TYPES: [(&str, NodeType); 18] = [
    ("DescriptorTableVaPtr", NodeType::Table),
    ("PushConst", NodeType::PushConstants),
    ("IndirectUserDataVaPtr", NodeType::VertexBufferTable),
    ("StreamOutTableVaPtr", NodeType::StreamOutTable),
    ("DescriptorBuffer", NodeType::Range(RangeKind::Buffer)),
    ("DescriptorConstBuffer", NodeType::Range(RangeKind::Buffer)),
    ("DescriptorAtomicCounter", NodeType::Range(RangeKind::Buffer)),
    ("DescriptorBufferCompact", NodeType::Range(RangeKind::CompactBuffer)),
    ("DescriptorConstBufferCompact", NodeType::Range(RangeKind::CompactBuffer)),
    ("InlineBuffer", NodeType::Range(RangeKind::InlineBuffer)),
    ("DescriptorTexelBuffer", NodeType::Range(RangeKind::TexelBuffer)),
    ("DescriptorConstTexelBuffer", NodeType::Range(RangeKind::TexelBuffer)),
    ("DescriptorResource", NodeType::Range(RangeKind::Image)),
    ("DescriptorImage", NodeType::Range(RangeKind::Image)),
    ("DescriptorSampler", NodeType::Range(RangeKind::Sampler)),
    ("DescriptorCombinedTexture", NodeType::Range(RangeKind::CombinedImageSampler)),
    ("DescriptorFmask", NodeType::Range(RangeKind::Fmask)),
    ("DescriptorMutable", NodeType::Range(RangeKind::Mutable)),
];

pub fn name_of<T: PartialEq>(choices: &[(&'static str, T)], value: T) -> &'static str {
    choices.iter().find(|(_, choice)| *choice == value).expect("every value has a name").0
}
