//! The page's end of the compiler: one task at a time goes through the workers, and only the newest is reported.

use std::pin::Pin;
use std::rc::Rc;

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::stream::Peekable;
use futures::{FutureExt, StreamExt};
use wavescope_core::{Diagnostic, Job, Outline, Report, Translation, View};
use yew::Callback;

use super::link::Link;
use super::{Compiled, Input, Task};

pub enum News {
    Report(Rc<Input>, Box<Report>, Option<Outline>),
    /// The shader in the task's language, or why not. It follows the report, which naga must not delay.
    Text(Result<String, String>),
}

pub struct Compiler(UnboundedSender<Task>);

impl Compiler {
    pub fn start(on_news: Callback<News>) -> Self {
        let (sender, tasks) = mpsc::unbounded();
        let compiler = Link::new("The compiler", "./worker_loader.js");
        let naga = Link::new("naga", "./naga_loader.js");
        wasm_bindgen_futures::spawn_local(Client { tasks: tasks.peekable(), compiler, naga, on_news }.run());
        Compiler(sender)
    }

    pub fn submit(&self, task: Task) {
        self.0.unbounded_send(task).expect("tasks are received for as long as their sender lives");
    }
}

struct Client {
    tasks: Peekable<UnboundedReceiver<Task>>,
    compiler: Link<Compiled>,
    naga: Link<Translation>,
    on_news: Callback<News>,
}

impl Client {
    async fn run(mut self) {
        while let Some(task) = self.tasks.next().await {
            if !self.is_superseded() {
                self.perform(task).await;
            }
        }
    }

    async fn perform(&mut self, mut task: Task) {
        let mut naga_ms = 0.0;
        for file in &mut task.input.request.files {
            if let Some(job) = file.wgsl_job(&task.input.request.options) {
                let (translation, ms) = self.translate(&job).await;
                file.translation = Some(translation);
                naga_ms += ms;
            }
        }
        let Compiled { mut report, outline, view } = self.compile(&task).await;
        report.compile_us += (naga_ms * 1000.0) as u32;
        self.tell(News::Report(Rc::new(task.input), Box::new(report), outline));
        let text = match view {
            Some(Ok(View::Text(text))) => Ok(text),
            Some(Ok(View::Job(job))) if !self.is_superseded() => self.translate(&job).await.0.into_text(),
            Some(Err(error)) => Err(error),
            _ => return,
        };
        self.tell(News::Text(text.map_err(|error| error.message)));
    }

    async fn compile(&mut self, task: &Task) -> Compiled {
        match self.compiler.ask(task, Pin::new(&mut self.tasks).peek()).await {
            Ok((compiled, _)) => compiled,
            Err(cause) => {
                let error = Diagnostic::error(cause);
                let view = task.language.map(|_| Err(error.clone()));
                Compiled { report: Report { diagnostics: vec![error], ..Report::default() }, outline: None, view }
            }
        }
    }

    async fn translate(&mut self, job: &Job) -> (Translation, f64) {
        let answer = self.naga.ask(job, Pin::new(&mut self.tasks).peek()).await;
        answer.unwrap_or_else(|cause| (Translation::failed(cause), 0.0))
    }

    fn tell(&mut self, news: News) {
        if !self.is_superseded() {
            self.on_news.emit(news);
        }
    }

    fn is_superseded(&mut self) -> bool {
        Pin::new(&mut self.tasks).peek().now_or_never().is_some()
    }
}
