//! The control-flow graph of machine code, laid out for drawing.

mod layout;

use serde::{Deserialize, Serialize};
use wavescope_isa::Listing;

use crate::{Exit, Flow, Rows, Timing};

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

    pub fn of(listing: &Listing, flow: &Flow, timing: &Timing, rows: &Rows) -> Self {
        let mut graph = Graph::default();
        let is_in_divergent_loop = divergent_loops(flow);
        for (index, (block, timing)) in flow.blocks.iter().zip(&timing.blocks).enumerate() {
            let label = listing.lines[block.instructions.start].label;
            graph.blocks.push(GraphBlock {
                name: label.map_or_else(|| format!("B{index}"), |label| label.to_string()),
                first_row: rows.of(block.instructions.start) - u32::from(label.is_some()),
                last_row: rows.of(block.instructions.end - 1),
                instructions: block.instructions.len() as u32,
                latency: timing.latency,
                weighted_latency: (f64::from(timing.latency) * block.depth.weight()).round() as u32,
                inverse_throughput: timing.inverse_throughput,
                loop_depth: block.depth.loops as u32,
                is_masked: block.depth.divergent_arms > 0 || is_in_divergent_loop[index],
                exit: block.exit,
                x: 0,
                y: 0,
            });
            let ways = [(block.runs_on.then_some(index + 1), false), (block.target, true)];
            graph.edges.extend(ways.into_iter().filter_map(|(to, is_jump)| {
                Some(Edge { from: index as u32, to: to? as u32, is_jump, points: Vec::new() })
            }));
        }
        layout::arrange(&mut graph);
        graph
    }
}

/// For each block, whether it lies in a loop that lanes leave apart.
fn divergent_loops(flow: &Flow) -> Vec<bool> {
    let mut is_inside = vec![false; flow.blocks.len()];
    for (first, last) in flow.loops() {
        let leaves =
            |block: usize| flow.blocks[block].exit == Exit::Divergent && flow.successors(block).any(|to| to > last);
        if !is_inside[first] && (first..=last).any(leaves) {
            is_inside[first..=last].fill(true);
        }
    }
    is_inside
}
