//! What the compiler's worker does with a task.

use super::{Compiled, Task};

pub fn compile(Task { input, language }: &Task, now_ms: impl Fn() -> f64) -> Compiled {
    let start = now_ms();
    let compilation = input.compile();
    let compile_us = (now_ms() - start) * 1000.0;
    let request = &input.request;
    let viewed = language.zip(request.files.first());
    Compiled {
        report: compilation.report(compile_us.round() as u32),
        outline: compilation.outline(),
        view: viewed.map(|(language, file)| compilation.view(file, &request.options, language)),
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavescope_core::{File, Options, Report, Request};

    use super::*;
    use crate::compiler::{Input, message};
    use crate::examples::EXAMPLES;

    fn request(name: &str, text: &str, target: &str) -> Request {
        let options = Options { target: Some(target.into()), ..Options::default() };
        Request { files: vec![File::new(name, text)], options }
    }

    /// The report as the page gets it, after both conversions to JavaScript and back.
    fn through_worker(request: &Request) -> Report {
        let task = Task { input: Input { request: request.clone(), headers: Vec::new() }, language: None };
        posted(&compile(&posted(&task), || 0.0)).report
    }

    fn posted<T: serde::Serialize + serde::de::DeserializeOwned>(message: &T) -> T {
        message::decode(&message::encode(message)).unwrap()
    }

    #[wasm_bindgen_test]
    fn every_glsl_example_compiles_and_reaches_the_page_whole() {
        for target in ["gfx900", "gfx1030", "gfx1100"] {
            for example in EXAMPLES.iter().filter(|example| !example.name.ends_with(".wgsl")) {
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
}
