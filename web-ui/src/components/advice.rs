//! What the compiled code suggests changing, below the editor.

use wavescope_core::explain::{Advice, AdviceKind};
use yew::prelude::*;

use super::{Store, StoreProps, action};
use crate::state::Action;

const MOST_SHOWN: usize = 20;

#[component]
pub(super) fn AdviceList(StoreProps { store }: &StoreProps) -> Html {
    let all = store.explanation().and_then(|it| it.advice.as_deref()).unwrap_or_default();
    html! {
        <ul class="problems advice" aria-label="Advice" hidden={store.stale || all.is_empty()}>
            { for all.iter().take(MOST_SHOWN).map(|advice| entry(store, advice)) }
            if all.len() > MOST_SHOWN { <li class="hint">{ format!("and {} more", all.len() - MOST_SHOWN) }</li> }
        </ul>
    }
}

fn entry(store: &Store, advice: &Advice) -> Html {
    let (class, kind) = if advice.kind == AdviceKind::MissingNonUniform {
        ("badge warning", "wrong")
    } else {
        ("badge accent", "advice")
    };
    let place = advice.source.as_ref().map_or_else(|| "show".into(), |it| super::line_name(store, &it.file, it.line));
    let shown = advice.clone();
    html! {
        <li>
            <span {class}>{ kind }</span>
            <span class="message">
                <strong>{ &advice.title }</strong>{ " " }
                <button class="link" onclick={action(store, move |_| Action::ShowAdvice(shown.clone()))}>{ place }</button>
                <span class="hint">{ &advice.message }</span>
            </span>
        </li>
    }
}
