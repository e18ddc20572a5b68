//! Compares our code for folders of shaders and of pipelines with lavapipe, on seeded inputs.

mod compare;
pub mod inputs;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavescope_core::{File, Options, Stage};
use wavescope_emulator::Abi;
use wavescope_isa::program::Program;

use crate::cache::cached;
use crate::job::{Job, Launch, Output};
use crate::ours::{self, Configuration, Route};
use crate::pipeline::sources::{self, Sources};
use crate::pipeline::{Assembly, needs_clipping, tessellator};
use crate::reference::{Answer, Recipe, References};
use crate::reflect::Interface;
use crate::tally::{Failure, Tally};
use compare::{Field, Verdict};
use inputs::Variation;

const SEEDS: u64 = 2;
const DISTURBANCES: u64 = 4;

/// Shaders whose results the language or the references leave open: lines of reasons, each followed by indented names.
const EXCEPTIONS: &str = include_str!("exceptions.txt");

/// Runs each vertex, fragment and compute shader alone.
pub fn run(paths: &[PathBuf], configurations: &[Configuration], options: &Options) -> Result<Tally> {
    let runs_alone =
        |path: &PathBuf| matches!(sources::stage_of(path), Some(Stage::Vertex | Stage::Fragment | Stage::Compute));
    let shaders =
        files_in(paths)?.into_iter().filter(runs_alone).map(|path| Ok((path.clone(), Sources::of_files(&[path])?)));
    compare_all(shaders.collect::<Result<_>>()?, configurations, options)
}

/// Runs each pipeline. A path may also be the files of one, joined by commas.
pub fn run_pipelines(paths: &[PathBuf], configurations: &[Configuration], options: &Options) -> Result<Tally> {
    let (lists, plain): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.to_string_lossy().contains(','));
    let mut pipelines = sources::pipelines(&files_in(&plain)?)?;
    for list in lists {
        let files: Vec<PathBuf> = list.to_string_lossy().split(',').map(PathBuf::from).collect();
        pipelines.push((files[1].clone(), Sources::of_files(&files)?));
    }
    compare_all(pipelines, configurations, options)
}

fn compare_all(cases: Vec<(PathBuf, Sources)>, configurations: &[Configuration], options: &Options) -> Result<Tally> {
    let (mut references, mut tally) = (References::default(), Tally::default());
    for (path, sources) in cases {
        let name = short_name(&path);
        let of_shader = |(_, file): &(Stage, File)| exception(&short_name(Path::new(&file.name)));
        let prepared = match exception(&name).or_else(|| sources.shaders.iter().find_map(of_shader)) {
            Some(reason) => Err(reason.into()),
            None => Case::prepare(sources, &mut references).with_context(|| name.clone())?,
        };
        let Ok(mut case) = prepared.map_err(|reason| tally.leave_out(&name, &reason)) else { continue };
        let (kinds, mut doubt) = (case.kinds(), None);
        for &configuration in configurations.iter().filter(|it| kinds == [Stage::Compute.name()] || it.has_graphics()) {
            match case.check(configuration, options, &mut references)? {
                Err(failure) => drop(tally.fail(format!("{name} on {configuration}"), &failure)),
                Ok(Verdict::IllConditioned) => doubt = Some("most of its outputs are ill-conditioned or not finite"),
                Ok(_) if !case.varies() => doubt = Some("it agrees, but its outputs do not vary"),
                Ok(Verdict::Agrees) => tally.agree(configuration, &kinds),
            }
        }
        doubt.inspect(|reason| tally.leave_out(&name, reason));
    }
    Ok(tally)
}

