//! Form controls that several parts of the page use.

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Element, HtmlAnchorElement, HtmlInputElement, HtmlSelectElement, ScrollIntoViewOptions, ScrollLogicalPosition,
};
use yew::prelude::*;

/// How long a copy button shows its outcome.
const OUTCOME_MS: u32 = 1500;
/// How long the browser has to start reading a download.
const DOWNLOAD_MS: u32 = 60_000;

/// A labelled drop-down list of values.
pub fn choice<T: Copy + PartialEq + 'static>(
    label: impl Into<AttrValue>,
    current: T,
    choices: impl IntoIterator<Item = (T, impl Into<AttrValue>)>,
    on_pick: Callback<T>,
) -> Html {
    let label: AttrValue = label.into();
    html! { <label class="field"><span>{ &label }</span>{ select(label.clone(), current, choices, on_pick) }</label> }
}

/// A drop-down list of values, whose label only screen readers tell.
pub fn select<T: Copy + PartialEq + 'static>(
    label: impl Into<AttrValue>,
    current: T,
    choices: impl IntoIterator<Item = (T, impl Into<AttrValue>)>,
    on_pick: Callback<T>,
) -> Html {
    let (values, items): (Vec<T>, Vec<AttrValue>) = choices.into_iter().map(|(v, text)| (v, text.into())).unzip();
    let selected = values.iter().position(|&value| value == current).unwrap_or(0);
    let on_pick = on_pick.reform(move |index: usize| values[index]);
    html! { <Select label={label.into()} {items} {selected} {on_pick} /> }
}

/// A drop-down list that acts on what is picked and then shows its label again.
pub fn menu(label: &'static str, items: impl Iterator<Item = &'static str>, on_pick: Callback<usize>) -> Html {
    let items: Vec<AttrValue> = items.map(Into::into).collect();
    html! { <Select {label} {items} selected={None} {on_pick} /> }
}

#[derive(Properties, PartialEq)]
struct SelectProps {
    label: AttrValue,
    items: Vec<AttrValue>,
    selected: Option<usize>,
    on_pick: Callback<usize>,
}

#[component]
fn Select(SelectProps { label, items, selected, on_pick }: &SelectProps) -> Html {
    let node = use_node_ref();
    let shown = selected.map(|index| index.to_string()).unwrap_or_default();
    // Once the user has picked, the `selected` attribute no longer decides what shows.
    use_effect({
        let node = node.clone();
        move || {
            node.cast::<HtmlSelectElement>()
                .filter(|select| select.value() != shown)
                .map_or((), |select| select.set_value(&shown))
        }
    });
    let onchange = when_some(on_pick, |event: Event| value_of(&event).parse().ok());
    html! {
        <select ref={node} aria-label={label} disabled={items.len() < 2} {onchange}>
            if selected.is_none() {
                <option value="" hidden=true>{ label }</option>
            }
            for (index, text) in items.iter().enumerate() {
                <option value={index.to_string()}>{ text }</option>
            }
        </select>
    }
}

/// A button, with a badge for what is set, and the pop-over that it opens.
pub fn popover(id: &'static str, label: &'static str, badge: Option<String>, body: Html) -> Html {
    let style = format!("--anchor: --{id}");
    html! {
        <>
            <button class="button opener" popovertarget={id} style={format!("anchor-name: --{id}")}>
                { label }
                if let Some(badge) = badge { <span class="badge accent">{ badge }</span> }
            </button>
            <div {id} class="options" popover="auto" role="dialog" aria-label={label} {style}>{ body }</div>
        </>
    }
}

/// A callback that passes on what `convert` makes of its input, if that is anything.
pub fn when_some<T, U: 'static>(next: &Callback<U>, convert: impl Fn(T) -> Option<U> + 'static) -> Callback<T> {
    let next = next.clone();
    Callback::from(move |input| convert(input).map_or((), |value| next.emit(value)))
}

/// The value of the input, text area or list that an event came from.
pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn checkbox(label: &'static str, checked: bool, disabled: bool, on_toggle: Callback<bool>) -> Html {
    let onchange = on_toggle.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="check"><input type="checkbox" {checked} {disabled} {onchange} />{ label }</label> }
}

#[derive(Properties, PartialEq)]
pub struct NumberProps {
    pub label: AttrValue,
    pub value: Option<u32>,
    #[prop_or_default]
    pub min: u32,
    pub max: u32,
    #[prop_or_default]
    pub placeholder: &'static str,
    /// Gets nothing when the input is emptied.
    pub on_change: Callback<Option<u32>>,
}

/// An input for a whole number. What is out of range stays in view, marked as invalid, and is not passed on.
#[component]
pub fn Number(props: &NumberProps) -> Html {
    let node = use_node_ref();
    // Yew would set a `value` property on every render, and so overwrite what is being typed.
    use_effect_with((props.value, node.clone()), |(value, node)| {
        if let Some(input) = node.cast::<HtmlInputElement>().filter(|input| number_in(input) != *value) {
            input.set_value(&value.map(|value| value.to_string()).unwrap_or_default());
        }
    });
    let oninput = when_some(&props.on_change, |event: InputEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.report_validity().then(|| number_in(&input))
    });
    html! {
        <input
            ref={node}
            type="number"
            aria-label={&props.label}
            min={props.min.to_string()}
            max={props.max.to_string()}
            placeholder={props.placeholder}
            {oninput}
        />
    }
}

fn number_in(input: &HtmlInputElement) -> Option<u32> {
    Some(input.value_as_number()).filter(|number| number.is_finite()).map(|number| number as u32)
}

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    /// Makes the text when it is wanted.
    pub text: Callback<(), String>,
    #[prop_or("Copy")]
    pub label: &'static str,
}

#[component]
pub fn CopyButton(CopyProps { text, label }: &CopyProps) -> Html {
    let outcome = use_state(|| None);
    let label = outcome.unwrap_or(*label);
    let text = text.clone();
    let onclick = move |_| {
        let (outcome, text) = (outcome.clone(), text.emit(()));
        wasm_bindgen_futures::spawn_local(async move {
            outcome.set(Some(if copy(&text).await { "Copied" } else { "The browser refused" }));
            TimeoutFuture::new(OUTCOME_MS).await;
            outcome.set(None);
        });
    };
    html! { <button class="button small" aria-live="polite" {onclick}>{ label }</button> }
}

async fn copy(text: &str) -> bool {
    let window = gloo::utils::window();
    // A page served over plain HTTP has no clipboard object at all.
    window.is_secure_context() && JsFuture::from(window.navigator().clipboard().write_text(text)).await.is_ok()
}

/// Has the browser save the bytes as a file.
pub fn download(name: &str, bytes: &[u8]) {
    let address = ObjectUrl::from(Blob::new(bytes));
    let link: HtmlAnchorElement = gloo::utils::document().create_element("a").expect("HTML has links").unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    Timeout::new(DOWNLOAD_MS, move || drop(address)).forget();
}

/// Scrolls as little as brings the element into view.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

pub fn icon_button(glyph: &'static str, label: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="icon" title={label.clone()} aria-label={label} {onclick}>{ glyph }</button> }
}
