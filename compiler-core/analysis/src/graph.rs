//! The control-flow graph of machine code, laid out for drawing.

use serde::{Deserialize, Serialize};

use crate::flow::Exit;

/// Lengths are in pixels, from the top left corner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    pub width: u32,
    pub height: u32,
    /// In the order of the code.
    pub blocks: Vec<GraphBlock>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphBlock {
    /// Its label, or `B` and its index if no branch lands on it.
    pub name: String,
    pub first_row: u32,
    pub last_row: u32,
    pub instructions: u32,
    /// Estimated cycles for one pass, stalls included.
    pub latency: u32,
    /// That, times how often the block is taken to run: its share of the shader's latency.
    pub weighted_latency: u32,
    /// Estimated cycles for one pass on a full SIMD.
    pub inverse_throughput: u32,
    pub loop_depth: u32,
    /// Some of the wave's lanes may sit it out.
    pub is_masked: bool,
    pub exit: Exit,
    /// The top left corner of a box of [`Graph::BLOCK_WIDTH`] by [`Graph::BLOCK_HEIGHT`].
    pub x: u32,
    pub y: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// Indices of blocks. An edge that closes a loop has `to <= from`.
    pub from: u32,
    pub to: u32,
    /// A branch is taken; otherwise the code runs on.
    pub is_jump: bool,
    /// The corners of a line from the bottom of one box to the top of the other.
    pub points: Vec<[u32; 2]>,
}

impl Graph {
    pub const BLOCK_WIDTH: u32 = 168;
    pub const BLOCK_HEIGHT: u32 = 56;
}
