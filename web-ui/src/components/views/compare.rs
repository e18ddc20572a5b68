//! Two results side by side: the change in each statistic, and a diff that ignores the renaming of registers.

use std::rc::Rc;

use wavescope_core::compare::{Change, RowPair, Verdict};
use wavescope_core::{CodeLine, Target};
use yew::prelude::*;

use crate::compiler::{Answer, Difference, Query};
use crate::components::controls::choice;
use crate::components::hooks::{Window, reveal_row, use_answer, use_window};
use crate::components::listing::instruction;
use crate::components::results::{lacking, pane};
use crate::components::statistics::delta;
use crate::components::toolbar::wave_sizes;
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, Comparison};

/// What is offered first as the other target.
const OTHER_TARGETS: [&str; 2] = ["gfx1030", "gfx1100"];

#[component]
pub fn Compare(StoreProps { store }: &StoreProps) -> Html {
    let after = store.last_good.as_ref().map(|result| Box::new((*result.input).clone()));
    let question = store.baseline().zip(after);
    let answer =
        use_answer(question.map(|(before, after)| (before.into(), Query::Difference(after, store.shader_index))));
    let body = match answer {
        _ if store.comparison.is_none() => invitation(store),
        Some(answer) => html! { <Diff {answer} /> },
        None => lacking(None),
    };
    pane(store, "compare", "Compare with", other_side(store), body)
}

#[derive(Properties, PartialEq)]
struct DiffProps {
    answer: Rc<Answer>,
}

#[component]
fn Diff(DiffProps { answer }: &DiffProps) -> Html {
    let difference = if let Answer::Difference(difference) = &**answer { Some(difference) } else { None };
    let Window { rows, onscroll, style } = use_window(difference.map_or(0, |it| it.comparison.rows.len()));
    let (list, visited) = (use_node_ref(), use_state(|| None));
    let Some(difference @ Difference { comparison, before, after }) = difference else { return lacking(Some(answer)) };

    let next = next_change(&comparison.rows, *visited);
    let onclick = {
        let (list, visited) = (list.clone(), visited.setter());
        move |_| {
            next.inspect(|&row| reveal_row(&list, row as u32));
            visited.set(next);
        }
    };
    html! {
        <>
            { changes(&comparison.changes) }
            <div ref={list} class="body diff" tabindex="0" role="group" aria-label="Both listings" {onscroll}>
                <div class="headings"><span>{ "− " }{ &before.title }</span><span>{ "+ " }{ &after.title }</span></div>
                <div class="rows" {style}>{ for rows.map(|index| row(difference, index, *visited)) }</div>
            </div>
            <footer>
                <span>{ tally(&comparison.rows) }</span>
                <button class="button small tools" disabled={next.is_none()} {onclick}>{ "Next change" }</button>
            </footer>
        </>
    }
}

fn tally(rows: &[RowPair]) -> String {
    let removed = rows.iter().filter(|pair| pair.after.is_none()).count();
    let added = rows.iter().filter(|pair| pair.before.is_none()).count();
    format!("{removed} removed, {added} added. Rows that differ only in their registers count as the same.")
}

/// The first row of the next run of changed ones, going round at the end.
fn next_change(rows: &[RowPair], visited: Option<usize>) -> Option<usize> {
    let is_changed = |index: usize| rows[index].before.is_none() || rows[index].after.is_none();
    let mut starts = (0..rows.len()).filter(|&index| is_changed(index) && (index == 0 || !is_changed(index - 1)));
    starts.clone().find(|&start| Some(start) > visited).or_else(|| starts.next())
}

fn other_target(store: &Store) -> Option<Comparison> {
    let target = OTHER_TARGETS.into_iter().filter_map(Target::find).find(|target| *target != store.work.target)?;
    Some(Comparison::Beside { target, wave_size: None })
}

