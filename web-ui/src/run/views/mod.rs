//! The Run pane: its header, its three tabs, and the effects that keep the worker and the overlay up to date.

mod counters;
mod inputs;
mod pictures;
mod stepper;
mod tables;

use std::rc::Rc;

use wavescope_core::Diagnostic;
use wavescope_run::Motion;
use yew::prelude::*;

use super::client::Client;
use super::figures::{self, Measure, short};
use super::messages::{Question, Ran, WaveChoice};
use super::state::{Action, State, Tab};
use crate::components::controls::{Number, choice, when_some};
use crate::components::{Store, StoreProps};
use crate::overlay::Overlay;
use crate::state::{self as page, View};

const TABS: [(Tab, &str); 3] = [(Tab::Results, "Results"), (Tab::Step, "Step"), (Tab::Counters, "Counters")];

/// All that a part of the pane reads and talks to. It keeps the states that it has seen alive, so no state may hold it.
#[derive(Clone)]
struct Run {
    state: UseReducerHandle<State>,
    client: Rc<Client>,
    store: Store,
    /// Of the user's own counters.
    definitions: Rc<str>,
}

impl Run {
    fn callback<T: 'static>(&self, act: impl Fn(&Run, T) + 'static) -> Callback<T> {
        let run = self.clone();
        Callback::from(move |input| act(&run, input))
    }

    fn action<T: 'static>(&self, make: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |input| dispatcher.dispatch(make(input)))
    }

    fn start(&self) {
        self.state.job().into_iter().for_each(|job| self.client.ask(Question::Run(job)));
    }

    fn follow(&self, program: usize, wave: WaveChoice, motion: Motion) {
        self.store.dispatch(page::Action::PickShader(program));
        self.state.dispatch(Action::Follow(program));
        self.client.ask(Question::Follow { program, wave, motion, look: self.state.look });
    }
}

#[component]
pub fn RunView(StoreProps { store }: &StoreProps) -> Html {
    let state = use_reducer(State::default);
    let client = use_memo((), |()| Client::new(state.dispatcher()));
    let definitions = counters::use_definitions(store);
    let run = Run { state, client, store: store.clone(), definitions };
    use_questions(&run);
    use_overlay(&run);
    if store.view != View::Run {
        return Html::default();
    }
    let state = &run.state;
    let body = match (state.tab, state.current()) {
        (Tab::Results, _) => results(&run),
        (Tab::Counters, _) => counters::view(&run),
        (Tab::Step, Some(ran)) => stepper::view(&run, ran),
        (Tab::Step, None) => hint("Run the shader, then step any of its waves forwards and backwards."),
    };
    let is_stale = store.stale || state.ran.is_some() && state.current().is_none() && !state.is_live;
    html! {
        <section class={classes!("pane", "run", is_stale.then_some("stale"))} data-testid="run" aria-label="Run">
            { header(&run) }
            { problem(&run) }
            <div class="body" role="group" aria-label="Run details" tabindex="0">{ body }</div>
            { footer(&run) }
        </section>
    }
}

/// Nothing is asked, and so no worker is started, while another view is open.
#[hook]
fn use_questions(run: &Run) {
    let (state, store) = (&run.state, &run.store);
    let input = store.last_good.as_ref().filter(|_| store.view == View::Run).map(|result| result.input.clone());
    let effect = |act: fn(&Run)| {
        let run = run.clone();
        move || act(&run)
    };
    let take = run.action(|(input, settings)| Action::Take(input, settings));
    let job = input.map(|input| (input, store.run.settings.clone()));
    use_effect_with(job, move |job| job.clone().map_or((), |job| take.emit(job)));
    let forget = effect(|run| run.state.dispatch(Action::ForgetInstructions));
    use_effect_with(store.shader_index, move |_| forget());
    let describe = effect(|run| {
        run.state.job().into_iter().for_each(|job| run.client.ask(Question::Describe(job)));
        if run.state.is_live {
            run.start();
        }
    });
    use_effect_with(state.revision, move |_| describe());
    let count = effect(|run| run.client.ask(Question::Counters(run.definitions.to_string())));
    let counted = (state.tab == Tab::Counters).then(|| (state.ran.clone(), run.definitions.clone()));
    use_effect_with(counted, move |counted| counted.as_ref().map_or((), |_| count()));
    let follow = effect(|run| run.follow(run.store.shader_index, WaveChoice::Number(0), Motion::To(0)));
    let lacks_wave = state.tab == Tab::Step && state.current().is_some() && state.followed != Some(store.shader_index);
    use_effect_with(lacks_wave, move |lacks_wave| lacks_wave.then(follow).unwrap_or_default());
}

