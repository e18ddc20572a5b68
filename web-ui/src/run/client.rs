//! Puts questions to the emulator's worker, one at a time, and hands its answers to the reducer.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::discriminant;
use std::ops::ControlFlow;
use std::rc::Rc;

use futures::future::{AbortHandle, abortable};
use yew::UseReducerDispatcher;

use super::messages::{Answer, Question};
use super::state::{Action, State};
use crate::compiler::{Connection, Failure, faults};

/// How long a run may go on once the shader has changed. Starting a worker costs more than a usual run does.
const SUPERSEDED_LIMIT_MS: u32 = 500;
/// A step repeats the run and reports no progress, so it may be silent for this many times as long as the run took.
const REPEATS_PER_STEP: u32 = 10;

pub struct Client {
    dispatcher: UseReducerDispatcher<State>,
    waiting: RefCell<VecDeque<Question>>,
    /// While no task has it.
    connection: Cell<Option<Connection<Answer>>>,
    task: RefCell<Option<AbortHandle>>,
    last_run_ms: Cell<u32>,
}

impl Client {
    pub fn new(dispatcher: UseReducerDispatcher<State>) -> Self {
        Client {
            dispatcher,
            waiting: RefCell::default(),
            connection: Cell::default(),
            task: RefCell::default(),
            last_run_ms: Cell::new(0),
        }
    }

    /// A question replaces a waiting one of its kind, except that every step counts.
    pub fn ask(self: &Rc<Self>, question: Question) {
        let is_replaced =
            |old: &Question| discriminant(old) == discriminant(&question) && !matches!(old, Question::Step(..));
        self.waiting.borrow_mut().retain(|old| !is_replaced(old));
        self.waiting.borrow_mut().push_back(question);
        if self.task.borrow().is_none() {
            self.restart();
        }
    }

    /// Ends the worker, and with it the last run.
    pub fn stop(self: &Rc<Self>) {
        self.waiting.borrow_mut().retain(|question| matches!(question, Question::Describe(_)));
        self.restart();
        self.dispatcher.dispatch(Action::Lost(None));
    }

    /// A task that is aborted drops its connection, which ends the worker.
    fn restart(self: &Rc<Self>) {
        let (work, handle) = abortable(self.clone().work());
        self.task.replace(Some(handle)).iter().for_each(AbortHandle::abort);
        wasm_bindgen_futures::spawn_local(async { _ = work.await });
    }

    async fn work(self: Rc<Self>) {
        let mut connection =
            self.connection.take().unwrap_or_else(|| Connection::new("The emulator", "./runner_loader.js"));
        let next = || self.waiting.borrow_mut().pop_front();
        while let Some(question) = next() {
            if matches!(question, Question::Run(_) | Question::Follow { .. }) {
                self.dispatcher.dispatch(Action::Begin);
            }
            let is_step = matches!(question, Question::Follow { .. } | Question::Step(..));
            let extra_ms = if is_step { self.last_run_ms.get() * REPEATS_PER_STEP } else { 0 };
            if let Err(failure) = connection.follow(&question, extra_ms, |answer| self.hear(answer)).await {
                self.fail(failure);
            }
        }
        self.connection.set(Some(connection));
        self.task.take();
    }

    fn hear(self: &Rc<Self>, answer: Answer) -> ControlFlow<()> {
        if let Answer::Ran(Ok(ran)) = &answer {
            self.last_run_ms.set(ran.milliseconds);
        }
        let Answer::Progress(progress) = answer else {
            self.dispatcher.dispatch(Action::Hear(answer));
            return ControlFlow::Break(());
        };
        if self.is_superseded() && progress.milliseconds > SUPERSEDED_LIMIT_MS {
            self.restart();
            self.dispatcher.dispatch(Action::Lost(None));
        } else {
            self.dispatcher.dispatch(Action::Hear(answer));
        }
        ControlFlow::Continue(())
    }

    fn fail(&self, Failure { message, is_fault }: Failure) {
        if is_fault && !self.is_superseded() {
            faults::report(&message);
        }
        self.dispatcher.dispatch(Action::Lost(Some(message)));
    }

    /// Whether the shader or its settings have changed since the worker was asked.
    fn is_superseded(&self) -> bool {
        self.waiting.borrow().iter().any(|question| matches!(question, Question::Describe(_)))
    }
}
