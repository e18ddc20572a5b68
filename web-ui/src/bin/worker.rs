//! The worker that compiles for the page. Its exports are for the npm package, the embed and the build.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wavescope_core::{Job, Translation};
use wavescope_web::{Package, Worker, message, now_ms, serve};

fn main() {
    let mut worker = Worker::new(now_ms);
    serve(move |question| worker.answer(question));
}

/// `naga` is the export `translate` of the other program. If that traps, so does this, since neither can go on.
#[wasm_bindgen]
pub fn answer(question: &str, naga: Option<Function>) -> Option<String> {
    let translate = naga.map(|naga| {
        move |job: &Job| {
            let answer = naga.call1(&JsValue::NULL, &message::encode(job));
            let answer = answer.unwrap_or_else(|error| wasm_bindgen::throw_val(error));
            message::decode(&answer).unwrap_or_else(Translation::failed)
        }
    });
    Package { now_ms, naga: translate.as_ref().map(|translate| translate as _) }.answer(question)
}

#[wasm_bindgen]
pub fn first_answer() -> JsValue {
    wavescope_web::first_answer()
}
