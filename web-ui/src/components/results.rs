//! The three result panes: listing, statistics and registers. After an error they keep the last good result.

use std::rc::Rc;

use wavescope_core::{ShaderReport, Target};
use yew::prelude::*;

use super::controls::{CopyButton, checkbox, choice};
use super::listing::{self, Listing};
use super::register::Registers;
use super::statistics::Statistics;
use super::{Store, StoreProps, action};
use crate::state::{Action, GoodResult, View};

#[component]
pub(super) fn Results(StoreProps { store }: &StoreProps) -> Html {
    let show_words = use_state(|| false);
    let [listing, statistics, registers] = match store.last_good.as_deref().zip(store.shader()) {
        Some((result, shader)) => [
            (
                listing_header(store, result, shader, &show_words),
                html! { <><Listing {shader} show_words={*show_words} />{ assumptions(result, shader) }</> },
            ),
            (statistics_header(result, shader), statistics(store, result, shader)),
            (Html::default(), html! { <Registers {shader} /> }),
        ],
        None => {
            let text = if store.stale { "Nothing has compiled yet." } else { "Loading the compiler…" };
            std::array::from_fn(|_| (Html::default(), html! { <div class="placeholder">{ text }</div> }))
        }
    };
    let stale = store.stale && store.last_good.is_some();
    html! {
        <>
            <nav class="views" aria-label="Views">{ for View::ALL.map(|view| view_tab(store, view)) }</nav>
            { pane("isa", "Machine code", stale, listing) }
            if store.view != View::Run {
                { pane("statistics", "Statistics", stale, statistics) }
                { pane("registers", "Registers", stale, registers) }
            }
            { run(store) }
        </>
    }
}

fn view_tab(store: &Store, view: View) -> Html {
    let current = (store.view == view).then_some("true");
    html! { <button aria-current={current} onclick={action(store, move |_| Action::Show(view))}>{ view.name() }</button> }
}

/// The Run view stands beside the listing.
fn run(store: &Store) -> Html {
    html! { <section class="pane run" aria-label="Run" hidden={store.view != View::Run}></section> }
}

fn pane(id: &'static str, title: &'static str, stale: bool, (header, body): (Html, Html)) -> Html {
    html! {
        <section class={classes!("pane", id, stale.then_some("stale"))} data-testid={id} aria-label={title}>
            <header>
                <h2>{ title }</h2>
                if stale {
                    <span class="badge warning" title="The last result that compiled">{ "stale" }</span>
                }
                { header }
            </header>
            { body }
        </section>
    }
}

fn listing_header(store: &Store, result: &GoodResult, shader: &Rc<ShaderReport>, words: &UseStateHandle<bool>) -> Html {
    let stage = shader.stages.first().map_or(&*shader.hardware_stage, |stage| stage.name());
    let names = result.shaders.iter().map(|shader| shader.name.clone()).enumerate();
    let (setter, copied) = (words.setter(), shader.clone());
    html! {
        <>
            <span class="hint summary">{ format!("{} · {stage} · wave{}", result.target, shader.wave_size) }</span>
            <div class="tools">
                if result.shaders.len() > 1 {
                    { choice("Shader", store.shader_index, names, action(store, Action::PickShader)) }
                }
                { checkbox("Words", **words, false, Callback::from(move |show| setter.set(show))) }
                <CopyButton text={move |()| listing::plain_text(&copied.code)} />
            </div>
        </>
    }
}

fn assumptions(result: &GoodResult, shader: &ShaderReport) -> Html {
    html! {
        <details class="assumptions" open=true>
            <summary>{ "Assumptions" }</summary>
            <ul aria-label="Assumptions" tabindex="0">
                { for result.assumptions.iter().map(|assumption| html! { <li>{ assumption }</li> }) }
                <li>{ format!("Wave{}: {}", shader.wave_size, shader.wave_size_reason) }</li>
            </ul>
        </details>
    }
}

fn statistics(store: &Store, result: &GoodResult, shader: &Rc<ShaderReport>) -> Html {
    // Two targets can share an LLVM name, so the picked one comes first.
    let target = Some(store.work.target).filter(|target| target.name == result.target).or(Target::find(&result.target));
    html! { <Statistics {shader} {target} /> }
}

fn statistics_header(result: &GoodResult, shader: &ShaderReport) -> Html {
    // Browsers blur their clocks to 0.1 ms or worse.
    let time = match (result.compile_us + 50) / 100 {
        0 => "under 0.1".to_owned(),
        tenths => format!("{}.{}", tenths / 10, tenths % 10),
    };
    html! {
        <>
            <code class="hint" title="Code hash">{ &shader.statistics.hash }</code>
            <span class="hint tools summary">{ format!("compiled in {time} ms") }</span>
        </>
    }
}
