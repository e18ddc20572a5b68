//! A shader's figures with their meanings, and how they differ from those of another.

use std::rc::Rc;

use wavescope_core::compare::{self, Change, Verdict};
use wavescope_core::{ShaderReport, StatisticRow, Target};
use yew::prelude::*;

use super::device_card::DeviceCard;
use super::limits::Limits;

/// The statistics that are also shown large, by their keys.
const HEADLINES: [&str; 6] = ["instructions", "vgprs", "sgprs", "waves_per_simd", "latency", "inverse_throughput"];
const UNKNOWN: &str = "–";

#[derive(Properties, PartialEq)]
pub struct StatisticsProps {
    pub shader: Rc<ShaderReport>,
    pub target: Option<&'static Target>,
    pub baseline: Option<wavescope_core::Statistics>,
}

#[component]
pub fn Statistics(StatisticsProps { shader, target, baseline }: &StatisticsProps) -> Html {
    let rows = shader.statistics.rows();
    let changes = baseline.as_ref().map(|before| compare::changes(before, &shader.statistics)).unwrap_or_default();
    let statistics =
        rows.iter().map(|row| figure(Some(row.key), row.label, value(row), row.meaning, change(row, &changes)));
    let quantities =
        shader.program_info.iter().map(|row| figure(None, &row.name, &row.value.to_string(), &row.meaning, None));
    html! {
        <div class="body padded" tabindex="0">
            { headlines(&rows, &HEADLINES, &changes) }
            if let Some(occupancy) = shader.occupancy {
                <Limits {occupancy} />
            }
            <dl class="figures">{ for statistics }</dl>
            if !shader.program_info.is_empty() {
                <h3>{ "Program info" }</h3>
                <dl class="figures">{ for quantities }</dl>
            }
            if let Some(target) = *target {
                <h3>{ format!("Device: {}", target.name) }</h3>
                <DeviceCard {target} />
            }
        </div>
    }
}

/// The statistics with these keys, as tiles.
pub(super) fn headlines(rows: &[StatisticRow], keys: &[&str], changes: &[Change]) -> Html {
    let tiles = keys.iter().filter_map(|key| rows.iter().find(|row| row.key == *key)).map(|row| {
        let change = change(row, changes);
        html! { <div title={row.meaning}><dt>{ row.label }</dt><dd>{ value(row) }{ " " }{ change }</dd></div> }
    });
    html! { <dl class="headlines">{ for tiles }</dl> }
}

/// The difference with its sign, in the colour of good or bad news.
pub(super) fn delta(&Change { before, after, verdict, .. }: &Change) -> Option<Html> {
    let (class, title) = match verdict {
        Verdict::Same => return None,
        Verdict::Helped => ("delta helped", format!("Better than {before}")),
        Verdict::Hurt => ("delta hurt", format!("Worse than {before}")),
    };
    let sign = if after < before { '−' } else { '+' };
    Some(html! { <span {class} {title}>{ format!("{sign}{}", after.abs_diff(before)) }</span> })
}

fn change(row: &StatisticRow, changes: &[Change]) -> Option<Html> {
    delta(changes.iter().find(|change| change.key == row.key)?)
}

fn value(row: &StatisticRow) -> &str {
    row.value.as_deref().unwrap_or(UNKNOWN)
}

fn figure(key: Option<&'static str>, label: &str, value: &str, meaning: &str, change: Option<Html>) -> Html {
    html! {
        <div>
            <dt>{ label }</dt>
            <dd class="value">{ change }{ " " }<span data-statistic={key}>{ value }</span></dd>
            <dd class="hint">{ meaning }</dd>
        </div>
    }
}
