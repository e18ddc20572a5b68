//! The pane that shows the compiled shader in another language. Until one is picked, it is only its header.

use wavescope_core::Language;
use yew::prelude::*;

use super::controls::CopyButton;
use super::editor::Viewer;
use super::{Store, StoreProps, action};
use crate::state::{Action, Translated};

#[component]
pub(super) fn Languages(StoreProps { store }: &StoreProps) -> Html {
    let (text, is_stale) = match &store.translated {
        Translated::Text { text, is_stale } => (Some(text.clone()), *is_stale),
        Translated::Awaited | Translated::Refused(_) => (None, false),
    };
    let class = classes!("pane", "languages", store.language.map(|_| "open"), is_stale.then_some("stale"));
    html! {
        <section {class} aria-label="Other languages">
            <header>
                <h2>{ "View as" }</h2>
                <div class="segments">{ for Language::ALL.map(|language| toggle(store, language)) }</div>
                if is_stale { <span class="badge warning" title="The last text that could be made">{ "stale" }</span> }
                if let Some(text) = text {
                    <div class="tools"><CopyButton text={move |()| text.to_string()} /></div>
                }
            </header>
            if store.language.is_some() {
                { body(&store.translated) }
            }
        </section>
    }
}

fn toggle(store: &Store, language: Language) -> Html {
    let is_picked = store.language == Some(language);
    let onclick = action(store, move |_| Action::PickLanguage((!is_picked).then_some(language)));
    html! { <button aria-pressed={is_picked.to_string()} {onclick}>{ language.name() }</button> }
}

fn body(translated: &Translated) -> Html {
    match translated {
        Translated::Awaited => html! { <div class="placeholder">{ "Translating…" }</div> },
        Translated::Refused(cause) => html! { <div class="placeholder">{ &**cause }</div> },
        Translated::Text { text, .. } => html! { <Viewer id="viewer" label="Translated shader" text={text.clone()} /> },
    }
}
