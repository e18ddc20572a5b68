//! The control-flow graph, beside the listing. Only the blocks and edges near the view are in the document.

use std::fmt::Write;

use wavescope_core::explain::{self, Edge, Exit, GraphBlock, Part};
use web_sys::Element;
use yew::prelude::*;

use super::{counted, explanation, use_parts};
use crate::components::hooks::{ROW_PIXELS, use_window};
use crate::components::results::{lacking, pane};
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, Selection};

/// A wide graph shrinks to fit its pane, down to this many percent.
const SMALLEST_ZOOM: u32 = 75;
const KINDS: [(Exit, &str); 2] =
    [(Exit::Uniform, "the wave takes one side"), (Exit::Divergent, "lanes choose, and the wave may run both")];

#[component]
pub fn Graph(StoreProps { store }: &StoreProps) -> Html {
    let answer = use_parts(store, &[Part::Graph]);
    let graph = explanation(answer.as_deref()).and_then(|it| it.graph.as_ref());
    let (node, room) = (use_node_ref(), use_state_eq(|| u32::MAX));
    use_effect({
        let (node, room) = (node.clone(), room.setter());
        move || node.cast::<Element>().map_or((), |pane| room.set(pane.client_width() as u32))
    });
    let zoom = graph.map_or(100, |graph| (room.saturating_mul(100) / graph.width.max(1)).clamp(SMALLEST_ZOOM, 100));
    let window =
        use_window(graph.map_or(0, |graph| (graph.height as usize * zoom as usize / 100).div_ceil(ROW_PIXELS)));
    let Some(graph) = graph else {
        return pane(store, "graph", "Control flow", Html::default(), lacking(answer.as_deref()));
    };

    let [top, bottom] = [window.rows.start, window.rows.end].map(|row| (row * ROW_PIXELS * 100 / zoom as usize) as u32);
    let blocks = graph.blocks.iter().filter(|block| block.y + explain::Graph::BLOCK_HEIGHT >= top && block.y <= bottom);
    let is_near =
        |edge: &&Edge| edge.points.iter().any(|[_, y]| *y >= top) && edge.points.iter().any(|[_, y]| *y <= bottom);
    let dearest = graph.blocks.iter().map(|block| block.weighted_latency).max().unwrap_or(0);
    let (width, height) = (explain::Graph::BLOCK_WIDTH, explain::Graph::BLOCK_HEIGHT);
    let style = format!(
        "width: {}px; height: {}px; --width: {width}px; --height: {height}px; zoom: {zoom}%",
        graph.width, graph.height
    );
    let body = html! {
        <>
            <div ref={node} class="body" tabindex="0" role="group" aria-label="Blocks" onscroll={window.onscroll}>
                <div class="canvas" {style}>
                    <svg aria-hidden="true">{ for graph.edges.iter().filter(is_near).map(|it| edge(graph, it)) }</svg>
                    <>{ for blocks.map(|it| block(store, it, dearest)) }</>
                </div>
            </div>
            <footer>
                for (exit, meaning) in KINDS {
                    <span class={classes!("kind", kind(exit))}><b>{ kind(exit) }</b>{ ": " }{ meaning }</span>
                }
                <span class="kind masked">{ "some lanes may be off" }</span>
            </footer>
        </>
    };
    let count = |exit| graph.blocks.iter().filter(|block| block.exit == exit).count();
    let blocks = counted(graph.blocks.len() as u32, "block");
    let summary =
        format!("{blocks} · {} uniform and {} divergent branches", count(Exit::Uniform), count(Exit::Divergent));
    pane(store, "graph", "Control flow", html! { <span class="hint summary">{ summary }</span> }, body)
}

fn kind(exit: Exit) -> Option<&'static str> {
    match exit {
        Exit::Uniform => Some("uniform"),
        Exit::Divergent => Some("divergent"),
        Exit::Always | Exit::End => None,
    }
}

fn edge(graph: &explain::Graph, edge: &Edge) -> Html {
    let mut path = String::new();
    for [x, y] in &edge.points {
        _ = write!(path, "{}{x} {y}", if path.is_empty() { 'M' } else { 'L' });
    }
    let head = edge.points.last().map(|[x, y]| format!("M{x} {y}l-4 -7h8z"));
    html! { <g class={kind(graph.blocks[edge.from as usize].exit)}><path d={path} /><path class="head" d={head} /></g> }
}

fn block(store: &Store, block: &GraphBlock, dearest: u32) -> Html {
    let rows = block.first_row..=block.last_row;
    let is_selected = match &store.selection {
        Some(Selection::Rows(selected)) => selected.first().is_some_and(|row| rows.contains(row)),
        other => other.as_ref().and_then(Selection::row).is_some_and(|row| rows.contains(&row)),
    };
    let source = rows.clone().rev().find_map(|row| store.line_of(row));
    let source = source.and_then(|it| store.work.tabs.line(&it.file, it.first));
    let share = u64::from(block.weighted_latency) * 100 / u64::from(dearest.max(1));
    html! {
        <button
            key={block.first_row}
            class={classes!("block", kind(block.exit), block.is_masked.then_some("masked"))}
            style={format!("left: {}px; top: {}px; --share: {share}%", block.x, block.y)}
            title={format!("One pass: latency {}, inverse throughput {}", block.latency, block.inverse_throughput)}
            aria-pressed={is_selected.to_string()}
            onclick={action(store, move |_| Action::Select(Some(Selection::Rows(rows.clone().collect()))))}
        >
            <span>
                <strong>{ &block.name }</strong>
                if block.loop_depth > 0 { <span class="hint">{ format!("loop {}", block.loop_depth) }</span> }
                <b>{ kind(block.exit) }</b>
            </span>
            <span class="hint">{ format!("{} instr. · ~{} cycles", block.instructions, block.latency) }</span>
            <code>{ source }</code>
        </button>
    }
}
