//! What the compiler's worker does with a query.

use std::rc::Rc;

use wavescope_core::compare::compare;
use wavescope_core::explain::Part;
use wavescope_core::{Compilation, Language, Report, ShaderReport};

use super::query::Side;
use super::{Answer, Compiled, Difference, Input, Query, counterpart};

/// What the listing and the editor draw.
const FIRST_PARTS: [Part; 4] = [Part::Source, Part::Cycles, Part::Pressure, Part::Advice];
/// Both sides of a comparison.
const REMEMBERED: usize = 2;

pub struct Worker {
    now_ms: fn() -> f64,
    /// The most recently used last.
    compilations: Vec<(Input, Rc<Compilation>)>,
}

impl Worker {
    pub fn new(now_ms: fn() -> f64) -> Self {
        Worker { now_ms, compilations: Vec::new() }
    }

    pub fn answer(&mut self, (mut input, query): (Input, Query)) -> Answer {
        let answer = match query {
            Query::Report(language) => Ok(Answer::Report(Box::new(self.report(&input, language)))),
            Query::Statistics => Ok(Answer::Statistics(without_code(self.compiled(input).report(0)))),
            Query::Explanation(shader, parts) => {
                input.request.options.keep_passes = parts.contains(&Part::Passes);
                let explanation = self.compiled(input).explain(shader, &parts);
                explanation.map(|it| Answer::Explanation(Box::new(it))).ok_or_else(|| "There is no such shader.".into())
            }
            Query::Inspection(shader, row) => {
                let inspection = self.compiled(input).inspect(shader, row);
                inspection.map(Answer::Inspection).ok_or_else(|| "A label marks where a branch lands.".into())
            }
            Query::Difference(after, shader) => self.difference(input, *after, shader).map(Answer::Difference),
            Query::CodeObject => self
                .compiled(input)
                .elf()
                .map(Answer::CodeObject)
                .ok_or_else(|| "the input is machine code already.".into()),
        };
        answer.unwrap_or_else(Answer::Refusal)
    }

    /// Always compiles, since the time is shown.
    fn report(&self, input: &Input, language: Option<Language>) -> Compiled {
        let start = (self.now_ms)();
        let compilation = input.compile();
        let report = compilation.report((((self.now_ms)() - start) * 1000.0).round() as u32);
        let explain = |shader| compilation.explain(shader, &FIRST_PARTS).unwrap_or_default();
        let viewed = language.zip(input.request.files.first());
        Compiled {
            explanations: (0..report.shaders.len()).map(explain).collect(),
            report,
            outline: compilation.outline(),
            view: viewed.map(|(language, file)| compilation.view(file, &input.request.options, language)),
        }
    }

    fn difference(&mut self, before: Input, after: Input, shader: usize) -> Result<Difference, String> {
        let [before, after] = [before, after].map(|input| self.compiled(input).report(0));
        let new = after.shaders.get(shader).ok_or("There is no such shader.")?;
        let old = counterpart(new, &before.shaders).ok_or_else(|| {
            let cause = before.diagnostics.last().map_or("", |diagnostic| &diagnostic.message);
            format!("The other side does not compile: {cause}")
        })?;
        Ok(Difference { comparison: compare(old, new), before: side(&before, old), after: side(&after, new) })
    }

    fn compiled(&mut self, input: Input) -> Rc<Compilation> {
        let known = self.compilations.extract_if(.., |(known, _)| *known == input).last();
        let compilation = known.map_or_else(|| Rc::new(input.compile()), |(_, compilation)| compilation);
        self.compilations.push((input, compilation.clone()));
        if self.compilations.len() > REMEMBERED {
            self.compilations.remove(0);
        }
        compilation
    }
}

fn without_code(mut report: Report) -> Report {
    for shader in &mut report.shaders {
        (shader.code, shader.registers) = Default::default();
    }
    report
}

fn side(report: &Report, shader: &ShaderReport) -> Side {
    Side {
        title: format!("{} · wave{} · {}", report.target, shader.wave_size, shader.name), code: shader.code.clone()
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavescope_core::{File, Options, Request, Target};

    use super::*;
    use crate::compiler::message;
    use crate::examples::EXAMPLES;
    use crate::state::Work;

    fn request(name: &str, text: &str, target: &str) -> Input {
        let options = Options { target: Some(target.into()), ..Options::default() };
        Input { request: Request { files: vec![File::new(name, text)], options }, headers: Vec::new() }
    }

    /// The report as the page gets it, after both crossings.
    fn through_worker(input: &Input) -> Report {
        match posted(&Worker::new(|| 0.0).answer(posted(&(input.clone(), Query::Report(None))))) {
            Answer::Report(compiled) => compiled.report,
            other => panic!("{other:?}"),
        }
    }

    fn posted<T: serde::Serialize + serde::de::DeserializeOwned>(message: &T) -> T {
        message::decode(&message::encode(message)).unwrap()
    }

    #[wasm_bindgen_test]
    fn every_glsl_example_compiles_and_reaches_the_page_whole() {
        for target in ["gfx900", "gfx1030", "gfx1100"] {
            for example in EXAMPLES.iter().filter(|example| !example.title.contains("WGSL")) {
                let mut work = Work { target: Target::find(target).unwrap(), ..Work::default() };
                work.open(example.documents());
                let report = through_worker(&work.input());
                assert_eq!(report.diagnostics, [], "{} on {target}", example.title);
                assert_eq!(report, work.input().compile().report(0));
            }
        }
    }

    #[wasm_bindgen_test]
    fn a_remembered_compilation_answers_only_for_its_own_input() {
        let mut worker = Worker::new(|| 0.0);
        for target in ["gfx900", "gfx1030", "gfx900", "gfx1100", "gfx1030"] {
            let answer = worker.answer((request("a.comp", "void main() {}", target), Query::Statistics));
            assert!(matches!(answer, Answer::Statistics(report) if report.target == target));
        }
        assert_eq!(worker.compilations.len(), REMEMBERED);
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
