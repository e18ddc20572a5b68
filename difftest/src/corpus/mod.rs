//! Compares our code for folders of real shaders with lavapipe, on seeded inputs.

mod compare;
pub mod inputs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavescope_core::{File, Options, Stage};

use crate::cache::cached;
use crate::job::{Job, Output};
use crate::ours::Configuration;
use crate::reference::{Answer, Recipe, References};
use crate::reflect::Interface;
use crate::tally::{Failure, Tally};
use compare::{Field, Verdict};
use inputs::Variation;

const SEEDS: u64 = 2;
const DISTURBANCES: u64 = 4;

/// Shaders whose results the language or the references leave open: lines of reasons, each followed by indented names.
const EXCEPTIONS: &str = include_str!("exceptions.txt");

pub fn run(paths: &[PathBuf], configurations: &[Configuration], options: &Options) -> Result<Tally> {
    let (mut references, mut tally) = (References::default(), Tally::default());
    let mut shaders = Vec::new();
    paths.iter().try_for_each(|path| find_shaders(path, &mut shaders))?;
    for (path, stage) in shaders {
        let name = short_name(&path);
        let prepared = match exception(&name) {
            Some(reason) => Err(reason.into()),
            None => Shader::prepare(&path, stage, &mut references).with_context(|| name.clone())?,
        };
        let Ok(mut shader) = prepared.map_err(|reason| tally.leave_out(&name, &reason)) else { continue };
        let mut doubt = None;
        for &configuration in configurations.iter().filter(|it| stage == Stage::Compute || it.has_graphics()) {
            match shader.check(configuration, options, &mut references)? {
                Err(failure) => drop(tally.fail(format!("{name} on {configuration}"), &failure)),
                Ok(Verdict::IllConditioned) => doubt = Some("most of its outputs are ill-conditioned or not finite"),
                Ok(_) if !shader.varies() => doubt = Some("it agrees, but its outputs do not vary"),
                Ok(Verdict::Agrees) => tally.agree(configuration, &[stage.name()]),
            }
        }
        doubt.inspect(|reason| tally.leave_out(&name, reason));
    }
    Ok(tally)
}

struct Shader {
    file: File,
    spirv: Vec<u32>,
    interface: Interface,
    trials: Vec<Trial>,
}

/// One seed's inputs, and what lavapipe makes of them.
struct Trial {
    job: Job,
    fields: Vec<Field>,
    right: Output,
    /// Computed only when our output is not close to the right one.
    disturbed: Vec<Output>,
}

impl Shader {
    fn prepare(path: &Path, stage: Stage, references: &mut References) -> Result<Answer<Self>> {
        let file = File::new(path.to_string_lossy(), std::fs::read(path)?);
        let Ok(spirv) = references.compile(stage.into(), &String::from_utf8_lossy(&file.bytes))? else {
            return Ok(Err("glslang refuses it without further options".into()));
        };
        let interface = match Interface::reflect(&spirv) {
            Ok(interface) => interface,
            Err(reason) => return Ok(Err(reason.to_string())),
        };
        let mut shader = Shader { file, spirv, interface, trials: Vec::new() };
        for seed in 0..SEEDS {
            match shader.reference(Variation { seed, disturbance: 0 }, references)? {
                Ok((job, right)) => {
                    let fields = compare::fields(&shader.interface, &job, &right);
                    shader.trials.push(Trial { job, fields, right, disturbed: Vec::new() });
                }
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Ok(Ok(shader))
    }

    fn reference(&self, variation: Variation, references: &mut References) -> Result<Answer<(Job, Output)>> {
        let job = match inputs::job(&self.interface, variation) {
            Ok(job) => job,
            Err(reason) => return Ok(Err(reason.to_string())),
        };
        let key = ("corpus", &self.spirv, variation, format!("{job:?}"));
        let output = cached(&key, || references.run(self.spirv.clone(), Recipe::Seeded(variation)))?;
        Ok(output.map(|output| (job, output)))
    }

    fn check(
        &mut self,
        configuration: Configuration,
        options: &Options,
        references: &mut References,
    ) -> Result<Result<Verdict, Failure>> {
        let mut verdict = Verdict::IllConditioned;
        for index in 0..self.trials.len() {
            let ours = match configuration.run(&self.file, options, &self.trials[index].job) {
                Ok(output) => output,
                Err(failure) => return Ok(Err(failure)),
            };
            if self.trials[index].judge(&ours).is_err() && self.trials[index].disturbed.is_empty() {
                for disturbance in 1..=DISTURBANCES {
                    let answer = self.reference(Variation { seed: index as u64, disturbance }, references)?;
                    self.trials[index].disturbed.extend(answer.map(|(_, output)| output));
                }
            }
            match self.trials[index].judge(&ours) {
                Ok(Verdict::Agrees) => verdict = Verdict::Agrees,
                Ok(Verdict::IllConditioned) => {}
                Err(detail) => return Ok(Err(Failure::wrong_result(format!("seed {index}: {detail}")))),
            }
        }
        Ok(Ok(verdict))
    }

    fn varies(&self) -> bool {
        compare::varies(self.trials.iter().map(|trial| (&trial.fields[..], &trial.right)))
    }
}

impl Trial {
    fn judge(&self, ours: &Output) -> Result<Verdict, String> {
        compare::judge(&self.fields, ours, &self.right, &self.disturbed)
    }
}

fn find_shaders(path: &Path, shaders: &mut Vec<(PathBuf, Stage)>) -> Result<()> {
    if !path.metadata()?.is_dir() {
        let stage = [Stage::Vertex, Stage::Fragment, Stage::Compute]
            .into_iter()
            .find(|stage| path.extension().is_some_and(|found| found == stage.extension()));
        shaders.extend(stage.map(|stage| (path.to_owned(), stage)));
        return Ok(());
    }
    let mut entries = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| find_shaders(entry, shaders))
}

/// The file's name with its folder's.
fn short_name(path: &Path) -> String {
    let mut last: Vec<_> = path.iter().rev().take(2).map(|part| part.to_string_lossy()).collect();
    last.reverse();
    last.join("/")
}

fn exception(name: &str) -> Option<&'static str> {
    let lines = EXCEPTIONS.lines().rev().skip_while(|line| line.trim() != name);
    lines.into_iter().find(|line| !line.starts_with(' '))
}
