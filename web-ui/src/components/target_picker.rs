//! Picks a GPU from a list that is grouped by generation and can be searched by any of a chip's names.

use wavescope_core::Target;
use wavescope_core::devices::Device;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::controls::{reveal, value_of};
use super::device_card::DeviceCard;

#[derive(Properties, PartialEq)]
pub(super) struct PickerProps {
    pub target: &'static Target,
    pub on_pick: Callback<&'static Target>,
}

#[component]
pub(super) fn TargetPicker(PickerProps { target, on_pick }: &PickerProps) -> Html {
    let popover = use_node_ref();
    let open = use_state_eq(|| false);
    let ontoggle = {
        let open = open.clone();
        move |event: Event| open.set(event.target_unchecked_into::<Element>().matches(":popover-open") == Ok(true))
    };
    let on_pick = on_pick.reform({
        let popover = popover.clone();
        move |target| {
            popover.cast::<HtmlElement>().map(|popover| popover.hide_popover());
            target
        }
    });
    html! {
        <div class="field">
            <span id="target-label">{ "Target" }</span>
            <button id="target" class="button opener" popovertarget="targets" aria-labelledby="target-label target">
                <strong>{ target.name }</strong>
                <span class="hint">{ target.products.first().or(target.asics.first()).copied() }</span>
            </button>
            <div ref={popover} id="targets" popover="auto" role="dialog" aria-label="Targets" {ontoggle}>
                if *open {
                    <Search target={*target} {on_pick} />
                }
            </div>
        </div>
    }
}

#[component]
fn Search(PickerProps { target, on_pick }: &PickerProps) -> Html {
    let query = use_state_eq(String::new);
    let pointed = use_state_eq(|| *target);
    let found = use_memo(query.to_string(), |query| search(query));
    let position = found.iter().position(|target| *target == *pointed).unwrap_or(0);
    let active = found.get(position).copied();

    let input = use_node_ref();
    use_effect_with(input.clone(), |input| drop(input.cast::<HtmlElement>().map(|input| input.focus())));
    use_effect_with(active, |active| active.map_or((), scroll_to));

    let onkeydown = {
        let (found, pointed, on_pick) = (found.clone(), pointed.clone(), on_pick.clone());
        move |event: KeyboardEvent| {
            let Some(active) = active else { return };
            match event.key().as_str() {
                "ArrowDown" => pointed.set(found[(position + 1) % found.len()]),
                "ArrowUp" => pointed.set(found[(position + found.len() - 1) % found.len()]),
                "Enter" => on_pick.emit(active),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let oninput = {
        let pointed = pointed.clone();
        move |event: InputEvent| {
            let text = value_of(&event);
            pointed.set(named_by(&text).unwrap_or(*pointed));
            query.set(text);
        }
    };
    let option = |target: &'static Target| {
        let pointed = pointed.clone();
        let on_point = Callback::from(move |_| pointed.set(target));
        option(target, active == Some(target), on_point, on_pick.reform(move |_| target))
    };
    html! {
        <>
            <input
                ref={input}
                type="text"
                role="combobox"
                aria-label="Search targets"
                aria-expanded="true"
                aria-controls="target-list"
                aria-activedescendant={active.map(option_id)}
                placeholder="Search: 7900, Steam Deck, navi21, gfx1030…"
                spellcheck="false"
                {oninput}
                {onkeydown}
            />
            <div id="target-list" role="listbox" aria-label="Targets" tabindex="-1">
                { for found.chunk_by(|a, b| a.architecture == b.architecture).map(|targets| group(targets, &option)) }
            </div>
            <aside>
                if let Some(target) = active {
                    <h3>{ target.name }</h3>
                    <DeviceCard {target} />
                } else {
                    <p class="hint">{ "No target has that name. Try a product from the same series." }</p>
                }
            </aside>
        </>
    }
}

/// The targets that match, with the newest generation first.
fn search(query: &str) -> Vec<&'static Target> {
    let mut found: Vec<_> = Target::all().iter().filter(|target| Device::new(target).matches(query)).collect();
    found.sort_by_key(|target| std::cmp::Reverse((target.generation, target.architecture)));
    found
}

/// The target whose whole name this is. It comes before those that only contain it: `900` is gfx900, not the RX 7900.
fn named_by(query: &str) -> Option<&'static Target> {
    Target::find(query).or_else(|| Target::find(&format!("gfx{query}")))
}

fn group(targets: &[&'static Target], option: &dyn Fn(&'static Target) -> Html) -> Html {
    let title = format!("{} · {}", targets[0].architecture, targets[0].generation.name());
    html! {
        <div role="group" aria-label={title.clone()}>
            <h3 aria-hidden="true">{ title }</h3>
            { for targets.iter().copied().map(option) }
        </div>
    }
}

fn option(target: &Target, active: bool, onmousemove: Callback<MouseEvent>, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <div id={option_id(target)} role="option" aria-selected={active.to_string()} {onmousemove} {onclick}>
            <strong>{ target.name }</strong>
            <span>{ target.products.join(", ") }{ " " }<span class="hint">{ target.asics.join(", ") }</span></span>
        </div>
    }
}

fn option_id(target: &Target) -> String {
    format!("target-{}", target.unique_name())
}

fn scroll_to(target: &Target) {
    if let Some(option) = gloo::utils::document().get_element_by_id(&option_id(target)) {
        reveal(&option);
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn lists_every_target_with_each_architecture_in_one_group() {
        let found = search("");
        let groups: Vec<_> = found.chunk_by(|a, b| a.architecture == b.architecture).collect();
        let architectures: std::collections::BTreeSet<_> = found.iter().map(|target| target.architecture).collect();
        assert_eq!((found.len(), groups.len()), (Target::all().len(), architectures.len()));
        assert!(found.is_sorted_by(|a, b| a.generation >= b.generation));
    }
}
