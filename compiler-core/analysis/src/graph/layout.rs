//! Places the boxes of a graph in ranks, and routes its edges around them.
//!
//! A block lies one rank below the lowest block that leads forward to it, so the arms of a uniform `if` stand side by
//! side. An edge to the next rank crosses the gap between the two. Longer ones run in tracks to the right of all boxes,
//! and those that close a loop in tracks to the left, with the shorter edges nearer in.

use super::{Edge, Graph};

const MARGIN: u32 = 12;
const COLUMN_GAP: u32 = 24;
const RANK_GAP: u32 = 40;
const TRACK_GAP: u32 = 12;
/// Edges beyond this many side by side share the outermost track.
const MAX_TRACKS: usize = 24;
/// How far a routed edge is set off from the middle of its boxes, and from their tops and bottoms.
const SIDE_STEP: u32 = 48;
const CLEARANCE: u32 = 14;

pub(super) fn arrange(graph: &mut Graph) {
    let mut ranks = vec![0; graph.blocks.len()];
    for edge in graph.edges.iter().filter(|edge| edge.to > edge.from) {
        ranks[edge.to as usize] = ranks[edge.to as usize].max(ranks[edge.from as usize] + 1);
    }
    let mut widths = vec![0; ranks.iter().max().map_or(0, |last| last + 1)];
    ranks.iter().for_each(|&rank| widths[rank] += 1);
    let ends = |edge: &Edge| (ranks[edge.from as usize], ranks[edge.to as usize]);
    let (left, left_tracks) = tracks(graph.edges.iter().map(ends).map(|(from, to)| (to <= from).then_some((to, from))));
    let (right, right_tracks) =
        tracks(graph.edges.iter().map(ends).map(|(from, to)| (to > from + 1).then(|| (from + 1, to - 1))));

    let span = |columns: u32| (columns * (Graph::BLOCK_WIDTH + COLUMN_GAP)).saturating_sub(COLUMN_GAP);
    let (start, widest) = (MARGIN + left_tracks * TRACK_GAP, span(widths.iter().copied().max().unwrap_or(0)));
    let mut placed = vec![0; widths.len()];
    for (block, &rank) in graph.blocks.iter_mut().zip(&ranks) {
        block.x = start + (widest - span(widths[rank])) / 2 + placed[rank] * (Graph::BLOCK_WIDTH + COLUMN_GAP);
        block.y = RANK_GAP / 2 + rank as u32 * (Graph::BLOCK_HEIGHT + RANK_GAP);
        placed[rank] += 1;
    }
    graph.width = start + widest + right_tracks * TRACK_GAP + MARGIN;
    graph.height = widths.len() as u32 * (Graph::BLOCK_HEIGHT + RANK_GAP);

    for (edge, sides) in graph.edges.iter_mut().zip(left.into_iter().zip(right)) {
        let [from, to] = [edge.from, edge.to].map(|block| &graph.blocks[block as usize]);
        let [from_x, to_x] = [from, to].map(|block| block.x + Graph::BLOCK_WIDTH / 2);
        let (bottom, top) = (from.y + Graph::BLOCK_HEIGHT, to.y);
        let (from_x, track_x, to_x) = match sides {
            (Some(track), _) => (from_x - SIDE_STEP, start - (track + 1) * TRACK_GAP, to_x - SIDE_STEP),
            (_, Some(track)) => (from_x + SIDE_STEP, start + widest + (track + 1) * TRACK_GAP, to_x + SIDE_STEP),
            _ => {
                let middle = bottom + RANK_GAP / 2;
                edge.points = vec![[from_x, bottom], [from_x, middle], [to_x, middle], [to_x, top]];
                continue;
            }
        };
        let (below, above) = (bottom + CLEARANCE, top - CLEARANCE);
        edge.points =
            vec![[from_x, bottom], [from_x, below], [track_x, below], [track_x, above], [to_x, above], [to_x, top]];
    }
}

/// Gives each span, of the first and the last rank that an edge passes, a track in which it overlaps no other. Also
/// returns how many tracks that takes.
fn tracks(spans: impl Iterator<Item = Option<(usize, usize)>>) -> (Vec<Option<u32>>, u32) {
    let spans: Vec<_> = spans.collect();
    let mut order: Vec<_> = spans.iter().enumerate().filter_map(|(edge, &span)| Some((edge, span?))).collect();
    order.sort_by_key(|&(_, (first, last))| last - first);
    let mut taken = vec![std::collections::BTreeMap::new(); MAX_TRACKS];
    let mut tracks = vec![None; spans.len()];
    for (edge, (first, last)) in order {
        let free = taken.iter().position(|track| track.range(..=last).next_back().is_none_or(|(_, &end)| end < first));
        let track = free.unwrap_or(MAX_TRACKS - 1);
        taken[track].insert(first, last);
        tracks[edge] = Some(track as u32);
    }
    (tracks, taken.iter().filter(|track| !track.is_empty()).count() as u32)
}
