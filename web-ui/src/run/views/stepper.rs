//! One wave: the controls that move it, its EXEC mask, its registers and its LDS.

use wavescope_run::{Breakpoint, Motion};
use yew::prelude::*;

use super::{Run, hint, pager};
use crate::components::controls::{Number, select, value_of};
use crate::overlay::Place;
use crate::run::messages::{Cell, LDS_DWORDS_PER_PAGE, Look, Notation, Question, Ran, Wave, WaveChoice};
use crate::run::state::Action;

const NOTATIONS: [(Notation, &str); 4] = [
    (Notation::Guess, "Guess types"),
    (Notation::Hexadecimal, "Hexadecimal"),
    (Notation::Float, "Floats"),
    (Notation::Integer, "Integers"),
];
/// The columns of every grid of values. In a pixel wave, four lanes are a quad.
const ACROSS: usize = 4;

pub fn view(run: &Run, ran: &Ran) -> Html {
    let program = run.store.shader_index;
    let waves = ran.profiles.get(program).map_or(0, |profile| profile.waves);
    let wave = run.state.wave_of(program);
    let on_change = run.callback(move |run, number: Option<u32>| {
        number.into_iter().for_each(|number| run.follow(program, WaveChoice::Number(number.into()), Motion::To(0)));
    });
    let (value, max) = (wave.map(|wave| wave.number as u32), waves.saturating_sub(1) as u32);
    html! {
        <>
            <div class="caption pager">
                <h3>{ "Wave" }</h3>
                <Number label="Wave number" {value} {max} {on_change} />
                <span class="hint">{ format!("of {waves}") }</span>
                <span class="tools">
                    { select("Notation", run.state.look.notation, NOTATIONS, look(run, wave.map(|it| it.position), |look, notation| look.notation = notation)) }
                </span>
            </div>
            if let Some(wave) = wave {
                { controls(run, wave) }
                { exec(run, wave) }
                { vectors(run, wave) }
                { scalars(wave) }
                { lds(run, wave) }
            } else if run.state.progress.is_none() {
                { hint("No wave ran there. Give a wave's number, or click a pixel that was drawn.") }
            }
        </>
    }
}

/// Changes how the wave is shown, and has it shown again where it stands.
fn look<T: 'static>(run: &Run, position: Option<usize>, change: fn(&mut Look, T)) -> Callback<T> {
    run.callback(move |run, value| {
        let mut look = run.state.look;
        change(&mut look, value);
        run.state.dispatch(Action::Look(look));
        position.into_iter().for_each(|position| run.client.ask(Question::Step(Motion::To(position), look)));
    })
}

fn controls(run: &Run, wave: &Wave) -> Html {
    let breakpoint = |place: &Place| match place {
        Place::Instruction(offset) => Breakpoint::Instruction(*offset),
        Place::Line(file, line) => Breakpoint::Line(file.to_string(), *line),
    };
    let breakpoints: Vec<_> = run.state.breakpoints.iter().map(breakpoint).collect();
    let step = run.callback(|run, motion| run.client.ask(Question::Step(motion, run.state.look)));
    let button = |(text, label, motion): (&'static str, &'static str, Motion)| {
        html! { <button class="button small" aria-label={label} title={label} onclick={step.reform(move |_| motion.clone())}>{ text }</button> }
    };
    let buttons = [
        ("«", "Continue backwards", Motion::Continue { backwards: true, breakpoints: breakpoints.clone() }),
        ("‹ Line", "Line back", Motion::Line { backwards: true }),
        ("‹ Step", "Step back", Motion::Instruction { backwards: true }),
        ("Step ›", "Step forwards", Motion::Instruction { backwards: false }),
        ("Line ›", "Line forwards", Motion::Line { backwards: false }),
        ("»", "Continue to a breakpoint", Motion::Continue { backwards: false, breakpoints }),
    ];
    let slide = step.reform(|event: Event| Motion::To(value_of(&event).parse().unwrap_or(0)));
    html! {
        <div class="transport">
            <div class="buttons">{ for buttons.map(button) }</div>
            <input
                type="range"
                aria-label="Instructions run"
                max={(wave.length - 1).to_string()}
                value={wave.position.to_string()}
                onchange={slide}
            />
            <p aria-live="polite">
                <span class="hint" data-testid="position">{ format!("{} of {}", wave.position + 1, wave.length) }</span>
                <code data-testid="next-instruction">{ &wave.instruction }</code>
            </p>
        </div>
    }
}

