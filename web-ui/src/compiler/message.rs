//! How values cross to and from a worker: as bytes, since making and cloning JavaScript objects would take longer
//! than the compile does.

use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};

pub fn encode(value: &impl Serialize) -> JsValue {
    Uint8Array::from(&postcard::to_allocvec(value).expect("messages are plain data")[..]).into()
}

pub fn decode<T: DeserializeOwned>(message: &JsValue) -> Result<T, String> {
    postcard::from_bytes(&message.unchecked_ref::<Uint8Array>().to_vec()).map_err(|error| error.to_string())
}
