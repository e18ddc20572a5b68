//! A list of errors and warnings.

use std::rc::Rc;

use wavescope_core::{Diagnostic, Severity};
use yew::prelude::*;

const MOST_SHOWN: usize = 100;

/// Gets the line and column of a message that was clicked.
type Visit = Callback<(u32, Option<u32>)>;

#[derive(Properties, PartialEq)]
pub(super) struct ProblemsProps {
    pub diagnostics: Rc<[Diagnostic]>,
    #[prop_or_default]
    pub on_visit: Option<Visit>,
}

#[component]
pub(super) fn Problems(ProblemsProps { diagnostics, on_visit }: &ProblemsProps) -> Html {
    html! {
        <ul class="problems" aria-label="Problems" aria-live="polite">
            { for diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| problem(diagnostic, on_visit.as_ref())) }
            if diagnostics.len() > MOST_SHOWN {
                <li class="hint">{ format!("and {} more", diagnostics.len() - MOST_SHOWN) }</li>
            }
        </ul>
    }
}

fn problem(diagnostic: &Diagnostic, on_visit: Option<&Visit>) -> Html {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    let column = diagnostic.column;
    let place = diagnostic.line.map(|line| {
        let text = column.map_or_else(|| format!("line {line}"), |column| format!("{line}:{column}"));
        match on_visit {
            Some(visit) => {
                html! { <button class="place" onclick={visit.reform(move |_| (line, column))}>{ text }</button> }
            }
            None => html! { <span class="place">{ text }</span> },
        }
    });
    html! {
        <li>
            <span class={classes!("badge", severity)}>{ severity }</span>
            { place }
            <span class="message">{ &diagnostic.message }</span>
        </li>
    }
}
