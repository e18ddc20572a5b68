//! One shader compiled over values of its defines and constants, wave sizes and targets, as a table that sorts.

use std::rc::Rc;

use wavescope_core::sweep::{self, Axis, Row, Table};
use wavescope_core::{Better, Diagnostic, Report, StatisticRow, Statistics};
use yew::prelude::*;

use super::counted;
use crate::compiler::{Answer, Input, Query, analyst};
use crate::components::controls::{CopyButton, icon_button, select, value_of};
use crate::components::hooks::use_window;
use crate::components::results::{pane, placeholder};
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, Swept, SweptKind};

/// The statistics that have a column, by their keys.
const COLUMNS: [&str; 12] = [
    "instructions",
    "vgprs",
    "sgprs",
    "waves_per_simd",
    "latency",
    "inverse_throughput",
    "valu",
    "vmem",
    "lds_bytes",
    "spilled_vgprs",
    "scratch_bytes",
    "code_bytes",
];
/// The table is shown again after this many compiles.
const COMPILES_PER_UPDATE: usize = 32;

/// A column's name, and whether the largest come first.
type Order = Option<(String, bool)>;

#[derive(Default, PartialEq, Eq)]
struct Progress {
    table: Table,
    done: usize,
    total: usize,
}

#[component]
pub fn Sweep(StoreProps { store }: &StoreProps) -> Html {
    let axes: Result<Vec<_>, _> = store.swept.iter().filter_map(Swept::axis).collect();
    let progress = use_sweep(store.work.input(), axes);
    let order = use_state(Order::default);
    let sorted = use_memo((progress.clone(), (*order).clone()), |(progress, order)| {
        let mut table = (**progress).as_ref().map(|progress| progress.table.clone()).unwrap_or_default();
        // A column that is no longer swept leaves the rows as they came.
        order.as_ref().map(|(column, descending)| table.sort(column, *descending));
        (best_values(&table), table)
    });
    let window = use_window(sorted.1.rows.len());

    let (best, table) = &*sorted;
    let (summary, results) = match &*progress {
        Err(problem) => (String::new(), html! { <p class="placeholder refused" role="alert">{ problem }</p> }),
        Ok(Progress { total: 0, .. }) => (String::new(), placeholder("Compiling…")),
        Ok(Progress { done, total, .. }) => {
            let all = counted(*total as u32, "combination");
            let results = html! {
                <div class="body" tabindex="0" role="group" aria-label="Results" onscroll={window.onscroll}>
                    <table style={window.style}>
                        <thead>{ headings(table, &order) }</thead>
                        <tbody>{ for table.rows[window.rows].iter().map(|it| row(it, best)) }</tbody>
                    </table>
                </div>
            };
            (if done < total { format!("{done} of {all}") } else { all }, results)
        }
    };
    let copied = sorted.clone();
    let header = html! {
        <>
            <span class="hint summary" role="status">{ summary }</span>
            <div class="tools"><CopyButton text={move |()| tab_separated(&copied.1)} /></div>
        </>
    };
    pane(store, "sweep", "Sweep", header, html! { <>{ form(store) }{ results }</> })
}

#[hook]
fn use_sweep(input: Input, axes: Result<Vec<Axis>, String>) -> Rc<Result<Progress, String>> {
    let progress = use_state(|| Rc::new(Ok(Progress::default())));
    let setter = progress.setter();
    use_effect_with((input, axes), move |(input, axes)| {
        let (input, axes) = (input.clone(), axes.clone());
        let ticket = analyst().run(async move |mut turn| {
            let plan = axes.and_then(|axes| Ok((Table::new(&axes), sweep::variants(&input.request.options, &axes)?)));
            let (mut table, variants) = match plan {
                Ok(plan) => plan,
                Err(problem) => return setter.set(Rc::new(Err(problem))),
            };
            let total = variants.len();
            for (done, variant) in (1..).zip(variants) {
                let mut input = input.clone();
                input.request.options = variant.options;
                table.add(&variant.values, &report_of(turn.ask(&mut input, &Query::Statistics).await));
                if turn.is_superseded() {
                    return;
                } else if done == total || done % COMPILES_PER_UPDATE == 0 {
                    setter.set(Rc::new(Ok(Progress { table: table.clone(), done, total })));
                }
            }
        });
        move || drop(ticket)
    });
    (*progress).clone()
}

fn report_of(answer: Answer) -> Report {
    match answer {
        Answer::Statistics(report) => report,
        other => Report { diagnostics: vec![Diagnostic::error(other.refusal())], ..Report::default() },
    }
}

fn form(store: &Store) -> Html {
    let onclick = edit(store, |all, _: MouseEvent| all.push(Swept::default()));
    html! {
        <div class="axes">
            { for store.swept.iter().enumerate().map(|(index, swept)| axis(store, index, swept)) }
            <div>
                <button class="button" {onclick}>{ "Add an axis" }</button>
                <span class="hint">{ "Every combination is compiled. 1..4 stands for 1, 2, 3, 4." }</span>
            </div>
        </div>
    }
}

