//! The row of open files.

use wavescope_core::Severity;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::{icon_button, reveal, value_of};
use super::icons::Icon;
use super::{Store, StoreProps, action};
use crate::document::Document;
use crate::state::Action;

#[component]
pub(super) fn TabBar(StoreProps { store }: &StoreProps) -> Html {
    let linked = if store.work.linked { store.work.pipeline() } else { Vec::new() };
    html! {
        <nav class="tabs" aria-label="Files">
            <ul>
                for document in &store.work.tabs.open {
                    <Tab
                        key={document.id}
                        store={store.clone()}
                        document={document.clone()}
                        is_linked={linked.iter().any(|stage| stage.id == document.id)}
                    />
                }
            </ul>
            <button class="icon" title="New tab" aria-label="New tab" onclick={action(store, |_| Action::AddTab)}>
                { "+" }
            </button>
        </nav>
    }
}

#[derive(Properties, PartialEq)]
struct TabProps {
    store: Store,
    document: Document,
    is_linked: bool,
}

#[component]
fn Tab(TabProps { store, document, is_linked }: &TabProps) -> Html {
    let (id, name) = (document.id, document.name.clone());
    let is_shown = store.work.tabs.shown().id == id;
    let (node, renaming) = (use_node_ref(), use_state_eq(|| false));
    use_effect_with((is_shown, node.clone()), |(is_shown, node)| {
        if let Some(tab) = node.cast::<web_sys::Element>().filter(|_| *is_shown) {
            reveal(&tab);
        }
    });
    let setter = renaming.setter();
    let start_renaming = Callback::from(move |_: MouseEvent| setter.set(true));
    let setter = renaming.setter();
    let on_done = action(store, move |name| {
        setter.set(false);
        Action::Rename(id, name)
    });
    let own = store.diagnostics.iter().filter(|diagnostic| diagnostic.file.as_deref() == Some(&name));
    let errors = own.filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    html! {
        <li ref={node} class={classes!(is_shown.then_some("shown"))}>
            if *renaming {
                <NameInput name={name.clone()} {on_done} />
            } else {
                <button
                    class="name"
                    aria-current={is_shown.then_some("true")}
                    onclick={action(store, move |_| Action::ShowTab(id))}
                    ondblclick={&start_renaming}
                >
                    if *is_linked { { Icon::Link.html() } }
                    { &*name }
                </button>
                if errors > 0 { <span class="badge error" title="Errors in this file">{ errors }</span> }
                if is_shown { { icon_button("✎", format!("Rename {name}"), start_renaming) } }
                { icon_button("×", format!("Close {name}"), action(store, move |_| Action::Close(id))) }
            }
        </li>
    }
}

#[derive(Properties, PartialEq)]
struct NameProps {
    name: std::rc::Rc<str>,
    on_done: Callback<String>,
}

/// Enter or leaving the input takes the name, and Escape keeps the old one.
#[component]
fn NameInput(NameProps { name, on_done }: &NameProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), name.clone()), |(node, name)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(name);
            drop(input.focus());
            input.select();
        }
    });
    let name = name.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        match event.key().as_str() {
            "Escape" => input.set_value(&name),
            "Enter" => {}
            _ => return,
        }
        drop(input.blur());
    };
    let onblur = on_done.reform(|event: FocusEvent| value_of(&event));
    html! { <input ref={node} type="text" aria-label="File name" spellcheck="false" {onkeydown} {onblur} /> }
}