/// The squares are for the pointer. The number beside them does the same for the keyboard.
fn exec(run: &Run, wave: &Wave) -> Html {
    let (chosen, active) = (run.state.lane, wave.exec.iter().filter(|&&is_active| is_active).count());
    let on_change = run.action(|lane: Option<u32>| Action::PickLane(lane.unwrap_or(0)));
    html! {
        <section>
            <div class="caption pager">
                <h3>{ "EXEC" }</h3>
                <span class="hint" data-testid="active-lanes">{ format!("{active} of {} lanes", wave.exec.len()) }</span>
                <label class="field tools">
                    <span>{ "Lane" }</span>
                    <Number label="Lane" value={chosen} max={wave.exec.len() as u32 - 1} {on_change} />
                </label>
            </div>
            <div class="lanes" aria-hidden="true">
                for (lane, &is_active) in (0..).zip(&wave.exec) {
                    <span
                        class={classes!(is_active.then_some("active"), (lane == chosen).then_some("chosen"))}
                        title={format!("Lane {lane}")}
                        onclick={run.action(move |_| Action::PickLane(lane))}
                    />
                }
            </div>
        </section>
    }
}

fn cell(Cell { text, is_changed }: &Cell, is_idle: bool) -> Html {
    html! { <td class={classes!(is_changed.then_some("changed"), is_idle.then_some("idle"))}>{ text }</td> }
}

fn vectors(run: &Run, wave: &Wave) -> Html {
    let chosen = run.state.lane as usize;
    let lanes = || (chosen / ACROSS * ACROSS..wave.exec.len()).take(ACROSS);
    html! {
        <table class="values grid" aria-label="Vector registers">
            <thead>
                <tr>
                    <th>{ "Lane" }</th>
                    for lane in lanes() { <th class={classes!((lane == chosen).then_some("chosen"))}>{ lane }</th> }
                </tr>
            </thead>
            <tbody>
                for (name, cells) in &wave.vectors {
                    <tr><th>{ name }</th>{ for lanes().map(|lane| cell(&cells[lane], !wave.exec[lane])) }</tr>
                }
            </tbody>
        </table>
    }
}

fn scalars(wave: &Wave) -> Html {
    html! {
        <section>
            <div class="caption"><h3>{ "Scalar registers" }</h3></div>
            <dl class="scalars" data-testid="scalars">
                for (name, Cell { text, is_changed }) in &wave.scalars {
                    <div><dt>{ name }</dt><dd class={classes!(is_changed.then_some("changed"))}>{ text }</dd></div>
                }
            </dl>
        </section>
    }
}

fn lds(run: &Run, wave: &Wave) -> Html {
    let start = run.state.look.lds_start;
    let on_move = look(run, Some(wave.position), |look, start| look.lds_start = start);
    html! {
        if wave.lds_dwords > 0 {
            <section>
                <div class="caption">
                    <h3>{ "LDS, by dword" }</h3>
                    { pager("LDS", start, LDS_DWORDS_PER_PAGE, wave.lds_dwords, &on_move) }
                </div>
                <table class="values grid" aria-label="LDS">
                    <tbody>
                        for (first, cells) in (start..).step_by(ACROSS).zip(wave.lds.chunks(ACROSS)) {
                            <tr><th>{ first }</th>{ for cells.iter().map(|it| cell(it, false)) }</tr>
                        }
                    </tbody>
                </table>
            </section>
        }
    }
}
