//! Why this many waves fit on a SIMD, and what it would take to fit one more.

use wavescope_core::explain::{NextWave, OccupancyChart, Part, VgprSplit};
use wavescope_core::{Limit, ShaderReport};
use yew::prelude::*;

use super::chart::Chart;
use super::inspector::live_values;
use super::{explanation, use_parts};
use crate::components::results::{lacking, pane};
use crate::components::statistics::headlines;
use crate::components::{Store, StoreProps, action};
use crate::state::{Action, Selection};

#[component]
pub fn Occupancy(StoreProps { store }: &StoreProps) -> Html {
    let answer = use_parts(store, &[Part::Occupancy]);
    let chart = explanation(answer.as_deref()).and_then(|it| it.occupancy.as_ref());
    let body = chart.zip(store.shader()).map_or_else(
        || lacking(answer.as_deref()),
        |(chart, shader)| {
            html! {
                <div class="body padded" tabindex="0">
                    { headlines(&shader.statistics.rows(), &["waves_per_simd", "latency", "inverse_throughput"], &[]) }
                    { verdict(chart, shader) }
                    { charts(chart) }
                    { split(chart.vgprs) }
                    { peak(store) }
                </div>
            }
        },
    );
    pane(
        store,
        "waves",
        "Occupancy",
        html! { <span class="hint summary">{ "Waves that share a SIMD hide each other’s waits" }</span> },
        body,
    )
}

fn verdict(chart: &OccupancyChart, shader: &ShaderReport) -> Html {
    let limit = shader.occupancy.map_or(Limit::Hardware, |occupancy| occupancy.limited_by);
    let standing = match limit {
        Limit::Hardware => format!("All {} wave slots are in use.", chart.max_waves),
        _ => format!("{} of {} waves, limited by {}.", chart.waves, chart.max_waves, limit.name()),
    };
    html! {
        <div class="verdict">
            <p><strong>{ standing }</strong>{ " " }{ chart.next_wave.as_ref().map(|next| &next.text) }</p>
            <p class="hint">
                { "More waves can be slower, if fitting them adds instructions. Judge a change by inverse " }
                { "throughput, the estimated cycles that each wave costs a full SIMD." }
            </p>
        </div>
    }
}

fn charts(chart: &OccupancyChart) -> Html {
    let goal = |figure: fn(&NextWave) -> Option<u32>| chart.next_wave.as_ref().and_then(figure);
    let charts = [
        ("Waves by VGPRs", "VGPRs", Some(&chart.by_vgprs), goal(|next| next.max_vgprs)),
        ("Waves by LDS", "bytes", Some(&chart.by_lds), goal(|next| next.max_lds_bytes)),
        ("Waves by workgroup size", "threads", chart.by_workgroup_size.as_ref(), goal(|next| next.workgroup_size)),
    ];
    let max_waves = chart.max_waves;
    charts
        .into_iter()
        .filter_map(|(title, unit, curve, goal)| Some(Chart { title, unit, curve: curve?, max_waves, goal }.html()))
        .collect()
}

fn split(VgprSplit { source, scheduling, rounding }: VgprSplit) -> Html {
    let shares = [
        ("hue-0", source, "Source", "live at once, in the order that you wrote"),
        ("hue-2", scheduling, "Scheduling", "early loads, and gaps between values"),
        ("hue-3", rounding, "Rounding", "up to the chip’s granule"),
    ];
    let bars = shares.map(|(class, count, ..)| html! { <i {class} style={format!("flex-grow: {count}")} /> });
    html! {
        <section class="shares" aria-label="Where the VGPRs go">
            <h3>{ format!("Where the {} VGPRs go", source + scheduling + rounding) }</h3>
            <div class="stack">{ for bars }</div>
            <dl>
                for (class, count, name, meaning) in shares {
                    <div {class}>
                        <dt>{ name }</dt><dd class="value">{ count }</dd><dd class="hint">{ meaning }</dd>
                    </div>
                }
            </dl>
        </section>
    }
}

fn peak(store: &Store) -> Option<Html> {
    let pressure = store.explanation()?.pressure.as_ref().filter(|it| !it.peak_values.is_empty())?;
    let row = pressure.peak_row;
    let onclick = action(store, move |_| Action::Select(Some(Selection::Instruction(row))));
    Some(html! {
        <section aria-label="Live at the peak">
            <h3>{ "Live at " }<button class="link" {onclick}>{ "the peak" }</button></h3>
            { live_values(store, &pressure.peak_values) }
        </section>
    })
}
