//! A worker's end of its connection to the page.

use gloo::events::EventListener;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::{Reply, message};

/// Answers the page's questions for as long as the worker lives.
pub fn serve<Q: DeserializeOwned + 'static, A: Serialize + 'static>(mut answer: impl FnMut(Q) -> A + 'static) {
    // The npm package loads the same programs, and calls their exports instead.
    if js_sys::Reflect::has(&js_sys::global(), &"isWavescopePackage".into()) == Ok(true) {
        return std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    }
    std::panic::set_hook(Box::new(|panic| post(&Reply::<A>::Failed(panic.to_string()))));
    let on_message = move |event: &web_sys::Event| {
        post(&match message::decode(&event.unchecked_ref::<MessageEvent>().data()) {
            Ok(question) => Reply::Answer(answer(question)),
            Err(cause) => Reply::Failed(cause),
        });
    };
    EventListener::new(&scope(), "message", on_message).forget();
    post(&Reply::<A>::Ready);
}

/// Gives an answer ahead of the last one to a question.
pub fn tell(answer: impl Serialize) {
    post(&Reply::Answer(answer));
}

pub fn now_ms() -> f64 {
    scope().performance().expect("workers have a clock").now()
}

fn post(reply: &impl Serialize) {
    scope().post_message(&message::encode(reply)).expect("bytes can be posted");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
