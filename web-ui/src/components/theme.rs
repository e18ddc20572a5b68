//! The button that goes round the system's colours, light and dark.

use yew::prelude::*;

use super::icons::Icon;
use crate::preferences;

const PREFERENCE: &str = "theme";
const THEMES: [(&str, Icon); 3] = [("system", Icon::HalfDisc), ("light", Icon::Sun), ("dark", Icon::Moon)];

#[component]
pub(super) fn ThemeButton() -> Html {
    let position = use_state(|| {
        let kept = preferences::get(PREFERENCE);
        THEMES.iter().position(|(name, _)| kept.as_deref() == Some(name)).unwrap_or(0)
    });
    let (name, icon) = THEMES[*position];
    use_effect_with(name, |name| drop(gloo::utils::document_element().set_attribute("data-theme", name)));
    let onclick = move |_| {
        let next = (*position + 1) % THEMES.len();
        preferences::set(PREFERENCE, THEMES[next].0);
        position.set(next);
    };
    let label = format!("Theme: {name}");
    html! { <button class="button square" title={label.clone()} aria-label={label} {onclick}>{ icon.html() }</button> }
}
