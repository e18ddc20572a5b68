//! The program as each pass of the compiler leaves it.

use std::rc::Rc;

use wavescope_core::explain::{Part, Pass};
use yew::prelude::*;

use super::{explanation, use_parts};
use crate::components::StoreProps;
use crate::components::controls::CopyButton;
use crate::components::editor::Viewer;
use crate::components::results::{lacking, pane};

const TITLE: &str = "IR after each pass";

#[component]
pub fn Passes(StoreProps { store }: &StoreProps) -> Html {
    let (answer, picked) = (use_parts(store, &[Part::Passes]), use_state(|| 0));
    let passes = explanation(answer.as_deref()).and_then(|it| it.passes.as_deref()).unwrap_or_default();
    let shown = (*picked).min(passes.len().saturating_sub(1));
    // The texts can take megabytes, so they are read once for each answer.
    let sizes = use_memo(answer.clone(), |_| sizes(passes));
    let text = use_memo((answer.clone(), shown), |_| passes.get(shown).map(|pass| Rc::<str>::from(&*pass.text)));
    let Some(text) = (*text).clone() else {
        return pane(store, "passes", TITLE, Html::default(), lacking(answer.as_deref()));
    };
    let steps = passes.iter().zip(&*sizes).enumerate().map(|(index, (pass, size))| {
        let picked = picked.setter();
        html! {
            <button class="item" aria-current={(index == shown).then_some("true")} onclick={move |_| picked.set(index)}>
                <strong>{ &pass.name }</strong><span class="hint">{ size }</span>
            </button>
        }
    });
    let body = html! {
        <div class="body">
            <nav aria-label="Passes">{ for steps }</nav>
            <Viewer id="pass" label="The program after this pass" text={text.clone()} />
        </div>
    };
    let header = html! { <div class="tools"><CopyButton text={move |()| text.to_string()} /></div> };
    pane(store, "passes", TITLE, header, body)
}

fn sizes(passes: &[Pass]) -> Vec<String> {
    let size = |(index, pass): (usize, &Pass)| {
        let is_unchanged = index.checked_sub(1).is_some_and(|before| passes[before].text == pass.text);
        let lines = pass.text.bytes().filter(|&byte| byte == b'\n').count();
        if is_unchanged { "no change".into() } else { format!("{lines} lines") }
    };
    passes.iter().enumerate().map(size).collect()
}
