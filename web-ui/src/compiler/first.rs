//! The answer for the example with which the page opens. The build has the worker compute it, so that the first view
//! need not wait for the compiler's download. The worker's own answer replaces it as soon as it has loaded.

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use super::{Answer, Compiled, Query, Task, Worker, asset, message};
use crate::state::State;

/// For the build. Its clock stands still, so that two builds give the same files.
pub fn first_answer() -> JsValue {
    let Task { input, language } = State::default().task();
    message::encode(&Worker::new(|| 0.0).answer((input, Query::Report(language))))
}

pub async fn fetch(task: &Task) -> Option<Box<Compiled>> {
    if *task != State::default().task() {
        return None;
    }
    let response = gloo::net::http::Request::get(&asset("first-answer.bin")).send().await.ok()?;
    let bytes = response.binary().await.ok().filter(|_| response.ok())?;
    let Answer::Report(mut compiled) = message::decode(&Uint8Array::from(&bytes[..])).ok()? else { return None };
    compiled.report.cached = true;
    Some(compiled)
}
