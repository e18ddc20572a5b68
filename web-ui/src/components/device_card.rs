//! A GPU's register files, granules, LDS and wave limits.

use wavescope_core::Target;
use wavescope_core::devices::Device;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(super) struct CardProps {
    pub target: &'static Target,
}

#[component]
pub(super) fn DeviceCard(CardProps { target }: &CardProps) -> Html {
    let rows = Device::new(target).rows().into_iter();
    html! {
        <dl class="device-card">
            { for rows.map(|(label, value)| html! { <><dt>{ label }</dt><dd>{ value }</dd></> }) }
        </dl>
    }
}
