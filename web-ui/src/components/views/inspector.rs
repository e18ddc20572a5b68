//! The drawer below the listing, which tells about the selected instruction or register.

use std::rc::Rc;

use wavescope_core::explain::{EncodingField, Inspection, LiveValue};
use yew::prelude::*;

use super::counted;
use crate::compiler::{Answer, Query};
use crate::components::controls::icon_button;
use crate::components::hooks::{about_shader, use_answer};
use crate::components::listing::{Relation, instruction};
use crate::components::{Store, action, line_name};
use crate::source_map::{self, HUES};
use crate::state::{Action, Lines, Selection};

/// The listing marks them all.
const MOST_ROWS: usize = 4;
const MOST_VALUES: usize = 32;

#[derive(Properties, PartialEq)]
pub(super) struct InspectorProps {
    pub store: Store,
    pub relations: Rc<Vec<Option<Relation>>>,
}

#[component]
pub(super) fn Inspector(InspectorProps { store, relations }: &InspectorProps) -> Html {
    let row = store.selection.as_ref().and_then(Selection::row).unwrap_or_default();
    let answer = use_answer(about_shader(store, |shader| Query::Inspection(shader, row)));
    let rows = |title, wanted: &[Relation]| related(store, title, relations, wanted);
    let (title, about, body) = match (&store.selection, answer.as_deref()) {
        (Some(Selection::Register(_, name)), _) => {
            let writes = rows("Written by", &[Relation::Writes, Relation::ReadsAndWrites]);
            (
                &**name,
                about_register(name),
                html! { <>{ writes }{ rows("Read by", &[Relation::Reads, Relation::ReadsAndWrites]) }</> },
            )
        }
        (_, Some(Answer::Inspection(inspection))) => {
            let awaited = rows("Waits for", &[Relation::Awaited]);
            let body = html! { <>{ origin(store, row) }{ awaited }{ details(store, inspection) }</> };
            (&*inspection.opcode, &*inspection.description, body)
        }
        (_, other) => ("", other.map_or("Analysing…", Answer::refusal), Html::default()),
    };
    html! {
        <section class="inspector" aria-label="Selection" tabindex="0">
            { icon_button("×", "Clear the selection".into(), action(store, |_| Action::Select(None))) }
            <p><strong>{ title }</strong>{ " " }{ about }</p>
            <dl>{ body }</dl>
        </section>
    }
}

fn about_register(name: &str) -> &'static str {
    match name.trim_end_matches("_lo").trim_end_matches("_hi") {
        "exec" => "has a bit for each lane. Vector instructions leave the lanes alone whose bit is clear.",
        "vcc" => "has a bit for each lane, and is where vector comparisons and carries go by default.",
        "scc" => "is the one bit that scalar comparisons set and scalar branches test.",
        "m0" => "holds an extra operand for LDS access, interpolation, messages and indexed moves.",
        "null" => "reads as zero, and forgets what is written to it.",
        _ if name.starts_with(['v', 'a']) => "is in the vector registers: each lane has its own value.",
        _ => "is in the scalar registers: the whole wave shares one value.",
    }
}

fn entry(title: &str, body: Html) -> Html {
    html! { <div><dt>{ title }</dt><dd>{ body }</dd></div> }
}

/// The row's line, then each call or `#include` that led to it.
fn origin(store: &Store, row: u32) -> Option<Html> {
    let map = store.source_map()?;
    let places = map.chain(row as usize).enumerate().map(|(depth, place)| {
        html! { <>if depth > 0 { { ", from " } }{ line_link(store, source_map::file_of(map, place), place.line) }</> }
    });
    map.chain(row as usize).next().map(|_| entry("Source", places.collect()))
}

fn line_link(store: &Store, file: &str, line: u32) -> Html {
    let lines = Lines::one(file, line);
    let onclick = action(store, move |_| Action::ShowLine(lines.clone()));
    html! { <button class="link" {onclick}>{ line_name(store, file, line) }</button> }
}

