//! The pane with the listing: its tools above, and what is selected below.

use std::rc::Rc;

use wavescope_core::ShaderReport;
use wavescope_core::explain::{Explanation, Part};
use yew::prelude::*;

use super::downloads::Downloads;
use super::inspector::Inspector;
use super::search::{Search, use_search};
use super::{explanation, use_parts};
use crate::components::controls::{CopyButton, checkbox};
use crate::components::hooks::use_dispatch;
use crate::components::listing::{self, Listing, Marks, Relation};
use crate::components::results::{pane, stage_names};
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, GoodResult, Selection};
use crate::syntax;

#[component]
pub fn Code(StoreProps { store }: &StoreProps) -> Html {
    let (show_words, search, on_action) = (use_state(|| false), use_search(store), use_dispatch(store));
    let relations = use_relations(store, search.found.clone());
    let Some((result, shader)) = store.last_good.as_deref().zip(store.shader()) else {
        return pane(store, "isa", "Machine code", Html::default(), Html::default());
    };
    let is_inspecting = store.selection.as_ref().and_then(Selection::row).is_some();
    let body = html! {
        <>
            <Listing
                {shader}
                show_words={*show_words}
                explanation={store.explanation().cloned()}
                marks={marks(store, relations.clone())}
                overlay={store.shown_overlay()}
                {on_action}
            />
            <footer>
                { listing::legend() }
                <div class="tools">
                    { peak(store) }
                    { checkbox("Words", *show_words, false, Callback::from(move |show| show_words.set(show))) }
                </div>
            </footer>
            <div aria-live="polite">if is_inspecting { <Inspector store={store.clone()} {relations} /> }</div>
            if !is_inspecting { { assumptions(result, shader) } }
        </>
    };
    pane(store, "isa", "Machine code", header(store, result, shader, &search), body)
}

fn header(store: &Store, result: &GoodResult, shader: &Rc<ShaderReport>, search: &Search) -> Html {
    let (summary, copied) =
        (format!("{} · {} · wave{}", result.target, stage_names(shader), shader.wave_size), shader.clone());
    html! {
        <>
            <span class="hint summary" title={summary.clone()}>{ summary }</span>
            <div class="tools">
                { search.html(store) }
                <CopyButton text={move |()| listing::plain_text(&copied.code)} />
                <Downloads store={store.clone()} />
            </div>
        </>
    }
}

fn marks(store: &Store, relations: Rc<Vec<Option<Relation>>>) -> Marks {
    Marks {
        file: Some(store.work.tabs.shown().name.clone()),
        selected_lines: store.selected_lines.clone(),
        pointed_line: store.pointed_line.clone(),
        selection: store.selection.clone(),
        relations,
        jump: store.listing_jump,
    }
}

/// What each row has to do with the selection and the search.
#[hook]
fn use_relations(store: &Store, found: Rc<Vec<u32>>) -> Rc<Vec<Option<Relation>>> {
    let answer = use_parts(store, if store.selection.is_some() { &[Part::Uses, Part::Waits] } else { &[] });
    let rows = store.shader().map_or(0, |shader| shader.code.len());
    use_memo((rows, store.selection.clone(), answer, found), |(rows, selection, answer, found)| {
        relations(*rows, selection.as_ref(), explanation(answer.as_deref()), found)
    })
}

fn relations(
    rows: usize,
    selection: Option<&Selection>,
    explanation: Option<&Explanation>,
    found: &[u32],
) -> Vec<Option<Relation>> {
    let mut relations = Vec::new();
    let mut relate = |related: &[u32], relation| {
        for &row in related.iter().filter(|&&row| (row as usize) < rows) {
            relations.resize(rows, None);
            let known = &mut relations[row as usize];
            let is_both =
                matches!((*known, relation), (Some(Relation::Reads | Relation::ReadsAndWrites), Relation::Writes));
            *known = Some(if is_both { Relation::ReadsAndWrites } else { relation });
        }
    };
    relate(found, Relation::Found);
    match selection {
        Some(Selection::Rows(members)) => relate(members, Relation::Member),
        Some(Selection::Instruction(row)) => {
            let waits = explanation.and_then(|it| it.waits.as_deref()).unwrap_or_default();
            waits.iter().filter(|wait| wait.row == *row).for_each(|wait| relate(&wait.waits_for, Relation::Awaited));
        }
        Some(Selection::Register(_, operand)) => {
            let (all, dwords) =
                (explanation.and_then(|it| it.uses.as_deref()).unwrap_or_default(), syntax::dwords(operand));
            let uses = all.iter().filter(|uses| dwords.contains(&uses.name));
            uses.clone().for_each(|uses| relate(&uses.reads, Relation::Reads));
            uses.for_each(|uses| relate(&uses.writes, Relation::Writes));
        }
        None => {}
    }
    relations
}

fn peak(store: &Store) -> Option<Html> {
    let pressure = store.explanation()?.pressure.as_ref()?;
    let row = pressure.peak_row;
    let onclick = action(store, move |_| Action::Select(Some(Selection::Instruction(row))));
    let text = format!("Peak: {} VGPRs", pressure.vgprs.get(row as usize)?);
    Some(html! { <button class="link peak" title="Show what is live there" {onclick}>{ text }</button> })
}

fn assumptions(result: &GoodResult, shader: &ShaderReport) -> Html {
    html! {
        <details class="assumptions" open=true>
            <summary>{ "Assumptions" }</summary>
            <ul aria-label="Assumptions" tabindex="0">
                { for result.assumptions.iter().map(|assumption| html! { <li>{ assumption }</li> }) }
                <li>{ format!("Wave{}: {}", shader.wave_size, shader.wave_size_reason) }</li>
                if !result.ignored_keys.is_empty() {
                    <li>{ "These keys have no effect: " }{ result.ignored_keys.join(", ") }</li>
                }
            </ul>
        </details>
    }
}
