//! Runs of small shaders, checked against what their source and their listing say.

mod counting;
mod examples;
mod inputs;
mod stepping;

use wavescope_core::{File, Options, Report, Request};
use wavescope_counters::Definitions;
use wavescope_run::{Outcome, Plan, Settings, Shader};

const TARGETS: [&str; 4] = ["gfx803", "gfx900", "gfx1030", "gfx1201"];

/// A shader in wave64, whose text starts on line 2. The extension of `name` gives the stage.
fn plan(name: &str, target: &str, source: &str, settings: &Settings) -> (Plan, Report) {
    let options = Options { target: Some(target.into()), wave_size: Some(64), ..Options::default() };
    let files = vec![File::new(name, format!("#version 460\n{source}"))];
    plan_request(&Request { files, options }, settings)
}

fn plan_request(request: &Request, settings: &Settings) -> (Plan, Report) {
    let compilation = wavescope_core::compile(request);
    let report = compilation.report(0);
    assert!(!report.has_errors(), "{:?}", report.diagnostics);
    let shader = Shader::new(&compilation, &report).unwrap();
    (Plan::new(shader, settings).unwrap(), report)
}

#[track_caller]
fn finish(plan: &Plan) -> Outcome {
    let outcome = plan.run(&|_, _| {});
    assert!(outcome.stop.is_none(), "{:?}", outcome.stop);
    outcome
}

fn with_values(values: &[(&str, &str)]) -> Settings {
    let values = values.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Settings { groups: Some([1; 3]), size: Some([16; 2]), values, ..Settings::default() }
}

#[track_caller]
fn counter(outcome: &Outcome, name: &str) -> f64 {
    let readings = outcome.events.read(&Definitions::default());
    readings.into_iter().find(|reading| reading.name == name).unwrap().value.unwrap().to_float()
}
