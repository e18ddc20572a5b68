//! The worker's end of the compiler.

use gloo::events::EventListener;
use wasm_bindgen::{JsCast, JsValue};
use wavescope_core::Request;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::Reply;

/// Answers the page's requests for as long as the worker lives.
pub fn serve_page() {
    std::panic::set_hook(Box::new(|panic| post(&Reply::Failed(panic.to_string()))));
    let on_message = |event: &web_sys::Event| {
        let performance = scope().performance().expect("workers have a clock");
        post(&answer(event.unchecked_ref::<MessageEvent>().data(), || performance.now()));
    };
    EventListener::new(&scope(), "message", on_message).forget();
    post(&Reply::Ready);
}

fn answer(message: JsValue, now_ms: impl Fn() -> f64) -> Reply {
    let request: Request = match serde_wasm_bindgen::from_value(message) {
        Ok(request) => request,
        Err(error) => return Reply::Failed(error.to_string()),
    };
    let start = now_ms();
    let compilation = wavescope_core::compile(&request);
    let compile_us = (now_ms() - start) * 1000.0;
    Reply::Compiled(Box::new(compilation.report(compile_us.round() as u32)))
}

fn post(reply: &Reply) {
    let message = serde_wasm_bindgen::to_value(reply).expect("a reply is plain data");
    scope().post_message(&message).expect("plain data can be posted");
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavescope_core::{File, Options, Report};

    use super::*;
    use crate::examples::EXAMPLES;

    fn request(name: &str, text: &str, target: &str) -> Request {
        let options = Options { target: Some(target.into()), ..Options::default() };
        Request { files: vec![File::new(name, text)], options }
    }

    /// The report as the page gets it, after both conversions to JavaScript and back.
    fn through_worker(request: &Request) -> Report {
        let reply = answer(serde_wasm_bindgen::to_value(request).unwrap(), || 0.0);
        match serde_wasm_bindgen::from_value(serde_wasm_bindgen::to_value(&reply).unwrap()).unwrap() {
            Reply::Compiled(report) => *report,
            _ => panic!("the worker gave no report"),
        }
    }

    #[wasm_bindgen_test]
    fn every_example_compiles_and_reaches_the_page_whole() {
        for target in ["gfx900", "gfx1030", "gfx1100"] {
            for example in &EXAMPLES {
                let request = request(example.name, example.text, target);
                let report = through_worker(&request);
                assert_eq!(report.diagnostics, [], "{} on {target}", example.name);
                assert_eq!(report.shaders.len(), 1);
                assert_eq!(report, wavescope_core::compile(&request).report(0));
            }
        }
    }

    #[wasm_bindgen_test]
    fn an_error_keeps_its_place() {
        let report = through_worker(&request("a.comp", "#version 450\nvoid main() {\n    missing = 1;\n}", "gfx1030"));
        assert_eq!((report.diagnostics[0].line, report.diagnostics[0].column), (Some(3), Some(5)));
        assert_eq!(report.shaders, []);
    }

    #[wasm_bindgen_test]
    fn deep_nesting_is_refused_before_the_stack_runs_out() {
        let nested = |open: &str, middle: &str, close: &str, depth: usize| {
            let body = [open.repeat(depth), middle.into(), close.repeat(depth)].concat();
            format!("#version 450\nlayout(binding = 0) buffer B {{ int x; }};\nvoid main() {{ {body}; }}")
        };
        for (open, middle, close) in [("(", "x++", ")"), ("{", "x++;", "}"), ("if (x++ > 0) ", "x++", "")] {
            for depth in (4..=16).map(|power| 1 << power) {
                let report = through_worker(&request("a.comp", &nested(open, middle, close, depth), "gfx1030"));
                assert_eq!(report.has_errors(), report.shaders.is_empty(), "{depth} times `{open}`");
            }
        }
    }

    #[wasm_bindgen_test]
    fn a_message_that_is_no_request_is_a_failure() {
        assert!(matches!(answer(JsValue::from_str("hello"), || 0.0), Reply::Failed(_)));
    }
}
