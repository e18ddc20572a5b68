//! The compiler's less common options, behind one button.

use wavescope_core::devices::Device;
use wavescope_core::{Denormals, Options, Target};
use yew::prelude::*;

use super::controls::{Number, checkbox, choice, popover};
use super::{Store, StoreProps, action};
use crate::state::Action;

const DENORMALS: [(Option<Denormals>, &str); 3] =
    [(None, "auto"), (Some(Denormals::Flush), "flush to zero"), (Some(Denormals::Keep), "keep")];
const WORKGROUP_MODES: [(Option<bool>, &str); 3] = [(None, "auto"), (Some(false), "CU"), (Some(true), "WGP")];

#[component]
pub(super) fn OptionsMenu(StoreProps { store }: &StoreProps) -> Html {
    let options = &store.work.options;
    let device = Device::new(store.work.target);
    let defaults = Options { wave_size: options.wave_size, state: options.state.clone(), ..Options::default() };
    let changed = *options != defaults;
    let modes = WORKGROUP_MODES.into_iter().filter(|(mode, _)| device.wgp || *mode == Some(false));

    let set_vgprs = setter(store, |options| &mut options.vgpr_limit);
    let set_sgprs = setter(store, |options| &mut options.sgpr_limit);
    let set_waves = setter(store, |options| &mut options.waves_per_eu);
    let set_denormals = setter(store, |options| &mut options.denormals);
    let reset = action(store, move |_| Action::SetOptions(defaults.clone()));
    let body = html! {
        <>
            { limit("VGPR limit", options.vgpr_limit, Target::ADDRESSABLE_VGPRS, set_vgprs) }
            { limit("SGPR limit", options.sgpr_limit, device.addressable_sgprs, set_sgprs) }
            { limit("Waves per EU", options.waves_per_eu, device.max_waves_per_simd, set_waves) }
            <p class="hint">{ "Values that do not fit within a limit are spilled." }</p>
            { choice("FP32 denormals", options.denormals, DENORMALS, set_denormals) }
            { choice("Workgroup mode", options.wgp_mode, modes, setter(store, |options| &mut options.wgp_mode)) }
            { switch(store, "Robust buffer access", |options| &mut options.robust_buffer_access) }
            { checkbox("XNACK replay", options.xnack, !device.xnack, setter(store, |options| &mut options.xnack)) }
            { switch(store, "Geometry rings in memory", |options| &mut options.disable_gs_on_chip) }
            { switch(store, "Off-chip tessellation", |options| &mut options.tess_off_chip) }
            { switch(store, "Do not optimise", |options| &mut options.disable_optimisation) }
            <button class="button small" disabled={!changed} onclick={reset}>{ "Reset" }</button>
        </>
    };
    popover("options", "Options", changed.then(|| "changed".into()), body)
}

/// A callback that sets one of the options.
fn setter<T: 'static>(store: &Store, option: fn(&mut Options) -> &mut T) -> Callback<T> {
    let current = store.work.options.clone();
    action(store, move |value| {
        let mut options = current.clone();
        *option(&mut options) = value;
        Action::SetOptions(options)
    })
}

fn switch(store: &Store, label: &'static str, option: fn(&mut Options) -> &mut bool) -> Html {
    checkbox(label, *option(&mut store.work.options.clone()), false, setter(store, option))
}

fn limit(label: &'static str, value: Option<u32>, max: u32, on_change: Callback<Option<u32>>) -> Html {
    html! {
        <label class="field">
            <span>{ label }</span>
            <Number {label} {value} min=1 {max} placeholder="auto" {on_change} />
        </label>
    }
}
