//! Finding text in the listing.

use std::rc::Rc;

use wavescope_core::ShaderReport;
use yew::prelude::*;

use crate::components::controls::{value_of, when_some};
use crate::components::icons::Icon;
use crate::components::{Store, action};
use crate::state::{Action, Selection};

pub(super) struct Search {
    /// In lower case.
    wanted: UseStateHandle<String>,
    pub found: Rc<Vec<u32>>,
}

#[hook]
pub(super) fn use_search(store: &Store) -> Search {
    let wanted = use_state(String::new);
    let found =
        use_memo((store.shader().cloned(), (*wanted).clone()), |(shader, wanted)| rows_with(shader.as_deref(), wanted));
    Search { wanted, found }
}

fn rows_with(shader: Option<&ShaderReport>, wanted: &str) -> Vec<u32> {
    let code = shader.filter(|_| !wanted.is_empty()).into_iter().flat_map(|shader| &shader.code);
    (0..).zip(code).filter(|(_, line)| line.text.to_ascii_lowercase().contains(wanted)).map(|(row, _)| row).collect()
}

impl Search {
    /// Typing turns to the first row that is found. Enter selects the next, and with Shift the one before.
    pub fn html(&self, store: &Store) -> Html {
        let (setter, shader) = (self.wanted.setter(), store.shader().cloned());
        let oninput = when_some(&action(store, Action::ShowRow), move |event: InputEvent| {
            let wanted = value_of(&event).to_ascii_lowercase();
            let first = rows_with(shader.as_deref(), &wanted).first().copied();
            setter.set(wanted);
            first
        });
        let (found, selected) = (self.found.clone(), store.selection.as_ref().and_then(Selection::row));
        let select = action(store, |row| Action::Select(Some(Selection::Instruction(row))));
        let onkeydown = when_some(&select, move |event: KeyboardEvent| {
            let next = if event.shift_key() {
                found.iter().rfind(|&&row| Some(row) < selected).or(found.last())
            } else {
                found.iter().find(|&&row| Some(row) > selected).or(found.first())
            };
            next.copied().filter(|_| event.key() == "Enter")
        });
        html! {
            <label class="search">
                { Icon::Search.html() }
                <input
                    type="search"
                    aria-label="Find in the listing"
                    placeholder="Find"
                    spellcheck="false"
                    {oninput}
                    {onkeydown}
                />
                <output aria-label="Rows found">{ self.count(selected) }</output>
            </label>
        }
    }

    fn count(&self, selected: Option<u32>) -> String {
        match self.found.iter().position(|&row| Some(row) == selected) {
            _ if self.wanted.is_empty() => String::new(),
            Some(index) => format!("{} of {}", index + 1, self.found.len()),
            None => self.found.len().to_string(),
        }
    }
}
