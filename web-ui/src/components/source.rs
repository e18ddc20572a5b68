//! The pane with the open file, the way back to edits that were set aside, and the compiler's messages.

use yew::prelude::*;

use super::editor::{Editor, EditorHandle};
use super::problems::Problems;
use super::{Store, StoreProps, action};
use crate::document::{Body, Document};
use crate::state::Action;

#[component]
pub(super) fn Source(StoreProps { store }: &StoreProps) -> Html {
    let handle = use_memo((), |()| EditorHandle::default());
    let document = &store.document;
    let on_visit = document.text().map(|_| {
        let handle = handle.clone();
        Callback::from(move |(line, column)| handle.reveal(line, column))
    });
    let body = match &document.body {
        Body::Text(text) => html! {
            <Editor
                handle={(*handle).clone()}
                text={text.clone()}
                opening={store.openings}
                diagnostics={store.diagnostics.clone()}
                on_edit={action(store, Action::Edit)}
            />
        },
        Body::Spirv(_) => {
            binary(document, "SPIR-V binary", "Pick another target or other options to compile it again.")
        }
        Body::CodeObject(_) => binary(document, "ELF code object", "It is shown for the target that it was built for."),
    };
    html! {
        <section class="pane source" aria-label="Source">
            <header>
                <h2>{ "Source" }</h2>
                <span class="file-name">{ &*document.name }</span>
                if document.edited { <span class="hint">{ "edited" }</span> }
            </header>
            <div class="notices" aria-live="polite">
                { for store.notice.as_deref().map(|text| notice(store, text)) }
                for (index, document) in store.set_aside.iter().enumerate().rev() {
                    { set_aside(store, index, document) }
                }
            </div>
            { body }
            <Problems diagnostics={store.diagnostics.clone()} {on_visit} />
        </section>
    }
}

fn binary(document: &Document, kind: &str, advice: &'static str) -> Html {
    html! {
        <div class="placeholder">
            <strong>{ &*document.name }</strong>
            <p>{ format!("{kind}, {} bytes", document.bytes().len()) }</p>
            <p>{ advice }</p>
        </div>
    }
}

fn notice(store: &Store, text: &str) -> Html {
    html! {
        <div>
            <span>{ text }</span>
            <button class="button small" onclick={action(store, |_| Action::Notify(None))}>{ "Dismiss" }</button>
        </div>
    }
}

fn set_aside(store: &Store, index: usize, document: &Document) -> Html {
    html! {
        <div>
            <span>{ "Your edits to " }<strong>{ &*document.name }</strong>{ " were set aside." }</span>
            <button class="button small" onclick={action(store, move |_| Action::Restore(index))}>{ "Restore" }</button>
            <button class="button small" onclick={action(store, move |_| Action::Discard(index))}>{ "Discard" }</button>
        </div>
    }
}