#[hook]
fn use_overlay(run: &Run) {
    let (state, program) = (&run.state, run.store.shader_index);
    let current = state.wave_of(program).filter(|_| state.tab == Tab::Step).map(|wave| wave.offset);
    let (store, on_breakpoint) = (run.store.dispatcher(), Some(run.action(Action::ToggleBreakpoint)));
    let shown = (state.current().cloned(), program, state.measure, current, state.breakpoints.clone());
    use_effect_with(shown, move |(ran, program, measure, current, breakpoints)| {
        let profile = ran.as_ref().and_then(|ran| ran.profiles.get(*program));
        let figures = profile.map(|profile| figures::overlay(profile, *measure)).unwrap_or_default();
        let overlay = Overlay { current: *current, breakpoints: breakpoints.clone(), on_breakpoint, ..figures };
        store.dispatch(page::Action::SetOverlay(overlay.into()));
    });
}

fn header(run: &Run) -> Html {
    let state = &run.state;
    // A quick run ends before its first report of progress, so the button does not flicker.
    let is_slow = state.progress.is_some_and(|progress| progress.milliseconds > 0 || !state.is_live);
    let onclick = run.callback(move |run, _| if is_slow { run.client.stop() } else { run.start() });
    html! {
        <header>
            <button class="button small start" disabled={state.input.is_none()} {onclick}>
                { if is_slow { "Stop" } else { "Run" } }
            </button>
            if let Some(progress) = state.progress.filter(|_| is_slow) {
                <progress max="100" value={progress.percent.to_string()} aria-label="Progress" />
            }
            <div class="segments tools" role="group" aria-label="Parts of the run">
                for (tab, name) in TABS {
                    <button aria-pressed={(state.tab == tab).to_string()} onclick={run.action(move |_| Action::Show(tab))}>
                        { name }
                    </button>
                }
            </div>
        </header>
    }
}

fn problem(run: &Run) -> Html {
    let stop = run.state.current().and_then(|ran| ran.stop.clone());
    let (Diagnostic { message, line, .. }, wave) = match (&run.state.refusal, &stop) {
        (Some(cause), _) => (&Diagnostic::error(&**cause), None),
        (None, Some((diagnostic, wave))) => (diagnostic, *wave),
        (None, None) => return Html::default(),
    };
    let visited = stop.clone().map(|(diagnostic, _)| diagnostic);
    let visit =
        run.callback(move |run, _| visited.iter().for_each(|it| run.store.dispatch(page::Action::Visit(it.clone()))));
    html! {
        <p class="banner problem" role="alert">
            if let Some(line) = line { <button class="link" onclick={visit}>{ format!("Line {line}") }</button> }
            <span>{ message }</span>
            if let Some((program, wave)) = wave {
                <button
                    class="link"
                    onclick={run.callback(move |run, _| run.follow(program, WaveChoice::Number(wave), Motion::To(usize::MAX)))}
                >
                    { "Step this wave" }
                </button>
            }
        </p>
    }
}

fn results(run: &Run) -> Html {
    let shown = run.state.ran.as_ref().map(|ran| html! { <>{ pictures::view(run, ran) }{ tables::view(run, ran) }</> });
    let lack = || hint("Run executes the machine code on an emulator, with the inputs below.");
    html! { <>{ shown.unwrap_or_else(lack) }{ inputs::view(run) }</> }
}

fn footer(run: &Run) -> Html {
    let state = &run.state;
    let totals = |ran: &Ran| {
        let waves = short(ran.profiles.iter().map(|profile| profile.waves).sum());
        let instructions = short(ran.profiles.iter().map(|profile| profile.total.executions).sum());
        let noun = if waves == "1" { "wave" } else { "waves" };
        format!("{waves} {noun}, {instructions} instructions in {} ms", ran.milliseconds)
    };
    let status = match (state.progress.filter(|progress| progress.instructions > 0), state.current()) {
        (Some(progress), _) => format!("{} instructions so far", short(progress.instructions)),
        (None, Some(ran)) => totals(ran),
        (None, None) if state.progress.is_some() => "Running…".into(),
        (None, None) if state.ran.is_some() => "Changed since the last run".into(),
        (None, None) => "Not run yet".into(),
    };
    html! {
        <footer>
            { choice("Profile", state.measure, Measure::ALL, run.action(Action::Measure)) }
            <span class="tools" data-testid="run-status">{ status }</span>
        </footer>
    }
}

fn hint(text: &'static str) -> Html {
    html! { <p class="hint padded">{ text }</p> }
}

/// The controls that move through a list of this length, a page at a time.
fn pager(name: &str, first: u32, step: u32, length: u32, on_move: &Callback<u32>) -> Html {
    let last = length.saturating_sub(1);
    let button = |glyph: &'static str, label: &str, to: Option<u32>| {
        let (label, onclick) = (format!("{label} page of {name}"), when_some(on_move, move |_| to));
        html! { <button class="icon" aria-label={label} disabled={to.is_none()} {onclick}>{ glyph }</button> }
    };
    html! {
        if length > step {
            <span class="tools pager">
                { button("‹", "Previous", (first > 0).then(|| first.saturating_sub(step))) }
                <Number label={format!("Start of {name}")} value={first} max={last} on_change={when_some(on_move, |to| to)} />
                <span class="hint">{ format!("of {length}") }</span>
                { button("›", "Next", Some(first + step).filter(|&next| next <= last)) }
            </span>
        }
    }
}
