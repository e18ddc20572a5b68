//! The bars below the masthead: about saving, about the link that was opened, and about a fault of Wavescope's.

use yew::prelude::*;

use super::bug_report::BugReport;
use super::keeper::Unsaved;
use crate::components::{Store, action};
use crate::state::Action;

pub(super) fn view(store: &Store, unsaved: Option<Unsaved>, notice: &UseStateHandle<Option<String>>) -> Html {
    let setter = notice.setter();
    html! {
        <div class="alerts" role="alert">
            { unsaved.map(unsaved_bar) }
            if let Some(text) = &**notice {
                <div><p>{ text }</p>{ dismiss(Callback::from(move |_| setter.set(None))) }</div>
            }
            if let Some(fault) = &store.fault {
                <div>
                    <p><strong>{ "Wavescope ran into a bug of its own. " }</strong>{ "Your work is unharmed." }</p>
                    <BugReport {fault} />
                    { dismiss(action(store, |_| Action::DismissFault)) }
                </div>
            }
        </div>
    }
}

fn unsaved_bar(unsaved: Unsaved) -> Html {
    let (title, cause) = match unsaved {
        Unsaved::Shown(cause) => ("Your work is not being saved: ", cause),
        Unsaved::Elsewhere(cause) => ("Work that Back or Forward leads to is not being saved: ", cause),
    };
    html! { <div><p><strong>{ title }</strong>{ cause }</p></div> }
}

fn dismiss(onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="button small" {onclick}>{ "Dismiss" }</button> }
}
