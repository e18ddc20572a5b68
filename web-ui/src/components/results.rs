//! The row of views, and the panes of the open one. After an error they keep the last good result.

use wavescope_core::{ShaderReport, Target};
use yew::prelude::*;

use super::controls::choice;
use super::hooks::use_answer;
use super::icons::Icon;
use super::register::Registers;
use super::split::Split;
use super::statistics::Statistics;
use super::views::{Code, Compare, Graph, Occupancy, Passes, Sweep};
use super::{Store, StoreProps, action};
use crate::compiler::{Answer, Query, counterpart};
use crate::run::RunView;
use crate::state::{Action, Comparison, GoodResult, View};

#[component]
pub(super) fn Results(StoreProps { store }: &StoreProps) -> Html {
    let own = || store.clone();
    let (beside, instead) = match store.view {
        View::Code => (Some(figures(store)), None),
        View::Occupancy => (Some(html! { <Occupancy store={own()} /> }), None),
        View::Graph => (Some(html! { <Graph store={own()} /> }), None),
        View::Run => (None, None),
        View::Passes => (None, Some(html! { <Passes store={own()} /> })),
        View::Compare => (None, Some(html! { <Compare store={own()} /> })),
        View::Sweep => (None, Some(html! { <Sweep store={own()} /> })),
    };
    let (name, share) = if store.view == View::Code { ("Listing and figures", 60) } else { ("Listing and view", 52) };
    html! {
        <div class="results" data-view={store.view.name()}>
            <div class="strip">
                <nav class="views" aria-label="Views">{ for View::ALL.map(|view| view_tab(store, view)) }</nav>
                <div class="tools">{ shader_picker(store) }{ pin(store) }</div>
            </div>
            // These are hidden and not removed, so that the listing keeps its place and a run goes on.
            <Split
                {name}
                {share}
                hidden={instead.is_some()}
                first={html! { <Code store={own()} /> }}
                second={html! { <>{ beside.unwrap_or_default() }<RunView store={own()} /></> }}
            />
            // Yew pairs children by position. A `None` would be no child, and have those before it made anew.
            { instead.unwrap_or_default() }
        </div>
    }
}

fn view_tab(store: &Store, view: View) -> Html {
    let current = (store.view == view).then_some("true");
    let onclick = action(store, move |_| Action::Show(view));
    html! { <button aria-current={current} title={purpose(view)} {onclick}>{ view.name() }</button> }
}

fn purpose(view: View) -> &'static str {
    match view {
        View::Code => "What does this shader compile to?",
        View::Occupancy => "How many waves fit, and what would it take to gain one?",
        View::Graph => "Where does it branch, and do the lanes agree?",
        View::Passes => "What did each pass of the compiler do?",
        View::Compare => "Did my change help? What differs on another GPU?",
        View::Sweep => "Which defines, constants or wave size are best?",
        View::Run => "What does it compute, and where does the time go?",
    }
}

/// A pipeline has a button for each hardware stage. A code object may hold any number of kernels.
fn shader_picker(store: &Store) -> Option<Html> {
    let shaders = &store.last_good.as_ref().filter(|result| result.shaders.len() > 1)?.shaders;
    let repeats_stage = |(index, shader): (usize, &std::rc::Rc<ShaderReport>)| {
        shaders[..index].iter().any(|earlier| earlier.hardware_stage == shader.hardware_stage)
    };
    if shaders.iter().enumerate().any(repeats_stage) {
        let names = shaders.iter().map(|shader| shader.name.clone()).enumerate();
        return Some(choice("Shader", store.shader_index, names, action(store, Action::PickShader)));
    }
    Some(html! {
        <div class="segments" role="group" aria-label="Hardware stages">
            for (index, shader) in shaders.iter().enumerate() {
                <button
                    aria-pressed={(index == store.shader_index).to_string()}
                    title={stage_names(shader)}
                    onclick={action(store, move |_| Action::PickShader(index))}
                >
                    { shader.hardware_stage.to_ascii_uppercase() }
                </button>
            }
        </div>
    })
}

