//! The pop-over with a text that the user can pass on after a fault. The page itself sends nothing anywhere.

use std::rc::Rc;

use yew::prelude::*;

use super::{history, stored};
use crate::compiler::asset;
use crate::components::controls::{CopyButton, popover};
use crate::state::Fault;

#[derive(Properties, PartialEq)]
pub(super) struct BugReportProps {
    pub fault: Rc<Fault>,
}

/// The text is made when the pop-over is first opened, since packing a large link takes time.
#[component]
pub(super) fn BugReport(BugReportProps { fault }: &BugReportProps) -> Html {
    let is_wanted = use_state_eq(|| false);
    let text = use_memo(is_wanted.then(|| fault.clone()), |fault| fault.as_deref().map(report).unwrap_or_default());
    let body = html! {
        <>
            <textarea readonly=true rows="7" aria-label="Text of the report" value={String::clone(&text)} />
            <p class="hint">
                { "The link holds all files that were open or pinned, and your settings, run inputs and counters. " }
                { "Nothing is sent: pass this on to whoever runs this site." }
            </p>
            <CopyButton text={move |()| String::clone(&text)} label="Copy report" />
        </>
    };
    html! { <div class="share" onclick={move |_| is_wanted.set(true)}>{ popover("bug", "Bug report", None, body) }</div> }
}

fn report(Fault { message, session }: &Fault) -> String {
    let link = match stored::link(session).to_fragment() {
        Ok(fragment) => format!("{}#{fragment}", history::page_address()),
        Err(error) => format!("none, since {error}. Add the files."),
    };
    let (version, build) = (env!("CARGO_PKG_VERSION"), asset(""));
    let browser = gloo::utils::window().navigator().user_agent().unwrap_or_default();
    let uploads =
        if session.run.settings.uploads.is_empty() { "" } else { "The run’s uploads are not in the link.\n" };
    format!(
        "Wavescope {version} ({})\nFailure: {message}\nBrowser: {browser}\n{uploads}Link: {link}\n",
        build.trim_matches(['.', '/'])
    )
}