/// Of many, those nearest to the selected row.
fn related(store: &Store, title: &str, relations: &[Option<Relation>], wanted: &[Relation]) -> Option<Html> {
    let (code, selected) = (&store.shader()?.code, store.selection.as_ref()?.row()?);
    let rows = (0..).zip(code).zip(relations).filter(|(_, relation)| relation.is_some_and(|it| wanted.contains(&it)));
    let (count, before) = (rows.clone().count(), rows.clone().take_while(|((row, _), _)| *row < selected).count());
    let skipped = before.saturating_sub(MOST_ROWS / 2).min(count.saturating_sub(MOST_ROWS));
    let buttons = rows.skip(skipped).take(MOST_ROWS).map(|((row, line), _)| {
        html! {
            <button class="related" onclick={action(store, move |_| Action::ShowRow(row))}>
                <span class="hint">{ format!("{:04x} ", line.offset) }</span>{ instruction(line, &[]) }
            </button>
        }
    });
    (count > 0).then(|| entry(title, html! { <>{ for buttons }{ more(count, MOST_ROWS) }</> }))
}

fn more(count: usize, shown: usize) -> Option<Html> {
    (count > shown).then(|| html! { <p class="hint">{ format!("and {} more", count - shown) }</p> })
}

/// At the peak, what is live matters most.
fn details(store: &Store, Inspection { row, format, fields, live, .. }: &Inspection) -> Html {
    let words = fields.last().map_or(0, |field| (field.low_bit + field.bits).div_ceil(32));
    let bits = entry(format, (0..words).map(|word| encoding(fields, word)).collect());
    let live = (!live.is_empty()).then(|| entry("Live here", live_values(store, live)));
    let is_peak = store.explanation().and_then(|it| it.pressure.as_ref()).is_some_and(|it| it.peak_row == *row);
    if is_peak {
        html! { <>{ live }{ bits }</> }
    } else {
        html! { <>{ bits }{ live }</> }
    }
}

/// One word's fields, with the highest bits at the left. A field that spans two words is drawn in its first.
fn encoding(fields: &[EncodingField], word: u32) -> Html {
    let cells = (0..).zip(fields).filter(|(_, field)| field.low_bit / 32 == word).map(|(index, field)| {
        let EncodingField { name, low_bit, bits, value } = field;
        let class = classes!((!name.is_empty()).then(|| HUES[index % HUES.len()]));
        let name = if name.is_empty() { "–" } else { name };
        let title = format!("Bits {}:{low_bit}, value {value}", low_bit + bits - 1);
        html! {
            <span {class} {title} style={format!("flex-grow: {bits}")}>
                <b>{ name }</b><code>{ format!("{value:0width$b}", width = *bits as usize) }</code>
            </span>
        }
    });
    html! { <div class="encoding">{ for cells }</div> }
}

pub(super) fn live_values(store: &Store, values: &[LiveValue]) -> Html {
    let rows = values.iter().take(MOST_VALUES).map(|value| {
        let source = value.source.as_ref();
        let text = source.and_then(|it| store.work.tabs.line(&it.file, it.line));
        html! {
            <tr>
                <td class="hint">{ counted(value.count, if value.is_vector { "VGPR" } else { "SGPR" }) }</td>
                <td><code title={value.registers.clone()}>{ &value.registers }</code></td>
                <td>{ source.map(|it| line_link(store, &it.file, it.line)) }</td>
                <td>
                    if let Some(name) = &value.name { <strong>{ name }{ " " }</strong> }
                    if value.written_at.is_empty() {
                        <span class="hint">{ "set at launch" }</span>
                    } else {
                        <code class="hint">{ text }</code>
                    }
                </td>
            </tr>
        }
    });
    html! { <><table class="live"><tbody>{ for rows }</tbody></table>{ more(values.len(), MOST_VALUES) }</> }
}
