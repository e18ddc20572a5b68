//! Starts the service worker of `site/service-worker`, which keeps the site for use offline.

use gloo::timers::callback::Timeout;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

/// It downloads the whole site, which must not hold up the compiler's own download.
const DELAY_MS: u32 = 1500;

#[hook]
pub fn use_offline(has_result: bool) {
    use_effect_with(has_result, |&has_result| {
        if has_result {
            Timeout::new(DELAY_MS, || spawn_local(register())).forget();
        }
    });
}

/// Plain HTTP and some private windows have no service workers. The page then needs the network.
async fn register() {
    let workers = gloo::utils::window().navigator().service_worker();
    if !workers.is_undefined() {
        drop(JsFuture::from(workers.register("./service-worker.js")).await);
    }
}
