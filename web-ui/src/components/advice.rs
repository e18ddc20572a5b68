//! What the compiled code suggests changing, below the editor. Advice of one kind shares an entry.

use wavescope_core::explain::{Advice, AdviceKind};
use yew::prelude::*;

use super::{Store, StoreProps, action, line_name};
use crate::state::Action;

const MOST_PLACES: usize = 12;

#[component]
pub(super) fn AdviceList(StoreProps { store }: &StoreProps) -> Html {
    let all = store.explanation().and_then(|it| it.advice.as_deref()).unwrap_or_default();
    html! {
        <ul class="problems advice" aria-label="Advice" hidden={store.stale || all.is_empty()}>
            { for all.chunk_by(|a, b| a.kind == b.kind).map(|alike| entry(store, alike)) }
        </ul>
    }
}

/// The words are those for the selected line, or else for the first.
fn entry(store: &Store, alike: &[Advice]) -> Html {
    let is_selected = |advice: &&Advice| {
        advice
            .source
            .as_ref()
            .zip(store.selected_lines.as_ref())
            .is_some_and(|(it, lines)| lines.contains(&it.file, it.line))
    };
    let told = alike.iter().find(is_selected).unwrap_or(&alike[0]);
    let (class, label) = match told.kind {
        AdviceKind::MissingNonUniform => ("badge warning", "wrong"),
        _ => ("badge accent", "advice"),
    };
    let place = |advice: &Advice| {
        let name = advice.source.as_ref().map_or_else(|| "show".into(), |it| line_name(store, &it.file, it.line));
        let (is_told, shown) = (std::ptr::eq(advice, told), advice.clone());
        let onclick = action(store, move |_| Action::ShowAdvice(shown.clone()));
        html! { <>{ " " }<button class="link" aria-current={is_told.then_some("true")} {onclick}>{ name }</button></> }
    };
    html! {
        <li>
            <span {class}>{ label }</span>
            <span class="message">
                <strong>{ &told.title }</strong>
                { for alike.iter().take(MOST_PLACES).map(place) }
                if alike.len() > MOST_PLACES { { format!(" and {} more", alike.len() - MOST_PLACES) } }
                <span class="hint">{ &told.message }</span>
            </span>
        </li>
    }
}
