//! Compares our code for generated programs with the references, and reduces the programs that fail.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wavescope_core::{File, Options, Stage};

use crate::cache::{cached, digest};
use crate::generator::tree::Program;
use crate::generator::{Family, environment, generate, model, reduce::reduce};
use crate::job::{Job, Launch, Output};
use crate::lavapipe::SUBGROUP_SIZE;
use crate::ours::{Configuration, Variant};
use crate::reference::{Answer, Recipe, References};
use crate::tally::{Failure, Tally};

/// Digests of the right output with waves of 32 and of 64 lanes.
#[derive(Serialize, Deserialize)]
pub struct Expected([String; 2]);

impl Expected {
    fn from_model(program: &Program) -> Self {
        Expected([32, 64].map(|size| digest(&model::run(program, size))))
    }

    pub fn matches(&self, wave_size: u32, output: &Output) -> bool {
        self.0[usize::from(wave_size == 64)] == digest(output)
    }

    fn depends_on_wave_size(&self) -> bool {
        self.0[0] != self.0[1]
    }
}

/// A program's source with its right results: all that a test needs.
pub struct Case {
    pub file: File,
    pub job: Job,
    pub expected: Expected,
}

impl Case {
    /// A program counts only if lavapipe and the model agree on it.
    pub fn new(program: &Program, references: &mut References) -> Result<Answer<Self>> {
        let source = program.to_string();
        let expected = cached(&("generated", &source), || {
            let output = match references.compile(program.stage.into(), &source)? {
                Ok(spirv) => references.run(vec![spirv], Recipe::Generated(groups(program)))?,
                Err(reason) => Err(reason),
            };
            Ok(output.and_then(|output| {
                if model::run(program, SUBGROUP_SIZE) != output {
                    return Err("lavapipe and the model disagree".into());
                }
                let uses_subgroups = source.contains("ubgroup");
                Ok(if uses_subgroups {
                    Expected::from_model(program)
                } else {
                    Expected([(); 2].map(|()| digest(&output)))
                })
            }))
        })?;
        Ok(expected.map(|expected| Case { file: file(program), job: environment::job(groups(program)), expected }))
    }

    /// A program with the model's word alone.
    pub fn from_model(program: &Program) -> Self {
        let expected = Expected::from_model(program);
        Case { file: file(program), job: environment::job(groups(program)), expected }
    }

    /// Reads what [`Case::save`] wrote.
    pub fn load(path: &Path) -> Result<Self> {
        let source = std::fs::read_to_string(path)?;
        let note = |label| source.lines().find_map(|line| line.strip_prefix(label));
        let groups = note("// groups: ").map(serde_json::from_str).transpose()?;
        let expected = serde_json::from_str(note("// results: ").context("the file states no results")?)?;
        Ok(Case { file: File::new(path.to_string_lossy(), source), job: environment::job(groups), expected })
    }

    fn save(&self, path: &Path) -> Result<()> {
        let results = format!("// results: {}\n", serde_json::to_string(&self.expected)?);
        std::fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(std::fs::write(path, [&self.file.bytes, results.as_bytes()].concat())?)
    }

    pub fn runs_on(&self, configuration: Configuration) -> bool {
        matches!(self.job.launch, Launch::Dispatch(_)) || configuration.has_graphics()
    }

    pub fn check(&self, configuration: Configuration, options: &Options) -> Result<(), Failure> {
        self.judge(configuration.wave_size, &configuration.run(&self.file, options, &self.job)?)
    }

    pub fn judge(&self, wave_size: u32, output: &Output) -> Result<(), Failure> {
        self.expected.matches(wave_size, output).then_some(()).ok_or(Failure::wrong_result("the results differ".into()))
    }

    /// Labels for a tally.
    pub fn kinds(&self) -> Vec<&'static str> {
        Vec::from_iter(self.expected.depends_on_wave_size().then_some("through the model"))
    }
}

pub struct Plan<'a> {
    pub family: Family,
    pub seeds: Range<u64>,
    pub configurations: &'a [Configuration],
    /// For every seed, in place of the seed's own.
    pub options: Option<Options>,
    /// How many programs to reduce for each cause of failure.
    pub reductions: usize,
    /// Where reduced programs go.
    pub folder: &'a Path,
}

pub fn run(plan: &Plan) -> Result<Tally> {
    let (mut references, mut tally) = (References::default(), Tally::default());
    for seed in plan.seeds.clone() {
        let program = generate(plan.family, seed);
        let case = match Case::new(&program, &mut references)? {
            Ok(case) => case,
            Err(reason) => {
                tally.leave_out(seed, &reason);
                continue;
            }
        };
        let variant = if plan.options.is_some() { Variant::Plain } else { Variant::of_seed(seed) };
        let options = &plan.options.clone().unwrap_or_else(|| variant.options());
        let mut kinds = case.kinds();
        kinds.extend(variant.label());
        let mut is_reduced = false;
        for &configuration in plan.configurations.iter().filter(|&&it| case.runs_on(it)) {
            let Err(failure) = case.check(configuration, options) else {
                tally.agree(configuration, &kinds);
                continue;
            };
            let name = format!("{:?}-{seed}-{configuration}", plan.family).to_lowercase();
            if tally.fail(&name, &failure) <= plan.reductions && !std::mem::replace(&mut is_reduced, true) {
                let path = plan.folder.join(name).with_extension(program.stage.extension());
                let (program, failure) = reduced(&program, configuration, options, &failure);
                match Case::new(&program, &mut references)? {
                    Ok(case) => {
                        case.save(&path).map(|()| println!("reduced to {}: {}", path.display(), failure.detail))?
                    }
                    Err(reason) => println!("{} is not saved: after the reduction, {reason}", path.display()),
                }
            }
        }
    }
    Ok(tally)
}

/// Reduces against the model, which is much quicker than lavapipe.
fn reduced(
    program: &Program,
    configuration: Configuration,
    options: &Options,
    failure: &Failure,
) -> (Program, Failure) {
    let (job, mut last) = (environment::job(groups(program)), failure.clone());
    let program = reduce(program.clone(), |candidate| {
        let found = match configuration.run(&file(candidate), options, &job) {
            Ok(ours) => {
                first_difference(&ours, &model::run(candidate, configuration.wave_size)).map(Failure::wrong_result)
            }
            Err(failure) => Some(failure),
        };
        found.filter(|found| found.cause == failure.cause).map(|found| last = found).is_some()
    });
    (program, last)
}

fn first_difference(ours: &Output, right: &Output) -> Option<String> {
    ours.iter().zip(right).enumerate().find_map(|(sink, (ours, right))| {
        let word = ours.iter().zip(right).position(|(ours, right)| ours != right)?;
        Some(format!("word {word} of output {sink} is {:x?}, not {:x?}", ours[word], right[word]))
    })
}

fn groups(program: &Program) -> Option<[u32; 3]> {
    (program.stage == Stage::Compute).then_some(program.groups)
}

fn file(program: &Program) -> File {
    File::new(format!("generated.{}", program.stage.extension()), program.to_string())
}
