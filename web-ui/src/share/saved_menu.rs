//! The pop-over that lists saved work, and opens or deletes a piece.

use js_sys::Date;
use wasm_bindgen::JsValue;
use wavescope_link::SavedWork;
use yew::prelude::*;

use super::history::{self, Place};
use super::storage::{self, Piece};
use crate::components::controls::popover;

#[derive(Properties, PartialEq)]
pub(super) struct SavedProps {
    pub on_visit: Callback<Place>,
}

#[component]
pub(super) fn SavedMenu(SavedProps { on_visit }: &SavedProps) -> Html {
    let list = use_state(Html::default);
    // This also follows a click on a piece's own buttons.
    let onclick = {
        let (list, on_visit) = (list.setter(), on_visit.clone());
        move |_| list.set(storage::pieces().iter().map(|it| piece(it, &on_visit)).collect())
    };
    let begin = on_visit.reform(|_| Place::Piece(storage::new_id()));
    let body = html! {
        <>
            <p class="hint">
                { "Work is saved in this browser as you type. An edited link and each tab get a piece of their own." }
            </p>
            <ul>{ (*list).clone() }</ul>
            <button class="button small" popovertarget="saved" onclick={begin}>{ "Start afresh" }</button>
        </>
    };
    html! { <div class="share" {onclick}>{ popover("saved", "Saved work", None, body) }</div> }
}

fn piece(Piece { id, work }: &Piece, on_visit: &Callback<Place>) -> Html {
    let (title, details) = work.as_ref().map_or_else(|| ("Damaged work".into(), String::new()), describe);
    let current = (history::shown_piece().as_ref() == Some(id)).then_some("true");
    let open = on_visit.reform({
        let id = id.clone();
        move |_| Place::Piece(id.clone())
    });
    let delete = {
        let (id, question) = (id.clone(), format!("Delete {title} for good?"));
        move |_| {
            if gloo::dialogs::confirm(&question) {
                storage::delete(&id);
            }
        }
    };
    html! {
        <li key={id.as_str()}>
            <button class="item" popovertarget="saved" aria-current={current} onclick={open}>
                <strong>{ &title }</strong><span class="hint">{ details }</span>
            </button>
            <button class="icon" aria-label={format!("Delete {title}")} onclick={delete}>{ "×" }</button>
        </li>
    }
}

fn describe(SavedWork { saved_at, link, .. }: &SavedWork) -> (String, String) {
    let names: Vec<_> = link.files.iter().map(|file| file.name.as_str()).collect();
    let time = Date::new(&(*saved_at as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
    (names.join(", "), format!("{} · {time}", link.target.as_deref().unwrap_or_default()))
}
