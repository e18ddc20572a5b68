//! A pair of workers, at which jobs take turns.

use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use futures::lock::{Mutex, MutexGuard};
use wavescope_core::{Job, Translation};

use super::{Answer, Connection, Failure, Input, Query, faults};

#[derive(Clone)]
pub struct Workers(Rc<Mutex<Pair>>);

struct Pair {
    compiler: Connection<Answer>,
    naga: Connection<Translation>,
}

/// Dropping it tells its job that it is superseded.
pub struct Ticket {
    _sender: oneshot::Sender<()>,
}

/// A job's use of the workers.
pub struct Turn<'a> {
    pair: MutexGuard<'a, Pair>,
    superseded: Shared<oneshot::Receiver<()>>,
}

/// The workers for everything but the compile of an edit. They start with the first question.
pub fn analyst() -> Workers {
    thread_local!(static ANALYST: Workers = Workers::new());
    ANALYST.with(Workers::clone)
}

impl Workers {
    pub(super) fn new() -> Self {
        let compiler = Connection::new("The compiler", "./worker_loader.js");
        Workers(Rc::new(Mutex::new(Pair { compiler, naga: Connection::new("naga", "./naga_loader.js") })))
    }

    /// Runs the job when the workers are free, unless it is superseded by then.
    #[must_use]
    pub fn run(&self, job: impl AsyncFnOnce(Turn) + 'static) -> Ticket {
        let (pair, (sender, receiver)) = (self.0.clone(), oneshot::channel());
        wasm_bindgen_futures::spawn_local(async move {
            let turn = Turn { pair: pair.lock().await, superseded: receiver.shared() };
            if !turn.is_superseded() {
                job(turn).await;
            }
        });
        Ticket { _sender: sender }
    }
}

impl Turn<'_> {
    pub fn is_superseded(&self) -> bool {
        self.superseded.clone().now_or_never().is_some()
    }

    /// WGSL goes through naga first, and its translation stays in the input.
    pub async fn ask(&mut self, input: &mut Input, query: &Query) -> Answer {
        let mut naga_ms = 0.0;
        for file in input.request.files.iter_mut().filter(|file| file.translation.is_none()) {
            if let Some(job) = file.wgsl_job(&input.request.options) {
                let (translation, ms) = self.translate(&job).await;
                file.translation = Some(translation);
                naga_ms += ms;
            }
        }
        let answer = self.pair.compiler.ask(&(&*input, query), self.superseded.clone()).await;
        let mut answer = answer.map_or_else(|failure| Answer::Refusal(self.explain(failure)), |(answer, _)| answer);
        if let Some(message) = faults::internal_error(&answer) {
            self.report(message);
        }
        if let Answer::Report(compiled) = &mut answer {
            compiled.report.compile_us += (naga_ms * 1000.0) as u32;
        }
        answer
    }

    pub(super) async fn translate(&mut self, job: &Job) -> (Translation, f64) {
        let answer = self.pair.naga.ask(job, self.superseded.clone()).await;
        answer.unwrap_or_else(|failure| (Translation::failed(self.explain(failure)), 0.0))
    }

    fn explain(&self, Failure { message, is_fault }: Failure) -> String {
        if is_fault {
            self.report(&message);
        }
        message
    }

    /// The work has changed since a superseded job began, so a link to it would not show the fault.
    fn report(&self, message: &str) {
        if !self.is_superseded() {
            faults::report(message);
        }
    }
}
