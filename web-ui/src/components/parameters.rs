//! What a shader leaves to its user: preprocessor macros, and the values of specialisation constants.

use wavescope_core::Constant;
use yew::prelude::*;

use super::controls::{choice, popover, value_of};
use super::{Store, StoreProps, action};
use crate::state::Action;

#[component]
pub(super) fn DefinesMenu(StoreProps { store }: &StoreProps) -> Html {
    let oninput = action(store, |event: InputEvent| Action::EditDefines(value_of(&event).into()));
    let body = html! {
        <>
            <textarea
                aria-label="Defines"
                rows="6"
                spellcheck="false"
                autofocus=true
                placeholder={"SHADOWS\nLIGHTS=4"}
                value={store.work.defines.clone()}
                {oninput}
            />
            <p class="hint">{ "One macro a line, for GLSL. The value is 1 unless given." }</p>
            if let Some(problem) = store.work.macros().find_map(Result::err) {
                <p class="hint refused" role="alert">{ format!("A line is left out: {problem}.") }</p>
            }
        </>
    };
    popover("defines", "Defines", count(store.work.macros().flatten().count()), body)
}

/// Nothing, if the shader has no constants.
#[component]
pub(super) fn ConstantsMenu(StoreProps { store }: &StoreProps) -> Html {
    let Some(outline) = store.outline().filter(|outline| !outline.constants.is_empty()) else { return Html::default() };
    let body = html! {
        <>
            { for outline.constants.iter().map(|it| constant(store, it)) }
            <p class="hint">{ "Empty fields keep the shader’s values." }</p>
        </>
    };
    popover("constants", "Constants", count(store.work.tabs.compiled().constants.len()), body)
}

fn constant(store: &Store, constant: &Constant) -> Html {
    let key = constant.key();
    let value = store.work.tabs.compiled().constants.get(&key).map_or("", String::as_str);
    let label = AttrValue::from(constant.name.clone().unwrap_or_else(|| format!("Constant {key}")));
    let about = constant.id.map_or_else(|| constant.scalar.clone(), |id| format!("{}, id {id}", constant.scalar));
    let default = constant.default.clone().unwrap_or_default();
    let set = action(store, move |value| Action::SetConstant(key.clone(), value));
    let field = if constant.scalar == "bool" {
        let own = if default.is_empty() { "default".to_owned() } else { format!("default ({default})") };
        let choices = [("", own), ("true", "true".into()), ("false", "false".into())];
        let current = choices.iter().map(|&(choice, _)| choice).find(|&choice| choice == value).unwrap_or_default();
        choice(label, current, choices, set.reform(str::to_owned))
    } else {
        let oninput = set.reform(|event: InputEvent| value_of(&event));
        html! {
            <label class="field">
                <span>{ label }</span>
                <input type="text" spellcheck="false" placeholder={default} value={value.to_owned()} {oninput} />
            </label>
        }
    };
    html! { <div class="constant">{ field }<span class="hint">{ about }</span></div> }
}

fn count(count: usize) -> Option<String> {
    (count > 0).then(|| count.to_string())
}
