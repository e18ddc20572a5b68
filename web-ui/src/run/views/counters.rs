//! The derived counters with their formulas, and the editor for the user's own.

use std::rc::Rc;

use wavescope_core::Diagnostic;
use yew::prelude::*;

use super::{Run, hint};
use crate::components::controls::value_of;
use crate::components::{Store, action};
use crate::preferences;
use crate::run::messages::Counter;
use crate::state::Action;

/// The definitions that work without any of its own starts from.
const PREFERENCE: &str = "counters";
/// What follows the name of a new counter.
const TEMPLATE: &str = "desc=Vector ALU instructions for each scalar one.
type=gpa_float64
usage=ratio
SQ_PERF_SEL_INSTS_VALU
SQ_PERF_SEL_INSTS_SALU
eqn=0,1,/
";

#[hook]
pub fn use_definitions(store: &Store) -> Rc<str> {
    let definitions = use_memo(store.run.counters.clone(), |own| own.clone().unwrap_or_else(|| remembered().into()));
    Rc::clone(&definitions)
}

fn remembered() -> String {
    preferences::get(PREFERENCE).unwrap_or_default()
}

/// Editing a link's definitions must not replace the user's own.
fn on_define(run: &Run) -> Callback<String> {
    let old = run.definitions.clone();
    action(&run.store, move |text: String| {
        if remembered() == *old {
            preferences::set(PREFERENCE, &text);
        }
        Action::DefineCounters(text.into())
    })
}

pub fn view(run: &Run) -> Html {
    let (state, counters) = (&run.state, &run.state.counters);
    let list = |is_own: bool| {
        let shown = counters.counters.iter().filter(|counter| state.ran.is_some() && counter.is_own == is_own);
        shown.map(counter).collect::<Html>()
    };
    let (define, text) = (on_define(run), run.definitions.clone());
    html! {
        <>
            if state.ran.is_none() { { hint("Run the shader to see its counters.") } }
            <div>{ list(false) }</div>
            <section class="own">
                <div class="caption">
                    <h3>{ "Your counters, in GPUPerfAPI's format" }</h3>
                    <button class="button small tools" onclick={define.reform(move |_| with_another(&text))}>
                        { "Add a counter" }
                    </button>
                </div>
                <div>{ list(true) }</div>
                <textarea
                    aria-label="Counter definitions"
                    placeholder="Write or paste definitions here."
                    spellcheck="false"
                    wrap="off"
                    value={run.definitions.clone()}
                    oninput={define.reform(|event: InputEvent| value_of(&event))}
                />
                <ul class="refused" aria-label="Errors in the definitions" aria-live="polite">
                    { for counters.errors.iter().map(error) }
                </ul>
                if !counters.events.is_empty() {
                    <details class="counter"><summary>{ "Events of this run" }</summary>{ amounts(&counters.events) }</details>
                }
            </section>
        </>
    }
}

fn with_another(text: &str) -> String {
    let name = (1..).map(|number| format!("name=MyCounter{number}\n")).find(|name| !text.contains(name));
    let gap = if text.trim().is_empty() { "" } else { "\n\n" };
    [text.trim_end(), gap, &name.unwrap_or_default(), TEMPLATE].concat()
}

fn counter(Counter { name, value, description, formula, inputs, is_own }: &Counter) -> Html {
    html! {
        <details class="counter" data-counter={name.clone()} open={*is_own}>
            <summary>
                <span>{ name }</span>
                <span class={if value.is_ok() { "value" } else { "hint" }}>{ value.as_deref().unwrap_or("unavailable") }</span>
            </summary>
            <p>{ description }</p>
            if let Err(reason) = value { <p>{ format!("Unavailable: {reason}.") }</p> }
            <code class="formula">{ formula }</code>
            { amounts(inputs) }
        </details>
    }
}

fn amounts(amounts: &[(String, String)]) -> Html {
    html! { <dl>for (name, amount) in amounts { <div><dt>{ name }</dt><dd>{ amount }</dd></div> }</dl> }
}

fn error(Diagnostic { message, line, column, .. }: &Diagnostic) -> Html {
    let place = line.zip(*column).map(|(line, column)| format!("Line {line}, column {column}: "));
    html! { <li>{ place }{ message }</li> }
}