fn other_wave_size(store: &Store) -> Option<Comparison> {
    let (target, own) = (store.work.target, store.shader()?.wave_size);
    Some(Comparison::Beside { target, wave_size: Some(*target.wave_sizes().iter().find(|&&size| size != own)?) })
}

fn invitation(store: &Store) -> Html {
    let card = |title, text, disabled, onclick| {
        html! {
            <button class="card" {disabled} {onclick}>
                <strong>{ title }</strong><span class="hint">{ text }</span>
            </button>
        }
    };
    let beside = |title, text, comparison: Option<Comparison>| {
        card(title, text, comparison.is_none(), action(store, move |_| Action::Compare(comparison.clone())))
    };
    let pin = action(store, |_| Action::Pin);
    html! {
        <div class="body invitation">
            { card("Pin this result", "Then edit, and see whether the change helped.", store.stale, pin) }
            { beside("Another target", "See what another generation makes of this source.", other_target(store)) }
            { beside("The other wave size", "From RDNA on, a wave has 32 or 64 lanes.", other_wave_size(store)) }
        </div>
    }
}

fn other_side(store: &Store) -> Html {
    let controls = match store.comparison {
        None => return Html::default(),
        Some(Comparison::Pinned(_)) => html! {
            <>
                <span class="hint">{ "the pinned result" }</span>
                <button class="button small" disabled={store.stale} onclick={action(store, |_| Action::Pin)}>
                    { "Pin again" }
                </button>
            </>
        },
        Some(Comparison::Beside { target, wave_size }) => {
            let compare =
                action(store, |(target, wave_size)| Action::Compare(Some(Comparison::Beside { target, wave_size })));
            let pick_target = compare
                .reform(move |new: &'static Target| (new, wave_size.filter(|size| new.wave_sizes().contains(size))));
            let targets = Target::all().iter().map(|target| (target, target.unique_name()));
            let sizes = wave_sizes(target);
            html! {
                <>
                    { choice("Other target", target, targets, pick_target) }
                    { choice("Other wave", wave_size, sizes, compare.reform(move |size| (target, size))) }
                </>
            }
        }
    };
    let onclick = action(store, |_| Action::Compare(None));
    html! { <>{ controls }<button class="button small tools" {onclick}>{ "Stop comparing" }</button></> }
}

fn changes(changes: &[Change]) -> Html {
    let (same, changed): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.verdict == Verdict::Same);
    let same: Vec<_> = same.iter().map(|change| format!("{} {}", change.label, change.after)).collect();
    let rest = if changed.is_empty() {
        "No statistic has changed.".into()
    } else {
        format!("Unchanged: {}", same.join(" · "))
    };
    html! {
        <div class="changes" tabindex="0" role="group" aria-label="Changes">
            <dl>
                for change in &changed {
                    <div data-change={change.key.clone()}>
                        <dt>{ &change.label }</dt>
                        <dd>
                            <span class="hint">{ change.before }{ " → " }</span>{ change.after }{ " " }{ delta(change) }
                        </dd>
                    </div>
                }
            </dl>
            <p class="hint">{ rest }</p>
        </div>
    }
}

fn row(Difference { comparison, before, after }: &Difference, index: usize, visited: Option<usize>) -> Html {
    let pair = comparison.rows[index];
    let kind = pair.after.map_or(Some("removed"), |_| pair.before.is_none().then_some("added"));
    let cell = |code: &[CodeLine], row: Option<u32>| {
        let line = row.and_then(|row| code.get(row as usize));
        let source_line = line.and_then(|line| line.line).map(|line| line.to_string());
        let title = line.map(|line| line.text.clone());
        html! { <div {title} data-text={source_line}>{ line.map(|line| instruction(line, &[])) }</div> }
    };
    html! {
        <div key={index} class={classes!("pair", kind, (visited == Some(index)).then_some("visited"))}>
            { cell(&before.code, pair.before) }
            { cell(&after.code, pair.after) }
        </div>
    }
}
