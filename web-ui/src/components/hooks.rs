//! Hooks that several views use.

use std::ops::Range;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use web_sys::Element;
use yew::prelude::*;

use super::Store;
use crate::compiler::{Answer, Input, Query, analyst};
use crate::state::Action;

/// The height of a row in a long list, and of `--row` in the styles.
pub const ROW_PIXELS: usize = 20;
/// Rows come and go in steps of this many.
const STEP_ROWS: usize = 4;
/// How many wait above and below the view. Each edit redraws them, so there are many only while the list scrolls.
const SPARE_ROWS: usize = 2;
const SPARE_ROWS_IN_MOTION: usize = 24;
const MOTION_MS: u32 = 300;
/// A list is at least this much shorter than the window, unless it is at its smallest.
const FRAME_PIXELS: usize = 150;
const SMALLEST_LIST_PIXELS: usize = 400;

/// The analyst's answer. The last one stays until that of a new question has arrived, so nothing flickers.
#[hook]
pub fn use_answer(question: Option<(Rc<Input>, Query)>) -> Option<Rc<Answer>> {
    let answer = use_state(|| None);
    let (setter, is_asked) = (answer.setter(), question.is_some());
    use_effect_with(question, move |question| {
        let ticket = question.clone().map(|(input, query)| {
            analyst().run(async move |mut turn| {
                let answer = turn.ask(&mut Input::clone(&input), &query).await;
                if !turn.is_superseded() {
                    setter.set(Some(Rc::new(answer)));
                }
            })
        });
        move || drop(ticket)
    });
    (*answer).clone().filter(|_| is_asked)
}

/// A question about the shown shader, whose index `query` gets.
pub fn about_shader(store: &Store, query: impl FnOnce(usize) -> Query) -> Option<(Rc<Input>, Query)> {
    Some((store.last_good.as_ref()?.input.clone(), query(store.shader_index)))
}

/// A callback that stays the same, so that a component which gets it need not render again.
#[hook]
pub fn use_dispatch(store: &Store) -> Callback<Action> {
    use_callback(store.dispatcher(), |action, dispatcher| dispatcher.dispatch(action))
}

/// The part of a long list that is worth having in the document.
pub struct Window {
    pub rows: Range<usize>,
    /// For the element that scrolls.
    pub onscroll: Callback<Event>,
    /// For the element of class `rows` inside it, whose padding stands in for the others.
    pub style: String,
}

#[hook]
pub fn use_window(total: usize) -> Window {
    let (step, rows_in_view) = (use_state_eq(|| 0), use_state_eq(rows_on_screen));
    let (spare, rest) = (use_state_eq(|| SPARE_ROWS), use_mut_ref(|| None));
    let setter = rows_in_view.setter();
    use_memo((), |()| EventListener::new(&gloo::utils::window(), "resize", move |_| setter.set(rows_on_screen())));
    let rows = rendered_rows(*step, *rows_in_view, *spare, total);
    let style = format!("--rows-above: {}; --rows-below: {};", rows.start, total - rows.end);
    let onscroll = Callback::from(move |event: Event| {
        step.set(event.target_unchecked_into::<Element>().scroll_top().max(0) as usize / (ROW_PIXELS * STEP_ROWS));
        spare.set(SPARE_ROWS_IN_MOTION);
        let spare = spare.setter();
        rest.replace(Some(Timeout::new(MOTION_MS, move || spare.set(SPARE_ROWS))));
    });
    Window { rows, onscroll, style }
}

/// Scrolls a list, whose first row lies below a heading, unless this row is in view.
pub fn reveal_row(list: &NodeRef, row: u32) {
    let Some(list) = list.cast::<Element>() else { return };
    let (row_pixels, height) = (ROW_PIXELS as i32, list.client_height());
    let (top, room) = (row as i32 * row_pixels, height - 3 * row_pixels);
    let offset = top - list.scroll_top();
    let distance = offset - offset.clamp(0, room.max(0));
    // A step with the arrow keys moves the list as little as it can. A jump shows what follows.
    list.set_scroll_top(if distance.abs() <= row_pixels { list.scroll_top() + distance } else { top - height / 3 });
}

fn rows_on_screen() -> usize {
    let height = gloo::utils::window().inner_height().ok().and_then(|height| height.as_f64());
    (height.unwrap_or_default() as usize).saturating_sub(FRAME_PIXELS).max(SMALLEST_LIST_PIXELS) / ROW_PIXELS
}

/// The scroll position may be that of a longer list which this one has just replaced.
fn rendered_rows(step: usize, rows_in_view: usize, spare: usize, total: usize) -> Range<usize> {
    let count = rows_in_view + STEP_ROWS + 2 * spare;
    let end = ((step * STEP_ROWS).saturating_sub(spare) + count).min(total);
    end.saturating_sub(count)..end
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn the_rendered_rows_cover_the_view_and_stay_few() {
        for total in [0, 1, 57, 59, 5000] {
            for top in 0..total {
                let rows = rendered_rows(top / STEP_ROWS, 50, SPARE_ROWS, total);
                assert!(rows.start <= top && rows.end >= total.min(top + 50), "row {top} of {total}");
                assert!(rows.len() <= 58 && rows.end <= total);
            }
        }
        assert_eq!(rendered_rows(400, 50, SPARE_ROWS, 30), 0..30);
    }
}
