//! A list of errors and warnings.

use std::rc::Rc;

use wavescope_core::{Diagnostic, Severity};
use yew::prelude::*;

const MOST_SHOWN: usize = 100;

/// What makes a message's place a link.
#[derive(Clone, PartialEq)]
pub(super) struct Links {
    /// The file whose name goes without saying.
    pub shown: Rc<str>,
    /// The files that can be visited.
    pub texts: Vec<Rc<str>>,
    pub on_visit: Callback<Diagnostic>,
}

#[derive(Properties, PartialEq)]
pub(super) struct ProblemsProps {
    pub diagnostics: Rc<[Diagnostic]>,
    #[prop_or_default]
    pub links: Option<Links>,
}

#[component]
pub(super) fn Problems(ProblemsProps { diagnostics, links }: &ProblemsProps) -> Html {
    html! {
        <ul class="problems" aria-label="Problems" aria-live="polite">
            { for diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| problem(diagnostic, links.as_ref())) }
            if diagnostics.len() > MOST_SHOWN {
                <li class="hint">{ format!("and {} more", diagnostics.len() - MOST_SHOWN) }</li>
            }
        </ul>
    }
}

fn problem(diagnostic: &Diagnostic, links: Option<&Links>) -> Html {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    html! {
        <li>
            <span class={classes!("badge", severity)}>{ severity }</span>
            { place(diagnostic, links) }
            <span class="message">{ &diagnostic.message }</span>
        </li>
    }
}

fn place(diagnostic: &Diagnostic, links: Option<&Links>) -> Option<Html> {
    let file = diagnostic.file.as_deref();
    let other = file.filter(|&file| links.is_some_and(|links| *links.shown != *file));
    let line = diagnostic.line?;
    let text = match (other, diagnostic.column) {
        (Some(file), column) => format!("{file}:{line}:{}", column.unwrap_or(1)),
        (None, Some(column)) => format!("{line}:{column}"),
        (None, None) => format!("line {line}"),
    };
    let Some(links) = links.filter(|links| links.texts.iter().any(|name| Some(&**name) == file)) else {
        return Some(html! { <span class="place">{ text }</span> });
    };
    let diagnostic = diagnostic.clone();
    Some(html! { <button class="place" onclick={links.on_visit.reform(move |_| diagnostic.clone())}>{ text }</button> })
}
