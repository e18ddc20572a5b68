//! The program as each pass of the compiler leaves it.

use wavescope_core::explain::Part;
use yew::prelude::*;

use super::{explanation, use_parts};
use crate::components::StoreProps;
use crate::components::controls::CopyButton;
use crate::components::editor::Viewer;
use crate::components::results::{lacking, pane};

#[component]
pub fn Passes(StoreProps { store }: &StoreProps) -> Html {
    let (answer, picked) = (use_parts(store, &[Part::Passes]), use_state(|| 0));
    let passes = explanation(answer.as_deref()).and_then(|it| it.passes.as_deref()).unwrap_or_default();
    let shown = (*picked).min(passes.len().saturating_sub(1));
    let Some(text) = passes.get(shown).map(|pass| std::rc::Rc::<str>::from(&*pass.text)) else {
        return pane(store, "passes", "IR after each pass", Html::default(), lacking(answer.as_deref()));
    };
    let steps = passes.iter().enumerate().map(|(index, pass)| {
        let picked = picked.setter();
        let is_unchanged = index.checked_sub(1).is_some_and(|before| passes[before].text == pass.text);
        let size = if is_unchanged { "no change".into() } else { format!("{} lines", pass.text.lines().count()) };
        html! {
            <button aria-current={(index == shown).then_some("true")} onclick={move |_| picked.set(index)}>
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
    pane(store, "passes", "IR after each pass", header, body)
}