/// The stages that run in a shader, or else its hardware stage.
pub(super) fn stage_names(shader: &ShaderReport) -> String {
    let names: Vec<_> = shader.stages.iter().map(|stage| stage.name()).collect();
    if names.is_empty() { shader.hardware_stage.clone() } else { names.join(" + ") }
}

fn pin(store: &Store) -> Html {
    let is_pinned = matches!(store.comparison, Some(Comparison::Pinned(_)));
    html! {
        <button
            class="button small"
            title="Keep this result, and see how each edit changes it"
            aria-pressed={is_pinned.to_string()}
            disabled={!is_pinned && (store.stale || store.last_good.is_none())}
            onclick={action(store, move |_| if is_pinned { Action::Compare(None) } else { Action::Pin })}
        >
            { Icon::Pin.html() }{ "Pin" }
        </button>
    }
}

/// A pane of results. Its class and test id are `id`.
pub(super) fn pane(store: &Store, id: &'static str, title: &'static str, header: Html, body: Html) -> Html {
    let stale = store.stale && store.last_good.is_some();
    html! {
        <section class={classes!("pane", id, stale.then_some("stale"))} data-testid={id} aria-label={title}>
            <header>
                <h2>{ title }</h2>
                if stale { <span class="badge warning" title="The last result that compiled">{ "stale" }</span> }
                { header }
            </header>
            if store.last_good.is_some() {
                { body }
            } else {
                { placeholder(if store.stale { "Nothing has compiled yet." } else { "Loading the compiler…" }) }
            }
        </section>
    }
}

pub(super) fn placeholder(text: &str) -> Html {
    html! { <div class="placeholder">{ text }</div> }
}

/// For an answer that is on its way, or is not what the view needs.
pub(super) fn lacking(answer: Option<&Answer>) -> Html {
    placeholder(answer.map_or("Analysing…", Answer::refusal))
}

fn figures(store: &Store) -> Html {
    let registers = store.shader().map(|shader| html! { <Registers {shader} /> }).unwrap_or_default();
    html! {
        <Split
            name="Statistics and registers"
            share=54
            is_stacked=true
            first={html! { <StatisticsPane store={store.clone()} /> }}
            second={pane(store, "registers", "Registers", Html::default(), registers)}
        />
    }
}

#[component]
fn StatisticsPane(StoreProps { store }: &StoreProps) -> Html {
    let answer = use_answer(store.baseline().map(|input| (input.into(), Query::Statistics)));
    let (header, body) =
        store.last_good.as_deref().zip(store.shader()).map_or_else(Default::default, |(result, shader)| {
            // Two targets can share an LLVM name, so the picked one comes first.
            let target = Some(store.work.target).filter(|it| it.name == result.target).or(Target::find(&result.target));
            let baseline = match answer.as_deref() {
                Some(Answer::Statistics(report)) => {
                    counterpart(shader, &report.shaders).map(|it| it.statistics.clone())
                }
                _ => None,
            };
            let body = html! { <>{ compared_with(store) }<Statistics {shader} {target} {baseline} /></> };
            (statistics_header(result, shader), body)
        });
    pane(store, "statistics", "Statistics", header, body)
}

fn compared_with(store: &Store) -> Option<Html> {
    let other = match store.comparison.as_ref()? {
        Comparison::Pinned(_) => "the pinned result".to_owned(),
        Comparison::Beside { target, wave_size: None } => target.name.to_owned(),
        Comparison::Beside { target, wave_size: Some(size) } => format!("{}, wave{size}", target.name),
    };
    let onclick = action(store, |_| Action::Show(View::Compare));
    Some(html! { <p class="banner">{ "Compared with " }<button class="link" {onclick}>{ other }</button></p> })
}

fn statistics_header(result: &GoodResult, shader: &ShaderReport) -> Html {
    // Browsers blur their clocks to 0.1 ms or worse.
    let time = match result.compile_us.map(|us| (us + 50) / 100) {
        None => "in advance".to_owned(),
        Some(0) => "in under 0.1 ms".to_owned(),
        Some(tenths) => format!("in {}.{} ms", tenths / 10, tenths % 10),
    };
    html! {
        <>
            <code class="hint" title="Code hash">{ &shader.statistics.hash }</code>
            <span class="hint tools summary">{ format!("compiled {time}") }</span>
        </>
    }
}
