//! The frame of the page, and the loop from state to compiler and back.

use yew::prelude::*;

use super::decoder::Decoder;
use super::files::DropZone;
use super::languages::Languages;
use super::results::Results;
use super::source::Source;
use super::toolbar::Toolbar;
use super::{Store, action};
use crate::compiler::Compiler;
use crate::state::{Action, State, View};

#[component]
pub fn App() -> Html {
    let store = use_reducer(State::default);
    let compiler = use_memo((), |()| Compiler::start(action(&store, Action::Compiled)));
    let input = (store.tabs.open.clone(), store.tabs.compiled().id, store.defines.clone());
    use_effect_with((input, store.target, store.options.clone(), store.language), {
        let store = store.clone();
        move |_| compiler.submit(store.task())
    });

    html! {
        <DropZone store={store.clone()}>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" width="22" height="22" />{ "Wavescope" }</h1>
                <nav aria-label="Tools">
                    { tab(&store, View::Playground, "Playground") }
                    { tab(&store, View::Decoder, "Register decoder") }
                </nav>
                <p>
                    <strong>{ "This is Wavescope’s own compiler, not AMD’s:" }</strong>
                    { " a driver’s code will differ. Your shader never leaves this browser." }
                </p>
            </header>
            <Toolbar store={store.clone()} />
            // The playground is hidden and not removed, so that the editor keeps its history.
            <main class="playground" hidden={store.view != View::Playground}>
                <div class="sources">
                    <Source store={store.clone()} />
                    <Languages store={store.clone()} />
                </div>
                <Results store={store.clone()} />
            </main>
            if store.view == View::Decoder {
                <Decoder store={store.clone()} />
            }
        </DropZone>
    }
}

fn tab(store: &Store, view: View, label: &'static str) -> Html {
    let current = (store.view == view).then_some("page");
    html! { <button aria-current={current} onclick={action(store, move |_| Action::Show(view))}>{ label }</button> }
}
