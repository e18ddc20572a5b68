//! The pane with the listing: its search and its tools above, and what is selected below.

use std::rc::Rc;

use wavescope_core::explain::{Explanation, Part};
use wavescope_core::{CodeLine, ShaderReport};
use yew::prelude::*;

use super::inspector::Inspector;
use super::{explanation, use_parts};
use crate::compiler::{Answer, Query, analyst};
use crate::components::controls::{CopyButton, Icon, checkbox, download, value_of, when_some};
use crate::components::hooks::use_dispatch;
use crate::components::listing::{self, Listing, Marks, Relation};
use crate::components::results::{pane, stage_names};
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, GoodResult, Selection};
use crate::syntax;

#[component]
pub fn Code(StoreProps { store }: &StoreProps) -> Html {
    let (show_words, wanted) = (use_state(|| false), use_state(String::new));
    let answer = use_parts(store, if store.selection.is_some() { &[Part::Uses, Part::Waits] } else { &[] });
    let shader = store.shader().cloned();
    let found = use_memo((shader.clone(), wanted.to_ascii_lowercase()), |(shader, wanted)| {
        shader.as_ref().map(|shader| search(&shader.code, wanted)).unwrap_or_default()
    });
    let sources = (shader, store.selection.clone(), found.clone(), answer);
    let related = use_memo(sources, |(shader, selection, found, answer)| {
        let rows = shader.as_ref().map_or(0, |shader| shader.code.len());
        relations(rows, selection.as_ref(), explanation(answer.as_deref()), found)
    });
    let on_action = use_dispatch(store);
    let is_inspecting = store.selection.as_ref().and_then(Selection::row).is_some();

    let (header, body) = store.last_good.as_deref().zip(store.shader()).map_or_else(Default::default, |(result, shader)| {
        let marks = Marks {
            file: Some(store.work.tabs.shown().name.clone()),
            selected_lines: store.selected_lines.clone(),
            pointed_line: store.pointed_line.clone(),
            selection: store.selection.clone(),
            relations: related.clone(),
            jump: store.listing_jump,
        };
        let (setter, copied) = (show_words.setter(), shader.clone());
        let header = html! {
            <>
                <span class="hint summary">{ format!("{} · {} · wave{}", result.target, stage_names(shader), shader.wave_size) }</span>
                <div class="tools">
                    { search_box(store, &wanted, &found) }
                    <CopyButton text={move |()| listing::plain_text(&copied.code)} />
                    <Downloads store={store.clone()} />
                </div>
            </>
        };
        let body = html! {
            <>
                <Listing {shader} show_words={*show_words} explanation={store.explanation().cloned()} {marks} overlay={store.shown_overlay()} {on_action} />
                <footer>
                    { listing::legend() }
                    <div class="tools">
                        { peak(store) }
                        { checkbox("Words", *show_words, false, Callback::from(move |show| setter.set(show))) }
                    </div>
                </footer>
                <div aria-live="polite" class="drawer">
                    if is_inspecting {
                        <Inspector store={store.clone()} relations={related.clone()} />
                    }
                </div>
                if !is_inspecting { { assumptions(result, shader) } }
            </>
        };
        (header, body)
    });
    pane(store, "isa", "Machine code", header, body)
}

/// The rows that contain `wanted`, which is in lower case.
fn search(code: &[CodeLine], wanted: &str) -> Vec<u32> {
    let rows = (0..).zip(code).filter(|(_, line)| line.text.to_ascii_lowercase().contains(wanted));
    if wanted.is_empty() { Vec::new() } else { rows.map(|(row, _)| row).collect() }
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

/// Enter selects the next row that is found, and with Shift the one before.
fn search_box(store: &Store, wanted: &UseStateHandle<String>, found: &Rc<Vec<u32>>) -> Html {
    let selected = store.selection.as_ref().and_then(Selection::row);
    let position = found.iter().position(|&row| Some(row) == selected).map(|index| format!("{} of ", index + 1));
    let count = (!wanted.is_empty()).then(|| format!("{}{}", position.unwrap_or_default(), found.len()));
    let (setter, shader) = (wanted.setter(), store.shader().cloned());
    let oninput = when_some(&action(store, Action::ShowRow), move |event: InputEvent| {
        setter.set(value_of(&event));
        search(&shader.as_ref()?.code, &value_of(&event).to_ascii_lowercase()).first().copied()
    });
    let select = action(store, |row| Action::Select(Some(Selection::Instruction(row))));
    let found = found.clone();
    let onkeydown = when_some(&select, move |event: KeyboardEvent| {
        let next = if event.shift_key() {
            found.iter().rfind(|&&row| Some(row) < selected).or(found.last())
        } else {
            found.iter().find(|&&row| Some(row) > selected).or(found.first())
        };
        next.copied().filter(|_| event.key() == "Enter")
    });
    html! {
        <label class="search">
            { Icon::Search.html() }
            <input type="search" aria-label="Find in the listing" placeholder="Find" spellcheck="false" {oninput} {onkeydown} />
            <output aria-label="Rows found">{ count }</output>
        </label>
    }
}

fn peak(store: &Store) -> Option<Html> {
    let pressure = store.explanation()?.pressure.as_ref()?;
    let row = pressure.peak_row;
    let onclick = action(store, move |_| Action::Select(Some(Selection::Instruction(row))));
    let text = format!("Peak: {} VGPRs", pressure.vgprs.get(row as usize)?);
    Some(html! { <button class="link peak" title="Show what is live there" {onclick}>{ text }</button> })
}

#[component]
fn Downloads(StoreProps { store }: &StoreProps) -> Html {
    let ticket = use_mut_ref(|| None);
    let Some((result, shader)) = store.last_good.clone().zip(store.shader().cloned()) else { return Html::default() };
    let stem = format!("{}.{}", store.work.tabs.compiled().name, result.target);
    let name = format!("{stem}.{}.s", shader.hardware_stage);
    let save_listing = move |_| download(&name, listing::plain_text(&shader.code).as_bytes());
    let notify =
        action(store, |cause: String| Action::Notify(Some(format!("There is no code object: {cause}").into())));
    let save_object = move |_| {
        let (name, notify, mut input) = (format!("{stem}.elf"), notify.clone(), (*result.input).clone());
        ticket.replace(Some(analyst().run(
            async move |mut turn| match turn.ask(&mut input, &Query::CodeObject).await {
                Answer::CodeObject(bytes) => download(&name, &bytes),
                other => notify.emit(other.refusal().into()),
            },
        )));
    };
    html! {
        <>
            <button class="button small square" popovertarget="downloads" aria-label="Download" title="Download" style="anchor-name: --downloads">
                { Icon::Download.html() }
            </button>
            <div id="downloads" class="options menu" popover="auto" role="dialog" aria-label="Downloads" style="--anchor: --downloads">
                <button popovertarget="downloads" onclick={save_listing}>
                    <strong>{ "Listing (.s)" }</strong><span class="hint">{ "This stage, in LLVM’s syntax" }</span>
                </button>
                <button popovertarget="downloads" onclick={save_object}>
                    <strong>{ "Code object (.elf)" }</strong><span class="hint">{ "Every stage, with PAL’s metadata" }</span>
                </button>
            </div>
        </>
    }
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
