//! Where a pipeline's descriptors and push constants are: PAL's root table, and the tables that it points to.
//!
//! Offsets and sizes are in dwords.

use serde::{Deserialize, Serialize};

use crate::Stage;

/// With no nodes, the compiler lays the resources out itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceMapping {
    pub nodes: Vec<RootNode>,
    pub immutable_samplers: Vec<ImmutableSampler>,
}

/// A range of the root table, whose dwords reach a shader in user SGPRs or through the spill table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RootNode {
    /// The stages that see the node.
    pub stages: Vec<Stage>,
    pub offset: u32,
    pub size: u32,
    pub content: RootContent,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RootContent {
    /// A pointer to a table of descriptors.
    Table(Vec<DescriptorRange>),
    /// Descriptors in the root table itself. The range has the node's offset and size.
    Descriptors(DescriptorRange),
    PushConstants,
    /// A pointer to the vertex buffers' descriptors, four dwords per binding.
    VertexBufferTable,
    StreamOutTable,
}

/// The descriptors of one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DescriptorRange {
    pub kind: RangeKind,
    pub set: u32,
    pub binding: u32,
    pub offset: u32,
    pub size: u32,
    /// From one array element to the next, or 0 if they follow each other directly.
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RangeKind {
    Buffer,
    /// Only the buffer's 64-bit address.
    CompactBuffer,
    /// The buffer's content itself.
    InlineBuffer,
    TexelBuffer,
    Image,
    Sampler,
    /// An image descriptor, then a sampler descriptor.
    CombinedImageSampler,
    Fmask,
    /// Any kind of descriptor.
    Mutable,
}

/// Sampler descriptors that are fixed when the pipeline is made, four dwords per array element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImmutableSampler {
    pub set: u32,
    pub binding: u32,
    pub words: Vec<u32>,
}

impl ResourceMapping {
    /// The ranges of a binding that a stage sees, each with its root node. An image and its sampler may be two.
    pub fn ranges(&self, stage: Stage, set: u32, binding: u32) -> impl Iterator<Item = (&RootNode, &DescriptorRange)> {
        let visible = self.nodes.iter().filter(move |node| node.stages.contains(&stage));
        let ranges = visible.flat_map(|node| node.ranges().iter().map(move |range| (node, range)));
        ranges.filter(move |(_, range)| (range.set, range.binding) == (set, binding))
    }
}

impl DescriptorRange {
    /// From one array element to the next.
    pub fn stride_bytes(&self) -> u32 {
        match self.kind {
            _ if self.stride != 0 => self.stride.wrapping_mul(4),
            RangeKind::CompactBuffer => 8,
            RangeKind::Buffer | RangeKind::TexelBuffer | RangeKind::Sampler => 16,
            RangeKind::Image | RangeKind::Fmask | RangeKind::Mutable => 32,
            RangeKind::CombinedImageSampler => 48,
            RangeKind::InlineBuffer => self.size.wrapping_mul(4),
        }
    }
}

impl RootNode {
    /// The range of its table that holds the push constants, in a pipeline that keeps them out of the root table.
    pub fn indirect_push_constants(&self) -> Option<&DescriptorRange> {
        let RootContent::Table(ranges) = &self.content else { return None };
        ranges.first().filter(|range| range.kind == RangeKind::InlineBuffer && range.set == u32::MAX)
    }

    pub fn ranges(&self) -> &[DescriptorRange] {
        match &self.content {
            RootContent::Table(ranges) => ranges,
            RootContent::Descriptors(range) => std::slice::from_ref(range),
            _ => &[],
        }
    }
}
