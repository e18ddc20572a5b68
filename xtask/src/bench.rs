//! `cargo xtask bench`: our compile times beside those of glslang and ACO, all measured in the same run.
//!
//! Every figure is the fastest of several warm compiles in one process, so no side pays for starting up.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::corpus::compiler::{Compiler, Selection};
use crate::corpus::shaders::{self, Form};
use crate::corpus::{aco, geometric_mean};
use crate::process::{self, command};

/// As many as `glslang-reference` makes.
const REPEAT: u32 = 5;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    selection: Selection,
    /// An LLVM name
    #[arg(long, default_value = "gfx1030")]
    target: String,
    /// Fails if the geometric mean of the speed-ups from GLSL is smaller
    #[arg(long, value_name = "FACTOR", default_value = "0")]
    min_speedup: f64,
    /// How many of the smallest speed-ups to list
    #[arg(long, value_name = "N", default_value = "5")]
    list: usize,
}

/// Microseconds for one shader.
struct Timing<'a> {
    path: &'a Path,
    ours: f64,
    theirs: f64,
}

pub fn run(options: &Bench) -> Result<()> {
    let gpu = aco::gpu(&options.target).with_context(|| format!("on-radv cannot pretend to be {}", options.target))?;
    let compiler = Compiler::new(&options.selection)?;
    let mut shaders = shaders::find(&options.selection)?;
    shaders.retain(|shader| shader.glsl().is_some());
    let paths = |form| shaders.iter().filter_map(|shader| shader.path(form)).collect::<Vec<_>>();

    let aco: Vec<_> = aco::compile(gpu, &paths(Form::Spirv), REPEAT)?.iter().map(|s| Some(s.as_ref()?.us)).collect();
    let both: Vec<_> =
        glslang(&paths(Form::Source))?.iter().zip(&aco).map(|(&first, &then)| Some(first? + then?)).collect();
    let arguments = [format!("--target={}", options.target), format!("--repeat={REPEAT}")];
    let compare = |form: Form, reference: &str, theirs: &[Option<f64>]| {
        let paths = paths(form);
        let outcomes = compiler.compile_each(&arguments, &paths)?;
        let timings = paths.iter().zip(&outcomes).zip(theirs).filter_map(|((path, outcome), &theirs)| {
            Some(Timing { path, ours: outcome.compiled()?.microseconds, theirs: theirs? })
        });
        println!("\n{} from {}, against {reference}", options.target, form.name());
        report(timings.collect(), options.list)
    };
    let speedup = compare(Form::Source, "glslang plus ACO", &both)?;
    compare(Form::Spirv, "ACO", &aco)?;
    ensure!(speedup >= options.min_speedup, "{speedup:.1} times as fast, less than {}", options.min_speedup);
    Ok(())
}

/// One time per file, absent where glslang fails.
fn glslang(sources: &[&Path]) -> Result<Vec<Option<f64>>> {
    let output = process::output(command("glslang-reference").args(sources))?;
    output.lines().map(|line| Ok(serde_json::from_str::<serde_json::Value>(line)?["us"].as_f64())).collect()
}

/// Prints the comparison and returns the geometric mean of the speed-ups.
fn report(mut timings: Vec<Timing>, list: usize) -> Result<f64> {
    ensure!(!timings.is_empty(), "no shader compiles on both sides");
    let speedup = |timing: &Timing| timing.theirs / timing.ours;
    let mean = geometric_mean(timings.iter().map(speedup));
    println!("  {mean:.1} times as fast (geometric mean over {} shaders)", timings.len());
    println!("  {:8}{:>10}{:>10}{:>10}{:>10}", "µs", "median", "90%", "slowest", "total");
    print_spread("ours", timings.iter().map(|timing| timing.ours).collect());
    print_spread("theirs", timings.iter().map(|timing| timing.theirs).collect());
    timings.sort_by(|a, b| speedup(a).total_cmp(&speedup(b)));
    for timing in timings.iter().take(list) {
        println!("  {:5.1}  {:6} against {:6}  {}", speedup(timing), timing.ours, timing.theirs, timing.path.display());
    }
    Ok(mean)
}

fn print_spread(label: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let at = |percent: usize| times[(times.len() - 1) * percent / 100];
    println!("  {label:8}{:>10}{:>10}{:>10}{:>10}", at(50), at(90), at(100), times.iter().sum::<f64>());
}
