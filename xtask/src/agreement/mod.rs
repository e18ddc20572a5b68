//! `cargo xtask agreement`: how well our figures predict those of Mesa's RADV driver, whose compiler is ACO.
//!
//! We compile each shader's source, at ACO's wave size. ACO gets glslang's SPIR-V of it.

mod bars;
mod edits;
mod pairs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use wavescope_isa::Target;

use self::bars::Outcome;
use crate::harness::shaders::{self, Form, Shader};
use crate::harness::{Compiled, Compiler, Selection, aco, with_exportable_targets};

#[derive(Args)]
pub struct Agreement {
    #[command(flatten)]
    selection: Selection,
    /// Targets, separated by commas
    #[arg(long, value_delimiter = ',', default_value = "gfx900,gfx1030,gfx1100")]
    target: Vec<String>,
    /// How many edited shaders to compare with their originals
    #[arg(long, value_name = "N", default_value = "0")]
    pairs: usize,
    /// Chooses the edits
    #[arg(long, default_value = "0")]
    seed: u64,
    /// A macro to set to 1, as one more edit
    #[arg(long, value_name = "NAME")]
    switch: Vec<String>,
    /// How many of the worst gaps to list under each bar
    #[arg(long, value_name = "N", default_value = "5")]
    list: usize,
}

/// A shader as each compiler gets it.
struct Case {
    title: String,
    source: PathBuf,
    spirv: PathBuf,
}

impl Case {
    fn new(title: String, shader: &Shader) -> Result<Self> {
        let source = shader.path(Form::Source).unwrap_or(&shader.spirv).to_owned();
        Ok(Case { title, source, spirv: with_exportable_targets(&shader.spirv)? })
    }
}

/// What the two compilers made of a case.
struct Results<'a> {
    title: &'a str,
    ours: Compiled,
    aco: aco::Shader,
}

pub fn run(options: &Agreement) -> Result<()> {
    let compiler = Compiler::new(&options.selection)?;
    let shaders = shaders::find(&options.selection)?;
    let case = |shader: &Shader| Case::new(shader.glsl().unwrap_or(&shader.spirv).display().to_string(), shader);
    let cases = shaders.iter().map(case).collect::<Result<Vec<_>>>()?;
    let pairs = pairs::make(&shaders, options)?;
    let mut missed = Vec::new();
    for name in &options.target {
        let target = Target::find(name).with_context(|| format!("`{name}` is no target"))?;
        let results: Vec<_> = compile(&compiler, name, &cases)?.into_iter().flatten().collect();
        ensure!(!results.is_empty(), "no shader compiles on both sides");
        println!("\n{name}: {} shaders compile on both sides", results.len());
        let mut outcomes = bars::measure(target, &results);
        if !pairs.is_empty() {
            outcomes.push(pairs::measure(&compile(&compiler, name, &pairs)?));
        }
        for Outcome { summary, holds, gaps } in outcomes {
            println!("  {summary}");
            gaps.iter().take(options.list).for_each(|gap| println!("      {gap}"));
            missed.extend((!holds).then(|| format!("{name}: {summary}")));
        }
    }
    ensure!(missed.is_empty(), "bars were missed:\n  {}", missed.join("\n  "));
    Ok(())
}

/// One entry for each case, empty unless both compilers take it.
fn compile<'a>(compiler: &Compiler, target: &str, cases: &'a [Case]) -> Result<Vec<Option<Results<'a>>>> {
    let gpu = aco::gpu(target).with_context(|| format!("on-radv cannot pretend to be {target}"))?;
    let theirs = aco::statistics(gpu, &cases.iter().map(|case| case.spirv.as_path()).collect::<Vec<_>>())?;
    let mut results: Vec<_> = cases.iter().map(|_| None).collect();
    for wave in [32, 64] {
        let has_size = |&index: &usize| theirs[index].as_ref().is_some_and(|aco| aco.wave == wave);
        let indices: Vec<usize> = (0..cases.len()).filter(has_size).collect();
        let sources: Vec<&Path> = indices.iter().map(|&index| cases[index].source.as_path()).collect();
        let outcomes = compiler.compile_each(&[format!("--target={target}"), format!("--wave={wave}")], &sources)?;
        for (index, outcome) in indices.into_iter().zip(outcomes) {
            let both = outcome.into_compiled().zip(theirs[index].clone());
            results[index] = both.map(|(ours, aco)| Results { title: &cases[index].title, ours, aco });
        }
    }
    Ok(results)
}