/// A lone shader, or a pipeline.
struct Case {
    sources: Sources,
    /// glslang's, in the order of the sources.
    modules: Vec<Vec<u32>>,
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

impl Case {
    fn prepare(sources: Sources, references: &mut References) -> Result<Answer<Self>> {
        let mut modules = Vec::new();
        for (stage, file) in &sources.shaders {
            let Ok(spirv) = references.compile((*stage).into(), &String::from_utf8_lossy(&file.bytes))? else {
                return Ok(Err("glslang refuses it without further options".into()));
            };
            modules.push(spirv);
        }
        let mut case = match Case::new(sources, modules) {
            Ok(case) => case,
            Err(reason) => return Ok(Err(reason.to_string())),
        };
        for seed in 0..SEEDS {
            match case.reference(Variation { seed, disturbance: 0 }, references)? {
                Ok((Job { launch: Launch::Pipeline(draw), .. }, right))
                    if draw.has_picture() && needs_clipping(&right[0]) =>
                {
                    return Ok(Err("its triangles need clipping, which the harness lacks".into()));
                }
                Ok((job, right)) => {
                    let fields = compare::fields(&case.interface, &job, &right);
                    case.trials.push(Trial { job, fields, right, disturbed: Vec::new() });
                }
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Ok(Ok(case))
    }

    /// The harness draws only triangles, so a pipeline of points or lines ends before its fragment shader.
    fn new(mut sources: Sources, mut modules: Vec<Vec<u32>>) -> Result<Self> {
        let interface =
            Interface::join(modules.iter().map(|module| Interface::reflect(module)).collect::<Result<_>>()?)?;
        if modules.len() > 1 {
            let assembly = *sources.assembly.get_or_insert(interface.usual_assembly());
            if sources.has(Stage::Fragment) && !interface.rasterises_triangles(assembly) {
                modules.pop();
                sources.shaders.pop();
                return Case::new(sources, modules);
            }
        }
        Ok(Case { sources, modules, interface, trials: Vec::new() })
    }

    /// What it counts as.
    fn kinds(&self) -> Vec<&'static str> {
        let has = |stage| self.sources.has(stage);
        let Launch::Pipeline(draw) = &self.trials[0].job.launch else { return vec![self.interface.stage.name()] };
        let kinds = [
            (has(Stage::TessellationEvaluation), "with tessellation"),
            (has(Stage::Geometry), "with geometry"),
            (has(Stage::Fragment) && self.modules.len() == 2, "linked"),
            (draw.has_feedback(), "with feedback"),
        ];
        kinds.into_iter().filter_map(|(applies, kind)| applies.then_some(kind)).collect()
    }

    fn reference(&self, variation: Variation, references: &mut References) -> Result<Answer<(Job, Output)>> {
        let job = match inputs::job(&self.interface, variation, self.sources.assembly) {
            Ok(job) => job,
            Err(reason) => return Ok(Err(reason.to_string())),
        };
        let key = ("shaders", &self.modules, variation, format!("{job:?}"));
        let output =
            cached(&key, || references.run(self.modules.clone(), Recipe::Seeded(variation, self.sources.assembly)))?;
        Ok(output.map(|output| (job, output)))
    }

    /// A pipeline must agree on every route that gives other code.
    fn check(
        &mut self,
        configuration: Configuration,
        options: &Options,
        references: &mut References,
    ) -> Result<Result<Verdict, Failure>> {
        let files: Vec<File> = self.sources.shaders.iter().map(|(_, file)| file.clone()).collect();
        let of_routes = |assembly: Assembly| {
            Route::ALL.map(|route| (format!("{route:?} route, "), route.options(options, assembly)))
        };
        let routes =
            self.sources.assembly.map_or_else(|| vec![(String::new(), options.clone())], |it| of_routes(it).into());
        let (mut verdict, mut checked) = (Verdict::IllConditioned, Vec::new());
        for (route, options) in routes {
            let outcome = match configuration.compile(&files, &options) {
                Ok(programs) if checked == programs => continue,
                Ok(programs) => {
                    checked = programs;
                    self.check_programs(&checked, references)?
                }
                Err(failure) => Err(failure),
            };
            match outcome {
                Ok(found) => verdict = found,
                Err(failure) => return Ok(Err(Failure { detail: route + &failure.detail, ..failure })),
            }
        }
        Ok(Ok(verdict))
    }

    fn check_programs(
        &mut self,
        programs: &[Program],
        references: &mut References,
    ) -> Result<Result<Verdict, Failure>> {
        let mut verdict = Verdict::IllConditioned;
        for index in 0..self.trials.len() {
            let ours = match emulate(programs, &self.trials[index].job, references)? {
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

/// Runs our side, with lavapipe's tessellator.
fn emulate(programs: &[Program], job: &Job, references: &mut References) -> Result<Result<Output, Failure>> {
    let state = RefCell::new((references, Ok(())));
    let divide = |mode, patches: &[_]| {
        let (references, outcome) = &mut *state.borrow_mut();
        tessellator::divide(references, mode, patches).map_err(|error| *outcome = Err(error)).unwrap_or_default()
    };
    let output = ours::emulate(programs, Abi::Pal, job, Some(&divide));
    state.into_inner().1.map(|()| output)
}

fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            let mut entries = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            entries.sort();
            files.extend(files_in(&entries)?);
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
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
