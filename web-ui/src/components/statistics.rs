//! A shader's figures with their meanings, and its occupancy.

use std::rc::Rc;

use wavescope_core::{ShaderReport, StatisticRow, Target};
use yew::prelude::*;

use super::device_card::DeviceCard;
use super::occupancy::OccupancyChart;

/// The statistics that are also shown large, by their keys.
const HEADLINES: [&str; 8] = ["instructions", "vgprs", "sgprs", "waves_per_simd", "valu", "salu", "vmem", "smem"];
const UNKNOWN: &str = "–";

#[derive(Properties, PartialEq)]
pub struct StatisticsProps {
    pub shader: Rc<ShaderReport>,
    pub target: Option<&'static Target>,
}

#[component]
pub fn Statistics(StatisticsProps { shader, target }: &StatisticsProps) -> Html {
    let rows = shader.statistics.rows();
    let headlines = HEADLINES.iter().filter_map(|key| rows.iter().find(|row| row.key == *key));
    let statistics = rows.iter().map(|row| figure(Some(row.key), row.label, value(row), row.meaning));
    let quantities =
        shader.program_info.iter().map(|row| figure(None, &row.name, &row.value.to_string(), &row.meaning));
    html! {
        <div class="body padded" tabindex="0">
            <dl class="headlines">{ for headlines.map(headline) }</dl>
            if let Some(occupancy) = shader.occupancy {
                <OccupancyChart {occupancy} />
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

fn value(row: &StatisticRow) -> &str {
    row.value.as_deref().unwrap_or(UNKNOWN)
}

fn headline(row: &StatisticRow) -> Html {
    html! { <div title={row.meaning}><dt>{ row.label }</dt><dd>{ value(row) }</dd></div> }
}

fn figure(key: Option<&'static str>, label: &str, value: &str, meaning: &str) -> Html {
    html! {
        <div>
            <dt>{ label }</dt>
            <dd class="value" data-statistic={key}>{ value }</dd>
            <dd class="hint">{ meaning }</dd>
        </div>
    }
}
