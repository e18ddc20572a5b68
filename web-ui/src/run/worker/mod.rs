//! The worker's side: it compiles and runs a job, and answers questions about that run until the next.

mod wave;

use std::cell::Cell;

use wavescope_core::Report;
use wavescope_counters::{Definitions, Reading};
use wavescope_run::{self as run, Form, Motion, Outcome, Picture, Plan, Settings, Shader, Stepper};

use super::messages::{
    Answer, Counter, Counters, Job, Look, Page, Pixels, Progress, Question, ROWS_PER_PAGE, Ran, Table, WaveChoice,
};

/// An endless loop is found in about a second, where the command's budget would take a minute.
const BUDGET: u64 = 2_000_000;
const PROGRESS_MS: f64 = 100.0;

#[derive(Default)]
pub struct Runner {
    last: Option<Run>,
}

struct Run {
    report: Report,
    plan: Plan,
    outcome: Outcome,
    stepper: Option<Stepper>,
}

impl Runner {
    /// `tell` takes the answers that come before the last.
    pub fn answer(&mut self, question: Question, now_ms: impl Fn() -> f64, tell: impl Fn(Answer)) -> Answer {
        match (question, &mut self.last) {
            (Question::Describe(job), _) => {
                Answer::Form(prepare(*job).map(|(shader, settings, _)| Form::new(&shader, &settings)))
            }
            (Question::Run(job), last) => {
                *last = None;
                let (revision, start, told) = (job.revision, now_ms(), Cell::new(0.0));
                let run = Run::new(*job, &|share, instructions| {
                    let elapsed = now_ms() - start;
                    if elapsed >= told.get() + PROGRESS_MS {
                        told.set(elapsed);
                        let (percent, milliseconds) = ((100.0 * share) as u8, elapsed as u32);
                        tell(Answer::Progress(Progress { percent, instructions, milliseconds }));
                    }
                });
                Answer::Ran(run.map(|run| last.insert(run).summary(revision, (now_ms() - start) as u32)))
            }
            (Question::Counters(text), last) => {
                Answer::Counters(counters(&text, last.as_ref().map(|run| &run.outcome)))
            }
            (Question::Rows { table, first }, last) => {
                let found = last.as_ref().and_then(|run| run.outcome.tables.get(table));
                Answer::Rows { table, page: found.map_or(Page { first, rows: Vec::new() }, |it| page(it, first)) }
            }
            (Question::Follow { program, wave, motion, look }, Some(run)) => {
                let lane = run.follow(program, wave);
                run.step(&motion, look, lane)
            }
            (Question::Step(motion, look), Some(run)) => run.step(&motion, look, None),
            (Question::Follow { .. } | Question::Step(..), None) => Answer::Wave(None),
        }
    }
}

fn prepare(Job { input, settings, .. }: Job) -> Result<(Shader, Settings, Report), String> {
    let compilation = input.compile();
    let report = compilation.report(0);
    let shader = Shader::new(&compilation, &report).map_err(|error| error.message)?;
    Ok((shader, Settings { budget: settings.budget.or(Some(BUDGET)), ..settings }, report))
}

impl Run {
    fn new(job: Job, progress: &dyn Fn(f64, u64)) -> Result<Self, String> {
        let (shader, settings, report) = prepare(job)?;
        let plan = Plan::new(shader, &settings).map_err(|error| error.message)?;
        Ok(Run { outcome: plan.run(progress), report, plan, stepper: None })
    }

    fn summary(&mut self, revision: u32, milliseconds: u32) -> Ran {
        let outcome = &mut self.outcome;
        let mut pictures = std::mem::take(&mut outcome.pictures);
        pictures.iter_mut().for_each(|(_, picture)| make_opaque(picture));
        pictures.extend(outcome.waves.as_ref().map(|waves| ("Heat map".into(), waves.heat())));
        let table = |table: &run::Table| Table {
            title: table.title.clone(),
            length: table.rows,
            headings: table.headings(),
            first_page: page(table, 0),
        };
        Ran {
            revision,
            milliseconds,
            stop: outcome.stop.clone().map(|stop| (stop.diagnostic, stop.wave)),
            pictures,
            pixels: outcome
                .waves
                .as_ref()
                .map(|waves| Pixels { program: outcome.profiles.len() - 1, cycles: waves.range() }),
            tables: outcome.tables.iter().map(table).collect(),
            profiles: std::mem::take(&mut outcome.profiles),
        }
    }

    /// Gives the lane of a pixel.
    fn follow(&mut self, program: usize, choice: WaveChoice) -> Option<u32> {
        let (wave, lane) = match choice {
            WaveChoice::Number(wave) => (Some(wave), None),
            WaveChoice::OfPixel(position) => self.outcome.waves.as_ref().and_then(|waves| waves.at(position)).unzip(),
        };
        self.stepper = wave.and_then(|wave| Stepper::new(&self.plan, program, wave));
        lane
    }

    fn step(&mut self, motion: &Motion, look: Look, lane: Option<u32>) -> Answer {
        Answer::Wave(self.stepper.as_mut().map(|stepper| {
            stepper.step(&self.plan, motion);
            wave::show(stepper, &self.plan, &self.report.shaders[stepper.program], look, lane)
        }))
    }
}

/// Many shaders leave alpha to chance, as a screen ignores it. Only what was never drawn stays transparent.
fn make_opaque(picture: &mut Picture) {
    let pixels = picture.bytes.as_chunks_mut::<4>().0.iter_mut();
    pixels.filter(|pixel| **pixel != [0; 4]).for_each(|pixel| pixel[3] = 255);
}

fn page(table: &run::Table, first: u32) -> Page {
    Page { first, rows: (first..table.rows).take(ROWS_PER_PAGE as usize).map(|row| table.row(row)).collect() }
}

fn counters(text: &str, outcome: Option<&Outcome>) -> Counters {
    let own = Definitions::parse(text);
    let Some(Outcome { events, .. }) = outcome else { return Counters { errors: own.errors, ..Counters::default() } };
    let readings = events.read(&own);
    let first_own = readings.len() - own.counters.len();
    Counters {
        counters: readings
            .into_iter()
            .enumerate()
            .map(|(index, reading)| counter(reading, index >= first_own))
            .collect(),
        errors: own.errors,
        events: events.counted().map(|(name, count)| (name.into(), count.to_string())).collect(),
    }
}

fn counter(Reading { name, description, usage, formula, inputs, value, .. }: Reading, is_own: bool) -> Counter {
    let unit = match usage.as_str() {
        "percentage" => "%".into(),
        "" | "items" | "ratio" => String::new(),
        other => format!(" {other}"),
    };
    let total = |total: Option<u64>| total.map_or_else(|| "unavailable".into(), |total| total.to_string());
    let inputs = inputs.into_iter().map(|input| (input.name, total(input.total))).collect();
    Counter { name, value: value.map(|value| format!("{value}{unit}")), description, formula, inputs, is_own }
}
