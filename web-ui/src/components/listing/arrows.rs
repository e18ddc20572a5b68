//! The arrows from branches to their labels, at the left of the listing. Inner ones lie nearer to the code.

use std::ops::Range;

use wavescope_core::CodeLine;
use yew::prelude::*;

use crate::components::hooks::ROW_PIXELS;

/// Arrows that find no lane free share the outermost.
const MOST_LANES: usize = 6;
/// The styles make room for this much a lane, and for one more.
const LANE_PIXELS: usize = 6;

#[derive(Debug, PartialEq, Eq)]
struct Arrow {
    from: usize,
    to: usize,
    lane: usize,
}

impl Arrow {
    fn top(&self) -> usize {
        self.from.min(self.to)
    }

    fn bottom(&self) -> usize {
        self.from.max(self.to)
    }
}

pub(super) struct Arrows(Vec<Arrow>);

impl Arrows {
    pub fn new(code: &[CodeLine]) -> Self {
        Self::between(code.iter().enumerate().filter_map(|(row, line)| Some((row, line.target? as usize))))
    }

    fn between(branches: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut arrows: Vec<_> = branches.map(|(from, to)| Arrow { from, to, lane: 0 }).collect();
        arrows.sort_unstable_by_key(|arrow| (arrow.bottom(), usize::MAX - arrow.top()));
        let mut free_from = [0; MOST_LANES];
        for arrow in &mut arrows {
            arrow.lane = free_from.iter().position(|&row| row <= arrow.top()).unwrap_or(MOST_LANES - 1);
            free_from[arrow.lane] = arrow.bottom() + 1;
        }
        Arrows(arrows)
    }

    pub fn lanes(&self) -> usize {
        self.0.iter().map(|arrow| arrow.lane + 1).max().unwrap_or(0)
    }

    /// Those that start or end near these rows, and for each lane one that only passes by.
    pub fn draw(&self, rows: &Range<usize>, selected: Option<u32>) -> Html {
        let width = (self.lanes() + 1) * LANE_PIXELS;
        let y = |row: usize| (row.clamp(rows.start.saturating_sub(1), rows.end) * ROW_PIXELS + ROW_PIXELS / 2) as isize;
        let y = |row| y(row) - (rows.start * ROW_PIXELS) as isize;
        let mut passed = [false; MOST_LANES];
        let in_view = self.0.iter().filter(|arrow| arrow.top() < rows.end && arrow.bottom() >= rows.start);
        let drawn = in_view.filter(|arrow| {
            rows.contains(&arrow.from) || rows.contains(&arrow.to) || !std::mem::replace(&mut passed[arrow.lane], true)
        });
        let path = |&Arrow { from, to, lane }: &Arrow| {
            let x = width - (lane + 1) * LANE_PIXELS - 2;
            let is_selected = selected.is_some_and(|row| [from, to].contains(&(row as usize)));
            let class = classes!((to < from).then_some("back"), is_selected.then_some("selected"));
            html! { <path {class} d={format!("M{width} {}H{x}V{}H{width}m-4 -3l4 3l-4 3", y(from), y(to))} /> }
        };
        let [width, height] = [width, rows.len() * ROW_PIXELS].map(|pixels| pixels.to_string());
        html! { <svg class="arrows" aria-hidden="true" {width} {height}>{ for drawn.map(path) }</svg> }
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn nested_arrows_lie_inside_and_lanes_are_used_again() {
        let arrows = Arrows::between([(3, 6), (9, 1), (11, 14)].into_iter());
        let lanes: Vec<_> = arrows.0.iter().map(|arrow| (arrow.from, arrow.lane)).collect();
        assert_eq!(lanes, [(3, 0), (9, 1), (11, 0)]);
        assert_eq!(Arrows::between((0..50).map(|row| (row, 100))).lanes(), MOST_LANES);
    }
}
