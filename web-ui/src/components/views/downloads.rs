//! The menu that saves the listing or the code object.

use yew::prelude::*;

use crate::compiler::{Answer, Query, analyst};
use crate::components::controls::download;
use crate::components::icons::Icon;
use crate::components::listing::plain_text;
use crate::components::{StoreProps, action};
use crate::state::Action;

const ID: &str = "downloads";

#[component]
pub(super) fn Downloads(StoreProps { store }: &StoreProps) -> Html {
    let ticket = use_mut_ref(|| None);
    let Some((result, shader)) = store.last_good.clone().zip(store.shader().cloned()) else { return Html::default() };
    let stem = format!("{}.{}", store.work.tabs.compiled().name, result.target);
    let name = format!("{stem}.{}.s", shader.hardware_stage);
    let save_listing = move |_| download(&name, plain_text(&shader.code).as_bytes());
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
            <button class="button small square" popovertarget={ID} aria-label="Download" title="Download">
                { Icon::Download.html() }
            </button>
            <div id={ID} class="options menu" popover="auto" role="dialog" aria-label="Downloads">
                { entry("Listing (.s)", "This stage, in LLVM’s syntax", save_listing.into()) }
                { entry("Code object (.elf)", "Every stage, with PAL’s metadata", save_object.into()) }
            </div>
        </>
    }
}

fn entry(name: &'static str, about: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button class="item" popovertarget={ID} {onclick}>
            <strong>{ name }</strong><span class="hint">{ about }</span>
        </button>
    }
}
