//! `cargo xtask bench`: our compile times beside those of glslang and ACO, all measured in the same run.
//!
//! Every figure is the fastest of several warm compiles in one process, so no side pays for starting up.
//! `glslang-reference` reads no other file and takes no macro, so a shader that needs either is preprocessed first, for
//! both sides.

mod browser;
pub mod features;
pub mod page;
pub mod scaling;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::browser::Browser;
use crate::harness::shaders::{self, Shader};
use crate::harness::{Compiler, Selection, aco, geometric_mean, khronos, with_exportable_targets};
use crate::process::{self, command};

/// As many as `glslang-reference` makes.
const REPEAT: u32 = 5;

/// The least geometric means of the speed-ups. No single shader may be slower.
const FROM_GLSL: f64 = 5.0;
const FROM_SPIRV: f64 = 3.0;
const IN_BROWSER: f64 = 2.5;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    selection: Selection,
    /// LLVM names, separated by commas
    #[arg(long, value_delimiter = ',', default_value = "gfx1030")]
    target: Vec<String>,
    /// Also times the compiler as WebAssembly, inside Chromium
    #[arg(long)]
    browser: bool,
    /// Uses this build of the site and builds none
    #[arg(long, value_name = "DIR", requires = "browser")]
    site: Option<PathBuf>,
    /// Fails if the geometric mean of the speed-ups from GLSL is smaller
    #[arg(long, value_name = "FACTOR", default_value_t = FROM_GLSL)]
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
    let compiler = Compiler::new(&options.selection)?;
    let browser = options.browser.then(|| Browser::new(options.site.as_deref())).transpose()?;
    let shaders = self_contained_shaders(&options.selection)?;
    let sources: Vec<_> = shaders.iter().filter_map(Shader::glsl).collect();
    let binaries: Vec<_> = shaders.iter().map(|shader| shader.spirv.as_path()).collect();
    let for_aco = binaries.iter().copied().map(with_exportable_targets).collect::<Result<Vec<_>>>()?;
    let front_end = glslang(&sources)?;

    let mut missed = Vec::new();
    for target in &options.target {
        let gpu = aco::gpu(target).with_context(|| format!("on-radv cannot pretend to be {target}"))?;
        let aco = aco::compile(gpu, &for_aco.iter().map(PathBuf::as_path).collect::<Vec<_>>(), REPEAT)?;
        let aco: Vec<_> = aco.iter().map(|shader| Some(shader.as_ref()?.us)).collect();
        let both: Vec<_> = front_end.iter().zip(&aco).map(|(&first, &then)| Some(first? + then?)).collect();
        let natively = |paths: &[&Path]| -> Result<Vec<_>> {
            let outcomes =
                compiler.compile_each(&[format!("--target={target}"), format!("--repeat={REPEAT}")], paths)?;
            Ok(outcomes.iter().map(|outcome| Some(outcome.compiled()?.microseconds)).collect())
        };
        let mut compare =
            |title: &str, ours: &[Option<f64>], theirs: &[Option<f64>], bar: Option<f64>| -> Result<()> {
                let timings = sources
                    .iter()
                    .zip(ours)
                    .zip(theirs)
                    .filter_map(|((path, &ours), &theirs)| Some(Timing { path, ours: ours?, theirs: theirs? }));
                println!("\n{target} {title}");
                let (mean, least) = report(timings.collect(), options.list)?;
                missed.extend(bar.filter(|&bar| mean < bar || least < 1.0).map(|bar| {
                    format!("{target} {title}: {mean:.1} times (the bar is {bar}), and at least {least:.1}")
                }));
                Ok(())
            };
        compare("from GLSL, against glslang plus ACO", &natively(&sources)?, &both, Some(options.min_speedup))?;
        compare("from SPIR-V, against ACO", &natively(&binaries)?, &aco, Some(FROM_SPIRV))?;
        if let Some(browser) = &browser {
            let times = browser.time(target, &sources)?;
            compare("from GLSL in Chromium, against glslang plus ACO", &times.warm, &both, Some(IN_BROWSER))?;
            compare("as a worker's first compile, against warm glslang plus ACO", &times.first, &both, None)?;
        }
    }
    ensure!(missed.is_empty(), "bars were missed:\n  {}", missed.join("\n  "));
    Ok(())
}

fn self_contained_shaders(selection: &Selection) -> Result<Vec<Shader>> {
    let mut all = Vec::new();
    for shader in shaders::find(selection)? {
        let Some(source) = shader.glsl() else { continue };
        let text = khronos::self_contained(source, selection, None)?;
        let is_ready = text == shaders::read_text(source) && shaders::ending(source) != "glsl";
        all.extend(if is_ready { Some(shader) } else { shaders::from_text(&text, source, selection)? });
    }
    Ok(all)
}

/// One time per file, absent where glslang fails.
fn glslang(sources: &[&Path]) -> Result<Vec<Option<f64>>> {
    let output = process::output(command("glslang-reference").args(sources))?;
    output.lines().map(|line| Ok(serde_json::from_str::<serde_json::Value>(line)?["us"].as_f64())).collect()
}

/// Prints the comparison and returns the geometric mean of the speed-ups, and the smallest.
fn report(mut timings: Vec<Timing>, list: usize) -> Result<(f64, f64)> {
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
    Ok((mean, speedup(&timings[0])))
}

fn print_spread(label: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let at = |percent: usize| times[(times.len() - 1) * percent / 100];
    println!("  {label:8}{:>10}{:>10}{:>10}{:>10}", at(50), at(90), at(100), times.iter().sum::<f64>());
}
