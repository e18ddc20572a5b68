//! The page's end of its connection to a worker, which starts with the first question.
//!
//! A worker that traps, runs out of memory or overruns its time is ended, and the next question starts a new one.

use std::ops::ControlFlow;
use std::pin::pin;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::{self, Either};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, Event, MessageEvent, WorkerOptions, WorkerType};

use super::{Reply, asset, message};

/// How long a worker may run before it counts as hung.
const HANG_LIMIT_MS: u32 = 20_000;
/// How long it may delay a newer question. Starting a worker costs more than a usual compile does.
const SUPERSEDED_LIMIT_MS: u32 = 500;
/// After a tab was frozen, a limit is over before the worker can speak. It gets this much longer.
const WAKING_MS: u32 = 500;

/// A worker that gives answers of type `A`.
pub struct Connection<A> {
    /// What messages call it.
    name: &'static str,
    script: &'static str,
    idle: Option<Worker<A>>,
}

/// Why there is no answer.
pub struct Failure {
    /// For the user.
    pub message: String,
    /// Whether Wavescope is to blame. The network is, for a worker that did not load.
    pub is_fault: bool,
}

impl<A: DeserializeOwned + 'static> Connection<A> {
    pub fn new(name: &'static str, script: &'static str) -> Self {
        Connection { name, script, idle: None }
    }

    /// The answer and the milliseconds that it took. `superseded` ends when a newer question is waiting.
    pub async fn ask(&mut self, question: &impl Serialize, superseded: impl Future) -> Result<(A, f64), Failure> {
        let mut worker = self.worker().await?;
        let now_ms = || gloo::utils::window().performance().expect("pages have a clock").now();
        let start = now_ms();
        worker.post(question);
        let superseded = future::join(TimeoutFuture::new(SUPERSEDED_LIMIT_MS), superseded);
        let answer = match future::select(pin!(self.answer(&mut worker, HANG_LIMIT_MS)), pin!(superseded)).await {
            Either::Left((answer, _)) => answer?,
            Either::Right(_) => {
                return Err(Failure { message: format!("{} was stopped.", self.name), is_fault: false });
            }
        };
        self.idle = Some(worker);
        Ok((answer, now_ms() - start))
    }

    /// Hands over the answers to one question until `hear` breaks. Each may take `extra_ms` longer than is usual.
    /// Dropping the future ends the worker.
    pub async fn follow(
        &mut self,
        question: &impl Serialize,
        extra_ms: u32,
        hear: impl Fn(A) -> ControlFlow<()>,
    ) -> Result<(), Failure> {
        let mut worker = self.worker().await?;
        worker.post(question);
        while hear(self.answer(&mut worker, HANG_LIMIT_MS + extra_ms).await?).is_continue() {}
        self.idle = Some(worker);
        Ok(())
    }

    async fn worker(&mut self) -> Result<Worker<A>, Failure> {
        let Some(worker) = self.idle.take() else {
            let message = |cause| format!("{} could not be loaded: {cause}", self.name);
            return Worker::start(self.script).await.map_err(|it| Failure { message: message(it), is_fault: false });
        };
        Ok(worker)
    }

    async fn answer(&self, worker: &mut Worker<A>, limit_ms: u32) -> Result<A, Failure> {
        let overdue = pin!(async {
            TimeoutFuture::new(limit_ms).await;
            TimeoutFuture::new(WAKING_MS).await;
        });
        let what = match future::select(worker.replies.next(), overdue).await {
            Either::Left((Some(Reply::Answer(answer)), _)) => return Ok(answer),
            Either::Left((Some(Reply::Failed(cause)), _)) => format!("crashed on this shader: {cause}"),
            Either::Left((Some(Reply::Ready) | None, _)) => "sent no answer.".into(),
            Either::Right(_) => format!("was stopped after {} seconds.", limit_ms / 1000),
        };
        Err(Failure { message: format!("{} {what}", self.name), is_fault: true })
    }
}

struct Worker<A> {
    handle: web_sys::Worker,
    replies: UnboundedReceiver<Reply<A>>,
    _listeners: [EventListener; 2],
}

impl<A: DeserializeOwned + 'static> Worker<A> {
    async fn start(script: &str) -> Result<Self, String> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let handle =
            web_sys::Worker::new_with_options(&asset(script), &options).map_err(|error| format!("{error:?}"))?;
        let (sender, replies) = mpsc::unbounded();
        let listen = |name| {
            let sender = sender.clone();
            EventListener::new(&handle, name, move |event| drop(sender.unbounded_send(reply_of(event))))
        };
        let mut worker = Worker { _listeners: [listen("message"), listen("error")], handle, replies };
        match worker.replies.next().await {
            Some(Reply::Failed(cause)) => Err(cause),
            _ => Ok(worker),
        }
    }

    fn post(&self, question: &impl Serialize) {
        self.handle.post_message(&message::encode(question)).expect("bytes can be posted");
    }
}

impl<A> Drop for Worker<A> {
    fn drop(&mut self) {
        self.handle.terminate();
    }
}

fn reply_of<A: DeserializeOwned>(event: &Event) -> Reply<A> {
    if let Some(event) = event.dyn_ref::<MessageEvent>() {
        return message::decode(&event.data()).unwrap_or_else(Reply::Failed);
    }
    Reply::Failed(match event.dyn_ref().map(ErrorEvent::message) {
        // A panic has sent its own message by now. The only other way to this trap is a failed allocation.
        Some(trap) if trap.to_lowercase().contains("unreachable") => "it ran out of memory".into(),
        Some(trap) => trap,
        // A script that could not be fetched gives a plain event.
        None => "its script did not arrive".into(),
    })
}
