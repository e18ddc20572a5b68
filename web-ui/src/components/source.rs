//! The pane with the open files, the way back to closed ones, and the compiler's messages.

use yew::prelude::*;

use super::advice::AdviceList;
use super::editor::Editor;
use super::problems::{Links, Problems};
use super::tab_bar::TabBar;
use super::{Store, StoreProps, action};
use crate::document::{Body, Document};
use crate::state::Action;

#[component]
pub(super) fn Source(StoreProps { store }: &StoreProps) -> Html {
    let tabs = &store.work.tabs;
    let (shown, compiled) = (tabs.shown(), tabs.compiled());
    let links = Links {
        shown: shown.name.clone(),
        texts: tabs.open.iter().filter(|it| it.text().is_some()).map(|it| it.name.clone()).collect(),
        on_visit: action(store, Action::Visit),
    };
    html! {
        <section class="pane source" aria-label="Source">
            <header><TabBar store={store.clone()} /></header>
            <div class="notices" aria-live="polite">
                { for store.notice.as_deref().map(|text| notice(store, text)) }
                { for tabs.closed.iter().rev().map(|document| closed(store, document)) }
            </div>
            <Editor store={store.clone()} />
            { binary(shown) }
            if compiled.id != shown.id {
                <p class="includer hint">{ "Compiled as part of " }<strong>{ &*compiled.name }</strong></p>
            }
            <AdviceList store={store.clone()} />
            <Problems diagnostics={store.diagnostics.clone()} {links} />
        </section>
    }
}

fn binary(document: &Document) -> Html {
    let (kind, advice) = match document.body {
        Body::Text(_) => return Html::default(),
        Body::Spirv(..) => ("SPIR-V binary", "View it as SPIR-V, below, to read it."),
        Body::CodeObject(_) => ("ELF code object", "It is shown for the target that it was built for."),
    };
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

fn closed(store: &Store, document: &Document) -> Html {
    let id = document.id;
    html! {
        <div>
            <span>
                <strong>{ &*document.name }</strong>
                { if document.edited { " was closed, with your edits." } else { " was closed." } }
            </span>
            <button class="button small" onclick={action(store, move |_| Action::Restore(id))}>{ "Restore" }</button>
            <button class="button small" onclick={action(store, move |_| Action::Discard(id))}>{ "Discard" }</button>
        </div>
    }
}
