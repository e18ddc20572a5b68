//! The worker that holds naga. The page loads it when WGSL or a view first calls for it.

use wasm_bindgen::prelude::*;
use wavescope_web::message;

fn main() {
    wavescope_web::serve(|job| wavescope_wgsl::translate(&job));
}

/// For the npm package and the embed.
#[wasm_bindgen]
pub fn translate(job: &JsValue) -> Result<JsValue, String> {
    Ok(message::encode(&wavescope_wgsl::translate(&message::decode(job)?)))
}
