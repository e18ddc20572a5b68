//! The page's end of the compiler: one request at a time goes to a worker, and only the newest one is answered.
//!
//! A worker that traps or overruns its time is ended, and the next request starts a new one.

use std::pin::pin;

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::future::{self, Either};
use futures::stream::Peekable;
use futures::{FutureExt, StreamExt};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::JsCast;
use wavescope_core::{Report, Request};
use web_sys::{ErrorEvent, Event, MessageEvent, WorkerOptions, WorkerType};
use yew::Callback;

use super::Reply;

/// How long a compile may run before the worker counts as hung.
const HANG_LIMIT_MS: u32 = 20_000;
/// How long a compile may delay a newer request. Starting a worker costs more than a usual compile does.
const SUPERSEDED_LIMIT_MS: u32 = 500;

/// A report, or why the worker gave none.
pub type Outcome = Result<Report, String>;

type Requests = Peekable<UnboundedReceiver<Request>>;

pub struct Compiler(UnboundedSender<Request>);

impl Compiler {
    pub fn start(on_outcome: Callback<Outcome>) -> Self {
        let (sender, requests) = mpsc::unbounded();
        wasm_bindgen_futures::spawn_local(answer_requests(requests.peekable(), on_outcome));
        Compiler(sender)
    }

    pub fn submit(&self, request: Request) {
        self.0.unbounded_send(request).expect("requests are received for as long as their sender lives");
    }
}

async fn answer_requests(mut requests: Requests, on_outcome: Callback<Outcome>) {
    let mut idle_worker = None;
    while let Some(request) = requests.next().await {
        let outcome = answer(&mut idle_worker, request, &mut requests).await;
        if next_request(&mut requests).now_or_never().is_none() {
            on_outcome.emit(outcome);
        }
    }
}

/// Compiles the newest request. The worker becomes idle again only if it answers.
async fn answer(idle_worker: &mut Option<Worker>, mut request: Request, requests: &mut Requests) -> Outcome {
    let mut worker = match idle_worker.take() {
        Some(worker) => worker,
        None => Worker::start().await.map_err(|cause| format!("The compiler could not be loaded: {cause}"))?,
    };
    while let Some(newer) = requests.next().now_or_never().flatten() {
        request = newer;
    }
    let report = match future::select(pin!(worker.compile(&request)), pin!(patience(requests))).await {
        Either::Left((outcome, _)) => {
            outcome.map_err(|cause| format!("The compiler crashed, which is a bug in Wavescope: {cause}"))?
        }
        Either::Right(_) => return Err(format!("The compiler was stopped after {} seconds.", HANG_LIMIT_MS / 1000)),
    };
    *idle_worker = Some(worker);
    Ok(report)
}

/// Ends when the running compile is no longer worth waiting for.
async fn patience(requests: &mut Requests) {
    let superseded = future::join(TimeoutFuture::new(SUPERSEDED_LIMIT_MS), next_request(requests));
    future::select(pin!(superseded), TimeoutFuture::new(HANG_LIMIT_MS)).await;
}

/// Waits until a request is queued, and leaves it there.
async fn next_request(requests: &mut Requests) {
    std::pin::Pin::new(requests).peek().await;
}

struct Worker {
    handle: web_sys::Worker,
    replies: UnboundedReceiver<Reply>,
    _listeners: [EventListener; 2],
}

impl Worker {
    async fn start() -> Result<Self, String> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let handle =
            web_sys::Worker::new_with_options("./worker_loader.js", &options).map_err(|error| format!("{error:?}"))?;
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

    async fn compile(&mut self, request: &Request) -> Outcome {
        let message = serde_wasm_bindgen::to_value(request).map_err(|error| error.to_string())?;
        self.handle.post_message(&message).map_err(|error| format!("{error:?}"))?;
        match self.replies.next().await {
            Some(Reply::Compiled(report)) => Ok(*report),
            Some(Reply::Failed(cause)) => Err(cause),
            Some(Reply::Ready) | None => Err("the worker sent no report".to_owned()),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.handle.terminate();
    }
}

fn reply_of(event: &Event) -> Reply {
    if let Some(message) = event.dyn_ref::<MessageEvent>() {
        return serde_wasm_bindgen::from_value(message.data()).unwrap_or_else(|error| Reply::Failed(error.to_string()));
    }
    // A script that could not be fetched gives a plain event.
    Reply::Failed(event.dyn_ref().map_or_else(|| "its script did not arrive".to_owned(), ErrorEvent::message))
}
