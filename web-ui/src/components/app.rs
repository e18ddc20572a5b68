//! The frame of the page, and the loop from state to compiler and back.

use yew::prelude::*;

use super::decoder::Decoder;
use super::files::DropZone;
use super::languages::Languages;
use super::results::Results;
use super::source::Source;
use super::split::Split;
use super::theme::ThemeButton;
use super::toolbar::Toolbar;
use super::{Store, action};
use crate::compiler::{Compiler, faults};
use crate::share::{Shared, use_shared_store};
use crate::state::{Action, Tool};

const MANUAL: &str = "manual/playground.html";

#[component]
pub fn App() -> Html {
    let Shared { store, menus, alerts } = use_shared_store();
    use_memo((), |()| faults::listen(action(&store, Action::NoteFault)));
    let compiler = use_memo((), |()| Compiler::start(action(&store, Action::Compiled)));
    use_effect_with((store.work.clone(), store.language), {
        let store = store.clone();
        move |_| compiler.submit(store.task())
    });

    let sources =
        html! { <div class="sources"><Source store={store.clone()} /><Languages store={store.clone()} /></div> };
    let results = html! { <Results store={store.clone()} /> };
    html! {
        <DropZone store={store.clone()}>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" width="22" height="22" />{ "Wavescope" }</h1>
                <nav aria-label="Tools">
                    { tab(&store, Tool::Playground, "Playground") }
                    { tab(&store, Tool::Decoder, "Register decoder") }
                </nav>
                <p>
                    <strong>{ "Our own compiler, not AMD’s." }</strong>{ " " }
                    <a href="manual/measurements.html" target="_blank">{ "How close is it to the driver?" }</a>
                    <span class="aside">{ " Your shader never leaves this browser." }</span>
                </p>
                { menus }
                <a class="button square" href={MANUAL} target="_blank" title="Manual" aria-label="Manual">{ "?" }</a>
                <ThemeButton />
            </header>
            { alerts }
            <Toolbar store={store.clone()} />
            // The playground is hidden and not removed, so that the editor keeps its history.
            <main class="playground" hidden={store.tool != Tool::Playground}>
                <Split name="Source and results" share=38 first={sources} second={results} />
            </main>
            if store.tool == Tool::Decoder {
                <Decoder store={store.clone()} />
            }
        </DropZone>
    }
}

fn tab(store: &Store, tool: Tool, label: &'static str) -> Html {
    let current = (store.tool == tool).then_some("page");
    html! { <button aria-current={current} onclick={action(store, move |_| Action::ShowTool(tool))}>{ label }</button> }
}