/// A callback that changes the axes.
fn edit<T: 'static>(store: &Store, change: impl Fn(&mut Vec<Swept>, T) + 'static) -> Callback<T> {
    let current = store.swept.clone();
    action(store, move |input| {
        let mut all = current.clone();
        change(&mut all, input);
        Action::Sweep(all)
    })
}

fn axis(store: &Store, index: usize, Swept { kind, name, values }: &Swept) -> Html {
    let label = |what| format!("{what} of axis {}", index + 1);
    let remove = edit(store, move |all, _| _ = all.remove(index));
    let kinds = SweptKind::ALL.map(|kind| (kind, kind.name()));
    let text = |what, value: &String, placeholder, field: fn(&mut Swept) -> &mut String| {
        let oninput = edit(store, move |all, event: InputEvent| *field(&mut all[index]) = value_of(&event));
        let value = value.clone();
        html! { <input type="text" aria-label={label(what)} spellcheck="false" {value} {placeholder} {oninput} /> }
    };
    html! {
        <div>
            { select(label("Kind"), *kind, kinds, edit(store, move |all, kind| all[index] = Swept::new(kind))) }
            if kind.is_named() { { text("Name", name, "Name", |it| &mut it.name) } }
            { text("Values", values, "Values, such as 8, 16, 32", |it| &mut it.values) }
            { icon_button("×", format!("Remove axis {}", index + 1), remove) }
        </div>
    }
}

fn columns(statistics: &Statistics) -> Vec<StatisticRow> {
    let all = statistics.rows();
    COLUMNS.iter().filter_map(|key| all.iter().find(|row| row.key == *key).cloned()).collect()
}

/// For each column, its best value, unless all are equal.
fn best_values(table: &Table) -> Vec<Option<u32>> {
    let rows: Vec<_> = table.rows.iter().filter_map(|row| Some(columns(row.statistics.as_ref()?))).collect();
    let best = |column: usize| {
        let numbers = rows.iter().filter_map(|row| row[column].number);
        let (least, most) = (numbers.clone().min()?, numbers.max()?);
        (least != most).then(|| if rows[0][column].better == Better::Lower { least } else { most })
    };
    (0..COLUMNS.len()).map(best).collect()
}

fn headings(table: &Table, order: &UseStateHandle<Order>) -> Html {
    let heading = |key: &str, label: &str, meaning: Option<&'static str>| {
        let descending = order.as_ref().filter(|(column, _)| column == key).map(|(_, descending)| *descending);
        let direction = descending.map(|it| if it { "descending" } else { "ascending" });
        let (setter, next) = (order.setter(), Some((key.to_owned(), descending == Some(false))));
        html! {
            <th scope="col" title={meaning} aria-sort={direction}>
                <button onclick={move |_| setter.set(next.clone())}>{ label }</button>
            </th>
        }
    };
    html! {
        <tr>
            { for table.axes.iter().map(|name| heading(name, name, None)) }
            <th scope="col">{ "Stage" }</th>
            { for columns(&Statistics::default()).iter().map(|it| heading(it.key, it.label, Some(it.meaning))) }
        </tr>
    }
}

fn row(Row { values, hardware_stage, statistics, error }: &Row, best: &[Option<u32>]) -> Html {
    let cells = statistics.iter().flat_map(columns).zip(best).map(|(cell, best)| {
        let class = (best.is_some() && cell.number == *best).then_some("best");
        html! { <td {class}>{ cell.value.as_deref().unwrap_or("–") }</td> }
    });
    html! {
        <tr>
            { for values.iter().map(|value| html! { <th scope="row">{ value }</th> }) }
            <td>{ hardware_stage.clone() }</td>
            { for cells }
            if let Some(Diagnostic { message, .. }) = error {
                <td class="refused" colspan={COLUMNS.len().to_string()} title={message.clone()}>{ message }</td>
            }
        </tr>
    }
}

/// As a spreadsheet takes it.
fn tab_separated(table: &Table) -> String {
    let line = |cells: Vec<String>| cells.join("\t") + "\n";
    let rows = table.rows.iter().map(|row| {
        let figures = row.statistics.iter().flat_map(columns).map(|cell| cell.value.unwrap_or_default());
        let error = row.error.as_ref().map(|error| error.message.clone());
        line(row.values.iter().cloned().chain(row.hardware_stage.clone()).chain(figures).chain(error).collect())
    });
    let names = std::iter::once("stage").chain(COLUMNS).map(String::from);
    std::iter::once(line(table.axes.iter().cloned().chain(names).collect())).chain(rows).collect()
}
