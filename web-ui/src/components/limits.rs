//! How many waves each resource would allow, and which of them sets the shader's occupancy.

use wavescope_core::{Limit, Occupancy};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(super) struct LimitsProps {
    pub occupancy: Occupancy,
}

#[component]
pub(super) fn Limits(LimitsProps { occupancy }: &LimitsProps) -> Html {
    let limits = [
        (Limit::Vgprs, "VGPRs", occupancy.vgpr_limit),
        (Limit::Sgprs, "SGPRs", occupancy.sgpr_limit),
        (Limit::Lds, "LDS", occupancy.lds_limit),
        (Limit::WorkgroupSize, "Workgroup size", occupancy.workgroup_limit),
    ];
    let slots = occupancy.max_waves_per_simd;
    let binding = limits.iter().find(|(limit, ..)| *limit == occupancy.limited_by);
    let cause = binding.map_or_else(|| "every slot in use".to_owned(), |(_, name, _)| format!("limited by {name}"));
    let bar = |&(limit, name, waves): &(Limit, &'static str, u32)| {
        let slot = |slot| html! { <i class={classes!((slot < waves).then_some("used"))} /> };
        html! {
            <div class={classes!((limit == occupancy.limited_by).then_some("binds"))}>
                <dt>{ name }</dt>
                <dd class="slots">{ for (0..slots).map(slot) }</dd>
                <dd class="value">{ waves }</dd>
            </div>
        }
    };
    html! {
        <figure class="occupancy">
            <figcaption>
                <strong>{ "Occupancy" }</strong>
                { format!(" {} of {slots} waves, {cause}", occupancy.waves_per_simd) }
            </figcaption>
            <dl>{ for limits.iter().map(bar) }</dl>
        </figure>
    }
}
