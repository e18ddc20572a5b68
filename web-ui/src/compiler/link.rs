//! The page's end of its link to a worker, which starts with the first question.
//!
//! A worker that traps or overruns its time is ended, and the next question starts a new one.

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

/// A worker that gives answers of type `A`.
pub struct Link<A> {
    /// What messages call it.
    name: &'static str,
    script: &'static str,
    idle: Option<Worker<A>>,
}

impl<A: DeserializeOwned + 'static> Link<A> {
    pub fn new(name: &'static str, script: &'static str) -> Self {
        Link { name, script, idle: None }
    }

    /// The answer and the milliseconds that it took, or why there is none. `superseded` ends when a newer
    /// question is waiting.
    pub async fn ask(&mut self, question: &impl Serialize, superseded: impl Future) -> Result<(A, f64), String> {
        let name = self.name;
        let mut worker = self.worker().await?;
        let now_ms = || gloo::utils::window().performance().expect("pages have a clock").now();
        let start = now_ms();
        let superseded = pin!(future::join(TimeoutFuture::new(SUPERSEDED_LIMIT_MS), superseded));
        let patience = future::select(superseded, TimeoutFuture::new(HANG_LIMIT_MS));
        let answer = match future::select(pin!(worker.ask(question)), patience).await {
            Either::Left((answer, _)) => answer.map_err(|cause| format!("{name} crashed on this shader: {cause}"))?,
            Either::Right(_) => return Err(format!("{name} was stopped after {} seconds.", HANG_LIMIT_MS / 1000)),
        };
        self.idle = Some(worker);
        Ok((answer, now_ms() - start))
    }

    /// Hands over the answers to one question until `hear` breaks. There is no time limit: dropping the future ends
    /// the worker.
    pub async fn follow(
        &mut self,
        question: &impl Serialize,
        hear: impl Fn(A) -> ControlFlow<()>,
    ) -> Result<(), String> {
        let mut worker = self.worker().await?;
        let mut answer = worker.ask(question).await;
        while hear(answer.map_err(|cause| format!("{} crashed on this shader: {cause}", self.name))?).is_continue() {
            answer = worker.next_answer().await;
        }
        self.idle = Some(worker);
        Ok(())
    }

    async fn worker(&mut self) -> Result<Worker<A>, String> {
        match self.idle.take() {
            Some(worker) => Ok(worker),
            None => {
                Worker::start(self.script).await.map_err(|cause| format!("{} could not be loaded: {cause}", self.name))
            }
        }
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

    async fn ask(&mut self, question: &impl Serialize) -> Result<A, String> {
        self.handle.post_message(&message::encode(question)).map_err(|error| format!("{error:?}"))?;
        self.next_answer().await
    }

    async fn next_answer(&mut self) -> Result<A, String> {
        match self.replies.next().await {
            Some(Reply::Answer(answer)) => Ok(answer),
            Some(Reply::Failed(cause)) => Err(cause),
            Some(Reply::Ready) | None => Err("the worker sent no answer".to_owned()),
        }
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
    // A script that could not be fetched gives a plain event.
    Reply::Failed(event.dyn_ref().map_or_else(|| "its script did not arrive".to_owned(), ErrorEvent::message))
}
