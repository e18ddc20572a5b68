//! The pop-over that copies a link in its several forms.

use wavescope_link::Link;
use yew::prelude::*;

use super::history::{self, Place};
use super::stored;
use crate::components::controls::{CopyButton, popover};
use crate::components::{Store, StoreProps};
use crate::state::State;

/// Chat and mail programs begin to cut links at about this length.
const LONG_LINK: usize = 8000;

#[derive(Clone, Copy)]
enum Form {
    Link,
    Markdown,
    Element,
    Frame,
}

const FORMS: [(Form, &str, &str); 4] = [
    (Form::Link, "Copy link", "Opens on any copy of the site"),
    (Form::Markdown, "Copy Markdown", "For an issue or a README"),
    (Form::Element, "Copy embed", "A live element, for your own page"),
    (Form::Frame, "Copy iframe", "The same, without a script"),
];

/// A link is made when its menu opens, since packing it on every keystroke would be a waste.
#[component]
pub(super) fn ShareMenu(StoreProps { store }: &StoreProps) -> Html {
    let made = use_state_eq(|| None);
    let onclick = {
        let (made, store) = (made.setter(), store.clone());
        move |_| made.set(Some(fragment(&store)))
    };
    let body = match &*made {
        None => Html::default(),
        Some(Err(error)) => html! { <p class="refused">{ format!("There can be no link: {error}.") }</p> },
        Some(Ok(fragment)) => forms(fragment, store),
    };
    html! { <div class="share" {onclick}>{ popover("share", "Share", None, body) }</div> }
}

fn fragment(state: &State) -> Result<String, wavescope_link::Error> {
    let compiler = stored::compiler(state).filter(|_| state.stale || state.is_result_current());
    Link { compiler, ..stored::link(&state.session()) }.to_fragment()
}

fn forms(fragment: &str, store: &Store) -> Html {
    let address = format!("{}#{fragment}", history::page_address());
    let row = |(form, label, hint): (Form, &'static str, &'static str)| {
        let (fragment, store) = (fragment.to_owned(), store.clone());
        let text = Callback::from(move |()| {
            if history::fragment() != fragment {
                Place::Link(fragment.clone()).push();
            }
            written(form, &fragment, &store)
        });
        html! { <div class="form"><CopyButton {text} {label} /><span class="hint">{ hint }</span></div> }
    };
    html! {
        <>
            <input type="text" readonly=true aria-label="Link" value={address.clone()} />
            { for FORMS.map(row) }
            <p class="hint">
                { format!("Its {} characters hold all open files. None of them reaches a server.", address.len()) }
                if address.len() > LONG_LINK { { " Some chat and mail programs cut a link this long." } }
            </p>
        </>
    }
}

fn written(form: Form, fragment: &str, state: &State) -> String {
    let page = history::page_address();
    let folder = page.split('?').next().and_then(|path| path.rsplit_once('/')).map_or("", |(folder, _)| folder);
    let (folder, shader) = (escaped(folder), state.work.tabs.compiled());
    match form {
        Form::Link => format!("{page}#{fragment}"),
        Form::Markdown => {
            let escape = |c: char| r"\`*_[]<>&~|$".contains(c).then_some('\\').into_iter().chain([c]);
            let name: String = shader.name.chars().filter(|c| !c.is_control()).flat_map(escape).collect();
            let page = page.replace('(', "%28").replace(')', "%29");
            format!("[{name} on {} in Wavescope]({page}#{fragment})", state.work.target.name)
        }
        Form::Element => format!(
            "<script type=\"module\" src=\"{folder}/embed.js\"></script>\n\
             <wavescope-shader link=\"#{fragment}\">\n<pre data-name=\"{}\">{}</pre>\n</wavescope-shader>\n",
            escaped(&shader.name),
            escaped(shader.text().map_or("", |text| text.trim_end())),
        ),
        Form::Frame => format!(
            "<iframe src=\"{folder}/embed.html#{fragment}\" title=\"{} in Wavescope\" width=\"100%\" height=\"480\" \
             frameborder=\"0\" loading=\"lazy\"></iframe>\n",
            escaped(&shader.name),
        ),
    }
}

/// A blank line is written without one, since in Markdown it would end the HTML.
fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let lines = text.lines().enumerate().flat_map(|(index, line)| match index {
        0 => ["", line],
        _ if line.trim().is_empty() => ["&#10;", line],
        _ => ["\n", line],
    });
    lines.collect()
}
