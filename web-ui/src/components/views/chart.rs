//! A staircase of waves per SIMD against one resource, with a mark where the shader stands.

use wavescope_core::explain::{Curve, Step};
use yew::prelude::*;

use super::counted;

/// Positions are in thousandths of the chart's width. Labels on its axis keep this far apart.
const LABEL_GAP: u64 = 85;

pub(super) struct Chart<'a> {
    pub title: &'static str,
    /// What follows a number on the axis, in a sentence.
    pub unit: &'static str,
    pub curve: &'a Curve,
    pub max_waves: u32,
    /// The value at which the next wave is gained.
    pub goal: Option<u32>,
}

impl Chart<'_> {
    pub fn html(&self) -> Html {
        let Chart { title, unit, curve: Curve { current, steps }, .. } = *self;
        let starts = std::iter::once(0).chain(steps.iter().map(|step| step.up_to));
        let bars = starts.zip(steps).map(|(start, step)| self.bar(start, step));
        let mut last_label = 0;
        let labels = steps.iter().filter_map(|step| {
            let at = Some(self.position(step.up_to)).filter(|at| *at >= last_label + LABEL_GAP)?;
            last_label = at;
            Some(html! { <span style={format!("--at: {at}")}>{ short(step.up_to) }</span> })
        });
        let sentences: Vec<_> = steps.iter().map(|step| self.sentence(step)).collect();
        html! {
            <figure class="chart">
                <figcaption>
                    <h3>{ title }</h3><span class="hint">{ format!("this shader: {current} {unit}") }</span>
                </figcaption>
                <div class="bars" role="img" aria-label={format!("{title}: {}", sentences.join("; "))}>
                    { for bars }
                    <i class="here" style={format!("--at: {}", self.position(*current))} />
                </div>
                <div class="axis" aria-hidden="true">{ for labels }</div>
            </figure>
        }
    }

    fn bar(&self, start: u32, step: &Step) -> Html {
        let holds = |value: u32| (start < value.max(1)) && value <= step.up_to;
        let class =
            classes!(holds(self.curve.current).then_some("own"), self.goal.is_some_and(holds).then_some("goal"));
        let height = step.waves * 100 / self.max_waves.max(1);
        let style = format!("flex-grow: {}; height: {height}%", step.up_to - start);
        html! { <div {class} {style} title={self.sentence(step)}><span>{ step.waves }</span></div> }
    }

    fn sentence(&self, step: &Step) -> String {
        format!("{} up to {} {}", counted(step.waves, "wave"), step.up_to, self.unit)
    }

    fn position(&self, value: u32) -> u64 {
        (u64::from(value) * 1000 / self.curve.steps.last().map_or(1, |step| u64::from(step.up_to.max(1)))).min(1000)
    }
}

fn short(value: u32) -> String {
    match value {
        0..=1024 => value.to_string(),
        _ if value.is_multiple_of(1024) => format!("{}K", value / 1024),
        _ => format!("{}.{}K", value / 1024, value % 1024 * 10 / 1024),
    }
}
